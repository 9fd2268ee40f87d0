"""Progress bars for long work, on standard error or wherever a process sends them."""

import io
import threading
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from tqdm import tqdm

# Its own lock is a semaphore of the system, whose leak would be reported whenever a worker is terminated.
tqdm.set_lock(threading.RLock())


class Stage(NamedTuple):
    """How far one bar has come."""

    unit: str
    done: int
    total: int | None
    left_s: float | None  # at the recent rate, once that is known
    can_stop: bool = True  # whether the work could still be cut short with nothing left behind


_listeners: list[Callable[[Stage], object]] = []


class _ReportedBar(tqdm):  # type: ignore[type-arg]  # only its stubs are generic
    """A bar that tells the listeners of its state, and prints nothing."""

    def display(self, *_: object, **__: object) -> None:
        rate = self.format_dict["rate"]
        left_s = (self.total - self.n) / rate if rate and self.total else None
        for listener in _listeners:
            listener(Stage(self.unit, int(self.n), int(self.total) if self.total else None, left_s))


def report_to(listener: Callable[[Stage], object]) -> None:
    """From now on, send this process's progress to a function in place of the terminal."""
    _listeners.append(listener)


def report_last_stage(file_count: int) -> None:
    """Tell any listener that several files are about to be put in place, and that none may be left out."""
    for listener in _listeners:
        listener(Stage("file", 0, file_count, None, can_stop=False))


def progress(
    what: str, unit: str, items: Iterable[object] | None = None, total: int | None = None
) -> "tqdm[Any]":
    """A bar that appears only on a terminal, and only if the work takes a while."""
    if _listeners:
        return _ReportedBar(items, what, total, file=io.StringIO(), unit=unit, miniters=1, smoothing=0.1)
    return tqdm(items, what, total, leave=False, unit=unit, disable=None, delay=0.5)


def advancing(bar: "tqdm[Any]") -> Callable[[int, int], None]:
    """A function that sets a bar to so many done, of a total."""

    def advance(done: int, total: int) -> None:
        bar.total = total
        bar.update(done - bar.n)

    return advance
