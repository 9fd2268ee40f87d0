"""Drops side by side on a real board, as one clip to watch."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, repeat

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import Clip
from goishi.core.pose import Pose, Vector
from goishi.equipment.equipment import Equipment, matching_board
from goishi.equipment.goban import Goban
from goishi.equipment.stones import Stone, StoneKind
from goishi.errors import InputError
from goishi.graphics.camera import Camera, Size, close_up
from goishi.graphics.plot import Curves, Plot
from goishi.lab.drop import Drop, Trial
from goishi.lab.real_board import on_real_board
from goishi.lab.solvers import run_drop
from goishi.lab.trace import Trace

POISED_S = 0.4  # the stones are shown held for this long first
_SPACING_WIDTHS = 1.25


class Row:
    """Where drops stand side by side on a board, and the camera that sees them. Nothing is simulated.

    By default the board is the one for the first stone, and the row runs along that stone's lean, so that one
    camera sees them all rock from the side. Raises InputError if they do not fit on the board.
    """

    def __init__(
        self, drops: Sequence[Drop], equipment: Equipment | None = None, direction_deg: float | None = None
    ) -> None:
        rings = (2 + 2 * drop.clearance_mm / drop.kind.shape.width_mm for drop in drops if drop.neighbours)
        widths = _SPACING_WIDTHS + max(rings, default=0)
        usual, self._pitch_mm, along_mm = row_of([drop.kind for drop in drops], widths)
        self.drops = drops
        self.equipment = equipment or usual
        self.labels = _telling_apart(drops)
        self.direction_deg = drops[0].release.direction_deg if direction_deg is None else direction_deg
        east, north = _heading(self.direction_deg)
        self.places_mm = [(along * east, along * north) for along in along_mm]
        self.first_ids = list(accumulate((len(drop.stones) for drop in drops[:-1]), initial=0))
        self.poised = [
            Stone(first + stone.id, stone.kind, Pose((*place, 0.0)).carrying(stone.pose))
            for first, place, drop in zip(self.first_ids, self.places_mm, drops, strict=True)
            for stone in drop.stones
        ]

    def _focus_mm(self, stones: Sequence[Stone]) -> Vector:
        """The point that the camera looks at. It stays put while the stones only rock."""
        x, y, z = np.mean([stone.pose.position_mm for stone in stones], axis=0).tolist()
        stride_mm = self._pitch_mm / 2
        level_mm = stones[0].kind.shape.height_mm / 2 + min(z, 0)
        return stride_mm * round(x / stride_mm), stride_mm * round(y / stride_mm), level_mm

    def camera(self, stones: Sequence[Stone], size: Size) -> Camera:
        """A close, low camera that sees the stones rock from the side."""
        gap_mm = min(max(drop.release.gap_mm for drop in self.drops), 100)
        # Among neighbours it looks down more, to see over them.
        pitches, pitch_deg = (2.1, 13.0) if len(stones) == len(self.drops) else (1.5, 35.0)
        span_mm = max(
            self._pitch_mm * max(1.12 * len(self.drops), len(self.drops) + 0.5, pitches), 3.0 * gap_mm
        )
        x, y, z = self._focus_mm(stones)
        camera = close_up((x, y, z + 0.45 * gap_mm), span_mm, size, pitch_deg=pitch_deg)
        camera = replace(camera, slope_deg=self.drops[0].slope_deg)
        return camera.orbited((72.0 if len(stones) == 1 else 86.0) - self.direction_deg, 0.0)


class Lineup(Row):
    """A row of drops with their trials, clip and plot. Each is simulated alone."""

    def __init__(
        self,
        wobbles: Sequence[Drop | Trial],
        labels: Sequence[str] | None = None,
        equipment: Equipment | None = None,
        direction_deg: float | None = None,
    ) -> None:
        drops = [each.drop if isinstance(each, Trial) else each for each in wobbles]
        if labels is not None and len(labels) != len(drops):
            raise InputError(f"`labels` must be a list of {len(drops)}, one for each stone")
        super().__init__(drops, equipment, direction_deg)
        self.labels = list(labels or self.labels)
        self.trials = [each if isinstance(each, Trial) else run_drop(each) for each in wobbles]
        shown, self.fall_off = zip(
            *map(on_real_board, self.trials, repeat(self.equipment), self.places_mm), strict=True
        )
        numbered = list(zip(self.first_ids, shown, strict=True))
        tracks = tuple(track for first, trial in numbered for track in trial.tracks(first, POISED_S))
        impacts = [
            impact._replace(time_s=impact.time_s + POISED_S, stone_id=first + impact.stone_id)
            for first, trial in numbered
            for impact in trial.impacts
        ]
        self.clip = Clip(max(track.end_s for track in tracks), tracks, tuple(sorted(impacts)))
        self.traces: list[Trace] = [trial.trace for trial in shown]  # on the real board
        self.curves = Curves(
            self.labels, [trace.time_s for trace in self.traces], [*map(_signed_tilt_deg, shown)]
        )

    def plot(self, time_s: float) -> Plot:
        """The plot of the tilts against time, as it stands at this moment of the clip."""
        return Plot(self.curves, min(time_s, self.clip.duration_s) - POISED_S, time_s >= self.clip.duration_s)


def row_of(kinds: Sequence[StoneKind], spacing_widths: float) -> tuple[Equipment, float, list[float]]:
    """Return the equipment for a row of stones, their pitch in mm, and each one's offset from the middle.

    Raises InputError if they do not fit on the board.
    """
    equipment = Equipment(matching_board(Goban(), kinds[0]))
    pitch_mm = spacing_widths * max(kind.shape.width_mm for kind in kinds)
    count = len(kinds)
    if pitch_mm * count > 2 * equipment.goban.half_outline_mm[0]:
        raise InputError(f"{count} stones of that width do not fit side by side on the board")
    return equipment, pitch_mm, [pitch_mm * (index - (count - 1) / 2) for index in range(count)]


def _telling_apart(drops: Sequence[Drop]) -> list[str]:
    """Return a short label for each drop, made of just enough of its inputs to tell them apart."""
    inputs = [drop.describe() for drop in drops]
    labels = [""] * len(drops)
    for name in inputs[0]:
        longer = [f"{label} {_words(name, each[name])}" for label, each in zip(labels, inputs, strict=True)]
        if len(set(longer)) > len(set(labels)):
            labels = longer
    return [
        label.strip() or _words("size", each["size"]) or f"{each['width_mm']:g} x {each['height_mm']:g}"
        for label, each in zip(labels, inputs, strict=True)
    ]


def _words(name: str, value: object) -> str:
    """Return an input as a label gives it: `size 33`, `tilt 10` or `black`."""
    if value is None or isinstance(value, str):
        return value or ""
    return f"{name.partition('_')[0]} {format(value, 'g' if isinstance(value, float) else '')}"


def _heading(direction_deg: float) -> tuple[float, float]:
    """The unit vector of a direction, clockwise from +y."""
    return math.sin(math.radians(direction_deg)), math.cos(math.radians(direction_deg))


def _signed_tilt_deg(trial: Trial) -> NDArray[np.float64]:
    """Return a trial's tilts, with a sign if the stone rocks in the plane in which it first leaned."""
    trace = trial.trace
    east, north = _heading(trial.drop.release.direction_deg)
    along = trace.axis[:, :2] @ (east, north)
    across = trace.axis[:, :2] @ (north, -east)
    if np.abs(across).max() > 1e-3 or trace.tilt_deg.max() > 80:
        return trace.tilt_deg
    return np.copysign(trace.tilt_deg, along)
