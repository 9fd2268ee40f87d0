"""The things that a batch can hold. Each knows its name, its solid and its row of the manifest."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from goishi.core.progress import progress
from goishi.equipment.dishes import Dish
from goishi.equipment.goban import Goban
from goishi.equipment.materials import DEFAULT_MATERIALS
from goishi.equipment.stones import DEFAULT_SHAPE, StoneKind, StoneSpec
from goishi.errors import InputError, in_file
from goishi.exporting.bodies import (
    LEVEL_SHARE,
    dome_of,
    level_tolerances_mm,
    stone_body,
    with_board_collider,
    with_grain,
)
from goishi.exporting.furniture import coarser_level, mesh_furniture, mesh_within_budget
from goishi.exporting.individuals import Individual, draw_individual
from goishi.exporting.printing.settings import PIN_MM, Printing
from goishi.exporting.spec import Detail, Variety
from goishi.exporting.stone_list import Listed
from goishi.exporting.surfaces import stone_surface
from goishi_meshes import (
    Mesh,
    ShapeError,
    deviation_mm,
    mass_properties,
    tessellate,
    tolerance_for,
)
from goishi_meshes.model import Body, Surface
from goishi_meshes.tessellate import DEFAULT_TOLERANCE_MM


class StoneItem(NamedTuple):
    """One stone at one level of detail. Its mesh is made only when it is asked for."""

    name: str
    kind: StoneKind
    size: float | None
    tolerance_mm: float
    halves: bool
    grain: int | None = None  # only an individual has one
    level: int | None = None  # of detail, where there are several
    pin_mm: float = 0.0
    has_collider: bool = False

    @property
    def is_cut(self) -> bool:
        """Whether it is in two halves. A stone with a flat base is printed whole."""
        return self.halves and not self.kind.shape.has_flat_base

    def body(self) -> Body:
        if self.halves:
            from goishi.exporting.printing.halves import printable_body  # it loads the library for solids

            body = printable_body(self.name, self.kind, self.tolerance_mm, self.pin_mm)
        else:
            body = stone_body(self.name, self.kind, self.tolerance_mm, self.has_collider)
        return body if self.grain is None else with_grain(body, self.kind, self.grain)

    def surfaces(self) -> list[Surface]:
        return [stone_surface(self.kind.material.finish, self.kind.color, of_set=self.grain is not None)]

    def describe(self, body: Body) -> dict[str, object]:
        shape = self.kind.shape
        name = self.name.removesuffix(f"_LOD{self.level}")
        return {
            "size": self.size,
            **self.kind.describe(),
            "volume_mm3": mass_properties(shape).volume_mm3,
            "mass_g": self.kind.mass_g,
            "inertia_g_mm2": self.kind.inertia_g_mm2,
            "centre_height_mm": shape.rest_height_mm,
            "triangles": len(body.mesh.faces),
            "tolerance_mm": self.tolerance_mm,
            "error_mm": deviation_mm(shape, self._curved_part(body)),
            **({} if self.grain is None else {"name": name, "grain": self.grain}),
        }

    def _curved_part(self, body: Body) -> Mesh:
        if not self.halves:
            return body.mesh
        mesh = tessellate(self.kind.shape, self.tolerance_mm, half=self.is_cut)
        return dome_of(mesh) if self.is_cut else mesh


class FurnitureItem(NamedTuple):
    """A board, one of its tiles, a bowl or a lid."""

    solid: Body
    place: str = ""  # of a tile among the others
    tolerance_mm: float | None = None  # None for the mesh that pictures use
    level: int | None = None  # of detail, where there are several

    @property
    def name(self) -> str:
        return self.solid.name

    @property
    def has_collider(self) -> bool:
        return self.solid.collider is not None

    def body(self) -> Body:
        return self.solid

    def surfaces(self) -> list[Surface]:
        return [part.surface for part in self.solid.parts]

    def describe(self, body: Body) -> dict[str, object]:
        mesh = body.mesh
        width, length, height = np.ptp(mesh.vertices, axis=0).round(6).tolist()
        volume = float(np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6)
        return {
            "width_mm": width,
            "length_mm": length,
            "height_mm": height,
            "volume_mm3": volume,
            "triangles": len(mesh.faces),
            **({} if self.tolerance_mm is None else {"tolerance_mm": self.tolerance_mm}),
        }


Item = StoneItem | FurnitureItem


def stone_items(
    piece: StoneKind | StoneSpec | Listed, detail: Detail, variety: Variety
) -> Iterator[StoneItem]:
    """Yield the models of a stone, or of so many individuals of its kind.

    Raises InputError for a stone or a mesh that cannot be made.
    """
    try:
        yield from _stones_of(piece, detail, variety)
    except (InputError, ShapeError) as error:
        if isinstance(piece, Listed):
            raise in_file(piece.source, error) from error
        raise InputError(str(error)) from error


def _stones_of(
    piece: StoneKind | StoneSpec | Listed, detail: Detail, variety: Variety
) -> Iterator[StoneItem]:
    if not isinstance(piece, Listed):
        piece = Listed("", None, StoneSpec.of(piece) if isinstance(piece, StoneKind) else piece)
    kind = piece.stone.kind()
    if piece.name:
        name = file_stem(piece.name)
    else:
        name = _name(piece.stone)
        if detail.halves and not kind.shape.has_flat_base:
            name += "-halves"
        if piece.individual:
            name += f"-grain{piece.individual.grain}"
    if variety == Variety():
        yield from _stone_levels(piece.stone, detail, name, piece.individual)
        return
    for number in progress("Checking", "stone", range(1, (variety.count or 1) + 1)):
        individual = draw_individual(kind, variety.seed or 0, number)
        yield from _stone_levels(piece.stone, detail, f"{name}-{number:03}", individual)


def furniture_items(
    piece: Goban | Dish, detail: Detail, printing: Printing, among_stones: bool
) -> list[FurnitureItem]:
    """Return the models of a board, a bowl or a lid: one for each tile, or for each level of detail.

    Raises InputError for a mesh that cannot be made. `among_stones` is as for `mesh_within_budget`.
    """
    items = _furniture_levels(piece, detail, printing, among_stones)
    if detail.collider and isinstance(piece, Goban):
        return [item._replace(solid=with_board_collider(item.solid, printing.sized(piece))) for item in items]
    return items


def _furniture_levels(
    piece: Goban | Dish, detail: Detail, printing: Printing, among_stones: bool
) -> list[FurnitureItem]:
    if detail.triangles is None:
        finest = mesh_furniture(piece, printing, detail.tolerance_mm)
    else:
        finest = mesh_within_budget(piece, printing, detail.triangles, among_stones)
    if detail.lods == 1:
        return [FurnitureItem(body, place, finest.tolerance_mm) for place, body in finest.bodies.items()]
    if len(finest.bodies) > 1:
        raise InputError("a board that is cut into tiles has one level of detail, so it takes no `lods`")
    levels = [finest]
    for level in range(1, detail.lods):
        levels.append(coarser_level(piece, printing, finest.triangles // LEVEL_SHARE**level))
    return [
        FurnitureItem(replace(body, name=f"{body.name}_LOD{level}"), place, meshed.tolerance_mm, level)
        for level, meshed in enumerate(levels)
        for place, body in meshed.bodies.items()
    ]


def _stone_levels(
    stone: StoneSpec, detail: Detail, name: str, individual: Individual | None
) -> list[StoneItem]:
    """Return a stone's model at each level of detail."""
    kind = individual.of(stone.kind()) if individual else stone.kind()
    grain = individual.grain if individual else None
    shape = kind.shape
    cut = detail.halves and not shape.has_flat_base
    pin_mm = (PIN_MM if detail.pin_mm is None else detail.pin_mm) * cut
    if detail.triangles is None:
        finest_mm = DEFAULT_TOLERANCE_MM if detail.tolerance_mm is None else detail.tolerance_mm
    elif pin_mm:
        from goishi.exporting.printing.halves import drilled_tolerance_mm

        finest_mm = drilled_tolerance_mm(shape, detail.triangles // 2, pin_mm)
    else:
        finest_mm = tolerance_for(shape, detail.triangles // (1 + cut), cut)
    tolerances = level_tolerances_mm(shape, finest_mm, detail.lods, cut)
    item = StoneItem(
        name,
        kind,
        stone.size_number,
        finest_mm,
        detail.halves,
        grain,
        pin_mm=pin_mm,
        has_collider=detail.collider,
    )
    if detail.lods == 1:
        return [item]
    return [
        item._replace(name=f"{name}_LOD{level}", tolerance_mm=tolerance, level=level)
        for level, tolerance in enumerate(tolerances)
    ]


def _name(stone: StoneSpec) -> str:
    """Return a stone's file name, which gives its shape and material only where they are unusual."""
    material = stone.material or DEFAULT_MATERIALS[stone.color]
    words = [
        stone.color,
        *[stone.shape] * (stone.shape != DEFAULT_SHAPE),
        *[file_stem(material.name)] * (material != DEFAULT_MATERIALS[stone.color]),
        f"size{stone.size_number:.10g}" if stone.width is None else f"{stone.width:.10g}x{stone.height:.10g}",
        f"bevel{stone.kind().shape.bevel_mm:.10g}",
    ]
    return "-".join(words)


def file_stem(text: str) -> str:
    """Return the text as a file's stem that stays in its folder on any system, and looks like no option."""
    stem = re.sub(r"[^\w.+-]+", "_", text).strip("._-+")[:60] or "stone"
    return re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", r"\1_", stem)  # Windows' devices
