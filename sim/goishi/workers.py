"""Background processes that never outlive this one."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, TypeVar

_Result = TypeVar("_Result")

_MOST_ON_WINDOWS = 61  # one thread there can wait for no more
_POLL_S = 0.05

# In a worker, this can be acquired only during a task. One that exited between tasks might be halfway through
# sending a result, and the pool would wait for the rest of it for ever.
_may_exit = threading.Semaphore(0)


class Worker(SpawnProcess):
    """A process that does not run the caller's script again, so that a script needs no `__main__` guard."""

    def start(self) -> None:
        main = sys.modules["__main__"]
        sys.modules["__main__"] = ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = main


class _Context(SpawnContext):
    """Starts each worker afresh, since a fork would copy the OpenGL driver's threads and locks."""

    Process = Worker


class _Pool(ProcessPoolExecutor):
    """A pool whose workers can be stopped in the middle of a task."""

    def submit(self, task: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        return super().submit(_run_interruptibly, partial(task, *args, **kwargs))


@contextmanager
def background_workers(count: int, module: str) -> Iterator[Executor]:
    """Yield a pool of up to `count` processes, whose unfinished tasks are abandoned when the block ends.

    Each process starts when it is first needed, and imports the named module at once.
    """
    if sys.platform == "win32":
        count = min(count, _MOST_ON_WINDOWS)
    stop_receiver, stop_sender = multiprocessing.Pipe(duplex=False)
    with stop_receiver, stop_sender:
        pool = _Pool(count, _Context(), partial(_prepare_worker, module, stop_receiver))
        try:
            yield pool
        finally:
            stop_sender.send(None)  # nobody reads it, so every worker sees it
            pool.shutdown(cancel_futures=True)


def _prepare_worker(module: str, stop_receiver: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    atexit.register(os._exit, 0)  # the parent waits while an idle worker exits, so skip unloading its modules
    threading.Thread(target=_exit_when_stopped, args=(stop_receiver,), daemon=True).start()
    _run_interruptibly(partial(import_module, module))


def _run_interruptibly(task: Callable[[], _Result]) -> _Result:
    _may_exit.release()
    try:
        return task()
    finally:
        _may_exit.acquire()


def _exit_when_stopped(stop_receiver: Any) -> None:
    """End this worker as soon as its parent dies, or during a task once its parent has told it to stop."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([stop_receiver, parent.sentinel])
    while parent.is_alive():
        if _may_exit.acquire(timeout=_POLL_S):
            break
    os._exit(0)
