"""The options of a 3D model, each declared once, as `core/quantities.py` describes.

`goishi.export` and the commands `mesh` and `settle` all take them from MODEL_PARAMETERS.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

from goishi.core.quantities import Quantity, quantities_of
from goishi.errors import InputError, require_between
from goishi.exporting.destination import WITH_COLLIDERS, FileForm
from goishi.exporting.printing.settings import PIN_MM, Printing
from goishi.typed_values import MAX_VALUES
from goishi_meshes.tessellate import DEFAULT_TOLERANCE_MM, MAX_TRIANGLES, MIN_TOLERANCE_MM

# A format that stores every stone whole would need over 100 MB for a game at the usual tolerance.
UNSHARED_TOLERANCE_MM = 0.05

# What an option can need. `Printing` has a few more.
BATCH = "stones, boards, bowls and lids, outside a scene"
STONES = "stones, outside a scene"
HALVES = "stones that `halves` cuts in two"
WHOLE = "stones or a board, with neither `halves` nor `tiles_mm`"


@dataclass(frozen=True)
class Detail:
    """How finely things are meshed, whether they have colliders, and whether stones are cut in halves."""

    tolerance_mm: Annotated[
        float | None,
        Quantity(
            "How far a mesh may lie from the true surface.",
            (MIN_TOLERANCE_MM, 1000),
            usual=f"{DEFAULT_TOLERANCE_MM} for a stone; {UNSHARED_TOLERANCE_MM} in an obj, stl or ply scene",
        ),
    ] = None
    triangles: Annotated[
        int | None,
        Quantity(
            "The most triangles in each model, or in each stone of a scene, instead of `tolerance_mm`.",
            (1, MAX_TRIANGLES),
        ),
    ] = None
    lods: Annotated[
        int,
        Quantity("Levels of detail, each with a third of the triangles of the last.", (1, 6)),
    ] = 1
    collider: Annotated[
        bool,
        Quantity(
            "Add a convex collision mesh to each stone and to the board, named as game engines expect.",
            needs=(WITH_COLLIDERS, WHOLE),
        ),
    ] = False
    halves: Annotated[
        bool, Quantity("Cut each stone in two and lay it flat, to print without supports.", needs=(STONES,))
    ] = False
    pin_mm: Annotated[
        float | None,
        Quantity(
            "The diameter of the pin that joins the halves, or 0 for no holes.",
            (0, 6),
            usual=f"{PIN_MM:g}",
            needs=(HALVES,),
        ),
    ] = None

    def __post_init__(self) -> None:
        if self.pin_mm:
            require_between("pin's diameter", self.pin_mm, 0.5, 6, "mm")
        if self.tolerance_mm is not None and self.triangles is not None:
            raise InputError("give `tolerance_mm` or `triangles`, not both")


@dataclass(frozen=True)
class Variety:
    """How many individual stones are made of each kind, and which. With neither there are no individuals."""

    count: Annotated[
        int | None,
        Quantity(
            "How many individual stones to make of each kind, each with its own grain and measures.",
            (1, MAX_VALUES),
            needs=(STONES,),
        ),
    ] = None
    seed: Annotated[
        int | None,
        Quantity(
            "Which individuals. Without `count` it gives one of each kind.",
            (0, 1e20),
            usual="0",
            needs=(STONES,),
        ),
    ] = None

    def require_room(self, kinds: int) -> None:
        """Raise InputError if so many kinds of stone would give too many individuals."""
        total = kinds * (self.count or 1)
        if total > MAX_VALUES:
            raise InputError(f"that is {total:,} stones; the limit is {MAX_VALUES:,}")


class BatchFiles(NamedTuple):
    """The files of a batch that are not models."""

    contact_sheet: Annotated[
        Path | None,
        Quantity("A PNG file in which to picture every model.", metavar="FILE.png", needs=(BATCH,)),
    ] = None
    encoding: Annotated[
        str | None,
        Quantity(
            "The encoding of the CSV file, if it is a legacy one such as cp1252.",
            needs=("a CSV file of stones",),
        ),
    ] = None


MODEL_PARAMETERS = {
    name: parameter
    for owner in (FileForm, Detail, Variety, Printing, BatchFiles)
    for name, parameter in quantities_of(owner).items()
}
