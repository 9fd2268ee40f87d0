"""What the rules ask the hand to do. Nothing here assumes a grid."""

from typing import NamedTuple

from goishi.core.color import Color
from goishi.core.pose import Place
from goishi.hand.style import Gesture


class Spot(NamedTuple):
    """Where the rules have a stone: a point of the grid, or any place in Voronoi Go."""

    name: str
    x_mm: float
    y_mm: float

    @property
    def place_mm(self) -> Place:
        return self.x_mm, self.y_mm


class Change(NamedTuple):
    """What one turn does to the position. Stones are first cleared, then placed, and then captured."""

    cleared: tuple[Spot, ...] = ()  # their stones go back to the bowls
    placed: tuple[tuple[Spot, Color], ...] = ()
    captured: tuple[Spot, ...] = ()  # their stones go to the captor's lid
    played: bool = True  # true for a move, and false for stones that are only set up
    dropped_at_mm: Place | None = None  # in Voronoi Go, where the stone falls before it is moved to its spot


class Turn(NamedTuple):
    """One move, pass or set-up, as the hand performs it."""

    number: int  # from 0
    change: Change
    gesture: Gesture
