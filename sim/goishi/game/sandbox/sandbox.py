"""Stones with no rules, simulated as time is asked for."""

import math
import reprlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Self

from numpy.typing import ArrayLike

from goishi.clips.clip import Impact
from goishi.core.argument_types import checked, require_type
from goishi.core.color import Color
from goishi.core.notebook import ShownInNotebooks
from goishi.core.pose import GRAVITY_MM_S2, STILL, UPRIGHT, ZERO, Motion, Place, Pose
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import Stone, StoneKind
from goishi.errors import InputError, require_between
from goishi.game.sandbox.bowls import Heap, SandboxBowls, bowlful_task
from goishi.game.sandbox.clock import Clock
from goishi.game.sandbox.fetching import MAX_STONES
from goishi.game.sandbox.handling import Hold
from goishi.game.sandbox.history import StillSandbox
from goishi.game.sandbox.placing import (
    cradle_row,
    read_motion,
    read_pose,
    require_clear,
    require_within_reach,
)
from goishi.game.sandbox.recording import Recorder
from goishi.game.sandbox.state import SandboxState
from goishi.game.sandbox.traces import Sampling, Traces, record_traces
from goishi.physics.carrying import Carry
from goishi.physics.contact_forces import Contacts
from goishi.physics.release import MAX_SPEED_MM_S, MAX_SPIN_RAD_S
from goishi.physics.solvers import AUTO, EXACT, solver_named
from goishi.physics.sweeping import MAX_SWEEP_MM_S, USUAL_SWEEP_MM_S

MAX_FLICK_MM_S = MAX_SPEED_MM_S

_MAX_TIME_S = 1e12  # far beyond any use, and far short of overflowing
_BUMP_FRAMES = 10
_BUMP_MM_S2 = 2.5 * GRAVITY_MM_S2
# Fingers never spin a stone quite level, and it is that small wobble which lets it rise.
_SPIN_WOBBLE = 0.05


class Sandbox(ShownInNotebooks):
    """Stones on a table with no rules. Close it, or use a `with` block.

    Calls start things moving, and `advance`, `settle` or `trace` lets time pass. Places are in millimetres
    from the centre of the board's top. A value of the wrong type or out of range, or an id that names no
    stone, raises InputError and changes nothing.
    `solver` is "exact", which "auto" stands for, or "pybullet", on which bowls and heaps stay still.
    """

    @checked
    def __init__(self, equipment: Equipment | None = None, seed: int = 0, solver: str = AUTO) -> None:
        if seed < 0:
            raise InputError(f"the seed must not be negative: {seed}")
        self.equipment = equipment or Equipment()
        self.solver = solver_named(solver, EXACT)
        self.kinds = {color: self.equipment.kind(color) for color in Color}  # of the stones still to come
        self._state = SandboxState(SandboxBowls(self.equipment, self.solver), seed)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Sandbox of {len(self.stones)} stones, {'moving' if self.busy else 'at rest'}>"

    def close(self) -> None:
        """Free the solver. The stones can still be read, but any call that would move one is refused."""
        self._state.close()

    @property
    def stones(self) -> dict[int, Stone]:
        """The stones that were placed or have left the bowls, by their ids."""
        return {stone.id: stone for stone in self._state.clock.at_present(self._state.bowls.stones_outside)}

    @property
    def all_stones(self) -> list[Stone]:
        """Every stone in sight, with those in the bowls."""
        return self._state.clock.at_present(self._state.bowls.all_stones)

    @property
    def lifted_bowls(self) -> dict[Color, Pose]:
        """The pose of the foot of any bowl that is in the air, or was set down away from its usual place."""
        return self._state.clock.lifted_bowls

    @property
    def carried_bowl(self) -> Color | None:
        """The colour of the bowl that `lift_bowl` has taken, until `set_bowl_down` is called."""
        return self._state.free_hand.carried_bowl

    @property
    def bowl_tilt_deg(self) -> float:
        """The tilt that `tip_bowl` last asked of the bowl that is held, or 0 if none is."""
        return math.degrees(self._state.free_hand.open_carry().tilt_goal_rad) if self.carried_bowl else 0.0

    @property
    def has_free_hand(self) -> bool:
        """Whether a `sweep` could begin, or a bowl be lifted."""
        return self._state.free_hand.is_able

    @property
    def hand(self) -> Pose | None:
        """The pose of the hand that sweeps, while it is in sight. Its palm faces along its own y."""
        return self._state.clock.hand

    @property
    def busy(self) -> bool:
        """Whether anything moves, or is about to."""
        return self._state.live.busy

    @property
    def moving_count(self) -> int:
        """How many of the stones that were drawn from the bowls are awake."""
        return sum(stone_id >= 0 for stone_id in self._state.world.awake)

    def advance(self, duration_s: float, budget_s: float = math.inf) -> list[Impact]:
        """Let time pass, and return the impacts, timed from the call.

        It stops early once all is at rest, or once `budget_s` of real time is spent. However the time
        between two actions is divided among calls, the stones end in the same places.
        """
        require_between("duration", duration_s, 0, _MAX_TIME_S, "s")
        if not (isinstance(budget_s, float) and budget_s == math.inf):  # which is no budget
            require_between("budget", budget_s, 0, _MAX_TIME_S, "s")
        if self.busy:
            self._state.require_open()
        return self._state.clock.advance(float(duration_s), float(budget_s))

    @checked
    def settle(self, patience_s: float = 60.0) -> bool:
        """Run until everything is at rest, but for no longer than `patience_s`. Return whether it is."""
        require_between("patience", patience_s, 0, _MAX_TIME_S, "s")
        self.advance(patience_s)
        return not self.busy

    @checked
    def trace(
        self,
        duration_s: float | None = None,
        rate_hz: float = 1000.0,
        stones: int | Iterable[int] | None = None,
    ) -> Traces:
        """Let time pass, and return each stone's trace by its id, timed from the call.

        It runs for `duration_s`, rounded up to a whole sample, or else until all is at rest, 60 s at most.
        The solver stops at every sample, so none is interpolated; `rate_hz` is 0.1 to 100,000.
        `stones` gives the ids to trace. By default it is every stone that was placed or drawn from a bowl,
        and one that is drawn meanwhile is traced from then on.
        """
        sampling = Sampling(duration_s, rate_hz)
        ids = None
        if stones is not None:
            given = list(stones) if isinstance(stones, Iterable) else [stones]
            require_type("stones", given, Iterable[int])
            ids = set(given)
            for stone_id in ids - self._state.fetcher.awaited:
                self._require_present(stone_id)
        self._state.catch_up()
        return record_traces(self._state.world, self._state.live, sampling, ids)

    def place(
        self,
        kind: StoneKind | str,
        position_mm: ArrayLike,
        quaternion: ArrayLike = UPRIGHT,
        velocity_mm_s: ArrayLike = ZERO,
        angular_velocity_rad_s: ArrayLike = ZERO,
    ) -> int:
        """Put a new stone exactly there, with that motion, and return its id. No time passes.

        `kind` is a kind of stone, such as `sized_stone(33)`, or "black" or "white" for that bowl's kind.
        `position_mm` is its centre of mass, which for a stone that lies on the board is at the height
        `kind.shape.rest_height_mm`. `quaternion` is x, y, z, w, of any length.
        Raises InputError if the stone would be over 0.05 mm inside another, or inside the board, the floor
        or any other solid.
        """
        if not isinstance(kind, StoneKind | str):
            wanted = 'a stone such as sized_stone(33), "black" or "white"'
            raise InputError(f"`kind` must be {wanted}, not {reprlib.repr(kind)}")
        kind = self._next_kind(kind) if isinstance(kind, str) else kind
        pose = read_pose(position_mm, quaternion)
        motion = read_motion(velocity_mm_s, angular_velocity_rad_s)
        return self._place_all("place", kind, [pose], motion)[0]

    @checked
    def place_row(self, x_mm: float, y_mm: float, color: str = "white", count: int = 5) -> list[int]:
        """Lay out Newton's cradle on the board about this place, and return the ids from left to right.

        The first is the striker, which lies a width apart. `count` more follow along x, 0.1 mm apart.
        Raises InputError if the row would not be wholly on the board, or if anything lies in its way.
        """
        require_within_reach(x_mm, y_mm)
        require_between("count", count, 1, MAX_STONES)
        kind = self._next_kind(color)
        return self._place_all(
            "row", kind, cradle_row(self.equipment.goban, kind, (x_mm, y_mm), count), STILL
        )

    @checked
    def motion(self, stone_id: int) -> Motion:
        """Return a stone's `velocity_mm_s` and `angular_velocity_rad_s` now, along the board's axes."""
        self._require_present(stone_id)
        return self._state.clock.motion(stone_id)

    def contacts(self) -> Contacts:
        """Return each contact that now bears a force on one of `stones`. No time passes.

        A stone of a bowl's heap appears only as the `other` of a contact. Raises InputError on pybullet.
        """
        return self._state.world.contacts(
            [stone.id for stone in self._state.bowls.stones_outside], self._state.live.owed_s
        )

    @checked
    def drop(self, x_mm: float, y_mm: float, color: str = "white", height_mm: float = 12.0) -> int:
        """Take a bowl's top stone, let it fall from this far above whatever is there, and return its id.

        The hand lets it go at a tilt of 5° to 15°, in any direction, which the sandbox's `seed` decides;
        `place` is exact. While its bowl is in use, or either is poured, the stone waits its turn there.
        """
        require_within_reach(x_mm, y_mm)
        require_between("height", height_mm, 0, 1000, "mm")
        self._require_room(1)
        if self.carried_bowl:
            self._state.free_hand.require_free()
        kind = self._stocked_kind(color)
        self._state.begin_action("drop")
        return self._state.fetcher.drop(kind, (x_mm, y_mm), height_mm)

    @checked
    def pour(self, x_mm: float, y_mm: float, color: str = "white", count: int | None = None) -> None:
        """Tip a bowl over this place, so that all its stones run out, or else `count` of them.

        The others are set aside meanwhile, and a bowl that holds too few is filled and tipped again.
        pybullet cannot move a bowl, so there the stones fall in a stream.
        """
        require_within_reach(x_mm, y_mm)
        if count is not None and count < 0:
            raise InputError(f"the count must be a whole number, 0 or more, not {reprlib.repr(count)}")
        self._require_room(1 if count is None else count)
        kind = self._stocked_kind(color)
        self._state.fetcher.require_not_poured(kind.color)
        self._state.free_hand.require_free()
        self._state.begin_action("pour")
        self._state.fetcher.pour(kind, (x_mm, y_mm), count)

    @checked
    def stocking_task(self, color: str) -> Callable[[], Heap] | None:
        """Return the call that settles a bowlful of a colour's next stones, or None if the sandbox has one.

        `drop` and `pour` make that call themselves, which may take seconds. To keep a window lively, make it
        in another process first, and give its result to `stock`.
        """
        kind = self._next_kind(color)
        return None if kind in self._state.bowls.bowlfuls else bowlful_task(self.equipment, kind)

    def stock(self, heap: Heap) -> None:
        """Keep the result of a `stocking_task`."""
        is_heap = isinstance(heap, tuple | list) and heap and all(isinstance(each, Stone) for each in heap)
        if not is_heap or not all(map(self._is_in_its_bowl, heap)):
            raise InputError(f"`heap` must be the result of a stocking task, not {reprlib.repr(heap)}")
        self._state.bowls.bowlfuls[heap[0].kind] = tuple(heap)

    @checked
    def flick(self, stone_id: int, x_mm_s: float, y_mm_s: float) -> None:
        """Send a stone off across the table at this velocity. One that is dragged or lifted is let go."""
        require_between("speed", math.hypot(x_mm_s, y_mm_s), 0, MAX_FLICK_MM_S, "mm/s")
        self._launch("flick", stone_id, Motion((x_mm_s, y_mm_s, 0.0)))

    @checked
    def spin(self, stone_id: int, spin_rad_s: float = 200.0) -> None:
        """Spin a stone about the vertical, a little off level as fingers would."""
        require_between("spin", spin_rad_s, -MAX_SPIN_RAD_S, MAX_SPIN_RAD_S, "rad/s")
        self._launch("spin", stone_id, Motion(ZERO, (_SPIN_WOBBLE * spin_rad_s, 0.0, spin_rad_s)))

    @checked
    def drag(self, stone_id: int, x_mm: float, y_mm: float) -> None:
        """Take hold of a stone, or move the hand that has it. Unless it is lifted, it pushes others aside."""
        require_within_reach(x_mm, y_mm)
        self._take("slide", stone_id).goal_mm = x_mm, y_mm

    @checked
    def lift(self, stone_id: int) -> None:
        """Raise a stone above all the others, and hold it there. `drag` then carries it."""
        self._take("lift", stone_id).sliding_z_mm = None

    @checked
    def set_down(self, stone_id: int) -> None:
        """Take a stone as far as it was dragged, lower it gently on whatever is there, and let it go."""
        self._take("set down", stone_id).ending = True

    @checked
    def set_on(self, stone_id: int, lower_id: int) -> None:
        """Lift a stone, carry it over another, lower it gently on top, and let it go.

        If the other lies level, alone or in a stack, the hand holds that stack straight meanwhile, and
        centres the stone on its top. Then all are let go, and stand or fall by themselves.
        """
        self._require_present(lower_id)
        if stone_id == lower_id:
            raise InputError("a stone cannot be set on itself")
        hold = self._take("lift", stone_id)
        hold.sliding_z_mm = None
        hold.onto = lower_id
        hold.ending = True

    @checked
    def let_go(self, stone_id: int) -> None:
        """Open the hand that drags or lifts a stone, at once. One that is moving keeps its speed."""
        self._require_present(stone_id)
        self._state.catch_up()
        self._state.handler.let_go(stone_id)

    @checked
    def sweep(
        self, start_mm: Place, end_mm: Place, speed_mm_s: float = USUAL_SWEEP_MM_S, hold: bool = False
    ) -> None:
        """Put the side of a hand down at one place, push it to another, and lift it unless you `hold` it.

        If anything lies at the start, the hand comes down behind that. A stroke that starts on the board, or
        within 100 mm of reaching it, is at the height of its top, and any other is on the floor. The hand
        slows as it nears a bowl, a lid or the board's side, slides along that, and stops where stones jam.
        Raises InputError on pybullet, or while a bowl is held or poured.
        """
        require_within_reach(*start_mm)
        require_within_reach(*end_mm)
        require_between("speed", speed_mm_s, 1, MAX_SWEEP_MM_S, "mm/s")
        self._state.free_hand.require_able()
        self._state.begin_action("sweep")
        self._state.free_hand.sweep(start_mm, end_mm, speed_mm_s)
        self._state.free_hand.open_sweep().is_ending = not hold
        self._state.free_hand.resume()

    @checked
    def move_hand(self, x_mm: float, y_mm: float) -> None:
        """Send the hand that a `sweep` holds on the table straight to this place, from wherever it is."""
        require_within_reach(x_mm, y_mm)
        sweep = self._state.free_hand.open_sweep()
        self._state.go_on_with("sweep")
        sweep.head_for((x_mm, y_mm))

    def lift_hand(self) -> None:
        """Let the hand that a `sweep` holds on the table finish its stroke, and take it away."""
        sweep = self._state.free_hand.open_sweep()
        self._state.go_on_with("sweep")
        sweep.is_ending = True

    @checked
    def lift_bowl(self, color: str) -> None:
        """Pick a bowl up with its stones, and hold it. It keeps just above whatever lies along its way.

        Raises InputError on pybullet, while a bowl is held or poured, or while the hand is held on the table.
        """
        owner = Color.named(color)
        self._state.free_hand.require_able()
        self._require_room(len(self._state.bowls.heap(owner)))
        self._state.begin_action("carry")
        self._state.free_hand.take_bowl(owner)
        self._state.free_hand.resume()

    @checked
    def carry_bowl(self, x_mm: float, y_mm: float) -> None:
        """Take the bowl that is held over this place."""
        require_within_reach(x_mm, y_mm)
        self._held_bowl().head_for((x_mm, y_mm))

    @checked
    def tip_bowl(self, tilt_deg: float, direction_deg: float | None = None) -> None:
        """Tip the bowl that is held, from 0° for upright to 180°. Each stone gets an id as it runs out.

        `direction_deg` is clockwise from +y. By default a tilted bowl keeps its direction, and an upright
        one tips the way that it was carried.
        """
        require_between("tilt", tilt_deg, 0, 180, "degrees")
        direction_rad = None if direction_deg is None else math.radians(direction_deg)
        self._held_bowl().tip(math.radians(tilt_deg), direction_rad)

    def set_bowl_down(self) -> None:
        """Right the bowl that is held, and stand it at the nearest free place on the board or the floor."""
        self._held_bowl().set_down()

    @checked
    def remove(self, stone_id: int) -> None:
        """Take a stone out of the sandbox. Any that lay on it fall."""
        self._require_available(stone_id)
        self._state.begin_action("remove")
        self._state.handler.let_go(stone_id)
        self._state.fetcher.remove(stone_id)

    def clear(self) -> None:
        """Start afresh, with full bowls and nothing else. `kinds` stays as it is."""
        self._state.clear()

    @property
    def last_action(self) -> str | None:
        """What `undo` would take back, such as "drop" or "pour", if anything."""
        return self._state.last_action

    def undo(self) -> None:
        """Go back to the moment before the last action, of the last 100. Raises InputError if there is none.

        All from taking hold of a stone or a bowl to letting it go is one action, and so is a whole sweep.
        What was moving at that moment goes on moving: a stone in the hand is set down, a sweep is finished,
        a bowl that was being poured is poured again, and one that was held is held again.
        """
        self._state.undo()

    def still(self) -> StillSandbox:
        """Return the table as it looks now, for `render` or `export` to take later or in another process."""
        return StillSandbox(self.equipment, self.stones, self.all_stones, self.lifted_bowls, self.hand)

    def record(self) -> Recorder:
        """Return a recorder, which keeps the last half minute that `advance` or `settle` simulates."""
        return self._state.record()

    @checked
    def bump(self, direction_deg: float = 0.0) -> None:
        """Jolt the table up and to one side: one cycle of a sine in its acceleration."""
        self._state.begin_action("bump")
        self._state.live.start(_bump(self._state.clock, math.radians(direction_deg)))

    def _held_bowl(self) -> Carry:
        """Return the carrying of the bowl that is held, ready to be changed. Raises InputError if none is."""
        carry = self._state.free_hand.open_carry()
        self._state.go_on_with("carry")
        return carry

    def _place_all(self, action: str, kind: StoneKind, poses: list[Pose], motion: Motion) -> list[int]:
        """Put new stones in as one action, and return their ids. Raises InputError unless all have room."""
        self._require_room(len(poses))
        others = self.all_stones
        scene = self._state.bowls.scene_with(self.lifted_bowls)
        if self.hand:
            scene = self._state.bowls.with_hand(scene, self.hand)
        for pose in poses:
            self._state.bowls.require_not_covered(pose.position_mm)
            require_clear(Stone(0, kind, pose), others, scene)
        self._state.begin_action(action)
        ids = [self._state.fetcher.new_id() for _ in poses]
        for stone_id, pose in zip(ids, poses, strict=True):
            self._state.world.add(Stone(stone_id, kind, pose), motion)
        return ids

    def _take(self, action: str, stone_id: int) -> Hold:
        self._require_available(stone_id)
        self._state.begin_handling(action, stone_id)
        return self._state.handler.take(stone_id)

    def _launch(self, action: str, stone_id: int, motion: Motion) -> None:
        self._require_available(stone_id)
        self._state.begin_handling(action, stone_id)
        self._state.handler.let_go(stone_id)
        self._state.set_motion(stone_id, motion)

    def _next_kind(self, color: str) -> StoneKind:
        """Return the kind of a colour's next stones. Raises InputError if `kinds` has none."""
        owner = Color.named(color)
        kind = self.kinds.get(owner)
        if not isinstance(kind, StoneKind):
            raise InputError(
                f'`kinds["{owner}"]` must be a stone such as sized_stone(33), not {reprlib.repr(kind)}'
            )
        return replace(kind, color=owner)

    def _stocked_kind(self, color: str) -> StoneKind:
        """Return the kind of a colour's next stones. Raises InputError now if they do not fit the bowl."""
        kind = self._next_kind(color)
        self._state.bowls.bowlful(kind)
        return kind

    def _is_in_its_bowl(self, stone: Stone) -> bool:
        return self.equipment.bowls[stone.kind.color].holds(stone.pose.position_mm)

    def _require_present(self, stone_id: int) -> None:
        """Raise InputError unless this is the id of a stone in the world."""
        if stone_id in self._state.fetcher.awaited:
            raise InputError("that stone is still in the bowl")
        if stone_id not in self._state.world.stones:
            raise InputError(f"there is no stone {reprlib.repr(stone_id)}")

    def _require_available(self, stone_id: int) -> None:
        """Raise InputError unless this is the id of a stone that the user may handle."""
        self._require_present(stone_id)
        if self._state.world.state(stone_id).held and stone_id not in self._state.handler.holds:
            raise InputError("that stone is still in the hand")

    def _require_room(self, count: int) -> None:
        if count > self._state.fetcher.room:
            raise InputError(f"the sandbox holds at most {MAX_STONES:,} stones")


def _bump(clock: Clock, direction_rad: float) -> Iterator[None]:
    """Accelerate the table through one cycle of a sine, a frame at a time."""
    for frame in range(_BUMP_FRAMES):
        push = _BUMP_MM_S2 * math.sin(2 * math.pi * (frame + 0.5) / _BUMP_FRAMES)
        clock.accelerate((push * math.sin(direction_rad), push * math.cos(direction_rad), 0.8 * push))
        yield
    clock.accelerate(ZERO)
