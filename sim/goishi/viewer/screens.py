"""Fits the window to its screen, and switches to the full screen and back, where pyglet does so wrongly."""

import ctypes
import sys
from ctypes import wintypes
from typing import Any, NamedTuple

_SPI_GETWORKAREA = 0x30
# In points: what the borders and the title bar add to a window's width and to its height.
_WINDOWS_FRAME = 16, 39
_MACOS_TITLE_BAR = 28


class Room(NamedTuple):
    """The part of a screen that a window's contents may fill, in the screen's units, from its top left."""

    left: float
    top: float
    width: float
    height: float


def units_per_point(screen: Any) -> float:
    """A new window's size is in points everywhere, but a screen's and a least size only on macOS."""
    return 1.0 if sys.platform == "darwin" else float(screen.get_scale())


def fitted_size(size: tuple[int, int], screen: Any) -> tuple[int, int]:
    """Return a size in points, reduced so that the window fits the main screen beside its taskbar or Dock."""
    room = _room(screen)
    unit = units_per_point(screen)
    return int(min(size[0], room.width / unit)), int(min(size[1], room.height / unit))


def place_in_view(window: Any) -> None:
    """Centre a new window on Windows, which cascades them even if that puts their foot under the taskbar."""
    if sys.platform == "win32":
        room = _room(window.screen)
        width, height = window.get_framebuffer_size()
        left = room.left + (room.width - width) / 2
        top = room.top + (room.height - height) / 2
        window.set_location(round(left), round(top))


def _room(screen: Any) -> Room:
    if sys.platform == "win32":
        area = wintypes.RECT()
        ctypes.windll.user32.SystemParametersInfoW(_SPI_GETWORKAREA, 0, ctypes.pointer(area), 0)
        wider, higher = (side * screen.get_scale() for side in _WINDOWS_FRAME)
        left = area.left + wider / 2
        top = area.top + higher - wider / 2
        return Room(left, top, area.right - area.left - wider, area.bottom - area.top - higher)
    if sys.platform == "darwin":
        visible = screen.get_nsscreen().visibleFrame().size
        return Room(0, 0, visible.width, visible.height - _MACOS_TITLE_BAR)
    return Room(0, 0, screen.width, screen.height)  # the window manager keeps a new window off its panels


def enter_full_screen(window: Any) -> None:
    """Fill the screen that the window is on. pyglet would take the one on which it opened."""
    window.set_fullscreen(True, screen=_screen_of(window))


def leave_full_screen(window: Any, size: tuple[int, int]) -> None:
    """Go back to a window of this size in points.

    Left to itself, pyglet takes the earlier size in pixels for points on macOS, and elsewhere goes back to
    the size that was last requested, which knows nothing of the user's resizing.
    """
    window._requested_width, window._requested_height = size
    window.set_fullscreen(False, width=size[0], height=size[1])


def _screen_of(window: Any) -> Any:
    """Return the screen that holds the middle of the window, or None if none does."""
    screens = window.display.get_screens()
    if sys.platform == "darwin":  # where pyglet's windows and screens measure y from different places
        own = window._nswindow.screen()
        return next((each for each in screens if own and own.isEqual_(each.get_nsscreen())), None)
    left, top = window.get_location()
    width, height = window.get_framebuffer_size()
    for each in screens:
        if 0 <= left + width / 2 - each.x < each.width and 0 <= top + height / 2 - each.y < each.height:
            return each
    return None
