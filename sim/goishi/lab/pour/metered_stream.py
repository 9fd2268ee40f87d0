"""A stream whose stones enter one by one at a given rate, and fall from a given height above the pile."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import FRAME_S
from goishi.core.pose import GRAVITY_MM_S2, Motion
from goishi.lab.pour.flow import Flow
from goishi.lab.pour.spec import BOWL, Pour
from goishi.lab.pour.stream import Lanes
from goishi.physics.world import World

# A stone is part of the pile once it has been this slow for so many frames, which no stone in flight can be.
_SLOW_MM_S = 60.0
_SLOW_FRAMES = 5
_CLEAR_IN_WIDTHS = 1.04  # two stones whose centres are so far apart cannot touch


def metered_frames(world: World, pour: Pour, flow: Flow, random: np.random.Generator) -> Iterator[None]:
    """Let a pour's stones into an empty world. The caller advances it by FRAME_S at each yield."""
    shape = pour.kind.shape
    lanes = Lanes(pour.kind, pour.bowl.base_mm[:2] if pour.into == BOWL else (0.0, 0.0), flow.sides_mm)
    middles = random.permutation(lanes.middles_mm)

    centres = np.empty((0, 3))
    slow_frames = np.zeros(pour.count, int)
    start_s = world.time_s
    while len(centres) < pour.count:
        entered = len(centres)
        last_centres = centres
        centres = world.positions_mm()
        is_slow = np.linalg.norm(centres - last_centres, axis=1) < _SLOW_MM_S * FRAME_S
        slow_frames[:entered] = (slow_frames[:entered] + 1) * is_slow
        in_pile = (slow_frames[:entered] >= _SLOW_FRAMES) & lanes.are_over(centres)
        top_mm = max(pour.ground_mm, centres[in_pile, 2].max(initial=-math.inf) + shape.height_mm / 2)

        now_s = world.time_s - start_s
        due = min(math.ceil((now_s + FRAME_S) * flow.rate - 1e-6), pour.count)
        for number in range(entered, due):
            # One that is due later in this frame starts further up its fall.
            speed_mm_s = max(flow.entry_mm_s - GRAVITY_MM_S2 * (number / flow.rate - now_s), 0.0)
            stone = lanes.random_stone(number, middles[number % len(middles)], 0.0, random)
            z_mm = top_mm + stone.reach_mm(upwards=False) + flow.fall_mm - speed_mm_s**2 / (2 * GRAVITY_MM_S2)
            x_mm, y_mm, _ = stone.pose.position_mm
            z_mm = _clear_height_mm((x_mm, y_mm), z_mm, centres, _CLEAR_IN_WIDTHS * shape.width_mm)
            world.add(stone._replace(pose=stone.pose.raised(z_mm)), Motion((0.0, 0.0, -speed_mm_s)))
            centres = np.vstack([centres, (x_mm, y_mm, z_mm)])
        yield


def _clear_height_mm(
    place_mm: tuple[float, float], z_mm: float, centres: NDArray[np.float64], apart_mm: float
) -> float:
    """Return the least height over a place, from `z_mm` up, that is so far from each of these centres."""
    squares = apart_mm**2 - np.square(centres[:, :2] - place_mm).sum(axis=1)
    in_the_way = zip(centres[squares > 0, 2].tolist(), np.sqrt(squares[squares > 0]).tolist(), strict=True)
    for low_mm, high_mm in sorted((other - half, other + half) for other, half in in_the_way):
        if low_mm < z_mm < high_mm:
            z_mm = high_mm
    return float(z_mm)
