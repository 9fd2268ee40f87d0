"""Packs a step's contacts into batches, whose lanes share no stone and so can be solved at once.

The contacts are coloured greedily, so that no two of one colour share a stone, and each colour fills its own
batches. Box2D v3 does the same.
"""

import numpy as np

from goishi.physics.exact.contacts import COLOURS, Batch, Contacts, Strike
from goishi.physics.exact.impulses import Contact, Impulse, Side, contact_between
from goishi.physics.exact.lanes import (
    WIDTH,
    gather,
    gather_offset,
    load,
    load_vector,
    maximum,
    prefetch,
    scatter,
    store,
    where,
)
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.model import NOTHING, Model, gather_laws
from goishi.physics.exact.records import Table, unsigned
from goishi.physics.exact.state import Mover, Point, State
from goishi.physics.exact.vectors import added, normal_to, scaled

# The last colour takes the contacts of a stone that has used up the others, one in each batch.
_LAST_COLOUR = COLOURS - 1
BATCHES_AHEAD = 2  # how early a batch is asked for from memory
# A bit's number can be looked up by the top six bits of its product with de Bruijn's number.
_DE_BRUIJN = 0x03F79D71B4CB0A89
_BIT_NUMBERS = np.argsort([(_DE_BRUIJN << bit) % 2**64 >> 58 for bit in range(64)])


@compiled
def fill_batches(contacts: Contacts, first_stone: int) -> bool:
    """Give each contact a lane. Return False, and leave the batches alone, if they are too few."""
    progress = contacts.progress[0]
    ends = contacts.colour_ends
    colours = contacts.colours
    for index in range(progress.contact_count):
        colours[unsigned(contacts.touches[index].first)] = 0
        colours[unsigned(contacts.touches[index].second)] = 0
    colour_count = 0
    for index in range(progress.contact_count):
        touch = contacts.touches[index]
        first = unsigned(touch.first)
        second = unsigned(touch.second)
        free = ~(colours[first] | colours[second]) | 1 << _LAST_COLOUR
        bit = free & -free
        colours[first] |= bit * (first >= first_stone)  # any number of lanes can share a solid
        colours[second] |= bit
        touch.colour = _BIT_NUMBERS[np.uint64(bit) * np.uint64(_DE_BRUIJN) >> np.uint64(58)]
        if touch.colour == colour_count:
            ends[colour_count] = 0
            colour_count += 1
        ends[unsigned(touch.colour)] += WIDTH if touch.colour == _LAST_COLOUR else 1

    progress.batch_count = 0
    for colour in range(colour_count):
        batches = (ends[colour] + WIDTH - 1) // WIDTH
        ends[colour] = WIDTH * progress.batch_count
        progress.batch_count += batches
    progress.lacks_batches = progress.batch_count > len(contacts.batches)
    if progress.lacks_batches:
        return False

    for number in range(progress.batch_count):
        batch = contacts.batches[number]
        for lane in range(WIDTH):
            batch.first[lane] = batch.second[lane] = batch.point[lane] = batch.law[lane] = NOTHING
    for index in range(progress.contact_count):
        touch = contacts.touches[index]
        at = unsigned(ends[unsigned(touch.colour)])
        ends[unsigned(touch.colour)] += WIDTH if touch.colour == _LAST_COLOUR else 1
        batch = contacts.batches[at // unsigned(WIDTH)]
        lane = at % unsigned(WIDTH)
        batch.first[lane] = touch.first
        batch.second[lane] = touch.second
        batch.point[lane] = touch.point
        batch.law[lane] = touch.law
    return True


@compiled
def prepare_batches(
    model: Model,
    state: State,
    points: Table[Point],
    contacts: Contacts,
    dt: float,
    least_impact_mm_s: float,
    least_relayed_mm_s: float,
) -> None:
    """Work out what each contact needs throughout the step, and start it from its last forces."""
    for number in range(contacts.progress[0].batch_count):
        batch = contacts.batches[number]
        prefetch_points(points, contacts, number)
        normal, gap = gather(points, batch.point, "normal")
        lever = gather(points, batch.point, "lever")[0]
        store(batch.second_lever, lever)
        store(
            batch.first_lever,
            added(lever, gather_offset(state.places, batch.first, batch.second, "position")),
        )
        axis, excess = gather(state.movers, batch.first, "axis")
        store(batch.first_axis, axis)
        store(batch.first_excess, excess)
        axis, excess = gather(state.movers, batch.second, "axis")
        store(batch.second_axis, axis)
        store(batch.second_excess, excess)

        law = gather_laws(model.laws, batch.law)
        first, second = gather_sides(state.movers, batch)
        contact = contact_between(first, second, normal, law)
        store(batch.normal, normal)
        store(batch.slip_per_impulse, contact.slip_per_impulse)
        store(batch.normal_mass, contact.normal_mass)
        store(batch.friction_mass, contact.friction_mass)
        store(batch.torque_mass, contact.torque_mass)
        store(batch.friction, contact.friction)
        store(batch.rolling_mm, contact.rolling_mm)
        store(batch.spinning_mm, contact.spinning_mm)

        friction_force, normal_force = gather(points, batch.point, "friction_force")
        store(batch.normal_impulse, dt * normal_force)
        store(batch.friction_impulse, scaled(dt, normal_to(normal, friction_force)))
        store(batch.torque_impulse, scaled(dt, gather(points, batch.point, "torque")[0]))

        closing_mm_s = maximum(gap, 0.0) * (1 / dt)
        least_mm_s = maximum(
            where(normal_force > 0, least_relayed_mm_s, least_impact_mm_s), law.bounce_threshold_mm_s
        )
        store(batch.gap_mm, gap)
        store(batch.least_parting_mm_s, -closing_mm_s)
        store(batch.striking_mm_s, maximum(closing_mm_s, least_mm_s))
        batch.has_struck = False


@inlined
def prefetch_points(points: Table[Point], contacts: Contacts, number: int) -> None:
    """Ask for the points of a batch a little after this one. A large pile's are far apart in memory."""
    last = contacts.progress[0].batch_count - 1
    prefetch(contacts.batches, number + 2 * BATCHES_AHEAD)
    for lane in range(WIDTH):
        prefetch(points, contacts.batches[min(number + BATCHES_AHEAD, last)].point[lane])


@inlined
def gather_sides(movers: Table[Mover], batch: Batch) -> tuple[Side, Side]:
    """Return the first and the second bodies of a batch's contacts."""
    velocity, inverse_mass = gather(movers, batch.first, "velocity")
    spin, inverse_inertia = gather(movers, batch.first, "spin")
    lever, axis = load_vector(batch.first_lever), load_vector(batch.first_axis)
    first = Side(velocity, spin, lever, inverse_mass, inverse_inertia, axis, load(batch.first_excess))
    velocity, inverse_mass = gather(movers, batch.second, "velocity")
    spin, inverse_inertia = gather(movers, batch.second, "spin")
    lever, axis = load_vector(batch.second_lever), load_vector(batch.second_axis)
    return first, Side(velocity, spin, lever, inverse_mass, inverse_inertia, axis, load(batch.second_excess))


@inlined
def scatter_sides(movers: Table[Mover], batch: Batch, first: Side, second: Side) -> None:
    """Put back the velocities of a batch's bodies."""
    scatter(movers, batch.first, "velocity", first.velocity, first.inverse_mass)
    scatter(movers, batch.first, "spin", first.spin, first.inverse_inertia)
    scatter(movers, batch.second, "velocity", second.velocity, second.inverse_mass)
    scatter(movers, batch.second, "spin", second.spin, second.inverse_inertia)


@inlined
def load_contact(batch: Batch) -> Contact:
    return Contact(
        load_vector(batch.normal),
        load_vector(batch.slip_per_impulse),
        load(batch.normal_mass),
        load(batch.friction_mass),
        load(batch.torque_mass),
        load(batch.friction),
        load(batch.rolling_mm),
        load(batch.spinning_mm),
    )


@inlined
def load_impulse(record: Batch | Strike) -> Impulse:
    return Impulse(
        load(record.normal_impulse), load_vector(record.friction_impulse), load_vector(record.torque_impulse)
    )


@inlined
def store_impulse(record: Batch | Strike, impulse: Impulse) -> None:
    store(record.normal_impulse, impulse.normal)
    store(record.friction_impulse, impulse.friction)
    store(record.torque_impulse, impulse.torque)
