"""The figures of contact of Goishi 0.1 and 0.2, with which their saved games and their sweeps go on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec

from goishi.equipment.materials import DEFAULT_MATERIALS, MATERIALS, Finish, Material
from goishi.equipment.surfaces import DISH_WOOD, SURFACES, BoardSurface

EARLIER_DISH_WOOD = DISH_WOOD._replace(restitution_share=0.7)

_RESTITUTIONS = {Finish.SLATE: 0.45, Finish.CLAMSHELL: 0.5, Finish.GLASS: 0.55, Finish.MELAMINE: 0.5}
_SURFACES = {
    SURFACES["glass"]: BoardSurface("glass", 0.3, 0.75, 0.01, 0.0, 0.02),
    SURFACES["cloth"]: BoardSurface("cloth", 0.55, 0.25, 0.25, 0.0, 0.5),
}


def _fixed_figures(material: Material) -> dict[str, Any]:
    """Return the figures that those releases neither stored nor let a user set, by their fields' names."""
    return {
        "tangential_restitution": 0.0,
        "stone_friction": min(material.friction, 0.25),
        "stone_restitution": 0.6,
        "stone_tangential_restitution": 0.0,
        "stone_rolling_mm": 0.04,
        "stone_spinning_mm": 0.04,
    }


def with_earlier_figures(material: Material) -> Material:
    """Return a material with the tangential restitution and the figures between stones of those releases."""
    return replace(material, **_fixed_figures(material))


EARLIER_MATERIALS = {
    color: with_earlier_figures(replace(material, restitution=_RESTITUTIONS[material.finish]))
    for color, material in DEFAULT_MATERIALS.items()
}


def saved_material(fields: Mapping[str, Any]) -> Material:
    """Return the material whose fields a game or a sweep stored, under any release.

    Raises msgspec.ValidationError if they are damaged.
    """
    material = msgspec.convert(fields, Material)
    return material if "stone_restitution" in fields else with_earlier_figures(material)


def earlier_meanings(named: Material | BoardSurface) -> list[Material | BoardSurface]:
    """Return what the name or the file that gives this material or surface today may have given then.

    A material can have two meanings: its file may state today's usual restitution, or leave it out.
    """
    if isinstance(named, BoardSurface):
        return [_SURFACES.get(named, named)]
    base = MATERIALS[named.finish]
    fixed = _fixed_figures(named)
    material = replace(
        named, **{key: fixed[key] for key in fixed if getattr(named, key) == getattr(base, key)}
    )
    if named.restitution != base.restitution:
        return [material]
    return [material, replace(material, restitution=_RESTITUTIONS[named.finish])]
