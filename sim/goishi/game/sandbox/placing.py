"""A stone that a user puts somewhere: reading its pose and motion, and checking that it has room."""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from goishi.appearance.solids import leg_layout, leg_places
from goishi.core.color import Color
from goishi.core.pose import Motion, Pose
from goishi.equipment.clearance import Array, bounding_radius_mm, gaps_mm, poses_of
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment
from goishi.equipment.geometry import Ellipse
from goishi.equipment.goban import EDGE_RADIUS_MM
from goishi.equipment.stones import Stone, StoneKind
from goishi.errors import InputError, require_between
from goishi.physics.release import MAX_GAP_MM, MAX_SPEED_MM_S, MAX_SPIN_RAD_S
from goishi_meshes import Shape

# Rounded figures, and the poses of stones that have settled, overlap by less than this.
_MOST_OVERLAP_MM = 0.05
# Points this close together follow a stone's surface to 0.02 mm.
_DOWN_RAD, _AROUND_RAD = np.linspace(0, math.pi, 61), np.linspace(0, 2 * math.pi, 72, endpoint=False)


def read_pose(position_mm: ArrayLike, quaternion: ArrayLike) -> Pose:
    """The pose with these numbers, and a quaternion of unit length. Raises InputError if there is none."""
    x, y, z = _numbers("position_mm", position_mm, "x, y, z")
    require_between("height", z, -MAX_GAP_MM, MAX_GAP_MM, "mm")
    turn = _numbers("quaternion", quaternion, "x, y, z, w")
    if not (length := math.hypot(*turn)):
        raise InputError("`quaternion` must not be all zeros; upright is (0, 0, 0, 1)")
    qx, qy, qz, qw = (part / length for part in turn)
    return Pose((x, y, z), (qx, qy, qz, qw))


def read_motion(velocity_mm_s: ArrayLike, angular_velocity_rad_s: ArrayLike) -> Motion:
    """The motion with these numbers. Raises InputError if they are not two vectors within the limits."""
    vx, vy, vz = _numbers("velocity_mm_s", velocity_mm_s, "x, y, z")
    wx, wy, wz = _numbers("angular_velocity_rad_s", angular_velocity_rad_s, "x, y, z")
    require_between("speed", math.hypot(vx, vy, vz), 0, MAX_SPEED_MM_S, "mm/s")
    require_between("spin", math.hypot(wx, wy, wz), 0, MAX_SPIN_RAD_S, "rad/s")
    return Motion((vx, vy, vz), (wx, wy, wz))


def _numbers(name: str, given: ArrayLike, parts: str) -> list[float]:
    try:
        numbers = np.asarray(given, float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (count := len(parts.split()),) or not np.isfinite(numbers).all():
        raise InputError(f"`{name}` must be {count} finite numbers ({parts}), not {repr(given)[:40]}")
    return list(numbers.tolist())


def require_clear(
    kind: StoneKind,
    pose: Pose,
    others: Iterable[Stone],
    equipment: Equipment,
    lifted_bowls: Mapping[Color, Pose],
    open_bowls: bool,
) -> None:
    """Raise InputError, naming what is in the way, if a stone would start inside a stone or the furniture."""
    stone = Stone(0, kind, pose)
    at = "a stone at ({:g}, {:g}, {:g}) mm".format(*pose.position_mm)
    for name, depths_mm in _depths_mm(_surface_mm(kind.shape, pose), equipment, lifted_bowls, open_bowls):
        if (depth_mm := float(depths_mm.max())) > _MOST_OVERLAP_MM:
            advice = f"; its centre must be at z = {stone.reach_mm(upwards=False):g} mm or higher"
            raise InputError(f"{at} would be {depth_mm:.2f} mm inside {name}{advice * (name == 'the board')}")
    radius_mm = bounding_radius_mm(kind.shape)
    for other in others:
        shape = other.kind.shape
        if math.dist(pose.position_mm, other.pose.position_mm) < radius_mm + bounding_radius_mm(shape):
            (gap_mm,), _ = gaps_mm(kind.shape, poses_of([stone]), poses_of([other]), shape, -_MOST_OVERLAP_MM)
            if gap_mm < -_MOST_OVERLAP_MM:
                name = f"stone {other.id}" if other.id >= 0 else f"a stone of the {other.kind.color} bowl"
                raise InputError(f"{at} would be {-gap_mm:.2f} mm inside {name}")


def _surface_mm(shape: Shape, pose: Pose) -> Array:
    """(n, 3): points all over a stone."""
    rho, z = shape.outline_mm(_DOWN_RAD)
    axis = np.array(pose.axis)
    across = np.linalg.svd(axis[None]).Vh[1:]  # two unit vectors that are normal to it
    outwards = np.column_stack([np.cos(_AROUND_RAD), np.sin(_AROUND_RAD)]) @ across
    points: Array = pose.position_mm + z[:, None, None] * axis + rho[:, None, None] * outwards
    return points.reshape(-1, 3)


def _depths_mm(
    points_mm: Array, equipment: Equipment, lifted_bowls: Mapping[Color, Pose], open_bowls: bool
) -> Iterator[tuple[str, Array]]:
    """Each piece of furniture by name, and how deep in it each point lies. Outside it that is negative."""
    goban, heights_mm = equipment.goban, points_mm[:, 2]
    half_mm = goban.thickness_mm / 2
    beyond = np.abs(points_mm - (0, 0, -half_mm)) - (*goban.half_outline_mm, half_mm) + EDGE_RADIUS_MM
    outside_mm = np.linalg.norm(np.maximum(beyond, 0), axis=1) + np.minimum(beyond.max(axis=1), 0)
    yield "the board", EDGE_RADIUS_MM - outside_mm
    yield "the floor", equipment.floor_z_mm - heights_mm
    for x, y, _ in leg_places(goban) if goban.legs_mm else ():
        inside_mm = leg_layout(goban)[2] - np.hypot(*(points_mm[:, :2] - (x, y)).T)
        yield "a leg of the board", np.minimum(inside_mm, -goban.thickness_mm - heights_mm)
    for color in Color:
        bowl, lid = equipment.bowls[color], equipment.lids[color]
        foot = lifted_bowls.get(color, Pose(bowl.base_mm))
        yield f"the {color} bowl", _in_dish_mm(points_mm, bowl, foot, hollow=open_bowls)
        yield f"the {color} bowl's lid", _in_dish_mm(points_mm, lid, Pose(lid.base_mm), hollow=True)


def _in_dish_mm(points_mm: Array, dish: Dish, foot: Pose, hollow: bool) -> Array:
    """Roughly how deep in a dish's wood each point lies. One that is not hollow is full to its lip."""
    offsets = points_mm - foot.position_mm
    z = offsets @ foot.axis
    rho = np.sqrt(np.maximum(np.einsum("ij,ij->i", offsets, offsets) - z * z, 0))

    def within_mm(arc: Ellipse) -> Array:
        (centre_rho, centre_z), (a, b) = arc.centre_mm, arc.axes_mm
        depths: Array = (1 - np.hypot(np.maximum(rho - centre_rho, 0) / a, (z - centre_z) / b)) * min(a, b)
        return depths

    bounds = [within_mm(dish.geometry.outer), z, dish.outer_mm[-1, 1] - z]
    if hollow:
        bounds.append(np.maximum(-within_mm(dish.geometry.inner), dish.inner_mm[0, 1] - z))
    depths: Array = np.min(bounds, axis=0)
    return depths
