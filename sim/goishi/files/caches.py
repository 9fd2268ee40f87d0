"""Files that only save time. Each is named after all that it depends on, and a damaged one is not found."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import platformdirs

from goishi.files.writing import write_own

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def user_cache_folder(subject: str) -> Path:
    return platformdirs.user_cache_path("goishi", appauthor=False) / subject


def write_cached(path: Path, data: bytes) -> None:
    """Write a file whole: a checksum of its name and the data, and then the data. Raises OSError."""
    write_own(path, _checksum(path, data) + data)


def read_cached(paths: Iterable[Path]) -> bytes | None:
    """Return the data of the first of these files that is as `write_cached` left it."""
    for path in paths:
        with suppress(OSError):
            content = path.read_bytes()
            data = content[_CHECKSUM_BYTES:]
            if content[:_CHECKSUM_BYTES] == _checksum(path, data):
                return data
    return None


def _checksum(path: Path, data: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + data).digest()
