"""Light maps: how much of the window's light and of the room's reaches each place on a level surface.

They do not depend on the camera, and only the parts near a stone that moved are drawn again.
"""

import math
from functools import cached_property
from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from goishi.appearance.rooms import Light
from goishi.equipment.equipment import Equipment
from goishi.graphics import regions
from goishi.graphics.instances import CENTRE, STATE, Rows
from goishi.graphics.resources import Resources, set_uniforms
from goishi.graphics.stone_quads import StoneQuads
from goishi.graphics.units import Unit

_BOARD_TEXEL_MM = 0.45
_LID_TEXEL_MM = 0.7
_FLOOR_TEXEL_MM = 1.4
_FLOOR_BORDER_MM = 400.0
_WIDEST_PENUMBRA_MM = 14.0  # as in common.glsl


class LightMap(NamedTuple):
    extent: tuple[float, float, float]  # half its width and depth, about the origin, and its ground's z
    target: moderngl.Framebuffer
    texture: moderngl.Texture


class Shadows:
    """The light maps of the board, the floor and the lids, kept up to date with the stones."""

    def __init__(self, resources: Resources, equipment: Equipment, coarseness: float = 1.0) -> None:
        self._resources, self._coarseness = resources, coarseness
        self._half_board = half_x, half_y = equipment.goban.half_outline_mm
        lid = next(iter(equipment.lids.values()))
        lid_x, lid_y = (abs(along) + lid.radius_mm for along in lid.base_mm[:2])
        floor_extent = (half_x + _FLOOR_BORDER_MM, half_y + _FLOOR_BORDER_MM, equipment.floor_z_mm)
        self.board = self._light_map((half_x, half_y, 0.0), _BOARD_TEXEL_MM)
        self.lids = self._light_map((lid_x, lid_y, lid.bed_z_mm), _LID_TEXEL_MM)
        self.floor = self._light_map(floor_extent, _FLOOR_TEXEL_MM)
        self._stone_quads = StoneQuads(resources, "stone_shadow")
        solids = resources.program(
            "screen.vert",
            "solids_shadow.frag",
            map=floor_extent,
            legs=equipment.goban.leg_layout_mm,
        )
        self._solids_quad = resources.quad(solids)
        self._bowl_quad = resources.quad(
            resources.program("screen.vert", "bowl_shadow.frag", map=self.board.extent)
        )

    @cached_property
    def _box_quads(self) -> moderngl.VertexArray:
        return self._resources.quad(self._resources.program("box_shadow.vert", "box_shadow.frag"))

    def _light_map(self, extent: tuple[float, float, float], texel_mm: float) -> LightMap:
        context, keep = self._resources.context, self._resources.keep
        width, depth = (min(math.ceil(2 * half / texel_mm / self._coarseness), 2048) for half in extent[:2])
        texture = keep(context.texture((width, depth), 4))
        texture.repeat_x = texture.repeat_y = False
        return LightMap(extent, keep(context.framebuffer(texture)), texture)

    def use(self) -> None:
        self.board.texture.use(Unit.BOARD_LIGHT)
        self.floor.texture.use(Unit.FLOOR_LIGHT)
        self.lids.texture.use(Unit.LID_LIGHT)

    def update(
        self, rows: Rows, changed: Rows | None, light: Light, bowl_lifted: bool, box_count: int
    ) -> None:
        """Redraw the light maps round the `changed` stones, as they were and are, or with None all over."""
        context = self._resources.context
        context.enable_only(moderngl.BLEND)
        context.blend_func = moderngl.ZERO, moderngl.SRC_COLOR
        for light_map in (self.board, self.lids, self.floor):
            size, target = light_map.texture.size, light_map.target
            stale: list[regions.Region] = [(0, 0, size[0], size[1])]
            if changed is not None:
                stale = regions.merged(
                    self._texels(light_map, changed[self._casts_on(light_map, changed)], light), size
                )
            if not stale:
                continue
            casters = np.flatnonzero(self._casts_on(light_map, rows))
            boxes = self._texels(light_map, rows[casters], light)
            target.use()
            for region in stale:
                target.scissor = regions.as_scissor(region)
                target.clear(1, 1, 1, 1, viewport=target.scissor)
                if light_map is self.floor:
                    self._solids_quad.render()
                elif light_map is self.board and bowl_lifted:
                    self._bowl_quad.render()
                if box_count:
                    set_uniforms(self._box_quads.program, map=light_map.extent)
                    self._box_quads.render(vertices=4, instances=box_count)
                self._stone_quads.draw(rows, casters[regions.touching(boxes, region)], map=light_map.extent)

    def footprints_mm(self, rows: Rows, light: Light) -> NDArray[np.float64]:
        """(shadows, 2, 3): the opposite corners of every shadow that these stones cast."""
        footprints = []
        for light_map in (self.board, self.lids, self.floor):
            corners = _shadow_boxes_mm(
                rows[self._casts_on(light_map, rows)], light_map.extent[2], light
            ).reshape(-1, 2, 2)
            footprints.append(np.insert(corners, 2, light_map.extent[2], axis=2))
        return np.concatenate(footprints)

    def _casts_on(self, light_map: LightMap, rows: Rows) -> NDArray[np.bool_]:
        dish, centres = rows[:, STATE, 3], rows[:, CENTRE, :3]
        outside_mm = (np.abs(centres[:, :2]) - self._half_board).max(axis=1)
        if light_map is self.board:
            casts = (dish < 0) & (centres[:, 2] > 0) & (outside_mm < centres[:, 2] + 20)
        elif light_map is self.lids:
            casts = (dish == 2) | (dish == 3)
        else:
            casts = (dish < 0) & (outside_mm > 0)
        return np.asarray(casts)

    def _texels(self, light_map: LightMap, rows: Rows, light: Light) -> regions.Boxes:
        half = np.tile(light_map.extent[:2], 2)
        boxes: regions.Boxes = (_shadow_boxes_mm(rows, light_map.extent[2], light) + half) / (2 * half)
        boxes *= np.tile(light_map.texture.size, 2)
        return boxes


def _shadow_boxes_mm(rows: Rows, ground_z_mm: float, light: Light) -> regions.Boxes:
    """The rectangle that holds each stone's shadow, as stone_shadow.vert draws it."""
    centres, radii = rows[:, CENTRE, :2], rows[:, CENTRE, 3:]
    along = np.maximum(rows[:, CENTRE, 2:3] - ground_z_mm, 0) / light.towards[2]
    thrown = centres - along * light.towards[:2]
    penumbra_mm = np.minimum((along + radii) * light.spread, _WIDEST_PENUMBRA_MM)
    reach = (radii + penumbra_mm) / light.towards[2]
    low, high = (
        np.minimum(thrown - reach, centres - 2.2 * radii),
        np.maximum(thrown + reach, centres + 2.2 * radii),
    )
    return np.hstack([low, high])
