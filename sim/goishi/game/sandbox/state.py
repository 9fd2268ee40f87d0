"""A sandbox's world and hands as they now are, and the history of its actions, which can be undone."""

from collections import deque
from dataclasses import replace

from goishi.core.pose import Motion
from goishi.errors import InputError
from goishi.game.sandbox.bowls import SandboxBowls
from goishi.game.sandbox.clock import Clock
from goishi.game.sandbox.fetching import Fetcher
from goishi.game.sandbox.free_hand import FreeHand
from goishi.game.sandbox.handling import Handler
from goishi.game.sandbox.history import UNDO_STEPS, Checkpoint, PackedStones
from goishi.game.sandbox.recording import Recorder
from goishi.physics.live import LiveWorld


class SandboxState:
    """The parts that a Sandbox's actions work on. `undo` and `clear` replace all of them but `bowls`."""

    def __init__(self, bowls: SandboxBowls, seed: int) -> None:
        self.bowls = bowls
        self._seed = seed
        self._closed = False
        self._recorder: Recorder | None = None
        self._enter_world()
        self._fresh = self._checkpoint()
        self._history: deque[tuple[str, Checkpoint]] = deque(maxlen=UNDO_STEPS)

    @property
    def last_action(self) -> str | None:
        """The name of the action that `undo` would take back."""
        return self._history[-1][0] if self._history else None

    def close(self) -> None:
        """Free the solver."""
        if not self._closed:
            self._closed = True
            self.world.close()

    def require_open(self) -> None:
        """Raise InputError if the solver has been freed."""
        if self._closed:
            raise InputError("the sandbox is closed")

    def record(self) -> Recorder:
        """Return a new recorder, which watches this world and those that replace it."""
        self._recorder = Recorder()
        self._recorder.watch(self.bowls, self.live, self.clock)
        return self._recorder

    def catch_up(self) -> None:
        """Make the world ready to be changed. Raises InputError if the sandbox is closed."""
        self.require_open()
        self.clock.catch_up()
        self.free_hand.resume()

    def begin_action(self, name: str) -> None:
        """Remember the moment before an action, for `undo`. All its arguments must have been checked."""
        self.catch_up()
        self._history.append((name, self._checkpoint()))
        if self._recorder:
            self._recorder.note_action()

    def begin_handling(self, name: str, stone_id: int) -> None:
        """Begin an action on a stone, unless the user still holds it, so that the last action goes on."""
        hold = self.handler.holds.get(stone_id)
        if hold and not hold.ending:
            self.catch_up()
        else:
            self.begin_action(name)

    def go_on_with(self, name: str) -> None:
        """Go on with the free hand's action or, if another has come between, begin it anew."""
        if self.last_action == name:
            self.catch_up()
        else:
            self.begin_action(name)

    def set_motion(self, stone_id: int, motion: Motion) -> None:
        """Give a stone a new motion, which the next checkpoint has even if no time passes first."""
        self.world.set_motion(stone_id, motion)
        self._motions[stone_id] = motion

    def clear(self) -> None:
        """Go back to the state at the start, as an action that can itself be undone."""
        self.begin_action("clear")
        self._restore(self._fresh)

    def undo(self) -> None:
        """Go back to the moment before the last action. Raises InputError if there is none."""
        self.require_open()
        if not self._history:
            raise InputError("there is nothing to undo")
        _, checkpoint = self._history.pop()
        self._restore(checkpoint)

    def _enter_world(self) -> None:
        """Make the clock and the hands for the bowls' new world."""
        self.world = self.bowls.world
        self.live = LiveWorld(self.world)
        self.clock = Clock(self.bowls, self.live)
        self.handler = Handler(self.bowls, self.live)
        self.fetcher = Fetcher(self.bowls, self.live, self.handler.holds, self._seed)
        self.free_hand = FreeHand(self.bowls, self.live, self.fetcher, self.handler.holds)
        if self._recorder:
            self._recorder.watch(self.bowls, self.live, self.clock)
        # Motions are slow to read, and a program may place a thousand stones before any time passes.
        self._motions: dict[int, Motion] = {}
        self._motions_read_s = self.world.time_s

    def _checkpoint(self) -> Checkpoint:
        world = self.world
        known = self._motions if self._motions_read_s == world.time_s else {}
        self._motions = {each: known.get(each) or world.state(each).motion for each in world.awake}
        self._motions_read_s = world.time_s
        agenda, stones = self.fetcher.hand_over()
        holds = {stone_id: replace(hold) for stone_id, hold in self.handler.holds.items()}
        return Checkpoint(
            PackedStones(stones, self._motions),
            self.bowls.still_heaps,
            agenda,
            holds,
            dict(self.bowls.standing),
            self.free_hand.hand_over(),
        )

    def _restore(self, checkpoint: Checkpoint) -> None:
        stones = list(checkpoint.stones)
        self.world.close()
        self.bowls.standing = dict(checkpoint.standing)
        self.bowls.start_world([stone for stone, motion in stones if not motion], checkpoint.still_heaps)
        self._enter_world()
        for stone, motion in stones:
            if motion:
                self.world.add(stone, motion)
        for stone_id, hold in checkpoint.holds.items():
            if stone_id in self.world.stones:
                self.handler.take(stone_id, replace(hold, ending=True))
        self.free_hand.take_over(checkpoint.tasks)
        self.fetcher.take_over(checkpoint.agenda)
