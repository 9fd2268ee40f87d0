"""The many-body solver's course through time. Read this file first.

Time passes in samples, of 4 ms in a game. In each sample:

1. `islands.py` groups the awake stones that could reach each other, and gives each island its step.
2. A stone that is an island by itself, on level ground, takes the fourth-order steps of `alone.py`.
3. The other islands take short steps of the first order, each of which is `_step` below.
4. `sleep.py` lets stones sleep that have come to rest.

Compiled code allocates nothing. Where a buffer is full, a function returns False before it has changed
anything that matters. Python then lets the buffer grow, and the run goes on from the same place.
"""

from enum import IntEnum
from typing import NamedTuple

from goishi.physics.exact.alone import advance_alone
from goishi.physics.exact.batches import fill_batches, prepare_batches
from goishi.physics.exact.broad_phase import (
    has_strayed,
    renew_pairs,
)
from goishi.physics.exact.changes import take_up_changes
from goishi.physics.exact.entry_points import EntryPoint
from goishi.physics.exact.forces import (
    apply_last_forces,
    iterate_contacts,
    keep_forces,
    sum_velocities_in_float64,
)
from goishi.physics.exact.impacts import report_impacts, resolve_impacts
from goishi.physics.exact.islands import finish_islands, gather_next_islands, island_of, start_islands
from goishi.physics.exact.marks import pasted
from goishi.physics.exact.motion import integrate, keep_result, speed_of
from goishi.physics.exact.narrow_phase import (
    SOLID_PAIRS,
    begin_listing,
    clear_near_pairs,
    list_near_pairs,
    measure_near_pairs,
    near_pair_count,
    prefetch_links,
)
from goishi.physics.exact.paths import pair_with_moving_solids, place_moving_pieces, pull
from goishi.physics.exact.recording import has_room_for_impacts, record_state
from goishi.physics.exact.records import unsigned
from goishi.physics.exact.settings import Accuracy
from goishi.physics.exact.simulation import Simulation
from goishi.physics.exact.sleep import AMONG_SLOW_STONES, list_awake, put_to_sleep, wake
from goishi.physics.exact.state import Mode
from goishi.physics.exact.touching import add_contacts
from goishi.physics.exact.vectors import ZERO, get, length, plus, put


class Outcome(IntEnum):
    """Why a run has ended."""

    FINISHED = 0
    RESTED = 1  # a stone has fallen asleep
    FULL = 2  # Python must empty the recording, or let a buffer grow, and run again


class Run(NamedTuple):
    """What Python asks of the solver."""

    sim: Simulation
    samples: int  # go on until the progress reaches so many
    sample_s: float
    until_rest: bool  # stop sooner if a stone falls asleep


@pasted
def _run(request: Run) -> int:
    """Take the simulation through samples, and return the `Outcome`."""
    sim, samples, sample_s, until_rest = request
    progress = sim.contacts.progress[0]
    if sim.state.clock[0].has_changed and not take_up_changes(sim):
        return Outcome.FULL.value
    while progress.sample < samples:
        if not progress.is_within_sample and not _begin_sample(sim, sample_s):
            return Outcome.FULL.value
        while progress.member_count or gather_next_islands(sim.model, sim.state, sim.contacts):
            accuracy = sim.settings.fine if progress.is_fine else sim.settings.coarse
            while progress.step < progress.steps:
                if not _step(sim, accuracy, sample_s / progress.steps):
                    return Outcome.FULL.value
                progress.step += 1
            _keep_results(sim, accuracy)
        if _end_sample(sim, sample_s) and until_rest:
            return Outcome.RESTED.value
    return Outcome.FINISHED.value


@pasted
def _step(sim: Simulation, accuracy: Accuracy, dt: float) -> bool:
    """Take the members, which are the stones that are being stepped together, through one step.

    Return False if a buffer is full. Once it has grown, the same step is taken up again.
    """
    settings, model, state, neighbours, contacts, recording, _ = sim
    counters = sim.counters[0]
    progress = contacts.progress[0]
    time_s = state.clock[0].time_s + progress.step * dt

    # 1. Find the contacts.
    if not progress.contacts_are_found:
        share = 1 / progress.steps
        place_moving_pieces(model, state, dt / share, progress.step * share, (progress.step + 1) * share)
        if not _find_pairs(sim, dt):
            return False
        _list_contacts(sim, accuracy)
    progress.contacts_are_found = True

    # 2. Pack them in batches.
    if not (
        fill_batches(contacts, model.first_stone) and has_room_for_impacts(recording, progress.contact_count)
    ):
        return False
    progress.contacts_are_found = False
    prepare_batches(
        model, state, neighbours.points, contacts, dt, accuracy.least_impact_mm_s, settings.least_relayed_mm_s
    )

    # 3. Bounce those that strike.
    passes = resolve_impacts(
        model, state.movers, contacts, accuracy.impact_passes, accuracy.impact_iterations
    )
    if passes and recording.tally[0].wants_impacts:
        report_impacts(model, state, contacts, recording, time_s, settings.least_audible_mm_s)

    # 4. Find the forces that keep the others from closing, against gravity and the hand.
    _apply_gravity(sim, accuracy, dt)
    apply_last_forces(state.movers, contacts)
    for _ in range(accuracy.iterations if progress.batch_count else 1):
        for index in range(progress.member_count if progress.any_held else 0):
            stone = contacts.members[index]
            if state.activity[stone].path_length:
                pull(model, state, contacts.roles[stone], stone, time_s, dt)
        iterate_contacts(state.movers, contacts.batches, progress.batch_count)
    keep_forces(settings, state.movers, neighbours.points, contacts, dt)
    if accuracy.sums_in_float64:
        sum_velocities_in_float64(model, state, contacts)

    # 5. Move the stones.
    integrate(model, state, contacts, dt)

    counters.steps += 1
    counters.stone_steps += progress.member_count
    counters.contacts += progress.contact_count
    counters.batches += progress.batch_count
    counters.impact_passes += passes
    return True


@pasted
def _find_pairs(sim: Simulation, dt: float) -> bool:
    """Note how far each member could move in this step, and renew the pairs of any that would stray."""
    settings, model, state, neighbours, contacts, _, _ = sim
    progress = contacts.progress[0]
    fall_mm = length(get(state.clock[0].gravity)) * dt * dt
    for index in range(progress.member_count):
        stone = contacts.members[index]
        place = state.places[stone]
        place.reach_mm = place.travelled_mm + speed_of(model, state, stone) * dt + fall_mm
        ahead = plus(get(place.position), dt, get(state.movers[stone].velocity))
        if not has_strayed(neighbours, stone, ahead, settings.margin_mm):
            continue
        is_carried = state.activity[stone].mode == Mode.CARRIED
        if not is_carried and not renew_pairs(model, state, neighbours, progress, stone, settings.margin_mm):
            return False
    return True


@pasted
def _list_contacts(sim: Simulation, accuracy: Accuracy) -> None:
    """List the members' contacts. A stone that one of them reaches becomes a member, and so on through it."""
    _, model, state, neighbours, contacts, recording, _ = sim
    counters = sim.counters[0]
    progress = contacts.progress[0]
    progress.contact_count = 0
    begin_listing(contacts)
    listed = 0
    while listed < progress.member_count:
        clear_near_pairs(contacts)
        for index in range(listed, progress.member_count):
            prefetch_links(neighbours, contacts.members, index, progress.member_count)
            list_near_pairs(
                state, neighbours, contacts, model.first_stone, contacts.members[index], accuracy.touch_mm
            )
        listed = progress.member_count
        measure_near_pairs(model, state, neighbours, contacts, accuracy.gap_tolerance_mm)
        least_gap_mm = add_contacts(accuracy, model, state, neighbours, contacts, recording)
        counters.pairs_measured += near_pair_count(contacts)
        counters.deepest_overlap_mm = max(counters.deepest_overlap_mm, -least_gap_mm)


@pasted
def _apply_gravity(sim: Simulation, accuracy: Accuracy, dt: float) -> None:
    """Let the members fall for a step, and clear the impulses of the hand's grips."""
    state = sim.state
    progress = sim.contacts.progress[0]
    gravity = get(state.clock[0].gravity)
    for index in range(progress.member_count):
        stone = unsigned(sim.contacts.members[index])
        put(state.movers[stone].velocity, plus(get(state.movers[stone].velocity), dt, gravity))
        if accuracy.sums_in_float64:
            put(state.bodies[stone].velocity, plus(get(state.bodies[stone].velocity), dt, gravity))
        if progress.any_held:
            put(sim.contacts.roles[stone].grip, ZERO)
            put(sim.contacts.roles[stone].grip_torque, ZERO)


@pasted
def _keep_results(sim: Simulation, accuracy: Accuracy) -> None:
    progress = sim.contacts.progress[0]
    for index in range(progress.member_count):
        stone = sim.contacts.members[index]
        keep_result(sim.state, stone, accuracy.sums_in_float64 and not sim.state.activity[stone].path_length)
    progress.member_count = 0


@pasted
def _begin_sample(sim: Simulation, sample_s: float) -> bool:
    """Steer the solids that move, find the islands, and take the lone stones through the sample."""
    settings, model, state, neighbours, contacts, recording, _ = sim
    progress = contacts.progress[0]
    tally = recording.tally[0]
    if tally.row_count + 3 * state.clock[0].body_count > len(recording.rows):
        return False
    if 2 * tally.impact_count > len(recording.impacts):
        return False
    if not pair_with_moving_solids(sim, sample_s):
        return False
    progress.is_within_sample = True
    for index in range(progress.awake_count if progress.sample == 0 else 0):
        record_state(recording, contacts.awake[index], state.bodies[contacts.awake[index]], 0)
    measure_near_pairs(model, state, neighbours, contacts, settings.coarse.gap_tolerance_mm)
    for index in range(progress.solid_pair_count):
        pair = neighbours.pairs[contacts.near_pairs[SOLID_PAIRS, index]]
        piece = state.places[pair.first]
        if pair.gap_mm < piece.reach_mm - piece.travelled_mm + settings.coarse.touch_mm:
            wake(state, contacts, recording, pair.second, AMONG_SLOW_STONES)
    if progress.is_awake_list_stale:
        list_awake(state, contacts, model.first_stone)

    start_islands(settings, model, state, neighbours, contacts, sample_s)
    measure_near_pairs(model, state, neighbours, contacts, settings.coarse.gap_tolerance_mm)
    sim.counters[0].islands += finish_islands(settings, model, state, neighbours, contacts, sample_s)

    x, y, z = get(state.clock[0].gravity)
    for index in range(progress.awake_count if x == 0 and y == 0 and z < 0 else 0):
        stone = contacts.awake[index]
        activity = state.activity[stone]
        is_alone = contacts.roles[island_of(contacts.roles, stone)].island_size == 1
        if (
            is_alone
            and not (activity.met_others or activity.path_length)
            and advance_alone(sim, stone, sample_s)
        ):
            contacts.roles[stone].schedule = 0
            sim.counters[0].lone_samples += 1
    return True


@pasted
def _end_sample(sim: Simulation, sample_s: float) -> bool:
    """Record the awake stones, and let sleep those that can. Return whether there were any."""
    settings, model, state, neighbours, contacts, recording, _ = sim
    progress = contacts.progress[0]
    place_moving_pieces(model, state, sample_s, 1.0, 1.0)
    state.clock[0].time_s += sample_s
    progress.sample += 1
    progress.is_within_sample = False
    for index in range(progress.awake_count):
        record_state(recording, contacts.awake[index], state.bodies[contacts.awake[index]], progress.sample)
    any_slept = put_to_sleep(settings, state, neighbours, contacts, sample_s)
    if progress.is_awake_list_stale:
        list_awake(state, contacts, model.first_stone)
    return any_slept


run = EntryPoint(_run)
