"""How one stone is let go. The window, the experiments and the tests share this description."""

import math
from dataclasses import dataclass
from typing import Annotated

from goishi.core.pose import Motion, Pose, Vector, orientation
from goishi.core.quantities import Quantity, require_limits
from goishi.errors import InputError
from goishi_meshes import Shape

MAX_GAP_MM = 2000.0
MAX_SPEED_MM_S = 10_000.0
MAX_SPIN_RAD_S = 500.0


@dataclass(frozen=True)
class Release:
    """A stone's tilt, height and motion as it is let go. A value out of its limits raises InputError."""

    tilt_deg: Annotated[float, Quantity("The lean of its axis from the vertical.", (0, 180))] = 10.0
    direction_deg: Annotated[float, Quantity("Where its axis leans, clockwise from +y.", (-3600, 3600))] = 0.0
    gap_mm: Annotated[
        float, Quantity("How far it falls: from its lowest point to the board.", (0, MAX_GAP_MM))
    ] = 0.0
    spin_rad_s: Annotated[
        float, Quantity("Its spin about the vertical.", (-MAX_SPIN_RAD_S, MAX_SPIN_RAD_S))
    ] = 0.0
    velocity_mm_s: Annotated[
        Vector | None,
        Quantity("Its velocity.", (0, MAX_SPEED_MM_S), usual="rolling if in contact, else none", fixed=True),
    ] = None
    angular_velocity_rad_s: Annotated[
        Vector | None,
        Quantity("Its turning about any axis, instead of `spin_rad_s`.", (0, MAX_SPIN_RAD_S), fixed=True),
    ] = None

    def __post_init__(self) -> None:
        require_limits(self)
        if self.spin_rad_s and self.angular_velocity_rad_s is not None:
            raise InputError("give `spin_rad_s` or `angular_velocity_rad_s`, not both")

    def pose(self, shape: Shape, x_mm: float = 0.0, y_mm: float = 0.0, yaw_rad: float = 0.0) -> Pose:
        """Return the pose of a stone that is let go over a place, turned about its own axis by the yaw."""
        tilt = math.radians(self.tilt_deg)
        return Pose(
            (x_mm, y_mm, shape.standing_height_mm(tilt) + self.gap_mm),
            orientation(tilt, math.radians(self.direction_deg), yaw_rad),
        )

    def motion(self, shape: Shape) -> Motion:
        """Return the starting velocities. A stone in contact rolls, unless it was given a velocity."""
        spin = self.angular_velocity_rad_s or (0.0, 0.0, self.spin_rad_s)
        if self.velocity_mm_s is not None:
            return Motion(self.velocity_mm_s, spin)
        if self.gap_mm > 0:
            return Motion(angular_velocity_rad_s=spin)
        # Without slip, the centre's velocity is the lowest point's position crossed with the spin.
        x, y, z = self._lowest_point_mm(shape)
        p, q, r = spin
        return Motion((y * r - z * q, z * p - x * r, x * q - y * p), spin)

    def _lowest_point_mm(self, shape: Shape) -> Vector:
        """Return the lowest point, from the centre of mass. A level flat base touches at its middle."""
        tilt = math.radians(self.tilt_deg)
        direction = math.radians(self.direction_deg)
        rho, z = shape.outline_point_mm(math.pi - tilt)
        lever = rho * math.cos(tilt) + z * math.sin(tilt) if tilt else 0.0
        return lever * math.sin(direction), lever * math.cos(direction), -shape.standing_height_mm(tilt)
