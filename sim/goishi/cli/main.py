"""The `goishi` command: its subcommands, and the one line that it prints for an error."""

import difflib
import signal
import sys
from dataclasses import fields
from pathlib import Path

import click

from goishi.cli import console
from goishi.cli import table_options as options
from goishi.cli.bundles import refuse_typed, was_typed
from goishi.cli.doctor.command import doctor
from goishi.cli.drop import drop, wobble
from goishi.cli.engines import gtp, match, serve
from goishi.cli.fit import fit
from goishi.cli.lab import sweep, validate
from goishi.cli.mesh import mesh
from goishi.cli.outputs import guarded
from goishi.cli.pour import pour
from goishi.cli.records import convert, show
from goishi.cli.reporting import complain
from goishi.cli.table_options import TableChoice, WindowChoice
from goishi.cli.tables import render, settle
from goishi.cli.windows import play, replay, sandbox, show_game
from goishi.errors import GoishiError
from goishi.files import unused_path
from goishi.records.bundled import bundled_game
from goishi_meshes import ShapeError

_NO_COMMAND = "no command"


@click.command("demo")
@options.pace_option
@options.table_options
@options.window_options
def demo(pace: float, table: TableChoice, window: WindowChoice) -> None:
    """Replay the bundled game."""
    from goishi.viewer.system_window import has_display

    if has_display() and _is_bare_start():
        with window.opened() as app:
            app.greet()
        return
    if has_display():
        show_game(bundled_game(), table, window, pace)
        return
    refuse_typed(("pace_s", "speed", "volume"), "the window, and there is no display")
    from goishi.library import rendering

    path = unused_path(Path.cwd() / "goishi.png")
    complain("there is no display, so the bundled game is rendered to a file")
    played = table.load(bundled_game())
    click.echo(rendering.render(played, path, resolution=window.resolution, turn=played.turns))


def _is_bare_start() -> bool:
    """Return whether nothing asks for a game: no command was named, and no option but the window's."""
    context = click.get_current_context()
    given = set(filter(was_typed, context.params))
    return context.obj == _NO_COMMAND and given <= {field.name for field in fields(WindowChoice)}


_SECTIONS = {
    "Watch": {
        wobble: "The bench, as a bare `goishi` opens it: stones close up.",
        demo: "Replay the bundled game.",
        play: "A game, against a person, a bot or an engine.",
        replay: "A record, move by move.",
        sandbox: "Stones to drop, flick, spin and pour.",
        render: "A picture or a film of a record, with no display.",
    },
    "Export": {
        mesh: "Stones, boards and bowls as OBJ, STL, GLB and more.",
        settle: "Where a record's stones lie, or the table as a 3D model.",
    },
    "Experiment": {
        drop: "Let one stone go, and measure how it settles.",
        pour: "Pour many stones, and measure their pile.",
        sweep: "Many drops or pours, with a table and a report.",
        fit: "The rolling resistance of a real stone, from its wobble.",
        validate: "Check both solvers against exact mechanics.",
    },
    "Records and programs": {
        show: "A record's final position, as a diagram.",
        convert: "Any record or diagram to SGF or a diagram.",
        match: "A game between two bots or engines, with no window.",
        gtp: "Be a GTP engine.",
        serve: "Take JSON requests from a program in any language.",
    },
    "Trouble": {doctor: "What a bug report needs, and cures for what is missing."},
}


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
                formatter.write_dl([(f"{command.name:8}", summary) for command, summary in commands.items()])


@click.group(
    cls=_Commands,
    commands=[guarded(command) for commands in _SECTIONS.values() for command in commands],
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
        start = _NO_COMMAND
    try:
        goishi(arguments, "goishi", standalone_mode=False, obj=start)
    except (GoishiError, ShapeError, OSError, UnicodeError, click.ClickException) as error:
        complain(error.format_message() if isinstance(error, click.ClickException) else str(error))
        sys.exit(2)
    except click.Abort:
        sys.exit(128 + signal.SIGINT)
