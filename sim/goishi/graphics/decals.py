"""Coordinates and markup: flat pictures that lie in the world."""

import moderngl
import numpy as np

from goishi.appearance.marks import Mark
from goishi.appearance.patterns import Pixels
from goishi.equipment.equipment import Equipment
from goishi.graphics.camera import COORDINATE_BORDER_MM
from goishi.graphics.lettering import coordinate_frame
from goishi.graphics.marking import mark_layer
from goishi.graphics.resources import Resources, set_uniforms
from goishi.graphics.snapshot import Snapshot
from goishi.graphics.units import Unit

_Layer = tuple[tuple[float, float, float], moderngl.Texture]  # half its extent and its z, and its picture


class Decals:
    """Draws a snapshot's coordinates and marks, whose textures it keeps until they change."""

    def __init__(self, resources: Resources, equipment: Equipment) -> None:
        self._equipment = equipment
        self._quad = resources.quad(resources.program("decal.vert", "decal.frag"))
        self._textures = Resources(resources.context)
        self._shown: tuple[bool, tuple[Mark, ...]] = (False, ())
        self._layers: list[_Layer] = []

    def release(self) -> None:
        self._textures.release()

    def prepare(self, snapshot: Snapshot) -> bool:
        """Update the coordinates and marks for a snapshot, and return whether they have changed."""
        if (snapshot.coordinates, snapshot.marks) == self._shown:
            return False
        self._shown, self._layers = (snapshot.coordinates, snapshot.marks), []
        self._textures.release()
        goban = self._equipment.goban
        if snapshot.coordinates and goban.line_width_mm:
            half_x, half_y = np.add(goban.half_outline_mm, COORDINATE_BORDER_MM).tolist()
            self._add((half_x, half_y, 0.0), coordinate_frame(goban))
        half_mm = max(goban.half_outline_mm)
        for on_top, z_mm in ((False, 0.3), (True, self._equipment.thickest_mm + 0.5)):
            if marks := [mark for mark in snapshot.marks if bool(mark.on_stone) == on_top]:
                self._add((half_mm, half_mm, z_mm), mark_layer(goban, marks))
        return True

    def draw(self) -> None:
        for extent, texture in self._layers:
            set_uniforms(self._quad.program, extent=extent)
            texture.use(Unit.SURFACE)
            self._quad.render()

    def _add(self, extent: tuple[float, float, float], pixels: Pixels) -> None:
        self._layers.append((extent, self._textures.texture(pixels)))
