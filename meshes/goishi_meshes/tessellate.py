"""A stone as triangles: rings of vertices on the true surface, each with no more than it needs."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi_meshes.biconvex import Biconvex
from goishi_meshes.errors import ShapeError

DEFAULT_TOLERANCE_MM = 0.01
MIN_TOLERANCE_MM = 1e-6
MAX_TRIANGLES = 2_000_000


class Mesh(NamedTuple):
    vertices: NDArray[np.float64]  # (n, 3)
    normals: NDArray[np.float64]  # (n, 3), of the true surface
    uvs: NDArray[np.float64]  # (n, 2), the stone seen from above filling the unit square
    faces: NDArray[np.int64]  # (m, 3), anticlockwise from outside


class _Ring(NamedTuple):
    rho_mm: float
    z_mm: float
    normal_rad: float
    vertices: int


def count_triangles(shape: Biconvex, tolerance_mm: float = DEFAULT_TOLERANCE_MM) -> int:
    """How many triangles `tessellate` makes, without making them. It refuses the same input."""
    return _count_triangles(_rings(shape, tolerance_mm))


def tessellate(shape: Biconvex, tolerance_mm: float = DEFAULT_TOLERANCE_MM) -> Mesh:
    """A closed, welded mesh that is nowhere further than the tolerance from the true surface."""
    rings = _rings(shape, tolerance_mm)
    counts = [ring.vertices for ring in rings]
    rho, z, polar = (np.repeat([ring[field] for ring in rings], counts) for field in range(3))
    azimuth = np.concatenate([np.arange(count) * (2 * np.pi / count) for count in counts])
    outward = np.column_stack([np.cos(azimuth), np.sin(azimuth)])
    vertices = np.column_stack([outward * rho[:, None], z])
    normals = np.column_stack([outward * np.sin(polar)[:, None], np.cos(polar)])
    ring_indices = np.split(np.arange(len(vertices)), np.cumsum(counts)[:-1])
    faces = np.concatenate([_stitch(upper, lower) for upper, lower in pairwise(ring_indices)])
    return Mesh(vertices, normals, vertices[:, :2] / shape.width_mm + 0.5, faces)


def _rings(shape: Biconvex, tolerance_mm: float) -> list[_Ring]:
    """The rings from the top pole to the bottom one.

    A chord that spans the angle a on a circle of radius R sags by at most R·a²/8. A triangle sags
    along the profile and round the axis at once, so each direction gets half of the tolerance. Round
    the axis only the part of the sag along the normal counts: sin φ of it, at the steepest φ beside the ring.
    """
    if not (math.isfinite(tolerance_mm) and tolerance_mm >= MIN_TOLERANCE_MM):
        raise ShapeError(f"the tolerance must be at least {MIN_TOLERANCE_MM:g} mm, not {tolerance_mm:g}")
    sag = tolerance_mm / 2
    profile: list[tuple[float, float, float]] = []
    for arc in shape.upper_profile:
        steps = math.ceil((arc.end_rad - arc.start_rad) * math.sqrt(arc.radius_mm / (8 * sag)))
        angles = np.linspace(arc.start_rad, arc.end_rad, steps + 1)[1:]
        profile += zip(*arc.points(angles), angles, strict=True)
    upper = [_Ring(0.0, shape.height_mm / 2, 0.0, 1)]
    for (rho, z, angle), (_, _, steepest) in pairwise([*profile, profile[-1]]):
        around = 2 * math.pi * math.sqrt(rho * math.sin(steepest) / (8 * sag))
        # A multiple of four puts a vertex on each of ±x and ±y, so the mesh measures the true width.
        upper.append(_Ring(rho, z, angle, 4 * max(2, math.ceil(around / 4))))
    lower = [ring._replace(z_mm=-ring.z_mm, normal_rad=math.pi - ring.normal_rad) for ring in upper[-2::-1]]
    rings = upper + lower
    if (triangles := _count_triangles(rings)) > MAX_TRIANGLES:
        raise ShapeError(
            f"a tolerance of {tolerance_mm:g} mm needs {triangles:,} triangles; "
            f"the limit is {MAX_TRIANGLES:,}"
        )
    return rings


def _count_triangles(rings: list[_Ring]) -> int:
    return 2 * sum(ring.vertices for ring in rings) - 4  # Euler's formula for a sphere


def _stitch(upper: NDArray[np.int64], lower: NDArray[np.int64]) -> NDArray[np.int64]:
    """Join two rings: walk round both, always along the edge whose middle comes first."""
    edges = [len(ring) if len(ring) > 1 else 0 for ring in (upper, lower)]  # a pole has none
    middles = np.concatenate([(np.arange(count) + 0.5) / count for count in edges])
    on_upper = np.argsort(middles, kind="stable") < edges[0]
    above: NDArray[np.int64] = np.cumsum(on_upper) - on_upper
    below: NDArray[np.int64] = np.cumsum(~on_upper) - ~on_upper
    ahead = np.where(on_upper, upper.take(above + 1, mode="wrap"), lower.take(below + 1, mode="wrap"))
    return np.column_stack([upper.take(above, mode="wrap"), lower.take(below, mode="wrap"), ahead])
