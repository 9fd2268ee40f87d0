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
HEADROOM_MM = 24.0  # between a carried stone's centre and the highest thing that it passes over

_PEAK_MM_S2 = 1.8 * GRAVITY_MM_S2  # the peak acceleration of an unhurried hand
_SHORTEST_REACH_S = 0.06
_HOP_MM = 16.0  # an arch rises this far above its higher end, to leave room there for the next stone
_CAREFUL = 1.4  # how much longer the hand takes to come down among other things, or with several stones
_CAREFUL_IN_A_PILE = 2.5  # and in a narrow path, whose bends a lagging stone would otherwise cut
_CATCH_UP_FRAMES = round(3 * GRIP_LAG_S / FRAME_S)  # the hand waits this long at a corner, for the stone
_TURNING_ARM_MM = 11.0  # a turn takes as long as the path of a point this far from the centre
_GATHERING_SHARES = (0.1, 0.85)  # a handful draws together between these shares of its level distance
_TWIST_S = 0.12
_CHASE_RAD_S = 22.0  # the natural frequency of the spring with which a dragged stone follows the pointer

_Array = NDArray[np.float64]


def still(pose: Pose) -> HandPath:
    """Return the path that keeps a stone at one pose."""
    return np.array([[*pose.position_mm, *pose.quaternion]])


def straight(start: Pose, end: Pose, duration_s: float | None = None) -> HandPath:
    """Return a straight path from rest to rest. By default it takes as long as an unhurried hand would."""
    times_s = _frame_times_s(duration_s or _reach_s(math.dist(start.position_mm, end.position_mm)))
    return _between(start, end, _eased(times_s / times_s[-1]))


def accelerating(start: Pose, end: Pose, duration_s: float) -> HandPath:
    """Return a straight path from rest, with a constant acceleration right up to its end."""
    return _between(start, end, (_frame_times_s(duration_s) / duration_s) ** 2)


def through(poses: Sequence[Pose], slowness: float = 1.0, most_s: float = math.inf) -> HandPath:
    """Return one movement through several poses, from rest to rest, and a pause for the stone to catch up.

    The movement takes `slowness` times as long as an unhurried hand would, but the whole takes at most
    `most_s`. For a single pose the path is empty.
    """
    rows = np.vstack([still(pose) for pose in poses])
    if len(rows) == 1:
        return rows[:0]
    half_turn_cosines = (rows[1:, 3:] * rows[:-1, 3:]).sum(axis=1)
    turns_rad = 2 * np.arccos(np.minimum(abs(half_turn_cosines), 1))
    shifts_mm = np.linalg.norm(np.diff(rows[:, :3], axis=0), axis=1)
    travelled_mm = np.cumsum([0, *shifts_mm + _TURNING_ARM_MM * turns_rad])
    times_s = _frame_times_s(min(slowness * _reach_s(travelled_mm[-1]), most_s - _CATCH_UP_FRAMES * FRAME_S))
    movement = interpolated(travelled_mm[-1] * _eased(times_s / times_s[-1]), travelled_mm, rows)
    return np.vstack([movement, movement[-1:].repeat(_CATCH_UP_FRAMES, axis=0)])


def through_pile(poses: Sequence[Pose], most_s: float = math.inf) -> HandPath:
    """Return the slow movement through the poses of a `path_out`, in whichever order they are given."""
    return through(poses, _CAREFUL_IN_A_PILE, most_s)


def arch(start: Pose, end: Pose, above_mm: float, detour_mm: float = 0.0) -> HandPath:
    """Return a path that goes up until it is well clear of the height `above_mm`, then across, and down.

    The three movements overlap in time, which rounds the corners, but only above that height.
    `detour_mm` makes the arch so much higher.
    """
    start_z = start.position_mm[2]
    end_z = end.position_mm[2]
    across_mm = math.dist(start.position_mm[:2], end.position_mm[:2])
    top_mm = max(above_mm + HEADROOM_MM, max(start_z, end_z) + min(_HOP_MM, across_mm / 2)) + detour_mm
    rise_mm = top_mm - start_z
    fall_mm = top_mm - end_z
    free_mm = top_mm - above_mm - HEADROOM_MM / 2  # this near to the top, the stone may also move across

    rise_s = _reach_s(rise_mm)
    cross_s = _reach_s(across_mm)
    fall_s = _reach_s(fall_mm) * (_CAREFUL if end_z < above_mm else 1.0)
    cross_starts_s = (1 - _share_of_time(free_mm, rise_mm)) * rise_s
    rounding_s = min(0.35, _share_of_time(free_mm, fall_mm)) * fall_s
    fall_starts_s = max(cross_starts_s + cross_s - rounding_s, rise_s)

    times_s = _frame_times_s(fall_starts_s + fall_s)
    starts_s = np.array([[0], [cross_starts_s], [fall_starts_s]])
    durations_s = np.array([[rise_s], [cross_s], [fall_s]])
    risen, crossed, fallen = _eased((times_s - starts_s) / durations_s)
    path = _between(start, end, crossed)
    path[:, 2] = start_z + rise_mm * risen - fall_mm * fallen
    return path


def handful_arch(starts: _Array, ends: _Array, lifts_mm: _Array, above_mm: float) -> list[HandPath]:
    """Return a path for each of several stones that share one arch, between their (n, 7) poses.

    There are three stages. Each stone rises to its own height in the hand, which is its lift. Then all draw
    together, level. Last they sink to the heights at which they end.
    """
    first = _foot_of(starts)
    last = _foot_of(ends)
    middle = arch(Pose(first), Pose(last), above_mm)[:, :3]
    before = starts - (*first, 0, 0, 0, 0)  # the poses relative to the hand
    after = ends - (*last, 0, 0, 0, 0)
    crossed = np.hypot(*(middle - first).T[:2]) / math.dist(first[:2], last[:2])
    stage_frames = np.array([0, *np.searchsorted(crossed, _GATHERING_SHARES), len(middle) - 1])

    # Stones from all over the board need longer to draw together than the arch would give them.
    needed_s = _reach_s(float(np.hypot(*(after - before).T[:2]).max()))
    given_s = FRAME_S * (stage_frames[2] - stage_frames[1])
    slowness = max(_CAREFUL, needed_s / given_s) if len(starts) > 1 else 1
    frames = np.linspace(0, len(middle) - 1, round(len(middle) * slowness))
    middle = np.column_stack([np.interp(frames, np.arange(len(middle)), column) for column in middle.T])
    lifted, gathered, sunk = _eased((frames - stage_frames[:-1, None]) / np.diff(stage_frames)[:, None])

    # A quaternion and its negative are the same turn. The one nearer to the start is the shorter way round.
    after[:, 3:] *= np.copysign(1, (before[:, 3:] * after[:, 3:]).sum(axis=1, keepdims=True))
    paths = before[:, None] + gathered[:, None] * (after - before)[:, None]
    heights_mm = np.column_stack([before[:, 2], lifts_mm, after[:, 2]])
    paths[..., 2] = heights_mm @ (1 - lifted, lifted - sunk, sunk)
    paths[..., :3] += middle
    paths[..., 3:] /= np.linalg.norm(paths[..., 3:], axis=2, keepdims=True)
    return list(paths)


class Route(NamedTuple):
    """An arch over everything that is up to `above_mm` high, out of one pile and into another if need be."""

    start: Pose
    end: Pose
    above_mm: float
    out_of_start: Sequence[Pose] = ()  # the poses of the `path_out` from the start
    out_of_end: Sequence[Pose] = ()  # and from the end, which the stone follows backwards
    from_below: bool = False  # the end is high, and the stone crosses at the usual height and then rises

    def path(self, detour_mm: float) -> HandPath:
        """Return the path whose arch is this much higher than it need be."""
        leaving = self.out_of_start or [self.start]
        arriving = self.out_of_end[::-1] or [self.end]
        if self.from_below:
            x, y, _ = self.end.position_mm
            below = self.end.moved_to((x, y, self.above_mm + HEADROOM_MM / 2))
            legs = [arch(leaving[-1], below, self.above_mm, detour_mm), straight(below, self.end)]
        else:
            legs = [arch(leaving[-1], arriving[0], self.above_mm, detour_mm), through_pile(arriving)]
        return np.concatenate([through_pile(leaving), *legs])


def twist(pose: Pose, spin_rad_s: float) -> HandPath:
    """Return a turn about the vertical, in one place, that accelerates up to this spin."""
    yaws_rad = (spin_rad_s * _frame_times_s(_TWIST_S) ** 2 / (2 * _TWIST_S)).tolist()
    turns = (compose(orientation(0, 0, yaw_rad), pose.quaternion) for yaw_rad in yaws_rad)
    return np.array([[*pose.position_mm, *turn] for turn in turns])


def chase(start: Pose, velocity_mm_s: Vector, goal_mm: Place, z_mm: float) -> HandPath:
    """Return a level stone's path from a moving start to a goal at the height `z_mm`.

    It moves like a critically damped spring that is no stronger than the hand.
    """
    velocity = np.array(velocity_mm_s)
    goal = np.array([*goal_mm, z_mm])
    position = start.position_mm + (GRIP_LAG_S - FRAME_S) * velocity  # the hand is ahead of its stone
    poses: list[list[float]] = []
    while not poses or math.dist(position, goal) + math.hypot(*velocity) / _CHASE_RAD_S > 0.01:
        pull = _CHASE_RAD_S**2 * (goal - position) - 2 * _CHASE_RAD_S * velocity
        share = min(1.0, _PEAK_MM_S2 / (math.hypot(*pull) + 1e-9))
        velocity = velocity + pull * (FRAME_S * share)
        position = position + velocity * FRAME_S
        poses.append([*position.tolist(), *start.level_quaternion])
    return np.array(poses)


def _foot_of(poses: _Array) -> Vector:
    """Return the point that is at the middle of (n, 7) poses, and as low as the lowest."""
    x, y = poses[:, :2].mean(axis=0).tolist()
    return x, y, float(poses[:, 2].min())


def _frame_times_s(duration_s: float) -> _Array:
    """Return the time at the end of each frame, until a duration is over."""
    return FRAME_S * np.arange(1, math.ceil(duration_s / FRAME_S - 1e-9) + 1, dtype=np.float64)


def _eased(shares: _Array) -> _Array:
    """Return the shares of its distance that a reach has covered after these shares of its time.

    This is the minimum-jerk curve, which is how people reach. Its peak acceleration is 10/√3.
    """
    shares = np.clip(shares, 0, 1)
    return shares * shares * shares * (10 - 15 * shares + 6 * shares * shares)


_TIME_SHARES = np.linspace(0, 1, 21)
_DISTANCE_SHARES = _eased(_TIME_SHARES)


def _share_of_time(part_mm: float, whole_mm: float) -> float:
    """Return the share of its time in which a reach of `whole_mm` covers its first `part_mm`."""
    if part_mm >= whole_mm:
        return 1.0
    return float(np.interp(part_mm, whole_mm * _DISTANCE_SHARES, _TIME_SHARES))


def _between(start: Pose, end: Pose, shares: _Array) -> HandPath:
    """Return the poses that lie these shares of the way from one pose to another, by the shorter turn."""
    first = still(start)[0]
    last = still(end)[0]
    last[3:] *= math.copysign(1, first[3:] @ last[3:])
    path: HandPath = first + shares[:, None] * (last - first)
    path[:, 3:] /= np.linalg.norm(path[:, 3:], axis=1, keepdims=True)
    return path


def _reach_s(distance_mm: float) -> float:
    """Return how long an unhurried hand takes to move so far, from rest to rest."""
    return max(math.sqrt(10 / math.sqrt(3) * distance_mm / _PEAK_MM_S2), _SHORTEST_REACH_S)
