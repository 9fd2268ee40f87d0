"""Voronoi Go's territory tinted on the board's wood."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

from goishi.appearance.marks import TerritoryOverlay
from goishi.appearance.patterns import Pixels, Timber
from goishi.appearance.solids import board_pixels
from goishi.core.color import Color
from goishi.core.pose import Place
from goishi.equipment.goban import Goban

_SIDE_PX = 2048
_OWNERS = {None: 0, Color.BLACK: 1, Color.WHITE: 2}
_NO_ROOM, _OUTLINE, _LINKS = 3, 6, {Color.BLACK: 7, Color.WHITE: 8}
# RGBA: open wood for each owner, then wood where no stone fits, then the outlines and the links.
_PALETTE = np.array([
    (0, 0, 0, 0), (40, 28, 24, 84), (255, 252, 240, 120),
    (90, 66, 40, 50), (32, 24, 22, 140), (188, 184, 174, 150),
    (34, 22, 12, 235), (12, 12, 14, 255), (250, 250, 246, 255),
], dtype=np.uint8)  # fmt: skip


def stained_wood(goban: Goban, log: Timber, overlay: TerritoryOverlay) -> Pixels:
    """The board's texture with the territories tinted on it, from its bottom row."""
    stains = _stains(overlay, goban.half_outline_mm[0])
    stains.putpalette(_PALETTE.tobytes(), "RGBA")
    return np.asarray(Image.alpha_composite(_wood(goban, log), stains.convert("RGBA")))


@lru_cache(maxsize=1)
def _wood(goban: Goban, log: Timber) -> Image.Image:
    return Image.fromarray(board_pixels(goban, "top", log)).resize((_SIDE_PX, _SIDE_PX)).convert("RGBA")


def _stains(overlay: TerritoryOverlay, half_mm: float) -> Image.Image:
    """Each pixel's place in the palette."""
    px = _SIDE_PX / (2 * half_mm)

    def at(place_mm: Place) -> Place:
        return (half_mm + place_mm[0]) * px, (half_mm + place_mm[1]) * px

    owners, no_room = Image.new("L", (_SIDE_PX, _SIDE_PX)), Image.new("L", (_SIDE_PX, _SIDE_PX), _NO_ROOM)
    draw, radius_px = ImageDraw.Draw(no_room), overlay.radius_mm * px
    draw.rectangle([radius_px, radius_px, _SIDE_PX - radius_px, _SIDE_PX - radius_px], 0)
    for centre_mm in overlay.stones_mm:
        draw.circle(at(centre_mm), 2 * radius_px, _NO_ROOM)
    # A group inside another is the narrower, and is painted over it.
    areas = sorted(overlay.areas, key=lambda area: -np.ptp([x for x, _ in area[1]]))
    for color, outline in areas:
        ImageDraw.Draw(owners).polygon(list(map(at, outline)), _OWNERS[color])

    image = Image.fromarray(np.asarray(owners) + np.asarray(no_room)).copy()
    draw = ImageDraw.Draw(image)
    for _, outline in areas:
        draw.line(list(map(at, outline)), _OUTLINE, max(round(0.07 * radius_px), 3), "curve")
    for color, start_mm, end_mm in overlay.links:
        draw.line([at(start_mm), at(end_mm)], _LINKS[color], round(0.2 * radius_px))
    return image
