"""The impacts that pybullet cannot make, solved by the exact solver's formulas in plain Python.

pybullet has no tangential restitution, and it moves a struck row as one lump. So each impact is solved here
just before pybullet would meet it, and is relayed as `exact/impacts.py` describes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from goishi.clips.clip import Impact
from goishi.core.pose import Motion
from goishi.equipment.surfaces import Struck
from goishi.physics.bullet.body import LEAST_IMPACT_MM_S
from goishi.physics.bullet.touches import Touch, Velocities
from goishi.physics.exact.impulses import (
    LEAST_REBOUND_MM_S,
    Impulse,
    contact_between,
    harmless_rebound,
    iterate,
    relative_velocity,
    relayed_restitution,
    velocity_after_impact,
)
from goishi.physics.exact.settings import FINE
from goishi.physics.exact.vectors import ZERO, dot, length, minus, plus

_CONVERGED = 1e-4  # the change in an impulse, as a share of it, that ends the iterations


@dataclass
class _Heard:
    """What a touch has done in all the passes of a blow."""

    fastest_mm_s: float = 0.0
    impulse_g_mm_s: float = 0.0


class _Strike:
    """A touch that is closing, and how far its impact has been solved."""

    def __init__(self, touch: Touch, velocities: Velocities, is_relayed: bool) -> None:
        first, second = touch.sides(velocities)
        self.touch = touch
        self.impulse = Impulse(0.0, ZERO, ZERO)
        self._contact = contact_between(first, second, touch.normal, touch.law)
        self._before = relative_velocity(first, second)
        self._spin_before = minus(second.spin, first.spin)
        self.approach_mm_s = -dot(self._before, touch.normal)
        restitution = touch.law.restitution
        if is_relayed and touch.first:
            restitution = relayed_restitution(restitution, touch.gap_mm)
        self._rebound_mm_s = restitution * self.approach_mm_s

    @property
    def impulse_g_mm_s(self) -> float:
        return length(plus(self.impulse.friction, self.impulse.normal, self.touch.normal))

    def iterate(self, velocities: Velocities, cuts: bool) -> bool:
        """Improve the impulse, and change the velocities to match. Return whether it has converged.

        If it `cuts`, the rebound is first lessened until it adds no energy.
        """
        touch = self.touch
        last = self.impulse
        first, second = touch.sides(velocities)
        if cuts:
            harmless = harmless_rebound(touch.normal, self._before, self._spin_before, first, second, last)
            self._rebound_mm_s = min(self._rebound_mm_s, max(harmless, 0.0))
        reversed_share = touch.law.tangential_restitution
        goal = velocity_after_impact(touch.normal, self._before, self._rebound_mm_s, reversed_share)
        error = minus(relative_velocity(first, second), goal)
        self.impulse, first, second = iterate(self._contact, error, last, first, second)
        if touch.first:
            velocities[touch.first] = Motion(first.velocity, first.spin)
        velocities[touch.second] = Motion(second.velocity, second.spin)
        change = abs(self.impulse.normal - last.normal) + length(minus(self.impulse.friction, last.friction))
        return change <= _CONVERGED * self.impulse.normal


def relay_blow(touches: Sequence[Touch], time_s: float) -> list[Impact]:
    """Give the stones their velocities after a blow has run through these touches, and return its impacts."""
    velocities: Velocities = {}
    heard: dict[Touch, _Heard] = {}
    for taken in range(FINE.impact_passes):
        strikes = [_Strike(touch, velocities, taken > 0) for touch in touches if touch.strikes(velocities)]
        if not strikes:
            break
        _solve_together(strikes, velocities)
        for strike in strikes:
            so_far = heard.setdefault(strike.touch, _Heard())
            so_far.fastest_mm_s = max(so_far.fastest_mm_s, strike.approach_mm_s)
            so_far.impulse_g_mm_s += strike.impulse_g_mm_s
    for body, motion in velocities.items():
        body.correct_motion(motion)
    return [
        _impact(touch, each, time_s)
        for touch, each in heard.items()
        if touch.struck is not Struck.STONE or each.fastest_mm_s > LEAST_IMPACT_MM_S
    ]


def _solve_together(strikes: Sequence[_Strike], velocities: Velocities) -> None:
    cuts = False
    for iteration in range(FINE.impact_iterations):
        converged = [strike.iterate(velocities, cuts) for strike in strikes]
        if cuts and all(converged):
            return
        # A rebound is only ever cut, so that waits until the impulses are roughly right.
        cuts = cuts or all(converged) or 3 * iteration >= FINE.impact_iterations


def _impact(touch: Touch, heard: _Heard, time_s: float) -> Impact:
    body = touch.second
    rebounds = touch.law.restitution * heard.fastest_mm_s > LEAST_REBOUND_MM_S
    place_mm = body.pose.position_mm
    return Impact(time_s, body.id, touch.struck, heard.impulse_g_mm_s, rebounds, place_mm, body.kind)
