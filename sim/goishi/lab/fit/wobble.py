"""One release of the stone as the data alone show it: a swing that changes smoothly.

Nothing here knows the stone or its mechanics. A release is described as

    tilt(t) = level(t) + A(t)·(cos φ(t) + h·A(t)²·(cos 3φ(t) − cos φ(t)))

where the level, the amplitude A (or its logarithm) and the phase φ are polynomials of whatever degree the
data call for, and h lets wide swings differ from a cosine. An unsigned tilt has the bracket's magnitude.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Legendre
from numpy.polynomial.legendre import legvander
from scipy.optimize import least_squares

from goishi.lab.fit.measurement import Measurement
from goishi.lab.trace import Array

_USUAL_HARMONIC = 1e-4  # h in 1/deg²: 4% at 20°


class Degrees(NamedTuple):
    """The degrees of a wobble's polynomials."""

    level: int
    amplitude: int
    phase: int


@dataclass(frozen=True, eq=False)
class Wobble:
    """One release of the stone: its frames, and the smooth swing that passes through them."""

    frames: Measurement
    level: Legendre
    envelope: Legendre  # the amplitude, or its logarithm
    phase: Legendre  # a multiple of π at each turning point
    harmonic: float = 0.0
    signed: bool = True
    logarithmic: bool = False

    def amplitude_deg(self, time_s: Array | float) -> Array:
        return np.asarray(np.exp(self.envelope(time_s)) if self.logarithmic else self.envelope(time_s))

    def level_deg(self, time_s: Array) -> Array:
        return np.asarray(self.level(np.clip(time_s, *self.level.domain)))

    def carrier(self, time_s: Array) -> Array:
        """Return the tilt from the level, as a share of the amplitude."""
        return swing_form(self.phase(time_s), self.amplitude_deg(time_s), self.harmonic, self.signed)

    def misses_deg(self, frames: Measurement) -> Array:
        time_s, tilt_deg = frames
        return tilt_deg - self.level_deg(time_s) - self.amplitude_deg(time_s) * self.carrier(time_s)

    @property
    def terms(self) -> int:
        return len(self.level.coef) + len(self.envelope.coef) + len(self.phase.coef)

    @cached_property
    def noise_deg(self) -> float:
        """The standard deviation of the frames about the swing, whatever a few stray ones do."""
        count = len(self.frames.time_s)
        spread = 1.48 * float(np.median(np.abs(self.misses_deg(self.frames))))
        return max(spread * count / max(count - self.terms, 1), 1e-6)

    @cached_property
    def tuned_noise_deg(self) -> float:
        """The noise at the wobble's own frequency, where a tracker's smoothing puts more than its share."""
        misses = self.misses_deg(self.frames)
        power = float(misses @ misses) + 1e-12
        # As a first-order autoregression.
        memory = max(float(misses[1:] @ misses[:-1]) / power, 0)
        turn = math.tau * self.swings / len(misses)
        gain = (1 - memory**2) / (1 - 2 * memory * math.cos(turn) + memory**2)
        return math.sqrt(max(gain, 1) * power / max(len(misses) - self.terms, 1))

    @property
    def swings(self) -> float:
        return float(np.ptp(self.phase(self.frames.time_s[[0, -1]]))) / math.tau

    @cached_property
    def start_s(self) -> float:
        """The first turning point, which may lie just before the first frame."""
        first_s = self.frames.time_s[0]
        phase = self.phase(first_s)
        turn = math.pi * math.ceil(phase / math.pi - 0.55)
        return float(first_s + (turn - phase) / self.phase.deriv()(first_s))

    @property
    def start_tilt_deg(self) -> float:
        return float(self.amplitude_deg(self.start_s))

    @property
    def start_hz(self) -> float:
        return float(self.phase.deriv()(self.start_s)) / math.tau

    @property
    def start_decay_deg_s(self) -> float:
        return -float(self.envelope.deriv()(self.start_s)) * (self.start_tilt_deg if self.logarithmic else 1)


def swing_form(phase: Array, amplitude_deg: Array, harmonic: float, signed: bool) -> Array:
    """Return the tilt from the level at each phase, as a share of the amplitude."""
    cosine = np.cos(phase)
    carrier: Array = cosine * (1 + 4 * harmonic * amplitude_deg**2 * (cosine**2 - 1))
    return carrier if signed else np.abs(carrier)


def refined(wobble: Wobble) -> Wobble:
    """Return the wobble refitted without stray frames, and with no higher degrees than the data need."""
    time_s = wobble.frames.time_s
    bound_deg = 4.5 * wobble.noise_deg + 0.05 * np.abs(wobble.amplitude_deg(time_s))
    # A hand may have caught the stone within the last half swing.
    is_free = (time_s >= wobble.start_s) & (wobble.phase(time_s) < wobble.phase(time_s[-1]) - math.pi)
    frames = wobble.frames.part(is_free & (np.abs(wobble.misses_deg(wobble.frames)) < bound_deg))
    most = min(2 + int(wobble.swings / 3), 6)

    degrees = Degrees(wobble.level.degree(), wobble.envelope.degree(), wobble.phase.degree())
    wobble = refitted(wobble, frames, degrees)
    # Twice the Bayesian information criterion's price, since a needless term spoils the slopes at the start.
    price = 2 * math.log(len(frames.time_s)) * wobble.tuned_noise_deg**2

    def cost(option: Wobble) -> float:
        return float(np.sum(option.misses_deg(frames) ** 2)) + price * option.terms

    options = [refitted(wobble, frames, degrees._replace(phase=phase)) for phase in range(3, most + 2)]
    wobble = min(options, key=cost)
    degrees = degrees._replace(phase=wobble.phase.degree())
    options = [
        refitted(wobble, frames, degrees._replace(amplitude=amplitude), logarithmic)
        for amplitude in range(1, most + 1)
        for logarithmic in (False, True)
        if amplitude <= 2 or not logarithmic
    ]
    return min(options, key=cost)


def refitted(guess: Wobble, frames: Measurement, degrees: Degrees, logarithmic: bool = False) -> Wobble:
    """Return the wobble of these degrees that fits the frames best, giving stray ones little weight."""
    time_s, tilt_deg = frames
    domain = time_s[[0, -1]]
    noise_deg = guess.noise_deg
    basis = legvander(np.interp(time_s, domain, (-1, 1)), max(degrees))
    bases = [basis[:, : degree + 1] for degree in degrees]
    amplitude = np.maximum(guess.amplitude_deg(time_s), noise_deg)
    curves = guess.level_deg(time_s), np.log(amplitude) if logarithmic else amplitude, guess.phase(time_s)
    start = [np.linalg.lstsq(columns, curve)[0] for columns, curve in zip(bases, curves, strict=True)]
    ends = np.cumsum([degree + 1 for degree in degrees])

    def curves_of(terms: Array) -> tuple[Array, Array, Array]:
        level, envelope, phase = (part @ own for part, own in zip(bases, np.split(terms, ends), strict=False))
        return level, np.exp(np.minimum(envelope, 10)) if logarithmic else envelope, phase

    def misses(terms: Array) -> Array:
        level, amplitude, phase = curves_of(terms)
        swing = amplitude * swing_form(phase, amplitude, terms[-1] * _USUAL_HARMONIC, guess.signed)
        # At four frames a swing the harmonic cannot be told from the amplitude, so it is drawn towards 0.
        return np.append(level + swing - tilt_deg, terms[-1] * noise_deg)

    def slopes(terms: Array) -> Array:
        _, amplitude, phase = curves_of(terms)
        cosine = np.cos(phase)
        h = terms[-1] * _USUAL_HARMONIC
        sign = 1 if guess.signed else np.sign(cosine)
        third = 4 * amplitude**2 * cosine * (cosine**2 - 1)
        by_envelope = sign * (cosine + 3 * h * third) * (amplitude if logarithmic else 1)
        by_phase = -sign * amplitude * np.sin(phase) * (1 + 4 * h * amplitude**2 * (3 * cosine**2 - 1))
        by_harmonic = sign * amplitude * third * _USUAL_HARMONIC
        rows = np.column_stack(
            [bases[0], bases[1] * by_envelope[:, None], bases[2] * by_phase[:, None], by_harmonic]
        )
        return np.vstack([rows, np.eye(len(terms))[-1] * noise_deg])

    scale_deg = 3 * noise_deg + 0.03 * amplitude.max()
    terms = np.concatenate([*start, [guess.harmonic / _USUAL_HARMONIC]])
    terms = least_squares(misses, terms, slopes, loss="cauchy", f_scale=scale_deg, ftol=1e-5, max_nfev=30).x
    level, envelope, phase = (Legendre(own, domain) for own in np.split(terms, ends)[:3])
    return Wobble(frames, level, envelope, phase, terms[-1] * _USUAL_HARMONIC, guess.signed, logarithmic)
