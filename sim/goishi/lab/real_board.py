"""A trial from the endless board, shown on a real one."""

from dataclasses import replace

import numpy as np

from goishi.clips.clip import Impact
from goishi.core.pose import Place
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import Stone
from goishi.lab.drop import Trial
from goishi.lab.solvers import traced
from goishi.lab.trace import Trace
from goishi.physics.solvers import new_world


def on_real_board(trial: Trial, equipment: Equipment, place_mm: Place = (0.0, 0.0)) -> tuple[Trial, bool]:
    """The trial moved to start from this place, and whether its stone leaves the board.

    It is the same motion until a stone's centre passes an edge. From there that stone falls.
    """
    traces = enumerate((trial.trace, *trial.neighbour_traces))
    shown, impacts, leave = zip(*(_moved(trial, *each, equipment, place_mm) for each in traces), strict=True)
    heard = tuple(sorted(impact for each in impacts for impact in each))
    return replace(trial, trace=shown[0], neighbour_traces=shown[1:], impacts=heard), leave[0]


def _moved(
    trial: Trial, stone_id: int, trace: Trace, equipment: Equipment, place_mm: Place
) -> tuple[Trace, list[Impact], bool]:
    """One stone's trace and impacts on the real board, and whether it leaves the board."""
    trace = replace(trace, rows=trace.rows.copy())
    trace.rows[:, 1:3] += place_mm
    impacts = [
        impact._replace(place_mm=(x + place_mm[0], y + place_mm[1], z), surface=trial.drop.surface)
        for impact in trial.impacts
        if impact.stone_id == stone_id
        for x, y, z in [impact.place_mm]
    ]
    beyond = np.flatnonzero((np.abs(trace.rows[1:, 1:3]) > equipment.goban.half_outline_mm).any(axis=1))
    if not len(beyond):
        return trace, impacts, False

    trace = trace.part(0, beyond[0] + 2)
    (pose, motion), interval_s, left_s = trace.state(-1), float(trace.time_s[1]), float(trace.time_s[-1])
    with new_world(trial.solver, scene=equipment.scene()) as world:
        world.add(Stone(0, trace.kind, pose), motion)
        samples = round((trial.drop.limit_s - left_s) / interval_s)
        (fall,), landings = traced(world, samples, interval_s, True, trial.drop.slope_deg)
    fall.rows[:, 0] += left_s
    impacts = [impact for impact in impacts if impact.time_s < left_s]
    impacts += [impact._replace(time_s=left_s + impact.time_s, stone_id=stone_id) for impact in landings]
    return replace(trace, rows=np.concatenate([trace.rows, fall.rows[1:]])), impacts, True
