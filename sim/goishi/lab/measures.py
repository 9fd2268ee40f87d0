"""Results that are read off a trace.

A sweep measures every trial, and a trace has thousands of samples. The tilt is slow to work out, so each
measure does without it, or finds it only for the stretch of samples that decides the result.
"""

import math
from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from goishi.lab.results import DOWN, RIM, UP
from goishi.lab.trace import Array, Trace

SETTLED_WITHIN_DEG = 0.5
_ON_EDGE_DEG = 45.0  # a stone that leans less, as on a neighbour, still shows one face
_OFF_THE_SURFACE_MM = 0.005
_FALLEN_MM = 0.5  # a stone so far below the surface has left a real board
_LEAST_SWING_DEG = 0.01
_HEAVY_LOSS = 0.87  # a peak's share of the one before; above it the troughs give the frequency to 0.3%
_MOST_SWINGS = 1000  # that are looked at
_WINDOWS_SAMPLES = (450, 900, 3600)  # in which the first swing is sought, before the whole trace is


def settle_time_s(trace: Trace) -> float:
    """Return the last moment at which the stone is off the surface, or well away from its final tilt."""
    # A stone that comes to rest on its neighbours has them for its surface.
    surface_mm = max(float(trace.gap_mm[-1]), 0)
    last_aloft = _last_true(trace.gap_mm > surface_mm + _OFF_THE_SURFACE_MM) or 0
    last_away = _last_true(_is_away_from_rest(trace)) or 0
    return float(trace.rows[max(last_aloft, last_away), 0])


def _is_away_from_rest(trace: Trace) -> NDArray[np.bool_]:
    """Return, for each sample, whether the stone leans well away from how it ends."""
    if trace.slope_deg:
        # The stone rests tilted, so it can swing sideways with hardly a change of tilt.
        return _angles_deg(trace, trace.axis[-1]) > SETTLED_WITHIN_DEG
    # Cosines are much quicker to compare than the tilts are to find.
    cosines = np.abs(trace.axis_z)
    final_deg = trace.tilt_deg_at(-1)
    is_away = cosines < math.cos(math.radians(final_deg + SETTLED_WITHIN_DEG))
    if final_deg > SETTLED_WITHIN_DEG:
        is_away |= cosines > math.cos(math.radians(final_deg - SETTLED_WITHIN_DEG))
    return is_away


def wobble_hz(trace: Trace) -> float | None:
    """Return the frequency of the first full swing after the stone has left the air for good, or None.

    A swing takes the tilt through three troughs. Counting those, and not crossings of the level, keeps the
    result meaningful when a spin turns the plane of the wobble. On a slope the tilt is taken from the stone's
    median axis, about which it rocks.
    """
    start = _last_true(trace.gap_mm > _OFF_THE_SURFACE_MM) or 0
    median_axis = np.median(trace.axis[start:], axis=0) if trace.slope_deg else None
    for window in (*_WINDOWS_SAMPLES, len(trace.rows)):
        end = start + window
        samples = _first_swing(trace, start, end, median_axis)
        if samples:
            return float(1 / (samples * (trace.rows[1, 0] - trace.rows[0, 0])))
        if end >= len(trace.rows):
            break
    return None


def swing_frequencies_hz(trace: Trace) -> Array:
    """Return the frequency at which the stone rocks at each sample, from the tilt's peaks to either side.

    It is NaN where the stone is not swinging: off the board, turning over, clattering or at rest.
    """
    aloft = (trace.gap_mm > _OFF_THE_SURFACE_MM) | (trace.gap_mm < -_FALLEN_MM)
    tilt_deg = trace.tilt_deg
    if trace.slope_deg:
        tilt_deg = _angles_deg(trace, np.median(trace.axis[_last_true(aloft) or 0 :], axis=0))
    frequencies_hz = np.full(len(tilt_deg), np.nan)
    for start, end in pairwise(islice(_turning_points(tilt_deg), 1, None, 2)):  # each half of a swing
        is_upright = trace.axis_z[max(start - 1, 0) : end + 2] > 0  # the tilt also peaks as it turns over
        swings = not is_upright.any() or (is_upright.all() and not trace.kind.shape.has_flat_base)
        if swings and not aloft[start:end].any():
            samples = _vertex(tilt_deg, end) - _vertex(tilt_deg, start)
            frequencies_hz[start:end] = 1 / (2 * samples * (trace.rows[1, 0] - trace.rows[0, 0]))
    return frequencies_hz


def _last_true(conditions: NDArray[np.bool_]) -> int | None:
    """Return the index of the last condition that is true, or None if none is."""
    index = conditions.tobytes().rfind(1)
    return None if index < 0 else index


def _first_swing(trace: Trace, start: int, end: int, median_axis: Array | None) -> float | None:
    """Return how many samples the first full swing between two samples takes, or None if there is none.

    The swing is about the median axis if that is given, and otherwise about the upright.
    """
    axis_z = trace.axis_z[start:end]
    if median_axis is None:
        tilt_deg = trace.tilts_deg(start, end)
        lean = 1 - np.abs(axis_z)  # unlike the tilt, this is smooth as the stone passes level
    else:
        tilt_deg = _angles_deg(trace.part(start, end), median_axis)
        lean = tilt_deg**2
    turns = _turning_points(tilt_deg)
    swing: list[int] = []  # the samples of a trough, a peak, a trough, a peak and a trough
    for _ in range(_MOST_SWINGS):
        swing = [*swing[2:], *islice(turns, 2 if swing else 5)]
        if len(swing) < 4:
            break
        is_upright = axis_z[swing[0] : swing[-1] + 1] > 0
        upright = np.count_nonzero(is_upright)
        if upright and (trace.kind.shape.has_flat_base or upright < len(is_upright)):
            continue  # a flat base only clatters, and a stone that turns over does not swing
        if tilt_deg[swing[3]] < _HEAVY_LOSS * tilt_deg[swing[1]]:
            # A constant resistance delays each trough more than the last, but leaves the peaks in step.
            return 2 * (_vertex(lean, swing[3], side=-1) - _vertex(lean, swing[1], side=-1))
        return _vertex(lean, swing[4]) - _vertex(lean, swing[0]) if len(swing) == 5 else None
    return None


def _angles_deg(trace: Trace, direction: Array) -> Array:
    """Return the angle between the stone's axis and a direction, at each sample."""
    x, y, z = trace.axis.T
    a, b, c = direction.tolist()
    cross_length = np.sqrt((y * c - z * b) ** 2 + (z * a - x * c) ** 2 + (x * b - y * a) ** 2)
    angles: Array = np.degrees(np.arctan2(cross_length, trace.axis @ direction))
    return angles


def _turning_points(tilt_deg: Array) -> Iterator[int]:
    """Yield the samples of the tilt's troughs and peaks in turn, from the first trough.

    One counts only if the stone swings back from it, so the moment of stopping is never one.
    """
    slopes = np.sign(tilt_deg[1:] - tilt_deg[:-1])
    (before_bends,) = (slopes[1:] != slopes[:-1]).nonzero()
    sense = 1  # 1 on the way to a peak, and −1 on the way to a trough
    extreme = 0  # the furthest sample that way so far
    has_fallen = False
    for sample in [*(before_bends + 1).tolist(), len(tilt_deg) - 1]:
        gain_deg = sense * (tilt_deg.item(sample) - tilt_deg.item(extreme))
        if gain_deg < -_LEAST_SWING_DEG:
            if has_fallen:
                yield extreme
            sense = -sense
            extreme = sample
            has_fallen = True
        elif gain_deg > 0:
            extreme = sample


def _vertex(values: Array, sample: int, side: int = 0) -> float:
    """Return the vertex of the parabola through the samples around this one, or up to it if `side` is −1."""
    middle = sample + side
    before, here, after = values[middle - 1 : middle + 2].tolist()
    return float(middle + (before - after) / (2 * (before - 2 * here + after)))


def peak_tilt_deg(trace: Trace) -> float:
    """Return the largest tilt. A stone that turned over passed through 90°, even if between two samples."""
    axis_z = trace.axis_z
    lowest = int(axis_z.argmin())
    if axis_z[lowest] > 0:
        return trace.tilt_deg_at(lowest)
    highest = int(axis_z.argmax())
    return 90.0 if axis_z[highest] > 0 else trace.tilt_deg_at(highest)


def face(trace: Trace) -> str:
    """Return how the stone ends: UP as it is played, DOWN, or on its RIM if it leans beyond its lower cap."""
    shape = trace.kind.shape
    is_upright = trace.axis_z[-1] > 0
    cap_deg = 0.0 if is_upright and shape.has_flat_base else math.degrees(shape.bevel_tilt_rad)
    if trace.tilt_deg_at(-1) > max(cap_deg, _ON_EDGE_DEG):
        return RIM
    return UP if is_upright else DOWN


def drift_mm(trace: Trace) -> float:
    """Return how far across the board the centre ends from where it began."""
    return math.dist(trace.rows[0, 1:3].tolist(), trace.rows[-1, 1:3].tolist())
