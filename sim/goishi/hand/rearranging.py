"""Takes stones from one arrangement to another, so that none is ever in another's way.

First the stones that must be lifted leave, in the order in which they come free. One whose place is still
taken waits high above it, and the rest pass underneath. Then the flat stones slide, all together. Last the
waiting stones come down, and the new ones arrive from the bowls.
"""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import Pose
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import Stone
from goishi.hand import paths
from goishi.hand.hand import SLIDE_S, Script
from goishi.hand.table_hand import TableHand, above_bowl
from goishi.hand.traffic import BowlUse
from goishi.hand.unpiling import unpile

# A stone lies flat if its tilt and its height are within these limits.
_FLAT_DEG = 1.0
_FLAT_MM = 0.01
_SLIDE_MM_S = 150.0
_BRUSH_MM = 0.01  # how far the outlines of two stones may cross as they slide
_SAME_MM = 0.02  # poses as near as this differ only by rounding
_SHARES = np.linspace(0, 1, 33)[:, None, None]  # of a straight path, at which it is checked
_WAITING_ROW = 6  # how many stones wait in each row beside a lid

Stones = Mapping[int, Stone]


def is_flat(stone: Stone) -> bool:
    """Return whether a stone is on the board, level, and the right way up."""
    on_board = abs(stone.pose.position_mm[2] - stone.kind.shape.rest_height_mm) <= _FLAT_MM
    return on_board and stone.pose.tilt_deg <= _FLAT_DEG


def rearrange(
    hand: TableHand, now: Stones, goal: Stones, let_go: Callable[[int], None], unseen: Stones
) -> Script:
    """Move the stones that lie `now` to their poses in `goal`, and call `let_go` with the id of each there.

    A stone with no goal goes to its bowl. A new one comes from its pose in `unseen`, which has stones that
    lie out of sight on top of a full lid, or else from its bowl.
    """
    yield from _Rearrangement(hand, now, goal, let_go, unseen).script()


class _Rearrangement:
    """The plan for one call of `rearrange`, and the scripts that carry it out."""

    def __init__(
        self, hand: TableHand, now: Stones, goal: Stones, let_go: Callable[[int], None], unseen: Stones
    ) -> None:
        self._hand = hand
        self._starts = {**unseen, **now}
        self._goal = goal
        self._let_go = let_go

        changed = {each for each in now.keys() | goal.keys() if now.get(each) != goal.get(each)}
        sliding = _can_slide(now, goal, changed)
        lifted = changed - sliding
        # A stone that is lifted only to free another must also be put back, which may need yet others lifted.
        scene = hand.equipment.scene()
        while True:
            out_of_starts = unpile(now, lifted & now.keys(), scene)
            out_of_ends = unpile(goal, lifted & goal.keys(), scene)
            if {*out_of_starts, *out_of_ends} <= lifted:
                break
            lifted |= {*out_of_starts, *out_of_ends}
        self._lifted = lifted
        self._sliding = sliding - lifted
        # These have the poses of each stone's `path_out`, in the order in which the stones can leave.
        self._out_of_starts = {stone.id: (stone.pose,) for stone in unseen.values()} | out_of_starts
        self._out_of_ends = out_of_ends

        carried = [stones[each] for stones in (self._starts, goal) for each in lifted & stones.keys()]
        tops_mm = [stone.equator_centre_mm[2] + stone.kind.shape.width_mm / 2 for stone in carried]
        self._above_mm = max([hand.equipment.carry_height_mm, *tops_mm])
        self._waiting_poses = {
            stone_id: _waiting_pose(hand.equipment, goal[stone_id], number, self._above_mm)
            for number, stone_id in enumerate(_must_wait(now, goal, self._out_of_starts, self._sliding))
        }

    def script(self) -> Script:
        hand = self._hand
        moving = self._lifted | self._sliding
        held = _hold_still(hand, moving & hand.world.stones.keys())
        yield from hand.in_turn(map(self._leave, self._out_of_starts))
        yield from self._slide_all()

        # A pile is built in the reverse of the order in which it could be taken apart.
        arriving = [
            stone_id
            for stone_id in reversed(self._out_of_ends)
            if stone_id in self._waiting_poses or stone_id not in self._out_of_starts
        ]
        flat = [stone_id for stone_id in arriving if is_flat(self._goal[stone_id])]
        yield from hand.in_turn(self._arrive(each) for each in flat if each in self._waiting_poses)
        yield from hand.in_turn(self._arrive(each) for each in flat[::-1] if each not in self._waiting_poses)
        for stone_id in arriving:
            if stone_id not in flat:
                yield from self._arrive(stone_id)
        for stone_id in sorted(held - moving):
            self._let_go(stone_id)

    def _leave(self, stone_id: int) -> Script:
        """Lift a stone, and take it to its bowl, to where it waits, or straight to its goal."""
        hand = self._hand
        stone = self._starts[stone_id]
        out = self._out_of_starts[stone_id]
        if stone_id not in self._goal:
            yield from hand.put_away(stone, out, self._above_mm)
        elif stone_id in self._waiting_poses:
            route = paths.Route(
                stone.pose, self._waiting_poses[stone_id], self._above_mm, out, from_below=True
            )
            yield from hand.carry(stone, route, stay_s=math.inf)
        else:
            yield from hand.carry(
                stone, paths.Route(stone.pose, self._goal[stone_id].pose, self._above_mm, out)
            )
            self._let_go(stone_id)

    def _slide_all(self) -> Script:
        """Slide the flat stones to their goals. All take the same time, as `_can_slide` assumes."""
        distances_mm = (
            math.dist(self._starts[each].equator_centre_mm, self._goal[each].equator_centre_mm)
            for each in self._sliding
        )
        duration_s = SLIDE_S + max(distances_mm, default=0) / _SLIDE_MM_S

        def slide(stone_id: int) -> Script:
            self._hand.take(self._starts[stone_id])
            yield from self._hand.slide(stone_id, self._goal[stone_id].pose, duration_s)
            self._let_go(stone_id)

        return self._hand.together(map(slide, sorted(self._sliding)))

    def _arrive(self, stone_id: int) -> Script:
        """Take a stone to its goal, from where it waits or from its bowl."""
        hand = self._hand
        stone = self._goal[stone_id]
        if stone_id in self._waiting_poses:
            start = self._waiting_poses[stone_id]
            bowl_use = BowlUse.NONE
        else:
            start = above_bowl(hand.equipment, stone.kind, hand.random)
            bowl_use = BowlUse.TAKEN_OUT
        route = paths.Route(start, stone.pose, self._above_mm, out_of_end=self._out_of_ends[stone_id])
        yield from hand.carry(stone._replace(pose=start), route, bowl_use=bowl_use)
        self._let_go(stone_id)


def _hold_still(hand: TableHand, stone_ids: set[int]) -> set[int]:
    """Hold these stones, and any that would move once they are gone. Return the ids of all that are held."""
    held: set[int] = set()
    while True:
        loose = {*stone_ids, *hand.world.awake} - held
        if not loose:
            return held
        for stone_id in sorted(loose):
            hand.take(hand.world.stones[stone_id])  # which wakes any stone that leant on it
        held |= loose


def _can_slide(now: Stones, goal: Stones, changed: set[int]) -> set[int]:
    """Return the changed stones that need not be lifted, since they meet nothing if all slide together."""
    moved = changed & now.keys() & goal.keys()
    nudged = {each for each in moved if _is_nudge(now[each], goal[each])}
    flat = {each for each in moved - nudged if _stays_flat(now[each], goal[each])}
    if not flat:
        return nudged
    lying = [each for each in now if each not in changed or each in flat or each in nudged]
    places_mm, radii_mm = _straight_paths([now[each] for each in lying], [goal[each].pose for each in lying])

    def is_clear(index: int) -> bool:
        gaps_mm = np.linalg.norm(places_mm - places_mm[:, index, None], axis=2) - radii_mm - radii_mm[index]
        overlaps_at_ends_mm = np.minimum(gaps_mm[[0, -1]].min(axis=0), 0)
        return bool((gaps_mm >= overlaps_at_ends_mm - _BRUSH_MM).all())

    return nudged | {each for index, each in enumerate(lying) if each in flat and is_clear(index)}


def _is_nudge(start: Stone, end: Stone) -> bool:
    """Return whether no point of a stone's outline moves by more than rounding."""
    tipped_mm = math.dist(start.pose.axis, end.pose.axis) * start.kind.shape.width_mm / 2
    return math.dist(start.equator_centre_mm, end.equator_centre_mm) + tipped_mm < _SAME_MM


def _stays_flat(start: Stone, end: Stone) -> bool:
    """Return whether a stone lies flat at both ends of its move, with the same face up."""
    return is_flat(start) and is_flat(end) and start.pose.axis[2] * end.pose.axis[2] > 0


def _must_wait(
    now: Stones, goal: Stones, leaving: Mapping[int, Sequence[Pose]], sliding: set[int]
) -> list[int]:
    """Return the leaving stones whose goals are in a pile, or in the way of a stone that moves after them."""
    movers = [each for each in [*leaving, *sliding] if each in now]
    ends = [leaving[each][-1] if each in leaving else goal[each].pose for each in movers]
    places_mm, radii_mm = _straight_paths([now[each] for each in movers], ends)
    moves_later = np.ones(len(movers), dtype=bool)
    waiting = []
    for stone_id in leaving:
        moves_later &= np.not_equal(movers, stone_id)
        if stone_id in goal:
            stone = goal[stone_id]
            apart_mm = np.linalg.norm(places_mm[:, moves_later] - stone.equator_centre_mm[:2], axis=2)
            is_in_the_way = (apart_mm < radii_mm[moves_later] + stone.kind.shape.width_mm / 2).any()
            if is_in_the_way or not is_flat(stone):
                waiting.append(stone_id)
    return waiting


def _straight_paths(stones: list[Stone], ends: list[Pose]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return (steps, stones, 2) places along the stones' straight paths to some poses, and their radii."""
    moved = [stone._replace(pose=end) for stone, end in zip(stones, ends, strict=True)]
    first_mm = np.reshape([stone.equator_centre_mm[:2] for stone in stones], (-1, 2))
    last_mm = np.reshape([stone.equator_centre_mm[:2] for stone in moved], (-1, 2))
    radii_mm = np.array([stone.kind.shape.width_mm / 2 for stone in stones])
    return first_mm + _SHARES * (last_mm - first_mm), radii_mm


def _waiting_pose(equipment: Equipment, goal: Stone, number: int, above_mm: float) -> Pose:
    """Return where a stone waits: high over its goal or, since goals in a lid overlap, beside the lid."""
    x, y, _ = goal.pose.position_mm
    width_mm = max(equipment.black.shape.width_mm, equipment.white.shape.width_mm)
    if not is_flat(goal):
        lid = equipment.lids[goal.kind.color.opponent]
        row, column = divmod(number, _WAITING_ROW)
        x, y, _ = lid.base_mm
        x += math.copysign(lid.radius_mm + 1.3 * width_mm * (row + 1), x)
        y += 1.3 * width_mm * (column - _WAITING_ROW / 2)
    return goal.pose.moved_to((x, y, above_mm + paths.HEADROOM_MM + 1.8 * width_mm))
