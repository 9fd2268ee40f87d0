"""Background processes for the physics, which would otherwise hold up the drawing."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager


@contextmanager
def background_workers() -> Iterator[Executor]:
    """One for the move that the user waits for, one to run ahead through a record, and one for a bot."""
    # A fork would copy the OpenGL driver's threads and locks.
    workers = ProcessPoolExecutor(3, multiprocessing.get_context("spawn"), _prepare)
    try:
        workers.submit(int)
        yield workers
    finally:
        # Nobody wants what they are working on.
        for process in multiprocessing.active_children():
            process.terminate()
        workers.shutdown(cancel_futures=True)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    import goishi.table.turn  # noqa: F401 - loaded now, so that the first move does not wait for it


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
