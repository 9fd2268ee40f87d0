"""Tipping and spinning a stone with the mouse."""

import math

import numpy as np

from goishi.equipment.gaps import reach_from_equator_mm
from goishi.equipment.stones import Stone
from goishi.graphics.camera import Ray

_TILT_DEG_PER_RADIUS, _SPIN_RAD_S_PER_RADIUS = 50.0, 25.0  # for a drag as long as the stone's radius
_MOST_SPIN_RAD_S = 300
_REACH = 1.15  # of the stone's measures, within which the pointer is on it


def touch_mm(ray: Ray, stone: Stone) -> np.ndarray | None:
    """Return where a ray meets the spheroid that holds a stone, from its centre, or None if it misses."""
    shape = stone.kind.shape
    reach_mm = _REACH * np.array([[shape.width_mm / 2], [reach_from_equator_mm(shape)]])
    (away_mm,) = ray.to_spheroids_mm(
        np.array([stone.equator_centre_mm]), np.array([stone.pose.axis]), *reach_mm
    )
    return ray.origin_mm + away_mm * ray.direction - stone.equator_centre_mm if away_mm < math.inf else None


class Grip:
    """A drag that began on a stone. Up or down tips the side that was taken, and sideways spins the stone."""

    def __init__(self, ray: Ray, stone: Stone, touch_mm: np.ndarray) -> None:
        self._first, self._shape = ray.direction, stone.kind.shape
        self._radii_away = math.dist(ray.origin_mm, stone.equator_centre_mm) / (self._shape.width_mm / 2)
        right = np.cross(ray.direction, (0, 0, 1))
        self._right = right / np.linalg.norm(right) if right.any() else np.array([1.0, 0.0, 0.0])
        self._side_deg = math.degrees(math.atan2(touch_mm[0], touch_mm[1]))
        self._is_on_dome = self._shape.has_flat_base and stone.pose.axis[2] < 0
        self.spins: bool | None = None  # the first movement decides

    def release(self, ray: Ray) -> dict[str, float]:
        """The inputs of the release that the drag stands for, now that the pointer has come to this ray."""
        moved = (ray.direction - self._first) * self._radii_away
        right, down = float(moved @ self._right), float(moved @ np.cross(self._first, self._right))
        if self.spins is None:
            self.spins = abs(right) > abs(down)
        if self.spins:
            spin_rad_s = round(right * _SPIN_RAD_S_PER_RADIUS)
            return {"spin_rad_s": min(max(spin_rad_s, -_MOST_SPIN_RAD_S), _MOST_SPIN_RAD_S), "gap_mm": 0}
        tilt_deg = min(round(abs(down) * _TILT_DEG_PER_RADIUS), 89)
        # The axis leans towards the side that is pressed down, unless it points at the board.
        direction_deg = round(self._side_deg + 180 * ((down < 0) != self._is_on_dome)) % 360
        return {
            "tilt_deg": 180 - tilt_deg if self._is_on_dome else tilt_deg,
            "direction_deg": direction_deg,
            "gap_mm": 0,
            "spin_rad_s": 0,
        }
