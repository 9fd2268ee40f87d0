"""What is drawn over the bench's picture: the contact's track, the centre of mass, the axis, and words."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from goishi.equipment.stones import Stone
from goishi.graphics.camera import Camera, Offset
from goishi.graphics.plot import INK, curve_colour, runs
from goishi.lab.trace import Array, Trace
from goishi.video.lineup import Lineup, Row, without_runaways
from goishi.viewer.bench.pens import Pen
from goishi.viewer.theme import Colour

GUIDES = {  # by their settings: the name in the panel, the name in the menu, and the key
    "contact_track": ("Track", "The contact point's track", "T"),
    "centre_of_mass": ("Centre", "The centre of mass", "G"),
    "axis": ("Axis", "The axis", "A"),
}

_TRACK, _AXIS, _DARK = (200, 30, 40), (20, 100, 220), (20, 18, 14)
_TOUCHING_MM = 0.02
_STRIDE, _TRACK_SAMPLES = 4, 8000  # a track has every fourth sample of the last 8 s
_AXIS_WIDTHS = 0.45  # each way from the centre
_STEADYING_SAMPLES = 120  # a name follows its stone's mean place over about two swings, and so does not shake
_NAME_LINES = 2  # under the stones, and as many over them
_LINE_EMS = 1.6


class _Patch(NamedTuple):
    """A rectangle of the picture, by its middle and its size in pixels."""

    x: float
    y: float
    width: float
    height: float

    def overlaps(self, other: "_Patch") -> bool:
        is_level = abs(self.y - other.y) < (self.height + other.height) / 2
        return is_level and abs(self.x - other.x) < (self.width + other.width) / 2


class Guides:
    """Draws with a pen over what a camera sees. Nothing hides a guide."""

    def __init__(self, pen: Pen, camera: Camera) -> None:
        self._pen = pen
        self._camera = camera

    def draw(self, row: Row, stones: Sequence[Stone], time_s: float, shown: Collection[str]) -> None:
        """Draw those of GUIDES that are `shown` and any names, for a row's stones at a time of their trials.

        A row that is no Lineup has not been simulated, and so has no tracks.
        """
        traces = row.traces if isinstance(row, Lineup) else []
        by_id = {stone.id: stone for stone in without_runaways(stones)}
        dropped = {index: by_id[first] for index, first in enumerate(row.first_ids) if first in by_id}
        for trace in traces if "contact_track" in shown else ():
            self._track(trace, time_s)
        for stone in dropped.values():
            if "axis" in shown:
                self._axis(stone)
            if "centre_of_mass" in shown:
                self._centre(stone)
        if len(row.drops) > 1:
            outlines = {
                index: self._outline(stone, _steady_place_mm(traces[index], time_s) if traces else None)
                for index, stone in dropped.items()
            }
            self._names(row.labels, outlines)
        if isinstance(row, Lineup):
            self._tell_of_runaways(row, dropped)

    def caption(self, words: str) -> None:
        """Write words at the top of the picture."""
        self._plate(self._pen.size[0] / 2, self._pen.em, words, INK)

    def _track(self, trace: Trace, time_s: float) -> None:
        """The points at which a stone had lately touched the board, at this time of its trial."""
        pen = self._pen
        count = _samples_until(trace, time_s)
        samples = np.r_[max(count - _TRACK_SAMPLES, 0) // _STRIDE * _STRIDE : count - 1 : _STRIDE, count - 1]
        touching = np.abs(trace.gap_mm[samples]) < _TOUCHING_MM
        pixels = self._pixels(trace.lowest_mm[samples])
        for first, end in runs(touching):
            pen.disc(pixels[first], 0.12 * pen.em, _TRACK)
            pen.line(pixels[first:end], _TRACK, 0.11 * pen.em)
        if touching[-1]:
            pen.disc(pixels[-1], 0.3 * pen.em, _TRACK)

    def _axis(self, stone: Stone) -> None:
        pen = self._pen
        reach_mm = np.multiply(stone.pose.axis, _AXIS_WIDTHS * stone.kind.shape.width_mm)
        tail, head = self._pixels([stone.pose.position_mm - reach_mm, stone.pose.position_mm + reach_mm])
        pen.line([tail, head], _AXIS, 0.14 * pen.em)
        pen.disc(head, 0.22 * pen.em, _AXIS)

    def _centre(self, stone: Stone) -> None:
        """The engineers' sign for a centre of mass: a circle with two dark quarters."""
        pen = self._pen
        (middle,) = self._pixels([stone.pose.position_mm])
        pen.disc(middle, 0.49 * pen.em, _DARK)
        for start_deg in (90, 270):
            pen.disc(middle, 0.41 * pen.em, INK, (start_deg, start_deg + 90))

    def _outline(self, stone: Stone, place_mm: Array | None) -> _Patch:
        """Return the patch of the picture that a stone takes, at this place or else at its own."""
        centre_mm = np.array(stone.pose.position_mm) if place_mm is None else place_mm
        edge_mm = centre_mm + self._camera.basis[0] * stone.kind.shape.width_mm
        (x, y), (edge_x, _) = self._pixels([centre_mm, edge_mm])
        return _Patch(x, y, edge_x - x, 0.7 * (edge_x - x))

    def _names(self, labels: Sequence[str], outlines: dict[int, _Patch]) -> None:
        """Write each stone's name under or over it, clear of other names and, if it can be, of stones."""
        pen = self._pen
        line = _LINE_EMS * pen.em
        written: list[_Patch] = []
        for index, stone in outlines.items():
            width = pen.width_of(labels[index]) + pen.em
            spots = [
                _Patch(
                    stone.x, stone.y + side * (0.7 * stone.height + (lines + 0.6) * line), width, 0.95 * line
                )
                for lines in range(_NAME_LINES)
                for side in (1, -1)
            ]
            in_picture = [spot for spot in spots if line / 2 < spot.y < pen.size[1] - line / 2]
            free = [spot for spot in in_picture if not any(map(spot.overlaps, written))]
            if free:
                spot = min(free, key=lambda spot: any(map(spot.overlaps, outlines.values())))
                written.append(spot)
                self._plate(spot.x, spot.y - pen.em / 2, labels[index], curve_colour(index, len(labels)))

    def _tell_of_runaways(self, lineup: Lineup, dropped: dict[int, Stone]) -> None:
        """Say so at the foot of the picture, once a stone that will run away has left the board."""
        edge_mm = -lineup.equipment.goban.half_outline_mm[1]
        gone = [
            label
            for index, label in enumerate(lineup.labels)
            if lineup.ran_away[index]
            and (index not in dropped or dropped[index].pose.position_mm[1] < edge_mm)
        ]
        if gone:
            who = (
                "The stone"
                if len(lineup.drops) == 1
                else gone[0]
                if len(gone) == 1
                else f"{len(gone)} stones"
            )
            width, height = self._pen.size
            self._plate(width / 2, height - 2 * self._pen.em, f"{who} ran away down the slope", INK)

    def _plate(self, middle: float, top: float, words: str, colour: Colour) -> None:
        pen = self._pen
        width = pen.width_of(words)
        left = round(middle - width / 2)
        top = round(top)
        edge = 0.4 * pen.em
        pen.box((left - edge, top - edge / 2), (left + width + edge, top + pen.em + edge / 2), _DARK, 0.75)
        pen.text((left, top), words, colour)

    def _pixels(self, points_mm: ArrayLike) -> list[Offset]:
        width, height = self._pen.size
        # A point behind the camera lands so far off that a line to it would be slow to draw.
        pixels = np.clip(self._camera.project(points_mm, (width, height)), -4 * width, 5 * width)
        return [(x, height - y) for x, y in pixels.tolist()]


def _samples_until(trace: Trace, time_s: float) -> int:
    return max(int(np.searchsorted(trace.time_s, time_s, "right")), 1)


def _steady_place_mm(trace: Trace, time_s: float) -> Array:
    now = _samples_until(trace, time_s) - 1
    reach = min(_STEADYING_SAMPLES, now, len(trace.rows) - 1 - now)
    place_mm: Array = trace.position_mm[now - reach : now + reach + 1].mean(axis=0)
    return place_mm
