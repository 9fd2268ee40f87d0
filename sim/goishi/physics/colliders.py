"""The shapes that stand in for a stone in the engine.

A faceted hull cannot wobble: it sticks on a facet. So against the board a stone is whichever exact
primitive holds its lowest point, and the hull serves only against other stones, edges and walls.
"""

import math
from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.model.clip import Struck
from goishi.model.pose import Pose, Vector
from goishi_meshes import Biconvex

BLOCK_ROUNDING_MM = 0.5
_RIM_POINTS = 128
_CAP_RINGS = 7


class Footing(Enum):
    """The part of a stone that faces the ground."""

    LOWER_CAP = 1  # a sphere, whose centre lies this way along the stone's axis
    UPPER_CAP = -1
    RIM = 0  # a disc of radius r₁ grown by r₂, whose edge is exactly the bevel's torus


class Ground(NamedTuple):
    """A level plane. A stone meets only the one that lies under it."""

    z_mm: float
    struck: Struck
    bounce: float = 1.0  # multiplies the stone's restitution
    extra_resistance_mm: float = 0.0  # to rolling and spinning, times the stone's friction


class Block(NamedTuple):
    """A convex piece of wood: the hull of some points, grown by BLOCK_ROUNDING_MM."""

    points_mm: tuple[Vector, ...]


class Fixture(NamedTuple):
    """Something that never moves, and that stones meet with their hulls."""

    collider: Block | Biconvex
    pose: Pose


class Form(NamedTuple):
    """The colliders that a stone needs at the moment. Each one left out makes a step cheaper."""

    footing: Footing
    ground: Ground | None
    hull: bool


def inner_lens_points(shape: Biconvex) -> NDArray[np.float64]:
    """(n, 3) points on the sharp lens that gives the stone when grown by its bevel radius.

    The rim, where neighbours touch, gets the most: it is true to 0.003 mm, and the caps to 0.015 mm.
    """
    radius = shape.cap_radius_mm - shape.bevel_radius_mm
    # The caps' points stand out by half the sag of the facets between them.
    radius *= 1 + 0.1 * (shape.bevel_tilt_rad / _CAP_RINGS) ** 2
    rings = [_ring(shape.rim_radius_mm, 0.0, _RIM_POINTS)]
    for index in range(_CAP_RINGS):
        angle = shape.bevel_tilt_rad * index / _CAP_RINGS
        rho, z = radius * math.sin(angle), radius * math.cos(angle) - shape.cap_offset_mm
        rings += [_ring(rho, side * z, max(1, 8 * index)) for side in (1, -1)]
    return np.concatenate(rings)


def _ring(rho: float, z: float, count: int) -> NDArray[np.float64]:
    angles = np.arange(count) * (2 * np.pi / count)
    return np.column_stack([rho * np.cos(angles), rho * np.sin(angles), np.full(count, z)])
