"""Packs the argument of an entry point into words of eight bytes, which `compiler.py` unpacks again.

An argument is a number, an array, or a tuple of such arguments. An array is passed as its address, its shape
and its strides, so compiled code works on NumPy's own memory.
"""

import struct
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Packed(Generic[_Value]):
    """A value with its words. It may stand for the value within a tuple, which is then quicker to pack."""

    value: _Value  # which keeps the arrays alive
    layout: str  # the types of its parts; each layout is compiled apart
    words: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return pack, (self.value,)  # a copy's arrays have other addresses


def pack(value: _Value) -> Packed[_Value]:
    """Return a value with its words. Raises TypeError for one that compiled code cannot take."""
    layout: list[str] = []
    words: list[bytes] = []
    _append(value, layout, words)
    return Packed(value, " ".join(layout), b"".join(words))


def _append(value: Any, layout: list[str], words: list[bytes]) -> None:
    if isinstance(value, float):
        layout.append("float")
        words.append(struct.pack("d", value))
    elif isinstance(value, int):
        layout.append(type(value).__name__)
        words.append(struct.pack("q", value))
    elif isinstance(value, np.ndarray):
        layout.append(f"{value.dtype.str}:{value.ndim}:{value.flags.c_contiguous}:{value.flags.forc}")
        words.append(struct.pack(f"P{2 * value.ndim}q", value.ctypes.data, *value.shape, *value.strides))
    elif isinstance(value, tuple):
        layout.append(f"{type(value).__name__}:{len(value)}")
        for part in value:
            _append(part, layout, words)
    elif isinstance(value, Packed):
        layout.append(value.layout)
        words.append(value.words)
    else:
        raise TypeError(f"compiled code cannot take a {type(value).__name__}")
