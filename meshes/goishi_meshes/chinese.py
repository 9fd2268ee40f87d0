"""The Chinese stone: a spherical dome on a flat base, and a torus tangent to both."""

import math
from functools import cached_property

from goishi_meshes.errors import ShapeError
from goishi_meshes.mass import slices
from goishi_meshes.profile import Arc, Piece
from goishi_meshes.shape import Cap, Shape, lens_cap, threshold


class Chinese(Shape):
    name = "chinese"
    has_flat_base = True

    def __init__(self, width_mm: float, height_mm: float, bevel_mm: float | None = None) -> None:
        super().__init__(width_mm, height_mm, bevel_mm)
        if self.height_mm >= (most := self.width_mm / 2 + self.bevel_mm):
            raise ShapeError(
                f"a Chinese stone's height ({self.height_mm:.15g} mm) must be less than half its width "
                f"plus its bevel ({most:g} mm), or its dome would overhang"
            )

    @staticmethod
    def usual_bevel_mm(width_mm: float, height_mm: float) -> float:
        """An estimate of the bevel, since no Chinese stone was measured."""
        return 1.5

    @cached_property
    def bevel_radius_mm(self) -> float:
        """The torus's tube, r₂. It turns from the dome's normal to the base's: r₂·(1 + cos θ_b) high."""
        return threshold(
            lambda radius: radius * (1 + math.cos(self._cap_with(radius).tilt_rad)) < self.bevel_mm,
            self.height_mm / 2 - 1e-12,
        )

    @cached_property
    def rest_height_mm(self) -> float:
        volumes, _, heights = slices(self._profile_on(0.0))
        return float(volumes @ heights / volumes.sum())

    @cached_property
    def equator_z_mm(self) -> float:
        return self.bevel_radius_mm - self.rest_height_mm

    @cached_property
    def profile(self) -> tuple[Piece, ...]:
        return self._profile_on(-self.rest_height_mm)

    def _profile_on(self, base_z_mm: float) -> tuple[Piece, ...]:
        radius, tube, tilt = self.cap_radius_mm, self.bevel_radius_mm, self.bevel_tilt_rad
        return (
            Arc(0.0, base_z_mm + self.height_mm - radius, radius, 0.0, tilt),
            Arc(self.rim_radius_mm, base_z_mm + tube, tube, tilt, math.pi),
        )

    @property
    def _cap(self) -> Cap:
        return self._cap_with(self.bevel_radius_mm)

    def _cap_with(self, radius_mm: float) -> Cap:
        return lens_cap(self.width_mm / 2 - radius_mm, self.height_mm - 2 * radius_mm, radius_mm)
