"""Turns the measured pairs into a step's contacts, and draws in the stones that those reach."""

from goishi.physics.exact.contacts import Contacts
from goishi.physics.exact.islands import join
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.model import Model
from goishi.physics.exact.narrow_phase import near_pair, near_pair_count
from goishi.physics.exact.records import unsigned
from goishi.physics.exact.settings import Accuracy
from goishi.physics.exact.simulation import Recording
from goishi.physics.exact.sleep import wake
from goishi.physics.exact.state import POINTS_PER_PAIR, Mode, Neighbours, State, point_number
from goishi.physics.exact.vectors import ZERO, put

_LEVEL_COSINE = 1 - 1e-6


@compiled
def add_contacts(
    accuracy: Accuracy,
    model: Model,
    state: State,
    neighbours: Neighbours,
    contacts: Contacts,
    recording: Recording,
) -> float:
    """List each point of the near pairs that could close in this step, and return the least gap."""
    progress = contacts.progress[0]
    least_gap_mm = 0.0
    for index in range(near_pair_count(contacts)):
        number = near_pair(contacts, index)
        pair = neighbours.pairs[number]
        first = unsigned(pair.first)
        second = unsigned(pair.second)
        within_mm = accuracy.touch_mm + state.places[first].reach_mm - state.places[first].travelled_mm
        within_mm += state.places[second].reach_mm - state.places[second].travelled_mm
        earlier = pair.contacts
        pair.contacts = 0
        if pair.gap_mm >= within_mm:
            continue
        least_gap_mm = min(least_gap_mm, pair.gap_mm)
        for slot in range(POINTS_PER_PAIR if pair.points > 1 else 1):
            point = neighbours.points[point_number(neighbours, number, slot)]
            if not (pair.points >> slot & 1 and point.gap_mm < within_mm):
                continue
            pair.contacts |= 1 << slot
            if not earlier >> slot & 1:
                point.normal_force = 0.0
                put(point.friction_force, ZERO)
                put(point.torque, ZERO)
            touch = contacts.touches[unsigned(progress.contact_count)]
            progress.contact_count += 1
            touch.first = first
            touch.second = second
            touch.point = point_number(neighbours, number, slot)
            touch.law = pair.law

        if first < model.first_stone:
            if progress.is_fine and neighbours.points[number].normal[2] < _LEVEL_COSINE:
                state.activity[second].met_others = True
            continue
        if state.movers[first].inverse_mass == 0:
            _draw_in(accuracy, model, state, contacts, recording, first, second)
        elif state.movers[second].inverse_mass == 0:
            _draw_in(accuracy, model, state, contacts, recording, second, first)
        if progress.is_fine:
            state.activity[first].met_others = state.activity[second].met_others = True
    return least_gap_mm


@inlined
def _draw_in(
    accuracy: Accuracy,
    model: Model,
    state: State,
    contacts: Contacts,
    recording: Recording,
    stone: int,
    member: int,
) -> None:
    """Step a stone from now on with the member that has reached it, unless it is fixed or lies buried.

    A stone of another island is reached only if a blow has sped the member up within this sample. It may be
    up to a sample ahead in time or behind, but it is met where it is, so nothing overlaps.
    """
    depth = state.activity[member].depth
    if depth < accuracy.wake_depth:
        wake(state, contacts, recording, stone, depth + 1)
    if state.activity[stone].mode == Mode.AWAKE:
        join(model, state, contacts, stone)
