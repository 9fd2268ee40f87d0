"""Keeps carried stones apart. Each books its path through the air, round those that were booked before.

A bowl is booked too, for one stone at a time. The hand's clips have a stone only from just above its bowl,
so that the board never depends on the heaps. They leave BOWL_S for each stone's transfer between there and
the heap, which `game/bowl_transfers.py` adds for those who show the bowls.
"""

import math
from collections.abc import Callable
from enum import Enum, auto
from functools import cache, cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import FRAME_S
from goishi.clips.envelope import Envelope
from goishi.core.color import Color
from goishi.equipment.stones import Stone
from goishi.physics.world import HandPath
from goishi_meshes import Shape

STAGGER_S = 0.06  # the least time between two stones' setting off
BOWL_S = 0.4  # how long one stone has a bowl to itself, as it is taken from the heap or put back

_DETOURS_MM = (0.0, 18.0, 36.0)  # how much higher than usual a stone may go
_DELAYS = np.arange(0, 16, 2)  # in frames; a stone would sooner wait this long than go higher
_BOWL_FRAMES = round(BOWL_S / FRAME_S)


class BowlUse(Enum):
    """What a carried stone does at its own colour's bowl."""

    NONE = auto()
    TAKEN_OUT = auto()  # it needs the bowl just before its path starts
    PUT_BACK = auto()  # it needs the bowl just after it is let go


class _Flight:
    """One stone's path, and how long it then keeps still in the air."""

    def __init__(self, shape: Shape, path: HandPath, stay_s: float) -> None:
        self._shape = shape
        self.path = path
        self.frames = len(path) + stay_s / FRAME_S  # until it is let go; infinite if it stays in the air
        self.start = 0  # the world's frame in which it sets off

    @property
    def end(self) -> float:
        return self.start + self.frames

    @cached_property
    def envelope(self) -> Envelope:
        """The room that it takes in each frame. A stone that travels alone never needs this."""
        return Envelope.of(self._shape, self.path)


class Traffic:
    """The paths of the stones that are in the air, or soon will be. They set off in the order of booking."""

    def __init__(self) -> None:
        self._flights: dict[int, _Flight] = {}
        self._next_start = 0
        self._bowl_free_from = dict.fromkeys(Color, -_BOWL_FRAMES)  # a transfer may come before the clip

    def book(
        self,
        stone: Stone,
        path_with_detour: Callable[[float], HandPath],
        now_s: float,
        stay_s: float,
        bowl_use: BowlUse,
    ) -> tuple[float, HandPath]:
        """Return the time at which a stone may set off, and its path, at whose end it stays for `stay_s`.

        `path_with_detour` returns the stone's path when that goes so many millimetres higher than usual.
        """

        @cache
        def flight_with_detour(detour_mm: float) -> _Flight:
            return _Flight(stone.kind.shape, path_with_detour(detour_mm), stay_s)

        color = stone.kind.color
        earliest = max(round(now_s / FRAME_S), self._next_start)
        if bowl_use is BowlUse.TAKEN_OUT:
            earliest = max(earliest, self._bowl_free_from[color] + _BOWL_FRAMES)
        elif bowl_use is BowlUse.PUT_BACK:  # a detour only makes it arrive later
            earliest = max(earliest, self._bowl_free_from[color] - round(flight_with_detour(0.0).frames))
        self._flights = {
            other_id: other
            for other_id, other in self._flights.items()
            if other.end >= earliest and other_id != stone.id
        }

        flight = self._first_clear(flight_with_detour, earliest)
        self._flights[stone.id] = flight
        self._next_start = flight.start + round(STAGGER_S / FRAME_S)
        if bowl_use is BowlUse.TAKEN_OUT:
            self._bowl_free_from[color] = flight.start
        elif bowl_use is BowlUse.PUT_BACK:
            self._bowl_free_from[color] = round(flight.end) + _BOWL_FRAMES
        return flight.start * FRAME_S, flight.path

    def _first_clear(self, flight_with_detour: Callable[[float], _Flight], earliest: int) -> _Flight:
        """Return the flight, with its start set, that meets no other and has the least delay and detour."""
        others = self._flights.values()
        all_still = max(
            (other.start + len(other.path) if math.isinf(other.end) else other.end for other in others),
            default=earliest,
        )
        for first in count(earliest, 2 * len(_DELAYS)):
            for detour_mm in _DETOURS_MM:
                flight = flight_with_detour(detour_mm)
                clear_starts = self._clear_starts(flight, first + _DELAYS, all_still)
                if len(clear_starts):
                    flight.start = int(clear_starts[0])
                    return flight
            if first > all_still:
                break  # only stones that wait close beside its own start or end are left, and they never go
        flight = flight_with_detour(0.0)
        flight.start = first
        return flight

    def _clear_starts(self, flight: _Flight, starts: NDArray[np.int_], all_still: float) -> NDArray[np.int_]:
        """Return those of the starts from which a flight meets no other. None moves after `all_still`."""
        others = [other for other in self._flights.values() if other.end >= starts[0]]
        if not others:
            return starts
        own_frames = np.arange(int(min(flight.frames, max(len(flight.path), all_still - starts[0]))) + 1)
        envelope = flight.envelope.at(own_frames)
        frames = starts[:, None] + own_frames
        meets = np.zeros(frames.shape, dtype=bool)
        for other in others:
            meets |= envelope.meets(other.envelope.at(frames - other.start)) & (frames <= other.end)
        return np.asarray(starts[~meets.any(axis=1)])
