"""Dear ImGui on a pyglet window: its input, its look, and whether its picture has changed."""

import ctypes
from collections.abc import Callable

import pyglet
from imgui_bundle import imgui
from imgui_bundle.python_backends.pyglet_backend import create_renderer  # type: ignore[attr-defined]
from pyglet.window import key

from goishi.graphics.camera import Size
from goishi.viewer import theme
from goishi.viewer.controls import REPEAT_DELAY_S, REPEAT_PERIOD_S
from goishi.viewer.fonts import fonts
from goishi.viewer.keyboard import MODIFIER_KEYS

_MOST_PASSES = 12


class Toolkit:
    """The widgets of one window. Their lengths are in pixels, and follow the font's size."""

    def __init__(self, window: pyglet.window.BaseWindow) -> None:
        self._window, self._scale = window, 0.0
        self._context = imgui.create_context()
        self.is_laying_out = False  # an action such as going to the full screen hands over events meanwhile
        io = imgui.get_io()
        io.set_ini_filename("")  # it would leave a file in the current folder
        io.key_repeat_delay = REPEAT_DELAY_S
        io.key_repeat_rate = REPEAT_PERIOD_S
        fonts.start()
        self._context.config_nav_windowing_key_next = self._context.config_nav_windowing_key_prev = 0
        window.push_handlers(on_key_press=self._release_if_with_command)  # so it runs after the backend's
        self._backend = create_renderer(window)
        imgui.get_platform_io().platform_get_clipboard_text_fn = self._clipboard_text
        window.push_handlers(self)

    @property
    def has_input(self) -> bool:
        """Whether the mouse or the keys have done something that the widgets have yet to take."""
        return len(self._context.input_events_queue) > 0

    def release_keys(self) -> None:
        """Take every key for released, as it must be once the window that would hear of that has gone."""
        imgui.get_io().clear_events_queue()
        imgui.get_io().clear_input_keys()
        getattr(self._window, "pressed_keys", set()).clear()  # or on X11 pyglet ignores their next press

    def on_activate(self) -> None:
        imgui.get_io().add_focus_event(True)

    def on_deactivate(self) -> None:
        """Let go of all keys, since their release goes to another window, as after Alt+Tab."""
        imgui.get_io().add_focus_event(False)

    def on_mouse_leave(self, *_: float) -> None:
        if not imgui.is_any_mouse_down():
            imgui.get_io().add_mouse_pos_event(-imgui.FLT_MAX, -imgui.FLT_MAX)

    def on_mouse_press(self, x: float, y: float, *_: int) -> None:
        """Say where a click is, since no movement comes before a touch or after the focus returns."""
        self._backend.on_mouse_motion(x, y, 0, 0)

    def on_text(self, text: str) -> None:
        fonts.cover(text)

    def _release_if_with_command(self, symbol: int | None, modifiers: int) -> None:
        """Release at once a key that is pressed with Cmd, since macOS never reports its release."""
        if modifiers & key.MOD_COMMAND and symbol not in MODIFIER_KEYS:
            self._backend.on_key_release(symbol, modifiers)

    def _clipboard_text(self, _context: object) -> str:
        """Return the clipboard's text, or none if the program that holds it gives no text, or no answer."""
        try:
            return self._window.get_clipboard_text()
        except (UnicodeError, TimeoutError):
            return ""

    def lay_out(self, size: Size, elapsed_s: float, widgets: Callable[[], None]) -> list[bytes]:
        """Give the widgets their input, and return a value that changes whenever their picture does."""
        io = imgui.get_io()
        if self._scale != self._window.scale:
            self._scale = self._window.scale
            theme.apply(self._scale)
        io.display_size, io.display_framebuffer_scale = imgui.ImVec2(*size), imgui.ImVec2(1, 1)
        # ImGui takes one click at a pass, and shows its effect at the next. Passes are cheap.
        self.is_laying_out = True
        for number in range(_MOST_PASSES):
            had_input = self.has_input
            io.delta_time = 1e-6 if number else max(elapsed_s, 1e-6)
            fonts.load_wanted()
            imgui.new_frame()
            widgets()
            imgui.render()
            if not had_input:
                break
        self.is_laying_out = False
        return [
            ctypes.string_at(part.vtx_buffer.data_address(), len(part.vtx_buffer) * imgui.VERTEX_SIZE)
            for part in imgui.get_draw_data().cmd_lists
        ]

    def draw(self) -> None:
        """Draw the widgets as they were last laid out, over whatever is in the framebuffer."""
        self._backend.render(imgui.get_draw_data())
