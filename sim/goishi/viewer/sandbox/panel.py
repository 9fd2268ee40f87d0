"""The sandbox's panel, and its line of hints."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from imgui_bundle import imgui

from goishi.core.color import Color
from goishi.graphics.plot import FAINT
from goishi.viewer import widgets
from goishi.viewer.controls import Control
from goishi.viewer.sandbox.bowl_controls import TILT_STEP_DEG, BowlControls
from goishi.viewer.sandbox.choices import SIZES, Choices, DragTool, Tool
from goishi.viewer.shell import Shell
from goishi.viewer.widgets import em

_Choice = TypeVar("_Choice")
_TOOLS = {
    Tool.DROP: ("Drop", "Drop a stone where you click"),
    Tool.POUR: ("Pour", "Tip the whole bowl out where you click; P does so at the pointer"),
    Tool.SPIN: ("Spin", "Spin the stone that you click; R does so at the pointer"),
    Tool.REMOVE: ("Remove", "Take away the stone that you click; Backspace does so at the pointer"),
    Tool.ROW: ("Row", "Lay out a row for Newton's cradle where you click; N does so at the pointer"),
}
_DRAGS = {
    DragTool.SLIDE: ("Slide", "Push a stone about; let go on the move to flick it. L switches"),
    DragTool.LIFT: ("Lift", "Carry a stone; let go over another to stack it. L switches"),
    DragTool.SWEEP: (
        "Sweep",
        "Sweep with the side of the hand, even from a stone or from the floor; so does W",
    ),
    DragTool.CAMERA: ("Turn view", "Turn the camera, wherever the drag starts"),
}
# Hints come in the order of their worth, since a narrow window has room for only the first.
_CLICK_HINTS = {
    Tool.DROP: "Click to drop",
    Tool.POUR: "Click to pour a bowl",
    Tool.SPIN: "Click a stone to spin it",
    Tool.REMOVE: "Click a stone to remove it",
    Tool.ROW: "Click to lay out a row",
}
_ON_BOARD_HINTS = "Drag on the board to sweep", "Drag a bowl to carry it"
_DRAG_HINTS = {
    DragTool.SLIDE: ("Let a dragged stone go to flick it", *_ON_BOARD_HINTS, "L to stack"),
    DragTool.LIFT: ("Drag a stone on to another to stack it", *_ON_BOARD_HINTS),
    DragTool.SWEEP: ("Drag to sweep stones along, or off the board", "Drag a bowl to carry it"),
    DragTool.CAMERA: ("Drag to turn the camera",),
}
_BOWL_HINTS = "Wheel, or Left and Right, to tip the bowl", "Click to set it down there", "Drag it to carry it"
_CRADLE_HINTS = "K flicks the striker at the row", "S for slow motion", "Ctrl+Z to try again"
_COLORS = {color: (color.title(), "X switches the colour") for color in Color}


def draw_choices(choices: Choices) -> None:
    """The widgets that say what the mouse does, and what the next stones are."""
    imgui.separator_text("Click to")
    choices.tool = _segments(choices.tool, _TOOLS)
    imgui.separator_text("Drag to")
    choices.drag = _segments(choices.drag, _DRAGS)

    imgui.separator_text("Next stones")
    widgets.panel_field("Colour")
    choices.color = _segments(choices.color, _COLORS)
    widgets.panel_field("Size")
    shape, names = choices.kind.shape, [str(size) for size in SIZES]
    shown = f"{choices.size:g}" if choices.size else f"{shape.height_mm:g} mm"
    if (name := widgets.choice("##Size", shown, names)) != shown:
        choices.choose_size(names.index(name))
    imgui.set_item_tooltip(f"{shape.width_mm:g} × {shape.height_mm:g} mm; Up and Down change it")
    widgets.panel_field("Material")
    material = widgets.choice("##Material", choices.kind.material, choices.materials)
    if material != choices.kind.material:
        choices.choose_material(material)


def draw_bowl(shell: Shell, bowl: BowlControls, color: Color, controls: Mapping[str, Control]) -> None:
    """Lay out the buttons that move a bowl, and the slider that tips it. `color` is the next to pick up."""
    imgui.separator_text(f"{(bowl.held or color).title()} bowl")
    _buttons(shell, controls, ["Pick up", "Set down", "Put back"])
    widgets.panel_field("Tilt")
    imgui.begin_disabled(not bowl.held)
    shown_deg = round(bowl.tilt_deg)
    tilt_deg = widgets.slider("##Tilt", shown_deg, 0, 180, TILT_STEP_DEG / 2, f"{shown_deg}°")
    imgui.end_disabled()
    imgui.set_item_tooltip("How far to tip the bowl that you hold; so do the wheel, Left and Right")
    if tilt_deg != shown_deg:
        bowl.tip_to(tilt_deg)


def draw_table(shell: Shell, status: str, controls: Mapping[str, Control]) -> None:
    """Lay out the buttons for the whole table, under its state."""
    imgui.separator_text(status[:1].upper() + status[1:])
    _buttons(shell, controls, ["Undo", "Bump", "Start afresh"])
    _buttons(shell, controls, ["Picture...", "Film...", "Model..."])


def draw_hints(choices: Choices, holds_bowl: bool, has_cradle: bool) -> None:
    """Write as many hints on what to do next as fit in the rest of the line."""
    hints = [_CLICK_HINTS[choices.tool], *_DRAG_HINTS[choices.drag]]
    if holds_bowl or has_cradle:
        hints = list(_BOWL_HINTS if holds_bowl else _CRADLE_HINTS)
    while hints and imgui.calc_text_size("  ·  ".join(hints)).x >= imgui.get_content_region_avail().x:
        hints.pop()
    imgui.align_text_to_frame_padding()
    widgets.text("  ·  ".join(hints), FAINT)


def _buttons(shell: Shell, controls: Mapping[str, Control], names: Sequence[str]) -> None:
    """Lay out the buttons of these controls, so that they fill the line."""
    for name, width in zip(names, widgets.button_widths(names), strict=True):
        if widgets.control_button(name, controls[name], width):
            shell.attempt(controls[name].act)
        imgui.same_line()
    imgui.new_line()


def _segments(chosen: _Choice, choices: Mapping[_Choice, tuple[str, str]]) -> _Choice:
    """Buttons that fill the line, each with its tooltip, of which one is down. Returns the one now chosen."""
    style, down = imgui.get_style(), chosen
    imgui.push_style_var_x(imgui.StyleVar_.item_spacing, em(0.15))
    imgui.push_style_var_x(imgui.StyleVar_.frame_padding, 0)
    widths = widgets.button_widths([name for name, _ in choices.values()])
    for (choice, (name, tip)), width in zip(choices.items(), widths, strict=True):
        shade = imgui.Col_.button_active if choice == down else imgui.Col_.frame_bg
        imgui.push_style_color(imgui.Col_.button, style.color_(shade))
        hovered = shade if choice == down else imgui.Col_.button_hovered
        imgui.push_style_color(imgui.Col_.button_hovered, style.color_(hovered))
        if imgui.button(name, (width, 0)):
            chosen = choice
        imgui.pop_style_color(2)
        imgui.set_item_tooltip(tip)
        imgui.same_line()
    imgui.pop_style_var(2)
    imgui.new_line()
    return chosen
