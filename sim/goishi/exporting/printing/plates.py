"""Lays out the stones of one file in rows, and shares them among plates that fit a printer's bed."""

import math
from collections.abc import Sequence

import numpy as np

from goishi.errors import InputError, as_typed
from goishi.exporting.items import StoneItem
from goishi.exporting.printing.settings import BED_MARGIN_MM, BETWEEN_PARTS_MM
from goishi_meshes.model import Body, Placed


def plates_of(stones: Sequence[StoneItem], bed_mm: float) -> list[Sequence[StoneItem]]:
    """The stones on each plate, in their order. Raises InputError if the bed is too small for one."""
    cells = [
        (stone.kind.shape.width_mm + BETWEEN_PARTS_MM) * np.array([2 if stone.is_cut else 1, 1])
        for stone in stones
    ]
    room = math.prod(_cells_across(bed_mm, side_mm) for side_mm in np.max(cells, axis=0))
    if not room:
        raise InputError(f"a bed of {as_typed(bed_mm)} mm is too small for these stones")
    return [stones[first : first + room] for first in range(0, len(stones), room)]


def in_rows(bodies: Sequence[Body], bed_mm: float | None = None, on_bed: bool = False) -> list[Placed]:
    """One body at its own origin, or several lying at z = 0, in rows that fill a square about the origin.

    A printer's origin is its bed's corner, so `on_bed` starts the rows there. `bed_mm` centres them on it.
    """
    if len(bodies) == 1 and bed_mm is None:
        return [Placed(bodies[0].name, bodies[0])]
    cell = np.max([np.ptp(body.mesh.vertices[:, :2], axis=0) for body in bodies], axis=0) + BETWEEN_PARTS_MM
    columns = math.ceil(math.sqrt(len(bodies) * cell[1] / cell[0]))
    if bed_mm is not None:
        fewest = math.ceil(len(bodies) / _cells_across(bed_mm + 1e-6, cell[1]))
        columns = min(max(columns, fewest), _cells_across(bed_mm + 1e-6, cell[0]))
    rows, places = np.divmod(np.arange(len(bodies)), columns)
    centres = np.column_stack([places - places.max() / 2, rows.max() / 2 - rows]) * cell
    if bed_mm is not None:
        centres += bed_mm / 2
    elif on_bed:
        centres += cell / 2 + BED_MARGIN_MM - centres.min(axis=0)
    return [
        Placed(body.name, body, (x, y, -float(body.mesh.vertices[:, 2].min())))
        for body, (x, y) in zip(bodies, centres.tolist(), strict=True)
    ]


def _cells_across(bed_mm: float, cell_mm: float) -> int:
    return int((bed_mm - 2 * BED_MARGIN_MM + BETWEEN_PARTS_MM) / cell_mm)
