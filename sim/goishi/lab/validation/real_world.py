"""Impacts against measurements of real balls, and Newton's cradle against Hertz's law.

No measurement of a Go stone was found, so the stones here are all but spherical, and have the measured
coefficients of the balls. None of those is fitted to the figures that check it here.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from goishi.core.pose import GRAVITY_MM_S2, Motion, Pose
from goishi.equipment.stones import Stone, StoneKind, StoneSpec, sized_stone
from goishi.lab.validation.check import Check
from goishi.physics.solvers import EXACT, SOLVERS, new_world

# Alumina balls of 5 mm strike thick glass: Kharaz, Gorham and Salman (2001).
_KHARAZ_MM_S = 3900.0
# Their tangential restitution was not measured. This is Joseph and Hunt's (2004), for glass on Zerodur.
_KHARAZ_LAW = {"friction": 0.092, "restitution": 0.98, "tangential_restitution": 0.39}
# By the angle from the normal in degrees: the share of the tangential speed that is kept, and the spin.
_KHARAZ_KEPT = {20.01: 0.597, 30.13: 0.688, 39.38: 0.771, 49.69: 0.848, 60.02: 0.901}
_KHARAZ_RAD_S = {21.25: 578.0, 31.16: 613.0, 39.14: 595.0, 50.35: 453.0}

# Two glass balls collide: Louge's group at Cornell (Foerster et al. 1994). The law is from their chart,
# which they may have fitted to the same collisions.
_CORNELL_LAW = {"stone_friction": 0.092, "stone_restitution": 0.97, "stone_tangential_restitution": 0.44}
# The means of 13 collisions that grip and 11 that slide: the normal and the tangential speed of one centre
# relative to the other in mm/s, before and after. The law is linear in each group, so it maps mean to mean.
_CORNELL_MM_S = {"grip": ((1199.9, 261.9), (1167.0, 155.5)), "slide": ((895.3, 765.2), (876.1, 600.9))}

_ROWS = 2, 4, 5
_BLOW_MM_S = 1000.0


def real_world_checks() -> Iterator[Check]:
    kept = [abs(oblique_impact(angle)[0] / share - 1) for angle, share in _KHARAZ_KEPT.items()]
    yield Check(EXACT, "Kharaz's balls from 20° to 60°, error of the speed (%)", 100 * max(kept), 4)
    spins = [abs(oblique_impact(angle)[1] / spin - 1) for angle, spin in _KHARAZ_RAD_S.items()]
    yield Check(EXACT, "Kharaz's balls from 21° to 50°, error of the spin (%)", 100 * max(spins), 9)

    for regime, (before, measured) in _CORNELL_MM_S.items():
        error = np.abs(np.divide(glass_collision(*before), measured) - 1).max()
        yield Check(
            EXACT, f"Cornell's glass balls that {regime}, error of the speeds (%)", 100 * float(error), 5
        )

    kind = sized_stone()
    for count in _ROWS:
        expected = hertz_far_share(count, kind.material.stone_restitution)
        for solver in SOLVERS:
            error = abs(far_share(solver, kind, count) - expected)
            yield Check(solver, f"a struck row of {count}, far stone's share less Hertz's", error, 0.12)


def _ball(**figures: float) -> StoneKind:
    kind = StoneSpec(width=5.0, height=4.999).kind()
    return replace(kind, material=replace(kind.material.lossless(), **figures))  # type: ignore[arg-type]


def oblique_impact(angle_deg: float) -> tuple[float, float]:
    """Return the share of its tangential speed that Kharaz's ball keeps on the board, and its spin."""
    along = _KHARAZ_MM_S * math.sin(math.radians(angle_deg))
    down = _KHARAZ_MM_S * math.cos(math.radians(angle_deg))
    kind = _ball(**_KHARAZ_LAW)
    with new_world(EXACT) as world:
        world.add(Stone(0, kind, kind.lying_at(0, 0).raised(0.1)), Motion((along, 0.0, -down)))
        world.advance(0.001, 0.001)
        velocity, spin = world.state(0).motion
    return velocity[0] / along, spin[1]


def glass_collision(normal_mm_s: float, tangential_mm_s: float) -> tuple[float, float]:
    """Return the normal and the tangential speed with which two of Cornell's balls part, without gravity."""
    kind = _ball(**_CORNELL_LAW)
    with new_world(EXACT) as world:
        world.accelerate((0.0, 0.0, -GRAVITY_MM_S2))
        world.add(Stone(0, kind, Pose((0.0, 0.0, 50.0))), Motion((normal_mm_s, tangential_mm_s, 0.0)))
        world.add(Stone(1, kind, Pose((kind.shape.width_mm, 0.0, 50.0))))
        world.advance(0.001, 0.001)
        first, second = (world.state(stone_id).motion.velocity_mm_s for stone_id in (0, 1))
    return second[0] - first[0], first[1] - second[1]


def far_share(solver: str, kind: StoneKind, count: int) -> float:
    """Return the share of a blow's speed with which the far stone leaves a row of so many that touch."""
    row = [Stone(n, kind, kind.lying_at(n * kind.shape.width_mm, 0)) for n in range(1, count + 1)]
    with new_world(solver, row) as world:
        world.add(Stone(0, kind, kind.lying_at(-0.2, 0)), Motion((_BLOW_MM_S, 0.0, 0.0)))
        world.advance(0.001, 0.001)
        return world.state(count).motion.velocity_mm_s[0] / _BLOW_MM_S


def hertz_far_share(count: int, restitution: float) -> float:
    """Return `far_share` for elastic balls, with the viscous loss that gives two of them this restitution."""
    viscosity = brentq(lambda trial: np.diff(_hertz_speeds(1, trial))[0] - restitution, 0, 1, xtol=1e-4)
    return float(_hertz_speeds(count, viscosity)[-1])


def _hertz_speeds(count: int, viscosity: float) -> NDArray[np.float64]:
    """Return the speeds of a striker and a row of balls after the blow, in units of the striker's before.

    Two that overlap by δ push each other with √δ·(δ + viscosity·δ̇), and never pull.
    """

    def rates(_: float, state: NDArray[np.float64]) -> NDArray[np.float64]:
        shifts, speeds = state.reshape(2, -1)
        overlaps = np.maximum(-np.diff(shifts), 0)
        forces = np.maximum(np.sqrt(overlaps) * (overlaps - viscosity * np.diff(speeds)), 0)
        return np.concatenate([speeds, -np.diff(forces, prepend=0, append=0)])

    start = np.zeros((2, count + 1))
    start[1, 0] = 1
    end: NDArray[np.float64] = solve_ivp(rates, (0, 10 + 3 * count), start.ravel(), rtol=1e-6, atol=1e-9).y[
        :, -1
    ]
    return end[count + 1 :]
