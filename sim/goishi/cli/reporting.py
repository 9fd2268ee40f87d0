"""Results go to standard output, and warnings to standard error."""

import json
from collections.abc import Mapping

import click

from goishi.core.quantities import respelled


def in_options(message: str) -> str:
    """Return a message of the library's with the running command's options in place of their keywords."""
    options = click.get_current_context().command.params
    # A switch that is on by default is typed only in its negative form.
    flags = {str(option.name): (option.secondary_opts or option.opts)[-1] for option in options}
    return respelled(message, flags)


def warn(message: str) -> None:
    click.echo(f"goishi: warning: {in_options(message)}", err=True)


def complain(message: str) -> None:
    click.echo(f"goishi: {' '.join(message.splitlines())}", err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def print_fields(fields: Mapping[str, object]) -> None:
    """Print named results in two columns."""
    width = max(map(len, fields))
    for name, value in fields.items():
        text = f"{round(value, 9) + 0:.5g}" if isinstance(value, float) else value
        click.echo(f"{name:{width}}  {'-' if value is None else text}")
