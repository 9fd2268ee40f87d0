"""Runs trials on many cores or machines, and gives their lines of CSV in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from typing import NamedTuple, Protocol, TypeVar

from goishi.errors import InputError
from goishi.lab.sweep.cluster import WORKERS_STOPPED, connected_cluster
from goishi.lab.sweep.plan import Plan, PourPlan
from goishi.lab.sweep.rows import run_trials
from goishi.workers import background_workers

# Handing out a task costs about as much as a quick trial, but short tasks share out the work evenly.
_LEAST_TRIALS_PER_TASK = 5
_MOST_TRIALS_PER_TASK = 50
_TASKS_AHEAD_PER_WORKER = 8

_Task = TypeVar("_Task")


class _Workers(Protocol[_Task]):
    """Processes that run a plan's trials, on this machine or on a cluster."""

    @property
    def size(self) -> int:
        """How many tasks can run at once."""

    def start(self, trials: range) -> _Task:
        """Hand out a task that runs these trials."""

    def lines_of(self, task: _Task) -> bytes:
        """Wait for a task, and return its lines of CSV."""


class _LocalWorkers(NamedTuple):
    plan: Plan
    pool: Executor
    size: int

    def start(self, trials: range) -> Future[bytes]:
        return self.pool.submit(run_trials, self.plan, trials)

    def lines_of(self, task: Future[bytes]) -> bytes:
        return task.result()


def lines_from(
    plan: Plan, first: int, jobs: int | None, scheduler: str | None, progress: Callable[[int, int], object]
) -> Iterator[bytes]:
    """Yield the lines of CSV of a plan's trials from number `first` on, in order and a few at a time.

    They run on a Dask `scheduler` if its address is given, and otherwise in `jobs` processes, by default one
    for each core. Raises InputError if the workers stop, or if a cluster cannot be used.
    """
    done = first
    progress(done, len(plan))
    for lines in _run_tasks(plan, first, jobs or _core_count(), scheduler):
        yield lines
        done += lines.count(b"\n")
        progress(done, len(plan))


def _core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _run_tasks(plan: Plan, first: int, jobs: int, scheduler: str | None) -> Iterator[bytes]:
    """Divide the trials from number `first` on into tasks, and yield each task's lines."""
    if isinstance(plan, PourPlan):
        task_size = 1  # a pour takes seconds
    else:
        task_size = min(max(len(plan) // 100, _LEAST_TRIALS_PER_TASK), _MOST_TRIALS_PER_TASK)
    starts = range(first, len(plan), task_size)
    tasks = (range(start, min(start + task_size, len(plan))) for start in starts)
    jobs = min(jobs, len(starts))
    if scheduler and starts:
        with connected_cluster(scheduler, plan) as cluster:
            yield from _in_order(cluster, tasks)
    elif jobs > 1:
        with _local_workers(jobs, plan) as workers:
            yield from _in_order(workers, tasks)
    else:
        yield from (run_trials(plan, trials) for trials in tasks)


@contextmanager
def _local_workers(count: int, plan: Plan) -> Iterator[_LocalWorkers]:
    try:
        with background_workers(count, run_trials.__module__) as pool:
            yield _LocalWorkers(plan, pool, count)
    except BrokenExecutor as error:
        raise InputError(WORKERS_STOPPED) from error


def _in_order(workers: _Workers[_Task], tasks: Iterable[range]) -> Iterator[bytes]:
    """Yield each task's lines. Only a few are ever outstanding, so memory does not grow with the plan."""
    pending: deque[_Task] = deque()
    for trials in tasks:
        pending.append(workers.start(trials))
        if len(pending) >= _TASKS_AHEAD_PER_WORKER * workers.size:
            yield workers.lines_of(pending.popleft())
    while pending:
        yield workers.lines_of(pending.popleft())
