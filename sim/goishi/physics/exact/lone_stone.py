"""One stone on the plane z = 0, to the fourth order.

Everything is per unit mass, in the surface's frame, where gravity g leans if the surface does. With a the
stone's axis, r the lowest point as seen from the centre, f the contact force, τ the resisting torque and I
the inertia,

    v̇ = f + g        I·ω̇ = r × f + τ − ω × I·ω

The material point at r moves at u = v + ω × r, and u̇ = v̇ + ω̇ × r + ω × ṙ. In contact u̇ has no vertical
part. It has none at all while the stone rolls; otherwise friction is μ·N against u, where N = f·z. The
rolling and spinning resistances are likewise their arms times N, against ω's level and upright parts, or
whatever less holds those at zero.

The step is classical Runge-Kutta. It is shortened so as to end at each landing, each reversal of a
resistance and each passage between cap and bevel, so that no step straddles a jump in the forces.
"""

import math
from typing import NamedTuple

from goishi.equipment.contact import ContactLaw, rolling_arm_mm
from goishi.physics.exact.geometry import lowest
from goishi.physics.exact.lanes import Vector
from goishi.physics.exact.lone_impacts import FLAT_MM, kinetic_energy, struck
from goishi.physics.exact.lone_model import STEP_RAD, Inertia, LoneModel, LoneState
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.vectors import (
    ZERO,
    Matrix,
    axis_of,
    axisymmetric,
    cross,
    dot,
    horizontal,
    length,
    minus,
    plus,
    plus_outer,
    scaled,
    symmetric_inverse,
    times,
)
from goishi.physics.laws import REST_SPEED_MM_S, REST_SPIN_RAD_S

# Below these a slip or a turning counts as stopped, and below this gap the stone is in contact.
SLIP_MM_S, TURN_RAD_S, CONTACT_MM = 0.02, 2e-4, 1e-6
# A slow slip that would turn by less than this angle keeps its direction, for at most this time.
_STEADY_RAD, _STEADY_S = 0.03, 2e-4
_BASE_POINTS = 64
_SHORTEST_STEP_S = 2e-6
_LEAST_MOBILITY = 0.05  # of the lowest point under the normal force, as a share of a point mass's
_ROUNDING_SHARE = 2e-6  # of the energy, which a step may gain
_HOLD_S = 2e-3  # what is left of a stopped turning dies away in this time
_STILL_RAD_S = 1e-8  # and is gone below this


class Regime(NamedTuple):
    """Whether the stone is in contact, and which of its motions are resisted. It holds for a whole step."""

    touching: bool
    slipping: bool
    rolling: bool
    spinning: bool
    steady_slip: Vector  # if friction is to keep its direction, the slip that it opposes


@compiled
def _inverse_inertia(inertia: Inertia, a: Vector) -> Matrix:
    return axisymmetric(1 / inertia.diametral, 1 / inertia.axial, a)


@compiled
def _lever(r: Vector) -> Vector:
    """r × z, the torque of a unit normal force at r."""
    return r[1], -r[0], 0.0


@inlined
def _twist(
    law: ContactLaw,
    mode: Regime,
    spin: Vector,
    free: Vector,
    response: Matrix,
    x: float,
    y: float,
    load: float,
) -> float:
    """τ's upright part, given its level parts x and y: against a spin, or enough to hold it at zero."""
    most = law.spinning_mm * load
    if mode.spinning:
        return -math.copysign(most, spin[2])
    needed = -(free[2] + spin[2] / _HOLD_S + response[0][2] * x + response[1][2] * y) / response[2][2]
    return -most if needed < -most else most if needed > most else needed


@inlined
def _resisted(
    law: ContactLaw,
    mode: Regime,
    spin: Vector,
    free: Vector,
    response: Matrix,
    normal: float,
    leverage: Vector,
) -> tuple[Vector, float]:
    """ω̇ and N with the resisting torque τ, given that ω̇ = free + response·τ and N = normal + leverage·τ."""
    if mode.rolling:
        # τ changes N by only a thousandth, so one correction is enough.
        speed = horizontal(spin)
        arm = -rolling_arm_mm(law, speed) / (speed + 1e-300)
        arms = (
            arm * spin[0],
            arm * spin[1],
            -math.copysign(law.spinning_mm, spin[2]) if mode.spinning else 0.0,
        )
        load = max(normal * (1 + dot(leverage, arms)), 0.0) if normal > 0 else 0.0
        x, y = arms[0] * load, arms[1] * load
        torque = x, y, _twist(law, mode, spin, free, response, x, y, load)
    else:
        torque, gain = ZERO, 1 / max(response[0][0], response[1][1])
        for _ in range(8):
            before, load = torque, max(normal + dot(leverage, torque), 0.0)
            error = plus(plus(free, 1 / _HOLD_S, spin), 1.0, times(response, torque))
            wanted, most = plus(torque, -gain, error), law.rolling_mm * load
            scale = most / horizontal(wanted) if horizontal(wanted) > most else 1.0
            x, y = scale * wanted[0], scale * wanted[1]
            torque = x, y, _twist(law, mode, spin, free, response, x, y, load)
            change = plus(torque, -1.0, before)
            if dot(change, change) < (1e-9 * load) ** 2:
                break
    return plus(free, 1.0, times(response, torque)), normal + dot(leverage, torque)


@compiled
def _gyroscopic(inertia: Inertia, a: Vector, spin: Vector) -> Vector:
    """−ω × I·ω"""
    return scaled((inertia.diametral - inertia.axial) * dot(spin, a), cross(spin, a))


@inlined
def gripped(
    model: LoneModel, mode: Regime, a: Vector, r: Vector, r_rate: Vector, spin: Vector
) -> tuple[Vector, Vector, bool]:
    """f and ω̇ for a stone that rolls without slip, and whether friction can give that force."""
    # u̇ = 0 gives f = −g − ω̇ × r − ω × ṙ, so the stone turns about r with the inertia that it has there.
    law, (diametral, axial), lever = model.law, model.inertia, _lever(r)
    inertia = axisymmetric(diametral + dot(r, r), axial + dot(r, r), a)
    response = symmetric_inverse(plus_outer(inertia, scaled(-1.0, r), r))
    pull = scaled(-1.0, plus(model.gravity, 1.0, cross(spin, r_rate)))
    free = times(response, plus(_gyroscopic(model.inertia, a, spin), 1.0, cross(r, pull)))
    leverage = plus(scaled(-lever[0], response[0]), -lever[1], response[1])
    turning, normal = _resisted(law, mode, spin, free, response, pull[2] - dot(free, lever), leverage)
    force, grip = plus(pull, -1.0, cross(turning, r)), law.friction * normal
    return force, turning, grip >= 0 and force[0] * force[0] + force[1] * force[1] <= grip * grip


@inlined
def _accelerations(model: LoneModel, mode: Regime, state: LoneState) -> tuple[Vector, Vector, Vector, bool]:
    """v̇, ω̇, u̇, and whether the stone rolls without slip."""
    _, q, velocity, spin = state
    a, g, law = axis_of(q), model.gravity, model.law
    r, r_rate = lowest(model.profile, a, spin)
    if mode.touching and not mode.slipping:
        force, turning, grips = gripped(model, mode, a, r, r_rate, spin)
        if grips:
            return plus(force, 1.0, g), turning, ZERO, True
        drag = scaled(-1.0, force)
    else:
        drag = plus(velocity, 1.0, cross(spin, r)) if mode.steady_slip == ZERO else mode.steady_slip
    compliance, swing, lever = _inverse_inertia(model.inertia, a), cross(spin, r_rate), _lever(r)
    turning, linear = times(compliance, _gyroscopic(model.inertia, a, spin)), g
    if mode.touching:
        scale = -law.friction / (horizontal(drag) + 1e-300)
        direction = scale * drag[0], scale * drag[1], 1.0
        per_load = times(compliance, cross(r, direction))
        mobility = max(1 + dot(per_load, lever), _LEAST_MOBILITY)
        normal = (-g[2] - swing[2] - dot(turning, lever)) / mobility
        if normal > 0:
            leverage = scaled(-1 / mobility, times(compliance, lever))
            response = plus_outer(compliance, per_load, leverage)
            turning, normal = _resisted(
                law, mode, spin, plus(turning, normal, per_load), response, normal, leverage
            )
            linear = plus(linear, normal, direction)
    return linear, turning, plus(plus(linear, 1.0, swing), 1.0, cross(turning, r)), False


@compiled
def rates_of(state: LoneState, linear: Vector, turning: Vector) -> LoneState:
    """The rate of change of each part of the state, given v̇ and ω̇."""
    _, (x, y, z, w), velocity, (p, q, r) = state
    turn = (
        (p * w + q * z - r * y) / 2,
        (q * w + r * x - p * z) / 2,
        (r * w + p * y - q * x) / 2,
        -(p * x + q * y + r * z) / 2,
    )
    return velocity, turn, linear, turning


@compiled
def _moved(state: LoneState, h: float, rates: LoneState) -> LoneState:
    q, turn = state[1], rates[1]
    return (
        plus(state[0], h, rates[0]),
        (q[0] + h * turn[0], q[1] + h * turn[1], q[2] + h * turn[2], q[3] + h * turn[3]),
        plus(state[2], h, rates[2]),
        plus(state[3], h, rates[3]),
    )


@inlined
def _runge_kutta(model: LoneModel, mode: Regime, state: LoneState, first: LoneState, h: float) -> LoneState:
    """The state after a step of h, given its rates of change at the start."""
    result, rates = _moved(state, h / 6, first), first
    for stage in range(3):
        share, weight = (0.5, 1 / 3) if stage < 2 else (1.0, 1 / 6)
        trial = _moved(state, share * h, rates)
        linear, turning, _, _ = _accelerations(model, mode, trial)
        rates = rates_of(trial, linear, turning)
        result = _moved(result, weight * h, rates)
    x, y, z, w = result[1]
    scale = (3 - (x * x + y * y + z * z + w * w)) / 2  # 1 / |q|, as |q| is very nearly 1
    return result[0], (scale * x, scale * y, scale * z, scale * w), result[2], result[3]


@inlined
def shortened(h: float, amount: float, rate: float) -> float:
    """The step h, or the time that the rate takes to use up the amount, if that is less."""
    # Seldom is it less, so the processor runs on with h and does not wait for a division.
    return amount / rate if h * rate > amount else h


@inlined
def until_stopped(h: float, speed: Vector, rate: Vector, threshold: float, steering: float) -> float:
    """The step h, or less if a resisted motion in a plane would not keep roughly its direction so long.

    `steering` is the acceleration with which the resistance can turn the motion aside.
    """
    size = horizontal(speed)
    if size <= threshold:
        return h
    slowing = -(speed[0] * rate[0] + speed[1] * rate[1])
    veering, steering = abs(speed[0] * rate[1] - speed[1] * rate[0]), steering * size
    change = 1.02 * max(slowing, 0.0) + 3 * veering + (steering if veering > 1e-9 * steering else 0.0)
    return shortened(h, size * size, change)


@compiled
def _slid(model: LoneModel, state: LoneState, limit_s: float) -> tuple[LoneState, float]:
    """The next state and the step, for a stone that lies on its flat base, whose edge bears it evenly."""
    (x, y, _), (_, _, qz, qw), (vx, vy, _), (_, _, spin) = state
    (gx, gy, gz), ring = model.gravity, model.profile.rim_radius
    grip, downhill = -model.law.friction * gz, horizontal(model.gravity)
    fastest = math.hypot(vx, vy) + ring * abs(spin)
    slides = fastest >= SLIP_MM_S
    h = min(limit_s, fastest / (20 * grip)) if grip and slides else limit_s
    ax, ay, torque = gx, gy, 0.0
    if not slides and downhill <= grip:
        vx = vy = spin = ax = ay = 0.0
    elif not slides:
        ax, ay, spin = gx * (1 - grip / downhill), gy * (1 - grip / downhill), 0.0
    for index in range(_BASE_POINTS if slides else 0):
        c, s = math.cos(2 * math.pi * index / _BASE_POINTS), math.sin(2 * math.pi * index / _BASE_POINTS)
        ux, uy = vx - spin * ring * s, vy + spin * ring * c
        scale = -grip / _BASE_POINTS / (math.hypot(ux, uy) + 1e-100)
        ax, ay, torque = ax + scale * ux, ay + scale * uy, torque + scale * ring * (c * uy - s * ux)
    turning = torque / model.inertia.axial
    yaw = math.atan2(qz, qw) + (spin + turning * h / 2) * h / 2
    position = (
        x + (vx + ax * h / 2) * h,
        y + (vy + ay * h / 2) * h,
        model.profile.bevel_radius - model.profile.rim_level,
    )
    q = 0.0, 0.0, math.sin(yaw), math.cos(yaw)
    return (position, q, (vx + ax * h, vy + ay * h, 0.0), (0.0, 0.0, spin + turning * h)), h


@inlined
def fastest_rad_s(model: LoneModel, speed: float) -> float:
    """A bound on how quickly the motion of a stone that turns at this speed oscillates, or dies away."""
    damping = -model.law.rolling_mm_per_rad_s * model.gravity[2] / model.inertia.diametral
    return model.wobble_rad_s + 2 * speed + damping


@inlined
def _topples(model: LoneModel) -> bool:
    """Whether a stone on its flat base would sooner tip down the slope than stand or slide."""
    lean = min(horizontal(model.gravity) / -model.gravity[2], model.law.friction)
    return lean * (model.profile.bevel_radius - model.profile.rim_level) > model.profile.rim_radius


@inlined
def step(model: LoneModel, state: LoneState, limit_s: float) -> tuple[LoneState, float, float]:
    """The next state, the step that led to it, and the change of velocity in any bounce at its start."""
    a, profile, law = axis_of(state[1]), model.profile, model.law
    r, _ = lowest(profile, a, state[3])
    gap, u, kick = state[0][2] + r[2], plus(state[2], 1.0, cross(state[3], r)), 0.0
    on_base = profile.flat_base and a[2] > 0
    # The rocking of a flat base grows endlessly quick as it dies, so its last micrometres are skipped.
    rocking = abs(state[2][2]) + profile.rim_radius * horizontal(state[3])
    lies_flat = on_base and gap + profile.rim_radius * horizontal(a) < FLAT_MM
    if lies_flat and rocking < law.bounce_threshold_mm_s and not _topples(model):
        state, h = _slid(model, state, limit_s)
        return state, h, 0.0
    if gap < CONTACT_MM and u[2] < -SLIP_MM_S:
        before = state[2]
        state, rebounds = struck(model, state, r)
        u = plus(state[2], 1.0, cross(state[3], r))
        kick = length(minus(state[2], before)) * rebounds
    spin = state[3]
    rolling, spinning = horizontal(spin) > TURN_RAD_S, abs(spin[2]) > TURN_RAD_S
    # As a flat base passes level, its lowest point leaps across it. It flies for that instant, and lands.
    to_level_s = horizontal(a) / horizontal(spin) if on_base and rolling else math.inf
    leaps = to_level_s < 5 * _SHORTEST_STEP_S
    touching, slip = gap < CONTACT_MM and u[2] < SLIP_MM_S and not leaps, horizontal(u)
    if touching and slip > SLIP_MM_S and _jams(model, a, r, u):
        touching = False  # it falls freely for an instant, and so strikes the board
    mode = Regime(touching, slip > SLIP_MM_S, rolling, spinning, ZERO)
    linear, turning, u_rate, grips = _accelerations(model, mode, state)

    speed, g = math.sqrt(dot(spin, spin)), -model.gravity[2]
    if grips and speed < _STILL_RAD_S and dot(turning, turning) < (2 * _STILL_RAD_S / _HOLD_S) ** 2:
        return (state[0], state[1], ZERO, ZERO), limit_s, kick  # the resistances hold it where it is
    h = limit_s / math.ceil(limit_s * fastest_rad_s(model, speed) / model.step_rad)
    h = shortened(h, abs(abs(a[2]) - profile.cap_cosine) + 1e-5, horizontal(spin))
    h = min(h, 2 * model.step_rad * to_level_s)
    if not mode.touching:
        # The gap's acceleration is never below −fall. Near the level, a base's lowest point whirls round it.
        fall = g + (profile.rim_radius + profile.cap_offset) * speed**2
        fall += 1.5 * profile.rim_radius * horizontal(spin) / to_level_s
        h = min(h, (u[2] + math.sqrt(u[2] ** 2 + 2 * fall * max(gap, 0.0))) / fall)
    elif mode.slipping:
        # Friction turns a slip at up to 2.5·steering / speed, and Runge-Kutta is stable to 2.8 / h.
        steering = law.friction * (linear[2] + g) * (1 + dot(r, r) / min(model.inertia)) / 2.5
        # That makes tiny steps of a slow slip. Once it has found its direction, one longer step can keep it.
        steady_s = until_stopped(min(h, _STEADY_S * model.step_rad / STEP_RAD), u, u_rate, SLIP_MM_S, 0.0)
        h = until_stopped(h, u, u_rate, SLIP_MM_S, steering)
        veering_rad_s = abs(cross(u, u_rate)[2]) / slip**2
        lengthens = steady_s > 5 * h and steady_s * veering_rad_s < _STEADY_RAD
        # A straight slip keeps it too, or friction would reverse in a stage that just overshoots its end.
        if lengthens or h * veering_rad_s < 1e-6:
            h, mode = steady_s if lengthens else h, Regime(True, True, rolling, spinning, u)
    elif not grips:
        # A slip is starting. A few steps take it to the speed at which it counts.
        h = min(h, max(SLIP_MM_S / (4 * horizontal(u_rate) + 200), 5e-6))
    if mode.touching and law.rolling_mm > 0:
        h = until_stopped(h, spin, turning, TURN_RAD_S, law.rolling_mm * g / model.inertia.diametral)
        h = h if rolling else shortened(h, 4 * TURN_RAD_S, horizontal(turning))
    if mode.touching and law.spinning_mm > 0:
        upright, upright_rate = (spin[2], 0.0, 0.0), (turning[2], 0.0, 0.0)
        h = until_stopped(h, upright, upright_rate, TURN_RAD_S, 0.0)
    h = min(max(h, _SHORTEST_STEP_S), limit_s)

    # Under great friction the normal force can soar within a step. Only losses act, so a gain shows that.
    first = rates_of(state, linear, turning)
    by_correction = g * max(-gap, 0.0) + 2 * SLIP_MM_S * length(state[2])  # what `_back_in_contact` can add
    most_energy = _energy(model, state, _ROUNDING_SHARE) + by_correction
    while True:
        after = _runge_kutta(model, mode, state, first, h)
        if mode.touching and u_rate[2] < 1e-6:
            after = _back_in_contact(model, after, grips)
        if not mode.touching or _energy(model, after, 0.0) <= most_energy:
            return after, h, kick
        if h > _SHORTEST_STEP_S:
            h /= 2
        else:  # the force is as good as an impact, which follows an instant of free fall
            mode = Regime(False, False, rolling, spinning, ZERO)
            turning = times(_inverse_inertia(model.inertia, a), _gyroscopic(model.inertia, a, spin))
            first = rates_of(state, model.gravity, turning)


@inlined
def _energy(model: LoneModel, state: LoneState, extra_share: float) -> float:
    """Return the energy per unit mass, with this share more of the kinetic energy and of the height's."""
    x, y, z = state[0]
    gx, gy, gz = model.gravity
    return (kinetic_energy(model.inertia, state) - gz * z) * (1 + extra_share) - gx * x - gy * y


@inlined
def _back_in_contact(model: LoneModel, state: LoneState, grips: bool) -> LoneState:
    """Return the state with what rounding and truncation did to the constraint put right."""
    (x, y, _), q, velocity, spin = state
    r, _ = lowest(model.profile, axis_of(q), spin)
    rolled = cross(r, spin)
    is_held = grips and horizontal(minus(velocity, rolled)) < SLIP_MM_S
    return (x, y, -r[2]), q, rolled if is_held else (velocity[0], velocity[1], rolled[2]), spin


@inlined
def _jams(model: LoneModel, a: Vector, r: Vector, slip: Vector) -> bool:
    """Return whether friction against a slip would all but undo the normal force's lift of the point r.

    That is Painlevé's paradox: no finite force keeps the point out of the board, and an impact must.
    """
    scale = -model.law.friction / horizontal(slip)
    torque = cross(r, (scale * slip[0], scale * slip[1], 1.0))
    return 1 + dot(times(_inverse_inertia(model.inertia, a), torque), _lever(r)) < _LEAST_MOBILITY


@inlined
def is_below_sleep_speed(velocity: Vector, spin: Vector) -> bool:
    return dot(velocity, velocity) < REST_SPEED_MM_S**2 and dot(spin, spin) < REST_SPIN_RAD_S**2
