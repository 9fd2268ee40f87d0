"""The user's other hand in a sandbox, which sweeps stones with its side, or carries a bowl."""

from collections.abc import Container, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from itertools import count

from goishi.clips.clip import FRAME_S
from goishi.core.color import Color
from goishi.core.pose import Place, Pose
from goishi.equipment.equipment import bowl_name
from goishi.equipment.side_of_hand import AWAY, hand_solids
from goishi.equipment.stones import Stone
from goishi.errors import InputError
from goishi.game.sandbox.bowls import LiftedBowl, Movement, SandboxBowls
from goishi.game.sandbox.fetching import Fetcher
from goishi.physics.carrying import Carry
from goishi.physics.live import LiveWorld
from goishi.physics.solvers import ABILITIES
from goishi.physics.sweeping import Sweep

_FRAMES_PER_LOOK = 10


@dataclass
class Task:
    """A sweep, or the carrying of one colour's bowl."""

    motion: Sweep | Carry
    color: Color | None = None
    has_begun: bool = False
    cargo: frozenset[int] = frozenset()  # the ids of the stones of the bowl's heap that have not yet left it


Tasks = tuple[Task, ...]


def _copied(tasks: Iterable[Task]) -> Tasks:
    return tuple(replace(task, motion=copy(task.motion)) for task in tasks)


class FreeHand:
    """Does one task after another. The user's calls change the last, for as long as that is not ending.

    A task that waits for the user has no script running, so the sandbox can then be at rest.
    """

    def __init__(self, bowls: SandboxBowls, live: LiveWorld, fetcher: Fetcher, held: Container[int]) -> None:
        """`held` is a live view of the ids of the stones that the user holds."""
        self._bowls = bowls
        self._world = bowls.world
        self._live = live
        self._fetcher = fetcher
        self._held = held
        self._tasks: list[Task] = []
        self._is_running = False

    @property
    def carried_bowl(self) -> Color | None:
        """The colour of the bowl that the user has taken, and has not yet asked to set down."""
        return self._open_task.color if self._open_task else None

    @property
    def is_sweeping(self) -> bool:
        """Whether the user has put the hand on the table, and has not yet asked to lift it."""
        return bool(self._open_task and not self._open_task.color)

    @property
    def is_able(self) -> bool:
        """Whether a new task can begin."""
        try:
            self.require_able()
        except InputError:
            return False
        return True

    def require_free(self) -> None:
        """Raise InputError if the user holds a bowl, or keeps the hand on the table."""
        if self.carried_bowl:
            raise InputError(f"set the {self.carried_bowl} bowl down first")
        if self.is_sweeping:
            raise InputError("lift the sweeping hand first")

    def require_able(self) -> None:
        """Raise InputError unless a new task can begin."""
        if not ABILITIES[self._bowls.solver].moves_solids:
            raise InputError(
                f"on {self._bowls.solver} no hand sweeps or carries a bowl; use the exact solver"
            )
        self.require_free()
        for color in Color:
            self._fetcher.require_not_poured(color)

    def sweep(self, start_mm: Place, end_mm: Place, speed_mm_s: float) -> None:
        """Begin a sweep, once the earlier tasks are done."""
        self._tasks.append(Task(Sweep(self._bowls.equipment, start_mm, end_mm, speed_mm_s)))

    def take_bowl(self, color: Color) -> None:
        """Begin to carry a bowl, after the earlier tasks. One that is being set down is taken again."""
        last = self._tasks[-1] if self._tasks else None
        if last and last.color is color and isinstance(last.motion, Carry):
            last.motion.take_again()
        else:
            self._tasks.append(Task(Carry(self._bowls.equipment, self._bowls.standing[color]), color))

    def open_sweep(self) -> Sweep:
        """Return the sweep that the user is making. Raises InputError if there is none."""
        if self._open_task and isinstance(self._open_task.motion, Sweep):
            return self._open_task.motion
        raise InputError("the hand is not on the table")

    def open_carry(self) -> Carry:
        """Return the carrying of the bowl that the user holds. Raises InputError if there is none."""
        if self._open_task and isinstance(self._open_task.motion, Carry):
            return self._open_task.motion
        raise InputError("no bowl is in the hand")

    def resume(self) -> None:
        """Let the hand act from the next frame on. Call this whenever a task or the world is changed."""
        if self._tasks and not self._is_running:
            self._is_running = True
            self._live.start(self._run())

    def hand_over(self) -> Tasks:
        """Return the tasks as they stand now."""
        tasks = _copied(self._tasks)
        if tasks and tasks[0].has_begun and self._live.simulated_s:
            tasks[0].motion.wind_back(FRAME_S - self._live.simulated_s)
        return tasks

    def take_over(self, tasks: Tasks) -> None:
        """Go on with the tasks that another has handed over. A sweep is finished, and a bowl stays held."""
        self._tasks = list(_copied(tasks))
        for task in self._tasks:
            if not task.color:
                task.motion.is_ending = True
            if task.has_begun:
                self._place(task)
        self.resume()

    @property
    def _open_task(self) -> Task | None:
        return self._tasks[-1] if self._tasks and not self._tasks[-1].motion.is_ending else None

    def _run(self) -> Iterator[None]:
        while self._tasks:
            task = self._tasks[0]
            if not task.has_begun:
                while self._bowls.lifted or (task.color and self._fetcher.is_busy):
                    yield
                self._begin(task)
            if isinstance(task.motion, Sweep):
                yield from self._sweep(task.motion)
            else:
                yield from self._carry(task, task.motion)
            if not task.motion.is_ending:
                break
            del self._tasks[0]
        self._is_running = False

    def _begin(self, task: Task) -> None:
        if isinstance(task.motion, Sweep):
            task.motion.appear(self._world, self._bowls.scene.solids)
        elif task.color:
            task.motion.pick_up(self._bowls.scene, bowl_name(task.color), self._bowls.standing[task.color])
            task.cargo = frozenset(stone.id for stone in self._bowls.heap(task.color))
        task.has_begun = True
        self._place(task)

    def _place(self, task: Task) -> None:
        """Put a task's solid where the task has it."""
        pose = task.motion.pose
        if task.color:
            self._world.place_solid(bowl_name(task.color), pose)
            self._show_bowl(task, pose)
        else:
            self._place_hand(pose)
            self._bowls.hand = Movement(pose, pose)

    def _place_hand(self, pose: Pose) -> None:
        for part in hand_solids(pose):
            self._world.place_solid(part.name, part.pose)

    def _sweep(self, sweep: Sweep) -> Iterator[None]:
        """Move the hand until it is gone, or waits for the user."""
        while not (sweep.is_gone or sweep.is_idle):
            before = sweep.pose
            sweep.step(self._world)
            self._bowls.hand = Movement(before, sweep.pose)
            yield
        if sweep.is_gone:
            self._place_hand(AWAY)
            self._bowls.hand = None
        else:
            sweep.stop(self._world)
            self._bowls.hand = Movement(sweep.pose, sweep.pose)

    def _carry(self, task: Task, carry: Carry) -> Iterator[None]:
        """Move a bowl until it has landed, or until it waits for the user and no stone moves."""
        assert task.color
        for frame in count():
            if carry.has_landed:
                break
            if frame % _FRAMES_PER_LOOK == 0:
                if frame and carry.is_idle and not self._world.awake:
                    self._show_bowl(task, carry.pose)
                    return
                self._number(task, carry.look(self._world))
            before = carry.pose
            carry.step(self._world)
            self._show_bowl(task, before)
            yield
        self._bowls.standing[task.color] = carry.bowl
        del self._bowls.lifted[task.color]
        self._number(task, task.cargo - {stone.id for stone in self._bowls.heap(task.color)})

    def _show_bowl(self, task: Task, before: Pose) -> None:
        def within(stones: Iterable[Stone]) -> list[Stone]:
            return [stone for stone in stones if stone.id in task.cargo]

        assert task.color
        self._bowls.lifted[task.color] = LiftedBowl(Movement(before, task.motion.pose), within)

    def _number(self, task: Task, outside: Iterable[int]) -> None:
        """Give ids of their own to those stones of a bowl's heap that are now outside it."""
        left = task.cargo.intersection(outside)
        task.cargo -= left
        for stone_id in sorted(left):
            if stone_id in self._world.stones and stone_id not in self._held:
                stone, motion, _, _ = self._world.state(stone_id)
                self._world.remove(stone_id)
                self._world.add(stone._replace(id=self._fetcher.new_id()), motion)
