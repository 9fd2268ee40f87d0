"""How a body moves when nothing pushes it, and how its state passes between float64 and the lanes."""

from goishi.physics.exact.contacts import Contacts
from goishi.physics.exact.lanes import WIDTH, Real, Vector, gather, scatter
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.model import Model
from goishi.physics.exact.state import State
from goishi.physics.exact.vectors import (
    ZERO,
    Quaternion,
    added,
    axis_of,
    cross,
    dot,
    get,
    get_quaternion,
    length,
    normalized,
    plus,
    product,
    put,
    put_quaternion,
    scaled,
)


@inlined
def surface_speed(velocity: Vector, spin: Vector, axis: Vector, lever_mm: Real) -> Real:
    """Return the fastest that a body's surface can close on anything. A spin about its axis adds nothing."""
    return length(velocity) + lever_mm * length(cross(spin, axis))


@inlined
def speed_of(model: Model, state: State, body: int) -> float:
    """Return a body's `surface_speed` at the present step."""
    mover = state.movers[body]
    return surface_speed(get(mover.velocity), get(mover.spin), get(mover.axis), model.shapes[body].lever_mm)


@inlined
def rotation_by(vector: Vector) -> Quaternion:
    """Return the quaternion of a small rotation vector, but for its length."""
    x, y, z = scaled(0.5 + dot(vector, vector) * (1 / 24), vector)  # tan(θ/2)/θ
    return x, y, z, 1.0


@inlined
def turned_freely(
    quaternion: Quaternion, axis: Vector, spin: Vector, oblateness: Real, dt: float, correction: Vector
) -> tuple[Quaternion, Vector, Vector]:
    """Return a body's quaternion, axis and spin after a step, and after a small turn out of an overlap.

    A free symmetric top turns about its angular momentum L at L/I₁, and about its own axis besides, at its
    axial spin times 1 − I₃/I₁, which is −`oblateness`. Taking that motion whole keeps L and the energy, where
    an explicit gyroscopic term would feed the spin.
    """
    own = -oblateness * dot(axis, spin)
    precession = plus(spin, -own, axis)
    about_own_axis = product(quaternion, rotation_by((0.0, 0.0, own * dt)))
    quaternion = normalized(product(rotation_by(plus(correction, dt, precession)), about_own_axis))
    axis = axis_of(quaternion)
    return quaternion, axis, plus(precession, own, axis)


@compiled
def integrate(model: Model, state: State, contacts: Contacts, dt: float) -> None:
    """Move the stones that are being stepped by their velocities, and by their corrections."""
    count = contacts.progress[0].member_count
    members = contacts.members
    for lane in range(WIDTH):
        members[count + lane] = members[count - 1]
    for start in range(0, count, WIDTH):
        stones = members[start : start + WIDTH]
        spin, inverse_inertia = gather(state.movers, stones, "spin")
        axis, excess = gather(state.movers, stones, "axis")
        imaginary, real = gather(state.movers, stones, "quaternion")
        correction = gather(contacts.corrections, stones, "turn_rad")[0]
        oblateness = -excess / (inverse_inertia + excess)
        (x, y, z, w), axis, spin = turned_freely((*imaginary, real), axis, spin, oblateness, dt, correction)
        scatter(state.movers, stones, "spin", spin, inverse_inertia)
        scatter(state.movers, stones, "axis", axis, excess)
        scatter(state.movers, stones, "quaternion", (x, y, z), w)
    for index in range(count):
        stone = members[index]
        place = state.places[stone]
        mover = state.movers[stone]
        correction_of = contacts.corrections[stone]
        shift = plus(get(correction_of.shift_mm), dt, get(mover.velocity))
        turn = plus(get(correction_of.turn_rad), dt, get(mover.spin))
        put(place.position, added(get(place.position), shift))
        place.travelled_mm += surface_speed(shift, turn, get(mover.axis), model.shapes[stone].lever_mm)
        put(correction_of.shift_mm, ZERO)
        put(correction_of.turn_rad, ZERO)


@compiled
def copy_to_mover(state: State, index: int) -> None:
    """Copy a body's state to where the steps read it, as that of a body which they cannot move."""
    body = state.bodies[index]
    mover = state.movers[index]
    put(state.places[index].position, get(body.position))
    put_quaternion(mover.quaternion, get_quaternion(body.quaternion))
    put(mover.axis, axis_of(get_quaternion(body.quaternion)))
    put(mover.velocity, get(body.velocity))
    put(mover.spin, get(body.spin))
    mover.inverse_mass = 0.0
    mover.inverse_inertia = 0.0
    mover.axial_excess = 0.0


@inlined
def set_loose(model: Model, state: State, stone: int) -> None:
    """Give a stone its mass and inertia, so that the steps move it."""
    constants = model.constants[stone]
    mover = state.movers[stone]
    mover.inverse_mass = 1 / constants.mass_g
    mover.inverse_inertia = 1 / (constants.mass_g * constants.diametral)
    mover.axial_excess = (1 / constants.axial - 1 / constants.diametral) / constants.mass_g


@inlined
def keep_result(state: State, stone: int, has_own_velocity: bool) -> None:
    """Copy a stone's state back from the steps. One that `has_own_velocity` summed that in float64."""
    body = state.bodies[stone]
    mover = state.movers[stone]
    put(body.position, get(state.places[stone].position))
    put_quaternion(body.quaternion, normalized(get_quaternion(mover.quaternion)))
    put(body.spin, get(mover.spin))
    if not has_own_velocity:
        put(body.velocity, get(mover.velocity))
    state.places[stone].reach_mm = state.places[stone].travelled_mm
    copy_to_mover(state, stone)
