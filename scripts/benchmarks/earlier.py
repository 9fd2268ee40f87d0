"""Runs the code of an earlier commit beside today's, so that a speed is a ratio within one run."""

import os
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

from scripts.benchmarks.figures import timed

ROOT = Path(__file__).parents[2]
_SOURCES = ("sim", "meshes", "shaders")


class Run(NamedTuple):
    clock_s: float
    processor_s: float
    output: str


def sources_at(commit: str, folder: str) -> Path:
    """Unpack a commit's sources in a folder, and return their root."""
    archive = Path(folder, "earlier.tar")
    subprocess.run(["git", "archive", "-o", archive, commit, *_SOURCES], cwd=ROOT, check=True)
    with tarfile.open(archive) as sources:
        sources.extractall(Path(folder, "earlier"), filter="data")
    return Path(folder, "earlier")


def run_python(root: Path, arguments: list[str], folder: str) -> Run:
    """Run Python in a folder, with the Goishi whose sources are under a root."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(root / each) for each in _SOURCES)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # users' Python does not compile the sources each time
    command = [sys.executable, *arguments]
    before = os.times()
    clock_s, run = timed(
        lambda: subprocess.run(
            command, cwd=folder, env=environment, check=True, capture_output=True, text=True
        )
    )
    return Run(clock_s, sum(os.times()[2:4]) - sum(before[2:4]), run.stdout)
