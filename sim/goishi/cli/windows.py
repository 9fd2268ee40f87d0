"""`goishi play`, `goishi replay` and `goishi sandbox`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from goishi.cli import game_options
from goishi.cli import table_options as options
from goishi.cli.bundles import count_option, was_typed
from goishi.cli.game_options import PlayerChoice, RecordChoice
from goishi.cli.table_options import TableChoice, WindowChoice
from goishi.core.color import Color
from goishi.equipment.goban import Goban
from goishi.errors import InputError
from goishi.hand.config import TableConfig
from goishi.physics.solvers import AUTO, SOLVERS
from goishi.records.bundled import located
from goishi.records.kinds import AnyGameConfig, AnyRecord

if TYPE_CHECKING:
    from goishi.viewer.games.tab import GamesTab

_OF_A_NEW_GAME = ("board", "rules", "komi", "handicap", "free_handicap")
_OF_A_RECORD = ("move", "game", "encoding")


def configure_games(games: "GamesTab", table: TableChoice, pace_s: float) -> None:
    """Have every game in the window follow these options."""
    games.options = games.options._replace(pace_s=pace_s, gesture=table.gesture, configure=table.config)


def show_game(
    record: AnyRecord,
    table: TableChoice,
    window: WindowChoice,
    pace_s: float,
    move: int | None = None,
    path: Path | None = None,
) -> None:
    """Show a record in the window until that is closed, playing it from the start or waiting at a move."""
    from goishi.viewer.games.game_mode import OpenOptions

    start = None if move is None else len(record.until(move).steps)
    with window.opened() as app:
        configure_games(app.games, table, pace_s)
        app.games.show_record(record, OpenOptions(start), path)


def _users_file(name: str) -> Path | None:
    """The file that Save may write a RECORD back to: not standard input, a pipe or the bundled game."""
    return Path(name) if name != "-" and located(name) == name and Path(name).is_file() else None


@click.command()
@click.argument("path", metavar="[RECORD]", required=False)
@game_options.both_players("human")
@game_options.game_config_options()
@count_option("--move", "Carry a record on from this move.  [default: its last]")
@game_options.game_option
@game_options.encoding_option
@options.pace_option
@options.table_options
@options.window_options
def play(
    path: str | None,
    players: PlayerChoice,
    game_config: AnyGameConfig,
    move: int | None,
    game: int | None,
    encoding: str | None,
    pace: float,
    table: TableChoice,
    window: WindowChoice,
) -> None:
    """Play a new game in the window, or carry on a RECORD. It is saved after every move, to a new file.

    A record keeps its bots and GNU Go, unless --black or --white names another player.
    """
    from goishi.viewer.games.game_mode import OpenOptions

    for option in filter(was_typed, _OF_A_NEW_GAME if path else _OF_A_RECORD):
        reason = "is for a new game, and a record has its own" if path else "needs a record to carry on"
        raise InputError(f"`{option}` {reason}")
    record = RecordChoice(encoding, game, None).open_any(path) if path else None
    with window.opened() as app:
        games = app.games
        seed = table.seed or 0
        configure_games(games, table, pace)
        games.options = games.options._replace(think_s=players.think, timeout_s=players.engine_timeout)
        if path and record:
            games.show_record(record, OpenOptions(len(record.until(move).steps)), _users_file(path))
            games.carry_on({color: players.names[color] for color in Color if was_typed(color)}, seed)
        else:
            games.new_game(game_config, None, players.names, seed=seed)


@click.command()
@click.argument("path", metavar="RECORD")
@count_option("--move", "Open at this move, and wait there.")
@options.pace_option
@game_options.any_record_options
@options.table_options
@options.window_options
def replay(
    path: str, move: int | None, pace: float, source: RecordChoice, table: TableChoice, window: WindowChoice
) -> None:
    """Replay a record in the window. A click starts a variation, and only Save changes the file."""
    show_game(source.open_any(path), table, window, pace, move, _users_file(path))


@click.command()
@game_options.board_option
@options.equipment_options
@click.option(
    "--solver",
    "solver_name",
    type=click.Choice([AUTO, *SOLVERS], False),
    default=AUTO,
    help="Auto is exact. pybullet cannot tip a bowl, so its stones fall in a stream.",
)
@options.window_options
def sandbox(board: Goban, table: TableChoice, solver_name: str, window: WindowChoice) -> None:
    """Drop, drag, flick, spin and pour stones, with no rules."""
    from goishi.viewer.sandbox.mode import SandboxMode

    config = table.config(TableConfig.usual(board))
    with window.opened() as app:
        app.sandbox.show(SandboxMode(app.shell, config.equipment, config.seed, solver_name))
