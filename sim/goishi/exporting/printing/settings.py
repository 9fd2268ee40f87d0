"""What a user can choose about printed parts."""

from dataclasses import dataclass, replace
from typing import Annotated

from goishi.core.quantities import Quantity
from goishi.equipment.goban import BOARD_STYLES, Goban
from goishi.errors import require_between

PRINTED_FORMATS = ("stl", "3mf")
GROOVES_MM = 0.6  # three layers
THICKNESS_MM = 6.0
BED_MARGIN_MM = 5.0  # left free all round, for a skirt or a brim
BETWEEN_PARTS_MM = 3.0
CLEARANCE_MM = 0.2
PIN_MM = 1.75  # a piece of filament

# What an option can need.
BOARD = "a board, outside a scene"
BOARD_OR_STONES = "a board or stones alone, outside a scene"
TILES = "a board that `tiles_mm` cuts into tiles"


@dataclass(frozen=True)
class Printing:
    """The measures of printed parts. Whatever is None was not chosen."""

    grooves_mm: Annotated[
        float | None,
        Quantity(
            "How deep a board's lines are cut, or 0 for not at all.",
            (0, 5),
            usual=f"{GROOVES_MM:g} in stl, 3mf or tiles, else 0",
            needs=(BOARD,),
        ),
    ] = None
    thickness_mm: Annotated[
        float | None,
        Quantity(
            "A board's thickness.",
            (1, 300),
            usual=f"its own, or {THICKNESS_MM:g} for a table board in stl, 3mf or tiles",
            needs=(BOARD,),
        ),
    ] = None
    tiles_mm: Annotated[
        float | None,
        Quantity(
            "The side of the printer's bed. A board is cut into tiles that fit it, and the stones of one "
            "file are shared among plates that do.",
            (50, 2000),
            needs=(BOARD_OR_STONES,),
        ),
    ] = None
    clearance_mm: Annotated[
        float | None,
        Quantity("The gap between tiles.", (0.02, 0.6), usual=f"{CLEARANCE_MM:g}", needs=(BOARD, TILES)),
    ] = None
    for_printer: bool = False  # whether the format is one of PRINTED_FORMATS

    def __post_init__(self) -> None:
        if self.grooves_mm:
            require_between("depth of the grooves", self.grooves_mm, 0.2, 5, "mm")

    @property
    def is_printed(self) -> bool:
        """Whether a board is meant for a printer, and so is thin and grooved unless it was told otherwise."""
        return self.for_printer or self.tiles_mm is not None

    @property
    def depth_mm(self) -> float:
        """How deep a board's lines are cut."""
        return GROOVES_MM * self.is_printed if self.grooves_mm is None else self.grooves_mm

    def sized(self, goban: Goban) -> Goban:
        """Return the board at the thickness to export. A thickness other than its style's own stays."""
        if self.thickness_mm is not None:
            return replace(goban, thickness_mm=self.thickness_mm)
        if self.is_printed and goban.thickness_mm == BOARD_STYLES.get(goban.style, goban).thickness_mm:
            return replace(goban, thickness_mm=max(THICKNESS_MM, 2 * self.depth_mm))
        return goban
