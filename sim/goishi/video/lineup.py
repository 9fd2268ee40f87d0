"""Drops side by side on a real board, as one clip to watch."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, combinations, product, repeat

import numpy as np
from numpy.typing import NDArray

from goishi.appearance.props import coverings
from goishi.clips.clip import Clip
from goishi.core.pose import Place, Pose, Vector
from goishi.equipment.equipment import Equipment, matching_board
from goishi.equipment.goban import Goban
from goishi.equipment.stones import Stone, StoneKind
from goishi.errors import InputError
from goishi.graphics.camera import Aim, Camera, Size, Viewpoint, close_up
from goishi.graphics.plot import Curves, Plot
from goishi.lab.drop import Drop, Trial
from goishi.lab.real_board import on_real_board
from goishi.lab.solvers import run_drop
from goishi.lab.trace import Trace
from goishi.physics.laws import RUNAWAY_MM
from goishi.video.cameras import points_on

POISED_S = 0.4  # the stones are shown held for this long first
_SPACING_WIDTHS = 1.25
_MOST_ZOOM_FOR_ONE = 1.6  # a lone stone that would need a wider view than this is followed instead
_WIDE_PITCH_DEG = 30.0  # from here, stones that have run apart do not hide each other
_PATH_POINTS = 300
_SPREADS = (1.0, 1.3, 1.7, 2.2, 3.0, 4.0, 6.0)  # by which a row's pitch may be multiplied
_SPREAD_SHARE = 0.6  # of the board's width, beyond which a row is not spread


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
        self.first_ids = list(accumulate((len(drop.stones) for drop in drops[:-1]), initial=0))
        self._stand_at([(along * east, along * north) for along in along_mm])

    def _stand_at(self, places_mm: list[Place]) -> None:
        drops = self.drops
        self.places_mm = places_mm
        self.coverings = coverings(self.equipment.goban, [drop.surface for drop in drops], places_mm)
        self.poised = [
            Stone(first + stone.id, stone.kind, Pose((*place, 0.0)).carrying(stone.pose))
            for first, place, drop in zip(self.first_ids, places_mm, drops, strict=True)
            for stone in drop.stones
        ]

    def _focus_mm(self, stones: Sequence[Stone]) -> Vector:
        """The point that the camera looks at. It stays put while the stones only rock."""
        x, y, z = np.mean([stone.pose.position_mm for stone in stones], axis=0).tolist()
        stride_mm = self._pitch_mm / 2
        level_mm = stones[0].kind.shape.height_mm / 2 + min(z, 0)
        return stride_mm * round(x / stride_mm), stride_mm * round(y / stride_mm), level_mm

    def close_camera(self, stones: Sequence[Stone], size: Size) -> Camera:
        """A close, low camera that sees the stones rock from the side."""
        gap_mm = min(max(drop.release.gap_mm for drop in self.drops), 100)
        # Among neighbours it looks down more, to see over them.
        pitches, pitch_deg = (2.1, 13.0) if len(stones) == len(self.drops) else (1.5, 35.0)
        row_pitches = 1 + math.dist(self.places_mm[0], self.places_mm[-1]) / self._pitch_mm
        span_mm = max(self._pitch_mm * max(1.12 * row_pitches, row_pitches + 0.5, pitches), 3.0 * gap_mm)
        x, y, z = self._focus_mm(stones)
        camera = close_up((x, y, z + 0.45 * gap_mm), span_mm, size, pitch_deg=pitch_deg)
        camera = replace(camera, slope_deg=self.drops[0].slope_deg)
        return camera.orbited((72.0 if len(stones) == 1 else 86.0) - self.direction_deg, 0.0)


class Lineup(Row):
    """A row of drops with their trials, clip and plot. Each is simulated alone.

    Stones that would pass through each other are stood further apart, if the board has room for that.
    """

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
        apart_mm = _kept_apart(self.trials, self.places_mm, self.equipment)
        self.may_meet = apart_mm is None
        self._stand_at(apart_mm or self.places_mm)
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
        self.ran_away = [bool(trace.position_mm[-1, 1] < -RUNAWAY_MM) for trace in self.traces]  # downhill
        self._still_cameras: dict[Size, Camera | None] = {}

    @cached_property
    def curves(self) -> Curves:
        """The tilts against time. They have a sign if every stone rocks in the plane of its first lean."""
        times_s = [trace.time_s for trace in self.traces]
        pairs = list(zip(self.traces, self.drops, strict=True))
        if all(_rocks_in_a_plane(*pair) for pair in pairs):
            return Curves(self.labels, times_s, [signed_tilt_deg(*pair) for pair in pairs], "Signed tilt")
        return Curves(self.labels, times_s, [trace.tilt_deg for trace in self.traces])

    def plot(self, time_s: float) -> Plot:
        """The plot of the tilts against time, as it stands at this moment of the clip."""
        return Plot(self.curves, min(time_s, self.clip.duration_s) - POISED_S, time_s >= self.clip.duration_s)

    def camera(self, stones: Sequence[Stone], size: Size) -> Camera:
        """Return a camera that keeps still and sees all that happens, or else follows a lone stone.

        A stone that runs away down a slope is seen as far as the board's edge.
        """
        if size not in self._still_cameras:
            self._still_cameras[size] = self._still_camera(size)
        return self._still_cameras[size] or self.close_camera(stones, size)

    def subject_mm(self, size: Size) -> NDArray[np.float64]:
        """Return (n, 3) points that a film must show: the stones' whole ways, or a followed one's fall."""
        if self._still_camera(size):
            return np.vstack([self._swept_points_mm, points_on(self.poised)])
        stone = self.poised[0]
        ends_mm = [stone.pose.position_mm, stone.kind.lying_at(*stone.pose.position_mm[:2]).position_mm]
        corners = np.array(list(product((-0.5, 0.5), repeat=3)))
        return np.vstack([end_mm + stone.kind.shape.width_mm * corners for end_mm in ends_mm])

    def _still_camera(self, size: Size) -> Camera | None:
        close = self.close_camera(self.poised, size)
        points_mm = self._swept_points_mm
        pixels = close.project(points_mm, size)
        if ((pixels > 0) & (pixels < size)).all():
            return close
        x, y, z = ((points_mm.min(axis=0) + points_mm.max(axis=0)) / 2).tolist()

        def holding_all(pitch_deg: float) -> Camera:
            viewpoint = Viewpoint(close.yaw_deg, pitch_deg)
            return viewpoint.camera((x, y, z), points_mm, size, Aim(None, close.field_deg), close.slope_deg)

        wider = holding_all(close.pitch_deg)
        if wider.distance_mm < _MOST_ZOOM_FOR_ONE * close.distance_mm:
            return replace(wider, distance_mm=max(wider.distance_mm, close.distance_mm))
        if len(self.drops) == 1 and not self.ran_away[0]:
            return None
        return holding_all(max(close.pitch_deg, _WIDE_PITCH_DEG))

    @cached_property
    def _swept_points_mm(self) -> NDArray[np.float64]:
        """(n, 3) points round the dropped stones, all along their ways."""
        points_mm = []
        for trace, ran_away in zip(self.traces, self.ran_away, strict=True):
            way_mm = trace.position_mm[:: math.ceil(len(trace.rows) / _PATH_POINTS)]
            if ran_away:
                way_mm = way_mm[(np.abs(way_mm[:, :2]) < self.equipment.goban.half_outline_mm).all(axis=1)]
            reach_mm = np.vstack([np.eye(3), -np.eye(3)]) * trace.kind.shape.width_mm / 2
            points_mm.append((way_mm[:, None] + reach_mm).reshape(-1, 3))
        return np.vstack(points_mm)


def _kept_apart(trials: Sequence[Trial], places_mm: list[Place], equipment: Equipment) -> list[Place] | None:
    """Return a row's places, spread just enough that its stones never meet, or None if there is no room."""
    samples = np.arange(0, max(len(trial.trace.rows) for trial in trials), 5)
    ways_mm = [trial.trace.position_mm.take(samples, axis=0, mode="clip") for trial in trials]
    radii_mm = [trial.drop.kind.shape.width_mm / 2 for trial in trials]

    def stay_apart(first: int, second: int, spread: float) -> bool:
        offset_mm = spread * np.subtract((*places_mm[first], 0), (*places_mm[second], 0))
        distances_mm = np.linalg.norm(ways_mm[first] - ways_mm[second] + offset_mm, axis=1)
        return bool(distances_mm.min() >= radii_mm[first] + radii_mm[second])

    room_mm = _SPREAD_SHARE * min(equipment.goban.half_outline_mm)
    for spread in _SPREADS:
        if spread > 1 and spread * math.hypot(*places_mm[0]) > room_mm:
            break
        if all(stay_apart(*pair, spread) for pair in combinations(range(len(trials)), 2)):
            return [(spread * x, spread * y) for x, y in places_mm]
    return None


def without_runaways(stones: Sequence[Stone]) -> list[Stone]:
    """Return the stones but those that have run so far downhill that their simulation ended in mid-motion."""
    return [stone for stone in stones if stone.pose.position_mm[1] >= -RUNAWAY_MM]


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
    # A toss is known by its seed, and not by the tilt that it drew.
    inputs = [drop.describe() | ({"tilt_deg": f"toss {drop.seed}"} if drop.toss else {}) for drop in drops]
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
    title = " ".join(name.split("_")[: 2 if name.startswith("stone_") else 1])
    return f"{title} {format(value, 'g' if isinstance(value, float) else '')}"


def _heading(direction_deg: float) -> tuple[float, float]:
    """The unit vector of a direction, clockwise from +y."""
    return math.sin(math.radians(direction_deg)), math.cos(math.radians(direction_deg))


def signed_tilt_deg(trace: Trace, drop: Drop) -> NDArray[np.float64]:
    """Return a stone's tilts as seen from the side. They are positive towards its first lean."""
    along = trace.axis[:, :2] @ _heading(drop.release.direction_deg)
    tilts_deg: NDArray[np.float64] = np.degrees(np.arctan2(along, np.abs(trace.axis_z)))
    return tilts_deg


def _rocks_in_a_plane(trace: Trace, drop: Drop) -> bool:
    across = trace.axis[:, :2] @ _heading(drop.release.direction_deg + 90)
    return bool(np.abs(across).max() <= 1e-3 and trace.tilt_deg.max() <= 80)
