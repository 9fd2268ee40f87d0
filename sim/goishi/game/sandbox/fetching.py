"""The hand that brings a sandbox's stones out of the bowls, to drop one or to pour many."""

import math
from collections import deque
from collections.abc import Container, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from goishi.core.color import Color
from goishi.core.pose import ZERO, Place, Pose, orientation
from goishi.equipment.gaps import clear_height, highest_solid_mm, near_from_above
from goishi.equipment.stones import Stone, StoneKind
from goishi.errors import InputError
from goishi.game.sandbox.bowls import LiftedBowl, Movement, SandboxBowls
from goishi.hand import paths
from goishi.hand.hand import Hand, Script
from goishi.hand.path_out import path_out
from goishi.lab.pour.stream import Stream
from goishi.physics.live import LiveWorld
from goishi.physics.solvers import ABILITIES
from goishi.physics.tipping import Tipping

MAX_STONES = 1000  # that leave the bowls, or are placed

_TILTS_DEG = (5, 15)  # a stone is let go at a tilt between these
_DRAW_S = 0.1  # from one stone's leaving a bowl to the next's
# A stone that was jostled on its path is not let go until it is this slow, or has been held for this long.
_STEADY_MM_S = 20.0
_STEADYING_S = 2.0
_STREAM_RADIUS_IN_WIDTHS = 2.0

_BowlScript = Iterator[object]  # a script that has one bowl to itself, and is resumed before every frame


class _Drop(NamedTuple):
    kind: StoneKind
    place_mm: Place
    height_mm: float


class _Pour(NamedTuple):
    kind: StoneKind
    place_mm: Place
    stones: int | None  # how many are still to come; None is a bowlful


class Agenda(NamedTuple):
    """What a `Fetcher` has yet to do, and all else that another needs to take over after an undo."""

    orders: dict[int | Color, _Drop | _Pour]  # drops by their stones' ids, and pours by their bowls
    next_id: int
    stone_count: int
    random_state: Mapping[str, Any]


class Fetcher:
    """Runs each bowl's drops and pours in turn, and gives the sandbox's stones their ids."""

    def __init__(self, bowls: SandboxBowls, live: LiveWorld, dragged: Container[int], seed: int) -> None:
        """`dragged` is a live view of the ids of the stones that the user holds."""
        self._bowls = bowls
        self._world = bowls.world
        self._live = live
        self._dragged = dragged
        self._hand = Hand(bowls.world)
        self._random = np.random.default_rng(seed)
        self.awaited: set[int] = set()  # the ids of stones to drop that are still in their bowl
        self._in_hand: set[int] = set()  # and of those that are on their way, for which a pour waits
        self._queues: dict[Color, deque[_BowlScript]] = {color: deque() for color in Color}
        self._orders: dict[int | Color, _Drop | _Pour] = {}  # as in `Agenda`
        self._tipped_heap: list[Stone] = []  # a lifted bowl's heap, as it lay before
        self._tipped_ids: set[int] = set()  # and the ids of the stones that are poured from it
        self._promised = 0  # how many stones the pours have yet to draw
        self._next_id = 0
        self._stone_count = 0

    @property
    def room(self) -> int:
        """How many more stones the sandbox can take."""
        return MAX_STONES - self._stone_count - self._promised

    @property
    def is_busy(self) -> bool:
        """Whether any stone is still to be drawn from a bowl, or any bowl to be poured."""
        return any(self._queues.values())

    def drop(self, kind: StoneKind, place_mm: Place, height_mm: float) -> int:
        """Start to drop a stone from its bowl, and return its id."""
        stone_id = self.new_id()
        self._start_drop(stone_id, _Drop(kind, place_mm, height_mm))
        return stone_id

    def pour(self, kind: StoneKind, place_mm: Place, count: int | None) -> None:
        """Start to pour so many stones, or else a bowlful."""
        most = min(len(self._bowls.bowlful(kind)), self.room) if count is None else count
        self._orders[kind.color] = _Pour(kind, place_mm, count)
        self._promised += most
        self._queue(kind.color, self._pour(kind, place_mm, most, refills=count is not None))

    def require_not_poured(self, color: Color) -> None:
        """Raise InputError if a bowl is being poured, or is waiting to be."""
        if color in self._orders:
            raise InputError(f"the {color} bowl is being poured already")

    def new_id(self) -> int:
        """Count one more stone in the sandbox, and return its id."""
        self._stone_count += 1
        self._next_id += 1
        return self._next_id - 1

    def remove(self, stone_id: int) -> None:
        """Take a stone out of the world, which makes room for another."""
        self._world.remove(stone_id)
        if stone_id >= 0:
            self._stone_count -= 1

    def hand_over(self) -> tuple[Agenda, list[Stone]]:
        """Return the agenda, and the world's stones to go with it.

        A bowl cannot be handed over in the air. Its stones are given as they lay before, to be poured again.
        """
        stones = [stone for stone in self._world.stones.values() if stone.id not in self._tipped_ids]
        stone_count = self._stone_count - (len(self._world.stones) - len(stones))
        agenda = Agenda(dict(self._orders), self._next_id, stone_count, self._random.bit_generator.state)
        return agenda, stones + self._tipped_heap

    def take_over(self, agenda: Agenda) -> None:
        """Go on with the work that another has handed over."""
        self._next_id = agenda.next_id
        self._stone_count = agenda.stone_count
        self._random.bit_generator.state = agenda.random_state
        for key, order in agenda.orders.items():
            if isinstance(order, _Pour):
                self.pour(*order)
            elif isinstance(key, int):
                self._start_drop(key, order)

    def _start_drop(self, stone_id: int, drop: _Drop) -> None:
        self._orders[stone_id] = drop
        if stone_id in self._world.stones:  # after an undo, it may have been drawn already
            self._in_hand.add(stone_id)
            self._start_at_once(self._lift_out(stone_id, drop))
        else:
            self.awaited.add(stone_id)
            self._queue(drop.kind.color, self._fetch(stone_id, drop), at_once=True)

    def _start_at_once(self, script: Iterator[object]) -> None:
        """Let a script act now, and then before every frame."""
        self._live.start(script)
        next(script)

    def _queue(self, color: Color, script: _BowlScript, at_once: bool = False) -> None:
        """Run a script after the bowl's others. If there are none, it may begin `at_once`."""
        queue = self._queues[color]

        def in_turn() -> _BowlScript:
            while queue:
                yield from queue[0]
                queue.popleft()

        queue.append(script)
        if len(queue) == 1:
            start = self._start_at_once if at_once else self._live.start
            start(in_turn())

    def _fetch(self, stone_id: int, drop: _Drop) -> _BowlScript:
        """Draw the top stone of a bowl, and send it on its way."""
        while self._bowls.lifted:
            yield None
        self._in_hand.add(stone_id)
        yield from self._bowls.supply(drop.kind)
        self._bowls.draw(self._bowls.heap(drop.kind.color)[-1], stone_id)
        self.awaited.discard(stone_id)
        yield from self._lift_out(stone_id, drop)

    def _lift_out(self, stone_id: int, drop: _Drop) -> _BowlScript:
        """Free a stone from its heap, if it is still in its bowl, and start its delivery."""
        stone = self._world.stones[stone_id]
        bowl = self._bowls.standing[drop.kind.color]
        if bowl.holds(stone.pose.position_mm):
            heap = self._bowls.heap(drop.kind.color)
            poses = path_out(stone, heap, self._bowls.open_scene).poses
            path = paths.through_pile(poses)
            if not self._bowls.are_open:  # it must pass through the bowl's cover before it meets anything
                x, y, z = poses[-1].position_mm
                clear = poses[-1].moved_to((x, y, max(z, bowl.lip_z_mm) + drop.kind.shape.width_mm))
                path = np.vstack([path, paths.straight(poses[-1], clear)])
            if len(path):
                yield from self._hand.follow(stone_id, path, dwell_s=0.0, collides=self._bowls.are_open)
        self._start_at_once(self._deliver(stone_id, drop))
        yield from self._hand.wait(_DRAW_S)

    def _deliver(self, stone_id: int, drop: _Drop) -> Script:
        """Carry a stone over its place, and let it go. It collides, as a user may put anything in its way."""
        world = self._world
        tilt_rad = math.radians(self._random.uniform(*_TILTS_DEG))
        turn = orientation(tilt_rad, *self._random.uniform(0, 2 * math.pi, 2))
        tilted = Stone(stone_id, drop.kind, Pose(ZERO, turn))
        states = (world.state(other_id) for other_id in world.stones if other_id >= 0)
        lying_mm = [state.stone.pose.position_mm[2] for state in states if state.at_rest]
        above_mm = max([self._bowls.carry_height_mm, *lying_mm])

        end_mm = self._clear_height_mm(tilted, drop.place_mm) + drop.height_mm
        path = paths.arch(world.stones[stone_id].pose, Pose((*drop.place_mm, end_mm), turn), above_mm)
        yield from self._hand.follow(stone_id, path, collides=True)
        clear_mm = self._clear_height_mm(tilted, drop.place_mm)
        if clear_mm > end_mm:  # another stone has got there meanwhile
            higher = Pose((*drop.place_mm, clear_mm + drop.height_mm), turn)
            path = paths.straight(world.stones[stone_id].pose, higher)
            yield from self._hand.follow(stone_id, path, collides=True)
        for until_s in self._hand.wait(_STEADYING_S):
            if math.hypot(*world.state(stone_id).motion.velocity_mm_s) < _STEADY_MM_S:
                break
            yield until_s
        world.release(stone_id)
        self._in_hand.remove(stone_id)
        del self._orders[stone_id]

    def _clear_height_mm(self, stone: Stone, place_mm: Place) -> float:
        """Return the height at which a stone touches what is at a place, but for others being delivered."""
        near = near_from_above(stone, place_mm, self._world.stones.values())
        under = [other for other in near if other.id in self._dragged or not self._world.state(other.id).held]
        return clear_height(stone, place_mm, under, self._bowls.scene)

    def _pour(self, kind: StoneKind, place_mm: Place, most: int, refills: bool) -> _BowlScript:
        """Pour up to `most` stones. Unless the bowl `refills`, the pour ends once that is empty."""
        left = most
        while left:
            while kind.color in self._bowls.lifted:
                yield None
            yield from self._bowls.supply(kind)
            while self._bowls.lifted or self._bowls.hand or self._in_hand:
                yield None
            heap = self._bowls.heap(kind.color)
            if not heap:  # the user has taken its last stone meanwhile
                continue
            count = min(left, len(heap))
            if not refills:
                self._promised -= left - count
                left = count
            if ABILITIES[self._bowls.solver].moves_solids:
                yield from self._tip(heap, count, place_mm)
            else:
                yield from self._stream(heap, count, _Pour(kind, place_mm, left))
            left -= count
            self._orders[kind.color] = _Pour(kind, place_mm, left)
        del self._orders[kind.color]

    def _tip(self, heap: list[Stone], count: int, place_mm: Place) -> _BowlScript:
        """Tip so many stones out of a bowl. The lowest are poured, since they are a heap by themselves."""
        color = heap[0].kind.color
        ids = [self.new_id() for _ in range(count)]
        self._promised -= count
        self._tipped_heap = heap
        self._tipped_ids = set(ids)
        for stone in heap[count:]:
            self._bowls.take_away(stone)
        for stone, stone_id in zip(heap[:count], ids, strict=True):
            self._bowls.draw(stone, stone_id)

        tipping = Tipping(self._world, self._bowls.scene.solids, self._bowls.standing[color], place_mm)
        pose_before = tipping.pose
        for _ in tipping.frames():
            self._bowls.lifted[color] = LiftedBowl(Movement(pose_before, tipping.pose), tipping.within)
            pose_before = tipping.pose
            yield None
        self._bowls.lifted[color] = LiftedBowl(Movement(tipping.pose, tipping.pose), tipping.within)
        if len(heap) > count:
            yield from self._bowls.fill(color, heap[:-count])
        del self._bowls.lifted[color]
        self._tipped_heap = []
        self._tipped_ids = set()

    def _stream(self, heap: list[Stone], count: int, order: _Pour) -> _BowlScript:
        """Let so many stones fall in a stream, and take one off the top of the heap for each."""
        kind, place_mm, left = order

        def ids() -> Iterator[int]:
            for poured, stone in enumerate(reversed(heap), 1):
                self._bowls.take_away(stone)
                self._promised -= 1
                self._orders[kind.color] = _Pour(kind, place_mm, (left or 0) - poured)
                yield self.new_id()

        radius_mm = _STREAM_RADIUS_IN_WIDTHS * kind.shape.width_mm
        ground_mm = highest_solid_mm(self._bowls.scene, [place_mm], radius_mm)
        return Stream(kind, count, place_mm, ground_mm).frames(self._world, ids(), self._random)
