"""The quick way through a wobble: run ahead as if nothing could be touched, and keep the valid part."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from goishi.physics.bullet.body import Body
from goishi.physics.bullet.broad_phase import TOUCH_MM, BroadPhase
from goishi.physics.bullet.engine import States, Step
from goishi.physics.bullet.single_body import rock
from goishi.physics.bullet.step_rates import steps_for
from goishi.physics.laws import REST_SPEED_MM_S, REST_SPIN_RAD_S, REST_TIME_S

_LONGEST_S = 0.5  # the step follows the energy only from one run to the next


class _Run(NamedTuple):
    """One stone's coming samples."""

    body: Body
    step: Step
    states: States
    still_s: States  # at each sample, for how long the stone has been slower than the speeds of rest


class RunAhead:
    """The coming samples of stones that rock freely.

    `samples` counts those that are valid: they end when a stone is at rest, or nears another or an edge.
    """

    def __init__(self, bodies: Collection[Body], broad_phase: BroadPhase, sample_s: float, most: int) -> None:
        duration_s = min(_LONGEST_S, *(body.rocks_for_s for body in bodies))
        count = min(most, math.ceil(duration_s / sample_s - 1e-6))
        self._runs = [_run(body, sample_s, count) for body in bodies]

        centres_mm = {run.body.id: run.body.equator_centres_mm(run.states) for run in self._runs}
        is_valid = broad_phase.least_gaps_mm(centres_mm) > TOUCH_MM
        for run in self._runs:
            is_valid &= run.body.stays_clear(run.states)
            is_valid[1:] &= run.still_s[:-1] < REST_TIME_S - 1e-9
        self.samples = count if is_valid.all() else int(is_valid.argmin())

    def keep(self, samples: int) -> None:
        """Move the stones on through so many of the valid samples."""
        for body, step, states, still_s in self._runs:
            body.follow(states[:samples], step, float(still_s[samples - 1]))


def _run(body: Body, sample_s: float, count: int) -> _Run:
    steps = body.refinement * steps_for(sample_s, body.rocking_rate_hz)
    step = Step(sample_s, steps, body.wobble_rate.recovery_s)
    states = rock(body.kind, body.colliders, body.state, step, count)
    return _Run(body, step, states, _still_s(states, body.still_s, sample_s))


def _still_s(states: States, before_s: float, sample_s: float) -> States:
    """Return for how long a stone has been still at each sample, given that time before the first."""
    squares = np.square(states[:, 7:]).reshape(-1, 2, 3).sum(axis=2)
    moves = (squares[:, 0] >= REST_SPEED_MM_S**2) | (squares[:, 1] >= REST_SPIN_RAD_S**2)
    times_s = sample_s * np.arange(1, len(states) + 1)
    still_s: States = times_s - np.maximum.accumulate(np.where(moves, times_s, -before_s))
    return still_s
