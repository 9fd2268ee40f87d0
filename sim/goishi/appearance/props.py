"""Props: solids that a picture shows besides the table's own, such as a box's walls or the side of a hand."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from goishi.core.pose import Place, Pose, orientation
from goishi.equipment.geometry import RoundedBox
from goishi.equipment.goban import Goban
from goishi.equipment.scene import Solid, box_scene
from goishi.equipment.side_of_hand import hand_solids
from goishi.equipment.surfaces import BOARD_WOOD

_PANE_MM = 3.0  # the thickness of a box's wall
_SUNK_MM = 0.1  # a wall's underside would flicker if it were level with the board's top
_LIFT_MM = 0.01  # a covering lies so far above the board's top, and so hides it
_OVERHANG_MM = 0.4


class Substance(Enum):
    """What a prop is made of."""

    GLASS = auto()
    CLOTH = auto()
    SKIN = auto()


# The substance and thickness of each surface of a drop that is drawn. Any other is shown as the bare board.
_COVERINGS = {"glass": (Substance.GLASS, 6.0), "cloth": (Substance.CLOTH, 1.5)}


class Prop(NamedTuple):
    """A solid to draw, whose geometry is a RoundedBox. A sheet of glass has the stones on its own +z side."""

    solid: Solid
    substance: Substance

    @property
    def box(self) -> RoundedBox:
        assert isinstance(self.solid.geometry, RoundedBox)
        return self.solid.geometry

    @property
    def is_covering(self) -> bool:
        """Whether it is a surface for stones to land on, level with the board's top."""
        return self.solid.name == "covering"


def glass_walls(sides_mm: tuple[float, float], height_mm: float) -> tuple[Prop, ...]:
    """Return a pane of glass of this height behind each endless wall of `box_scene`."""
    _, *walls = box_scene(sides_mm).solids
    panes = []
    for number, wall in enumerate(walls):
        if number % 2:  # the left and right walls have their own x upright
            half_mm = height_mm / 2, sides_mm[1] / 2
        else:  # the near and far panes overlap the ends of the other two
            half_mm = sides_mm[0] / 2 + _PANE_MM, height_mm / 2
        pane = RoundedBox((*half_mm, _PANE_MM / 2), 0.4)
        x, y, _ = wall.pose.carrying(Pose((0.0, 0.0, -_PANE_MM / 2))).position_mm
        pose = Pose((x, y, height_mm / 2 - _SUNK_MM), wall.pose.quaternion)
        panes.append(Prop(wall._replace(geometry=pane, pose=pose), Substance.GLASS))
    return tuple(panes)


def lifted_box(walls: tuple[Prop, ...], sides_mm: tuple[float, float], lift_mm: float) -> tuple[Prop, ...]:
    """Return a box's walls as a tap has raised them, with the floor that is otherwise sunk in the board."""
    if lift_mm <= _LIFT_MM:
        return walls
    pane = RoundedBox((sides_mm[0] / 2 + _PANE_MM, sides_mm[1] / 2 + _PANE_MM, _PANE_MM / 2), 0.4)
    floor = Prop(Solid("floor", pane, Pose((0.0, 0.0, -_PANE_MM / 2)), BOARD_WOOD), Substance.GLASS)
    return tuple(
        Prop(solid._replace(pose=solid.pose.raised(lift_mm)), substance)
        for solid, substance in (floor, *walls)
    )


def hand_props(pose: Pose | None) -> tuple[Prop, ...]:
    """Return the parts of the hand that sweeps a sandbox, if it has a pose."""
    return tuple(Prop(part, Substance.SKIN) for part in hand_solids(pose)) if pose else ()


def coverings(goban: Goban, surfaces: Sequence[str], places_mm: Sequence[Place]) -> tuple[Prop, ...]:
    """Return the cloth or glass under drops that stand evenly in a row, from the names of their surfaces.

    A surface that they all share covers the board. Otherwise each has a strip of its own, across the row.
    """
    if len(set(surfaces)) == 1:
        half_x, half_y = (half + _OVERHANG_MM for half in goban.half_outline_mm)
        return _covering(surfaces[0], (half_x, half_y), (0.0, 0.0), 0.0)

    (first_x, first_y), (second_x, second_y) = places_mm[:2]
    half_width_mm = math.dist(*places_mm[:2]) / 2
    turn_rad = math.atan2(second_y - first_y, second_x - first_x)
    strips: list[Prop] = []
    for surface, place_mm in zip(surfaces, places_mm, strict=True):
        # Within this circle a strip is on the board, whichever way the row runs.
        room_mm2 = min(goban.half_outline_mm) ** 2 - (math.hypot(*place_mm) + half_width_mm) ** 2
        half_length_mm = math.sqrt(max(room_mm2, half_width_mm**2))
        strips += _covering(surface, (half_width_mm, half_length_mm), place_mm, turn_rad)
    return tuple(strips)


def _covering(surface: str, half_mm: Place, place_mm: Place, turn_rad: float) -> tuple[Prop, ...]:
    if surface not in _COVERINGS:
        return ()
    substance, thickness_mm = _COVERINGS[surface]
    sheet = RoundedBox((*half_mm, thickness_mm / 2), 0.3)
    pose = Pose((*place_mm, _LIFT_MM - thickness_mm / 2), orientation(0, 0, turn_rad))
    return (Prop(Solid("covering", sheet, pose, BOARD_WOOD), substance),)
