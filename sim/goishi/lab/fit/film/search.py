"""Finding a stone anywhere in a picture, by the directions of its edges.

The picture is halved again and again, so that at one size or another the stone is 24 to 48 pixels wide.
There each of a few outlines is tried at every place, and the best are then fitted at full size.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from goishi.lab.fit.film.edges import Sighting, settled
from goishi.lab.fit.film.outline import Outline, within_bounds
from goishi.lab.fit.film.picture import Picture
from goishi_meshes import Shape

_WIDTHS_PX = 24 * 2 ** (np.arange(7) / 7)
_MARGIN_PX = 26
_DIRECTIONS = 12
_MOST_PIXELS = 140_000  # in the largest picture that is searched
_CANDIDATES = 5
_FAINT = 2.0  # levels of 255 in a pixel: an edge this steep counts half


def find_stone(picture: Picture, form: type[Shape]) -> Sighting:
    """Return whatever in a picture is most like a stone of this form, lying within about 20° of level."""
    rows = picture.rows
    columns = picture.columns
    shrink = max(math.sqrt(rows * columns / _MOST_PIXELS), 1.5)
    guesses: list[tuple[int, Outline]] = []
    while not guesses or shrink * _WIDTHS_PX[0] < columns:
        guesses += _guesses(picture, form, shrink)
        shrink *= 2
    best: list[Outline] = []
    for _, guess in sorted(guesses, key=lambda each: -each[0]):
        if len(best) < _CANDIDATES and not any(_are_alike(guess, other) for other in best):
            best.append(guess)
    return max((settled(picture, guess) for guess in best), key=lambda found: found.merit)


def _are_alike(one: Outline, other: Outline) -> bool:
    apart_px = abs(one.centre - other.centre) + abs(one.width_px - other.width_px)
    return apart_px + one.width_px * abs(one.height - other.height) < 0.12 * one.width_px


@cache
def _stencils(form: type[Shape]) -> list[tuple[Outline, list[list[int]]]]:
    """Return small outlines, each with the direction, row and column of 24 of its points."""
    stencils = []
    for width_px, height, angle_deg in product(_WIDTHS_PX, (0.3, 0.39, 0.48, 0.57), (-14, -7, 0, 7, 14)):
        outline = Outline(form, 0, math.radians(angle_deg), width_px, *within_bounds(form, height, height))
        places, normals, _ = (each[14:-14:5] for each in outline.traced())  # not the shaded underside
        directions = np.round(np.angle(normals) / math.pi * _DIRECTIONS) % _DIRECTIONS
        points = np.column_stack([directions, places.imag + _MARGIN_PX, places.real + _MARGIN_PX])
        stencils.append((outline, np.round(points).astype(int).tolist()))
    return stencils


def _guesses(picture: Picture, form: type[Shape], shrink: float) -> Iterator[tuple[int, Outline]]:
    """Yield each stencil's best score in the reduced picture, and its outline at that place."""
    colors = picture.reduced(shrink)
    _, rows, columns = colors.shape
    marks = np.pad(_marks(colors), ((0, 0), (_MARGIN_PX, _MARGIN_PX), (_MARGIN_PX, _MARGIN_PX)))
    for outline, points in _stencils(form):
        scores = np.zeros((rows, columns), np.uint8)
        for direction, row, column in points:
            scores += marks[direction, row : row + rows, column : column + columns]
        row, column = divmod(int(scores.argmax()), columns)
        centre = complex(column + 0.5, row + 0.5) * shrink - (0.5 + 0.5j)
        yield int(scores[row, column]), outline._replace(centre=centre, width_px=outline.width_px * shrink)


def _marks(colors: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Return how surely an edge faces each direction at each pixel: 0 to 10, so that sums fit a byte."""
    down, right = (gaussian_filter(colors, 0.8, order=order, axes=(1, 2)) for order in ((1, 0), (0, 1)))
    # Squaring doubles the gradient's angle, so that an edge counts the same whichever side is paler.
    doubled = ((right + 1j * down) ** 2).sum(axis=0)
    power = np.abs(doubled) + 1e-9
    sureness = 1 / (1 + _FAINT / np.sqrt(power))
    turns = np.exp(-2j * math.pi * np.arange(_DIRECTIONS) / _DIRECTIONS).astype(np.complex64)
    facing = np.maximum((doubled / power * turns[:, None, None]).real, 0)
    return np.asarray(10.49 * sureness * facing * facing + 0.5).astype(np.uint8)
