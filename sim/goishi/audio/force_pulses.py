"""Turns the solvers' impacts into pulses of force: how long each lasts, and what it sets ringing."""

from collections.abc import Iterator
from typing import NamedTuple

from goishi.audio import substances
from goishi.audio.hertz import contact_s
from goishi.audio.modes import Modes, dish_modes, slab_modes
from goishi.clips.clip import Impact
from goishi.core.pose import Vector
from goishi.equipment.contact import contact_law
from goishi.equipment.equipment import Equipment
from goishi.equipment.geometry import Hollow, Plane, RoundedBox
from goishi.equipment.scene import Scene, Solid
from goishi.equipment.surfaces import Struck

_PASSED_ON = 0.5  # the share of an impulse between stones that reaches what they lie on; an estimate


class ForcePulse(NamedTuple):
    """One pulse of force on a stone."""

    impact: Impact
    struck: Struck
    impulse_n_s: float
    contact_s: float
    mass_kg: float
    modes: Modes | None = None  # of the solid that it strikes, if that rings
    place_mm: Vector = (0.0, 0.0, 0.0)  # in the frame of those modes


def force_pulses_of(impact: Impact, equipment: Equipment) -> Iterator[ForcePulse]:
    """Yield an impact's pulse and, if that is on another stone, the one passed on to the solid under them.

    The other stone is taken to be of the same kind, and every contact to be on a cap.
    """
    if impact.struck is Struck.HAND:  # flesh stops a stone too slowly for it to click
        return
    material = impact.kind.material
    mass_kg = impact.kind.mass_g / 1000
    radius_m = impact.kind.shape.cap_radius_mm / 1000
    stone_pa = substances.STONE_PA[material.finish]
    impulse_n_s = impact.impulse_g_mm_s / 1e6
    solid = _struck_solid(impact, equipment)

    struck: Struck = impact.struck
    if struck is Struck.STONE:
        restitution = contact_law(material, material).restitution * impact.rebounds
        speed_m_s = impulse_n_s / (mass_kg / 2 * (1 + restitution))
        lasts_s = contact_s(mass_kg / 2, radius_m / 2, stone_pa / 2, speed_m_s)
        yield ForcePulse(impact, struck, impulse_n_s, lasts_s, mass_kg)
        struck = solid.surface.struck
        impulse_n_s *= _PASSED_ON

    restitution = contact_law(material, solid.surface).restitution * impact.rebounds
    speed_m_s = impulse_n_s / (mass_kg * (1 + restitution))
    cover = impact.surface if solid.name == "board" else None
    solid_pa = substances.COVER_PA.get(cover or "", substances.SOLID_PA[solid.surface.struck])
    lasts_s = contact_s(mass_kg, radius_m, 1 / (1 / stone_pa + 1 / solid_pa), speed_m_s)
    modes, place_mm = _ringing(solid, impact.place_mm, cover)
    yield ForcePulse(impact, struck, impulse_n_s, lasts_s, mass_kg, modes, place_mm)


def _struck_solid(impact: Impact, equipment: Equipment) -> Solid:
    """Return the nearest solid of the kind that an impact names, or of any kind if it names a stone."""
    solids = equipment.solids
    if impact.struck is not Struck.STONE:
        struck = Struck.BOARD if impact.struck is Struck.GRAIN else impact.struck
        solids = tuple([solid for solid in solids if solid.surface.struck is struck])
    return solids[0] if len(solids) == 1 else Scene(solids).nearest(impact.place_mm)


def _ringing(solid: Solid, place_mm: Vector, cover: str | None) -> tuple[Modes | None, Vector]:
    """Return a solid's modes, and a place of the world in their frame. A plane has no modes.

    A box rings as a slab, and so does a turned solid, as the box that holds it.
    """
    geometry = solid.geometry
    place_mm = solid.in_own_frame(place_mm)
    if isinstance(geometry, Plane):
        return None, place_mm
    if isinstance(geometry, Hollow):
        return dish_modes(geometry), place_mm
    if isinstance(geometry, RoundedBox):
        sides_m = [half / 500 for half in geometry.half_sides_mm]
    else:
        bottom_mm, top_mm = geometry.heights_mm
        sides_m = [geometry.radius_mm / 500, geometry.radius_mm / 500, (top_mm - bottom_mm) / 1000]
        place_mm = (place_mm[0], place_mm[1], place_mm[2] - (bottom_mm + top_mm) / 2)

    width_m, length_m, thickness_m = sides_m
    if not cover:  # the board is struck on its top, but any other slab bends across its thinnest side
        through = sides_m.index(min(sides_m))
        axes = [axis for axis in range(3) if axis != through] + [through]
        width_m, length_m, thickness_m = (sides_m[axis] for axis in axes)
        x, y, z = (place_mm[axis] for axis in axes)
        place_mm = x, y, z
    if cover == "glass":
        return slab_modes(width_m, length_m, substances.SHEET_M, substances.SHEET_GLASS), place_mm
    return slab_modes(width_m, length_m, thickness_m, substances.KAYA), place_mm
