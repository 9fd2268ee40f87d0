"""Stones that meet no other. Each runs for many samples at once, in a small engine of its own.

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
from goishi.physics.bullet.arcs import outline_arcs
from goishi.physics.bullet.colliders import BOARD, ColliderSet
from goishi.physics.bullet.engine import Engine, States, Step, split_state
from goishi.physics.world import HandPath


class _SingleBody(NamedTuple):
    """An engine that holds one stone."""

    made_for: tuple[StoneKind, ColliderSet]
    engine: Engine
    body: int
    grip: int | None  # the hand's constraint, if the stone is one to be carried


# An engine takes 35 MB, so each colour has just one for rocking and one for carrying.
_kept: dict[tuple[Color, bool], _SingleBody] = {}


@contextmanager
def _borrowed(kind: StoneKind, colliders: ColliderSet) -> Iterator[_SingleBody]:
    """Lend an engine that holds one such stone. It is kept for the next caller, unless an error is raised."""
    is_carried = colliders.ground is None
    single = _kept.pop((kind.color, is_carried), None)
    if single is None or single.made_for != (kind, colliders):
        if single:
            single.engine.give_back()
        engine = Engine.borrow()
        body = engine.add_stone(kind, Pose(ZERO), STILL, colliders)
        single = _SingleBody((kind, colliders), engine, body, engine.grip(body) if is_carried else None)
    yield single
    _kept[kind.color, is_carried] = single


def rock(kind: StoneKind, colliders: ColliderSet, start: States, step: Step, samples: int) -> States:
    """Return the state of a stone that meets only the board, after each of so many samples."""
    with _borrowed(kind, colliders) as (_, engine, body, _):
        engine.prepare(step)
        engine.restart(body, start)
        return engine.sample(body, samples, contact_law(kind.material, BOARD.surface))


class Grip(NamedTuple):
    """The path along which the hand pulls a stone, and the time at which it starts."""

    path: HandPath
    start_s: float

    def targets(self, times_s: States) -> HandPath:
        """Return the poses towards which the hand pulls, during the steps that begin at these times."""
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
        """Carry the stone on, and return its state at the start and after each sample."""
        targets = self.grip.targets(start_s + sample_s * np.arange(samples))
        colliders = ColliderSet(outline_arcs(self.kind.shape)[0], ground=None, hull=None)
        with _borrowed(self.kind, colliders) as (_, engine, body, grip):
            assert grip is not None
            engine.prepare(Step(sample_s, steps=max(round(sample_s / FRAME_S), 1), recovery_s=sample_s))
            engine.restart(body, self.state)
            states = np.vstack([self.state, engine.sample_pulled(body, grip, targets, self.kind)])
        self.state = states[-1]
        return states
