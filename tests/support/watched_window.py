"""Runs `goishi` with its window watched: `python watched_window.py MAP.json ARGUMENTS`.

The map says where each widget is, what is written, and how the table is seen, so that a test can aim the real
mouse. Nothing here acts on the window.
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from imgui_bundle import imgui

from goishi.cli.main import main
from goishi.viewer.display import Display
from goishi.viewer.toolkit import Toolkit
from goishi.viewer.viewer import Viewer

WIDGETS = (
    "begin_combo", "begin_menu", "begin_tab_item", "button", "checkbox", "collapsing_header", "image",
    "input_float", "input_int", "input_text", "input_text_with_hint", "invisible_button", "menu_item",
    "radio_button", "selectable", "slider_float", "slider_int", "small_button", "text_unformatted",
)  # fmt: skip
map_path, widgets, seen = Path(sys.argv[1]), [], {"frames": 0, "passes": 0}


def after(owner, name, note):
    original = getattr(owner, name)

    def watched(*arguments, **keywords):
        result = original(*arguments, **keywords)
        note(name, arguments, result)
        return result

    setattr(owner, name, watched)


def note_widget(kind, arguments, _):
    label = arguments[0] if isinstance(arguments[0], str) else kind
    box = [*imgui.get_item_rect_min(), *imgui.get_item_rect_max()]
    widgets.append({"kind": kind, "label": label, "box": box, "visible": imgui.is_item_visible()})


def note_picture(_, arguments, __):
    seen.update(camera=asdict(arguments[3]), picture=arguments[4], moving=arguments[5])
    seen.update(frames=seen["frames"] + 1, inset=None)
    goban = arguments[1].goban
    places_mm = (stone.pose.position_mm for stone in arguments[2].stones)
    seen.update(
        on_board=sorted((round(x), round(y)) for x, y, z in places_mm if z > 0 and goban.covers(x, y))
    )


def note_inset(_, arguments, __):
    seen.update(inset_camera=asdict(arguments[3]), inset=arguments[4])


def note_pass(*_):
    io = imgui.get_io()
    seen.update(widgets=widgets.copy(), height=io.display_size.y, modifiers=io.key_mods)
    widgets.clear()


def note_tick(*_):
    """Count a pass only once any picture of it is drawn, since keys and clicks bring passes of their own."""
    seen["passes"] += 1
    write()


def write(*_):
    if "camera" in seen:
        map_path.with_suffix(".part").write_text(json.dumps(seen))
        map_path.with_suffix(".part").replace(map_path)


for name in WIDGETS:
    after(imgui, name, note_widget)
after(imgui, "render", note_pass)
after(Display, "draw", note_picture)
after(Display, "draw_inset", note_inset)
after(Toolkit, "draw", write)  # before the first frame shows the window
after(Viewer, "_draw", note_tick)
main(sys.argv[2:])
