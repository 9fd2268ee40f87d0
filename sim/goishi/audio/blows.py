"""What the solvers' impacts are to the ear: how long each lasts, and what it sets ringing."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from goishi.audio import substances
from goishi.audio.hertz import contact_s
from goishi.audio.modes import Modes, dish_modes, slab_modes
from goishi.clips.clip import Impact
from goishi.equipment.contact import contact_law
from goishi.equipment.equipment import Equipment
from goishi.equipment.surfaces import Struck

_PASSED_ON = 0.5  # the share of a blow between stones that reaches what they lie on; an estimate


class Blow(NamedTuple):
    """One pulse of force on a stone."""

    impact: Impact
    struck: Struck
    impulse_n_s: float
    contact_s: float
    mass_kg: float
    modes: Modes | None = None


def blows_of(impact: Impact, equipment: Equipment) -> Iterator[Blow]:
    """An impact's blow and, if that is on another stone, the one that this passes on to the scenery.

    The other stone is taken to be of the same kind, and every contact to be on a cap.
    """
    kind, impulse_n_s, struck = impact.kind, impact.impulse_g_mm_s / 1e6, impact.struck
    mass_kg, radius_m = kind.mass_g / 1000, kind.shape.cap_radius_mm / 1000
    stone_pa = substances.STONE_PA[kind.material.finish]
    if struck is Struck.STONE:
        speed_m_s = impulse_n_s / (
            mass_kg / 2 * (1 + contact_law(kind.material, kind.material).restitution * impact.rebounds)
        )
        lasts_s = contact_s(mass_kg / 2, radius_m / 2, stone_pa / 2, speed_m_s)
        yield Blow(impact, struck, impulse_n_s, lasts_s, mass_kg)
        struck, impulse_n_s = _scenery_under(impact, equipment), _PASSED_ON * impulse_n_s
    struck_pa, modes = _struck_body(struck, impact, equipment)
    speed_m_s = impulse_n_s / (mass_kg * (1 + kind.material.restitution * impact.rebounds))
    lasts_s = contact_s(mass_kg, radius_m, 1 / (1 / stone_pa + 1 / struck_pa), speed_m_s)
    yield Blow(impact, struck, impulse_n_s, lasts_s, mass_kg, modes)


def _scenery_under(impact: Impact, equipment: Equipment) -> Struck:
    x, y, z = impact.place_mm
    if z > 0 and equipment.goban.covers(x, y):
        return Struck.BOARD
    in_dish = any(dish.from_axis_mm(impact.place_mm) < dish.radius_mm for dish in equipment.dishes)
    return Struck.DISH if in_dish else Struck.FLOOR


def _struck_body(struck: Struck, impact: Impact, equipment: Equipment) -> tuple[float, Modes | None]:
    """The modulus of indentation of a part of the scenery, and its modes. The floor has none."""
    if struck is Struck.FLOOR:
        return substances.MAT_PA, None
    if struck is Struck.DISH:
        nearest = min(equipment.dishes, key=lambda dish: math.dist(dish.base_mm, impact.place_mm))
        return substances.DISH_PA, dish_modes(nearest)
    half_x, half_y = equipment.goban.half_outline_mm
    thickness_m, solid = equipment.goban.thickness_mm / 1000, substances.KAYA
    if impact.surface == "glass":
        thickness_m, solid = substances.SHEET_M, substances.SHEET_GLASS
    modes = slab_modes(half_x / 500, half_y / 500, thickness_m, solid)
    return substances.COVER_PA.get(impact.surface, substances.KAYA_PA), modes
