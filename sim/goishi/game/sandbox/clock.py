"""A sandbox's time, which passes by any amount although its world moves in whole frames.

A world that stopped wherever a caller did would take different steps for different callers, and its stones
would end in different places. So the part of a frame that is left over is simulated in a small copy of the
world, which is only looked at. The world itself stops within a frame only if the user acts at that moment.
"""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from goishi.clips.clip import FRAME_S, Impact
from goishi.core.color import Color
from goishi.core.pose import ZERO, Motion, Pose, Vector, blend
from goishi.equipment.equipment import bowl_name
from goishi.equipment.gaps import poses_of
from goishi.equipment.side_of_hand import AWAY, OUTLINE_MM, hand_solids
from goishi.equipment.stones import Stone
from goishi.game.sandbox.bowls import Movement, SandboxBowls
from goishi.hand import paths
from goishi.physics.laws import GRIP_LAG_S
from goishi.physics.live import LiveWorld
from goishi.physics.solvers import new_world
from goishi.physics.world import StoneState, World

_REACH_WIDTHS = 2.0  # a sleeping stone is copied if it is this near to where a moving one could get


class _Preview(NamedTuple):
    """What happens in the part of a frame that the world has yet to go through."""

    states: dict[int, StoneState]  # at its end, of the stones that may have moved
    impacts: tuple[Impact, ...]


class Clock:
    """Lets a sandbox's time pass, and gives its stones and bowls as they are at that time."""

    def __init__(self, bowls: SandboxBowls, live: LiveWorld) -> None:
        self._bowls = bowls
        self._live = live
        self._world = bowls.world
        self._acceleration_mm_s2 = ZERO
        self._preview = _Preview({}, ())

    def advance(self, duration_s: float, budget_s: float) -> list[Impact]:
        """Let time pass, and return the impacts, timed from the call."""
        start_s = self._world.time_s
        owed_s = self._live.owed_s
        reported = Counter((impact.stone_id, impact.struck) for impact in self._preview.impacts)
        impacts = self._live.advance(duration_s, budget_s)
        self._preview = self._look_ahead() if self._live.owed_s else _Preview({}, ())
        impacts += [impact.delayed(self._world.time_s - start_s) for impact in self._preview.impacts]

        # The impacts of the last preview have now happened again, at nearly the same times.
        new = []
        for impact in impacts:
            if impact.time_s <= FRAME_S and reported[impact.stone_id, impact.struck]:
                reported[impact.stone_id, impact.struck] -= 1
            else:
                new.append(impact._replace(time_s=max(impact.time_s - owed_s, 0.0)))
        return new

    def catch_up(self) -> None:
        """Bring the world itself up to the present. Call this before changing it."""
        self._live.catch_up()
        self._preview = _Preview({}, ())

    def accelerate(self, acceleration_mm_s2: Vector) -> None:
        """Accelerate the table until told otherwise."""
        self._acceleration_mm_s2 = acceleration_mm_s2
        self._world.accelerate(acceleration_mm_s2)

    def at_present(self, stones: Iterable[Stone]) -> list[Stone]:
        """Return some of the world's stones, or the heaps', as they are at present."""
        states = self._preview.states
        return [states[stone.id].stone if stone.id in states else stone for stone in stones]

    def motion(self, stone_id: int) -> Motion:
        """Return a stone's motion at present."""
        return (self._preview.states.get(stone_id) or self._world.state(stone_id)).motion

    @property
    def lifted_bowls(self) -> dict[Color, Pose]:
        """The pose at present of the foot of any bowl that is in the air, or stands away from its place."""
        return self._bowls.set_elsewhere | self._bowl_poses(self._into_frame_s)

    @property
    def hand(self) -> Pose | None:
        """The pose at present of the side of the hand, if it is on the table."""
        return self._bowls.hand and _pose_at(self._bowls.hand, self._into_frame_s)

    @property
    def _into_frame_s(self) -> float:
        """How far the present is into the latest frame that the scripts acted for."""
        return self._live.simulated_s + self._live.owed_s or FRAME_S

    def _bowl_poses(self, into_frame_s: float) -> dict[Color, Pose]:
        """Return the poses of the lifted bowls at a time of the latest frame that the scripts acted for."""
        return {color: _pose_at(bowl.movement, into_frame_s) for color, bowl in self._bowls.lifted.items()}

    def _look_ahead(self) -> _Preview:
        """Simulate the time that is owed in a copy of whatever moves, and of whatever that could reach."""
        live = self._live
        live.begin_frame()
        moving = [self._world.state(stone_id) for stone_id in self._world.awake]
        hand = self._bowls.hand
        scene = self._bowls.scene_with(self._bowl_poses(live.simulated_s))
        scene = self._bowls.with_hand(scene, _pose_at(hand, live.simulated_s) if hand else AWAY)
        with new_world(self._bowls.solver, self._sleepers_near(moving), scene) as copy:
            for state in moving:
                _copy_into(copy, state, live.owed_s)
            for color, pose in self._bowl_poses(live.simulated_s + FRAME_S).items():
                copy.move_solid(bowl_name(color), paths.still(pose))
            for part in hand_solids(_pose_at(hand, live.simulated_s + FRAME_S)) if hand else ():
                copy.move_solid(part.name, paths.still(part.pose))
            if self._acceleration_mm_s2 != ZERO:
                copy.accelerate(self._acceleration_mm_s2)
            clip = copy.advance(live.owed_s, live.owed_s, tracks=False)
            return _Preview({stone_id: copy.state(stone_id) for stone_id in copy.awake}, clip.impacts)

    def _sleepers_near(self, moving: list[StoneState]) -> list[Stone]:
        """Return the sleeping stones that one of these, or the hand, could reach within a frame."""
        moving_ids = {state.stone.id for state in moving}
        sleepers = [stone for stone in self._world.stones.values() if stone.id not in moving_ids]
        places_mm = poses_of(sleepers)[:, :3]
        is_near = np.zeros(len(sleepers), dtype=bool)
        for stone, motion, _, _ in moving:
            reach_mm = _REACH_WIDTHS * stone.kind.shape.width_mm + math.hypot(*motion.velocity_mm_s) * FRAME_S
            is_near |= np.linalg.norm(places_mm - stone.pose.position_mm, axis=1) < reach_mm
        if self._bowls.hand:
            from_hand_mm = np.linalg.norm(places_mm - self._bowls.hand.after.position_mm, axis=1)
            is_near |= from_hand_mm < 2 * np.abs(OUTLINE_MM).max()
        return [sleepers[index] for index in np.flatnonzero(is_near)]


def _pose_at(movement: Movement, into_frame_s: float) -> Pose:
    return blend(*movement, into_frame_s / FRAME_S)


def _copy_into(world: World, state: StoneState, duration_s: float) -> None:
    """Add a moving stone to a world. If the hand has it, the hand keeps its velocity for this duration."""
    stone = state.stone
    world.add(stone, state.motion)
    if state.held:
        lead_mm = np.multiply(state.motion.velocity_mm_s, GRIP_LAG_S + duration_s / 2)
        x, y, z = (stone.pose.position_mm + lead_mm).tolist()
        world.hold(stone.id, paths.still(stone.pose.moved_to((x, y, z))), collides=True)
