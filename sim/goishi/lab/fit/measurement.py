"""A real stone's tilt against time, from the numbers that a tracker gives."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.errors import InputError, blaming
from goishi.files import read_text
from goishi.lab.fit.tracker_table import LEAST_ROWS, Track, read_track
from goishi.lab.trace import Array

MAX_BYTES = 50_000_000
_WIDEST_RAD = 0.8


class Measurement(NamedTuple):
    """A tilt for each frame. The times rise."""

    time_s: Array
    tilt_deg: Array

    def part(self, which: slice | NDArray[np.bool_]) -> "Measurement":
        return Measurement(self.time_s[which], self.tilt_deg[which])

    def between(self, first_s: float, last_s: float) -> "Measurement":
        return self.part(slice(self.time_s.searchsorted(first_s), self.time_s.searchsorted(last_s, "right")))


def read_measurement(
    path: Path,
    time_column: str | None = None,
    tilt_column: str | None = None,
    *,
    fps: float | None = None,
    tilt_unit: str | None = None,
) -> Measurement:
    """Return the tilt against time in a tracker's table.

    The columns are given by name or by number, and otherwise found by their headings. `fps` is the rate at
    which the frames were shot, and `tilt_unit` the tilt's unit, whatever the file says. Raises InputError,
    naming the file, if it cannot be read or could be read in two ways.
    """
    if tilt_unit not in (None, "deg", "rad"):
        raise InputError(f"`tilt_unit` must be deg or rad, not {tilt_unit!r}")
    text = read_text(path, MAX_BYTES)
    with blaming(path):
        track = _in_order(read_track(text, time_column, tilt_column, prefer_frames=fps is not None))
        times = _seconds(track, fps)
        seen = ~np.isnan(track.tilts)
        if seen.sum() < LEAST_ROWS:
            raise InputError(f"fewer than {LEAST_ROWS} of its rows have a tilt")
        time_s, rows = np.unique(times[seen], return_index=True)
        if len(time_s) < max(LEAST_ROWS, seen.sum() / 2):
            raise InputError(
                "it has too few different times; were they rounded, or parted at a decimal comma?"
            )
        return Measurement(time_s, _degrees(track.tilts[seen][rows], tilt_unit or track.tilt_unit))


def frame_step(times: Array) -> float:
    """Return the usual time from one frame to the next, among times that may be rounded or have gaps."""
    steps = np.diff(times)
    usual = np.median(steps[steps > 0]) if steps.any() else 0
    return float(steps[steps <= 1.6 * usual].mean())


def _in_order(track: Track) -> Track:
    """Return the track in order of time. Takes whose clocks each start afresh are put one after another."""
    times = track.times
    tilts = track.tilts
    restarts = np.flatnonzero(np.diff(times) < 0) + 1
    takes = np.split(times, restarts) if len(restarts) < len(times) / LEAST_ROWS else [times]
    if len(takes) > 1 and min(map(len, takes)) >= LEAST_ROWS:
        # A pause of a whole number of frames, so that no swing is taken to run on from the take before.
        pause = np.ptp(times) + (len(times) // len(takes)) * frame_step(takes[0])
        times = np.concatenate([take + index * pause for index, take in enumerate(takes)])
    order = np.argsort(times, kind="stable")
    times = times[order]
    tilts = tilts[order]
    is_copy = np.append(False, (np.diff(times) == 0) & (np.diff(tilts) == 0))
    # Under a coarse clock a stone at rest gives equal rows too, but there other times repeat as well.
    keep = ~is_copy if np.diff(times[~is_copy]).all() else slice(None)
    return track._replace(times=times[keep], tilts=tilts[keep])


def _seconds(track: Track, fps: float | None) -> Array:
    times = track.times
    unit = track.time_unit
    step = frame_step(times) if len(times) > 1 else 0
    if not step:
        raise InputError("it has too few different times: every row has the same")
    if unit == "frame" or (unit is None and step == 1 and not (times % 1).any()):
        if fps is None:
            raise InputError(
                "it has frame numbers and no times; give `fps`, the rate at which they were shot"
            )
        return times / fps
    # The last decimal place of the times.
    places = (10.0**-digits for digits in range(7))
    place = next((size for size in places if np.abs(times - size * np.round(times / size)).max() < 1e-9), 0)
    steps = np.diff(times, prepend=times[0])
    rounding = place if abs(step - place) > 0.02 * step else 0
    frames = np.cumsum(np.where(steps > step + rounding, np.round(steps / step), 1)) - 1
    if fps is not None:
        return np.asarray(frames / fps)
    # Times that are even but for their rounding are made even again.
    even = np.polynomial.Polynomial.fit(frames, times, 1)(frames)
    times = even if np.abs(even - times).max() <= 0.6 * place else times
    return times / 1000 if unit == "ms" else times


def _degrees(tilts: Array, unit: str | None) -> Array:
    if unit is None and np.percentile(np.abs(tilts), 99) <= math.tau + _WIDEST_RAD:
        # The few widest are left out, since they may be stray.
        low, high = np.percentile(_unwrapped(tilts, math.tau), (1, 99))
        if 0 < high - low < 2 * _WIDEST_RAD:
            raise InputError(
                f"its tilt spans only {high - low:.2g} and has no unit; if that is radians, "
                "give `tilt_unit` rad, and otherwise `tilt_unit` deg"
            )
    # A line's angle wraps after half a turn, and an arrow's after two halves.
    return _unwrapped(np.degrees(tilts) if unit == "rad" else tilts, 180)


def _unwrapped(angles: Array, turn: float) -> Array:
    """Return the angles within half a turn of their circular mean, so that a stray one shifts no other."""
    middle = np.angle(np.exp(1j * math.tau * angles / turn).mean()) * turn / math.tau
    middle += turn * np.round((np.percentile(angles, 50, method="lower") - middle) / turn)
    return np.asarray(angles - turn * np.round((angles - middle) / turn))
