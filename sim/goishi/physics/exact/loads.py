"""Reads the forces that a world's contacts bear. Compiled code imports nothing from here.

The tables keep the forces of the last step in which a stone was stepped among others. A lone stone's steps
leave none there, and a stone that was put in at rest has none until it wakes. So the forces are read from a
copy of the tables, in which the stones have been woken and stepped on.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from goishi.physics.contact_forces import NEWTONS_PER_G_MM_S2, Contact
from goishi.physics.exact.lanes import CACHE_LINE_BYTES
from goishi.physics.exact.records import Numbers
from goishi.physics.exact.simulation import Simulation
from goishi.physics.exact.sleep import AMONG_SLOW_STONES
from goishi.physics.exact.state import POINTS_PER_PAIR, Mode

_LEAST_WEIGHTS = 1e-6  # a smaller force is the rounding of float32
_PARALLEL = 1 - 1e-6  # the length of the mean of normals that count as one


class Loads(NamedTuple):
    """Contacts that bear a force, in the solver's units. Each array has a row for each."""

    pushed: Numbers  # the body on which the force acts
    pushing: Numbers
    position: Numbers
    normal: Numbers
    force: Numbers
    torque: Numbers


def copied(tables: Any) -> Any:
    """Return a copy of a simulation, or of any part of one, whose tables start on a line of the cache."""
    if isinstance(tables, tuple):
        return type(tables)(*map(copied, tables))
    if not isinstance(tables, np.ndarray):
        return tables
    memory = np.zeros(tables.nbytes + CACHE_LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE_BYTES
    memory[start : start + tables.nbytes] = tables.reshape(-1).view(np.uint8)
    return np.ndarray(tables.shape, tables.dtype, memory, start)


def lacks_forces(sim: Simulation, stones: Numbers) -> Numbers:
    """Return whether each of these bodies was put in at rest, and sleeps with its forces still unknown."""
    activity = sim.state.activity
    lacks: Numbers = (activity["mode"][stones] == Mode.ASLEEP) & (activity["finding_forces_s"][stones] > 0)
    return lacks


def freeze_what_moves(sim: Simulation) -> None:
    """Stop every solid and awake stone for good where it is, so that none can reach a sleeping stone."""
    clock, bodies, _, _, activity, _ = sim.state
    activity["mode"][activity["mode"] == Mode.AWAKE] = Mode.FIXED
    activity["path_length"][activity["mode"] == Mode.FIXED] = 0
    bodies["velocity"] = 0.0
    bodies["spin"] = 0.0
    activity["is_new"] = True
    clock["has_changed"] = True


def wake_among_others(sim: Simulation, stones: Numbers) -> None:
    """Make these bodies take the next sample in the steps that keep their forces, even if they lie alone."""
    activity = sim.state.activity
    sleepers = stones[activity["mode"][stones] == Mode.ASLEEP]
    activity["mode"][sleepers] = Mode.AWAKE
    activity["depth"][sleepers] = AMONG_SLOW_STONES
    activity["slow_s"][stones] = 0.0
    activity["met_others"][stones] = True
    sim.state.clock["has_changed"] = True


def force_on(sim: Simulation, pieces: Sequence[int]) -> Numbers:
    """Return the force with which the stones pushed on these pieces of solids in their last step."""
    neighbours = sim.neighbours
    is_wanted = np.zeros(len(neighbours.nodes), bool)
    is_wanted[pieces] = True
    touched = is_wanted[neighbours.pairs["first"]] & (neighbours.pairs["contacts"] != 0)
    # A pair that was dropped keeps its last contacts, but no stone links to it any more.
    numbers = _pairs_of(sim, np.unique(np.minimum(neighbours.pairs["second"][touched], len(is_wanted) - 1)))
    _, points = _last_contacts(sim, numbers[touched[numbers]])
    pushes = neighbours.points["normal_force"][points] @ neighbours.points["normal"][points]
    return -np.asarray(pushes + neighbours.points["friction_force"][points].sum(axis=0), float)


def _pairs_of(sim: Simulation, stones: Numbers) -> Numbers:
    """Return the numbers of the pairs to which these bodies link."""
    neighbours = sim.neighbours
    is_linked = np.arange(neighbours.links.shape[1]) < neighbours.nodes["link_count"][stones, None]
    numbers: Numbers = neighbours.links[stones, :, 1][is_linked]
    return numbers


def _last_contacts(sim: Simulation, numbers: Numbers) -> tuple[Numbers, Numbers]:
    """Return the pair and the point of each contact that these pairs had in their last step."""
    pairs = sim.neighbours.pairs
    indices, slots = np.nonzero(pairs["contacts"][numbers, None] >> np.arange(POINTS_PER_PAIR) & 1)
    return numbers[indices], slots * len(pairs) + numbers[indices]


def read_loads(sim: Simulation, stones: Numbers) -> Loads:
    """Return the contacts of these bodies that bore a force in their last step.

    A flat base bears on several points, and how they share its load is arbitrary. Points of one pair with
    the same normal therefore count as one contact, at their centre of pressure.
    """
    neighbours = sim.neighbours
    pairs = neighbours.pairs
    numbers, points = _last_contacts(sim, np.unique(_pairs_of(sim, stones)))
    weight = sim.model.constants["mass_g"][pairs["second"][numbers]] * math.hypot(*sim.state.clock[0].gravity)
    bears = neighbours.points["normal_force"][points] > _LEAST_WEIGHTS * weight
    numbers = numbers[bears]
    points = points[bears]

    def of_points(field: str) -> Numbers:
        return np.asarray(neighbours.points[field][points], float)

    pressure = of_points("normal_force")[:, None]
    pushes = pressure * of_points("normal")
    forces = pushes + of_points("friction_force")
    positions = sim.state.places["position"][pairs["second"][numbers]] + of_points("lever")

    starts = _first_points_of_contacts(numbers, pushes)
    position = np.add.reduceat(pressure * positions, starts) / np.add.reduceat(pressure, starts)
    push = np.add.reduceat(pushes, starts)
    force = np.add.reduceat(forces, starts)
    moment = np.add.reduceat(of_points("torque") + np.cross(positions, forces), starts)
    return Loads(
        pushed=pairs["second"][numbers[starts]],
        pushing=pairs["first"][numbers[starts]],
        position=position,
        normal=push / np.linalg.norm(push, axis=1, keepdims=True),
        force=force,
        torque=moment - np.cross(position, force),
    )


def _first_points_of_contacts(pairs: Numbers, pushes: Numbers) -> Numbers:
    """Return the index of each contact's first point, given each point's pair, in order, and normal force."""
    starts_pair = np.diff(pairs, prepend=-1) != 0
    starts = np.flatnonzero(starts_pair)
    resultant = np.linalg.norm(np.add.reduceat(pushes, starts), axis=1)
    is_flat = resultant > _PARALLEL * np.add.reduceat(np.linalg.norm(pushes, axis=1), starts)
    return np.flatnonzero(starts_pair | ~is_flat[np.cumsum(starts_pair) - 1])


def as_contacts(loads: Loads, stones: Numbers, names: Sequence[Any]) -> list[Contact]:
    """Return the loads in newtons, each on one of these bodies. `names` has each body's id, or its noun."""
    is_reversed = ~np.isin(loads.pushed, stones)
    sign = np.where(is_reversed, -1.0, 1.0)[:, None]
    pushed = np.where(is_reversed, loads.pushing, loads.pushed).tolist()
    pushing = np.where(is_reversed, loads.pushed, loads.pushing).tolist()
    vectors = (
        loads.position,
        sign * loads.normal,
        sign * NEWTONS_PER_G_MM_S2 * loads.force,
        sign * NEWTONS_PER_G_MM_S2 * loads.torque,
    )
    columns = ([names[body] for body in pushed], [names[body] for body in pushing])
    rows = zip(*columns, *(map(tuple, vector.tolist()) for vector in vectors), strict=True)
    return list(map(Contact._make, rows))
