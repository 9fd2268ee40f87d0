"""The shortest vector that meets linear inequalities, by Goldfarb and Idnani's dual active-set method.

SciPy's `nnls` can do this too, but importing it takes longer than all the problems of a whole game.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

_TOLERANCE = 1e-9  # a constraint that falls short by less than this is met
_DEPENDENT = 1e-12  # a row whose squared distance from the active rows' span is less lies in that span

_Array = NDArray[np.float64]


def least_distance(matrix: _Array, bounds: _Array) -> _Array | None:
    """Return the shortest x for which matrix·x ≥ bounds, or None if there is no such x.

    Starting from x = 0, it meets one violated constraint after another. It moves only in directions that
    keep the active constraints, which are those that hold with equality, as they are. If the Lagrange
    multiplier of an active constraint falls to zero meanwhile, that constraint is dropped.
    """
    x = np.zeros(matrix.shape[1])
    # The first `active` rows of these three hold the active constraints, their dual basis, and their
    # multipliers.
    capacity = min(matrix.shape) + 1
    rows = np.zeros((capacity, len(x)))
    duals = np.zeros((capacity, len(x)))
    multipliers = np.zeros(capacity)
    active = 0
    for row, bound in _violated(matrix, bounds, x):
        multiplier = 0.0
        while True:
            # Split the row into a combination of the active rows, and a direction that is normal to them.
            coefficients = duals[:active] @ row
            direction = row - coefficients @ rows[:active]
            squared_length = float(direction @ direction)
            full_step = float(bound - row @ x) / squared_length if squared_length > _DEPENDENT else math.inf
            falling = np.flatnonzero(coefficients > _TOLERANCE)
            steps_to_zero = multipliers[falling] / coefficients[falling]
            step = min(full_step, float(steps_to_zero.min(initial=math.inf)))
            if math.isinf(step):
                return None
            x += step * direction
            multipliers[:active] -= step * coefficients
            multiplier += step
            if step == full_step:
                break

            dropped = falling[steps_to_zero.argmin()]
            dual = duals[dropped].copy()
            active -= 1
            for table in (rows, duals, multipliers):
                table[dropped] = table[active]
            duals[:active] -= np.outer(duals[:active] @ dual, dual / (dual @ dual))

        rows[active] = row
        duals[active] = direction / squared_length
        multipliers[active] = multiplier
        duals[:active] -= coefficients[:, None] * duals[active]
        active += 1
    return x


def _violated(matrix: _Array, bounds: _Array, x: _Array) -> Iterator[tuple[_Array, float]]:
    """Yield the row and the bound of each constraint that x violates, the worst first, until none is left.

    The caller changes x in place between one and the next.
    """
    while True:
        shortfalls = bounds - matrix @ x
        violated = np.flatnonzero(shortfalls > _TOLERANCE)
        if not len(violated):
            return
        for index in violated[np.argsort(-shortfalls[violated], kind="stable")]:
            if bounds[index] - matrix[index] @ x > _TOLERANCE:
                yield matrix[index], bounds[index]
