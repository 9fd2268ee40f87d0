"""The stones and the solids of a table as closed bodies, ready to be written."""

from collections.abc import Mapping
from dataclasses import replace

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
from goishi.exporting.surfaces import board_name, board_surface, stone_surface
from goishi_meshes import Mesh, tessellate
from goishi_meshes.model import Body, Inertia, Part, Placed, Surface


def stone_body(name: str, kind: StoneKind, tolerance_mm: float) -> Body:
    """Return a whole stone about its centre of mass, with its true inertia."""
    part = Part(tessellate(kind.shape, tolerance_mm), stone_surface(kind.material.finish, kind.color))
    return Body(name, [part], Inertia(kind.mass_g, kind.inertia_g_mm2))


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
        return Part(_mesh(face), Surface(f"{name}-{which}", colour, roughness, lambda: face.pixels))

    return [part(which, face) for which, face in faces.items()]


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
