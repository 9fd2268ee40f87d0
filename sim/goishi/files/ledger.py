"""Which files the running command was told to write, which it has read, and which it has made."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_Version = tuple[int, int, int, int]


def _version(status: os.stat_result) -> _Version:
    """Return what identifies one state of one file, by whatever path or link it is reached."""
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


class Ledger:
    """The files of one command. With no `outputs`, as in the library, every path counts as the user's own."""

    def __init__(self, outputs: Iterable[Path] | None = None) -> None:
        self._outputs = None if outputs is None else set(map(os.path.realpath, outputs))
        self._made: set[_Version] = set()
        # What each held when it was read. None while it still does.
        self._inputs: dict[_Version, bytes | None] = {}
        # A pipe does not say which file fed it, so that one is known by its size and digest.
        self._piped: dict[int, set[bytes]] = {}
        self._guessed: dict[bytes, bool] = {}  # by digest: whether a text's encoding was only guessed

    def note_output(self, path: Path) -> None:
        if self._outputs is not None:
            self._outputs.add(os.path.realpath(path))

    def note_read(self, stream: BinaryIO, data: bytes) -> None:
        """Note that the file behind a stream is an input, unless this command made it."""
        with suppress(OSError):  # a stream in memory has no file
            status = os.fstat(stream.fileno())
            if not stat.S_ISREG(status.st_mode):
                self._piped.setdefault(len(data), set()).add(hashlib.sha256(data).digest())
            elif _version(status) not in self._made:
                self._inputs.setdefault(_version(status), None)

    def note_decoding(self, data: bytes, guessed: bool) -> None:
        """Note whether the latest reading of these bytes had to guess at a legacy encoding."""
        self._guessed[hashlib.sha256(data).digest()] = guessed

    def was_guessed(self, data: bytes) -> bool:
        return self._guessed.get(hashlib.sha256(data).digest(), False)

    @contextmanager
    def replacing(self, path: Path) -> Iterator[None]:
        """Note the file that the block puts at a path. An input stays one, however often it is saved."""
        before = _version(path.stat()) if path.exists() else None
        original = self.as_read(path) if before else None
        yield
        if before:
            self._made.discard(before)
            self._inputs.pop(before, None)
        after = _version(path.stat())
        self._made.add(after)
        if original is not None:
            self._inputs[after] = original

    def was_named(self, path: Path) -> bool:
        """Return whether the user asked for this very path to be written."""
        return self._outputs is None or os.path.realpath(path) in self._outputs

    def has_made(self, path: Path) -> bool:
        """Return whether this command wrote the file that is now at this path."""
        return _version(path.stat()) in self._made

    def as_read(self, path: Path) -> bytes | None:
        """Return what an existing file held when it was read, or None if it is no input."""
        status = path.stat()
        version = _version(status)
        if version in self._inputs:
            return self._inputs[version] or path.read_bytes()
        digests = self._piped.get(status.st_size)
        if digests:
            data = path.read_bytes()
            return data if hashlib.sha256(data).digest() in digests else None
        return None


_ledgers = [Ledger()]


def current_ledger() -> Ledger:
    return _ledgers[-1]


@contextmanager
def command_ledger(outputs: Iterable[Path]) -> Iterator[None]:
    """Keep a new ledger while a command runs that was told to write these paths."""
    _ledgers.append(Ledger(outputs))
    try:
        yield
    finally:
        _ledgers.pop()
