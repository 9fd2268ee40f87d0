"""Steps one stone on the plane z = 0, by the equations of `lone_forces.py`.

A step is classical Runge-Kutta, of the fourth order. It is shortened so as to end at each landing, each
reversal of a resistance and each passage between cap and bevel, so that no step straddles a jump in the
forces. The briefest steps are accurate enough by the midpoint rule, at half the work.
"""

import math
from typing import NamedTuple

from goishi.physics.exact.geometry import lowest
from goishi.physics.exact.lanes import Vector, maximum, minimum
from goishi.physics.exact.lone_forces import (
    Accelerations,
    Regime,
    accelerations,
    in_flight,
    jams,
    quaternion_rate,
    renormalized,
)
from goishi.physics.exact.lone_impacts import kinetic_energy, struck
from goishi.physics.exact.lone_model import (
    CONTACT_MM,
    HOLD_PER_S,
    SLIP_MM_S,
    STEP_RAD,
    TURN_RAD_S,
    LoneModel,
    LoneState,
)
from goishi.physics.exact.lone_sliding import lies_on_base, slide
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.vectors import (
    ZERO,
    axis_of,
    cross,
    dot,
    horizontal,
    length,
    minus,
    plus,
    plus_cross,
)
from goishi.physics.laws import REST_SPEED_MM_S, REST_SPIN_RAD_S

# A slow slip that would turn by less than this angle keeps its direction, for at most this time.
_STEADY_RAD = 0.045
_STEADY_S = 6e-4
_VEER_RAD = 0.8  # how far a resisted motion may turn aside in one step
_SHORTEST_STEP_S = 2e-6
_BRIEF_SHARE = 0.7  # of the step that the smooth motion allows, below which the midpoint rule serves
_ALLOWANCE_S = 5e-4  # a step of this length may gain all of what follows
_ROUNDING_SHARE = 2e-6  # of the energy, which a step may gain
_STILL_RAD_S = 1e-8  # a stopped turning is gone below this


class _LowestPoint(NamedTuple):
    """A stone's lowest point at the start of a step."""

    r: Vector  # as seen from the centre
    gap_mm: float
    velocity: Vector  # of the material there


@inlined
def step(model: LoneModel, state: LoneState, limit_s: float) -> tuple[LoneState, float, float]:
    """Take a stone through one step of at most `limit_s`.

    Return the next state, the step's length, and the change of velocity in any bounce at its start.
    """
    axis = axis_of(state[1])
    r, _ = lowest(model.profile, axis, state[3])
    gap_mm = state[0][2] + r[2]
    if lies_on_base(model, state, axis, gap_mm):
        state, h = slide(model, state, limit_s)
        return state, h, 0.0

    bounce_mm_s = 0.0
    if gap_mm < CONTACT_MM and plus_cross(state[2], state[3], r)[2] < -SLIP_MM_S:
        before = state[2]
        state, rebounds = struck(model, state, r)
        bounce_mm_s = length(minus(state[2], before)) if rebounds else 0.0

    position, quaternion, velocity, spin = state
    point = _LowestPoint(r, gap_mm, plus_cross(velocity, spin, r))
    regime = _regime_of(model, axis, spin, point)
    now = accelerations(model, regime, state)
    if _is_held_still(spin, now):
        return (position, quaternion, ZERO, ZERO), limit_s, bounce_mm_s

    smooth_s = _smooth_step_s(model, axis, spin, limit_s)
    if regime.touching:
        h, regime = _until_slip_changes(model, regime, axis, point, now, smooth_s)
        h = _until_resistance_reverses(model, regime, spin, now.angular, h)
    else:
        h = minimum(smooth_s, _least_flight_s(model, axis, spin, point))
    h = minimum(maximum(h, _SHORTEST_STEP_S), limit_s)
    is_brief = h < _BRIEF_SHARE * smooth_s
    state, h = _advance_without_gain(model, regime, state, now, gap_mm, h, is_brief)
    return state, h, bounce_mm_s


@inlined
def is_below_sleep_speed(velocity: Vector, spin: Vector) -> bool:
    return dot(velocity, velocity) < REST_SPEED_MM_S**2 and dot(spin, spin) < REST_SPIN_RAD_S**2


@inlined
def _regime_of(model: LoneModel, axis: Vector, spin: Vector, point: _LowestPoint) -> Regime:
    """Return the regime in which a stone starts a step."""
    # As a flat base passes level, its lowest point leaps across it. It flies for that instant, and lands.
    leaps = _time_to_level_s(model, axis, spin) < 5 * _SHORTEST_STEP_S
    touching = point.gap_mm < CONTACT_MM and point.velocity[2] < SLIP_MM_S and not leaps
    slipping = horizontal(point.velocity) > SLIP_MM_S
    if touching and slipping and jams(model, axis, point.r, point.velocity):
        touching = False  # it falls freely for an instant, and so strikes the board
    rolling = horizontal(spin) > TURN_RAD_S
    spinning = abs(spin[2]) > TURN_RAD_S
    return Regime(touching, slipping, rolling, spinning, ZERO, HOLD_PER_S)


@inlined
def _time_to_level_s(model: LoneModel, axis: Vector, spin: Vector) -> float:
    """Return how soon a stone that rocks on a flat base could be level. For any other that is infinite."""
    if model.profile.flat_base and axis[2] > 0 and horizontal(spin) > TURN_RAD_S:
        return horizontal(axis) / horizontal(spin)
    return math.inf


@inlined
def _is_held_still(spin: Vector, now: Accelerations) -> bool:
    """Return whether a stone has stopped, and friction and the resistances keep it where it is."""
    has_stopped = now.grips and dot(spin, spin) < _STILL_RAD_S**2
    return has_stopped and dot(now.angular, now.angular) < (2 * _STILL_RAD_S * HOLD_PER_S) ** 2


@inlined
def fastest_rad_s(model: LoneModel, spin: Vector) -> float:
    """Return a bound on how quickly the motion of a stone with this spin oscillates, or dies away."""
    damping = -model.law.rolling_mm_per_rad_s * model.gravity[2] / model.inertia.diametral
    return model.wobble_rad_s + damping + 2 * length(spin)


@inlined
def _smooth_step_s(model: LoneModel, axis: Vector, spin: Vector, limit_s: float) -> float:
    """Return a step that follows the fastest oscillation, and keeps to one part of the stone's surface."""
    h = limit_s
    turn_rad = limit_s * fastest_rad_s(model, spin)
    if turn_rad > model.step_rad:
        h /= math.ceil(turn_rad / model.step_rad)
    h = shortened(h, abs(abs(axis[2]) - model.profile.cap_cosine) + 1e-5, horizontal(spin))
    return minimum(h, 2 * model.step_rad * _time_to_level_s(model, axis, spin))


@inlined
def _least_flight_s(model: LoneModel, axis: Vector, spin: Vector, point: _LowestPoint) -> float:
    """Return a time within which a stone in the air cannot land."""
    profile = model.profile
    # The gap's acceleration is never below −fall. Near the level, a base's lowest point whirls round it.
    fall = -model.gravity[2] + (profile.rim_radius + profile.cap_offset) * dot(spin, spin)
    fall += 1.5 * profile.rim_radius * horizontal(spin) / _time_to_level_s(model, axis, spin)
    rising = point.velocity[2]
    return (rising + math.sqrt(rising * rising + 2 * fall * maximum(point.gap_mm, 0.0))) / fall


@inlined
def _until_slip_changes(
    model: LoneModel, regime: Regime, axis: Vector, point: _LowestPoint, now: Accelerations, h: float
) -> tuple[float, Regime]:
    """Return the step h, or less if a slip starts, turns or stops, and the regime in which to take it."""
    if now.grips:
        return h, regime
    slip = point.velocity
    slip_rate = now.at_contact
    if not regime.slipping:  # A slip is starting. A few steps take it to the speed at which it counts.
        return minimum(h, maximum(SLIP_MM_S / (4 * horizontal(slip_rate) + 200), 5e-6)), regime

    # Friction turns a slip at up to 2.5·steering / speed, and Runge-Kutta is stable to 2.8 / h.
    friction = model.law.friction * (now.linear[2] - model.gravity[2])
    steering = friction * _mobility_across(model, axis, point.r, slip) / 2.5
    stable_s = until_stopped(h, slip, slip_rate, SLIP_MM_S, steering)
    # That makes tiny steps of a slow slip. Once it has found its direction, one longer step can keep it.
    longest_steady_s = minimum(h, _STEADY_S * model.step_rad / STEP_RAD)
    steady_s = until_stopped(longest_steady_s, slip, slip_rate, SLIP_MM_S, 0.0)
    veering_rad_s = abs(cross(slip, slip_rate)[2]) / (slip[0] * slip[0] + slip[1] * slip[1])
    steady = Regime(True, True, regime.rolling, regime.spinning, slip, HOLD_PER_S)
    if steady_s > 5 * stable_s and steady_s * veering_rad_s < _STEADY_RAD:
        return steady_s, steady
    # A straight slip keeps it too, or friction would reverse in a stage that just overshoots its end.
    return stable_s, steady if stable_s * veering_rad_s < 1e-6 else regime


@inlined
def _mobility_across(model: LoneModel, axis: Vector, r: Vector, slip: Vector) -> float:
    """Return the acceleration that a level unit force across a slip gives the point r, in that direction."""
    diametral, axial = model.inertia
    moment = cross(r, (-slip[1], slip[0], 0.0))
    turning = dot(moment, moment) / diametral + dot(moment, axis) ** 2 * (1 / axial - 1 / diametral)
    return 1 + turning / (slip[0] * slip[0] + slip[1] * slip[1])


@inlined
def _until_resistance_reverses(
    model: LoneModel, regime: Regime, spin: Vector, spin_rate: Vector, h: float
) -> float:
    """Return the step h, or less if the stone's rolling or spinning starts, turns or stops."""
    law = model.law
    if law.rolling_mm > 0 and regime.rolling:
        steering = -law.rolling_mm * model.gravity[2] / model.inertia.diametral
        h = until_stopped(h, spin, spin_rate, TURN_RAD_S, steering)
    elif law.rolling_mm > 0:
        h = shortened(h, 4 * TURN_RAD_S, horizontal(spin_rate))
    return until_spin_stops(h, spin, spin_rate) if law.spinning_mm > 0 else h


@inlined
def until_spin_stops(h: float, spin: Vector, spin_rate: Vector) -> float:
    """Return the step h, or less if a spin about the upright would stop sooner."""
    if abs(spin[2]) <= TURN_RAD_S:
        return h
    return shortened(h, abs(spin[2]), -math.copysign(1.02, spin[2]) * spin_rate[2])


@inlined
def until_stopped(h: float, velocity: Vector, rate: Vector, threshold: float, steering: float) -> float:
    """Return the step h, or less if a resisted level motion would not keep roughly its direction so long.

    A motion below the `threshold` has stopped already. `steering` is the acceleration with which the
    resistance can turn the motion aside.
    """
    speed = horizontal(velocity)
    if speed <= threshold:
        return h
    # Each of these is an acceleration times the speed.
    slowing = -(velocity[0] * rate[0] + velocity[1] * rate[1])
    veering = abs(velocity[0] * rate[1] - velocity[1] * rate[0])
    steered = steering * speed if veering > 1e-9 * steering * speed else 0.0
    return shortened(h, speed * speed, 1.02 * maximum(slowing, 0.0) + veering / _VEER_RAD + steered)


@inlined
def shortened(h: float, amount: float, rate: float) -> float:
    """Return the step h, or the time that the rate takes to use up the amount, if that is less."""
    return amount / rate if h * rate > amount else h


@inlined
def _advance_without_gain(
    model: LoneModel,
    regime: Regime,
    state: LoneState,
    now: Accelerations,
    gap_mm: float,
    h: float,
    is_brief: bool,
) -> tuple[LoneState, float]:
    """Return the state after a step of h, and that step. It is halved for as long as it would add energy.

    Under great friction the normal force can soar within a step. Only losses act, so a gain shows that.
    """
    # So much can be added by `_back_in_contact`, which lifts the stone and, if it grips, ends a slow slip.
    by_lifting = -model.gravity[2] * maximum(-gap_mm, 0.0)
    by_gripping = 2 * SLIP_MM_S * length(state[2])
    energy = _energy(model, state, 0.0)
    by_truncation = _energy(model, state, _ROUNDING_SHARE) - energy + by_gripping
    most_energy = energy + by_lifting + by_gripping * now.grips
    while True:
        after = _runge_kutta(model, regime, state, _rates_of(state, now), h, is_brief)
        if not regime.touching:
            return after, h
        if now.at_contact[2] < 1e-6:  # it is not lifting off
            after = _back_in_contact(model, after, now.grips)
        # A brief step is allowed less, or many of them could add up to a gain.
        if _energy(model, after, 0.0) <= most_energy + by_truncation * minimum(h / _ALLOWANCE_S, 1.0):
            return after, h
        if h > _SHORTEST_STEP_S:
            h /= 2
        else:  # the force is as good as an impact, which follows an instant of free fall
            regime = Regime(False, False, regime.rolling, regime.spinning, ZERO, HOLD_PER_S)
            now = in_flight(model, axis_of(state[1]), state[3])


@inlined
def _runge_kutta(
    model: LoneModel, regime: Regime, state: LoneState, rates: LoneState, h: float, is_brief: bool
) -> LoneState:
    """Return the state after a step of h, given its rates of change at the start."""
    # A slip that friction steers needs the fourth order for its stability, however brief the step.
    is_steered = regime.slipping and regime.steady_slip == ZERO
    is_midpoint = is_brief and not is_steered
    result = _moved(state, 0.0 if is_midpoint else h / 6, rates)
    for stage in range(1 if is_midpoint else 3):
        trial = _moved(state, h / 2 if stage < 2 else h, rates)
        rates = _rates_of(trial, accelerations(model, regime, trial))
        weight = 1.0 if is_midpoint else 1 / 3 if stage < 2 else 1 / 6
        result = _moved(result, weight * h, rates)
    position, quaternion, velocity, spin = result
    return position, renormalized(quaternion), velocity, spin


@compiled
def _rates_of(state: LoneState, now: Accelerations) -> LoneState:
    """Return the rate of change of each part of a state."""
    _, quaternion, velocity, spin = state
    return velocity, quaternion_rate(quaternion, spin), now.linear, now.angular


@compiled
def _moved(state: LoneState, h: float, rates: LoneState) -> LoneState:
    """Return state + h·rates."""
    x, y, z, w = state[1]
    turn = rates[1]
    return (
        plus(state[0], h, rates[0]),
        (x + h * turn[0], y + h * turn[1], z + h * turn[2], w + h * turn[3]),
        plus(state[2], h, rates[2]),
        plus(state[3], h, rates[3]),
    )


@inlined
def _energy(model: LoneModel, state: LoneState, extra_share: float) -> float:
    """Return the energy per unit mass, with this share more of the kinetic energy and of the height's."""
    x, y, z = state[0]
    gx, gy, gz = model.gravity
    return (kinetic_energy(model.inertia, state) - gz * z) * (1 + extra_share) - gx * x - gy * y


@inlined
def _back_in_contact(model: LoneModel, state: LoneState, grips: bool) -> LoneState:
    """Return the state with what rounding and truncation did to the constraint put right."""
    position, quaternion, velocity, spin = state
    r, _ = lowest(model.profile, axis_of(quaternion), spin)
    rolled = cross(r, spin)
    is_held = grips and horizontal(minus(velocity, rolled)) < SLIP_MM_S
    velocity = rolled if is_held else (velocity[0], velocity[1], rolled[2])
    return (position[0], position[1], -r[2]), quaternion, velocity, spin
