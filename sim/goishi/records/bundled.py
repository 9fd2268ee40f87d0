from importlib.resources import files

from goishi.records.reading import parse_record
from goishi.records.record import Record


def bundled_game() -> Record:
    """GNU Go against itself, as scripts/make_bundled_game.py plays it."""
    return parse_record(files("goishi.records").joinpath("bundled.sgf").read_text(encoding="utf-8"))
