"""The equipment, the hand's style and the seed of one table."""

from dataclasses import dataclass
from typing import Self

from goishi.equipment.equipment import Equipment
from goishi.equipment.goban import Goban
from goishi.errors import InputError
from goishi.hand.style import Style
from goishi.physics.solvers import PYBULLET, solver_named


@dataclass(frozen=True)
class TableConfig:
    """All that decides where the stones come to rest, apart from the moves and their gestures.

    Raises InputError for a negative seed or an unknown solver.
    """

    equipment: Equipment
    style: Style
    seed: int
    solver: str = PYBULLET

    def __post_init__(self) -> None:
        object.__setattr__(self, "solver", solver_named(self.solver, auto=PYBULLET))
        if self.seed < 0:
            raise InputError(f"the seed must not be negative: {self.seed}")

    @classmethod
    def usual(cls, goban: Goban) -> Self:
        """Return the configuration with the default stones, style and seed, on this board."""
        return cls(Equipment(goban), Style(), 0)
