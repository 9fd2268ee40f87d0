"""A stone of a world that meets nothing but a level surface takes the accurate steps of `lone_stone.py`."""

import math

from goishi.physics.exact.broad_phase import has_strayed, renew_pairs
from goishi.physics.exact.geometry import Profile, support
from goishi.physics.exact.lone_model import STEP_RAD, Inertia, LoneModel, LoneState
from goishi.physics.exact.lone_stone import step
from goishi.physics.exact.marks import compiled, inlined, pasted
from goishi.physics.exact.model import NOTHING, Constants, Model, law_number, law_of
from goishi.physics.exact.motion import copy_to_mover, speed_of
from goishi.physics.exact.narrow_phase import count_near_bodies
from goishi.physics.exact.recording import has_room_for_impacts, record_impact
from goishi.physics.exact.simulation import Recording, Simulation
from goishi.physics.exact.solid_gaps import BOX, PLANE, SEGMENT
from goishi.physics.exact.state import Body, State
from goishi.physics.exact.vectors import (
    added,
    axis_of,
    get,
    get_quaternion,
    horizontal,
    inverse,
    minus,
    put,
    put_quaternion,
    rotated,
)

_EDGE_MM = 0.5  # how far inside its ground's edge the lowest point must stay
_SUNK_MM = 0.004


@inlined
def state_of(body: Body) -> LoneState:
    return get(body.position), get_quaternion(body.quaternion), get(body.velocity), get(body.spin)


@compiled
def set_state(state: State, stone: int, new: LoneState) -> None:
    body = state.bodies[stone]
    put(body.position, new[0])
    put_quaternion(body.quaternion, new[1])
    put(body.velocity, new[2])
    put(body.spin, new[3])
    copy_to_mover(state, stone)


@inlined
def _profile_of(constants: Constants) -> Profile:
    p = constants.profile
    return Profile(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8])


@compiled
def ground_under(model: Model, state: State, stone: int) -> tuple[int, float]:
    """Return the solid's piece that has the highest level top under a stone, or NOTHING, and that height."""
    profile = _profile_of(model.constants[stone])
    centre = get(state.bodies[stone].position)
    axis = axis_of(get_quaternion(state.bodies[stone].quaternion))
    lowest = added(centre, support(profile, axis, (0.0, 0.0, -1.0))[0])
    borne_at = lowest
    needed_mm = _EDGE_MM
    if profile.flat_base and axis[2] > 0.99:  # its lowest point may be anywhere round its base
        borne_at = centre
        needed_mm += profile.rim_radius
    ground = NOTHING
    level_mm = -math.inf
    for piece in range(NOTHING + 1, model.first_stone):
        shape = model.shapes[piece]
        place = state.places[piece]
        if shape.form > SEGMENT or state.movers[piece].axis[2] < 1 or place.reach_mm > place.travelled_mm:
            continue
        offset = minus(borne_at, get(place.position))
        if shape.form == PLANE:
            inside_mm = math.inf
        elif shape.form == BOX:
            x, y, _ = rotated(inverse(get_quaternion(state.movers[piece].quaternion)), offset)
            inside_mm = min(shape.dimensions[0] - abs(x), shape.dimensions[1] - abs(y))
        else:
            is_disc = shape.dimensions[1] == shape.dimensions[3]
            inside_mm = shape.dimensions[2] - horizontal(offset) if is_disc else -math.inf
        top_mm = place.position[2] + model.constants[piece].top_mm
        if inside_mm > needed_mm and level_mm < top_mm < lowest[2] + _SUNK_MM:
            ground = piece
            level_mm = top_mm
    return ground, level_mm


@inlined
def advance_on_ground(
    model: Model,
    state: State,
    recording: Recording,
    stone: int,
    ground: int,
    level_mm: float,
    start_s: float,
    span_s: float,
    refinement: int,
) -> bool:
    """Take a stone through a span of time as if its ground were all there is.

    Return False, and leave the stone as it was, if there is no room to record its bounces.
    """
    constants = model.constants[stone]
    lone_model = LoneModel(
        _profile_of(constants),
        Inertia(constants.diametral, constants.axial),
        law_of(model.laws[law_number(constants.substance, model.constants[ground].substance)]),
        get(state.clock[0].gravity),
        constants.wobble_rad_s,
        STEP_RAD / refinement,
    )
    level = 0.0, 0.0, level_mm
    position, quaternion, velocity, spin = state_of(state.bodies[stone])
    now = minus(position, level), quaternion, velocity, spin
    left_s = span_s
    while left_s > 1e-14:
        now, step_s, kick = step(lone_model, now, left_s)
        if kick > 0:
            if not has_room_for_impacts(recording, 1):
                return False
            struck = model.constants[ground].struck
            impulse = kick * constants.mass_g
            record_impact(
                recording, start_s + span_s - left_s, stone, struck, impulse, True, added(now[0], level)
            )
        left_s -= step_s
    set_state(state, stone, (added(now[0], level), now[1], now[2], now[3]))
    return True


@pasted
def advance_alone(sim: Simulation, stone: int, sample_s: float) -> bool:
    """Take a stone through a sample if nothing but its ground comes near it, and return whether it did."""
    settings, model, state, neighbours, contacts, recording, _ = sim
    ground, level_mm = ground_under(model, state, stone)
    if ground == NOTHING:
        return False
    place = state.places[stone]
    start = state_of(state.bodies[stone])
    travelled_mm = place.travelled_mm
    impact_count = recording.tally[0].impact_count
    left_s = sample_s
    is_clear = True
    while is_clear and left_s > 1e-14:
        speed_mm_s = speed_of(model, state, stone)
        span_s = left_s / max(math.ceil(2 * left_s * speed_mm_s / settings.margin_mm), 1)
        start_s = state.clock[0].time_s + sample_s - left_s
        is_clear = advance_on_ground(
            model, state, recording, stone, ground, level_mm, start_s, span_s, settings.refinement
        )
        left_s -= span_s
        speed_mm_s = max(speed_mm_s, speed_of(model, state, stone)) - state.clock[0].gravity[2] * span_s
        place.travelled_mm += speed_mm_s * span_s
        place.reach_mm = place.travelled_mm
        is_clear = is_clear and ground_under(model, state, stone)[0] == ground
        if is_clear and has_strayed(neighbours, stone, get(place.position), settings.margin_mm):
            is_clear = renew_pairs(model, state, neighbours, contacts.progress[0], stone, settings.margin_mm)
        if is_clear:
            # Between the ends of the span it may have passed a little nearer to something than it is now.
            needed_mm = settings.fine.touch_mm + 0.05 * speed_mm_s * span_s
            is_clear = count_near_bodies(sim, stone, needed_mm, ground) == 0
    if not is_clear:
        set_state(state, stone, start)
        place.travelled_mm += place.travelled_mm - travelled_mm
        place.reach_mm = place.travelled_mm
        recording.tally[0].impact_count = impact_count
        neighbours.nodes[stone].is_paired &= not has_strayed(neighbours, stone, start[0], settings.margin_mm)
    return is_clear
