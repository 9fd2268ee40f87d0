"""The stones on the bench, and the playing of their trials. It never makes the window wait."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from goishi.clips.clip import Impact
from goishi.clips.playback import Playback
from goishi.equipment.stones import Stone
from goishi.lab.drop import Drop, Trial
from goishi.lab.solvers import is_quick
from goishi.video.lineup import POISED_S, Lineup, Row
from goishi.viewer.bench.readings import Readings
from goishi.viewer.bench.throw import Throw
from goishi.viewer.shell import Shell

_RELEASE = ("tilt_deg", "direction_deg", "gap_mm", "spin_rad_s", "velocity_mm_s", "angular_velocity_rad_s")
_TOSS = ("toss", "seed")
_LEAST_TOSS_MM = 20
_STEADY_S = 0.12  # a slider that has been still for this long has its drop simulated
_NOTICED_S = 0.7  # a longer wait is explained
_MOST_QUICK_DROPS = 3


class Bench:
    """Throws side by side. The chosen one takes the changes, and the others are pinned.

    After a change the stones are shown poised at once, and `lineup` is None until they are simulated.
    """

    def __init__(self, shell: Shell, throws: Sequence[Throw]) -> None:
        self._shell, self.throws, self.chosen = shell, list(throws), len(throws) - 1
        self.alike = len(throws) > 1  # whether all are let go as the chosen one is
        self.row = Row([throw.drop for throw in throws])
        self.readings: Readings | None = None
        self.failure = ""  # why the row could not be simulated
        self.held = False  # by the mouse, so that the stones stay poised
        self.time_s = 0.0  # in the lineup's clip
        self._playback = Playback(self.row.poised)
        self._trials: dict[Drop, Trial] = {}
        self._changed_at, self._is_asked_for = time.monotonic(), False  # of the row, and its lineup
        self._running: tuple[Row | None, Future[Lineup]] | None = None
        self._is_warm = False
        self._tosses = 0

    @property
    def throw(self) -> Throw:
        return self.throws[self.chosen]

    @property
    def lineup(self) -> Lineup | None:
        return self.readings.lineup if self.readings else None

    @property
    def trial_time_s(self) -> float:
        """The time since the stones were let go."""
        return max(self.time_s - POISED_S, 0.0)

    @property
    def stones(self) -> list[Stone]:
        return self._playback.stones

    @property
    def is_over(self) -> bool:
        """Whether the trials have played to their end."""
        return bool(self.lineup) and not self._playback.busy

    @property
    def is_waiting(self) -> bool:
        """Whether the stones have been poised for longer than usual, since a worker has their trials."""
        return not self.lineup and bool(self._running) and time.monotonic() - self._changed_at > _NOTICED_S

    def change(self, **changes: Any) -> None:
        """Change the chosen throw, and drop again. Raises InputError, and changes nothing, if it cannot."""
        throw = self.throw.changed(**changes)
        shared: dict[str, Any] = {"slope_deg": throw.drop.slope_deg}  # there is only one board
        if self.alike:
            shared |= {name: throw.values.get(name) for name in (*_RELEASE, *_TOSS)}
        if not (self._is_warm or self._running):
            # A slider will soon ask for the exact solver, so a worker loads it now. This lineup is not shown.
            self._is_warm = True
            self._running = None, self._shell.workers.submit(Lineup, [Drop(solver="exact")])
        self._arrange(
            [throw if each is self.throw else _sharing(each, shared, throw) for each in self.throws]
        )

    def toss(self) -> None:
        """Toss the chosen stone anew, from high enough to tumble."""
        drop = self.throw.drop
        self._tosses = max(self._tosses, drop.seed) + 1
        self.change(toss=True, seed=self._tosses, gap_mm=max(drop.release.gap_mm, _LEAST_TOSS_MM))

    def pin(self) -> None:
        """Keep the chosen throw, and choose a copy beside it. Raises InputError if the board is full."""
        self._arrange([*self.throws, self.throw.changed()])
        self.chosen = len(self.throws) - 1

    def remove(self, index: int) -> None:
        """Take one of several stones away."""
        self._arrange([*self.throws[:index], *self.throws[index + 1 :]])
        self.chosen = min(self.chosen - (index < self.chosen), len(self.throws) - 1)

    def seek(self, time_s: float) -> None:
        """Show the stones as they are at this time of the clip."""
        self._playback, self.time_s = Playback((self.lineup or self.row).poised), 0.0
        if self.lineup:
            self._playback.add(self.lineup.clip)
        self._play(max(time_s, 0.0))

    def advance(self, duration_s: float) -> list[Impact]:
        """Let time pass, see to the simulation, and return the impacts."""
        if self.held:
            return []
        impacts = self._play(duration_s)
        if self._running and self._running[1].done():
            (row, future), self._running = self._running, None
            if row is self.row:
                self._attempt(lambda: self._take(future.result()))
        if not self._is_asked_for and time.monotonic() - self._changed_at >= _STEADY_S:
            self._attempt(self._simulate)
        return impacts

    def _attempt(self, simulate: Callable[[], None]) -> None:
        if not self._shell.attempt(simulate):
            self.failure = self._shell.message  # which fades, while the stones stay poised

    def _play(self, duration_s: float) -> list[Impact]:
        self.time_s = min(self.time_s + duration_s, self.lineup.clip.duration_s if self.lineup else POISED_S)
        return self._playback.advance(duration_s)

    def _arrange(self, throws: list[Throw]) -> None:
        # The board and the row's direction stay, so that neither the table nor the camera changes.
        self.row = Row([throw.drop for throw in throws], self.row.equipment, self.row.direction_deg)
        self.throws = throws
        self.readings = None
        self.failure = ""
        self._changed_at, self._is_asked_for = time.monotonic(), False
        self.seek(0.0)

    def _simulate(self) -> None:
        wobbles = [self._trials.get(drop, drop) for drop in self.row.drops]
        task = partial(Lineup, wobbles, None, self.row.equipment, self.row.direction_deg)
        if all(map(_is_quick, wobbles)) and sum(isinstance(w, Drop) for w in wobbles) <= _MOST_QUICK_DROPS:
            self._is_asked_for = True
            self._take(task())
        elif not self._running:  # one at a time, or a slider would fill every worker
            self._is_asked_for, self._running = True, (self.row, self._shell.workers.submit(task))

    def _take(self, lineup: Lineup) -> None:
        self.readings = Readings(lineup)
        self._trials = dict(zip(self.row.drops, lineup.trials, strict=True))
        self.seek(self.time_s)


def _sharing(throw: Throw, shared: dict[str, Any], model: Throw) -> Throw:
    """A throw with the model's shared inputs. A stone with another kind of base takes its tilt from level."""
    has_flat_base = throw.drop.kind.shape.has_flat_base
    if "tilt_deg" in shared and not model.drop.toss and has_flat_base != model.drop.kind.shape.has_flat_base:
        shared = shared | {"tilt_deg": model.changed(shape=throw.drop.kind.shape.name).drop.release.tilt_deg}
    return Throw(throw.values | shared, throw.color_is_chosen)


def _is_quick(wobble: Drop | Trial) -> bool:
    """Whether its part of a lineup takes only a moment: nothing to compile, and no fall from the board."""
    if isinstance(wobble, Trial):
        return bool(abs(wobble.trace.position_mm[:, :2]).max() < wobble.drop.kind.shape.width_mm / 2)
    return is_quick(wobble)
