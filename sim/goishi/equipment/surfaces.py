"""The surfaces of solids, and what may cover the board. docs/equipment.md has the figures' sources."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from goishi.equipment.materials import MATERIALS, Material


class Struck(StrEnum):
    """What a stone strikes."""

    BOARD = "board"
    FLOOR = "floor"
    DISH = "dish"
    STONE = "stone"
    GRAIN = "grain"  # of the board, under a rolling stone; only a playback reports it
    HAND = "hand"  # the side of the hand that sweeps a sandbox's stones


class Surface(NamedTuple):
    """The surface of a solid, by how it differs from the board's. `contact_law` reads it."""

    struck: Struck  # what an impact on it reports, and so how it sounds
    restitution_share: float = 1.0  # multiplies the stone's restitution
    extra_resistance_mm: float = 0.0  # this times the stone's friction is added to both its resistances
    friction_share: float = 1.0  # multiplies the stone's friction


BOARD_WOOD = Surface(Struck.BOARD)
DISH_WOOD = Surface(Struck.DISH, extra_resistance_mm=0.5)
FLOOR_MAT = Surface(Struck.FLOOR, restitution_share=0.5, extra_resistance_mm=0.8)
# These are estimates: dry skin grips better than waxed wood, and flesh gives little of a blow back.
SKIN = Surface(Struck.HAND, restitution_share=0.2, extra_resistance_mm=1.0, friction_share=1.5)


@dataclass(frozen=True)
class BoardSurface:
    """What covers the board in a drop. Its figures replace the material's own, unless they are None."""

    name: str
    friction: float | None = None
    restitution: float | None = None
    rolling_mm: float | None = None
    rolling_mm_per_rad_s: float | None = None
    spinning_mm: float | None = None
    tangential_restitution: float | None = None

    def __post_init__(self) -> None:
        self.under(MATERIALS["clamshell"])  # a material checks the figures' limits

    def __str__(self) -> str:
        return self.name

    def under(self, material: Material) -> Material:
        """Return a material with the figures that it has on this surface."""
        figures = {key: value for key, value in vars(self).items() if key != "name" and value is not None}
        return replace(material, **figures)


KAYA = BoardSurface("kaya")
SURFACES = {
    surface.name: surface
    for surface in (
        KAYA,
        # The impact is a glass ball's on a glass-ceramic plate (Joseph and Hunt 2004). The resistances are
        # estimates: glass is harder than wood, so its patch of contact is smaller. Cloth is softer.
        BoardSurface(
            "glass",
            0.106,
            0.97,
            rolling_mm=0.01,
            rolling_mm_per_rad_s=0.0,
            spinning_mm=0.02,
            tangential_restitution=0.39,
        ),
        BoardSurface(
            "cloth",
            0.55,
            0.25,
            rolling_mm=0.25,
            rolling_mm_per_rad_s=0.0,
            spinning_mm=0.5,
            tangential_restitution=0.0,
        ),
    )
}
