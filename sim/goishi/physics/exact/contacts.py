"""Finds the points at which the stones of the crowd touch, or may within the coming step."""

import math

from goishi.equipment.contact import BOUNCE_THRESHOLD_MM_S
from goishi.physics.exact.bodies import get, put, surface_speed, turned_by, wake
from goishi.physics.exact.compiler import compiled, inlined
from goishi.physics.exact.model import law_on, rolling_arm
from goishi.physics.exact.neighbours import keep_anchored, neighbour
from goishi.physics.exact.separation import between_stones
from goishi.physics.exact.solids import against_part, distance_to, rim_against
from goishi.physics.exact.tables import Form, Mode, Row, Tables
from goishi.physics.exact.vectors import NONE, V, cross, dot, plus, scaled

TOUCH_MM = 0.008
# An overlap beyond this is undone, by this share at each step, and no faster than this.
_ALLOWED_OVERLAP_MM, _RECOVERY_SHARE, _RECOVERY_MM_S = 0.002, 0.25, 30.0
_PARALLEL_RAD = 0.003
_FAR_MM = 0.5  # a wider gap need only be known roughly


@compiled
def gap_of(tables: Tables, index: int, other: int, number: int, within_mm: float) -> float:
    """The gap of the pair of this number. Beyond `within_mm` it may be a lower bound."""
    _measure(tables, min(index, other), max(index, other), number, within_mm)
    return float(tables.pairs[number].gap)


@inlined
def _measure(tables: Tables, first: int, second: int, number: int, within_mm: float) -> tuple[V, float, V]:
    """A pair's normal, its gap and its nearest point. Beyond `within_mm` the gap may be a lower bound."""
    a, b, pair = tables.bodies[first], tables.bodies[second], tables.pairs[number]
    n, point = get(pair.normal), NONE
    if a.form == Form.STONE:
        between = plus(get(b.position), -1.0, get(a.position))
        gap = math.sqrt(dot(between, between)) - a.radius - b.radius
        if gap < within_mm + _FAR_MM:
            n, gap, point = between_stones(a, b, n, within_mm + _FAR_MM)
        clear = gap
    else:
        if pair.gap > _FAR_MM:
            n = distance_to(a, get(b.position))[1]
        n, gap, point = against_part(a, b, n)
        # Only against a plane is the nearest point sure to be the only one.
        clear = gap if a.form == Form.PLANE else gap / 2
        for quarter in range(4 if touches_at_rim(a, b, n) else 0):
            clear = min(clear, rim_against(a, b, quarter)[1])
    put(pair.normal, n)
    pair.gap, tables.clear_until[number] = clear, a.odometer + b.odometer + clear
    return n, gap, point


@inlined
def touches_at_rim(a: Row, b: Row, n: V) -> bool:
    """Whether stone b may touch a at several points: with its flat base, or across a hollow."""
    if b.flat_base and dot(get(b.axis), n) > 0.7:
        return bool(a.form != Form.STONE or (a.flat_base and dot(get(a.axis), get(b.axis)) < -0.99))
    return bool(a.form == Form.ARC and b.cap_radius > 0.7 * min(a.figures[2], a.figures[3]))


@compiled
def join_crowd(tables: Tables, index: int, dt: float) -> None:
    totals, body = tables.totals[0], tables.bodies[index]
    wake(tables, index)
    body.alone, tables.crowd[totals.crowd] = False, index
    totals.crowd += 1
    body.stride = surface_speed(body) * dt
    tables.reach[index] = body.odometer + body.stride


@compiled
def find_contacts(tables: Tables, dt: float) -> None:
    """List the crowd's contacts. A stone that one of them reaches joins the crowd, and so on through it."""
    totals, bodies = tables.totals[0], tables.bodies
    totals.contacts, place = 0, 0
    totals.steps += 1
    while place < totals.crowd:
        index = tables.crowd[place]
        place += 1
        keep_anchored(tables, index, dt)
        tables.visited[index], reach = totals.steps, tables.reach[index] + TOUCH_MM
        for link in range(bodies[index].degree):
            other, number = neighbour(tables, index, link)
            if (
                reach + tables.reach[other] < tables.clear_until[number]
                or tables.visited[other] == totals.steps
            ):
                continue
            if _meet(tables, min(index, other), max(index, other), number, dt):
                there = bodies[other]
                if there.form != Form.PLANE or there.axis[2] < 1:
                    bodies[index].crowded = there.crowded = True
                if there.mode == Mode.ASLEEP or (there.mode == Mode.AWAKE and there.alone):
                    join_crowd(tables, other, dt)


@inlined
def _meet(tables: Tables, first: int, second: int, number: int, dt: float) -> bool:
    """List a pair's contacts, and say whether it has any."""
    a, b, pair = tables.bodies[first], tables.bodies[second], tables.pairs[number]
    within_mm, before = TOUCH_MM + a.stride + b.stride, tables.totals[0].contacts
    n, gap, point = _measure(tables, first, second, number, within_mm)
    loaded, pair.loaded = pair.loaded, 0
    if pair.gap > within_mm:
        return False
    at_rim, deepest = touches_at_rim(a, b, n), math.inf
    flat_on_flat = at_rim and a.form != Form.ARC
    for slot in range(4 if at_rim else 0, -1, -1):
        m, distance, x = rim_against(a, b, slot - 1) if slot else (n, gap, point)
        if slot:
            deepest = min(deepest, distance)
        elif flat_on_flat and (gap > deepest - _ALLOWED_OVERLAP_MM / 2 or _is_ill_defined(a, b, n)):
            break  # the nearest point would wander, and the rim bears the stone without it
        _add(tables, first, second, number, slot, m, distance, x, loaded, dt)
    return bool(tables.totals[0].contacts > before)


@inlined
def _is_ill_defined(a: Row, b: Row, n: V) -> bool:
    """Whether two bases that are all but parallel are nearest where their edges cross, as the rim finds."""
    parallel = a.form == Form.STONE and dot(get(a.axis), get(b.axis)) < -math.cos(_PARALLEL_RAD)
    return bool(parallel and max(-dot(n, get(a.axis)), dot(n, get(b.axis))) < 1 - 1e-12)


@inlined
def _add(
    tables: Tables,
    first: int,
    second: int,
    number: int,
    slot: int,
    n: V,
    gap: float,
    x: V,
    loaded: int,
    dt: float,
) -> None:
    """List a contact at x if it could close in this step. `loaded` has a bit for each slot under load."""
    totals, a, b = tables.totals[0], tables.bodies[first], tables.bodies[second]
    ra, rb = plus(x, -1.0, get(a.position)), plus(x, -1.0, get(b.position))
    lever_a, lever_b = cross(ra, n), cross(rb, n)
    approach = dot(plus(get(a.velocity), -1.0, get(b.velocity)), n)
    approach += dot(get(a.spin), lever_a) - dot(get(b.spin), lever_b)
    # Other contacts may change the velocities meanwhile, so there is a margin.
    closing_mm = TOUCH_MM + max(approach, 0.0) * dt + 0.25 * (a.stride + b.stride)
    if gap > closing_mm or totals.contacts == len(tables.contacts):
        return
    contact = tables.contacts[totals.contacts]
    totals.contacts += 1
    contact.a, contact.b, contact.pair, contact.slot = first, second, number, slot
    put(contact.normal, n)
    put(contact.ra, ra)
    put(contact.rb, rb)

    if a.form == Form.STONE:
        friction, restitution = a.mutual_friction * b.mutual_friction, 0.6
        rolling = spinning = 0.04
    else:
        law, across = law_on(a, b), cross(plus(get(b.spin), -1.0, get(a.spin)), n)
        friction, restitution, spinning = law.friction, law.restitution, law.spinning
        rolling = rolling_arm(law, math.sqrt(dot(across, across))) if law.rolling_growth else law.rolling
    contact.friction, contact.rolling, contact.spinning = friction, rolling, spinning

    # An open contact may close its gap in this step, and no more. Only one that bore no load can bounce.
    contact.approach = 0.0
    if approach > BOUNCE_THRESHOLD_MM_S and gap < approach * dt and not loaded >> slot & 1:
        contact.goal, contact.approach = restitution * approach, approach
    else:
        contact.goal = -max(gap, 0.0) / dt
    # It aims at half the allowed overlap, so that the recovery comes to an end.
    excess_mm = -gap - _ALLOWED_OVERLAP_MM / 2 if gap < -_ALLOWED_OVERLAP_MM else 0.0
    contact.recovery = min(_RECOVERY_SHARE * excess_mm, _RECOVERY_MM_S * dt)

    linear = a.inverse_mass + b.inverse_mass
    normal = linear + dot(lever_a, turned_by(a, lever_a)) + dot(lever_b, turned_by(b, lever_b))
    # One mass for both tangents keeps the friction against the slip. Their two mobilities sum to this.
    tangents = 3 * linear + _turning_mobility(a, ra) + _turning_mobility(b, rb) - normal
    contact.normal_mass, contact.drag_mass = 1 / normal, 1 / tangents
    contact.torque_mass = 1 / (a.across + max(a.along, 0.0) + b.across + max(b.along, 0.0))

    forces, scale = tables.forces[slot, number], dt if loaded >> slot & 1 else 0.0
    if scale:
        drag = get(forces, 1)
        contact.load = scale * forces[0]
        put(contact.drag, scaled(scale, plus(drag, -dot(drag, n), n)))
        put(contact.torque, scaled(scale, get(forces, 4)))
    else:
        contact.load = 0.0
        put(contact.drag, NONE)
        put(contact.torque, NONE)


@inlined
def _turning_mobility(body: Row, r: V) -> float:
    """The trace of the matrix that takes an impulse at r to the velocity that the body's turning gives r."""
    return float((2 * body.across + body.along) * dot(r, r) - body.along * dot(r, get(body.axis)) ** 2)
