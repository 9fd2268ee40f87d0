"""Compiles the solver's entry points with numba, and caches the result on disk."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba

from goishi.physics.exact import lanes_llvm  # noqa: F401 - it teaches numba the operations on lanes
from goishi.physics.exact.marks import MARKED

_Function = TypeVar("_Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Nothing here allocates, so nothing needs numba's counts of references, which would dominate a step.
    "_nrt": False,
}
# Fusing and reordering arithmetic changes only the rounding, but anew each time that LLVM goes over a
# function. A fresh process calls the first version of it and a cached one the last, so all must be inlined.
_FAST_MATH: dict[str, Any] = {"fastmath": {"contract", "arcp", "nsz", "reassoc"}, "forceinline": True}
_IMPORT = re.compile(rb"^from goishi\.([\w.]+) import \(?\s*(\w+)", re.MULTILINE)


def entry_point(function: _Function, fast_math: bool = False) -> _Function:
    """Return a function compiled for Python to call, together with every marked function that it uses.

    The function must close over `sources_digest`, or its cache could go stale. `fast_math` suits only
    a small one.
    """
    try:
        return cast(_Function, _compile(function, fast_math, cache=True, nogil=True))
    except RuntimeError:  # neither the installation nor the user's cache folder can be written
        return cast(_Function, _compile(function, fast_math, nogil=True))


def _compile(function: Any, fast_math: bool, **options: Any) -> Any:
    """Return numba's version of a copy of a function, which calls numba's versions of the marked ones."""
    names = dict(function.__globals__)
    for name in function.__code__.co_names:
        if isinstance(names.get(name), FunctionType) and names[name] in MARKED:
            names[name] = _compile_marked(names[name], fast_math)
    copy = FunctionType(function.__code__, names, closure=function.__closure__)
    return numba.njit(**_OPTIONS | options | (_FAST_MATH if fast_math else {}))(copy)


@cache
def _compile_marked(function: Any, fast_math: bool) -> Any:
    # Only compiled code calls it. A wrapper for Python would take longer to compile than it does.
    return _compile(function, fast_math, no_cpython_wrapper=True, **MARKED[function])


def sources_digest(module_file: str, package: Path = Path(__file__).parents[2]) -> int:
    """Return a number that changes with a module of Goishi, or with any that it imports, however indirectly.

    numba's cache notices changes only in an entry point's own file, and in the values that it closes over.
    """
    sources: dict[Path, bytes] = {}
    waiting = [Path(module_file)]
    while waiting:
        path = waiting.pop()
        if path in sources or not path.is_file():
            continue
        sources[path] = path.read_bytes()
        for module, name in _IMPORT.findall(sources[path]):
            place = package.joinpath(*module.decode().split("."))
            waiting += [place.with_suffix(".py"), place / f"{name.decode()}.py"]
    return int.from_bytes(hashlib.sha256(b"".join(sources.values())).digest()[:7]) | 1
