"""A pointer that the keys move from point to point of the board, for a user with no mouse."""

from imgui_bundle import imgui

from goishi.core.pose import Place
from goishi.equipment.goban import Goban, Point
from goishi.graphics.camera import Camera
from goishi.graphics.plot import INK
from goishi.rules.go.notation import point_name
from goishi.viewer.frame import Box
from goishi.viewer.theme import packed
from goishi.viewer.widgets import em

_OUTLINE = (20, 18, 16)


class BoardCursor:
    """It appears in the middle of the board, or where it last was, and hides when the mouse moves."""

    def __init__(self, goban: Goban) -> None:
        self._goban = goban
        self._point = Point(goban.columns // 2, goban.rows // 2)
        self.is_shown = False

    @property
    def place_mm(self) -> Place:
        return self._goban.position_mm(self._point)

    def move(self, right: int, up: int) -> None:
        """Move by so many lines, as far as the edge. A hidden cursor only appears."""
        if self.is_shown:
            column, row = self._point
            self._point = Point(
                min(max(column + right, 0), self._goban.columns - 1),
                min(max(row + up, 0), self._goban.rows - 1),
            )
        self.is_shown = True

    def draw(self, camera: Camera, box: Box) -> None:
        """Draw a ring and the point's name over the picture in this box."""
        across, up = camera.project((*self.place_mm, 0.0), box.size)
        if not box.holds(box.left + across, box.bottom + up):
            return
        x = box.left + across
        y = imgui.get_io().display_size.y - box.bottom - up
        shapes = imgui.get_background_draw_list()
        shapes.add_circle((x, y), em(0.8), packed(_OUTLINE), 0, em(0.3))
        shapes.add_circle((x, y), em(0.8), packed(INK), 0, em(0.14))
        name = point_name(self._point)
        left = x + em(1.1)
        top = y - em(1.7)
        right = left + imgui.calc_text_size(name).x + em(0.5)
        shapes.add_rect_filled((left, top), (right, top + em(1.2)), packed(_OUTLINE, 0.85), em(0.25))
        shapes.add_text((left + em(0.25), top + em(0.1)), packed(INK), name)
