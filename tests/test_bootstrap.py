"""The scripts' set-up, with stand-ins for pip, the compilers and the other systems."""

import ast
import os
import signal
import subprocess
import sys
import tomllib
from importlib.metadata import distributions
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

import goishi
from goishi.errors import GoishiError
from scripts.bootstrap import (
    commands,
    compiler,
    environment,
    interpreter,
    processes,
    pybullet_wheel,
    system_packages,
)

ROOT = Path(__file__).parent.parent
PINS = [
    Requirement(line)
    for file in ROOT.glob("requirements*.txt")
    for line in file.read_text("utf-8").splitlines()
    if not line.startswith(("#", "-"))
]
PYTHONS = [f"{minor}.{patch}" for minor in interpreter.SUPPORTED for patch in range(10)]
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")


def applying(requirements, **machine):
    return [each for each in requirements if not each.marker or each.marker.evaluate(machine)]


def test_no_pin_excludes_a_supported_python():
    installed = {
        (canonicalize_name(each.name), f"=={each.version}"): SpecifierSet(
            each.metadata.get("Requires-Python", "")
        )
        for each in distributions()
    }
    checked = [
        (pin.name, python, python in allowed)
        for python in PYTHONS
        for pin in applying(PINS, python_full_version=python)
        if (allowed := installed.get((canonicalize_name(pin.name), str(pin.specifier)))) is not None
    ]
    assert checked
    assert [(name, python) for name, python, is_allowed in checked if not is_allowed] == []


@pytest.mark.parametrize("system", ["linux aarch64", "darwin arm64", "darwin x86_64", "win32 AMD64"])
@pytest.mark.parametrize("python", ["3.11.0", "3.14.1"])
def test_every_dependency_has_one_pin_within_its_range(system, python):
    machine = dict(zip(("sys_platform", "platform_machine"), system.split(), strict=True))
    pins = applying(PINS, python_full_version=python, **machine)
    ranges = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    for wanted in applying(map(Requirement, ranges), **machine):
        (pin,) = [pin for pin in pins if canonicalize_name(pin.name) == wanted.name]
        assert str(pin.specifier).removeprefix("==") in wanted.specifier


@pytest.mark.parametrize("name", ["__init__", "interpreter", "places", "processes"])
def test_the_first_files_parse_on_an_old_python(name):
    source = (ROOT / "scripts" / "bootstrap" / f"{name}.py").read_text("utf-8")
    assert ast.parse(source, feature_version=(3, 6)).body


@pytest.mark.parametrize(
    ("arguments", "waits", "on_demand"),
    [
        ("", True, False),
        ("sweep -o lab", True, False),
        ("play --white mesh", True, False),
        ("mesh -o stone.obj", False, True),
        ("drop", False, True),
        ("sweep --help", False, False),
        ("doctor", False, False),
    ],
)
def test_only_commands_that_need_pybullet_wait_for_it(arguments, waits, on_demand, monkeypatch):
    compiles = []
    monkeypatch.setattr(environment, "prepare", lambda *_: None)
    monkeypatch.setattr(environment, "has_pybullet", lambda: False)
    monkeypatch.setattr(environment, "add_pybullet", lambda: compiles.append(True))
    monkeypatch.setattr(commands, "become", sys.exit)
    with pytest.raises(SystemExit) as handed_over:
        commands.run(arguments.split())
    assert bool(compiles) == waits
    assert ("-c" in handed_over.value.code) == on_demand


def test_a_missing_pybullet_is_named_with_its_cure(monkeypatch):
    monkeypatch.setitem(sys.modules, "pybullet", None)
    with pytest.raises(GoishiError, match="conda install -c conda-forge pybullet"):
        goishi.drop()


def test_the_progress_counts_compiled_files_and_not_pybullets_meshes(tmp_path, monkeypatch, capsys):
    objects = tmp_path / "temp.win-amd64" / "src"
    objects.mkdir(parents=True)
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "duck.obj").touch()
    build, files = SimpleNamespace(returncode=None, poll=lambda: None), ["a.o", "b.obj", "c.o"]
    monkeypatch.setattr(
        "time.sleep", lambda _: (objects / files.pop()).touch() if files else vars(build).update(returncode=0)
    )
    pybullet_wheel._show_progress(build, tmp_path, 5)
    shown = [line.split()[-1] for line in capsys.readouterr().err.splitlines()]
    assert shown == ["0%", "20%", "40%", "60%", "100%"]


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Makes shell scripts, which are the only programs on the path."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)

    def write(name, script=""):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
        return tmp_path / name

    return write


@on_posix
@pytest.mark.parametrize(
    ("platform", "programs", "cure"),
    [
        ("darwin", {"c++": "exit 1"}, "xcode-select --install"),
        ("linux", {"dnf": ""}, "sudo dnf install gcc-c++"),
        ("linux", {"dnf": "", "c++": ""}, "sudo dnf install python3.12-devel"),
        ("linux", {"c++": ""}, "headers of Python 3.12 are missing"),
        ("win32", {}, "winget install Microsoft.VisualStudio"),
        ("win32", {"Microsoft Visual Studio/Installer/vswhere.exe": ""}, "winget install"),
    ],
)
def test_a_compile_that_cannot_succeed_names_the_cure(
    platform, programs, cure, program, tmp_path, monkeypatch, capsys
):
    python = program("python", f"printf '3.12\\nc++\\n{tmp_path}\\n'")
    for name, script in programs.items():
        program(name, script)
    monkeypatch.setenv("PROGRAMFILES(X86)", str(tmp_path))
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(SystemExit, match="2"):
        compiler.require_compiler(python, "pybullet")
    (line,) = capsys.readouterr().err.splitlines()
    assert cure in line

    program("c++")
    program("Python.h")
    program("Microsoft Visual Studio/Installer/vswhere.exe", "echo C:/BuildTools")
    compiler.require_compiler(python, "pybullet")


@on_posix
def test_debian_installs_only_what_is_missing(program, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    program("dpkg-query", "printf 'libgl1 installed\\nxvfb config-files\\n'")
    program("sudo", '"$@"')
    program("env", 'shift; "$@"')
    program("apt-get", f'echo "$@" > {tmp_path}/asked')
    system_packages.provide(["libgl1", "xvfb", "gnugo"])
    assert (tmp_path / "asked").read_text().endswith("--no-install-recommends xvfb gnugo\n")


@on_posix
def test_an_old_python_finds_a_supported_one(program, monkeypatch):
    monkeypatch.setattr(interpreter, "VENV_PYTHON", "absent")
    program("python3", "echo 3.9 /old/python3")
    program("python3.13", "exit 127")  # as pyenv's shim does for a version that is not chosen
    assert interpreter._find_supported() is None
    program("python3.12", "echo 3.12 /new one/python3.12")
    assert interpreter._find_supported() == "/new one/python3.12"


@on_posix
def test_on_windows_the_arguments_and_status_pass_and_ctrl_c_is_the_programs(program, monkeypatch, capfd):
    child = program("child", f'kill -INT {os.getpid()}; printf "[%s]" "$@"; exit 7')
    monkeypatch.setattr(sys, "platform", "win32")
    handler = signal.getsignal(signal.SIGINT)
    try:
        with pytest.raises(SystemExit, match=r"^7$"):
            processes.become([child, "*.sgf", "a b"])
        monkeypatch.setattr(subprocess, "call", lambda _: 0xC0000005)
        with pytest.raises(SystemExit, match="-1073741819"):
            processes.become([child])
    finally:
        signal.signal(signal.SIGINT, handler)
    assert capfd.readouterr().out == "[*.sgf][a b]"
