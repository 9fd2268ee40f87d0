"""Parameters and results, each declared once, as an annotation on the field that holds it.

    gap_mm: Annotated[float, Quantity("How far it falls.", limits=(0, 2000))] = 0.0

That line gives the keyword and column `gap_mm`, the option `--gap` with its help, and the label "Gap (mm)".
An error names a parameter by its keyword in backquotes, and `respelled` puts it in another interface's words.
"""

import inspect
import math
import operator
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache, reduce
from types import NoneType, UnionType
from typing import Any, get_args, get_type_hints

from goishi.core.argument_types import require_field_types
from goishi.errors import InputError, as_typed

# The endings of names, each before any that it ends with, and how each is written.
_UNITS = {
    "mm_per_rad_s": "mm per rad/s",
    "rad_s": "rad/s",
    "mm_s": "mm/s",
    "mm": "mm",
    "deg": "°",
    "hz": "Hz",
    "s": "s",
}


@dataclass(frozen=True)
class Quantity:
    """What users are told of one parameter or result, and what values it may take."""

    help: str
    limits: tuple[float, float] | None = None  # of a number, or of a vector's length
    choices: tuple[str, ...] = ()
    usual: str = ""  # what a default of None stands for
    fixed: bool = False  # whether a sweep takes only one value of it
    needs: tuple[str, ...] = ()  # all that it takes to have an effect, in words such as "a film"
    read: Callable[[Any], Any] | None = (
        None  # turns what a user gives into a value, if its type does not say how
    )
    metavar: str = ""  # what stands for the value in a command's help, if its type and unit do not say
    # Unless they are given, these follow from the field's name.
    unit: str = ""
    title: str = ""
    option: str = ""  # with underscores, as in an experiment's file
    # These are read from the field.
    field: str = ""
    name: str = ""  # as a keyword and a column, with its unit
    type: Any = None  # without its `| None`
    default: Any = None

    @property
    def label(self) -> str:
        """The title and unit, for an axis of a plot."""
        return f"{self.title} ({_UNITS[self.unit]})" if self.unit else self.title

    def amount(self, number: str) -> str:
        """A number, or a range, followed by the unit: "5 mm", "2 to 10°"."""
        return f"{number} {_UNITS.get(self.unit, '')}".rstrip().replace(" °", "°")

    @property
    def description(self) -> str:
        """The help, followed by the choices or limits and the unit."""
        values = f"One of {', '.join(self.choices)}." if self.choices else ""
        if self.limits:
            values = f"Its length is {self._span}." if get_args(self.type) else f"From {self._span}."
        elif self.unit:
            values = f"In {_UNITS[self.unit]}."
        return f"{self.help} {values}".strip()

    @property
    def _span(self) -> str:
        low, high = self.limits or (-math.inf, math.inf)
        return self.amount(f"{as_typed(low)} to {as_typed(high)}")

    def require(self, value: Any, typed: str | None = None) -> None:
        """Raise InputError if the value is beyond the limits, or is not among the choices.

        `typed` is the text from which the value was read, for the message to quote.
        """
        if value is None:
            return
        if self.choices and value not in self.choices:
            raise InputError(f"`{self.name}` must be one of {', '.join(self.choices)}, not {value!r}")
        if not self.limits:
            return
        is_vector = bool(get_args(self.type))
        size = math.hypot(*value) if is_vector else value
        if not self.limits[0] <= size <= self.limits[1]:
            subject = f"the length of `{self.name}`" if is_vector else f"`{self.name}`"
            raise InputError(f"{subject} must be {self._span}, not {typed or as_typed(value)}")


@cache
def quantities_of(owner: type) -> dict[str, Quantity]:
    """Return the Quantity of each annotated field of a dataclass or a named tuple, by its keyword."""
    quantities = {}
    defaults = inspect.signature(owner).parameters
    for field, hint in get_type_hints(owner, include_extras=True).items():
        match get_args(hint):
            case (kind, Quantity() as declared):
                unit = declared.unit or next((unit for unit in _UNITS if field.endswith(f"_{unit}")), "")
                stem = field.removesuffix(f"_{unit}")
                if isinstance(kind, UnionType):
                    kind = reduce(operator.or_, (part for part in get_args(kind) if part is not NoneType))
                name = f"{stem}_{unit}" if unit else stem
                quantities[name] = replace(
                    declared,
                    unit=unit,
                    title=declared.title or stem.replace("_", " ").capitalize(),
                    option=declared.option or stem,
                    field=field,
                    name=name,
                    type=kind,
                    default=defaults[field].default,
                )
    return quantities


def among(parameters: Mapping[str, Quantity], *names: str) -> dict[str, Quantity]:
    """Return the parameters that have these keywords, in this order."""
    return {name: parameters[name] for name in names}


def values_of(instance: object) -> dict[str, Any]:
    """Return the values of an object's declared fields, by their keywords."""
    owner: type = type(instance)
    return {name: getattr(instance, quantity.field) for name, quantity in quantities_of(owner).items()}


def fields_for(owner: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of the values, given by keyword, that a class declares, under the names of its fields."""
    return {quantity.field: values[name] for name, quantity in quantities_of(owner).items() if name in values}


def require_limits(instance: object) -> None:
    """Raise InputError if any of an object's fields holds a value of the wrong type, or beyond its limits."""
    require_field_types(instance)
    owner: type = type(instance)
    for quantity in quantities_of(owner).values():
        quantity.require(getattr(instance, quantity.field))


def refuse_idle(
    values: Mapping[str, Any], parameters: Mapping[str, Quantity], present: Collection[str]
) -> None:
    """Raise InputError for the first value that would have no effect, for lack of something it needs.

    A parameter's own default asks for nothing, and so is never refused.
    """
    for name, value in values.items():
        for need in parameters[name].needs:
            if need not in present and value != parameters[name].default:
                raise idle_option(name, need)


def idle_option(name: str, need: str) -> InputError:
    """Return the error for an option that would have no effect without what it needs."""
    return InputError(f"`{name}` does not apply here: it is for {need}")


def respelled(message: str, words: Mapping[str, str]) -> str:
    """Return the message with each backquoted keyword replaced by its word, such as `gap_mm` by --gap."""
    return re.sub(r"`(\w+)`", lambda match: words.get(match[1], match[0]), message)
