"""A blow between stones follows one law on both solvers."""

import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from goishi import MATERIALS, Release, sized_stone
from goishi.core.pose import Motion
from goishi.equipment.stones import Stone
from goishi.equipment.surfaces import Struck
from goishi.lab.solvers import traced
from goishi.physics.solvers import SOLVERS, new_world

KIND = sized_stone(33)


@pytest.fixture(params=SOLVERS)
def solver(request):
    return request.param


def struck(solver, stones, striker, velocity_mm_s, samples, sample_s):
    """Return the traces and the impacts of some stones, after one of them is flicked."""
    with new_world(solver, stones) as world:
        world.set_motion(striker, Motion(velocity_mm_s))
        return traced(world, samples, sample_s, stops=False)


def lying_at(places_mm, kind=KIND):
    return [Stone(number, kind, kind.lying_at(*place)) for number, place in enumerate(places_mm)]


def row_mm(kind, count, gap_mm):
    """Return the places of a row whose first stone, the striker, is 1 mm from the rest."""
    pitch_mm = kind.shape.width_mm + gap_mm
    return [(at * pitch_mm if at else gap_mm - 1, 0.0) for at in range(count)]


def last_velocities_mm_s(traces):
    return np.array([trace.velocity_mm_s[-1] for trace in traces])


def energy_gain(traces):
    """Return the furthest that the stones' energy climbs above an earlier value, as a share of the first."""
    energy_j = sum(trace.energy_j for trace in traces)
    return (energy_j - np.minimum.accumulate(energy_j)).max() / energy_j[0]


# Hertz's law, damped to clamshell's restitution of 0.85, gives the far stone these shares of the blow.
@pytest.mark.parametrize(("length", "hertz_share"), [(2, 0.88), (4, 0.81), (5, 0.78)])
def test_a_blow_runs_through_a_touching_row_in_any_order_of_placing(solver, length, hertz_share):
    places_mm = np.array(row_mm(KIND, length + 1, 0.0))
    along = list(range(length + 1))
    runs = []
    for order in (along, along[::-1], along[1::2] + along[::2]):
        traces, _ = struck(solver, lying_at(places_mm[order]), order.index(0), (1000, 0, 0), 12, 0.0001)
        runs.append(last_velocities_mm_s(traces)[np.argsort(order), 0] / 1000)
    assert runs[0][-1] == pytest.approx(hertz_share, abs=0.12)
    relayed_share = (1 + math.sqrt(0.85)) / 2
    assert runs[0][-1] == pytest.approx(1.85 / 2 * relayed_share ** (length - 1), abs=0.01)
    assert np.ptp(runs, axis=0).max() < 0.002


@pytest.mark.parametrize(
    ("size", "count", "gap_mm", "speed_mm_s"),
    [(28, 11, 0.1, 3000), (33, 19, 0.1, 5000), (33, 13, -0.02, 100)],
)
def test_a_struck_row_gains_no_energy(solver, size, count, gap_mm, speed_mm_s):
    kind = sized_stone(size)
    traces, _ = struck(solver, lying_at(row_mm(kind, count, gap_mm), kind), 0, (speed_mm_s, 0, 0), 30, 0.001)
    assert energy_gain(traces) < 0.01


def test_a_symmetric_blow_has_a_symmetric_result(solver):
    width_mm = KIND.shape.width_mm
    places_mm = [(-width_mm * math.sqrt(3) / 2 - 1, 0), (0, width_mm / 2), (0, -width_mm / 2)]
    traces, _ = struck(solver, lying_at(places_mm), 0, (1000, 0, 0), 3, 0.001)
    striker, left, right = last_velocities_mm_s(traces)
    assert left[1] > 200
    assert left == pytest.approx(right * (1, -1, 1), abs=1)
    assert striker[1] == pytest.approx(0, abs=1)


@pytest.mark.parametrize("gap_mm", [0.0, 0.1, 0.5])
def test_tracing_a_struck_row_does_not_change_it(solver, gap_mm):
    stones = lying_at(row_mm(KIND, 7, gap_mm))
    coarse, fine = (struck(solver, stones, 0, (3000, 0, 0), count, 0.008 / count)[0] for count in (2, 80))
    assert last_velocities_mm_s(fine)[-1, 0] > 1500
    assert last_velocities_mm_s(coarse) == pytest.approx(last_velocities_mm_s(fine), abs=0.02 * 3000)


def test_each_contact_of_a_row_is_heard_once(solver):
    _, impacts = struck(solver, lying_at(row_mm(KIND, 4, 0.5)), 0, (1000, 0, 0), 3, 0.001)
    assert [impact.struck for impact in impacts] == [Struck.STONE] * 3
    expected = [KIND.mass_g * 1000 * (1.85 / 2) ** contact for contact in (1, 2, 3)]
    assert [impact.impulse_g_mm_s for impact in impacts] == pytest.approx(expected, rel=0.02)


def random_scene(seed):
    """Return two to seven stones, each touching or near an earlier one, and the last one's velocity.

    That one is the striker, and on odd seeds it is tilted and in the air.
    """
    random = np.random.default_rng(seed)
    size = random.uniform(28, 40)
    count = 2 + seed // 2 % 6
    kinds = [
        replace(sized_stone(size), material=MATERIALS[random.choice(list(MATERIALS))]) for _ in range(count)
    ]
    width_mm = kinds[0].shape.width_mm
    places_mm = [np.zeros(2)]
    while len(places_mm) < count:
        gap_mm = 1.0 if len(places_mm) == count - 1 else random.choice([0, random.uniform(0.05, 1)])
        angle_rad = random.uniform(0, 2 * math.pi)
        offset_mm = (width_mm + gap_mm) * np.array([math.cos(angle_rad), math.sin(angle_rad)])
        place_mm = places_mm[random.integers(len(places_mm))] + offset_mm
        if sum(math.dist(place_mm, other) < width_mm + gap_mm + 0.05 for other in places_mm) == 1:
            places_mm.append(place_mm)
    stones = [Stone(at, kind, kind.lying_at(*places_mm[at])) for at, kind in enumerate(kinds)]
    if seed % 2:
        release = Release(random.uniform(0, 10), random.uniform(0, 360), random.uniform(0, 0.5))
        stones[-1] = stones[-1]._replace(pose=release.pose(kinds[-1].shape, *places_mm[-1]))
    heading_rad = angle_rad + math.pi + random.uniform(-0.7, 0.7)
    speed_mm_s = random.uniform(300, 2000)
    return stones, (speed_mm_s * math.cos(heading_rad), speed_mm_s * math.sin(heading_rad), 0.0)


def compared(seed):
    """Return how far the solvers' velocities and rims' speeds differ after 10 ms, as a share of the blow."""
    stones, velocity_mm_s = random_scene(seed)
    motions = []
    for solver in SOLVERS:
        traces, impacts = struck(solver, stones, stones[-1].id, velocity_mm_s, 10, 0.001)
        assert Struck.STONE in {impact.struck for impact in impacts}
        assert energy_gain(traces) < 0.01
        radius_mm = stones[0].kind.shape.width_mm / 2
        rims_mm_s = [radius_mm * trace.angular_velocity_rad_s[-1] for trace in traces]
        motions.append(np.hstack([last_velocities_mm_s(traces), rims_mm_s]))
    return np.abs(motions[0] - motions[1]).max() / math.hypot(*velocity_mm_s)


def test_the_solvers_agree_on_random_scenes_of_two_to_seven_stones():
    differences = [compared(seed) for seed in range(96)]
    assert np.median(differences) < 0.005
    assert np.quantile(differences, 0.95) < 0.04
    assert max(differences) < 0.12  # in one scene a blow comes just as the time ends


def test_a_game_with_blows_never_loads_numba():
    script = (
        "import sys, goishi\n"
        "table = goishi.Table(9)\n"
        "table.play('E5')\n"
        "assert any(impact.struck == 'stone' for impact in table.play('E4', 'slam').impacts)\n"
        "assert 'numba' not in sys.modules\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
