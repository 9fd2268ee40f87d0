"""What a run does first, when Python has added, removed, woken or taken hold of stones."""

import math

from goishi.physics.exact.broad_phase import (
    insert,
    renew_pairs,
    withdraw,
)
from goishi.physics.exact.marks import pasted
from goishi.physics.exact.model import NOTHING
from goishi.physics.exact.motion import copy_to_mover
from goishi.physics.exact.narrow_phase import (
    count_near_bodies,
    near_pair,
    near_pair_count,
)
from goishi.physics.exact.simulation import Simulation
from goishi.physics.exact.sleep import AMONG_SLOW_STONES, list_awake
from goishi.physics.exact.state import Mode


@pasted
def take_up_changes(sim: Simulation) -> bool:
    """Update the broad phase after Python has changed the world.

    Insert new stones, take out those that are gone or carried and wake any that leant on them, and rebuild
    the list of awake stones.
    """
    settings, model, state, neighbours, contacts, _, _ = sim
    stones = range(model.first_stone, state.clock[0].body_count)
    for body in range(state.clock[0].body_count):
        if neighbours.grid[0].is_stale and neighbours.nodes[body].is_in_grid:
            insert(neighbours, body)
        if state.activity[body].is_new:
            state.activity[body].is_new = False
            copy_to_mover(state, body)
    neighbours.grid[0].is_stale = False
    for stone in stones:
        mode = state.activity[stone].mode
        if mode == Mode.ABSENT or mode == Mode.CARRIED or neighbours.nodes[stone].is_paired:
            continue
        if not renew_pairs(model, state, neighbours, contacts.progress[0], stone, settings.margin_mm):
            return False
    for stone in stones:
        mode = state.activity[stone].mode
        if neighbours.nodes[stone].is_in_grid and (mode == Mode.ABSENT or mode == Mode.CARRIED):
            count_near_bodies(sim, stone, settings.coarse.touch_mm, NOTHING)
            for index in range(near_pair_count(contacts)):
                pair = neighbours.pairs[near_pair(contacts, index)]
                other = state.activity[pair.first + pair.second - stone]
                if pair.gap_mm < settings.coarse.touch_mm and (
                    other.mode == Mode.ASLEEP or other.mode == Mode.AWAKE
                ):
                    other.mode = Mode.AWAKE.value
                    other.depth = AMONG_SLOW_STONES
                    other.slow_s = 0.0
                    other.rest_since_s = math.nan
            withdraw(neighbours, stone)
    list_awake(state, contacts, model.first_stone)
    state.clock[0].has_changed = False
    return True
