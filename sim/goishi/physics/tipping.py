"""A bowl is carried over a place, turned over, and put back. Its stones run out by themselves."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import FRAME_S
from goishi.core.pose import GRAVITY_MM_S2, Place, Pose, ease, orientation
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment, bowl_name
from goishi.equipment.stones import Stone
from goishi.physics.world import World

_CAREFUL_MM_S2 = 0.3 * GRAVITY_MM_S2  # any more would throw stones out of a full bowl
# The wall curves in at the lip, so the last stones leave only when the bowl is nearly upside down.
_LEAN_RAD, _OVER_RAD = math.radians(45), math.radians(172)
_LEAN_S, _TIP_S, _RIGHT_S = 0.8, 2.8, 1.0
_CLEARANCE_MM = 16.0
_PILE_IN_RADII = 0.55  # how far the bowl rises over its own pile
_THROW_IN_RADII = 0.55  # how far beyond its middle a full bowl piles its stones. The last few fall straight.
_SHAKES, _SHAKE_S, _SHAKE_MM = 8, 0.2, 14.0
_SWEEP_S, _SWEEPS = 0.3, 4

_Array = NDArray[np.float64]
_eased = np.vectorize(ease)


class Tipping:
    """One pour of one of a world's open bowls. `pose` is that of the middle of the bowl's foot."""

    def __init__(self, world: World, equipment: Equipment, bowl: Dish, place_mm: Place) -> None:
        self._world, self._equipment, self._bowl = world, equipment, bowl
        self._name = next(bowl_name(color) for color, each in equipment.bowls.items() if each == bowl)
        self.pose = Pose(bowl.base_mm)
        offset = np.subtract(place_mm, bowl.base_mm[:2])
        self._direction_rad = math.atan2(*offset)
        self._ahead = np.array([math.sin(self._direction_rad), math.cos(self._direction_rad)])
        depths_mm = [
            stone.pose.position_mm[2] - bowl.bed_z_mm for stone in self.within(world.stones.values())
        ]
        fullness = max(depths_mm, default=0.0) / (bowl.lip_z_mm - bowl.bed_z_mm)
        self._way_mm = max(math.hypot(*offset) - _THROW_IN_RADII * fullness**2 * bowl.radius_mm, 0.0)

    def within(self, stones: Iterable[Stone]) -> list[Stone]:
        """Those of the stones that are in the bowl, or heaped on its mouth, as it is held now."""
        (x, y, z), (qx, qy, qz, qw) = self.pose
        home = Pose(self._bowl.base_mm, (-qx, -qy, -qz, qw)).carrying(Pose((-x, -y, -z)))
        top_mm = self._bowl.lip_z_mm + self._bowl.radius_mm / 2 * max(self.pose.axis[2], 0.0)
        places = ((stone, home.carrying(stone.pose).position_mm) for stone in stones)
        return [stone for stone, at in places if at[2] < top_mm and self._bowl.holds(at)]

    def frames(self) -> Iterator[None]:
        """Pour the bowl. The caller advances the world by FRAME_S at each yield."""
        floor_mm, low_mm = self._bowl.base_mm[2], self._highest_in_the_way_mm() + _CLEARANCE_MM
        high_mm = low_mm + _PILE_IN_RADII * self._bowl.radius_mm
        lift_s, carry_s = _reach_s(low_mm - floor_mm), _reach_s(self._way_mm)
        arrives_s = 0.7 * lift_s + carry_s
        times_s = _times_s(arrives_s + _TIP_S)
        tipped = _eased((times_s - arrives_s) / _TIP_S)
        yield from self._follow(
            self._way_mm * _eased((times_s - 0.7 * lift_s) / carry_s),
            floor_mm + (low_mm - floor_mm) * _eased(times_s / lift_s) + (high_mm - low_mm) * tipped,
            _LEAN_RAD * _eased((times_s - arrives_s) / _LEAN_S + 0.4) + (_OVER_RAD - _LEAN_RAD) * tipped,
        )

        shake_mm = _SHAKE_MM * np.sin(np.pi * _times_s(_SHAKE_S) / _SHAKE_S) ** 2
        for _ in range(_SHAKES):
            if self.within(self._world.stones.values()):
                yield from self._follow(self._way_mm + shake_mm, high_mm + shake_mm, _OVER_RAD)

        times_s = _times_s(back_s := max(_RIGHT_S, carry_s) + 0.2)
        yield from self._follow(
            self._way_mm * _eased(1 - times_s / back_s), high_mm, _OVER_RAD * _eased(1 - times_s / back_s)
        )
        yield from self._clear_its_place()
        times_s = _times_s(_reach_s(high_mm - floor_mm))
        yield from self._follow(0.0, floor_mm + (high_mm - floor_mm) * _eased(1 - times_s / times_s[-1]), 0.0)

    def _follow(
        self, way_mm: _Array | float, lowest_mm: _Array | float, tilt_rad: _Array | float
    ) -> Iterator[None]:
        """Move the bowl so far along its way, with its lowest point so high, and turned about its belly."""
        ways, heights, tilts = np.broadcast_arrays(way_mm, lowest_mm, tilt_rad)
        rho, z = self._bowl.outer_mm.T
        depths = (np.outer(np.sin(tilts), rho) - np.outer(np.cos(tilts), z)).max(axis=1) + z[0]
        # The profile is a polygon, and the bowl would jolt at each of its corners.
        window = np.hanning(25) / np.hanning(25).sum()
        smooth = np.convolve(np.pad(depths, 12, "reflect", reflect_type="odd"), window, "valid")
        ways = ways - self._bowl.geometry.outer.centre_mm[1] * np.sin(tilts)
        turns = [orientation(tilt, self._direction_rad) for tilt in tilts.tolist()]
        path = np.column_stack(
            [self._bowl.base_mm[:2] + np.outer(ways, self._ahead), heights + smooth, turns]
        )
        self._world.move_solid(self._name, path)
        for x, y, height, qx, qy, qz, qw in path.tolist():
            self.pose = Pose((x, y, height), (qx, qy, qz, qw))
            yield

    def _highest_in_the_way_mm(self) -> float:
        """The top of the board, or of any dish or stone that the bowl will pass over."""
        bowl, stones = self._bowl, list(self._world.stones.values())
        own = {stone.id for stone in self.within(stones)}
        things = [(d.base_mm, d.radius_mm, d.lip_z_mm) for d in self._equipment.dishes if d != bowl]
        for stone in stones:
            if stone.id not in own and not self._world.state(stone.id).held:
                at, radius_mm = stone.pose.position_mm, stone.kind.shape.width_mm / 2
                things.append((at, radius_mm, at[2] + stone.reach_mm(upwards=True)))
        tops_mm = [0.0]
        for at, radius_mm, top_mm in things:
            offset = np.subtract(at[:2], bowl.base_mm[:2])
            nearest = self._ahead * np.clip(offset @ self._ahead, 0, self._way_mm)
            if math.dist(offset, nearest) < 1.2 * bowl.radius_mm + radius_mm:
                tops_mm.append(top_mm)
        return max(tops_mm)

    def _clear_its_place(self) -> Iterator[None]:
        """Push aside any stones that have rolled to where the bowl stands."""
        world, bowl = self._world, self._bowl
        shares = _eased(_times_s(_SWEEP_S) / _SWEEP_S)[:, None]
        for _ in range(_SWEEPS):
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
                (x, y, _), _ = stone.pose
                around = math.atan2(y - bowl.base_mm[1], x - bowl.base_mm[0])
                out_mm = bowl.radius_mm + stone.kind.shape.width_mm / 2 - bowl.from_axis_mm((x, y, 0))
                push = out_mm * np.array([math.cos(around), math.sin(around), 0, 0, 0, 0, 0])
                world.hold(stone.id, np.concatenate(stone.pose) + shares * push, collides=True)
            yield from (None for _ in shares)
            for stone in strays:
                world.release(stone.id)


def _times_s(duration_s: float) -> _Array:
    return FRAME_S * np.arange(1, math.ceil(duration_s / FRAME_S - 1e-9) + 1, dtype=np.float64)


def _reach_s(distance_mm: float) -> float:
    """How long a careful hand takes. The peak acceleration of `ease` is 10/√3."""
    return max(math.sqrt(10 / math.sqrt(3) * distance_mm / _CAREFUL_MM_S2), 0.4)
