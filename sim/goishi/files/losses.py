"""What an input would lose if it were written over with new content of its own kind."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

import webencodings
from sgfmill import sgf_grammar

from goishi.files.kinds import Kind, toml_table
from goishi.files.reading import as_text

# How many of each thing a file holds: by what a message calls it, and what tells it from the others.
_Holdings = Counter[tuple[str, object]]

_GAMES = "games"
_MOVES = "moves"
# Every save writes these afresh: the header, and Goishi's own poses and equipment.
_REWRITTEN = re.compile(rb"FF|GM|CA|XG[A-Z]")
_TOML_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|(#.*)""")


def what_is_lost(kind: Kind | None, old: bytes, new: bytes) -> str | None:
    """Return words for the first thing that the `old` bytes hold and the `new` lack, or None if all stays."""
    if kind is None or kind not in _HOLDINGS:
        return None if old == new else "what it holds"
    names = [name for name, _ in _holdings(kind, old) - _holdings(kind, new)]
    if names:
        return min(names, key=lambda name: (name != _GAMES, name != _MOVES))
    unread = "\N{REPLACEMENT CHARACTER}".encode()
    return "text that is in another encoding" if new.count(unread) > old.count(unread) else None


def _holdings(kind: Kind, data: bytes) -> _Holdings:
    """Return what a file of this kind holds. One that is damaged is kept only by the very same bytes."""
    try:
        return _HOLDINGS[kind](data)
    except (ValueError, TypeError, KeyError, RecursionError, csv.Error):
        return _Holdings([("what it holds", data)])


def _record(data: bytes) -> _Holdings:
    """Return what an SGF file holds. Properties are only counted, since saving mends their spelling."""
    # No encoding is guessed, since a wrong guess could take a closing bracket for a character's second byte.
    data = webencodings.decode(data, "utf-8")[0].encode()
    held = _Holdings()
    position = 0
    for start in re.finditer(rb"\(\s*;", data):
        if start.start() < position:
            continue
        held["the text outside its games", None] += len(data[position : start.start()].split())
        tokens, position = sgf_grammar.tokenise(data, start.start())
        held[_GAMES, None] += 1
        for (token, name), (_, value) in pairwise(tokens):
            if token != "I" or _REWRITTEN.fullmatch(name):
                continue
            if name in (b"B", b"W"):
                held[_MOVES, name] += 1
                held[_MOVES, name + value] += bool(re.fullmatch(rb"[a-s]{2}", value))
            elif value.strip():
                held[f"its {name.decode()[:20]} property", None] += 1
    held["the text outside its games", None] += len(data[position:].split())
    return held


def _voronoi_game(data: bytes) -> _Holdings:
    game = json.loads(as_text(data))
    aims = [move if move == "pass" else tuple(map(float, move["aim"])) for move in game.get("moves", ())]
    return _Holdings((_MOVES, numbered) for numbered in enumerate(aims)) + _Holdings(_fields(game))


def _fields(value: object) -> Iterator[tuple[str, None]]:
    """Yield a holding for each field of a JSON value, at any depth, but for the empty ones."""
    if isinstance(value, list):
        for item in value:
            yield from _fields(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if item:
                yield f"its {key[:20]}", None
                yield from _fields(item)


def _material(data: bytes) -> _Holdings:
    text = as_text(data)
    table = toml_table(text)
    comments = [("its comments", found.strip()) for found in _TOML_STRING_OR_COMMENT.findall(text) if found]
    name = [("its name", str(table["name"]))] if "name" in table else []
    return _Holdings([*name, *comments, *((f"its {key[:20]}", None) for key in table)])


def _table(data: bytes) -> _Holdings:
    """Return the columns and the rows of a CSV file. A row is known by its first cell."""
    header, *rows = filter(None, csv.reader(as_text(data).splitlines()))
    return _Holdings([*(("columns", name) for name in header), *(("rows", row[0]) for row in rows)])


def _experiment(data: bytes) -> _Holdings:
    return _Holdings((f"its {key[:20]}", None) for key in json.loads(data))


_HOLDINGS: dict[Kind, Callable[[bytes], _Holdings]] = {
    Kind.SGF: _record,
    Kind.VORONOI: _voronoi_game,
    Kind.MATERIAL: _material,
    Kind.MANIFEST: _table,
    Kind.TRIALS: _table,
    Kind.EXPERIMENT: _experiment,
}
