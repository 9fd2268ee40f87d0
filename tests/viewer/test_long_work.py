"""Saving in a process of its own: progress, Cancel, failure, and nothing left behind."""

import multiprocessing
import subprocess
import sys
from pathlib import Path

import pytest

import goishi
from goishi.errors import InputError
from goishi.viewer import long_work
from goishi.viewer.application import application
from goishi.viewer.settings import Settings
from goishi.viewer.shell import Shell
from tests.support import slow_writers
from tests.support.desktop import wait_until


@pytest.fixture
def start(monkeypatch, tmp_path):
    """Start a job as if the user had chosen `film.mp4`."""
    monkeypatch.setattr(long_work, "choose_file", lambda *request: request[3](tmp_path / "film.mp4"))
    return lambda shell, write: long_work.save_in_job(shell, "Save", [".mp4"], "film", write)


def last_words(shell):
    wait_until(lambda: shell.collect_jobs() or not shell.jobs, "the job to end")
    return shell.message


def test_a_job_shows_its_progress_and_cancel_leaves_the_old_file_and_no_process(start, tmp_path):
    shell = Shell(None, Settings())
    others = set(multiprocessing.active_children())
    start(shell, slow_writers.finishes)
    assert last_words(shell) == f"Saved {tmp_path / 'film.mp4'}"

    start(shell, slow_writers.stalls_after_two_of_five_frames)
    wait_until(lambda: "film.mp4: frame 2 of 5, about " in long_work.describe(shell.jobs[0]), "progress")
    assert len(list(tmp_path.iterdir())) == 2
    with pytest.raises(InputError, match="already being saved"):
        start(shell, slow_writers.finishes)
    long_work.cancel_controls(shell)[0].act()
    assert last_words(shell) == "Cancelled film.mp4"
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"whole"]
    assert set(multiprocessing.active_children()) <= others


@pytest.mark.parametrize(
    ("write", "words"), [(slow_writers.refuses, "disk is full"), (slow_writers.crashes, "was not saved")]
)
def test_a_failed_job_says_why_leaves_nothing_and_keeps_the_window_open(start, tmp_path, write, words):
    shell = Shell(None, Settings())
    start(shell, write)
    shell.finished = True
    assert words in last_words(shell)
    assert not shell.finished
    assert not list(tmp_path.iterdir())


def test_cancel_does_not_part_files_that_are_being_put_in_place(start, tmp_path):
    shell = Shell(None, Settings())
    start(shell, slow_writers.places_two_files_slowly)
    wait_until((tmp_path / "film.txt").exists, "the first file")
    shell.jobs[0].cancel()
    assert last_words(shell) == f"Saved {tmp_path / 'film.mp4'}"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["film.mp4", "film.txt"]


def test_no_file_of_a_model_is_in_place_while_its_saving_can_be_cancelled(monkeypatch, tmp_path):
    def cancel(stage):
        if not stage.can_stop:
            assert [path.suffix for path in tmp_path.iterdir()] == [".part"] * stage.total
            assert stage.total > 2
            raise KeyboardInterrupt

    monkeypatch.setattr("goishi.core.progress._listeners", [cancel])
    with pytest.raises(KeyboardInterrupt):
        goishi.export(goishi.sized_stone(33), tmp_path / "stone.obj", tolerance_mm=0.5)
    assert not list(tmp_path.iterdir())


def test_the_end_of_the_application_ends_its_jobs(start, tmp_path):
    with application() as app:
        start(app.shell, slow_writers.stalls_after_two_of_five_frames)
        wait_until(lambda: list(tmp_path.iterdir()), "the draft")
    assert app.shell.jobs[0].has_ended
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows removes no file that is open")
def test_a_job_cleans_up_after_a_window_that_was_killed(tmp_path):
    code = f"""if True:
        import pathlib, time
        from goishi.viewer.saving_process import SavingProcess
        from tests.support.slow_writers import stalls_after_two_of_five_frames as write
        SavingProcess(pathlib.Path({str(tmp_path)!r}, "film.mp4"), write)
        time.sleep(600)
    """
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", code], cwd=root, stdout=subprocess.PIPE) as window:
        try:
            wait_until(lambda: list(tmp_path.iterdir()), "the draft")
        finally:
            window.kill()
        window.communicate(timeout=60)  # the pipe closes only once the job has gone too
    assert not list(tmp_path.iterdir())
