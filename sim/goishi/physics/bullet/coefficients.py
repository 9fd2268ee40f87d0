"""Gives pybullet's bodies the coefficients that make each pair follow `contact_law`.

pybullet knows no pairs. It multiplies two bodies' friction, and their restitution, and it adds each one's
resistance times the other's friction. So the law of a pair has to be split between its two bodies.

On level ground, which includes a dish's bed, the stone's collider holds the whole law and the plane is
NEUTRAL. A stone's hull holds the square root of the law between two stones, and a static body holds the rest
of its own law.

But pybullet takes no resistance below 0, so that fails where the hull's part is already too much, as it is
against the board's side. There the stone gets a second hull, which is NEUTRAL.
"""

import math
from functools import lru_cache
from typing import NamedTuple

from goishi.equipment.contact import ContactLaw, contact_law
from goishi.equipment.materials import Material
from goishi.equipment.surfaces import Surface

_LEAST_FACTOR = 1e-3  # a body's factor of 0 would leave the other body no say


class Coefficients(NamedTuple):
    """One body's share of the law of its contacts."""

    friction: float
    restitution: float
    rolling_mm: float
    spinning_mm: float


# A body with these leaves the whole law to the other one.
NEUTRAL = Coefficients(friction=1.0, restitution=1.0, rolling_mm=0.0, spinning_mm=0.0)


def whole(law: ContactLaw) -> Coefficients:
    """Return the coefficients of a body that follows this law against a NEUTRAL one."""
    return Coefficients(law.friction, law.restitution, law.rolling_mm, law.spinning_mm)


def of_hull(material: Material) -> Coefficients:
    """Return the coefficients of a stone's hull: its share of the law between two stones alike."""
    law = contact_law(material, material)
    friction = max(math.sqrt(law.friction), _LEAST_FACTOR)
    restitution = max(math.sqrt(law.restitution), _LEAST_FACTOR)
    return Coefficients(friction, restitution, law.rolling_mm / friction / 2, law.spinning_mm / friction / 2)


@lru_cache(maxsize=256)
def needs_second_hull(material: Material, made_of: Material | Surface) -> bool:
    """Return whether a stone of this material must meet a static body with its second hull."""
    return min(_beyond_hull(material, made_of)) < 0


def of_static_body(material: Material, made_of: Material | Surface) -> Coefficients:
    """Return the coefficients of a static body that only stones of one material meet."""
    if needs_second_hull(material, made_of):
        return whole(contact_law(material, made_of))
    return _beyond_hull(material, made_of)


def _beyond_hull(material: Material, made_of: Material | Surface) -> Coefficients:
    """Return what a body must add to a hull's coefficients to give their law. A resistance may be below 0."""
    law = contact_law(material, made_of)
    hull = of_hull(material)
    friction = law.friction / hull.friction
    return Coefficients(
        friction=friction,
        restitution=law.restitution / hull.restitution,
        rolling_mm=(law.rolling_mm - hull.rolling_mm * friction) / hull.friction,
        spinning_mm=(law.spinning_mm - hull.spinning_mm * friction) / hull.friction,
    )
