"""The uniform block `Frame` of common.glsl: the camera, the room and the table, as every shader sees them."""

from collections.abc import Sequence

import numpy as np

from goishi.appearance.props import Prop, Substance
from goishi.appearance.rooms import Room
from goishi.core.pose import Pose
from goishi.equipment.equipment import Equipment
from goishi.equipment.geometry import Hollow, Plane, RoundedBox
from goishi.equipment.scene import Solid
from goishi.graphics.instances import CENTRE, STATE, Rows
from goishi.graphics.snapshot import Snapshot

Vec4 = tuple[float, ...]

MOST_BOXES = 12  # as in common.glsl. Any further solids cast no shadow
FRAME_BYTES = 16 * (27 + 3 * MOST_BOXES)

_KAYA_ALBEDO = (0.61, 0.37, 0.12)
_RUSH_ALBEDO = (0.23, 0.19, 0.1)
_CLOTH_ALBEDO = 0.55
_OUT_OF_THE_ROOM_MM = 1e5  # the shaders always have four dishes, but from so far off one casts no shadow
_TOP_STONES = 20  # light reaches the wood between so many of a heap's stones
_GLASS_OPACITY = 0.14
_VESSEL_OPACITY = 0.7  # a vessel's box holds its inside too, which must not be black


def room_rows(room: Room, box_count: int) -> list[Vec4]:
    """Return the block's rows from `key_light` to `room`."""
    light = room.light
    level_light = np.multiply(light.key, light.towards[2]) + light.ceiling
    board_albedo = np.multiply(_KAYA_ALBEDO, room.board_tint)
    floor_albedo = np.multiply(_RUSH_ALBEDO if room.has_tatami else _CLOTH_ALBEDO, room.mat_tint)
    colours = light.key, light.ceiling, light.walls, level_light, board_albedo, floor_albedo
    return [
        (*light.towards, light.spread),
        *((*colour, 0) for colour in colours),
        (light.is_window, light.falloff, box_count, 0),
    ]


def dish_rows(equipment: Equipment, snapshot: Snapshot, rows: Rows) -> list[Vec4]:
    """Return the block's `dishes`, `dish_bodies` and `dish_axes`. `rows` is the table of the stones."""
    mouths: list[Vec4] = []
    bodies: list[Vec4] = []
    axes: list[Vec4] = []
    lifted = {equipment.bowls[color]: pose for color, pose in snapshot.lifted_bowls.items()}
    for index, dish in enumerate(equipment.dishes):
        pose = lifted.get(dish, Pose(dish.base_mm))
        height_mm = dish.outer_mm[-1, 1]
        x, y, z = pose.carrying(Pose((0, 0, height_mm))).position_mm
        depths_mm = np.sort(((x, y, z) - rows[rows[:, STATE, 3] == index, CENTRE, :3]) @ pose.axis)
        heap_depth_mm = (
            depths_mm[_TOP_STONES] if dish.deep and len(depths_mm) > _TOP_STONES else 2 * height_mm
        )
        mouths.append((x if snapshot.dishes else _OUT_OF_THE_ROOM_MM, y, z, dish.inner_mm[-1, 0]))
        bodies.append((0.45 * height_mm, dish.radius_mm, 0.55 * height_mm, heap_depth_mm))
        axes.append((*pose.axis, dish in lifted))
    return [*mouths, *bodies, *axes]


def added_solids(equipment: Equipment) -> list[Solid]:
    """Return a table's solids other than the floor, the board and the dishes, which every table has."""
    usual = {solid.name for solid in Equipment(equipment.goban).solids}
    return [solid for solid in equipment.solids if solid.name not in usual]


def shadow_boxes(solids: Sequence[Solid], props: Sequence[Prop]) -> list[list[Vec4]]:
    """Return the three rows of `boxes` for each of these solids and props that casts a shadow."""
    casters = [(solid, _VESSEL_OPACITY if isinstance(solid.geometry, Hollow) else 1.0) for solid in solids]
    for prop in props:
        if not prop.is_covering:
            casters.append((prop.solid, _GLASS_OPACITY if prop.substance is Substance.GLASS else 1.0))

    boxes: list[list[Vec4]] = []
    for (_, geometry, pose, _), opacity in casters:
        if isinstance(geometry, Plane):
            continue
        if not isinstance(geometry, RoundedBox):
            bottom_mm, top_mm = geometry.heights_mm
            half_sides_mm = geometry.radius_mm, geometry.radius_mm, (top_mm - bottom_mm) / 2
            geometry = RoundedBox(half_sides_mm, min(half_sides_mm))
            pose = pose.carrying(Pose((0.0, 0.0, (bottom_mm + top_mm) / 2)))
        size = *geometry.half_sides_mm, geometry.edge_radius_mm
        boxes.append([(*pose.position_mm, opacity), size, pose.quaternion])
    return boxes[:MOST_BOXES]
