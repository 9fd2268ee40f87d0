"""A process that writes one file, reports how far it has come, and can be stopped at any moment.

It is not one of the window's workers, since a pool cannot end one task and keep the rest.
"""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from goishi.core.progress import Stage, report_to
from goishi.errors import GoishiError
from goishi.files import drafts
from goishi.workers import Worker
from goishi_meshes import ShapeError


class _Outcome(NamedTuple):
    """The last message of a process that ran to its end."""

    failure: str | None


class SavingProcess:
    """Calls `write(path)` in a new process. `write` must be something that can be pickled."""

    def __init__(self, path: Path, write: Callable[[Path], object]) -> None:
        self.path = path
        self.started_at = time.monotonic()
        self.stage: Stage | None = None  # the latest that was reported
        self.is_saved = False
        self.is_cancelled = False
        self.failure: str | None = None  # in words for the user
        self._is_finishing = False  # the process was allowed its last stage, which must not be cut short
        self._deciding = threading.Lock()  # between that and Cancel
        task = pickle.dumps(write)
        pipe, far_end = multiprocessing.Pipe()
        with far_end:
            self._process = Worker(target=_save, args=(path, far_end))
            self._process.start()
        self._listener = threading.Thread(target=self._listen, args=(pipe, task), daemon=True)
        self._listener.start()

    @property
    def has_ended(self) -> bool:
        """Whether the process has gone, and any unfinished file with it."""
        return not self._listener.is_alive()

    def cancel(self) -> None:
        """Kill the process and remove its unfinished files. Any that it was to replace stay as they were.

        A process that is already putting its finished files in place is left to do so.
        """
        with self._deciding:
            if not self._is_finishing:
                self.is_cancelled = True
                self._process.kill()
        self._listener.join()

    def _listen(self, pipe: Any, task: bytes) -> None:
        signature = None
        outcome = None
        with pipe, suppress(EOFError, OSError):  # the pipe breaks as the process ends
            signature = pipe.recv()
            pipe.send_bytes(task)
            while isinstance(message := pipe.recv(), Stage):
                self.stage = message
                if not message.can_stop:
                    self._allow_finishing(pipe)
            outcome = message
        self._process.join()
        if signature:
            drafts.remove_drafts_beside(self.path, signature)
        if outcome:
            self.failure = outcome.failure
            self.is_saved = outcome.failure is None
        elif not self.is_cancelled:
            self.failure = f"{self.path.name} was not saved: its process ended unexpectedly"

    def _allow_finishing(self, pipe: Any) -> None:
        with self._deciding:
            if not self.is_cancelled:
                self._is_finishing = True
                pipe.send(None)


def _save(path: Path, pipe: Any) -> None:
    """Run in the new process: take the task from the pipe, and answer with its stages and its outcome."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the window decides what Ctrl+C ends
    threading.Thread(target=_end_with_parent, args=(path,), daemon=True).start()

    def tell(message: object) -> None:
        with suppress(OSError):  # the parent has died, which the other thread sees to
            pipe.send(message)

    def report(stage: Stage) -> None:
        tell(stage)
        if not stage.can_stop:
            pipe.recv()  # the window's leave to go on, after which it does not kill this process

    tell(drafts.SIGNATURE)
    report_to(report)
    try:
        pickle.loads(pipe.recv_bytes())(path)
    except (GoishiError, ShapeError, OSError, EOFError) as error:
        tell(_Outcome(str(error)))
    else:
        tell(_Outcome(None))
    os._exit(0)  # unloading OpenGL and the solvers would only keep the user waiting


def _end_with_parent(path: Path) -> None:
    """Wait for the window's process to die, and then end this one with nothing left behind."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    drafts.remove_drafts_beside(path, drafts.SIGNATURE)
    os._exit(0)
