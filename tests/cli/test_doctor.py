import getpass
import json
import sys
from pathlib import Path

import pytest

from goishi.cli.doctor import cures, findings


@pytest.fixture
def broken(tmp_path, monkeypatch):
    """Puts modules with the given code ahead of the real ones, in the processes that are started."""
    (folder := tmp_path / "Ann Lee's modules").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=";" if sys.platform == "win32" else ":")
    return lambda **modules: [(folder / f"{name}.py").write_text(code) for name, code in modules.items()]


def test_whatever_is_missing_or_crashes_has_a_cause_and_a_cure_and_nothing_is_private(goishi, broken):
    path = Path.home() / "secret plans" / "libGL.so"
    broken(
        pybullet="raise ModuleNotFoundError(\"No module named 'pybullet'\")",
        moderngl=f"raise OSError({f'{path}: not for {getpass.getuser()}'!r})",
        numba="import os; print('half a li', end='', flush=True); os._exit(139)",
        av="codecs_available = {'aac', 'gif'}",
    )
    run = goishi("doctor", "--json")
    report = json.loads(run.out)
    assert (run.status, run.err) == (0, "")
    assert "pybullet" in report["pybullet"]["detail"]
    assert report["pictures"]["detail"] == "OSError: libGL.so: not for USER"
    assert report["numba"]["detail"] == "it crashed, with status 139"
    assert report["films"]["detail"] == "PyAV lacks libx264"
    assert all(report[part]["cure"] for part in ("pybullet", "pictures", "window", "numba", "films"))
    assert "numpy 2." in report["packages"]["detail"]
    assert "secret" not in run.out


def test_a_driver_that_hangs_spoils_only_its_own_line(goishi, broken, monkeypatch):
    broken(av="import time; time.sleep(60)")
    monkeypatch.setattr(findings, "PROBES", ["films"])
    monkeypatch.setattr(findings, "_PATIENCE_S", 0.2)
    assert "films     MISSING: it did not answer within 0.2 s\n          cure: " in goishi("doctor").out


@pytest.mark.usefixtures("opengl")
def test_the_renderer_is_named():
    finding = findings._probe("pictures")
    assert finding.works
    assert ", OpenGL " in finding.detail


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (r"no module at C:\Users\Ann Lee\env\a.pyd", "no module at a.pyd"),
        (r"not found: 'D:\\Ann Lee\\a.dll'", "not found: 'a.dll'"),
        ("cannot import x (/Users/ann/env/b.so), and/or y", "cannot import x (b.so), and/or y"),
    ],
)
def test_paths_lose_their_folders(message, shown):
    assert findings._anonymous(message) == shown


@pytest.mark.parametrize(
    ("platform", "manager", "part", "cause", "words"),
    [
        ("win32", "", "pictures", "", "graphics card"),
        ("darwin", "", "pybullet", "ModuleNotFoundError", "xcode-select"),
        ("darwin", "", "gnugo", "", "brew install"),
        ("linux", "dnf", "pictures", "", "sudo dnf install mesa-libGL"),
        ("linux", "", "sound", "", "or install OpenAL"),
        ("linux", "dnf", "window", 'NoSuchDisplayException: Cannot connect to "None"', "on a desktop"),
        ("darwin", "", "window", "ModuleNotFoundError: No module named 'OpenGL'", "pip install ."),
    ],
)
def test_a_cure_suits_the_system_and_the_cause(monkeypatch, platform, manager, part, cause, words):
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr(sys, "prefix", "an environment of the user's own")
    monkeypatch.setattr("shutil.which", lambda name: name == manager)
    assert words in cures.cure_for(part, cause)


@pytest.mark.parametrize(
    ("platform", "python"), [("linux", ".venv/bin/python"), ("win32", r".venv\Scripts\python")]
)
@pytest.mark.parametrize("part", ["packages", "numba", "films"])
def test_in_a_clone_a_cure_names_its_python_and_keeps_its_pins(tmp_path, monkeypatch, platform, python, part):
    (tmp_path / "requirements.txt.stamp").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(sys, "platform", platform)
    cure = cures.cure_for(part, "")
    assert f"`{python} -m pip install " in cure
    assert " requirements.txt`" in cure
