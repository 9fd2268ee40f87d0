"""The impulses at one contact, by projected Gauss-Seidel. The formulas serve one contact or a batch.

A contact has an impulse along its normal, a friction impulse within a round cone, and torques against rolling
and spinning that are at most their arms times the normal impulse. Each acts on the second body, and the
opposite on the first.
"""

from typing import NamedTuple

from goishi.equipment.contact import ContactLaw, rolling_arm_mm
from goishi.physics.exact.lanes import Real, Vector, any_lane, maximum, minimum, sqrt, where
from goishi.physics.exact.marks import inlined
from goishi.physics.exact.vectors import (
    added,
    cross,
    dot,
    length,
    minus,
    negated,
    normal_to,
    plus,
    plus_cross,
    scaled,
    within,
)

inlined(rolling_arm_mm)

LEAST_REBOUND_MM_S = 1.0  # an impact that parts more slowly is not counted as a bounce

_SQUEEZE_MM = 0.01  # about how far a blow compresses two stones
_LEAST_MOBILITY = 1e-12  # two bodies that cannot move have none
# Friction and the torques are corrected side by side, which converges if these two sum to less than 2.
# Both tangents share one mass, so that friction stays against the slip.
_FRICTION_RELAXATION = 1.4
_TORQUE_RELAXATION = 0.55
_MOST_NORMAL_RELAXATION = 1.3


class Side(NamedTuple):
    """One of a contact's two bodies. A body that cannot be moved has an inverse mass and inertia of 0."""

    velocity: Vector
    spin: Vector
    lever: Vector  # from its centre to the point of contact
    inverse_mass: Real
    inverse_inertia: Real  # about a diameter
    axis: Vector
    axial_excess: Real  # by how much the inverse inertia about the axis is greater


class Contact(NamedTuple):
    """What stays the same at a contact throughout a step."""

    normal: Vector  # from the first body to the second
    slip_per_impulse: Vector  # the slip that a unit impulse along the normal causes
    # Each mass is the impulse with which an iteration answers a unit error of velocity.
    normal_mass: Real
    friction_mass: Real
    torque_mass: Real
    friction: Real
    rolling_mm: Real
    spinning_mm: Real


class Impulse(NamedTuple):
    """The impulses that a contact has given so far."""

    normal: Real
    friction: Vector
    torque: Vector


@inlined
def spin_from(side: Side, torque: Vector) -> Vector:
    """Return the change of spin that an angular impulse gives a body."""
    return plus(scaled(side.inverse_inertia, torque), side.axial_excess * dot(side.axis, torque), side.axis)


@inlined
def relative_velocity(first: Side, second: Side) -> Vector:
    """Return the velocity of the second body's point of contact, as the first body's point sees it."""
    first_point = plus_cross(first.velocity, first.spin, first.lever)
    return minus(plus_cross(second.velocity, second.spin, second.lever), first_point)


@inlined
def _pushed(side: Side, push: Vector, torque: Vector) -> Side:
    """Return a body after an impulse at its point of contact, and an angular impulse."""
    velocity, spin, lever, inverse_mass, inverse_inertia, axis, axial_excess = side
    moment = plus_cross(torque, lever, push)
    spin = plus(plus(spin, inverse_inertia, moment), axial_excess * dot(axis, moment), axis)
    return Side(
        plus(velocity, inverse_mass, push), spin, lever, inverse_mass, inverse_inertia, axis, axial_excess
    )


@inlined
def after_impulse(first: Side, second: Side, normal: Vector, impulse: Impulse) -> tuple[Side, Side]:
    """Return both bodies after a contact has given them these impulses."""
    push = plus(impulse.friction, impulse.normal, normal)
    return _pushed(first, negated(push), negated(impulse.torque)), _pushed(second, push, impulse.torque)


@inlined
def response_to(side: Side, push: Vector) -> Vector:
    """Return the velocity that an impulse gives a body's point of contact."""
    return plus(cross(spin_from(side, cross(side.lever, push)), side.lever), side.inverse_mass, push)


@inlined
def _total_mobility(side: Side) -> Real:
    """Return the trace of the matrix by which `response_to` multiplies."""
    lever = side.lever
    along_axis = dot(lever, side.axis)
    turning = (2 * side.inverse_inertia + side.axial_excess) * dot(lever, lever)
    return 3 * side.inverse_mass + turning - side.axial_excess * along_axis * along_axis


@inlined
def contact_between(first: Side, second: Side, normal: Vector, law: ContactLaw) -> Contact:
    """Return the contact that two bodies have along a normal, under a law."""
    response = added(response_to(first, normal), response_to(second, normal))
    total = _total_mobility(first) + _total_mobility(second)
    along_normal = dot(response, normal)
    slip = plus(response, -along_normal, normal)
    # Friction can strengthen what a normal impulse does. Great friction would make the iteration overshoot.
    with_friction = (along_normal + law.friction * length(slip)) * (1 / _MOST_NORMAL_RELAXATION)
    turning = first.inverse_inertia + maximum(first.axial_excess, 0.0)
    turning = turning + second.inverse_inertia + maximum(second.axial_excess, 0.0)
    rolling_mm = law.rolling_mm
    if any_lane(law.rolling_mm_per_rad_s > 0):
        rolling_mm = rolling_arm_mm(law, length(normal_to(normal, minus(second.spin, first.spin))))
    return Contact(
        normal,
        slip,
        1 / (maximum(along_normal, with_friction) + _LEAST_MOBILITY),
        _FRICTION_RELAXATION / (total - along_normal + _LEAST_MOBILITY),
        _TORQUE_RELAXATION / (turning + _LEAST_MOBILITY),
        law.friction,
        rolling_mm,
        law.spinning_mm,
    )


@inlined
def iterate(
    contact: Contact, error: Vector, impulse: Impulse, first: Side, second: Side
) -> tuple[Impulse, Side, Side]:
    """Return a contact's impulses after one more iteration, and its bodies after the change in them.

    `error` is the relative velocity less the one that the contact is to leave.
    """
    n = contact.normal
    parting = dot(error, n)
    normal = maximum(impulse.normal - parting * contact.normal_mass, 0.0)
    more_normal = normal - impulse.normal
    slip = plus(plus(error, -parting, n), more_normal, contact.slip_per_impulse)
    friction = within(plus(impulse.friction, -contact.friction_mass, slip), contact.friction * normal)

    wanted = plus(impulse.torque, -contact.torque_mass, minus(second.spin, first.spin))
    twist = dot(wanted, n)
    most_twist = contact.spinning_mm * normal
    rolling = within(plus(wanted, -twist, n), contact.rolling_mm * normal)
    torque = plus(rolling, minimum(maximum(twist, -most_twist), most_twist), n)

    more = Impulse(more_normal, minus(friction, impulse.friction), minus(torque, impulse.torque))
    first, second = after_impulse(first, second, n, more)
    return Impulse(normal, friction, torque), first, second


@inlined
def relayed_restitution(restitution: Real, gap_mm: Real) -> Real:
    """Return the restitution of two stones, one of which is passing on a blow that it has just been given.

    If they touch, their contact is squeezed while the last one still is, and so more gently than a single
    impact would. By Hertz's law a row then loses about half as much at each contact as two balls alone do.
    """
    return where(gap_mm < _SQUEEZE_MM, sqrt(restitution), restitution)


@inlined
def velocity_after_impact(
    normal: Vector, before: Vector, rebound: Real, tangential_restitution: Real
) -> Vector:
    """Return the relative velocity that an impact leaves if it grips, by Walton's law.

    The bodies part at the speed `rebound`, and a share of the slip that they had `before` is reversed.
    """
    return plus(scaled(rebound, normal), -tangential_restitution, normal_to(normal, before))


@inlined
def harmless_rebound(
    normal: Vector, before: Vector, spin_before: Vector, first: Side, second: Side, impulse: Impulse
) -> Real:
    """Return the greatest rebound, perhaps negative, with which an impact's impulses so far add no energy.

    An impulse adds the energy impulse·(before + after)/2, in relative velocities, and a torque likewise in
    relative spins. A stone is no ball, so its impulses are coupled, and with the full rebound the sum can be
    positive.
    """
    work = dot(impulse.friction, added(before, relative_velocity(first, second)))
    work = work + dot(impulse.torque, added(spin_before, minus(second.spin, first.spin)))
    return -dot(before, normal) - work / (impulse.normal + _LEAST_MOBILITY)
