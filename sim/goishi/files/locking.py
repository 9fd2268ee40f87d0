"""Locks by which one process keeps others away from a file or a folder, on network drives too."""

import errno
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, SoftFileLock

_NO_LOCKS = (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP)  # filelock itself allows only for ENOSYS


def take_lock(path: Path) -> ExitStack:
    """Take the lock in this file at once, and return a context that releases it as it ends or is closed.

    Raises filelock's Timeout, which is an OSError, if another has it, and OSError if it cannot be made.
    Where the drive has no locks, a marker beside the file stands for one. The marker of a process that was
    killed is removed by the next process on the same machine.
    """
    held = ExitStack()
    try:
        held.enter_context(FileLock(path, timeout=0))
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        held.enter_context(SoftFileLock(path.with_name(f"{path.name}.held"), timeout=0))
    return held
