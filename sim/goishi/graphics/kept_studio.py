"""Keeps a studio from one picture to the next, since making one takes several times as long as a draft."""

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from goishi.equipment.equipment import Equipment
from goishi.graphics.studio import Studio

_kept: dict[Equipment, Studio] = {}  # at most one, which nobody is using


@contextmanager
def borrowed_studio(equipment: Equipment, look: int, keep: bool) -> Iterator[Studio]:
    """Yield a studio that draws as a new one would. With `keep` it stays open for the next such call.

    Only the main thread keeps one, since on some systems a context ends with the thread that made it.
    Raises GraphicsError if there is no OpenGL.
    """
    studio = None
    is_main_thread = threading.current_thread() is threading.main_thread()
    if is_main_thread:
        studio = _kept.pop(equipment, None)
        close_kept_studio()
    studio = studio or Studio(equipment, look)
    try:
        with studio.current():
            studio.set_look(look)
            yield studio
    except BaseException:
        studio.close()
        raise
    if keep and is_main_thread:
        _kept[equipment] = studio
    else:
        studio.close()


@atexit.register
def close_kept_studio() -> None:
    """Free the studio that was kept, if there is one."""
    while _kept:
        _kept.popitem()[1].close()


if hasattr(os, "register_at_fork"):  # a child cannot use its parent's context, even to free it
    os.register_at_fork(after_in_child=_kept.clear)
