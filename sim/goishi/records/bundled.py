from importlib.resources import files

from goishi.records.record import Record
from goishi.records.sgf import parse_sgf


def bundled_game() -> Record:
    """GNU Go against itself, as scripts/make_bundled_game.py plays it."""
    return parse_sgf(files("goishi.records").joinpath("bundled.sgf").read_text(encoding="utf-8"))
