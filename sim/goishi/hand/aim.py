"""Where a hand aims: Niclas Mattsson's natural placement (senseis.xmp.net/?NaturalStonePlacement)."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from goishi.equipment.goban import Goban, Point
from goishi.hand.change import Spot
from goishi.hand.spacing import Disc
from goishi.hand.style import Style


class _Distribution(NamedTuple):
    """A clipped normal distribution. Both figures are multiples of the style's scatter."""

    deviation: float
    limit: float


# Mattsson draws with a deviation of 0.07 clipped at 0.12, and again with 0.04 clipped at 0.07.
_FIRST_DRAW = _Distribution(deviation=1.0, limit=0.12 / 0.07)
_SECOND_DRAW = _Distribution(deviation=0.04 / 0.07, limit=1.0)

_X, _Y = 0, 1
_DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1))  # in columns and rows


class Scatter:
    """Draws at random the places at which a hand aims."""

    def __init__(self, goban: Goban, style: Style, random: np.random.Generator) -> None:
        self._goban = goban
        self._style = style
        self._random = random

    def aim(self, spot: Spot, radius_mm: float) -> Disc:
        """Return a place near a spot for a stone of this radius. It may overlap other stones."""
        return Disc(self._draw(spot, _X, _FIRST_DRAW), self._draw(spot, _Y, _FIRST_DRAW), radius_mm)

    def jostle(self, spot: Spot, discs: Mapping[Spot, Disc]) -> dict[Spot, Disc]:
        """Return the discs, with new aims for the new stone at `spot` and for the rows that it overlaps.

        In each direction, two stones that overlap both draw that coordinate again, and the check moves on
        from the further one. Overlaps can remain, since these aims are only proposals.
        """
        in_line = (other for other in discs if other.x_mm == spot.x_mm or other.y_mm == spot.y_mm)
        spots = {self._goban.point_at(other.x_mm, other.y_mm): other for other in in_line}
        start = self._goban.point_at(spot.x_mm, spot.y_mm)
        assert start is not None
        aims = dict(discs)
        for columns, rows in _DIRECTIONS:
            for nearer, further in pairwise(_unbroken_row(spots, start, columns, rows)):
                if aims[nearer].gap_mm(aims[further]) >= 0:
                    break
                for each in (nearer, further):
                    if rows:
                        aims[each] = aims[each]._replace(y_mm=self._draw(each, _Y, _SECOND_DRAW))
                    else:
                        aims[each] = aims[each]._replace(x_mm=self._draw(each, _X, _SECOND_DRAW))
        return aims

    def _draw(self, spot: Spot, axis: int, distribution: _Distribution) -> float:
        """Return one coordinate of an aim: the spot's own, scattered, and biased towards the centre."""
        deviation = distribution.deviation * self._style.scatter
        limit = distribution.limit * self._style.scatter
        offset = min(max(self._random.normal(0, deviation), -limit), limit)
        exact_mm = spot.place_mm[axis]
        bias = -self._style.reach_bias * exact_mm / self._goban.half_grid_mm[axis]
        return exact_mm + (offset + bias) * self._goban.spacing_mm[0]


def _unbroken_row(
    spots: Mapping[Point | None, Spot], point: Point, columns: int, rows: int
) -> Iterator[Spot]:
    """Yield the spots from a point onwards, in steps of so many columns and rows, up to an empty point."""
    while point in spots:
        yield spots[point]
        point = Point(point.column + columns, point.row + rows)
