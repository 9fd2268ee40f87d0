"""Simulates a pour. Nothing is recorded, so memory stays flat, and a film runs the pour again."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from goishi.clips.clip import Impact
from goishi.core.color import Color
from goishi.core.pose import Pose, orientation
from goishi.equipment.scene import box_scene
from goishi.equipment.stones import Stone
from goishi.lab.pour.pile import Pile
from goishi.lab.pour.spec import Pour
from goishi.lab.pour.stream import Stream, room_mm3
from goishi.physics.heaps import settled_heap
from goishi.physics.live import LiveWorld
from goishi.physics.solvers import ABILITIES, new_world
from goishi.physics.tipping import Tipping

_REPORT_S = 0.1
# In a box, a stone that lies this deep and is this slow is fixed, so that each new stone costs the same.
_BURIED_IN_WIDTHS, _BURIED_MM_S = 8.0, 5.0
_BURYING_FRAMES = 25


class Pouring:
    """A pour in progress. Close it when it is done with."""

    def __init__(self, pour: Pour) -> None:
        scene = box_scene(pour.sides_mm) if pour.sides_mm else pour.equipment.scene(open_bowls=True)
        self.pour, self.world = pour, new_world(pour.chosen_solver, _bowlful(pour), scene)
        self.lifted_bowls: dict[Color, Pose] = {}
        self._buried: list[Stone] = []
        self._live = LiveWorld(self.world)
        self._live.start(self._script())
        if pour.sides_mm and ABILITIES[pour.chosen_solver].holds_heaps:
            self._live.start(self._bury(math.prod(pour.sides_mm)))

    def close(self) -> None:
        self.world.close()

    @property
    def all_stones(self) -> list[Stone]:
        return sorted([*self._buried, *self.world.stones.values()], key=lambda stone: stone.id)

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

    def _bury(self, area_mm2: float) -> Iterator[None]:
        world, kind = self.world, self.pour.kind
        cover = math.ceil(_BURIED_IN_WIDTHS * kind.shape.width_mm * area_mm2 / room_mm3(kind))
        while True:
            for stone in sorted(world.stones.values(), key=lambda each: each.pose.position_mm[2])[:-cover]:
                if math.hypot(*world.state(stone.id).motion.velocity_mm_s) < _BURIED_MM_S:
                    self._buried.append(stone)
                    world.fix(stone.id)
            yield from (None for _ in range(_BURYING_FRAMES))


def run_pour(pour: Pour, progress: Callable[[float], object] = lambda time_s: None) -> Pile:
    """Simulate a pour until it ends, and measure its pile. `progress` is told the simulated time."""
    pouring = Pouring(pour)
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
