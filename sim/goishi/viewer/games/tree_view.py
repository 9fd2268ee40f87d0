"""The small tree of a record's moves and variations, in the panel."""

from collections.abc import Callable

from imgui_bundle import imgui

from goishi.core.color import Color
from goishi.graphics.plot import ACCENT, FAINT
from goishi.records.nodes import color_moving
from goishi.records.tree import Node
from goishi.viewer import widgets
from goishi.viewer.games.tree_layout import Cell, TreeLayout
from goishi.viewer.theme import VARIATION, packed
from goishi.viewer.widgets import em

_CELL_EMS = 1.4
_HEIGHT_EMS = 6.9
_MARGIN_CELLS = imgui.ImVec2(3, 1)  # that are kept in sight beyond the current node


class TreeView:
    """Draws only the nodes that are in sight, and scrolls only when the current one nears an edge."""

    def __init__(self, name_move: Callable[[Node], str]) -> None:
        self._name_move = name_move
        self._followed: Cell | None = None

    def draw(self, layout: TreeLayout, current: Node) -> Node | None:
        """Lay out the tree with a ring round the current node, and return any node that is clicked."""
        clicked = None
        # The arrow keys move through the tree already.
        flags = imgui.WindowFlags_.horizontal_scrollbar | imgui.WindowFlags_.no_nav
        if imgui.begin_child("Tree", (0, em(_HEIGHT_EMS)), imgui.ChildFlags_.frame_style, flags):
            corner = imgui.get_cursor_screen_pos()
            size = len(layout.columns) * em(_CELL_EMS), layout.rows * em(_CELL_EMS)
            is_pressed = imgui.invisible_button("##Tree", size)
            in_sight = _cells_in_sight(layout)
            if imgui.is_item_hovered() and (pointed := _pointed(in_sight, corner)):
                imgui.set_tooltip(self._describe(pointed))
                clicked = pointed.node if is_pressed else None
            for cell in in_sight:
                if cell.node.parent:
                    _draw_line(layout.cells[cell.node.parent], cell, corner)
            for cell in in_sight:
                _draw_node(cell, corner, cell.node is current)
            self._follow(layout.cells[current])
        imgui.end_child()
        return clicked

    def _describe(self, cell: Cell) -> str:
        if not cell.node.parent:
            return "The start"
        line = "a variation" if cell.row else "the game"
        return f"Move {cell.move}: {self._name_move(cell.node)}, in {line}"

    def _follow(self, cell: Cell) -> None:
        """Scroll no further than it takes to show a node that has just become the current one."""
        if cell != self._followed:
            self._followed = cell
            place = imgui.ImVec2(cell.column, cell.row)
            furthest = (place - _MARGIN_CELLS) * em(_CELL_EMS)
            nearest = (place + _MARGIN_CELLS + imgui.ImVec2(2, 2)) * em(_CELL_EMS) - imgui.get_window_size()
            imgui.set_scroll_x(min(max(imgui.get_scroll_x(), nearest.x), furthest.x))
            imgui.set_scroll_y(min(max(imgui.get_scroll_y(), nearest.y), furthest.y))


def _cells_in_sight(layout: TreeLayout) -> list[Cell]:
    first = imgui.ImVec2(imgui.get_scroll_x(), imgui.get_scroll_y()) / em(_CELL_EMS)
    last = first + imgui.get_window_size() / em(_CELL_EMS)
    columns = range(max(int(first.x) - 1, 0), min(int(last.x) + 2, len(layout.columns)))
    return [cell for each in columns for cell in layout.cells_between(each, int(first.y) - 1, int(last.y))]


def _pointed(cells: list[Cell], corner: imgui.ImVec2) -> Cell | None:
    column, row = map(int, (imgui.get_mouse_pos() - corner) / em(_CELL_EMS))
    return next((cell for cell in cells if cell.column == column and cell.row == row), None)


def _middle(column: int, row: int, corner: imgui.ImVec2) -> imgui.ImVec2:
    return corner + imgui.ImVec2(column + 0.5, row + 0.5) * em(_CELL_EMS)


def _draw_line(parent: Cell, child: Cell, corner: imgui.ImVec2) -> None:
    """Draw the line to a node: straight along a row, or down from a fork and then aslant."""
    start = _middle(parent.column, parent.row, corner)
    bend = _middle(parent.column, max(child.row - 1, parent.row), corner)
    end = _middle(child.column, child.row, corner)
    for ends in ((start, bend), (bend, end)):
        imgui.get_window_draw_list().add_line(*ends, packed(VARIATION if child.row else FAINT), em(0.1))


def _draw_node(cell: Cell, corner: imgui.ImVec2, is_current: bool) -> None:
    shapes = imgui.get_window_draw_list()
    middle = _middle(cell.column, cell.row, corner)
    if color := color_moving(cell.node):
        widgets.stone(middle, color)
    else:
        half = imgui.ImVec2(em(0.25), em(0.25))
        shapes.add_rect_filled(middle - half, middle + half, packed(FAINT))
    if any(cell.node.properties.get("C", ())):
        shapes.add_circle_filled(middle, em(0.17), packed(ACCENT if color is Color.BLACK else (150, 105, 30)))
    if is_current:
        shapes.add_circle(middle, em(0.62), packed(ACCENT), 0, em(0.16))
