"""A toss: a stone that is let go turned any way at all, with a random spin."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from goishi.core.pose import Vector
from goishi.physics.release import Release

MOST_SPIN_RAD_S = 30.0
# The keywords of a release that a toss draws, and that a user therefore cannot give as well.
DRAWN = ("tilt_deg", "direction_deg", "spin_rad_s", "angular_velocity_rad_s")


class Toss(NamedTuple):
    """The orientation and the spin that one toss gives a stone."""

    tilt_deg: float
    direction_deg: float
    yaw_rad: float  # about the stone's own axis
    angular_velocity_rad_s: Vector

    @classmethod
    def drawn(cls, seed: int) -> "Toss":
        """Return a seed's toss. Every orientation, axis of spin and speed up to the most is as likely."""
        random = np.random.default_rng([seed, 2])
        tilt_deg = math.degrees(math.acos(random.uniform(-1, 1)))
        direction_deg = random.uniform(0, 360)
        yaw_rad = random.uniform(0, 2 * math.pi)
        spin_axis = random.standard_normal(3)
        speed_rad_s = random.uniform(0, MOST_SPIN_RAD_S)
        x, y, z = (speed_rad_s * spin_axis / np.linalg.norm(spin_axis)).tolist()
        return cls(tilt_deg, direction_deg, yaw_rad, (x, y, z))

    def applied_to(self, release: Release) -> Release:
        """Return the release with this toss's tilt, direction and spin. Its gap and its velocity stay."""
        return replace(
            release,
            tilt_deg=self.tilt_deg,
            direction_deg=self.direction_deg,
            spin_rad_s=0.0,
            angular_velocity_rad_s=self.angular_velocity_rad_s,
        )
