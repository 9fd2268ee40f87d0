"""A whole set of equipment, and where its pieces stand."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from goishi.core.argument_types import require_field_types
from goishi.core.color import Color
from goishi.core.pose import Pose, Vector
from goishi.equipment.dishes import Dish
from goishi.equipment.gaps import highest_solid_mm
from goishi.equipment.geometry import Plane
from goishi.equipment.goban import Goban
from goishi.equipment.scene import Scene, Solid, cover_of
from goishi.equipment.stones import Stone, StoneKind, sized_stone
from goishi.equipment.surfaces import FLOOR_MAT
from goishi_meshes import mass_properties

_USUAL_STONE_MM = (22.5, 10.0)  # the dishes grow for stones that are wider or thicker
_BOWL_ROOM_MM3 = 435_000.0  # the stones' own volume that a bowl of the usual size holds below its lip
# Roundness is a stone's height over its width. Stones that are rounder than usual pack more loosely.
_USUAL_ROUNDNESS = 0.45
_LOSS_PER_ROUNDNESS = 0.35


@dataclass(frozen=True)
class Equipment:
    """A board, two kinds of stone, and a bowl and a lid for each player, all on one floor."""

    goban: Goban = field(default_factory=Goban)
    black: StoneKind = field(default_factory=lambda: sized_stone(color=Color.BLACK))
    white: StoneKind = field(default_factory=lambda: sized_stone(color=Color.WHITE))

    def __post_init__(self) -> None:
        require_field_types(self)
        # The stones in Black's bowl are black, whatever colour their kind was made in.
        for color in Color:
            object.__setattr__(self, color.value, replace(self.kind(color), color=color))

    def __repr__(self) -> str:
        stones = (
            f"{kind.color} {kind.material} {kind.shape.width_mm:g} × {kind.shape.height_mm:g} mm"
            for kind in (self.black, self.white)
        )
        board = f"{self.goban.columns} × {self.goban.rows} {self.goban.style} board"
        return f"<Equipment: {board}, {', '.join(stones)}>"

    def kind(self, color: str) -> StoneKind:
        """Return the kind of stone that "black" or "white" plays with. Raises InputError for other names."""
        return self.black if Color.named(color) is Color.BLACK else self.white

    def with_grid(self, goban: Goban) -> "Equipment":
        """Return this equipment, with as many lines on its board as the given board has."""
        return replace(self, goban=replace(self.goban, columns=goban.columns, rows=goban.rows))

    def set_count(self, color: str) -> int:
        """Return how many stones "black" or "white" has: half of the points, and for Black any odd one."""
        return (self.goban.columns * self.goban.rows + (Color.named(color) is Color.BLACK)) // 2

    @property
    def thickest_mm(self) -> float:
        """The height of the higher kind of stone."""
        return max(self.black.shape.height_mm, self.white.shape.height_mm)

    @property
    def floor_z_mm(self) -> float:
        """The height of the floor. It is negative, since the board's top is at 0."""
        return -self.goban.thickness_mm - self.goban.legs_mm

    @cached_property
    def bowls(self) -> dict[Color, Dish]:
        """Each player's bowl."""
        return {color: self._dish(color, deep=True) for color in Color}

    @cached_property
    def lids(self) -> dict[Color, Dish]:
        """Each player's upturned lid, which holds the stones that they have captured."""
        return {color: self._dish(color, deep=False) for color in Color}

    @property
    def dishes(self) -> list[Dish]:
        """The two bowls, and then the two lids."""
        return [*self.bowls.values(), *self.lids.values()]

    def dish_holding(self, position_mm: Vector) -> Dish | None:
        """Return the bowl or the lid that a position is in or over, if there is one."""
        return next((dish for dish in self.dishes if dish.holds(position_mm)), None)

    def outside_dishes(self, stones: Iterable[Stone], lifted_bowls: Mapping[Color, Pose]) -> list[Stone]:
        """Return the stones that are in no bowl or lid. `lifted_bowls` has each moved bowl's foot."""
        feet = {self.bowls[color]: foot for color, foot in lifted_bowls.items()}
        standing = [dish for dish in self.dishes if dish not in feet]
        return [
            stone
            for stone in stones
            if not any(dish.holds(stone.pose.position_mm) for dish in standing)
            and not any(bowl.carries(stone, foot) for bowl, foot in feet.items())
        ]

    @cached_property
    def solids(self) -> tuple[Solid, ...]:
        """Everything but the stones. A solid that is added here is simulated, drawn, exported and heard."""
        return (
            Solid("floor", Plane(), Pose((0.0, 0.0, self.floor_z_mm)), FLOOR_MAT),
            *self.goban.solids,
            *(bowl.solid(bowl_name(color)) for color, bowl in self.bowls.items()),
            *(lid.solid(f"{color} lid") for color, lid in self.lids.items()),
        )

    def scene(self, fixed_stones: tuple[Stone, ...] = (), open_bowls: bool = False) -> Scene:
        """Return the table as a scene, with these stones fixed in its dishes.

        Unless the bowls are open, a stone lands on a bowl as if that were full to the lip.
        """
        return Scene(self.solids if open_bowls else self.solids + self._bowl_covers, fixed_stones)

    @cached_property
    def _bowl_covers(self) -> tuple[Solid, ...]:
        return tuple(cover_of(bowl.solid(bowl_name(color))) for color, bowl in self.bowls.items())

    @cached_property
    def carry_height_mm(self) -> float:
        """The height above which a stone can be carried anywhere: over every solid, and over two stones."""
        return max(highest_solid_mm(self.scene(), [(0.0, 0.0)], math.inf), 2 * self.black.shape.height_mm)

    def _dish(self, owner: Color, deep: bool) -> Dish:
        """Return a player's bowl or lid. Black sits at −y and White at +y, each with both on their right."""
        widest_mm = max(self.black.shape.width_mm, self.white.shape.width_mm)
        usual_width_mm, usual_height_mm = _USUAL_STONE_MM
        scale = max(1.0, widest_mm / usual_width_mm, (self.thickest_mm / usual_height_mm) ** (1 / 3))
        if deep:  # both bowls grow alike, until each holds its set
            scale = max(scale, *map(self._scale_for_set, Color))
        side = 1 if owner is Color.BLACK else -1
        x = self.goban.half_outline_mm[0] + 105 * scale + 0.6 * self.goban.legs_mm
        y = (-90 if deep else 90) * scale
        return Dish((side * x, side * y, self.floor_z_mm), deep, scale)

    def _scale_for_set(self, color: Color) -> float:
        """Return the scale at which a bowl just holds a player's stones."""
        shape = self.kind(color).shape
        loss = _LOSS_PER_ROUNDNESS * max(shape.height_mm / shape.width_mm - _USUAL_ROUNDNESS, 0)
        bowlfuls = self.set_count(color) * mass_properties(shape).volume_mm3 / (_BOWL_ROOM_MM3 * (1 - loss))
        return round(math.cbrt(bowlfuls), 3)


def bowl_name(color: Color) -> str:
    """Return the name of a player's bowl among the solids of a scene."""
    return f"{color} bowl"


def matching_board(goban: Goban, kind: StoneKind) -> Goban:
    """Return the board for this kind of stone. Chinese stones are too wide for a Japanese one."""
    return goban.in_style("chinese") if kind.shape.has_flat_base else goban
