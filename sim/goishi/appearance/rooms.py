"""The room that a picture is taken in: its light, its mat, and the log from which its board was cut.

`--look N` chooses one. Colours are linear RGB, but a timber's are sRGB.
"""

import math
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import NamedTuple

import numpy as np

from goishi.appearance.patterns import KAYA, Timber
from goishi.core.pose import Vector

Colour = tuple[float, float, float]
Span = tuple[float, float]

WHITE: Colour = (1.0, 1.0, 1.0)


class Light(NamedTuple):
    """The light of a room. Each colour is the light that it gives to a surface that faces it."""

    towards: Vector  # the key light, which is the main window or lamp
    spread: float  # the tangent of the key light's angular radius
    key: Colour
    ceiling: Colour
    walls: Colour
    is_window: bool  # a window has bars, and paper screens in its wall; a lamp has neither
    falloff: float  # how quickly the light fades away from the table


class Room(NamedTuple):
    """Everything about a picture that neither the equipment nor the camera decides."""

    light: Light
    log: Timber  # of the board
    board_tint: Colour  # multiplies the wood of the board and its legs
    dish_tint: Colour
    mat_tint: Colour  # multiplies the mat's own colour. Cloth is white, so this is its dye
    has_tatami: bool  # or else a checked cloth


class _Lighting(NamedTuple):
    """One kind of light, by the spans within which rooms of that kind differ."""

    elevation_deg: Span
    spread: Span
    key_colours: tuple[Colour, Colour]
    fill_colours: tuple[Colour, Colour]
    key_share: Span  # of the light on the board
    brightness: Span
    falloff: Span
    is_window: bool


# The colours are as a camera records them, whose white balance takes out only a part of a lamp's cast.
_SKYLIGHT = _Lighting(
    elevation_deg=(26, 44),
    spread=(0.2, 0.4),
    key_colours=((0.93, 1.0, 1.14), (0.82, 0.99, 1.32)),
    fill_colours=((1.0, 0.97, 0.94), (0.88, 0.97, 1.14)),
    key_share=(0.6, 0.8),
    brightness=(1.3, 1.55),
    falloff=(0.35, 0.85),
    is_window=True,
)
_SUNSHINE = _Lighting(
    elevation_deg=(26, 48),
    spread=(0.04, 0.07),
    key_colours=((1.04, 1.0, 0.92), (1.12, 0.97, 0.78)),
    fill_colours=((0.88, 0.98, 1.2), (0.76, 0.98, 1.45)),
    key_share=(0.76, 0.85),
    brightness=(1.2, 1.5),
    falloff=(0.05, 0.2),
    is_window=True,
)
_WARM_LAMP = _Lighting(
    elevation_deg=(42, 74),
    spread=(0.08, 0.22),
    key_colours=((1.07, 0.94, 0.76), (1.14, 0.87, 0.58)),
    fill_colours=((1.02, 0.94, 0.84), (1.12, 0.86, 0.62)),
    key_share=(0.62, 0.82),
    brightness=(0.8, 1.2),
    falloff=(0.9, 2.2),
    is_window=False,
)
_DIM_CLUB = _Lighting(
    elevation_deg=(58, 84),
    spread=(0.14, 0.3),
    key_colours=((0.94, 1.0, 1.04), (1.04, 0.97, 0.84)),
    fill_colours=((0.9, 0.98, 1.02), (1.04, 0.95, 0.8)),
    key_share=(0.65, 0.82),
    brightness=(0.35, 0.56),
    falloff=(1.2, 3.0),
    is_window=False,
)
_LIGHTINGS = (_SUNSHINE, _WARM_LAMP, _DIM_CLUB, _SKYLIGHT, _WARM_LAMP, _DIM_CLUB)

# From new spruce, through kaya as it ages, to katsura.
_BOARD_TINTS = ((1.15, 1.42, 2.2), (1.12, 1.22, 1.3), WHITE, (0.9, 0.8, 0.55), (0.7, 0.6, 0.65))
# From rosewood, through mulberry, to chestnut.
_DISH_TINTS = ((0.4, 0.22, 0.35), (0.9, 0.6, 0.6), WHITE, (1.35, 1.6, 1.9))
# Rush is green when it is new, and yellows in the sun.
_RUSH_TINTS = ((0.82, 1.02, 0.9), WHITE, (1.25, 1.05, 0.8), (0.85, 0.66, 0.5))
_DYES = (
    (0.03, 0.12, 0.06),
    (0.025, 0.045, 0.13),
    (0.17, 0.025, 0.03),
    (0.05, 0.05, 0.055),
    (0.24, 0.24, 0.25),
    (0.6, 0.55, 0.45),
    (0.14, 0.075, 0.04),
)


def _direction(azimuth_deg: float, elevation_deg: float) -> Vector:
    azimuth, elevation = math.radians(azimuth_deg), math.radians(elevation_deg)
    level = math.cos(elevation)
    return level * math.sin(azimuth), -level * math.cos(azimuth), math.sin(elevation)


USUAL_ROOM = Room(
    Light(
        towards=_direction(238.0, 42.0),
        spread=0.3,
        key=(1.27, 1.25, 1.21),
        ceiling=(0.235, 0.245, 0.265),
        walls=(0.18, 0.17, 0.155),
        is_window=True,
        falloff=0.55,
    ),
    KAYA,
    board_tint=WHITE,
    dish_tint=WHITE,
    mat_tint=WHITE,
    has_tatami=True,
)


@lru_cache(maxsize=4)
def room_of(look: int) -> Room:
    """Return the room of a look. Look 0 is USUAL_ROOM, and the kinds of light take turns after it."""
    if look == 0:
        return USUAL_ROOM
    random = Random(look)
    has_tatami = random.random() < 0.5
    dye = _DYES[int(random.random() * len(_DYES))]
    return Room(
        _draw_light(random, _LIGHTINGS[look % len(_LIGHTINGS)]),
        _draw_log(random),
        board_tint=_draw_colour(random, _BOARD_TINTS),
        dish_tint=_draw_colour(random, _DISH_TINTS),
        mat_tint=_draw_colour(random, _RUSH_TINTS) if has_tatami else _scaled(dye, random.uniform(0.7, 1.3)),
        has_tatami=has_tatami,
    )


def _draw_light(random: Random, lighting: _Lighting) -> Light:
    towards = _direction(random.uniform(0, 360), random.uniform(*lighting.elevation_deg))
    brightness = random.uniform(*lighting.brightness)
    key_share = random.uniform(*lighting.key_share)
    fill = _scaled(_draw_colour(random, lighting.fill_colours), brightness * (1 - key_share))
    return Light(
        towards,
        spread=random.uniform(*lighting.spread),
        key=_scaled(_draw_colour(random, lighting.key_colours), brightness * key_share / towards[2]),
        ceiling=fill,
        walls=_scaled(fill, random.uniform(0.45, 0.7)),
        is_window=lighting.is_window,
        falloff=random.uniform(*lighting.falloff),
    )


def _draw_log(random: Random) -> Timber:
    """Return a log. With its pith to one side the top has straight grain, and with it below, flames."""
    if random.random() < 0.7:
        pith_mm = random.choice((-1, 1)) * random.uniform(240, 420), random.uniform(-160, -20)
    else:
        pith_mm = random.uniform(-120, 120), random.uniform(-320, -170)
    return replace(
        KAYA.with_contrast(random.uniform(0.6, 1.4)),
        ring_mm=random.choice((0.8, KAYA.ring_mm, 1.6, 2.4)),  # few, since each has a table of its rings
        pith_mm=pith_mm,
        wander_mm=random.uniform(0.5, 2.2),
        tree=int(random.random() * 1000),
    )


def _draw_colour(random: Random, colours: tuple[Colour, ...]) -> Colour:
    """Return a colour from anywhere on the path through these."""
    along = random.uniform(0, len(colours) - 1)
    red, green, blue = (float(np.interp(along, range(len(colours)), each)) for each in np.transpose(colours))
    return red, green, blue


def _scaled(colour: Colour, factor: float) -> Colour:
    red, green, blue = colour
    return factor * red, factor * green, factor * blue
