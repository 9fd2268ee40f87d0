"""The laws of rolling resistance, fitted to the fall of a wobble, and which of them the data support."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.optimize import least_squares
from scipy.special import chdtri

from goishi.errors import InputError
from goishi.lab.fit.measurement import Measurement
from goishi.lab.fit.rolling import Resistance, RollingDecay
from goishi.lab.fit.wobble import Wobble
from goishi.lab.trace import Array

Support = Literal["constant", "proportional", "both", "undecided", "neither"]

# A departure counts only if noise would give it with less than this chance, and if it is a share of the whole
# fall (root mean square) that blur or a slight error of shape would not give: one share calls for the second
# term, and the other rules out the model.
_CHANCE = 0.001
_LEAST_SECOND_TERM = 0.003
_MOST_DEPARTURE = 0.015
_DEPARTURE_DEGREE = 4
_MOST_ERROR = 0.25  # of a lone term
_LEAST_FALL = 0.02  # of the first amplitude
_USUAL = np.array([0.03, 0.005])  # the sizes of the two terms


@dataclass(frozen=True, eq=False)
class Stretch:
    """The frames of one release that the model is fitted to. Swings count as they were measured."""

    wobble: Wobble
    frames: Measurement
    model: RollingDecay

    @cached_property
    def halves(self) -> Array:
        """The number of half swings from the first frame to each."""
        phase = self.wobble.phase(self.frames.time_s)
        return np.asarray((phase - phase[0]) / math.pi)

    def carrier_at(self, time_s: Array) -> Array:
        """Return the model's tilt from the level, as a share of the amplitude."""
        carrier = self.model.carrier(self.wobble.phase(time_s), self.wobble.amplitude_deg(time_s))
        return carrier if self.wobble.signed else np.abs(carrier)

    @cached_property
    def carrier(self) -> Array:
        return self.carrier_at(self.frames.time_s)

    @cached_property
    def swing_deg(self) -> Array:
        """Each frame's tilt from the level."""
        return self.frames.tilt_deg - self.wobble.level_deg(self.frames.time_s)

    def misses_deg(self, amplitude_deg: Array) -> Array:
        """Return the frames' departures from a swing with this amplitude at each."""
        return self.unexplained(self.swing_deg - amplitude_deg * self.carrier)

    def unexplained(self, changes: Array) -> Array:
        """Return changes of the frames' tilts, less the part that another level or phase would explain."""
        return np.asarray(changes - self._slack @ (self._slack.T @ changes))

    @property
    def freedom(self) -> int:
        """The number of frames, less the terms of the level, the phase and the first amplitude."""
        return len(self.halves) - int(self._slack.shape[1]) - 1

    def polynomials(self, degree: int) -> Array:
        time_s = self.frames.time_s
        return np.asarray(legvander(np.interp(time_s, time_s[[0, -1]], (-1, 1)), degree))

    @cached_property
    def _slack(self) -> Array:
        wobble = self.wobble
        time_s = self.frames.time_s
        by_phase = wobble.amplitude_deg(time_s) * (self.carrier_at(time_s + 1e-6) - self.carrier)
        phases = self.polynomials(wobble.phase.degree()) * by_phase[:, None]
        return np.asarray(np.linalg.qr(np.hstack([self.polynomials(wobble.level.degree()), phases]))[0])


class Estimate(NamedTuple):
    """The best fit of one law. A term that the law lacks is 0, and so is its error."""

    resistance: Resistance
    errors: Resistance  # one standard error each, from the noise alone
    correlation: float  # of the two errors
    chi_square: float
    amplitudes_deg: list[Array]  # at each frame of each stretch


class Laws(NamedTuple):
    """The best fit of each law to the same stretches, and the verdict on them."""

    constant: Estimate
    proportional: Estimate
    both: Estimate  # in which either term may come out negative
    chosen: Estimate
    support: Support
    departure: float  # of the amplitude from the chosen law's, as a share of its fall

    @property
    def errors(self) -> Resistance:
        """The errors of the chosen terms, allowing for a term that was left out but may be there.

        A lone term's own error is several times smaller, and true only if the other term is exactly 0.
        """
        shifts = np.subtract(self.chosen.resistance, self.both.resistance)
        return Resistance(*np.hypot(self.both.errors, shifts).tolist())


def fit_laws(stretches: list[Stretch]) -> Laws:
    """Fit each term alone and both together, and choose the simplest law that the data allow.

    Raises InputError if the wobble does not die down.
    """
    constant, proportional, both = (_estimate(stretches, free) for free in ([0], [1], [0, 1]))
    better, worse = sorted((constant, proportional), key=lambda estimate: estimate.chi_square)
    fall = max(1 - amplitude_deg[-1] / amplitude_deg[0] for amplitude_deg in better.amplitudes_deg)
    if not (fall > _LEAST_FALL and sum(better.errors) < _MOST_ERROR * sum(better.resistance)):
        raise InputError("the wobble does not die down by more than its noise; film it until the stone rests")

    def falls_short(lone: Estimate) -> bool:
        gaps_deg = [
            (one - two) * stretch.carrier
            for stretch, one, two in zip(stretches, lone.amplitudes_deg, both.amplitudes_deg, strict=True)
        ]
        is_clear = lone.chi_square - both.chi_square > chdtri(1, _CHANCE)
        return bool(is_clear and _share_of_fall(gaps_deg, stretches, both) > _LEAST_SECOND_TERM)

    support: Support = "constant" if better is constant else "proportional"
    chosen = better
    if falls_short(better) and min(both.resistance) > 0:
        chosen = both
        support = "both"
    elif not falls_short(worse):
        chosen = constant  # the law of the built-in materials
        support = "undecided"
    departure, chi_square = _departure(stretches, chosen)
    freedom = _DEPARTURE_DEGREE * len(stretches) - np.count_nonzero(chosen.resistance)
    if departure > _MOST_DEPARTURE and chi_square > chdtri(freedom, _CHANCE):
        support = "neither"
    return Laws(constant, proportional, both, chosen, support, departure)


def _estimate(stretches: list[Stretch], free: list[int]) -> Estimate:
    """Return the least-squares fit of the terms with these indices, and of each release's first amplitude."""
    scales = np.diag(_USUAL)[:, free]
    halves = [stretch.halves for stretch in stretches]

    def resistance(terms: Array) -> Resistance:
        return Resistance(*(scales @ terms[: len(free)]).tolist())

    def amplitudes_deg(terms: Array) -> list[Array]:
        return stretches[0].model.amplitudes_deg(resistance(terms), terms[len(free) :], halves)

    def misses(terms: Array) -> Array:
        pairs = zip(stretches, amplitudes_deg(terms), strict=True)
        return np.concatenate([part.misses_deg(fall) / part.wobble.tuned_noise_deg for part, fall in pairs])

    starts_deg = [stretch.wobble.amplitude_deg(stretch.frames.time_s[0]) for stretch in stretches]
    best = least_squares(misses, [0.1] * len(free) + starts_deg, ftol=1e-6)
    covariance = scales @ np.linalg.pinv(best.jac.T @ best.jac)[: len(free), : len(free)] @ scales.T
    errors = Resistance(*np.sqrt(covariance.diagonal()).tolist())
    correlation = float(covariance[0, 1] / (math.prod(errors) or 1))
    return Estimate(resistance(best.x), errors, correlation, 2 * best.cost, amplitudes_deg(best.x))


def _departure(stretches: list[Stretch], estimate: Estimate) -> tuple[float, float]:
    """Return the part of a law's misses that a smooth change of each amplitude would explain.

    It is given twice: as a share of the amplitude's fall, and as χ².
    """
    departures_deg = []
    chi_square = 0.0
    for stretch, amplitude_deg in zip(stretches, estimate.amplitudes_deg, strict=True):
        basis = stretch.unexplained(stretch.polynomials(_DEPARTURE_DEGREE) * stretch.carrier[:, None])
        departures_deg.append(basis @ np.linalg.lstsq(basis, stretch.misses_deg(amplitude_deg))[0])
        chi_square += float(np.sum(departures_deg[-1] ** 2)) / stretch.wobble.tuned_noise_deg**2
    return _share_of_fall(departures_deg, stretches, estimate), chi_square


def _share_of_fall(changes_deg: list[Array], stretches: list[Stretch], estimate: Estimate) -> float:
    """Return the size of changes to the frames' tilts, as a share of the amplitude's whole fall."""
    falls_deg = [
        stretch.carrier * np.ptp(amplitude_deg)
        for stretch, amplitude_deg in zip(stretches, estimate.amplitudes_deg, strict=True)
    ]
    return float(np.linalg.norm(np.concatenate(changes_deg)) / np.linalg.norm(np.concatenate(falls_deg)))
