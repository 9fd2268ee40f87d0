"""The side of a hand, which comes down on the table, pushes stones along, and is lifted again.

The solver takes a solid wherever it is sent, with any force. So this hand keeps clear of the other solids by
itself, slows down as it nears one, and gives way where stones jam.
"""

import cmath
import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import FRAME_S
from goishi.core.pose import GRAVITY_MM_S2, Place, Pose, orientation
from goishi.equipment.equipment import Equipment
from goishi.equipment.footprints import Footprints, Places, nearest_offset_mm
from goishi.equipment.gaps import bounding_radius_mm, poses_of
from goishi.equipment.scene import Solid
from goishi.equipment.side_of_hand import (
    HALF_THICKNESS_MM,
    OUTLINE_MM,
    PART_NAMES,
    PARTS,
    SUNK_MM,
    heading,
    sweeping_level_mm,
)
from goishi.physics.steering import Course, move_for_a_frame
from goishi.physics.world import World

USUAL_SWEEP_MM_S = 400.0
MAX_SWEEP_MM_S = 1000.0

_ACCELERATION_MM_S2 = 0.6 * GRAVITY_MM_S2
_RAISED_MM = 70.0  # the hand appears this high, and is gone once it is back there
_RISING_MM_S = 900.0
_RISING_MM_S2 = 2 * GRAVITY_MM_S2
_DOWN_MM = 2.0  # it sets off once it is this near to the table,
_THERE_MM = 0.5  # and may leave once it is this near to its goal
_BACKING_MM = 8.0  # it draws back as it rises, so as not to take stones up with it
_TURNING_MM = 50.0  # it turns to face the way that it goes, over about this distance
_CLEARANCE_MM = 2.0
_RELUCTANCE = 3.0  # if its place is taken, it would rather land this much further back than ahead or aside

# The hand closes on a solid no faster than would cover the gap in this time.
_APPROACH_S = 0.25
# An estimate of a firm push: 15 N. A whole set on the board takes about half of that.
_STRENGTH_G_MM_S2 = 15e6
_YIELDING_MM_S = 20.0
# It stops trying to reach a goal once it has crept for so long, at under this share of its speed, or once it
# has had to give way for so long in all.
_CREEPING_S = 0.4
_CREEPING_SHARE = 0.01
_YIELDING_S = 0.2


class Sweep:
    """One stroke. It holds only values, so that a shallow copy can go on in another world.

    Call `appear` once, and then `step` before each frame until it `is_gone`.
    """

    def __init__(self, equipment: Equipment, start_mm: Place, end_mm: Place, speed_mm_s: float) -> None:
        self.is_ending = False  # whether the hand is to be lifted at its goal
        self._level_mm = sweeping_level_mm(equipment, start_mm, end_mm)
        self._speed_mm_s = speed_mm_s
        self._facing = heading(start_mm, end_mm)  # the direction of its palm
        self._across = Course(complex(*start_mm), 0j)
        self._up = Course(_RAISED_MM, 0.0)  # from its level
        self._spin_rad_s = 0.0
        self._is_down = False
        self._is_leaving = False
        self._footprints = Footprints((), self._level_mm)
        self._goal_mm = complex(*end_mm)
        self._nearest_mm = math.inf  # that it has yet been to this goal
        self._stalled_s = 0.0  # since it last got nearer
        self._yielded_s = 0.0

    @property
    def pose(self) -> Pose:
        """The hand's pose at the end of the last step."""
        place = self._across.position_mm
        turn = orientation(0, 0, cmath.phase(self._facing / 1j))
        return Pose((place.real, place.imag, self._level_mm + self._up.position_mm), turn)

    @property
    def is_gone(self) -> bool:
        return self._is_leaving and self._up.position_mm > _RAISED_MM

    @property
    def is_idle(self) -> bool:
        """Whether the hand waits for a new goal, since it is at the last or can get no nearer."""
        return self._has_given_up and not self.is_ending

    def head_for(self, goal_mm: Place) -> None:
        """Send the hand straight to a place, in place of any earlier goal."""
        self._aim_at(complex(*goal_mm))

    def stop(self, world: World) -> None:
        """Keep the hand where it is until the next step."""
        self._across = self._across.at(0j)
        self._up = self._up.at(0.0)
        self._spin_rad_s = 0.0
        self._move_parts(world, self.pose)

    def appear(self, world: World, solids: Iterable[Solid]) -> None:
        """Choose where the hand comes down: at its start or, if anything lies there, just behind that."""
        self._footprints = Footprints(solids, self._level_mm)
        stones = list(world.stones.values())
        x, y, z = poses_of(stones)[:, :3].T
        radii_mm = np.array([bounding_radius_mm(stone.kind.shape) for stone in stones])
        is_in_reach = z + radii_mm > self._level_mm - SUNK_MM
        centres = (x + 1j * y)[is_in_reach]
        room_mm = HALF_THICKNESS_MM + _CLEARANCE_MM

        def landing(offsets: Places) -> Places:
            behind = np.minimum(offsets.real, 0)
            return self._across.position_mm + self._facing * (behind + (offsets - behind) / _RELUCTANCE)

        def is_free(offsets: Places) -> NDArray[np.bool_]:
            outlines = landing(offsets)[:, None] + self._outline_mm
            free: NDArray[np.bool_] = self._footprints.least_gaps_mm(outlines).min(axis=1) > room_mm
            for column in outlines.T:
                gaps_mm = np.abs(column[free, None] - centres) - radii_mm[is_in_reach]
                free[free] = gaps_mm.min(axis=1, initial=math.inf) > room_mm
            return free

        self._across = Course(complex(landing(np.array(nearest_offset_mm(is_free)))), 0j)

    def step(self, world: World) -> None:
        """Move the hand for the coming frame."""
        before = self.pose
        distance_mm = abs(self._goal_mm - self._across.position_mm)
        self._stalled_s += FRAME_S
        if distance_mm < self._nearest_mm - _CREEPING_SHARE * self._speed_mm_s * _CREEPING_S:
            self._nearest_mm = distance_mm
            self._stalled_s = 0.0
        self._is_down |= self._up.position_mm < _DOWN_MM
        is_through = (self._is_down and distance_mm < _THERE_MM) or self._has_given_up
        if self.is_ending and is_through and not self._is_leaving:
            self._is_leaving = True
            self._aim_at(self._across.position_mm - _BACKING_MM * self._facing)

        x, y, z = world.force_on_g_mm_s2(PART_NAMES).tolist()
        force = math.hypot(x, y, z)
        if force > _STRENGTH_G_MM_S2 and not self._is_leaving:
            self._yielded_s += FRAME_S
            self._move_across(_YIELDING_MM_S * complex(x, y) / force)
            self._up = self._up.at(_YIELDING_MM_S * max(z, 0.0) / force)
        else:
            self._steer()
        self._move_parts(world, before)

    def wind_back(self, by_s: float) -> None:
        """Take back so much of the last step, for a world that has stopped within its frame."""
        self._across = self._across.earlier(by_s)
        self._up = self._up.earlier(by_s)
        self._facing *= cmath.rect(1.0, -self._spin_rad_s * by_s)

    @property
    def _has_given_up(self) -> bool:
        return self._stalled_s > _CREEPING_S or self._yielded_s > _YIELDING_S

    @property
    def _outline_mm(self) -> Places:
        """The places that cover the hand, from its origin."""
        return OUTLINE_MM * (self._facing / 1j)

    def _move_parts(self, world: World, before: Pose) -> None:
        after = self.pose
        for part in PARTS:
            move_for_a_frame(world, part.name, before.carrying(part.pose), after.carrying(part.pose))

    def _aim_at(self, goal_mm: complex) -> None:
        self._goal_mm = goal_mm
        self._nearest_mm = math.inf
        self._yielded_s = 0.0
        self._stalled_s = 0.0

    def _steer(self) -> None:
        height_mm = 2 * _RAISED_MM if self._is_leaving else 0.0
        self._up = self._up.towards(height_mm, _RISING_MM_S, _RISING_MM_S2)
        if self._is_down:
            self._move_across(
                self._across.velocity_towards(self._goal_mm, self._speed_mm_s, _ACCELERATION_MM_S2)
            )

    def _move_across(self, velocity_mm_s: complex) -> None:
        """Move and turn the hand for a frame. Of this velocity it keeps what does not run into a solid."""
        arms_mm = self._outline_mm
        gaps_mm, away = self._footprints.gaps_mm(self._across.position_mm + arms_mm)
        allowed_mm_s = np.maximum(gaps_mm - HALF_THICKNESS_MM - _CLEARANCE_MM, 1e-6) / _APPROACH_S
        towards = -away.conj()

        def times_too_fast(velocities_mm_s: complex | Places) -> float:
            return float(((towards * velocities_mm_s).real / allowed_mm_s).max(initial=1.0))

        excess_mm_s = (towards * velocity_mm_s).real - allowed_mm_s
        if excess_mm_s.max(initial=0.0) > 0:  # it slides along the solid that is most in its way
            velocity_mm_s += complex(away.flat[excess_mm_s.argmax()] * excess_mm_s.max())
        velocity_mm_s /= times_too_fast(velocity_mm_s)

        # Going backwards it pushes with its back, and does not turn about.
        relative = velocity_mm_s / self._facing
        spin_rad_s = relative.imag * math.copysign(1 / _TURNING_MM, relative.real)
        spin_rad_s /= times_too_fast(1j * spin_rad_s * arms_mm[:, None])
        self._across = self._across.at(velocity_mm_s)
        self._spin_rad_s = spin_rad_s
        self._facing *= cmath.rect(1.0, spin_rad_s * FRAME_S)
