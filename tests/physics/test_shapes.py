"""Every shape is a first-class stone."""

import math
from dataclasses import replace

import numpy as np
import pytest

from goishi import Drop, Release, run_drop
from goishi.core.quantities import values_of
from goishi.equipment.stones import StoneSpec
from goishi.lab.spec import make_drop
from goishi.physics.bullet.arcs import lowest_arc, outline_arcs
from tests.support.mechanics import exact_period_s, first_period_s

SOLVERS = ("pybullet", "exact")
CHINESE = StoneSpec(shape="chinese").kind()
# pybullet follows a base that slaps the board less well as it gets livelier. `auto` never gives it one.
DULL_CHINESE = replace(CHINESE, material=replace(CHINESE.material, restitution=0.5))
STONES = {
    "sharp": StoneSpec(bevel=0),
    "smooth": StoneSpec(shape="smooth"),
    "chinese": StoneSpec(shape="chinese"),
    "sharp chinese": StoneSpec(shape="chinese", bevel=0),
}


def lossless_trace(name, **values):
    return run_drop(make_drop(values_of(STONES[name]) | values | {"lossless": True})).trace


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", STONES)
def test_each_rocks_on_its_top_with_the_period_of_rouths_sphere(name, solver):
    kind = STONES[name].kind()
    trace = lossless_trace(name, tilt_deg=170, duration_s=0.6, solver=solver)
    assert first_period_s(trace.axis[:, 1]) == pytest.approx(exact_period_s(kind.shape, 10), rel=1e-3)


@pytest.mark.parametrize(("name", "tilt"), [("sharp", 70), ("smooth", 55), ("smooth", 100), ("chinese", 100)])
def test_rolling_on_the_rim_keeps_its_energy_and_both_solvers_agree(name, tilt):
    engine, exact = (
        lossless_trace(name, tilt_deg=tilt, spin_rad_s=5, duration_s=0.25, solver=solver)
        for solver in SOLVERS
    )
    assert exact.energy_j == pytest.approx(exact.energy_j[0], rel=1e-3)
    assert np.abs(engine.axis - exact.axis).max() < 0.03


def test_the_arcs_that_stand_in_for_a_smooth_rim_hold_it_at_its_true_height():
    shape = STONES["smooth"].kind().shape
    for angle in np.linspace(0, math.pi, 500):
        arc, _ = lowest_arc(outline_arcs(shape), angle)
        assert arc.supports_mm(np.cos(angle), np.sin(angle)) == pytest.approx(
            shape.supports_mm(np.cos(angle)), abs=1e-4
        )


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_chinese_stone_lies_still_on_its_base_and_wobbles_on_its_dome(solver):
    flat, dome = (run_drop(Drop(DULL_CHINESE, Release(tilt), solver=solver)).results() for tilt in (10, 170))
    assert flat["settle_time_s"] < 0.1
    assert flat["wobble_hz"] is None
    assert flat["rest_tilt_deg"] < 0.01
    assert dome["settle_time_s"] > 1.5
    assert 1 / dome["wobble_hz"] == pytest.approx(exact_period_s(CHINESE.shape, 10), rel=0.01)
    assert flat["rest_height_mm"] == pytest.approx(CHINESE.shape.rest_height_mm, abs=0.002)
    assert flat["rest_height_mm"] + dome["rest_height_mm"] == pytest.approx(7.36, abs=0.002)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_flat_base_slides_and_spins_down_by_coulombs_law(solver):
    grip = CHINESE.material.friction * 9806.65
    slid = run_drop(Drop(CHINESE, Release(0, velocity_mm_s=(300, 0, 0)), solver=solver)).results()
    assert slid["drift_mm"] == pytest.approx(300**2 / (2 * grip), rel=0.01)
    spin = run_drop(Drop(CHINESE, Release(0, spin_rad_s=40), solver=solver)).trace.angular_velocity_rad_s[
        :, 2
    ]
    slowing = grip * CHINESE.shape.rim_radius_mm * CHINESE.mass_g / CHINESE.inertia_g_mm2[2]
    assert spin[25] == pytest.approx(40 - 0.025 * slowing, rel=0.03)


@pytest.mark.parametrize("release", [Release(10), Release(20), Release(60)], ids=str)
def test_the_solvers_agree_on_how_a_flat_base_lands(release):
    engine, exact = (run_drop(Drop(DULL_CHINESE, release, solver=solver)).results() for solver in SOLVERS)
    assert engine["settle_time_s"] == pytest.approx(exact["settle_time_s"], rel=0.05)
    assert engine["rest_y_mm"] == pytest.approx(exact["rest_y_mm"], abs=0.05)


def test_the_solvers_mostly_agree_on_how_a_dropped_base_lands():
    """Its two edges land microseconds apart, so on pybullet a single drop turns on where a step falls."""
    drops = [Drop(DULL_CHINESE, Release(10, gap_mm=gap_mm)) for gap_mm in np.linspace(9.9, 10.1, 15).tolist()]
    engine, exact = (
        [run_drop(replace(drop, solver=solver)).results() for drop in drops] for solver in SOLVERS
    )
    pairs = list(zip(engine, exact, strict=True))
    assert np.median([abs(ours["settle_time_s"] / true["settle_time_s"] - 1) for ours, true in pairs]) < 0.05
    assert np.median([abs(ours["rest_y_mm"] - true["rest_y_mm"]) for ours, true in pairs]) < 0.05
