"""The stone or the bowl at the pointer, and the pointer's velocity at the end of a drag."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from goishi.core.color import Color
from goishi.core.pose import Place, Pose, Vector, axes_of
from goishi.equipment.gaps import poses_of
from goishi.equipment.stones import Stone
from goishi.game.sandbox.history import StillSandbox
from goishi.graphics.camera import Ray

_MARGIN_MM = 1.0
_REACH_MM = 1000.0  # from the centre of the board
_SPAN_S = 0.06  # the end of the movement that counts
_STOPPED_S = 0.08  # a pointer that has not moved for this long is at rest
_MOST_EVENTS = 1024  # the fastest mice report 8,000 times a second


def pointed_stone(ray: Ray, stones: Sequence[Stone]) -> int | None:
    """The id of the first stone that a ray meets, each taken as a spheroid that is a little too large."""
    if not stones:
        return None
    poses, shapes = poses_of(stones), [stone.kind.shape for stone in stones]
    radii, half_heights = np.array([(shape.width_mm, shape.height_mm) for shape in shapes]).T / 2 + _MARGIN_MM
    distances = ray.to_spheroids_mm(poses[:, :3], axes_of(poses[:, 3:]), radii, half_heights)
    return stones[int(distances.argmin())].id if distances.min() < np.inf else None


def pointed_bowl(ray: Ray, table: StillSandbox) -> tuple[Color, Vector] | None:
    """Return the colour and the middle of the first bowl that a ray meets, each taken as a spheroid."""
    met = []
    for color, bowl in table.equipment.bowls.items():
        belly = bowl.geometry.outer
        foot = table.lifted_bowls.get(color, Pose(bowl.base_mm))
        middle_mm = foot.carrying(Pose((0.0, 0.0, belly.centre_mm[1]))).position_mm
        spheroid = (np.array([each]) for each in (middle_mm, foot.axis, bowl.radius_mm, belly.axes_mm[1]))
        met.append((ray.to_spheroids_mm(*spheroid)[0], color, middle_mm))
    distance_mm, color, middle_mm = min(met)
    return (color, middle_mm) if distance_mm < np.inf else None


def place_on_ray(ray: Ray, z_mm: float) -> Place | None:
    """Return the place within reach that is nearest to where a ray meets a level plane, if it does."""
    place_mm = ray.place_at(z_mm)
    return limited(place_mm) if place_mm else None


class Stroke:
    """The places of a drag, each with the time of its event."""

    def __init__(self, time_s: float, place_mm: Place) -> None:
        self._events = deque([(time_s, *place_mm)], _MOST_EVENTS)

    @property
    def place_mm(self) -> Place:
        return self._events[-1][1:]

    def add(self, time_s: float, place_mm: Place) -> None:
        self._events.append((time_s, *place_mm))

    def velocity_mm_s(self, time_s: float) -> Place:
        """The velocity at this time: the slope of a line through the last events.

        Where the system merges a slow frame's movements into one event, the event before it counts too.
        """
        events = np.array(self._events)
        ages_s = events[-1, 0] - events[:, 0]
        if time_s - events[-1, 0] > _STOPPED_S or not (ages_s > 0).any():
            return 0.0, 0.0
        recent = ages_s <= max(_SPAN_S, ages_s[ages_s > 0].min())
        x, y = np.polyfit(-ages_s[recent], events[recent, 1:], 1)[0].tolist()
        return x, y


def limited(vector: Place, most: float = _REACH_MM) -> Place:
    """A vector in the same direction that is shorter than this."""
    share = min(0.999 * most / (math.hypot(*vector) or 1), 1)
    return share * vector[0], share * vector[1]
