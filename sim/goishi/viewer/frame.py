"""The menus, the panel and the bar round the picture. They tile the window, so none can hide another."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from imgui_bundle import imgui

from goishi.graphics.camera import Size
from goishi.graphics.plot import ACCENT, FAINT, INK
from goishi.viewer import long_work, widgets
from goishi.viewer.controls import Control, in_menu_order, key_name
from goishi.viewer.focus import KeyboardFocus
from goishi.viewer.fonts import fonts
from goishi.viewer.shell import Dialog, Shell
from goishi.viewer.widgets import em

_FIXED = (
    imgui.WindowFlags_.no_title_bar
    | imgui.WindowFlags_.no_resize
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_bring_to_front_on_focus
)
_PANEL_SHARE, _PANEL_EMS = 0.24, (14.5, 20.0)
_INSET_ASPECT, _INSET_SHARE = 1.7, 0.3  # its width over its height, and the most of the panel that it takes
_MESSAGE_SHARE = 0.4  # the most of the picture's height that a message takes
_LEAST_TIMELINE_EMS = 9.0
_PROGRESS_EMS = 20.0  # of the menu bar, kept for a job's progress
_SIZING_PASSES = 4  # that a new dialog takes to find its size
_LEAST_BUTTON_EMS = 3.8


class Box(NamedTuple):
    """A rectangle in pixels, from the window's lower left corner."""

    left: int
    bottom: int
    width: int
    height: int

    @property
    def size(self) -> Size:
        return self.width, self.height

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.left < self.width and 0 <= y - self.bottom < self.height


class Frame:
    """Lays out all the widgets, and leaves a box for the picture."""

    def __init__(self, shell: Shell, controls: Callable[[], list[Control]]) -> None:
        self._shell, self._controls = shell, controls
        self._dialog: Dialog | None = None
        self._dialog_passes = 0
        self._chosen: list[Callable[[], object]] = []
        self.picture = Box(0, 0, 1, 1)
        self.inset: Box | None = None
        self.focus = KeyboardFocus()
        self._overflow = ""  # a message or a status that the menu bar has no room for

    def draw(self) -> None:
        shell, controls = self._shell, self._controls()
        width, height = imgui.get_io().display_size
        self.focus.begin_pass()
        top = self._menu_bar(controls)
        side = (
            round(min(max(_PANEL_SHARE * width, em(_PANEL_EMS[0])), em(_PANEL_EMS[1]))) * shell.settings.panel
        )
        bottom = self._bar(controls, width, height)
        self.inset = None
        if side:
            self._panel(Box(int(width - side), bottom, side, int(height - top - bottom)), top)
            bottom += self._graph(width - side, height - bottom, height - top - bottom)
        self.picture = Box(0, bottom, max(int(width - side), 1), max(int(height - top - bottom), 1))
        self._show_overflow(top)
        self._show_dialog(width, height)
        # Only now, so that an action that fails or changes the view leaves no widget half drawn.
        while self._chosen:
            shell.attempt(self._chosen.pop(0))
        self.focus.end_pass()

    def _panel(self, box: Box, top: int) -> None:
        """The mode's widgets, which scroll, under the inset, which does not."""
        shell, tall = self._shell, 0
        if shell.settings.inset and (shell.mode.watched or shell.mode.keeps_room_for_inset):
            tall = max(round(min(box.width / _INSET_ASPECT, _INSET_SHARE * box.height)), 1)
        if tall and not shell.mode.watched:
            with _pane("No close-up", box.left, top, box.width, tall, imgui.WindowFlags_.no_inputs):
                widgets.text("The next stone that you handle is shown here, close up.", FAINT)
        elif tall:
            self.inset = Box(box.left, box.bottom + box.height - tall, box.width, tall)
            edge = (box.left, top), (box.left + em(0.2), top + tall)
            imgui.get_background_draw_list().add_rect_filled(*edge, imgui.get_color_u32(imgui.Col_.window_bg))
        with _pane(f"Panel of {shell.tab.name}", box.left, top + tall, box.width, box.height - tall):
            shell.mode.draw_panel()

    def _graph(self, width: float, foot: float, room: float) -> int:
        """The mode's pane under the picture, if it has one. Returns its height."""
        tall = round(self._shell.mode.graph_height(room))
        if tall:
            with _pane("Graph", 0, foot - tall, width, tall):
                self._shell.mode.draw_graph()
        return tall

    def _menu_bar(self, controls: list[Control]) -> int:
        imgui.begin_main_menu_bar()
        menus: dict[str, list[Control]] = {}
        for control in in_menu_order(controls):
            menus.setdefault(control.menu.partition("/")[0], []).append(control)
        self.focus.open_wanted_menu(list(menus))
        for place, (name, items) in enumerate(menus.items()):
            if imgui.begin_menu(name):
                self._menus(items, 1)
                self.focus.pass_to_next_menu(place)
                imgui.end_menu()
        tabs, style = self._shell.tabs, imgui.get_style()
        spare = style.item_spacing.x + 2 * style.frame_padding.x
        needed = sum(imgui.calc_text_size(tab.name).x + spare for tab in tabs)
        tabs_left = max(imgui.get_cursor_pos_x(), imgui.get_window_width() - needed)
        self._status_line(tabs_left - imgui.get_cursor_pos_x() - em(_PROGRESS_EMS) * bool(self._shell.jobs))
        long_work.draw_progress(self._shell, tabs_left)
        imgui.set_cursor_pos_x(tabs_left)
        imgui.push_item_flag(imgui.ItemFlags_.no_nav, True)  # the View menu has them too
        for tab in tabs:
            shade = imgui.Col_.button_active if tab is self._shell.tab else imgui.Col_.button
            imgui.push_style_color(imgui.Col_.button, style.color_(shade))
            if imgui.button(f"{tab.name}##tab"):
                self._chosen.append(tab.show)
            imgui.pop_style_color()
        imgui.pop_item_flag()
        height = round(imgui.get_window_height())
        imgui.end_main_menu_bar()
        return height

    def _status_line(self, room: float) -> None:
        """The message, or else what the mode waits for, in the menu bar, where it covers nothing."""
        shell = self._shell
        message = "" if shell.dialog else shell.message
        words = fonts.cover(message or shell.mode.waiting_for)
        size = imgui.calc_text_size(words)
        fits = size.x + em(2) <= room and size.y < em(1.5)
        self._overflow = "" if fits else words
        if words and fits:
            imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + em())
            widgets.text(words, ACCENT if message else INK)

    def _menus(self, controls: list[Control], depth: int) -> None:
        """The items and the submenus of one menu, each where its first control stands."""
        opened = set()
        for number, control in enumerate(controls):
            path = control.menu.split("/")
            if control.starts_group and number and (len(path) == depth or path[depth] not in opened):
                imgui.separator()
            if len(path) == depth:
                name, keys = f"{widgets.label(control.label)}##{number}", map(key_name, control.keys)
                if imgui.menu_item(name, next(keys, ""), control.checked, control.enabled)[0]:
                    self._chosen.append(control.act)
            elif (name := path[depth]) not in opened:
                opened.add(name)
                if imgui.begin_menu(name):
                    inside = [each for each in controls if each.menu.split("/")[depth : depth + 1] == [name]]
                    self._menus(inside, depth + 1)
                    imgui.end_menu()

    def _bar(self, controls: list[Control], width: float, height: float) -> int:
        """The buttons and the timeline, in one line. Buttons that do not fit are left to the menus."""
        style = imgui.get_style()
        tall = round(imgui.get_frame_height() + 2 * style.window_padding.y)
        with _pane("Bar", 0, height - tall, width, tall):
            for number, control in enumerate(control for control in controls if control.button):
                words = imgui.calc_text_size(control.widest_button or str(control.button))
                wide = max(words.x + 2 * style.frame_padding.x, em(_LEAST_BUTTON_EMS))
                if imgui.get_content_region_avail().x < wide + em(_LEAST_TIMELINE_EMS):
                    break
                # Known by its place, so that it keeps the keys' focus when its label changes.
                if widgets.control_button(f"{control.button}###{number}", control, wide):
                    self._chosen.append(control.act)
                imgui.same_line()
            self._shell.mode.draw_timeline()
        return tall

    def _show_overflow(self, top: int) -> None:
        """A long message, at the top of the picture. One that is too long for that loses its middle."""
        if self._shell.dialog or not (message := self._overflow):
            return
        padding, most = imgui.get_style().window_padding, round(self.picture.width - em(2))
        wrap, tallest = most - 2 * padding.x, max(_MESSAGE_SHARE * self.picture.height, em(2))
        while (words := imgui.calc_text_size(message, wrap_width=wrap)).y > tallest and len(message) > 20:
            message = f"{message[: len(message) // 3]}...{message[-len(message) // 3 :]}"
        imgui.set_next_window_pos((self.picture.width / 2, top + em(0.4)), pivot=(0.5, 0))
        wide = most if words.y > em(1.5) else words.x + 2 * padding.x + 2  # narrower would wrap anew
        imgui.set_next_window_size((wide, words.y + 2 * padding.y))
        imgui.set_next_window_bg_alpha(0.85)
        imgui.begin("Message", flags=_FIXED | imgui.WindowFlags_.no_inputs | imgui.WindowFlags_.no_scrollbar)
        widgets.text(message, ACCENT if self._shell.message else INK)
        imgui.end()

    def _show_dialog(self, width: float, height: float) -> None:
        shell, name = self._shell, f"{self._shell.dialog.title if self._shell.dialog else ''}###dialog"
        if (dialog := shell.dialog) and dialog is not self._dialog:
            imgui.open_popup(name)
            self._dialog_passes = 0
        self._dialog = dialog
        self._dialog_passes += 1
        wide = min(em(dialog.width_em if dialog else Dialog.width_em), width - em())
        window = imgui.internal.find_window_by_name(name)
        if window and self._dialog_passes > _SIZING_PASSES:  # it grows downwards, so its controls stay still
            top = max(min(window.pos.y, height - window.size.y - em(0.5)), 0)
            imgui.set_next_window_pos((width / 2, top), pivot=(0.5, 0))
        else:
            imgui.set_next_window_pos((width / 2, height / 2), pivot=(0.5, 0.5))
        imgui.set_next_window_size_constraints((wide, 0), (wide, height - em()))
        shown, is_open = imgui.begin_popup_modal(name, True, imgui.WindowFlags_.always_auto_resize)
        if shown:
            if not dialog or dialog.draw() or self.focus.escapes_dialog:
                imgui.close_current_popup()
                is_open = False
            elif shell.message:  # the dialog would hide it
                widgets.text(shell.message, ACCENT)
            imgui.end_popup()
        if not is_open and shell.dialog is dialog:
            shell.dialog = None


@contextmanager
def _pane(name: str, left: float, top: float, width: float, height: float, flags: int = 0) -> Iterator[None]:
    imgui.set_next_window_pos((left, top))
    imgui.set_next_window_size((width, height))
    imgui.begin(name, flags=_FIXED | flags)
    yield
    imgui.end()
