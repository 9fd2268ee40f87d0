"""Values as users give them: as typed text, or as the numbers and sequences of Python, TOML and JSON."""

import difflib
import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, get_args

import msgspec
import numpy as np

from goishi.core.argument_types import require_type, wrong_type
from goishi.core.color import Color
from goishi.core.quantities import Quantity
from goishi.equipment.material_file import find_material, find_surface
from goishi.equipment.materials import Material
from goishi.equipment.stones import CATALOGUE_MM
from goishi.equipment.surfaces import BoardSurface
from goishi.errors import InputError, blaming

MAX_VALUES = 10_000
_MOST_ITEMS = 1_000_000  # in a sequence
_FINDERS = {Material: find_material, BoardSurface: find_surface}
_SLIPS = {
    r"…|\.\.\.": "; a range is written with two dots, as in 30..36",
    r",|\.\.": "; this takes one value, and decimals take a point",
    r"\d-\d": "; a range is written 30..36",
    r"\d\s*[a-z°]+\s*$": "; leave out the unit",
}


class Interval(NamedTuple):
    """A range that a random sample draws from evenly."""

    low: float
    high: float

    def share(self, value: Any) -> Any:
        """How far up the range a value lies, from 0 to 1. It takes an array too."""
        return (value - self.low) / (self.high - self.low or 1)


def given_values(keywords: Mapping[str, object], parameters: Mapping[str, Quantity]) -> dict[str, object]:
    """Return the keywords that are not None. Raises InputError for an unknown one, with advice."""
    for unknown in (keyword for keyword in keywords if keyword not in parameters):
        names = {word: name for name, p in parameters.items() for word in (p.title.lower(), p.option, name)}
        meant = difflib.get_close_matches(unknown.lower(), names, 1, 0.7)
        advice = (
            f"did you mean `{names[meant[0]]}`?" if meant else f"the parameters are {', '.join(parameters)}"
        )
        raise InputError(f"unknown keyword {unknown!r}; {advice}")
    return {name: value for name, value in keywords.items() if value is not None}


def read_values(keywords: Mapping[str, object], parameters: Mapping[str, Quantity]) -> dict[str, Any]:
    """Return one typed value for each keyword that was given. Raises InputError, naming the keyword."""
    return {
        name: read_value(parameters[name], value)
        for name, value in given_values(keywords, parameters).items()
    }


def read_value(parameter: Quantity, value: Any, folder: Path = Path()) -> Any:
    """Return one value of a parameter, of its type and within its limits, or raise InputError.

    A material's or a surface's file is sought in the folder.
    """
    given = _plain(value)
    if parameter.type is Path:
        require_type(parameter.name, given, str | Path)
        return Path(given)
    try:
        with _naming(parameter):
            value = parameter.read(given) if parameter.read else _converted(given, parameter.type, folder)
    except msgspec.ValidationError as error:
        raise InputError(f"`{parameter.name}` {wrong_type(given, parameter.type)}") from error
    parameter.require(value, given.strip()[:40] if isinstance(given, str) else None)
    return value


def _converted(given: Any, kind: Any, folder: Path) -> Any:
    """Return what a user gave as a value of this type. Raises InputError or ValidationError if it is none."""
    if kind in _FINDERS:
        return given if isinstance(given, kind) else _FINDERS[kind](str(given).strip(), folder)
    if kind is Color:
        return Color.named(given)
    if kind is str:
        return msgspec.convert(given, str).strip().lower()
    length = len(get_args(kind))
    if isinstance(given, str):
        parse = str.strip if kind in (bool, int) else {0: number, 2: sides, 3: vector}[length]
        given = parse(given)
    value = msgspec.convert(given, kind, strict=False)
    if not all(map(math.isfinite, value if length else [value])):
        raise InputError(f"{value} is not finite")
    return value


def read_levels(
    parameter: Quantity, given: Any, continuous: bool = False, folder: Path = Path()
) -> list[Any] | Interval:
    """The different values that are listed for a parameter, in order.

    If `continuous`, a lone range with no step is an Interval, except of sizes and of whole numbers.
    """
    with _naming(parameter):
        given = _plain(given)
        if isinstance(given, str):
            given = given.split(",")
        items = _few(given) if isinstance(given, Iterable) and not isinstance(given, bytes) else [given]
    if is_named(parameter):
        return list(dict.fromkeys(read_value(parameter, item, folder) for item in items))
    is_size = parameter.name == "size"
    if continuous and parameter.type is float and not is_size and len(items) == 1:
        low, dots, high = _parted(str(items[0]))
        if dots and ":" not in high:
            return Interval(*sorted(read_value(parameter, end) for end in (low, high)))
    with _naming(parameter):
        listed = sizes if is_size else numbers
        items = _few(value for item in items for value in (listed(item) if isinstance(item, str) else [item]))
    return _distinct(read_value(parameter, item) for item in items)


def is_named(parameter: Quantity) -> bool:
    """Whether a parameter's values are names, and not numbers."""
    return parameter.type in (str, Color, *_FINDERS)


def _few(values: Iterable[Any]) -> list[Any]:
    """The values as a list. Raises InputError for none, or for too many before they fill the memory."""
    items = list(islice(values, _MOST_ITEMS + 1))
    if not 0 < len(items) <= _MOST_ITEMS:
        raise InputError(f"give 1 to {_MOST_ITEMS:,} values")
    return items


def _plain(value: object) -> Any:
    """A value with Python's own numbers and lists in place of numpy's."""
    if isinstance(value, list | tuple):
        return [item.tolist() if isinstance(item, np.generic) else item for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _naming(parameter: Quantity) -> AbstractContextManager[None]:
    return blaming(f"`{parameter.name}`", OverflowError, UnicodeError)


def _distinct(values: Iterable[float]) -> list[float]:
    return list(dict.fromkeys(int(value) if value == int(value) else value for value in values))


def number(text: str) -> float:
    """The finite number in a text. Raises InputError, with advice if the slip is a common one."""
    try:
        value = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        advice = next((advice for slip, advice in _SLIPS.items() if re.search(slip, text)), "")
        raise InputError(f"{text.strip()!r} is not a finite number{advice}")
    return value


def numbers(text: str) -> list[float]:
    """A list (30,33), whose items may be inclusive ranges with a step (5..20:5)."""
    return _listed(text, lambda low, high: _steps(low, high, 1.0))


def sizes(text: str) -> list[float]:
    """A list of size numbers, in which `all` and a range with no step pick from the catalogue."""
    if text.strip().lower() == "all":
        return [*CATALOGUE_MM]
    return _listed(text, lambda low, high: [size for size in CATALOGUE_MM if low <= size <= high])


def _listed(text: str, between: Callable[[float, float], list[float]]) -> list[float]:
    values: list[float] = []
    for item in text.split(","):
        low, dots, rest = _parted(item)
        high, colon, step = rest.partition(":")
        if not dots:
            values.append(number(item))
            continue
        ends = number(low), number(high)
        found = _steps(*ends, number(step)) if colon else between(*ends)
        if not found:
            raise InputError(f"the range {item.strip()} is empty")
        values += found
    return _distinct(values)


def _parted(text: str) -> tuple[str, str, str]:
    """Split a range at its two dots. Three dots make no range, since 0...5 could end at 5 or at 0.5."""
    return (text, "", "") if "..." in text else text.partition("..")


def _steps(low: float, high: float, step: float) -> list[float]:
    if step <= 0:
        raise InputError("a range's step must be above 0")
    if (high - low) / step >= MAX_VALUES:
        raise InputError(f"a range holds at most {MAX_VALUES:,} values")
    count = math.floor(max((high - low) / step, -1) + 1e-9) + 1
    return [round(low + index * step, 9) for index in range(count)]


def vector(text: str) -> tuple[float, ...]:
    if text.count(",") != 2:
        raise InputError(f"{text!r} is not three numbers, as in 0,100,0")
    return tuple(map(number, text.split(",")))


def sides(text: str) -> tuple[float, ...]:
    if len(parts := re.split("[xX×]", text)) != 2:
        raise InputError(f"{text!r} is not two sides in millimetres, as in 110x110")
    return tuple(map(number, parts))


def resolution(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*([1-9][0-9]{1,4})\s*[xX×]\s*([1-9][0-9]{1,4})\s*", text)):
        raise InputError(f"{text!r} is not a width and a height in pixels, as in 1280x720")
    return int(match[1]), int(match[2])


def move_range(text: str) -> tuple[int, int | None]:
    if not (match := re.fullmatch(r"\s*([0-9]{0,9})\.\.([0-9]{0,9})\s*", text)):
        raise InputError(f"{text!r} is not a range of moves, as in 10..20")
    first = max(int(match[1] or 1), 1)
    last = int(match[2]) if match[2] else None
    if last is not None and last < first:
        raise InputError(f"the range {text} is empty")
    return first, last
