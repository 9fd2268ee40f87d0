"""A stone that a user puts somewhere: reading its pose and motion, and checking that it has room."""

import math
import reprlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from goishi.core.pose import Motion, Place, Pose
from goishi.equipment.gaps import gaps, near_from_above, top_mm
from goishi.equipment.goban import Goban
from goishi.equipment.scene import Scene
from goishi.equipment.stones import Stone, StoneKind
from goishi.errors import InputError, require_between
from goishi.physics.release import MAX_GAP_MM, MAX_SPEED_MM_S, MAX_SPIN_RAD_S

_REACH_MM = 2000.0  # from the centre of the board
# Rounded figures, and the poses of stones that have settled, overlap by less than this.
_MOST_OVERLAP_MM = 0.05
_CRADLE_GAP_MM = 0.1  # so that a blow passes from one stone to the next as an impact of its own


def require_within_reach(x_mm: float, y_mm: float) -> None:
    """Raise InputError if a place is too far from the board."""
    require_between("distance from the centre", math.hypot(x_mm, y_mm), 0, _REACH_MM, "mm")


def require_clear(stone: Stone, others: Sequence[Stone], scene: Scene) -> None:
    """Raise InputError, naming what is in the way, if a stone is inside another stone or inside a solid."""
    x, y, z = stone.pose.position_mm
    subject = f"a stone at ({x:g}, {y:g}, {z:g}) mm"

    to_solids = gaps([stone], scene, enough_mm=-_MOST_OVERLAP_MM)
    for solid, gap_mm in zip(scene.solids, to_solids.distances_mm[0], strict=True):
        if gap_mm < -_MOST_OVERLAP_MM:
            name = solid.name if solid.name[-1].isdigit() else f"the {solid.name}"  # as in "leg 2"
            message = f"{subject} would be {-gap_mm:.2f} mm inside {name}"
            on_top_mm = top_mm(solid) + stone.reach_mm(upwards=False)
            if abs(z - gap_mm - on_top_mm) < _MOST_OVERLAP_MM:  # it is sunk into the solid's top
                message += f"; its centre must be at z = {on_top_mm:g} mm or higher"
            raise InputError(message)

    near = near_from_above(stone, (x, y), others)
    to_stones = gaps([stone], near, enough_mm=-_MOST_OVERLAP_MM)
    for other, gap_mm in zip(near, to_stones.distances_mm[0], strict=True):
        if gap_mm < -_MOST_OVERLAP_MM:
            name = f"stone {other.id}" if other.id >= 0 else f"a stone of the {other.kind.color} bowl"
            raise InputError(f"{subject} would be {-gap_mm:.2f} mm inside {name}")


def cradle_row(goban: Goban, kind: StoneKind, middle_mm: Place, count: int) -> list[Pose]:
    """Return the poses of a striker, and of so many stones in a row to its right.

    Raises InputError unless all are on the board.
    """
    steps = np.array([0, *range(2, count + 2)])
    x_mm = middle_mm[0] + (kind.shape.width_mm + _CRADLE_GAP_MM) * (steps - steps[-1] / 2)
    if not all(goban.covers(x, middle_mm[1]) for x in x_mm):
        raise InputError(f"a row of {count} stones and its striker would not be on the board there")
    return [kind.lying_at(x, middle_mm[1]) for x in x_mm.tolist()]


def read_pose(position_mm: ArrayLike, quaternion: ArrayLike) -> Pose:
    """Return a pose with a quaternion of unit length. Raises InputError if the numbers do not give one."""
    x, y, z = _read_vector("position_mm", position_mm, ("x", "y", "z"))
    require_within_reach(x, y)
    require_between("height", z, -MAX_GAP_MM, MAX_GAP_MM, "mm")
    turn = _read_vector("quaternion", quaternion, ("x", "y", "z", "w"))
    length = math.hypot(*turn)
    if not length:
        raise InputError("`quaternion` must not be all zeros; upright is (0, 0, 0, 1)")
    qx, qy, qz, qw = (part / length for part in turn)
    return Pose((x, y, z), (qx, qy, qz, qw))


def read_motion(velocity_mm_s: ArrayLike, angular_velocity_rad_s: ArrayLike) -> Motion:
    """Return a motion. Raises InputError if these are not two vectors within the limits."""
    vx, vy, vz = _read_vector("velocity_mm_s", velocity_mm_s, ("x", "y", "z"))
    wx, wy, wz = _read_vector("angular_velocity_rad_s", angular_velocity_rad_s, ("x", "y", "z"))
    require_between("speed", math.hypot(vx, vy, vz), 0, MAX_SPEED_MM_S, "mm/s")
    require_between("spin", math.hypot(wx, wy, wz), 0, MAX_SPIN_RAD_S, "rad/s")
    return Motion((vx, vy, vz), (wx, wy, wz))


def _read_vector(name: str, given: ArrayLike, parts: tuple[str, ...]) -> list[float]:
    try:
        numbers = np.asarray(given, float)
    except (TypeError, ValueError, OverflowError):
        numbers = np.empty(0)
    if numbers.shape != (len(parts),) or not np.isfinite(numbers).all():
        wanted = f"{len(parts)} finite numbers ({', '.join(parts)})"
        raise InputError(f"`{name}` must be {wanted}, not {reprlib.repr(given)}")
    return list(numbers.tolist())
