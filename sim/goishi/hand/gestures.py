"""The gestures with which a stone is played. Each ends at the moment when the stone is to be let go."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import Pose
from goishi.equipment.stones import Stone
from goishi.hand.hand import Script
from goishi.hand.spacing import Disc
from goishi.hand.style import Gesture
from goishi.hand.table_hand import TableHand
from goishi.physics.release import Release

_SET_GAP_MM = 0.3
# A livelier stone is dropped from lower, or its bounces would carry it off its aim.
_DROP_RESTITUTIONS = (0.55, 0.7)
_DROP_GAPS_MM = (8.0, 4.0)
_ROCKING_CLEARANCE_MM = 0.08
_ROCKING_SHARE = 0.75  # of the room that a stone has; the rest is for the swing that its little fall adds
_SLIDE_LENGTHS_MM = (30.0, 15.0, 6.0)  # the longest for which there is room is taken
_SLIDE_CLEARANCE_MM = 0.45
_SLIDE_EDGE_MARGIN_MM = 3.0
_SNAP_HEIGHT_MM = 14.0
_SPIN_RAD_S = 40.0
_SLAM_HEIGHT_MM = 110.0
_SLAM_OVERLAP_MM = (2.5, 5.0)

_Array = NDArray[np.float64]


@dataclass(frozen=True)
class Delivery:
    """One stone in the hand, and the place that it is meant for."""

    hand: TableHand
    stone: Stone
    aim: Disc
    others: _Array  # (n, 3): the discs of the stones on the board

    def script(self, gesture: Gesture) -> Script:
        """Return the script that takes the stone from where it is held to the moment when it is let go."""
        scripts: dict[Gesture, Callable[[], Script]] = {
            Gesture.SET: self._set,
            Gesture.DROP: self._drop,
            Gesture.SLIDE: self._slide,
            Gesture.SNAP: self._snap,
            Gesture.SPIN: self._spin,
            Gesture.SLAM: self._slam,
        }
        return scripts[gesture]()

    def _set(self) -> Script:
        yield from self._carry_to(self._release_pose(tilts_deg=(7.0, 11.0), gap_mm=_SET_GAP_MM))

    def _drop(self) -> Script:
        gap_mm = float(np.interp(self.stone.kind.material.restitution, _DROP_RESTITUTIONS, _DROP_GAPS_MM))
        yield from self._carry_to(self._release_pose(tilts_deg=(2.0, 5.0), gap_mm=gap_mm))

    def _slide(self) -> Script:
        """Put the stone down nearby and slide it in. If no direction is open, just put it down."""
        end = self._release_pose(tilts_deg=(3.0, 5.0), gap_mm=0.0)
        offset_x, offset_y = self._slide_offset_mm()
        x, y, z = end.position_mm
        yield from self._carry_to(end.moved_to((x + offset_x, y + offset_y, z)))
        yield from self.hand.slide(self.stone.id, end, duration_s=0.3)

    def _snap(self) -> Script:
        end = self._release_pose(tilts_deg=(0.0, 0.0), gap_mm=0.0)
        yield from self._carry_to(end.raised(_SNAP_HEIGHT_MM))
        yield from self.hand.throw(self.stone.id, end.position_mm, short_mm=0.2)
        yield from self.hand.press(self.stone.id, end, duration_s=0.15)

    def _spin(self) -> Script:
        yield from self._carry_to(self._release_pose(tilts_deg=(2.0, 4.0), gap_mm=_SET_GAP_MM))
        yield from self.hand.twist(self.stone.id, _SPIN_RAD_S * self.hand.random.choice([-1, 1]))

    def _slam(self) -> Script:
        """Throw the stone down, on to the shoulder of a neighbour if it has one."""
        random = self.hand.random
        shape = self.stone.kind.shape
        x, y = self._slam_target_mm()
        release = Release(random.uniform(5, 20), random.uniform(0, 360))
        end = release.pose(shape, x, y, random.uniform(0, 2 * math.pi))
        offset_x, offset_y = random.normal(0, 0.15 * _SLAM_HEIGHT_MM, 2).tolist()
        yield from self._carry_to(end.moved_to((x + offset_x, y + offset_y, _SLAM_HEIGHT_MM)))
        yield from self.hand.throw(self.stone.id, end.position_mm, short_mm=1.3 * shape.height_mm)

    def _carry_to(self, end: Pose) -> Script:
        return self.hand.carry_over(self.stone.id, end)

    def _slam_target_mm(self) -> tuple[float, float]:
        """Return a place that overlaps one of the stone's close neighbours, or its aim if it has none."""
        offsets_mm = self.others[:, :2] - self.aim.place_mm
        distances_mm = np.hypot(*offsets_mm.T)
        gaps_mm = distances_mm - self.others[:, 2] - self.aim.radius_mm
        close = np.flatnonzero(gaps_mm < self.aim.radius_mm / 2)
        if not len(close):
            return self.aim.place_mm
        neighbour = self.hand.random.choice(close)
        direction = offsets_mm[neighbour] / distances_mm[neighbour]
        shift_mm = gaps_mm[neighbour] + self.hand.random.uniform(*_SLAM_OVERLAP_MM)
        x, y = (self.aim.place_mm + direction * shift_mm).tolist()
        return x, y

    def _release_pose(self, tilts_deg: tuple[float, float], gap_mm: float) -> Pose:
        """Return a pose, so far above the board, from which the stone rolls level at its aim.

        The tilt is drawn between the two limits, and reduced if the stone has no room to rock that far.
        Rolling through a small angle θ moves the centre by θ times its height.
        """
        random = self.hand.random
        shape = self.stone.kind.shape
        wanted_rad = math.radians(random.uniform(*tilts_deg))
        directions_rad = random.uniform(0, 2 * math.pi) + random.permutation(24) * math.pi / 24
        headings = np.column_stack([np.sin(directions_rad), np.cos(directions_rad)])
        room_ahead_mm = self._room_mm(headings, _ROCKING_CLEARANCE_MM)
        room_behind_mm = self._room_mm(-headings, _ROCKING_CLEARANCE_MM)
        room_mm = _ROCKING_SHARE * np.minimum(room_ahead_mm, room_behind_mm)
        most_rad = min(wanted_rad, shape.bevel_tilt_rad / 2)
        tilts_rad = np.minimum(room_mm / shape.standing_height_mm(wanted_rad), most_rad)

        best = int(tilts_rad.argmax())
        tilt_rad = float(tilts_rad[best])
        roll_mm = tilt_rad * shape.standing_height_mm(tilt_rad / 2)
        x, y = (self.aim.place_mm + headings[best] * roll_mm).tolist()
        release = Release(math.degrees(tilt_rad), math.degrees(directions_rad[best]), gap_mm)
        return release.pose(shape, x, y, random.uniform(0, 2 * math.pi))

    def _room_mm(self, headings: _Array, clearance_mm: float) -> _Array:
        """Return how far the stone can move from its aim along each heading, and keep clear of the others."""
        offsets = self.others[:, :2] - self.aim.place_mm
        along = headings @ offsets.T
        # The stone's centre must stay outside a circle round each other stone. It meets that circle after
        # the distance s for which s² − 2·s·along + beyond = 0.
        beyond = (offsets**2).sum(axis=1) - (self.others[:, 2] + self.aim.radius_mm + clearance_mm) ** 2
        meets = (along > 0) & (along**2 > beyond)
        distances = np.where(meets, along - np.sqrt(np.abs(along**2 - beyond)), np.inf)
        return np.asarray(distances.min(axis=1, initial=np.inf).clip(0))

    def _slide_offset_mm(self) -> tuple[float, float]:
        """Return the offset from the aim to a place on the board from which the stone can slide to it."""
        angles_rad = self.hand.random.permutation(16) * math.pi / 8
        headings = np.column_stack([np.cos(angles_rad), np.sin(angles_rad)])
        room_mm = self._room_mm(headings, _SLIDE_CLEARANCE_MM)
        limits_mm = np.subtract(self.hand.equipment.goban.half_outline_mm, _SLIDE_EDGE_MARGIN_MM)
        for length_mm in _SLIDE_LENGTHS_MM:
            on_board = (np.abs(self.aim.place_mm + headings * length_mm) < limits_mm).all(axis=1)
            open_headings = headings[(room_mm > length_mm) & on_board]
            if len(open_headings):
                x, y = (open_headings[0] * length_mm).tolist()
                return x, y
        return 0.0, 0.0
