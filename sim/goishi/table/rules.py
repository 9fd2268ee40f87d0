"""What the table needs from a game's rules. It assumes no grid."""

from typing import Any, NamedTuple, Protocol

from goishi.model.color import Color
from goishi.model.pose import Place


class Spot(NamedTuple):
    """Where the rules have a stone."""

    name: str
    x_mm: float
    y_mm: float


class Change(NamedTuple):
    """What one turn does to the position, in this order."""

    cleared: tuple[Spot, ...] = ()  # their stones go back to the bowls
    placed: tuple[tuple[Spot, Color], ...] = ()
    captured: tuple[Spot, ...] = ()  # their stones go to the captor's lid
    played: bool = True  # a move; otherwise the stones are only set up
    dropped_at_mm: Place | None = None  # if the stone falls there first, and is then moved to its spot


class Rules(Protocol):
    def play(self, move: Any) -> Change:
        """Raise a GoishiError, and change nothing, if the move is refused."""

    def undo(self) -> None: ...

    def position(self) -> dict[Spot, Color]: ...
