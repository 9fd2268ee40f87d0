"""The stones' blurred images in the board's wax, which show only at a low angle."""

import moderngl
import numpy as np
from numpy.typing import NDArray

from goishi.graphics.camera import Camera
from goishi.graphics.instances import CENTRE, MOTTLE, OVER_CLOTH, OVER_GLASS, STATE, SURFACE, Rows
from goishi.graphics.resources import Resources
from goishi.graphics.stone_quads import StoneQuads
from goishi.graphics.units import Unit

_IMAGE_RADII = 1.3  # how far an image reaches, with its blur
_STEEPEST = 0.66  # the sine of the angle above the board at which an image has faded away
_HIGHEST_MM = 45.0  # that of a higher stone has blurred away
_BURIED_MM = 9.0  # the outer stones of a heap hide the image of one so deep


class Reflections:
    """Draws the images of stones over the board's top."""

    def __init__(self, resources: Resources) -> None:
        limits = _STEEPEST, _HIGHEST_MM
        self._quads = StoneQuads(
            resources,
            "stone_image",
            patterns=Unit.PATTERNS,
            board_light=Unit.BOARD_LIGHT,
            image_radii=_IMAGE_RADII,
            limits=limits,
        )

    def draw(self, canvas: moderngl.Framebuffer, rows: Rows, order: NDArray[np.intp]) -> None:
        """Blend the images of the rows that have these numbers into the canvas, which is in use."""
        if len(order):
            canvas.depth_mask = False
            self._quads.draw(rows, order)
            canvas.depth_mask = True


def has_image(rows: Rows, camera: Camera) -> NDArray[np.bool_]:
    """Which stones the camera may see mirrored."""
    centres, eye = rows[:, CENTRE, :3], camera.eye_mm
    to_image = centres * (1, 1, -1) - eye
    is_low = -to_image[:, 2] < _STEEPEST * np.linalg.norm(to_image, axis=1)
    covering = rows[:, MOTTLE, 3]
    shows_in_wax = is_low & (centres[:, 2] < _HIGHEST_MM) & (covering != OVER_CLOTH)
    is_over = (rows[:, STATE, 3] < 0) & (centres[:, 2] > 0) & (eye[2] > 0)
    is_buried = rows[:, SURFACE, 3] > _BURIED_MM
    return np.asarray(is_over & ~is_buried & (shows_in_wax | (covering == OVER_GLASS)))


def images_mm(rows: Rows) -> NDArray[np.float64]:
    """(stones, 2, 3): the opposite corners of each stone's image, beneath the board's top."""
    centres, reach = rows[:, CENTRE, :3] * (1.0, 1.0, -1.0), _IMAGE_RADII * rows[:, CENTRE, 3:]
    return np.stack([centres - reach, centres + reach], axis=1)
