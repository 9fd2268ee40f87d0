"""Writing whole or not at all."""

import errno
import itertools
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from goishi.files.drafts import draft_beside
from goishi.files.ledger import current_ledger
from goishi.files.replacing import is_device, naming_errors, require_no_loss, require_permission

_WAITS_S = (0.01, 0.03, 0.1, 0.3, 0.6)


@contextmanager
def written_whole(path: Path, *, named: bool = True) -> Iterator[BinaryIO]:
    """Yield a stream whose bytes replace the file if the block ends without an error, and nothing is lost.

    A path counts as the user's choice if it is among the running command's outputs, or comes through the
    library. `named=False` says that Goishi chose it in any case. A link is followed, and the file keeps its
    permissions. Raises InputError if it cannot be written, or if `replacing.py`'s rule forbids it.
    """
    with naming_errors(path):
        require_permission(path)
        if is_device(path):
            with path.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        with draft_beside(target) as (draft, stream):
            with stream:
                if target.exists():
                    _copy_permissions(target, draft)  # first, so that a private file is never open to others
                yield stream
            require_no_loss(path, draft, named)
            with current_ledger().replacing(target):
                _move(draft, target)


def write_whole(path: Path, data: bytes, *, named: bool = True) -> None:
    """Replace a file with these bytes, as `written_whole` does."""
    with written_whole(path, named=named) as stream:
        stream.write(data)


def write_own(path: Path, data: bytes) -> None:
    """Replace one of Goishi's own files, such as a cache or its settings, whole. Raises OSError."""
    with draft_beside(path) as (draft, stream):
        with stream:
            stream.write(data)
        _move(draft, path)


def _move(draft: Path, target: Path) -> None:
    """Put a draft in its place. Windows refuses while either is open, if only briefly to a virus scanner."""
    if sys.platform != "win32":
        draft.replace(target)
        return
    for wait_s in _WAITS_S:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(wait_s)
    raise PermissionError(errno.EACCES, "another program has it open, or access is denied")


def unused_path(path: Path) -> Path:
    """Return this path or, if it is taken, the first numbered one that is free."""
    return next(candidate for candidate in numbered_paths(path) if not os.path.lexists(candidate))


def numbered_paths(path: Path) -> Iterator[Path]:
    """Yield this path, and then without end those like `name-2.png`."""
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))


def _copy_permissions(source: Path, draft: Path) -> None:
    status = source.stat()
    if hasattr(os, "chown"):
        # Only the superuser can give a file away, but its group may still be ours to set.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    with suppress(OSError):  # FAT and some shares have no permissions to set
        shutil.copystat(source, draft)  # with its access control list, where that is an extended attribute
        os.utime(draft)
