"""The system's own window and its loop of events, which differ between Linux, Windows and macOS."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import FrameType
from typing import TYPE_CHECKING

from goishi.errors import GraphicsError
from goishi.viewer import screens

if TYPE_CHECKING:
    import moderngl

    from goishi.viewer.timed_window import TimedWindow

_TICK_S = 1 / 60
_LEAST_SIZE = 480, 320
_STOPPING_SIGNALS = signal.SIGINT, signal.SIGTERM


def has_display() -> bool:
    return sys.platform in ("darwin", "win32") or bool(os.environ.get("DISPLAY"))


@contextmanager
def system_window(size: tuple[int, int]) -> Iterator[tuple["TimedWindow", "moderngl.Context"]]:
    """A hidden window of this size in points, or as near as the screen allows, and its OpenGL 3.3 context.

    Raises GraphicsError if there is no display, or no usable OpenGL.
    """
    if not has_display():
        raise GraphicsError(
            "there is no display for a window; `goishi render` and `goishi wobble -o` need none"
        )
    handlers = {number: signal.getsignal(number) for number in _STOPPING_SIGNALS}
    try:
        # pyglet reaches for the display and the driver as soon as its window module is imported.
        import moderngl
        import pyglet

        pyglet.options.shadow_window = pyglet.options.debug_gl = False
        pyglet.options.dpi_scaling = "scaled"
        config = pyglet.gl.Config(  # type: ignore[abstract]
            major_version=3, minor_version=3, forward_compatible=True, double_buffer=True
        )
        import pyglet.app

        from goishi.viewer.timed_window import TimedWindow

        screen = pyglet.display.get_display().get_default_screen()
        width, height = screens.fitted_size(size, screen)
        window = TimedWindow(
            width, height, "Goishi", resizable=True, visible=False, config=config, file_drops=True
        )
        context = moderngl.create_context(require=330)
    except Exception as error:  # neither library has one kind of error for this
        raise GraphicsError.no_opengl(error) from error
    finally:
        # On macOS pyglet has put in handlers that end the process on the spot.
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if sys.platform == "linux":
        os.environ["PYOPENGL_PLATFORM"] = "glx"  # as pyglet's context is, even under Wayland
    os.environ["PYOPENGL_ERROR_CHECKING"] = "0"  # or it asks the driver after each of the widgets' calls
    try:
        window.set_minimum_size(*(round(side * screens.units_per_point(screen)) for side in _LEAST_SIZE))
        screens.place_in_view(window)
        yield window, context
    finally:
        window.close()


def run_events(window: "TimedWindow", tick: Callable[[float], None]) -> None:
    """Hand the window its events, and call `tick` with the time that has passed, until the loop is ended."""
    import pyglet

    pyglet.clock.schedule_interval(tick, _TICK_S)
    with _raising_after_signals(pyglet.app.exit):
        if sys.platform == "darwin":
            with _quit_closing(window):
                # On an M1 pyglet polls its clock at this interval, and with none ten thousand times a second.
                pyglet.app.run(_TICK_S / 4)
        else:
            pyglet.app.run(None)


@contextmanager
def _raising_after_signals(end_loop: Callable[[], None]) -> Iterator[None]:
    """See that the error of a signal's handler ends the loop and leaves the block.

    Windows and macOS run the window's code in callbacks from C, which swallow errors.
    """
    handlers = {number: kept for number in _STOPPING_SIGNALS if callable(kept := signal.getsignal(number))}
    raised: list[BaseException] = []

    def handle(number: int, frame: FrameType | None) -> None:
        try:
            handlers[signal.Signals(number)](number, frame)
        except BaseException as error:
            raised.append(error)
            end_loop()
            raise

    for number in handlers:
        signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if raised:
        raise raised[0]


@contextmanager
def _quit_closing(window: "TimedWindow") -> Iterator[None]:
    """Make macOS's Quit, by Cmd-Q or from the Dock, close the window instead of ending the process."""
    runtime = import_module("pyglet.libs.darwin.cocoapy.runtime")

    def should_terminate(*_: object) -> int:
        window.dispatch_event("on_close")
        return 0  # NSTerminateCancel

    delegate = runtime.ObjCClass("NSApplication").sharedApplication().delegate()
    callback = runtime.add_method(
        runtime.get_object_class(delegate), "applicationShouldTerminate:", should_terminate, b"Q@:@"
    )
    yield
    del callback  # Cocoa holds only its address
