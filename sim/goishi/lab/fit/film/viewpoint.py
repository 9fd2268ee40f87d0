"""A stone's true proportions, and where it is seen from, out of its outlines in many frames.

A convex stone's outline touches each line that its support function S gives. Take the picture's plane through
the stone's centre, the camera at a distance D, and a line with the normal n at u from the centre. The plane
through that line and the camera has the normal N = (n, u/D) / k, with k = √(1 + u²/D²), so that

    u = k·S(N·a)

where a is the stone's axis. A stone that rocks in one plane keeps a in that plane. So if the axis looks
turned by φ from level, a is along (sin φ, cos φ, skew·sin φ + rise·cos φ). `rise` is the tangent of the
camera's height, which makes the stone look fatter. `skew` is the tangent of the plane's turn towards the
camera, which makes it swell and shrink as it rocks.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import least_squares

from goishi.lab.fit.film.edges import GRAINS, TRUST, tukey_weights
from goishi.lab.fit.film.outline import proportioned, reaches, within_bounds
from goishi.lab.fit.film.tracking import Records, outline_of
from goishi.lab.trace import Array
from goishi.physics.theory import small_wobble_rad_s
from goishi_meshes import Shape

# The skew, rise and nearness that are usual, and their spread. They decide what the outlines leave open.
_USUAL = np.array([0, 0.15, 0.1])
_SPREAD = np.array([0.25, 0.09, 0.06])
# Shading shifts an edge alike in every frame and for some way along it, so many edges are worth few.
_LASTING_WORTH = 12
_PASSING_WORTH = 400
_LEAST_SCATTER = 0.04 / GRAINS
_CLEAN_SCATTER = 0.2 / GRAINS
_TRUST = np.tile(TRUST, 2)  # each point has an edge in brightness, and one in hue
_MOST_ROUNDS = 6
_FAR = math.tan(math.radians(22))
_PACE_SPREAD = 0.01  # as much as an error of 2% in the stone's width causes
_MOST_PACE_ERROR = 0.08
_BATCH = 256  # frames


class View(NamedTuple):
    """A stone's proportions, and how it stands to the camera."""

    height: float  # over the width
    bevel: float  # over the height
    skew: float
    rise: float
    nearness: float  # the stone's width over the camera's distance

    def depths(self, turned_rad: Array) -> Array:
        """Return the tangent of the axis's lean towards the camera, for each seeming angle from level."""
        return np.asarray(self.skew * np.sin(turned_rad) + self.rise * np.cos(turned_rad))

    def tilts_rad(self, turned_rad: Array) -> Array:
        """Return the true tilt of a stone that looks turned by each angle from level."""
        sine = np.sin(turned_rad) * math.hypot(1, self.skew, self.rise)
        return np.asarray(np.arctan2(sine, np.cos(turned_rad) + self.rise * self.depths(turned_rad)))


class _Edges:
    """The edges of some frames, each frame's in its own outline's terms. Lengths are in widths."""

    def __init__(self, records: Records, form: type[Shape], level_rad: float) -> None:
        traces = [outline_of(record, form).traced() for record in records]
        _, normals, slopes = (np.hstack([each, each]) for each in zip(*traces, strict=True))
        angles_rad = records["angle_rad"][:, None].astype(float)
        self._form = form
        self._turned_rad = angles_rad - level_rad
        self._cosines = -(normals * np.exp(-1j * angles_rad)).imag
        offsets = records["offsets"].reshape(len(records), -1).astype(float)
        self._reaches = slopes[..., 3] + offsets
        # An edge that keeps far from the outline is something else's.
        self.plausibility = _TRUST**0.2 / (1 + (np.median(offsets, axis=0) * GRAINS / 1.5) ** 4)
        self._slopes = slopes[..., :4]  # by x, y, angle and width
        self._slopes[..., 2] /= records["width_px"][:, None]
        self.clearness = records["clearness"].reshape(len(records), -1) / 255

    def misses(self, view: View) -> Array:
        """Return how far each edge lies outside the true outline, if that is placed as the frame's own is."""
        lean = np.arctan(view.depths(self._turned_rad))
        slant = np.arctan(self._reaches * view.nearness)
        along = self._cosines * np.cos(lean) * np.cos(slant) + np.sin(lean) * np.sin(slant)
        shape = proportioned(self._form, view.height, view.bevel)
        return np.asarray(self._reaches - reaches(shape, along) / np.cos(slant))

    def placed(self, misses: Array, weights: Array) -> tuple[Array, Array]:
        """Fit each frame's outline anew. Return the misses that are left, and its angle from level."""
        weighted = self._slopes.mT * weights[:, None]
        moves = np.linalg.solve(weighted @ self._slopes + 1e-9 * np.eye(4), weighted @ misses[..., None])
        return misses - (self._slopes @ moves)[..., 0], self._turned_rad[:, 0] + moves[:, 2, 0]


class Likeness(NamedTuple):
    """How a stone looks throughout a film: the view, and how the edge at each point departs from it."""

    form: type[Shape]
    level_rad: float  # the outline's angle at rest
    view: View
    lasting: Array  # the mean miss, which shading causes
    scatters: Array  # about that. An edge that is not the stone's does not move with it, so scatters widely
    trust: Array

    def tilts_rad(self, records: Records) -> Array:
        """Return the stone's true tilt in each frame."""
        turns = []
        for first in range(0, len(records), _BATCH):
            edges = _Edges(records[first : first + _BATCH], self.form, self.level_rad)
            turns.append(self.placed(edges)[1])
        return self.view.tilts_rad(np.concatenate(turns))

    def placed(self, edges: _Edges) -> tuple[Array, Array, Array]:
        """Return the misses that vary from frame to frame, each frame's angle, and each edge's weight."""
        misses = edges.misses(self.view) - self.lasting
        usual = edges.clearness * self.trust
        weights = usual
        for bound in (12, 6, 4, 4):
            passing, turned_rad = edges.placed(misses, weights)
            weights = usual * tukey_weights(passing / self.scatters, bound)
        return passing, turned_rad, weights


def fit_likeness(records: Records, form: type[Shape], level_rad: float) -> Likeness:
    """Return the Likeness that best explains these frames of a stone whose outline rests at `level_rad`."""
    edges = _Edges(records, form, level_rad)
    view = View(float(np.median(records["height"])), float(np.median(records["bevel"])), *_USUAL)
    # To begin with, the edges are judged by the outlines that were followed from frame to frame.
    misses = edges.misses(view)
    lasting = np.median(misses, axis=0)
    likeness = Likeness(form, level_rad, view, lasting, *_judged(misses - lasting, edges))
    for _ in range(3):
        likeness = _viewed(_learnt(_learnt(likeness, edges), edges), edges, np.positive)
    # A view that is far from the usual shows plainly, once the usual one holds it less. Nearer to that,
    # holding it less only lets shading lead it astray.
    far = likeness
    for _ in range(_MOST_ROUNDS):
        before = far
        far = _viewed(_learnt(_learnt(far, edges), edges), edges, np.arcsinh)
        if np.allclose(far.view, before.view, atol=0.01):
            break
    is_far = max(abs(far.view.rise), abs(far.view.skew)) > _FAR
    return _learnt(_learnt(far if is_far else likeness, edges), edges)


def paced(likeness: Likeness, records: Records, pace: float) -> Likeness:
    """Return the Likeness refitted for a stone that rocks at this share of its shape's frequency.

    A taller stone looks much like a thinner one seen from higher up, but it rocks more slowly. A pace too far
    out for that to explain is left for the fit to report.
    """
    if abs(pace - 1) > _MOST_PACE_ERROR:
        return likeness
    edges = _Edges(records, likeness.form, likeness.level_rad)
    true_rad_s = pace * _rad_s(likeness.form, likeness.view)
    for _ in range(2):
        likeness = _learnt(_learnt(_viewed(likeness, edges, np.arcsinh, true_rad_s), edges), edges)
    return likeness


def _rad_s(form: type[Shape], view: View) -> float:
    return small_wobble_rad_s(proportioned(form, view.height, view.bevel))


def _learnt(likeness: Likeness, edges: _Edges) -> Likeness:
    """Return the likeness with each point's lasting miss and scatter found again."""
    passing = likeness.placed(edges)[0]
    middles = np.median(passing, axis=0)
    scatters, trust = _judged(passing - middles, edges)
    return likeness._replace(lasting=likeness.lasting + middles, scatters=scatters, trust=trust)


def _judged(passing: Array, edges: _Edges) -> tuple[Array, Array]:
    """Return the scatter of the edge at each point of the outline, and the weight that it earns by that."""
    sizes = np.where(edges.clearness > 0.05, np.abs(passing), 2 / GRAINS)
    scatters = gaussian_filter1d(1.48 * np.median(sizes, axis=0), 1.5)
    # The floor keeps a few points from drawing the outline to themselves, and then seeming the best.
    floor = max(float(np.percentile(scatters, 20)), _LEAST_SCATTER)
    scatters = np.hypot(scatters, floor)
    return scatters, edges.plausibility * (floor / scatters) ** 2


def _viewed(likeness: Likeness, edges: _Edges, pull: np.ufunc, rad_s: float | None = None) -> Likeness:
    """Return the likeness with its view fitted again, and with the frequency `rad_s` if that is given.

    `pull` gives the cost of a departure from the usual view.
    """
    steady = likeness.placed(edges)[2]

    def parts(terms: Array, weights: Array) -> tuple[Array, Array]:
        misses = edges.misses(View(*terms))
        lasting = (steady * edges.placed(misses, weights)[0]).sum(axis=0) / (steady.sum(axis=0) + 1e-9)
        return lasting, edges.placed(misses - lasting, steady)[0]

    def costs(terms: Array, weights: Array, scatters: list[float]) -> Array:
        lasting, passing = parts(terms, weights)
        return np.concatenate(
            [
                lasting * np.sqrt(_LASTING_WORTH * weights.sum(axis=0) / weights.sum()) / scatters[0],
                (passing * np.sqrt(_PASSING_WORTH * steady / steady.sum())).ravel() / scatters[1],
                pull((terms[2:] - _USUAL) / _SPREAD),
                [(_rad_s(likeness.form, View(*terms)) / rad_s - 1) / _PACE_SPREAD] if rad_s else [],
            ]
        )

    terms = np.array(likeness.view)
    weights = steady * _TRUST
    bounds = (
        (*within_bounds(likeness.form, 0, 0), -3, -3, 0),
        (*within_bounds(likeness.form, 1, 1), 3, 3, 0.5),
    )
    for _ in range(3):
        lasting, passing = parts(terms, weights)
        scatters = [
            max(math.sqrt((each * part**2).sum() / each.sum()), _LEAST_SCATTER)
            for each, part in ((weights, lasting), (steady, passing))
        ]
        weights = steady * _TRUST * tukey_weights(lasting, max(4 * scatters[0], 0.6 / GRAINS))
        # Edges that scatter widely also err in step with the tilt, which does not average out.
        scatters = [each * math.hypot(1, scatters[1] / _CLEAN_SCATTER) for each in scatters]
        terms = least_squares(costs, terms, bounds=bounds, args=(weights, scatters), ftol=1e-3, x_scale=0.1).x
    return likeness._replace(view=View(*terms.tolist()), lasting=parts(terms, weights)[0])
