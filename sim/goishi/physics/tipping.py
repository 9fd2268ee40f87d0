"""Pours a bowl: it is carried over a place, turned over, and put back. Its stones run out by themselves."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import FRAME_S
from goishi.core.pose import GRAVITY_MM_S2, Place, Pose, ease, orientation
from goishi.equipment.dishes import Dish
from goishi.equipment.gaps import highest_solid_mm
from goishi.equipment.scene import Scene, Solid
from goishi.equipment.stones import Stone
from goishi.physics.world import World

CAREFUL_MM_S2 = 0.3 * GRAVITY_MM_S2  # any more acceleration would throw stones out of a full bowl
_CLEARANCE_MM = 16.0  # over whatever the bowl passes
_PASSING_IN_RADII = 1.2  # the bowl passes over whatever is this near to its path

# The bowl leans as it arrives, then tips over, and later is righted. Its wall curves in at the lip, so the
# last stones leave only when it is nearly upside down.
_LEAN_RAD = math.radians(45)
_LEAN_S = 0.8
_OVER_RAD = math.radians(172)
_TIP_S = 2.8
_RIGHTING_S = 1.0
_PILE_IN_RADII = 0.55  # how far the bowl rises over its own pile
_THROW_IN_RADII = 0.55  # how far beyond its middle a full bowl piles its stones. The last few fall straight.

# The bowl is shaken until it is empty.
_MOST_SHAKES = 8
_SHAKE_S = 0.2
_SHAKE_MM = 14.0
# Stones that lie where it is to stand are pushed aside.
_MOST_PUSHES = 4
_PUSH_S = 0.3

_Array = NDArray[np.float64]
_eased = np.vectorize(ease)


class Tipping:
    """One pour of one of a world's open bowls. `pose` is that of the middle of the bowl's foot."""

    def __init__(self, world: World, solids: Sequence[Solid], bowl: Dish, place_mm: Place) -> None:
        """The bowl is one of the `solids`, which are the world's."""
        self._world = world
        self._bowl = bowl
        self._name = next(solid.name for solid in solids if solid == bowl.solid(solid.name))
        self._other_solids = Scene(tuple(solid for solid in solids if solid.name != self._name))
        self.pose = Pose(bowl.base_mm)

        offset = np.subtract(place_mm, bowl.base_mm[:2])
        self._direction_rad = math.atan2(*offset)
        self._ahead = np.array([math.sin(self._direction_rad), math.cos(self._direction_rad)])
        heights_mm = [stone.pose.position_mm[2] for stone in self.within(world.stones.values())]
        fullness = (max(heights_mm, default=bowl.bed_z_mm) - bowl.bed_z_mm) / (bowl.lip_z_mm - bowl.bed_z_mm)
        throw_mm = _THROW_IN_RADII * fullness**2 * bowl.radius_mm
        self._distance_mm = max(math.hypot(*offset) - throw_mm, 0.0)  # for which the bowl is carried

    def within(self, stones: Iterable[Stone]) -> list[Stone]:
        """Return those of the stones that are in the bowl, or heaped on its mouth, as it is held now."""
        bowl = self._bowl
        (x, y, z), (qx, qy, qz, qw) = self.pose
        # This takes a stone to where it would be if the bowl stood in its place.
        back_home = Pose(bowl.base_mm, (-qx, -qy, -qz, qw)).carrying(Pose((-x, -y, -z)))
        heap_top_mm = bowl.lip_z_mm + bowl.radius_mm / 2 * max(self.pose.axis[2], 0.0)
        places = ((stone, back_home.carrying(stone.pose).position_mm) for stone in stones)
        return [stone for stone, at in places if at[2] < heap_top_mm and bowl.holds(at)]

    def frames(self) -> Iterator[None]:
        """Pour the bowl. The caller advances the world by FRAME_S at each yield."""
        carried_z_mm = self._highest_in_the_way_mm() + _CLEARANCE_MM
        tipped_z_mm = carried_z_mm + _PILE_IN_RADII * self._bowl.radius_mm
        yield from self._carry_and_tip(carried_z_mm, tipped_z_mm)
        yield from self._shake(tipped_z_mm)
        yield from self._carry_back(tipped_z_mm)
        yield from self._clear_its_place()
        yield from self._set_down(tipped_z_mm)

    def _carry_and_tip(self, carried_z_mm: float, tipped_z_mm: float) -> Iterator[None]:
        floor_mm = self._bowl.base_mm[2]
        lift_s = _careful_s(carried_z_mm - floor_mm)
        carry_s = _careful_s(self._distance_mm)
        sets_off_s = 0.7 * lift_s
        arrives_s = sets_off_s + carry_s

        # Each of these rises from 0 to 1.
        times_s = _frame_times_s(arrives_s + _TIP_S)
        lifted = _eased(times_s / lift_s)
        carried = _eased((times_s - sets_off_s) / carry_s)
        leant = _eased((times_s - arrives_s) / _LEAN_S + 0.4)
        tipped = _eased((times_s - arrives_s) / _TIP_S)
        yield from self._follow(
            self._distance_mm * carried,
            floor_mm + (carried_z_mm - floor_mm) * lifted + (tipped_z_mm - carried_z_mm) * tipped,
            _LEAN_RAD * leant + (_OVER_RAD - _LEAN_RAD) * tipped,
        )

    def _shake(self, z_mm: float) -> Iterator[None]:
        shake_mm = _SHAKE_MM * np.sin(np.pi * _frame_times_s(_SHAKE_S) / _SHAKE_S) ** 2
        for _ in range(_MOST_SHAKES):
            if self.within(self._world.stones.values()):
                yield from self._follow(self._distance_mm + shake_mm, z_mm + shake_mm, _OVER_RAD)

    def _carry_back(self, z_mm: float) -> Iterator[None]:
        duration_s = max(_RIGHTING_S, _careful_s(self._distance_mm)) + 0.2
        remaining = _eased(1 - _frame_times_s(duration_s) / duration_s)
        yield from self._follow(self._distance_mm * remaining, z_mm, _OVER_RAD * remaining)

    def _set_down(self, z_mm: float) -> Iterator[None]:
        floor_mm = self._bowl.base_mm[2]
        times_s = _frame_times_s(_careful_s(z_mm - floor_mm))
        remaining = _eased(1 - times_s / times_s[-1])
        yield from self._follow(0.0, floor_mm + (z_mm - floor_mm) * remaining, 0.0)

    def _follow(
        self, distance_mm: _Array | float, lowest_z_mm: _Array | float, tilt_rad: _Array | float
    ) -> Iterator[None]:
        """Move the bowl through frames, and yield at each.

        For each frame it is given how far the bowl is from its place, the height of its lowest point, and its
        tilt. The bowl turns about the middle of its belly.
        """
        distances, heights, tilts = np.broadcast_arrays(distance_mm, lowest_z_mm, tilt_rad)
        rho, z = self._bowl.outer_mm.T
        # How far the lowest point is below the foot's middle.
        depths = (np.outer(np.sin(tilts), rho) - np.outer(np.cos(tilts), z)).max(axis=1) + z[0]
        # The profile is a polygon, and the bowl would jolt at each of its corners.
        window = np.hanning(25) / np.hanning(25).sum()
        depths = np.convolve(np.pad(depths, 12, "reflect", reflect_type="odd"), window, "valid")

        distances = distances - self._bowl.geometry.outer.centre_mm[1] * np.sin(tilts)
        places = self._bowl.base_mm[:2] + np.outer(distances, self._ahead)
        turns = [orientation(tilt, self._direction_rad) for tilt in tilts.tolist()]
        path = np.column_stack([places, heights + depths, turns])
        self._world.move_solid(self._name, path)
        for x, y, height, qx, qy, qz, qw in path.tolist():
            self.pose = Pose((x, y, height), (qx, qy, qz, qw))
            yield

    def _highest_in_the_way_mm(self) -> float:
        """Return the top of the highest solid or loose stone that the bowl will pass over."""
        start = self._bowl.base_mm[:2]
        end_x, end_y = (start + self._ahead * self._distance_mm).tolist()
        margin_mm = _PASSING_IN_RADII * self._bowl.radius_mm
        tops_mm = [highest_solid_mm(self._other_solids, [start, (end_x, end_y)], margin_mm)]

        stones = list(self._world.stones.values())
        in_bowl = {stone.id for stone in self.within(stones)}
        for stone in stones:
            if stone.id in in_bowl or self._world.state(stone.id).held:
                continue
            x, y, z = stone.pose.position_mm
            offset = np.subtract((x, y), start)
            nearest_on_path = self._ahead * np.clip(offset @ self._ahead, 0, self._distance_mm)
            if math.dist(offset, nearest_on_path) < margin_mm + stone.kind.shape.width_mm / 2:
                tops_mm.append(z + stone.reach_mm(upwards=True))
        return max(tops_mm)

    def _clear_its_place(self) -> Iterator[None]:
        """Push aside any stones that have rolled to where the bowl is to stand."""
        world = self._world
        bowl = self._bowl
        shares = _eased(_frame_times_s(_PUSH_S) / _PUSH_S)[:, None]
        for _ in range(_MOST_PUSHES):
            strays = [
                stone
                for stone in world.stones.values()
                if bowl.from_axis_mm(stone.pose.position_mm) < bowl.radius_mm
                and stone.pose.position_mm[2] < self.pose.position_mm[2]
                and not world.state(stone.id).held
            ]
            if not strays:
                return
            for stone in strays:
                x, y, _ = stone.pose.position_mm
                outwards_rad = math.atan2(y - bowl.base_mm[1], x - bowl.base_mm[0])
                out_mm = bowl.radius_mm + stone.kind.shape.width_mm / 2 - bowl.from_axis_mm((x, y, 0))
                push = out_mm * np.array([math.cos(outwards_rad), math.sin(outwards_rad), 0, 0, 0, 0, 0])
                world.hold(stone.id, np.concatenate(stone.pose) + shares * push, collides=True)
            yield from (None for _ in shares)
            for stone in strays:
                world.release(stone.id)


def _frame_times_s(duration_s: float) -> _Array:
    """Return the time at the end of each frame that it takes to cover a duration."""
    return FRAME_S * np.arange(1, math.ceil(duration_s / FRAME_S - 1e-9) + 1, dtype=np.float64)


def _careful_s(distance_mm: float) -> float:
    """Return how long a careful hand takes over a distance. The peak acceleration of `ease` is 10/√3."""
    return max(math.sqrt(10 / math.sqrt(3) * distance_mm / CAREFUL_MM_S2), 0.4)
