"""The one rule on which files may be replaced. docs/files.md states it for users.

A file that holds anything is replaced only if it may be written, is of the kind that replaces it, was named
by the user or made by Goishi, and, where it is an input, loses nothing.
"""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from goishi.errors import InputError
from goishi.files.kinds import Kind, is_placeholder, kind_named, kind_of
from goishi.files.ledger import current_ledger
from goishi.files.losses import what_is_lost


def require_replaceable(path: Path, kind: Kind | None = None, *, named: bool = True) -> None:
    """Raise InputError now, before long work, if `written_whole` is sure to refuse this path later.

    `kind` is by default the one that the suffix stands for. `named=False` says that Goishi chose the name.
    """
    with naming_errors(path):
        require_permission(path)
        kind = kind or kind_named(path)
        if kind and holds_something(path):
            _require_kind_and_author(path, kind, named)


def require_no_loss(path: Path, draft: Path, named: bool) -> None:
    """Raise InputError unless the finished draft may take the place of whatever is at the path."""
    if not holds_something(path):
        return
    kind = kind_of(draft)
    _require_kind_and_author(path, kind, named)
    original = current_ledger().as_read(path)
    if original is None:
        return
    lost = what_is_lost(kind, original, draft.read_bytes())
    if lost:
        raise InputError(f"{path} is an input too, and would lose {lost}; choose another name")
    if current_ledger().was_guessed(original):
        raise InputError(
            f"{path} is an input too, and its encoding was only guessed, so its text could be lost; "
            "choose another name, or give the encoding"
        )


def require_distinct(paths: Iterable[Path]) -> None:
    """Raise InputError if two of a command's outputs are one file."""
    seen = set()
    for path in paths:
        real = os.path.realpath(path)
        if real in seen and not is_device(path):
            raise InputError(f"two of the outputs would both be {path}")
        seen.add(real)


def require_permission(path: Path) -> None:
    """Raise InputError if the file is read-only, or its folder takes no new one."""
    if is_device(path):
        return
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise InputError(f"cannot write {path}: {os.strerror(errno.EISDIR)}")
    # A rename needs no permission of the file, and the superuser needs none at all.
    if os.path.lexists(target) and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise InputError(f"cannot write {path}: it is read-only")
    folder = next((parent for parent in target.parents if parent.exists()), None)
    if folder is None:
        raise InputError(f"cannot write {path}: there is no such drive")
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(
            f"cannot write {path}: {os.strerror(errno.EACCES if folder.is_dir() else errno.ENOTDIR)}"
        )


def is_device(path: Path) -> bool:
    """Return whether the path is a device or a pipe, which is written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    """Turn the system's errors into an InputError that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def holds_something(path: Path) -> bool:
    """Return whether a path leads to an ordinary file that is not empty."""
    return path.is_file() and path.stat().st_size > 0


def _require_kind_and_author(path: Path, kind: Kind | None, named: bool) -> None:
    ledger = current_ledger()
    named = named and ledger.was_named(path)
    advice = "choose another name, or delete it" if named else "move it, or write somewhere else"
    if kind is None:
        if ledger.has_made(path) and kind_of(path) is None:
            return
        raise InputError(f"{path} exists, and may be of another kind than what would replace it; {advice}")
    found = kind_of(path)
    if named and found is None and is_placeholder(path, kind):
        return
    if found is not kind:
        what = f"{found.value}, not" if found else "not"
        raise InputError(f"{path} would be lost: it is {what} {kind.value}; {advice}")
    if not (named or ledger.has_made(path)):
        from goishi.files.authorship import made_by_goishi  # it loads numpy

        if not made_by_goishi(path, kind):
            raise InputError(f"{path} would be lost: Goishi did not make it, or it has been edited; {advice}")
