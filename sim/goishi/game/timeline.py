"""The turns of one line of play, a cursor among them, and the layouts that have been simulated."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from goishi.core.color import Color
from goishi.equipment.stones import Stone
from goishi.errors import InputError
from goishi.game.layout_delta import LayoutDelta
from goishi.hand.change import Change, Spot, Turn
from goishi.hand.layout import Layout
from goishi.hand.style import Gesture

MoveT = TypeVar("MoveT")  # a move as one kind of Go keeps it
_MoveT_contra = TypeVar("_MoveT_contra", contravariant=True)


class Rules(Protocol[_MoveT_contra]):
    """What a timeline needs from either kind of Go, in order to keep the position at its cursor."""

    def replay(self, move: _MoveT_contra) -> Change:
        """Apply a move that was accepted before, and return the change that it makes to the position."""

    def undo(self) -> None:
        """Take back the latest move."""

    def position(self) -> dict[Spot, Color]:
        """Return the colour of the stone on each spot that has one."""

    def captures(self) -> Mapping[Color, int]:
        """Return how many stones each colour has captured."""


@dataclass(slots=True)
class Entry(Generic[MoveT]):
    """One turn: its `move` for the rules, its `turn` for the hand, and its `delta` from the physics."""

    move: MoveT
    turn: Turn
    delta: LayoutDelta | None = None  # what it changed in the layout, or None until it is simulated


class Timeline(Generic[MoveT]):
    """The turns of a game, numbered from 0. The rules may have applied more than have been simulated."""

    def __init__(self, rules: Rules[MoveT]) -> None:
        self.rules = rules
        self.cursor = 0  # how many turns the rules have applied
        self.simulated = 0  # how many turns, from the first, have a known layout
        self.revision = 0  # it rises whenever turns are added or dropped
        self._entries: list[Entry[MoveT]] = []
        # Only one whole board is kept, that which was last asked for. The deltas give any other.
        self._board: dict[Spot, Stone] = {}
        self._board_turns = 0  # how many turns lead to it

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry[MoveT]]:
        return iter(self._entries)

    def __getitem__(self, number: int) -> Entry[MoveT]:
        return self._entries[number]

    @property
    def last_spot(self) -> Spot | None:
        """The spot of the latest move before the cursor that was not a pass."""
        changes = (self[number].turn.change for number in reversed(range(self.cursor)))
        return next((change.placed[0][0] for change in changes if change.played and change.placed), None)

    def add(self, move: MoveT, change: Change, gesture: Gesture) -> None:
        """Add the move that the rules have just applied, in place of any turns after the cursor."""
        self.forget_ahead()
        self._entries.append(Entry(move, Turn(self.cursor, change, gesture)))
        self.cursor += 1

    def forget_ahead(self) -> None:
        """Drop the turns after the cursor."""
        self._seek_board(min(self.cursor, self._board_turns))
        self.simulated = min(self.simulated, self.cursor)
        del self._entries[self.cursor :]
        self.revision += 1

    def seek(self, cursor: int) -> None:
        """Move the cursor, and the rules with it, to just after so many turns.

        Raises InputError if the game has fewer.
        """
        if not 0 <= cursor <= len(self):
            raise InputError(f"there is no turn {cursor}: the game has {len(self)}")
        while self.cursor > cursor:
            self.rules.undo()
            self.cursor -= 1
        while self.cursor < cursor:
            self.rules.replay(self[self.cursor].move)
            self.cursor += 1

    def awaits(self, turn: Turn) -> bool:
        """Return whether a turn is the first with no layout, and has not been replaced by another move."""
        return self.simulated < len(self) and self[self.simulated].turn is turn

    def add_layout(self, after: Layout) -> None:
        """Keep the layout after the first turn that had not been simulated."""
        self[self.simulated].delta = LayoutDelta.between(self.layout_after(self.simulated), after)
        self.simulated += 1
        # The next move gets the very stones that this one left, which it can compare by identity.
        self._board = dict(after.board)
        self._board_turns = self.simulated

    def layout_after(self, turns: int) -> Layout:
        """Return the layout after so many turns, which must all have been simulated.

        The time that this takes grows with the distance from the layout that was last asked for.
        """
        self._seek_board(turns)
        if not turns:
            return Layout()
        delta = self._delta(turns - 1)
        return Layout(dict(self._board), delta.lids, delta.drawn)

    def _delta(self, number: int) -> LayoutDelta:
        delta = self[number].delta
        assert delta, "the turn has not been simulated"
        return delta

    def _seek_board(self, turns: int) -> None:
        """Apply deltas to `_board`, forwards or backwards, until it is the board after so many turns."""
        while self._board_turns < turns:
            self._delta(self._board_turns).apply(self._board, forwards=True)
            self._board_turns += 1
        while self._board_turns > turns:
            self._board_turns -= 1
            self._delta(self._board_turns).apply(self._board, forwards=False)
