"""The shapes that a solid can have, each in its own frame.

Every shape answers the same questions, so its readers seldom need to know which one they have.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import Vector

PROFILE_POINTS = 25

Array = NDArray[np.float64]
Profile = Array  # (n, 2): the distance from the axis and the height of each point, from the foot upwards

_OUTLINE_HEIGHTS = 161


class Ellipse(NamedTuple):
    """An elliptical arc of a profile, between two angles that are measured from straight down."""

    centre_mm: tuple[float, float]  # distance from the axis, and height
    axes_mm: tuple[float, float]
    start_rad: float
    end_rad: float

    def scaled(self, scale: float) -> "Ellipse":
        (rho, z), (a, b), start, end = self
        return Ellipse((scale * rho, scale * z), (scale * a, scale * b), start, end)

    def widened(self, by_mm: float) -> "Ellipse":
        """Return this arc with both semi-axes longer by so much."""
        a, b = self.axes_mm
        return self._replace(axes_mm=(a + by_mm, b + by_mm))

    def points_mm(self, count: int = PROFILE_POINTS) -> Profile:
        """Return so many points of the arc, at even angles."""
        angles = np.linspace(self.start_rad, self.end_rad, count)
        points: Profile = np.column_stack([np.sin(angles), -np.cos(angles)]) * self.axes_mm + self.centre_mm
        return points


class Segment(NamedTuple):
    """A straight piece of a profile. Each end is a distance from the axis and a height."""

    start_mm: tuple[float, float]
    end_mm: tuple[float, float]

    def points_mm(self, count: int = 2) -> Profile:
        return np.linspace(self.start_mm, self.end_mm, count)


class Stroke(NamedTuple):
    """A piece of a turned solid: all that lies within `radius_mm` of a line, as the line turns about z."""

    line: Segment | Ellipse
    radius_mm: float

    def distances_mm(self, places_mm: Array) -> Array:
        """Return the signed distance to each of (n, 2) places in the plane of the profile."""
        corners = self.line.points_mm(2 if isinstance(self.line, Segment) else 2 * PROFILE_POINTS)
        edges = np.diff(corners, axis=0)
        offsets = places_mm[:, None] - corners[:-1]
        shares = (offsets * edges).sum(axis=2) / ((edges * edges).sum(axis=1) + 1e-30)
        misses = offsets - np.clip(shares, 0, 1)[..., None] * edges
        distances: Array = np.sqrt((misses * misses).sum(axis=2).min(axis=1)) - self.radius_mm
        return distances


@dataclass(frozen=True)
class Plane:
    """Everything below z = 0, without end."""

    def distances_mm(self, points_mm: Array) -> Array:
        """Return the distance from the surface to each of (n, 3) points. It is negative inside."""
        return points_mm[:, 2]

    def least_distance_mm(self, point_mm: Vector) -> float:
        """Return a quick lower bound of the distance from the surface to one point."""
        return point_mm[2]


@dataclass(frozen=True)
class RoundedBox:
    """A box about the origin, with its edges rounded off."""

    half_sides_mm: Vector
    edge_radius_mm: float

    @property
    def core_mm(self) -> Vector:
        """The half sides of the sharp box that becomes this one when it is grown by the edge's radius."""
        x, y, z = (half - self.edge_radius_mm for half in self.half_sides_mm)
        return x, y, z

    def distances_mm(self, points_mm: Array) -> Array:
        """Return the distance from the surface to each of (n, 3) points. It is negative inside."""
        beyond = np.abs(points_mm) - self.core_mm
        outside = np.linalg.norm(np.maximum(beyond, 0), axis=1)
        inside = np.minimum(beyond.max(axis=1), 0)
        distances: Array = outside + inside - self.edge_radius_mm
        return distances

    def least_distance_mm(self, point_mm: Vector) -> float:
        """Return a quick lower bound of the distance from the surface to one point."""
        x, y, z = point_mm
        half_x, half_y, half_z = self.half_sides_mm
        return max(abs(x) - half_x, abs(y) - half_y, abs(z) - half_z)


class _TurnedOnALathe:
    """What all surfaces of revolution about z share."""

    strokes: tuple[Stroke, ...]
    outer_mm: Profile

    @cached_property
    def radius_mm(self) -> float:
        """The furthest that the solid reaches from its axis."""
        return float(self.outer_mm[:, 0].max())

    @cached_property
    def heights_mm(self) -> tuple[float, float]:
        """The heights of the lowest and the highest point."""
        return float(self.outer_mm[0, 1]), float(self.outer_mm[-1, 1])

    def distances_mm(self, points_mm: Array) -> Array:
        """Return the distance from the surface to each of (n, 3) points. It is negative inside."""
        places = np.column_stack([np.hypot(points_mm[:, 0], points_mm[:, 1]), points_mm[:, 2]])
        distances: Array = np.min([stroke.distances_mm(places) for stroke in self.strokes], axis=0)
        return distances

    def least_distance_mm(self, point_mm: Vector) -> float:
        """Return a quick lower bound of the distance from the surface to one point."""
        x, y, z = point_mm
        radius, bottom, top = self._cylinder_mm
        return max(math.hypot(x, y) - radius, bottom - z, z - top)

    @cached_property
    def _cylinder_mm(self) -> tuple[float, float, float]:
        """The radius, bottom and top of a cylinder that holds every stroke. A lip rises above its profile."""
        lines = [(line.points_mm(2 * PROFILE_POINTS), radius) for line, radius in self.strokes]
        outermost, top = np.max([points.max(axis=0) + radius for points, radius in lines], axis=0).tolist()
        bottom = min(float(points[:, 1].min()) - radius for points, radius in lines)
        return max(outermost, self.radius_mm), bottom, top


@dataclass(frozen=True)
class Turned(_TurnedOnALathe):
    """A surface of revolution with no hollow, such as a leg. Each of its strokes starts on the axis."""

    strokes: tuple[Stroke, ...]

    @cached_property
    def outer_mm(self) -> Profile:  # type: ignore[override]
        """The outline: at each of many heights, the furthest that any stroke reaches from the axis."""
        rho, z = np.concatenate([stroke.line.points_mm(_OUTLINE_HEIGHTS) for stroke in self.strokes]).T
        radii = np.repeat([stroke.radius_mm for stroke in self.strokes], _OUTLINE_HEIGHTS)
        # A stroke's rounded ends turn quickly, so they get heights of their own.
        ends = np.cos(np.linspace(0, np.pi, PROFILE_POINTS))
        heights = [np.linspace((z - radii).min(), (z + radii).max(), _OUTLINE_HEIGHTS)]
        heights += [(line.points_mm(2)[:, 1:] + radius * ends).ravel() for line, radius in self.strokes]
        z_mm = np.unique(np.concatenate(heights).round(9))
        squares = radii**2 - (z_mm[:, None] - z) ** 2
        reaches = np.where(squares > -1e-6, rho + np.sqrt(np.where(squares > 1e-6, squares, 0.0)), 0.0)
        return np.column_stack([reaches.max(axis=1), z_mm])


@dataclass(frozen=True)
class Hollow(_TurnedOnALathe):
    """A turned vessel, such as a bowl: a level bed, and a wall between two elliptical arcs."""

    outer: Ellipse
    inner: Ellipse
    half_wall_mm: float  # half the thickness of the wall at the lip

    @cached_property
    def outer_mm(self) -> Profile:  # type: ignore[override]
        return self.outer.points_mm()

    @cached_property
    def inner_mm(self) -> Profile:
        return self.inner.points_mm()

    @cached_property
    def strokes(self) -> tuple[Stroke, ...]:  # type: ignore[override]
        """The wood just behind the inner surface, under the bed, and just behind the outer surface."""
        half = self.half_wall_mm
        # A stone can touch a tight hollow twice, and the exact solver finds one contact for each stroke.
        is_tight = min(self.inner.axes_mm) < self.inner_mm[-1, 0] / 2
        angles = np.linspace(self.inner.start_rad, self.inner.end_rad, 4 if is_tight else 2).tolist()
        strokes = [
            Stroke(self.inner.widened(half)._replace(start_rad=start, end_rad=end), half)
            for start, end in pairwise(angles)
        ]
        strokes.append(disc(self.inner_mm[0, 0] + half, top_mm=self.inner_mm[0, 1], half_thickness_mm=half))
        if not np.allclose(self.outer.axes_mm, self.inner.widened(2 * half).axes_mm):
            strokes.append(Stroke(self.outer.widened(-half / 2), half / 2))
        return tuple(strokes)

    def holds(self, point_mm: Vector) -> bool:
        """Return whether a point is inside the vessel, or over its mouth."""
        x, y, z = point_mm
        from_axis_mm = math.hypot(x, y)
        if from_axis_mm >= self.radius_mm or z <= self.inner_mm[0, 1]:
            return False
        return bool(from_axis_mm < np.interp(z, self.inner_mm[:, 1], self.inner_mm[:, 0]))


Geometry = Plane | RoundedBox | Turned | Hollow


def disc(flat_radius_mm: float, top_mm: float, half_thickness_mm: float) -> Stroke:
    """Return a level disc with a rounded rim, whose flat top has this radius and height."""
    middle_mm = float(top_mm - half_thickness_mm)
    return Stroke(Segment((0.0, middle_mm), (float(flat_radius_mm), middle_mm)), half_thickness_mm)
