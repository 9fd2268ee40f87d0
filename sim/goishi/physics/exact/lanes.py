"""The operations with which one formula serves a single number, or four at once.

In compiled code a `Real` is either one float64, or four float32 in the lanes of a vector register.
Arithmetic and comparisons work on both. A branch becomes `where`, and `any_lane` skips work that no lane
needs. What a lane gets must never depend on the other lanes, or one island would change another.

The definitions here say what each operation means, with NumPy arrays for lanes, and let any kernel run in
plain Python. `lanes_llvm.py` gives numba the same operations as vector instructions.
"""

import math
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

WIDTH = 4
CACHE_LINE_BYTES = 64

Real = float
Mask = Any  # one boolean, or one for each lane
Vector = tuple[Real, Real, Real]

_Value = TypeVar("_Value")
_Rows = NDArray[np.int32]  # the number of a table's record for each lane


def where(condition: Mask, if_true: _Value, if_false: Any) -> _Value:
    """Return one value or the other, lane by lane. The values may be tuples."""
    chosen: Any = if_true
    if not isinstance(condition, np.ndarray):
        chosen = if_true if condition else if_false
    elif isinstance(chosen, tuple):
        chosen = tuple(where(condition, *pair) for pair in zip(chosen, if_false, strict=True))
    else:
        chosen = np.where(condition, chosen, if_false)
    return cast(_Value, chosen)


def any_lane(condition: Mask) -> bool:
    return bool(np.any(condition))


def all_lanes(condition: Mask) -> bool:
    return bool(np.all(condition))


def filled(value: float, like: Real) -> Real:
    """Return a constant in as many lanes as another value has."""
    return cast(Real, np.full_like(like, value))


def minimum(first: Real, second: Real) -> Real:
    return where(first < second, first, second)


def maximum(first: Real, second: Real) -> Real:
    return where(first > second, first, second)


def multiply_add(a: Real, b: Real, c: Real) -> Real:
    """Return a·b + c, in one instruction where the processor has one."""
    return a * b + c


def sqrt(value: Real) -> Real:
    return np.sqrt(value) if isinstance(value, np.ndarray) else math.sqrt(value)


def copysign(size: Real, sign: Real) -> Real:
    return cast(Real, np.copysign(size, sign))


def load(field: NDArray[Any]) -> Real:
    """Return the lanes that a record's field holds."""
    return cast(Real, field.copy())


def load_vector(field: NDArray[Any]) -> Vector:
    """Return the three components that a record's field holds, each in lanes."""
    x, y, z = field.copy()
    return x, y, z


def store(field: NDArray[Any], value: Real | Vector) -> None:
    """Put lanes, or a vector of them, in a record's field."""
    field[:] = np.broadcast_arrays(*value, field[0])[:3] if isinstance(value, tuple) else value


def gather(table: Any, rows: _Rows, field: str) -> tuple[Vector, Real]:
    """Return four neighbouring numbers of a record for each lane, from the start of the named field on.

    They come as a vector and the number after it.
    """
    x, y, z, w = _four_columns(table, field)[rows].T.astype(np.float32)
    return (x, y, z), w


def scatter(table: Any, rows: _Rows, field: str, vector: Vector, after: Real) -> None:
    """Put back the four numbers that `gather` reads."""
    _four_columns(table, field)[rows] = np.transpose(np.broadcast_arrays(*vector, after))


def gather_offset(table: Any, start_rows: _Rows, end_rows: _Rows, field: str) -> Vector:
    """Return the difference between two records' vectors. It is taken in float64, and only then rounded."""
    x, y, z = (table[field][end_rows] - table[field][start_rows]).T.astype(np.float32)
    return x, y, z


def prefetch(table: Any, row: int) -> None:
    """Hint that an array's element of this flat index will soon be read. The element need not exist."""


def _four_columns(table: Any, field: str) -> NDArray[Any]:
    dtype, offset = table.dtype.fields[field]
    return np.ndarray((len(table), 4), dtype.base, table, offset, (table.itemsize, dtype.base.itemsize))
