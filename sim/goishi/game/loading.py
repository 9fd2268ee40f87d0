"""Turns a record, of Go on a grid or of Voronoi Go, into a game with physical stones."""

from collections.abc import Callable

from goishi.errors import InputError
from goishi.game.grid_game import GridGame
from goishi.game.saved_config import parse_config
from goishi.game.sgf_poses import read_config
from goishi.game.voronoi_game import PhysicalVoronoiGame
from goishi.hand.config import TableConfig
from goishi.hand.style import Gesture
from goishi.records.kinds import AnyRecord
from goishi.records.record import Record

AnyGame = GridGame | PhysicalVoronoiGame
Warn = Callable[[str], object]


def load_game(record: AnyRecord, config: TableConfig, gesture: Gesture | None, warn: Warn) -> AnyGame:
    """Return the record's game, with its cursor at the start.

    A `gesture` replaces the record's own gestures. `warn` is told of any saved poses that cannot be used.
    """
    if isinstance(record, Record):
        return GridGame(record, config, gesture, warn)
    return PhysicalVoronoiGame(record, config, gesture)


def load_config(record: AnyRecord, warn: Warn) -> TableConfig:
    """Return the configuration that a game was saved with, or the default one if it has none.

    A saved configuration that cannot be used gives a warning, and the default.
    """
    try:
        if isinstance(record, Record):
            return read_config(record.root, record.goban) or TableConfig.usual(record.goban)
        if record.table:
            return parse_config(record.table, record.goban)
    except InputError as error:
        warn(f"{error}, so the stones are simulated again")
    return TableConfig.usual(record.goban)
