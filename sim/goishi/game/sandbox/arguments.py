"""Checks of what users pass to a sandbox. Each returns the value in Python's own types."""

import math
import reprlib
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from goishi.core.pose import Motion, Place, Pose
from goishi.errors import InputError, require_between
from goishi.physics.release import MAX_GAP_MM, MAX_SPEED_MM_S, MAX_SPIN_RAD_S

_REACH_MM = 2000.0  # from the centre of the board


def read_number(name: str, value: object, low: float, high: float, unit: str) -> float:
    """Return a finite number within these limits. Raises InputError, naming the quantity, for all else."""
    if not isinstance(value, Real) or isinstance(value, bool):
        raise InputError(f"the {name} must be a number, not {reprlib.repr(value)}")
    require_between(name, value if isinstance(value, int) else float(value), low, high, unit)
    return float(value)


def read_whole_number(name: str, value: object, low: float = -math.inf) -> int:
    """Return a whole number, `low` or more. Raises InputError, naming the quantity, for anything else."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < low:
        limit = f", {low} or more" if math.isfinite(low) else ""
        raise InputError(f"the {name} must be a whole number{limit}, not {reprlib.repr(value)}")
    return int(value)


def read_level_vector(name: str, x: object, y: object, longest: float, unit: str) -> Place:
    """Return two numbers as a vector. Raises InputError if its length, which has this name, is too great."""
    vector = read_number(name, x, -longest, longest, unit), read_number(name, y, -longest, longest, unit)
    require_between(name, math.hypot(*vector), 0, longest, unit)
    return vector


def read_place(x_mm: object, y_mm: object) -> Place:
    """Return a place on the table. Raises InputError if these are not two numbers within reach."""
    return read_level_vector("distance from the centre", x_mm, y_mm, _REACH_MM, "mm")


def read_pose(position_mm: ArrayLike, quaternion: ArrayLike) -> Pose:
    """Return a pose with a quaternion of unit length. Raises InputError if the numbers do not give one."""
    x, y, z = _read_vector("position_mm", position_mm, ("x", "y", "z"))
    read_place(x, y)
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
