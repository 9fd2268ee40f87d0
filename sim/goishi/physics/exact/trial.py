"""One stone on an endless board, which needs none of the many-body solver, and compiles much sooner."""

from functools import lru_cache
from itertools import chain
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import Impact
from goishi.core.pose import Motion
from goishi.equipment.stones import Stone, StoneKind
from goishi.equipment.surfaces import Struck
from goishi.physics.exact.arguments import pack
from goishi.physics.exact.entry_points import EntryPoint
from goishi.physics.exact.lone_model import LoneModel, lone_model_of
from goishi.physics.exact.lone_stone import is_below_sleep_speed, step
from goishi.physics.exact.marks import pasted
from goishi.physics.exact.strides import STAGES_SHAPE, has_run_away, read_row, roll, write_row
from goishi.physics.laws import REST_TIME_S

Array = NDArray[np.float64]

_BOUNCES_PER_SAMPLE = 4  # the shortest flight from a bounce lasts longer than a sample


class _Trial(NamedTuple):
    model: LoneModel
    rows: Array  # (n, 14), as in a trace
    interval_s: float
    stops: bool  # once the stone is at rest
    bounces: Array  # (m, 5): the time, Δv and place of each
    stages: Array  # scratch space for `strides.py`
    ending: Array  # the number of bounces, and for how long the stone had been below sleep speed


def solve(
    stone: Stone,
    motion: Motion,
    samples: int,
    interval_s: float,
    stops: bool,
    refinement: int,
    slope_deg: float,
) -> tuple[NDArray[np.float64], list[Impact], float]:
    """Simulate a stone for at most so many samples. It ends sooner if it runs away, or rests and `stops`.

    Return the rows of a trace, the bounces, and for how long the stone had been below sleep speed at the end.
    """
    rows = np.empty((samples + 1, 14), order="F")  # the measures read whole columns
    rows[0] = 0, *chain(*stone.pose, *motion)
    bounces = np.empty((_BOUNCES_PER_SAMPLE * samples + 100, 5))
    model = _packed_model_of(stone.kind, refinement, slope_deg)
    ending = np.empty(2)
    row_count = simulate(_Trial(model, rows, interval_s, stops, bounces, np.empty(STAGES_SHAPE), ending))
    bounce_count, slow_s = ending.tolist()
    mass_g = stone.kind.mass_g
    impacts = [
        Impact(time_s, stone.id, Struck.BOARD, bounce_mm_s * mass_g, True, (x, y, z), stone.kind)
        for time_s, bounce_mm_s, x, y, z in bounces[: int(bounce_count)].tolist()
    ]
    return rows[:row_count], impacts, slow_s


@lru_cache(maxsize=256)  # a sweep's trials share a few kinds of stone
def _packed_model_of(kind: StoneKind, refinement: int, slope_deg: float) -> LoneModel:
    return cast(LoneModel, pack(lone_model_of(kind, refinement, slope_deg)))


@pasted
def _simulate(trial: _Trial) -> int:
    """Fill the trial's rows on from the first, its bounces and its ending. Return the number of rows."""
    model, rows, interval_s, stops, bounces, stages, ending = trial
    bounce_count = 0
    slow_s = 0.0
    row_count = len(rows)
    state = read_row(rows, 0)
    next_row = 1  # the first that is not yet written; strides write ahead of the loop
    left_s = interval_s  # from the state to that row
    for row in range(1, len(rows)):
        if row == next_row and left_s == interval_s:
            state, next_row, left_s = roll(model, state, rows, row, interval_s, stages)
        if row == next_row:
            while left_s > 1e-14:
                state, step_s, bounce_mm_s = step(model, state, left_s)
                if bounce_mm_s > 0 and bounce_count < len(bounces):
                    bounce = bounces[bounce_count]
                    bounce[0] = row * interval_s - left_s
                    bounce[1] = bounce_mm_s
                    bounce[2], bounce[3], bounce[4] = state[0]
                    bounce_count += 1
                left_s -= step_s
            write_row(rows, row, interval_s, state)
            next_row = row + 1
            left_s = interval_s
        position, _, velocity, spin = read_row(rows, row)
        slow_s = slow_s + interval_s if is_below_sleep_speed(velocity, spin) else 0.0
        if has_run_away(model, position[1]) or (stops and slow_s >= REST_TIME_S - 1e-9):
            row_count = row + 1
            break
    ending[0] = bounce_count
    ending[1] = slow_s
    return row_count


simulate = EntryPoint(_simulate, fast_math=True)
