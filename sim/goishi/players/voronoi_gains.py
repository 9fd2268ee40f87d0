"""What a stone would gain in Voronoi Go, from geometry alone. That is far quicker than to try it.

Lengths are in stone radii. A stone's cell is the wood that is nearest to it: a convex polygon, whose rows
are each corner's x and y, and the index of the stone beyond the side that starts there.
"""

import math
from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
_Function = TypeVar("_Function", bound=Callable[..., object])

_NO_STONE = -1.0
_DOUBT = 1e-6  # well above rounding
_ROOM = 2 - _DOUBT  # a stone's centre fits this far from all others
# A group lives if a stone that fits would reach into it: if there is room for a centre within a radius.
# Between these distances the rules decide.
_ALIVE, _DEAD = 0.99, 1.15


def _compiled(function: _Function) -> _Function:
    try:
        return cast(_Function, numba.njit(cache=True)(function))
    except RuntimeError:  # numba found no folder in which it can write its cache
        return cast(_Function, numba.njit(function))


@_compiled
def quiet_gains(stones: Floats, is_movers: Flags, side: float, spots: Floats) -> tuple[Floats, Flags]:
    """The area that a stone on each spot would take from the opponent, and whether it is clearly legal.

    The area is NaN if the stone might capture, and -inf if it is clearly a self-capture. `stones` and `spots`
    are rows of x and y on a square board, and `is_movers` marks the mover's stones.
    """
    new = len(stones)
    places, is_movers = np.concatenate((stones, np.zeros((1, 2)))), np.append(is_movers, True)
    before = [_cell(places, index, new, side) for index in range(new)]
    reaches = [math.sqrt(_reach_squared(before[i], places[i, 0], places[i, 1])) for i in range(new)]
    gains, safe = np.full(len(spots), np.nan), np.zeros(len(spots), np.bool_)
    for number in range(len(spots)):
        x, y = spots[number, 0], spots[number, 1]
        places[new, 0], places[new, 1] = x, y
        own_cell, cells = _cell(places, new, new, side), before.copy()
        cells.append(own_cell)
        gain = 0.0 if new else side**2
        near = [new]
        for other in [int(beyond) for beyond in own_cell[:, 2] if beyond != _NO_STONE]:
            cells[other] = _nearer(before[other], places, other, new)
            if not is_movers[other]:
                gain += _area(before[other]) - _area(cells[other])
            near.append(other)
        # A stone takes the room within two radii, by which a group one radius further off may have lived.
        for other in range(new):
            apart_squared = (places[other, 0] - x) ** 2 + (places[other, 1] - y) ** 2
            if apart_squared < (reaches[other] + 3 + _DOUBT) ** 2:
                near.append(other)
        theirs, own = [i for i in near if not is_movers[i]], [i for i in near if is_movers[i]]
        if _way_to_room(theirs, cells, places, is_movers, side) < _ALIVE:
            way = _way_to_room(own, cells, places, is_movers, side)
            gains[number], safe[number] = -np.inf if way > _DEAD else gain, way < _ALIVE
    return gains, safe


@_compiled
def _cell(places: Floats, index: int, count: int, side: float) -> Floats:
    """A stone's cell among the first so many stones."""
    cell = np.full((4, 3), _NO_STONE)
    for corner in range(4):
        cell[corner, 0], cell[corner, 1] = side * (corner in (1, 2)), side * (corner >= 2)
    x, y, reach_squared = places[index, 0], places[index, 1], np.inf
    for other in range(count):
        # A stone that is over twice as far off as the furthest corner takes nothing.
        if other != index and (places[other, 0] - x) ** 2 + (places[other, 1] - y) ** 2 < 4 * reach_squared:
            cell = _nearer(cell, places, index, other)
            reach_squared = _reach_squared(cell, x, y)
    return cell


@_compiled
def _nearer(cell: Floats, places: Floats, index: int, other: int) -> Floats:
    """The part of a cell that is nearer to one stone than to another."""
    x, y = places[index, 0], places[index, 1]
    dx, dy = places[other, 0] - x, places[other, 1] - y
    return _cut(cell, dx, dy, dx * (x + dx / 2) + dy * (y + dy / 2), float(other))


@_compiled
def _cut(cell: Floats, nx: float, ny: float, limit: float, beyond: float) -> Floats:
    """The part of a cell in which nx·x + ny·y is at most the limit."""
    kept, count = np.empty((2 * len(cell), 3)), 0
    for corner in range(len(cell)):
        following = (corner + 1) % len(cell)
        x, y, x_next, y_next = cell[corner, 0], cell[corner, 1], cell[following, 0], cell[following, 1]
        over, over_next = nx * x + ny * y - limit, nx * x_next + ny * y_next - limit
        if over <= 0:
            kept[count, 0], kept[count, 1], kept[count, 2] = x, y, cell[corner, 2]
            count += 1
        if (over <= 0) != (over_next <= 0):
            share = over / (over - over_next)
            kept[count, 0], kept[count, 1] = x + share * (x_next - x), y + share * (y_next - y)
            kept[count, 2] = beyond if over <= 0 else cell[corner, 2]
            count += 1
    return kept[:count]


@_compiled
def _area(cell: Floats) -> float:
    twice = 0.0
    for corner in range(len(cell)):
        twice += cell[corner - 1, 0] * cell[corner, 1] - cell[corner, 0] * cell[corner - 1, 1]
    return twice / 2


@_compiled
def _reach_squared(cell: Floats, x: float, y: float) -> float:
    """The square of the distance from a place to a cell's furthest corner."""
    most = 0.0
    for corner in range(len(cell)):
        most = max(most, (cell[corner, 0] - x) ** 2 + (cell[corner, 1] - y) ** 2)
    return most


@_compiled
def _inland(cell: Floats, side: float) -> Floats:
    """The part of a cell that is at least a radius from the board's edges."""
    for nx, ny in ((1.0, 0.0), (0.0, 1.0)):
        cell = _cut(_cut(cell, nx, ny, side - 1 + _DOUBT, _NO_STONE), -nx, -ny, _DOUBT - 1, _NO_STONE)
    return cell


@_compiled
def _way_to_room(
    stones: list[int], cells: list[Floats], places: Floats, is_movers: Flags, side: float
) -> float:
    """How far from room is the first of these stones' groups that is not clearly alive, or else 0."""
    reached_from = np.full(len(cells), -1)
    for stone in stones:
        group, lives = [stone], reached_from[stone] >= 0
        reached_from[stone] = stone
        while group and not lives:
            index = group.pop()
            cell = cells[index]
            lives = _reach_squared(_inland(cell, side), places[index, 0], places[index, 1]) > _ROOM**2
            for corner in range(len(cell)):
                x, y, other = cell[corner - 1, 0], cell[corner - 1, 1], int(cell[corner - 1, 2])
                joins = other != _NO_STONE and abs(cell[corner, 0] - x) + abs(cell[corner, 1] - y) > _DOUBT
                if joins and is_movers[other] == is_movers[stone] and reached_from[other] != stone:
                    lives |= reached_from[other] >= 0  # an earlier search came here, and found room
                    reached_from[other] = stone
                    group.append(other)
        if not lives:
            members = [index for index in range(len(cells)) if reached_from[index] == stone]
            way = _way_from(members, cells, places, side)
            if way >= _ALIVE:
                return way
    return 0.0


@_compiled
def _way_from(members: list[int], cells: list[Floats], places: Floats, side: float) -> float:
    """The distance from some cells to the nearest corner of the room in other cells."""
    way = np.inf
    for other in range(len(cells)):
        x, y = places[other, 0], places[other, 1]
        if _reach_squared(cells[other], x, y) <= _ROOM**2:
            continue
        for room_x, room_y in _room_corners(_inland(cells[other], side), x, y):
            for index in members:
                way = min(way, _distance(cells[index], room_x, room_y))
    return way


@_compiled
def _room_corners(cell: Floats, x: float, y: float) -> list[tuple[float, float]]:
    """The corners of the part of a cell that is two radii or more from its stone, at x and y."""
    corners = []
    for corner in range(len(cell)):
        ax, ay = cell[corner - 1, 0] - x, cell[corner - 1, 1] - y
        dx, dy = cell[corner, 0] - x - ax, cell[corner, 1] - y - ay
        outside = ax**2 + ay**2 - _ROOM**2
        if outside > 0:
            corners.append((x + ax, y + ay))
        length_squared, along = dx**2 + dy**2, ax * dx + ay * dy
        discriminant = along**2 - length_squared * outside
        if discriminant > 0 and length_squared > 0:
            for root in (math.sqrt(discriminant), -math.sqrt(discriminant)):
                share = (root - along) / length_squared
                if 0 < share < 1:
                    corners.append((x + ax + share * dx, y + ay + share * dy))
    return corners


@_compiled
def _distance(cell: Floats, x: float, y: float) -> float:
    """The distance from a place to a cell's outline."""
    least = np.inf
    for corner in range(len(cell)):
        ax, ay = cell[corner - 1, 0] - x, cell[corner - 1, 1] - y
        dx, dy = cell[corner, 0] - x - ax, cell[corner, 1] - y - ay
        share = min(max(-(ax * dx + ay * dy) / (dx**2 + dy**2 + _DOUBT**2), 0.0), 1.0)
        least = min(least, (ax + share * dx) ** 2 + (ay + share * dy) ** 2)
    return math.sqrt(least)
