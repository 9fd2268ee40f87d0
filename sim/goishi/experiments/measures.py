"""Figures read off a trace."""

import numpy as np

from goishi.experiments.trace import Trace

SETTLED_WITHIN_DEG = 0.5
_OFF_THE_SURFACE_MM = 0.005
_LEAST_SWING_DEG = 0.01


def settle_time_s(trace: Trace) -> float:
    """The last moment at which the stone is off the surface, or well away from its final tilt."""
    astray = np.abs(trace.tilt_deg - trace.tilt_deg[-1]) > SETTLED_WITHIN_DEG
    # A stone that comes to rest on its neighbours has them for its surface.
    aloft = trace.gap_mm > max(trace.gap_mm[-1], 0) + _OFF_THE_SURFACE_MM
    unsettled = trace.time_s[astray | aloft]
    return float(unsettled[-1]) if len(unsettled) else 0.0


def wobble_hz(trace: Trace) -> float | None:
    """From the first full swing after the stone has left the air for good, if there is one.

    A swing takes the tilt from one peak, through the peak on the other side, to the next. Counting
    peaks and not crossings keeps the figure meaningful when a spin turns the plane of the wobble.
    """
    airborne = np.flatnonzero(trace.gap_mm > _OFF_THE_SURFACE_MM)
    start = airborne[-1] + 1 if len(airborne) else 0
    time_s, lean = trace.time_s[start:], 1 - np.abs(trace.axis[start:, 2])
    before, here, after = lean[:-2], lean[1:-1], lean[2:]
    # The troughs between the peaks are sharper, and the first comes a quarter of a swing after a release.
    troughs = np.flatnonzero((here < before) & (here <= after))[:3]
    if len(troughs) < 3 or np.ptp(trace.tilt_deg[start:][troughs[1] : troughs[2] + 1]) < _LEAST_SWING_DEG:
        return None
    if trace.kind.shape.has_flat_base and trace.axis[start + troughs[0], 2] > 0:
        return None  # a flat base only clatters
    before, here, after = before[troughs], here[troughs], after[troughs]
    vertex = (before - after) / (2 * (before - 2 * here + after))  # of the parabola through the three
    times_s = np.interp(troughs + 1 + vertex, np.arange(len(time_s)), time_s)
    return float(1 / (times_s[2] - times_s[0]))


def drift_mm(trace: Trace) -> float:
    """How far across the board the centre ends from where it began."""
    return float(np.hypot(*(trace.position_mm[-1] - trace.position_mm[0])[:2]))
