"""Stones that meet each other, against the conservation laws, statics and the other solver."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from goishi.core.pose import GRAVITY_MM_S2, Motion, Pose, axes_of, orientation
from goishi.equipment.contact import contact_law
from goishi.equipment.scene import box_scene
from goishi.equipment.stones import Stone, StoneKind, StoneSpec, sized_stone
from goishi.lab.pour.running import run_pour
from goishi.lab.pour.spec import BOX, Pour
from goishi.lab.validation.check import Check
from goishi.physics.exact.world import ExactWorld
from goishi.physics.solvers import EXACT, PYBULLET, new_world
from goishi.physics.world import World

Array = NDArray[np.float64]

_KIND = sized_stone(33)
_RANDOM_CLOSE_PACKING = 0.64  # of spheres: Scott and Kilgour, J. Phys. D 2 (1969) 863


def many_stone_checks() -> Iterator[Check]:
    for name, offset_mm in (("head-on", 0.0), ("glancing", 12.0)):
        yield from _collision(name, offset_mm)
    yield from _pile()
    yield from _stack()
    yield _packing()

    ends = [_struck_crowd(EXACT, 3, refinement) for refinement in (1, 4, 16)]
    coarse_mm, fine_mm = (float(np.abs(end - ends[-1]).max()) for end in ends[:2])
    yield Check(EXACT, "three stones struck, error of their places (mm)", coarse_mm, 0.2)
    yield Check(
        EXACT, "that error over the one at a quarter of the step", coarse_mm / fine_mm, 2, is_floor=True
    )
    for count in (2, 4, 7):
        theirs, ours = (_struck_crowd(solver, count) for solver in (PYBULLET, EXACT))
        difference = np.linalg.norm(theirs - ours, axis=1).max() / np.linalg.norm(ours, axis=1).max()
        yield Check("both", f"{count} stones struck, difference of shifts (%)", 100 * float(difference), 10)


def _collision(name: str, offset_mm: float) -> Iterator[Check]:
    """A white stone strikes a heavier black one rim to rim, with no gravity. Their equators are circles."""
    kinds = _KIND, sized_stone(40, "black")
    sine = offset_mm / ((kinds[0].shape.width_mm + kinds[1].shape.width_mm) / 2)
    normal, speed_mm_s = np.array([math.sqrt(1 - sine**2), sine, 0]), 500.0
    with new_world(EXACT) as world:
        world.accelerate((0, 0, -GRAVITY_MM_S2))
        world.add(Stone(0, kinds[0], Pose((0.0, 5.0, 50.0))), Motion((speed_mm_s, 0.0, 0.0)))
        world.add(Stone(1, kinds[1], Pose((25.0, 5.0 + offset_mm, 50.0))))
        before = _momenta(world)
        world.advance(0.04)
        changes = np.linalg.norm(_momenta(world) - before, axis=1) / np.linalg.norm(before, axis=1)
        slow, fast = (np.array(world.state(stone_id).motion.velocity_mm_s) for stone_id in (0, 1))
    yield Check(EXACT, f"{name} collision, change of momentum (%)", 100 * float(changes[0]), 1e-6)
    yield Check(EXACT, f"{name} collision, change of angular momentum (%)", 100 * float(changes[1]), 1e-4)
    law = contact_law(kinds[0].material, kinds[1].material)
    error = (fast - slow) @ normal / (speed_mm_s * normal[0]) / law.restitution - 1
    yield Check(EXACT, f"{name} collision, error of the restitution (%)", 100 * abs(float(error)), 0.5)


def _momenta(world: World) -> Array:
    """The stones' total momentum, and their angular momentum about the origin."""
    total = np.zeros((2, 3))
    for (_, kind, pose), (velocity, spin), _, _ in map(world.state, world.stones):
        momentum = kind.mass_g * np.array(velocity)
        own = _spin_momentum(kind, np.array([pose.quaternion]), np.array([spin]))[0]
        total += momentum, np.cross(pose.position_mm, momentum) + own
    return total


def _spin_momentum(kind: StoneKind, quaternions: Array, spins: Array) -> Array:
    (diametral, _, axial), axes = kind.inertia_g_mm2, axes_of(quaternions)
    momenta: Array = diametral * spins + (axial - diametral) * (spins * axes).sum(axis=1)[:, None] * axes
    return momenta


def _pile() -> Iterator[Check]:
    """63 stones fall into a box."""
    random, places = np.random.default_rng(0), list(product(range(7), (-24, 0, 24), (-24, 0, 24)))
    with ExactWorld((), box_scene((75, 75))) as world:
        for number, (layer, x, y) in enumerate(places):
            world.add(
                Stone(number, _KIND, Pose((x, y, 12 + 23 * layer), orientation(*random.uniform(0, 7, 3))))
            )
        tracks = world.advance(0.4).tracks
        world.advance(5, tracks=False)
        weight = world.support_g_mm_s2()[2] / (len(places) * _KIND.mass_g * GRAVITY_MM_S2)
        yield Check(EXACT, "a pile's stones that still move after 5 s", len(world.awake), 0)
    energy = np.zeros(len(tracks[0].frames))
    for track in tracks:
        assert track.motions is not None
        velocities, spins = track.motions[:, :3], track.motions[:, 3:]
        turning = (spins * _spin_momentum(_KIND, track.frames[:, 3:], spins)).sum(axis=1) / 2
        energy += (
            _KIND.mass_g * (GRAVITY_MM_S2 * track.frames[:, 2] + (velocities**2).sum(axis=1) / 2) + turning
        )
    gain = float((energy - np.minimum.accumulate(energy)).max() / energy[0])
    yield Check(EXACT, "its largest gain of energy as it forms (%)", 100 * gain, 0.01)
    yield Check(EXACT, "the force that bears it against its weight, error (%)", 100 * abs(weight - 1), 0.1)


def _stack() -> Iterator[Check]:
    """A stone on the dome of a Chinese one is stable while its centre is lower than r·R / (r + R)."""
    base = StoneSpec(shape="chinese").kind()

    def upper(height_mm: float) -> StoneKind:
        return StoneSpec(width=22, height=height_mm).kind()

    def instability(height_mm: float) -> float:
        return height_mm / 2 * (1 / upper(height_mm).shape.cap_radius_mm + 1 / base.shape.cap_radius_mm) - 1

    critical_mm = brentq(instability, 6, 20)
    for share, falls in ((0.85, False), (1.15, True)):
        kind = upper(share * critical_mm)
        with new_world(EXACT, [Stone(0, base, base.lying_at(0, 0))]) as world:
            start = kind.lying_at(0, 0).raised(base.shape.height_mm)
            world.add(
                Stone(1, kind, start), Motion((0.0, -3 * kind.shape.rest_height_mm, 0.0), (3.0, 0.0, 0.0))
            )
            world.advance(2)
            fall_mm = start.position_mm[2] - world.stones[1].pose.position_mm[2]
        name = f"a nudged stack at {share:.0%} of the critical height, fall (mm)"
        yield Check(EXACT, name, abs(fall_mm), 1 if falls else 0.05, is_floor=falls)


def _packing() -> Check:
    """400 nearly spherical stones without friction fall into a box, three times."""
    ball = StoneSpec(width=20, height=19.9).kind()
    ball = replace(ball, material=replace(ball.material, friction=0.0, stone_friction=0.0))
    # One pour's packing scatters by 0.005.
    pours = (Pour(ball, 400, BOX, (150, 150), patience_s=1, seed=seed) for seed in range(3))
    fraction = sum(run_pour(pour).packing_fraction or 0.0 for pour in pours) / 3
    name = f"frictionless near-spheres, packing's distance from {_RANDOM_CLOSE_PACKING}"
    return Check(EXACT, name, abs(fraction - _RANDOM_CLOSE_PACKING), 0.02)


def _struck_crowd(solver: str, count: int, refinement: int = 1) -> Array:
    """How far each of so many stones moves across the board, when the first is flicked at the others."""
    places: Sequence[tuple[float, float]] = [
        (0, 0),
        (24, 6),
        (47, -2),
        (36, 27),
        (70, 4),
        (60, 25),
        (62, -22),
    ]
    stones = [Stone(number, _KIND, _KIND.lying_at(*place)) for number, place in enumerate(places[:count])]
    with new_world(solver, stones, refinement=refinement) as world:
        world.set_motion(0, Motion((450.0, 0.0, 0.0)))
        world.advance(3, tracks=False)
        ends = [world.stones[stone.id].pose.position_mm[:2] for stone in stones]
    shifts: Array = np.subtract(ends, places[:count])
    return shifts
