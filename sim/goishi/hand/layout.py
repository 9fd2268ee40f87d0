"""Where every stone lies between two turns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from goishi.core.color import Color
from goishi.equipment.stones import Stone
from goishi.hand.change import Spot

LID_CAPACITY = 40


class Prisoners(NamedTuple):
    """The captured stones in one lid."""

    shown: tuple[Stone, ...] = ()
    hidden: int = 0  # how many more there are; stones beyond LID_CAPACITY are only counted

    @property
    def total(self) -> int:
        return len(self.shown) + self.hidden


@dataclass(frozen=True)
class Layout:
    """The stones on the board by their spots, and those in the lids by their captors."""

    board: Mapping[Spot, Stone] = field(default_factory=dict)
    lids: Mapping[Color, Prisoners] = field(default_factory=lambda: dict.fromkeys(Color, Prisoners()))
    drawn: int = 0  # how many stones have left the bowls, which is also the next one's id

    @property
    def in_lids(self) -> list[Stone]:
        return [stone for lid in self.lids.values() for stone in lid.shown]

    @property
    def stones(self) -> list[Stone]:
        return [*self.board.values(), *self.in_lids]


def describe_stone(spot: Spot | None, stone: Stone) -> dict[str, object]:
    """Return a stone and its spot as the commands' JSON gives them. A stone off the board has no spot."""
    return {
        "point": spot.name if spot else None,
        "spot_mm": spot.place_mm if spot else None,
        **stone.kind.describe(),
        **stone.pose._asdict(),
    }
