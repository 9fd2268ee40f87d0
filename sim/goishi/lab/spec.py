"""The specification of a drop: every parameter, under the one keyword that all the interfaces share.

The options and their help, a sweep's axes and columns, experiment files, `serve`, the library's keywords and
the plots' labels all follow from PARAMETERS. To add a parameter, add an annotated field to whichever of the
four classes uses it. `core/quantities.py` says how.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from goishi.core.quantities import Quantity, fields_for, idle_option, quantities_of, refuse_idle
from goishi.equipment.materials import Material
from goishi.equipment.stones import StoneKind, StoneSpec
from goishi.equipment.surfaces import KAYA, SURFACES, BoardSurface
from goishi.errors import InputError
from goishi.lab.drop import TOSSED, Drop
from goishi.lab.toss import DRAWN
from goishi.physics.release import Release
from goishi_meshes import ShapeError

_OWN = "the material's"
OTHER_STONES = "a drop with `neighbours`, or a pour of several stones"


class Contact(NamedTuple):
    """How the stone meets the board and other stones, wherever that is not to be as its material says."""

    surface: Annotated[
        BoardSurface | None,
        Quantity(f"What it lands on: {', '.join(SURFACES)}, or a TOML file.", usual=KAYA.name),
    ] = None
    friction: Annotated[float | None, Quantity("Against the board.", usual=_OWN)] = None
    restitution: Annotated[float | None, Quantity("Of a bounce on the board, 0 to 1.", usual=_OWN)] = None
    rolling_mm: Annotated[
        float | None,
        Quantity(
            "The lever arm of rolling resistance.",
            usual=_OWN,
            title="Rolling resistance",
            option="rolling_mm",
        ),
    ] = None
    rolling_mm_per_rad_s: Annotated[
        float | None,
        Quantity(
            "How that arm grows with the speed of rolling.",
            usual=_OWN,
            title="Growth of rolling resistance",
            option="rolling_mm_per_rad_s",
        ),
    ] = None
    spinning_mm: Annotated[
        float | None,
        Quantity(
            "The lever arm of resistance to spin.",
            usual=_OWN,
            title="Spinning resistance",
            option="spinning_mm",
        ),
    ] = None
    tangential_restitution: Annotated[
        float | None,
        Quantity(
            "The share of its slip that a bounce on the board reverses, if it grips; 0 to 1.", usual=_OWN
        ),
    ] = None
    stone_friction: Annotated[
        float | None, Quantity("Between two stones.", usual=_OWN, needs=(OTHER_STONES,))
    ] = None
    stone_restitution: Annotated[
        float | None, Quantity("Of a blow between two stones, 0 to 1.", usual=_OWN, needs=(OTHER_STONES,))
    ] = None
    stone_tangential_restitution: Annotated[
        float | None,
        Quantity(
            "The share of their slip that such a blow reverses, 0 to 1.", usual=_OWN, needs=(OTHER_STONES,)
        ),
    ] = None
    stone_rolling_mm: Annotated[
        float | None,
        Quantity(
            "The lever arm of rolling resistance between two stones.",
            usual=_OWN,
            needs=(OTHER_STONES,),
            title="Stone rolling resistance",
            option="stone_rolling_mm",
        ),
    ] = None
    stone_spinning_mm: Annotated[
        float | None,
        Quantity(
            "The lever arm of resistance to spin between two stones.",
            usual=_OWN,
            needs=(OTHER_STONES,),
            title="Stone spinning resistance",
            option="stone_spinning_mm",
        ),
    ] = None
    lossless: Annotated[
        bool, Quantity("Friction 1 on the board, and no losses. Needs `duration_s`.", fixed=True)
    ] = False

    def applied_to(self, material: Material) -> Material:
        """The material on this surface, with these figures in place of its own."""
        figures: dict[str, Any] = {name: value for name, value in self._asdict().items() if value is not None}
        material = (self.surface or KAYA).under(material)
        figures.pop("surface", None)
        if not figures.pop("lossless"):
            return replace(material, **figures)
        if figures:
            raise InputError(f"`lossless` sets `{next(iter(figures))}` itself")
        return material.lossless()


PARAMETERS = {
    name: parameter
    for owner in (StoneSpec, Release, Contact, Drop)
    for name, parameter in quantities_of(owner).items()
}


def make_drop(values: Mapping[str, Any]) -> Drop:
    """Return the drop that has these typed values, by keyword. Raises InputError if there can be none."""
    stone = StoneSpec(**fields_for(StoneSpec, values))
    contact = Contact(**fields_for(Contact, values))
    release = Release(**fields_for(Release, values))
    reported: dict[str, Any] = {"size": stone.size_number, "surface": str(contact.surface or KAYA)}
    drop = Drop(kind_of(stone, contact), release, **fields_for(Drop, values), **reported)
    for name in DRAWN if drop.toss else ():
        if values.get(name) not in (None, PARAMETERS[name].default):
            raise InputError(f"`toss` draws `{name}` itself")
    if contact.lossless and (release.gap_mm or drop.duration_s is None):
        raise InputError(
            "`lossless` needs `gap_mm` 0 and a `duration_s`, since the stone never comes to rest"
        )
    return drop


def refuse_idle_inputs(values: Mapping[str, Any]) -> None:
    """Raise InputError if one of a drop's typed values needs neighbours or a toss, and the drop has none."""
    needs = {OTHER_STONES: values.get("neighbours"), TOSSED: values.get("toss")}
    refuse_idle(values, PARAMETERS, [need for need, is_met in needs.items() if is_met])
    usual_mm = PARAMETERS["clearance_mm"].default
    if values.get("clearance_mm", usual_mm) != usual_mm and not values.get("neighbours"):
        raise idle_option("clearance_mm", "a drop with `neighbours`")


@lru_cache(maxsize=256)  # a shape works out its geometry once, and a sweep's trials share a few shapes
def kind_of(stone: StoneSpec, contact: Contact = Contact()) -> StoneKind:  # noqa: B008
    """The stone, with the contact's figures in its material. Raises InputError if there can be none."""
    try:
        kind = stone.kind()
    except ShapeError as error:
        raise InputError(str(error)) from error
    return replace(kind, material=contact.applied_to(kind.material))
