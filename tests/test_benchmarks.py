"""Each benchmark runs, on a sliver of its work. Speeds are not judged here."""

import math
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PARTS = sorted(
    {path.stem for path in (ROOT / "scripts/benchmarks").glob("[a-z]*.py")} - {"earlier", "figures", "peers"}
)


@pytest.mark.parametrize("part", PARTS)
def test_each_benchmark_gives_figures_that_the_docs_have(part, request):
    assert re.search(rf"^\| `{part}` \|", (ROOT / "docs/figures.md").read_text("utf-8"), re.MULTILINE)
    if part == "wobble":
        pytest.importorskip("mujoco", reason="only scripts/benchmark installs it")
    if part in ("exact", "film", "memory", "pictures", "piles", "sweep") and sys.platform == "win32":
        pytest.skip("Windows has no getrusage")
    if part == "frames" and not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    if part == "pictures":
        request.getfixturevalue("opengl")
        earlier = ["git", "cat-file", "-e", import_module("scripts.benchmarks.pictures").EARLIER]
        if not shutil.which("git") or subprocess.run(earlier, cwd=ROOT, check=False).returncode:
            pytest.skip("needs a clone with its history")
    figures = list(import_module(f"scripts.benchmarks.{part}").measure(scale=0.004))
    assert any(math.isfinite(figure.at_least) or math.isfinite(figure.at_most) for figure in figures)
    assert all(0 <= figure.value < math.inf for figure in figures)
