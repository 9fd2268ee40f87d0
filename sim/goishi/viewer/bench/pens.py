"""Two ways to draw the same guides: over the window's picture, and over a film's frame."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import radians

from imgui_bundle import imgui
from PIL import Image, ImageDraw

from goishi.graphics.camera import Offset, Size
from goishi.graphics.lettering import font_for
from goishi.viewer.fonts import fonts
from goishi.viewer.theme import Colour, packed

_FILM_LINES = 40  # of text, in the height of a film
_LEAST_FONT_PX = 10
_FINENESS = 2  # Pillow's shapes have hard edges, so they are drawn larger and reduced


class Pen(ABC):
    """Draws over a picture. Places are in pixels from its top left corner."""

    size: Size  # of the picture
    em: float  # the height of its font, in pixels

    @abstractmethod
    def line(self, points: Sequence[Offset], colour: Colour, width: float) -> None: ...

    @abstractmethod
    def disc(self, middle: Offset, radius: float, colour: Colour, sector_deg: Offset | None = None) -> None:
        """Fill a circle, or only the sector between two angles."""

    @abstractmethod
    def box(self, corner: Offset, far_corner: Offset, colour: Colour, opacity: float) -> None: ...

    @abstractmethod
    def text(self, corner: Offset, words: str, colour: Colour) -> None: ...

    @abstractmethod
    def width_of(self, words: str) -> float: ...


class WindowPen(Pen):
    """Draws over the window's picture, whose lower left is at `corner`, from the window's own lower left."""

    def __init__(self, corner: Offset, size: Size) -> None:
        self.size = size
        self.em = imgui.get_font_size()
        self._shapes = imgui.get_background_draw_list()
        self._origin = corner[0], imgui.get_io().display_size.y - corner[1] - size[1]

    def line(self, points: Sequence[Offset], colour: Colour, width: float) -> None:
        self._shapes.add_polyline([*map(self._at, points)], packed(colour), thickness=width, flags=0)

    def disc(self, middle: Offset, radius: float, colour: Colour, sector_deg: Offset | None = None) -> None:
        if sector_deg:
            self._shapes.path_line_to(self._at(middle))
            self._shapes.path_arc_to(self._at(middle), radius, radians(sector_deg[0]), radians(sector_deg[1]))
            self._shapes.path_fill_convex(packed(colour))
        else:
            self._shapes.add_circle_filled(self._at(middle), radius, packed(colour))

    def box(self, corner: Offset, far_corner: Offset, colour: Colour, opacity: float) -> None:
        corners = self._at(corner), self._at(far_corner)
        self._shapes.add_rect_filled(*corners, packed(colour, opacity), 0.3 * self.em)

    def text(self, corner: Offset, words: str, colour: Colour) -> None:
        self._shapes.add_text(self._at(corner), packed(colour), fonts.cover(words))

    def width_of(self, words: str) -> float:
        return imgui.calc_text_size(fonts.cover(words)).x

    def _at(self, place: Offset) -> imgui.ImVec2:
        return imgui.ImVec2(self._origin[0] + place[0], self._origin[1] + place[1])


class FilmPen(Pen):
    """Draws on a clear sheet, which `lay_on` then puts over a frame."""

    def __init__(self, size: Size) -> None:
        self.size = size
        self.em = max(size[1] / _FILM_LINES, _LEAST_FONT_PX)
        self._sheet = Image.new("RGBA", (_FINENESS * size[0], _FINENESS * size[1]))
        self._draw = ImageDraw.Draw(self._sheet)

    def lay_on(self, image: Image.Image) -> None:
        sheet = self._sheet.reduce(_FINENESS)
        image.paste(sheet, mask=sheet)

    def line(self, points: Sequence[Offset], colour: Colour, width: float) -> None:
        self._draw.line(_fine(*points), colour, round(_FINENESS * width))

    def disc(self, middle: Offset, radius: float, colour: Colour, sector_deg: Offset | None = None) -> None:
        x, y = middle
        bounds = _fine((x - radius, y - radius), (x + radius, y + radius))
        start_deg, end_deg = sector_deg or (0, 360)
        self._draw.pieslice(bounds, start_deg, end_deg, colour)

    def box(self, corner: Offset, far_corner: Offset, colour: Colour, opacity: float) -> None:
        rounding = 0.3 * _FINENESS * self.em
        self._draw.rounded_rectangle(_fine(corner, far_corner), rounding, (*colour, round(255 * opacity)))

    def text(self, corner: Offset, words: str, colour: Colour) -> None:
        (left_middle,) = _fine((corner[0], corner[1] + self.em / 2))
        self._draw.text(left_middle, words, colour, font_for(words, round(_FINENESS * self.em)), "lm")

    def width_of(self, words: str) -> float:
        return font_for(words, round(_FINENESS * self.em)).getlength(words) / _FINENESS


def _fine(*places: Offset) -> list[Offset]:
    return [(_FINENESS * x, _FINENESS * y) for x, y in places]
