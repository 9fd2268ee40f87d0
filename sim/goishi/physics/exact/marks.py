"""Marks the functions that `compiler.py` compiles. They stay plain Python, which runs without numba."""

from collections.abc import Callable
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Each marked function, with its options for numba.
MARKED: dict[Callable[..., Any], dict[str, Any]] = {}


def _mark(**options: Any) -> Callable[[_Function], _Function]:
    def mark(function: _Function) -> _Function:
        MARKED[function] = options
        return function

    return mark


# A function of its own, which LLVM inlines if it is small.
compiled = _mark()
# A function that LLVM must inline, so that its values stay in registers.
inlined = _mark(forceinline=True)
# A function that only calls others. numba pastes it into its caller, and so does not compile them twice.
pasted = _mark(inline="always")
