"""The `goishi` command: its subcommands, and the one line that it prints for an error."""

import difflib
import functools
import pkgutil
import signal
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import click

from goishi.cli import console
from goishi.cli.outputs import guarded
from goishi.cli.reporting import complain
from goishi.errors import GoishiError
from goishi_meshes import ShapeError

# Each command, as its module and its name there, with its line in the help.
_SECTIONS = {
    "Watch": {
        "goishi.cli.drop:wobble": "The bench, as a bare `goishi` opens it: stones close up.",
        "goishi.cli.demo:demo": "Replay the bundled game.",
        "goishi.cli.windows:play": "A game, against a person, a bot or an engine.",
        "goishi.cli.windows:replay": "A record, move by move.",
        "goishi.cli.windows:sandbox": "Stones to drop, flick, spin and pour.",
        "goishi.cli.tables:render": "A picture or a film of a record, with no display.",
    },
    "Export": {
        "goishi.cli.mesh:mesh": "Stones, boards and bowls as OBJ, STL, GLB and more.",
        "goishi.cli.tables:settle": "Where a record's stones lie, or the table as a 3D model.",
    },
    "Experiment": {
        "goishi.cli.drop:drop": "Let one stone go, and measure how it settles.",
        "goishi.cli.pour:pour": "Pour many stones, and measure their pile.",
        "goishi.cli.lab:sweep": "Many drops or pours, with a table and a report.",
        "goishi.cli.fit:fit": "The rolling resistance of a real stone, from its wobble.",
        "goishi.cli.lab:validate": "Check both solvers against exact mechanics.",
    },
    "Records and programs": {
        "goishi.cli.records:show": "A record's final position, as a diagram.",
        "goishi.cli.records:convert": "Any record or diagram to SGF or a diagram.",
        "goishi.cli.engines:match": "A game between two bots or engines, with no window.",
        "goishi.cli.engines:gtp": "Be a GTP engine.",
        "goishi.cli.engines:serve": "Take JSON requests from a program in any language.",
    },
    "Trouble": {
        "goishi.cli.doctor.command:doctor": "What a bug report needs, and cures for what is missing."
    },
}


_PLACES = {place.partition(":")[2]: place for section in _SECTIONS.values() for place in section}


class _LoadedOnUse(Mapping[str, click.Command]):
    """The commands by name. Each is imported when it is asked for, so that none waits for the others."""

    def __getitem__(self, name: str) -> click.Command:
        return _command_at(_PLACES[name])

    def __iter__(self) -> Iterator[str]:
        return iter(_PLACES)

    def __len__(self) -> int:
        return len(_PLACES)


@functools.cache
def _command_at(place: str) -> click.Command:
    return guarded(pkgutil.resolve_name(place))


class _Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in self.commands and not difflib.get_close_matches(name, self.commands):
            advice = (
                f"to watch that file: goishi replay {name}" if Path(name).is_file() else "see goishi --help"
            )
            raise click.UsageError(f"No such command {name!r}; {advice}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(place.partition(":")[2].ljust(8), summary) for place, summary in commands.items()]
                )


@click.group(
    cls=_Commands,
    commands=_LoadedOnUse(),
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110},
)
@click.version_option(package_name="goishi")
def goishi() -> None:
    """Go stones that drop, wobble and settle as real ones do.

    \b
      goishi wobble
      goishi mesh --size all -o stones
      goishi sweep --size all -o lab

    `goishi COMMAND --help` gives a command's options. A RECORD is an SGF, GIB, NGF or UGF file, a text
    diagram, a saved game of Voronoi Go, `demo` for the bundled game, or - for standard input.
    """


def main(arguments: list[str] | None = None) -> None:
    console.write_utf_8()
    console.unwind_when_ended()
    arguments = console.typed_arguments() if arguments is None else arguments
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    start = None
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments = ["demo", *arguments]
        start = console.NO_COMMAND
    try:
        goishi(arguments, "goishi", standalone_mode=False, obj=start)
    except (GoishiError, ShapeError, OSError, UnicodeError, click.ClickException) as error:
        complain(error.format_message() if isinstance(error, click.ClickException) else str(error))
        sys.exit(2)
    except click.Abort:
        sys.exit(128 + signal.SIGINT)
