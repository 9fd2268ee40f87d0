"""One trial: one stone, let go over a board."""

from dataclasses import dataclass, field

import numpy as np

from goishi.errors import require_between
from goishi.experiments import measures
from goishi.experiments.trace import SAMPLE_S, Trace
from goishi.model.clip import Impact
from goishi.model.stones import Stone, StoneKind, sized_stone
from goishi.physics.release import Release
from goishi.physics.scenery import EndlessBoard
from goishi.physics.world import World

PATIENCE_S = 60.0
MAX_DURATION_S = 600.0


@dataclass(frozen=True)
class Drop:
    kind: StoneKind = field(default_factory=sized_stone)
    release: Release = field(default_factory=Release)
    duration_s: float | None = None  # by default until at rest, or for PATIENCE_S at most
    place_mm: tuple[float, float] = (0.0, 0.0)

    def __post_init__(self) -> None:
        if self.duration_s is not None:
            require_between("duration", self.duration_s, SAMPLE_S, MAX_DURATION_S, "s")

    @property
    def limit_s(self) -> float:
        return self.duration_s or PATIENCE_S

    @property
    def stone(self) -> Stone:
        """As it is let go."""
        return Stone(0, self.kind, self.release.pose(self.kind.shape, *self.place_mm))


@dataclass(frozen=True, eq=False)
class Trial:
    drop: Drop
    trace: Trace
    impacts: tuple[Impact, ...]
    settled: bool

    def results(self) -> dict[str, bool | float | str | None]:
        """The resting figures are None for a stone that never came to rest."""
        trace, settled = self.trace, self.settled
        return {
            "settled": settled,
            **({} if settled else {"reason": f"still moving after {trace.time_s[-1]:g} s"}),
            "settle_time_s": measures.settle_time_s(trace) if settled else None,
            "wobble_hz": measures.wobble_hz(trace),
            "bounces": sum(impact.rebounds for impact in self.impacts),
            "drift_mm": measures.drift_mm(trace),
            "rest_tilt_deg": float(trace.tilt_deg[-1]) if settled else None,
            "rest_height_mm": float(trace.position_mm[-1, 2]) if settled else None,
            "simulated_s": float(trace.time_s[-1]),
        }


def run_drop(drop: Drop, scenery: EndlessBoard | None = None) -> Trial:
    """On an endless board, unless other scenery is given."""
    samples = round(drop.limit_s / SAMPLE_S + 0.499)
    interval_s = drop.limit_s / samples
    with World(scenery=scenery) as world:
        body = world.add(drop.stone, drop.release.motion(drop.kind.shape))
        blocks, taken = [body.state], 0
        while taken < samples and not (body.at_rest and drop.duration_s is None):
            blocks.append(world.watch(body, interval_s, samples - taken))
            taken += len(blocks[-1])
        rows = np.column_stack([(np.arange(taken + 1) * interval_s).round(9), np.concatenate(blocks)])
        return Trial(drop, Trace(drop.kind, rows), tuple(world.impacts), body.at_rest)
