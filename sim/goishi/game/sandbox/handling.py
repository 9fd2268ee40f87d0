"""The user's hand in a sandbox, which slides stones, lifts them, and sets them down or on each other."""

import math
from dataclasses import dataclass

from goishi.core.pose import Place, Pose
from goishi.equipment.gaps import clear_height, highest_solid_mm
from goishi.equipment.stones import Stone
from goishi.game.sandbox.bowls import SandboxBowls
from goishi.hand import paths
from goishi.hand.hand import DWELL_S, Hand, Script
from goishi.physics.live import LiveWorld

_HOVER_MM = 8.0  # between a lifted stone and the highest thing that it may pass over
_ARRIVED_MM = 0.2
_PATIENCE_S = 1.0  # a stone that something holds back for this long is let go all the same
_GENTLE_MM_S2 = 1000.0  # the acceleration of a stone that is being set down
# Stones are a stack, which the hand straightens, if their tilts, places and heights are within these limits.
_STACK_TILT_DEG = 8.0
_STACK_OFFSET_MM = 2.5
_STACK_HEIGHT_MM = 0.5
_FLYING_MM_S = 100.0  # a stone that rises or falls faster than this is not passed over


@dataclass
class Hold:
    """What the hand is to do with one stone. The user's calls change it while its script runs."""

    goal_mm: Place
    sliding_z_mm: float | None  # the height at which the stone slides, or None once it is lifted
    ending: bool = False  # whether it is to be set down at the goal
    onto: int | None = None  # or else on the stone with this id


class Handler:
    """Runs a script for each stone in `holds`, which follows its `Hold` until the stone is let go."""

    def __init__(self, bowls: SandboxBowls, live: LiveWorld) -> None:
        self._bowls = bowls
        self._equipment = bowls.equipment
        self._world = bowls.world
        self._live = live
        self._hand = Hand(bowls.world)
        self.holds: dict[int, Hold] = {}
        self._stacking: Hold | None = None  # stones are set on others one at a time

    def take(self, stone_id: int, hold: Hold | None = None) -> Hold:
        """Return the hold on a stone. One that is not in the hand, or is being set down, is taken anew.

        It is then given this `hold`, or else one that slides it and for now keeps it where it is.
        """
        before = self.holds.get(stone_id)
        if before and not before.ending:
            return before
        stone = self._world.stones[stone_id]
        z_mm = before.sliding_z_mm if before else self._sliding_height_mm(stone)
        hold = hold or Hold(stone.pose.position_mm[:2], z_mm)
        self.holds[stone_id] = hold
        self._world.hold(stone_id, paths.still(stone.pose), collides=True)
        self._live.start(self._while_held(stone_id, hold))
        return hold

    def let_go(self, stone_id: int) -> None:
        """Release a stone at once, if the user holds it."""
        if self.holds.pop(stone_id, None):
            self._world.release(stone_id)

    def _while_held(self, stone_id: int, hold: Hold) -> Script:
        """Run a hold's script to its end, unless the stone is let go or taken anew before that."""
        steadied: list[int] = []
        script = self._handle(stone_id, hold, steadied)
        while self.holds.get(stone_id) is hold:
            until_s = next(script, None)
            if until_s is None:
                self.let_go(stone_id)
            else:
                yield until_s
        for other_id in steadied:
            self._world.release(other_id)

    def _handle(self, stone_id: int, hold: Hold, steadied: list[int]) -> Script:
        """Follow a hold's goal until the hold is ending, and then set the stone down."""
        world = self._world
        followed = None
        while not hold.ending:
            wanted = hold.goal_mm, hold.sliding_z_mm
            if wanted != followed:
                followed = wanted
                yield from self._head_for_goal(stone_id, hold)
            yield world.time_s

        if hold.onto is not None:
            while any(other is self._stacking for other in self.holds.values()):
                yield world.time_s
            self._stacking = hold
        lower = self._lower_stone(hold)
        if lower:
            hold.goal_mm = lower.pose.position_mm[:2]
        yield from self._head_for_goal(stone_id, hold)
        for until_s in self._hand.wait(_PATIENCE_S):
            if math.dist(world.stones[stone_id].pose.position_mm[:2], hold.goal_mm) < _ARRIVED_MM:
                break
            yield until_s
        yield from self._set_down(world.stones[stone_id], self._lower_stone(hold), steadied)

    def _lower_stone(self, hold: Hold) -> Stone | None:
        """Return the stone on which a held one is to be set, if there is one and it is still there."""
        return None if hold.onto is None else self._world.stones.get(hold.onto)

    def _set_down(self, stone: Stone, lower: Stone | None, steadied: list[int]) -> Script:
        """Lower a stone gently. Hold any stack under it straight, and add the stack's ids to `steadied`."""
        stack = self._stack_with(lower) if lower else []
        if stack:
            *poses, end = _straightened([*stack, stone])
            for other, pose in zip(stack, poses, strict=True):
                steadied.append(other.id)
                self._world.hold(other.id, paths.straight(other.pose, pose), collides=True)
        else:
            end = self._landing_pose(stone)
        duration_s = 2 * math.sqrt(math.dist(stone.pose.position_mm, end.position_mm) / _GENTLE_MM_S2)
        path = paths.straight(stone.pose, end, duration_s)
        yield from self._hand.follow(stone.id, path, 2 * DWELL_S, collides=True)

    def _head_for_goal(self, stone_id: int, hold: Hold) -> Script:
        """Start a stone on its path to the goal. A lifted one first rises clear of whatever is round it."""
        goal_mm = hold.goal_mm
        z_mm = hold.sliding_z_mm
        if z_mm is None:
            z_mm = self._lifted_height_mm(self._world.stones[stone_id], goal_mm)
            yield from self._rise_to(stone_id, z_mm)
        self._chase(stone_id, goal_mm, z_mm)

    def _rise_to(self, stone_id: int, z_mm: float) -> Script:
        """Lift a stone straight up, until it is nearly at this height."""

        def is_high_enough() -> bool:
            return self._world.stones[stone_id].pose.position_mm[2] > z_mm - 0.75 * _HOVER_MM

        if not is_high_enough():
            self._chase(stone_id, self._world.stones[stone_id].pose.position_mm[:2], z_mm)
        for until_s in self._hand.wait(_PATIENCE_S):
            if is_high_enough():
                break
            yield until_s

    def _chase(self, stone_id: int, goal_mm: Place, z_mm: float) -> None:
        state = self._world.state(stone_id)
        path = paths.chase(state.stone.pose, state.motion.velocity_mm_s, goal_mm, z_mm)
        self._world.hold(stone_id, path, collides=True)

    def _sliding_height_mm(self, stone: Stone) -> float:
        """Return the height at which a stone is dragged. Off the board, that is clear of every solid."""
        x, y, z = stone.pose.position_mm
        width_mm = stone.kind.shape.width_mm
        if not (self._equipment.goban.covers(x, y) and z > 0):
            return self._bowls.carry_height_mm + width_mm / 2
        is_high_up = z > 0.8 * width_mm  # so it is on a pile or in the air, and is not pulled down
        return z if is_high_up else _level_height_mm(stone)

    def _lifted_height_mm(self, stone: Stone, goal_mm: Place) -> float:
        """Return a height that clears the stones on the board, and the solids on the path to a goal.

        A path that leaves the board clears every stone and every solid.
        """
        covers = self._equipment.goban.covers
        place_mm = stone.pose.position_mm[:2]
        on_board = covers(*place_mm) and covers(*goal_mm)
        if on_board:
            top_mm = highest_solid_mm(self._bowls.open_scene, [place_mm, goal_mm], stone.kind.shape.width_mm)
        else:
            top_mm = self._bowls.carry_height_mm
        for other in sorted(self._world.stones.values(), key=lambda each: -each.pose.position_mm[2]):
            x, y, z = other.pose.position_mm
            if z + other.kind.shape.width_mm / 2 < top_mm:
                break
            if covers(x, y) or not on_board:
                state = self._world.state(other.id)
                if not state.held and abs(state.motion.velocity_mm_s[2]) < _FLYING_MM_S:
                    top_mm = max(top_mm, z + other.reach_mm(upwards=True))
        return top_mm + _HOVER_MM + _level_height_mm(stone)

    def _landing_pose(self, stone: Stone) -> Pose:
        """Return the level pose, straight under a stone, in which it first touches something."""
        x, y, z = stone.pose.position_mm
        level = stone._replace(pose=Pose((x, y, z), stone.pose.level_quaternion))
        under = [other for other in self._world.stones.values() if other.pose.position_mm[2] < z]
        return level.pose.moved_to((x, y, min(z, clear_height(level, (x, y), under, self._bowls.scene))))

    def _stack_with(self, member: Stone) -> list[Stone]:
        """Return the stack that a stone is part of, lowest first. It is empty if one leans or is held."""
        stack = [
            stone
            for stone in self._world.stones.values()
            if math.dist(stone.pose.position_mm[:2], member.pose.position_mm[:2]) < _STACK_OFFSET_MM
            and not self._world.state(stone.id).held
        ]
        stack.sort(key=lambda stone: stone.pose.position_mm[2])
        if member not in stack or any(stone.pose.tilt_deg > _STACK_TILT_DEG for stone in stack):
            return []
        top_mm = _straightened(stack)[-1].position_mm[2]
        return stack if abs(top_mm - stack[-1].pose.position_mm[2]) < _STACK_HEIGHT_MM else []


def _straightened(stack: list[Stone]) -> list[Pose]:
    """Return the poses in which stones lie level on each other, exactly over the first."""
    x, y, z = stack[0].pose.position_mm
    under_mm = z - stack[0].reach_mm(upwards=False)
    poses = []
    for stone in stack:
        poses.append(Pose((x, y, under_mm + _level_height_mm(stone)), stone.pose.level_quaternion))
        under_mm += stone.kind.shape.height_mm
    return poses


def _level_height_mm(stone: Stone) -> float:
    """Return the height of a stone's centre when it lies level, with the same face up as now."""
    return stone.kind.shape.level_height_mm(upright=stone.pose.axis[2] > 0)
