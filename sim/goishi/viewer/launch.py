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
    painting = threading.Thread(target=_paint_solids, args=(shell.mode.equipment,), daemon=True)
    painting.start()
    with system_window(shell.settings.resolution) as (window, context):
        from goishi.viewer.viewer import Viewer

        shell.event_time_s = window.event_time_s
        viewer = Viewer(window, context, shell, speed)
        stone_patterns()  # while the solids' are still being painted
        painting.join()
        run_events(window, viewer.tick)
        return viewer.close()  # after an error or a signal, the game counts as cut short


def _paint_solids(equipment: Equipment) -> None:
    """Paint the pictures of the solids, which are then kept for the renderer."""
    list(shown_solids(equipment, closed=False))
