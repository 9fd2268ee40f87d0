"""The patterns that the shaders draw, baked into textures."""

from functools import cache, lru_cache

import numpy as np

from goishi.appearance import patterns
from goishi.appearance.looks import LOOKS
from goishi.appearance.patterns import KAYA, Field, Pixels
from goishi.appearance.solids import lacquered_width_mm
from goishi.core.color import Color
from goishi.equipment.goban import Goban
from goishi.equipment.materials import Finish
from goishi.exporting.grains import SHEET_TILES
from goishi_meshes.model import Relief, Surface

_STONE_PX, _STONE_MM = 512, 22.0
_BOARD_PX = 2048
_LACQUER = (31, 27, 24)
# Relief is matched by eye. Each pair is how far a surface sinks, and how much rougher it gets.
_PER_SLATE_MARK = 0.035, 0.35  # for a unit of the mottle, whose pale marks are scratches and pits
_PER_WOOD_DARKNESS = 0.08, 0.55  # for wood that is darker than its mean by the whole of that mean
_LEAST_MOTTLE = 0.1  # a finish with less has no relief that shows
_LACQUER_HEIGHT_MM = 0.03
_LACQUER_ROUGHNESS = 0.42
_TOP_ROUGHNESS = 0.55


@cache
def stone_surface(finish: Finish, color: Color, of_set: bool = False) -> Surface:
    """The exported material of a stone of this finish and colour, or of all the individuals of a set."""
    look = LOOKS[finish]
    plain, *patterned = look.tints(color)
    roughness = round(0.8 * look.blur**0.5, 2)

    def paint() -> Pixels:
        return _srgb(plain + _one_stones_patterns() @ patterned)

    def paint_sheet() -> Pixels:
        """A set's picture, which repeats both ways. Its tone and lines vary only from stone to stone."""
        sheet = _sheet_patterns()
        phase = 2 * np.pi * np.arange(len(sheet))[:, None, None] / len(sheet)
        pattern = sheet @ patterned * (1 + 0.35 * np.sin(phase))
        return _srgb((plain + pattern) * (1 - np.sin(phase / 2) ** 2 * patterns.DEEPEST_TONE))

    def relief() -> Relief:
        marks = (_sheet_patterns() if of_set else _one_stones_patterns())[..., 1]
        sides_mm = np.multiply(patterns.STONE_TILE_MM, (1, SHEET_TILES)) if of_set else np.full(2, _STONE_MM)
        width_mm, height_mm = (sides_mm / len(marks)).tolist()
        depth_mm, roughening = _PER_SLATE_MARK
        return Relief(-depth_mm * marks, roughness + roughening * marks, (width_mm, height_mm))

    return Surface(
        f"{color}-{finish}" + "-set" * of_set,
        tuple(_srgb(plain).tolist()),
        roughness,
        paint_sheet if of_set else paint,
        look.reflectance,
        look.translucency_of(color),
        relief if look.mottle >= _LEAST_MOTTLE else None,
    )


def _one_stones_patterns() -> Field:
    """Return `stone_patterns` as they lie on one stone, seen from above."""
    y, x = (np.mgrid[:_STONE_PX, :_STONE_PX] / _STONE_PX - 0.5) * _STONE_MM
    tile = patterns.stone_patterns()
    bowed = x + patterns.LINE_BOW_PER_MM * y * y
    row, column = ((along / patterns.STONE_TILE_MM * len(tile)).astype(int) for along in (y, bowed))
    return np.asarray(tile[row, column])


def _sheet_patterns() -> Field:
    """Return SHEET_TILES of `stone_patterns` along the growth lines, squeezed into the rows of one."""
    tile = patterns.stone_patterns()
    return np.asarray(np.tile(tile, (SHEET_TILES, 1, 1)).reshape(len(tile), SHEET_TILES, -1, 2).mean(axis=1))


def wood_relief(pixels: Pixels, sides_mm: tuple[float, float], roughness: float) -> Relief:
    """Return the relief of the wood in a picture. Its dark fibres are open pores, which are low and dull."""
    green = pixels[..., 1].astype(np.float32)
    darkness = 1 - green / green.mean()
    rows, columns = darkness.shape
    depth_mm, roughening = _PER_WOOD_DARKNESS
    texel_mm = sides_mm[0] / columns, sides_mm[1] / rows
    return Relief(-depth_mm * darkness, roughness + roughening * darkness, texel_mm)


@cache
def board_surface(goban: Goban) -> Surface:
    """The exported material of a board's top, with its lines."""

    def paint() -> Pixels:
        wood, ink = _top_layers(goban)
        return np.array(wood * (1 - ink[..., None]) + ink[..., None] * _LACQUER, dtype=np.uint8)

    def relief() -> Relief:
        wood, ink = _top_layers(goban)
        half_x, half_y = goban.half_outline_mm
        heights_mm, roughness, texel_mm = wood_relief(wood, (2 * half_x, 2 * half_y), _TOP_ROUGHNESS)
        ink = ink.astype(np.float32)
        return Relief(
            heights_mm * (1 - ink) + _LACQUER_HEIGHT_MM * ink,
            roughness * (1 - ink) + _LACQUER_ROUGHNESS * ink,
            texel_mm,
        )

    return Surface(f"{board_name(goban)}-top", KAYA.early, _TOP_ROUGHNESS, paint, relief=relief)


@lru_cache(maxsize=1)
def _top_layers(goban: Goban) -> tuple[Pixels, np.ndarray]:
    """Return the bare wood of a board's top, and the share of each pixel that its lines cover."""
    centres = (np.arange(_BOARD_PX) + 0.5) / _BOARD_PX * 2 - 1
    x, y = (centres * half for half in goban.half_outline_mm)
    wood = patterns.rubbed(KAYA.pixels(x, y[:, None], 0), *np.multiply(2, goban.half_outline_mm))
    return wood, _ink(goban, x, y[:, None], 2 * max(goban.half_outline_mm) / _BOARD_PX)


def board_name(goban: Goban) -> str:
    style = goban.style if goban.line_width_mm else f"{goban.style}-unlined{goban.spacing_mm[0]:g}"
    return f"{'floor-' * bool(goban.legs_mm)}board-{style}-{goban.columns}x{goban.rows}"


def _ink(goban: Goban, x: np.ndarray, y: np.ndarray, pixel_mm: float) -> np.ndarray:
    """How much of each pixel the lines and the stars cover."""

    def within(distance_mm: np.ndarray, width_mm: float) -> np.ndarray:
        return np.asarray(
            np.clip(0.5 + (width_mm / 2 - distance_mm) / pixel_mm, 0, min(width_mm / pixel_mm, 1))
        )

    line_mm = lacquered_width_mm(goban)
    across, along = (
        within(np.abs((at + half + step / 2) % step - step / 2), line_mm)
        for at, half, step in zip((x, y), goban.half_grid_mm, goban.spacing_mm, strict=True)
    )
    beyond = np.maximum(np.abs(x) - goban.half_grid_mm[0], np.abs(y) - goban.half_grid_mm[1])
    ink = np.minimum(np.maximum(across, along), within(beyond, line_mm))
    for star_x, star_y in map(goban.position_mm, goban.star_points):
        ink = np.maximum(ink, within(np.hypot(x - star_x, y - star_y), goban.star_width_mm))
    return np.asarray(ink)


def _srgb(linear: np.ndarray) -> Pixels:
    curved = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.array(np.clip(255 * curved + 0.5, 0, 255), dtype=np.uint8)
