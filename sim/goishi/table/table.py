"""The library's front door."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from goishi.errors import IllegalMoveError
from goishi.go.notation import parse_board
from goishi.model.clip import Clip
from goishi.model.color import Color
from goishi.model.equipment import Equipment
from goishi.model.stones import Stone
from goishi.records.reading import read_record
from goishi.records.record import Record
from goishi.table.go_rules import GoRules
from goishi.table.layout import Layout, Prisoners
from goishi.table.line import Line
from goishi.table.rules import Rules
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
        rules: Rules | None = None,
    ) -> None:
        """`board` is 19 or "9x13", and replaces the equipment's. The rules are Go's unless given."""
        equipment = equipment or Equipment()
        if board is not None:
            equipment = equipment.with_grid(parse_board(str(board)))
        self.equipment = equipment
        setting = Setting(equipment, Style.named(style) if isinstance(style, str) else style, seed)
        self._line = Line(setting, rules or GoRules(equipment.goban))

    @classmethod
    def from_record(cls, record: Record | str | Path, gesture: str = "set", **options: Any) -> Self:
        """An empty board with the record's turns ahead of it, for `redo` and `jump`."""
        if not isinstance(record, Record):
            record = read_record(record)
        equipment = (options.pop("equipment", None) or Equipment()).with_grid(record.goban)
        table = cls(equipment=equipment, **options)
        table._line.load(record.steps, Gesture.named(gesture))
        return table

    @property
    def turn(self) -> int:
        """How many turns have been played. Moves, passes and a record's set-ups are all turns."""
        return self._line.cursor

    @property
    def turns(self) -> int:
        """Likewise, with those that `redo` would play."""
        return len(self._line)

    @property
    def layout(self) -> Layout:
        return self._line.layout()

    @property
    def stones(self) -> dict[str, Stone]:
        """The stones on the board, by the names of their points."""
        return {spot.name: stone for spot, stone in self.layout.board.items()}

    @property
    def last_played(self) -> Stone | None:
        """The stone of the latest move that was not a pass, if it is still on the board."""
        spot = self._line.last_spot
        return self.layout.board.get(spot) if spot else None

    def lid(self, captor: str) -> Prisoners:
        return self.layout.lids[Color.named(captor)]

    def play(self, move: Any, gesture: str = "set") -> Clip:
        """Play a point such as "Q16", or "pass". An illegal move raises, and changes nothing."""
        self._line.play(move, Gesture.named(gesture))
        return self._simulate(self.turn - 1)

    def undo(self) -> Clip:
        return self._line.step_back()()

    def redo(self) -> Clip:
        if self.turn == self.turns:
            raise IllegalMoveError("there is no move to redo")
        self._line.seek(self.turn + 1)
        return self._simulate(self.turn - 1)

    def jump(self, turn: int, on_clip: Callable[[Clip], object] = lambda _: None) -> None:
        """Go to just after a turn. Those that have never been played are simulated on the way."""
        self._line.seek(turn)
        while self._line.simulated < turn:
            on_clip(self._simulate(self._line.simulated))

    def _simulate(self, number: int) -> Clip:
        clip, after = self._line.job(number)()
        self._line.learn(self._line.turn(number), after)
        return clip
