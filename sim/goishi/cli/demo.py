"""`goishi demo`, which is also what runs when no command is named."""

from dataclasses import fields
from pathlib import Path

import click

from goishi.cli import table_options as options
from goishi.cli.bundles import refuse_typed, was_typed
from goishi.cli.console import NO_COMMAND
from goishi.cli.reporting import complain
from goishi.cli.table_options import TableChoice, WindowChoice
from goishi.cli.windows import show_game
from goishi.files import unused_path
from goishi.records.bundled import bundled_game


@click.command()
@options.pace_option
@options.table_options
@options.window_options
def demo(pace: float, table: TableChoice, window: WindowChoice) -> None:
    """Replay the bundled game."""
    from goishi.viewer.system_window import has_display

    if has_display() and _is_bare_start():
        with window.opened() as app:
            app.bench.greet()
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
    return context.obj == NO_COMMAND and given <= {field.name for field in fields(WindowChoice)}
