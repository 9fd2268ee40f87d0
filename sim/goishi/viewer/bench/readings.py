"""What the bench measures against time: the quantities that its graph can show."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from goishi.graphics.plot import Curves
from goishi.lab.measures import swing_frequencies_hz
from goishi.lab.trace import Array
from goishi.video.lineup import Lineup, signed_tilt_deg


class Measure(NamedTuple):
    """One quantity. `of` gives its value at each sample, for the stone with some index in a lineup."""

    column: str  # its heading in a CSV
    unit: str
    explanation: str
    of: Callable[[Lineup, int], Array]


def _energy_uj(lineup: Lineup, index: int) -> Array:
    trace = lineup.traces[index]
    rows = trace.rows.copy()
    rows[:, 1:3] -= lineup.places_mm[index]  # or a stone higher up a slope would seem to have more
    return 1e6 * replace(trace, rows=rows).energy_j


TILT = "Tilt"
FREQUENCY = "Frequency"
MEASURES = {
    TILT: Measure(
        "tilt_deg",
        "°",
        "The lean of the stone's axis, whichever way it leans.",
        lambda lineup, index: lineup.traces[index].tilt_deg,
    ),
    "Signed tilt": Measure(
        "signed_tilt_deg",
        "°",
        "The lean as seen from the side. It is positive the way that the stone first leaned.",
        lambda lineup, index: signed_tilt_deg(lineup.traces[index], lineup.drops[index]),
    ),
    FREQUENCY: Measure(
        "frequency_hz",
        "Hz",
        "Swings a second, from the time between two peaks of the tilt.",
        lambda lineup, index: swing_frequencies_hz(lineup.traces[index]),
    ),
    "Height": Measure(
        "height_mm",
        "mm",
        "The height of the centre of mass above the board.",
        lambda lineup, index: lineup.traces[index].position_mm[:, 2],
    ),
    "Spin": Measure(
        "spin_rad_s",
        "rad/s",
        "The stone's turning about the vertical.",
        lambda lineup, index: lineup.traces[index].angular_velocity_rad_s[:, 2],
    ),
    "Energy": Measure(
        "energy_uj", "µJ", "Its kinetic and potential energy, above that of lying flat.", _energy_uj
    ),
}


class Readings:
    """A lineup's curves, by their names in MEASURES. Each is worked out when it is first asked for."""

    def __init__(self, lineup: Lineup) -> None:
        self.lineup = lineup
        self.end_s = max(float(trace.time_s[-1]) for trace in lineup.traces)
        self._curves: dict[str, Curves] = {}

    def curves(self, name: str) -> Curves:
        if name not in self._curves:
            lineup = self.lineup
            measure = MEASURES[name]
            values = [measure.of(lineup, index) for index in range(len(lineup.traces))]
            times_s = [trace.time_s for trace in lineup.traces]
            self._curves[name] = Curves(lineup.labels, times_s, values, name, measure.unit)
        return self._curves[name]

    def until(self, name: str, index: int, time_s: float) -> Array:
        """Return one stone's values from its release to a time after it. There is always at least one."""
        count = max(int(np.searchsorted(self.lineup.traces[index].time_s, time_s + 1e-9, "right")), 1)
        return self.curves(name).values[index][:count]

    def in_words(self, name: str, index: int, time_s: float) -> str:
        """Return one stone's value at a time after its release, with the unit."""
        value = self.until(name, index, time_s)[-1]
        if np.isnan(value):
            return "no swing"
        return f"{round(value, 2) + 0:.2f} {MEASURES[name].unit}".replace(" °", "°")


def thinned(time_s: Array, values: Array, columns: int) -> tuple[Array, Array]:
    """Return about two samples for each column of pixels: the least and the greatest, so no peak is lost."""
    stride = len(values) // columns
    if stride < 3:
        return np.ascontiguousarray(time_s), np.ascontiguousarray(values)
    whole = len(values) // stride * stride
    blocks = values[:whole].reshape(-1, stride)  # argmin and argmax both find a NaN, which keeps the gaps
    starts = np.arange(0, whole, stride)
    kept = np.unique(np.r_[0, starts + blocks.argmin(1), starts + blocks.argmax(1), whole : len(values)])
    return time_s[kept], values[kept]
