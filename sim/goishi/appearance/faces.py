"""The triangles of each kind of geometry, in its own frame.

A `tolerance_mm` is the furthest that the triangles may lie from the true surface. Pictures give none.
"""

import math
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.appearance.divisions import LOBES, DishDivisions, TurnedDivisions, edge_steps
from goishi.appearance.patterns import Pixels
from goishi.core.pose import Vector
from goishi.equipment.geometry import Array, Ellipse, Hollow, Profile, RoundedBox, Turned

# Each face of a box, by the directions of its right and its top as seen from outside.
BOX_FACES: dict[str, tuple[Vector, Vector]] = {
    "top": ((1, 0, 0), (0, 1, 0)),
    "near": ((1, 0, 0), (0, 0, 1)),
    "right": ((0, 1, 0), (0, 0, 1)),
    "far": ((-1, 0, 0), (0, 0, 1)),
    "left": ((0, -1, 0), (0, 0, 1)),
    "underside": ((1, 0, 0), (0, -1, 0)),
}

_AXIS_MM = 1e-7  # from the axis: near enough to close a surface, which has no normal on it
_CREASE_SHARE = 0.15  # of a leg's radius, where its lobes are deepest


class FaceKind(Enum):
    """What a face is like. A picture shades each in its own way."""

    BOARD_TOP = auto()
    END_GRAIN = auto()
    SIDE_GRAIN = auto()
    POLISHED = auto()
    MAT = auto()


class Face(NamedTuple):
    """One face of a solid: a grid of vertices, or several alike, and its picture."""

    sheet: Array  # (..., rows, columns, 8): position, normal and uv; anticlockwise seen from outside
    pixels: Pixels
    kind: FaceKind

    @property
    def triangles(self) -> NDArray[np.int32]:
        return grid_triangles(self.sheet)


def grid_triangles(sheet: Array) -> NDArray[np.int32]:
    """Return the indices of a sheet's vertices, with a row of two triangles for each cell of its grids."""
    *grids, rows, columns, _ = sheet.shape
    corner = np.arange(sheet.size // 8, dtype=np.int32).reshape(*grids, rows, columns)
    corner = corner[..., :-1, :-1].reshape(-1, 1)
    return corner + np.array([0, 1, columns + 1, 0, columns + 1, columns], dtype=np.int32)


def box_sheet(box: RoundedBox, name: str, tolerance_mm: float | None) -> Array:
    """Return the vertices of one of BOX_FACES, with its half of each rounded edge."""
    right, up = BOX_FACES[name]
    half = np.array(box.half_sides_mm)
    half_u, half_v = np.abs([right, up]) @ half
    steps = edge_steps(box.edge_radius_mm, tolerance_mm)
    insets = box.edge_radius_mm * (1 - np.tan(np.linspace(np.pi / 4, 0, steps + 1)))
    u, v = (np.append(insets - end, end - insets[::-1]) for end in (half_u, half_v))
    points = np.cross(right, up) * half + u[:, None] * right + v[:, None, None] * up
    normals = np.broadcast_to(np.cross(right, up), points.shape)
    if steps:  # draw the sharp box's points in, to the edge's radius from its core
        core = np.clip(points, np.negative(box.core_mm), box.core_mm)
        normals = (points - core) / np.linalg.norm(points - core, axis=2, keepdims=True)
        points = core + box.edge_radius_mm * normals
    uv = 0.5 + points @ np.transpose([right, up]) / (2 * half_u, 2 * half_v)
    return np.dstack([points, normals, uv])


def vessel_profiles(hollow: Hollow, divisions: DishDivisions) -> dict[str, Profile]:
    """Return the profiles of a vessel's faces, which run from its foot, over its lip, to its bed's middle."""
    outer_wall = _above_foot(hollow.outer).points_mm(divisions.outside + 1)
    inner_wall = hollow.inner.points_mm(divisions.inside + 1)

    across = (hollow.outer_mm[-1] - hollow.inner_mm[-1]) / 2
    upwards = 0.6 * np.array([-across[1], across[0]])
    angles = np.linspace(0, np.pi, divisions.lip + 1)[1:, None]
    lip = hollow.inner_mm[-1] + across * (1 + np.cos(angles)) + upwards * np.sin(angles)
    return {
        "outside": np.vstack([outer_wall, lip]),
        "inside": np.vstack([inner_wall[::-1], (_AXIS_MM, inner_wall[0, 1])]),
        "foot": np.array([(_AXIS_MM, outer_wall[0, 1]), outer_wall[0]]),
    }


def _above_foot(arc: Ellipse) -> Ellipse:
    """Return a vessel's outer arc without any part that is below z = 0."""
    at_foot_rad = math.acos(min(arc.centre_mm[1] / arc.axes_mm[1], 1.0))
    return arc._replace(start_rad=max(arc.start_rad, at_foot_rad))


def turned_divisions(turned: Turned, is_carved: bool, tolerance_mm: float | None) -> TurnedDivisions:
    """Return the rings of a turned solid's side. One that is carved has lobes cut into its body."""
    rho, z = turned.outer_mm.T
    depths_mm = _CREASE_SHARE * rho * _lobed_share(turned, z) * is_carved
    return TurnedDivisions.within(np.column_stack([np.maximum(rho, _AXIS_MM), z, depths_mm]), tolerance_mm)


def turned_rings(divisions: TurnedDivisions) -> dict[str, Array]:
    """Return the rings of each face of a turned solid: its side, and each end that is flat."""
    foot, *_, top = divisions.rings_mm
    rings = {"side": divisions.rings_mm}
    if foot[0] > _AXIS_MM:
        rings["end1"] = np.array([(_AXIS_MM, foot[1], 0), foot])
    if top[0] > _AXIS_MM:
        rings["end2"] = np.array([top, (_AXIS_MM, top[1], 0)])
    return rings


def crease_shares(turned: Turned, points_mm: Array) -> Array:
    """Return how deep in a carved solid's creases each of (3, ...) points lies, from 0 to 1."""
    x, y, z = points_mm
    return _lobed_share(turned, z) * _between_lobes(np.arctan2(y, x))


def _lobed_share(turned: Turned, z_mm: Array) -> Array:
    """Return how fully a leg is cut into lobes at these heights: 1 on its body, and 0 at its ends."""
    bottom_mm, top_mm = turned.heights_mm
    shares = (z_mm - bottom_mm) / (top_mm - bottom_mm)
    return np.asarray(np.interp(shares, (0.15, 0.26, 0.68, 0.76), (0, 1, 1, 0)))


def _between_lobes(angles_rad: Array) -> Array:
    """Return 0 for an angle round a leg that is on a lobe's crest, rising to 1 between two lobes."""
    return np.asarray(1 - np.abs(np.cos(LOBES / 2 * angles_rad)))


def turned_sheet(rings_mm: Array, turning: int) -> Array:
    """Return the vertices of a surface of revolution, in so many steps round its axis.

    Each ring is a radius and a height, and then the depth of its creases if it has any.
    """
    profile = rings_mm[:, :2]
    revolved = revolve(profile, turning + 1)
    if rings_mm[:, 2:].any():
        angles_rad = np.arctan2(revolved[1], revolved[0])
        revolved[:2] *= 1 - rings_mm[:, 2:] / rings_mm[:, :1] * _between_lobes(angles_rad)
    points = revolved.transpose(1, 2, 0)
    lengths = _lengths(profile)
    around = np.roll(points[:, :-1], -1, axis=1) - np.roll(points[:, :-1], 1, axis=1)
    normals = np.cross(np.hstack([around, around[:, :1]]), np.gradient(points, lengths, axis=0))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    uv = np.meshgrid(np.linspace(0, 1, points.shape[1]), lengths / lengths[-1])
    return np.dstack([points, normals, *uv])


def texel_points(profile: Profile, texels: tuple[int, int]) -> Array:
    """Return (3, rows, columns): the point of a surface of revolution under each texel of its picture."""
    columns, rows = texels
    lengths = _lengths(profile)
    evenly = np.linspace(0, lengths[-1], rows)
    return revolve(np.column_stack([np.interp(evenly, lengths, along) for along in profile.T]), columns)


def revolve(profile: Profile, count: int) -> Array:
    """Return (3, rows, count): a profile's points at so many angles about z. The last is the first again."""
    angles = np.linspace(0, 2 * np.pi, count)
    rho = profile[:, :1]
    return np.array(np.broadcast_arrays(rho * np.cos(angles), rho * np.sin(angles), profile[:, 1:]))


def _lengths(profile: Profile) -> Array:
    """Return the distance along a profile to each of its points."""
    return np.append(0, np.cumsum(np.hypot(*np.diff(profile, axis=0).T)))
