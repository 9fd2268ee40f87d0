"""The narrow phase: measures the pairs that could touch, four at a time."""

import numpy as np

from goishi.physics.exact.contacts import Contacts, Query
from goishi.physics.exact.lanes import (
    CACHE_LINE_BYTES,
    WIDTH,
    Mask,
    Real,
    Vector,
    any_lane,
    gather,
    gather_offset,
    load,
    maximum,
    minimum,
    prefetch,
    scatter,
    sqrt,
    where,
)
from goishi.physics.exact.marks import compiled, inlined, pasted
from goishi.physics.exact.model import Model, gather_profiles
from goishi.physics.exact.records import Numbers, unsigned
from goishi.physics.exact.simulation import Simulation
from goishi.physics.exact.solid_gaps import ARC, Piece, against_piece, distance_to, rim_against_piece
from goishi.physics.exact.state import POINTS_PER_PAIR, Neighbours, State, point_number
from goishi.physics.exact.stone_gaps import Oriented, between_stones
from goishi.physics.exact.vectors import (
    cross,
    dot,
    get,
    length,
    negated,
    normal_to,
    plus,
    rotated,
    scaled,
    unit,
)

STONE_PAIRS = 0
SOLID_PAIRS = 1

_FAR_MM = 0.5  # across a wider gap, the last normal is a poor guess at a solid's
_RIM_POINTS = (1 << POINTS_PER_PAIR) - 2
_RIM_X = np.array([1, 0, -1, 0], np.float32)
_RIM_Y = np.array([0, 1, 0, -1], np.float32)
PAIRS_AHEAD = 8  # how early a pair is asked for from memory
_STONES_AHEAD = 3
_STRETCH = 16 * WIDTH
_CONCENTRIC_MM = 0.5
_BORNE_BY_RIM_MM = 0.001
_PARALLEL_COSINE = 0.9999955  # of 0.003 rad


@inlined
def begin_listing(contacts: Contacts) -> None:
    """Start a listing of near pairs, in which each pair comes up once."""
    contacts.progress[0].listings += 1
    clear_near_pairs(contacts)


@inlined
def clear_near_pairs(contacts: Contacts) -> None:
    contacts.progress[0].stone_pair_count = 0
    contacts.progress[0].solid_pair_count = 0


@inlined
def list_near_pairs(
    state: State, neighbours: Neighbours, contacts: Contacts, first_stone: int, stone: int, touch_mm: float
) -> None:
    """Add to the listing a stone's pairs that could come within `touch_mm` as its bodies go their reach."""
    progress = contacts.progress[0]
    listing = progress.listings
    stone_count = progress.stone_pair_count
    solid_count = progress.solid_pair_count
    state.places[stone].listed_in = listing
    reach_mm = state.places[stone].reach_mm + touch_mm
    # Half of the pairs are near, at random, so a branch would cost more than writing every one.
    for link in range(neighbours.nodes[stone].link_count):
        other = unsigned(neighbours.links[stone, link, 0])
        pair = unsigned(neighbours.links[stone, link, 1])
        there = state.places[other]
        may_touch = reach_mm + there.reach_mm >= neighbours.clear_until_mm[pair]
        is_near = may_touch & (there.listed_in != listing)
        contacts.near_pairs[STONE_PAIRS, unsigned(stone_count)] = pair
        contacts.near_pairs[SOLID_PAIRS, unsigned(solid_count)] = pair
        stone_count += is_near & (other >= first_stone)
        solid_count += is_near & (other < first_stone)
    progress.stone_pair_count = stone_count
    progress.solid_pair_count = solid_count


@inlined
def prefetch_links(neighbours: Neighbours, stones: Numbers, index: int, count: int) -> None:
    """Ask for the links of a stone a little further on in a list. A large pile's have left the cache."""
    links = neighbours.links
    first = stones[min(index + _STONES_AHEAD, count - 1)] * links.shape[1] * links.shape[2]
    for line in range(3):  # which hold the links of most stones in a pile
        prefetch(links, first + line * CACHE_LINE_BYTES // links.itemsize)


@inlined
def near_pair_count(contacts: Contacts) -> int:
    return contacts.progress[0].stone_pair_count + contacts.progress[0].solid_pair_count


@inlined
def near_pair(contacts: Contacts, index: int) -> int:
    """Return the number of one of the listed pairs."""
    beyond = index - contacts.progress[0].stone_pair_count
    kind, at = (STONE_PAIRS, index) if beyond < 0 else (SOLID_PAIRS, beyond)
    return unsigned(contacts.near_pairs[kind, unsigned(at)])


@compiled
def measure_near_pairs(
    model: Model, state: State, neighbours: Neighbours, contacts: Contacts, tolerance_mm: float
) -> None:
    """Find the points and the gap of each listed pair, and note for how long it is sure to stay apart."""
    progress = contacts.progress[0]
    query = contacts.query[0]
    for kind in range(SOLID_PAIRS + 1):
        numbers = contacts.near_pairs[kind]
        count = progress.stone_pair_count if kind == STONE_PAIRS else progress.solid_pair_count
        # Pairs are taken in stretches, so that they are still in the processor's cache for the second loop.
        for start in range(0, count, _STRETCH):
            end = min(start + _STRETCH, count)
            for index in range(start, end, WIDTH):
                _fill(query, neighbours, numbers, index, count)
                if kind == STONE_PAIRS:
                    _measure_stones(model, state, neighbours, query, tolerance_mm)
                else:
                    _measure_solids(model, state, neighbours, query, tolerance_mm)
            for index in range(start, end):
                _note_gap(model, state, neighbours, query, unsigned(numbers[unsigned(index)]))


@inlined
def _note_gap(model: Model, state: State, neighbours: Neighbours, query: Query, number: int) -> None:
    """Give a pair the gap of its nearest point, or of those round a rim if it may touch there."""
    pair = neighbours.pairs[number]
    nearest = neighbours.points[number]
    pair.gap_mm = nearest.gap_mm
    pair.points = 1
    if nearest.is_at_rim:
        _measure_rim(model, state, neighbours, query, number)
    # Only between convex bodies is the nearest point sure to be the only one.
    is_convex = pair.first >= model.first_stone or model.shapes[pair.first].form != ARC
    travelled_mm = state.places[pair.first].travelled_mm + state.places[pair.second].travelled_mm
    neighbours.clear_until_mm[number] = travelled_mm + (pair.gap_mm if is_convex else pair.gap_mm / 2)


@inlined
def _fill(query: Query, neighbours: Neighbours, numbers: Numbers, start: int, count: int) -> None:
    """Put pairs in a query's lanes. At the end of the list, the last pair fills those that are left."""
    for lane in range(WIDTH):
        number = unsigned(numbers[unsigned(min(start + lane, count - 1))])
        query.first[lane] = neighbours.pairs[number].first
        query.second[lane] = neighbours.pairs[number].second
        query.point[lane] = number
        later = numbers[unsigned(min(start + lane + PAIRS_AHEAD, count - 1))]
        prefetch(neighbours.points, later)
        prefetch(neighbours.pairs, later)


@inlined
def _gather_stones(model: Model, state: State, stones: Numbers) -> Oriented:
    return Oriented(gather_profiles(model.shapes, stones), gather(state.movers, stones, "axis")[0])


@inlined
def _gather_pieces(model: Model, state: State, bodies: Numbers) -> Piece:
    (_, _, form), rounding = gather(model.shapes, bodies, "eccentricity")
    dimensions, last_dimension = gather(model.shapes, bodies, "dimensions")
    ends, last_end = gather(model.shapes, bodies, "arc_ends")
    imaginary, real = gather(state.movers, bodies, "quaternion")
    axis = gather(state.movers, bodies, "axis")[0]
    return Piece(form, rounding, (*dimensions, last_dimension), (*ends, last_end), axis, (*imaginary, real))


@inlined
def _stands_on_base(stone: Oriented, normal: Vector) -> Mask:
    return (stone.profile.flat_base > 0) & (dot(stone.axis, normal) > 0.7)


@inlined
def _measure_stones(
    model: Model, state: State, neighbours: Neighbours, query: Query, tolerance_mm: float
) -> None:
    first = _gather_stones(model, state, query.first)
    second = _gather_stones(model, state, query.second)
    offset = gather_offset(state.places, query.first, query.second, "position")
    guess = gather(neighbours.points, query.point, "normal")[0]
    normal, gap, lever = between_stones(first, second, offset, guess, tolerance_mm)
    are_opposed = (first.profile.flat_base > 0) & (dot(first.axis, second.axis) < -0.99)
    scatter(neighbours.points, query.point, "normal", normal, gap)
    scatter(
        neighbours.points,
        query.point,
        "lever",
        lever,
        where(are_opposed & _stands_on_base(second, normal), 1.0, 0.0),
    )


@inlined
def _measure_solids(
    model: Model, state: State, neighbours: Neighbours, query: Query, tolerance_mm: float
) -> None:
    piece = _gather_pieces(model, state, query.first)
    stone = _gather_stones(model, state, query.second)
    centre = gather_offset(state.places, query.first, query.second, "position")
    guess, last_gap = gather(neighbours.points, query.point, "normal")
    if any_lane(last_gap > _FAR_MM):
        guess = where(last_gap > _FAR_MM, distance_to(piece, centre)[1], guess)
    normal, gap, lever = against_piece(piece, stone, centre, guess, tolerance_mm)
    _, _, a, b = piece.dimensions
    spans_hollow = (piece.form == ARC) & (stone.profile.cap_radius > 0.7 * minimum(a, b))
    scatter(neighbours.points, query.point, "normal", normal, gap)
    scatter(
        neighbours.points,
        query.point,
        "lever",
        lever,
        where(spans_hollow | _stands_on_base(stone, normal), 1.0, 0.0),
    )


@compiled
def _measure_rim(model: Model, state: State, neighbours: Neighbours, query: Query, number: int) -> None:
    """Measure four points round the rim of a pair's second stone, one in each lane."""
    pair = neighbours.pairs[number]
    for lane in range(WIDTH):
        query.first[lane] = pair.first
        query.second[lane] = pair.second
        query.point[lane] = point_number(neighbours, number, 1 + lane)
    piece = _gather_pieces(model, state, query.first)
    stone = _gather_stones(model, state, query.second)
    centre = gather_offset(state.places, query.first, query.second, "position")
    imaginary, real = gather(state.movers, query.second, "quaternion")
    outward = rotated((*imaginary, real), (load(_RIM_X), load(_RIM_Y), 0 * real))
    if pair.first >= model.first_stone:
        outward = _corners_of_overlap(stone, centre, piece.dimensions[2], outward)
    normal, gap, lever = rim_against_piece(piece, stone, centre, outward)
    scatter(neighbours.points, query.point, "normal", normal, gap)
    scatter(neighbours.points, query.point, "lever", lever, 0.0)

    nearest = neighbours.points[number]
    rim_gap_mm = neighbours.points[query.point[0]].gap_mm
    for lane in range(1, WIDTH):
        rim_gap_mm = min(rim_gap_mm, neighbours.points[query.point[lane]].gap_mm)

    # Between two flats the nearest point would wander. It counts only where it is deeper than the rim's.
    is_borne_by_rim = nearest.gap_mm > rim_gap_mm - _BORNE_BY_RIM_MM
    if pair.first >= model.first_stone:
        # Two bases that are all but parallel are nearest where their edges cross, as the rim's points find.
        first_axis = get(state.movers[pair.first].axis)
        second_axis = get(state.movers[pair.second].axis)
        on_a_face = (
            max(-dot(get(nearest.normal), first_axis), dot(get(nearest.normal), second_axis)) > 1 - 5e-7
        )
        is_borne_by_rim |= dot(first_axis, second_axis) < -_PARALLEL_COSINE and not on_a_face
    is_on_flat = model.shapes[pair.first].form != ARC
    if is_on_flat and is_borne_by_rim:
        pair.points = _RIM_POINTS
        pair.gap_mm = rim_gap_mm
    else:
        pair.points = _RIM_POINTS | 1
        pair.gap_mm = min(nearest.gap_mm, rim_gap_mm)


@inlined
def _corners_of_overlap(stone: Oriented, centre: Vector, other_radius_mm: Real, otherwise: Vector) -> Vector:
    """Return the directions from a base's middle to the four extremes of its overlap with another base.

    Two are where their edges cross, and two on the line through their middles. `centre` is seen from the
    other stone. Bases that are nearly concentric have no such line, and get the directions `otherwise`.
    """
    towards = normal_to(stone.axis, negated(centre))
    apart_mm = length(towards)
    radius_mm = stone.profile.rim_radius
    crossing = apart_mm * apart_mm + radius_mm * radius_mm - other_radius_mm * other_radius_mm
    crossing = minimum(maximum(crossing / (2 * radius_mm * maximum(apart_mm, _CONCENTRIC_MM)), 0.0), 1.0)
    cosine = load(_RIM_X) + abs(load(_RIM_Y)) * crossing
    sine = load(_RIM_Y) * sqrt(1 - crossing * crossing)
    way = plus(scaled(cosine, unit(towards)), sine, cross(stone.axis, unit(towards)))
    return where(apart_mm > _CONCENTRIC_MM, way, otherwise)


@pasted
def count_near_bodies(sim: Simulation, stone: int, within_mm: float, ignored: int) -> int:
    """Measure a stone's pairs that may be so close, but for one body, and return how many are."""
    settings, model, state, neighbours, contacts, _, _ = sim
    begin_listing(contacts)
    state.places[ignored].listed_in = contacts.progress[0].listings
    list_near_pairs(state, neighbours, contacts, model.first_stone, stone, within_mm)
    count = 0
    if near_pair_count(contacts):
        measure_near_pairs(model, state, neighbours, contacts, settings.fine.gap_tolerance_mm)
    for index in range(near_pair_count(contacts)):
        pair = neighbours.pairs[near_pair(contacts, index)]
        moving = state.places[pair.first]
        pair.contacts = 0
        count += pair.gap_mm < within_mm + moving.reach_mm - moving.travelled_mm
    return count
