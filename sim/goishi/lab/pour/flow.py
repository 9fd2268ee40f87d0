"""The rate and the fall of a metered stream, and how its stones must enter to have both.

The stream has a grid of lanes, and a stone enters a lane once the one before has fallen clear. Stones that
are let go from rest clear it slowly. So for a higher rate they enter lower down, with the speed that they
would have gained, as from a hopper. They land at the same speed either way.
"""

import math
from typing import NamedTuple

from goishi.core.pose import GRAVITY_MM_S2
from goishi.errors import InputError

PITCH_IN_WIDTHS = 1.1  # between two stones of a stream, across it and along it
USUAL_FALL_MM = 40.0
MAX_FALL_MM = 1000.0
LEAST_LANES = 2  # across a stream that no box bounds

Sides = tuple[float, float]


class Flow(NamedTuple):
    """How a metered stream runs."""

    rate: float  # stones a second
    fall_mm: float  # from a stone's lowest point, were it at rest, to the top of the pile
    sides_mm: Sides  # of the stream's cross-section
    entry_mm_s: float


def open_sides_mm(lanes: int, pitch_mm: float) -> Sides:
    """Return the cross-section of a stream that has so many lanes each way, and no box round it."""
    side_mm = (lanes + 0.5) * pitch_mm
    return side_mm, side_mm


def lanes_across(sides_mm: Sides, pitch_mm: float) -> tuple[int, int]:
    """Return how many lanes fit along each side of a stream's cross-section."""
    return int(sides_mm[0] / pitch_mm + 1e-9), int(sides_mm[1] / pitch_mm + 1e-9)


def metered_flow(rate: float | None, fall_mm: float | None, pitch_mm: float, sides_mm: Sides | None) -> Flow:
    """Return the flow of a stream of this cross-section or, with none, of one as wide as its rate needs.

    With no rate, the stones are let go from rest as fast as they clear. With no fall, it is the usual one, or
    as much more as the rate needs. Raises InputError if so many stones cannot pass with that fall.
    """
    wanted_mm = USUAL_FALL_MM if fall_mm is None else fall_mm
    if sides_mm is None:
        needed = math.sqrt((rate or 0) / _lane_rate(wanted_mm, pitch_mm))
        sides_mm = open_sides_mm(max(math.ceil(needed), LEAST_LANES), pitch_mm)
    lanes = math.prod(lanes_across(sides_mm, pitch_mm))
    if rate is None:
        rate = float(math.floor(lanes * _lane_rate(0.0, pitch_mm)))

    most_mm = MAX_FALL_MM if fall_mm is None else fall_mm
    most_rate = lanes * _lane_rate(most_mm, pitch_mm)
    if rate > most_rate:
        raise InputError(
            f"`rate` can be at most {math.floor(most_rate)} here: "
            f"no more stones a second can pass with a fall of {most_mm:g} mm"
        )
    period_s = lanes / rate
    entry_mm_s = max(pitch_mm / period_s - GRAVITY_MM_S2 * period_s / 2, 0.0)
    if fall_mm is None:
        fall_mm = max(wanted_mm, float(math.ceil(entry_mm_s**2 / (2 * GRAVITY_MM_S2))))
    return Flow(rate, fall_mm, sides_mm, entry_mm_s)


def _lane_rate(fall_mm: float, pitch_mm: float) -> float:
    """Return how many stones a second one lane can pass, if they enter with the speed of this fall."""
    entry_mm_s = math.sqrt(2 * GRAVITY_MM_S2 * fall_mm)
    clear_mm_s = math.sqrt(2 * GRAVITY_MM_S2 * (fall_mm + pitch_mm))
    return (entry_mm_s + clear_mm_s) / (2 * pitch_mm)
