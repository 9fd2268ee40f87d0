"""The quick way through a wobble: run ahead as if nothing could be touched, and keep as much as is true."""

import math
from collections.abc import Collection

import numpy as np

from goishi.physics.bullet import alone
from goishi.physics.bullet.body import Body
from goishi.physics.bullet.engine import States, Step
from goishi.physics.bullet.pacing import steps_for
from goishi.physics.bullet.proximity import TOUCH_MM, Proximity
from goishi.physics.laws import REST_SPEED_MM_S, REST_SPIN_RAD_S, REST_TIME_S

_LONGEST_S = 0.5  # the step follows the energy only from one run to the next


class RunAhead:
    """The coming samples of bodies that rock freely, until one is at rest or nears a stone or an edge."""

    def __init__(self, bodies: Collection[Body], proximity: Proximity, sample_s: float, most: int) -> None:
        count = min(
            most, math.ceil(min(_LONGEST_S, *(body.rocks_for_s for body in bodies)) / sample_s - 1e-6)
        )
        self._runs: list[tuple[Body, States, Step, States]] = []
        for body in bodies:
            own = Step(
                sample_s, body.refinement * steps_for(sample_s, body.rocking_rate_hz), body.pacing.recovery_s
            )
            states = alone.rock(body.kind, body.colliders, body.state, own, count)
            self._runs.append((body, states, own, _calm_s(states, body.calm_s, sample_s)))

        hubs_mm = {body.id: body.hubs_mm(states) for body, states, _, _ in self._runs}
        true = proximity.least_gaps_mm(hubs_mm) > TOUCH_MM
        for body, states, _, calm_s in self._runs:
            true &= body.stays_clear(states)
            true[1:] &= calm_s[:-1] < REST_TIME_S - 1e-9
        self.samples = count if true.all() else int(true.argmin())

    def keep(self, samples: int) -> None:
        """Take the bodies through the first of the samples."""
        for body, states, step, calm_s in self._runs:
            body.take_up(states[:samples], step, float(calm_s[samples - 1]))


def _calm_s(states: States, before_s: float, sample_s: float) -> States:
    """For how long a stone has been calm, at each sample."""
    squares = np.square(states[:, 7:]).reshape(-1, 2, 3).sum(axis=2)
    restless = (squares[:, 0] >= REST_SPEED_MM_S**2) | (squares[:, 1] >= REST_SPIN_RAD_S**2)
    times_s = sample_s * np.arange(1, len(states) + 1)
    calm_s: States = times_s - np.maximum.accumulate(np.where(restless, times_s, -before_s))
    return calm_s
