"""One stone on an endless board, which needs none of the many-body solver, and compiles much sooner."""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import Impact
from goishi.core.pose import Motion
from goishi.equipment.stones import Stone
from goishi.equipment.surfaces import Struck
from goishi.physics.exact.compiler import entry_point, sources_digest
from goishi.physics.exact.lone_model import LoneModel, lone_model_of
from goishi.physics.exact.lone_stone import is_below_sleep_speed, step
from goishi.physics.exact.strides import STAGES_SHAPE, has_run_away, read_row, roll, write_row
from goishi.physics.laws import REST_TIME_S

Array = NDArray[np.float64]

_BOUNCES_PER_SAMPLE = 4  # the shortest flight from a bounce lasts longer than a sample
_cached_model_of = lru_cache(maxsize=256)(lone_model_of)  # a sweep's trials share a few kinds of stone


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
    model = _cached_model_of(stone.kind, refinement, slope_deg)
    stages = np.empty(STAGES_SHAPE)
    row_count, bounce_count, slow_s = _simulate(model, rows, interval_s, stops, bounces, stages)
    mass_g = stone.kind.mass_g
    impacts = [
        Impact(time_s, stone.id, Struck.BOARD, bounce_mm_s * mass_g, True, (x, y, z), stone.kind)
        for time_s, bounce_mm_s, x, y, z in bounces[:bounce_count].tolist()
    ]
    return rows[:row_count], impacts, slow_s


def _entry_point(
    digest: int,
) -> Callable[[LoneModel, Array, float, bool, Array, Array], tuple[int, int, float]]:
    """Return the compiled loop. It closes over the digest of its sources, which keeps its cache fresh."""

    def simulate(
        model: LoneModel, rows: Array, interval_s: float, stops: bool, bounces: Array, stages: Array
    ) -> tuple[int, int, float]:
        """Fill `rows` (n, 14) on from its first, and `bounces` (m, 5) with each time, Δv and place.

        Return how many rows and bounces there are, and for how long the stone had been below sleep speed.
        """
        state = read_row(rows, 0)
        bounce_count = 0
        slow_s = 0.0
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
            has_ended = has_run_away(model, position[1]) or (stops and slow_s >= REST_TIME_S - 1e-9)
            if has_ended and digest:
                return row + 1, bounce_count, slow_s
        return len(rows), bounce_count, slow_s

    return entry_point(simulate, fast_math=True)


_simulate = _entry_point(sources_digest(__file__))
