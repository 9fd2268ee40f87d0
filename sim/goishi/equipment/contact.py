"""The law of contact for any pair. No solver holds a coefficient of its own: each asks `contact_law`."""

import math
from functools import lru_cache
from typing import NamedTuple

from goishi.equipment.materials import MAX_ARM_MM, Material
from goishi.equipment.surfaces import Surface

# A slower impact does not bounce.
BOUNCE_THRESHOLD_MM_S = 10.0


class ContactLaw(NamedTuple):
    """How two bodies act on each other where they touch.

    The resistances are lever arms: the torque against rolling or spinning is the arm times the normal force.
    """

    friction: float
    restitution: float
    tangential_restitution: float  # the share of the slip that an impact reverses, if it grips
    rolling_mm: float
    rolling_mm_per_rad_s: float  # how the rolling arm grows with the speed of rolling,
    most_rolling_mm: float  # up to this
    spinning_mm: float
    bounce_threshold_mm_s: float


@lru_cache(maxsize=1024)
def contact_law(material: Material, other: Material | Surface) -> ContactLaw:
    """Return the law between a stone of this material, and another stone's material or a solid's surface.

    Every field is a float, since an int would make the exact solver compile afresh.
    """
    if isinstance(other, Material):
        return _between_stones(material, other)
    # A material's figures are those against the board. A surface says how it differs from the board.
    extra_mm = other.extra_resistance_mm * material.friction
    return ContactLaw(
        friction=float(material.friction * other.friction_share),
        restitution=float(material.restitution * other.restitution_share),
        tangential_restitution=float(material.tangential_restitution),
        rolling_mm=float(material.rolling_mm + extra_mm),
        rolling_mm_per_rad_s=float(material.rolling_mm_per_rad_s),
        most_rolling_mm=max(MAX_ARM_MM, material.rolling_mm + extra_mm),
        spinning_mm=float(material.spinning_mm + extra_mm),
        bounce_threshold_mm_s=BOUNCE_THRESHOLD_MM_S,
    )


def rolling_arm_mm(law: ContactLaw, rolling_rad_s: float) -> float:
    """Return the arm of rolling resistance at this speed of rolling."""
    return min(law.rolling_mm + law.rolling_mm_per_rad_s * rolling_rad_s, law.most_rolling_mm)


def _between_stones(first: Material, second: Material) -> ContactLaw:
    """Return the law between two stones. Two materials combine by the geometric mean of each figure."""
    return ContactLaw(
        friction=math.sqrt(first.stone_friction * second.stone_friction),
        restitution=math.sqrt(first.stone_restitution * second.stone_restitution),
        tangential_restitution=math.sqrt(
            first.stone_tangential_restitution * second.stone_tangential_restitution
        ),
        rolling_mm=math.sqrt(first.stone_rolling_mm * second.stone_rolling_mm),
        rolling_mm_per_rad_s=0.0,
        most_rolling_mm=MAX_ARM_MM,
        spinning_mm=math.sqrt(first.stone_spinning_mm * second.stone_spinning_mm),
        bounce_threshold_mm_s=BOUNCE_THRESHOLD_MM_S,
    )
