"""The hidden files in which output is written until it is whole, and the removal of abandoned ones.

A process that is killed cannot remove its draft, so the next write in that folder does. A draft is known to
be abandoned by its lock, which the system releases however its writer ends.
"""

import os
import re
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

SIGNATURE = uuid.uuid4().hex[:16]  # the names of this process's drafts start with it

_DRAFT_NAME = re.compile(r"\.[0-9a-f]{32}\.part")
_ENTRIES_SEARCHED_PER_WRITE = 200  # on average, so that a large batch takes no quadratic time
_WINDOWS_GRACE_S = 10  # longer than a finished draft lies closed, before it is moved

_writes_until_search: dict[Path, int] = {}  # by folder


@contextmanager
def draft_beside(path: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """Yield a new draft in a file's folder, and a stream that writes it. Raises OSError.

    The draft stays locked until the block ends, even if the stream is closed. It is then removed, unless the
    block has moved it.
    """
    folder = path.parent
    folder.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_drafts(folder)
    while True:
        draft = folder / f".{SIGNATURE}{uuid.uuid4().hex[16:]}.part"
        with ExitStack() as cleanup:
            cleanup.callback(draft.unlink, missing_ok=True)
            stream = cleanup.enter_context(draft.open("xb"))
            if sys.platform != "win32":  # Windows removes no file that is open, and so needs no lock
                lock = os.dup(stream.fileno())
                cleanup.callback(os.close, lock)
                with suppress(OSError):  # where there are no locks, no draft is ever removed
                    fcntl.flock(lock, fcntl.LOCK_EX)
            if draft.exists():  # another process may have removed it in the moment before it was locked
                yield draft, stream
                return


def remove_drafts_beside(path: Path, signature: str) -> None:
    """Remove the drafts that a process, known by its SIGNATURE, left in a file's folder as it was ended."""
    with suppress(OSError):
        for draft in Path(os.path.realpath(path)).parent.glob(f".{signature}*.part"):
            draft.unlink()


def _remove_abandoned_drafts(folder: Path) -> None:
    if _writes_until_search.get(folder):
        _writes_until_search[folder] -= 1
        return
    try:
        names = os.listdir(folder)  # noqa: PTH208 (a Path for each entry would take ten times as long)
    except OSError:  # a folder may take files, and not list them
        return
    if len(names) >= _ENTRIES_SEARCHED_PER_WRITE:
        _writes_until_search[folder] = len(names) // _ENTRIES_SEARCHED_PER_WRITE
    for name in filter(_DRAFT_NAME.fullmatch, names):
        with suppress(OSError):
            _remove_draft(folder / name)


def _remove_draft(draft: Path) -> None:
    """Remove a draft if it is abandoned. Raises OSError if its writer still has it."""
    if sys.platform == "win32":
        if time.time() - draft.stat().st_mtime > _WINDOWS_GRACE_S:
            draft.unlink()
    elif draft.is_file():
        with draft.open("rb") as stream:
            fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
            draft.unlink()
