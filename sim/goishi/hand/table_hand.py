"""The hand at a table, which carries stones between the board, the bowls and the lids."""

import math
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from goishi.core.color import Color
from goishi.core.pose import Place, Pose, orientation
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import Stone, StoneKind
from goishi.hand import paths
from goishi.hand.config import TableConfig
from goishi.hand.hand import DWELL_S, Hand, Script
from goishi.hand.handful import handful_paths, place_in_lid
from goishi.hand.layout import LID_CAPACITY, Layout, Prisoners
from goishi.hand.recorder import Recorder
from goishi.hand.traffic import STAGGER_S, BowlUse, Traffic
from goishi.physics.solvers import new_world
from goishi.physics.world import HandPath, StoneState, World

_OPENING_S = 0.012  # from the end of a handful's path until it is let go
_LID_TRIES = 3  # a stone that bounces out of the lid this often is only counted
_LID_PATIENCE_S = 2.5
# Stones in a lid have settled once they were slower than these speeds at three checks in a row. Together the
# checks span a wobble, so that the turning point of one does not pass for rest.
_CREEP_MM_S = 2.0
_CREEP_RAD_S = 0.4
_CHECK_S = 0.036
_CHECKS = 3
_SWING_S = 0.025  # a little over the time in which a rocking stone goes through a radian of its cycle


@contextmanager
def hand_at_table(
    config: TableConfig, before: Layout, lying: Iterable[Stone] | None = None, stage: int = 0
) -> Iterator["TableHand"]:
    """Give a hand in a new world, which holds a layout's lids, and its board or else the stones `lying`.

    Its random numbers depend on the seed, the number of stones drawn so far, and the `stage` of the move.
    """
    stones = before.board.values() if lying is None else lying
    # The order in which stones enter the solver affects the last digits, so it must not depend on history.
    resting = sorted(stones, key=lambda stone: stone.id)
    scene = config.equipment.scene(tuple(before.in_lids))
    with new_world(config.solver, resting, scene) as world:
        random = np.random.default_rng([config.seed, before.drawn, stage])
        yield TableHand(world, config.equipment, before.lids, random)


def above_bowl(equipment: Equipment, kind: StoneKind, random: np.random.Generator) -> Pose:
    """Return a pose in which a stone enters or leaves a clip: level, over its bowl, and clear of any heap."""
    bowl = equipment.bowls[kind.color]
    x, y, _ = bowl.base_mm
    yaw_rad = random.uniform(0, 2 * math.pi)
    return Pose((x, y, bowl.lip_z_mm + kind.shape.width_mm), orientation(0, 0, yaw_rad))


class TableHand(Hand):
    """A hand that also knows the bowls and the lids. Its `recorder` makes a clip of what it does."""

    def __init__(
        self, world: World, equipment: Equipment, lids: Mapping[Color, Prisoners], random: np.random.Generator
    ) -> None:
        super().__init__(world)
        self.recorder = Recorder(world)
        self.equipment = equipment
        self.lids = dict(lids)  # by their captors
        self.random = random
        self._traffic = Traffic()

    def take(self, stone: Stone) -> None:
        """Hold a stone still, where it meets nothing. One that is not in the world enters it."""
        if stone.id not in self.world.stones:
            self.world.add(stone)
        self.world.hold(stone.id, paths.still(stone.pose))

    def take_from_bowl(self, stone_id: int, kind: StoneKind) -> Stone:
        """Take a move's one new stone, which enters the clip just above its bowl, and return it."""
        stone = Stone(stone_id, kind, above_bowl(self.equipment, kind, self.random))
        self.take(stone)
        return stone

    def in_turn(self, scripts: Iterable[Script]) -> Script:
        """Run scripts that each begin by carrying a stone, so that the stones set off in a stream."""
        return self.together(scripts, STAGGER_S)

    def carry(
        self, stone: Stone, route: paths.Route, stay_s: float = 0.0, bowl_use: BowlUse = BowlUse.NONE
    ) -> Script:
        """Take a stone along a route as soon as no other carried stone is in the way.

        A stone that is not in the world enters it as it sets off. The script ends once the stone has caught
        up with the hand, but other stones keep away from it for `stay_s` more.
        """
        start_s, path = self._traffic.book(stone, route.path, self.world.time_s, DWELL_S + stay_s, bowl_use)
        yield from self.wait(start_s - self.world.time_s)
        if stone.id not in self.world.stones:
            self.world.add(stone)
        yield from self.follow(stone.id, path)

    def carry_over(self, stone_id: int, end: Pose) -> Script:
        """Take a stone to a pose, over everything on the table."""
        stone = self.world.stones[stone_id]
        return self.carry(stone, paths.Route(stone.pose, end, self.equipment.carry_height_mm))

    def fetch(self, stone_id: int, kind: StoneKind, place_mm: Place) -> Script:
        """Bring a new stone from its bowl, and hold it flat on the board at a place."""
        start = above_bowl(self.equipment, kind, self.random)
        end = start.moved_to(kind.lying_at(*place_mm).position_mm)
        route = paths.Route(start, end, self.equipment.carry_height_mm)
        return self.carry(Stone(stone_id, kind, start), route, bowl_use=BowlUse.TAKEN_OUT)

    def put_away(
        self, stone: Stone, out_of_start: Sequence[Pose] = (), above_mm: float | None = None
    ) -> Script:
        """Take a stone back to its bowl, and out of the world. The other arguments are its `Route`'s."""
        end = above_bowl(self.equipment, stone.kind, self.random)
        above_mm = self.equipment.carry_height_mm if above_mm is None else above_mm
        route = paths.Route(stone.pose, end, above_mm, out_of_start)
        yield from self.carry(stone, route, bowl_use=BowlUse.PUT_BACK)
        self.recorder.vanish(stone.id)

    def place_in_lid(self, stone: Stone) -> Pose:
        """Return a low, free pose for a captured stone in its captor's lid."""
        captor = stone.kind.color.opponent
        return place_in_lid(stone.kind, self.equipment.lids[captor], self.lids[captor].shown, self.random)

    def move_to_lids(self, stones: Sequence[Stone]) -> Script:
        """Take captured stones off the board to their captors' lids."""
        for color in Color:
            captured = [stone for stone in stones if stone.kind.color is color]
            if captured:
                yield from self._move_to_lid(captured, captor=color.opponent)

    def _move_to_lid(self, stones: list[Stone], captor: Color) -> Script:
        """Take as many stones as a lid has room for in one handful, the nearest first, and count the rest."""
        lid = self.equipment.lids[captor]
        stones = sorted(stones, key=lambda stone: lid.from_axis_mm(stone.pose.position_mm))
        room = LID_CAPACITY - len(self.lids[captor].shown)
        bounced_out = yield from self._drop_in_lid(stones[:room], captor)
        for stone in bounced_out:
            for _ in range(_LID_TRIES - 1):
                if not (yield from self._drop_in_lid([stone], captor)):
                    break
            else:
                yield from self._count_in_lid(stone, captor)
        yield from self.in_turn(self._count_in_lid(stone, captor) for stone in stones[room:])

    def _drop_in_lid(self, stones: list[Stone], captor: Color) -> Generator[float, None, list[Stone]]:
        """Carry a handful to a lid and let it go. Return any stones that bounce out, the highest first."""
        if not stones:
            return []
        world = self.world
        lid = self.equipment.lids[captor]
        ids = [stone.id for stone in stones]
        stones = [world.stones[stone_id] for stone_id in ids]
        rocking = [world.state(stone_id) for stone_id in world.awake if stone_id not in ids]
        pile = self.lids[captor].shown

        def carry(stone: Stone, path: HandPath) -> Script:
            # As it leaves the board, it brushes aside any stone that is still rocking against it.
            if any(_may_reach(other, stone) for other in rocking):
                frames = 1 + int(np.argmax(path[:, 2] > path[0, 2] + 2 * stone.kind.shape.height_mm))
                yield from self.follow(stone.id, path[:frames], dwell_s=0.0, collides=True)
                path = path[frames:]
            yield from self.follow(stone.id, path, _OPENING_S)
            world.release(stone.id)

        each_path = handful_paths(stones, lid, pile, self.equipment.carry_height_mm, self.random)
        yield from self.together(map(carry, stones, each_path))
        yield from self._wait_for_pile(ids)

        bounced_out: list[Stone] = []
        for stone in sorted(
            (world.stones[stone_id] for stone_id in ids), key=lambda each: each.equator_centre_mm[2]
        ):
            if lid.holds(stone.pose.position_mm):
                world.fix(stone.id)
                pile += (stone,)
            else:
                bounced_out.insert(0, stone)
        self.lids[captor] = self.lids[captor]._replace(shown=pile)
        return bounced_out

    def _wait_for_pile(self, ids: list[int]) -> Script:
        """Wait until these stones only creep. In a pile on pybullet, stones are seldom quite at rest."""
        slow_checks = 0
        for _ in range(round(_LID_PATIENCE_S / _CHECK_S)):
            yield from self.wait(_CHECK_S)
            all_creep = all(_only_creeps(self.world.state(stone_id)) for stone_id in ids)
            slow_checks = slow_checks + 1 if all_creep else 0
            if slow_checks == _CHECKS:
                return

    def _count_in_lid(self, stone: Stone, captor: Color) -> Script:
        """Lay a stone on the pile in a lid, where it goes out of sight and is only counted."""
        yield from self.carry_over(stone.id, self.place_in_lid(stone))
        self.recorder.vanish(stone.id)
        self.lids[captor] = self.lids[captor]._replace(hidden=self.lids[captor].hidden + 1)


def _may_reach(rocking: StoneState, other: Stone) -> bool:
    """Return whether a stone that rocks or rolls on the board could soon be over or under another."""
    pose = rocking.stone.pose
    offset_mm = np.subtract(other.equator_centre_mm[:2], pose.position_mm[:2])
    apart_mm = math.hypot(*offset_mm)
    towards = offset_mm / apart_mm
    # Rolling through a small angle moves the centre by that angle times its height. The stone swings about
    # the place where it would lie level, with an amplitude that follows from its lean and its speed.
    lean_mm = float(towards @ pose.axis[:2]) * math.copysign(pose.position_mm[2], pose.axis[2])
    speed_mm_s = float(towards @ rocking.motion.velocity_mm_s[:2])
    swing_mm = math.hypot(lean_mm, _SWING_S * speed_mm_s) - lean_mm
    return apart_mm - swing_mm < (rocking.stone.kind.shape.width_mm + other.kind.shape.width_mm) / 2


def _only_creeps(state: StoneState) -> bool:
    velocity_mm_s, spin_rad_s = state.motion
    return math.hypot(*velocity_mm_s) < _CREEP_MM_S and math.hypot(*spin_rad_s) < _CREEP_RAD_S
