"""A bowl in the user's hand, which goes where it is sent, tips as far as it is told, and is set down.

The solver takes a solid wherever it is sent, with any force. So the bowl keeps above whatever lies along its
way, and comes down only where there is room. Its stones stay in or run out by themselves.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import Place, Pose, orientation
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment
from goishi.equipment.footprints import Footprints, Places, nearest_offset_mm
from goishi.equipment.gaps import bounding_radius_mm, highest_solid_mm
from goishi.equipment.geometry import Array
from goishi.equipment.scene import Scene
from goishi.physics.steering import Course, move_for_a_frame
from goishi.physics.tipping import CAREFUL_MM_S2
from goishi.physics.world import World

_CARRYING_MM_S = 700.0
_TIPPING_MM_S = 150.0  # of the bowl's widest part, about its middle
_TIPPING_MM_S2 = 800.0
_CLEARANCE_MM = 10.0  # over whatever the bowl passes
_ROOM_MM = 2.0  # round it, where it is set down
_READY_MM = 0.5  # it comes down once it is this near to being upright over its place
# A stone lies in the way unless it has risen or fallen by more than this between two looks.
_FLYING_MM = 1.0


class _Seen(NamedTuple):
    """Stones, each as a ball that holds it."""

    places: Places
    tops_mm: Array
    radii_mm: Array

    def only(self, chosen: NDArray[np.bool_]) -> "_Seen":
        return _Seen(self.places[chosen], self.tops_mm[chosen], self.radii_mm[chosen])


class Carry:
    """One bowl's time in the hand. It holds only values, so that a shallow copy can go on in another world.

    Call `pick_up` once. Then call `step` before each frame until it `has_landed`, and `look` before the first
    and about every tenth.
    The bowl turns about the middle of its belly, and counts as the ball round that in which it always lies.
    """

    def __init__(self, equipment: Equipment, bowl: Dish) -> None:
        self.bowl = bowl  # where it stood or, once it has a place to land, where it will
        self.is_ending = False
        self._equipment = equipment
        self._middle_mm = bowl.geometry.outer.centre_mm[1]  # above the foot
        self._ball_mm = float(np.hypot(*(bowl.outer_mm - (0, self._middle_mm)).T).max())

        self._start_mm = complex(*bowl.base_mm[:2])
        self._goal_mm = self._start_mm
        # A tilt is the arc through which the ball has turned, in the direction in which the mouth leans.
        self._tilt_goal_mm = 0j
        self._tilt = Course(0j, 0j)
        self._needed_z_mm: float | None = None  # until it is worked out for the present goal
        self._has_place = False

        self._heights_mm: dict[int, float] = {}  # of every stone at the last look
        self._lying = _Seen(np.empty(0, complex), np.empty(0), np.empty(0))

    @property
    def pose(self) -> Pose:
        """The pose of the middle of the bowl's foot at the end of the last step."""
        if self.has_landed:
            return Pose(self.bowl.base_mm)
        place = self._across.position_mm
        tilt = self._tilt.position_mm
        turn = orientation(abs(tilt) / self._ball_mm, math.atan2(tilt.real, tilt.imag))
        middle = Pose((place.real, place.imag, self._up.position_mm), turn)
        return middle.carrying(Pose((0.0, 0.0, -self._middle_mm)))

    @property
    def has_landed(self) -> bool:
        return self._has_place and self._is_still_at(self.bowl.base_mm[2] + self._middle_mm)

    @property
    def is_idle(self) -> bool:
        """Whether the bowl hangs still where it was sent."""
        return not self.is_ending and self._needed_z_mm is not None and self._is_still_at(self._needed_z_mm)

    @property
    def tilt_goal_rad(self) -> float:
        return abs(self._tilt_goal_mm) / self._ball_mm

    def pick_up(self, scene: Scene, name: str, bowl: Dish) -> None:
        """Take hold of the bowl where it now stands. `name` is that of its solid in the scene."""
        self.bowl = bowl
        self._name = name
        self._others = Scene(tuple(solid for solid in scene.solids if solid.name != name))
        x, y, z = bowl.base_mm
        self._across = Course(complex(x, y), 0j)
        self._up = Course(z + self._middle_mm, 0.0)

    def head_for(self, goal_mm: Place) -> None:
        """Send the bowl over a place. If it was being set down, it no longer is."""
        self._goal_mm = complex(*goal_mm)
        self.take_again()

    def take_again(self) -> None:
        """Keep the bowl in the air after all."""
        self.is_ending = self._has_place = False
        self._needed_z_mm = None

    def tip(self, tilt_rad: float, direction_rad: float | None) -> None:
        """Tilt the bowl, in a direction clockwise from +y.

        With no direction, one that is tilted keeps its own. An upright one tips the way that it was carried
        or, if that was not far, towards the centre of the board.
        """
        if direction_rad is None:
            carried = self._goal_mm - self._start_mm
            way = self._tilt_goal_mm or (carried if abs(carried) > self._ball_mm else -self._goal_mm)
            direction_rad = math.atan2(way.real, way.imag)
        self._tilt_goal_mm = (
            tilt_rad * self._ball_mm * complex(math.sin(direction_rad), math.cos(direction_rad))
        )
        self.take_again()

    def set_down(self) -> None:
        """Right the bowl, and stand it at the nearest place to its goal that has room."""
        self.is_ending = True
        self._tilt_goal_mm = 0j

    def look(self, world: World) -> list[int]:
        """Note where the stones are. Return the ids of those that are clear of the bowl."""
        stones = list(world.stones.values())
        x, y, z = world.positions_mm().T
        radii_mm = np.array([bounding_radius_mm(stone.kind.shape) for stone in stones])
        from_axis_mm = np.abs(x + 1j * y - self._across.position_mm)
        is_clear = np.hypot(from_axis_mm, z - self._up.position_mm) > self._ball_mm + radii_mm
        before_mm = [self._heights_mm.get(stone.id, math.inf) for stone in stones] if self._heights_mm else z
        self._heights_mm = dict(zip(world.stones, z.tolist(), strict=True))
        seen = _Seen(x + 1j * y, z + radii_mm, radii_mm)
        self._lying = seen.only(is_clear & (np.abs(z - before_mm) < _FLYING_MM))
        self._needed_z_mm = None

        if self.is_ending and abs(self._tilt.position_mm) < _READY_MM:
            rho_mm, heights_mm = self.bowl.outer_mm.T
            wall_mm = np.interp(z - self._up.position_mm + self._middle_mm, heights_mm, rho_mm, left=-1.0)
            self._find_place(seen.only(from_axis_mm > wall_mm))
        return [stones[index].id for index in np.flatnonzero(is_clear).tolist()]

    def step(self, world: World) -> None:
        """Move the bowl for the coming frame. It goes on and tips only while it is high enough."""
        before = self.pose
        if self._needed_z_mm is None:
            self._needed_z_mm = self._highest_in_the_way_mm() + _CLEARANCE_MM + self._ball_mm
        is_ready = self._has_place and abs(self._goal_mm - self._across.position_mm) < _READY_MM
        z_mm = self.bowl.base_mm[2] + self._middle_mm if is_ready else self._needed_z_mm
        self._up = self._up.towards(z_mm, _CARRYING_MM_S, CAREFUL_MM_S2)

        if is_ready or self._up.position_mm > self._needed_z_mm - _CLEARANCE_MM / 2:
            self._across = self._across.towards(self._goal_mm, _CARRYING_MM_S, CAREFUL_MM_S2)
            self._tilt = self._tilt.towards(self._tilt_goal_mm, _TIPPING_MM_S, _TIPPING_MM_S2)
        else:
            self._across = self._across.braked(CAREFUL_MM_S2)
            self._tilt = self._tilt.braked(_TIPPING_MM_S2)
        has_stopped = not (self._up.velocity_mm_s or self._across.velocity_mm_s or self._tilt.velocity_mm_s)
        move_for_a_frame(world, self._name, self.pose if has_stopped else before, self.pose)

    def wind_back(self, by_s: float) -> None:
        """Take back so much of the last step, for a world that has stopped within its frame."""
        self._across = self._across.earlier(by_s)
        self._up = self._up.earlier(by_s)
        self._tilt = self._tilt.earlier(by_s)

    def _is_still_at(self, z_mm: float) -> bool:
        return (
            self._up.rests_at(z_mm)
            and self._across.rests_at(self._goal_mm)
            and self._tilt.rests_at(self._tilt_goal_mm)
        )

    def _highest_in_the_way_mm(self) -> float:
        """Return the top of all that is near the rectangle round the bowl, its goal and where it can stop."""
        way = np.array([self._across.position_mm, self._across.stop_mm(CAREFUL_MM_S2), self._goal_mm])
        margin_mm = self._ball_mm + _CLEARANCE_MM
        solids_mm = highest_solid_mm(
            self._others, [(each.real, each.imag) for each in way.tolist()], margin_mm
        )
        places, tops_mm, radii_mm = self._lying
        nearest = np.clip(places.real, way.real.min(), way.real.max()) + 1j * np.clip(
            places.imag, way.imag.min(), way.imag.max()
        )
        return float(tops_mm[np.abs(places - nearest) < margin_mm + radii_mm].max(initial=solids_mm))

    def _find_place(self, stones: _Seen) -> None:
        """Move the goal to the nearest place on the board or the floor that has room among these stones."""
        bowl = self.bowl
        floor_mm = self._equipment.floor_z_mm
        half_x, half_y = np.subtract(self._equipment.goban.half_outline_mm, bowl.outer_mm[0, 0])
        # As it comes down, the bowl passes a stone with all of itself that ends lower than the stone's top.
        widths_mm = np.maximum.accumulate(bowl.outer_mm[:, 0])
        footprints = {level_mm: Footprints(self._others.solids, level_mm) for level_mm in (0.0, floor_mm)}

        def levels_mm(places: Places) -> Array:
            return np.where((np.abs(places.real) < half_x) & (np.abs(places.imag) < half_y), 0.0, floor_mm)

        def is_free(offsets: Places) -> NDArray[np.bool_]:
            places = self._goal_mm + offsets
            free = np.zeros(len(places), bool)
            for level_mm, solids in footprints.items():
                needed_mm = np.interp(
                    stones.tops_mm - level_mm, bowl.outer_mm[:, 1], widths_mm, left=-math.inf
                )
                fits = (levels_mm(places) == level_mm) & (
                    solids.least_gaps_mm(places) > bowl.radius_mm + _ROOM_MM
                )
                gaps_mm = np.abs(places[fits, None] - stones.places) - needed_mm - stones.radii_mm
                free[fits] = gaps_mm.min(axis=1, initial=math.inf) > _ROOM_MM
            return free

        self._goal_mm += nearest_offset_mm(is_free)
        level_mm = float(levels_mm(np.array(self._goal_mm)))
        self.bowl = replace(bowl, base_mm=(self._goal_mm.real, self._goal_mm.imag, level_mm))
        self._has_place = True
