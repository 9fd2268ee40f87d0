"""The patterns of wood, shell, slate and rush. Each is defined here once, and drawn from these arrays."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

Field = NDArray[np.float32]
Pixels = NDArray[np.uint8]  # (rows, columns, 3), sRGB
Rgb = tuple[int, int, int]

_RING_STEP_MM = 0.02
_RING_SAMPLES = 1 << 16
_TILE = 512


def noise(shape: tuple[int, ...], blur: tuple[float, ...], seed: int) -> Field:
    """Tileable Gaussian noise of unit deviation, blurred by so many samples along each axis."""
    spectrum = np.fft.rfftn(np.random.default_rng(seed).standard_normal(shape))
    frequencies = np.ix_(*map(np.fft.fftfreq, shape[:-1]), np.fft.rfftfreq(shape[-1]))
    spectrum *= np.exp(
        -2 * np.pi**2 * sum((f * width) ** 2 for f, width in zip(frequencies, blur, strict=True))
    )
    field = np.fft.irfftn(spectrum, shape, range(len(shape)))
    scaled: Field = ((field - field.mean()) / field.std()).astype(np.float32)
    return scaled


@cache
def _fibres() -> Field:
    # Rays cross the fibres, and show as short, dark flecks.
    flecks = np.maximum(noise((_TILE, _TILE), (0.5, 1.6), 22) - 1.5, 0)
    fibres = 0.8 * noise((_TILE, _TILE), (0.8, 0.8), 1) + 0.35 * noise((_TILE, _TILE), (14.0, 1.3), 2)
    fibres += 2.5 * flecks
    return fibres


@cache
def _rings(ring_mm: float, streaks: float) -> Field:
    """How dark wood is at each distance from the pith, if it grows so much in an average year."""

    def weather(span_mm: float, seed: int) -> Field:
        return noise((_RING_SAMPLES,), (span_mm / _RING_STEP_MM,), seed)

    decades = weather(12, 3)
    growth = np.exp(0.24 * decades + 0.17 * weather(1.0, 4))
    season = np.cumsum(_RING_STEP_MM / (ring_mm * growth)) % 1
    latewood = season**3.5 * np.minimum((1 - season) / 0.08, 1)
    strength = np.clip(0.85 + 0.22 * weather(1.2, 5), 0.2, None)
    # Lean decades leave close, dark bands, which show from further off than single rings do.
    bands = 0.05 * weather(2.5, 7) + 0.06 * weather(22, 6) - 0.04 * decades
    darkness: Field = latewood * strength + streaks * bands + 0.1
    return darkness.astype(np.float32)


@dataclass(frozen=True)
class Timber:
    """A log whose grain runs along y."""

    early: Rgb  # the pale wood of spring
    late: Rgb  # the dark line that ends each year
    ring_mm: float
    pith_mm: tuple[float, float]  # x and z
    wander_mm: float
    fibre: float  # how much single fibres show
    streaks: float = 1.0  # how much the broad bands of many rings show
    tree: int = 0  # each has lived through other years, and bends in its own way

    def with_contrast(self, factor: float) -> "Timber":
        """Return this log with its late wood so many times as far from its early wood in colour."""
        red, green, blue = np.rint(self.early + factor * np.subtract(self.late, self.early))
        return replace(self, late=(int(red), int(green), int(blue)))

    def pixels(self, x_mm: ArrayLike, y_mm: ArrayLike, z_mm: ArrayLike, stain: ArrayLike = 0) -> Pixels:
        """The colour at each point of a cut, darkened by `stain`. All broadcast to (rows, columns)."""
        x, y, z = (np.asarray(along, dtype=np.float32) for along in (x_mm, y_mm, z_mm))
        across, up, y = x - self.pith_mm[0], z - self.pith_mm[1], y + 173 * self.tree % 2000
        wander = np.sin(y / 131 + (x / 97 + z / 43)) + 0.3 * np.sin(y / 47 + (z / 17 - x / 29 + 1))
        wander += 0.07 * np.sin(y / 13 + (x / 6.1 - z / 3.1))
        radius = np.hypot(across, up) + 137 * self.tree % 1300 + self.wander_mm * wander + 0.004 * y
        row, column = (
            along.astype(np.int32) & (_TILE - 1)
            for along in ((y + 5 * z) * 1.9 + x * 0.21, (radius + 0.7 * z) * 9)
        )
        fibres = _fibres().take(row * _TILE + column)
        # Fibres fray a ring's edge, which shows where the cut runs nearly along the ring.
        ring = ((radius + 0.012 * self.ring_mm * fibres) / _RING_STEP_MM).astype(np.int32)
        darkness = _rings(self.ring_mm, self.streaks).take(ring, mode="wrap")
        darkness += self.fibre * fibres * (0.75 + darkness) + np.asarray(stain, dtype=np.float32)
        return _shade(darkness, self.early, self.late)


KAYA = Timber(
    (215, 171, 101), (187, 133, 68), ring_mm=1.15, pith_mm=(-290, -62), wander_mm=0.9, fibre=0.12, streaks=1.7
)
MULBERRY = Timber((160, 104, 46), (92, 52, 22), ring_mm=1.9, pith_mm=(-25, -75), wander_mm=2.2, fibre=0.13)

_RUBBED_MM, _RUBBED_KAYA = 1.1, (244, 212, 150)


def rubbed(face: Pixels, width_mm: float, height_mm: float, upright: bool = False) -> Pixels:
    """A face of the board, paler along the edges that hands burnish: all but an upright face's lowest."""
    face, columns = face.copy(), face.shape[1]
    for lines, step_mm in [
        (face.swapaxes(0, 1), width_mm / columns),
        (face.swapaxes(0, 1)[::-1], width_mm / columns),
        (face[::-1], height_mm / len(face)),
        *[(face, height_mm / len(face))] * (not upright),
    ]:
        shares = 0.55 * np.minimum(np.arange(_RUBBED_MM / step_mm, 0, -1), 1)[:, None, None]
        lines[: len(shares)] = (1 - shares) * lines[: len(shares)] + shares * _RUBBED_KAYA
    return face


STONE_TILE_MM = 40.0
_SPURTS, _SCRATCHES = 42, 110  # in a tile
LINE_BOW_PER_MM = 0.011  # growth lines are layers that the cap cuts through, so they bow by this times y²
# How stones of one kind differ, on the screen and in exported sets.
LINE_FINENESS = (0.75, 1.35)  # the least and the most growth lines on a stone, against the tile's
DEEPEST_TONE = (0.03, 0.04, 0.08)  # the share of red, green and blue that the creamiest stone lacks


def _scratches() -> NDArray[np.float64]:
    """A tile of the short, curved marks that honing and play leave on slate."""
    random, along = np.random.default_rng(16), np.linspace(-1, 1, 200)
    row, column, heading, curl, length, depth = random.random((6, _SCRATCHES, 1))
    path = row * _TILE * 1j + column * _TILE
    path = path + np.exp(2j * np.pi * heading) * (5 + 70 * length**3) * (along + 0.3j * curl * along**2)
    tile = np.zeros((_TILE, _TILE))
    tile[path.imag.astype(int) % _TILE, path.real.astype(int) % _TILE] = 0.55 * depth * (1 - along**2)
    return tile


@cache
def stone_patterns() -> Field:
    """A tile, STONE_TILE_MM wide, of clamshell's growth lines and slate's mottle: (rows, columns, 2).

    The lines run from 0 to 0.58, and the mottle from −0.5 to 0.5.
    """
    size = 2 * _TILE
    # The shell grows in spurts. Each darkens slowly, and ends in a fine line.
    spurts = np.cumsum(np.exp(0.5 * noise((size,), (14.0,), 8)))
    phase = spurts * (_SPURTS / spurts[-1]) % 1
    lines = phase**2.5 * np.minimum((1 - phase) / 0.1, 1) * (0.55 + 0.2 * noise((size,), (12.0,), 9))
    lines += 0.04 * noise((size,), (1.5,), 14) + 0.04 * noise((size,), (30.0,), 15) + 0.08
    bend = noise((_TILE // 4, _TILE // 4), (12.0, 14.0), 10).repeat(8, axis=0).repeat(8, axis=1)
    shell = np.interp(np.arange(size) + 2 * bend, np.arange(size), lines, period=size)
    slate = 0.08 * noise((_TILE, _TILE), (0.9, 0.9), 11) + 0.04 * noise((_TILE, _TILE), (22.0, 13.0), 12)
    shell, slate = np.clip(shell, 0, 0.58), np.clip(np.tile(slate + _scratches(), (2, 2)), -0.5, 0.5)
    patterns: Field = np.dstack([shell, slate]).astype(np.float32)
    return patterns


TATAMI_TILE_MM = 240.0
BINDING_MM = 27.5  # the width of the cloth along a mat's side, and of its tile


@cache
def tatami() -> Pixels:
    """A tile of a mat, with its relief. The rushes lie along the rows, and arch over a rib every 15 mm."""
    size, rushes, ribs = 2 * _TILE, 144, 16
    centres = (np.arange(size, dtype=np.float32) + 0.5) / size
    rib, arch = np.divmod(centres * ribs, 1)
    odd = rib.astype(int) % 2
    # A rush passes over one rib and under the next, so neighbouring ribs show different rushes.
    uneven = centres + 0.0007 * noise((size,), (5.0,), 14)
    rush, around = np.divmod(uneven[:, None] * rushes + np.array([0, 0.5], "f4"), 1)
    stalks = (2 * rush.astype(int) + (0, 1)) % (2 * rushes)
    tints = 0.07 * noise((2 * rushes, ribs), (0.2, 2.5), 13)
    tints += 0.015 * noise((2 * rushes, ribs), (2.5, 3.0), 15)
    tint = tints[stalks[:, np.arange(ribs) % 2], np.arange(ribs)].repeat(size // ribs, axis=1)
    groove = (np.abs(2 * around - 1) ** 3)[:, odd]
    # Each rush dives a little before or after its neighbours.
    arch = 2 * arch - 1 + 0.045 * noise((2 * rushes,), (0.3,), 16)[stalks][:, odd]
    dive = np.square(np.square(arch))
    darkness = 0.12 + tint + 0.34 * groove + 0.27 * dive * dive
    return _with_relief(_shade(darkness, (168, 156, 110), (88, 78, 48)), arch * (0.22 + 0.3 * dive))


@cache
def binding() -> Pixels:
    """A tile of the cloth that binds a mat, with its relief: moss green, with lozenges in a paler weft."""
    size, threads = _TILE // 2, 32
    (row, along), (column, across) = (
        np.divmod((axis + 0.5) * threads / size, 1) for axis in np.ogrid[:size, :size]
    )
    from_middle = np.abs(column - threads / 2 + 0.5)
    lozenge = from_middle + np.abs(row - threads / 2 + 0.5) * 11 / 16
    figured = (np.abs(lozenge - 11) < 1) | (np.abs(lozenge - 6.5) < 0.7) | (lozenge < 3)
    figured |= from_middle == 13.5  # a stripe along each edge
    weft_on_top = figured | ((row + column) % 2 == 0)
    bulge = np.where(weft_on_top, np.sin(np.pi * along), np.sin(np.pi * across))
    darkness = 1.15 - 0.3 * bulge - 0.75 * figured * bulge + 0.06 * noise((size, size), (3.0, 3.0), 17)
    return _with_relief(_shade(darkness, (158, 146, 96), (70, 80, 58)), (across - 0.5) * ~weft_on_top)


CLOTH_TILE_MM = 96.0


@cache
def cloth() -> Pixels:
    """A tile of undyed cloth in a plain weave, with its relief. Its threads are 0.75 mm apart, and uneven."""
    phase = np.pi * (np.arange(_TILE) + 0.5) / 4
    over = np.sin(phase) * np.sin(phase)[:, None]  # positive where the weft is on top
    weft, warp = noise((_TILE, _TILE), (1.0, 14.0), 18), noise((_TILE, _TILE), (14.0, 1.0), 19)
    darkness = 0.5 - 0.3 * np.abs(over) + 0.11 * np.where(over > 0, weft, warp)
    darkness += 0.05 * noise((_TILE, _TILE), (0.6, 0.6), 20) + 0.025 * noise((_TILE, _TILE), (16.0, 16.0), 21)
    return _with_relief(_shade(darkness, (255, 255, 255), (170, 170, 170)), 0.25 * np.sin(2 * phase) * over)


_FLOOR_CLOTH_TILES = 4
FLOOR_CLOTH_TILE_MM = _FLOOR_CLOTH_TILES * CLOTH_TILE_MM


@cache
def floor_cloth() -> Pixels:
    """A wide tile of the same cloth, with a woven check, wrinkles, and the creases where it was folded."""
    along_mm = (np.arange(_TILE) + 0.5) * FLOOR_CLOTH_TILE_MM / _TILE
    from_stripe_mm = np.abs(along_mm % 64 - 32)
    stripes = 0.07 * (from_stripe_mm < 9) + 0.12 * (np.abs(from_stripe_mm - 15) < 1.2)
    from_fold = (along_mm - 0.8 * FLOOR_CLOTH_TILE_MM) / 3
    fold = -0.3 * from_fold * np.exp(-(from_fold**2))
    darkness = stripes + fold
    wrinkles = 0.028 * noise((_TILE, _TILE), (34.0, 7.0), 23) + 0.02 * noise((_TILE, _TILE), (9.0, 30.0), 24)
    shares = np.clip(0.93 - darkness - darkness[:, None] + wrinkles, 0, 1).astype(np.float32)
    shares = shares.repeat(_FLOOR_CLOTH_TILES, axis=0).repeat(_FLOOR_CLOTH_TILES, axis=1)
    pixels = np.tile(cloth(), (_FLOOR_CLOTH_TILES, _FLOOR_CLOTH_TILES, 1))
    pixels[..., :3] = pixels[..., :3] * shares[..., None]
    return pixels


def _with_relief(pixels: Pixels, fall: NDArray[np.floating]) -> Pixels:
    """Pixels with a fourth channel: how steeply the surface falls along the rows, from −1 to 1."""
    return np.dstack([pixels, (127.5 + 127.5 * np.clip(fall, -1, 1)).astype(np.uint8)])


def _shade(darkness: NDArray[np.floating], pale: Rgb, dark: Rgb) -> Pixels:
    steps = np.linspace(-0.5, 1.5, 256)[:, None]
    palette = np.clip(np.add(pale, steps * np.subtract(dark, pale)), 0, 255).astype(np.uint8)
    return palette.take(((darkness + 0.5) * 127.5).astype(np.int16), axis=0, mode="clip")
