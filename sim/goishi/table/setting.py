from dataclasses import dataclass
from typing import Self

from goishi.errors import InputError
from goishi.model.equipment import Equipment
from goishi.model.goban import Goban
from goishi.table.style import Style


@dataclass(frozen=True)
class Setting:
    """With the turns, this decides every pose."""

    equipment: Equipment
    style: Style
    seed: int

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise InputError(f"the seed must not be negative: {self.seed}")

    @classmethod
    def usual(cls, goban: Goban) -> Self:
        return cls(Equipment(goban), Style(), 0)
