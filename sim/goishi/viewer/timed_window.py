"""A window that knows when each of the mouse's events happened.

pyglet hands over all the events of a slow frame at once, without the times that the system stamped on them.
The moment of handling therefore says nothing of the pointer's speed.
"""

import ctypes
import math
import sys
import time
from importlib import import_module
from typing import Any

import pyglet

_PASTE_PATIENCE_S = 2.0


class _MeasuredInBytes(str):
    """A text for X11's clipboard, of whose UTF-8 pyglet hands other programs only the first `len` bytes."""

    def __len__(self) -> int:
        return len(self.encode())


class TimedWindow(pyglet.window.Window):  # type: ignore[misc]
    """`event_time_s` is the time of the mouse event that is being handled, from an arbitrary start."""

    def draw(self, dt: float) -> None:
        """Leave drawing to the viewer. While Windows moves the window, pyglet would flip undrawn buffers."""

    if sys.platform == "win32":

        def event_time_s(self) -> float:
            return float(ctypes.windll.user32.GetMessageTime()) / 1000

    elif sys.platform == "darwin":

        def event_time_s(self) -> float:
            application = import_module("pyglet.libs.darwin.cocoapy").ObjCClass("NSApplication")
            return float(application.sharedApplication().currentEvent().timestamp())

    else:
        _event_time_ms = 0
        _paste_deadline = math.inf

        def event_time_s(self) -> float:
            return self._event_time_ms / 1000

        def set_clipboard_text(self, text: str) -> None:
            super().set_clipboard_text(_MeasuredInBytes(text))

        def get_clipboard_text(self) -> str:
            """Raises TimeoutError if the program that holds the clipboard does not answer."""
            self._paste_deadline = time.monotonic() + _PASTE_PATIENCE_S
            try:
                return str(super().get_clipboard_text())
            finally:
                self._paste_deadline = math.inf

        # X11 keeps the time at the same place in the events of buttons and of motion.
        def dispatch_platform_event(self, e: Any) -> None:
            # pyglet calls this over and over, with no limit, while it waits for the clipboard.
            if time.monotonic() > self._paste_deadline:
                raise TimeoutError
            self._event_time_ms = e.xmotion.time
            super().dispatch_platform_event(e)

        def dispatch_platform_event_view(self, e: Any) -> None:
            self._event_time_ms = e.xmotion.time
            super().dispatch_platform_event_view(e)
