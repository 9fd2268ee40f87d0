"""What one turn changed in the layout, packed so that a long game stays small."""

from array import array
from collections.abc import Mapping
from typing import NamedTuple, Self

from goishi.core.color import Color
from goishi.core.pose import Pose
from goishi.equipment.stones import Stone, StoneKind
from goishi.hand.change import Spot
from goishi.hand.layout import Layout, Prisoners

_NUMBERS_PER_STONE = 8  # its id, position and quaternion


class LayoutDelta(NamedTuple):
    """The difference between the layouts before and after one turn."""

    spots: tuple[Spot, ...]  # those whose stones came, went or moved
    kinds: tuple[StoneKind | None, ...]  # at each spot before the turn, and then at each after it
    numbers: "array[float]"  # the id, position and quaternion of each of those stones
    lids: Mapping[Color, Prisoners]  # after the turn
    drawn: int  # how many stones have left the bowls, after the turn

    @classmethod
    def between(cls, before: Layout, after: Layout) -> Self:
        """Return the difference that turns one layout into the next."""
        placed_or_moved = [spot for spot, stone in after.board.items() if before.board.get(spot) != stone]
        emptied = before.board.keys() - after.board.keys()
        spots = (*placed_or_moved, *emptied)
        stones = [layout.board.get(spot) for layout in (before, after) for spot in spots]
        return cls(
            spots=spots,
            kinds=tuple(stone.kind if stone else None for stone in stones),
            numbers=array("d", [number for stone in stones for number in _numbers_of(stone)]),
            lids=before.lids if before.lids == after.lids else after.lids,  # shared, to save memory
            drawn=after.drawn,
        )

    def apply(self, board: dict[Spot, Stone], forwards: bool) -> None:
        """Change a board in place, from before the turn to after it if `forwards`, and otherwise back."""
        first_index = len(self.spots) if forwards else 0
        for index, spot in enumerate(self.spots, first_index):
            kind = self.kinds[index]
            if kind is None:
                del board[spot]
                continue
            start = _NUMBERS_PER_STONE * index
            stone_id, x, y, z, qx, qy, qz, qw = self.numbers[start : start + _NUMBERS_PER_STONE]
            board[spot] = Stone(int(stone_id), kind, Pose((x, y, z), (qx, qy, qz, qw)))


def _numbers_of(stone: Stone | None) -> tuple[float, ...]:
    """Return a stone's id, position and quaternion, or zeros for an empty spot."""
    if stone is None:
        return (0,) * _NUMBERS_PER_STONE
    return (stone.id, *stone.pose.position_mm, *stone.pose.quaternion)
