"""The faint impacts that the board's grain gives a stone that rolls on its cap.

A sphere of radius R that rolls at the speed u against a ridge of height h is lifted at u·√(2h/R). That is
far too little to matter to its motion, so the solvers leave it out, but it is what a wobble sounds like.
"""

from bisect import bisect_left
from operator import attrgetter
from weakref import WeakKeyDictionary

import numpy as np

from goishi.clips.clip import Impact, Track
from goishi.core.pose import axes_of
from goishi.equipment.surfaces import KAYA, SURFACES, Struck

# Estimates for planed and waxed wood. The ridges run both ways, and each has its own place and height.
_PITCH_MM = 0.3
_HIGHEST_MM = 0.001
_OFFSETS, _HEIGHTS = np.random.default_rng(0).random((2, 4096))
_RIDGES_MM = (np.arange(4096) - 2048 + _OFFSETS) * _PITCH_MM
_TOUCH_MM = 0.02
_known: WeakKeyDictionary[Track, list[Impact]] = WeakKeyDictionary()


def grain_impacts(track: Track, start_s: float, end_s: float) -> list[Impact]:
    """Return the impacts on the grain's ridges between two times of a clip. Glass and cloth have none."""
    if end_s <= track.start_s or start_s >= track.end_s or track.surface in SURFACES.keys() - {KAYA.name}:
        return []
    if track not in _known:
        _known[track] = _crossings(track)
    first, end = (bisect_left(_known[track], at_s, key=attrgetter("time_s")) for at_s in (start_s, end_s))
    return _known[track][first:end]


def _crossings(track: Track) -> list[Impact]:
    """Return an impact for each ridge that a track's stone rolls over, in order of time."""
    kind = track.kind
    radius_mm = kind.shape.cap_radius_mm
    mass_g = kind.mass_g
    axes = axes_of(track.frames[:, 3:])
    upwards = axes * np.sign(axes[:, 2:])
    # The lower cap touches the board straight under its sphere's centre.
    centres_mm = track.frames[:, :3] + kind.shape.cap_offset_mm * upwards
    on_cap = np.abs(axes[:, 2]) > np.cos(kind.shape.bevel_tilt_rad)
    touches = on_cap & (np.abs(centres_mm[:, 2] - radius_mm) < _TOUCH_MM)
    if kind.shape.has_flat_base:
        touches &= axes[:, 2] < 0
    impacts = []
    for along_mm in centres_mm.T[:2]:
        passed = np.searchsorted(_RIDGES_MM, along_mm)
        for frame in np.flatnonzero(touches[:-1] & touches[1:] & (np.diff(passed) != 0)).tolist():
            before, after = along_mm[frame : frame + 2].tolist()
            x, y, z = track.frames[frame, :3].tolist()
            for ridge in range(*sorted(passed[frame : frame + 2])):
                share = (_RIDGES_MM.item(ridge) - before) / (after - before)
                slope = (2 * _HIGHEST_MM * _HEIGHTS.item(ridge) / radius_mm) ** 0.5
                impulse = mass_g * abs(after - before) / track.frame_s * slope
                time_s = track.start_s + (frame + share) * track.frame_s
                impacts.append(Impact(time_s, track.stone_id, Struck.GRAIN, impulse, False, (x, y, z), kind))
    return sorted(impacts, key=attrgetter("time_s"))
