"""The options that say which game it is: a record, or the rules and players of a new one."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

import click

from goishi.cli.bundles import (
    Decorator,
    bundle,
    choice_option,
    count_option,
    number_option,
    refuse_typed,
    stacked,
)
from goishi.cli.reporting import warn
from goishi.cli.values import Parsed
from goishi.core.color import Color
from goishi.equipment.goban import Goban
from goishi.errors import InputError
from goishi.players.player import THINK_S, TIMEOUT_S, PlayersByColor
from goishi.records.bundled import located
from goishi.records.kinds import RULES_NAMES, AnyGameConfig, AnyRecord, game_config_from, new_record
from goishi.records.reading import read_any_record, read_record
from goishi.records.record import Record
from goishi.rules.go.game import Game
from goishi.rules.go.notation import parse_board
from goishi.rules.voronoi.config import RULES_NAME

_BOARD = Parsed("size", parse_board)


@dataclass(frozen=True)
class RecordChoice:
    encoding: str | None
    game: int | None
    board: Goban | None
    rules: str | None = None

    def open(self, path: str, move: int | None = None) -> tuple[Record, Game]:
        """Read a game on a grid, replay it as far as a move, and print what is doubtful about it."""
        record = read_record(located(path), self.encoding, self.game, self.board).until(move)
        return record, _replay(record, path)

    def open_any(self, path: str, move: int | None = None) -> AnyRecord:
        """Read a game of either kind as far as a move, and print what is doubtful about it."""
        record = read_any_record(located(path), self.encoding, self.game, self.board).until(move)
        if isinstance(record, Record):
            if self.rules:
                raise InputError(f"{path} is a game on a grid; `match` and `play` make games of Voronoi Go")
            _replay(record, path)
            return replace(record, warnings=())  # they have been printed
        return record


def _replay(record: Record, path: str) -> Game:
    for warning in record.warnings:
        warn(f"{path}: {warning}")
    return record.replay(lambda warning: warn(f"{path}: {warning}"))


@dataclass(frozen=True)
class PlayerChoice:
    think: float
    engine_timeout: float
    black: str
    white: str = "human"

    @property
    def names(self) -> dict[Color, str]:
        return {Color.BLACK: self.black, Color.WHITE: self.white}

    def includes(self, *kinds: str) -> bool:
        """Return whether either player is of one of these kinds, such as "montecarlo" or "gtp"."""
        return any(name.partition(":")[0].strip().lower() in kinds for name in self.names.values())

    def seated(self, game_config: AnyGameConfig, seed: int | None) -> AbstractContextManager[PlayersByColor]:
        """Start the bots and engines for a `with` block, as `ready_players` does.

        Raises InputError for an option that neither of them has a use for.
        """
        from goishi.game.players import ready_players

        if not self.includes("montecarlo"):
            refuse_typed(["think"], "the player montecarlo")
        if not self.includes("gnugo", "gtp"):
            refuse_typed(["engine_timeout"], "an engine: gnugo or gtp:COMMAND")
        return ready_players(self.names, game_config, seed or 0, self.think, self.engine_timeout)


def record_between(game_config: AnyGameConfig, seats: PlayersByColor) -> AnyRecord:
    """Return the record of a new game, with the names of its bots and engines."""
    return new_record(game_config, *(seats[color].name if color in seats else None for color in Color))


game_option = count_option("--game", "Which game, of a file that holds several.", least=1)
encoding_option = click.option("--encoding", metavar="NAME", help="The encoding of a record that names none.")
record_options = bundle(
    "source",
    RecordChoice,
    game_option,
    encoding_option,
    click.option("--board", type=_BOARD, help="The board of a diagram that shows only a part of it."),
)
any_record_options = stacked(
    record_options,
    choice_option(
        "--rules", [RULES_NAME], "Refuse a record that is not of Voronoi Go. It is recognised without this."
    ),
)
board_option = click.option("--board", type=_BOARD, default="19", help="19, or columns by rows: 9x13.")


def _game_config(
    board: Goban, rules: str, komi: float | None, handicap: int = 0, free_handicap: bool = False
) -> AnyGameConfig:
    if handicap < 2:
        refuse_typed(["free_handicap"], "a `handicap` of two stones or more")
    return game_config_from(board, rules, komi, handicap, free_handicap)


def game_config_options(handicap: bool = True) -> Decorator:
    handicap_options = (
        count_option("--handicap", "Stones for Black.", default=0),
        click.option(
            "--free-handicap", is_flag=True, help="Black places them anywhere, and not on the stars."
        ),
    )
    return bundle(
        "game_config",
        _game_config,
        board_option,
        click.option("--rules", metavar="NAME", default="japanese", help=f"{', '.join(RULES_NAMES)}."),
        number_option("--komi", None, "[default: the rules' own, or 0.5 with a handicap]"),
        *(handicap_options if handicap else ()),
    )


def player_options(*seats: Decorator) -> Decorator:
    return bundle(
        "players",
        PlayerChoice,
        *seats,
        number_option("--think", "S", "montecarlo's time for a move.", THINK_S),
        number_option("--engine-timeout", "S", "An engine's time for one command.", TIMEOUT_S),
    )


def both_players(default: str) -> Decorator:
    """Return the options for Black and White. A command that seats no person by default takes none."""
    human = "human, " if default == "human" else ""
    help_ = f"{human}random, shapes, montecarlo, gnugo or gtp:COMMAND."
    return player_options(
        *(click.option(f"--{color}", metavar="PLAYER", default=default, help=help_) for color in Color)
    )
