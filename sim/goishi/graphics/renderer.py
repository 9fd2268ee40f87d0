"""Draws a snapshot into a texture, and keeps whatever has not changed since the last time."""

from functools import cached_property
from itertools import product
from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from goishi.appearance import patterns
from goishi.appearance.rooms import USUAL_ROOM, Room
from goishi.equipment.equipment import Equipment
from goishi.graphics import instances, regions
from goishi.graphics.camera import Camera, Size
from goishi.graphics.canvas import Canvas, image_of
from goishi.graphics.decals import Decals
from goishi.graphics.frame_block import FRAME_BYTES, added_solids, dish_rows, room_rows, shadow_boxes
from goishi.graphics.instances import CENTRE, NEIGHBOURS, STATE, SURFACE, Rows
from goishi.graphics.props import PropPainter
from goishi.graphics.reflections import Reflections, has_image, images_mm
from goishi.graphics.resources import Resources, blend_over
from goishi.graphics.shadows import Shadows
from goishi.graphics.snapshot import Snapshot
from goishi.graphics.solids import SolidPainter
from goishi.graphics.stone_quads import StoneQuads
from goishi.graphics.units import Unit
from goishi.graphics.walls import Walls

_BOX_CORNERS = np.array(list(product((0, 1), repeat=3)))
_DRAFT_COARSENESS, _MANY_ROWS = 5.0, 60
_KEPT_TARGETS = 4  # a window needs three, and a close-up in a film four
_DEFOCUS = 0.009  # the width of the lens's opening, over the distance in focus
_CLOSE_MM = (250.0, 450.0)  # between these distances, the depth of field grows to take in everything
_BLURRED_RADII = 1.15  # the most that stone.vert widens a stone
_HIDDEN_MM = 26.0  # a stone under so much of a heap is not drawn


class Shot(NamedTuple):
    """How a snapshot is looked at."""

    camera: Camera
    size: Size
    samples: int = 4  # for the edges of the solids; stones and lines smooth their own
    neighbours: bool = True  # whether stones shade and mirror each other
    lens_mm: tuple[float, float] = (0.0, 0.0)
    jitter_px: tuple[float, float] = (0.0, 0.0)
    bare: bool = False  # without the coordinates, the marks and the preview


class _Stones(NamedTuple):
    ids: list[int | None]
    rows: Rows
    streaking: NDArray[np.bool_]


class _Target(Canvas):
    shown: tuple[Shot, _Stones] | None = None  # None if nothing in its picture can be kept


class Renderer:
    """Draws snapshots of one set of equipment. `release` frees its OpenGL objects."""

    def __init__(self, context: moderngl.Context, equipment: Equipment, room: Room = USUAL_ROOM) -> None:
        self.equipment = equipment
        self._room = room
        self._context = context
        self._resources = resources = Resources(context)
        self._frame = resources.keep(context.buffer(reserve=FRAME_BYTES, dynamic=True))
        self._shadows = self._fine_shadows = Shadows(resources, equipment)
        self._solids = SolidPainter(resources, equipment, self._shadows, room)
        self._added_solids = added_solids(equipment)
        self._walls = Walls(resources, equipment.floor_z_mm)
        self._props = PropPainter(resources)
        self._reflections = Reflections(resources)
        self._decals = Decals(resources, equipment)
        unsigned = (
            patterns.stone_patterns() + np.array([0, 0.5], "f4")
        ) * 255  # stone.frag takes the half off again
        self._patterns = resources.texture(unsigned.astype(np.uint8), repeats=True)
        self._stone_quads = StoneQuads(
            resources,
            "stone",
            patterns=Unit.PATTERNS,
            pattern_tile=patterns.STONE_TILE_MM,
            line_bow=patterns.LINE_BOW_PER_MM,
            line_fineness=patterns.LINE_FINENESS,
            deepest_tone=patterns.DEEPEST_TONE,
            board_light=Unit.BOARD_LIGHT,
        )
        self._table = context.texture((instances.TEXELS, 1), 4, dtype="f4")
        self._targets: dict[tuple[Size, int], _Target] = {}
        self._last: tuple[Snapshot, _Stones] | None = None

    def release(self) -> None:
        for target in self._targets.values():
            target.resources.release()
        self._table.release()
        self._decals.release()
        self._resources.release()

    def set_room(self, room: Room) -> None:
        """Draw in another room from now on. Only the board's wood and the shadows are made again."""
        if room != self._room:
            self._room = room
            self._solids.set_room(room)
        self._last = None

    def draw(self, snapshot: Snapshot, shot: Shot) -> moderngl.Texture:
        """Draw a snapshot, and return the texture that holds it until the next call.

        Each size of shot keeps its own picture, so that several can take turns and each stay cheap.
        """
        last, changed = self._last, None
        is_same = last and last[0] is snapshot
        stones = last[1] if last and is_same else _stones_of(snapshot, self.equipment, self._room)
        self._last = snapshot, stones
        if last and _solids_of(last[0]) == _solids_of(snapshot):
            changed = _differences(last[1], stones)
        if (shadows := self._shadows_for(snapshot, shot, changed)) is not self._shadows:
            self._shadows, changed = shadows, None
        if self._decals.prepare(snapshot) | self._solids.stain(snapshot.overlay) or changed is None:
            for target in self._targets.values():
                target.shown = None

        target, stale = self._target(shot), [(0, 0, *shot.size)]
        if target.shown and target.shown[0] == shot:
            affected_mm = self._affected_mm(_differences(target.shown[1], stones), stones.rows)
            stale = regions.merged(_on_screen(affected_mm, shot), shot.size)
        target.shown = shot, stones

        self._upload(snapshot, shot, stones.rows)
        box_count = len(shadow_boxes(self._added_solids, snapshot.props))
        self._shadows.update(stones.rows, changed, self._room.light, bool(snapshot.lifted_bowls), box_count)
        self._shadows.use()
        if stale:
            self._paint(target, stale, snapshot, shot, stones)
        return target.picture

    def draw_streaking(self, shot: Shot, where: list[regions.Region]) -> tuple[Canvas, Canvas]:
        """Draw alone, in these regions, the stones that `draw` just left out, multiplied by their cover.

        What was last drawn for this shot still hides them. Its `layers` are returned, with them in the first.
        """
        assert self._last
        (snapshot, (_, rows, streaking)), (layer, light) = self._last, self._target(shot).layers
        self._upload(snapshot, shot, rows)
        self._shadows.use()
        order = _back_to_front(rows, shot, self.equipment, snapshot)
        self._context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        blend_over(self._context, opaque=False)
        for region in where:
            layer.canvas.use()
            layer.canvas.scissor = regions.as_scissor(region)
            layer.canvas.clear(viewport=layer.canvas.scissor)
            self._draw_stones(rows, order[streaking[order]], shot)
            layer.resolve()
        return layer, light

    def image(self, snapshot: Snapshot, shot: Shot) -> Image.Image:
        return image_of(self.draw(snapshot, shot).read(), shot.size)

    @cached_property
    def _coarse_shadows(self) -> Shadows:
        return Shadows(self._resources, self.equipment, _DRAFT_COARSENESS)

    def _shadows_for(self, snapshot: Snapshot, shot: Shot, changed: Rows | None) -> Shadows:
        """A run of drafts turns to coarse light maps once so much moves that fine ones would hold it up."""
        if shot.neighbours:
            return self._fine_shadows
        solids_move = snapshot.lifted_bowls or (snapshot.props and changed is None)
        hectic = solids_move or (changed is not None and len(changed) > _MANY_ROWS)
        return self._coarse_shadows if hectic else self._shadows

    def _affected_mm(self, changed: Rows, rows: Rows) -> NDArray[np.float64]:
        """(boxes, 2, 3): the corners of changed stones, their shadows and images, and their neighbours."""
        # A high stone shades those round it, or else those round its shadow.
        thrown = instances.shadow_places(changed, self._room.light)
        is_high = thrown[:, 2] < changed[:, CENTRE, 2]
        places = np.concatenate([thrown, changed[is_high, CENTRE, :3]])
        radii = np.concatenate([changed[:, CENTRE, 3:], changed[is_high, CENTRE, 3:]])
        reach = radii * (instances.NEIGHBOUR_RADII + 1, instances.NEIGHBOUR_RADII + 1, 2.0)
        neighbours = np.stack([places - reach, places + reach], axis=1)
        if len(changed) <= _MANY_ROWS:  # it is worth seeing which have any
            kept = rows[~(rows[:, None, CENTRE] == changed[:, CENTRE]).all(axis=2).any(axis=1)]
            gaps = np.abs(kept[:, None, CENTRE, :3] - places) - reach - kept[:, None, CENTRE, 3:]
            neighbours = neighbours[(gaps < 0).all(axis=2).any(axis=0)]
        shadows = self._shadows.footprints_mm(changed, self._room.light)
        return np.concatenate([_bounds_mm(changed), neighbours, shadows, images_mm(changed)])

    def _draw_stones(self, rows: Rows, order: NDArray[np.intp], shot: Shot) -> None:
        self._stone_quads.draw(rows, order, neighbour_count=instances.NEIGHBOUR_COUNT * shot.neighbours)

    def _target(self, shot: Shot) -> _Target:
        key = shot.size, shot.samples
        target = self._targets.pop(key, None) or _Target(self._context, *key)
        self._targets[key] = target
        if len(self._targets) > _KEPT_TARGETS:
            self._targets.pop(next(iter(self._targets))).resources.release()
        return target

    def _upload(self, snapshot: Snapshot, shot: Shot, rows: Rows) -> None:
        camera, equipment = shot.camera, self.equipment
        eye = camera.eye_mm + np.array(shot.lens_mm) @ camera.basis[:2]
        boxes = shadow_boxes(self._added_solids, snapshot.props)
        block = [
            *camera.matrix(shot.size, shot.lens_mm, shot.jitter_px).T,
            (*eye, 2 * camera.tangent / shot.size[1]),
            (camera.distance_mm, _defocus(shot), 0, 0),
            *room_rows(self._room, len(boxes)),
            (*equipment.goban.half_outline_mm, equipment.goban.thickness_mm, equipment.floor_z_mm),
            *dish_rows(equipment, snapshot, rows),
            *(row for box in boxes for row in box),
        ]
        self._frame.write(np.array(block, dtype="f4"))
        self._frame.bind_to_uniform_block(0)
        if len(rows) > self._table.height:
            self._table.release()
            self._table = self._context.texture((instances.TEXELS, len(rows) + 256), 4, dtype="f4")
            self._table.filter = moderngl.NEAREST, moderngl.NEAREST
        if len(rows):
            self._table.write(rows, viewport=(0, 0, instances.TEXELS, len(rows)))
        self._table.use(Unit.STONES)
        self._patterns.use(Unit.PATTERNS)

    def _paint(
        self, target: _Target, stale: list[regions.Region], snapshot: Snapshot, shot: Shot, stones: _Stones
    ) -> None:
        context, canvas, rows = self._context, target.canvas, stones.rows
        stone_boxes = _on_screen(_bounds_mm(rows), shot)
        face_boxes = _on_screen(self._solids.bounds_mm, shot)
        order = _back_to_front(rows, shot, self.equipment, snapshot)
        order = order[order < len(snapshot.stones)] if shot.bare else order
        mirrored = order[has_image(rows[order], shot.camera)]
        order = order[~stones.streaking[order]]
        image_boxes = _on_screen(images_mm(rows[mirrored]), shot)
        half_room_mm = self._walls.half_room_mm(shot.camera, shot.size)
        blend_over(context)
        for region in stale:
            canvas.use()
            canvas.scissor = regions.as_scissor(region)
            canvas.clear(0.03, 0.03, 0.025, 1, viewport=canvas.scissor)
            context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
            self._props.draw_opaque(snapshot.props)
            self._solids.draw(regions.touching(face_boxes, region), snapshot.lifted_bowls, snapshot.dishes)
            context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
            if half_room_mm:
                self._walls.draw(half_room_mm)
            self._props.draw_glass(canvas, snapshot.props, shot.camera, behind_stones=True)
            self._reflections.draw(canvas, rows, mirrored[regions.touching(image_boxes, region)])
            self._draw_stones(rows, order[regions.touching(stone_boxes[order], region)], shot)
            self._props.draw_glass(canvas, snapshot.props, shot.camera, behind_stones=False)
            if not shot.bare:
                self._decals.draw()
            target.resolve()


def _defocus(shot: Shot) -> float:
    """The blur that the shaders add to a close-up. A shot through part of a real lens needs none."""
    return 0.0 if any(shot.lens_mm) else float(np.interp(shot.camera.distance_mm, _CLOSE_MM, (_DEFOCUS, 0)))


def _solids_of(snapshot: Snapshot) -> tuple[object, ...]:
    """Return all that a snapshot says about the solids."""
    return snapshot.lifted_bowls, snapshot.props, snapshot.dishes


def _stones_of(snapshot: Snapshot, equipment: Equipment, room: Room) -> _Stones:
    ids, rows = instances.stone_rows(snapshot, equipment, room.light)
    return _Stones(ids, rows, np.array([stone_id in snapshot.streaking for stone_id in ids], bool))


def _back_to_front(rows: Rows, shot: Shot, equipment: Equipment, snapshot: Snapshot) -> NDArray[np.intp]:
    """The rows to draw, from the back, so that each stone's soft edge blends over what lies behind it."""
    distances = np.linalg.norm(rows[:, CENTRE, :3] - shot.camera.eye_mm, axis=1)
    # Stones are flat, so height counts double in which of two lies in front.
    order = np.argsort(
        -np.linalg.norm((rows[:, CENTRE, :3] - shot.camera.eye_mm) * (1, 1, 2), axis=1), kind="stable"
    )
    seen = (distances > 1.3 * rows[:, CENTRE, 3]) & (rows[:, SURFACE, 3] < _HIDDEN_MM)
    x, y, z = shot.camera.eye_mm
    lifted = [equipment.bowls[color] for color in snapshot.lifted_bowls]
    for index, dish in enumerate(equipment.dishes):
        if dish in lifted:
            continue
        if z < dish.lip_z_mm and dish.from_axis_mm((x, y, z)) > dish.radius_mm:  # it cannot look in
            below_lip = rows[:, CENTRE, 2] + rows[:, CENTRE, 3] < dish.lip_z_mm
            seen &= ~(below_lip & (rows[:, STATE, 3] == index))
    return np.asarray(order[seen[order]])


def _differences(old: _Stones, new: _Stones) -> Rows:
    """The stones that came, went or changed, as they were and as they are."""
    (old_ids, old_rows, old_streaking), (ids, rows, streaking) = old, new
    if old is new:
        return rows[:0]
    index = {stone_id: row for row, stone_id in enumerate(old_ids)}
    earlier = np.array([index.get(stone_id, -1) for stone_id in ids], int)
    same = earlier >= 0
    same[same] = (old_rows[earlier[same], :NEIGHBOURS] == rows[same, :NEIGHBOURS]).all(axis=(1, 2))
    same[same] = old_streaking[earlier[same]] == streaking[same]
    return np.concatenate([rows[~same], np.delete(old_rows, earlier[same], axis=0)])


def _bounds_mm(rows: Rows) -> NDArray[np.float64]:
    centres, radii = rows[:, CENTRE, :3].astype(float), _BLURRED_RADII * rows[:, CENTRE, 3:]
    return np.stack([centres - radii, centres + radii], axis=1)


def _on_screen(bounds_mm: NDArray[np.float64], shot: Shot) -> regions.Boxes:
    """The picture's rectangles round boxes in the world, with room for the lens's blur."""
    pixels = shot.camera.project(bounds_mm[:, _BOX_CORNERS, [0, 1, 2]], shot.size)
    slack_px = 1 + 0.1 * shot.size[1] * any(shot.lens_mm)
    return np.hstack([pixels.min(axis=1) - slack_px, pixels.max(axis=1) + slack_px])
