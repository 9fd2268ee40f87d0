"""What every stone's shape has: a spherical cap on top, and a rim that is rounded to some radius."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from goishi_meshes.errors import ShapeError
from goishi_meshes.profile import Array, Conic, Piece

MIN_WIDTH_MM = 5.0
MAX_WIDTH_MM = 200.0
MIN_HEIGHT_PER_WIDTH = 0.1


class Cap(NamedTuple):
    radius_mm: float
    tilt_rad: float


@dataclass(frozen=True, init=False)
class Shape(ABC):
    """A convex stone as a caliper reads it. Its axis is z, and the origin is its centre of mass.

    With no bevel given, it has its kind's `usual_bevel_mm`. Measures that no such stone can have raise
    ShapeError.
    """

    name: ClassVar[str]
    has_flat_base: ClassVar[bool] = False

    width_mm: float
    height_mm: float
    bevel_mm: float  # the height of the rim's band

    def __init__(self, width_mm: float, height_mm: float, bevel_mm: float | None = None) -> None:
        width, height = width_mm, height_mm
        for name, value in (("width", width), ("height", height)):
            if not (math.isfinite(value) and value > 0):
                raise ShapeError(f"the {name} must be a positive number of millimetres, not {value:.15g}")
        if not MIN_WIDTH_MM <= width <= MAX_WIDTH_MM:
            raise ShapeError(f"the width must be {MIN_WIDTH_MM:g} to {MAX_WIDTH_MM:g} mm, not {width:.15g}")
        if height >= width:
            raise ShapeError(f"the height ({height:.15g} mm) must be less than the width ({width:.15g} mm)")
        if height < MIN_HEIGHT_PER_WIDTH * width:
            raise ShapeError(
                f"the height ({height:.15g} mm) must be at least a tenth of the width ({width:.15g} mm)"
            )
        bevel = self.usual_bevel_mm(width, height) if bevel_mm is None else bevel_mm
        if not bevel >= 0:
            raise ShapeError(f"the bevel must be 0 mm or more, not {bevel:.15g}")
        if bevel >= height:
            raise ShapeError(f"the bevel ({bevel:.15g} mm) must be less than the height ({height:.15g} mm)")
        vars(self).update(width_mm=width, height_mm=height, bevel_mm=bevel)

    @staticmethod
    @abstractmethod
    def usual_bevel_mm(width_mm: float, height_mm: float) -> float:
        """The bevel that a real stone of this kind and these measures has."""

    @property
    @abstractmethod
    def _cap(self) -> Cap: ...

    @property
    @abstractmethod
    def bevel_radius_mm(self) -> float:
        """The rim's rounding, r₂. The stone is a sharper core, grown by this in every direction."""

    @property
    @abstractmethod
    def profile(self) -> tuple[Piece, ...]:
        """The outline from the top pole downwards. A flat base joins its end to the axis."""

    @property
    def rest_height_mm(self) -> float:
        """The height of the centre of mass when the stone lies the right way up."""
        return self.height_mm / 2

    @property
    def equator_z_mm(self) -> float:
        """The z at which the stone is widest. A sphere of its width about that level's centre holds it."""
        return 0.0

    @cached_property
    def cap_radius_mm(self) -> float:
        """r, the radius of a cap's sphere."""
        return self._cap.radius_mm

    @cached_property
    def cap_offset_mm(self) -> float:
        """d, the distance from the centre of mass to the centre of a cap's sphere."""
        return self.cap_radius_mm - self.level_height_mm(upright=False)

    @cached_property
    def bevel_tilt_rad(self) -> float:
        """θ_b, the tilt at which a stone on a flat surface rolls from its cap on to its rim."""
        return self._cap.tilt_rad

    @cached_property
    def rim_radius_mm(self) -> float:
        """r₁, the radius of the core."""
        return self.width_mm / 2 - self.bevel_radius_mm

    @property
    def rim_conic(self) -> tuple[float, float]:
        """The tip's radius and the eccentricity of the core's rim. A torus's core has a sharp one."""
        rim = self.profile[1]
        return (rim.tip_radius_mm, rim.eccentricity) if isinstance(rim, Conic) else (0.0, 0.0)

    def outline_mm(self, angles: Array) -> tuple[Array, Array]:
        """The distance from the axis, and the height, at which the normal has each angle from +z."""
        rho, z = self.profile[0].points(angles)
        for piece in self.profile[1:]:
            rho, z = np.where(angles > piece.start_rad, piece.points(angles), (rho, z))
        return rho, z

    def outline_point_mm(self, angle: float) -> tuple[float, float]:
        """Return `outline_mm` for one angle, which needs only one piece of the profile and is quicker."""
        passed = [piece for piece in self.profile[1:] if angle > piece.start_rad]
        rho, z = (passed[-1] if passed else self.profile[0]).points(np.array(angle))
        return float(rho), float(z)

    def supports_mm(self, cosines: Array) -> Array:
        """How far the stone reaches in each direction, given by the cosine of its angle from +z."""
        sines = np.sqrt(np.maximum(1 - cosines**2, 0))
        supports = self.profile[0].supports_mm(cosines, sines)
        for piece in self.profile[1:]:
            on_piece = cosines < math.cos(piece.start_rad)
            supports = np.where(on_piece, piece.supports_mm(cosines, sines), supports)
        return supports

    def level_height_mm(self, upright: bool) -> float:
        """The height of the centre of mass when the stone lies level, on its underside or on its top."""
        return self.rest_height_mm if upright else self.height_mm - self.rest_height_mm

    def standing_height_mm(self, tilt_rad: float) -> float:
        """The height of the centre of mass when the stone touches a flat surface at a tilt of 0 to π."""
        # This is `supports_mm` for one direction, which needs only one piece and is ten times as quick.
        cosine: Any = -math.cos(tilt_rad)
        sine: Any = math.sqrt(1 - cosine * cosine)
        passed = [piece for piece in self.profile[1:] if cosine < math.cos(piece.start_rad)]
        return float((passed[-1] if passed else self.profile[0]).supports_mm(cosine, sine))


def threshold(is_below: Callable[[float], bool], high: float) -> float:
    """The value from 0 to `high` at which the answer turns to no, by bisection."""
    low = 0.0
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if is_below(middle) else (low, middle)
    return low


def lens_cap(rim_radius_mm: float, height_mm: float, grown_mm: float) -> Cap:
    """The cap that rises by c from a rim of radius a. Its centre lies (a² − c²) / 2c below the rim."""
    depth_mm = (rim_radius_mm**2 - height_mm**2) / (2 * height_mm)
    return Cap(depth_mm + height_mm + grown_mm, math.atan2(rim_radius_mm, depth_mm))
