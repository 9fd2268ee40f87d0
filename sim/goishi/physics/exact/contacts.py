"""Scratch space: the islands of one sample, and the contacts of one step. Nothing here outlives them."""

from typing import NamedTuple

from goishi.physics.exact.records import (
    Count,
    Flag,
    Float32,
    Float64,
    Index,
    LaneFloats,
    LaneIndices,
    LaneVectors,
    Numbers,
    Table,
    Vector32,
    Vector64,
)

# Contacts that share a stone get different colours, as the edges of a graph do. A word has a bit for each.
COLOURS = 63


class Progress:
    """How far a run has come, so that it can stop for a buffer to grow and then go on."""

    sample: Count
    is_within_sample: Flag
    contacts_are_found: Flag  # for the present step, which a full buffer has interrupted
    # The islands that are stepped together:
    is_fine: Flag
    any_held: Flag
    steps: Count
    step: Count
    # The lengths of the lists:
    awake_count: Count
    member_count: Count
    stone_pair_count: Count
    solid_pair_count: Count
    contact_count: Count
    batch_count: Count
    is_awake_list_stale: Flag
    listings: Count  # how often near pairs have been listed
    # The buffer that was too small, if one was:
    lacks_links: Flag
    lacks_pairs: Flag
    lacks_batches: Flag


class Role:
    """A stone's part in the present sample and step."""

    island: Index  # another stone of its island, or itself if it stands for the island
    island_size: Index
    island_lacks_forces: Flag
    island_speed_mm_s: Float64  # of its fastest surface
    island_closing_mm_s: Float64  # the fastest that two of its surfaces close on each other
    schedule: Count  # twice its steps in this sample, plus 1 if they are fine; 0 once it has begun them
    # The impulses of the hand's grip in this step.
    grip: Vector64
    grip_torque: Vector64


class Correction:
    """How a stone is to be moved out of an overlap, in rows of four."""

    shift_mm: Vector32
    unused: Float32
    turn_rad: Vector32
    also_unused: Float32


class Query:
    """The pairs that are measured together."""

    first: LaneIndices
    second: LaneIndices
    point: LaneIndices


class Touch:
    """A point at which two bodies touch, or may within the coming step."""

    first: Index
    second: Index
    point: Index
    law: Index
    colour: Index


class Batch:
    """Contacts that share no stone, lane by lane, so that they can be solved at once."""

    first: LaneIndices
    second: LaneIndices
    point: LaneIndices
    law: LaneIndices
    first_lever: LaneVectors
    second_lever: LaneVectors
    first_axis: LaneVectors
    second_axis: LaneVectors
    first_excess: LaneFloats  # the `axial_excess` of its `Mover`
    second_excess: LaneFloats
    # The fields of a `Contact`:
    normal: LaneVectors
    slip_per_impulse: LaneVectors
    normal_mass: LaneFloats
    friction_mass: LaneFloats
    torque_mass: LaneFloats
    friction: LaneFloats
    rolling_mm: LaneFloats
    spinning_mm: LaneFloats
    least_parting_mm_s: LaneFloats  # an open contact may close its gap in this step, and no more
    # The `Impulse` of this step:
    normal_impulse: LaneFloats
    friction_impulse: LaneVectors
    torque_impulse: LaneVectors

    gap_mm: LaneFloats
    striking_mm_s: LaneFloats  # a faster approach is an impact
    has_struck: Flag  # whether any lane has had an impact in this step


class Strike:
    """A batch's impacts, lane by lane."""

    restitution: LaneFloats
    tangential_restitution: LaneFloats
    # Of the present pass. The relative velocity before it is 0 where nothing strikes.
    before: LaneVectors
    spin_before: LaneVectors
    rebound_mm_s: LaneFloats
    normal_impulse: LaneFloats
    friction_impulse: LaneVectors
    torque_impulse: LaneVectors
    # In all passes of this step:
    total_impulse: LaneVectors
    fastest_mm_s: LaneFloats


class Contacts(NamedTuple):
    progress: Table[Progress]  # one record
    roles: Table[Role]
    corrections: Table[Correction]
    awake: Numbers  # the stones that are awake or carried, in order
    members: Numbers  # the stones that are being stepped together
    near_pairs: Numbers  # (2, n): the pairs of two stones, and those with a solid, that could touch
    query: Table[Query]  # one record
    touches: Table[Touch]
    colours: Numbers  # for each body, a bit for each colour that one of its contacts has
    colour_ends: Numbers  # for each colour, the next free lane among the batches
    batches: Table[Batch]
    strikes: Table[Strike]  # one for each batch
    striking: Numbers  # the batches that have an impact in the present pass
