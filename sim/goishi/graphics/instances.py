"""The table of stones that the shaders read: see stones.glsl."""

import math
from functools import lru_cache

import numpy as np
import scipy  # which loads its slow `spatial` only on use, so a lone stone is drawn sooner
from numpy.typing import NDArray

from goishi.appearance.looks import LOOKS
from goishi.appearance.props import Substance
from goishi.appearance.rooms import Light
from goishi.core.pose import Pose, Vector, axes_of
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import StoneKind
from goishi.graphics.burial import OPEN_WAYS, burial
from goishi.graphics.snapshot import Snapshot

CENTRE, AXIS, TURN, SHAPE, ALBEDO, SURFACE, STATE, RIM, LINES, MOTTLE, HEAP, NEIGHBOURS = range(12)
TEXELS = 13
OVER_CLOTH, OVER_GLASS = 1, 2  # in MOTTLE's last channel
NEIGHBOUR_COUNT = 6
NEIGHBOUR_RADII = 2.8  # how far a stone's shade and reflection reach

Rows = NDArray[np.float32]  # (stones, TEXELS, 4)

_NO_DISH = -1
_PREVIEW_OPACITY = 0.55
_FADED_OPACITY = 0.4
_SHADING_FROM_MM = 4.0  # neighbours are sought from so far above a stone, since higher ones shade it most
_LEAST_HEAP = 8  # fewer stacked stones are shaded well enough by their neighbours


def stone_rows(snapshot: Snapshot, equipment: Equipment, light: Light) -> tuple[list[int | None], Rows]:
    """Every stone in sight, and its id. The preview comes last, with None."""
    stones = list(snapshot.stones)
    solid = len(stones)
    ids: list[int | None] = [stone.id for stone in stones]
    if snapshot.preview:
        stones.append(snapshot.preview)
        ids.append(None)

    rows = np.array([_kind_row(stone.kind) for stone in stones], np.float32).reshape(-1, TEXELS, 4)
    poses = np.array([stone.equator_centre_mm + stone.pose.quaternion for stone in stones]).reshape(-1, 7)
    rows[:, CENTRE, :3], rows[:, TURN] = poses[:, :3], poses[:, 3:]
    rows[:, AXIS, :3] = axes_of(poses[:, 3:])
    rows[solid:, STATE, 0] = _PREVIEW_OPACITY
    numbers = np.array([stone.id for stone in stones])
    rows[np.flatnonzero(np.isin(numbers[:solid], list(snapshot.faded))), STATE, 0] = _FADED_OPACITY
    rows[:solid, STATE, 1] = numbers[:solid] == snapshot.marked
    rows[:, STATE, 2] = numbers * 0.6180339887 % 1
    lifted = {equipment.bowls[color]: pose for color, pose in snapshot.lifted_bowls.items()}
    for index, dish in enumerate(equipment.dishes):
        pose = lifted.get(dish, Pose(dish.base_mm))
        inside = np.flatnonzero(_inside(dish, pose, poses[:, :3]))
        rows[inside, STATE, 3] = index
        _bury(rows, inside, (pose.axis,), light)
    for prop in snapshot.props:
        if prop.is_covering:
            beneath_mm = poses[:, :3] * (1, 1, 0) - (0, 0, prop.box.half_sides_mm[2])
            is_over = prop.solid.distances_mm(beneath_mm) < 0
            rows[is_over, MOTTLE, 3] = OVER_GLASS if prop.substance is Substance.GLASS else OVER_CLOTH
    if solid > 1:
        _find_neighbours(rows[:solid], light)
        _bury(rows, _in_loose_heaps(rows[:solid]), OPEN_WAYS, light)
    return ids, rows


def shadow_places(rows: Rows, light: Light) -> NDArray[np.float64]:
    """(stones, 3): the centres, but a stone held over the board counts as lying where its shadow falls."""
    centres = rows[:, CENTRE, :3].astype(float)
    aloft_mm = np.maximum(centres[:, 2] - 1.5 * rows[:, CENTRE, 3], 0) * (rows[:, STATE, 3] == _NO_DISH)
    places: NDArray[np.float64] = centres - aloft_mm[:, None] * light.towards / light.towards[2]
    return places


def _inside(dish: Dish, pose: Pose, centres_mm: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which stones lie in a dish whose foot has this pose."""
    offsets = centres_mm - pose.position_mm
    heights = offsets @ pose.axis
    near = np.linalg.norm(offsets - np.outer(heights, pose.axis), axis=1) < dish.inner_mm[:, 0].max()
    top_mm = dish.outer_mm[-1, 1] + (10 if dish.deep else 30)  # prisoners are heaped well above a lid's lip
    inside: NDArray[np.bool_] = near & (heights > dish.inner_mm[0, 1]) & (heights < top_mm)
    return inside


def _bury(rows: Rows, heap: NDArray[np.intp], ways: tuple[Vector, ...], light: Light) -> None:
    """Fill in how deeply these rows lie in the heap that they make, which light enters by these ways."""
    if len(heap):
        stones = np.column_stack([rows[heap, CENTRE], rows[heap, AXIS, 3]])
        depths_mm, ways_out, key_depths_mm = burial(stones, ways, light.towards)
        rows[heap, SURFACE, 3] = depths_mm
        rows[heap, HEAP] = np.column_stack([ways_out, key_depths_mm])


def _in_loose_heaps(rows: Rows) -> NDArray[np.intp]:
    """Return the rows of the stones, outside the dishes, that lie over or under one of their neighbours."""
    loose = np.flatnonzero(rows[:, STATE, 3] == _NO_DISH)
    heights_mm = rows[:, CENTRE, 2]
    neighbours = rows[loose, NEIGHBOURS:].reshape(-1, 8).astype(int)
    rises_mm = np.abs(heights_mm[neighbours] - heights_mm[loose, None])
    is_stacked = (rises_mm > rows[loose, AXIS, 3:]) & (rises_mm < 2 * rows[loose, CENTRE, 3:])
    heaped: NDArray[np.intp] = loose[(is_stacked & (neighbours >= 0)).any(axis=1)]
    return heaped if len(heaped) >= _LEAST_HEAP else heaped[:0]


def _find_neighbours(rows: Rows, light: Light) -> None:
    reach_mm = NEIGHBOUR_RADII * float(rows[:, CENTRE, 3].max())
    places = shadow_places(rows, light)
    # A high stone that has others round it is in a heap, and counts as lying where it is.
    high = np.flatnonzero(places[:, 2] < rows[:, CENTRE, 2])
    if len(high) > 1:
        centres = rows[high, CENTRE, :3]
        distances_mm, _ = scipy.spatial.KDTree(centres).query(centres, [2])
        is_accompanied = distances_mm[:, 0] < reach_mm
        places[high[is_accompanied]] = centres[is_accompanied]
    sought = places + np.array([0, 0, _SHADING_FROM_MM])
    _, found = scipy.spatial.KDTree(places).query(sought, NEIGHBOUR_COUNT + 1, distance_upper_bound=reach_mm)
    past_itself = np.cumsum(found == np.arange(len(rows))[:, None], axis=1)[:, :-1]
    nearest = np.where(past_itself, found[:, 1:], found[:, :-1])
    listed = np.full((len(rows), 8), -1)
    listed[:, :NEIGHBOUR_COUNT] = np.where(nearest < len(rows), nearest, -1)
    rows[:, NEIGHBOURS:] = listed.reshape(-1, 2, 4)


@lru_cache(maxsize=64)
def _kind_row(kind: StoneKind) -> Rows:
    shape, look = kind.shape, LOOKS[kind.material.finish]
    row = np.full((TEXELS, 4), -1, dtype=np.float32)
    row[CENTRE, 3], row[AXIS, 3] = shape.width_mm / 2, shape.height_mm / 2
    row[RIM] = *shape.rim_conic, math.cos(shape.bevel_tilt_rad), shape.has_flat_base
    row[SHAPE] = (
        shape.cap_radius_mm,
        shape.cap_offset_mm + shape.equator_z_mm,
        shape.rim_radius_mm,
        shape.bevel_radius_mm,
    )
    row[[ALBEDO, LINES, MOTTLE], :3] = look.tints(kind.color)
    # A stone's centre is that of its equator, and a dome on a flat base has most of its bulk above that.
    row[ALBEDO, 3] = 0.6 * (shape.height_mm / 2 - shape.bevel_radius_mm) * shape.has_flat_base
    row[LINES, 3] = look.translucency_of(kind.color)
    row[SURFACE] = look.blur, look.reflectance, look.mottle, 0
    row[HEAP] = 0
    row[STATE] = 1, 0, 0, _NO_DISH
    return row
