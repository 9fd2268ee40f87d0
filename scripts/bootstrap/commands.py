"""What each script needs, and what it then runs."""

import os
from typing import NoReturn

from . import environment
from .places import PROGRAMS, ROOT, VENV_PYTHON
from .processes import become

_MESA = ("libgl1", "libegl1", "libegl-mesa0", "libglx-mesa0", "libgl1-mesa-dri")
_FOR_BENCHMARKS = (*_MESA, "xvfb", "xdotool", "goban-original-games")
_FOR_TESTS = (*_FOR_BENCHMARKS, "gnugo", "fontconfig", "fonts-wqy-microhei")
# These have no window to freeze and no workers, so they can stop for pybullet if they turn out to need it.
_ON_DEMAND = {"mesh", "show", "convert", "drop", "pour", "fit"}
_QUESTIONS = {"help", "doctor", "-h", "--help", "--version"}
_RUN_ON_DEMAND = "import sys; sys.path[0] = {!r}; from bootstrap.on_demand import main; main()"


def run(arguments: list[str]) -> NoReturn:
    environment.prepare("requirements.txt", _MESA)
    if not environment.has_pybullet() and _QUESTIONS.isdisjoint(arguments[:1] + arguments[-1:]):
        if _ON_DEMAND.intersection(arguments[:1]):
            become([VENV_PYTHON, "-c", _RUN_ON_DEMAND.format(str(ROOT / "scripts")), *arguments])
        environment.add_pybullet()
    become([PROGRAMS / "goishi", *arguments])


def test(arguments: list[str]) -> NoReturn:
    environment.prepare("requirements-dev.txt", _FOR_TESTS)
    environment.add_pybullet()
    os.chdir(ROOT)
    # pytest's own launcher names the folder in which it was installed, and the clone may have moved since.
    become([VENV_PYTHON, "-m", "pytest", "--numprocesses", "auto", "--dist", "worksteal", *arguments])


def benchmark(arguments: list[str]) -> NoReturn:
    environment.prepare("requirements-benchmark.txt", _FOR_BENCHMARKS)
    environment.add_pybullet()
    os.chdir(ROOT)
    become([VENV_PYTHON, "-m", "scripts.benchmarks", *arguments])
