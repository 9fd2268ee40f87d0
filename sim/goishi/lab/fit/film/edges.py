"""Fitting an outline that is nearly right to the edges in a picture.

Lengths here are in grains, 200 to the stone's width, so that a large picture is treated as a small one.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from goishi.lab.fit.film.outline import POINTS, Outline
from goishi.lab.fit.film.picture import Picture, Places
from goishi.lab.trace import Array

GRAINS = 200
_ACROSS = np.arange(-13.0, 14)  # where the picture is sampled along each normal
_ALONG = gaussian_filter1d(np.eye(POINTS), 0.8, mode="wrap")  # filters are quickest as matrices
_SLOPE = gaussian_filter1d(np.eye(len(_ACROSS)), 1.1, order=1, mode="nearest")
_SHARP_SLOPE = _SLOPE - 0.8 * gaussian_filter1d(_SLOPE, 5, mode="nearest")  # less shading and soft shadows
_FAINTEST = 0.7  # levels of 255 in a grain
_GAMMA = 1.6  # less than a film's own, since its compression blurs levels and not light
_WAY = (np.arange(POINTS) + 0.5) / POINTS
# Underneath, the stone meets its shadow and its reflection, and a white one takes the table's colour.
TRUST = np.interp(np.minimum(_WAY, 1 - _WAY), (0.04, 0.1, 0.2, 0.25), (0.05, 0.3, 0.4, 1))
_ENDS = np.abs(_WAY - [[0.25], [0.75]]) < 0.11
_ROLLS_RAD = np.radians(np.arange(-20, 21, 2))


class Sighting(NamedTuple):
    """An outline as it was fitted to a picture, and the edges that it was fitted to."""

    outline: Outline
    offsets: Array  # of the edge from each point, outwards, in widths: in brightness, and in hue
    clearness: Array  # of each edge, from 0 to 1
    seen: float  # the share of the outline that lies on an edge
    ends_seen: float  # the same for the less clear of its two ends, which alone show the tilt

    @property
    def is_stone(self) -> bool:
        """Whether enough of the outline is seen. A sliver can lie along any edge, so is not a stone."""
        return self.seen > 0.6 and self.ends_seen > 0.4 and self.outline.height > 0.2

    @property
    def merit(self) -> float:
        """How sure it is that this is the stone, from 0 to 1. A small outline fits by chance more easily."""
        return self.is_stone * (self.seen + self.ends_seen) / 2 * min(self.outline.width_px / 100, 1)


def tukey_weights(misses: Array, bound: float) -> Array:
    """Return weights that fall smoothly from 1 for no miss, to 0 for a miss beyond the bound."""
    return np.asarray(np.maximum(1 - (misses / bound) ** 2, 0) ** 2)


def followed(picture: Picture, last: Outline) -> Sighting:
    """Return the stone in a picture, given its outline a frame or a few before."""
    places, normals, _ = last.traced()
    places = places[1::3] - last.centre
    normals = normals[1::3] * 3 * last.width_px / GRAINS
    turns = np.exp(1j * _ROLLS_RAD)[:, None]
    centres = np.array([last.rolled(roll).centre for roll in _ROLLS_RAD])[:, None]
    outside, inside = (picture.colors(centres + turns * (places + way * normals)) for way in (1, -1))
    contrasts = np.sqrt(np.linalg.norm(outside - inside, axis=0)) @ TRUST[1::3]
    guess = last.rolled(float(_ROLLS_RAD[contrasts.argmax()]))
    return _fitted(picture, guess, (5, 2.5), stiffness=2)


def settled(picture: Picture, guess: Outline) -> Sighting:
    """Return the stone in a picture, from a rough guess at its place and its proportions."""
    return _fitted(picture, guess, (7, 6, 5, 4, 3, 2.5, 2.5), stiffness=0.1)


def _fitted(picture: Picture, outline: Outline, reaches: tuple[float, ...], stiffness: float) -> Sighting:
    """Move the outline to the edges within each reach in turn. Its shape yields less if it is stiff."""
    for reach in reaches:
        grain_px = max(outline.width_px / GRAINS, 0.6)
        places, normals, slopes = outline.traced()
        changes = _changes(picture, places, normals * grain_px) * picture.holds(places)[:, None]
        offsets, clearness = _edges(changes, reach)
        slopes /= grain_px
        # The change of each term that costs as much as one edge's miss by a grain.
        yields = np.array([20 * grain_px, 20 * grain_px, 0.3, grain_px, 0.004, 0.01])
        yields[3:] /= stiffness
        weights = clearness * TRUST
        terms = np.zeros(6)
        for least in (reach, reach / 2, 1.0, 1.0):
            weighted = slopes.T * weights
            terms = np.linalg.solve(weighted @ slopes + np.diag(yields**-2), weighted @ offsets)
            misses = offsets - slopes @ terms
            scatter = math.sqrt(weights @ misses**2 / (weights.sum() + 1e-9))
            weights = clearness * TRUST * tukey_weights(misses, max(least, min(3.5 * scatter, reach)))
        outline = outline.moved(terms)
    on_edge = TRUST * (clearness > 0.15) * tukey_weights(misses, 3)
    seen = float(on_edge.sum() / TRUST.sum())
    ends_seen = float((_ENDS @ on_edge / (_ENDS @ TRUST)).min())
    # A white stone's shading can hide its edge in brightness and leave it in hue, so each is kept by itself.
    offsets, clearness = np.stack([_edges(part, reach) for part in (changes[:1], changes[1:])], axis=1)
    offsets = (offsets - slopes @ terms) * grain_px / outline.width_px
    return Sighting(outline, offsets, clearness, seen, ends_seen)


def _changes(picture: Picture, places: Places, steps: Places) -> Array:
    """Return how sharply each of the three colours changes, at each step across the outline at each place."""
    colors = picture.colors(places[:, None] + steps[:, None] * _ACROSS)
    # A lens blurs light, which is a power of a film's levels. The scale stays that of the levels.
    usual = colors[0].mean(axis=1, keepdims=True) + 1
    colors[0] = usual * (colors[0] / usual) ** _GAMMA / _GAMMA
    return np.asarray(_ALONG @ colors @ _SHARP_SLOPE)


def _edges(changes: Array, reach: float) -> tuple[Array, Array]:
    """Return how many steps from each place the likeliest edge is, and how clear it is, from 0 to 1.

    An edge is any change of colour, either way, since a white stone's lit side may be paler than what is
    behind it and its shaded side darker. Its place is the centroid of that change, which blur leaves alone.
    """
    steepness = np.linalg.norm(changes, axis=0)
    is_crest = (steepness >= np.roll(steepness, 1, 1)) & (steepness >= np.roll(steepness, -1, 1))
    crests = (is_crest * steepness / (1 + (_ACROSS / reach) ** 2) ** 2).argmax(axis=1)
    rows = np.arange(POINTS)
    heights = steepness[rows, crests]
    # Only the change that runs the crest's way counts: shading that turns back is not part of the edge.
    alike = np.einsum("cpa,cp->pa", changes, changes[:, rows, crests]) / (heights[:, None] + 1e-9)
    excess = alike - 0.5 * heights[:, None]
    runs = np.cumsum(excess <= 0, axis=1)
    mass = np.maximum(excess, 0) * (runs == runs[rows, crests][:, None])
    offsets = mass @ _ACROSS / (mass.sum(axis=1) + 1e-9)
    floor = max(3 * float(np.sort(steepness[::4], axis=None)[steepness.size // 16]), _FAINTEST)
    clearness = np.maximum(1 - floor / (heights + 1e-9), 0)
    # An edge that is softer than most is likelier to be a shadow's than the stone's.
    breadths = mass.sum(axis=1) / (mass.max(axis=1) + 1e-9) + 1e-9
    clearness *= np.minimum(1.2 * np.median(breadths[TRUST == 1]) / breadths, 1) ** 2
    return offsets, clearness
