"""`goishi play`, `goishi replay` and `goishi sandbox`."""

import click

from goishi.cli import table_options as options
from goishi.cli.table_options import TableChoice, WindowChoice, open_record
from goishi.model.goban import Goban
from goishi.records.record import Record
from goishi.table.style import Gesture


def show_game(
    record: Record, table: TableChoice, window: WindowChoice, pace_s: float, move: int | None = None
) -> None:
    from goishi.viewer.workers import background_workers

    setting = table.setting(record.goban)
    start = None if move is None else len(record.until(move).steps)
    with background_workers() as workers:  # first, so that they load while the window does
        from goishi.viewer.game_mode import GameMode
        from goishi.viewer.launch import run_window

        mode = GameMode(setting, record, Gesture(table.gesture), pace_s, workers, start)
        run_window(mode, window.resolution, window.speed, window.volume)


@click.command()
@options.board_option
@options.table_options
@options.window_options
def play(board: Goban, table: TableChoice, window: WindowChoice) -> None:
    """Play a game in the window, by clicking for both sides."""
    show_game(Record(board), table, window, options.DEFAULT_PACE_S)


@click.command()
@click.argument("path", metavar="RECORD")
@click.option("--move", type=click.IntRange(min=0), metavar="N", help="Open at this move, and wait there.")
@options.pace_option
@options.table_options
@options.window_options
@options.encoding_option
def replay(
    path: str, move: int | None, pace: float, table: TableChoice, window: WindowChoice, encoding: str | None
) -> None:
    """Replay a record in the window. A click takes over the game."""
    show_game(open_record(path, encoding), table, window, pace, move)


@click.command()
@options.board_option
@options.equipment_options
@options.window_options
def sandbox(board: Goban, table: TableChoice, window: WindowChoice) -> None:
    """Drop, drag, flick, spin and pour stones, with no rules."""
    from goishi.viewer.launch import run_window
    from goishi.viewer.sandbox_mode import SandboxMode

    run_window(
        SandboxMode(table.setting(board).equipment, table.seed),
        window.resolution,
        window.speed,
        window.volume,
    )
