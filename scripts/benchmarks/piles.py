"""Stones of 21.9 × 9.2 mm, bevel 1.5, fall from a lattice into a box for 1.5 s: Goishi beside its peers."""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from goishi import Pose, Pour, Stone, StoneKind, sized_stone
from goishi.equipment.scene import box_scene
from goishi.lab.pour.running import Pouring
from goishi.physics.solvers import EXACT, new_world
from goishi.physics.world import World
from scripts.benchmarks import peers
from scripts.benchmarks.figures import Figure, scaled
from tests.support.mechanics import deepest_overlap_mm

_DURATION_S = 1.5
_USUAL_KIND = sized_stone(33, bevel_mm=1.5)
# The peers have no tangential restitution, so all get these contacts.
_CONTACTS = {
    "stone_friction": peers.FRICTION,
    "stone_restitution": peers.RESTITUTION,
    "stone_tangential_restitution": 0.0,
}
_KIND = replace(_USUAL_KIND, material=replace(_USUAL_KIND.material, restitution=0.5, **_CONTACTS))
# With the module that each needs, and how many times as fast Goishi must be.
_PEERS = {
    "pybullet": (peers.in_pybullet, "pybullet", 10),
    "MuJoCo": (peers.in_mujoco, "mujoco", 10),
    "Rapier": (peers.in_rapier, "rapier3d", 4),
}


def _lattice(count: int, across: int) -> tuple[list[Stone], float]:
    """The stones, and the side of their box."""
    turns, numbers = Rotation.random(count, 0).as_quat().tolist(), np.arange(count)
    x, y = 25 * (np.array([numbers % across, numbers // across % across]) - (across - 1) / 2)
    places = np.column_stack([x, y, 12 + 23 * (numbers // across**2)]).tolist()
    return [Stone(n, _KIND, Pose(tuple(places[n]), tuple(turns[n]))) for n in range(count)], 25 * across + 10


def _in_goishi(
    count: int, across: int, duration_s: float = _DURATION_S, kind: StoneKind = _KIND
) -> tuple[float, World]:
    """Times real time while any stone is awake, since the peers' never sleep, and the world afterwards."""
    stones, side_mm = _lattice(count, across)
    world = new_world(EXACT, scene=box_scene((side_mm, side_mm)))
    for stone in stones:
        world.add(stone._replace(kind=kind))
    started = time.process_time()
    while world.awake and world.time_s < duration_s - 1e-9:
        world.advance(duration_s - world.time_s, until_rest=True, tracks=False, impacts=False)
    return world.time_s / (time.process_time() - started), world


def _large(count: int, across: int, duration_s: float) -> tuple[float, float]:
    """Times real time, and this process's peak memory in MB."""
    speed = max(_in_goishi(count, across, duration_s)[0] for _ in range(3))
    return speed, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def _cost_of_measures(count: int) -> float:
    """The time of a pour into a box with its results and its contacts' CSV, over the bare pour's."""
    started = time.process_time()
    pouring = Pouring(Pour(count=count, into="box"), is_heard=False)
    while pouring.busy:
        pouring.advance(0.1)
    bare_s = time.process_time() - started
    with tempfile.TemporaryDirectory() as folder:
        contacts = pouring.measured().contacts
        assert contacts
        contacts.write_csv(Path(folder, "contacts.csv"))
    return (time.process_time() - started) / bare_s


def measure(scale: float = 1.0) -> Iterator[Figure]:
    count, whole_set, thousands = (scaled(full, scale, 8) for full in (180, 361, 3000))
    speed, world = max((_in_goishi(count, 4) for _ in range(3)), key=lambda run: run[0])
    moving_s = world.time_s  # a fall costs less than a pile, so the thousands get the same span
    overlap_mm, overlaps_mm = deepest_overlap_mm(world.stones.values()), []
    yield Figure(f"{count} stones: times real time", speed, at_least=3)
    yield Figure(f"{count} stones: overlap, mm", overlap_mm, at_most=0.003)
    usual_speed = max(_in_goishi(count, 4, kind=_USUAL_KIND)[0] for _ in range(3))
    yield Figure(
        f"{count} stones: time with clamshell's contacts, over that with the peers'",
        speed / usual_speed,
        at_most=1.25,
    )
    for name, (scene, module, ratio) in _PEERS.items():
        if find_spec(module):  # scripts/benchmark installs them all
            run, started = scene(*_lattice(count, 4)), time.process_time()
            stones = run(_DURATION_S)
            theirs = _DURATION_S / (time.process_time() - started)
            overlaps_mm.append(deepest_overlap_mm(stones))
            yield Figure(f"{name}: times real time", theirs)
            yield Figure(f"{name}: overlap, mm", overlaps_mm[-1])
            yield Figure(f"Goishi's speed over {name}'s", speed / theirs, at_least=ratio)
    yield Figure(
        "Goishi's overlap over the least of the peers'", overlap_mm / (min(overlaps_mm) + 1e-9), at_most=0.1
    )

    set_speed, world = _in_goishi(whole_set, 4)
    yield Figure(f"{whole_set} stones: times real time", set_speed, at_least=3)
    world.advance(10, tracks=False)
    yield Figure(
        f"{whole_set} stones: overlap at rest, mm", deepest_overlap_mm(world.stones.values()), at_most=0.01
    )
    yield Figure(f"{whole_set} stones: how many still move after 10 s more", len(world.awake), at_most=0)
    rested_mm = world.positions_mm()
    for _ in range(scaled(20, scale)):
        world.accelerate((0.0, 0.0, 0.0))  # which wakes every stone
        world.advance(0.1, tracks=False)
    yield Figure(
        f"{whole_set} stones: creep when kept awake for 2 s, mm",
        np.abs(world.positions_mm() - rested_mm).max(),
        at_most=0.01,
    )

    poured = scaled(1000, scale, 8)
    cost = sorted(_cost_of_measures(poured) for _ in range(3))[1]
    yield Figure(f"a pour of {poured}: time with all its measures, over that without", cost, at_most=1.1)

    # A fork server's child starts clean, without this process's high-water mark.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as fresh:
        large_speed, peak_mb = fresh.submit(_large, thousands, 16, moving_s).result()
    cost = (speed * count) / (large_speed * thousands)
    yield Figure(f"{thousands} stones: cost of each stone, over its cost among {count}", cost, at_most=1.3)
    yield Figure(f"{thousands} stones: memory, MB", peak_mb, at_most=300)
