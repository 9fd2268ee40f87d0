"""Pictures that only repeat the one before, in a film that was saved at a higher rate than it was shot at.

Compression makes a repeat differ a little from its original, so repeats are known by the stone's standing
still in the middle of a swing. A converter repeats pictures to a regular cadence, which also tells the
repeats at the ends of a swing, and how late each new picture is shown.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d
from scipy.signal import find_peaks

from goishi.lab.fit.measurement import frame_step
from goishi.lab.trace import Array

_NEARBY = 21  # pictures, among which a step is compared with the largest
_LEAST_STEP_DEG = 0.5  # a largest step below this is too near the noise to judge by
_STILL_SHARE = 0.1  # of the largest step nearby
_ONWARD_SHARE = 0.5
_LEAST_ONWARD_DEG = 1.0
_LEAST_HALTS = 3
_CANDIDATE_CADENCES = 24
_PHASE_BINS = 240

Mask = NDArray[np.bool_]


class _Cadence(NamedTuple):
    """Picture n shows the frame that was shot as number ⌊n × `new_share` + `phase`⌋."""

    new_share: float
    phase: float

    def lateness(self, count: int) -> Array:
        """Return how long after it was shot each of so many pictures is shown, in pictures."""
        return np.asarray((np.arange(count) * self.new_share + self.phase) % 1 / self.new_share)


def find_repeats(stamps_s: Array, angles_deg: Array) -> tuple[Mask, Array]:
    """Return which pictures repeat the one before, and each picture's stamp as it was before the repeating.

    `angles_deg` is the stone's angle in each picture, or NaN where it was not seen.
    """
    steps_deg = np.diff(angles_deg, prepend=np.nan)
    largest_deg = largest_steps_deg(angles_deg)
    is_judged = (largest_deg > _LEAST_STEP_DEG) & ~np.isnan(steps_deg)
    is_still = is_judged & (np.abs(steps_deg) < _STILL_SHARE * largest_deg)
    has_moved = is_judged & ~is_still
    # At the end of a swing, a real stone is still too. But there the steps before and after it cancel.
    onward_deg = _steps_around_deg(is_still, np.where(has_moved, steps_deg, np.nan))
    is_halt = is_still & (np.abs(onward_deg) > np.maximum(_ONWARD_SHARE * largest_deg, _LEAST_ONWARD_DEG))
    if is_halt.sum() < max(_LEAST_HALTS, 0.01 * has_moved.sum()):
        return np.zeros(len(stamps_s), bool), stamps_s
    cadence = _best_cadence(has_moved, is_halt)
    if cadence:
        lateness = cadence.lateness(len(stamps_s))
        is_repeat = lateness >= 1
        if is_repeat[has_moved].mean() < 0.03 and is_repeat[is_halt].mean() > 0.8:
            return is_repeat | is_halt, stamps_s - lateness * frame_step(stamps_s)
    # A recorder that misses a frame shows the last again, and the others at their true times.
    return is_still, stamps_s


def largest_steps_deg(angles_deg: Array) -> Array:
    """Return the most that the stone turns from one picture to the next, near each picture."""
    steps_deg = np.nan_to_num(np.abs(np.diff(angles_deg, prepend=np.nan)))
    return np.asarray(maximum_filter1d(steps_deg, _NEARBY))


def _steps_around_deg(is_still: Mask, steps_deg: Array) -> Array:
    """Return, for each still picture, the sum of the steps before and after its run of still ones."""
    others = np.flatnonzero(~is_still)
    following = np.searchsorted(others, np.arange(len(steps_deg)))
    other_steps_deg = np.append(steps_deg[others], np.nan)
    return np.asarray(other_steps_deg[following - 1] + other_steps_deg[following])


def _best_cadence(is_new: Mask, is_repeat: Mask) -> _Cadence | None:
    """Return the cadence that agrees best with the pictures that are known to be new, or to be repeats."""
    votes = is_new / is_new.sum() - is_repeat / is_repeat.sum()
    length = 32 * len(votes)
    spectrum = np.abs(np.fft.fft(votes, length))
    # The share of new pictures is the pattern's frequency, though its harmonics may be as strong.
    peaks = find_peaks(spectrum)[0]
    strongest = peaks[np.argsort(-spectrum[peaks])[: 2 * _CANDIDATE_CADENCES]]
    candidates = [_phased(peak / length, votes) for peak in strongest]
    return max(candidates)[1] if candidates else None


def _phased(new_share: float, votes: Array) -> tuple[float, _Cadence]:
    """Return the most votes that the new pictures of a cadence with this share can get, and that cadence."""
    bins = (np.arange(len(votes)) * new_share % 1 * _PHASE_BINS).astype(int)
    totals = np.cumsum(np.append(0, np.tile(np.bincount(bins, votes, _PHASE_BINS), 2)))
    starts = np.arange(_PHASE_BINS)
    scores = totals[starts + round(new_share * _PHASE_BINS)] - totals[starts]
    # Of the starts that do equally well, the middle one leaves the most room for error.
    best = np.flatnonzero(scores > scores.max() - 1e-9)
    start_turns = np.angle(np.exp(2j * np.pi * best / _PHASE_BINS).sum()) / (2 * np.pi)
    return float(scores.max()), _Cadence(new_share, float(-start_turns))
