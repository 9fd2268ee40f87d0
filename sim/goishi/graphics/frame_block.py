"""The uniform block `Frame` of common.glsl: the camera, the room and the table, as every shader sees them."""

from collections.abc import Sequence

import numpy as np

from goishi.appearance.props import Prop, Substance
from goishi.appearance.rooms import Room
from goishi.core.pose import Pose
from goishi.equipment.equipment import Equipment
from goishi.equipment.geometry import Hollow, Plane, RoundedBox
from goishi.equipment.scene import Solid

Vec4 = tuple[float, ...]

MOST_BOXES = 12  # as in common.glsl. Any further solids cast no shadow
FRAME_BYTES = 16 * (27 + 3 * MOST_BOXES)

_KAYA_ALBEDO = (0.68, 0.42, 0.13)
_RUSH_ALBEDO = (0.23, 0.19, 0.1)
_CLOTH_ALBEDO = 0.7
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
