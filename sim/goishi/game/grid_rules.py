"""Adapts the rules of Go on a grid to the hand, which knows only spots in millimetres and changes to them."""

from typing import NamedTuple

from goishi.core.color import Color
from goishi.equipment.goban import Goban
from goishi.errors import InputError
from goishi.game.physical_game import AnyMove
from goishi.hand.change import Change, Spot
from goishi.records.tree import Node
from goishi.rules.go.config import GameConfig
from goishi.rules.go.game import Game
from goishi.rules.go.notation import parse_move, point_name
from goishi.rules.go.steps import Move, Outcome, Setup, Step


class GridMove(NamedTuple):
    """A move, pass or set-up on a grid, and the node of the record's tree that holds it."""

    step: Step
    node: Node


class GridRules:
    """Go on a grid, as the `Rules` that a timeline needs."""

    def __init__(self, game_config: GameConfig, goban: Goban) -> None:
        self.game = Game(game_config)
        self.spots = {
            point: Spot(point_name(point), *goban.position_mm(point)) for point in self.game.neighbours
        }

    def play(self, move: AnyMove) -> tuple[Step, Change]:
        """Apply a move, and return it as a step, with the change that it made to the position.

        A point's name or a pass must be legal, while a record's step is applied as it is written. Raises
        IllegalMoveError for an illegal move, and InputError for anything that is not a move on a grid.
        """
        if isinstance(move, str):
            outcome = self.game.play(parse_move(move))
        elif isinstance(move, Move | Setup):
            outcome = self.game.replay(move)
        else:
            raise InputError("a move on a grid is a point such as Q16, or a pass")
        return self.game.steps[-1], self._change(outcome)

    def replay(self, move: GridMove) -> Change:
        return self._change(self.game.replay(move.step))

    def undo(self) -> None:
        self.game.undo()

    def captures(self) -> dict[Color, int]:
        return dict(self.game.captures)

    def position(self) -> dict[Spot, Color]:
        return {self.spots[point]: color for point, color in self.game.stones.items()}

    def _change(self, outcome: Outcome) -> Change:
        """Return the outcome of the latest step, with spots in place of its points."""
        return Change(
            cleared=tuple(self.spots[point] for point in outcome.cleared),
            placed=tuple((self.spots[point], color) for point, color in outcome.placed.items()),
            captured=tuple(self.spots[point] for point in outcome.captured),
            played=isinstance(self.game.steps[-1], Move),
        )
