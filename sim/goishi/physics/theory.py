"""Exact mechanics of a stone on its cap, where it is Routh's sphere."""

import math

from goishi.model.pose import GRAVITY_MM_S2
from goishi_meshes import Biconvex, mass_properties


def small_wobble_rad_s(shape: Biconvex) -> float:
    """ω₀, the frequency of a small rocking without slip.

    At the tilt θ the centre has risen by d·θ²/2, where d is the cap's offset, and the stone turns about
    its contact point, half its height h below the centre. With k the radius of gyration about a
    diameter, ω₀² = g·d / (k² + h²/4).
    """
    about_contact_mm2 = mass_properties(shape).diametral_gyration_mm2 + shape.height_mm**2 / 4
    return math.sqrt(GRAVITY_MM_S2 * shape.cap_offset_mm / about_contact_mm2)
