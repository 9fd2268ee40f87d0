"""A kind of stone, and the laws of its contacts, as the compiled code takes them."""

import math
from typing import Any, NamedTuple

from goishi.core.pose import gravity_on_slope
from goishi.equipment.contact import BOUNCE_THRESHOLD_MM_S
from goishi.equipment.materials import MAX_ARM_MM
from goishi.equipment.stones import StoneKind
from goishi.physics.exact.compiler import inlined
from goishi.physics.exact.vectors import V
from goishi.physics.theory import small_wobble_rad_s
from goishi_meshes import mass_properties

STEP_RAD = 0.09


class Profile(NamedTuple):
    """A stone's surface, in mm from its centre of mass. `goishi_meshes.Shape` defines the terms."""

    cap_radius: float
    cap_offset: float
    cap_cosine: float  # of the tilt at which the cap ends
    flat_base: float  # 1 if it has one in place of the lower cap
    rim_radius: float
    rim_level: float
    bevel_radius: float
    tip_radius: float  # of the conic that rounds the core's rim, or 0
    eccentricity: float


class Inertia(NamedTuple):
    """A stone's moments of inertia per unit mass, in mm²."""

    diametral: float
    axial: float


class ContactLaw(NamedTuple):
    """How a stone and a surface act on each other. The resistances are lever arms, in mm."""

    friction: float
    restitution: float
    rolling: float
    rolling_growth: float  # for each rad/s of rolling
    spinning: float
    bounce_threshold: float  # a slower approach does not bounce


class Model(NamedTuple):
    """Everything that stays the same throughout a run."""

    profile: Profile
    inertia: Inertia
    law: ContactLaw
    gravity: V  # its z is negative
    wobble_rad_s: float  # the frequency of a small rocking
    step_rad: float  # how far the fastest oscillation may turn in one step


def model_of(kind: StoneKind, refinement: int = 1, slope_deg: float = 0.0) -> Model:
    """The solver's figures for a kind of stone. An int among them would make it compile afresh."""
    shape, material, mass = kind.shape, kind.material, mass_properties(kind.shape)
    tip_radius, eccentricity = shape.rim_conic
    return Model(
        profile=Profile(
            cap_radius=float(shape.cap_radius_mm),
            cap_offset=float(shape.cap_offset_mm),
            cap_cosine=math.cos(shape.bevel_tilt_rad),
            flat_base=float(shape.has_flat_base),
            rim_radius=float(shape.rim_radius_mm),
            rim_level=float(shape.equator_z_mm),
            bevel_radius=float(shape.bevel_radius_mm),
            tip_radius=float(tip_radius),
            eccentricity=float(eccentricity),
        ),
        inertia=Inertia(diametral=mass.diametral_gyration_mm2, axial=mass.axial_gyration_mm2),
        law=ContactLaw(
            friction=float(material.friction),
            restitution=float(material.restitution),
            rolling=float(material.rolling_mm),
            rolling_growth=float(material.rolling_mm_per_rad_s),
            spinning=float(material.spinning_mm),
            bounce_threshold=BOUNCE_THRESHOLD_MM_S,
        ),
        gravity=gravity_on_slope(slope_deg),
        wobble_rad_s=small_wobble_rad_s(shape),
        step_rad=STEP_RAD / refinement,
    )


@inlined
def rolling_arm(law: ContactLaw, rolling_rad_s: float) -> float:
    """The arm of rolling resistance at this speed, as `Material.rolling_arm_mm` defines it."""
    return law.rolling + min(law.rolling_growth * rolling_rad_s, max(MAX_ARM_MM - law.rolling, 0.0))


@inlined
def law_on(part: Any, stone: Any) -> ContactLaw:
    """The law between a part of the scenery and a stone, from their records."""
    extra_mm = part.extra_resistance * stone.friction
    resistances = stone.rolling + extra_mm, stone.rolling_growth, stone.spinning + extra_mm
    return ContactLaw(stone.friction, stone.restitution * part.bounce, *resistances, BOUNCE_THRESHOLD_MM_S)
