"""A sandbox that opens and fills its bowls in the background, so that the window stays alive."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from goishi.clips.clip import FRAME_S, Impact
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import StoneKind
from goishi.game.sandbox.bowls import Heap
from goishi.game.sandbox.history import StillSandbox
from goishi.game.sandbox.sandbox import Sandbox, warm_up
from goishi.viewer.shell import Shell

# The real time that the physics may take between two frames: this share of the time that it is to simulate,
# within these limits. A pile that needs more plays in slow motion.
_BUDGET_SHARE, _BUDGET_S = 0.8, (0.04, 0.2)

Request = Callable[[Sandbox], object]


class LiveSandbox:
    """The workers compile the solver and settle the heaps. What the user asks for meanwhile waits.

    `seen` is the table as of the last change, and stays the same object until the next.
    """

    def __init__(self, shell: Shell, equipment: Equipment, seed: int, solver: str) -> None:
        self._shell, self._new_sandbox = shell, partial(Sandbox, equipment, seed, solver)
        self._warming = shell.workers.submit(warm_up, equipment, solver)
        self._opening: Future[Sandbox] | None = None
        self._stocking: Future[Heap] | None = None
        self._waiting: deque[Request] = deque()
        self.sandbox: Sandbox | None = None
        self.seen = StillSandbox(equipment, {}, [], {})
        self._busy = self._touched = False
        self._spare_s = 0.0  # time that has passed, but is less than one of the solver's frames

    @property
    def state(self) -> str:
        return (
            "filling the bowl" if self._stocking else "moving" if self._busy or self._waiting else "at rest"
        )

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def touch(self) -> Sandbox:
        """The sandbox, to act at once on a stone that has been seen in it."""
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
        if not (sandbox := self.sandbox or self._open()):
            return []
        self._catch_up(sandbox)
        if not (self._touched or (duration_s and self._busy)):
            return []
        budget_s = min(max(_BUDGET_SHARE * duration_s, _BUDGET_S[0]), _BUDGET_S[1])
        # A part of a frame would be simulated twice, and the eye would not see the difference.
        frames, self._spare_s = divmod(self._spare_s + duration_s + 1e-12, FRAME_S)
        impacts = sandbox.advance(frames * FRAME_S, budget_s)
        self.seen, self._busy, self._touched = sandbox.still(), sandbox.busy, False
        return impacts

    def close(self) -> None:
        if self.sandbox:
            self.sandbox.close()

    def _open(self) -> Sandbox | None:
        if not self._opening and self._warming.done():
            self._warming.result()
            # Even from its cache, the solver takes a second to load.
            self._opening = (loader := ThreadPoolExecutor(1)).submit(self._new_sandbox)
            loader.shutdown(wait=False)
        if self._opening and self._opening.done():
            self.sandbox, self._touched = self._opening.result(), True
        return self.sandbox

    def _catch_up(self, sandbox: Sandbox) -> None:
        """Do what was asked for, as far as the next heap that is not yet settled."""
        if (stocking := self._stocking) and stocking.done():
            self._stocking = None
            if not self._shell.attempt(lambda: sandbox.stock(stocking.result())):
                self._waiting.popleft()
        while self._waiting and not self._stocking:
            self._shell.attempt(partial(self._waiting.popleft(), self.touch()))

    def _stock(self, kind: StoneKind, sandbox: Sandbox) -> None:
        sandbox.kinds[kind.color] = kind
        if task := sandbox.stocking_task(kind.color):
            self._stocking = self._shell.workers.submit(task)
