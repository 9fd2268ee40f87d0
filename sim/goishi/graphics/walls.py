"""The walls of the room, which a low camera sees beyond the mats."""

from functools import cached_property
from itertools import product

import moderngl

from goishi.graphics.camera import Camera, Size
from goishi.graphics.resources import Resources, set_uniforms

_HALF_ROOM_MM = 2387.5  # the room is five mats wide
_BEHIND_CAMERA_MM = 600.0  # the walls give way to a camera that leaves the room, and to what it looks at


class Walls:
    """Draws the walls. Most pictures show none, and then their shader is never compiled."""

    def __init__(self, resources: Resources, floor_z_mm: float) -> None:
        self._resources = resources
        self._floor_z_mm = floor_z_mm

    @cached_property
    def _quads(self) -> moderngl.VertexArray:
        return self._resources.quad(self._resources.program("walls.vert", "walls.frag"))

    def half_room_mm(self, camera: Camera, size: Size) -> float | None:
        """Return how far each wall is from the board's centre, or None if the camera sees only the floor."""
        farthest_mm = max(map(abs, [*camera.eye_mm[:2].tolist(), *camera.target_mm[:2]]))
        half_mm = max(_HALF_ROOM_MM, farthest_mm + _BEHIND_CAMERA_MM)
        for x, y in product((0, size[0]), (0, size[1])):
            place_mm = camera.ray((x, y), size).place_at(self._floor_z_mm)
            if place_mm is None or max(map(abs, place_mm)) > half_mm:
                return half_mm
        return None

    def draw(self, half_room_mm: float) -> None:
        set_uniforms(self._quads.program, half_room=half_room_mm)
        self._quads.render(vertices=4, instances=4)
