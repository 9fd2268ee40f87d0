"""Lets one set-up run at a time in a clone. The system releases the lock however its holder ends."""

import errno
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .places import LOCK
from .processes import say

_HELD_ELSEWHERE = (errno.EACCES, errno.EAGAIN)


@contextmanager
def set_up_lock() -> Iterator[None]:
    """Wait until no other set-up runs, and keep the others waiting until the block ends."""
    with LOCK.open("ab") as file:
        if _is_held_elsewhere(file.fileno()):
            say("waiting for another set-up of this clone")
            while _is_held_elsewhere(file.fileno()):
                time.sleep(0.2)
        yield


def _is_held_elsewhere(descriptor: int) -> bool:
    """Try to take the lock, and return whether another has it. On a drive with no locks, none has."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno in _HELD_ELSEWHERE
    return False
