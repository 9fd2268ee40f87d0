"""Tables of records with named and typed fields, which compiled code and NumPy share.

A record is declared as a class of annotated fields. `table[3].spin` is one record's field, in Python and in
compiled code alike, and `table["spin"]` is a whole column, in Python alone.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Protocol, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

from goishi.physics.exact.lanes import CACHE_LINE_BYTES, WIDTH

_Record = TypeVar("_Record")
_Record_co = TypeVar("_Record_co", covariant=True)
Numbers = NDArray[Any]

Flag = Annotated[bool, "?"]
Index = Annotated[int, "i4"]
Count = Annotated[int, "i8"]
Float64 = Annotated[float, "f8"]
Vector64 = Annotated[Numbers, "3f8"]
Quaternion64 = Annotated[Numbers, "4f8"]
Float32 = Annotated[float, "f4"]
Vector32 = Annotated[Numbers, "3f4"]
Quaternion32 = Annotated[Numbers, "4f4"]
# One value for each lane.
LaneIndices = Annotated[Numbers, f"{WIDTH}i4"]
LaneFloats = Annotated[Numbers, f"{WIDTH}f4"]
LaneVectors = Annotated[Numbers, f"(3,{WIDTH})f4"]


# An index that is unsigned spares compiled code its check for a negative one.
unsigned = cast(Callable[[int], int], np.uint32)


class Table(Protocol[_Record_co]):
    """A NumPy array of records of one class."""

    def __len__(self) -> int: ...
    @overload
    def __getitem__(self, key: int) -> _Record_co: ...
    @overload
    def __getitem__(self, key: str) -> Numbers: ...
    def __setitem__(self, key: Any, value: Any) -> None: ...


def new_table(record: type[_Record], length: int) -> Table[_Record]:
    """Return a table of zeros. It starts on a line of the processor's cache, so few records straddle two."""
    dtype = _dtype_of(cast(Any, record))
    memory = np.zeros(length * dtype.itemsize + CACHE_LINE_BYTES, np.uint8)
    return cast(Table[_Record], np.ndarray(length, dtype, memory, -memory.ctypes.data % CACHE_LINE_BYTES))


def grown(table: Table[_Record], record: type[_Record], length: int) -> Table[_Record]:
    """Return a copy of a table with zeros added up to this length."""
    longer = new_table(record, length)
    cast(Numbers, longer).view(np.uint8)[: cast(Numbers, table).nbytes] = cast(Numbers, table).view(np.uint8)
    return longer


@cache
def _dtype_of(record: type) -> np.dtype[Any]:
    fields = [(name, kind.__metadata__[0]) for name, kind in record.__annotations__.items()]
    layout = np.dtype(fields, align=True)
    if layout.itemsize > 4 * CACHE_LINE_BYTES:  # a long record fills whole lines, so no lanes straddle two
        layout = np.dtype([*fields, ("padding", "u1", (-layout.itemsize % CACHE_LINE_BYTES,))], align=True)
    return np.dtype((np.record, layout))
