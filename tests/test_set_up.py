"""The set-up's care of .venv, in a clone that has real environments and a stand-in for pip's work."""

import errno
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from scripts.bootstrap import commands, environment, interpreter, lock

_START = """
import subprocess, sys
from pathlib import Path
from bootstrap import environment, places, system_packages

def install(requirements):
    print("installing", file=sys.stderr, flush=True)
    sys.stdin.read()
    ask = "import sysconfig; print(sysconfig.get_path('purelib'))"
    packages = subprocess.check_output([places.VENV_PYTHON, "-c", ask], text=True).strip()
    metadata = Path(packages, "goishi-1.dist-info", "METADATA")
    metadata.parent.mkdir(exist_ok=True)
    metadata.write_text("Name: goishi\\nVersion: 1\\n")

environment._install = install
system_packages.provide = lambda packages: None
environment.prepare("requirements.txt", [])
"""
PROGRAMS = "Scripts" if sys.platform == "win32" else "bin"


@pytest.fixture
def clone(tmp_path):
    clone = tmp_path / "Zoë's clone"
    shutil.copytree(Path(environment.__file__).parent, clone / "scripts" / "bootstrap")
    (clone / "pyproject.toml").touch()
    (clone / "requirements.txt").touch()
    return clone


def starting(clone, code=_START):
    """Start the set-up. Its installation lasts until its standard input is closed."""
    command = [sys.executable, "-X", "utf8", "-c", code]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=clone / "scripts", stdin=pipe, stderr=pipe, encoding="utf-8")


def said_by_set_up(clone, status=0, code=_START):
    process = starting(clone, code)
    said = process.communicate()[1]
    assert process.returncode == status, said
    return said


def test_a_warm_start_does_nothing_and_a_renamed_clone_is_installed_again(clone):
    assert "creating" in said_by_set_up(clone)
    assert said_by_set_up(clone) == ""
    assert said_by_set_up(clone.rename(clone.with_name("renamed"))) == "installing\n"


def test_the_tests_start_without_pytests_launcher(monkeypatch):
    monkeypatch.setattr(environment, "_step", lambda *_: None)
    monkeypatch.setattr("os.chdir", lambda _: None)
    monkeypatch.setattr(commands, "become", sys.exit)
    with pytest.raises(SystemExit) as handed_over:
        commands.test([])
    assert handed_over.value.code[:3] == [commands.VENV_PYTHON, "-m", "pytest"]


def test_an_environment_from_before_pythons_stamp_is_used_as_it_is(clone):
    said_by_set_up(clone)
    (clone / ".venv" / "python.stamp").unlink()
    assert said_by_set_up(clone) == ""


def test_an_upgraded_python_gets_its_packages_again(clone):
    said_by_set_up(clone)
    (clone / ".venv" / "python.stamp").write_text("an earlier Python")
    (clone / ".venv" / "requirements-pybullet.txt.stamp").touch()
    shutil.rmtree(next(clone.glob(".venv/**/goishi-1.dist-info")))
    assert said_by_set_up(clone) == "installing\n"
    assert not (clone / ".venv" / "requirements-pybullet.txt.stamp").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="there .venv's Python is no link")
def test_an_upgrade_shows_through_the_link_to_the_systems_python(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "VENV_PYTHON", tmp_path / "python")
    (tmp_path / "python").symlink_to("python3")
    states = set()
    for program in ("python3.11", "python3.12"):
        (tmp_path / program).touch()
        (tmp_path / "python3").symlink_to(program)
        states.add(environment._python_state())
        (tmp_path / "python3").unlink()
    assert len(states | {environment._python_state()}) == 3


def test_an_environment_whose_python_has_gone_is_set_aside_whole(clone):
    said_by_set_up(clone)
    (clone / ".venv" / "notes.txt").write_text("mine")
    shutil.rmtree(clone / ".venv" / PROGRAMS)
    assert ".venv-old-1, which you may delete" in said_by_set_up(clone)
    assert (clone / ".venv-old-1" / "notes.txt").read_text() == "mine"
    assert said_by_set_up(clone) == ""


def test_someone_elses_environment_keeps_its_files_and_gets_pip(clone):
    venv.create(clone / ".venv", symlinks=sys.platform != "win32")
    (clone / ".venv" / "notes.txt").write_text("mine")
    code = _START + "from bootstrap.virtual_environment import provide_pip; provide_pip()"
    assert "using the environment that is already in" in said_by_set_up(clone, code=code)
    assert (clone / ".venv" / "notes.txt").read_text() == "mine"
    assert list(clone.glob(".venv/**/site-packages/pip/__main__.py"))


@pytest.mark.parametrize("name", [".venv", ".venv/notes.txt"])
def test_someone_elses_unusable_environment_is_left_alone(clone, name):
    (clone / name).parent.mkdir(exist_ok=True)
    (clone / name).write_text("mine")
    (line,) = said_by_set_up(clone, status=2).splitlines()
    assert "Goishi did not make it" in line
    assert (clone / name).read_text() == "mine"


def test_of_two_first_starts_one_installs_and_the_other_waits(clone):
    with starting(clone) as first:
        assert "creating" in first.stderr.readline()
        assert first.stderr.readline() == "installing\n"
        with starting(clone) as second:
            second.stdin.close()
            waiting = second.stderr.readline()
            first.stdin.close()
            assert "waiting for another set-up" in waiting
            assert second.stderr.read() == ""
    assert first.returncode == 0
    assert second.returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no flock")
def test_a_drive_with_no_locks_does_not_stop_the_set_up(tmp_path, monkeypatch, capsys):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", refuse)
    monkeypatch.setattr(lock, "LOCK", tmp_path / "lock")
    with lock.set_up_lock():
        assert capsys.readouterr().err == ""


def test_a_python_that_is_too_new_is_refused(monkeypatch, capsys):
    monkeypatch.setattr(interpreter, "_find_supported", lambda: None)
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="2"):
        patch.setattr(sys, "version_info", (3, 15, 0))
        interpreter.on_supported_python("run")
    assert "is needed, and this is 3.15" in capsys.readouterr().err
