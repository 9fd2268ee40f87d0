"""From a file of any kind to a record."""

import io
import re
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from goishi.core.argument_types import checked
from goishi.core.quantities import idle_option
from goishi.equipment.goban import Goban
from goishi.errors import InputError
from goishi.files import read_limited
from goishi.records import gib, ngf, ugf, voronoi
from goishi.records.arrays import record_from_boards
from goishi.records.decoding import decode_record
from goishi.records.diagram import parse_diagrams
from goishi.records.kinds import AnyRecord
from goishi.records.record import Record
from goishi.records.senseis import SENSEIS, parse_senseis
from goishi.records.sgf import GAME_START, parse_sgf
from goishi.records.tree import Node

MAX_BYTES = 20_000_000
MAX_LINES = 50_000  # of a file that is not SGF
_MOST_WARNINGS = 20
_TERMINAL_COLORS = re.compile(r"\x1b\[[0-9;]*+m")


@checked
def read_record(
    path: str | Path, encoding: str | None = None, game: int | None = None, board: Goban | None = None
) -> Record:
    """Read a game on a grid from SGF, GIB, NGF, UGF, a diagram or a numpy stack, and return its Record.

    `path` may be "-" for standard input. `encoding` overrides the file's own or the guessed one. `game` picks
    one of a collection, from 1. `board` is the size to assume for a diagram that shows only a part.

    What had to be repaired or guessed is in the record's `warnings`. Raises InputError if the file cannot be
    read, is ambiguous, or is a game of Voronoi Go.
    """
    if isinstance(record := read_any_record(path, encoding, game, board), Record):
        return record
    raise InputError(f"{path} is a game of Voronoi Go, which only replay, settle and render take")


def read_any_record(
    path: str | Path, encoding: str | None = None, game: int | None = None, board: Goban | None = None
) -> AnyRecord:
    """Read a record as `read_record` does, or a saved game of Voronoi Go."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as stream:
            data = read_limited(stream, MAX_BYTES)
        if data.startswith(np.lib.format.MAGIC_PREFIX):
            if encoding:
                raise idle_option("encoding", "a file of text")
            return _as_asked(record_from_boards(_array(data)), game, board)
        text, warnings = decode_record(data, encoding)
        return _any_record_in(text, warnings, game, board)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def parse_any_record(text: str) -> AnyRecord:
    """Return the record in a text, such as a pasted one. Raises InputError where a file of it would."""
    data = read_limited(io.BytesIO(text.encode(errors="replace")), MAX_BYTES)
    return _any_record_in(data.decode(), [], None, None)


def _any_record_in(text: str, warnings: list[str], game: int | None, board: Goban | None) -> AnyRecord:
    """Return a text's record of either kind, with these warnings before its own."""
    if voronoi.SIGNATURE.match(text):
        return _as_asked(voronoi.parse_voronoi(text), game, board)
    record = parse_record(text, game, board)
    _as_asked(record, None, board)
    warnings += record.warnings
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"and {len(warnings) - _MOST_WARNINGS:,} more repairs"]
    return replace(record, warnings=tuple(warnings))


def _as_asked(record: AnyRecord, game: int | None, board: Goban | None) -> AnyRecord:
    """Return a file's only record. Raises InputError if another game or another board was asked for."""
    if game not in (None, 1):
        raise InputError(f"there is no game {game}: it holds one")
    if board and (board.columns, board.rows) != (record.goban.columns, record.goban.rows):
        raise idle_option("board", "a diagram that shows only a part of its board")
    return record


def _array(data: bytes) -> ArrayLike:
    try:
        return np.asarray(np.load(io.BytesIO(data), allow_pickle=False))
    except Exception as error:  # numpy reads the header as Python, and lets any error in that through
        raise InputError(f"it is not an array of numbers, or is damaged: {error}") from error


def parse_record(text: str, game: int | None = None, board: Goban | None = None) -> Record:
    """The record in a text, with `game` and `board` as for `read_record`."""
    warnings: list[str] = []
    roots = _parse_games(text, board, warnings)
    if not roots:
        raise InputError("it holds no game in SGF, GIB, NGF or UGF, and no diagram")
    if game is None and len(roots) > 1:
        warnings.append(f"it holds {len(roots)} games, and this is the first; `game` picks another")
    return Record.from_collection(roots, 0 if game is None else game - 1, warnings)


def _parse_games(text: str, board: Goban | None, warnings: list[str]) -> list[Node]:
    """The root of each game in a text. Its content decides the format, and not its file's name."""
    sgf = GAME_START.search(data := text.encode())
    # What stands inside an SGF game is never a sign of another format.
    before = data[: sgf.start()].decode() if sgf else text
    if before.count("\n") + before.count("\r") > 2 * MAX_LINES:
        raise InputError(f"it is not SGF, and is past the limit of {MAX_LINES:,} lines")
    before = _as_typed(before).replace("\r", "\n")
    for signature, parse in (
        (gib.SIGNATURE, gib.parse_gib),
        (ugf.SIGNATURE, ugf.parse_ugf),
        (ngf.SIGNATURE, ngf.parse_ngf),
    ):
        if signature.search(before):
            return [parse(_as_typed(text), warnings)]
    if sgf:
        return parse_sgf(text, warnings)
    return (parse_senseis if SENSEIS.search(before) else parse_diagrams)(_as_typed(text), board, warnings)


def _as_typed(text: str) -> str:
    """A text without what copying it from a terminal or a web page adds."""
    return _TERMINAL_COLORS.sub("", text).replace("\N{NO-BREAK SPACE}", " ")
