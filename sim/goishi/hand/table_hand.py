"""The hand at a table, with its trips to the bowls and the lids."""

import math
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from goishi.core.color import Color
from goishi.core.pose import Place, Pose, orientation
from goishi.equipment.equipment import Equipment
from goishi.equipment.perch import lowest_perch
from goishi.equipment.stones import Stone, StoneKind
from goishi.hand import paths
from goishi.hand.config import TableConfig
from goishi.hand.hand import DWELL_S, Hand, Script
from goishi.hand.handful import handful_paths
from goishi.hand.layout import LID_CAPACITY, Layout, Prisoners
from goishi.hand.recorder import Recorder
from goishi.hand.traffic import STAGGER_S, Traffic
from goishi.physics.solvers import new_world
from goishi.physics.world import HandPath, StoneState, World

_LID_DROP_MM = 10.0
_LID_PATIENCE_S = 2.5
_LID_LOOK_S, _CALM_LOOKS = 0.036, 3  # together they span a wobble, so that no turn of one passes for calm
_CREEP_MM_S, _CREEP_RAD_S = 2.0, 0.4
_LID_TRIES = 2
_BOWL_DWELL_S = 0.02  # shorter than usual, since the next stone is waiting
_OPENING_S = 0.012  # from the end of a handful's way until it is let go
_SWING_S = 0.025  # a little over the time in which a rocking stone goes through a radian of its cycle


@contextmanager
def hand_at_table(
    config: TableConfig, before: Layout, lying: Iterable[Stone] | None = None, stage: int = 0
) -> Iterator["TableHand"]:
    """A hand in a new world, which holds a layout's lids, and its board or else the stones `lying`.

    Its chance comes from the seed, the number of stones drawn so far, and the `stage` of the move.
    """
    stones = before.board.values() if lying is None else lying
    # The order in which stones enter the solver affects the last digits, so it must not depend on history.
    scene = config.equipment.scene(tuple(before.in_lids))
    with new_world(config.solver, sorted(stones, key=_id_of), scene) as world:
        random = np.random.default_rng([config.seed, before.drawn, stage])
        yield TableHand(world, config.equipment, before.lids, random)


def above_bowl(equipment: Equipment, kind: StoneKind, random: np.random.Generator) -> Pose:
    """Where a stone enters a clip, or leaves it: level, over the middle of its bowl, clear of any heap."""
    x, y, _ = (bowl := equipment.bowls[kind.color]).base_mm
    return Pose((x, y, bowl.lip_z_mm + kind.shape.width_mm), orientation(0, 0, random.uniform(0, 2 * np.pi)))


def _id_of(stone: Stone) -> int:
    return stone.id


def _may_reach(rocking: StoneState, other: Stone) -> bool:
    """Whether a stone that rocks or rolls on the board could soon be over or under another."""
    (_, kind, pose), motion = rocking.stone, rocking.motion
    offset_mm = np.subtract(other.hub_mm[:2], pose.position_mm[:2])
    towards = offset_mm / (apart_mm := math.hypot(*offset_mm))
    # Rolling through a small angle moves the centre by that angle times its height.
    lean_mm = float(towards @ pose.axis[:2]) * math.copysign(pose.position_mm[2], pose.axis[2])
    swing_mm = math.hypot(lean_mm, _SWING_S * float(towards @ motion.velocity_mm_s[:2])) - lean_mm
    return apart_mm - swing_mm < (kind.shape.width_mm + other.kind.shape.width_mm) / 2


def _only_creeps(state: StoneState) -> bool:
    """Whether a stone is as still as one in a pile gets, which on pybullet is seldom quite at rest."""
    velocity_mm_s, spin_rad_s = state.motion
    return math.hypot(*velocity_mm_s) < _CREEP_MM_S and math.hypot(*spin_rad_s) < _CREEP_RAD_S


class TableHand(Hand):
    """A hand that also knows the bowls and the lids, and whose doings are recorded."""

    def __init__(
        self, world: World, equipment: Equipment, lids: Mapping[Color, Prisoners], random: np.random.Generator
    ) -> None:
        super().__init__(world)
        self.recorder = Recorder(world)
        self.equipment, self.lids, self.random = equipment, dict(lids), random
        self._traffic = Traffic()

    def take(self, stone: Stone) -> Stone:
        """Hold a stone still, clear of everything. One that is not in the world enters it."""
        if stone.id not in self.world.stones:
            self.world.add(stone)
        self.world.hold(stone.id, paths.still(stone.pose))
        return stone

    def draw(self, stone_id: int, kind: StoneKind) -> Stone:
        """Take a new stone, which enters the clip just above its bowl."""
        return self.take(Stone(stone_id, kind, above_bowl(self.equipment, kind, self.random)))

    def in_turn(self, trips: Iterable[Script]) -> Script:
        """Run scripts that each start with a trip, in a stream."""
        return self.together(trips, STAGGER_S)

    def travel(
        self, stone: Stone, route: paths.Route, stay_s: float = 0.0, dwell_s: float = DWELL_S
    ) -> Script:
        """Take a stone along a route as soon as no other carried stone is in the way.

        A stone that is not in the world enters it as it sets off. It is kept still at the end for
        `dwell_s`, and others keep off for `stay_s` more.
        """
        start_s, path = self._traffic.book(stone, route.path, self.world.time_s, dwell_s + stay_s)
        yield from self.wait(start_s - self.world.time_s)
        if stone.id not in self.world.stones:
            self.world.add(stone)
        yield from self.follow(stone.id, path, dwell_s)

    def carry_over(self, stone_id: int, end: Pose) -> Script:
        """Take a stone to a pose, over everything on the table."""
        stone = self.world.stones[stone_id]
        return self.travel(stone, paths.Route(stone.pose, end, self.equipment.carry_height_mm))

    def fetch(self, stone_id: int, kind: StoneKind, place_mm: Place) -> Script:
        """Bring a new stone from just above its bowl, and hold it flat on the board at a place."""
        start = above_bowl(self.equipment, kind, self.random)
        end = start.moved_to(kind.lying_at(*place_mm).position_mm)
        return self.travel(
            Stone(stone_id, kind, start), paths.Route(start, end, self.equipment.carry_height_mm)
        )

    def put_away(self, stone: Stone, way_out: Pose | None = None, above_mm: float | None = None) -> Script:
        """Take a stone back to its bowl. The other arguments are those of its `Route`."""
        end = above_bowl(self.equipment, stone.kind, self.random)
        above_mm = self.equipment.carry_height_mm if above_mm is None else above_mm
        yield from self.travel(stone, paths.Route(stone.pose, end, above_mm, way_out), dwell_s=_BOWL_DWELL_S)
        self.recorder.vanish(stone.id)

    def place_in_lid(self, stone: Stone) -> Pose:
        """The lowest place that is free for a captured stone."""
        captor = stone.kind.color.opponent
        return lowest_perch(
            self.equipment.lids[captor], stone.kind.shape, self.lids[captor].shown, self.random
        )

    def move_to_lids(self, stones: Iterable[Stone]) -> Script:
        """Take stones off the board to their captor's lid, in one handful as far as the lid has room."""
        lids = self.equipment.lids
        stones = sorted(stones, key=lambda s: lids[s.kind.color.opponent].from_axis_mm(s.pose.position_mm))
        room = {captor.opponent: LID_CAPACITY - len(lid.shown) for captor, lid in self.lids.items()}
        piled: list[Stone] = []
        counted: list[Stone] = []
        for stone in stones:
            room[stone.kind.color] -= 1
            (piled if room[stone.kind.color] >= 0 else counted).append(stone)
        for color in Color:
            if handful := [stone for stone in piled if stone.kind.color is color]:
                yield from self._take_to_lid(handful)
        for stray in (yield from self._settle_in_lids(piled)):
            yield from self._drop_in_lid(stray)
        yield from self.in_turn(map(self._count_in_lid, counted))

    def _take_to_lid(self, stones: list[Stone]) -> Script:
        """Gather stones of one colour, carry them to their captor's lid, and open the hand."""
        world, captor = self.world, stones[0].kind.color.opponent
        stones, ids = [world.stones[stone.id] for stone in stones], {stone.id for stone in stones}
        restless = [world.state(stone_id) for stone_id in world.awake if stone_id not in ids]
        lid, pile = self.equipment.lids[captor], self.lids[captor].shown
        ways = handful_paths(stones, lid, pile, self.equipment.carry_height_mm, self.random)

        def carry(stone: Stone, way: HandPath) -> Script:
            # As it leaves the board, it brushes aside any stone that is still rocking against it.
            if any(_may_reach(other, stone) for other in restless):
                clear = 1 + int(np.argmax(way[:, 2] > way[0, 2] + 2 * stone.kind.shape.height_mm))
                yield from self.follow(stone.id, way[:clear], 0.0, collides=True)
                way = way[clear:]
            yield from self.follow(stone.id, way, _OPENING_S)
            world.release(stone.id)

        yield from self.together(map(carry, stones, ways))

    def _settle_in_lids(self, stones: list[Stone]) -> Generator[float, None, list[Stone]]:
        """Wait for stones that were let go over their lids, fix those that stay in, and return the others."""
        world, strays = self.world, []
        calm_looks = 0
        for _ in range(round(_LID_PATIENCE_S / _LID_LOOK_S)):
            yield from self.wait(_LID_LOOK_S)
            calm_looks = calm_looks + 1 if all(_only_creeps(world.state(s.id)) for s in stones) else 0
            if calm_looks == _CALM_LOOKS:
                break
        for stone in sorted((world.stones[each.id] for each in stones), key=lambda each: each.hub_mm[2]):
            captor = stone.kind.color.opponent
            if self.equipment.lids[captor].holds(stone.pose.position_mm):
                world.fix(stone.id)
                self.lids[captor] = self.lids[captor]._replace(shown=(*self.lids[captor].shown, stone))
            else:
                strays.append(stone)
        return strays[::-1]

    def _drop_in_lid(self, stone: Stone) -> Script:
        """Put back a stone that bounced out of its lid."""
        for _ in range(_LID_TRIES):
            yield from self.carry_over(stone.id, self.place_in_lid(stone).raised(_LID_DROP_MM))
            self.world.release(stone.id)
            if not (yield from self._settle_in_lids([stone])):
                return
        yield from self._count_in_lid(stone)

    def _count_in_lid(self, stone: Stone) -> Script:
        """Lay a stone on the pile of a lid that is full, where it is only counted."""
        captor = stone.kind.color.opponent
        yield from self.carry_over(stone.id, self.place_in_lid(stone))
        self.recorder.vanish(stone.id)
        self.lids[captor] = self.lids[captor]._replace(hidden=self.lids[captor].hidden + 1)
