"""Bowls and their upturned lids, which stand beside the board. Their dimensions are typical, not standard."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from goishi.core.pose import Pose, Vector
from goishi.equipment.geometry import Ellipse, Hollow, Profile
from goishi.equipment.scene import Solid
from goishi.equipment.stones import Stone
from goishi.equipment.surfaces import DISH_WOOD

_BOWL = Hollow(
    outer=Ellipse((27.0, 43.0), (46.0, 45.0), 0.29, 2.35),
    inner=Ellipse((27.0, 43.0), (40.0, 39.0), 0.29, 2.5),
    half_wall_mm=3.0,
)
_LID = Hollow(
    outer=Ellipse((26.0, 23.0), (37.0, 23.0), 0.0, math.pi / 2),
    inner=Ellipse((38.0, 23.0), (21.0, 18.0), 0.0, math.pi / 2),
    half_wall_mm=2.0,
)


@dataclass(frozen=True)
class Dish:
    """A bowl or an upturned lid: a surface of revolution that stands on the floor."""

    base_mm: Vector  # the middle of its foot
    deep: bool  # true for a bowl, and false for a lid
    scale: float = 1.0  # of the usual size

    @cached_property
    def geometry(self) -> Hollow:
        """The dish's shape, about the middle of its foot."""
        usual = _BOWL if self.deep else _LID
        return Hollow(
            usual.outer.scaled(self.scale), usual.inner.scaled(self.scale), usual.half_wall_mm * self.scale
        )

    def solid(self, name: str) -> Solid:
        """Return the dish as a solid of a scene."""
        return Solid(name, self.geometry, Pose(self.base_mm), DISH_WOOD)

    @property
    def outer_mm(self) -> Profile:
        """The profile of the wall's outside, with heights from the foot."""
        return self.geometry.outer_mm

    @property
    def inner_mm(self) -> Profile:
        """The profile of the wall's inside, with heights from the foot."""
        return self.geometry.inner_mm

    @property
    def radius_mm(self) -> float:
        return self.geometry.radius_mm

    @property
    def lip_z_mm(self) -> float:
        """The height of the dish's lip in the world."""
        return self.base_mm[2] + float(self.outer_mm[-1, 1])

    @property
    def bed_z_mm(self) -> float:
        """The level on which the dish's lowest stones lie."""
        return self.base_mm[2] + float(self.inner_mm[0, 1])

    def inner_radius_mm(self, z_mm: float) -> float:
        """Return the radius of the dish's inside at a height of the world."""
        return float(np.interp(z_mm - self.base_mm[2], self.inner_mm[:, 1], self.inner_mm[:, 0]))

    def from_axis_mm(self, position_mm: Vector) -> float:
        """Return the level distance from the dish's axis to a position."""
        return math.hypot(position_mm[0] - self.base_mm[0], position_mm[1] - self.base_mm[1])

    def holds(self, position_mm: Vector) -> bool:
        """Return whether a position is inside the dish, or over its mouth."""
        x, y, z = position_mm
        base_x, base_y, base_z = self.base_mm
        return self.geometry.holds((x - base_x, y - base_y, z - base_z))

    def carries(self, stone: Stone, foot: Pose) -> bool:
        """Return whether a stone is in the dish, or leaving its lip, when its foot has this pose."""
        own_mm = self.solid("dish")._replace(pose=foot).in_own_frame(stone.pose.position_mm)
        clear_mm = float(self.outer_mm[-1, 1]) + stone.kind.shape.width_mm / 2
        return own_mm[2] < clear_mm and self.geometry.holds(own_mm)
