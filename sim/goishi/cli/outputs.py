"""Tells the rule on replacing files what a command was asked to write, before the command starts."""

import functools
from pathlib import Path
from typing import Any

import click

from goishi.cli.reporting import in_options
from goishi.errors import InputError
from goishi.files import require_distinct, require_replaceable
from goishi.files.kinds import Kind
from goishi.files.ledger import command_ledger

# The parameters that name an output, each with its kind where the suffix does not choose one.
OUTPUTS = {
    "output": None,
    "plot": None,
    "contact_sheet": None,
    "trace": Kind.TRACE,
    "contacts": Kind.CONTACTS,
    "annotations": Kind.ANNOTATIONS,
}


def guarded(command: click.Command) -> click.Command:
    """Return the command, made to refuse an output that cannot be written before it does any work.

    Its errors name its options, in place of the library's keywords.
    """
    callback = command.callback
    assert callback

    @functools.wraps(callback)
    def run(**values: Any) -> Any:
        paths = {name: Path(values[name]) for name in OUTPUTS if isinstance(values.get(name), str | Path)}
        require_distinct(paths.values())
        with command_ledger(paths.values()):
            for name, path in paths.items():
                if not (name == "output" and _is_no_file(command, path)):
                    require_replaceable(path, OUTPUTS[name])
            try:
                return callback(**values)
            except InputError as error:
                error.args = (in_options(str(error)),)
                raise

    command.callback = run
    return command


def _is_no_file(command: click.Command, output: Path) -> bool:
    """Whether the output is no one file: `mesh` and `sweep` check their own, and `-` is standard output."""
    return command.name in ("mesh", "sweep") or str(output) == "-"
