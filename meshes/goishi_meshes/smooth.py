"""The biconvex stone whose rim joins its spherical caps with continuous curvature."""

import math
from functools import cached_property

import numpy as np

from goishi_meshes.biconvex import Biconvex
from goishi_meshes.profile import Conic, Piece
from goishi_meshes.shape import Cap, threshold

# The radius that the core is grown by gives this share of the band's height, and the conic the rest.
# With none, the tip would be four times as sharp as the torus; with all, it is the torus.
_GROWN_SHARE = 0.5
# A narrower band cannot be told from an edge, and its conic would be lost in rounding.
_SHARP_MM = 1e-4


class SmoothBiconvex(Biconvex):
    """The core's rim is the tip of a conic, whose radius of curvature rises until it is the cap's.

    Take any θ at which the caps end, with h the height and b the bevel. Then

        r  = (h − b) / (2·(1 − cos θ))     the cap ends at z = b/2
        r₂ = share·b / (2·cos θ)
        p / q³ = r − r₂                    the conic has the cap's curvature there,
        p·cos θ / q = (1 − share)·b/2      and its height,

    which gives q, and so p and e. The width falls from infinity at θ = 0 to h at cos θ = b/h, where the
    stone is a sphere, so some θ gives any width. Every radius is positive, so the stone is convex.
    """

    name = "smooth"

    @cached_property
    def bevel_radius_mm(self) -> float:
        return self._rim_from(self.bevel_tilt_rad).grown_mm if self.bevel_mm >= _SHARP_MM else 0.0

    @property
    def _rim(self) -> Piece:
        return self._rim_from(self.bevel_tilt_rad) if self.bevel_mm >= _SHARP_MM else super()._rim

    @cached_property
    def _cap(self) -> Cap:
        if self.bevel_mm < _SHARP_MM:
            return self._cap_with(0.0)

        def is_too_wide(tilt_rad: float) -> bool:
            rim = self._rim_from(tilt_rad)
            return rim.tip_rho_mm + rim.grown_mm > self.width_mm / 2

        tilt_rad = threshold(is_too_wide, math.acos(self.bevel_mm / self.height_mm))
        return Cap(self._cap_radius_to(tilt_rad), tilt_rad)

    def _cap_radius_to(self, tilt_rad: float) -> float:
        return (self.height_mm - self.bevel_mm) / (4 * math.sin(tilt_rad / 2) ** 2)

    def _rim_from(self, tilt_rad: float) -> Conic:
        radius, cosine = self._cap_radius_to(tilt_rad), math.cos(tilt_rad)
        grown = _GROWN_SHARE * self.bevel_mm / (2 * cosine)
        q2 = (1 - _GROWN_SHARE) * self.bevel_mm / (2 * (radius - grown) * cosine)
        eccentricity = math.sqrt(max(1 - q2, math.ulp(1.0))) / cosine
        rim = Conic(0.0, (radius - grown) * q2**1.5, eccentricity, grown, tilt_rad, math.pi - tilt_rad)
        return rim._replace(tip_rho_mm=radius * math.sin(tilt_rad) - float(rim.points(np.array(tilt_rad))[0]))
