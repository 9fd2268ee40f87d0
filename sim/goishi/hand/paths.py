"""The paths along which the hand moves a stone. Each has a pose for the end of every frame."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import FRAME_S
from goishi.core.pose import GRAVITY_MM_S2, Place, Pose, Vector, compose, interpolated, orientation
from goishi.physics.laws import GRIP_LAG_S
from goishi.physics.world import HandPath

THROW_MM_S2 = 4.5 * GRAVITY_MM_S2
HEADROOM_MM = 24.0

_BRISK_MM_S2 = 1.8 * GRAVITY_MM_S2  # the peak acceleration of an unhurried hand
_HOP_MM = 16.0  # a stone that starts or ends high up still leaves room there for the next
_LADEN = 1.4  # how much longer a hand takes with several stones, at least
_GATHERING = (0.1, 0.85)  # the shares of its way across between which a handful draws together
_TWIST_S = 0.12
_CHASE_RAD_S = 22.0

_Array = NDArray[np.float64]


def still(pose: Pose) -> HandPath:
    return np.array([[*pose.position_mm, *pose.quaternion]])


def straight(start: Pose, end: Pose, duration_s: float | None = None) -> HandPath:
    """A straight line, from rest to rest. By default it takes as long as an unhurried hand would."""
    times_s = _frames(duration_s or _reach_s(math.dist(start.position_mm, end.position_mm)))
    return _between(start, end, _eased(times_s / times_s[-1]))


def through(poses: Sequence[Pose], arm_mm: float, care: float = 1.0) -> HandPath:
    """One reach through several poses, from rest to rest, that takes `care` times as long as usual.

    A turn counts as the way that it takes a point at the end of the arm.
    """
    rows = np.vstack([still(pose) for pose in poses])
    cosines = (rows[1:, 3:] * rows[:-1, 3:]).sum(axis=1)
    turns_mm = arm_mm * 2 * np.arccos(np.minimum(abs(cosines), 1))
    marks_mm = np.cumsum([0, *np.linalg.norm(np.diff(rows[:, :3], axis=0), axis=1) + turns_mm])
    times_s = _frames(care * _reach_s(marks_mm[-1]))
    return interpolated(marks_mm[-1] * _eased(times_s / times_s[-1]), marks_mm, rows)


def accelerating(start: Pose, end: Pose, duration_s: float) -> HandPath:
    """A straight line from rest, still gathering speed at its end."""
    return _between(start, end, (_frames(duration_s) / duration_s) ** 2)


def arch(start: Pose, end: Pose, above_mm: float, detour_mm: float = 0.0) -> HandPath:
    """Up until well clear of a height, across, and down. The corners are rounded only above that height."""
    start_z, end_z = start.position_mm[2], end.position_mm[2]
    across_mm = math.dist(start.position_mm[:2], end.position_mm[:2])
    top_mm = max(above_mm + HEADROOM_MM, max(start_z, end_z) + min(_HOP_MM, across_mm / 2)) + detour_mm
    rise_mm, fall_mm, free_mm = top_mm - start_z, top_mm - end_z, top_mm - above_mm - HEADROOM_MM / 2
    care = 1.4 if end_z < above_mm else 1.0  # a hand comes down among other things more slowly
    rise_s, cross_s, fall_s = _reach_s(rise_mm), _reach_s(across_mm), care * _reach_s(fall_mm)
    cross_from_s = (1 - _time_to_cover(free_mm, rise_mm)) * rise_s
    rounding_s = min(0.35, _time_to_cover(free_mm, fall_mm)) * fall_s
    fall_from_s = max(cross_from_s + cross_s - rounding_s, rise_s)
    times_s = _frames(fall_from_s + fall_s)
    rise, cross, fall = _eased(
        (times_s - np.array([[0], [cross_from_s], [fall_from_s]])) / np.array([[rise_s], [cross_s], [fall_s]])
    )
    path = _between(start, end, cross)
    path[:, 2] = start_z + rise_mm * rise - fall_mm * fall
    return path


def gathered(starts: _Array, ends: _Array, lifts_mm: _Array, above_mm: float) -> list[HandPath]:
    """One arch for stones between (n, 7) poses. They rise by their own lifts, draw together, and sink."""
    first, last = (
        (*poses[:, :2].mean(axis=0).tolist(), float(poses[:, 2].min())) for poses in (starts, ends)
    )
    middle = arch(Pose((first[0], first[1], first[2])), Pose((last[0], last[1], last[2])), above_mm)[:, :3]
    across = np.hypot(*(middle - first).T[:2]) / math.dist(first[:2], last[:2])
    stages = np.array([0, *np.searchsorted(across, _GATHERING), len(middle) - 1])
    before, after = starts - (*first, 0, 0, 0, 0), ends - (*last, 0, 0, 0, 0)
    # Stones from all over the board need longer to draw together than the arch would give them.
    gathering_s = _reach_s(float(np.hypot(*(after - before).T[:2]).max()))
    slowing = max(_LADEN, gathering_s / (FRAME_S * (stages[2] - stages[1]))) if len(starts) > 1 else 1
    frames = np.linspace(0, len(middle) - 1, round(len(middle) * slowing))
    middle = np.column_stack([np.interp(frames, np.arange(len(middle)), column) for column in middle.T])
    lifted, drawn, sunk = _eased((frames - stages[:-1, None]) / np.diff(stages)[:, None])

    after[:, 3:] *= np.copysign(1, (before[:, 3:] * after[:, 3:]).sum(axis=1, keepdims=True))  # q is −q
    ways = before[:, None] + drawn[:, None] * (after - before)[:, None]
    ways[..., 2] = np.column_stack([before[:, 2], lifts_mm, after[:, 2]]) @ (1 - lifted, lifted - sunk, sunk)
    ways[..., :3] += middle
    ways[..., 3:] /= np.linalg.norm(ways[..., 3:], axis=2, keepdims=True)
    return list(ways)


class Route(NamedTuple):
    """An arch over everything that is up to `above_mm` high, and any straight moves before and after it."""

    start: Pose
    end: Pose
    above_mm: float
    way_out: Pose | None = None  # where the arch starts, for a stone that must first be drawn out of a pile
    way_in: Pose | None = None  # where it ends
    from_below: bool = False  # the end is high, and the stone crosses at the usual height and then rises

    def path(self, detour_mm: float) -> HandPath:
        """The path whose arch is this much higher than it need be."""
        first, last = self.way_out or self.start, self.way_in or self.end
        if self.from_below:
            last = last.raised(self.above_mm + HEADROOM_MM / 2 - last.position_mm[2])
        out = [straight(self.start, first)] if first != self.start else []
        back = [straight(last, self.end)] if last != self.end else []
        return np.concatenate([*out, arch(first, last, self.above_mm, detour_mm), *back])


def twist(pose: Pose, spin_rad_s: float) -> HandPath:
    """A turn about the vertical, in one place, that gathers speed up to this spin."""
    yaws = (spin_rad_s * _frames(_TWIST_S) ** 2 / (2 * _TWIST_S)).tolist()
    return np.array([[*pose.position_mm, *compose(orientation(0, 0, yaw), pose.quaternion)] for yaw in yaws])


def chase(start: Pose, velocity_mm_s: Vector, goal_mm: Place, z_mm: float) -> HandPath:
    """From a moving start to a goal, like a critically damped spring that is no stronger than the hand."""
    velocity, goal = np.array(velocity_mm_s), np.array([*goal_mm, z_mm])
    position = start.position_mm + (GRIP_LAG_S - FRAME_S) * velocity  # the hand is ahead of its stone
    poses: list[list[float]] = []
    while not poses or math.dist(position, goal) + math.hypot(*velocity) / _CHASE_RAD_S > 0.01:
        pull = _CHASE_RAD_S**2 * (goal - position) - 2 * _CHASE_RAD_S * velocity
        velocity = velocity + pull * (FRAME_S * min(1.0, _BRISK_MM_S2 / (math.hypot(*pull) + 1e-9)))
        position = position + velocity * FRAME_S
        poses.append([*position.tolist(), *start.level_quaternion])
    return np.array(poses)


def _frames(duration_s: float) -> _Array:
    return FRAME_S * np.arange(1, math.ceil(duration_s / FRAME_S - 1e-9) + 1, dtype=np.float64)


def _eased(shares: _Array) -> _Array:
    """The minimum-jerk curve from 0 to 1, which is how people reach. Its peak acceleration is 10/√3."""
    shares = np.clip(shares, 0, 1)
    return shares * shares * shares * (10 - 15 * shares + 6 * shares * shares)


_SHARES = np.linspace(0, 1, 21)
_EASED_SHARES = _eased(_SHARES)


def _time_to_cover(part_mm: float, whole_mm: float) -> float:
    """The share of its time in which a reach covers the first part of its way."""
    return float(np.interp(part_mm, whole_mm * _EASED_SHARES, _SHARES)) if part_mm < whole_mm else 1.0


def _between(start: Pose, end: Pose, shares: _Array) -> HandPath:
    """The poses that lie these shares of the way from one to the other, by the shorter turn."""
    (first,), (last,) = still(start), still(end)
    last[3:] *= math.copysign(1, first[3:] @ last[3:])
    path: HandPath = first + shares[:, None] * (last - first)
    path[:, 3:] /= np.linalg.norm(path[:, 3:], axis=1, keepdims=True)
    return path


def _reach_s(distance_mm: float) -> float:
    return max(math.sqrt(10 / math.sqrt(3) * distance_mm / _BRISK_MM_S2), 0.06)
