"""One kind of stone on one level surface, as the compiled code for a lone stone takes them."""

import math
from typing import NamedTuple

from goishi.core.pose import gravity_on_slope
from goishi.equipment.contact import ContactLaw, contact_law
from goishi.equipment.stones import StoneKind
from goishi.equipment.surfaces import BOARD_WOOD
from goishi.physics.exact.geometry import Profile
from goishi.physics.exact.lanes import Vector
from goishi.physics.exact.vectors import Quaternion
from goishi.physics.theory import small_wobble_rad_s
from goishi_meshes import mass_properties

STEP_RAD = 0.09  # how far the fastest oscillation may turn in one step, unless that is refined
SLIP_MM_S = 0.02  # a slower slip counts as stopped
TURN_RAD_S = 2e-4  # a slower rolling or spinning counts as stopped
HOLD_PER_S = 500.0  # the rate at which what is left of either then dies away
CONTACT_MM = 1e-6  # with a smaller gap the stone is in contact

LoneState = tuple[Vector, Quaternion, Vector, Vector]  # position, quaternion, velocity and angular velocity


class Inertia(NamedTuple):
    """A stone's moments of inertia per unit mass, in mm²."""

    diametral: float
    axial: float


class LoneModel(NamedTuple):
    """Everything that stays the same while a stone moves alone."""

    profile: Profile
    inertia: Inertia
    law: ContactLaw
    gravity: Vector  # its z is negative
    wobble_rad_s: float  # the frequency of a small rocking
    step_rad: float  # how far the fastest oscillation may turn in one step


def lone_model_of(kind: StoneKind, refinement: int = 1, slope_deg: float = 0.0) -> LoneModel:
    """Return the model of a kind of stone on the board. An int in it would make the solver compile afresh."""
    shape = kind.shape
    mass = mass_properties(shape)
    tip_radius, eccentricity = shape.rim_conic
    return LoneModel(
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
        law=contact_law(kind.material, BOARD_WOOD),
        gravity=gravity_on_slope(slope_deg),
        wobble_rad_s=small_wobble_rad_s(shape),
        step_rad=STEP_RAD / refinement,
    )
