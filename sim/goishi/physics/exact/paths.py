"""Bodies that follow a path: stones in the hand's grip, and solids that are carried."""

import math

from goishi.clips.clip import FRAME_S
from goishi.core.pose import GRAVITY_MM_S2
from goishi.physics.exact.broad_phase import add_pair, is_near_piece
from goishi.physics.exact.contacts import Role
from goishi.physics.exact.lanes import Vector
from goishi.physics.exact.marks import compiled, inlined, pasted
from goishi.physics.exact.model import Model
from goishi.physics.exact.motion import copy_to_mover, rotation_by, speed_of
from goishi.physics.exact.narrow_phase import SOLID_PAIRS, clear_near_pairs
from goishi.physics.exact.simulation import Simulation
from goishi.physics.exact.state import Mode, State
from goishi.physics.exact.vectors import (
    TINY,
    ZERO,
    added,
    axis_of,
    dot,
    get,
    get_quaternion,
    inverse,
    length,
    minus,
    normalized,
    plus,
    product,
    put,
    put_quaternion,
    scaled,
)
from goishi.physics.laws import GRIP_ARM_MM, GRIP_FORCE_IN_WEIGHTS, GRIP_LAG_S

_STILL_MM = 1e-4  # a solid that would move less in a sample stays where it is


@compiled
def path_error(state: State, body: int, time_s: float) -> tuple[Vector, Vector]:
    """Return the shift and the rotation that would take a body to where its path is in this time's frame."""
    activity = state.activity[body]
    frame = min(int((time_s - activity.path_start_s) / FRAME_S + 1e-6), activity.path_length - 1)
    target = state.paths[activity.path_first + frame]
    now = get_quaternion(state.movers[body].quaternion)
    x, y, z, w = product((target[3], target[4], target[5], target[6]), inverse(now))
    sine = length((x, y, z))
    angle = math.copysign(2 * math.atan2(sine, abs(w)), w)
    return minus(get(target), get(state.places[body].position)), scaled(angle / (sine + TINY), (x, y, z))


@inlined
def _each_within(vector: Vector, most: float) -> Vector:
    x, y, z = vector
    return min(max(x, -most), most), min(max(y, -most), most), min(max(z, -most), most)


@compiled
def pull(model: Model, state: State, role: Role, stone: int, time_s: float, dt: float) -> None:
    """Take one iteration of the hand's grip on a stone. Its role sums the grip's impulses over a step."""
    constants = model.constants[stone]
    mover = state.movers[stone]
    shift, rotation = path_error(state, stone, time_s)
    most = GRIP_FORCE_IN_WEIGHTS * constants.mass_g * GRAVITY_MM_S2 * dt

    lacking = minus(scaled(1 / GRIP_LAG_S, shift), get(mover.velocity))
    grip = _each_within(plus(get(role.grip), constants.mass_g, lacking), most)
    put(mover.velocity, plus(get(mover.velocity), mover.inverse_mass, minus(grip, get(role.grip))))
    put(role.grip, grip)

    axis = get(mover.axis)
    lacking = minus(scaled(1 / GRIP_LAG_S, rotation), get(mover.spin))
    about_axis = (constants.axial - constants.diametral) * dot(axis, lacking)
    twist = scaled(constants.mass_g, plus(scaled(constants.diametral, lacking), about_axis, axis))
    torque = _each_within(added(get(role.grip_torque), twist), GRIP_ARM_MM * most)
    more = minus(torque, get(role.grip_torque))
    spin = plus(get(mover.spin), mover.inverse_inertia, more)
    put(mover.spin, plus(spin, mover.axial_excess * dot(axis, more), axis))
    put(role.grip_torque, torque)


@compiled
def steer_piece(model: Model, state: State, piece: int, sample_s: float) -> bool:
    """Give a solid's piece the velocities that keep it on its path. Return whether it moves."""
    if state.places[piece].reach_mm > state.places[piece].travelled_mm:
        return True  # it was steered before a buffer had to grow
    body = state.bodies[piece]
    time_s = state.clock[0].time_s
    shift, rotation = path_error(state, piece, time_s)
    is_still = length(shift) + model.constants[piece].radius_mm * length(rotation) < _STILL_MM
    left_s = max(FRAME_S - (time_s - state.activity[piece].path_start_s + 1e-9) % FRAME_S, sample_s)
    velocity = ZERO if is_still else scaled(1 / left_s, shift)
    spin = ZERO if is_still else scaled(1 / left_s, rotation)
    activity = state.activity[piece]
    # From rest there is no telling a smooth start from a jerk.
    was_still = get(body.velocity) == ZERO and get(body.spin) == ZERO
    put(activity.velocity_gain, ZERO if was_still else minus(velocity, get(body.velocity)))
    put(activity.spin_gain, ZERO if was_still else minus(spin, get(body.spin)))
    put(body.velocity, velocity)
    put(body.spin, spin)
    copy_to_mover(state, piece)
    # A box is not round, so unlike a stone it also closes on others by turning about its axis.
    speed_mm_s = speed_of(model, state, piece) + model.shapes[piece].lever_mm * length(get(body.spin))
    state.places[piece].reach_mm = state.places[piece].travelled_mm + speed_mm_s * sample_s
    return not is_still


@compiled
def place_moving_pieces(model: Model, state: State, sample_s: float, start: float, end: float) -> None:
    """Give the solids that move their poses and velocities for the step between two shares of the sample.

    Each speeds up evenly through the sample. All at once, that would jolt the stones in a bowl loose. At the
    sample's end, their poses are kept.
    """
    speeding = (start + end - 1) / 2
    lag_s = sample_s * start * (start - 1) / 2
    for piece in range(model.first_stone):
        place = state.places[piece]
        if place.reach_mm == place.travelled_mm:
            continue
        body = state.bodies[piece]
        mover = state.movers[piece]
        velocity_gain = get(state.activity[piece].velocity_gain)
        spin_gain = get(state.activity[piece].spin_gain)
        shift = plus(scaled(start * sample_s, get(body.velocity)), lag_s, velocity_gain)
        turn = plus(scaled(start * sample_s, get(body.spin)), lag_s, spin_gain)
        quaternion = normalized(product(rotation_by(turn), get_quaternion(body.quaternion)))
        put(place.position, added(get(body.position), shift))
        put_quaternion(mover.quaternion, quaternion)
        put(mover.axis, axis_of(quaternion))
        put(mover.velocity, plus(get(body.velocity), speeding, velocity_gain))
        put(mover.spin, plus(get(body.spin), speeding, spin_gain))
        if start == 1:
            put(body.position, get(place.position))
            put_quaternion(body.quaternion, quaternion)
            place.travelled_mm = place.reach_mm


@pasted
def pair_with_moving_solids(sim: Simulation, sample_s: float) -> bool:
    """Steer each solid that has a path, pair it with the stones near it, and list those that it may wake."""
    settings, model, state, neighbours, contacts, _, _ = sim
    progress = contacts.progress[0]
    clear_near_pairs(contacts)
    for piece in range(model.first_stone):
        if not (state.activity[piece].path_length and steer_piece(model, state, piece, sample_s)):
            continue
        for stone in range(model.first_stone, state.clock[0].body_count):
            node = neighbours.nodes[stone]
            if not (
                node.is_in_grid and is_near_piece(model, state, neighbours, stone, piece, settings.margin_mm)
            ):
                continue
            link = 0
            while link < node.link_count and neighbours.links[stone, link, 0] < piece:
                link += 1
            is_paired = link < node.link_count and neighbours.links[stone, link, 0] == piece
            if not (is_paired or add_pair(model, state, neighbours, progress, piece, stone)):
                return False
            number = neighbours.links[stone, link, 1]
            reach_mm = state.places[piece].reach_mm + state.places[stone].reach_mm + settings.coarse.touch_mm
            if state.activity[stone].mode == Mode.ASLEEP and reach_mm >= neighbours.clear_until_mm[number]:
                contacts.near_pairs[SOLID_PAIRS, progress.solid_pair_count] = number
                progress.solid_pair_count += 1
    return True
