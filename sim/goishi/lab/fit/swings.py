"""The search of a measurement for each release of the stone. Nothing here knows the stone or its mechanics.

A description is begun on a few strong swings, and grown both ways for as long as it foretells the next
ones. So it ends by itself at a hand that holds or catches the stone, and at rest.
"""

import math

import numpy as np
from numpy.polynomial import Legendre
from numpy.typing import NDArray
from scipy.ndimage import percentile_filter, uniform_filter1d

from goishi.errors import InputError
from goishi.lab.fit.measurement import Measurement, frame_step
from goishi.lab.fit.wobble import Degrees, Wobble, refined, refitted, swing_form
from goishi.lab.trace import Array

LEAST_SWINGS = 3  # a swing goes there and back
MOST_RELEASES = 20
_MOST_SWINGS = 300
_MOST_FRAMES_A_SWING = 48
_LEAST_SEED_FRAMES = 14
_LEAST_FRAMES = 16
_FASTEST_HZ = 14  # no stone rocks faster, so a mirrored frequency above this is ruled out
_LAST_SHARE = 0.1  # of the first swing. Where the stone finally sticks is a matter of chance
_WEAKEST_SHARE = 0.25  # of the strongest release
_NO_WOBBLE = f"it has no decaying wobble: no {LEAST_SWINGS} even swings stand out from the noise"


def find_wobbles(measurement: Measurement) -> list[Wobble]:
    """Return the releases in a measurement, in order of time, without their stray frames.

    Raises InputError if the tilt does not swing.
    """
    step_s = frame_step(measurement.time_s)
    hz = _strongest_hz(measurement, step_s)
    stride = max(1, int(1 / (hz * step_s * _MOST_FRAMES_A_SWING)))
    frames = measurement.part(slice(None, None, stride))
    step_s = step_s * stride
    wobbles = _releases(frames, step_s, hz, signed=True)
    if not wobbles or _is_unsigned(wobbles):
        wobbles = _releases(frames, step_s, hz / 2, signed=False)
        # An unsigned tilt peaks twice in a swing, perhaps too often for the frames, which then mirror the
        # frequency. Of two readings that are mirrors, the true one quickens as it dies.
        mirror_hz = (1 / step_s - hz) / 2
        if mirror_hz < _FASTEST_HZ:
            readings = wobbles, _releases(frames, step_s, mirror_hz, signed=False)
            wobbles = next((found for found in readings if found and _quickens(found[0])), [])
            if any(readings) and not wobbles:
                raise InputError(f"{1 / step_s:.3g} frames a second are too few for a tilt that has no sign")
    if not wobbles:
        raise InputError(_NO_WOBBLE)
    return sorted(wobbles, key=lambda wobble: wobble.start_s)


def _is_unsigned(wobbles: list[Wobble]) -> bool:
    """Return whether the tilt has no sign. Read as signed, |cos| has a level of 1.5 times its amplitude."""
    # All together, since such a reading may break one release into pieces too short to show the level fall.
    level_deg = np.concatenate([wobble.level_deg(wobble.frames.time_s) for wobble in wobbles])
    amplitude_deg = np.concatenate([wobble.amplitude_deg(wobble.frames.time_s) for wobble in wobbles])
    return bool(
        1 < np.median(level_deg / amplitude_deg) < 2.3 and np.ptp(level_deg) > 0.7 * np.ptp(amplitude_deg)
    )


def _quickens(wobble: Wobble) -> bool:
    first, last = wobble.phase.deriv()(np.percentile(wobble.frames.time_s, (10, 70)))
    return bool(last > first)


def _tamed(tilt_deg: Array) -> Array:
    """Return the tilts, with any that is far outside the range of its neighbours drawn in."""
    low, high = (percentile_filter(tilt_deg, share, 21, mode="mirror") for share in (15, 85))
    return np.asarray(np.clip(tilt_deg, low - (high - low) / 2, high + (high - low) / 2))


def _strongest_hz(measurement: Measurement, step_s: float) -> float:
    # Long gaps are closed up, so that the work goes by the number of frames.
    slots = np.cumsum(np.clip(np.diff(measurement.time_s, prepend=measurement.time_s[0]) / step_s, 0, 8))
    even = np.interp(np.arange(slots[-1]), slots, _tamed(measurement.tilt_deg))
    size = 1 << (2 * len(even)).bit_length()
    spectrum = np.abs(np.fft.rfft(even - even.mean(), size))
    hz = np.fft.rfftfreq(size, step_s)
    # Weighting by frequency keeps a drift or a held tilt from outdoing the wobble, and the floor keeps
    # noise from it. The floor is taken by octaves, since a tracker's smoothing makes it uneven.
    octaves = np.split(spectrum, [len(spectrum) >> shift for shift in range(size.bit_length() - 7, 0, -1)])
    floor = np.concatenate([np.full(len(octave), np.percentile(octave, 25)) for octave in octaves])
    floor = np.minimum(floor, 2 * np.percentile(spectrum, 25))
    for times_floor in (6, 3):
        strength = (spectrum - times_floor * floor) * hz * (hz * len(even) * step_s > LEAST_SWINGS - 1)
        if strength.max() > 0:
            return float(hz[strength.argmax()])
    raise InputError(_NO_WOBBLE)


def _releases(frames: Measurement, step_s: float, hz: float, signed: bool) -> list[Wobble]:
    """Return the releases, each grown from the strongest swings that are not yet part of another."""
    time_s = frames.time_s
    tamed = Measurement(frames.time_s, _tamed(frames.tilt_deg))
    width = max(round(LEAST_SWINGS / (hz * step_s)), _LEAST_SEED_FRAMES)
    ripple = tamed.tilt_deg - uniform_filter1d(tamed.tilt_deg, width // 3)
    turned = ripple * np.exp(1j * math.tau * hz * (1 if signed else 2) * time_s)
    strength = uniform_filter1d(np.abs(uniform_filter1d(turned, width // 2)), width // 2, mode="constant")
    free = np.ones(len(time_s), bool)
    wobbles: list[Wobble] = []
    weakest = _WEAKEST_SHARE * strength.max()
    for _ in range(MOST_RELEASES):
        peak = int(strength.argmax())
        if strength[peak] <= weakest:
            break
        # A little after the peak, to be clear of the hand.
        first = max(peak - width // 4, 0)
        last = min(first + width, len(time_s))
        if last - first >= _LEAST_SEED_FRAMES and free[first:last].all():
            seed = _seed(tamed.part(slice(first, last)), step_s, hz, signed)
            wobble = _grown(seed, frames.part(free)) if seed else None
            if wobble:
                first, last = np.searchsorted(time_s, wobble.frames.time_s[[0, -1]]).tolist()
                free[first : last + 1] = False
                wobble = refined(wobble)
                if _is_clear(wobble, step_s):
                    wobbles.append(wobble)
        strength[max(min(first, peak) - width // 4, 0) : max(last, peak) + width // 4] = 0
    return wobbles


def _seed(frames: Measurement, step_s: float, hz: float, signed: bool) -> Wobble | None:
    """Return the best description of a few swings near this frequency, if they stand out from the noise."""
    time_s, tilt_deg = frames
    since_s = time_s - time_s[0]
    middle_deg = float(tilt_deg.mean()) if signed else 0.0
    if since_s[-1] > 3 * len(time_s) * step_s:
        return None  # they lie on both sides of a gap
    near_hz = hz * np.geomspace(0.7, 1.3, 41)
    mirror_hz = 1 / step_s / (2 if signed else 4)
    near_hz = near_hz[(near_hz <= mirror_hz) == (hz <= mirror_hz)]
    rates, leads = np.meshgrid(math.tau * near_hz, np.arange(24) * math.tau / 24)
    waves = swing_form(np.outer(rates, since_s) + leads.reshape(-1, 1), np.zeros(1), 0, signed)
    overlaps = waves @ (tilt_deg - middle_deg)
    powers = (waves**2).sum(axis=1) + 1e-9
    best = (overlaps / np.sqrt(powers)).argmax()
    amplitude_deg = overlaps[best] / powers[best]
    rate = rates.flat[best]
    if amplitude_deg <= 0:
        return None
    phase = Legendre([leads.flat[best] - rate * time_s[0], rate])
    guess = Wobble(frames, Legendre([middle_deg]), Legendre([amplitude_deg]), phase, signed=signed)
    seed = refitted(guess, frames, Degrees(0, 1, 1))
    return seed if seed.amplitude_deg(time_s).mean() > 2.5 * seed.noise_deg else None


def _grown(wobble: Wobble, frames: Measurement) -> Wobble | None:
    """Extend a wobble both ways over the frames that it predicts. Return None if it is short or uneven."""
    while wobble.swings < _MOST_SWINGS:
        first_s = _reach_s(wobble, frames, -1)
        last_s = _reach_s(wobble, frames, 1)
        wider = frames.between(first_s, last_s)
        if len(wider.time_s) <= len(wobble.frames.time_s):
            break
        swings = int(wobble.swings)
        level = min(swings // 2, 10) if wobble.signed else 0
        wobble = refitted(wobble, wider, Degrees(level, min(1 + swings // 4, 4), min(2 + swings // 6, 5)))
    is_long = wobble.swings >= LEAST_SWINGS and len(wobble.frames.time_s) >= _LEAST_FRAMES
    return wobble if is_long and _is_even(wobble) else None


def _is_even(wobble: Wobble) -> bool:
    rates = wobble.phase.deriv()(wobble.frames.time_s)
    return bool(rates.max() < 2 * rates.min())


def _is_clear(wobble: Wobble, step_s: float) -> bool:
    """Return whether a description is of a real wobble, and not of noise that it happens to follow."""
    time_s, tilt_deg = wobble.frames
    swing_deg = tilt_deg - wobble.level_deg(time_s)
    amplitude_deg = wobble.amplitude_deg(time_s)
    return bool(
        _is_even(wobble)
        and wobble.swings < 0.46 * np.ptp(time_s) / step_s
        and 0 < amplitude_deg.min() <= amplitude_deg.max() < 1.5 * np.abs(swing_deg).max()
        and swing_deg.std()
        > 2.5 * wobble.misses_deg(wobble.frames).std() / (1 - wobble.terms / (len(time_s) + 9))
    )


def _reach_s(wobble: Wobble, frames: Measurement, way: int) -> float:
    """Return the time up to which a wobble predicts the frames, at most a few half swings beyond its own.

    `way` is −1 to look back in time, and 1 to look ahead.
    """
    edge_s = float(wobble.frames.time_s[0 if way < 0 else -1])
    # Straight lines are followed outwards, since a polynomial soon runs wild.
    rate = float(wobble.phase.deriv()(edge_s))
    count = 3 + int(wobble.swings / 4)
    if rate <= 0:
        return edge_s
    inner_s = edge_s - way * min(wobble.swings, 2) * math.tau / rate
    slope = float(wobble.amplitude_deg(edge_s) - wobble.amplitude_deg(inner_s)) / (edge_s - inner_s or 1)
    beyond = frames.between(*sorted((edge_s, edge_s + way * (count + 2) * math.pi / rate)))
    time_s, tilt_deg = beyond.part(beyond.time_s != edge_s)
    phase = wobble.phase(edge_s) + rate * (time_s - edge_s)
    amplitude = wobble.amplitude_deg(edge_s) + slope * (time_s - edge_s)
    swing = amplitude * swing_form(phase, amplitude, wobble.harmonic, wobble.signed)
    misses = np.abs(tilt_deg - wobble.level_deg(time_s) - swing)
    excess = misses - 2 * wobble.noise_deg - (0.25 if wobble.signed else 0.15) * amplitude
    last_deg = max(_LAST_SHARE * wobble.start_tilt_deg, 2 * wobble.noise_deg)
    turns = np.floor(phase / math.pi)
    halves = [np.flatnonzero(turns == turn)[::way] for turn in np.unique(turns)[::way]]

    def swings_on(half: NDArray[np.intp]) -> bool:
        # A stone that is held or at rest is nearer to the middle of the frames to come than to the swing.
        still_deg = np.median(tilt_deg[half[0] :: way][: max(2 * len(half), 6)])
        gain = (
            np.abs(tilt_deg[half] - still_deg)
            - misses[half]
            + (wobble.noise_deg + amplitude[half] / 5) / len(half)
        )
        return bool(gain.mean() > 0 and np.median(excess[half]) < 0 and amplitude[half].min() > last_deg)

    good = list(map(swings_on, halves))
    reach_s = edge_s
    for index, half in enumerate(halves[:count]):
        if good[index]:
            reach_s = float(time_s[half[-1]])
        elif good[index + 1 : index + 3] != [True, True]:  # one alone may hold a stray frame
            break
    return reach_s
