"""One stone's way between its place in a heap and the pose above the bowl where the hand's clips have it."""

from collections.abc import Sequence

import numpy as np

from goishi.clips.clip import FRAME_S, Track
from goishi.core.pose import Pose, blend
from goishi.equipment.clearance import bounding_radius_mm, clear_heights_mm, poses_of
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import Stone
from goishi.game.bowl_shoulder import eased_out
from goishi.hand import paths
from goishi.physics.laws import GRIP_LAG_S
from goishi.physics.solvers import PYBULLET, new_world
from goishi.physics.world import HandPath

_MARGIN_MM = 1.0
_CARE = 2.5  # how much slower the hand is in a narrow way, whose bends a lagging stone would cut
_PLACES = 40  # on the way to the bowl's axis, at which the heap's height is taken
_CATCH_UP = round(3 * GRIP_LAG_S / FRAME_S)  # frames in which the hand waits, so that no corner is cut


def gripped_way(
    equipment: Equipment, stone: Stone, rest: Sequence[Stone], above: Pose, outward: bool
) -> Track:
    """The simulated track, from time 0, of a stone taken off the `rest` of its heap, or put back on it."""
    path = _way_out(equipment.bowls[stone.kind.color], stone, rest, above)
    path, start = (path, stone.pose) if outward else (path[::-1].copy(), above)
    # The grip is the same on both solvers, and this one needs no compiling.
    with new_world(PYBULLET, scene=equipment.scene()) as world:
        world.add(stone._replace(pose=start))
        world.hold(stone.id, path[1:])
        (track,) = world.advance((len(path) + _CATCH_UP) * FRAME_S).tracks
    return Track(stone.id, stone.kind, 0.0, np.vstack([track.frames, path[-1]]), leaves=not outward)


def _way_out(bowl: Dish, stone: Stone, rest: Sequence[Stone], above: Pose) -> HandPath:
    """In from under the bowl's shoulder, straight up off the others, and out, turning once it is clear."""
    radius_mm = bounding_radius_mm(stone.kind.shape)
    eased = eased_out(bowl, stone, rest)
    risen = _risen(stone._replace(pose=eased[-1]), rest, above)
    legs = [paths.still(stone.pose)]
    for poses, care in ((eased, _CARE), ([eased[-1], risen], 1.0)):
        if poses[0] != poses[-1]:
            legs += [paths.through(poses, radius_mm, care), paths.still(poses[-1]).repeat(_CATCH_UP, axis=0)]
    top_mm = max((other.pose.position_mm[2] + other.reach_mm(True) for other in rest), default=bowl.bed_z_mm)
    start_z, end_z = risen.position_mm[2], above.position_mm[2]
    share = min(max((top_mm + radius_mm + _MARGIN_MM - start_z) / (end_z - start_z), 0.0), 1.0)
    free = risen.moved_to(blend(risen, above, share).position_mm)
    return np.vstack([*legs, paths.through([risen, free, above], radius_mm)])


def _risen(stone: Stone, rest: Sequence[Stone], above: Pose) -> Pose:
    """The stone's pose, raised until the rest of the heap is not in its way to a pose above the bowl."""
    places_mm = np.linspace(stone.pose.position_mm[:2], above.position_mm[:2], _PLACES)
    axes = np.tile(stone.pose.axis, (_PLACES, 1))
    clear_mm = float(clear_heights_mm(stone.kind.shape, places_mm, axes, poses_of(rest)).max())
    return stone.pose.raised(max(clear_mm + _MARGIN_MM - stone.pose.position_mm[2], 0.0))
