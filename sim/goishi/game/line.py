"""A summary of one line of play, made once so that the window need not walk the record in every frame."""

from bisect import bisect_right
from dataclasses import dataclass, field

from goishi.errors import InputError
from goishi.hand.change import Spot
from goishi.records.tree import Node


@dataclass(frozen=True, eq=False)
class Line:
    """The moves, forks and comments of the main line or of one variation.

    A position on the line is given as the number of turns that lead to it, so the start is turn 0. Turns and
    moves differ, since a set-up is a turn but not a move.
    """

    moves: tuple[int, ...]  # how many moves have been played after each turn
    placed: tuple[tuple[Spot, ...], ...]  # the spots that each turn put a stone on
    info: Node = field(default_factory=Node)  # the players, the date and so on
    forks: tuple[int, ...] = ()  # the turns after which the record has several continuations
    comments: tuple[int, ...] = ()  # the turns that have a comment
    branch_turn: int | None = None  # the last turn on the main line, if this line leaves it
    result: str | None = None  # at the line's end, on a grid

    def turn_of_move(self, move: int) -> int:
        """Return the last turn at which so many moves have been played. Raises InputError if none is."""
        if not 0 <= move <= self.moves[-1]:
            raise InputError(f"there is no move {move}: this line has {self.moves[-1]}")
        return bisect_right(self.moves, move) - 1

    def is_variation(self, turn: int) -> bool:
        """Return whether a turn is off the main line."""
        return self.branch_turn is not None and turn > self.branch_turn

    def numbers(self, last_turn: int) -> dict[Spot, int]:
        """Return the number of the latest move on each spot. A variation numbers only its own, from 1."""
        start = (self.branch_turn or 0) if self.is_variation(last_turn) else 0
        numbers: dict[Spot, int] = {}
        for turn in range(start + 1, last_turn + 1):
            is_move = self.moves[turn] > self.moves[turn - 1]
            for spot in self.placed[turn]:
                if is_move:
                    numbers[spot] = self.moves[turn] - self.moves[start]
                else:
                    numbers.pop(spot, None)  # a stone that was set up has no number
        return numbers
