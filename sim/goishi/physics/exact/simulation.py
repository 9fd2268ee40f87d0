"""Everything that the many-body solver's kernels work on, in one tuple of arrays."""

from typing import NamedTuple

from goishi.physics.exact.contacts import Contacts
from goishi.physics.exact.model import Model
from goishi.physics.exact.records import Count, Flag, Float64, Index, Numbers, Table, Vector64
from goishi.physics.exact.settings import Settings
from goishi.physics.exact.state import Neighbours, State


class Counters:
    """The work that a world has done since it was made."""

    lone_samples: Count  # that a stone took alone, to the fourth order
    islands: Count  # summed over the samples
    steps: Count  # one for all the islands that take it together
    stone_steps: Count
    pairs_measured: Count
    contacts: Count
    batches: Count
    impact_passes: Count
    buffers_grown: Count
    deepest_overlap_mm: Float64


class Tally:
    """What is to be recorded, and how much has been."""

    wants_tracks: Flag
    wants_impacts: Flag
    row_count: Count
    impact_count: Count


class ImpactRecord:
    time_s: Float64
    impulse_g_mm_s: Float64
    place_mm: Vector64
    stone: Index
    struck: Index
    rebounds: Flag


class Recording(NamedTuple):
    """What a run hands back to Python."""

    tally: Table[Tally]  # one record
    rows: Numbers  # (n, 15): a stone, a sample, a pose and a motion
    impacts: Table[ImpactRecord]


class Simulation(NamedTuple):
    settings: Settings
    model: Model
    state: State
    neighbours: Neighbours
    contacts: Contacts
    recording: Recording
    counters: Table[Counters]  # one record
