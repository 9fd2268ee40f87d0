"""The library's front door."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self
from warnings import warn

from goishi.errors import IllegalMoveError, InputError
from goishi.go.notation import parse_board, parse_point
from goishi.go.rulesets import find_ruleset
from goishi.go.terms import Terms
from goishi.model.clip import Clip
from goishi.model.color import Color
from goishi.model.equipment import Equipment
from goishi.model.stones import Stone
from goishi.records.reading import read_record
from goishi.records.record import Record
from goishi.table.book import Book, stored_setting
from goishi.table.layout import Layout, Prisoners
from goishi.table.setting import Setting
from goishi.table.style import Gesture, Style


class Table:
    """A game with physical stones and no window. Every call returns with the stones at rest."""

    def __init__(
        self,
        board: int | str | None = None,
        *,
        seed: int = 0,
        style: str | Style = "natural",
        equipment: Equipment | None = None,
        rules: str = "japanese",
        komi: float | None = None,
        handicap: int = 0,
    ) -> None:
        """`board` is 19 or "9x13", and replaces the equipment's."""
        equipment = equipment or Equipment()
        goban = parse_board(str(board or f"{equipment.goban.columns}x{equipment.goban.rows}"))
        setting = Setting(
            equipment.with_grid(goban), Style.named(style) if isinstance(style, str) else style, seed
        )
        self._book = Book(Record.new(Terms.usual(goban, find_ruleset(rules), komi, handicap)), setting)
        self.jump(self.turns)

    @classmethod
    def from_record(cls, record: Record | str | Path) -> Self:
        """An empty board with the record's turns ahead of it. A game that Goishi saved looks as it did."""
        if not isinstance(record, Record):
            record = read_record(record)
        for warning in record.warnings:
            warn(warning, stacklevel=2)
        setting = stored_setting(record, warn) or Setting.usual(record.goban)
        return cls.from_book(Book(record, setting, warn=warn))

    @classmethod
    def from_book(cls, book: Book) -> Self:
        table = cls.__new__(cls)
        table._book = book
        return table

    @property
    def equipment(self) -> Equipment:
        return self._book.setting.equipment

    @property
    def turn(self) -> int:
        """How many turns have been played. Moves, passes and a record's set-ups are all turns."""
        return self._book.cursor

    @property
    def turns(self) -> int:
        """Likewise, with those that `redo` would play."""
        return len(self._book)

    @property
    def layout(self) -> Layout:
        return self._book.layout()

    @property
    def stones(self) -> dict[str, Stone]:
        """The stones on the board, by the names of their points."""
        return {spot.name: stone for spot, stone in self.layout.board.items()}

    @property
    def last_played(self) -> Stone | None:
        """The stone of the latest move that was not a pass, if it is still on the board."""
        spot = self._book.last_spot
        return self.layout.board.get(spot) if spot else None

    def lid(self, captor: str) -> Prisoners:
        return self.layout.lids[Color.named(captor)]

    def play(self, move: Any, gesture: str = "set") -> Clip:
        """Play a point such as "Q16", or "pass". An illegal move raises, and changes nothing."""
        self._book.play(move, Gesture.named(gesture))
        return self._book.simulate(self.turn - 1)

    def undo(self) -> Clip:
        return self._book.step_back()()

    def redo(self) -> Clip:
        if self.turn == self.turns:
            raise IllegalMoveError("there is no move to redo")
        self._book.seek(self.turn + 1)
        return self._book.simulate(self.turn - 1)

    def jump(self, turn: int) -> None:
        """Go to just after a turn. Those that have never been played are simulated on the way."""
        self._book.seek(turn)
        self._book.catch_up()

    def count(self, dead: Iterable[str] = ()) -> str:
        """End the game, with the stones on these points dead, and return the result, such as "B+2.5"."""
        points = {parse_point(name) for name in dead}
        if not points <= self._book.game.stones.keys():
            raise InputError("only a point that holds a stone can be dead")
        result = self._book.count(points).result
        self._book.catch_up()
        return result

    def save(self, path: str | Path) -> None:
        """As SGF, with the equipment, the seed, the gestures and the poses."""
        self._book.save(path)
