"""How each solid of a table looks: the faces of its geometry, with their pictures of wood or of mats.

Pictures and exports both read `shown_solids`. A solid that is not a board, a leg or a dish is plain wood.
The pictures' sides are all powers of two: a software driver compiles a shader again for each other kind.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from goishi.appearance import faces
from goishi.appearance.divisions import DishDivisions, box_triangles
from goishi.appearance.faces import BOX_FACES, Face, FaceKind
from goishi.appearance.patterns import (
    BINDING_MM,
    FLOOR_CLOTH_TILE_MM,
    KAYA,
    MULBERRY,
    TATAMI_TILE_MM,
    Pixels,
    Timber,
    binding,
    floor_cloth,
    rubbed,
    tatami,
)
from goishi.core.color import Color
from goishi.core.pose import ZERO, Pose, orientation
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment
from goishi.equipment.geometry import Array, Hollow, RoundedBox, Turned
from goishi.equipment.goban import Goban
from goishi.equipment.scene import Solid

_FLOOR_MM = 12_000.0
_MAT_MM = 955.0  # the width of a Kyoto mat
_LACQUERED_SHARE = 0.72  # of a line's nominal width, as photographs of kaya boards show it
_SIDE_CONTRAST = 1.6  # photographs show the rings more strongly on a board's sides than on its top
_PLAIN_WOOD = replace(KAYA, pith_mm=(-120.0, -150.0), tree=5)


class Shown(NamedTuple):
    """A solid as it is drawn and exported."""

    solid: Solid
    pose: Pose  # of its faces. A dish is turned about its axis, so that no two have their grain alike
    faces: dict[str, Face]
    dish: tuple[Color, Dish] | None = None  # its owner and itself, if it is a bowl or a lid


def shown_solids(
    equipment: Equipment, tolerance_mm: float | None = None, closed: bool = True
) -> Iterator[Shown]:
    """Yield each of a table's solids that has faces. Of the endless planes, only the floor has any.

    Unless they are to be `closed`, the hidden faces of the board, its legs and the lids are left out.
    """
    board, *legs = equipment.goban.solids
    owned = [*equipment.bowls.items(), *equipment.lids.items()]
    for solid in equipment.solids:
        geometry = solid.geometry
        owners = [(color, dish) for color, dish in owned if dish.solid(solid.name) == solid]
        if solid == board:
            yield Shown(solid, solid.pose, board_faces(equipment.goban, tolerance_mm, closed))
        elif solid in legs:
            yield Shown(solid, solid.pose, leg_faces(solid, legs.index(solid), tolerance_mm, closed))
        elif owners:
            color, dish = owners[0]
            turn = orientation(0, 0, 0.6 + 1.9 * owned.index((color, dish)))
            own_faces = dish_faces(dish, color, tolerance_mm, closed)
            yield Shown(solid, solid.pose.carrying(Pose(ZERO, turn)), own_faces, (color, dish))
        elif isinstance(geometry, RoundedBox):
            yield Shown(solid, solid.pose, _plain_box_faces(geometry, tolerance_mm))
        elif isinstance(geometry, Turned):
            yield Shown(solid, solid.pose, _turned_faces(geometry, _PLAIN_WOOD, False, tolerance_mm))
        elif isinstance(geometry, Hollow):
            yield Shown(solid, solid.pose, _vessel_faces(geometry, _PLAIN_WOOD, tolerance_mm))
        elif solid.name == "floor":
            yield Shown(solid, solid.pose, mat_faces())


def mat_faces() -> dict[str, Face]:
    """Return the floor's rushes and its cloth. The mats lie along y, so their bindings flank the table."""
    count = round(_FLOOR_MM / _MAT_MM)
    middles = _MAT_MM * np.arange(-count, count + 1)[:, None, None]
    y = np.array([[-_FLOOR_MM], [_FLOOR_MM]])

    def strips(x: Array, depth: ArrayLike, lean: ArrayLike, u: Array, v: Array) -> Array:
        parts = middles + x, y, np.subtract(0.0, depth), lean, 0.0, 1.0, u, v
        return np.stack(np.broadcast_arrays(*parts), axis=-1)

    half_mm = _MAT_MM / 2 - BINDING_MM
    x = np.array([-half_mm, half_mm])
    rushes = strips(x, 0, 0, (x + half_mm) / TATAMI_TILE_MM, (y + 0.37 * middles) / TATAMI_TILE_MM)
    # Two bindings lie side by side. Each is folded under at the rushes, and turns down into the joint.
    x = np.array([-BINDING_MM, 2 - BINDING_MM, -2.5, 0, 2.5, BINDING_MM - 2, BINDING_MM])
    depth = (0, 0, 0, 1.5, 0, 0, 0)
    lean = (-0.9, -0.08, 0.12, 0, -0.12, 0.08, 0.9)
    bindings = strips(x + _MAT_MM / 2, depth, lean, x / BINDING_MM, y / BINDING_MM)
    return {"rushes": Face(rushes, tatami(), FaceKind.MAT), "cloth": Face(bindings, binding(), FaceKind.MAT)}


def floor_cloth_face() -> Face:
    """Return a cloth that covers the whole floor, in place of the mats."""
    x = np.array([-_FLOOR_MM, _FLOOR_MM])
    y = x[:, None]
    parts = x, y, 0.0, 0.0, 0.0, 1.0, x / FLOOR_CLOTH_TILE_MM, y / FLOOR_CLOTH_TILE_MM
    return Face(np.stack(np.broadcast_arrays(*parts), axis=-1), floor_cloth(), FaceKind.MAT)


def board_faces(goban: Goban, tolerance_mm: float | None = None, closed: bool = True) -> dict[str, Face]:
    """Return the faces of a board without its legs, about its centre."""
    return {
        name: Face(
            faces.box_sheet(goban.slab, name, tolerance_mm),
            board_pixels(goban, name, KAYA),
            FaceKind.BOARD_TOP if name == "top" else _grain_of(name),
        )
        for name in BOX_FACES
        if closed or name != "underside"
    }


def lacquered_width_mm(goban: Goban) -> float:
    """Return how wide a board's lines are drawn, in pictures and in exported textures."""
    return _LACQUERED_SHARE * goban.line_width_mm


@lru_cache(maxsize=6)
def board_pixels(goban: Goban, name: str, log: Timber) -> Pixels:
    """Return the bare wood of one of the BOX_FACES of a board that is cut from this log."""
    right, up = BOX_FACES[name]
    # The grain runs along y, so a picture needs far fewer texels that way.
    side_texels = (2048 if right[0] else 512, 512 if goban.legs_mm else 192)
    texels = {"top": (4096, 512), "underside": (1024, 256)}.get(name, side_texels)
    if up[2]:
        log = log.with_contrast(_SIDE_CONTRAST)
    x, y, z = _box_texel_points(goban.slab, name, texels)
    width_mm, height_mm = 2 * np.abs([right, up]) @ goban.slab.half_sides_mm
    return rubbed(log.pixels(x, y, z - goban.thickness_mm / 2), width_mm, height_mm, upright=bool(up[2]))


def board_triangles(goban: Goban, tolerance_mm: float | None) -> int:
    """Return how many triangles close the board and any legs, without making them."""
    triangles = box_triangles(goban.slab.edge_radius_mm, tolerance_mm)
    if goban.legs_mm:
        triangles += 4 * faces.turned_divisions(goban.leg, True, tolerance_mm).triangles
    return triangles


def _plain_box_faces(box: RoundedBox, tolerance_mm: float | None) -> dict[str, Face]:
    return {
        name: Face(
            faces.box_sheet(box, name, tolerance_mm),
            _PLAIN_WOOD.pixels(*np.broadcast_arrays(*_box_texel_points(box, name, (512, 512)))),
            _grain_of(name),
        )
        for name in BOX_FACES
    }


def _grain_of(box_face: str) -> FaceKind:
    return FaceKind.END_GRAIN if box_face in ("near", "far") else FaceKind.SIDE_GRAIN


def _box_texel_points(box: RoundedBox, name: str, texels: tuple[int, int]) -> list[Array]:
    """Return x, y and z under the texels of a box's face, each with only the axes along which it changes."""
    right, up = BOX_FACES[name]
    half_u, half_v = np.abs([right, up]) @ box.half_sides_mm
    u = np.linspace(-half_u, half_u, texels[0])
    v = np.linspace(-half_v, half_v, texels[1])[:, None]
    middle = np.cross(right, up) * box.half_sides_mm
    return [
        across * u if across else upwards * v if upwards else level
        for across, upwards, level in zip(right, up, middle, strict=True)
    ]


def leg_faces(
    leg: Solid, number: int, tolerance_mm: float | None = None, closed: bool = True
) -> dict[str, Face]:
    """Return the faces of one of the four legs, each of which is carved from its own billet."""
    assert isinstance(leg.geometry, Turned)
    timber = replace(KAYA, pith_mm=(70.0 - 45 * number, -90.0), tree=number + 1)
    own_faces = _turned_faces(leg.geometry, timber, True, tolerance_mm)
    return own_faces if closed else {"side": own_faces["side"]}


def _turned_faces(
    turned: Turned, timber: Timber, is_carved: bool, tolerance_mm: float | None
) -> dict[str, Face]:
    divisions = faces.turned_divisions(turned, is_carved, tolerance_mm)
    pixels = _turned_pixels(turned, timber, is_carved)
    return {
        name: Face(faces.turned_sheet(rings, divisions.turning), pixels[name], FaceKind.SIDE_GRAIN)
        for name, rings in faces.turned_rings(divisions).items()
    }


@lru_cache(maxsize=4)
def _turned_pixels(turned: Turned, timber: Timber, is_carved: bool) -> dict[str, Pixels]:
    """Return the pictures of a turned solid's faces. Its grain stands upright."""
    pixels = {}
    for name, rings in faces.turned_rings(faces.turned_divisions(turned, is_carved, None)).items():
        points = faces.texel_points(rings[:, :2], (512, 128) if name == "side" else (128, 32))
        # Wax and dust gather in the creases.
        stain = 0.15 + 1.2 * faces.crease_shares(turned, points) ** 3 * is_carved
        x, y, z = points
        pixels[name] = timber.pixels(x, z, y, stain)
    return pixels


def dish_faces(
    dish: Dish, owner: Color, tolerance_mm: float | None = None, closed: bool = True
) -> dict[str, Face]:
    """Return the faces of a bowl or a lid. Both are cut from one tree, and Black's has aged darker."""
    if owner is Color.BLACK:
        pith_mm = (-95.0, 15.0) if dish.deep else (-5.0, -81.0)
        timber = replace(MULBERRY, early=(150, 93, 42), late=(72, 37, 17), pith_mm=pith_mm)
    else:
        timber = replace(MULBERRY, pith_mm=(30.0, -48.0) if dish.deep else (42.0, -55.0), tree=1)
    own_faces = _vessel_faces(dish.geometry, timber, tolerance_mm)
    if not (closed or dish.deep):  # a bowl's foot is seen when it is tipped
        del own_faces["foot"]
    return own_faces


def _vessel_faces(hollow: Hollow, timber: Timber, tolerance_mm: float | None) -> dict[str, Face]:
    divisions = DishDivisions.within(hollow, tolerance_mm)
    pixels = _vessel_pixels(hollow, timber)
    return {
        name: Face(faces.turned_sheet(profile, divisions.turning), pixels[name], FaceKind.POLISHED)
        for name, profile in faces.vessel_profiles(hollow, divisions).items()
    }


@lru_cache(maxsize=4)
def _vessel_pixels(hollow: Hollow, timber: Timber) -> dict[str, Pixels]:
    bottom_mm, top_mm = hollow.heights_mm
    is_shallow = top_mm - bottom_mm < hollow.radius_mm / 2
    texels = {"outside": (1024, 64 if is_shallow else 256), "inside": (1024, 256), "foot": (512, 64)}
    return {
        name: timber.pixels(*faces.texel_points(profile, texels[name]))
        for name, profile in faces.vessel_profiles(hollow, DishDivisions()).items()
    }
