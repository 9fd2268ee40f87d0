"""Starts bots and engines from the names that users type."""

import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from goishi.core.color import Color
from goishi.errors import InputError, require_between
from goishi.gtp import gnugo
from goishi.gtp.engine import GtpEngine, require_square
from goishi.players.bots import MonteCarloBot, RandomBot, ShapesBot
from goishi.players.player import THINK_S, TIMEOUT_S, AnyPlayer, PlayersByColor
from goishi.players.voronoi_bots import GreedyVoronoiBot, RandomVoronoiBot
from goishi.records.kinds import AnyGameConfig
from goishi.rules.go.config import GameConfig

HUMAN = "human"
GNU_GO = "gnugo"
ENGINE = "gtp:"  # followed by the engine's command
# The name that users type for each bot, by the name that it has in records.
_BOTS = {RandomBot.name: "random", ShapesBot.name: "shapes", MonteCarloBot.name: "montecarlo"}

Names = Mapping[Color, str]  # the players, as users type them


def start_players(
    names: Names,
    game_config: AnyGameConfig,
    seed: int = 0,
    think_s: float = THINK_S,
    timeout_s: float = TIMEOUT_S,
) -> PlayersByColor:
    """Start the named players that are not human, and return them without waiting until they are ready.

    The caller must greet and close them. `think_s` is montecarlo's time for a move, and `timeout_s` an
    engine's for one command. Raises InputError for an unknown name, and EngineError for an engine that cannot
    start.
    """
    require_between("time to think", think_s, 0, 600, "s")
    require_between("engine's timeout", timeout_s, 0.1, 86_400, "s")
    with ExitStack() as stack:
        players = {}
        for color, name in names.items():
            if name.strip().lower() == HUMAN:
                continue
            if isinstance(game_config, GameConfig):
                players[color] = _grid_player(name, game_config, seed, think_s, timeout_s)
            else:
                players[color] = _voronoi_player(name, seed)
            stack.callback(players[color].close)
        stack.pop_all()  # all have started, so none is closed
    return players


@contextmanager
def ready_players(
    names: Names,
    game_config: AnyGameConfig,
    seed: int = 0,
    think_s: float = THINK_S,
    timeout_s: float = TIMEOUT_S,
) -> Iterator[PlayersByColor]:
    """Yield the players of `start_players` once they are ready. No engine's process outlives the block."""
    players = start_players(names, game_config, seed, think_s, timeout_s)
    try:
        for player in players.values():
            player.greet(game_config)
        yield players
    finally:
        for player in players.values():
            player.close()


def available_players(on_grid: bool) -> list[str]:
    """Return the names of the players that need no command, and can play this kind of Go here."""
    if not on_grid:
        return [HUMAN, "shapes", "random"]
    engines = [GNU_GO] if gnugo.find_gnugo() else []
    return [HUMAN, *engines, "montecarlo", "shapes", "random"]


def player_called(name: str | None) -> str:
    """Return the name to type for the bot or GNU Go that a record names, and otherwise `human`.

    It is never an engine's command, so opening a record cannot run a program that the record chooses.
    """
    is_gnugo = (name or "").replace(" ", "").lower().startswith(GNU_GO)
    return GNU_GO if is_gnugo else _BOTS.get(name or "", HUMAN)


def _voronoi_player(name: str, seed: int) -> AnyPlayer:
    """Return the named bot for Voronoi Go. Raises InputError if there is none."""
    match name.strip().lower():
        case "random":
            return RandomVoronoiBot(seed)
        case "shapes":
            return GreedyVoronoiBot(seed)
    raise InputError(f"a player of Voronoi Go is human, random or shapes, not {name!r}")


def _grid_player(
    name: str, game_config: GameConfig, seed: int, think_s: float, timeout_s: float
) -> AnyPlayer:
    """Return the named bot or engine for Go on a grid. Raises InputError if there is none."""
    kind, _, command = name.partition(":")
    match kind.strip().lower(), command.strip():
        case "random", "":
            return RandomBot(seed)
        case "shapes", "":
            return ShapesBot(seed)
        case "montecarlo", "":
            return MonteCarloBot(seed, think_s=think_s)
        case "gnugo", "":
            require_square(game_config.goban)
            return GtpEngine(gnugo.gnugo_command(game_config), timeout_s, gnugo.NAME)
        case "gtp", command if command:
            require_square(game_config.goban)
            try:
                # A Windows path is full of backslashes that escape nothing.
                arguments = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
            except ValueError as error:
                raise InputError(f"cannot split the engine's command {command!r}: {error}") from error
            return GtpEngine([*map(os.path.expanduser, arguments)], timeout_s)
    raise InputError(f"a player is human, random, shapes, montecarlo, gnugo or gtp:COMMAND, not {name!r}")
