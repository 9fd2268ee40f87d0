"""What the library's functions share in taking their arguments."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from goishi.core.argument_types import require_type
from goishi.core.quantities import Quantity
from goishi.equipment.stones import Stone
from goishi.errors import InputError
from goishi.typed_values import given_values, read_values

_Function = TypeVar("_Function", bound=Callable[..., object])


def listed(thing: object, *types: type) -> list[Any]:
    """Return one thing or several as a list. A stone that lies somewhere stands for its kind.

    Raises InputError if there is none, or one is not of these types.
    """
    is_one = isinstance(thing, (*types, Stone, str, Path)) or not isinstance(thing, Iterable)
    things = [thing] if is_one else list(thing)  # type: ignore[call-overload]
    things = [each.kind if isinstance(each, Stone) else each for each in things]
    if not things:
        raise InputError("the list is empty: give a stone or a trial, or several")
    for each in things:
        if not isinstance(each, types):
            raise InputError(f"give a stone, a trial, a pile, a Table or a Sandbox, not {repr(each)[:40]}")
    return things


def read_keywords(keywords: Mapping[str, object], parameters: Mapping[str, Quantity]) -> dict[str, Any]:
    """Return the given keywords' values, as `read_values` does, but take no number as text."""
    for name, value in given_values(keywords, parameters).items():
        if isinstance(value, str) and parameters[name].type in (bool, int, float):
            require_type(name, value, parameters[name].type)
    return read_values(keywords, parameters)


def taking(parameters: Mapping[str, Quantity]) -> Callable[[_Function], _Function]:
    """Show these parameters in a function's signature and docstring, in place of its `**parameters`."""

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        declared = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=parameter.default)
            for name, parameter in parameters.items()
        ]
        ordered = sorted([*declared, *own], key=lambda parameter: parameter.kind)
        vars(function)["__signature__"] = signature.replace(parameters=ordered)
        entries = map(_docstring_entry, parameters.values())
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Parameters:", *entries])
        return function

    return decorate


def _docstring_entry(parameter: Quantity) -> str:
    text = f"{parameter.name}: {parameter.description}"
    if parameter.usual:
        text += f" By default {parameter.usual}."
    return textwrap.fill(text, 100, initial_indent="  ", subsequent_indent="      ")
