"""Puts the picture of the table on the screen, as quickly as the machine needs."""

import math
import time

import moderngl
from PIL import Image

from goishi.equipment.equipment import Equipment
from goishi.graphics.camera import Camera, Size
from goishi.graphics.renderer import Renderer, Shot
from goishi.graphics.resources import Resources, is_software
from goishi.graphics.snapshot import Snapshot
from goishi.viewer.frame import Box

# While the camera moves, a picture slower than this is drawn more coarsely.
_MOVING_FRAME_S = 0.07
_DRAFT_SCALES = (1.0, 0.7, 0.5, 0.35)
_KEPT_RENDERERS = 2  # so that turning back to the last view is instant


class Display:
    """Draws snapshots into boxes of the window, as drafts while a slow machine cannot keep up."""

    def __init__(self, context: moderngl.Context, screen: moderngl.Framebuffer) -> None:
        self._context, self._screen = context, screen
        self._renderers: dict[Equipment, Renderer] = {}
        resources = Resources(context)
        self._quad = resources.quad(resources.program("screen.vert", "screen.frag"))
        self._coarseness = 3 if is_software(context) else 0  # 0 is the full quality
        self._frame_times_s: list[float] = []
        self._drawn: tuple[Snapshot, Camera] | None = None

    def draw(self, equipment: Equipment, snapshot: Snapshot, camera: Camera, box: Box, moving: bool) -> None:
        """Draw a snapshot into a box of the screen."""
        started = time.perf_counter()
        self._show(self._renderer(equipment).draw(snapshot, self._shot(camera, box.size, moving)), box)
        is_new, self._drawn = (snapshot, camera) != self._drawn, (snapshot, camera)
        if moving and is_new:  # a picture that is only shown again says nothing of the machine's speed
            self._context.finish()
            self._adapt_quality(time.perf_counter() - started)

    def draw_inset(
        self, equipment: Equipment, snapshot: Snapshot, camera: Camera, box: Box, moving: bool
    ) -> None:
        """Draw a second, small view of the snapshot that was just drawn. It is a draft whenever that is."""
        shot = Shot(camera, box.size, samples=1, neighbours=not (moving and self._coarseness), bare=True)
        self._show(self._renderer(equipment).draw(snapshot, shot), box)

    def screenshot(self, equipment: Equipment, snapshot: Snapshot, camera: Camera, size: Size) -> Image.Image:
        """The snapshot as an image at the full quality."""
        return self._renderer(equipment).image(snapshot, Shot(camera, size))

    def _show(self, picture: moderngl.Texture, box: Box) -> None:
        self._screen.use()
        self._screen.viewport = self._screen.scissor = box
        self._context.enable_only(moderngl.NOTHING)
        picture.use(0)
        self._quad.render()

    def _renderer(self, equipment: Equipment) -> Renderer:
        renderer = self._renderers.pop(equipment, None) or Renderer(self._context, equipment)
        self._renderers[equipment] = renderer
        if len(self._renderers) > _KEPT_RENDERERS:
            self._renderers.pop(next(iter(self._renderers))).release()
        return renderer

    def _shot(self, camera: Camera, size: Size, moving: bool) -> Shot:
        if not (moving and self._coarseness):
            return Shot(camera, size)
        width, height = (math.ceil(length * _DRAFT_SCALES[self._coarseness - 1]) for length in size)
        return Shot(camera, (width, height), samples=1, neighbours=False)

    def _adapt_quality(self, frame_s: float) -> None:
        """Adapt the coarseness to the best of three frames, since the first at a new size is always slow."""
        self._frame_times_s.append(frame_s)
        if len(self._frame_times_s) == 3:
            best_s, self._frame_times_s = min(self._frame_times_s), []
            if best_s > _MOVING_FRAME_S:
                self._coarseness = min(self._coarseness + 1, len(_DRAFT_SCALES))
            elif best_s < _MOVING_FRAME_S / 3:
                self._coarseness = max(self._coarseness - 1, 0)
