"""Draws the solids of a table: everything that is not a stone."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from goishi.appearance.faces import Face, FaceKind
from goishi.appearance.marks import TerritoryOverlay
from goishi.appearance.patterns import KAYA
from goishi.appearance.rooms import WHITE, Colour, Room
from goishi.appearance.solids import Shown, board_pixels, floor_cloth_face, lacquered_width_mm, shown_solids
from goishi.core.color import Color
from goishi.core.pose import ZERO, Pose
from goishi.equipment.equipment import Equipment
from goishi.equipment.scene import own_axes
from goishi.graphics.resources import Resources, set_uniforms
from goishi.graphics.shadows import Shadows
from goishi.graphics.territory import stained_wood
from goishi.graphics.units import Unit

# How much each kind of wood blurs reflections, and then how it tints the timber's red, green and blue.
_FINISHES = {
    FaceKind.END_GRAIN: (0.7, (0.86, 0.7, 0.55)),
    FaceKind.SIDE_GRAIN: (0.45, (1.1, 1.14, 1.1)),
    FaceKind.POLISHED: (0.17, WHITE),
}
_NO_DISH = -1  # tells the shader that a face is not the inside of a bowl or a lid


class _Drawn(NamedTuple):
    """A face as OpenGL holds it."""

    shown: Shown
    name: str
    triangles: moderngl.VertexArray
    texture: moderngl.Texture
    uniforms: Mapping[str, object]
    pose: Pose
    bounds_mm: NDArray[np.float64]  # (2, 3): the opposite corners of a box that holds it, in the world
    bowl_owner: Color | None  # if it is a face of a bowl, which may be lifted


class SolidPainter:
    """Draws each of `Equipment.solids`."""

    def __init__(self, resources: Resources, equipment: Equipment, shadows: Shadows, room: Room) -> None:
        self._resources = resources
        self._goban = goban = equipment.goban
        self._overlay: TerritoryOverlay | None = None
        self._log = KAYA
        self._recut = resources.keep(Resources(resources.context))  # the wood of any other log
        self._stained = resources.keep(Resources(resources.context))
        stars = np.zeros((32, 32, 1), dtype=np.uint8)
        for column, row in goban.star_points:
            stars[row, column] = 255
        self._stars = resources.texture(stars)
        top = resources.program(
            "solid.vert",
            "board.frag",
            board_light=Unit.BOARD_LIGHT,
            stars=Unit.STARS,
            grid=goban.half_grid_mm + goban.spacing_mm,
            ink=(lacquered_width_mm(goban), goban.star_width_mm),
        )
        wood = resources.program(
            "solid.vert", "wood.frag", lid_light=Unit.LID_LIGHT, lid_map=shadows.lids.extent
        )
        floor = resources.program(
            "solid.vert", "floor.frag", floor_light=Unit.FLOOR_LIGHT, floor_map=shadows.floor.extent
        )

        self._programs = {FaceKind.BOARD_TOP: top, FaceKind.MAT: floor} | dict.fromkeys(_FINISHES, wood)
        self._dishes = equipment.dishes

        # The board comes first and the floor last, so that the depth test spares the work on what is hidden.
        order = {"board": 0, "floor": 2}
        solids = sorted(shown_solids(equipment, closed=False), key=lambda each: order.get(each.solid.name, 1))
        floor_shown = solids[-1]
        self._standing = [
            self._upload(shown, *named) for shown in solids[:-1] for named in shown.faces.items()
        ]
        self._tatami = [self._upload(floor_shown, *named) for named in floor_shown.faces.items()]
        self._floor_shown = floor_shown
        self.set_room(room)

    @cached_property
    def _floor_cloth(self) -> list[_Drawn]:
        return [self._upload(self._floor_shown, "cloth", floor_cloth_face())]

    def set_room(self, room: Room) -> None:
        """Lay the room's mat, cut the board from its log, and tint the wood."""
        self._log = room.log
        self._overlay = None
        self._recut.release()
        self._faces = []
        for face in [*self._standing, *(self._tatami if room.has_tatami else self._floor_cloth)]:
            uniforms = {**face.uniforms, "tint": _tint(face, room)}
            texture = face.texture
            if face.shown.solid.name == "board" and room.log != KAYA:
                texture = self._recut.texture(board_pixels(self._goban, face.name, room.log))
            self._faces.append(face._replace(uniforms=uniforms, texture=texture))
        self.bounds_mm = np.array([face.bounds_mm for face in self._faces])

    def _upload(self, shown: Shown, name: str, face: Face) -> _Drawn:
        triangles = self._resources.triangles(self._programs[face.kind], face.sheet, face.triangles)
        texture = self._resources.texture(face.pixels, repeats=face.kind is FaceKind.MAT)

        owner, dish = shown.dish or (None, None)
        uniforms: dict[str, object] = {}
        if face.kind in _FINISHES:
            uniforms["blur"], _ = _FINISHES[face.kind]
            uniforms["dish"] = self._dishes.index(dish) if dish and name == "inside" else _NO_DISH
        points = face.sheet[..., :3].reshape(-1, 3) @ own_axes(shown.pose) + shown.pose.position_mm
        bounds = np.array([points.min(axis=0), points.max(axis=0)])
        return _Drawn(
            shown,
            name,
            triangles,
            texture,
            uniforms,
            shown.pose,
            bounds,
            owner if dish and dish.deep else None,
        )

    def stain(self, overlay: TerritoryOverlay | None) -> bool:
        """Tint the board's own texture, so that light and shadow fall on it. Return whether it changed."""
        if overlay == self._overlay:
            return False
        self._overlay = overlay
        self._stained.release()
        pixels = (
            stained_wood(self._goban, self._log, overlay)
            if overlay
            else board_pixels(self._goban, "top", self._log)
        )
        self._faces[0] = self._faces[0]._replace(texture=self._stained.texture(pixels))
        return True

    def draw(self, wanted: NDArray[np.bool_], lifted_bowls: Mapping[Color, Pose], dishes: bool) -> None:
        """Draw any lifted bowls, and each face that is `wanted`, in the order of `bounds_mm`."""
        self._stars.use(Unit.STARS)
        for face, is_wanted in zip(self._faces, wanted, strict=True):
            if face.shown.dish and not dishes:
                continue
            if face.bowl_owner and face.bowl_owner in lifted_bowls:
                pose = lifted_bowls[face.bowl_owner].carrying(Pose(ZERO, face.pose.quaternion))
                _draw(face._replace(pose=pose))
            elif is_wanted:
                _draw(face)


def _tint(face: _Drawn, room: Room) -> Colour:
    """Return what multiplies a face's picture in this room."""
    kind = face.shown.faces[face.name].kind
    if kind is FaceKind.MAT:
        return room.mat_tint
    _, finish_tint = _FINISHES.get(kind, (0, WHITE))
    red, green, blue = np.multiply(finish_tint, room.dish_tint if face.shown.dish else room.board_tint)
    return red, green, blue


def _draw(face: _Drawn) -> None:
    position_mm, quaternion = face.pose
    set_uniforms(face.triangles.program, position=position_mm, turn=quaternion, **face.uniforms)
    face.texture.use(Unit.SURFACE)
    face.triangles.render()
