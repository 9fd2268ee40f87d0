"""A tap: a box or a bowl is lifted sharply and set down again, so that its stones fly for a moment."""

from collections.abc import Iterator, Sequence

import numpy as np

from goishi.clips.clip import FRAME_S
from goishi.core.pose import GRAVITY_MM_S2, ease
from goishi.equipment.scene import Solid
from goishi.physics.world import World

_RISING_FRAMES = 6  # and as many falling, so that a tap takes 48 ms
_PEAK_OF_EASE = 10 / 3**0.5  # its greatest acceleration


def tap(world: World, solids: Sequence[Solid], strength: float) -> Iterator[float]:
    """Move these solids straight up and back, with a peak acceleration of `strength` times gravity.

    The caller advances the world by FRAME_S at each yield, which gives the solids' lift in mm by then.
    """
    height_mm = strength * GRAVITY_MM_S2 * (_RISING_FRAMES * FRAME_S) ** 2 / _PEAK_OF_EASE
    shares = (1 - abs(frame / _RISING_FRAMES - 1) for frame in range(1, 2 * _RISING_FRAMES + 1))
    lifts_mm = [height_mm * ease(share) for share in shares]
    for solid in solids:
        world.move_solid(solid.name, np.array([np.concatenate(solid.pose.raised(lift)) for lift in lifts_mm]))
    yield from lifts_mm
