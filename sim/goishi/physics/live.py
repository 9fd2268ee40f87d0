"""A world that runs as time is asked for, under scripts that act before every frame."""

import math
import time
from collections.abc import Callable, Iterator, Sequence

from goishi.clips.clip import FRAME_S, Impact
from goishi.physics.world import World

_ENDED = object()
_DIGITS = 9  # times are the same if they agree to the nanosecond


class LiveWorld:
    """Advances a world in whole frames, so that how the caller divides the time never changes a pose.

    Time that is asked for beyond the last whole frame is `owed_s`, and counts towards the next frame.
    """

    def __init__(self, world: World, is_heard: bool = True) -> None:
        """Unless the world `is_heard`, its impacts are left out, which saves time."""
        self._world = world
        self._is_heard = is_heard
        self.on_frame: Callable[[Sequence[Impact]], None] | None = None  # is called after each whole frame
        self._scripts: list[Iterator[object]] = []
        self._stopped = False
        self._frame_has_begun = False  # whether the scripts have acted for the present frame
        self._asked_s = 0.0  # how much of the present frame the caller has asked for
        self.simulated_s = 0.0  # and how much of it the world has been through, which only `catch_up` raises

    @property
    def busy(self) -> bool:
        """Whether anything moves, or is about to."""
        return not self._stopped and bool(self._scripts or self._world.awake)

    @property
    def owed_s(self) -> float:
        """How far the world is behind the time that was asked for. It is less than a frame."""
        # It is rounded, since the last digits of a sum depend on how it was divided.
        return max(round(self._asked_s - self.simulated_s, _DIGITS), 0.0)

    def start(self, script: Iterator[object]) -> None:
        """Resume this generator before each frame, until it ends."""
        self._scripts.append(script)

    def stop(self) -> None:
        """Let no more time pass, whatever still moves."""
        self._stopped = True

    def advance(self, duration_s: float, budget_s: float = math.inf) -> list[Impact]:
        """Let time pass, and return the impacts, timed from the world's time at the call.

        It stops early once all is at rest, or once `budget_s` of real time is spent.
        """
        deadline = time.perf_counter() + budget_s
        start_s = self._world.time_s
        asked_s = self._asked_s + duration_s  # from the start of the present frame
        frames = math.floor((asked_s + 10**-_DIGITS) / FRAME_S)
        impacts: list[Impact] = []
        for _ in range(frames):
            self.begin_frame()
            struck: Sequence[Impact] = ()
            if self.busy:
                elapsed_s = self._world.time_s - start_s
                step_s = FRAME_S - self.simulated_s
                struck = self._world.advance(step_s, step_s, tracks=False, impacts=self._is_heard).impacts
                impacts += [impact.delayed(elapsed_s) for impact in struck]
            self._end_frame()
            if self.on_frame:
                self.on_frame(struck)
            if not self.busy or time.perf_counter() > deadline:
                return impacts
        self._asked_s = asked_s - frames * FRAME_S
        if not self.busy:  # the next action starts a new frame
            self._end_frame()
        return impacts

    def begin_frame(self) -> None:
        """Let the scripts act for the present frame, unless they have done so."""
        if not self._frame_has_begun:
            self._frame_has_begun = True
            scripts, self._scripts = self._scripts, []  # a script may start others as it acts
            self._scripts[:0] = [script for script in scripts if next(script, _ENDED) is not _ENDED]

    def catch_up(self) -> None:
        """Simulate the time that is owed, so that a change to the world happens at the caller's time."""
        if self.owed_s:
            self.begin_frame()
            self._world.advance(self.owed_s, self.owed_s, tracks=False)
            self.simulated_s += self.owed_s

    def resume_scripts(self) -> bool:
        """Let each script act, for a caller who advances the world itself. Return whether any goes on."""
        self.begin_frame()
        self._end_frame()
        return bool(self._scripts)

    def _end_frame(self) -> None:
        self._frame_has_begun = False
        self._asked_s = self.simulated_s = 0.0
