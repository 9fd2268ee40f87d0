"""The drops on which pybullet has been shown to agree with the exact solver.

`scripts/survey_solvers.py` tests these limits. Beyond them its first-order step feeds a fast spin and steers
a stone on its rim, and it finds only one point of a flat base at a time.
"""

import math

from goishi.equipment.stones import StoneKind
from goishi.physics.release import Release
from goishi_meshes import mass_properties

WIDTHS_MM = (18.0, 27.0)
HEIGHTS_PER_WIDTH = (0.2, 0.7)
LEAST_CAP_DEG = 24.0  # the tilt at which the cap ends
FRICTIONS = (0.3, 0.6)
MOST_RESTITUTION = 0.7
RESISTANCES_MM = (0.02, 0.08)
MOST_GAP_MM = 25.0
# A high rebound lands at any tilt, which can set a smooth rim or the edge of a base rolling.
MOST_REBOUND_MM = 6.0
MOST_SPIN_RAD_S = 5.0
# Of the lift that would stand the stone on its rim. A flat base must stay well clear of landing on it.
MOST_RISE, MOST_RISE_WITH_A_BASE = 1.15, 0.5
_LIVELY_RESTITUTION = 0.5  # those two limits allow for the later landings of a stone with up to this


def is_ordinary(kind: StoneKind, release: Release) -> bool:
    """Whether a stone of an everyday size and material is let go on its cap, too gently to tumble."""
    shape, material = kind.shape, kind.material
    cap_deg = math.degrees(shape.bevel_tilt_rad)
    tip_radius_mm, _ = shape.rim_conic
    most_rebound_mm = MOST_REBOUND_MM if shape.has_flat_base or tip_radius_mm else math.inf
    limits = [
        (shape.width_mm, WIDTHS_MM),
        (shape.height_mm / shape.width_mm, HEIGHTS_PER_WIDTH),
        (cap_deg, (LEAST_CAP_DEG, 90)),
        (min(release.tilt_deg, 180 - release.tilt_deg), (0, cap_deg)),
        (material.friction, FRICTIONS),
        (material.restitution, (0, MOST_RESTITUTION)),
        (material.tangential_restitution, (0, 0)),
        (material.rolling_mm, RESISTANCES_MM),
        (material.rolling_mm_per_rad_s, (0, 0)),
        (material.spinning_mm, RESISTANCES_MM),
        (release.gap_mm, (0, MOST_GAP_MM)),
        (material.restitution**2 * release.gap_mm, (0, most_rebound_mm)),
        (abs(release.spin_rad_s), (0, MOST_SPIN_RAD_S)),
        (_rise(kind, release), (0, MOST_RISE_WITH_A_BASE if shape.has_flat_base else MOST_RISE)),
    ]
    thrown = any(release.velocity_mm_s or ()) or any(release.angular_velocity_rad_s or ())
    on_base = shape.has_flat_base and release.tilt_deg < 90
    return not (thrown or on_base) and all(low <= value <= high for value, (low, high) in limits)


def _rise(kind: StoneKind, release: Release) -> float:
    """Roughly how far the swing lifts the centre, as a share of the way from lying flat to standing on edge.

    A stone that lands with its centre the lever a from the contact turns the share (1 + e)²·x/(1 + x)² of
    its fall's energy into spin, where x = a²/k², k is the radius of gyration and e the restitution.
    A lively stone gains more at its next two landings.
    """
    shape, tilt_rad = kind.shape, math.radians(release.tilt_deg)
    flat_mm = shape.level_height_mm(upright=release.tilt_deg < 90)
    x = (shape.cap_offset_mm * math.sin(tilt_rad)) ** 2 / mass_properties(shape).diametral_gyration_mm2
    share = (1 + kind.material.restitution) ** 2 * x / (1 + x) ** 2
    share *= max(_three_falls(kind.material.restitution) / _three_falls(_LIVELY_RESTITUTION), 1)
    lift_mm = max(shape.standing_height_mm(tilt_rad) - flat_mm, 0) + share * release.gap_mm
    return lift_mm / (shape.width_mm / 2 - flat_mm + 1e-9)


def _three_falls(restitution: float) -> float:
    """Return the total height of a bouncing stone's first three falls, over that of the first."""
    return 1 + restitution**2 + restitution**4
