"""Signs drawn over a position."""

from enum import Enum, auto
from typing import NamedTuple

from goishi.model.color import Color


class Symbol(Enum):
    CIRCLE = auto()
    SQUARE = auto()
    TRIANGLE = auto()
    CROSS = auto()
    LABEL = auto()
    VARIATION = auto()  # a label that Goishi adds
    LINE = auto()
    ARROW = auto()
    BLACK_TERRITORY = auto()
    WHITE_TERRITORY = auto()


class Mark(NamedTuple):
    symbol: Symbol
    place_mm: tuple[float, float]
    on_stone: Color | None = None
    text: str = ""
    end_mm: tuple[float, float] | None = None  # of a line or an arrow
