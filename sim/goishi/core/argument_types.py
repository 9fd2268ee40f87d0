"""Checks the arguments of the public functions and classes against their annotations.

A wrong type, or a number that is not finite, is then an InputError before anything has changed.
"""

import functools
import inspect
import math
import operator
import os
import reprlib
import sys
from collections.abc import Callable, Collection, Iterable
from numbers import Integral
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from goishi.errors import InputError, is_number

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_CALLED: dict[object, str] = {
    bool: "True or False",
    int: "a whole number",
    float: "a finite number",
    str: "text",
    Path: "a path",
    os.PathLike: "a path",
    Callable: "a function",
}
_SIMPLE_TESTS: dict[object, Callable[[Any], bool]] = {
    Any: lambda _: True,
    bool: lambda value: isinstance(value, np.bool_ | Integral) and value in (0, 1),
    int: lambda value: isinstance(value, int | Integral) and not isinstance(value, bool),
    float: lambda value: is_number(value) and _is_finite(value),
    Path: lambda value: isinstance(value, os.PathLike),
}


def checked(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Make a function raise InputError for an argument that is not of its annotated type.

    The function gets Python's own numbers in place of NumPy's, which could not be saved as JSON.
    """
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        hints = _hints_of(function)
        bound = signature.bind(*arguments, **keywords)
        for name, value in bound.arguments.items():
            require_type(name, value, hints.get(name, Any))
            if isinstance(value, np.generic):
                bound.arguments[name] = value.item()
        return function(*bound.args, **bound.kwargs)

    return call


def require_field_types(instance: object) -> None:
    """Raise InputError if a field of a dataclass holds a value that is not of its annotated type."""
    owner: type = type(instance)
    for name, hint in _hints_of(owner).items():
        require_type(name, getattr(instance, name), hint)


def require_type(name: str, value: object, hint: Any) -> None:
    """Raise InputError, naming the argument, unless the value is of the annotated type."""
    if not _test_for(hint)(value):
        raise InputError(f"`{name}` {wrong_type(value, hint)}")


def wrong_type(value: object, hint: Any) -> str:
    """Return the words for a value that is not of a type, such as "must be a whole number, not 2.5"."""
    return f"must be {_called(hint)}, not {reprlib.repr(value)}"


@functools.cache
def _hints_of(owner: Any) -> dict[str, Any]:
    if inspect.isfunction(owner):  # its result's type may be one that is imported only for type checkers
        return {name: hint for name, hint in owner.__annotations__.items() if name != "return"}
    return get_type_hints(owner)


@functools.cache
def _test_for(hint: Any) -> Callable[[Any], bool]:
    """Return a function that says whether a value will do for a type. NumPy's numbers do for Python's."""
    if hint in _SIMPLE_TESTS:
        return _SIMPLE_TESTS[hint]
    kind = get_origin(hint) or hint
    if kind not in (Union, UnionType, tuple, Iterable):
        return lambda value: isinstance(value, kind)
    tests = [_test_for(part) for part in get_args(hint)]
    if kind is tuple:
        return lambda value: _has_length(value, len(tests)) and all(map(operator.call, tests, value))
    if kind is Iterable:  # an iterator's items cannot be looked at without using them up
        return lambda value: (
            all(map(tests[0], value)) if isinstance(value, Collection) else isinstance(value, Iterable)
        )
    return lambda value: any(test(value) for test in tests)


def _is_finite(number: float) -> bool:
    # A whole number can be too large to make a float of, which `isfinite` does.
    return abs(number) <= sys.float_info.max if isinstance(number, int) else math.isfinite(number)


def _has_length(value: object, length: int) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 1 and len(value) == length
    return isinstance(value, list | tuple) and len(value) == length


def _called(hint: Any) -> str:
    """Return a type in a user's words, such as "a whole number or text"."""
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        return " or ".join(_called(part) for part in parts if part is not NoneType)
    if kind is tuple:
        return f"{len(parts)} finite numbers"
    if kind is Iterable:
        return f"a list of {_called(parts[0])}"
    return _CALLED.get(kind) or f"of the type {kind.__name__}"
