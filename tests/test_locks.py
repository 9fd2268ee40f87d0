"""Locks, on a drive whose system refuses them, as some network drives do."""

import errno
import os
import subprocess
import sys

import pytest
from filelock import Timeout

from goishi import Table
from goishi.files.locking import take_lock
from goishi.viewer.games.autosave import Autosave, crashed_game

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no flock")

_KILLED_WITH_THE_LOCK = """
import errno, fcntl, os, pathlib, sys
from goishi.files.locking import take_lock

def refuse(*_):
    raise OSError(errno.ENOLCK, "No locks available")

fcntl.flock = refuse
held = take_lock(pathlib.Path(sys.argv[1]))
os._exit(0)
"""


def refuse_locks(monkeypatch, number=errno.ENOLCK):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", refuse)


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_lock_still_keeps_others_out_until_it_is_released(tmp_path, monkeypatch, number):
    refuse_locks(monkeypatch, number)
    with take_lock(tmp_path / "lock"), pytest.raises(Timeout):
        take_lock(tmp_path / "lock")
    take_lock(tmp_path / "lock").close()


def test_the_lock_of_a_killed_process_can_be_taken(tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-c", _KILLED_WITH_THE_LOCK, tmp_path / "lock"], check=True)
    assert (tmp_path / "lock.held").exists()
    refuse_locks(monkeypatch)
    take_lock(tmp_path / "lock").close()
    assert not (tmp_path / "lock.held").exists()


def test_a_sweep_runs(goishi, monkeypatch):
    refuse_locks(monkeypatch)
    run = goishi("sweep", "--size", "30", "--duration", "0.01", "--jobs", "1", "-o", "lab")
    assert run.status == 0, run.err


def test_a_game_is_saved_and_is_offered_only_once_its_window_has_gone(monkeypatch):
    refuse_locks(monkeypatch)
    autosave = Autosave(Table(5), on_save=lambda path: None)
    autosave.save_changes()
    assert autosave.failure is None
    assert crashed_game() is None
    autosave._lock.close()
    assert crashed_game() == autosave.path
