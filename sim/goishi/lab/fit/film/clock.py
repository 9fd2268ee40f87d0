"""The true time of each frame, in a film that may be slow motion throughout or in part."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, label, median_filter
from scipy.signal import find_peaks

from goishi.lab.fit.measurement import Measurement, frame_step
from goishi.lab.trace import Array

_SLOW_MOTION_FPS = np.array([60, 100, 120, 240, 480, 960])
_LEAST_SWING_DEG = 1.5
_LEAST_MOTION_DEG = 0.3
_MOST_REORDERED = 17  # frames, by which a codec may move one out of its place


def rising_stamps_s(stamps_s: Array, nominal_fps: float) -> Array:
    """Return a stamp for every frame, in order, from those that the file has. NaN stands for none.

    A bare stream has no stamps, AVI has them out of order, and recordings that were joined each start afresh.
    """
    indices = np.arange(len(stamps_s))
    is_stamped = ~np.isnan(stamps_s)
    if len(np.unique(stamps_s[is_stamped])) < len(stamps_s) / 10:
        return np.asarray(indices / nominal_fps)
    stamps_s = np.interp(indices, indices[is_stamped], stamps_s[is_stamped])
    step_s = frame_step(np.unique(stamps_s))
    steps_s = np.diff(stamps_s, prepend=stamps_s[0])
    restarts_s = np.where(steps_s < -_MOST_REORDERED * step_s, step_s - steps_s, 0)
    return np.sort(stamps_s + np.cumsum(restarts_s))


def with_second_fields_s(stamps_s: Array) -> Array:
    """Return the stamps of an interlaced film's fields, given those of its frames."""
    steps_s = np.diff(stamps_s, append=2 * stamps_s[-1] - stamps_s[-2])
    lengths_s = np.minimum(steps_s, median_filter(steps_s, 9, mode="mirror"))  # a gap lengthens no frame
    return np.column_stack([stamps_s, stamps_s + lengths_s / 2]).ravel()


def idle_frames(stamps_s: Array, largest_steps_deg: Array) -> NDArray[np.bool_]:
    """Return which frames a recorder with a variable rate took seldom, because nothing moved.

    `largest_steps_deg` is the most that the stone turns from one frame to the next, near each frame.
    """
    is_moving = largest_steps_deg > _LEAST_MOTION_DEG
    if not is_moving.any():
        return is_moving
    steps_s = median_filter(np.gradient(stamps_s), 9, mode="mirror")
    return np.asarray(~is_moving & (steps_s > 1.8 * np.percentile(steps_s[is_moving], 75)))


def frame_times_s(stamps_s: Array, tick_s: float, fps: float | None) -> Array:
    """Return the time of each frame from the first, by its stamp or by the rate at which it was shot.

    The stamps rise, and are whole numbers of ticks. With a rate, they still tell where frames were dropped.
    """
    stamps_s = stamps_s - stamps_s[0]
    steps_s = np.diff(stamps_s)
    step_s = frame_step(stamps_s)
    # Some phones stamp the ends of a film at their true rate, and only its middle slowly.
    usual_s = np.maximum(median_filter(steps_s, 9, mode="mirror"), tick_s)
    frames = np.append(0, np.cumsum(np.maximum(np.round(steps_s / usual_s), 1)))
    even_s = np.polynomial.Polynomial.fit(frames, stamps_s, 1)(frames)
    if np.abs(even_s - stamps_s).max() <= 0.6 * tick_s:  # uneven only by their rounding
        return np.asarray(frames / fps if fps else even_s - even_s[0])
    if fps is None:
        return np.asarray(stamps_s)
    return np.asarray(frames / fps if usual_s.max() > 1.8 * usual_s.min() else stamps_s / step_s / fps)


def at_one_pace(measurement: Measurement) -> NDArray[np.bool_]:
    """Return which frames to keep: all but the ends of a slow-motion film that play at full speed."""
    time_s, tilt_deg = measurement
    peaks = [find_peaks(way * tilt_deg, prominence=_LEAST_SWING_DEG)[0] for way in (1, -1)]
    turns_s = time_s[np.sort(np.concatenate(peaks))]
    halves_s = np.diff(turns_s)
    keep = np.ones(len(time_s), bool)
    if len(halves_s) < 6:
        return keep
    swings_s = halves_s[1:] + halves_s[:-1]
    is_even = np.abs(swings_s[2:] - swings_s[:-2]) < 0.3 * swings_s[2:]
    even_s = np.sort(swings_s[2:][is_even])
    if not len(even_s):
        return keep
    # The length of swing that takes up most of the film.
    swing_s = even_s[np.searchsorted(np.cumsum(even_s), even_s.sum() / 2)]
    if (swings_s < 0.55 * swing_s).sum() < 3:
        return keep
    # The pace eases from one to the other, so the swings next to the quick ones go too.
    is_quick = binary_dilation(swings_s < 0.8 * swing_s)
    swing = np.searchsorted(turns_s[1:-1], time_s)
    runs, count = label(
        ~(is_quick[np.minimum(swing, len(is_quick) - 1)] | is_quick[np.maximum(swing - 1, 0)])
    )
    slow_turns = np.bincount(runs[np.searchsorted(time_s, turns_s)], minlength=count + 1)[1:]
    return np.asarray(runs == 1 + slow_turns.argmax()) if count else keep


def slow_motion_fps(played_fps: float, pace: float) -> float | None:
    """Return the rate of a phone's slow motion that gives a stone this share of its own pace, or None."""
    misses = np.abs(_SLOW_MOTION_FPS * pace / played_fps - 1)
    return float(_SLOW_MOTION_FPS[misses.argmin()]) if pace < 0.6 and misses.min() < 0.07 else None
