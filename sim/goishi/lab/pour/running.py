"""Simulates a pour. Nothing is recorded, so memory stays flat, and a film runs the pour again."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from goishi.clips.clip import Impact
from goishi.core.color import Color
from goishi.core.pose import Pose, orientation
from goishi.equipment.stones import Stone
from goishi.lab.pour.pile import Pile
from goishi.lab.pour.spec import Pour
from goishi.lab.pour.stream import Stream
from goishi.physics.heaps import settled_heap
from goishi.physics.live import LiveWorld
from goishi.physics.solvers import new_world
from goishi.physics.tipping import Tipping

_REPORT_S = 0.1


class Pouring:
    """A pour in progress. Close it when it is done with."""

    def __init__(self, pour: Pour, is_heard: bool = True) -> None:
        self.pour = pour
        self.world = new_world(pour.chosen_solver, _bowlful(pour), pour.scene)
        self.lifted_bowls: dict[Color, Pose] = {}
        self._live = LiveWorld(self.world, is_heard)
        self._live.start(self._script())

    def close(self) -> None:
        self.world.close()

    @property
    def all_stones(self) -> list[Stone]:
        return sorted(self.world.stones.values(), key=lambda stone: stone.id)

    @property
    def busy(self) -> bool:
        """Whether it goes on: until every stone is at rest, or the patience has run out."""
        return self._live.busy

    def advance(self, duration_s: float) -> list[Impact]:
        """Let time pass, and return the impacts, timed from the call."""
        return self._live.advance(duration_s)

    def _script(self) -> Iterator[None]:
        pour, world = self.pour, self.world
        if pour.tips_a_bowl:
            tipping = Tipping(world, pour.equipment, pour.bowl, (0.0, 0.0))
            for _ in tipping.frames():
                self.lifted_bowls = {pour.kind.color: tipping.pose}
                yield
            self.lifted_bowls = {}
        else:
            random = np.random.default_rng(pour.seed)
            yield from Stream.of(pour).frames(world, iter(range(pour.count)), random)
        end_s = world.time_s + pour.patience_s
        while world.awake and world.time_s < end_s - 1e-9:
            yield
        self._live.stop()


def run_pour(pour: Pour, progress: Callable[[float], object] = lambda time_s: None) -> Pile:
    """Simulate a pour until it ends, and measure its pile. `progress` is told the simulated time."""
    pouring = Pouring(pour, is_heard=False)
    with pouring.world as world:
        while pouring.busy:
            pouring.advance(_REPORT_S)
            progress(world.time_s)
        return Pile.measured(pour, tuple(pouring.all_stones), not world.awake, world.time_s)


def _bowlful(pour: Pour) -> list[Stone]:
    """The heap in the bowl that is to be tipped, which the seed turns about the bowl's axis."""
    if not pour.tips_a_bowl:
        return []
    x, y, z = pour.bowl.base_mm
    yaw_rad = np.random.default_rng(pour.seed).uniform(0, 2 * math.pi)
    turn = Pose((x, y, z), orientation(0, 0, yaw_rad)).carrying(Pose((-x, -y, -z)))
    heap = settled_heap(pour.bowl, pour.kind, pour.count)
    return [Stone(number, pour.kind, turn.carrying(stone.pose)) for number, stone in enumerate(heap)]
