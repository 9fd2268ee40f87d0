"""Fills a bowl on the exact solver: stones are let fall a handful at a time, shaken level, and left."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from goishi.core.pose import GRAVITY_MM_S2, ZERO, Pose, orientation
from goishi.equipment.dishes import Dish
from goishi.equipment.gaps import Poses, covering, overlapping, poses_of
from goishi.equipment.geometry import Plane
from goishi.equipment.scene import Scene, Solid
from goishi.equipment.stones import Stone, StoneKind
from goishi.equipment.surfaces import FLOOR_MAT
from goishi.errors import InputError
from goishi.physics.solvers import EXACT, new_world
from goishi.physics.world import World

_HANDFUL_S, _MOST_TILT_RAD = 0.1, 0.6
# A bounce plays no part in a heap at rest, and stones with no friction at all would never stop.
_MOST_RESTITUTION, _LEAST_FRICTION = 0.3, 0.05
_SHAKES, _SHAKE_S, _SHAKE_MM_S2 = 16, 0.032, 0.8 * GRAVITY_MM_S2
_ROUND_S, _ROUNDS = 1.0, 100
# The most that a stone of a settled heap moves when all are woken. It grows after so many rounds.
_STIR_MM, _STRICT_ROUNDS = 0.03, 12
_OVERLAP_MM = 0.009
# A hand takes from the middle first: a stone counts as this much lower for each millimetre from the axis.
_HOLLOW = 0.12


def fill(bowl: Dish, kind: StoneKind, count: int) -> Poses:
    """The poses of so many stones at rest in a bowl, from the middle of its foot, with the top one last.

    Raises InputError if they do not stay in it.
    """
    bowl, random = replace(bowl, base_mm=ZERO), np.random.default_rng(0)
    material = replace(
        kind.material,
        friction=max(kind.material.friction, _LEAST_FRICTION),
        restitution=min(kind.material.restitution, _MOST_RESTITUTION),
        stone_friction=max(kind.material.stone_friction, _LEAST_FRICTION),
    )
    kind = replace(kind, material=material)
    scene = Scene((Solid("floor", Plane(), Pose(ZERO), FLOOR_MAT), bowl.solid("bowl")))
    with new_world(EXACT, scene=scene) as world:
        _let_fall(world, bowl, kind, list(range(count)), random)
        _shake(world)
        stones = sorted(world.stones.values())
    misplaced: list[int] = []
    was_still = False
    # Each round starts afresh, with no speed and no forces, as any world will that is given the heap.
    for round_ in range(_ROUNDS):
        with new_world(EXACT, [stone for stone in stones if stone.id not in misplaced], scene) as world:
            world.accelerate(ZERO)  # which wakes them all
            _let_fall(world, bowl, kind, misplaced, random)
            world.advance(_ROUND_S, tracks=False, impacts=False)
            before, stones, asleep = poses_of(stones), sorted(world.stones.values()), not world.awake
        if misplaced := [stone.id for stone in stones if not _inside(bowl, stone)]:
            continue
        poses = poses_of(stones)
        still = asleep and np.abs(poses - before)[:, :3].max() < _STIR_MM * max(round_ - _STRICT_ROUNDS, 1)
        poses[:, :3] -= bowl.base_mm
        order, misplaced = _taking_order(kind, poses)
        # A stone that is only just poised may outlast one round, so a heap must keep still for two.
        still, was_still = still and was_still, still
        if still and not misplaced:
            if not len(wedged := overlapping(kind.shape, poses, _OVERLAP_MM)):
                return poses[order[::-1]]
            misplaced = sorted({min(pair, key=order.index) for pair in wedged.tolist()})
    raise InputError(f"{count} such stones do not come to rest in the bowl")


def _let_fall(world: World, bowl: Dish, kind: StoneKind, ids: list[int], random: np.random.Generator) -> None:
    """Let stones go in level handfuls, each just over the heap and inside the bowl's mouth."""
    waiting, pitch_mm = deque(ids), 1.05 * kind.shape.width_mm + 2 * abs(kind.shape.equator_z_mm)
    reach_mm = min(bowl.inner_mm[0, 0], bowl.inner_mm[-1, 0] - pitch_mm / 2)
    steps = np.arange(-4, 5)
    lattice = (steps[:, None] + steps * np.exp(1j * math.pi / 3)).ravel() * pitch_mm
    while waiting:
        z_mm = max((s.pose.position_mm[2] for s in world.stones.values()), default=bowl.bed_z_mm) + pitch_mm
        places = (lattice + random.random() * pitch_mm / 2) * np.exp(2j * math.pi * random.random())
        for place in random.permutation(places[abs(places) < reach_mm])[: len(waiting)].tolist():
            tilt_rad = random.uniform(0, _MOST_TILT_RAD) + math.pi * random.integers(2)
            turn = orientation(tilt_rad, *random.uniform(0, 2 * math.pi, 2))
            position_mm = bowl.base_mm[0] + place.real, bowl.base_mm[1] + place.imag, z_mm
            world.add(Stone(waiting.popleft(), kind, Pose(position_mm, turn)))
        world.advance(_HANDFUL_S, tracks=False, impacts=False)


def _shake(world: World) -> None:
    for shake in range(2 * _SHAKES):
        angle, size = shake // 2 * 2.4, _SHAKE_MM_S2 * (-1) ** shake
        world.accelerate((size * math.cos(angle), size * math.sin(angle), 0.0))
        world.advance(_SHAKE_S, tracks=False, impacts=False)
    world.accelerate(ZERO)


def _inside(bowl: Dish, stone: Stone) -> bool:
    return bowl.holds(stone.pose.position_mm) and stone.pose.position_mm[2] < bowl.lip_z_mm


def _taking_order(kind: StoneKind, poses: Poses) -> tuple[list[int], list[int]]:
    """The stones' indices, each the highest that none covers, and those that had to be taken while covered.

    That happens where stones cover each other in a ring, like the blades of a fan.
    """
    heights = poses[:, 2] - _HOLLOW * np.hypot(poses[:, 0], poses[:, 1])
    covers = np.zeros((len(poses), len(poses)), bool)
    covers[*covering(kind.shape, poses).T] = True
    left, order, covered = np.argsort(-heights).tolist(), [], []
    while left:
        order.append(left.pop(int(covers[left].sum(axis=1).argmin())))
        if covers[order[-1]].any():
            covered.append(order[-1])
        covers[:, order[-1]] = False
    return order, covered
