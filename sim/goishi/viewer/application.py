"""The one application behind every command that opens a window."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from typing import NamedTuple

from goishi.graphics.camera import Size
from goishi.viewer.bench.tab import BenchTab
from goishi.viewer.games.tab import GamesTab
from goishi.viewer.launch import run_window
from goishi.viewer.sandbox.tab import SandboxTab
from goishi.viewer.settings import Settings
from goishi.viewer.shell import Shell
from goishi.workers import background_workers


class Application(NamedTuple):
    """The window's three views. A command shows something in one of them, and then calls `run`."""

    shell: Shell
    bench: BenchTab
    games: GamesTab
    sandbox: SandboxTab
    loaded_settings: Settings  # as they were at the start

    def run(self, resolution: Size | None, speed: float, volume: float | None) -> list[str]:
        """Show the window until the user closes it, and return the messages to print then.

        None stands for the remembered resolution or volume. Raises GraphicsError if there can be no window.
        """
        settings = self.shell.settings
        loaded = self.loaded_settings
        settings.resolution = resolution or settings.resolution
        settings.volume = settings.volume if volume is None else volume
        started = settings.resolution, settings.volume
        try:
            return run_window(self.shell, speed)
        finally:
            # An option holds for one run. Only what the user changed in the window is remembered.
            if settings.resolution == started[0]:
                settings.resolution = loaded.resolution
            if settings.volume == started[1]:
                settings.volume = loaded.volume
            with suppress(OSError):
                settings.save(loaded)


@contextmanager
def application() -> Iterator[Application]:
    """An application with its workers, which end with the block."""
    # The workers take the move that the user waits for, the turns ahead, a bot's choice, and the heaps.
    with background_workers(4, "goishi.hand.move") as workers:
        warnings: list[str] = []
        loaded_settings = Settings.load(warnings.append)
        shell = Shell(workers, deepcopy(loaded_settings))
        shell.say("; ".join(warnings))
        shell.closing_messages += warnings  # since a message about a record may take their place
        try:
            yield Application(shell, BenchTab(shell), GamesTab(shell), SandboxTab(shell), loaded_settings)
        finally:
            for job in shell.jobs:
                job.cancel()
            for tab in shell.tabs:
                tab.close()
