"""A game on a grid, as it was recorded."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from goishi.core.argument_types import checked
from goishi.core.color import Color
from goishi.equipment.goban import Goban
from goishi.errors import InputError
from goishi.records.nodes import new_root, read_game_info, read_step
from goishi.records.repair import place_handicap, repair
from goishi.records.tree import Node
from goishi.rules.go.config import GameConfig
from goishi.rules.go.game import Game
from goishi.rules.go.notation import parse_board
from goishi.rules.go.rulesets import JAPANESE, find_ruleset
from goishi.rules.go.steps import Move, Setup, Step

MAX_STEPS = 20_000


@dataclass(frozen=True, eq=False)
class Record:
    """A game as a file holds it: its tree, and one line of play through that from the root to an end."""

    root: Node
    info: Node  # a copy of this line's game information: players, komi, result and so on
    game_config: GameConfig
    steps: tuple[Step, ...]
    nodes: tuple[Node, ...]  # the one behind each step
    warnings: tuple[str, ...] = ()  # what the reader had to repair or guess
    collection: tuple[Node, ...] = ()  # the roots of all the games in its file

    def __repr__(self) -> str:
        players = f"{self.black_player or 'Black'} against {self.white_player or 'White'}"
        return f"<Record: {players}, {self.goban.columns} × {self.goban.rows}, {self.moves} moves>"

    @classmethod
    def of(cls, through: Node) -> Self:
        """The record whose line runs through this node, of a tree that has been repaired."""
        root, *rest = line = through.line()
        if len(rest) > MAX_STEPS:
            raise InputError(f"a line of {len(rest):,} nodes is past the limit of {MAX_STEPS:,}")
        info = read_game_info(line)
        goban, handicap = parse_board(root.text("SZ") or ""), int(info.text("HA") or 0)
        steps: list[Step] = []
        try:
            for node in line:
                steps.append(read_step(node, goban))
        except InputError as error:
            moves = sum(isinstance(step, Move) for step in steps)
            is_move = node.properties.keys() & {"B", "W"}
            place = f"move {moves + 1}" if is_move else f"the set-up after move {moves}"
            raise InputError(f"{place}: {error}") from error

        opening = next((index for index, step in enumerate(steps) if step[0]), None)
        free_handicap = handicap >= 2
        if free_handicap and opening is not None and isinstance(placed := steps[opening], Setup):
            steps[opening], free_handicap = placed._replace(to_play=placed.to_play or Color.WHITE), False
        ruleset = find_ruleset(info.text("RU") or "") or JAPANESE
        game_config = GameConfig(goban, ruleset, float(info.text("KM") or 0), handicap, free_handicap)
        first = 0 if any(steps[0]) else 1  # a root that sets nothing up is no step
        return cls(root, info, game_config, tuple(steps[first:]), tuple(line[first:]))

    @classmethod
    def from_collection(cls, roots: list[Node] | tuple[Node, ...], index: int, warnings: list[str]) -> Self:
        """Repair one of a file's games, counted from 0, and return the record of its main line."""
        if not 0 <= index < len(roots):
            raise InputError(f"there is no game {index + 1}: it holds {len(roots)}")
        repair(roots[index], warnings)
        return replace(cls.of(roots[index]), warnings=tuple(warnings), collection=tuple(roots))

    @classmethod
    def new(
        cls,
        game_config: GameConfig,
        black: str | None = None,
        white: str | None = None,
        date: str | None = None,
    ) -> Self:
        """The record of a game that is yet to start, with any fixed handicap in place."""
        goban = game_config.goban
        root = new_root(goban, RU=game_config.ruleset.name, KM=game_config.komi, PB=black, PW=white, DT=date)
        if game_config.handicap >= 2 and game_config.free_handicap:
            root.set("HA", game_config.handicap)
        elif game_config.handicap >= 2:
            place_handicap(root, goban, game_config.handicap)
        return cls.from_collection([root], 0, [])

    @property
    def goban(self) -> Goban:
        return self.game_config.goban

    @property
    def komi(self) -> float | None:
        """The komi, or None if the record gives none."""
        return self.game_config.komi if self.info.text("KM") else None

    @property
    def black_player(self) -> str | None:
        return self.info.text("PB")

    @property
    def white_player(self) -> str | None:
        return self.info.text("PW")

    @property
    def moves(self) -> int:
        """How many moves the line has, passes included."""
        return sum(isinstance(step, Move) for step in self.steps)

    @checked
    def until(self, move: int | None) -> Self:
        """This record cut off just before the move that follows `move`.

        Move 0 leaves the set-up stones, and None leaves all. Raises InputError if there is no such move.
        """
        starts = [index for index, step in enumerate(self.steps) if isinstance(step, Move)]
        if move is None or move == len(starts):
            return self
        if not 0 <= move < len(starts):
            raise InputError(f"there is no move {move}: the record has {len(starts)}")
        return replace(self, steps=self.steps[: starts[move]], nodes=self.nodes[: starts[move]])

    def replay(self, warn: Callable[[str], object] = lambda _: None) -> Game:
        """Play the line as written and return the Game. `warn` hears of each move that breaks the rules."""
        game = Game(self.game_config)
        for step in self.steps:
            if breach := game.replay(step).breach:
                warn(f"move {game.moves} is played as written, against the rules: {breach}")
        return game
