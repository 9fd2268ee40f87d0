"""The stones' blurred images in the board's wax, which show only at a low angle."""

from functools import cached_property

import moderngl
import numpy as np
from numpy.typing import NDArray

from goishi.graphics.camera import Camera
from goishi.graphics.instances import CENTRE, MOTTLE, OVER_CLOTH, STATE, Rows
from goishi.graphics.resources import Resources
from goishi.graphics.shadows import draw_stones
from goishi.graphics.units import Unit

_IMAGE_RADII = 1.4  # how far an image reaches, with its blur
_STEEPEST = 0.66  # the sine of the angle above the board at which an image has faded away
_HIGHEST_MM = 45.0  # that of a higher stone has blurred away


class Reflections:
    """Draws the images of stones over the board's top."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._order = resources.keep(resources.context.buffer(reserve=4, dynamic=True))

    @cached_property
    def _quads(self) -> moderngl.VertexArray:
        program = self._resources.program(
            "stone_image.vert",
            "stone_image.frag",
            stones=Unit.STONES,
            patterns=Unit.PATTERNS,
            board_light=Unit.BOARD_LIGHT,
            image_radii=_IMAGE_RADII,
            limits=(_STEEPEST, _HIGHEST_MM),
        )
        return self._resources.quad(program, self._order)

    def draw(self, canvas: moderngl.Framebuffer, stones: NDArray[np.intp]) -> None:
        """Blend the images of these rows of the stones' table into the canvas, which is in use."""
        if len(stones):
            canvas.depth_mask = False
            draw_stones(self._quads, self._order, stones)
            canvas.depth_mask = True


def has_image(rows: Rows, camera: Camera) -> NDArray[np.bool_]:
    """Which stones the camera may see mirrored."""
    centres, eye = rows[:, CENTRE, :3], camera.eye_mm
    to_image = centres * (1, 1, -1) - eye
    is_low = -to_image[:, 2] < _STEEPEST * np.linalg.norm(to_image, axis=1)
    is_over = (rows[:, STATE, 3] < 0) & (centres[:, 2] > 0) & (centres[:, 2] < _HIGHEST_MM)
    return np.asarray(is_low & is_over & (rows[:, MOTTLE, 3] != OVER_CLOTH) & (eye[2] > 0))


def images_mm(rows: Rows) -> NDArray[np.float64]:
    """(stones, 2, 3): the opposite corners of each stone's image, beneath the board's top."""
    centres, reach = rows[:, CENTRE, :3] * (1.0, 1.0, -1.0), _IMAGE_RADII * rows[:, CENTRE, 3:]
    return np.stack([centres - reach, centres + reach], axis=1)
