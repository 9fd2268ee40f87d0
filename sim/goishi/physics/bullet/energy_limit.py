"""Keeps pybullet from giving energy to stones that nothing drives.

It would do so in two ways. Newton's restitution, with much friction, can return more than an oblique impact
took in: this is Kane's paradox. And its first-order step feeds a fast spin. Both show as a change of
momentum that is too large, so that change is scaled down. The stones' total momentum is unaffected by this,
and an impulse stays within its cone of friction.
"""

import math
from collections.abc import Collection

import numpy as np

from goishi.core.pose import Motion, Pose, Vector
from goishi.equipment.stones import StoneKind
from goishi.physics.bullet.body import Body
from goishi.physics.bullet.engine import States

# Below both of these a drop gains next to nothing, so the check is spared.
_SAFE_RESTITUTION = 0.6
_SAFE_SPIN_RAD_S = 100.0
# The step's own ripple must pass, or a wobble would be damped. This is a share of the kinetic energy,
_RIPPLE_SHARE = 0.005
_RIPPLE_MM = 0.002  # and this a height through which the stones may be lifted


class EnergyLimit:
    """Holds the energy of a world's awake stones to the least that they have had.

    Call `before_step` and `after_step` round each run of the engine, and `forget` when work is done on them.
    """

    def __init__(self) -> None:
        self._ids: list[int] = []  # of the stones for which the limit holds
        self._limit = math.inf
        self._momenta: States | None = None  # before the step, or None if it needs no check

    def forget(self) -> None:
        self._ids = []

    def before_step(self, bodies: Collection[Body], gravity_mm_s2: Vector) -> None:
        may_gain = any(
            body.spin_rad_s > _SAFE_SPIN_RAD_S or body.kind.material.restitution > _SAFE_RESTITUTION
            for body in bodies
        )
        if not may_gain or any(body.grip for body in bodies):
            self._momenta = None
            self.forget()
            return
        ids = [body.id for body in bodies]
        if ids != self._ids:
            self._ids = ids
            self._limit = math.inf
        self._momenta = _momenta(bodies)
        kinetic = np.vdot(self._momenta, [body.motion for body in bodies]) / 2
        weight = sum(body.kind.mass_g for body in bodies) * math.hypot(*gravity_mm_s2)
        ripple = _RIPPLE_SHARE * kinetic + _RIPPLE_MM * weight
        self._limit = min(self._limit, kinetic + _potential(bodies, gravity_mm_s2) + ripple)

    def after_step(self, bodies: Collection[Body], gravity_mm_s2: Vector, span_s: float) -> None:
        """If the stones have passed the limit, give them the share of the step's impulses that meets it."""
        if self._momenta is None:
            return
        momenta = _momenta(bodies)
        motions = np.array([body.motion for body in bodies])
        excess = np.vdot(momenta, motions) / 2 + _potential(bodies, gravity_mm_s2) - self._limit
        if excess <= 0:
            return
        impulses = momenta - self._momenta
        impulses[:, 0] -= span_s * np.outer([body.kind.mass_g for body in bodies], gravity_mm_s2)
        changes = np.array([_motion(b.kind, b.pose, each) for b, each in zip(bodies, impulses, strict=True)])
        # Taking back the share s of the impulses lowers the energy by slope·s − curvature·s²/2.
        slope = np.vdot(impulses, motions)
        curvature = np.vdot(impulses, changes)
        if slope <= 0:  # then the impulses did not cause the gain
            return
        share = (slope - math.sqrt(max(slope**2 - 2 * curvature * excess, 0.0))) / curvature
        for body, (velocity, spin) in zip(bodies, (motions - share * changes).tolist(), strict=True):
            body.correct_motion(Motion(tuple(velocity), tuple(spin)))


def _potential(bodies: Collection[Body], gravity_mm_s2: Vector) -> float:
    return -sum(body.kind.mass_g * float(np.dot(body.pose.position_mm, gravity_mm_s2)) for body in bodies)


def _momenta(bodies: Collection[Body]) -> States:
    """Return (n, 2, 3): each stone's momentum, and its angular momentum about its centre of mass."""
    momenta = [_mass_matrix(body.kind, body.pose) @ np.ravel(body.motion) for body in bodies]
    return np.reshape(momenta, (-1, 2, 3))


def _motion(kind: StoneKind, pose: Pose, momenta: States) -> States:
    """Return (2, 3): the velocity and the angular velocity of a stone with these momenta."""
    return np.asarray(np.linalg.solve(_mass_matrix(kind, pose), momenta.ravel()), float).reshape(2, 3)


def _mass_matrix(kind: StoneKind, pose: Pose) -> States:
    diametral, _, axial = kind.inertia_g_mm2
    matrix = np.diag([kind.mass_g] * 3 + [diametral] * 3)
    matrix[3:, 3:] += (axial - diametral) * np.outer(pose.axis, pose.axis)
    return matrix
