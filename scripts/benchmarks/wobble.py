"""One lossless size-33 stone from 10°, sampled every millisecond: Goishi beside MuJoCo."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import mujoco
import numpy as np
from numpy.typing import NDArray

from goishi import Drop, run_drop, sized_stone
from goishi.core.pose import GRAVITY_MM_S2
from goishi_meshes import mass_properties, tessellate
from scripts.benchmarks.figures import Figure, scaled, timed
from tests.support.mechanics import exact_period_s, first_period_s

_SAMPLES = 3000
_KIND = sized_stone(33)
_HULL_TOLERANCE_MM = 0.0043  # about 5,000 vertices


def _goishi(solver: str) -> NDArray[np.float64]:
    drop = Drop(replace(_KIND, material=_KIND.material.lossless()), duration_s=_SAMPLES / 1000, solver=solver)
    return run_drop(drop).trace.rows[:, 4]


def _mujoco() -> Callable[[], NDArray[np.float64]]:
    """With its stiffest stable contact: the default one is soft enough to spoil the period by 3%."""
    shape, tilt, mass_kg = _KIND.shape, math.radians(10), _KIND.mass_g / 1000
    _, diametral, axial = (mass_kg * k / 1e6 for k in mass_properties(shape))
    points = " ".join(map(str, tessellate(shape, _HULL_TOLERANCE_MM).vertices.ravel() / 1000))
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco>
          <option timestep="0.0005" gravity="0 0 {-GRAVITY_MM_S2 / 1000}" cone="elliptic"/>
          <default><geom solref="0.001 1" solimp="0.99 0.999 0.0001"/></default>
          <asset><mesh name="stone" vertex="{points}"/></asset>
          <worldbody>
            <geom type="plane" size="1 1 1"/>
            <body pos="0 0 {shape.standing_height_mm(tilt) / 1000}" euler="10 0 0">
              <freejoint/>
              <inertial pos="0 0 0" mass="{mass_kg}" diaginertia="{diametral} {diametral} {axial}"/>
              <geom type="mesh" mesh="stone"/>
            </body>
          </worldbody>
        </mujoco>""")

    def run() -> NDArray[np.float64]:
        data, poses, motions = mujoco.MjData(model), np.empty((_SAMPLES, 7)), np.empty((_SAMPLES, 6))
        position, velocity = data.qpos, data.qvel
        for sample in range(_SAMPLES):
            mujoco.mj_step(model, data, 2)
            poses[sample], motions[sample] = position, velocity
        return poses[:, 4]

    return run


def measure(scale: float = 1.0) -> Iterator[Figure]:
    runs = {
        "Goishi": partial(_goishi, "pybullet"),
        "the exact solver": partial(_goishi, "exact"),
        "MuJoCo": _mujoco(),
    }
    rounds = [{name: timed(run) for name, run in runs.items()} for _ in range(scaled(15, scale))]
    speeds, errors = {}, {}
    for name in runs:
        speeds[name] = _SAMPLES / 1000 / min(results[name][0] for results in rounds)
        errors[name] = 100 * abs(first_period_s(rounds[0][name][1]) / exact_period_s(_KIND.shape, 10) - 1)
        yield Figure(f"one stone, {name}: times real time", speeds[name])
        yield Figure(f"one stone, {name}: period error, %", errors[name])
    yield Figure("one stone: Goishi's speed over MuJoCo's", speeds["Goishi"] / speeds["MuJoCo"])
    yield Figure(
        "one stone: Goishi's period error over MuJoCo's", errors["Goishi"] / errors["MuJoCo"], at_most=0.1
    )
    exact = speeds["the exact solver"]
    yield Figure("one stone: the exact solver's speed over real time", exact, at_least=1000)
    yield Figure("one stone: the exact solver's speed over MuJoCo's", exact / speeds["MuJoCo"], at_least=5)
    seconds, trial = min(
        (timed(partial(run_drop, Drop(solver="exact"))) for _ in range(scaled(15, scale))),
        key=lambda run: run[0],
    )
    yield Figure(
        "one stone, the exact solver with clamshell's losses: times real time",
        trial.trace.time_s[-1] / seconds,
        at_least=1000,
    )
