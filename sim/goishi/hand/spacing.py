"""The smallest shifts that leave every stone on the board clear of the others, and near its own spot."""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import Place
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import Stone
from goishi.errors import InputError
from goishi.hand.change import Spot
from goishi.hand.least_distance import least_distance

# Rims that touch ride over each other, and a wobble needs room to roll. A new stone gets the widest of
# these clearances that shifting its near neighbours can give it. Every other stone that moves gets the least.
_WIDE_MM = 0.6
_NARROW_MM = 0.3
_LEAST_MM = 0.1
_NEAR_CELLS = 2.5
# A stone's centre stays inside a polygon with these normals, which reaches this share of a cell from its
# spot. That is a little short of the quarter of a cell that the manual promises.
_LEEWAY_CELLS = 0.232
_LEEWAY_NORMALS = np.array([(math.cos(angle), math.sin(angle)) for angle in np.arange(16) * math.pi / 8])

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Disc(NamedTuple):
    """A level stone seen from above."""

    x_mm: float
    y_mm: float
    radius_mm: float

    @classmethod
    def of(cls, stone: Stone) -> "Disc":
        x_mm, y_mm, _ = stone.pose.position_mm
        return cls(x_mm, y_mm, stone.kind.shape.width_mm / 2)

    @property
    def place_mm(self) -> Place:
        return self.x_mm, self.y_mm

    def gap_mm(self, other: "Disc") -> float:
        """Return the distance between this disc's edge and another's. It is negative if they overlap."""
        return math.dist(self.place_mm, other.place_mm) - (self.radius_mm + other.radius_mm)


def disc_array(discs: Iterable[Disc]) -> Array:
    """Return discs as the rows of an (n, 3) array."""
    return np.fromiter(chain.from_iterable(discs), float).reshape(-1, 3)


def require_fit(equipment: Equipment) -> None:
    """Raise InputError if the stones are too wide to fill the board, spread evenly from its centre."""
    goban = equipment.goban
    cells_to_corner = (np.array([goban.columns, goban.rows]) - 1) / 2

    def fits(width_mm: float) -> bool:
        excess_mm = np.maximum(width_mm + _LEAST_MM - np.array(goban.spacing_mm), 0)
        corner_shift_mm = excess_mm * cells_to_corner
        return bool((_LEEWAY_NORMALS @ corner_shift_mm).max() <= _LEEWAY_CELLS * min(goban.spacing_mm))

    width_mm = max(equipment.black.shape.width_mm, equipment.white.shape.width_mm)
    if not fits(width_mm):
        narrower_mm = (hundredths / 100 for hundredths in range(math.floor(width_mm * 100), 0, -1))
        widest_mm = next(filter(fits, narrower_mm))
        raise InputError(
            f"stones {width_mm:g} mm wide cannot fill a {goban.columns} × {goban.rows} board; "
            f"the widest that can are {widest_mm:g} mm"
        )


def space_out(
    aims: Mapping[Spot, Disc], moved: Collection[Spot], cell_mm: float, newcomer: Spot | None = None
) -> dict[Spot, Disc]:
    """Return places for the `moved` stones, near their aims, and for any others that must make room.

    `aims` has every stone on the board. The `newcomer` is given room to wobble. Raises InputError if the
    stones cannot all stay near their spots.

    Two neighbours must be far enough apart along the line between their spots. That makes every
    constraint linear, so the least shift is unique, and stones that slide there together never meet.
    """
    spots = sorted(aims)
    spots_mm = np.array([[spot.x_mm for spot in spots], [spot.y_mm for spot in spots]], dtype=float).T
    discs = disc_array(map(aims.__getitem__, spots))
    is_moved = np.zeros(len(spots), dtype=bool)
    is_moved[[bisect_left(spots, spot) for spot in moved]] = True
    new_row = bisect_left(spots, newcomer) if newcomer else -1

    # Each attempt is the newcomer's clearance, and the stones that may shift to give it that.
    everyone = np.ones_like(is_moved)
    attempts = []
    if newcomer:
        near = is_moved | (np.abs(spots_mm - spots_mm[new_row]).max(axis=1) < _NEAR_CELLS * cell_mm)
        attempts += [(_WIDE_MM, near), (_NARROW_MM, near), (_LEAST_MM, near)]
        attempts.append((_NARROW_MM, everyone))  # a row that shifts all along may as well open a little wider
    attempts.append((_LEAST_MM, everyone))

    for clearance_mm, movable in attempts:
        problem = _SpacingProblem(spots_mm, discs, cell_mm, new_row, clearance_mm)
        shifts_mm = problem.least_shifts_mm(is_moved, movable)
        if shifts_mm is not None:
            discs[:, :2] += shifts_mm
            rows = np.flatnonzero(is_moved | shifts_mm.any(axis=1))
            return {spots[row]: Disc(*discs[row].tolist()) for row in rows}
    raise InputError("the stones are too wide for this position")


class _SpacingProblem(NamedTuple):
    """Stones near their spots, one to a row of each array, and the constraints on their shifts."""

    spots_mm: Array  # (n, 2)
    discs: Array  # (n, 3)
    cell_mm: float
    new_row: int  # the stone that gets `clearance_mm`, or −1
    clearance_mm: float

    def least_shifts_mm(self, is_moved: Mask, movable: Mask) -> Array | None:
        """Return the (n, 2) least shifts of the `movable` stones that meet the constraints, or None.

        A stone's constraints are added only once it moves, so the work does not grow with the board.
        """
        involved = is_moved
        shifts_mm = np.zeros_like(self.spots_mm)
        while involved.any():
            rows, matrix, bounds = self._constraints(involved)
            matrix[:, ~movable[rows]] = 0
            solution = least_distance(matrix.reshape(len(matrix), -1), bounds)
            if solution is None:
                return None
            solution[np.abs(solution) < 1e-9] = 0
            shifts_mm[rows] = solution.reshape(-1, 2)
            newly_shifted = shifts_mm.any(axis=1) & ~involved
            if not newly_shifted.any():
                break
            involved = involved | newly_shifted
        return shifts_mm

    def _constraints(self, involved: Mask) -> tuple[NDArray[np.intp], Array, Array]:
        """Return the rows of these stones and their neighbours, and the constraints on those rows' shifts.

        The constraints are matrix·shifts ≥ bounds, where the matrix has the shape (constraints, rows, 2).
        """
        spots = self.spots_mm
        places = self.discs[:, :2]
        radii = self.discs[:, 2]
        own = np.flatnonzero(involved)

        # Each pair of neighbours, `first` and `second`, must keep a gap along the line between their spots.
        distances = np.hypot(spots[:, 0] - spots[own, :1], spots[:, 1] - spots[own, 1:])
        which, second = np.nonzero(distances < 2 * radii.max() + _WIDE_MM + self.cell_mm / 2)
        listed_once = (own[which] < second) | ~involved[second]
        which = which[listed_once]
        second = second[listed_once]
        first = own[which]
        normals = (spots[second] - spots[first]) / distances[which, second, None]
        gaps = np.where((first == self.new_row) | (second == self.new_row), self.clearance_mm, _LEAST_MM)
        apart = (normals * (places[second] - places[first])).sum(axis=1)
        pair_bounds = radii[first] + radii[second] + gaps - apart

        # Each stone must stay behind every side of the polygon round its spot.
        side_bounds = (places[own] - spots[own]) @ _LEEWAY_NORMALS.T - _LEEWAY_CELLS * self.cell_mm

        concerned = involved.copy()
        concerned[second] = True
        rows = np.flatnonzero(concerned)
        columns = concerned.cumsum() - 1  # each stone's index among `rows`
        pairs = np.arange(len(first))
        sides = len(pairs) + np.arange(side_bounds.size).reshape(side_bounds.shape)
        matrix = np.zeros((len(pairs) + sides.size, len(rows), 2))
        matrix[pairs, columns[first]] = -normals
        matrix[pairs, columns[second]] = normals
        matrix[sides, columns[own, None]] = -_LEEWAY_NORMALS
        return rows, matrix, np.concatenate([pair_bounds, side_bounds.ravel()])
