"""Convex solids that stand for a stone or a board in a game engine's physics."""

import math
from functools import lru_cache
from itertools import product

import numpy as np

from goishi_meshes.mesh import Mesh
from goishi_meshes.profile import Array
from goishi_meshes.shape import Shape
from goishi_meshes.tessellate import tessellate, tolerance_for

MAX_TRIANGLES = 255  # Unity's limit for a convex collider. That leaves it at most 129 vertices
_FLAT_CORNERS = 6
_INSET_MM = 0.0005  # a ray tracer darkens a face that another coincides with, even an invisible one


@lru_cache(maxsize=64)
def stone_collider(shape: Shape) -> Mesh:
    """Return a stone's collider, which has the stone's width and height, and lies level either way up.

    On a vertex at its pole it would topple on to a facet, so each curved pole is made a small flat.
    """
    # Each vertex of a hull brings two triangles, and each of two flats adds its corners in place of a pole.
    tolerance_mm = tolerance_for(shape, MAX_TRIANGLES - 4 * (_FLAT_CORNERS - 1))
    vertices, _ = tessellate(shape, tolerance_mm).welded()
    # The corners of a flat of this radius are as far outside the cap as the facets are inside it.
    radius_mm = min(math.sqrt(2 * shape.cap_radius_mm * tolerance_mm), shape.width_mm / 6)
    angles_rad = np.linspace(0, 2 * np.pi, _FLAT_CORNERS, endpoint=False)
    flat_mm = radius_mm * np.column_stack([np.cos(angles_rad), np.sin(angles_rad), np.zeros(_FLAT_CORNERS)])
    is_pole = np.hypot(vertices[:, 0], vertices[:, 1]) < 1e-9
    return _hull(np.vstack([vertices[~is_pole], *(pole + flat_mm for pole in vertices[is_pole])]))


def box_collider(half_sides_mm: tuple[float, float, float], centre_mm: tuple[float, float, float]) -> Mesh:
    """Return an upright box of 8 vertices."""
    corners = np.array(list(product((-1.0, 1.0), repeat=3)))
    return _hull(corners * np.subtract(half_sides_mm, _INSET_MM) + centre_mm)


def _hull(points_mm: Array) -> Mesh:
    """Return the convex hull of some points, with each vertex once. Its normals are only rough."""
    from scipy.spatial import ConvexHull  # it is slow to load

    hull = ConvexHull(points_mm)
    first, second, third = points_mm[hull.simplices].transpose(1, 0, 2)
    is_outward = np.sum(np.cross(second - first, third - first) * hull.equations[:, :3], axis=1) > 0
    used, faces = np.unique(
        np.where(is_outward[:, None], hull.simplices, hull.simplices[:, ::-1]), return_inverse=True
    )
    vertices = points_mm[used]
    outwards = vertices - vertices.mean(axis=0)
    normals = outwards / np.linalg.norm(outwards, axis=1, keepdims=True)
    return Mesh(vertices, normals, np.zeros((len(used), 2)), faces.reshape(-1, 3))
