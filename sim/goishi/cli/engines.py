"""`goishi match`, `goishi gtp` and `goishi serve`."""

import os
import sys
import threading
from dataclasses import fields
from pathlib import Path

import click

from goishi.cli import game_options
from goishi.cli import table_options as options
from goishi.cli.bundles import refuse_typed
from goishi.cli.game_options import PlayerChoice, record_between
from goishi.cli.reporting import complain, print_fields, print_json, warn
from goishi.cli.table_options import TableChoice, WindowChoice
from goishi.core.color import Color
from goishi.core.progress import progress
from goishi.equipment.stones import STONE_PARAMETERS
from goishi.errors import EngineError, GraphicsError, InputError
from goishi.records.kinds import AnyGameConfig
from goishi.rules.go.config import GameConfig


@click.command()
@options.output_option("An SGF file, or JSON for Voronoi Go, saved after every move.")
@game_options.both_players("shapes")
@game_options.game_config_options()
@options.table_options
@options.json_option
def match(
    output: Path, players: PlayerChoice, game_config: AnyGameConfig, table: TableChoice, as_json: bool
) -> None:
    """Play two bots or engines against each other, with no window."""
    from goishi.game.match import play_match

    with players.seated(game_config, table.seed) as seats, progress("Playing", "move") as bar:
        if len(seats) < len(Color):
            raise InputError("a match needs two players that are not human")
        played = table.load(record_between(game_config, seats))
        played.save(output)
        played.jump(played.turns)

        def after_move() -> None:
            bar.update()
            try:
                played.save(output)
            except InputError as error:
                warn(f"move {played.state.moves} is not saved: {error}")

        try:
            play_match(played, seats, after_move)
        except EngineError as error:
            raise EngineError(f"{error}; the game so far is in {output}") from error
        finally:
            played.save(output)
    report = {"file": str(output), "result": played.result, "moves": played.state.moves}
    (print_json if as_json else print_fields)(report)


@click.command()
@game_options.player_options(
    click.option(
        "--player",
        "black",
        metavar="PLAYER",
        default="montecarlo",
        help="random, shapes, montecarlo, gnugo or gtp:COMMAND.",
    )
)
@game_options.game_config_options(handicap=False)
@click.option("--window", "shown", is_flag=True, help="Show the game with physical stones.")
@options.table_options
@options.window_options
def gtp(
    players: PlayerChoice, game_config: AnyGameConfig, shown: bool, table: TableChoice, window: WindowChoice
) -> None:
    """Be a GTP engine on standard input and output, for Sabaki, GoGui and the like."""
    from goishi.gtp.server import GtpServer

    if not isinstance(game_config, GameConfig):
        raise InputError("GTP knows only Go on a grid; `goishi serve` plays Voronoi Go")
    if not shown:
        of_the_window = {field.name for field in (*fields(TableChoice), *fields(WindowChoice))} - {"seed"}
        refuse_typed([*STONE_PARAMETERS, *sorted(of_the_window)], "the table that `shown` shows")
        if players.includes("gnugo", "gtp"):
            refuse_typed(["seed"], "a bot, or the table that `shown` shows")
    with players.seated(game_config, table.seed) as seats:
        if not seats:
            raise InputError("an engine's player cannot be human")
        server = GtpServer(game_config, seats[Color.BLACK])
        # A stream of its own, which a thread can still be reading when the program ends.
        requests = os.fdopen(os.dup(sys.stdin.fileno()), encoding="utf-8", errors="replace")
        situation = server.situation
        if not (shown and situation):
            with requests:
                server.serve(requests, sys.stdout)
            return

        from goishi.viewer.games.mirror_mode import MirrorMode

        # On Windows, loading SciPy or starting a worker would hang while a thread waits on standard input.
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), sys.stdin.fileno())
        # Only replies reach standard output. What a driver or a worker prints goes to standard error.
        replies = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8", newline="\n")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        serving = threading.Thread(target=server.serve, args=(requests, replies), daemon=True)
        serving.start()
        is_built = False
        try:
            with window.opened() as app:
                app.games.show(MirrorMode(lambda: server.situation, table.load, app.games, situation))
                is_built = True
        except Exception as error:
            if not is_built or isinstance(error, GraphicsError):  # there never was a window
                raise
            complain(f"the window failed, and the game goes on without it: {error!r}")
        serving.join()  # the controller's game goes on if only the window was closed


@click.command()
def serve() -> None:
    """Let a program in any language drive the simulator, by JSON lines on standard input and output.

    Each request has an id and a cmd: new, open, play, snap, pass, undo, position, score, save, render, close
    or drop. For example: {"id": 1, "cmd": "new", "board": 9}. docs/serve.md has the rest.
    """
    from goishi.serve import json_lines

    json_lines.serve(sys.stdin.buffer, sys.stdout.buffer)
