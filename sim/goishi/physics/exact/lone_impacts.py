"""A lone stone's impact on the plane z = 0, by the same formulas as any other contact, per unit mass."""

from typing import NamedTuple

from goishi.equipment.contact import ContactLaw
from goishi.physics.exact.impulses import (
    LEAST_REBOUND_MM_S,
    Contact,
    Impulse,
    Side,
    after_impulse,
    contact_between,
    harmless_rebound,
    iterate,
    relative_velocity,
    response_to,
    velocity_after_impact,
)
from goishi.physics.exact.lanes import Vector
from goishi.physics.exact.lone_model import Inertia, LoneModel, LoneState
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.vectors import (
    ZERO,
    axis_of,
    dot,
    horizontal,
    minus,
    plus,
    symmetric_inverse,
    times,
)

FLAT_MM = 2e-3  # a flat base whose edges differ less in height lies level

_UP = (0.0, 0.0, 1.0)
_MOST_ITERATIONS = 200
_CONVERGED = 1e-7  # in mm/s and rad/s, the change that ends the iterations
_LEAST_SHARE = 0.5  # of an impact's impulses. Less would not stop the approach


@compiled
def kinetic_energy(inertia: Inertia, state: LoneState) -> float:
    """Return a stone's kinetic energy per unit mass."""
    _, quaternion, velocity, spin = state
    about_axis = (inertia.axial - inertia.diametral) * dot(spin, axis_of(quaternion)) ** 2
    return (dot(velocity, velocity) + inertia.diametral * dot(spin, spin) + about_axis) / 2


class _Strike(NamedTuple):
    """A point at which the stone strikes, and how far its impact has been solved."""

    lever: Vector
    contact: Contact
    before: Vector  # the point's velocity before the impact
    rebound: float  # the speed at which the point is to leave
    tangential_restitution: float
    impulse: Impulse
    gain: float  # the energy that it adds even with no rebound, as an edge that was rising does


@compiled
def struck(model: LoneModel, state: LoneState, r: Vector) -> tuple[LoneState, bool]:
    """Return the state after an impact at the lowest point r, and whether it rebounds.

    A base that lies level strikes at both edges.
    """
    _, quaternion, velocity, spin = state
    axis = axis_of(quaternion)
    on_base = model.profile.flat_base > 0 and axis[2] > 0
    is_level = on_base and model.profile.rim_radius * horizontal(axis) < FLAT_MM
    diametral, axial = model.inertia
    stone = Side(velocity, spin, r, 1.0, 1 / diametral, axis, 1 / axial - 1 / diametral)
    here = _begin(model.law, stone, not is_level)
    across = _begin(model.law, _touching_at(stone, (-r[0], -r[1], r[2])), False) if is_level else here
    rebounds = max(here.rebound, across.rebound) > LEAST_REBOUND_MM_S

    stone = after_impulse(_ground(), stone, _UP, here.impulse)[1]
    first_cut = _MOST_ITERATIONS // 3  # a rebound is only ever cut, so that waits for the impulses
    for iteration in range(_MOST_ITERATIONS):
        last = stone
        cuts = iteration >= first_cut
        here, stone = _iterate(here, stone, spin, across.gain if is_level else 0.0, cuts)
        if is_level:
            across, stone = _iterate(across, stone, spin, here.gain, cuts)
        velocity_change = minus(stone.velocity, last.velocity)
        spin_change = minus(stone.spin, last.spin)
        has_converged = dot(velocity_change, velocity_change) + dot(spin_change, spin_change) < _CONVERGED**2
        if has_converged and iteration >= first_cut + is_level:
            break
        if has_converged and not cuts:
            first_cut = iteration + 1
    return _without_gain(model.inertia, state, stone), rebounds


@compiled
def _without_gain(inertia: Inertia, before: LoneState, stone: Side) -> LoneState:
    """Return the state after an impact, with all its impulses scaled down if they would still add energy.

    That takes a reversed slip and a resistance that are both near their limits.
    """
    position, quaternion, velocity, spin = before
    faster = minus(stone.velocity, velocity)
    turned = minus(stone.spin, spin)
    after = position, quaternion, stone.velocity, stone.spin
    gain = kinetic_energy(inertia, after) - kinetic_energy(inertia, before)
    if gain <= 0:
        return after
    # The gain is a quadratic in the share of the impulses, with roots at 0 and here.
    share = max(1 - gain / kinetic_energy(inertia, (position, quaternion, faster, turned)), _LEAST_SHARE)
    return position, quaternion, plus(velocity, share, faster), plus(spin, share, turned)


@inlined
def _ground() -> Side:
    """Return the plane, as a body that cannot be moved."""
    return Side(ZERO, ZERO, ZERO, 0.0, 0.0, _UP, 0.0)


@inlined
def _touching_at(stone: Side, lever: Vector) -> Side:
    """Return the same stone with another point of contact."""
    velocity, spin, _, inverse_mass, inverse_inertia, axis, axial_excess = stone
    return Side(velocity, spin, lever, inverse_mass, inverse_inertia, axis, axial_excess)


@compiled
def _begin(law: ContactLaw, stone: Side, may_grip: bool) -> _Strike:
    """Return a strike with a first guess at its impulse. A slow one does not bounce."""
    before = relative_velocity(_ground(), stone)
    bounces = -before[2] > law.bounce_threshold_mm_s
    rebound = -law.restitution * before[2] * bounces
    tangential = law.tangential_restitution * bounces
    impulse = Impulse(0.0, ZERO, ZERO)
    if may_grip:
        after = velocity_after_impact(_UP, before, rebound, tangential)
        impulse = _gripping_impulse(law, stone, minus(after, before))
    contact = contact_between(_ground(), stone, _UP, law)
    return _Strike(stone.lever, contact, before, rebound, tangential, impulse, 0.0)


@compiled
def _iterate(
    strike: _Strike, stone: Side, spin_before: Vector, other_gain: float, cuts: bool
) -> tuple[_Strike, Side]:
    """Return a strike and the stone after one more iteration.

    If it `cuts`, the rebound is lessened until it adds no energy, and makes up for the other edge's gain.
    """
    lever, contact, before, rebound, tangential, impulse, gain = strike
    stone = _touching_at(stone, lever)
    now = relative_velocity(_ground(), stone)
    if cuts and impulse.normal > 0:
        harmless = harmless_rebound(_UP, before, spin_before, _ground(), stone, impulse)
        rebound = min(rebound, max(harmless - 2 * other_gain / impulse.normal, 0.0))
        gain = max(rebound - harmless, 0.0) * impulse.normal / 2
    error = minus(now, velocity_after_impact(_UP, before, rebound, tangential))
    impulse, _, stone = iterate(contact, error, impulse, _ground(), stone)
    return _Strike(lever, contact, before, rebound, tangential, impulse, gain), stone


@compiled
def _gripping_impulse(law: ContactLaw, stone: Side, change: Vector) -> Impulse:
    """Return the impulse that gives the point of contact this change of velocity, if friction allows it.

    In Painlevé's paradox a slip drives the point into the board the harder the board pushes. Only gripping
    ends that, and iterations that start from nothing are slow to find it.
    """
    mobility = (
        response_to(stone, (1.0, 0.0, 0.0)),
        response_to(stone, (0.0, 1.0, 0.0)),
        response_to(stone, _UP),
    )
    x, y, z = times(symmetric_inverse(mobility), change)
    grips = horizontal((x, y, z)) <= law.friction * z
    return Impulse(z, (x, y, 0.0), ZERO) if grips else Impulse(0.0, ZERO, ZERO)
