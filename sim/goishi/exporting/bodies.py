"""The equipment as closed solids."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from goishi.appearance import solids
from goishi.appearance.solids import Solid
from goishi.core.color import Color
from goishi.equipment.dishes import Dish
from goishi.equipment.goban import Goban
from goishi.equipment.stones import StoneKind
from goishi.exporting.grains import grained
from goishi.exporting.surfaces import board_name, board_surface, stone_surface
from goishi_meshes import Mesh, tessellate
from goishi_meshes.model import Body, Inertia, Part, Surface


def stone_body(name: str, kind: StoneKind, tolerance_mm: float) -> Body:
    """A whole stone about its centre of mass, with its true inertia."""
    part = Part(tessellate(kind.shape, tolerance_mm), stone_surface(kind.material.finish, kind.color))
    return Body(name, [part], Inertia(kind.mass_g, kind.inertia_g_mm2))


def dome_of(half: Mesh) -> Mesh:
    """Half a stone without its cut face, which lies at z = 0 but for rounding."""
    is_curved = (half.vertices[half.faces, 2] > 1e-9).any(axis=1)
    used, faces = np.unique(half.faces[is_curved], return_inverse=True)
    return Mesh(half.vertices[used], half.normals[used], half.uvs[used], faces.reshape(-1, 3))


def with_grain(stone: Body, kind: StoneKind, grain: int) -> Body:
    """A stone's body, whole or in halves, with a grain of its own."""
    surface = stone_surface(kind.material.finish, kind.color, of_set=True)
    parts = [Part(grained(part.mesh, grain, kind.shape.width_mm), surface) for part in stone.parts]
    return replace(stone, parts=parts)


def board_body(goban: Goban, tolerance_mm: float | None = None) -> Body:
    """The board as a solid, with its origin at the middle of its top."""
    name = board_name(goban)
    parts = [Part(_mesh(solids.board_top(goban, tolerance_mm)), board_surface(goban))]
    sides = dict(zip(("near", "right", "far", "left"), solids.board_sides(goban, tolerance_mm), strict=True))
    sides["underside"] = solids.board_underside(goban, tolerance_mm)
    parts += _wooden(f"{name}-{goban.thickness_mm:g}mm", sides, 0.6)
    return Body(name, parts + leg_parts(goban, tolerance_mm))


def leg_parts(goban: Goban, tolerance_mm: float | None = None) -> list[Part]:
    """The faces of a floor board's four legs, in their places. A table board has none."""
    parts = []
    for number, at in enumerate(solids.leg_places(goban) if goban.legs_mm else []):
        ends = {f"end{n}": end for n, end in enumerate(solids.leg_ends(goban, number, tolerance_mm), 1)}
        faces = {"side": solids.leg(goban, number, tolerance_mm), **ends}
        for mesh, surface in _wooden(f"{board_name(goban)}-leg{number + 1}", faces, 0.6):
            parts.append(Part(mesh.moved(np.eye(3), at), surface))
    return parts


def dish_body(dish: Dish, owner: Color = Color.BLACK, tolerance_mm: float | None = None) -> Body:
    """A bowl or a lid as a solid in its owner's timber, with its origin at the middle of its foot."""
    name = "bowl" if dish.deep else "lid"
    faces = {
        "outside": solids.dish_outside(dish, owner, tolerance_mm),
        "inside": solids.dish_inside(dish, owner, tolerance_mm),
        "foot": solids.dish_foot(dish, owner, tolerance_mm),
    }
    size = "" if dish.scale == 1 else f"-x{dish.scale:.4g}"
    return Body(name, _wooden(f"{owner}-{name}{size}", faces, 0.33))


def _wooden(name: str, faces: Mapping[str, Solid], roughness: float) -> list[Part]:
    def part(which: str, face: Solid) -> Part:
        colour = tuple(face.pixels.mean(axis=(0, 1)).astype(int).tolist())
        return Part(_mesh(face), Surface(f"{name}-{which}", colour, roughness, lambda: face.pixels))

    return [part(which, face) for which, face in faces.items()]


def _mesh(face: Solid) -> Mesh:
    """A face as a mesh. Rounding makes faces meet exactly, and brings a turned tip on to the axis."""
    positions, normals, uvs = np.split(face.sheet.reshape(-1, 8), [3, 6], axis=1)
    positions, triangles = positions.round(6), face.triangles.reshape(-1, 3).astype(np.int64)
    corners = positions[triangles]
    has_area = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any(axis=1)
    used, faces = np.unique(triangles[has_area], return_inverse=True)
    normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return Mesh(positions[used], normals[used], uvs[used], faces.reshape(-1, 3))
