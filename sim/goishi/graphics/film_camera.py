"""A film's frames, which are paid for only where something moves."""

import math
from collections.abc import Sequence
from dataclasses import replace

import moderngl
from PIL import Image

from goishi.equipment.dishes import Dish
from goishi.equipment.stones import Stone
from goishi.graphics import regions, streaks
from goishi.graphics.camera import Camera, Size
from goishi.graphics.canvas import image_of
from goishi.graphics.renderer import Renderer, Shot
from goishi.graphics.resources import Resources
from goishi.graphics.snapshot import Snapshot
from goishi.graphics.units import Unit

_LEAST_STREAK_PX = 0.75
_TREMBLE_MM = 0.002  # a stone that is coming to rest moves less than this, which cannot be seen
_CLOSE_RADIUS_PX = 80.0  # the shadow of a stone that looks so large has no detail under several pixels
_LONG_STREAK_PX = 2.0  # it hides that a stone was shaded at half the resolution


class FilmCamera:
    """Takes frames of one size, with motion blur. `release` frees its OpenGL objects."""

    def __init__(self, context: moderngl.Context, renderer: Renderer, size: Size) -> None:
        self.size, self._coarse_size = size, (size[0] // 4, size[1] // 4)
        self._context, self._renderer = context, renderer
        self._resources = resources = Resources(context)
        self._streaks = streaks.Streaks(resources, size)
        self._relit, self._unshaded = (
            resources.keep(context.texture(each, 4)) for each in (size, self._coarse_size)
        )
        self._unshaded.repeat_x = self._unshaded.repeat_y = False
        self._still = self._relit  # until a close-up has drawn what keeps still
        self._relit_canvas = resources.keep(context.framebuffer(self._relit))
        self._still_view: tuple[Snapshot, Shot, list[Dish]] | None = None  # of what keeps still, close up
        self._sharp: tuple[Snapshot, Camera, Image.Image] | None = None  # the last frame that had no blur
        units = {"sharp": Unit.FIRST_PICTURE, "without": Unit.SECOND_PICTURE, "beside": Unit.THIRD_PICTURE}
        self._relight = resources.quad(resources.program("screen.vert", "relit.frag", "", **units))

    def release(self) -> None:
        self._resources.release()

    def frame(self, exposure: Sequence[Snapshot], camera: Camera) -> Image.Image:
        """The picture of a snapshot that is given at even times while the shutter is open."""
        snapshot, shot = exposure[len(exposure) // 2], Shot(camera, self.size)
        if (
            self._sharp
            and self._sharp[1] == camera
            and all(_alike(self._sharp[0], each) for each in exposure)
        ):
            return self._sharp[2].copy()
        swept = streaks.sweeps(exposure, camera, self.size)
        lengths_px = {stone_id: streaks.length_px(sweep) for stone_id, sweep in swept.items()}
        is_close = any(streaks.radius_px(sweep) > _CLOSE_RADIUS_PX for sweep in swept.values())
        swept = {i: sweep for i, sweep in swept.items() if is_close or lengths_px[i] > _LEAST_STREAK_PX}
        if not swept:
            self._sharp, self._still_view = (snapshot, camera, self._renderer.image(snapshot, shot)), None
            return self._sharp[2].copy()

        snapshot, boxes = replace(snapshot, streaking=frozenset(swept)), streaks.boxes([*swept.values()])
        if is_close:
            still = [stone for stone in snapshot.stones if stone.id not in swept]
            background = replace(snapshot, stones=still, streaking=frozenset())
            coarseness = 2 if min(lengths_px.values()) > _LONG_STREAK_PX else 1
            shot = Shot(camera, (self.size[0] // coarseness, self.size[1] // coarseness), samples=1)
            backdrop = self._close_backdrop(snapshot, background, shot)
        else:
            backdrop, self._still_view = self._renderer.draw(snapshot, shot), None
        layers = self._renderer.draw_streaking(
            shot, regions.merged(boxes * shot.size[0] / self.size[0], shot.size)
        )
        image = image_of(backdrop.read(), self.size)
        for region in regions.merged(boxes, self.size):
            left, bottom, right, top = region
            pixels = self._streaks.over(backdrop, *layers, [*swept.values()], region)
            image.paste(image_of(pixels, (right - left, top - bottom)), (left, self.size[1] - top))
        return image

    def _close_backdrop(self, snapshot: Snapshot, background: Snapshot, shot: Shot) -> moderngl.Texture:
        """All but the moving stones. Close up their shadows fill the picture, so those are drawn coarsely."""
        coarse = Shot(shot.camera, self._coarse_size, samples=1)
        # A heap is slow to draw, and takes no shade from stones that are elsewhere.
        moving = [stone.equator_centre_mm for stone in snapshot.stones if stone.id in snapshot.streaking]
        bowls = [bowl for bowl in self._renderer.equipment.bowls.values() if not any(map(bowl.holds, moving))]
        stones = [
            stone
            for stone in snapshot.stones
            if not any(bowl.holds(stone.pose.position_mm) for bowl in bowls)
        ]
        if (background, shot, bowls) != self._still_view:
            self._renderer.draw(background, shot)  # for what hides the moving stones
            self._still = self._renderer.draw(background, Shot(shot.camera, self.size))
            still = [stone for stone in stones if stone.id not in snapshot.streaking]
            self._unshaded.write(self._renderer.draw(replace(background, stones=still), coarse).read())
            self._still_view = background, shot, bowls
        shaded = self._renderer.draw(replace(snapshot, stones=stones), coarse)
        self._still.use(Unit.FIRST_PICTURE)
        self._unshaded.use(Unit.SECOND_PICTURE)
        shaded.use(Unit.THIRD_PICTURE)
        self._relit_canvas.use()
        self._context.enable_only(moderngl.NOTHING)
        self._relight.render()
        return self._relit


def _alike(first: Snapshot, second: Snapshot) -> bool:
    """Whether two snapshots differ by no more than the trembling of their stones."""
    same_but_stones = replace(first, stones=()) == replace(second, stones=())
    same_count = len(first.stones) == len(second.stones)
    return same_but_stones and same_count and all(map(_only_trembled, first.stones, second.stones))


def _only_trembled(before: Stone, after: Stone) -> bool:
    if before is after:
        return True
    turn_mm = math.dist(before.pose.quaternion, after.pose.quaternion) * before.kind.shape.width_mm
    moved_mm = math.dist(before.pose.position_mm, after.pose.position_mm) + turn_mm
    return (before.id, before.kind) == (after.id, after.kind) and moved_mm < _TREMBLE_MM
