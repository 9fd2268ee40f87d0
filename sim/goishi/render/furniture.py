"""Draws everything that is not a stone."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from goishi.model import patterns
from goishi.model.color import Color
from goishi.model.equipment import Equipment
from goishi.model.pose import ZERO, Pose, orientation
from goishi.render import solids
from goishi.render.lettering import COORDINATE_BORDER_MM, coordinate_frame
from goishi.render.resources import Resources, set_uniforms
from goishi.render.shadows import Shadows
from goishi.render.solids import Solid
from goishi.render.units import Unit

_FLOOR_MM = 12_000.0
# How much a surface blurs reflections, and how much of the timber's brightness it keeps.
_END_GRAIN, _SIDE_GRAIN, _POLISHED = (0.7, 0.8), (0.45, 0.95), (0.2, 1.0)


class _Part(NamedTuple):
    triangles: moderngl.VertexArray
    texture: moderngl.Texture
    pose: Pose
    uniforms: Mapping[str, object]
    bounds_mm: NDArray[np.float64]  # (2, 3), where it stands
    bowl: Color | None


class FurniturePainter:
    def __init__(self, resources: Resources, equipment: Equipment, shadows: Shadows) -> None:
        self._resources, self._goban = resources, equipment.goban
        goban = equipment.goban
        stars = np.zeros((goban.rows, goban.columns, 1), dtype=np.uint8)
        for column, row in goban.star_points:
            stars[row, column] = 255
        self._stars = resources.texture(stars)
        top = resources.program(
            "solid.vert",
            "board.frag",
            board_light=Unit.BOARD_LIGHT,
            stars=Unit.STARS,
            grid=goban.half_grid_mm + goban.spacing_mm,
            ink=(goban.line_width_mm, goban.star_width_mm),
        )
        wood = resources.program(
            "solid.vert", "wood.frag", lid_light=Unit.LID_LIGHT, lid_map=shadows.lids.extent
        )
        floor = resources.program(
            "solid.vert", "floor.frag", floor_light=Unit.FLOOR_LIGHT, floor_map=shadows.floor.extent
        )

        # Nearest first, so that the depth test spares the work on what is hidden.
        self._parts = [self._part(top, solids.board_top(goban))]
        for side, finish in zip(solids.board_sides(goban), (_END_GRAIN, _SIDE_GRAIN) * 2, strict=True):
            self._parts.append(self._part(wood, side, finish=finish, dish=-1))
        for index, dish in enumerate(equipment.dishes):
            timber = replace(patterns.MULBERRY, pith_mm=(-40.0 + 25 * index, -55.0 - 14 * index))
            pose = Pose(dish.base_mm, orientation(0, 0, 0.6 + 1.9 * index))
            bowl = next((color for color, bowl in equipment.bowls.items() if bowl == dish), None)
            self._parts.append(
                self._part(wood, solids.dish_outside(dish, timber), pose, bowl, finish=_POLISHED, dish=-1)
            )
            self._parts.append(
                self._part(wood, solids.dish_inside(dish, timber), pose, bowl, finish=_POLISHED, dish=index)
            )
        if goban.legs_mm:
            (x, y, _), leg = solids.leg_layout(goban), solids.leg(goban)
            for at in product((-x, x), (-y, y), (equipment.floor_z_mm,)):
                self._parts.append(self._part(wood, leg, Pose(at), finish=_SIDE_GRAIN, dish=-1))
        sheet = solids.level_sheet(_FLOOR_MM, _FLOOR_MM, equipment.floor_z_mm, patterns.TATAMI_TILE_MM)
        self._parts.append(self._part(floor, Solid(sheet, patterns.tatami())))
        self._parts[-1].texture.repeat_x = self._parts[-1].texture.repeat_y = True
        self.bounds_mm = np.array([part.bounds_mm for part in self._parts])
        self._coordinates: _Part | None = None

    def _part(
        self,
        program: moderngl.Program,
        solid: Solid,
        pose: Pose | None = None,
        bowl: Color | None = None,
        **uniforms: object,
    ) -> _Part:
        context, keep = self._resources.context, self._resources.keep
        vertices, indices = (
            keep(context.buffer(solid.sheet.astype("f4"))),
            keep(context.buffer(solid.triangles)),
        )
        layout = [(vertices, "3f 3f 2f", "vertex", "vertex_normal", "vertex_uv")]
        triangles = keep(context.vertex_array(program, layout, indices, skip_errors=True))
        pose, points = pose or Pose(ZERO), solid.sheet[..., :3].reshape(-1, 3)
        bounds = np.array([points.min(axis=0), points.max(axis=0)]) + pose.position_mm
        return _Part(triangles, self._resources.texture(solid.pixels), pose, uniforms, bounds, bowl)

    def draw(self, wanted: NDArray[np.bool_], lifted_bowls: Mapping[Color, Pose]) -> None:
        """`wanted` has an entry for each of `bounds_mm`."""
        self._stars.use(Unit.STARS)
        for part, is_wanted in zip(self._parts, wanted, strict=True):
            if part.bowl and part.bowl in lifted_bowls:
                pose = lifted_bowls[part.bowl].carrying(Pose(ZERO, part.pose.quaternion))
                self._draw(part._replace(pose=pose, uniforms={**part.uniforms, "dish": -1}))
            elif is_wanted:
                self._draw(part)

    def draw_coordinates(self) -> None:
        if not self._coordinates:
            half_x, half_y = (half + COORDINATE_BORDER_MM for half in self._goban.half_outline_mm)
            frame = Solid(solids.level_sheet(half_x, half_y, 0.0), coordinate_frame(self._goban))
            self._coordinates = self._part(self._resources.program("solid.vert", "decal.frag"), frame)
        self._draw(self._coordinates)

    def _draw(self, part: _Part) -> None:
        set_uniforms(
            part.triangles.program, position=part.pose.position_mm, turn=part.pose.quaternion, **part.uniforms
        )
        part.texture.use(Unit.SURFACE)
        part.triangles.render()
