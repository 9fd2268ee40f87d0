"""A sandbox at one moment: to go back to, or to picture in another process."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from goishi.clips.clip import Impact
from goishi.core.color import Color
from goishi.core.pose import Motion, Pose
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment
from goishi.equipment.gaps import poses_of
from goishi.equipment.stones import Stone
from goishi.game.sandbox.bowls import Heap
from goishi.game.sandbox.fetching import Agenda
from goishi.game.sandbox.free_hand import Tasks
from goishi.game.sandbox.handling import Hold

UNDO_STEPS = 100


class PackedStones:
    """Stones, and the motions of those that are awake, in a fraction of the memory that their tuples take."""

    def __init__(self, stones: Sequence[Stone], motions: Mapping[int, Motion]) -> None:
        self._ids = np.array([stone.id for stone in stones])
        self._kinds = [stone.kind for stone in stones]
        self._poses = poses_of(stones)
        self._awake = np.array([*motions])
        self._motions = np.array([velocity + spin for velocity, spin in motions.values()])

    def __iter__(self) -> Iterator[tuple[Stone, Motion | None]]:
        """Yield each stone with its motion, which is None if the stone is asleep."""
        motions = {
            stone_id: Motion(tuple(row[:3]), tuple(row[3:]))
            for stone_id, row in zip(self._awake.tolist(), self._motions.tolist(), strict=True)
        }
        for stone_id, kind, row in zip(self._ids.tolist(), self._kinds, self._poses.tolist(), strict=True):
            yield Stone(stone_id, kind, Pose(tuple(row[:3]), tuple(row[3:]))), motions.get(stone_id)


class Checkpoint(NamedTuple):
    """All that a sandbox needs to go on from a moment. Scripts cannot be copied, so they start again."""

    stones: PackedStones
    still_heaps: dict[Color, Heap]
    agenda: Agenda
    holds: dict[int, Hold]
    standing: dict[Color, Dish]
    tasks: Tasks


@dataclass(frozen=True)
class StillSandbox:
    """What a sandbox looked like at one moment. `render` and `export` take it, and it can be pickled."""

    equipment: Equipment
    stones: dict[int, Stone]
    all_stones: list[Stone]
    lifted_bowls: dict[Color, Pose]
    hand: Pose | None = None
    busy = False

    def advance(self, duration_s: float) -> list[Impact]:
        """Return no impacts, since nothing moves however long a film of it lasts."""
        return []
