"""A stone's transfer between its place in a bowl's heap and the pose above the bowl where the hand has it.

The hand books a bowl for BOWL_S for each transfer (see `hand/traffic.py`), and no transfer takes longer.
"""

from collections.abc import Sequence

import numpy as np

from goishi.clips.clip import FRAME_S, Track
from goishi.core.pose import Pose
from goishi.equipment.equipment import Equipment
from goishi.equipment.gaps import bounding_radius_mm
from goishi.equipment.stones import Stone
from goishi.hand import paths
from goishi.hand.path_out import path_out
from goishi.hand.traffic import BOWL_S
from goishi.physics.solvers import new_world
from goishi.physics.world import HandPath

_MARGIN_MM = 2.0  # above the heap, where a stone starts to turn and to move towards the bowl's axis
_SPARE_FRAMES = 4  # of a booking, for the stone to reach the end of its path


def simulate_transfer(
    equipment: Equipment, solver: str, stone: Stone, rest: Sequence[Stone], above: Pose, outward: bool
) -> Track:
    """Return the track, from time 0, of a stone that is taken off the `rest` of its heap to a pose `above`.

    Unless it goes `outward`, the stone starts above the bowl, is put back, and leaves the clip there.
    """
    path = _path_from_heap(equipment, stone, rest, above, outward)
    with new_world(solver, scene=equipment.scene()) as world:
        world.add(stone if outward else stone._replace(pose=above))
        world.hold(stone.id, path)
        (track,) = world.advance((len(path) + _SPARE_FRAMES - 2) * FRAME_S).tracks
    return Track(stone.id, stone.kind, 0.0, np.vstack([track.frames, path[-1]]), leaves=not outward)


def _path_from_heap(
    equipment: Equipment, stone: Stone, rest: Sequence[Stone], above: Pose, outward: bool
) -> HandPath:
    """Return the path out from under the bowl's shoulder, up off the heap and to `above`, or its reverse."""
    easing = path_out(stone, rest, equipment.scene(open_bowls=True)).poses
    x, y, z = easing[-1].position_mm
    heap_top_mm = max((other.pose.position_mm[2] + other.reach_mm(upwards=True) for other in rest), default=z)
    clear_mm = heap_top_mm + bounding_radius_mm(stone.kind.shape) + _MARGIN_MM
    risen = easing[-1].moved_to((x, y, max(min(clear_mm, above.position_mm[2]), z)))
    lifting = [easing[-1], risen, above]

    booked_s = BOWL_S - _SPARE_FRAMES * FRAME_S
    order = 1 if outward else -1
    lift = paths.through(lifting[::order], most_s=booked_s if len(easing) == 1 else booked_s / 2)
    ease = paths.through_pile(easing[::order], most_s=booked_s - len(lift) * FRAME_S)
    return np.vstack([ease, lift][::order])
