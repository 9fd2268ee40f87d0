"""The layout after every turn, stored as what changed."""

from collections.abc import Mapping
from typing import NamedTuple

from goishi.model.color import Color
from goishi.model.stones import Stone
from goishi.table.layout import Layout, Prisoners
from goishi.table.rules import Spot


class _Difference(NamedTuple):
    spots: tuple[Spot, ...]
    before: tuple[Stone | None, ...]
    after: tuple[Stone | None, ...]
    lids: Mapping[Color, Prisoners]
    drawn: int


class History:
    """Reading a layout costs as much as its distance from the last one that was read."""

    def __init__(self) -> None:
        self._differences: list[_Difference] = []
        self._board: dict[Spot, Stone] = {}
        self._at = 0

    def __len__(self) -> int:
        return len(self._differences)

    def append(self, after: Layout) -> None:
        before = self.layout(len(self))
        spots = tuple(
            spot
            for spot in {**before.board, **after.board}
            if before.board.get(spot) != after.board.get(spot)
        )
        old, new = (tuple(map(layout.board.get, spots)) for layout in (before, after))
        lids = before.lids if before.lids == after.lids else after.lids
        self._differences.append(_Difference(spots, old, new, lids, after.drawn))

    def truncate(self, turns: int) -> None:
        self._wind(min(turns, self._at))
        del self._differences[turns:]

    def layout(self, turns: int) -> Layout:
        self._wind(turns)
        if not turns:
            return Layout()
        last = self._differences[turns - 1]
        return Layout(dict(self._board), last.lids, last.drawn)

    def _wind(self, turns: int) -> None:
        while self._at != turns:
            forwards = self._at < turns
            difference = self._differences[self._at if forwards else self._at - 1]
            for spot, stone in zip(
                difference.spots, difference.after if forwards else difference.before, strict=True
            ):
                if stone:
                    self._board[spot] = stone
                else:
                    del self._board[spot]
            self._at += 1 if forwards else -1
