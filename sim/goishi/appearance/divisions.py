"""How finely a solid is divided into triangles, to meet a tolerance."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from goishi.equipment.geometry import Hollow

Array = NDArray[np.float64]

LOBES = 8  # round a leg's body
USUAL_TURNING_STEPS = 80
_FEWEST_TURNING_STEPS = 6
# The tolerances of pictures, at a box's edge and along a turned solid's outline.
_USUAL_EDGE_MM = 0.05
_USUAL_OUTLINE_MM = 0.3
_MOST_FACET_ASPECT = 5.0  # a facet's height over its width


def arc_steps(radius_mm: float, angle_rad: float, tolerance_mm: float) -> int:
    """Return how many equal chords follow an arc to within the tolerance.

    A chord that spans the angle δ lies at most r·δ²/8 from its arc. An ellipse gives its longer semi-axis.
    """
    return max(math.ceil(angle_rad * math.sqrt(radius_mm / (8 * tolerance_mm))), 1)


def edge_steps(radius_mm: float, tolerance_mm: float | None) -> int:
    """Return the number of strips in each half of a box's rounded edge. With none, the edge is sharp."""
    if (tolerance_mm or 0) >= (math.sqrt(3) - 1) * radius_mm:  # how far a sharp corner stands out
        return 0
    # A corner curves both ways, so each gets half of the tolerance.
    return arc_steps(radius_mm, math.pi / 4, _USUAL_EDGE_MM if tolerance_mm is None else tolerance_mm / 2)


def box_triangles(edge_radius_mm: float, tolerance_mm: float | None) -> int:
    """Return the number of triangles in a rounded box."""
    return 12 * (2 * edge_steps(edge_radius_mm, tolerance_mm) + 1) ** 2


class DishDivisions(NamedTuple):
    """The number of steps round a bowl or a lid, and along each arc of its profile."""

    turning: int = USUAL_TURNING_STEPS
    outside: int = 24
    lip: int = 6
    inside: int = 24

    @classmethod
    def within(cls, hollow: Hollow, tolerance_mm: float | None) -> Self:
        """Return the divisions that meet a tolerance, or with None those that pictures use."""
        if tolerance_mm is None:
            return cls()
        # Each direction gets half of the tolerance. A deeper chord would cut through the wall.
        along_mm = min(tolerance_mm / 2, hollow.half_wall_mm)
        outside, inside = (
            arc_steps(max(arc.axes_mm), arc.end_rad - arc.start_rad, along_mm)
            for arc in (hollow.outer, hollow.inner)
        )
        lip = arc_steps(math.dist(hollow.outer_mm[-1], hollow.inner_mm[-1]) / 2, math.pi, along_mm)
        turning = arc_steps(hollow.radius_mm, 2 * math.pi, tolerance_mm / 2)
        return cls(max(turning, _FEWEST_TURNING_STEPS), outside, lip, inside)

    @property
    def triangles(self) -> int:
        """The size of the closed mesh, in which the foot and the bed together count as one band."""
        return 2 * self.turning * (self.outside + self.lip + self.inside + 1)


class TurnedDivisions(NamedTuple):
    """The number of steps round a turned solid, and the rings of vertices from its foot upwards."""

    turning: int
    rings_mm: Array  # (n, 3): each ring's radius, its height, and the depth of the creases between its lobes

    @classmethod
    def within(cls, rings_mm: Array, tolerance_mm: float | None) -> Self:
        """Return the divisions that follow these rings to a tolerance, or with None those of pictures."""
        if tolerance_mm is None:
            usual_rings = _rings_above(rings_mm, USUAL_TURNING_STEPS, _USUAL_OUTLINE_MM)
            return cls(USUAL_TURNING_STEPS, _in_short_bands([rings_mm[0], *usual_rings]))
        radius_mm, _, depth_mm = rings_mm.max(axis=0)
        share_mm = tolerance_mm / 2
        if depth_mm < share_mm / 2:  # the lobes can be left out
            turning = arc_steps(radius_mm, 2 * math.pi, share_mm - depth_mm)
            rings_mm = rings_mm * (1, 1, 0)
        else:  # every crest and every crease has a vertex
            bend_mm = radius_mm + depth_mm * (LOBES / 2) ** 2
            turning = 2 * LOBES * arc_steps(bend_mm, math.pi / LOBES, share_mm)
        turning = max(turning, _FEWEST_TURNING_STEPS)
        return cls(turning, np.array([rings_mm[0], *_rings_above(rings_mm, turning, share_mm)]))

    @property
    def triangles(self) -> int:
        """The size of the closed mesh, in which the two ends together count as one band."""
        return 2 * self.turning * len(self.rings_mm)


def _in_short_bands(rings_mm: list[Array]) -> Array:
    """Return these rings with more between them, so that no facet is too slender to mend for a printer."""
    divided = [rings_mm[0]]
    for lower, upper in pairwise(rings_mm):
        width_mm = 2 * math.pi * max(lower[0], upper[0]) / USUAL_TURNING_STEPS
        bands = math.ceil(abs(upper[1] - lower[1]) / (_MOST_FACET_ASPECT * width_mm))
        divided += list(np.linspace(lower, upper, max(bands, 1) + 1)[1:])
    return np.array(divided)


def _rings_above(rings_mm: Array, turning: int, tolerance_mm: float) -> Iterator[Array]:
    """Yield enough rings, after the first, to follow all of them. This is Douglas and Peucker's method."""
    first, last = rings_mm[0], rings_mm[-1]
    chord = (last - first)[:2]
    shares = np.clip((rings_mm - first)[:, :2] @ chord / (chord @ chord), 0, 1)
    rho_misses, z_misses, depth_misses = (rings_mm - first - np.outer(shares, last - first)).T
    misses_mm = np.hypot(rho_misses, z_misses) + np.abs(depth_misses)
    # Where a crease deepens, each quadrilateral is twisted, and its triangles miss by a quarter of the twist.
    twist_mm = abs(last[2] - first[2]) * min(math.pi * LOBES / turning, 1) / 4
    if len(rings_mm) == 2:
        yield from np.linspace(first, last, max(math.ceil(twist_mm / tolerance_mm), 1) + 1)[1:]
    elif misses_mm.max() + twist_mm <= tolerance_mm:
        yield last
    else:
        worst = 1 + int(misses_mm[1:-1].argmax())
        yield from _rings_above(rings_mm[: worst + 1], turning, tolerance_mm)
        yield from _rings_above(rings_mm[worst:], turning, tolerance_mm)
