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
from goishi.physics.exact.lone_model import LoneModel, LoneState, lone_model_of
from goishi.physics.exact.lone_stone import is_below_sleep_speed, step
from goishi.physics.exact.strides import STAGES_SHAPE, has_run_away, roll, write_row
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
    """Simulate a stone for at most so many samples, and only until it rests if `stops`, or runs away.

    Returns the rows of a trace, the bounces, and for how long the stone had been calm at the end.
    """
    rows, bounces = np.empty((samples + 1, 14)), np.empty((_BOUNCES_PER_SAMPLE * samples + 100, 5))
    rows[0] = 0, *chain(*stone.pose, *motion)
    model = _cached_model_of(stone.kind, refinement, slope_deg)
    taken, bounced, calm_s = _simulate(model, rows, interval_s, stops, bounces, np.empty(STAGES_SHAPE))
    mass_g = stone.kind.mass_g
    impacts = [
        Impact(time_s, stone.id, Struck.BOARD, kick * mass_g, True, (x, y, z), stone.kind)
        for time_s, kick, x, y, z in bounces[:bounced].tolist()
    ]
    return rows[:taken], impacts, calm_s


def _entry_point(
    digest: int,
) -> Callable[[LoneModel, Array, float, bool, Array, Array], tuple[int, int, float]]:
    def simulate(
        model: LoneModel, rows: Array, interval_s: float, stops: bool, bounces: Array, stages: Array
    ) -> tuple[int, int, float]:
        """Fill `rows` (n, 14) on from its first, and `bounces` (m, 5) with times, kicks and places.

        Return how many rows and bounces there are, and for how long the stone had been calm at the end.
        """
        _, x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz = rows[0]
        state: LoneState = (x, y, z), (qx, qy, qz, qw), (vx, vy, vz), (wx, wy, wz)
        count, calm_s, filled, left_s = 0, 0.0, 1, interval_s  # the state is `left_s` before the row `filled`
        for row in range(1, len(rows)):
            if row == filled and left_s == interval_s:
                state, filled, left_s = roll(model, state, rows, row, interval_s, stages)
            if row == filled:
                while left_s > 1e-14:
                    state, h, kick = step(model, state, left_s)
                    if kick > 0 and count < len(bounces):
                        bounces[count, 0], bounces[count, 1] = row * interval_s - left_s, kick
                        bounces[count, 2], bounces[count, 3], bounces[count, 4] = state[0]
                        count += 1
                    left_s -= h
                write_row(rows, row, interval_s, state)
                filled, left_s = row + 1, interval_s
            velocity = rows[row, 8], rows[row, 9], rows[row, 10]
            spin = rows[row, 11], rows[row, 12], rows[row, 13]
            calm_s = calm_s + interval_s if is_below_sleep_speed(velocity, spin) else 0.0
            if (has_run_away(model, rows[row, 2]) or (stops and calm_s >= REST_TIME_S - 1e-9)) and digest:
                return row + 1, count, calm_s
        return len(rows), count, calm_s

    return entry_point(simulate, fast_math=True)


_simulate = _entry_point(sources_digest(__file__))
