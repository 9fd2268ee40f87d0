"""The exact solver as users call it, beside the code of an earlier commit, by processor time.

Both get the earlier commit's contact values, so that both simulate the same thing.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.benchmarks.earlier import ROOT, Run, run_python, sources_at
from scripts.benchmarks.figures import Figure, scaled

EARLIER = "f444fc8"

_POURS = {
    "of 120 into a box": "--into box --count 120 --size 36",
    "of 700 into a box": "--into box --count 700 --size 28 --box 150x130",
    "of 2,000 into a deep box": "--into box --count 2000 --box 120x100",
    "of 150 into a bowl": "--into bowl --count 150 --size 30",
    "of 170 from a tipped bowl": "--count 170 --size 35",
}
_TIMED = """
import time, goishi
{}
seconds = []
for _ in range(3):
    started = time.process_time()
    work()
    seconds.append(time.process_time() - started)
print(min(seconds))
"""
_SWEEP = """
def work():
    goishi.sweep(size=[25, 30, 35, 40], repeat=40, solver="exact", jobs=1, material="earlier.toml", {})
"""
_GAME = """
import os
from dataclasses import replace
from goishi.equipment.material_file import find_material
from goishi.records.bundled import bundled_game
material = find_material("earlier.toml")
black, white = (replace(goishi.sized_stone(33, color), material=material) for color in ("black", "white"))
def configure(config):
    return replace(config, solver="exact", equipment=replace(config.equipment, black=black, white=white))
def work():
    table = goishi.Table.from_record(os.environ.get("GOISHI_GAME") or bundled_game(), configure=configure)
    for _ in range(table.turns):
        table.redo()
"""
_COLLISIONS = """
def work():
    for count in (2, 4, 6):
        for tilt in (5, 10, 15):
            goishi.drop(neighbours=count, gap_mm=5, tilt_deg=tilt, solver="exact", material="earlier.toml")
"""
# Each with the least that its speed must be over the earlier commit's.
_WORK = {
    "a sweep of drops in contact": (_SWEEP.format(""), 1.5),
    "a sweep of drops from a height": (_SWEEP.format("gap_mm=[5, 20], tilt_deg=[10, 30]"), 1.5),
    "a sweep of spun drops": (_SWEEP.format("spin_rad_s=[20, 60]"), 1.5),
    "a game on the exact solver": (_GAME, 1.0),
    "drops among neighbours": (_COLLISIONS, 1.0),
}
_EARLIER_MATERIAL = "version = 1\nrestitution = 0.5\n"
# The earlier commit had these between any two stones, and no key for them.
_BETWEEN_STONES = "stone_friction = 0.25\nstone_restitution = 0.6\nstone_tangential_restitution = 0\n"


def _run(root: Path, arguments: list[str], folder: str) -> Run:
    Path(folder, "earlier.toml").write_text(_EARLIER_MATERIAL + _BETWEEN_STONES * (root == ROOT))
    return run_python(root, arguments, folder)


def measure(scale: float = 1.0) -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        # A sliver of the work is not worth compiling the earlier solver for.
        roots = (sources_at(EARLIER, folder) if scale == 1 else ROOT, ROOT)
        for name, options in list(_POURS.items())[: scaled(len(_POURS), scale)]:
            command = ["-m", "goishi", "pour", "--json", "--material", "earlier.toml", *options.split()]
            costs = []
            for root in roots:
                # The first run may compile the solver, or settle a heap.
                runs = [_run(root, command, folder) for _ in range(scaled(2, scale))]
                costs.append(runs[-1].processor_s / json.loads(runs[-1].output)["simulated_s"])
            yield Figure(f"goishi pour {name}: speed over {EARLIER}'s", costs[0] / costs[1], at_least=2)
        for name, (work, least) in _WORK.items() if scale == 1 else ():
            before_s, now_s = (
                float(_run(root, ["-c", _TIMED.format(work)], folder).output) for root in roots
            )
            yield Figure(f"{name}: speed over {EARLIER}'s", before_s / now_s, at_least=least)
