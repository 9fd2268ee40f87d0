"""The board, with the Japanese dimensions in Sensei's Library's "Equipment Dimensions"."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from goishi.core.argument_types import require_field_types
from goishi.core.pose import Pose
from goishi.equipment.geometry import RoundedBox, Segment, Stroke, Turned, disc
from goishi.equipment.scene import Solid
from goishi.equipment.surfaces import BOARD_WOOD
from goishi.errors import InputError

COLUMN_LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
MIN_LINES = 2
MAX_LINES = 25
EDGE_RADIUS_MM = 0.5  # of the board's eased edges


class Point(NamedTuple):
    """An intersection, counted from 0 at the lower left."""

    column: int
    row: int


@dataclass(frozen=True)
class Goban:
    """A board's lines and measures; by default a Japanese table board. It has 2 to 25 lines each way."""

    columns: int = 19
    rows: int = 19
    spacing_mm: tuple[float, float] = (22.0, 23.7)
    margin_mm: tuple[float, float] = (14.1, 13.95)  # 424.2 × 454.5 mm with 19 lines
    thickness_mm: float = 45.0  # a table board
    legs_mm: float = 0.0
    line_width_mm: float = 1.0
    star_width_mm: float = 4.0
    style: str = "japanese"

    def __post_init__(self) -> None:
        require_field_types(self)
        if not all(MIN_LINES <= lines <= MAX_LINES for lines in (self.columns, self.rows)):
            raise InputError(
                f"a board has {MIN_LINES} to {MAX_LINES} lines each way, not {self.columns} × {self.rows}"
            )

    def __repr__(self) -> str:
        width, length = (2 * half for half in self.half_outline_mm)
        measures = f"{width:g} × {length:g} × {self.thickness_mm:g} mm" + ", on legs" * bool(self.legs_mm)
        return f"<Goban: {self.columns} × {self.rows}, {self.style}, {measures}>"

    def in_style(self, name: str) -> "Goban":
        """Return a "japanese" or "chinese" table board with these lines. Raises InputError for others."""
        if name not in BOARD_STYLES:
            raise InputError(f"the board's style must be {' or '.join(BOARD_STYLES)}, not {name!r}")
        return replace(BOARD_STYLES[name], columns=self.columns, rows=self.rows)

    def unlined(self, cell_mm: float) -> "Goban":
        """Return this board as bare wood, which just holds a square of this side for each point."""
        bare = replace(self, line_width_mm=0.0, star_width_mm=0.0)
        return replace(bare, spacing_mm=(cell_mm, cell_mm), margin_mm=(cell_mm / 2, cell_mm / 2))

    def on_legs(self) -> "Goban":
        """Return this board as a floor board, which is thick and stands on legs."""
        return replace(self, thickness_mm=151.5, legs_mm=121.0)

    def __contains__(self, point: Point) -> bool:
        return 0 <= point.column < self.columns and 0 <= point.row < self.rows

    @property
    def half_grid_mm(self) -> tuple[float, float]:
        """The distances in x and y from the board's centre to its outermost lines."""
        return self.position_mm(Point(self.columns - 1, self.rows - 1))

    @property
    def half_outline_mm(self) -> tuple[float, float]:
        """The distances in x and y from the board's centre to its edges."""
        x, y = self.half_grid_mm
        return x + self.margin_mm[0], y + self.margin_mm[1]

    @property
    def slab(self) -> RoundedBox:
        """The shape of the board without its legs."""
        return RoundedBox((*self.half_outline_mm, self.thickness_mm / 2), EDGE_RADIUS_MM)

    @property
    def leg(self) -> Turned:
        """The shape of each leg of a floor board."""
        return _leg(self.leg_layout_mm[2], self.legs_mm)

    @property
    def solids(self) -> tuple[Solid, ...]:
        """The board and any legs, as solids of a scene. The board's top is at z = 0."""
        solids = [Solid("board", self.slab, Pose((0.0, 0.0, -self.thickness_mm / 2)), BOARD_WOOD)]
        if self.legs_mm:
            x, y, _ = self.leg_layout_mm
            feet_mm = product((-x, x), (-y, y), (-self.thickness_mm - self.legs_mm,))
            for number, foot_mm in enumerate(feet_mm, 1):
                solids.append(Solid(f"leg {number}", self.leg, Pose(foot_mm), BOARD_WOOD))
        return tuple(solids)

    @property
    def leg_layout_mm(self) -> tuple[float, float, float]:
        """How far the legs stand from the centre in x and in y, and their radius: 0 if there are none."""
        half_x, half_y = self.half_outline_mm
        radius = min(46.0, 0.4 * min(half_x, half_y)) if self.legs_mm else 0.0
        return half_x - 1.25 * radius, half_y - 1.25 * radius, radius

    @property
    def star_points(self) -> list[Point]:
        """The star points: four near the corners, the centre and, from 15 lines, those on the sides."""
        if not self.star_width_mm:
            return []
        columns = star_lines(self.columns)
        rows = star_lines(self.rows)
        stars = {Point(*at) for at in product(columns[:2], rows[:2])}
        if self.columns >= 15:
            stars |= {Point(*at) for at in product(columns[2:], rows[:2])}
        if self.rows >= 15:
            stars |= {Point(*at) for at in product(columns[:2], rows[2:])}
        if self.columns % 2 and self.rows % 2 and min(self.columns, self.rows) >= 5:
            stars.add(Point(self.columns // 2, self.rows // 2))
        return sorted(stars)

    def covers(self, x_mm: float, y_mm: float) -> bool:
        """Return whether a place is over the board."""
        half_x, half_y = self.half_outline_mm
        return abs(x_mm) < half_x and abs(y_mm) < half_y

    def position_mm(self, point: Point) -> tuple[float, float]:
        """Return the x and y of an intersection, from the board's centre."""
        return (
            (point.column - (self.columns - 1) / 2) * self.spacing_mm[0],
            (point.row - (self.rows - 1) / 2) * self.spacing_mm[1],
        )

    def point_at(self, x_mm: float, y_mm: float) -> Point | None:
        """Return the intersection whose cell holds this place, or None if it is off the grid."""
        point = Point(
            round(x_mm / self.spacing_mm[0] + (self.columns - 1) / 2),
            round(y_mm / self.spacing_mm[1] + (self.rows - 1) / 2),
        )
        return point if point in self else None


BOARD_STYLES = {
    "japanese": Goban(),
    # 460 × 490 mm. Sources disagree by a millimetre on the spacing.
    "chinese": Goban(19, 19, (24.0, 25.5), (14.0, 15.5), 40.0, star_width_mm=2.5, style="chinese"),
}


@lru_cache(maxsize=8)  # a shape keeps its outline, which takes some work to find
def _leg(radius_mm: float, height_mm: float) -> Turned:
    """Return a leg in the form of a gardenia's fruit: a post with a foot, a swelling body and a collar."""
    post_mm = 0.44 * radius_mm
    post = Stroke(Segment((0.0, post_mm), (0.0, height_mm - post_mm)), post_mm)

    foot_mm = min(0.06 * height_mm, 0.3 * radius_mm)
    foot = disc(0.54 * radius_mm - foot_mm, top_mm=2 * foot_mm, half_thickness_mm=foot_mm)
    collar_mm = min(0.08 * height_mm, 0.4 * radius_mm)
    collar = disc(0.84 * radius_mm - collar_mm, top_mm=height_mm, half_thickness_mm=collar_mm)

    # The body is a thick disc on a stout leg, and an upright capsule on a slender one.
    half_body_mm = 0.28 * height_mm
    middle_mm = 0.49 * height_mm
    rounding_mm = min(radius_mm, half_body_mm)
    straight_mm = half_body_mm - rounding_mm
    spine = Segment((0.0, middle_mm - straight_mm), (radius_mm - rounding_mm, middle_mm + straight_mm))
    return Turned((post, foot, Stroke(spine, rounding_mm), collar))


def star_lines(lines: int) -> list[int]:
    """Return the lines that carry stars: the near one, the far one and, if there is one, the middle one."""
    if lines < 7:
        return []
    inset = 3 if lines >= 12 else 2
    return [inset, lines - 1 - inset, lines // 2][: 3 if lines % 2 else 2]
