"""The order in which stones come out of a pile, so that none passes through another."""

from collections.abc import Collection, Mapping

import numpy as np

from goishi.core.pose import Pose
from goishi.equipment.gaps import poses_of
from goishi.equipment.scene import Scene
from goishi.equipment.stones import Stone
from goishi.hand.path_out import PathOut, path_out, stones_above

_NEAR_WIDTHS = 3  # a stone that is further off than this plays no part in another's path


def unpile(stones: Mapping[int, Stone], wanted: Collection[int], scene: Scene) -> dict[int, tuple[Pose, ...]]:
    """Return the poses of each wanted stone's `path_out`, by its id, in an order in which they can leave.

    The highest stone that nothing covers goes first. If all are covered, one is eased out sideways. If none
    can be, the stones that cover them must go too, and so the result may have more stones than were wanted.
    """
    pile = _Pile(stones, scene)
    waiting = sorted(wanted, key=lambda stone_id: (-round(stones[stone_id].pose.position_mm[2]), stone_id))
    paths: dict[int, tuple[Pose, ...]] = {}
    while waiting:
        leaving, path = pile.easiest(waiting)
        if not path.gets_free:
            in_the_way = {cover for stone_id in waiting for cover in pile.covers(stone_id)} - set(waiting)
            if in_the_way:
                waiting = sorted(in_the_way) + waiting
                continue
        paths[leaving] = path.poses
        waiting.remove(leaving)
        pile.gone.add(leaving)
    return paths


class _Pile:
    """Stones by their ids, of which some are `gone` already."""

    def __init__(self, stones: Mapping[int, Stone], scene: Scene) -> None:
        self.gone: set[int] = set()
        self._stones = stones
        self._scene = scene
        self._ids = np.array(list(stones), dtype=int)
        self._places_mm = poses_of(stones.values())[:, :2]
        self._covers: dict[int, set[int]] = {}

    def covers(self, stone_id: int) -> set[int]:
        """Return the ids of the stones that a stone would run into if it rose straight up."""
        if stone_id not in self._covers:
            above = stones_above(self._stones[stone_id], self._near(stone_id))
            self._covers[stone_id] = {stone.id for stone in above}
        return self._covers[stone_id] - self.gone

    def easiest(self, waiting: list[int]) -> tuple[int, PathOut]:
        """Return the id and the path of the first stone that gets free, or else of the least covered."""
        for stone_id in waiting:
            if not self.covers(stone_id):
                return stone_id, self._path_out(stone_id)
        jammed = []
        for stone_id in sorted(waiting, key=lambda each: len(self.covers(each))):
            path = self._path_out(stone_id)
            if path.gets_free:
                return stone_id, path
            jammed.append((stone_id, path))
        return jammed[0]

    def _path_out(self, stone_id: int) -> PathOut:
        return path_out(self._stones[stone_id], self._near(stone_id), self._scene)

    def _near(self, stone_id: int) -> list[Stone]:
        """Return the other stones that are still there, and near this one when seen from above."""
        stone = self._stones[stone_id]
        apart_mm = np.hypot(*(self._places_mm - stone.pose.position_mm[:2]).T)
        near = self._ids[apart_mm < _NEAR_WIDTHS * stone.kind.shape.width_mm].tolist()
        return [self._stones[other] for other in near if other != stone_id and other not in self.gone]
