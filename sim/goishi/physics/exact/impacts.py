"""Impacts, and how a blow runs through stones that touch.

The contacts that are closing are solved together, each with its own rebound, and those at rest are left out.
That makes others close, so it is repeated (Smith, Kaufman, Vouga, Tamstorf and Grinspun, "Reflections on
simultaneous impact", 2012). Solving them together keeps a symmetric blow symmetric, whatever their order.
"""

from goishi.physics.exact.batches import (
    BATCHES_AHEAD,
    gather_sides,
    load_contact,
    load_impulse,
    scatter_sides,
    store_impulse,
)
from goishi.physics.exact.contacts import Contacts
from goishi.physics.exact.impulses import (
    LEAST_REBOUND_MM_S,
    Impulse,
    harmless_rebound,
    iterate,
    relative_velocity,
    relayed_restitution,
    velocity_after_impact,
)
from goishi.physics.exact.lanes import (
    WIDTH,
    any_lane,
    load,
    load_vector,
    maximum,
    minimum,
    prefetch,
    store,
    where,
)
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.model import Model, gather_laws
from goishi.physics.exact.recording import record_impact
from goishi.physics.exact.records import Table
from goishi.physics.exact.simulation import Recording
from goishi.physics.exact.state import Mode, Mover, State
from goishi.physics.exact.vectors import ZERO, added, dot, get, length, minus, plus


@compiled
def resolve_impacts(
    model: Model, movers: Table[Mover], contacts: Contacts, passes: int, iterations: int
) -> int:
    """Bounce the contacts that would close within this step, and return how many passes that took."""
    for taken in range(passes):
        count = _list_striking(model, movers, contacts, taken > 0)
        if not count:
            return taken
        for iteration in range(iterations):
            # A rebound is only ever cut, so that waits until the impulses are roughly right.
            cuts = 3 * iteration >= iterations
            for index in range(count):
                _iterate_impacts(movers, contacts, contacts.striking[index], cuts)
        for index in range(count):
            strike = contacts.strikes[contacts.striking[index]]
            normal = load_vector(contacts.batches[contacts.striking[index]].normal)
            impulse = load_impulse(strike)
            push = plus(impulse.friction, impulse.normal, normal)
            store(strike.total_impulse, added(load_vector(strike.total_impulse), push))
    return passes


@inlined
def _list_striking(model: Model, movers: Table[Mover], contacts: Contacts, is_relayed: bool) -> int:
    """List the batches in which some contact strikes now, get them ready, and return how many they are."""
    count = 0
    for number in range(contacts.progress[0].batch_count):
        batch = contacts.batches[number]
        prefetch(contacts.batches, number + 2 * BATCHES_AHEAD)
        first, second = gather_sides(movers, batch)
        velocity = relative_velocity(first, second)
        approach = -dot(velocity, load_vector(batch.normal))
        strikes = approach > load(batch.striking_mm_s)
        if not any_lane(strikes):
            continue
        contacts.striking[count] = number
        count += 1
        strike = contacts.strikes[number]
        if not batch.has_struck:
            batch.has_struck = True
            law = gather_laws(model.laws, batch.law)
            store(strike.restitution, law.restitution)
            store(strike.tangential_restitution, law.tangential_restitution)
            store(strike.total_impulse, ZERO)
            store(strike.fastest_mm_s, 0.0)
        store(strike.spin_before, minus(second.spin, first.spin))
        restitution = load(strike.restitution)
        if is_relayed:
            are_stones = first.inverse_mass > 0
            restitution = where(are_stones, relayed_restitution(restitution, load(batch.gap_mm)), restitution)
        store(strike.rebound_mm_s, restitution * approach)
        store(strike.before, where(strikes, velocity, ZERO))
        store(strike.fastest_mm_s, maximum(load(strike.fastest_mm_s), where(strikes, approach, 0.0)))
        store_impulse(strike, Impulse(0.0, ZERO, ZERO))
    return count


@inlined
def _iterate_impacts(movers: Table[Mover], contacts: Contacts, number: int, cuts: bool) -> None:
    batch = contacts.batches[number]
    strike = contacts.strikes[number]
    contact = load_contact(batch)
    impulse = load_impulse(strike)
    first, second = gather_sides(movers, batch)
    before = load_vector(strike.before)
    now = relative_velocity(first, second)
    rebound = load(strike.rebound_mm_s)
    if cuts:
        spin_before = load_vector(strike.spin_before)
        harmless = harmless_rebound(contact.normal, before, spin_before, first, second, impulse)
        rebound = minimum(rebound, maximum(harmless, 0.0))
        store(strike.rebound_mm_s, rebound)
    goal = velocity_after_impact(contact.normal, before, rebound, load(strike.tangential_restitution))
    # A lane that does not strike is made to seem to part, so that it gives no impulse.
    error = where(dot(before, contact.normal) < 0, minus(now, goal), contact.normal)
    impulse, first, second = iterate(contact, error, impulse, first, second)
    store_impulse(strike, impulse)
    scatter_sides(movers, batch, first, second)


@compiled
def report_impacts(
    model: Model,
    state: State,
    contacts: Contacts,
    recording: Recording,
    time_s: float,
    least_audible_mm_s: float,
) -> None:
    """Record each contact that has struck in this step."""
    for number in range(contacts.progress[0].batch_count):
        batch = contacts.batches[number]
        strike = contacts.strikes[number]
        for lane in range(WIDTH if batch.has_struck else 0):
            first = batch.first[lane]
            if strike.fastest_mm_s[lane] <= (least_audible_mm_s if first >= model.first_stone else 0.0):
                continue
            stone = first if state.activity[batch.second[lane]].mode == Mode.FIXED else batch.second[lane]
            record_impact(
                recording,
                time_s,
                stone,
                model.constants[first].struck,
                length(get(strike.total_impulse[:, lane])),
                strike.restitution[lane] * strike.fastest_mm_s[lane] > LEAST_REBOUND_MM_S,
                get(state.places[stone].position),
            )
