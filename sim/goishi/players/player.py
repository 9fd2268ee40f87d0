"""What a bot or an engine is shown, and what it must answer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from goishi.core.color import Color
from goishi.equipment.goban import Point
from goishi.rules.go.config import GameConfig
from goishi.rules.go.game import Game
from goishi.rules.go.steps import Step

RESIGN: Literal["resign"] = "resign"

Choice = Point | None | Literal["resign"]  # None is a pass


class Situation(NamedTuple):
    """A game as it stands, in a form that can be handed to another thread or process."""

    game_config: GameConfig
    steps: tuple[Step, ...]
    to_play: Color

    @classmethod
    def of(cls, game: Game, to_play: Color | None = None) -> "Situation":
        return cls(game.game_config, tuple(game.steps), to_play or game.to_play)

    def game(self) -> Game:
        """A new game with these steps replayed."""
        game = Game.after(self.game_config, self.steps)
        game.to_play = self.to_play
        return game


THINK_S, TIMEOUT_S = 1.0, 120.0  # the usual times: a bot's for a move, and an engine's for one command

_Situation = TypeVar("_Situation")
_Choice = TypeVar("_Choice")


class Player(ABC, Generic[_Situation, _Choice]):
    """A bot or an engine."""

    name: str
    on_grid = True  # False for a player of Voronoi Go
    thinks_in_python = True  # and so can be sent to a worker process to think

    def greet(self, game_config: Any) -> None:
        """Wait until the player is ready for a game, and has its `name`. Raises EngineError if it fails."""

    @abstractmethod
    def choose(self, situation: _Situation) -> _Choice:
        """Return a legal move for the side to play. Raises EngineError if the player fails."""

    def dead_stones(self, situation: _Situation) -> set[Point] | None:
        """The stones of a finished game that the player calls dead, or None if it does not say."""
        return None

    def sees_dead_stones(self) -> bool:
        """Whether the player ever calls a stone dead, so that its empty list is an opinion."""
        return False

    def close(self) -> None:
        """End the player's process, if it has one. Any thread can call this, and more than once."""


GoPlayer = Player[Situation, Choice]
AnyPlayer = Player[Any, Any]  # of either kind of Go
PlayersByColor = Mapping[Color, AnyPlayer]  # a colour that is missing is played by a person
