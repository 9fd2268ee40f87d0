"""Stones that meet no other: each runs for many samples at once, in a small engine of its own.

Making a body takes as long as 150 steps, so these engines are kept, and lent to one stone after another.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from goishi.clips.clip import FRAME_S
from goishi.core.color import Color
from goishi.core.pose import STILL, ZERO, Pose
from goishi.equipment.contact import contact_law
from goishi.equipment.stones import Stone, StoneKind
from goishi.physics.bullet.colliders import BOARD, ColliderSet
from goishi.physics.bullet.engine import Engine, States, Step, split_state
from goishi.physics.bullet.footings import footings
from goishi.physics.world import HandPath


class _Lent(NamedTuple):
    made_for: tuple[StoneKind, ColliderSet]
    engine: Engine
    body: int
    grip: int | None


# An engine takes 35 MB, so each colour has just one for rocking and one for carrying.
_kept: dict[tuple[Color, bool], _Lent] = {}


@contextmanager
def _lent(kind: StoneKind, colliders: ColliderSet) -> Iterator[_Lent]:
    use = kind.color, colliders.ground is None
    if (lent := _kept.pop(use, None)) is None or lent.made_for != (kind, colliders):
        if lent:
            lent.engine.give_back()
        engine = Engine.borrow()
        body = engine.add_stone(kind, Pose(ZERO), STILL, colliders)
        lent = _Lent((kind, colliders), engine, body, None if colliders.ground else engine.grip(body))
    yield lent
    _kept[use] = lent


def rock(kind: StoneKind, colliders: ColliderSet, start: States, step: Step, samples: int) -> States:
    """The states of a stone that meets only the board, after each of so many samples."""
    with _lent(kind, colliders) as (_, engine, body, _):
        engine.prepare(step)
        engine.restart(body, start)
        return engine.sample(body, samples, contact_law(kind.material, BOARD.surface))


class Grip(NamedTuple):
    """A hand's path, and the time at which it starts."""

    path: HandPath
    start_s: float

    def targets(self, times_s: States) -> HandPath:
        """Where the hand pulls during the steps that begin at these times."""
        frames = ((times_s - self.start_s) / FRAME_S + 1e-6).astype(int)
        return self.path.take(frames, axis=0, mode="clip")


@dataclass
class Carried:
    """A stone that the hand holds clear of everything."""

    id: int
    kind: StoneKind
    state: States  # (13,)
    grip: Grip

    @property
    def stone(self) -> Stone:
        return Stone(self.id, self.kind, split_state(self.state)[0])

    def advance(self, start_s: float, sample_s: float, samples: int) -> States:
        """Its state now, and after each sample."""
        targets = self.grip.targets(start_s + sample_s * np.arange(samples))
        with _lent(self.kind, ColliderSet(footings(self.kind.shape)[0], None, None)) as (
            _,
            engine,
            body,
            grip,
        ):
            assert grip is not None
            engine.prepare(Step(sample_s, max(round(sample_s / FRAME_S), 1), sample_s))
            engine.restart(body, self.state)
            states = np.vstack([self.state, engine.sample_pulled(body, grip, targets, self.kind)])
        self.state = states[-1]
        return states
