"""The shapes that pybullet is given to collide.

A stone has two kinds. Its ground collider is an exact primitive from `arcs.py`, and meets only the level
plane under it. Its convex hull meets everything else.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import Pose, Vector
from goishi.equipment.geometry import Plane
from goishi.equipment.materials import Material
from goishi.equipment.surfaces import BOARD_WOOD, Surface
from goishi_meshes import Shape
from goishi_meshes.profile import Arc, Conic

_LEAST_ROUNDING_MM = 0.03  # pybullet parts sharp hulls by a slower and less exact method


class Ground(NamedTuple):
    """A level plane, such as the board's top or a lid's bed. A stone meets only the one under it."""

    z_mm: float
    surface: Surface


BOARD = Ground(0.0, BOARD_WOOD)


class ConvexPiece(NamedTuple):
    """A convex piece of a solid: the hull of some points, grown by a radius."""

    points_mm: tuple[Vector, ...]
    rounding_mm: float


class Hull(NamedTuple):
    """A stone as a convex hull. pybullet's time grows with its points, so one in a dish has fewer."""

    shape: Shape
    in_dish: bool = False


class StaticBody(NamedTuple):
    """A piece of a solid, or a fixed stone. It never moves, and stones meet it with their hulls."""

    collider: ConvexPiece | Hull | Plane
    pose: Pose
    made_of: Surface | Material


class LevelBase(NamedTuple):
    """A flat base that lies level, as a ring of balls. A disc would be struck at only one point."""

    edge: Arc


class ColliderSet(NamedTuple):
    """The colliders that a stone needs at the moment. Each one left out makes a step cheaper."""

    ground_collider: Arc | LevelBase
    ground: Ground | None  # None for a stone that is carried clear of everything
    hull: Hull | None
    has_second_hull: bool = False  # `coefficients.py` says when it is needed


def core_points(hull: Hull) -> tuple[NDArray[np.float64], float]:
    """Return (n, 3) points, and the radius by which their convex hull is grown to give the stone.

    The rim, where neighbours touch, gets the most points: it is true to 0.003 mm, and the caps to 0.015 mm.
    In a dish those figures are 0.02 and 0.05 mm.
    """
    shape = hull.shape
    rim_points = 48 if hull.in_dish else 128
    cap_rings = 4 if hull.in_dish else 7
    grown_mm = max(shape.bevel_radius_mm, _LEAST_ROUNDING_MM)
    lift_mm = (grown_mm - shape.bevel_radius_mm) * shape.has_flat_base
    rings = [_ring(shape.width_mm / 2 - grown_mm, shape.equator_z_mm + lift_mm, rim_points)]

    sides = (1,) if shape.has_flat_base else (1, -1)
    # The caps' points stand out by half the sag of the facets between them.
    radius = (shape.cap_radius_mm - grown_mm) * (1 + 0.1 * (shape.bevel_tilt_rad / cap_rings) ** 2)
    for index in range(cap_rings):
        angle = shape.bevel_tilt_rad * index / cap_rings
        rho = radius * math.sin(angle)
        z = radius * math.cos(angle) - shape.cap_offset_mm
        rings += [_ring(rho, side * z, max(1, 8 * index)) for side in sides]

    rim = shape.profile[1]
    if isinstance(rim, Conic):
        core = rim._replace(grown_mm=rim.grown_mm - grown_mm)
        rings += [_ring(*at, rim_points // 2) for at in zip(*core.points(core.angles(7)), strict=True)]
    return np.concatenate(rings), grown_mm


def _ring(rho: float, z: float, count: int) -> NDArray[np.float64]:
    """Return so many points on the circle about the axis that has this radius and height."""
    angles = np.arange(count) * (2 * np.pi / count)
    return np.column_stack([rho * np.cos(angles), rho * np.sin(angles), np.full(count, z)])
