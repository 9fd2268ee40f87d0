"""The default solver over the whole range of its inputs."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

from goishi import Drop, Release, run_drop, sized_stone
from goishi.lab.ordinary import is_ordinary
from goishi.lab.sweep.rows import read_rows
from goishi.lab.sweep.scatter import scattered
from goishi.serve.requests import COMMANDS
from goishi.video.lineup import Lineup
from tests.support.differential import (
    disagreements,
    ensembles,
    exact_results,
    excesses_of_means,
    judge,
    least_p_value,
    random_drop,
    with_neighbours,
)
from tests.support.mechanics import GRAVITY, exact_period_s

FLAT_RIM = sized_stone(bevel_mm=1.5)


@pytest.mark.parametrize("seed", range(48))
def test_it_agrees_with_the_exact_solver_at_half_its_step(seed):
    assert judge(seed).outcome != "DISAGREES"


def test_everyday_drops_mostly_run_on_pybullet_and_agree():
    verdicts = [judge(seed) for seed in range(400, 640, 4)]
    assert sum(verdict[:2] == ("pybullet", "agrees") for verdict in verdicts) >= 45
    assert "DISAGREES" not in {verdict.outcome for verdict in verdicts}


def test_the_comparison_catches_pybullet_on_a_fast_spin():
    drop = Drop(FLAT_RIM, Release(10, spin_rad_s=150), 1, "pybullet")
    assert "peak_tilt_deg" in disagreements(drop, run_drop(drop).results(), exact_results(drop))


def test_a_chaotic_tumble_has_the_same_distribution_at_half_the_step():
    ours, reference = ensembles(Drop(release=Release(40, 0, 100, angular_velocity_rad_s=(60, 30, 20))), 30)
    assert np.ptp([result["drift_mm"] for result in ours]) > 10
    assert least_p_value(ours, reference) > 0.01


@pytest.mark.parametrize(("neighbours", "tilt_deg", "expected_s"), [(4, 10, 0.90), (6, 5, 0.39)])
def test_a_drop_among_neighbours_has_the_mean_settle_time_that_fine_steps_give(
    neighbours, tilt_deg, expected_s
):
    releases = [scattered(Release(tilt_deg, gap_mm=5), 0, draw) for draw in range(64)]
    trials = [run_drop(Drop(release=release, neighbours=neighbours)) for release in releases]
    assert {trial.solver for trial in trials} == {"exact"}
    # The expected means are those of a step eight times shorter. A standard error is 0.03 s.
    assert np.mean([trial.settle_time_s for trial in trials]) == pytest.approx(expected_s, abs=0.1)


def test_the_comparison_of_means_catches_a_bias_that_single_trials_would_hide():
    random = np.random.default_rng(0)

    def ensemble(mean_s):
        times_s = random.normal(mean_s, 0.15, 40)
        return [{"settle_time_s": t, "stop_time_s": t, "drift_mm": 1, "bounces": 5} for t in times_s]

    assert excesses_of_means(Drop(), ensemble(1.09), ensemble(1.3))["settle_time_s"] > 1
    assert max(excesses_of_means(Drop(), ensemble(1.3), ensemble(1.3)).values()) < 1


def energy_gain(trial):
    """The furthest that the stones' energy climbs above an earlier value, over what there was to lose."""
    energy = sum(trace.energy_j for trace in (trial.trace, *trial.neighbour_traces))
    hair_j = 1e-9 * trial.drop.kind.mass_g * GRAVITY * 0.01 * trial.drop.kind.shape.width_mm
    to_lose = max(trial.trace.energy_j[0], energy[0] - energy.min()) + hair_j
    return (energy - np.minimum.accumulate(energy)).max() / to_lose


def rough_drop_on_pybullet(seed):
    random = np.random.default_rng(seed)
    drop = random_drop(4 * seed + 3)
    material = replace(drop.kind.material, friction=random.uniform(1, 2), restitution=random.uniform(0.7, 1))
    slope_deg = random.uniform(0, 80) if seed % 3 == 1 else 0.0
    drop = Drop(replace(drop.kind, material=material), drop.release, 0.4, "pybullet", slope_deg=slope_deg)
    return drop if seed % 4 else with_neighbours(drop, seed)


@pytest.mark.parametrize(
    "drop",
    [
        *map(rough_drop_on_pybullet, range(12)),
        Drop(release=Release(60, gap_mm=2000, spin_rad_s=500), duration_s=0.6, solver="pybullet"),
    ],
)
def test_on_pybullet_no_stone_gains_energy_or_sinks_far(drop):
    trial = run_drop(drop)
    assert energy_gain(trial) < 0.015
    assert trial.trace.gap_mm.min() > (-0.16 if drop.neighbours else -0.05)


@pytest.mark.parametrize("seed", [183, 379, 855, 963, 1195, 1531])
def test_a_rough_lively_stone_never_gains_energy_or_sinks_in(seed):
    trace = run_drop(replace(random_drop(seed), duration_s=20)).trace
    energy = trace.energy_j
    assert (energy - np.minimum.accumulate(energy)).max() < 1e-3 * energy[0]
    assert trace.gap_mm.min() > -0.005


def near(value, share=0.01):
    return pytest.approx(value, rel=share)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", {"solver": "pybullet", "peak_tilt_deg": near(10)}),
        ("--gap 20 --tilt 0", {"solver": "pybullet", "bounces": 12}),  # 626 mm/s × 0.7¹² is under 10
        ("--gap 20 --restitution 0.5", {"solver": "pybullet", "bounces": pytest.approx(7, abs=1)}),
        ("--gap 20", {"solver": "exact"}),  # it could tumble
        (
            "--tilt 1 --spin 200",
            {"solver": "exact", "settle_time_s": near(0.588), "stop_time_s": near(17.97)},
        ),
        (
            "--tilt 10 --spin 150 --restitution 0.5",
            {"peak_tilt_deg": near(76), "drift_mm": near(27, 0.02), "wobble_hz": near(10.9)},
        ),
        ("--tilt 0 --gap 10 --restitution 1", {"settled": False, "stop_time_s": None}),
        ("--tilt 0 --velocity 2000,0,0", {"drift_mm": near(2000**2 / (2 * 0.4 * GRAVITY), 0.02)}),
    ],
)
def test_drops_whose_answers_are_known(goishi, options, expected):
    result = json.loads(goishi("drop", "--bevel", 1.5, "--json", *options.split()).out)
    assert {name: result[name] for name in expected} == expected


@pytest.mark.parametrize("solver", ["auto", "pybullet"])
def test_a_bouncy_stone_stops_when_the_series_of_its_flights_ends(solver):
    kind = replace(FLAT_RIM, material=replace(FLAT_RIM.material, restitution=0.6))
    result = run_drop(Drop(kind, Release(0, gap_mm=50), solver=solver)).results()
    flights_s = math.sqrt(2 * 50 / GRAVITY) * (1 + 0.6) / (1 - 0.6)
    assert (result["settle_time_s"], result["stop_time_s"]) == near((flights_s, flights_s), 0.03)


@pytest.mark.parametrize("solver", ["auto", "pybullet"])
@pytest.mark.parametrize("gap", [40, 100])
def test_a_level_chinese_stone_stays_level(gap, solver):
    result = run_drop(Drop(sized_stone(shape="chinese"), Release(0, gap_mm=gap), solver=solver)).results()
    assert result["peak_tilt_deg"] < 0.01
    assert result["drift_mm"] < 0.01
    # Each landing has 0.7 of the speed of the last, and bounces if it is over 10 mm/s.
    bounces = math.ceil(math.log(10 / math.sqrt(2 * GRAVITY * gap), 0.7))
    assert result["bounces"] == bounces


@pytest.mark.parametrize("heading", [0, 15, 30, 45])
def test_a_stone_rolls_on_its_rim_as_far_at_any_heading(heading):
    axis = np.array([math.sin(math.radians(heading)), math.cos(math.radians(heading)), 0])
    release = Release(90, heading, angular_velocity_rad_s=tuple(axis * 200 / 10.95))
    slowing = 0.029 * GRAVITY * 10.95 / (10.95**2 + 44.0627)
    assert run_drop(Drop(FLAT_RIM, release, 1)).results()["drift_mm"] == near(200 - slowing / 2, 0.001)


def test_pybullet_counts_the_bounces_of_ordinary_drops():
    for gap in (1, 4, 8, 12):  # from 3 mm, the tenth landing is within 2% of the least speed that bounces
        drops = [Drop(release=Release(tilt, gap_mm=gap), duration_s=0.3) for tilt in (0, 3, 6, 9)]
        assert all(is_ordinary(drop.kind, drop.release) for drop in drops)
        counts = [
            [run_drop(replace(d, solver=s)).results()["bounces"] for d in drops]
            for s in ("pybullet", "exact")
        ]
        assert np.mean(counts[0]) == pytest.approx(np.mean(counts[1]), abs=0.3)


@pytest.mark.parametrize("solver", ["pybullet", "exact"])
@pytest.mark.parametrize("size", [22, 33, 40])
def test_a_weak_wobble_has_its_true_frequency_or_none(size, solver):
    kind = sized_stone(size, bevel_mm=1.5)
    found = {
        tilt: run_drop(Drop(kind, Release(tilt), solver=solver)).results()["wobble_hz"]
        for tilt in (0.1, 0.3, 0.5, 0.7, 1, 1.2, 1.5, 2, 3, 5)
    }
    assert found[0.1] is None
    assert found[1] is not None
    for tilt, hz in found.items():
        assert hz is None or 1 / hz == near(exact_period_s(kind.shape, tilt))


def test_a_fast_spin_far_from_its_neighbours_is_as_alone_and_one_among_them_moves_them():
    alone = Drop(FLAT_RIM, Release(10, spin_rad_s=150), 0.3)
    far, close = (run_drop(replace(alone, neighbours=6, clearance_mm=mm)) for mm in (90, 0.3))
    assert (far.solver, far.neighbour_shift_mm, close.solver) == ("exact", 0, "exact")
    assert far.trace.rows == pytest.approx(run_drop(alone).trace.rows, abs=1e-3)
    assert close.neighbour_shift_mm > 1


@pytest.mark.parametrize("spin", [2, 60])
def test_every_interface_shows_the_same_trial(goishi, spin, tmp_path):
    drop = Drop(release=Release(spin_rad_s=spin))
    trial = run_drop(drop)
    expected = trial.results()
    assert expected.items() <= json.loads(goishi("drop", "--spin", spin, "--json").out).items()
    assert expected.items() <= COMMANDS["drop"](spin_rad_s=spin).run(None).items()
    goishi("sweep", "--spin", spin, "-o", "out")
    (row,) = read_rows(tmp_path / "out/trials.csv")
    assert (row["solver"], float(row["stop_time_s"])) == (expected["solver"], expected["stop_time_s"])
    assert np.array_equal(Lineup([drop], [""]).clip.tracks[0].frames, trial.track().frames)


def test_a_stone_that_is_watched_falls_off_the_board_where_it_ends():
    drop = Drop(release=Release(0, velocity_mm_s=(0, 1500, 0)))
    lineup, endless = Lineup([drop], [""]), run_drop(drop).track().frames
    frames = lineup.clip.tracks[0].frames
    on_board = np.flatnonzero(endless[:, 1] < 227)
    assert np.array_equal(frames[on_board], endless[on_board])
    (falls_off,) = lineup.fall_off
    assert falls_off
    assert frames[-1, 2] == pytest.approx(-45 + 4.6, abs=0.02)
