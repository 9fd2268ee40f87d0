"""Exact results for a stone that rocks on its cap, and for one that stands on a slope.

On its cap a stone is Routh's sphere: a ball of radius r whose centre of mass is d from its centre.
"""

import math

import numpy as np

from goishi.core.pose import GRAVITY_MM_S2
from goishi_meshes import Shape, mass_properties

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)


def small_wobble_rad_s(shape: Shape) -> float:
    """Return ω₀, the angular frequency of a small rocking without slip.

    At the tilt θ the centre has risen by d·θ²/2, where d is the cap's offset, and the stone turns about
    its contact point, h = r − d below the centre of mass. With k the radius of gyration about a
    diameter, ω₀² = g·d / (k² + h²).
    """
    height_mm = shape.level_height_mm(upright=False)
    about_contact_mm2 = mass_properties(shape).diametral_gyration_mm2 + height_mm**2
    return math.sqrt(GRAVITY_MM_S2 * shape.cap_offset_mm / about_contact_mm2)


def rocking_period_s(shape: Shape, tilt_rad: float, diametral_mm2: float | None = None) -> float:
    """Return the period of a stone that rocks from this tilt, on its cap and without loss or slip.

    `diametral_mm2` replaces the shape's own k², the square of its radius of gyration about a diameter.
    Energy gives ½·(k² + r² + d² − 2·r·d·cos θ)·θ̇² = g·d·(cos θ − cos θ₀). With sin(θ/2) = sin(θ₀/2)·sin φ
    the quarter period becomes a smooth integral over φ from 0 to π/2.
    """
    r = shape.cap_radius_mm
    d = shape.cap_offset_mm
    k2 = diametral_mm2 or mass_properties(shape).diametral_gyration_mm2
    theta = 2 * np.arcsin(math.sin(tilt_rad / 2) * np.sin((_NODES + 1) * np.pi / 4))
    about_contact_mm2 = k2 + r * r + d * d - 2 * r * d * np.cos(theta)
    integrand_s = np.sqrt(about_contact_mm2 / (GRAVITY_MM_S2 * d)) / np.cos(theta / 2)
    return float(np.pi * _WEIGHTS @ integrand_s)


def resting_tilt_rad(shape: Shape, slope_rad: float) -> float:
    """Return the tilt, from a leaning board's normal, at which a stone on its cap is balanced.

    On the slope α the cap's centre is r·sin α downhill of the contact, and an axis that leans by φ from
    the vertical brings the centre of mass back by d·sin φ.
    """
    return math.asin(shape.cap_radius_mm * math.sin(slope_rad) / shape.cap_offset_mm) - slope_rad


def rolling_slope_rad(shape: Shape, rolling_mm: float) -> tuple[float, float]:
    """Return the steepest slope on which a stone that cannot slide can stand, and its tilt there.

    At the tilt θ the centre stands h(θ) high, and h'(θ) uphill of the contact. With the arm b of rolling
    resistance, the stone is held while tan α ≤ (h' + b) / h.
    """
    tilts = np.linspace(0, math.pi / 2, 2001)
    heights_mm = shape.supports_mm(np.cos(tilts))
    slopes = np.arctan((np.gradient(heights_mm, tilts) + rolling_mm) / heights_mm)
    return float(slopes.max()), float(tilts[slopes.argmax()])
