"""A sandbox that opens and fills its bowls in the background, so that the window stays alive."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from goishi.clips.clip import FRAME_S, Impact
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import StoneKind
from goishi.game.bowls import Bowls
from goishi.game.sandbox.bowls import Heap
from goishi.game.sandbox.history import StillSandbox
from goishi.game.sandbox.preparing import compile_solver, is_compiled, settle_heaps
from goishi.game.sandbox.recording import Recorder
from goishi.game.sandbox.sandbox import Sandbox
from goishi.viewer.shell import Shell

# The real time that the physics may take between two frames: this share of the time that it is to simulate,
# within these limits. A pile that needs more plays in slow motion.
_BUDGET_SHARE = 0.8
_BUDGET_S = (0.04, 0.2)
_HECTIC_STONES = 30

Request = Callable[[Sandbox], object]


class _Job(NamedTuple):
    """Slow work that a worker does before the sandbox opens."""

    doing: str
    result: Future[None]
    started_at: float


_compiling: WeakKeyDictionary[Shell, _Job] = WeakKeyDictionary()


def start_compiling(shell: Shell, solver: str) -> _Job | None:
    """Have a worker compile a solver, unless one already does. Return the job, if one is needed."""
    if is_compiled(solver):
        return None
    if shell not in _compiling:
        doing = "Compiling the solver, once only. That takes about half a minute"
        _compiling[shell] = _Job(doing, shell.workers.submit(compile_solver), time.monotonic())
    return _compiling[shell]


class LiveSandbox:
    """The workers compile the solver and settle the heaps. What the user asks for meanwhile waits.

    `seen` is the table as of the last change, and stays the same object until the next.
    """

    def __init__(self, shell: Shell, equipment: Equipment, seed: int, solver: str) -> None:
        self._shell = shell
        self._equipment = equipment
        self._seed = seed
        self._solver = solver
        self._job = start_compiling(shell, solver)
        self._has_heaps = Bowls.are_stored(equipment)
        self._stocking: Future[Heap] | None = None
        self._waiting: deque[Request] = deque()
        self.sandbox: Sandbox | None = None
        self.recorder = Recorder()
        self.seen = StillSandbox(
            equipment, {}, Bowls.filled(equipment).stones() if self._has_heaps else [], {}
        )
        self.is_hectic = False  # whether a bowl, the hand or many stones move
        self._busy = self._touched = False
        self._spare_s = 0.0  # time that has passed, but is less than one of the solver's frames

    @property
    def state(self) -> str:
        if self._stocking:
            return "filling the bowl"
        return "moving" if self._busy or self._touched or self._waiting else "at rest"

    @property
    def waiting_for(self) -> str:
        """The slow work that is going on, in words."""
        if self._job:
            return f"{self._job.doing}: {time.monotonic() - self._job.started_at:.0f} s so far"
        return "Filling the bowl with the new kind of stone" if self._stocking else ""

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def touch(self) -> Sandbox:
        """Return the sandbox, which must be open, to act on it at once."""
        assert self.sandbox
        self._touched = True
        return self.sandbox

    def ask(self, request: Request, needs: StoneKind | None = None) -> None:
        """Do something after all that was asked for before, and once a bowlful that it `needs` is settled."""
        if needs:
            self._waiting.append(partial(self._stock, needs))
        self._waiting.append(request)

    def advance(self, duration_s: float) -> list[Impact]:
        """Let time pass. With none to pass and nothing asked for, the sandbox is not touched."""
        sandbox = self.sandbox or self._open()
        if not sandbox:
            return []
        self._catch_up(sandbox)
        if not (self._touched or (duration_s and self._busy)):
            return []
        budget_s = min(max(_BUDGET_SHARE * duration_s, _BUDGET_S[0]), _BUDGET_S[1])
        # A part of a frame would be simulated twice, and the eye would not see the difference.
        frames, self._spare_s = divmod(self._spare_s + duration_s + 1e-12, FRAME_S)
        impacts = sandbox.advance(frames * FRAME_S, budget_s)
        bowl_was_at = self.seen.lifted_bowls
        self.seen = sandbox.still()
        self._busy = sandbox.busy
        self._touched = False
        if frames:
            has_solid = self.seen.hand or sandbox.carried_bowl or self.seen.lifted_bowls != bowl_was_at
            self.is_hectic = bool(has_solid) or sandbox.moving_count > _HECTIC_STONES
        self.is_hectic &= self._busy
        return impacts

    def close(self) -> None:
        if self.sandbox:
            self.sandbox.close()

    def _open(self) -> Sandbox | None:
        """Go on to the next job once the last is done, and after all of them return the open sandbox."""
        if self._job:
            if not self._job.result.done():
                return None
            self._job.result.result()
            self._job = None
        if not self._has_heaps:
            self._has_heaps = True
            settling = self._shell.workers.submit(settle_heaps, self._equipment, self._solver)
            self._job = _Job("Filling the bowls", settling, time.monotonic())
            return None
        self.sandbox = Sandbox(self._equipment, self._seed, self._solver)
        self.recorder = self.sandbox.record()
        return self.touch()

    def _catch_up(self, sandbox: Sandbox) -> None:
        """Do what was asked for, as far as the next heap that is not yet settled."""
        stocking = self._stocking
        if stocking and stocking.done():
            self._stocking = None
            if not self._shell.attempt(lambda: sandbox.stock(stocking.result())):
                self._waiting.popleft()
        while self._waiting and not self._stocking:
            self._shell.attempt(partial(self._waiting.popleft(), self.touch()))

    def _stock(self, kind: StoneKind, sandbox: Sandbox) -> None:
        sandbox.kinds[kind.color] = kind
        if task := sandbox.stocking_task(kind.color):
            self._stocking = self._shell.workers.submit(task)
