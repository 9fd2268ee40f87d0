"""The broad phase: which bodies are near each other.

Each stone has a position in a grid, and is paired with all that it could touch before it or the other has
strayed from there by the margin. Only a stone that strays looks again, so the cost follows those that move.
A function that returns False has found a buffer full, and can be called again once that has grown.
"""

import math

from goishi.physics.exact.contacts import Progress
from goishi.physics.exact.lanes import Vector
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.model import NOTHING, Model, law_number
from goishi.physics.exact.solid_gaps import PLANE
from goishi.physics.exact.state import Neighbours, State
from goishi.physics.exact.stone_gaps import UNKNOWN_MM
from goishi.physics.exact.vectors import added, dot, get, length, minus, plus, put, scaled, unit, within

_CELLS_ACROSS = 1 << 20
# A stone's position in the grid lies ahead of it, by this time at its speed, so that it strays later.
_LEAD_S = 0.02
_MOST_LEAD = 0.9  # of the margin


@inlined
def _cell_of(position: Vector, cell_mm: float) -> int:
    x = math.floor(position[0] / cell_mm)
    y = math.floor(position[1] / cell_mm)
    return (x * _CELLS_ACROSS + y) * _CELLS_ACROSS + math.floor(position[2] / cell_mm)


@inlined
def _bucket_of(neighbours: Neighbours, cell: int) -> int:
    return (cell * 0x1E3779B97F4A7C15 >> 36) & (len(neighbours.buckets) - 1)


@compiled
def insert(neighbours: Neighbours, stone: int) -> None:
    """Put a stone that is not in the grid into the cell of its grid position."""
    node = neighbours.nodes[stone]
    node.cell = _cell_of(get(node.grid_position), neighbours.grid[0].cell_mm)
    bucket = _bucket_of(neighbours, node.cell)
    node.next_in_bucket = neighbours.buckets[bucket]
    node.is_in_grid = True
    neighbours.buckets[bucket] = stone


@compiled
def _take_out(neighbours: Neighbours, stone: int) -> None:
    node = neighbours.nodes[stone]
    if not node.is_in_grid:
        return
    node.is_in_grid = False
    bucket = _bucket_of(neighbours, node.cell)
    if neighbours.buckets[bucket] == stone:
        neighbours.buckets[bucket] = node.next_in_bucket
        return
    before = neighbours.nodes[neighbours.buckets[bucket]]
    while before.next_in_bucket != stone:
        before = neighbours.nodes[before.next_in_bucket]
    before.next_in_bucket = node.next_in_bucket


@compiled
def withdraw(neighbours: Neighbours, stone: int) -> None:
    """Take a stone out of the grid, and out of all its pairs."""
    node = neighbours.nodes[stone]
    while node.link_count:
        _remove_pair(neighbours, neighbours.links[stone, node.link_count - 1, 1])
    _take_out(neighbours, stone)
    node.is_paired = False


@inlined
def has_strayed(neighbours: Neighbours, stone: int, position: Vector, margin_mm: float) -> bool:
    """Return whether a stone's pairs do not hold for this position."""
    node = neighbours.nodes[stone]
    strayed = minus(position, get(node.grid_position))
    return not node.is_paired or dot(strayed, strayed) > margin_mm * margin_mm


@inlined
def _are_near(model: Model, neighbours: Neighbours, stone: int, other: int, margin_mm: float) -> bool:
    between = minus(get(neighbours.nodes[other].grid_position), get(neighbours.nodes[stone].grid_position))
    near_mm = model.constants[stone].radius_mm + model.constants[other].radius_mm + 2 * margin_mm
    return dot(between, between) < near_mm * near_mm


@compiled
def renew_pairs(
    model: Model, state: State, neighbours: Neighbours, progress: Progress, stone: int, margin_mm: float
) -> bool:
    """Give a stone a new position in the grid, and pair it with just the bodies that are near that."""
    grid = neighbours.grid[0]
    node = neighbours.nodes[stone]
    node.is_paired = False
    lead = within(scaled(_LEAD_S, get(state.movers[stone].velocity)), _MOST_LEAD * margin_mm)
    put(node.grid_position, added(get(state.places[stone].position), lead))
    if not node.is_in_grid or node.cell != _cell_of(get(node.grid_position), grid.cell_mm):
        _take_out(neighbours, stone)
        insert(neighbours, stone)

    grid.searches += 1
    node.seen_in = grid.searches
    for link in range(node.link_count - 1, -1, -1):
        other = neighbours.links[stone, link, 0]
        if other < model.first_stone:
            is_near = is_near_piece(model, state, neighbours, stone, other, margin_mm)
        else:
            is_near = _are_near(model, neighbours, stone, other, margin_mm)
        neighbours.nodes[other].seen_in = grid.searches
        if not is_near:
            _remove_pair(neighbours, neighbours.links[stone, link, 1])

    for piece in range(NOTHING + 1, model.first_stone):
        is_new = neighbours.nodes[piece].seen_in != grid.searches
        is_wanted = is_new and is_near_piece(model, state, neighbours, stone, piece, margin_mm)
        if is_wanted and not add_pair(model, state, neighbours, progress, piece, stone):
            return False
    for x in range(-1, 2):
        for y in range(-1, 2):
            for z in range(-1, 2):
                cell = node.cell + (x * _CELLS_ACROSS + y) * _CELLS_ACROSS + z
                other = neighbours.buckets[_bucket_of(neighbours, cell)]
                while other != NOTHING:
                    there = neighbours.nodes[other]
                    is_new = there.cell == cell and there.seen_in != grid.searches
                    is_wanted = is_new and _are_near(model, neighbours, stone, other, margin_mm)
                    if is_wanted and not add_pair(model, state, neighbours, progress, other, stone):
                        return False
                    other = there.next_in_bucket
    node.is_paired = True
    return True


@inlined
def is_near_piece(
    model: Model, state: State, neighbours: Neighbours, stone: int, piece: int, margin_mm: float
) -> bool:
    """Return whether a stone could reach a solid's piece, or the piece reach it within this sample."""
    place = state.places[piece]
    offset = minus(get(neighbours.nodes[stone].grid_position), get(place.position))
    if model.shapes[piece].form == PLANE:
        distance_mm = dot(offset, get(state.movers[piece].axis))
    else:
        distance_mm = length(offset) - model.constants[piece].radius_mm
    return (
        distance_mm < model.constants[stone].radius_mm + 2 * margin_mm + place.reach_mm - place.travelled_mm
    )


@compiled
def add_pair(
    model: Model, state: State, neighbours: Neighbours, progress: Progress, one: int, stone: int
) -> bool:
    """Pair a stone with another body. A solid's piece keeps no list of its own."""
    grid = neighbours.grid[0]
    first = min(one, stone)
    second = max(one, stone)
    most_links = max(neighbours.nodes[first].link_count, neighbours.nodes[second].link_count)
    progress.lacks_links = most_links == neighbours.links.shape[1]
    progress.lacks_pairs = not grid.free_pair and grid.pair_count == len(neighbours.pairs)
    if progress.lacks_links or progress.lacks_pairs:
        return False
    if grid.free_pair:
        number = grid.free_pair
        grid.free_pair = neighbours.pairs[number].second
    else:
        number = grid.pair_count
        grid.pair_count += 1

    pair = neighbours.pairs[number]
    pair.first = first
    pair.second = second
    pair.law = law_number(model.constants[first].substance, model.constants[second].substance)
    pair.gap_mm = UNKNOWN_MM
    neighbours.clear_until_mm[number] = -math.inf
    pair.contacts = 0
    nearest = neighbours.points[number]
    apart = minus(get(state.places[second].position), get(state.places[first].position))
    put(nearest.normal, unit(plus(apart, 1e-6, get(state.movers[first].axis))))
    nearest.gap_mm = UNKNOWN_MM
    if first >= model.first_stone:
        _link(neighbours, first, second, number)
        clear_mm = length(apart) - model.constants[first].radius_mm - model.constants[second].radius_mm
        travelled_mm = state.places[first].travelled_mm + state.places[second].travelled_mm
        neighbours.clear_until_mm[number] = travelled_mm + clear_mm
    _link(neighbours, second, first, number)
    return True


@compiled
def _link(neighbours: Neighbours, stone: int, other: int, pair: int) -> None:
    """Add to a stone's list of neighbours. It is kept in order, so that no far event changes the order."""
    links = neighbours.links[stone]
    at = neighbours.nodes[stone].link_count
    neighbours.nodes[stone].link_count += 1
    while at > 0 and links[at - 1, 0] > other:
        links[at, 0] = links[at - 1, 0]
        links[at, 1] = links[at - 1, 1]
        at -= 1
    links[at, 0] = other
    links[at, 1] = pair


@compiled
def _remove_pair(neighbours: Neighbours, number: int) -> None:
    pair = neighbours.pairs[number]
    for body in (pair.first, pair.second):
        links = neighbours.links[body]
        node = neighbours.nodes[body]
        kept = 0
        for link in range(node.link_count):
            links[kept, 0] = links[link, 0]
            links[kept, 1] = links[link, 1]
            kept += links[link, 1] != number
        node.link_count = kept
    pair.second = neighbours.grid[0].free_pair
    neighbours.grid[0].free_pair = number
