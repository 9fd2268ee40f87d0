"""Meshes a board, a bowl or a lid to a tolerance, or within a budget of triangles."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from goishi.appearance.divisions import DishDivisions
from goishi.appearance.solids import board_triangles
from goishi.equipment.dishes import Dish
from goishi.equipment.goban import Goban
from goishi.errors import InputError
from goishi.exporting.bodies import board_body, dish_body
from goishi.exporting.printing.settings import Printing
from goishi_meshes.model import Body
from goishi_meshes.tessellate import MAX_TRIANGLES

# The tolerances among which a budget chooses. At the coarser, every mesh has as few triangles as it can.
_FINEST_MM = 0.001
_COARSEST_MM = 100.0
_COARSEST_IN_SCENE_MM = 1.0


class Meshed(NamedTuple):
    """A board, a bowl or a lid as triangles."""

    bodies: dict[str, Body]  # a board's tiles by their places, or the whole piece under ""
    tolerance_mm: float | None  # None for the mesh that pictures use

    @property
    def triangles(self) -> int:
        """The number of triangles in the body that has most."""
        return max(len(body.mesh.faces) for body in self.bodies.values())


def require_tolerance(piece: Goban | Dish, tolerance_mm: float | None) -> None:
    """Raise InputError if a tolerance is too fine for a piece."""
    if tolerance_mm is None:
        return
    triangles = _plain_triangles(piece, tolerance_mm)
    if triangles > MAX_TRIANGLES:
        raise InputError(
            f"a tolerance of {tolerance_mm} mm needs {triangles:,} triangles for the {_called(piece)}; "
            f"the limit is {MAX_TRIANGLES:,}"
        )


def mesh_furniture(piece: Goban | Dish, printing: Printing, tolerance_mm: float | None) -> Meshed:
    """Return a piece's mesh at a tolerance. Raises InputError if there can be none."""
    require_tolerance(piece, tolerance_mm)
    # The imports of `printing` are late because they load the library for solids.
    if isinstance(piece, Dish):
        body = dish_body(piece, tolerance_mm=tolerance_mm)
        if printing.for_printer:
            from goishi.exporting.printing.solids import mended

            body = mended(body)
        return Meshed({"": body}, tolerance_mm)
    if printing.is_printed or printing.depth_mm:
        from goishi.exporting.printing.board import board_pieces

        return Meshed(board_pieces(piece, printing, tolerance_mm), tolerance_mm)
    return Meshed({"": board_body(printing.sized(piece), tolerance_mm)}, tolerance_mm)


def mesh_within_budget(piece: Goban | Dish, printing: Printing, triangles: int, among_stones: bool) -> Meshed:
    """Return a piece's finest mesh with at most so many triangles. Raises InputError if all have more.

    A budget that suits stones is far too small for grooves. So a grooved board that is written
    `among_stones` keeps them, with a warning.
    """
    meshed = _nearest_to_budget(piece, printing, triangles)
    if meshed.triangles <= triangles:
        return meshed
    shortfall = f"this {_called(piece)} needs at least {meshed.triangles:,} triangles, not {triangles}"
    if not _has_grooves(piece, printing):
        raise InputError(shortfall)
    shortfall += "; with `grooves_mm` 0 it needs fewer"
    if not among_stones:
        raise InputError(shortfall)
    warnings.warn(shortfall, stacklevel=1)
    return mesh_furniture(piece, printing, None)


def coarser_level(piece: Goban | Dish, printing: Printing, triangles: int) -> Meshed:
    """Return a lower level of detail: the mesh for this budget, or else the coarsest. It has no grooves."""
    if isinstance(piece, Dish) or not _has_grooves(piece, printing):
        return _nearest_to_budget(piece, printing, triangles)
    smooth = replace(printing, grooves_mm=0.0, thickness_mm=printing.sized(piece).thickness_mm)
    bodies, tolerance_mm = _nearest_to_budget(piece, smooth, triangles)
    return Meshed(bodies, max(tolerance_mm or 0.0, printing.depth_mm))


def tolerance_beside_stones(
    pieces: Sequence[Goban | Dish], stones_mm: float, finest_mm: float | None
) -> float | None:
    """Return the tolerance of a scene's furniture at a lower level of detail, given that at the first.

    It follows the stones' where that saves triangles, as long as the bowls' walls still hold their heaps.
    """
    choices_mm = finest_mm, min(stones_mm, _COARSEST_IN_SCENE_MM)
    return min(choices_mm, key=lambda each_mm: sum(_plain_triangles(piece, each_mm) for piece in pieces))


def _nearest_to_budget(piece: Goban | Dish, printing: Printing, triangles: int) -> Meshed:
    """Return a piece's finest mesh with at most so many triangles, or its coarsest if all have more."""
    fine_mm = _FINEST_MM
    tolerance_mm = _COARSEST_MM
    for _ in range(16):
        middle_mm = math.sqrt(fine_mm * tolerance_mm)
        if _plain_triangles(piece, middle_mm) <= min(triangles, MAX_TRIANGLES):
            tolerance_mm = middle_mm
        else:
            fine_mm = middle_mm
    meshed = mesh_furniture(piece, printing, tolerance_mm)
    # Grooves, and the mending of slivers for a printer, add triangles that can only be counted afterwards.
    growth = 1.0
    while meshed.triangles > triangles and tolerance_mm < _COARSEST_MM:
        growth = max(meshed.triangles / max(triangles, 1), growth**2, 1.1)
        tolerance_mm = min(tolerance_mm * growth, _COARSEST_MM)
        meshed = mesh_furniture(piece, printing, tolerance_mm)
    return meshed


def _plain_triangles(piece: Goban | Dish, tolerance_mm: float | None) -> int:
    """Return the size of a piece's mesh, before anything is done to it for a printer."""
    if isinstance(piece, Dish):
        return DishDivisions.within(piece.geometry, tolerance_mm).triangles
    return board_triangles(piece, tolerance_mm)


def _has_grooves(piece: Goban | Dish, printing: Printing) -> bool:
    return isinstance(piece, Goban) and bool(printing.depth_mm)


def _called(piece: Goban | Dish) -> str:
    if isinstance(piece, Goban):
        return "board"
    return "bowl" if piece.deep else "lid"
