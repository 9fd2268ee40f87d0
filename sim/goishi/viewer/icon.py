"""The window's icon: a black stone and a white one on a corner of the board."""

import pyglet
from PIL import Image, ImageDraw

_SIZES_PX = (16, 32, 64, 128)
_DRAWN_PX = 256  # each size is reduced from this, which smooths its edges
_WOOD = (222, 174, 96)
_LINE = (70, 48, 22)
_STONES = (  # the middle, as shares of the side; the colour of the rim, and that of the shine
    ((0.68, 0.32), (190, 186, 176), (255, 255, 252)),
    ((0.32, 0.68), (10, 10, 12), (88, 90, 98)),
)
_STONE_RADIUS = 0.235
_SHADES = 16


def icon_images() -> list["pyglet.image.ImageData"]:
    """Return the icon in each size that a desktop may want."""
    picture = draw_icon()
    return [
        pyglet.image.ImageData(side, side, "RGBA", picture.reduce(_DRAWN_PX // side).tobytes(), -4 * side)
        for side in _SIZES_PX
    ]


def draw_icon() -> Image.Image:
    side = _DRAWN_PX
    picture = Image.new("RGBA", (side, side), (*_WOOD, 0))
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((0, 0, side - 1, side - 1), side // 7, _WOOD)
    for share in (0.32, 0.68):
        pen.line((share * side, 0, share * side, side), _LINE, side // 40)
        pen.line((0, share * side, side, share * side), _LINE, side // 40)
    for (x, y), rim, shine in _STONES:
        # Ever smaller and lighter discs, which drift towards the light.
        for share in (step / _SHADES for step in range(_SHADES)):
            colour = tuple(
                round(dark + (light - dark) * share) for dark, light in zip(rim, shine, strict=True)
            )
            drift = 0.4 * _STONE_RADIUS * share
            pen.circle(((x - drift) * side, (y - drift) * side), _STONE_RADIUS * (1 - share) * side, colour)
    return picture
