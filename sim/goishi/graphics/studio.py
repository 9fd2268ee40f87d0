"""Pictures with no display."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Self

import numpy as np
from PIL import Image

from goishi.appearance.rooms import room_of
from goishi.core.progress import progress
from goishi.equipment.equipment import Equipment
from goishi.graphics.camera import Camera, Size
from goishi.graphics.context import headless_context
from goishi.graphics.film_camera import FilmCamera
from goishi.graphics.renderer import Renderer, Shot
from goishi.graphics.snapshot import Snapshot

_MOST_EXPOSURES, _LEAST_EXPOSURES = 32, 5
_EXPOSURES_PER_PX = 3.0  # of the radius of the lens's blur
_PIXELS_TO_SPEND = 30e6
_VIGNETTE = 0.22  # the light lost in the corners
_GRAIN_STEPS = 0.9
_APERTURE_MM = 3.1  # the radius of the lens's opening: 50 mm at f/8
_APERTURE_PER_DISTANCE = 0.006  # close up it is stopped down further


class Studio:
    """A renderer with an OpenGL context of its own. Close it, or use a `with` block."""

    def __init__(self, equipment: Equipment, look: int = 0) -> None:
        self._context = headless_context()
        self._renderer = Renderer(self._context, equipment, room_of(look))
        self._film_cameras: dict[Size, FilmCamera] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def set_look(self, look: int) -> None:
        """Take the next pictures with another log, light and mat. This is far quicker than a new studio."""
        self._release_film_cameras()  # they keep pictures of the last room
        self._renderer.set_room(room_of(look))

    def _release_film_cameras(self) -> None:
        while self._film_cameras:
            self._film_cameras.popitem()[1].release()

    def current(self) -> AbstractContextManager[object]:
        """Return a block in which OpenGL uses this studio's context, even if another has been made since."""
        return self._context

    def close(self) -> None:
        with self.current():
            self._release_film_cameras()
            self._renderer.release()
        self._context.release()

    def frame(self, snapshot: Snapshot, camera: Camera, size: Size) -> Image.Image:
        """The snapshot in one exposure, as the window shows it."""
        return self._renderer.image(snapshot, Shot(camera, size))

    def blurred(self, exposure: Sequence[Snapshot], camera: Camera, size: Size) -> Image.Image:
        """A film's frame, from its snapshot at even times while the shutter is open."""
        if len(exposure) == 1:
            return self.frame(exposure[0], camera, size)
        if size not in self._film_cameras:
            self._film_cameras[size] = FilmCamera(self._context, self._renderer, size)
        return self._film_cameras[size].frame(exposure, camera)

    def photograph(self, snapshot: Snapshot, camera: Camera, size: Size) -> Image.Image:
        """The snapshot in many exposures across a lens, which gives depth of field and fine edges."""
        light = np.zeros((size[1], size[0], 3), dtype=np.float32)
        aperture_mm = min(_APERTURE_MM, _APERTURE_PER_DISTANCE * camera.distance_mm)
        wanted = _EXPOSURES_PER_PX * _blur_px(camera, size, aperture_mm)
        exposures = round(
            max(min(wanted, _PIXELS_TO_SPEND / math.prod(size), _MOST_EXPOSURES), _LEAST_EXPOSURES)
        )
        for exposure in progress("Exposing", "exposure", range(exposures)):
            # A Fibonacci spiral over the lens, and a Fibonacci lattice over the pixel.
            radius, angle = aperture_mm * math.sqrt((exposure + 0.5) / exposures), exposure * 2.39996
            lens = radius * math.cos(angle), radius * math.sin(angle)
            jitter = (exposure + 0.5) / exposures - 0.5, (exposure * 0.618034 + 0.264) % 1 - 0.5
            shot = Shot(camera, size, samples=1, lens_mm=lens, jitter_px=jitter)
            light += np.square(np.asarray(self._renderer.image(snapshot, shot), dtype=np.float32))
        y, x = np.ogrid[-1 : 1 : size[1] * 1j, -1 : 1 : size[0] * 1j]
        light *= (1 - _VIGNETTE * (x**2 + y**2) / 2)[..., None] / exposures
        grain = np.random.default_rng(0).normal(0, _GRAIN_STEPS, (size[1], size[0], 1))
        return Image.fromarray(np.clip(np.sqrt(light) + grain, 0, 255).round().astype(np.uint8))


def _blur_px(camera: Camera, size: Size, aperture_mm: float) -> float:
    """The radius to which the lens blurs the far edge of a level table, at the top of the picture."""
    at_infinity_px = aperture_mm / camera.distance_mm * size[1] / (2 * camera.tangent)
    return at_infinity_px * camera.tangent / max(math.tan(math.radians(camera.pitch_deg)), camera.tangent)
