"""A still of a game and a wobble's GIF, beside the code of an earlier commit; and a training set."""

import random
import runpy
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.benchmarks.earlier import ROOT, run_python, sources_at
from scripts.benchmarks.figures import Figure, scaled

EARLIER = "142c8c7"


def measure(scale: float = 1.0) -> Iterator[Figure]:
    yield from _whole_commands(scale)
    yield _training_pictures(scale)


def _training_pictures(scale: float) -> Figure:
    """Time the example's pictures of a settled game, with their annotations, on all threads together."""
    example = runpy.run_path(str(ROOT / "examples/training_set.py"))
    rng = random.Random(0)
    count = scaled(30, scale)
    with TemporaryDirectory() as folder:
        record = ROOT / "sim/goishi/records/bundled.sgf"
        if scale < 1:
            record = Path(folder, "short.sgf")
            record.write_text("(;SZ[3];B[bb])", "utf-8")
        table = example["settled_game"](record, rng)
        started_s = time.process_time()
        for number in range(count):
            example["photograph"](table, Path(folder, f"{number}.png"), rng)
        rate = count / (time.process_time() - started_s)
    return Figure("a training set at 640 × 480: pictures for each second of the processor", rate, at_least=1)


def _whole_commands(scale: float) -> Iterator[Figure]:
    size = ["--resolution", f"{scaled(1280, scale, 32)}x{scaled(720, scale, 18)}"]
    still = ["render", "demo", *(["--move", str(scaled(200, scale))] if scale < 1 else [])]
    with TemporaryDirectory() as folder:
        earlier = sources_at(EARLIER, folder)
        jobs = [("a still of a game", still, "png"), ("a wobble's GIF", ["wobble"], "gif")]
        for name, command, suffix in jobs[: scaled(len(jobs), scale)]:
            times = []
            for root in (earlier, ROOT):
                if scale == 1:  # so that neither pays for compiling its modules
                    warm = ["wobble", "--resolution", "32x18", "-o", f"warm{len(times)}.{suffix}"]
                    run_python(root, ["-m", "goishi", *warm], folder)
                output = ["-o", f"{len(times)}.{suffix}"]
                times.append(run_python(root, ["-m", "goishi", *command, *size, *output], folder))
            (old_clock_s, old_s, _), (clock_s, processor_s, _) = times
            yield Figure(f"{name}: seconds of the processor", processor_s)
            yield Figure(f"{name}: processor time over {EARLIER}'s", processor_s / old_s, at_most=0.5)
            yield Figure(f"{name}: time by the clock over {EARLIER}'s", clock_s / old_clock_s, at_most=0.5)
