from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from goishi.errors import InputError
from goishi.go.game import Game
from goishi.go.steps import Move, Step
from goishi.model.goban import Goban


@dataclass(frozen=True)
class Record:
    """The main line of one game."""

    goban: Goban
    steps: tuple[Step, ...] = ()
    komi: float | None = None
    black_player: str | None = None
    white_player: str | None = None
    comments: Mapping[int, str] = field(default_factory=dict)  # by the number of steps before each
    warnings: tuple[str, ...] = ()  # what the reader had to guess or leave out

    @property
    def moves(self) -> int:
        """Passes included."""
        return sum(isinstance(step, Move) for step in self.steps)

    def until(self, move: int | None) -> Self:
        """The record up to just before the next move. Move 0 leaves the set-up stones; None leaves all."""
        starts = [index for index, step in enumerate(self.steps) if isinstance(step, Move)]
        if move is None or move == len(starts):
            return self
        if not 0 <= move < len(starts):
            raise InputError(f"there is no move {move}: the record has {len(starts)}")
        return replace(self, steps=self.steps[: starts[move]])

    def replay(self, warn: Callable[[str], object] = lambda _: None) -> Game:
        """The game as written, with a warning for each move that breaks the rules."""
        game = Game(self.goban)
        for step in self.steps:
            if breach := game.replay(step).breach:
                warn(f"move {game.moves} is played as written, against the rules: {breach}")
        return game
