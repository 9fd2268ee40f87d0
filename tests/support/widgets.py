"""The widgets with no window and no picture, which is quick."""

from contextlib import contextmanager

import numpy as np
from imgui_bundle import imgui

from goishi.viewer import theme
from goishi.viewer.fonts import fonts


@contextmanager
def widgets_without_window():
    """Gives a function that lays out widgets until they have taken all input, and returns their result."""
    context = imgui.create_context()
    io = imgui.get_io()
    io.set_ini_filename("")
    io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
    fonts.start()

    def lay_out(draw, size=(640, 400), scale=1.0):
        theme.apply(scale)
        io.display_size = imgui.ImVec2(*np.multiply(size, scale))
        for _ in range(3 + len(context.input_events_queue)):
            fonts.load_wanted()
            imgui.new_frame()
            result = draw()
            imgui.render()
        return result

    try:
        yield lay_out
    finally:
        imgui.destroy_context(context)


def tap(keys):
    """Queue the press and the release of a key, such as `mod_shift+tab`, by ImGui's names."""
    for down in (True, False):
        for name in keys.split("+"):
            imgui.get_io().add_key_event(imgui.Key[name], down)
