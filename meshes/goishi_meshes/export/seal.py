"""A checksum in a model's comment, by which a file can be known as Goishi's own and not edited since."""

import re
import zlib

BLANK_SEAL = "Goishi checksum 00000000"
_SEAL = re.compile(rb"Goishi checksum [0-9a-f]{8}")


def seal_of(data: bytes) -> str:
    """The seal for these bytes. Line endings do not count, since git changes them on Windows."""
    if b"\r" in data:  # one byte is found far sooner than two
        data = data.replace(b"\r\n", b"\n")
    checksum = zlib.crc32(data)
    return f"{BLANK_SEAL[:-8]}{checksum:08x}"


def sealed(data: bytes) -> bytes:
    """A file's bytes, with their blank seal filled in."""
    return data.replace(BLANK_SEAL.encode(), seal_of(data).encode(), 1)


def seal_holds(data: bytes) -> bool | None:
    """Whether a file's bytes are as they were sealed, or None if they have no seal."""
    if not (seal := _SEAL.search(data)):
        return None
    return seal[0].decode() == seal_of(data.replace(seal[0], BLANK_SEAL.encode(), 1))
