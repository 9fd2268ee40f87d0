"""Opens the window."""

import threading

from goishi.appearance.patterns import stone_patterns
from goishi.appearance.solids import shown_solids
from goishi.equipment.equipment import Equipment
from goishi.viewer.shell import Shell
from goishi.viewer.system_window import run_events, system_window


def run_window(shell: Shell, speed: float) -> list[str]:
    """Show the application until the user closes the window, and return the messages to print then.

    Raises GraphicsError if there is no display, or no usable OpenGL.
    """
    # Most of this is numpy's work, which runs while the window opens.
    patterns = threading.Thread(target=_prepare_patterns, args=(shell.mode.equipment,), daemon=True)
    patterns.start()
    with system_window(shell.settings.resolution) as (window, context):
        from goishi.viewer.viewer import Viewer

        patterns.join()
        shell.event_time_s = window.event_time_s
        viewer = Viewer(window, context, shell, speed)
        run_events(window, viewer.tick)
        return viewer.close()  # after an error or a signal, the game counts as cut short


def _prepare_patterns(equipment: Equipment) -> None:
    """Paint the pictures of the solids and the stones, which are then kept for the renderer."""
    list(shown_solids(equipment, closed=False))
    stone_patterns()
