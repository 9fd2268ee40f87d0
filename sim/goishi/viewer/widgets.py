"""Arrangements of ImGui's widgets that several views use."""

from collections.abc import Sequence
from typing import TypeVar

from imgui_bundle import imgui

from goishi.core.color import Color
from goishi.graphics.plot import FAINT, INK
from goishi.viewer.controls import Control, key_name
from goishi.viewer.fonts import fonts
from goishi.viewer.theme import Colour, packed, vector

_LONGEST_TEXT = 20_000
_SLIDER_VALUE_EMS = 4.3
_Choice = TypeVar("_Choice")


def em(count: float = 1.0) -> float:
    """So many heights of the font, in pixels. Lengths in these suit a screen of any density."""
    return count * imgui.get_font_size()


def text(words: str, colour: Colour = INK) -> None:
    """A wrapped paragraph in any script. Users' words go through here, since it reads no markup in them."""
    imgui.push_style_color(imgui.Col_.text, vector(colour))
    imgui.push_text_wrap_pos(0.0)
    imgui.text_unformatted(fonts.cover(words[:_LONGEST_TEXT]))
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def text_line(words: str, colour: Colour = INK) -> None:
    """One line in any script, which is never wrapped, as in a tooltip or a table's cell."""
    imgui.push_style_color(imgui.Col_.text, vector(colour))
    imgui.text_unformatted(fonts.cover(words))
    imgui.pop_style_color()


def label(words: str) -> str:
    """Users' words as a widget's label, in which ImGui would hide all that follows `##`."""
    return fonts.cover(words).replace("##", "# #")


def stone(middle: imgui.ImVec2, color: Color) -> None:
    """Draw a small stone, as high as a line of text, round a place on the screen."""
    shapes = imgui.get_window_draw_list()
    shapes.add_circle_filled(middle, em(0.47), packed((14, 14, 16) if color is Color.BLACK else INK))
    shapes.add_circle(middle, em(0.47), packed(FAINT))


def shortened(words: str, width: float) -> str:
    """Return the words, cut short with dots if they are wider than so many pixels."""
    words = fonts.cover(words)
    while len(words) > 4 and imgui.calc_text_size(words).x > width:
        words = f"{words[:-4]}..."
    return words


def row(words: str, aside: str = "", color: Color | None = None, colour: Colour = INK) -> None:
    """A line of text, perhaps after a stone, with an aside at the right or, if there is no room, below."""
    if color:
        left, top = imgui.get_cursor_screen_pos()
        stone(imgui.ImVec2(left + em(0.5), top + em(0.5)), color)
        imgui.dummy((em(), em()))
        imgui.same_line()
    room = imgui.get_content_region_avail().x - imgui.calc_text_size(words).x - imgui.calc_text_size(aside).x
    text(words, colour)
    if aside:
        if room > em(0.5):
            imgui.same_line(spacing=room - 1)
        text(aside, FAINT)


def choice(name: str, chosen: _Choice, choices: Sequence[_Choice]) -> _Choice:
    """A drop-down list of things by their `str`. Returns the one that is now chosen."""
    if imgui.begin_combo(name, fonts.cover(str(chosen))):
        for each in choices:
            if imgui.selectable(label(str(each)), each == chosen)[0]:
                chosen = each
            if each == chosen:
                imgui.set_item_default_focus()
        imgui.end_combo()
    return chosen


def slider(name: str, value: float, low: float, high: float, step: float, shown: str) -> float:
    """A slider, with `shown` beside it where the knob cannot cover it. Returns the value, changed or not.

    The two fill the width that was set for the next item. A drag, Left and Right move in whole steps, and
    Shift makes the keys take ten. A number that is typed, after Ctrl and a click or Enter, is taken as it is.
    """
    left = imgui.get_cursor_pos_x()
    width = imgui.calc_item_width()
    shown = fonts.cover(shown)
    shown_width = imgui.calc_text_size(shown).x
    imgui.begin_group()  # so that a tooltip is for both
    imgui.set_next_item_width(max(width - max(em(_SLIDER_VALUE_EMS), shown_width + em(0.4)), em()))
    flags = imgui.SliderFlags_.no_round_to_format.value
    if imgui.is_key_down(imgui.Key.tab) and not imgui.get_io().want_text_input:
        flags |= imgui.SliderFlags_.no_input.value  # or arriving by Tab would start the typing of a number
    # ImGui hides all that follows ##, and still uses the format for a typed number.
    changed, new = imgui.slider_float(name, value, low, high, "##%g", flags)
    steps = _steps_by_keys()
    if steps or (changed and imgui.is_mouse_down(0)):
        new = min(max((round(new / step) + steps) * step, low), high)
    imgui.same_line()
    imgui.set_cursor_pos_x(left + width - shown_width)
    imgui.text_unformatted(shown)
    imgui.end_group()
    return float(f"{new:.6g}") + 0.0 if changed or steps else value  # ImGui's floats have seven digits


def _steps_by_keys() -> int:
    """Return how many steps Left and Right ask of the last widget, if the keys have come to it."""
    if not (imgui.is_item_focused() and imgui.get_io().nav_visible) or imgui.is_item_active():
        return 0
    return sum(
        direction * size
        for arrow, direction in ((imgui.Key.left_arrow, -1), (imgui.Key.right_arrow, 1))
        for modifier, size in ((imgui.Key.mod_none, 1), (imgui.Key.mod_shift, 10))
        if imgui.shortcut(arrow | modifier, imgui.InputFlags_.repeat)
    )


def field(name: str, width_em: float = 0.0) -> None:
    """Write the name of a dialog's row, and make room for a widget after it: by default all that is left."""
    _name_row(name, FAINT, em(5.5), em(width_em) or -1)


def panel_field(name: str, colour: Colour = FAINT, name_em: float = 4.2) -> None:
    """Write the name of a panel's row, and leave the rest of the row to the next widget."""
    _name_row(name, colour, imgui.get_style().window_padding.x + em(name_em), -1)


def _name_row(name: str, colour: Colour, widget_left: float, widget_width: float) -> None:
    imgui.align_text_to_frame_padding()
    text(name, colour)
    imgui.same_line(widget_left)
    imgui.set_next_item_width(widget_width)


def control_button(name: str, control: Control, width: float) -> bool:
    """A control's button, with its label and its key as the tooltip. Returns whether it was pressed."""
    imgui.begin_disabled(not control.enabled)
    imgui.push_item_flag(imgui.ItemFlags_.button_repeat, control.repeats)
    pressed = imgui.button(name, (width, 0))
    imgui.pop_item_flag()
    imgui.end_disabled()
    imgui.set_item_tooltip(", ".join([control.label.rstrip("."), *map(key_name, control.keys[:1])]))
    return pressed


def button_widths(names: Sequence[str]) -> list[float]:
    """The widths of buttons that fill the rest of the line, with the same room round each name."""
    widths = [imgui.calc_text_size(name).x for name in names]
    room = imgui.get_content_region_avail().x - imgui.get_style().item_spacing.x * (len(names) - 1)
    return [width + (room - sum(widths)) / len(names) for width in widths]


def button_row(controls: Sequence[Control]) -> Control | None:
    """The controls' buttons across a line. Returns the control that was pressed, if any.

    One that is `checked` is lit, to show that the window is waiting for it.
    """
    style = imgui.get_style()
    widths = button_widths([str(control.button) for control in controls])
    pressed = None
    imgui.push_style_var_x(imgui.StyleVar_.frame_padding, 0.0)  # a narrow panel has no room for it
    for number, control in enumerate(controls):
        if number:
            imgui.same_line()
        shade = imgui.Col_.button_active if control.checked else imgui.Col_.button
        imgui.push_style_color(imgui.Col_.button, style.color_(shade))
        if control_button(str(control.button), control, widths[number]):
            pressed = control
        imgui.pop_style_color()
    imgui.pop_style_var()
    return pressed


def entered() -> bool:
    """Whether Enter was just pressed for a dialog's first button, and not for a widget or an open list."""
    context = imgui.get_current_context()
    is_for_widget = context.nav_activate_id and not imgui.get_io().want_text_input
    is_for_list = len(context.open_popup_stack) > len(context.begin_popup_stack)
    if is_for_widget or is_for_list or imgui.is_window_appearing():
        return False
    return any(imgui.is_key_pressed(key, repeat=False) for key in (imgui.Key.enter, imgui.Key.keypad_enter))
