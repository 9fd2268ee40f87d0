"""Reads the main line of an SGF game. sgfmill supplies the grammar; the values are read here."""

import math
import re
from collections.abc import Iterator
from itertools import product
from string import ascii_letters

from sgfmill import sgf_grammar

from goishi.errors import InputError
from goishi.go.handicap import handicap_points
from goishi.go.notation import parse_board
from goishi.go.steps import Move, Setup, Step
from goishi.model.color import Color
from goishi.model.goban import Goban, Point
from goishi.records.record import Record

MAX_STEPS = 20_000

Node = dict[str, list[bytes]]

_COLORS = {"B": Color.BLACK, "W": Color.WHITE}
_SETUP = {"AE": None, "AB": Color.BLACK, "AW": Color.WHITE}


def parse_sgf(text: str) -> Record:
    """The first game of the text."""
    nodes = _main_line(text.encode())
    if (game := _text(nodes, "GM")) not in (None, "1"):
        raise InputError(f"it records another game than Go (GM[{game}])")
    goban = parse_board(_text(nodes, "SZ") or "19")
    warnings: list[str] = []
    steps: list[Step] = []
    comments: dict[int, list[str]] = {}
    for node, node_steps in zip(nodes, _steps(nodes, goban), strict=True):
        steps += node_steps
        comments.setdefault(len(steps), []).extend(
            _printable(sgf_grammar.text_value(raw)) for raw in node.get("C", [])
        )
    written = len(steps)
    steps = _with_handicap(steps, _text(nodes, "HA"), goban, warnings)
    return Record(
        goban,
        tuple(steps),
        _komi(nodes, warnings),
        _text(nodes, "PB"),
        _text(nodes, "PW"),
        {at + len(steps) - written: "\n".join(texts).strip() for at, texts in comments.items() if texts},
        tuple(warnings),
    )


def _main_line(data: bytes) -> list[Node]:
    start = re.search(rb"\(\s*(?:;|[A-Z]{1,2}\s*\[)", data)
    if not start:
        raise InputError("it holds no SGF game, which starts with '(;'")
    if not start[0].endswith(b";"):
        raise InputError("there is no semicolon after the game's opening parenthesis")
    try:
        nodes: list[Node] = list(sgf_grammar.main_sequence_iter(sgf_grammar.parse_sgf_game(data)))
    except ValueError as error:
        stop = sgf_grammar.tokenise(data)[1]
        if re.fullmatch(rb"\s*(\[[^\]]*)?", data[stop:]) and "end of" in str(error):
            raise InputError("the SGF is cut off: it ends before its last ')'") from error
        line = data.count(b"\n", 0, stop) + 1
        place = f"on line {line}" if "end of" in str(error) else f"({error})"
        raise InputError(f"the SGF is malformed {place}; look for a stray or unescaped bracket") from error
    if len(nodes) > MAX_STEPS:
        raise InputError(f"its main line has {len(nodes):,} nodes; the limit is {MAX_STEPS:,}")
    return nodes


def _text(nodes: list[Node], name: str) -> str | None:
    raw = next((node[name][0] for node in nodes if name in node), b"")
    return " ".join(_printable(sgf_grammar.simpletext_value(raw)).split()) or None


def _printable(value: bytes) -> str:
    """Control characters would be commands to a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", value.decode())


def _komi(nodes: list[Node], warnings: list[str]) -> float | None:
    if (text := _text(nodes, "KM")) is None:
        return None
    try:
        komi = float(text.replace(",", "."))
    except ValueError:
        komi = math.nan
    if not math.isfinite(komi):
        warnings.append(f"the komi {text[:20]!r} is not a number, and was left out")
        return None
    if abs(komi) >= 100 and any(b"foxwq" in program for program in nodes[0].get("AP", [])):
        # Fox writes hundredths, of a stone under Chinese rules (3.75 stones are 7.5 points).
        komi = komi / 100 * (2 if komi % 50 else 1)
        warnings.append(f"Fox's komi {text} was read as {komi:g}")
    return komi


def _steps(nodes: list[Node], goban: Goban) -> Iterator[list[Step]]:
    """Those of each node."""
    moves = 0
    for node in nodes:
        try:
            points = {
                point: color
                for name, color in _SETUP.items()
                for value in dict.fromkeys(node.get(name, []))
                for point in _rectangle(value, goban)
            }
        except InputError as error:
            raise InputError(f"the set-up after move {moves}: {error}") from error
        to_play = _COLORS.get((_text([node], "PL") or "").upper())
        steps: list[Step] = [Setup(points, to_play)] if points or to_play else []
        for name, values in node.items():
            for value in values if name in _COLORS else ():
                moves += 1
                try:
                    steps.append(Move(_COLORS[name], _move_point(value, goban)))
                except InputError as error:
                    raise InputError(f"move {moves}: {error}") from error
        yield steps


def _with_handicap(steps: list[Step], declared: str | None, goban: Goban, warnings: list[str]) -> list[Step]:
    """After a handicap White moves first. Some servers leave its stones out of the record."""
    if not (declared and re.fullmatch(r"[0-9]{1,3}", declared) and int(declared) >= 2):
        return steps
    first_move = next((index for index, step in enumerate(steps) if isinstance(step, Move)), len(steps))
    setups = [step for step in steps[:first_move] if isinstance(step, Setup)]
    if any(setup.points for setup in setups):
        return [Setup(setups[0].points, setups[0].to_play or Color.WHITE), *steps[1:]]
    if steps[first_move:] and steps[first_move][0] is Color.BLACK:
        return steps  # the handicap is written as moves
    warnings.append(f"it gives a handicap of {declared} but no stones, so they were put on the star points")
    return [Setup(dict.fromkeys(handicap_points(goban, int(declared)), Color.BLACK), Color.WHITE), *steps]


def _move_point(value: bytes, goban: Goban) -> Point | None:
    letters = _letters(value)
    if not letters or (letters == "tt" and max(goban.columns, goban.rows) <= 19):
        return None
    return _point(letters, goban)


def _rectangle(value: bytes, goban: Goban) -> list[Point]:
    """One point, or all those between two corners."""
    corners = [_point(letters, goban) for letters in _letters(value).split(":", 1) if letters]
    spans = [range(min(along), max(along) + 1) for along in zip(*corners, strict=True)]
    return [Point(*at) for at in product(*spans)] if corners else []


def _letters(value: bytes) -> str:
    return "".join(value.decode().split())  # mail programs wrap lines even here


def _point(letters: str, goban: Goban) -> Point:
    if not re.fullmatch(r"[a-zA-Z]{2}", letters):
        raise InputError(f"{letters[:20]!r} is not an SGF point")
    # Capitals would be lines 27 to 52, which no board here has, so they can only mean the small letters.
    column, row_from_top = (ascii_letters.index(letter) for letter in letters.lower())
    point = Point(column, goban.rows - 1 - row_from_top)
    if point not in goban:
        raise InputError(f"[{letters}] is outside the {goban.columns} × {goban.rows} board")
    return point
