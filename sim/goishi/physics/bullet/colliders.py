"""What the engine is given to collide. A stone meets the ground with a footing, and all else with a hull."""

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

_LEAST_ROUNDING_MM = 0.03  # hulls with none must be parted by a slower and less exact method


class Ground(NamedTuple):
    """A level plane. A stone meets only the one that lies under it."""

    z_mm: float
    surface: Surface


BOARD = Ground(0.0, BOARD_WOOD)


class Block(NamedTuple):
    """A convex piece of a solid: the hull of some points, grown by a radius."""

    points_mm: tuple[Vector, ...]
    rounding_mm: float


class Hull(NamedTuple):
    """A stone as a convex hull. The engine's time goes with its points, so one in a dish has fewer."""

    shape: Shape
    in_dish: bool = False


class Fixture(NamedTuple):
    """Something that never moves, and that stones meet with their hulls."""

    collider: Block | Hull | Plane
    pose: Pose
    made_of: Surface | Material


class LevelBase(NamedTuple):
    """A flat base that lies level, as a ring of balls. A disc would be struck at only one point of it."""

    edge: Arc


class ColliderSet(NamedTuple):
    """The colliders that a stone needs at the moment. Each one left out makes a step cheaper."""

    footing: Arc | LevelBase
    ground: Ground | None
    hull: Hull | None


def core_points(hull: Hull) -> tuple[NDArray[np.float64], float]:
    """(n, 3) points whose hull gives the stone when it is grown, and the radius to grow it by.

    The rim, where neighbours touch, gets the most: it is true to 0.003 mm, and the caps to 0.015 mm.
    In a dish those figures are 0.02 and 0.05 mm.
    """
    shape, (rim_points, cap_rings) = hull.shape, (48, 4) if hull.in_dish else (128, 7)
    grown_mm = max(shape.bevel_radius_mm, _LEAST_ROUNDING_MM)
    lift_mm = (grown_mm - shape.bevel_radius_mm) * shape.has_flat_base
    rings = [_ring(shape.width_mm / 2 - grown_mm, shape.equator_z_mm + lift_mm, rim_points)]
    sides = (1,) if shape.has_flat_base else (1, -1)
    # The caps' points stand out by half the sag of the facets between them.
    radius = (shape.cap_radius_mm - grown_mm) * (1 + 0.1 * (shape.bevel_tilt_rad / cap_rings) ** 2)
    for index in range(cap_rings):
        angle = shape.bevel_tilt_rad * index / cap_rings
        rho, z = radius * math.sin(angle), radius * math.cos(angle) - shape.cap_offset_mm
        rings += [_ring(rho, side * z, max(1, 8 * index)) for side in sides]
    if isinstance(rim := shape.profile[1], Conic):
        core = rim._replace(grown_mm=rim.grown_mm - grown_mm)
        rings += [_ring(*at, rim_points // 2) for at in zip(*core.points(core.angles(7)), strict=True)]
    return np.concatenate(rings), grown_mm


def _ring(rho: float, z: float, count: int) -> NDArray[np.float64]:
    angles = np.arange(count) * (2 * np.pi / count)
    return np.column_stack([rho * np.cos(angles), rho * np.sin(angles), np.full(count, z)])
