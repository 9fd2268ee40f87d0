"""What has just happened in a sandbox, kept so that it can be filmed.

A pile is chaotic, so simulating an action again would show something else. So every frame's poses are kept.
"""

import math
from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import FRAME_S, Impact
from goishi.core.color import Color
from goishi.core.pose import Pose, blend
from goishi.equipment.stones import Stone
from goishi.game.sandbox.bowls import SandboxBowls
from goishi.game.sandbox.clock import Clock
from goishi.game.sandbox.history import PackedStones
from goishi.physics.live import LiveWorld

KEPT_S = 30.0

_MOST_POSES = 2_500_000  # which take 80 MB. A whole set that never stops fills them in 28 s
_FRAMES_PER_SHOT = 250


class _Frame(NamedTuple):
    """The end of one frame."""

    moved: NDArray[np.int32]  # the indices, among its shot's stones, of those that have moved in it
    poses: NDArray[np.float32]  # (moved, 7)
    lifted_bowls: dict[Color, Pose]
    hand: Pose | None
    impacts: Sequence[Impact]  # timed from the frame's start


class _Shot(NamedTuple):
    """Frames in which no stone comes or goes, and all the stones as they are in the first."""

    stones: PackedStones
    frames: list[_Frame]


class Recorder:
    """Keeps about the last KEPT_S in which anything moved. Time in which all is at rest does not count."""

    def __init__(self) -> None:
        self._shots: deque[_Shot] = deque()
        self._frame_count = 0  # of all that were ever recorded
        self._first_kept = 0
        self._action_began = 0
        self._action_is_due = False
        self._pose_count = 0
        self._ids: list[int] | None = None  # of the present shot's stones, unless a new shot is due
        self._poses = np.empty((0, 7))

    @property
    def time_s(self) -> float:
        """How much time has been recorded in all."""
        return self._frame_count * FRAME_S

    def watch(self, bowls: SandboxBowls, live: LiveWorld, clock: Clock) -> None:
        """Record a sandbox's present world, in place of any before it."""
        self._ids = None
        live.on_frame = partial(self._add, bowls, clock)

    def note_action(self) -> None:
        """Count the next frame as the first of the last action."""
        self._action_is_due = True
        self._ids = None

    def replay(self, last_action_only: bool) -> "Replay":
        """Return all that is kept, or only what has happened since the last action began."""
        wanted = max(self._action_began if last_action_only else 0, self._first_kept)
        shots = []
        first = self._first_kept
        for stones, frames in self._shots:
            if first >= wanted:
                shots.append(_Shot(stones, list(frames)))
            first += len(frames)
        return Replay(shots, wanted * FRAME_S)

    def _add(self, bowls: SandboxBowls, clock: Clock, impacts: Sequence[Impact]) -> None:
        if self._action_is_due:
            self._action_is_due = False
            self._action_began = self._frame_count
        ids = list(bowls.world.stones)
        poses = bowls.world.poses()
        if ids != self._ids or len(self._shots[-1].frames) == _FRAMES_PER_SHOT:
            self._ids = ids
            self._poses = poses
            self._shots.append(_Shot(PackedStones(bowls.all_stones, {}), []))  # the world's come first
            self._forget_oldest()
        moved = np.flatnonzero((poses != self._poses).any(axis=1)).astype(np.int32)
        self._poses = poses
        frame = _Frame(moved, poses[moved].astype(np.float32), clock.lifted_bowls, clock.hand, impacts)
        self._shots[-1].frames.append(frame)
        self._frame_count += 1
        self._pose_count += len(moved)

    def _forget_oldest(self) -> None:
        while (self._frame_count - self._first_kept) * FRAME_S > KEPT_S or self._pose_count > _MOST_POSES:
            _, frames = self._shots.popleft()
            self._first_kept += len(frames)
            self._pose_count -= sum(len(frame.moved) for frame in frames)


class Replay:
    """Plays recorded frames once, by any steps of time. It can be pickled.

    `start_s` is the recorder's time at its start. Read `all_stones`, `lifted_bowls` and `hand` only if it
    has any frames.
    """

    def __init__(self, shots: Sequence[_Shot], start_s: float) -> None:
        self.start_s = start_s
        # Each frame, with the stones that take the place of all others as it ends, if any do.
        self._frames = [
            (frame, None if index else shot.stones)
            for shot in shots
            for index, frame in enumerate(shot.frames)
        ]
        self.duration_s = len(self._frames) * FRAME_S
        self.time_s = 0.0
        self._played = 0  # how many frames have ended
        self._stones: list[Stone] = []
        if self._frames:
            self._end_frame()

    @property
    def all_stones(self) -> list[Stone]:
        """Every stone in sight, with those in the bowls."""
        stones = list(self._stones)
        if self._share:
            for index, pose in _poses_in(self._frames[self._played][0]):
                stones[index] = stones[index]._replace(pose=blend(stones[index].pose, pose, self._share))
        return stones

    @property
    def lifted_bowls(self) -> dict[Color, Pose]:
        """The pose of the foot of any bowl that is not in its usual place."""
        before, after = (frame.lifted_bowls for frame in self._frames_around)
        return {color: blend(pose, after.get(color, pose), self._share) for color, pose in before.items()}

    @property
    def hand(self) -> Pose | None:
        """The pose of the hand that sweeps, while it is in sight."""
        before, after = (frame.hand for frame in self._frames_around)
        return before and blend(before, after or before, self._share)

    def advance(self, duration_s: float) -> list[Impact]:
        """Let time pass, and return the impacts, timed from the call."""
        start_s = self.time_s
        self.time_s += duration_s
        # The replay starts as its first frame ends, so frame n starts at (n − 1) frames.
        numbers = range(self._played, min(math.floor(self.time_s / FRAME_S) + 2, len(self._frames)))
        impacts = [
            impact.delayed((number - 1) * FRAME_S - start_s)
            for number in numbers
            for impact in self._frames[number][0].impacts
            if start_s <= impact.time_s + (number - 1) * FRAME_S < self.time_s
        ]
        while self._played < len(self._frames) and self._played * FRAME_S <= self.time_s + 1e-9:
            self._end_frame()
        return impacts

    @property
    def _share(self) -> float:
        """The share of the coming frame that is over. It is 0 if that has other stones, or none comes."""
        if self._played == len(self._frames) or self._frames[self._played][1]:
            return 0.0
        return max(self.time_s / FRAME_S - (self._played - 1), 0.0)

    @property
    def _frames_around(self) -> tuple[_Frame, _Frame]:
        return self._frames[self._played - 1][0], self._frames[min(self._played, len(self._frames) - 1)][0]

    def _end_frame(self) -> None:
        frame, stones = self._frames[self._played]
        self._played += 1
        if stones:
            self._stones = [stone for stone, _ in stones]
        for index, pose in _poses_in(frame):
            self._stones[index] = self._stones[index]._replace(pose=pose)


def _poses_in(frame: _Frame) -> list[tuple[int, Pose]]:
    rows = zip(frame.moved.tolist(), frame.poses.tolist(), strict=True)
    return [(index, Pose(tuple(row[:3]), tuple(row[3:]))) for index, row in rows]
