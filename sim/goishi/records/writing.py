"""From a record to a file."""

from pathlib import Path

from goishi.core.argument_types import checked
from goishi.errors import InputError
from goishi.files import write_whole
from goishi.records.diagram import format_diagram
from goishi.records.record import Record
from goishi.records.sgf import format_sgf
from goishi.records.tree import Node


def write_games(path: str | Path, roots: list[Node]) -> None:
    """Write games as SGF, with every variation, comment and unknown property."""
    write_whole(Path(path), format_sgf(roots))


@checked
def write_record(path: str | Path, record: Record) -> None:
    """Write a record's whole game as `.sgf`, or the position at the end of its line as a `.txt` diagram.

    Raises InputError for any other suffix, and rather than replace a file of another kind, or one that has
    been read with less than it held.
    """
    match Path(path).suffix.lower():
        case ".sgf":
            write_games(path, [record.root])
        case ".txt":
            game = record.replay()
            write_whole(Path(path), f"{format_diagram(game)}\n{game.to_play.title()} to play\n".encode())
        case _:
            raise InputError(f"{path} must end in .sgf, or in .txt for a diagram")
