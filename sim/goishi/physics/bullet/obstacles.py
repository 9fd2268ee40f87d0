"""The scene's solids as pybullet takes them: convex pieces that never move."""

import math
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from goishi.core.pose import ZERO, Pose, Vector, orientation
from goishi.equipment.geometry import PROFILE_POINTS, Hollow, Plane, RoundedBox, Stroke, Turned
from goishi.equipment.scene import Solid
from goishi.equipment.stones import Stone
from goishi.physics.bullet.colliders import ConvexPiece, Hull, StaticBody

# A vessel's wall is not convex, so it is built of flat staves, in bands one above another.
_STAVES = 16
_STAVE_ROUNDING_MM = 0.5
_BAND_RAD = 0.8  # the most of a wall's arc that one band of staves spans
_RING_POINTS = 32


class Obstacle(NamedTuple):
    """A static body, and a sphere that holds it."""

    body: StaticBody
    centre_mm: Vector
    radius_mm: float


def obstacles_of(solid: Solid) -> list[Obstacle]:
    """Return the convex pieces that together make up a solid."""
    match solid.geometry:
        case Plane():
            return [Obstacle(StaticBody(solid.geometry, solid.pose, solid.surface), ZERO, math.inf)]
        case RoundedBox() as box:
            corners = product(*((-half, half) for half in box.core_mm))
            return [_placed(solid, ConvexPiece(tuple(corners), box.edge_radius_mm))]  # type: ignore[arg-type]
        case Turned() as turned:
            return [_placed(solid, _revolved(stroke)) for stroke in turned.strokes]
        case Hollow() as hollow:
            turns_rad = [2 * math.pi * stave / _STAVES for stave in range(_STAVES)]
            return [_placed(solid, piece, turn) for piece in _staves(hollow) for turn in turns_rad]


def fixed_stone_obstacle(stone: Stone) -> Obstacle:
    """Return the obstacle of a stone that never moves."""
    body = StaticBody(Hull(stone.kind.shape, in_dish=True), stone.pose, stone.kind.material)
    return Obstacle(body, stone.equator_centre_mm, stone.kind.shape.width_mm / 2)


def _placed(solid: Solid, piece: ConvexPiece, turn_rad: float = 0.0) -> Obstacle:
    """Return a piece of a solid where it stands in the world, once it is turned about the solid's axis."""
    pose = solid.pose.carrying(Pose(ZERO, orientation(0, 0, turn_rad)))
    x, y, z = (sum(along) / len(along) for along in zip(*piece.points_mm, strict=True))
    radius_mm = max(math.dist(point, (x, y, z)) for point in piece.points_mm) + piece.rounding_mm
    centre_mm = pose.carrying(Pose((x, y, z))).position_mm
    return Obstacle(StaticBody(piece, pose, solid.surface), centre_mm, radius_mm)


def _revolved(stroke: Stroke) -> ConvexPiece:
    """Return a stroke that starts on the axis as one piece: its ends turned into rings, and grown."""
    angles = [2 * math.pi * point / _RING_POINTS for point in range(_RING_POINTS)]
    points = {
        (rho * math.cos(angle), rho * math.sin(angle), z): None
        for rho, z in stroke.line.points_mm(2).tolist()
        for angle in angles
    }
    return ConvexPiece(tuple(points), stroke.radius_mm)


def _staves(hollow: Hollow) -> list[ConvexPiece]:
    """Return one stave for each band of a vessel's wall. Its bed needs none, since that is a ground."""
    half_rad = math.pi / _STAVES
    bands = 2 * math.ceil((hollow.inner.end_rad - hollow.inner.start_rad) / (2 * _BAND_RAD))
    staves = []
    for ends in pairwise(np.linspace(0, PROFILE_POINTS - 1, bands + 1).astype(int).tolist()):
        section = np.concatenate([hollow.inner_mm[list(ends)], hollow.outer_mm[list(ends)]]).tolist()
        points = [
            (rho * math.cos(half_rad), side * rho * math.sin(half_rad), z)
            for rho, z in section
            for side in (1, -1)
        ]
        staves.append(ConvexPiece(tuple(points), _STAVE_ROUNDING_MM))
    return staves
