"""Islands: the groups of awake stones that could reach each other within one sample.

Each island gets the step and the accuracy that its own size and speed call for, so nothing far away changes
it. Islands that happen to get the same ones are stepped together, which fills the lanes.
"""

import math

from goishi.clips.clip import FRAME_S
from goishi.physics.exact.contacts import Contacts, Role
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.model import Model
from goishi.physics.exact.motion import set_loose, speed_of, surface_speed
from goishi.physics.exact.narrow_phase import STONE_PAIRS, clear_near_pairs, prefetch_links
from goishi.physics.exact.records import Table, unsigned
from goishi.physics.exact.settings import Settings
from goishi.physics.exact.solid_gaps import PLANE
from goishi.physics.exact.state import Mode, Neighbours, State
from goishi.physics.exact.vectors import ZERO, dot, get, length, minus, scaled


@inlined
def island_of(roles: Table[Role], stone: int) -> int:
    """Return the stone that stands for a stone's island."""
    at = unsigned(stone)
    while roles[at].island != at:
        roles[at].island = roles[unsigned(roles[at].island)].island
        at = unsigned(roles[at].island)
    return at


@inlined
def _unite(roles: Table[Role], island: int, other: int) -> None:
    if island != other:
        kept = roles[min(island, other)]
        lost = roles[max(island, other)]
        lost.island = kept.island
        kept.island_lacks_forces |= lost.island_lacks_forces
        kept.island_size += lost.island_size
        kept.island_speed_mm_s = max(kept.island_speed_mm_s, lost.island_speed_mm_s)


@inlined
def _could_touch(settings: Settings, state: State, stone: int, other: int, gap_mm: float) -> bool:
    here = state.places[stone]
    there = state.places[other]
    strides_mm = here.reach_mm - here.travelled_mm + there.reach_mm - there.travelled_mm
    return gap_mm < strides_mm + settings.fine.touch_mm


@compiled
def start_islands(
    settings: Settings,
    model: Model,
    state: State,
    neighbours: Neighbours,
    contacts: Contacts,
    sample_s: float,
) -> None:
    """Unite the stones that are known to be within reach of each other, and list the doubtful pairs."""
    progress = contacts.progress[0]
    roles = contacts.roles
    fall_mm = length(get(state.clock[0].gravity)) * sample_s**2 / 2
    for index in range(progress.awake_count):
        stone = contacts.awake[index]
        role = roles[stone]
        role.island = stone
        role.island_size = 1
        role.island_closing_mm_s = 0.0
        role.island_lacks_forces = state.activity[stone].finding_forces_s > 0
        state.activity[stone].finding_forces_s -= sample_s
        role.island_speed_mm_s = speed_of(model, state, stone)
        state.places[stone].reach_mm += role.island_speed_mm_s * sample_s + fall_mm

    clear_near_pairs(contacts)
    for index in range(progress.awake_count):
        stone = contacts.awake[index]
        prefetch_links(neighbours, contacts.awake, index, progress.awake_count)
        reach_mm = state.places[stone].reach_mm + settings.fine.touch_mm
        for link in range(neighbours.nodes[stone].link_count):
            other = unsigned(neighbours.links[stone, link, 0])
            if other > stone:
                break  # the pair comes up again from its other end
            pair = unsigned(neighbours.links[stone, link, 1])
            there = state.places[other]
            if reach_mm + there.reach_mm < neighbours.clear_until_mm[pair]:
                continue
            island = island_of(roles, stone)
            if other < model.first_stone:
                solid_mm_s = (there.reach_mm - there.travelled_mm) / sample_s
                roles[island].island_speed_mm_s = max(roles[island].island_speed_mm_s, solid_mm_s)
            elif state.activity[other].mode == Mode.AWAKE and island_of(roles, other) != island:
                if _could_touch(settings, state, stone, other, neighbours.pairs[pair].gap_mm):
                    _unite(roles, island, island_of(roles, other))
                else:
                    contacts.near_pairs[STONE_PAIRS, progress.stone_pair_count] = pair
                    progress.stone_pair_count += 1

    # Most pairs in doubt lie within one pile, and need no measuring.
    listed = progress.stone_pair_count
    progress.stone_pair_count = 0
    for index in range(listed):
        pair = neighbours.pairs[contacts.near_pairs[STONE_PAIRS, index]]
        contacts.near_pairs[STONE_PAIRS, progress.stone_pair_count] = contacts.near_pairs[STONE_PAIRS, index]
        progress.stone_pair_count += island_of(roles, pair.first) != island_of(roles, pair.second)


@compiled
def finish_islands(
    settings: Settings,
    model: Model,
    state: State,
    neighbours: Neighbours,
    contacts: Contacts,
    sample_s: float,
) -> int:
    """Once the doubtful pairs are measured, give each stone its schedule. Return the number of islands."""
    progress = contacts.progress[0]
    roles = contacts.roles
    for index in range(progress.stone_pair_count):
        pair = neighbours.pairs[contacts.near_pairs[STONE_PAIRS, index]]
        if _could_touch(settings, state, pair.first, pair.second, pair.gap_mm):
            _unite(roles, island_of(roles, pair.first), island_of(roles, pair.second))
    for index in range(progress.awake_count):
        stone = contacts.awake[index]
        island = roles[island_of(roles, stone)]
        if _stride_mm(settings, island) < settings.coarse.longest_stride_mm:
            closing_mm_s = _closing_speed(model, state, neighbours, stone)
            island.island_closing_mm_s = max(island.island_closing_mm_s, closing_mm_s)

    count = 0
    for index in range(progress.awake_count):
        stone = contacts.awake[index]
        state.places[stone].reach_mm = state.places[stone].travelled_mm
        island_stone = island_of(roles, stone)
        if island_stone != stone:  # the stone that stands for an island has its lowest number, so came first
            roles[stone].schedule = roles[island_stone].schedule
        elif state.activity[stone].mode == Mode.CARRIED:
            roles[stone].schedule = 2 * max(round(sample_s / FRAME_S), 1)
        else:
            roles[stone].schedule = schedule_for(settings, roles[stone], sample_s)
            count += 1
    return count


@inlined
def _closing_speed(model: Model, state: State, neighbours: Neighbours, stone: int) -> float:
    """Return the fastest that a stone closes on any body within its reach. Falling side by side adds none."""
    mover = state.movers[stone]
    fastest_mm_s = 0.0
    for link in range(neighbours.nodes[stone].link_count):
        other = unsigned(neighbours.links[stone, link, 0])
        pair = unsigned(neighbours.links[stone, link, 1])
        if state.places[stone].reach_mm + state.places[other].reach_mm < neighbours.clear_until_mm[pair]:
            continue
        there = state.movers[other]
        velocity = minus(get(mover.velocity), get(there.velocity))
        if model.shapes[other].form == PLANE:
            velocity = scaled(dot(velocity, get(there.axis)), get(there.axis))
        own_mm_s = surface_speed(velocity, get(mover.spin), get(mover.axis), model.shapes[stone].lever_mm)
        other_mm_s = surface_speed(ZERO, get(there.spin), get(there.axis), model.shapes[other].lever_mm)
        fastest_mm_s = max(fastest_mm_s, own_mm_s, other_mm_s)
    return fastest_mm_s


@inlined
def _stride_mm(settings: Settings, island: Role) -> float:
    """Return how far an island's surfaces may close in one step. From a few stones to a pile, that grows."""
    share = max(island.island_size / settings.most_fine_stones, 1.0)
    return min(settings.fine.longest_stride_mm * share * math.sqrt(share), settings.coarse.longest_stride_mm)


@inlined
def schedule_for(settings: Settings, island: Role, sample_s: float) -> int:
    """Return the `Role.schedule` of an island, by its size and its speeds."""
    is_fine = island.island_size <= settings.most_fine_stones
    accuracy = settings.fine if is_fine or island.island_lacks_forces else settings.coarse
    rate_hz = max(
        1 / accuracy.longest_step_s,
        island.island_closing_mm_s / _stride_mm(settings, island),
        island.island_speed_mm_s / settings.coarse.longest_stride_mm,
    )
    needed = max(math.ceil(rate_hz * sample_s - 1e-6), 1)
    # Only 1, 2, 3, 4, 6, 8, 12 and so on are used, so that many islands have the same.
    steps = 1
    while steps < needed:
        steps *= 2
    if 3 * steps >= 4 * needed:
        steps = 3 * steps // 4
    return 2 * steps * settings.refinement + is_fine


@compiled
def gather_next_islands(model: Model, state: State, contacts: Contacts) -> bool:
    """Make members of the islands with the finest schedule still to run. Return whether there were any."""
    progress = contacts.progress[0]
    finest = 0
    for index in range(progress.awake_count):
        finest = max(finest, contacts.roles[contacts.awake[index]].schedule)
    progress.steps = finest // 2
    progress.is_fine = finest % 2 == 1
    progress.step = 0
    progress.any_held = False
    for index in range(progress.awake_count if finest else 0):
        if contacts.roles[contacts.awake[index]].schedule == finest:
            join(model, state, contacts, contacts.awake[index])
    return finest > 0


@inlined
def join(model: Model, state: State, contacts: Contacts, stone: int) -> None:
    """Add an awake stone to those that are being stepped."""
    progress = contacts.progress[0]
    contacts.members[progress.member_count] = stone
    progress.member_count += 1
    contacts.roles[stone].schedule = 0
    progress.any_held |= state.activity[stone].path_length > 0
    state.activity[stone].met_others = not progress.is_fine  # a pile's steps do not stop to note it
    set_loose(model, state, stone)
