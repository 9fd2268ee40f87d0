"""A board with its lines cut into it, whole or in tiles."""

import math

import numpy as np
from manifold3d import CrossSection, OpType

from goishi.appearance.divisions import arc_steps
from goishi.equipment.goban import Goban
from goishi.errors import InputError, as_typed
from goishi.exporting.bodies import leg_parts
from goishi.exporting.printing.settings import CLEARANCE_MM, Printing
from goishi.exporting.printing.solids import faceted, mended, triangles_of
from goishi.exporting.printing.tiles import board_outline, tile_outlines
from goishi.exporting.surfaces import board_name, board_surface
from goishi_meshes.model import Body, Part, Surface
from goishi_meshes.slivers import without_slivers

_NARROWEST_GROOVE_MM = 0.8  # twice a usual nozzle, so that its walls do not run together
_UNDER_GROOVES_MM = 0.8


def board_pieces(goban: Goban, printing: Printing, tolerance_mm: float | None = None) -> dict[str, Body]:
    """Return a board's tiles by their places, or the whole board under "". All share its origin.

    Raises InputError for measures that no board can have.
    """
    goban = printing.sized(goban)
    depth_mm = printing.depth_mm
    if depth_mm + _UNDER_GROOVES_MM > goban.thickness_mm + 1e-9:
        least_mm = depth_mm + _UNDER_GROOVES_MM
        raise InputError(f"grooves of {as_typed(depth_mm)} mm need a board at least {least_mm:g} mm thick")
    if printing.tiles_mm is None:
        slab = _piece(board_name(goban), goban, board_outline(goban), depth_mm, tolerance_mm)
        legs = leg_parts(goban, tolerance_mm)
        if legs and printing.for_printer:
            legs = [*mended(Body("legs", legs)).parts]
        return {"": Body(slab.name, [*slab.parts, *legs])}
    if goban.legs_mm:
        raise InputError("a floor board cannot be cut into tiles")
    outlines = tile_outlines(goban, printing.tiles_mm, printing.clearance_mm or CLEARANCE_MM)
    return {
        place: _piece(board_name(goban) + f"-{place}" * bool(place), goban, outline, depth_mm, tolerance_mm)
        for place, outline in outlines.items()
    }


def _piece(
    name: str, goban: Goban, outline: CrossSection, depth_mm: float, tolerance_mm: float | None
) -> Body:
    solid = outline.extrude(goban.thickness_mm).translate((0, 0, -goban.thickness_mm))
    if depth_mm and goban.line_width_mm:
        solid -= _markings(goban, tolerance_mm).extrude(2 * depth_mm).translate((0, 0, -depth_mm))
    vertices, faces = without_slivers(*triangles_of(solid))
    is_top = (vertices[faces, 2] > -depth_mm - 1e-6).all(axis=1)
    top = board_surface(goban)
    half_x, half_y = goban.half_outline_mm
    bare = Surface("bare-board", top.colour, top.roughness, lambda: np.full((4, 4, 3), top.colour, np.uint8))
    parts = [
        Part(faceted(vertices, faces[chosen], (2 * half_x, 2 * half_y)), surface)
        for chosen, surface in ((is_top, top), (~is_top, bare))
    ]
    return Body(name, parts)


def _markings(goban: Goban, tolerance_mm: float | None) -> CrossSection:
    """Return the lines and the star points, seen from above."""
    width_mm = max(goban.line_width_mm, _NARROWEST_GROOVE_MM)
    half_x, half_y = goban.half_grid_mm
    upright = CrossSection.square((width_mm, 2 * half_y + width_mm), center=True)
    level = CrossSection.square((2 * half_x + width_mm, width_mm), center=True)
    # A star has a corner on each side of each line, since a corner just beside one would leave a tiny edge.
    radius_mm = max(goban.star_width_mm / 2, 1.5 * width_mm)
    beside = math.asin(width_mm / 2 / radius_mm)
    steps = 4 if tolerance_mm is None else arc_steps(radius_mm, np.pi / 2 - 2 * beside, tolerance_mm)
    angles = (np.arange(4)[:, None] * np.pi / 2 + np.linspace(beside, np.pi / 2 - beside, steps + 1)).ravel()
    star = CrossSection([radius_mm * np.column_stack([np.cos(angles), np.sin(angles)])])
    marks = [
        *(upright.translate((x, 0)) for x in np.linspace(-half_x, half_x, goban.columns)),
        *(level.translate((0, y)) for y in np.linspace(-half_y, half_y, goban.rows)),
        *(star.translate(goban.position_mm(point)) for point in goban.star_points),
    ]
    return CrossSection.batch_boolean(marks, OpType.Add).simplify(min(1e-4, (tolerance_mm or 1) / 10))
