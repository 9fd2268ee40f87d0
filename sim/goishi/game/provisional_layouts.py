"""The provisional layout that is shown for a turn until that has been simulated."""

from collections.abc import Mapping

import numpy as np

from goishi.core.color import Color
from goishi.core.pose import Pose
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import Stone
from goishi.hand.change import Spot
from goishi.hand.handful import place_in_lid
from goishi.hand.layout import LID_CAPACITY, Layout, Prisoners


class ProvisionalLayouts:
    """Lays stones exactly on their spots, and each prisoner in the lowest free place of its lid."""

    def __init__(self, equipment: Equipment) -> None:
        self._equipment = equipment
        # The most prisoners that each lid has had to show, kept because finding their places is slow.
        self._piles: dict[Color, list[Stone]] = {captor: [] for captor in Color}

    def layout(self, position: Mapping[Spot, Color], captures: Mapping[Color, int]) -> Layout:
        """Return the layout of a position in which each side has captured so many stones."""
        board = {}
        for stone_id, (spot, color) in enumerate(position.items()):
            kind = self._equipment.kind(color)
            board[spot] = Stone(stone_id, kind, kind.lying_at(spot.x_mm, spot.y_mm))
        lids = {}
        next_id = len(board)
        for captor, count in captures.items():
            kind = self._equipment.kind(captor.opponent)
            poses = self._poses_in_lid(captor, min(count, LID_CAPACITY))
            shown = tuple(Stone(stone_id, kind, pose) for stone_id, pose in enumerate(poses, next_id))
            lids[captor] = Prisoners(shown, hidden=count - len(shown))
            next_id += count
        return Layout(board, lids, drawn=next_id)

    def _poses_in_lid(self, captor: Color, count: int) -> list[Pose]:
        """Return the poses of so many prisoners in a captor's lid, which are always the same."""
        pile = self._piles[captor]
        lid = self._equipment.lids[captor]
        kind = self._equipment.kind(captor.opponent)
        while len(pile) < count:
            random = np.random.default_rng(len(pile))
            pile.append(Stone(0, kind, place_in_lid(kind, lid, pile, random)))
        return [stone.pose for stone in pile[:count]]
