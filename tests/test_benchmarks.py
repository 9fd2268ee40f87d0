from importlib import import_module
from pathlib import Path

import pytest

PARTS = sorted(path.stem for path in (Path(__file__).parent.parent / "scripts/benchmarks").glob("[a-z]*.py"))


# The wobble's needs MuJoCo, which only scripts/benchmark installs.
@pytest.mark.parametrize("part", [part for part in PARTS if part not in ("figures", "wobble")])
def test_each_benchmark_still_finds_what_it_imports(part):
    assert callable(import_module(f"scripts.benchmarks.{part}").measure)
