"""Which stones sleep. A sleeping stone costs nothing, and no contact can move it.

Stones fall asleep together, once all that touch each other are at rest. In a deep pile that is still being
poured, the buried stones sleep meanwhile. They wake when no stone above them is fast any more, so that the
whole pile finds its true rest.
"""

import math

from goishi.physics.exact.contacts import Contacts
from goishi.physics.exact.lone_stone import is_below_sleep_speed
from goishi.physics.exact.marks import compiled
from goishi.physics.exact.motion import copy_to_mover
from goishi.physics.exact.narrow_phase import prefetch_links
from goishi.physics.exact.recording import record_state
from goishi.physics.exact.settings import Settings
from goishi.physics.exact.simulation import Recording
from goishi.physics.exact.state import Mode, Neighbours, State
from goishi.physics.exact.vectors import ZERO, dot, get, put
from goishi.physics.laws import REST_TIME_S

# Depths that are no count of contacts. Counting on from the first leaves a depth negative.
AMONG_SLOW_STONES = -(2**30)
_UNDISTURBED = 2**30


@compiled
def wake(state: State, contacts: Contacts, recording: Recording, stone: int, depth: int) -> None:
    """Wake a stone if it sleeps. It still counts as at rest until it moves."""
    activity = state.activity[stone]
    if activity.mode != Mode.ASLEEP:
        return
    progress = contacts.progress[0]
    activity.mode = Mode.AWAKE.value
    activity.slow_s = 0.0
    activity.depth = depth
    contacts.roles[stone].schedule = 0
    contacts.awake[progress.awake_count] = stone
    progress.awake_count += 1
    progress.is_awake_list_stale = True
    record_state(recording, stone, state.bodies[stone], progress.sample)


@compiled
def list_awake(state: State, contacts: Contacts, first_stone: int) -> None:
    """List the stones that are awake or carried, in the order of their numbers."""
    progress = contacts.progress[0]
    progress.is_awake_list_stale = False
    progress.awake_count = 0
    for stone in range(first_stone, state.clock[0].body_count):
        mode = state.activity[stone].mode
        if mode == Mode.AWAKE or mode == Mode.CARRIED:
            contacts.awake[progress.awake_count] = stone
            progress.awake_count += 1


@compiled
def put_to_sleep(
    settings: Settings, state: State, neighbours: Neighbours, contacts: Contacts, sample_s: float
) -> bool:
    """After a sample, let sleep the stones that are undisturbed or buried. Return whether any were."""
    progress = contacts.progress[0]
    time_s = state.clock[0].time_s
    queue = contacts.members  # which is free between samples
    fast_count = 0
    for index in range(progress.awake_count):
        stone = contacts.awake[index]
        activity = state.activity[stone]
        velocity = get(state.bodies[stone].velocity)
        if activity.path_length or not is_below_sleep_speed(velocity, get(state.bodies[stone].spin)):
            activity.slow_s = 0.0
            activity.rest_since_s = math.nan
        else:
            activity.slow_s += sample_s
        if activity.slow_s >= REST_TIME_S - 1e-9 and math.isnan(activity.rest_since_s):
            activity.rest_since_s = time_s - activity.slow_s
        if activity.path_length or dot(velocity, velocity) > settings.fast_mm_s**2:
            activity.fast_until_s = time_s + settings.fast_for_s
        activity.depth = _UNDISTURBED
        if time_s < activity.fast_until_s:
            activity.depth = 0
            queue[fast_count] = stone
            fast_count += 1
    reached = _spread(settings, state, neighbours, contacts, 0, fast_count)

    count = reached
    for index in range(progress.awake_count):
        activity = state.activity[contacts.awake[index]]
        if activity.depth == _UNDISTURBED and activity.slow_s < REST_TIME_S - 1e-9:
            activity.depth = AMONG_SLOW_STONES
            queue[count] = contacts.awake[index]
            count += 1
    _spread(settings, state, neighbours, contacts, reached, count)

    any_slept = False
    for index in range(progress.awake_count):
        stone = contacts.awake[index]
        activity = state.activity[stone]
        if activity.depth >= settings.buried_depth:
            any_slept = progress.is_awake_list_stale = True
            activity.mode = Mode.ASLEEP.value
            if math.isnan(activity.rest_since_s):
                activity.rest_since_s = time_s
            put(state.bodies[stone].velocity, ZERO)
            put(state.bodies[stone].spin, ZERO)
            copy_to_mover(state, stone)
    return any_slept


@compiled
def _spread(
    settings: Settings, state: State, neighbours: Neighbours, contacts: Contacts, start: int, end: int
) -> int:
    """Give a depth to each awake stone that touches those in the queue, and so on. Return the queue's end."""
    queue = contacts.members
    while start < end < contacts.progress[0].awake_count:
        stone = queue[start]
        prefetch_links(neighbours, queue, start, end)
        start += 1
        for link in range(neighbours.nodes[stone].link_count):
            other = state.activity[neighbours.links[stone, link, 0]]
            if other.depth != _UNDISTURBED or other.mode != Mode.AWAKE:
                continue
            if neighbours.pairs[neighbours.links[stone, link, 1]].gap_mm < settings.coarse.touch_mm:
                other.depth = state.activity[stone].depth + 1
                queue[end] = neighbours.links[stone, link, 0]
                end += 1
    return end
