"""Draws a snapshot's props: glass, cloth and skin."""

from collections.abc import Sequence
from functools import cached_property

import moderngl
import numpy as np

from goishi.appearance.faces import BOX_FACES, box_sheet, grid_triangles
from goishi.appearance.patterns import CLOTH_TILE_MM, cloth
from goishi.appearance.props import Prop, Substance
from goishi.equipment.geometry import RoundedBox
from goishi.graphics.camera import Camera
from goishi.graphics.resources import Resources, set_uniforms
from goishi.graphics.units import Unit

_FRAGMENT_SHADERS = {
    Substance.GLASS: "glass.frag",
    Substance.CLOTH: "cloth.frag",
    Substance.SKIN: "skin.frag",
}
_TOLERANCE_MM = 0.04
_MOST_KEPT = 64  # shapes, of which a bench makes new ones whenever its row changes


class PropPainter:
    """Draws props. It makes a shader or a shape only when one is first needed."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._programs: dict[Substance, moderngl.Program] = {}
        self._shapes: dict[tuple[RoundedBox, Substance], moderngl.VertexArray] = {}
        self._shape_buffers = resources.keep(Resources(resources.context))

    def draw_opaque(self, props: Sequence[Prop]) -> None:
        """Draw the props that are not of glass."""
        for prop in props:
            if prop.substance is not Substance.GLASS:
                self._draw(prop)

    def draw_glass(
        self, canvas: moderngl.Framebuffer, props: Sequence[Prop], camera: Camera, behind_stones: bool
    ) -> None:
        """Blend into the canvas, which is in use, the glass that lies behind the stones, or in front."""
        x, y, z = camera.eye_mm.tolist()
        for prop in props:
            is_behind = prop.solid.in_own_frame((x, y, z))[2] > 0
            if prop.substance is Substance.GLASS and is_behind == behind_stones:
                canvas.depth_mask = False
                self._draw(prop)
                canvas.depth_mask = True

    @cached_property
    def _weave(self) -> moderngl.Texture:
        return self._resources.texture(cloth(), repeats=True)

    def _draw(self, prop: Prop) -> None:
        triangles = self._shape(prop)
        position_mm, quaternion = prop.solid.pose
        set_uniforms(triangles.program, position=position_mm, turn=quaternion)
        if prop.substance is Substance.CLOTH:
            self._weave.use(Unit.SURFACE)
            set_uniforms(triangles.program, board_light=Unit.BOARD_LIGHT, tile=CLOTH_TILE_MM)
        elif prop.substance is Substance.GLASS:
            set_uniforms(triangles.program, half_sheet=prop.box.half_sides_mm[:2])
        triangles.render()

    def _shape(self, prop: Prop) -> moderngl.VertexArray:
        substance = prop.substance
        if substance not in self._programs:
            self._programs[substance] = self._resources.program("solid.vert", _FRAGMENT_SHADERS[substance])
        if (prop.box, substance) not in self._shapes:
            if len(self._shapes) == _MOST_KEPT:
                self._shapes.clear()
                self._shape_buffers.release()
            sheets = np.array([box_sheet(prop.box, name, _TOLERANCE_MM) for name in BOX_FACES])
            shape = self._shape_buffers.triangles(self._programs[substance], sheets, grid_triangles(sheets))
            self._shapes[prop.box, substance] = shape
        return self._shapes[prop.box, substance]
