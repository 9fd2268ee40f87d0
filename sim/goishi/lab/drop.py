"""A drop of one stone over a board, and the trial that it gives."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Annotated, Any

from goishi.clips.clip import Impact, Track
from goishi.core.notebook import ShownInNotebooks
from goishi.core.pose import Motion
from goishi.core.quantities import Quantity, require_limits, values_of
from goishi.equipment.stones import Stone, StoneKind, sized_stone
from goishi.equipment.surfaces import KAYA
from goishi.errors import require_between
from goishi.lab import crowd, measures
from goishi.lab.results import RESULTS, Results
from goishi.lab.toss import MOST_SPIN_RAD_S, Toss
from goishi.lab.trace import SAMPLE_S, Trace
from goishi.physics.laws import RUNAWAY_MM
from goishi.physics.release import Release
from goishi.physics.solvers import AUTO, SOLVERS

PATIENCE_S = 60.0
MAX_DURATION_S = 600.0
TOSSED = "a `toss`"


@dataclass(frozen=True)
class Drop:
    """What decides a trial: the kind of stone, its release, what lies round it and how it is simulated.

    `run_drop` simulates it. In a `toss`, the `release` gets the tilt, the direction and the spin that the
    `seed` draws. A value that is out of its limits raises InputError.
    """

    kind: StoneKind = field(default_factory=sized_stone)
    release: Release = field(default_factory=Release)
    duration_s: Annotated[
        float | None,
        Quantity(
            "Run exactly this long.",
            (SAMPLE_S, MAX_DURATION_S),
            usual=f"until at rest, {PATIENCE_S:g} s at most",
            fixed=True,
        ),
    ] = None
    solver: Annotated[
        str, Quantity("Auto is pybullet for an ordinary drop, and otherwise exact.", choices=(AUTO, *SOLVERS))
    ] = AUTO
    neighbours: Annotated[int, Quantity("How many like stones lie round it.", (0, crowd.MAX_NEIGHBOURS))] = 0
    clearance_mm: Annotated[
        float, Quantity("From each neighbour, when all lie flat; below 0 it does not fit.")
    ] = 0.3
    slope_deg: Annotated[
        float, Quantity("The board's lean, downhill towards −y. All else is relative to the board.", (0, 80))
    ] = 0.0
    refinement: int = 1  # divides the solver's step
    size: float | None = None  # the number by which the stone was asked for, which is only reported
    surface: str = KAYA.name  # likewise; the kind's material has its figures
    toss: Annotated[
        bool,
        Quantity(f"Turn it any way at random, and spin it at up to {MOST_SPIN_RAD_S:g} rad/s.", fixed=True),
    ] = False
    seed: Annotated[
        int, Quantity("The same seed gives the same toss.", (0, 2e18), fixed=True, needs=(TOSSED,))
    ] = 0

    def __post_init__(self) -> None:
        require_limits(self)
        if self.toss:
            object.__setattr__(self, "release", Toss.drawn(self.seed).applied_to(self.release))
        # In a ring of n they touch each other at the radius w / (2·sin(π/n)).
        width_mm = self.kind.shape.width_mm
        tightest_mm = round(width_mm / (2 * math.sin(math.pi / max(self.neighbours, 3))) - width_mm, 6)
        require_between("clearance", self.clearance_mm, tightest_mm, 100, "mm")

    @property
    def limit_s(self) -> float:
        """The longest that the trial may run."""
        return self.duration_s or PATIENCE_S

    @cached_property
    def stones(self) -> list[Stone]:
        """The stone as it is let go, and then its neighbours."""
        yaw_rad = Toss.drawn(self.seed).yaw_rad if self.toss else 0.0
        stone = Stone(0, self.kind, self.release.pose(self.kind.shape, yaw_rad=yaw_rad))
        if not self.neighbours:
            return [stone]
        neighbours = crowd.ring(stone, self.neighbours, self.clearance_mm)
        return [crowd.clear_of(stone, neighbours), *neighbours]

    @cached_property
    def motion(self) -> Motion:
        """The stone's velocity and angular velocity as it is let go."""
        return self.release.motion(self.kind.shape)

    def describe(self) -> dict[str, Any]:
        """Return the drop's inputs by keyword, with the values that its defaults stand for."""
        stone, material, is_lossless = _describe_kind(self.kind)
        return {
            "size": self.size,
            **stone,
            "surface": self.surface,
            **material,
            **values_of(self.release),
            **self.motion._asdict(),
            **values_of(self),
            "seed": self.seed if self.toss else None,
            "lossless": is_lossless,
        }

    def with_release(self, release: Release) -> "Drop":
        """Return the same drop with another release. Unlike `replace`, this does not check the rest again."""
        drop = object.__new__(Drop)
        vars(drop).update({name: getattr(self, name) for name in self.__dataclass_fields__}, release=release)
        return drop


@lru_cache(maxsize=256)  # a sweep's trials share a few kinds
def _describe_kind(kind: StoneKind) -> tuple[dict[str, object], dict[str, object], bool]:
    """Return a kind's own inputs by keyword, its material's, and whether that material is lossless."""
    material = {name: value for name, value in vars(kind.material).items() if name not in ("name", "finish")}
    return kind.describe(), material, kind.material == kind.material.lossless()


@dataclass(frozen=True, eq=False, repr=False)
class Trial(ShownInNotebooks):
    """A drop that has been simulated.

    Each result and each input is an attribute, under its name in `goishi drop --json`: `trial.wobble_hz`,
    `trial.gap_mm`. `measured` holds the results as one typed object, and `trace` the motion.
    """

    drop: Drop
    trace: Trace
    solver: str  # the one that ran
    impacts: tuple[Impact, ...]
    stop_time_s: float | None  # from when the stone is at rest, if everything ended at rest
    neighbour_traces: tuple[Trace, ...] = ()

    @property
    def neighbour_stones(self) -> tuple[Stone, ...]:
        """The neighbours, where they ended."""
        traces = enumerate(self.neighbour_traces, 1)
        return tuple(Stone(stone_id, trace.kind, trace.state(-1)[0]) for stone_id, trace in traces)

    @property
    def settled(self) -> bool:
        """Whether everything ended at rest."""
        return self.stop_time_s is not None

    @property
    def _unrest(self) -> str:
        """Why the trial did not settle, in words."""
        ran_away = self.drop.slope_deg and self.trace.position_mm[-1, 1] < -RUNAWAY_MM
        return f"{RUNAWAY_MM:g} mm downhill" if ran_away else "still moving"

    def track(self, stone_id: int = 0, start_s: float = 0.0) -> Track:
        """Return the stone's motion, as part of a clip in which it has this id and starts at this time."""
        frames = self.trace.rows[:, 1:8]
        frame_s = float(self.trace.time_s[1])
        return Track(stone_id, self.drop.kind, start_s, frames, frame_s=frame_s, surface=self.drop.surface)

    def tracks(self, first_id: int = 0, start_s: float = 0.0) -> tuple[Track, ...]:
        """Return the stone's `track`, and then its neighbours', whose ids count on from the first."""
        own = self.track(first_id, start_s)
        traces = enumerate(self.neighbour_traces, first_id + 1)
        return own, *(replace(own, stone_id=each, frames=trace.rows[:, 1:8]) for each, trace in traces)

    @cached_property
    def measured(self) -> Results:
        """The results that are read off the motion."""
        trace = self.trace
        settled = self.settled
        neighbours = self.neighbour_stones
        x_mm, y_mm, z_mm = trace.position_mm[-1].tolist() if settled else (None, None, None)
        shifts_mm = (
            math.dist(before.pose.position_mm[:2], after.pose.position_mm[:2])
            for before, after in zip(self.drop.stones[1:], neighbours, strict=True)
        )
        return Results(
            settled=settled,
            reason=None if settled else f"{self._unrest} after {trace.time_s[-1]:g} s",
            settle_time_s=measures.settle_time_s(trace) if settled else None,
            stop_time_s=self.stop_time_s,
            face=measures.face(trace) if settled else None,
            rest_tilt_deg=trace.tilt_deg_at(-1) if settled else None,
            rest_height_mm=z_mm,
            rest_x_mm=x_mm,
            rest_y_mm=y_mm,
            wobble_hz=measures.wobble_hz(trace),
            bounces=sum(impact.rebounds and not impact.stone_id for impact in self.impacts),
            drift_mm=measures.drift_mm(trace),
            peak_tilt_deg=measures.peak_tilt_deg(trace),
            simulated_s=round(float(trace.time_s[-1]), 9),
            solver=self.solver,
            neighbour_shift_mm=max(shifts_mm, default=None),
            neighbour_tilt_deg=max((stone.pose.tilt_deg for stone in neighbours), default=None),
        )

    def results(self) -> dict[str, Any]:
        """Return the results by name, as `goishi drop` prints them. One that does not exist is None.

        Only a trial that did not settle has a `reason`, and only one with neighbours has results about them.
        """
        return {
            name: value
            for name, value in values_of(self.measured).items()
            if value is not RESULTS[name].default
        }

    def describe(self) -> dict[str, Any]:
        """Return the results and then the inputs, as `goishi drop --json` prints them."""
        return self.results() | self.drop.describe() | {"solver": self.solver}

    def __getattr__(self, name: str) -> Any:
        if name in RESULTS:
            return getattr(self.measured, name)
        # While it is being unpickled it has no drop yet.
        if "drop" in vars(self) and name in (inputs := self.drop.describe()):
            return inputs[name]
        raise AttributeError(f"a Trial has no attribute {name!r}", name=name, obj=self)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *RESULTS, *self.drop.describe()})

    def __repr__(self) -> str:
        results = self.measured
        outcome = results.reason or f"settled in {results.settle_time_s:.2f} s"
        wobble = f", wobbled at {results.wobble_hz:.1f} Hz" if results.wobble_hz else ""
        face = f", face {results.face}" if self.drop.toss and results.face else ""
        return f"<Trial on {self.solver}: {outcome}{face}{wobble}, drifted {results.drift_mm:.2f} mm>"
