"""The biconvex stone: two spherical caps and a torus tangent to both.

The construction is Glenn Fiedler's ("Shape of The Go Stone", gafferongames.com).
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi_meshes.errors import ShapeError

MIN_WIDTH_MM = 5.0
MAX_WIDTH_MM = 200.0
MIN_HEIGHT_PER_WIDTH = 0.1
MIN_BEVEL_MM = 0.05


class Arc(NamedTuple):
    """A circular piece of the profile, between two angles of its normal from the +z axis."""

    centre_rho_mm: float
    centre_z_mm: float
    radius_mm: float
    start_rad: float
    end_rad: float

    def points(self, angles: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The distance from the axis, and the height, at each angle."""
        return (
            self.centre_rho_mm + self.radius_mm * np.sin(angles),
            self.centre_z_mm + self.radius_mm * np.cos(angles),
        )


@dataclass(frozen=True)
class Biconvex:
    """A stone as a caliper reads it, centred on the origin with its axis along z."""

    width_mm: float
    height_mm: float
    bevel_mm: float = 1.5

    def __post_init__(self) -> None:
        width, height, bevel = self.width_mm, self.height_mm, self.bevel_mm
        for name, value in (("width", width), ("height", height), ("bevel", bevel)):
            if not (math.isfinite(value) and value > 0):
                raise ShapeError(f"the {name} must be a positive number of millimetres, not {value:g}")
        if not MIN_WIDTH_MM <= width <= MAX_WIDTH_MM:
            raise ShapeError(f"the width must be {MIN_WIDTH_MM:g} to {MAX_WIDTH_MM:g} mm, not {width:g}")
        if height >= width:
            raise ShapeError(f"the height ({height:g} mm) must be less than the width ({width:g} mm)")
        if height < MIN_HEIGHT_PER_WIDTH * width:
            raise ShapeError(
                f"the height ({height:g} mm) must be at least a tenth of the width ({width:g} mm)"
            )
        if bevel >= height:
            raise ShapeError(f"the bevel ({bevel:g} mm) must be less than the height ({height:g} mm)")
        if bevel < MIN_BEVEL_MM:
            raise ShapeError(f"the bevel must be at least {MIN_BEVEL_MM:g} mm, not {bevel:g}")

    @cached_property
    def bevel_radius_mm(self) -> float:
        """r₂, the radius of the torus's tube.

        The stone is a sharp lens grown by r₂ in every direction. That lens has the rim radius
        a = width/2 − r₂ and the half height c = height/2 − r₂, so its caps meet the rim with a normal
        at θ_b from the axis, where cos θ_b = (a² − c²) / (a² + c²). The tube spans the same normals,
        which makes the bevel 2·r₂·cos θ_b high. That rises with r₂, so bisection finds it.
        """
        low, high = 0.0, self.height_mm / 2
        for _ in range(60):
            radius = (low + high) / 2
            a, c = self.width_mm / 2 - radius, self.height_mm / 2 - radius
            if 2 * radius * (a * a - c * c) / (a * a + c * c) < self.bevel_mm:
                low = radius
            else:
                high = radius
        return low

    @cached_property
    def rim_radius_mm(self) -> float:
        """r₁, the radius of the circle that the torus's tube follows."""
        return self.width_mm / 2 - self.bevel_radius_mm

    @cached_property
    def cap_offset_mm(self) -> float:
        """d, from the stone's centre to the centre of a cap's sphere: (d + c)² = d² + a²."""
        a, c = self.rim_radius_mm, self.height_mm / 2 - self.bevel_radius_mm
        return (a * a - c * c) / (2 * c)

    @cached_property
    def cap_radius_mm(self) -> float:
        """r, the radius of a cap's sphere."""
        return self.cap_offset_mm + self.height_mm / 2

    @cached_property
    def bevel_tilt_rad(self) -> float:
        """θ_b, the tilt at which a stone on a flat surface rolls from its cap on to its bevel."""
        return math.atan2(self.rim_radius_mm, self.cap_offset_mm)

    @property
    def upper_profile(self) -> tuple[Arc, ...]:
        """The outline from the top pole to the equator. The lower half mirrors it."""
        return (
            Arc(0.0, -self.cap_offset_mm, self.cap_radius_mm, 0.0, self.bevel_tilt_rad),
            Arc(self.rim_radius_mm, 0.0, self.bevel_radius_mm, self.bevel_tilt_rad, math.pi / 2),
        )

    def supports_mm(self, cosines: NDArray[np.float64]) -> NDArray[np.float64]:
        """How far the stone reaches in each direction, given by the cosine of its angle from the axis."""
        cosines = np.minimum(np.abs(cosines), 1)
        return np.where(
            cosines >= math.cos(self.bevel_tilt_rad),
            self.cap_radius_mm - self.cap_offset_mm * cosines,
            self.bevel_radius_mm + self.rim_radius_mm * np.sqrt(1 - cosines**2),
        )

    def standing_height_mm(self, tilt_rad: float) -> float:
        """Of the centre, when the stone touches a flat surface at this tilt."""
        return float(self.supports_mm(np.array(math.cos(tilt_rad))))
