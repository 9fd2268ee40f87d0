"""The catalogue and a whole set as OBJ files, from the start of the process to its end."""

import statistics
import subprocess
import sys
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from scripts.benchmarks.figures import Figure, scaled, timed


def measure(scale: float = 1.0) -> Iterator[Figure]:
    def median_s(*arguments: str, repeats: int = 5) -> float:
        with TemporaryDirectory() as folder:
            command = [sys.executable, *arguments]
            runs = (
                timed(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))
                for _ in range(scaled(repeats, scale))
            )
            return statistics.median(seconds for seconds, _ in runs)

    seconds = median_s("-m", "goishi", "mesh", "--size", "all", "-o", "stones")
    yield Figure("the 28 catalogue stones as OBJ, with textures: seconds", seconds, at_most=3)
    yield Figure(
        "the catalogue's time over the time to import trimesh", seconds / median_s("-c", "import trimesh")
    )
    count = scaled(361, scale)
    seconds = median_s("-m", "goishi", "mesh", "--count", str(count), "-o", "set", repeats=3)
    yield Figure(f"{count} individual stones as OBJ, with textures: seconds", seconds, at_most=15)
