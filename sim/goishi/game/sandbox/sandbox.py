"""Stones with no rules, simulated as time is asked for."""

import math
import reprlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Self

from numpy.typing import ArrayLike

from goishi.clips.clip import Impact
from goishi.core.argument_types import checked, require_type
from goishi.core.color import Color
from goishi.core.notebook import ShownInNotebooks
from goishi.core.pose import GRAVITY_MM_S2, UPRIGHT, ZERO, Motion, Pose
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import Stone, StoneKind
from goishi.errors import InputError, require_between
from goishi.game.sandbox.bowls import Heap, SandboxBowls, bowlful_task
from goishi.game.sandbox.clock import Clock
from goishi.game.sandbox.fetching import MAX_STONES, Fetcher
from goishi.game.sandbox.handling import Handler, Hold
from goishi.game.sandbox.history import UNDO_STEPS, Checkpoint, PackedStones, StillSandbox
from goishi.game.sandbox.placing import read_motion, read_pose, require_clear, require_within_reach
from goishi.game.sandbox.traces import Sampling, Traces, record_traces
from goishi.physics.contact_forces import Contacts
from goishi.physics.live import LiveWorld
from goishi.physics.release import MAX_SPEED_MM_S, MAX_SPIN_RAD_S
from goishi.physics.solvers import AUTO, EXACT, solver_named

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
        self._seed = seed
        self._closed = False
        self._bowls = SandboxBowls(self.equipment, self.solver)
        self._enter_world()
        self._fresh = self._checkpoint()
        self._history: deque[tuple[str, Checkpoint]] = deque(maxlen=UNDO_STEPS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Sandbox of {len(self.stones)} stones, {'moving' if self.busy else 'at rest'}>"

    def close(self) -> None:
        """Free the solver. The stones can still be read, but any call that would move one is refused."""
        if not self._closed:
            self._closed = True
            self._world.close()

    @property
    def stones(self) -> dict[int, Stone]:
        """The stones that were placed or have left the bowls, by their ids."""
        return {stone.id: stone for stone in self._clock.at_present(self._bowls.stones_outside)}

    @property
    def all_stones(self) -> list[Stone]:
        """Every stone in sight, with those in the bowls."""
        return self._clock.at_present(self._bowls.all_stones)

    @property
    def lifted_bowls(self) -> dict[Color, Pose]:
        """The pose of the foot of any bowl that is being poured."""
        return self._clock.lifted_bowls

    @property
    def busy(self) -> bool:
        """Whether anything moves, or is about to."""
        return self._live.busy

    @property
    def moving_count(self) -> int:
        """How many of the stones that were drawn from the bowls are awake."""
        return sum(stone_id >= 0 for stone_id in self._world.awake)

    def advance(self, duration_s: float, budget_s: float = math.inf) -> list[Impact]:
        """Let time pass, and return the impacts, timed from the call.

        It stops early once all is at rest, or once `budget_s` of real time is spent. However the time
        between two actions is divided among calls, the stones end in the same places.
        """
        require_between("duration", duration_s, 0, _MAX_TIME_S, "s")
        if not (isinstance(budget_s, float) and budget_s == math.inf):  # which is no budget
            require_between("budget", budget_s, 0, _MAX_TIME_S, "s")
        if self.busy:
            self._require_open()
        return self._clock.advance(float(duration_s), float(budget_s))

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
            for stone_id in ids - self._fetcher.awaited:
                self._require_present(stone_id)
        self._catch_up()
        return record_traces(self._world, self._live, sampling, ids)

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
        self._require_room(1)
        self._bowls.require_not_covered(pose.position_mm)
        require_clear(Stone(0, kind, pose), self.all_stones, self._bowls.scene_with(self.lifted_bowls))
        self._begin_action("place")
        stone_id = self._fetcher.new_id()
        self._world.add(Stone(stone_id, kind, pose), motion)
        return stone_id

    @checked
    def motion(self, stone_id: int) -> Motion:
        """Return a stone's `velocity_mm_s` and `angular_velocity_rad_s` now, along the board's axes."""
        self._require_present(stone_id)
        return self._clock.motion(stone_id)

    def contacts(self) -> Contacts:
        """Return each contact that now bears a force on one of `stones`. No time passes.

        A stone of a bowl's heap appears only as the `other` of a contact. Raises InputError on pybullet.
        """
        return self._world.contacts([stone.id for stone in self._bowls.stones_outside], self._live.owed_s)

    @checked
    def drop(self, x_mm: float, y_mm: float, color: str = "white", height_mm: float = 12.0) -> int:
        """Take a bowl's top stone, let it fall from this far above whatever is there, and return its id.

        The hand lets it go at a tilt of 5° to 15°, in any direction, which the sandbox's `seed` decides;
        `place` is exact. While its bowl is in use, or either is poured, the stone waits its turn there.
        """
        require_within_reach(x_mm, y_mm)
        require_between("height", height_mm, 0, 1000, "mm")
        self._require_room(1)
        kind = self._stocked_kind(color)
        self._begin_action("drop")
        return self._fetcher.drop(kind, (x_mm, y_mm), height_mm)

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
        self._fetcher.require_not_poured(kind.color)
        self._begin_action("pour")
        self._fetcher.pour(kind, (x_mm, y_mm), count)

    @checked
    def stocking_task(self, color: str) -> Callable[[], Heap] | None:
        """Return the call that settles a bowlful of a colour's next stones, or None if the sandbox has one.

        `drop` and `pour` make that call themselves, which may take seconds. To keep a window lively, make it
        in another process first, and give its result to `stock`.
        """
        kind = self._next_kind(color)
        return None if kind in self._bowls.bowlfuls else bowlful_task(self.equipment, kind)

    def stock(self, heap: Heap) -> None:
        """Keep the result of a `stocking_task`."""
        is_heap = isinstance(heap, tuple | list) and heap and all(isinstance(each, Stone) for each in heap)
        if not is_heap or not all(map(self._is_in_its_bowl, heap)):
            raise InputError(f"`heap` must be the result of a stocking task, not {reprlib.repr(heap)}")
        self._bowls.bowlfuls[heap[0].kind] = tuple(heap)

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
        self._catch_up()
        self._handler.let_go(stone_id)

    @checked
    def remove(self, stone_id: int) -> None:
        """Take a stone out of the sandbox. Any that lay on it fall."""
        self._require_available(stone_id)
        self._begin_action("remove")
        self._handler.let_go(stone_id)
        self._fetcher.remove(stone_id)

    def clear(self) -> None:
        """Start afresh, with full bowls and nothing else. `kinds` stays as it is."""
        self._begin_action("clear")
        self._restore(self._fresh)

    @property
    def last_action(self) -> str | None:
        """What `undo` would take back, such as "drop" or "pour", if anything."""
        return self._history[-1][0] if self._history else None

    def undo(self) -> None:
        """Go back to the moment before the last action, of the last 100. Raises InputError if there is none.

        All from taking hold of a stone to letting it go is one action. What was moving at that moment goes
        on moving, a stone in the hand is set down, and a bowl that was in the air is poured again.
        """
        self._require_open()
        if not self._history:
            raise InputError("there is nothing to undo")
        _, checkpoint = self._history.pop()
        self._restore(checkpoint)

    def still(self) -> StillSandbox:
        """Return the table as it looks now, for `render` or `export` to take later or in another process."""
        return StillSandbox(self.equipment, self.stones, self.all_stones, self.lifted_bowls)

    @checked
    def bump(self, direction_deg: float = 0.0) -> None:
        """Jolt the table up and to one side: one cycle of a sine in its acceleration."""
        self._begin_action("bump")
        self._live.start(_bump(self._clock, math.radians(direction_deg)))

    def _enter_world(self) -> None:
        """Make the clock and the hands for the bowls' new world."""
        self._world = self._bowls.world
        self._live = LiveWorld(self._world)
        self._clock = Clock(self._bowls, self._live)
        self._handler = Handler(self._bowls, self._live)
        self._fetcher = Fetcher(self._bowls, self._live, self._handler.holds, self._seed)
        # Motions are slow to read, and a program may place a thousand stones before any time passes.
        self._motions: dict[int, Motion] = {}
        self._motions_read_s = self._world.time_s

    def _catch_up(self) -> None:
        """Make the world ready to be changed. Raises InputError if the sandbox is closed."""
        self._require_open()
        self._clock.catch_up()

    def _begin_action(self, name: str) -> None:
        """Remember the moment before an action, for `undo`. All its arguments must have been checked."""
        self._catch_up()
        self._history.append((name, self._checkpoint()))

    def _begin_handling(self, name: str, stone_id: int) -> None:
        """Begin an action on a stone, unless the user still holds it, so that the last action goes on."""
        hold = self._handler.holds.get(stone_id)
        if hold and not hold.ending:
            self._catch_up()
        else:
            self._begin_action(name)

    def _checkpoint(self) -> Checkpoint:
        world = self._world
        known = self._motions if self._motions_read_s == world.time_s else {}
        self._motions = {each: known.get(each) or world.state(each).motion for each in world.awake}
        self._motions_read_s = world.time_s
        agenda, stones = self._fetcher.hand_over()
        holds = {stone_id: replace(hold) for stone_id, hold in self._handler.holds.items()}
        return Checkpoint(PackedStones(stones, self._motions), self._bowls.still_heaps, agenda, holds)

    def _restore(self, checkpoint: Checkpoint) -> None:
        stones = list(checkpoint.stones)
        self._world.close()
        self._bowls.start_world([stone for stone, motion in stones if not motion], checkpoint.still_heaps)
        self._enter_world()
        for stone, motion in stones:
            if motion:
                self._world.add(stone, motion)
        for stone_id, hold in checkpoint.holds.items():
            if stone_id in self._world.stones:
                self._handler.take(stone_id, replace(hold, ending=True))
        self._fetcher.take_over(checkpoint.agenda)

    def _take(self, action: str, stone_id: int) -> Hold:
        self._require_available(stone_id)
        self._begin_handling(action, stone_id)
        return self._handler.take(stone_id)

    def _launch(self, action: str, stone_id: int, motion: Motion) -> None:
        self._require_available(stone_id)
        self._begin_handling(action, stone_id)
        self._handler.let_go(stone_id)
        self._world.set_motion(stone_id, motion)
        self._motions[stone_id] = motion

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
        self._bowls.bowlful(kind)
        return kind

    def _is_in_its_bowl(self, stone: Stone) -> bool:
        return self.equipment.bowls[stone.kind.color].holds(stone.pose.position_mm)

    def _require_present(self, stone_id: int) -> None:
        """Raise InputError unless this is the id of a stone in the world."""
        if stone_id in self._fetcher.awaited:
            raise InputError("that stone is still in the bowl")
        if stone_id not in self._world.stones:
            raise InputError(f"there is no stone {reprlib.repr(stone_id)}")

    def _require_available(self, stone_id: int) -> None:
        """Raise InputError unless this is the id of a stone that the user may handle."""
        self._require_present(stone_id)
        if self._world.state(stone_id).held and stone_id not in self._handler.holds:
            raise InputError("that stone is still in the hand")

    def _require_room(self, count: int) -> None:
        if count > self._fetcher.room:
            raise InputError(f"the sandbox holds at most {MAX_STONES:,} stones")

    def _require_open(self) -> None:
        if self._closed:
            raise InputError("the sandbox is closed")


def _bump(clock: Clock, direction_rad: float) -> Iterator[None]:
    """Accelerate the table through one cycle of a sine, a frame at a time."""
    for frame in range(_BUMP_FRAMES):
        push = _BUMP_MM_S2 * math.sin(2 * math.pi * (frame + 0.5) / _BUMP_FRAMES)
        clock.accelerate((push * math.sin(direction_rad), push * math.cos(direction_rad), 0.8 * push))
        yield
    clock.accelerate(ZERO)


def warm_up(equipment: Equipment, solver: str) -> None:
    """Compile the solver and settle the heaps, so that any process then finds them in the caches."""
    Sandbox(equipment, solver=solver).close()
