"""A game's timeline, under the picture: where the game stands, what is simulated, its forks and comments."""

from collections.abc import Callable
from functools import lru_cache

from imgui_bundle import imgui

from goishi.game.line import Line
from goishi.graphics.plot import ACCENT, FAINT, INK
from goishi.viewer.theme import VARIATION, Colour, packed
from goishi.viewer.widgets import em

_SNAP_EMS = 0.25  # a click this near a mark means the mark
_MARK_SPACING_EMS = 0.3


def draw_timeline(line: Line, turn: int, simulated: int, jump: Callable[[int], object]) -> None:
    """Fill the rest of the row with the timeline. `jump` gets the turn that is clicked or dragged to."""
    imgui.invisible_button(
        "##Timeline", (max(imgui.get_content_region_avail().x, em(2)), imgui.get_frame_height())
    )
    (left, top), (right, bottom) = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    left, right, middle, turns = left + em(0.5), right - em(0.5), (top + bottom) / 2, len(line.moves) - 1
    step_px, shapes = (right - left) / max(turns, 1), imgui.get_window_draw_list()

    def track(start: int, end: int, colour: Colour, opacity: float) -> None:
        if start < end:
            corners = (left + start * step_px, middle - em(0.15)), (left + end * step_px, middle + em(0.15))
            shapes.add_rect_filled(*corners, packed(colour, opacity))

    branch_turn = max(turns, 1) if line.branch_turn is None else line.branch_turn
    for start, end, colour in ((0, branch_turn, FAINT), (branch_turn, turns, VARIATION)):
        track(start, end, colour, 0.25)
        track(start, min(end, simulated), colour, 0.8)
    forks, comments = _thinned(line, max(int(em(_MARK_SPACING_EMS) / step_px), 1))
    tip, base, half, blue, gold = (
        middle - em(0.25),
        middle - em(0.7),
        em(0.25),
        *map(packed, (VARIATION, ACCENT)),
    )
    for x in (left + place * step_px for place in forks):
        shapes.add_triangle_filled((x - half, base), (x + half, base), (x, tip), blue)
    for place in comments:
        shapes.add_circle_filled((left + place * step_px, middle + em(0.52)), em(0.16), gold, 8)
    handle = VARIATION if line.is_variation(turn) else INK
    shapes.add_circle_filled((left + turn * step_px, middle), em(0.36), packed(handle))

    if imgui.is_item_hovered() or imgui.is_item_active():
        exact = min(max((imgui.get_mouse_pos().x - left) / step_px, 0), turns)
        pointed = min((*forks, *comments), key=lambda place: abs(place - exact), default=round(exact))
        if imgui.is_mouse_dragging(0) or abs(pointed - exact) * step_px > em(_SNAP_EMS):
            pointed = round(exact)
        found = ["variations"] * (pointed in line.forks) + ["a comment"] * (pointed in line.comments)
        imgui.set_tooltip(", ".join([f"Move {line.moves[pointed]}", *found]))
        if imgui.is_item_active():
            jump(pointed)


@lru_cache(maxsize=1)
def _thinned(line: Line, spacing: int) -> tuple[list[int], list[int]]:
    """The places of a line's forks and comments, but at most one of each in every so many turns."""
    forks, comments = ({at // spacing: at for at in marks} for marks in (line.forks, line.comments))
    return list(forks.values()), list(comments.values())
