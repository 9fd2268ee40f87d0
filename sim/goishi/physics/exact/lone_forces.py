"""The equations of motion of one stone on the plane z = 0.

Everything is per unit mass, in the surface's frame, where gravity g leans if the surface does. With a the
stone's axis, r the lowest point as seen from the centre, f the contact force, τ the resisting torque and I
the inertia,

    v̇ = f + g        I·ω̇ = r × f + τ − ω × I·ω

The material point at r moves at u = v + ω × r, and u̇ = v̇ + ω̇ × r + ω × ṙ. In contact u̇ has no vertical
part. It has none at all while the stone rolls; otherwise friction is μ·N against u, where N = f·z. The
rolling and spinning resistances are likewise their arms times N, against ω's level and upright parts, or
whatever less holds those at zero.

Each stage of a step waits for the one before, so speed depends on the longest chain of operations from ω to
ω̇, more than on their number. The formulas therefore bring in square roots and quotients as late as they can.
"""

import math
from typing import NamedTuple

from goishi.equipment.contact import ContactLaw, rolling_arm_mm
from goishi.physics.exact.geometry import lowest
from goishi.physics.exact.lanes import Vector, maximum, minimum
from goishi.physics.exact.lone_model import Inertia, LoneModel, LoneState
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.vectors import (
    ZERO,
    Matrix,
    Quaternion,
    added,
    axis_of,
    axisymmetric,
    cross,
    dot,
    horizontal,
    minus,
    negated,
    plus,
    plus_cross,
    plus_outer,
    scaled,
    symmetric_inverse,
    times,
)

_LEAST_MOBILITY = 0.05  # of the lowest point under the normal force, as a share of a point mass's
_MOST_ITERATIONS = 8
_NOT_ZERO = 1e-300  # is added to a speed before it divides


class Regime(NamedTuple):
    """Whether the stone is in contact, and which of its motions are resisted. It holds for a whole step."""

    touching: bool
    slipping: bool
    rolling: bool
    spinning: bool
    steady_slip: Vector  # if friction is to keep its direction, the slip that it opposes; otherwise ZERO
    hold_per_s: float  # how quickly what is left of a stopped rolling or spinning dies away


class Accelerations(NamedTuple):
    """How quickly a stone's velocities change."""

    linear: Vector  # v̇
    angular: Vector  # ω̇
    at_contact: Vector  # u̇, which is not worked out in flight
    grips: bool  # whether the stone rolls without slip


class _Response(NamedTuple):
    """How ω̇ and N depend on the resisting torque: ω̇ = angular + per_torque·τ, and N = normal + leverage·τ."""

    angular: Vector
    per_torque: Matrix
    normal: float
    leverage: Vector


@inlined
def accelerations(model: LoneModel, regime: Regime, state: LoneState) -> Accelerations:
    """Return a stone's accelerations in flight, in a roll or in a slip."""
    _, quaternion, velocity, spin = state
    axis = axis_of(quaternion)
    if not regime.touching:
        return in_flight(model, axis, spin)
    r, r_rate = lowest(model.profile, axis, spin)
    if not regime.slipping:
        force, angular, grips = gripped(model, regime, axis, r, r_rate, spin)
        if grips:
            return Accelerations(added(force, model.gravity), angular, ZERO, True)
        slip = negated(force)  # it starts to slip against the force that friction cannot give
    elif regime.steady_slip == ZERO:
        slip = plus_cross(velocity, spin, r)
    else:
        slip = regime.steady_slip
    return _slipping(model, regime, axis, r, r_rate, spin, slip)


@inlined
def in_flight(model: LoneModel, axis: Vector, spin: Vector) -> Accelerations:
    """Return the accelerations of a stone that touches nothing."""
    # The gyroscopic torque is normal to the axis, so only the diametral inertia meets it.
    angular = scaled(1 / model.inertia.diametral, _gyroscopic_torque(model.inertia, axis, spin))
    return Accelerations(model.gravity, angular, ZERO, False)


@inlined
def gripped(
    model: LoneModel, regime: Regime, axis: Vector, r: Vector, r_rate: Vector, spin: Vector
) -> tuple[Vector, Vector, bool]:
    """Return f and ω̇ for a stone that rolls without slip, and whether friction can give that force."""
    # u̇ = 0 gives f = −g − ω̇ × r − ω × ṙ, so the stone turns about r with the inertia that it has there.
    diametral, axial = model.inertia
    inertia = plus_outer(axisymmetric(diametral + dot(r, r), axial + dot(r, r), axis), negated(r), r)
    per_torque = symmetric_inverse(inertia)
    leverage = plus(scaled(-r[1], per_torque[0]), r[0], per_torque[1])
    pull = plus_cross(negated(model.gravity), r_rate, spin)
    torque = plus_cross(_gyroscopic_torque(model.inertia, axis, spin), r, pull)
    response = _Response(times(per_torque, torque), per_torque, pull[2] + dot(leverage, torque), leverage)
    angular, normal = _resisted(model.law, regime, spin, response)
    force = plus_cross(pull, r, angular)
    grip = model.law.friction * normal
    return force, angular, grip >= 0 and force[0] * force[0] + force[1] * force[1] <= grip * grip


@inlined
def _slipping(
    model: LoneModel, regime: Regime, axis: Vector, r: Vector, r_rate: Vector, spin: Vector, slip: Vector
) -> Accelerations:
    """Return the accelerations of a stone whose friction opposes this slip. The stone may be lifting off."""
    linear, angular, _, _ = in_flight(model, axis, spin)
    centripetal = cross(spin, r_rate)
    sinking = -linear[2] - centripetal[2] - _lift(angular, r)  # −u̇·z, if nothing pushed back
    if sinking > 0:
        force_per_load, angular_per_load, mobility = _under_unit_load(model, axis, r, slip)
        effective_mass = 1 / maximum(mobility, _LEAST_MOBILITY)
        normal = sinking * effective_mass
        inverse_inertia = _inverse_inertia(model.inertia, axis)
        leverage = scaled(-effective_mass, _per_normal_force(inverse_inertia, r))
        per_torque = plus_outer(inverse_inertia, angular_per_load, leverage)
        response = _Response(plus(angular, normal, angular_per_load), per_torque, normal, leverage)
        angular, normal = _resisted(model.law, regime, spin, response)
        linear = plus(linear, normal, force_per_load)
    return Accelerations(linear, angular, plus_cross(added(linear, centripetal), angular, r), False)


@inlined
def jams(model: LoneModel, axis: Vector, r: Vector, slip: Vector) -> bool:
    """Return whether friction against a slip would all but undo the normal force's lift of the point r.

    That is Painlevé's paradox: no finite force keeps the point out of the board, and an impact must.
    """
    _, _, mobility = _under_unit_load(model, axis, r, slip)
    return mobility < _LEAST_MOBILITY


@inlined
def _under_unit_load(model: LoneModel, axis: Vector, r: Vector, slip: Vector) -> tuple[Vector, Vector, float]:
    """Return the f, the ω̇ and the u̇·z that N = 1 gives, together with its friction against a slip."""
    inverse_inertia = _inverse_inertia(model.inertia, axis)
    by_normal = _per_normal_force(inverse_inertia, r)
    by_slip = times(inverse_inertia, (-r[2] * slip[1], r[2] * slip[0], r[0] * slip[1] - r[1] * slip[0]))
    scale = -model.law.friction / (horizontal(slip) + _NOT_ZERO)
    mobility = 1 + _lift(by_normal, r) + scale * _lift(by_slip, r)
    return (scale * slip[0], scale * slip[1], 1.0), plus(by_normal, scale, by_slip), mobility


@inlined
def _resisted(law: ContactLaw, regime: Regime, spin: Vector, response: _Response) -> tuple[Vector, float]:
    """Return ω̇ and N once the rolling and spinning resistances act."""
    if not regime.rolling:
        return _held_from_rolling(law, regime, spin, response)
    angular, per_torque, normal, leverage = response
    speed = horizontal(spin)
    arm_per_speed = -rolling_arm_mm(law, speed) / (speed + _NOT_ZERO)
    per_arm = plus(scaled(spin[0], per_torque[0]), spin[1], per_torque[1])
    # τ changes N by only about a thousandth, so one correction by this share is enough.
    share = arm_per_speed * (leverage[0] * spin[0] + leverage[1] * spin[1])
    if regime.spinning:
        spinning_arm = -math.copysign(law.spinning_mm, spin[2])
        share += leverage[2] * spinning_arm
        load = maximum(normal, 0.0) * maximum(1 + share, 0.0)
        per_load = plus(scaled(spinning_arm, per_torque[2]), arm_per_speed, per_arm)
        return plus(angular, load, per_load), normal + share * load
    load = maximum(normal, 0.0) * maximum(1 + share, 0.0)
    angular = plus(angular, load, scaled(arm_per_speed, per_arm))
    twist = _twist(law, regime, spin[2], angular[2], per_torque[2][2], load)
    return plus(angular, twist, per_torque[2]), normal + share * load + twist * leverage[2]


@inlined
def _held_from_rolling(
    law: ContactLaw, regime: Regime, spin: Vector, response: _Response
) -> tuple[Vector, float]:
    """Return ω̇ and N for a stone that is not yet rolling, and that the resistance holds as well as it can."""
    angular, per_torque, normal, leverage = response
    torque_per_error = 1 / maximum(per_torque[0][0], per_torque[1][1])
    unresisted_error = plus(angular, regime.hold_per_s, spin)
    torque = ZERO
    for _ in range(_MOST_ITERATIONS):
        before = torque
        load = maximum(normal + dot(leverage, torque), 0.0)
        wanted = plus(torque, -torque_per_error, added(unresisted_error, times(per_torque, torque)))
        most = law.rolling_mm * load
        if wanted[0] * wanted[0] + wanted[1] * wanted[1] > most * most:
            wanted = scaled(most / horizontal(wanted), wanted)
        x, y, _ = wanted
        spin_rate = angular[2] + per_torque[0][2] * x + per_torque[1][2] * y
        torque = x, y, _twist(law, regime, spin[2], spin_rate, per_torque[2][2], load)
        change = minus(torque, before)
        if dot(change, change) < (1e-9 * load) ** 2:
            break
    return added(angular, times(per_torque, torque)), normal + dot(leverage, torque)


@inlined
def _twist(
    law: ContactLaw, regime: Regime, spin: float, spin_rate: float, rate_per_twist: float, load: float
) -> float:
    """Return τ's upright part, given ω's and its rate without that: against a spin, or enough to hold it."""
    most = law.spinning_mm * load
    if regime.spinning:
        return -math.copysign(most, spin)
    needed = -(spin_rate + spin * regime.hold_per_s) / rate_per_twist
    return minimum(maximum(needed, -most), most)


@compiled
def _gyroscopic_torque(inertia: Inertia, axis: Vector, spin: Vector) -> Vector:
    """Return −ω × I·ω."""
    return scaled((inertia.diametral - inertia.axial) * dot(spin, axis), cross(spin, axis))


@compiled
def _inverse_inertia(inertia: Inertia, axis: Vector) -> Matrix:
    return axisymmetric(1 / inertia.diametral, 1 / inertia.axial, axis)


@compiled
def _per_normal_force(inverse_inertia: Matrix, r: Vector) -> Vector:
    """Return the ω̇ that a unit upward force at r gives."""
    return plus(scaled(r[1], inverse_inertia[0]), -r[0], inverse_inertia[1])


@compiled
def _lift(angular: Vector, r: Vector) -> float:
    """Return the upward acceleration that this ω̇ gives the point r."""
    return angular[0] * r[1] - angular[1] * r[0]


@compiled
def quaternion_rate(quaternion: Quaternion, spin: Vector) -> Quaternion:
    """Return the rate of change of the quaternion of a stone that turns with this spin."""
    x, y, z, w = quaternion
    p, q, r = scaled(0.5, spin)
    return p * w + q * z - r * y, q * w + r * x - p * z, r * w + p * y - q * x, -(p * x + q * y + r * z)


@compiled
def renormalized(quaternion: Quaternion) -> Quaternion:
    """Return a quaternion of very nearly unit length at unit length, without a square root."""
    x, y, z, w = quaternion
    scale = (3 - (x * x + y * y + z * z + w * w)) / 2
    return scale * x, scale * y, scale * z, scale * w
