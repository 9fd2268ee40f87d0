"""The forces that the contacts bear through one step, and the undoing of overlaps."""

from goishi.physics.exact.batches import (
    BATCHES_AHEAD,
    gather_sides,
    load_contact,
    load_impulse,
    prefetch_points,
    scatter_sides,
    store_impulse,
)
from goishi.physics.exact.contacts import Batch, Contacts, Correction
from goishi.physics.exact.impulses import Side, after_impulse, iterate, relative_velocity, spin_from
from goishi.physics.exact.lanes import (
    WIDTH,
    Vector,
    any_lane,
    gather,
    load,
    load_vector,
    minimum,
    prefetch,
    scatter,
    where,
)
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.model import Model
from goishi.physics.exact.records import Numbers, Table
from goishi.physics.exact.settings import Settings
from goishi.physics.exact.state import Mover, Point, State
from goishi.physics.exact.vectors import added, cross, get, negated, plus, put, scaled


@compiled
def apply_last_forces(movers: Table[Mover], contacts: Contacts) -> None:
    """Give each contact's bodies the impulses of its last forces, so that a pile converges soon."""
    for number in range(contacts.progress[0].batch_count):
        batch = contacts.batches[number]
        prefetch(contacts.batches, number + 2 * BATCHES_AHEAD)
        first, second = gather_sides(movers, batch)
        first, second = after_impulse(first, second, load_vector(batch.normal), load_impulse(batch))
        scatter_sides(movers, batch, first, second)


@compiled
def iterate_contacts(movers: Table[Mover], batches: Table[Batch], count: int) -> None:
    """Correct the impulses of each batch in turn, so that no contact closes by more than its gap."""
    for number in range(count):
        batch = batches[number]
        contact = load_contact(batch)
        first, second = gather_sides(movers, batch)
        error = plus(relative_velocity(first, second), -load(batch.least_parting_mm_s), contact.normal)
        impulse, first, second = iterate(contact, error, load_impulse(batch), first, second)
        store_impulse(batch, impulse)
        scatter_sides(movers, batch, first, second)


@compiled
def keep_forces(
    settings: Settings, movers: Table[Mover], points: Table[Point], contacts: Contacts, dt: float
) -> None:
    """Store each contact's impulses as forces for the next step, and work out how to undo its overlap.

    The bodies are moved apart, and given no speed. Parting them by their velocities would set a pile swaying.
    """
    for number in range(contacts.progress[0].batch_count):
        batch = contacts.batches[number]
        prefetch_points(points, contacts, number)
        impulse = load_impulse(batch)
        scatter(
            points, batch.point, "friction_force", scaled(1 / dt, impulse.friction), impulse.normal * (1 / dt)
        )
        scatter(points, batch.point, "torque", scaled(1 / dt, impulse.torque), 0.0)

        overlap_mm = -load(batch.gap_mm)
        is_deep = overlap_mm > settings.allowed_overlap_mm
        if any_lane(is_deep):
            # It aims at half the allowed overlap, so that the recovery comes to an end.
            wanted_mm = settings.recovery_share * (overlap_mm - settings.allowed_overlap_mm / 2)
            undone_mm = where(is_deep, minimum(wanted_mm, settings.recovery_mm_s * dt), 0.0)
            push = scaled(undone_mm * load(batch.normal_mass), load_vector(batch.normal))
            first, second = gather_sides(movers, batch)
            _correct(contacts.corrections, batch.first, first, negated(push))
            _correct(contacts.corrections, batch.second, second, push)


@inlined
def _correct(corrections: Table[Correction], bodies: Numbers, side: Side, push: Vector) -> None:
    """Add to the bodies' corrections the way that an impulse would take them in a second."""
    shift = plus(gather(corrections, bodies, "shift_mm")[0], side.inverse_mass, push)
    turn = added(gather(corrections, bodies, "turn_rad")[0], spin_from(side, cross(side.lever, push)))
    scatter(corrections, bodies, "shift_mm", shift, 0.0)
    scatter(corrections, bodies, "turn_rad", turn, 0.0)


@compiled
def sum_velocities_in_float64(model: Model, state: State, contacts: Contacts) -> None:
    """Add this step's impulses to the stones' own velocities. In float32, momentum would drift."""
    for number in range(contacts.progress[0].batch_count):
        batch = contacts.batches[number]
        for lane in range(WIDTH):
            push = plus(
                get(batch.friction_impulse[:, lane]), batch.normal_impulse[lane], get(batch.normal[:, lane])
            )
            if batch.has_struck:
                push = added(push, get(contacts.strikes[number].total_impulse[:, lane]))
            for body, sign in ((batch.first[lane], -1.0), (batch.second[lane], 1.0)):
                if state.movers[body].inverse_mass > 0:
                    velocity = state.bodies[body].velocity
                    put(velocity, plus(get(velocity), sign / model.constants[body].mass_g, push))
