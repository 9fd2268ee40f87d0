"""Runs a sweep's trials on a Dask cluster, and only on workers that have the same Goishi as this process."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from goishi.errors import InputError
from goishi.lab.sweep.plan import Plan
from goishi.lab.sweep.versions import code_identity

if TYPE_CHECKING:
    from distributed import Client, Future

WORKERS_STOPPED = "the workers stopped; a sweep that has a folder carries on when it is run again"

_CONNECT_TIMEOUT_S = 10
_RECOUNT_S = 1.0  # between counts of the workers, which may come and go

_log = logging.getLogger(__name__)


class Cluster:
    """The workers of a Dask scheduler, as they run one plan's trials.

    Raises InputError if a worker that is already connected lacks Goishi, or has another version of it.
    """

    def __init__(self, client: "Client", address: str, plan: Plan) -> None:
        self._client = client
        self._address = address
        self._task = _checked_task(code_identity(), pickle.dumps(plan))
        self._threads: int | None = None
        self._counted_at_s = 0.0
        for outcome in client.run(self._task, range(0)).values():
            _lines_or_refusal(outcome)
        self._count_workers()

    @property
    def size(self) -> int:
        """How many tasks can run at once, or 2 while there are fewer workers than that."""
        return max(self._threads or 0, 2)

    def start(self, trials: range) -> "Future[bytes | str]":
        """Hand out a task that runs these trials."""
        task: Future[bytes | str] = self._client.submit(self._task, trials, pure=False)
        return task

    def lines_of(self, task: "Future[bytes | str]") -> bytes:
        """Wait for a task, and return its lines. Raises InputError if its worker's Goishi is not this one."""
        while not task.done():
            if time.monotonic() - self._counted_at_s >= _RECOUNT_S:
                self._count_workers()
            with suppress(TimeoutError):
                task.exception(timeout=_RECOUNT_S)  # waits, and fetches nothing
        return _lines_or_refusal(task.result())

    def _count_workers(self) -> None:
        """Count the workers' threads, and tell the user each time that there come to be none."""
        threads = sum(self._client.nthreads().values())
        if threads == 0 and self._threads != 0:
            _log.warning("Waiting for workers: the scheduler at %s has none.", self._address)
        self._threads = threads
        self._counted_at_s = time.monotonic()


@contextmanager
def connected_cluster(address: str, plan: Plan) -> Iterator[Cluster]:
    """Yield the cluster of the Dask scheduler at an address.

    Raises InputError if Dask is missing, the scheduler cannot be reached, or the cluster stops.
    """
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            '`scheduler` needs Dask: pip install ".[dask]" in the clone, here and on every machine'
        ) from None
    for name in ("distributed", "distributed.client"):  # they log tracebacks if the scheduler stops
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the scheduler at {address}: {error}") from error
    with client:
        try:
            yield Cluster(client, address, plan)
        except (CancelledError, KilledWorker, OSError) as error:
            raise InputError(WORKERS_STOPPED) from error


def _checked_task(identity: str, pickled_plan: bytes) -> Callable[..., bytes | str]:
    """Return a task that gives some trials' lines, or else text that says why its worker may not run them.

    A worker may join at any time, so every task checks its own. The task must run where Goishi is missing or
    different: it is a nested function, which Dask sends as code and not by name, and it uses nothing of this
    module's. For the same reason the plan is unpickled only after the check.
    """

    def run_sweep_trials(trials: range, dask_worker: Any = None) -> bytes | str:
        from importlib.util import find_spec

        from distributed import get_worker

        worker = f"the worker at {(dask_worker or get_worker()).address}"
        if not find_spec("goishi"):
            return f"{worker} lacks Goishi"
        try:
            # Both come from one module, so the identity is that of the code that the worker has loaded.
            from goishi.lab.sweep.rows import code_identity, run_trials
        except ImportError as error:
            return f"{worker} has an older or incomplete Goishi, whose import fails at {error.name}"
        if code_identity() != identity:
            return f"{worker} has Goishi {code_identity()}"
        return run_trials(pickle.loads(pickled_plan), trials)

    return run_sweep_trials


def _lines_or_refusal(outcome: bytes | str) -> bytes:
    """Return a task's lines. Raises InputError if it gave the reason for refusing its worker instead."""
    if isinstance(outcome, str):
        raise InputError(
            f"{outcome}; restart it with this Goishi, {code_identity()}, or remove it, and sweep again"
        )
    return outcome
