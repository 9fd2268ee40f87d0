"""What is drawn on a game's board and stones: markup, variations, territory and the moves' numbers."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from goishi.appearance.marks import Mark, Symbol
from goishi.core.color import Color
from goishi.core.pose import Place
from goishi.equipment.goban import Goban, Point
from goishi.equipment.stones import Stone
from goishi.game.line import Line
from goishi.game.table import Table
from goishi.graphics.snapshot import Snapshot
from goishi.hand.change import Spot
from goishi.records.nodes import Markup, read_markup
from goishi.rules.go.notation import point_name
from goishi.viewer.games.branches import branches_ahead

_TERRITORY = {Color.BLACK: Symbol.BLACK_TERRITORY, Color.WHITE: Symbol.WHITE_TERRITORY}
_CROWN = 0.4  # the radius, in widths, of the part of a stone that a line is drawn across


class BoardMarks(NamedTuple):
    """All that is drawn on a board at one turn, in the window and in its films."""

    marks: tuple[Mark, ...]
    covered: set[int]  # the ids of the stones that carry a mark
    faded: frozenset[int]  # the ids of the dead stones

    def drawn_on(self, snapshot: Snapshot) -> Snapshot:
        """Return the snapshot with these marks. A stone that carries one loses its ring."""
        marked = None if snapshot.marked in self.covered else snapshot.marked
        return replace(snapshot, marked=marked, marks=self.marks, faded=self.faded)


def board_marks(
    goban: Goban,
    stones: Mapping[Spot, Stone],
    markup: Iterable[Markup],
    numbers: Mapping[Spot, int],
    last: Spot | None,
    dead: Collection[str],
) -> BoardMarks:
    """Return the marks for the stones that have landed. Markup takes the place of a stone's number.

    The number of the `last` move stands out. `dead` has the names of the dead stones' points.
    """

    def marked_stones(marks: list[Mark]) -> set[Spot]:
        taken = {mark.place_mm for mark in marks if not mark.end_mm}
        return {spot for spot, stone in stones.items() if stone.pose.position_mm[:2] in taken}

    marks = placed_marks(markup, goban, stones)
    taken = marked_stones(marks)
    marks += number_marks(numbers, {spot: stone for spot, stone in stones.items() if spot not in taken}, last)
    return BoardMarks(
        tuple(marks),
        {stones[spot].id for spot in marked_stones(marks)},
        frozenset(stone.id for spot, stone in stones.items() if spot.name in dead),
    )


def record_markup(table: Table, line: Line) -> list[Markup]:
    """Return the record's own marks at a table's current turn, and one for each variation that follows."""
    markup = read_markup(table.node, table.equipment.goban)
    return markup + variation_markup((branch.point for branch in branches_ahead(table, line)), markup)


def territory_markup(territory: Mapping[Point, Color]) -> list[Markup]:
    return [Markup(_TERRITORY[owner], point) for point, owner in territory.items()]


def variation_markup(starts: Iterable[Point | None], markup: Iterable[Markup]) -> list[Markup]:
    """A number where each variation starts, or a ring where the record has a mark of its own."""
    taken, numbers = {mark.point for mark in markup if not mark.end}, dict[Point, int]()
    for number, point in enumerate(starts, 1):
        if point:
            numbers.setdefault(point, number)
    return [Markup(Symbol.VARIATION, at, str(number) * (at not in taken)) for at, number in numbers.items()]


def placed_marks(markup: Iterable[Markup], goban: Goban, stones: Mapping[Spot, Stone]) -> list[Mark]:
    """Markup where it is drawn: on the stone of its point, or else on the wood. Lines follow the grid."""
    named, marks = {spot.name: stone for spot, stone in stones.items()}, []
    for symbol, point, text, end in markup:
        if end:
            line = Mark(symbol, goban.position_mm(point), None, "", goban.position_mm(end))
            marks += [line, *_crossings(line, goban.position_mm(end), stones)]
        elif stone := named.get(point_name(point)):
            marks.append(Mark(symbol, stone.pose.position_mm[:2], stone.kind.color, text))
        else:
            marks.append(Mark(symbol, goban.position_mm(point), None, text))
    return marks


def number_marks(numbers: Mapping[Spot, int], stones: Mapping[Spot, Stone], last: Spot | None) -> list[Mark]:
    """Each stone's number. That of the `last` move stands out."""
    return [
        Mark(
            Symbol.LAST_NUMBER if spot == last else Symbol.LABEL,
            stone.pose.position_mm[:2],
            stone.kind.color,
            str(numbers[spot]),
        )
        for spot, stone in stones.items()
        if spot in numbers
    ]


def _crossings(line: Mark, end_mm: Place, stones: Mapping[Spot, Stone]) -> Iterable[Mark]:
    """The pieces of a line on the wood that stones hide, to draw on top of them."""
    (x, y), length_mm = line.place_mm, math.dist(line.place_mm, end_mm)
    dx, dy = (np.subtract(end_mm, line.place_mm) / (length_mm or 1)).tolist()
    for spot, stone in stones.items() if length_mm else ():
        along, aside = (
            (spot.x_mm - x) * dx + (spot.y_mm - y) * dy,
            (spot.x_mm - x) * dy - (spot.y_mm - y) * dx,
        )
        half = math.sqrt(max((_CROWN * stone.kind.shape.width_mm) ** 2 - aside**2, 0))
        if (start := max(along - half, 0)) < (stop := min(along + half, length_mm)):
            symbol = line.symbol if stop == length_mm else Symbol.LINE
            yield Mark(
                symbol, (x + start * dx, y + start * dy), stone.kind.color, "", (x + stop * dx, y + stop * dy)
            )
