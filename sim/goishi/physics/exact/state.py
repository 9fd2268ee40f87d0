"""The state: all that a step changes and the next one starts from."""

from enum import IntEnum
from typing import NamedTuple

from goishi.physics.exact.marks import inlined
from goishi.physics.exact.records import (
    Count,
    Flag,
    Float32,
    Float64,
    Index,
    Numbers,
    Quaternion32,
    Quaternion64,
    Table,
    Vector32,
    Vector64,
)

# The most points at which two bodies touch: the nearest one, and four round a rim.
POINTS_PER_PAIR = 5


class Mode(IntEnum):
    ABSENT = 0
    ASLEEP = 1
    AWAKE = 2
    CARRIED = 3  # held clear of everything
    FIXED = 4  # a piece of a solid, or a stone that nothing can move


class Clock:
    """What holds for the whole world."""

    time_s: Float64  # at the start of the present sample
    gravity: Vector64
    body_count: Count
    has_changed: Flag  # Python has added, removed, woken or taken hold of a stone


class Body:
    """A body's pose and motion between samples."""

    position: Vector64
    quaternion: Quaternion64
    velocity: Vector64
    spin: Vector64


class Place:
    """Where a body is at the present step, and how far it has come."""

    position: Vector64
    travelled_mm: Float64  # a bound on how far its surface has ever moved
    reach_mm: Float64  # what that will be at the end of the coming step
    listed_in: Count  # the last listing of near pairs that went through its neighbours


class Mover:
    """A body's orientation and motion at the present step, in rows of four float32.

    Only a stone that is being stepped has an inverse mass and inertia, so no contact can move another.
    """

    velocity: Vector32
    inverse_mass: Float32
    spin: Vector32
    inverse_inertia: Float32
    axis: Vector32
    axial_excess: Float32  # 1/I about the axis, less 1/I about a diameter
    quaternion: Quaternion32


class Activity:
    """Whether a body sleeps, and who holds it."""

    mode: Index
    depth: Index  # how many contacts lie between it and a fast stone; negative if it touches none
    slow_s: Float64  # for how long it has been below the speeds of rest
    rest_since_s: Float64  # NaN unless it is at rest
    fast_until_s: Float64
    finding_forces_s: Float64  # for how much longer it needs fine steps, as it began with no forces
    met_others: Flag  # whether it touched anything but level ground in the last sample
    is_new: Flag  # Python has given it a pose or a motion, which its mover has yet to get
    # Its path among `State.paths`, which has a length of 0 unless a hand holds it.
    path_start_s: Float64
    path_first: Index
    path_length: Index
    # By how much a solid on a path has sped up since the last sample.
    velocity_gain: Vector64
    spin_gain: Vector64


class State(NamedTuple):
    clock: Table[Clock]  # one record
    bodies: Table[Body]
    places: Table[Place]
    movers: Table[Mover]
    activity: Table[Activity]
    paths: Numbers  # (n, 7): the poses that the hand gives, one path after another


class Grid:
    """The broad phase's own figures."""

    cell_mm: Float64
    is_stale: Flag  # the cells have a new size or number, so the stones must be inserted afresh
    free_pair: Index  # the first of a chain of unused pairs, or 0
    pair_count: Index  # how many have ever been used. Pair 0 never is
    searches: Count


class Node:
    """A stone's entry in the broad phase's grid."""

    grid_position: Vector64  # near where it was when it last sought neighbours
    cell: Count
    seen_in: Count  # the last search that had it as a neighbour already
    next_in_bucket: Index
    link_count: Index
    is_in_grid: Flag
    is_paired: Flag  # its links are complete


class Pair:
    """Two bodies that are near each other. The first has the lower number."""

    first: Index
    second: Index
    law: Index
    gap_mm: Float32  # as last measured
    points: Index  # a bit for each point that was measured
    contacts: Index  # a bit for each point that was a contact in the last step


class Point:
    """A place where a pair may touch, with the forces that it last bore, from which the next step starts."""

    normal: Vector32  # from the first body to the second
    gap_mm: Float32
    lever: Vector32  # from the second body's centre
    is_at_rim: Float32  # 1 if the second body may touch at several points of its rim
    friction_force: Vector32
    normal_force: Float32
    torque: Vector32
    unused: Float32


class Neighbours(NamedTuple):
    """Which bodies are near each other, and how they touch."""

    grid: Table[Grid]  # one record
    nodes: Table[Node]
    buckets: Numbers  # the first stone in each bucket of cells, or NOTHING
    links: Numbers  # (bodies, most links, 2): each stone's neighbours in order, and its pair with each
    pairs: Table[Pair]
    # A pair cannot touch until the distances that its bodies travelled sum to this. Each step reads it for
    # every pair, so it has an array of its own, which stays in the processor's cache even for a large pile.
    clear_until_mm: Numbers
    points: Table[Point]  # at `point_number`


@inlined
def point_number(neighbours: Neighbours, pair: int, slot: int) -> int:
    """Return where one of a pair's points is kept. The nearest has the slot 0, and the pair's number."""
    return slot * len(neighbours.pairs) + pair
