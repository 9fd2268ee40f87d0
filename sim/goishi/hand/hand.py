"""The hand, and the scripts that tell it what to do.

A script is a generator that acts on the world, and yields the world's time at which it wants to go on.
Whoever runs it advances the world and then resumes it. That may happen before the time that it asked for,
as it does whenever a stone falls asleep, so a script always waits in a loop.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator

from goishi.clips.clip import FRAME_S
from goishi.core.pose import Pose, Vector
from goishi.equipment.stones import Stone
from goishi.hand import paths
from goishi.physics.laws import GRIP_LAG_S
from goishi.physics.world import HandPath, World

Script = Iterator[float]

PATIENCE_S = 8.0  # the hand steadies a stone that still moves after this long
SLIDE_S = 0.15
DWELL_S = 7 * GRIP_LAG_S  # a stone lags behind the hand, and has caught up once that has been still so long

_PRESS_MM = 1.0  # how far below a stone the hand aims when it bears down on it


def lying_at(stone: Stone, x_mm: float, y_mm: float) -> Pose:
    """Return the pose in which a stone lies flat on the board at a place, turned no more than it must be."""
    if stone.kind.shape.has_flat_base:
        quaternion = stone.pose.upright_quaternion
    else:
        quaternion = stone.pose.level_quaternion
    return stone.kind.lying_at(x_mm, y_mm)._replace(quaternion=quaternion)


class Hand:
    """Scripts that wait, or that move a stone by giving the world a path for it."""

    def __init__(self, world: World) -> None:
        self.world = world

    def wait(self, duration_s: float) -> Script:
        """Let so much time pass, to the nearest frame."""
        end_s = self.world.time_s + duration_s
        while not self._has_come(end_s):
            yield end_s

    def settle(self, patience_s: float = PATIENCE_S) -> Script:
        """Wait until all stones are asleep, but no longer than `patience_s`."""
        for end_s in self.wait(patience_s):
            if not self.world.awake:
                return
            yield end_s

    def steady(self) -> Script:
        """Take hold of every stone that moves and keep it still, and likewise any that start to meanwhile."""
        held: set[int] = set()
        while True:
            loose = sorted(set(self.world.awake) - held)
            moving = [stone_id for stone_id in loose if not self.world.state(stone_id).at_rest]
            if not moving:
                return
            for stone_id in moving:
                self.world.hold(stone_id, paths.still(self._pose(stone_id)), collides=True)
            held.update(moving)
            yield from self.wait(DWELL_S)

    def together(self, scripts: Iterable[Script], stagger_s: float = 0.0) -> Script:
        """Run scripts side by side until all have ended. Each starts `stagger_s` after the one before."""
        waiting = deque(scripts)
        running: list[Script] = []
        next_start_s = self.world.time_s
        while True:
            while waiting and self._has_come(next_start_s):
                running.append(waiting.popleft())
                next_start_s += stagger_s
            wanted_s = {script: next(script, math.inf) for script in running}
            running = [script for script in running if wanted_s[script] < math.inf]
            if not (running or waiting):
                return
            yield min([*wanted_s.values(), next_start_s if waiting else math.inf])

    def follow(
        self, stone_id: int, path: HandPath, dwell_s: float = DWELL_S, collides: bool = False
    ) -> Script:
        """Carry a stone along a path, and keep it still at the end for `dwell_s`.

        Unless the stone `collides`, it meets nothing, so its path must be clear.
        """
        self.world.hold(stone_id, path, collides)
        yield from self.wait(len(path) * FRAME_S + dwell_s)

    def slide(self, stone_id: int, end: Pose, duration_s: float | None = SLIDE_S) -> Script:
        """Move a stone in a straight line to a pose. The hand bears its weight."""
        yield from self.follow(stone_id, paths.straight(self._pose(stone_id), end, duration_s))

    def twist(self, stone_id: int, spin_rad_s: float) -> Script:
        """Spin a stone up about the vertical, where it is."""
        yield from self.follow(stone_id, paths.twist(self._pose(stone_id), spin_rad_s), dwell_s=0.0)

    def throw(self, stone_id: int, target_mm: Vector, short_mm: float) -> Script:
        """Accelerate a stone hard towards a target, until one more frame would bring it within `short_mm`."""
        start = self._pose(stone_id)
        distance_mm = math.dist(start.position_mm, target_mm)
        # The stone lags behind the hand, so the hand's path runs on as far again past the target.
        x, y, z = (2 * end - begin for begin, end in zip(start.position_mm, target_mm, strict=True))
        duration_s = math.sqrt(4 * distance_mm / paths.THROW_MM_S2)
        for _ in self.follow(stone_id, paths.accelerating(start, start.moved_to((x, y, z)), duration_s)):
            state = self.world.state(stone_id)
            next_speed_mm_s = math.hypot(*state.motion.velocity_mm_s) + paths.THROW_MM_S2 * FRAME_S
            left_mm = distance_mm - math.dist(start.position_mm, state.stone.pose.position_mm)
            if left_mm - next_speed_mm_s * FRAME_S < short_mm:
                return
            yield self.world.time_s + FRAME_S

    def press(self, stone_id: int, pose: Pose, duration_s: float) -> Script:
        """Bear down on a stone, so that it strikes whatever is under it at this pose, and stays there."""
        self.world.hold(stone_id, paths.still(pose.raised(-_PRESS_MM)), collides=True)
        yield from self.wait(duration_s)

    def _pose(self, stone_id: int) -> Pose:
        return self.world.stones[stone_id].pose

    def _has_come(self, time_s: float) -> bool:
        """Return whether the world has reached a time, to the nearest frame."""
        return time_s - self.world.time_s < 0.51 * FRAME_S
