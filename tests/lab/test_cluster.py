"""Sweeps on a real Dask cluster, whose scheduler and workers all run on this machine."""

import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import goishi as package
from tests.support.desktop import wait_until

OPTIONS = "--size", "25,40", "--tilt", "4..8:2", "--gap", "0,1", "--repeat", "8", "--seed", "3"
KEYWORDS = {"size": "25,40", "tilt_deg": "4..8:2", "gap_mm": "0,1", "repeat": 8, "seed": 3}
_WORKER = """
import sys
{preparation}
from distributed.cli.dask_worker import main
main([sys.argv[1], "--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"])
"""


class Cluster:
    """A scheduler, and workers that each run some code of the test's before they connect."""

    def __init__(self, stack):
        self._stack = stack
        local = stack.enter_context(LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None))
        self.client = stack.enter_context(Client(local, set_as_default=False))
        self.address = local.scheduler_address

    def add_worker(self, preparation=""):
        command = [sys.executable, "-c", _WORKER.format(preparation=preparation), self.address]
        worker = self._stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        self._stack.callback(worker.kill)
        return worker

    def meanwhile(self, action):
        thread = threading.Thread(target=action)
        thread.start()
        self._stack.callback(thread.join)


@pytest.fixture
def cluster():
    with ExitStack() as stack:
        yield Cluster(stack)


def rows_so_far():
    partial = Path("out/trials.csv.partial")
    return partial.read_bytes().count(b"\n") - 1 if partial.exists() else 0


def copied_goishi(file, addition):
    """Return code that makes a worker load a copy of Goishi, with text added to one of its files."""
    source = Path(package.__file__).parent
    shutil.copytree(source, "copy/goishi", ignore=shutil.ignore_patterns("*.nb?"))
    with Path("copy/goishi", file).open("a") as stream:
        stream.write(addition)
    return f"sys.path.insert(0, {str(Path('copy').resolve())!r})"


def test_dask_gives_the_same_bytes_though_a_worker_is_killed(goishi, cluster):
    def kill_one():
        wait_until(lambda: rows_so_far() > 25, "some trials")
        killed_at.append(rows_so_far())
        doomed.kill()

    killed_at = []
    doomed = cluster.add_worker()
    cluster.add_worker(copied_goishi("errors.py", ""))  # the same code in another folder is accepted
    cluster.client.wait_for_workers(2, timeout=60)
    cluster.meanwhile(kill_one)
    assert goishi("sweep", *OPTIONS, "--scheduler", cluster.address, "-o", "out").status == 0
    assert 25 < killed_at[0] < 96
    assert Path("out/trials.csv").read_bytes() == package.sweep(**KEYWORDS, jobs=1).table


def test_a_worker_that_lacks_goishi_is_named_in_one_line(goishi, cluster):
    cluster.add_worker("sys.modules['goishi'] = None")
    cluster.client.wait_for_workers(1, timeout=60)
    (address,) = cluster.client.nthreads()
    run = goishi("sweep", *OPTIONS, "--scheduler", cluster.address, "-o", "out")
    assert run.status == 2
    assert f"the worker at {address} lacks Goishi" in run.err.splitlines()[-1]
    assert rows_so_far() == 0


def test_a_sweep_says_that_it_waits_and_refuses_a_late_worker_whose_source_differs(goishi, cluster, caplog):
    def join_late():
        wait_until(lambda: "Waiting for workers" in caplog.text, "the sweep to wait")
        cluster.add_worker(preparation)

    preparation = copied_goishi("physics/laws.py", "REST_TIME_S = 0.3\n")
    cluster.meanwhile(join_late)
    run = goishi("sweep", *OPTIONS, "--scheduler", cluster.address, "-o", "out")
    assert run.status == 2
    assert "has Goishi" in run.err.splitlines()[-1]
    assert caplog.text.count("Waiting for workers") == 1
    assert rows_so_far() == 0
