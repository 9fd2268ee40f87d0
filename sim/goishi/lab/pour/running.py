"""Simulates a pour. Nothing is recorded, so memory stays flat, and a film runs the pour again."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from goishi.clips.clip import Impact
from goishi.core.color import Color
from goishi.core.pose import Pose, orientation
from goishi.equipment.stones import Stone
from goishi.lab.pour.metered_stream import metered_frames
from goishi.lab.pour.pile import Pile
from goishi.lab.pour.spec import BOWL, Pour
from goishi.lab.pour.stream import Stream
from goishi.lab.pour.tapping import tap
from goishi.physics.heaps import settled_heap
from goishi.physics.live import LiveWorld
from goishi.physics.solvers import ABILITIES, new_world
from goishi.physics.tipping import Tipping

_REPORT_S = 0.1


class Pouring:
    """A pour in progress. Close it when it is done with."""

    def __init__(self, pour: Pour, is_heard: bool = True) -> None:
        self.pour = pour
        self.world = new_world(pour.chosen_solver, _bowlful(pour), pour.scene)
        self.lifted_bowls: dict[Color, Pose] = {}
        self.tap_lift_mm = 0.0  # how far a tap has raised the box or the bowl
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

    def measured(self) -> Pile:
        """Return the pile as it is now, with all its measures."""
        world = self.world
        contacts = world.contacts() if ABILITIES[self.pour.chosen_solver].gives_forces else None
        return Pile.measured(self.pour, tuple(self.all_stones), contacts, not world.awake, world.time_s)

    def _script(self) -> Iterator[None]:
        pour = self.pour
        yield from self._pour()
        yield from self._rest()
        for _ in range(pour.taps):
            for lift_mm in tap(self.world, pour.container, pour.tap_strength):
                self.tap_lift_mm = lift_mm
                if pour.into == BOWL:
                    self.lifted_bowls = {pour.kind.color: Pose(pour.bowl.base_mm).raised(lift_mm)}
                yield
            self.lifted_bowls = {}
            yield from self._rest()
        self._live.stop()

    def _pour(self) -> Iterator[None]:
        pour = self.pour
        world = self.world
        random = np.random.default_rng(pour.seed)
        if pour.tips_a_bowl:
            tipping = Tipping(world, pour.equipment.solids, pour.bowl, (0.0, 0.0))
            for _ in tipping.frames():
                self.lifted_bowls = {pour.kind.color: tipping.pose}
                yield
            self.lifted_bowls = {}
        elif pour.flow:
            yield from metered_frames(world, pour, pour.flow, random)
        else:
            yield from Stream.of(pour).frames(world, iter(range(pour.count)), random)

    def _rest(self) -> Iterator[None]:
        """Wait until every stone is at rest, or the patience has run out."""
        end_s = self.world.time_s + self.pour.patience_s
        while self.world.awake and self.world.time_s < end_s - 1e-9:
            yield


def run_pour(pour: Pour, progress: Callable[[float], object] = lambda time_s: None) -> Pile:
    """Simulate a pour until it ends, and measure its pile. `progress` is told the simulated time."""
    pouring = Pouring(pour, is_heard=False)
    with pouring.world as world:
        while pouring.busy:
            pouring.advance(_REPORT_S)
            progress(world.time_s)
        return pouring.measured()


def _bowlful(pour: Pour) -> list[Stone]:
    """The heap in the bowl that is to be tipped, which the seed turns about the bowl's axis."""
    if not pour.tips_a_bowl:
        return []
    x, y, z = pour.bowl.base_mm
    yaw_rad = np.random.default_rng(pour.seed).uniform(0, 2 * math.pi)
    turn = Pose((x, y, z), orientation(0, 0, yaw_rad)).carrying(Pose((-x, -y, -z)))
    heap = settled_heap(pour.bowl, pour.kind, pour.count)
    return [Stone(number, pour.kind, turn.carrying(stone.pose)) for number, stone in enumerate(heap)]
