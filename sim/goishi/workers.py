"""Background processes that never outlive this one."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from importlib import import_module


@contextmanager
def background_workers(count: int, module: str) -> Iterator[Executor]:
    """Each starts when it is first needed, and loads the module at once."""
    # A fork would copy the OpenGL driver's threads and locks.
    workers = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _prepare, (module,))
    try:
        yield workers
    finally:
        # Nobody wants what they are working on.
        for process in multiprocessing.active_children():
            process.terminate()
        workers.shutdown(cancel_futures=True)


def _prepare(module: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    import_module(module)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
