"""How the user's hand goes after a goal that may jump at any time: no faster than an arm could."""

import math
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from goishi.clips.clip import FRAME_S
from goishi.core.pose import Pose, blend
from goishi.physics.world import World

_Along = TypeVar("_Along", float, complex)

# The hand takes up the speed that it wants within this time. Near its goal it wants the speed that would get
# there in four times that, which is critical damping.
_RESPONSE_S = 0.025
_ARRIVED_MM = 0.01


def move_for_a_frame(world: World, name: str, before: Pose, after: Pose) -> None:
    """Take a solid from one pose to another in the coming frame. Give the same pose twice to stop it.

    Its path runs on for one frame more, or it would stop dead in a copy of the world that looks ahead.
    """
    poses = after, blend(before, after, 2.0)
    world.move_solid(name, np.array([position_mm + quaternion for position_mm, quaternion in poses]))


@dataclass(frozen=True)
class Course(Generic[_Along]):
    """A position and a velocity along a line, or as x + iy in a plane."""

    position_mm: _Along
    velocity_mm_s: _Along

    def velocity_towards(self, goal_mm: _Along, top_mm_s: float, top_mm_s2: float) -> _Along:
        """Return the velocity for the next frame, within a speed and an acceleration."""
        offset = goal_mm - self.position_mm
        distance_mm = abs(offset)
        braking_mm_s = math.sqrt(top_mm_s2 * distance_mm)  # from which half the acceleration stops it in time
        speed_mm_s = min(top_mm_s, braking_mm_s, distance_mm / (4 * _RESPONSE_S))
        pull = (offset * (speed_mm_s / (distance_mm or 1.0)) - self.velocity_mm_s) / _RESPONSE_S
        return self.velocity_mm_s + pull * (FRAME_S * top_mm_s2 / max(abs(pull), top_mm_s2))

    def at(self, velocity_mm_s: _Along) -> "Course[_Along]":
        """Return the course after a frame at this velocity."""
        return Course(self.position_mm + velocity_mm_s * FRAME_S, velocity_mm_s)

    def earlier(self, by_s: float) -> "Course[_Along]":
        """Return the course as it was so long ago, within the last frame."""
        return Course(self.position_mm - self.velocity_mm_s * by_s, self.velocity_mm_s)

    def towards(self, goal_mm: _Along, top_mm_s: float, top_mm_s2: float) -> "Course[_Along]":
        """Return the course a frame later. In the end it is exactly at the goal, and at rest."""
        if abs(goal_mm - self.position_mm) + abs(self.velocity_mm_s) * _RESPONSE_S < _ARRIVED_MM:
            return Course(goal_mm, 0.0)
        return self.at(self.velocity_towards(goal_mm, top_mm_s, top_mm_s2))

    def braked(self, top_mm_s2: float) -> "Course[_Along]":
        """Return the course a frame later, for a hand that is coming to a stop."""
        speed_mm_s = abs(self.velocity_mm_s)
        slower_mm_s = max(speed_mm_s - top_mm_s2 * FRAME_S, 0.0)
        return self.at(self.velocity_mm_s * (slower_mm_s / (speed_mm_s or 1.0)))

    def stop_mm(self, top_mm_s2: float) -> _Along:
        """Return where the hand would come to rest if it braked now."""
        return self.position_mm + self.velocity_mm_s * (
            abs(self.velocity_mm_s) / (2 * top_mm_s2) + _RESPONSE_S
        )

    def rests_at(self, goal_mm: _Along) -> bool:
        return self.position_mm == goal_mm and not self.velocity_mm_s
