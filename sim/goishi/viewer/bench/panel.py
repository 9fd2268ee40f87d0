"""The bench's panel: the results, two pages of inputs, the guides and the buttons. Nothing in it moves."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from imgui_bundle import imgui

from goishi.viewer.bench import results, saving
from goishi.viewer.bench.bench import Bench
from goishi.viewer.bench.guides import GUIDES
from goishi.viewer.bench.sliders import Sliders
from goishi.viewer.shell import Shell

_DROP = "The drop"
_CONTACTS = "Contacts"
_PAGES = {
    _DROP: "The stone, how it is let go, and the board.",
    _CONTACTS: "Friction, bounce and resistance, against the board and between stones.",
}
_INPUT_ROWS = 13.3  # the room that is kept for either page of inputs


class Button(NamedTuple):
    """A button of the panel, with its tooltip."""

    name: str
    explanation: str
    act: Callable[[], object]
    enabled: bool = True
    is_on: bool = False  # it stands for the page that is shown


class Actions(NamedTuple):
    """What the panel can ask of the bench's mode."""

    change: Callable[..., None]  # takes a drop's inputs by keyword
    pin: Callable[[], None]
    remove: Callable[[], None]
    save_film: Callable[[], None]
    switch_guide: Callable[[str], None]


class Panel:
    """Lays out the widgets beside the bench's picture."""

    def __init__(self, shell: Shell, bench: Bench, actions: Actions) -> None:
        self._shell = shell
        self._bench = bench
        self._actions = actions
        self._page = _DROP

    def draw(self) -> None:
        shell, bench = self._shell, self._bench
        actions = self._actions
        results.draw_results(bench)
        self._draw_buttons(
            Button("Pin to compare", "Keep this stone, and change a copy beside it.", actions.pin),
            Button("Remove", "Take the chosen stone away.", actions.remove, len(bench.throws) > 1),
        )
        imgui.separator()
        self._draw_inputs()
        imgui.separator()
        for number, (setting, (name, label, _)) in enumerate(GUIDES.items()):
            if number:
                imgui.same_line()
            if imgui.checkbox(name, getattr(shell.settings, setting))[0]:
                actions.switch_guide(setting)
            imgui.set_item_tooltip(label)
        mesh = partial(saving.save_mesh, shell, bench)
        copy = partial(saving.copy_command, shell, bench, "drop")
        self._draw_buttons(
            Button("Save film...", "Film the drop as it is shown, as MP4 or GIF.", actions.save_film),
            Button("Save mesh...", "Save this stone as OBJ, STL, GLB and more.", mesh),
        )
        self._draw_buttons(Button("Copy command", "Copy the command that repeats this trial.", copy))

    def _draw_inputs(self) -> None:
        sliders = Sliders(self._bench.throw)
        self._draw_buttons(
            *(
                Button(page, explanation, partial(setattr, self, "_page", page), is_on=page == self._page)
                for page, explanation in _PAGES.items()
            )
        )
        foot = imgui.get_cursor_pos_y() + _INPUT_ROWS * imgui.get_frame_height_with_spacing()
        if self._page == _CONTACTS:
            sliders.draw_contacts()
        else:
            sliders.draw_stone()
            imgui.separator()
            sliders.draw_release()
            self._draw_alike()
            sliders.draw_board()
        imgui.set_cursor_pos_y(foot)
        if sliders.changes:
            self._actions.change(**sliders.changes)

    def _draw_alike(self) -> None:
        bench = self._bench
        imgui.begin_disabled(len(bench.throws) == 1)
        changed, bench.alike = imgui.checkbox("Release all stones alike", bench.alike)
        imgui.end_disabled()
        imgui.set_item_tooltip("Pinned stones take this tilt, gap and spin too.")
        if changed and bench.alike:
            self._actions.change()

    def _draw_buttons(self, *buttons: Button) -> None:
        """Buttons that share one line equally."""
        spacing = imgui.get_style().item_spacing.x
        width = (imgui.get_content_region_avail().x + spacing) / len(buttons) - spacing
        imgui.push_style_var_x(imgui.StyleVar_.frame_padding, 0.0)  # a narrow panel has no room for it
        for number, (name, explanation, act, enabled, is_on) in enumerate(buttons):
            if number:
                imgui.same_line()
            imgui.begin_disabled(not enabled)
            shade = imgui.Col_.button_active if is_on else imgui.Col_.button
            imgui.push_style_color(imgui.Col_.button, imgui.get_style().color_(shade))
            if imgui.button(name, (width, 0)):
                self._shell.attempt(act)
            imgui.pop_style_color()
            imgui.end_disabled()
            imgui.set_item_tooltip(explanation)
        imgui.pop_style_var()
