"""The stones and the solids of a table as closed bodies, ready to be written."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from goishi.appearance import solids
from goishi.appearance.faces import Face, FaceKind
from goishi.core.color import Color
from goishi.core.pose import ZERO, Pose
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment
from goishi.equipment.geometry import Plane
from goishi.equipment.goban import Goban
from goishi.equipment.scene import Solid
from goishi.equipment.stones import StoneKind
from goishi.exporting.grains import grained
from goishi.exporting.surfaces import board_name, board_surface, stone_surface, wood_relief
from goishi_meshes import Mesh, Shape, count_triangles, tessellate, tolerance_for
from goishi_meshes.colliders import box_collider, stone_collider
from goishi_meshes.model import Body, Inertia, Part, Placed, Surface

LEVEL_SHARE = 3  # each level of detail has a third of the triangles of the one before


def level_tolerances_mm(shape: Shape, finest_mm: float, levels: int, half: bool = False) -> list[float]:
    """Return a stone's tolerance at each level of detail. Raises ShapeError if the finest cannot be met."""
    finest = count_triangles(shape, finest_mm, half)
    tolerances_mm = [finest_mm]
    for level in range(1, levels):
        least = count_triangles(shape, shape.width_mm, half)
        tolerances_mm.append(tolerance_for(shape, max(finest // LEVEL_SHARE**level, least), half))
    return tolerances_mm


def stone_body(name: str, kind: StoneKind, tolerance_mm: float, collider: bool = False) -> Body:
    """Return a whole stone about its centre of mass, with its true inertia and, if asked, a collider."""
    part = Part(tessellate(kind.shape, tolerance_mm), stone_surface(kind.material.finish, kind.color))
    inertia = Inertia(kind.mass_g, kind.inertia_g_mm2)
    return Body(name, [part], inertia, stone_collider(kind.shape) if collider else None)


def dome_of(half: Mesh) -> Mesh:
    """Return half a stone without its cut face, which lies at z = 0 but for rounding."""
    is_curved = (half.vertices[half.faces, 2] > 1e-9).any(axis=1)
    used, faces = np.unique(half.faces[is_curved], return_inverse=True)
    return Mesh(half.vertices[used], half.normals[used], half.uvs[used], faces.reshape(-1, 3))


def with_grain(stone: Body, kind: StoneKind, grain: int) -> Body:
    """Return a stone's body, whole or in halves, with a grain of its own."""
    surface = stone_surface(kind.material.finish, kind.color, of_set=True)
    parts = [Part(grained(part.mesh, grain, kind.shape.width_mm), surface) for part in stone.parts]
    return replace(stone, parts=parts)


def board_body(goban: Goban, tolerance_mm: float | None = None) -> Body:
    """Return the board and any legs as one body, with its origin at the middle of its top."""
    name = board_name(goban)
    faces = solids.board_faces(goban, tolerance_mm)
    parts = [Part(_mesh(faces.pop("top")), board_surface(goban))]
    parts += _wooden(f"{name}-{goban.thickness_mm:g}mm", faces)
    return Body(name, _placed(parts, goban.solids[0]) + leg_parts(goban, tolerance_mm))


def with_board_collider(board: Body, goban: Goban) -> Body:
    """Return a board's body with a box for its collider. Any legs have none."""
    return replace(board, collider=box_collider(goban.slab.half_sides_mm, goban.solids[0].pose.position_mm))


def leg_parts(goban: Goban, tolerance_mm: float | None = None) -> list[Part]:
    """Return the faces of a floor board's four legs, in their places. A table board has none."""
    parts = []
    for number, leg in enumerate(goban.solids[1:]):
        faces = solids.leg_faces(leg, number, tolerance_mm)
        parts += _placed(_wooden(f"{board_name(goban)}-leg{number + 1}", faces), leg)
    return parts


def dish_body(dish: Dish, owner: Color = Color.BLACK, tolerance_mm: float | None = None) -> Body:
    """Return a bowl or a lid in its owner's timber, with its origin at the middle of its foot."""
    name = "bowl" if dish.deep else "lid"
    size = "" if dish.scale == 1 else f"-x{dish.scale:.4g}"
    return Body(name, _wooden(f"{owner}-{name}{size}", solids.dish_faces(dish, owner, tolerance_mm)))


def table_model(
    equipment: Equipment,
    tolerance_mm: float | None = None,
    dishes: bool = True,
    lifted_bowls: Mapping[Color, Pose] | None = None,
) -> list[Placed]:
    """Return a table's solids in their places. The board has its legs, and the endless floor is left out."""
    model = [Placed("board", board_body(equipment.goban, tolerance_mm))]
    for solid, pose, faces, owned_dish in solids.shown_solids(equipment, tolerance_mm):
        name = solid.name.replace(" ", "-")
        if owned_dish:
            owner, dish = owned_dish
            if dish.deep and lifted_bowls and owner in lifted_bowls:
                pose = lifted_bowls[owner].carrying(pose.moved_to(ZERO))
            if dishes:
                model.append(Placed(name, replace(dish_body(dish, owner, tolerance_mm), name=name), *pose))
        elif solid not in equipment.goban.solids and not isinstance(solid.geometry, Plane):
            model.append(Placed(name, Body(name, _wooden(name, faces)), *pose))
    return model


def _placed(parts: list[Part], solid: Solid) -> list[Part]:
    """Return the parts of an upright solid, moved to where it stands."""
    return [Part(mesh.moved(np.eye(3), solid.pose.position_mm), surface) for mesh, surface in parts]


def _wooden(name: str, faces: Mapping[str, Face]) -> list[Part]:
    """Return a part for each face, with a material that is named after the solid and the face."""

    def part(which: str, face: Face) -> Part:
        colour = tuple(face.pixels.mean(axis=(0, 1)).astype(int).tolist())
        roughness = 0.33 if face.kind is FaceKind.POLISHED else 0.6
        relief = partial(wood_relief, face.pixels, _sides_mm(face), roughness)
        is_seen = which not in ("underside", "foot")
        surface = Surface(
            f"{name}-{which}", colour, roughness, lambda: face.pixels, relief=relief if is_seen else None
        )
        return Part(_mesh(face), surface)

    return [part(which, face) for which, face in faces.items()]


def _sides_mm(face: Face) -> tuple[float, float]:
    """Return the mean lengths of a face's rows and of its columns, which its picture covers."""
    width_mm, height_mm = (
        float(np.linalg.norm(np.diff(face.sheet[..., :3], axis=axis), axis=-1).sum(axis=axis).mean())
        for axis in (1, 0)
    )
    return width_mm, height_mm


def _mesh(face: Face) -> Mesh:
    """Return a face as a mesh. Rounding makes faces meet exactly, and brings a turned tip on to the axis."""
    positions, normals, uvs = np.split(face.sheet.reshape(-1, 8), [3, 6], axis=1)
    positions = positions.round(6)
    triangles = face.triangles.reshape(-1, 3).astype(np.int64)
    corners = positions[triangles]
    has_area = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any(axis=1)
    used, faces = np.unique(triangles[has_area], return_inverse=True)
    normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return Mesh(positions[used], normals[used], uvs[used], faces.reshape(-1, 3))
