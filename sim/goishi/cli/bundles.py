"""Options that several commands share, and that reach a command as one value."""

import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

import click

from goishi.cli.values import NUMBER, PATH
from goishi.core.quantities import Quantity, idle_option, respelled
from goishi.typed_values import read_values

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def stacked(*decorators: Decorator) -> Decorator:
    """Return the decorators as one, in the order in which they would stand over a function."""
    return lambda command: functools.reduce(lambda inner, each: each(inner), reversed(decorators), command)


def number_option(flag: str, metavar: str | None, help_: str, default: float | None = None) -> Decorator:
    return click.option(flag, type=NUMBER, metavar=metavar, default=default, help=help_)


def file_option(flag: str, metavar: str, help_: str) -> Decorator:
    return click.option(flag, type=PATH, metavar=metavar, help=help_)


def count_option(flag: str, help_: str, least: int = 0, default: int | None = None) -> Decorator:
    return click.option(flag, type=click.IntRange(min=least), metavar="N", default=default, help=help_)


def choice_option(flag: str, names: Iterable[str], help_: str, default: str | None = None) -> Decorator:
    """Return an option that takes one of these names, in any letter case."""
    return click.option(flag, type=click.Choice([*map(str, names)], False), default=default, help=help_)


def bundle(
    name: str, build: Callable[..., object], *options: Decorator, keys: Collection[str] = ()
) -> Decorator:
    """Add the options to a command. It receives what `build` makes of their values, under this name.

    `keys` are the options' names, by default those of `build`'s arguments.
    """
    consumed = keys or inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> Any:
            built = build(**{key: values.pop(key) for key in consumed if key in values})
            return command(**values, **{name: built})

        return stacked(*options)(run)

    return decorate


def parameter_options(
    name: str, parameters: Mapping[str, Quantity], build: Callable[..., object] = dict, lists: bool = False
) -> Decorator:
    """Add an option for each parameter. `build` gets them by keyword, as the typed text or else None."""
    flags = {key: f"--{parameter.option.replace('_', '-')}" for key, parameter in parameters.items()}

    def option(key: str, parameter: Quantity) -> Decorator:
        flag = flags[key]
        text = respelled(parameter.description, flags)
        if parameter.type is bool:
            if parameter.default:
                flag = f"{flag}/--no-{flag[2:]}"
                text += "  [default: on]"
            return click.option(flag, key, is_flag=True, default=None, help=text)
        usual = parameter.usual or parameter.default
        if usual is not None:
            text += f"  [default: {usual:g}]" if isinstance(usual, float) else f"  [default: {usual}]"
        kind = PATH if parameter.type is Path else click.STRING
        return click.option(flag, key, type=kind, metavar=_metavar(parameter, lists), help=text)

    return bundle(name, build, *map(option, parameters, parameters.values()), keys=parameters)


def value_options(name: str, parameters: Mapping[str, Quantity]) -> Decorator:
    """Add an option for each parameter. The command gets the values of those that were typed, by keyword."""
    return parameter_options(name, parameters, lambda **typed: read_values(typed, parameters))


def _metavar(parameter: Quantity, lists: bool) -> str:
    """Return the word that stands for an option's value in the help."""
    if parameter.metavar:
        return parameter.metavar
    length = len(get_args(parameter.type))
    if length in (2, 3):
        return "WxD" if length == 2 else "X,Y,Z"
    if lists and not parameter.fixed:
        return "LIST"
    if parameter.unit or parameter.type in (int, float):
        return parameter.unit.upper() or "N"
    return "TEXT" if parameter.fixed else "NAME"


def was_typed(name: str) -> bool:
    """Return whether the running command's option of this name was on the command line."""
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE


def refuse_typed(names: Iterable[str], need: str) -> None:
    """Raise InputError if any of these options was typed. They are for `need`, which is absent."""
    for name in filter(was_typed, names):
        raise idle_option(name, need)
