"""A stone as triangles: rings of vertices on the true surface, each with no more than it needs."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from goishi_meshes.errors import ShapeError
from goishi_meshes.mesh import Mesh, joined
from goishi_meshes.rings import Rings, plan_rings
from goishi_meshes.shape import Shape

DEFAULT_TOLERANCE_MM = 0.01
MIN_TOLERANCE_MM = 1e-6
MAX_TRIANGLES = 2_000_000
# A rim that is rounded by less than the tolerance is shaded as an edge, if it is this sharp or bounds a base.
_EDGE_MM = 0.05


def count_triangles(shape: Shape, tolerance_mm: float = DEFAULT_TOLERANCE_MM, half: bool = False) -> int:
    """How many triangles `tessellate` makes, without making them. It refuses the same input."""
    if not (math.isfinite(tolerance_mm) and tolerance_mm >= MIN_TOLERANCE_MM):
        raise ShapeError(f"the tolerance must be at least {MIN_TOLERANCE_MM:g} mm, not {tolerance_mm:.15g}")
    if (triangles := _count(shape, tolerance_mm, half)) > MAX_TRIANGLES:
        raise ShapeError(
            f"a tolerance of {tolerance_mm:.15g} mm needs {triangles:,} triangles; "
            f"the limit is {MAX_TRIANGLES:,}"
        )
    return triangles


def tolerance_for(shape: Shape, triangles: int, half: bool = False) -> float:
    """A tolerance whose mesh has as many triangles as it can without having more than these."""
    if not (least := _count(shape, shape.width_mm, half)) <= triangles <= MAX_TRIANGLES:
        raise ShapeError(f"this stone can have {least} to {MAX_TRIANGLES:,} triangles, not {triangles:,}")
    # The count is about inversely proportional to the tolerance, which guesses well until rounding rules.
    fine_mm, coarse_mm, guess_mm = MIN_TOLERANCE_MM, shape.width_mm, 2 * shape.width_mm / triangles
    step = 2 if half or shape.has_flat_base else 4  # the triangles that one more vertex in a ring brings
    enough = min(0.99 * triangles, triangles - step + 1)
    for attempt in range(16):
        count = _count(shape, guess_mm, half)
        fine_mm, coarse_mm = (fine_mm, guess_mm) if count <= triangles else (guess_mm, coarse_mm)
        # The count may jump over a small budget, and then no closer look finds a better tolerance.
        if enough <= count <= triangles or coarse_mm < 1.01 * fine_mm:
            break
        guess_mm *= 2 * count / (enough + triangles)
        if attempt > 4 or not fine_mm < guess_mm < coarse_mm:
            guess_mm = math.sqrt(fine_mm * coarse_mm)
    return coarse_mm


def tessellate(shape: Shape, tolerance_mm: float = DEFAULT_TOLERANCE_MM, half: bool = False) -> Mesh:
    """A closed mesh of a shape that is nowhere further than the tolerance from its true surface.

    With `half` it is the part above the equator, closed by a flat face. The texture is seen from above.
    Raises ShapeError for a tolerance that is not positive, or that needs too many triangles.
    """
    count_triangles(shape, tolerance_mm, half)
    upper, lower = plan_rings(shape, tolerance_mm, half)
    if shape.bevel_radius_mm < (tolerance_mm if shape.has_flat_base else min(tolerance_mm, _EDGE_MM)):
        upper = _leaning(upper, shape.bevel_tilt_rad)
        lower = _leaning(lower, math.pi if half or shape.has_flat_base else math.pi - shape.bevel_tilt_rad)
    elif not half:
        return _turned(shape, Rings(*(np.append(a[:0:-1], b) for a, b in zip(upper, lower, strict=True))))
    return joined([_turned(shape, Rings._make(field[::-1] for field in upper)), _turned(shape, lower)])


def _count(shape: Shape, tolerance_mm: float, half: bool) -> int:
    upper, lower = plan_rings(shape, tolerance_mm, half)
    return 2 * int(upper.counts.sum() + lower.counts[1:].sum()) - 4  # Euler's formula for a sphere


def _leaning(side: Rings, equator_normal_rad: float) -> Rings:
    return side._replace(normal_rad=np.append(equator_normal_rad, side.normal_rad[1:]))


def _turned(shape: Shape, rings: Rings) -> Mesh:
    """The mesh whose vertices lie in these rings, which run from the top downwards."""
    rho, z, polar = (np.repeat(field, rings.counts) for field in rings[:3])
    azimuth = np.concatenate([np.arange(count) * (2 * np.pi / count) for count in rings.counts])
    outward = np.column_stack([np.cos(azimuth), np.sin(azimuth)])
    vertices = np.column_stack([outward * rho[:, None], z])
    normals = np.column_stack([outward * np.sin(polar)[:, None], np.cos(polar)])
    ring_indices = np.split(np.arange(len(vertices)), np.cumsum(rings.counts)[:-1])
    faces = np.concatenate([_stitch(upper, lower) for upper, lower in pairwise(ring_indices)])
    return Mesh(vertices, normals, vertices[:, :2] / shape.width_mm + 0.5, faces)


def _stitch(upper: NDArray[np.int64], lower: NDArray[np.int64]) -> NDArray[np.int64]:
    """Join two rings: walk round both, always along the edge whose middle comes first."""
    edges = [len(ring) if len(ring) > 1 else 0 for ring in (upper, lower)]  # a pole has none
    middles = np.concatenate([(np.arange(count) + 0.5) / count for count in edges])
    on_upper = np.argsort(middles, kind="stable") < edges[0]
    above: NDArray[np.int64] = np.cumsum(on_upper) - on_upper
    below: NDArray[np.int64] = np.cumsum(~on_upper) - ~on_upper
    ahead = np.where(on_upper, upper.take(above + 1, mode="wrap"), lower.take(below + 1, mode="wrap"))
    return np.column_stack([upper.take(above, mode="wrap"), lower.take(below, mode="wrap"), ahead])
