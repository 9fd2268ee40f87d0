"""Whole `goishi sweep` commands, start-up and report included, and the exact solver's trials a second."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

from goishi.library.experiments import sweep
from scripts.benchmarks.figures import Figure, scaled, timed

# A child inherits its parent's peak memory, so a small process stands between this one and the sweep.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

_KINDS = {
    "in contact": {},
    "dropped": {"gap_mm": [5, 20], "tilt_deg": [10, 30]},
    "spun": {"spin_rad_s": [20, 60]},
}


def _sweep(*options: str) -> tuple[float, float]:
    """Seconds, and the peak memory of its largest process in MB."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "goishi", "sweep", "--size", "25,30,35,40", *options, "-o", folder]
        seconds, run = timed(
            partial(
                subprocess.run, [sys.executable, "-c", _LAUNCHER, *command], capture_output=True, check=True
            )
        )
    return seconds, int(run.stdout.split()[-1]) / (1e6 if sys.platform == "darwin" else 1e3)


def measure(scale: float = 1.0) -> Iterator[Figure]:
    sweep(solver="exact")  # so that it is compiled
    for name, release in _KINDS.items():
        stones = {"size": [25, 30, 35, 40], "bevel_mm": 1.5, "repeat": scaled(50, scale)}
        seconds, trials = timed(partial(sweep, **stones, **release, solver="exact", jobs=1))
        yield Figure(f"trials a second on the exact solver with one job, {name}", len(trials) / seconds)
    one, two = (_sweep("--repeat", str(scaled(500, scale)), "--jobs", jobs)[0] for jobs in "12")
    yield Figure("a sweep of 2,000 trials with two jobs: seconds", two)
    yield Figure("a sweep's speed with two jobs, over its speed with one", one / two, at_least=1.7)
    dropped = "--gap", "5,20", "--tilt", "10,30", "--solver", "exact", "--jobs", "2", "--repeat"
    (_, small), (seconds, large) = (_sweep(*dropped, str(scaled(count, scale))) for count in (300, 3000))
    minutes = seconds / 60 * 1e6 / (16 * scaled(3000, scale))
    yield Figure("minutes for a million exact drops, from 48,000 with two jobs", minutes, at_most=20)
    yield Figure("a sweep of 48,000 drops: memory, MB", large)
    yield Figure("a sweep of 48,000 drops: memory over that of 4,800", large / small, at_most=1.1)
