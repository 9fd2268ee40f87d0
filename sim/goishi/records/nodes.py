"""What a node means on a board: its points, its step and its markup."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import product
from string import ascii_lowercase
from typing import NamedTuple

from sgfmill import sgf_grammar

from goishi.appearance.marks import Symbol
from goishi.core.color import Color
from goishi.equipment.goban import Goban, Point
from goishi.errors import InputError
from goishi.records.tree import Node, printable
from goishi.rules.go.steps import Move, Setup, Step

COLORS = {"B": Color.BLACK, "W": Color.WHITE}
LETTERS = {color: letter for letter, color in COLORS.items()}
SETUP = {"AE": None, "AB": Color.BLACK, "AW": Color.WHITE}
TERRITORY = {Color.BLACK: "TB", Color.WHITE: "TW"}
_SYMBOLS = {
    "TB": Symbol.BLACK_TERRITORY,
    "TW": Symbol.WHITE_TERRITORY,
    "SL": Symbol.SQUARE,
    "SQ": Symbol.SQUARE,
    "CR": Symbol.CIRCLE,
    "TR": Symbol.TRIANGLE,
    "MA": Symbol.CROSS,
    "M": Symbol.CROSS,
}
MARKUP = (*_SYMBOLS, "L", "LB", "LN", "AR")
GAME_INFO = frozenset(
    {"AN", "BR", "BT", "CP", "DT", "EV", "GC", "GN", "HA", "KM", "ON", "OT"}
    | {"PB", "PC", "PW", "RE", "RO", "RU", "SO", "TM", "US", "WR", "WT"}
)


class Markup(NamedTuple):
    """One mark that a node puts on the board."""

    symbol: Symbol
    point: Point
    text: str = ""
    end: Point | None = None  # of a line or an arrow


def new_root(goban: Goban, **texts: object) -> Node:
    """The root of a game on this board, with these other properties."""
    return Node(None, SZ=f"{goban.columns}:{goban.rows}", **texts)


def read_game_info(line: Iterable[Node]) -> Node:
    """The players, komi, result and so on of the game that a line of nodes plays, copied into one node.

    They are usually in the root, but games that share a tree each have their own where they part.
    """
    info = Node()
    for node in line:
        if not GAME_INFO.isdisjoint(node.properties):
            for name in GAME_INFO.intersection(node.properties):
                info.properties.setdefault(name, node.properties[name])
    return info


def sgf_point(point: Point | None, goban: Goban) -> str:
    return ascii_lowercase[point.column] + ascii_lowercase[goban.rows - 1 - point.row] if point else ""


def write_step(node: Node, step: Step, goban: Goban) -> Node:
    """Put a move or a set-up into a node, and return the node."""
    if isinstance(step, Move):
        node.set(LETTERS[step.color], sgf_point(step.point, goban))
        return node
    for name, color in SETUP.items():
        write_points(node, name, (point for point, held in step.points.items() if held is color), goban)
    node.set("PL", step.to_play and LETTERS[step.to_play])
    return node


def write_points(node: Node, name: str, points: Iterable[Point], goban: Goban) -> None:
    node.set(name, *(sgf_point(point, goban) for point in points))


def read_step(node: Node, goban: Goban) -> Step:
    """A node's move or, if it has none, its set-up, which may be of nothing."""
    for name, color in COLORS.items():
        if values := node.properties.get(name):
            return Move(color, _point(values[0], goban) if values[0] else None)
    points = {point: color for name, color in SETUP.items() for point in read_points(node, name, goban)}
    turn = (node.text("PL") or "").upper()
    return Setup(points, COLORS.get({"1": "B", "2": "W"}.get(turn, turn)))


def read_markup(node: Node, goban: Goban) -> list[Markup]:
    """A node's marks, but for any that are not on the board."""
    table = point_table(goban.columns, goban.rows)
    marks = []
    for name, symbol in _SYMBOLS.items():
        with suppress(InputError):
            marks += [Markup(symbol, point) for point in read_points(node, name, goban)]
    lettered = zip(node.properties.get("L", []), ascii_lowercase, strict=False)
    marks += [Markup(Symbol.LABEL, table[value], letter) for value, letter in lettered if value in table]
    for name, symbol in (("LB", Symbol.LABEL), ("LN", Symbol.LINE), ("AR", Symbol.ARROW)):
        for start, _, rest in (value.partition(b":") for value in node.properties.get(name, [])):
            if start in table and symbol is Symbol.LABEL:
                marks.append(Markup(symbol, table[start], printable(sgf_grammar.simpletext_value(rest))))
            elif start in table and rest in table:
                marks.append(Markup(symbol, table[start], end=table[rest]))
    return marks


def read_points(node: Node, name: str, goban: Goban) -> list[Point]:
    """The points of a property, each of whose values is one point or two corners of a rectangle."""
    points: dict[Point, None] = {}
    for value in dict.fromkeys(filter(None, node.properties.get(name, []))):
        corners = [_point(letters, goban) for letters in value.split(b":", 1)]
        spans = (range(min(along), max(along) + 1) for along in zip(*corners, strict=True))
        points |= dict.fromkeys(Point(*at) for at in product(*spans))
    return list(points)


def _point(letters: bytes, goban: Goban) -> Point:
    if point := point_table(goban.columns, goban.rows).get(letters):
        return point
    if re.fullmatch(rb"i[0-9]{1,2}", letters):
        raise InputError(f"[{letters.decode().upper()}] is ambiguous: a board's edge has no column I")
    if re.fullmatch(rb"[a-z](?:[a-z]|[0-9]{1,2})", letters):
        raise InputError(f"[{letters.decode()}] is outside the {goban.columns} × {goban.rows} board")
    raise InputError(f"{letters.decode()[:20]!r} is not an SGF point")


@cache
def point_table(columns: int, rows: int) -> dict[bytes, Point]:
    """Every point of a board, by its two letters in SGF."""
    goban, points = Goban(columns, rows), (Point(*at) for at in product(range(columns), range(rows)))
    return {sgf_point(point, goban).encode(): point for point in points}


def color_moving(node: Node) -> Color | None:
    """Return the colour that moves or passes at a node, or None if it has no move."""
    return next((color for color in Color if LETTERS[color] in node.properties), None)
