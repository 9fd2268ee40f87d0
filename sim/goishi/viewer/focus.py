"""Whether the keys go to the table or to the widgets, so that all can be reached with no mouse."""

from imgui_bundle import imgui

# pyglet's names for the keys that move among the widgets and work them.
_NAVIGATING_KEYS = frozenset(
    {"TAB", "SHIFT+TAB", "SPACE", "ENTER", "ESCAPE", "HOME", "END", "PAGEUP", "PAGEDOWN"}
    | {f"{shift}{arrow}" for shift in ("", "SHIFT+") for arrow in ("LEFT", "RIGHT", "UP", "DOWN")}
)
_SIDEWAYS = {imgui.Dir.left: -1, imgui.Dir.right: 1}
_NOT_PANES = imgui.WindowFlags_.child_window | imgui.WindowFlags_.no_nav_inputs | imgui.WindowFlags_.menu_bar


def is_covered() -> bool:
    """Whether a menu, a list or a dialog is open, so that the table takes no input."""
    return len(imgui.get_current_context().open_popup_stack) > 0


class KeyboardFocus:
    """Turns ImGui's keyboard navigation on only when the user asks, since the table needs the same keys.

    A pane is one of ImGui's windows that takes input: the panel, the bar, or one that a mode adds.
    """

    def __init__(self) -> None:
        self._in_pane = False
        self._wanted_menu: int | None = None  # by its place in the menu bar
        self._enters_pane = False
        self._open_popups = 0  # at the end of the last pass, since ImGui closes one at Esc before the next
        self._was_editing = False

    def takes(self, key: str) -> bool:
        """Whether the widgets take a key, named as in a Control, so that no control may act on it."""
        if self._wanted_menu is not None or is_covered() or imgui.get_io().want_text_input:
            return True
        return (self._in_pane or self._enters_pane) and key in _NAVIGATING_KEYS

    def enter_menus(self) -> None:
        self._wanted_menu = 0
        self._in_pane = False

    def enter_next_pane(self) -> None:
        """Give the keys to the topmost pane or, if a pane has them, to the next."""
        self._enters_pane = True

    def _focus_next_pane(self) -> None:
        context = imgui.get_current_context()
        panes = [pane for pane in context.windows if pane.was_active and not pane.flags & _NOT_PANES]
        panes = [pane for pane in panes if pane.dc.nav_layers_active_mask]  # those that hold a control
        panes.sort(key=lambda pane: (pane.pos.y, pane.pos.x))
        names = [pane.name for pane in panes]
        present = context.nav_window.root_window.name if self._in_pane and context.nav_window else None
        pane = panes[(names.index(present) + 1) % len(panes) if present in names else 0]
        imgui.internal.nav_move_request_cancel()  # ImGui has seen the Tab too
        imgui.internal.focus_window(pane)
        imgui.internal.nav_init_window(pane, True)
        imgui.set_nav_cursor_visible(True)
        self._in_pane = True
        self._enters_pane = False

    def begin_pass(self) -> None:
        """Give the keys back to the table at a click, or at an Esc that has nothing else to close."""
        escaped = imgui.is_key_pressed(imgui.Key.escape, repeat=False)
        if imgui.is_mouse_clicked(0) or (escaped and not (self._open_popups or self._was_editing)):
            self._in_pane = False
        if escaped and not imgui.internal.get_top_most_popup_modal():
            imgui.internal.close_popups_except_modals()  # a menu with its submenus
        if self._enters_pane:
            self._focus_next_pane()

    def open_wanted_menu(self, names: list[str]) -> None:
        """Open the menu that the keys have come to. Call this in the menu bar, before its menus."""
        if self._wanted_menu is not None:
            imgui.open_popup(names[self._wanted_menu % len(names)])
            imgui.set_nav_cursor_visible(True)
            self._wanted_menu = None

    def pass_to_next_menu(self, place: int) -> None:
        """Let a Left or Right that no submenu took open a neighbour. Call this at the end of an open menu."""
        if imgui.is_window_focused() and imgui.internal.nav_move_request_but_no_result_yet():
            step = _SIDEWAYS.get(imgui.get_current_context().nav_move_dir)
            if step:
                imgui.internal.nav_move_request_cancel()
                self._wanted_menu = place + step

    @property
    def escapes_dialog(self) -> bool:
        """Whether Esc was pressed in a dialog, and not in a drop-down list of it."""
        return self._open_popups <= 1 and imgui.is_key_pressed(imgui.Key.escape, repeat=False)

    def end_pass(self) -> None:
        self._open_popups = len(imgui.get_current_context().open_popup_stack)
        self._was_editing = imgui.is_any_item_active()
        io = imgui.get_io()
        if self._in_pane or is_covered():
            io.config_flags |= imgui.ConfigFlags_.nav_enable_keyboard
        else:
            io.config_flags &= ~imgui.ConfigFlags_.nav_enable_keyboard
            imgui.set_nav_cursor_visible(False)
