"""Gives pybullet's bodies the coefficients that make each pair follow `contact_law`.

pybullet knows no pairs. It multiplies two bodies' friction, and their restitution, and it adds each one's
resistance times the other's friction. So the law of a pair has to be split between its two bodies.
"""

import math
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


GROUND = Coefficients(friction=1.0, restitution=1.0, rolling_mm=0.0, spinning_mm=0.0)


def of_ground_collider(law: ContactLaw) -> Coefficients:
    """Return the coefficients of the collider on which a stone stands: all of the law with GROUND."""
    return Coefficients(law.friction, law.restitution, law.rolling_mm, law.spinning_mm)


def of_hull(material: Material) -> Coefficients:
    """Return the coefficients of a stone's hull: half of the law between two stones of its material."""
    law = contact_law(material, material)
    friction = max(math.sqrt(law.friction), _LEAST_FACTOR)
    restitution = max(math.sqrt(law.restitution), _LEAST_FACTOR)
    return Coefficients(friction, restitution, law.rolling_mm / friction / 2, law.spinning_mm / friction / 2)


def of_fixture(material: Material, made_of: Material | Surface) -> Coefficients:
    """Return the coefficients of a fixture that only the hulls of stones of one material meet.

    pybullet takes no resistance below 0, so a pair's cannot be less than the hull's own part of it.
    """
    law, hull = contact_law(material, made_of), of_hull(material)
    friction = law.friction / hull.friction
    return Coefficients(
        friction=friction,
        restitution=law.restitution / hull.restitution,
        rolling_mm=max(law.rolling_mm - hull.rolling_mm * friction, 0.0) / hull.friction,
        spinning_mm=max(law.spinning_mm - hull.spinning_mm * friction, 0.0) / hull.friction,
    )
