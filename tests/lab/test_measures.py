import numpy as np
import pytest

import goishi
from goishi import Drop, Release, run_drop, sized_stone
from goishi.lab import measures
from goishi.lab.trace import Trace
from goishi_meshes import SHAPES


def test_the_measures_of_a_made_up_decay():
    kind, time_s = sized_stone(), np.arange(3001) / 1000
    tilt = np.radians(8 * np.maximum(1 - time_s / 2, 0) * np.cos(2 * np.pi * 7 * time_s))
    rows = np.zeros((len(time_s), 14))
    rows[:, 0], rows[:, 1], rows[:, 2] = time_s, time_s, time_s * 4 / 3
    rows[:, 3], rows[:, 4], rows[:, 7] = (
        kind.shape.supports_mm(np.cos(tilt)),
        np.sin(tilt / 2),
        np.cos(tilt / 2),
    )
    trace = Trace(kind, rows)
    assert measures.wobble_hz(trace) == pytest.approx(7, rel=1e-4)
    assert measures.settle_time_s(trace) == pytest.approx(1.875, abs=0.04)
    assert measures.drift_mm(trace) == pytest.approx(5)


def test_a_flat_stone_has_no_wobble_and_bounces_only_if_it_falls():
    lying, fallen = (run_drop(Drop(release=Release(tilt_deg=0, gap_mm=gap))).results() for gap in (0, 20))
    assert (lying["wobble_hz"], lying["bounces"], lying["settle_time_s"]) == (None, 0, 0)
    # It lands at 626 mm/s, and each bounce keeps e = 0.7 of that, down to 10 mm/s.
    assert fallen["bounces"] in (11, 12)
    fall_s = (2 * 20 / 9806.65) ** 0.5
    assert fallen["settle_time_s"] == pytest.approx(fall_s * (1 + 0.7) / (1 - 0.7), abs=0.012)


def test_a_stone_that_is_still_moving_says_so():
    results = run_drop(Drop(duration_s=0.5)).results()
    assert results["settled"] is False
    assert results["reason"] == "still moving after 0.5 s"
    assert results["rest_tilt_deg"] is None


def test_a_stone_on_top_of_its_neighbours_settles_however_long_it_is_watched():
    short, long = (run_drop(Drop(duration_s=s, neighbours=4, clearance_mm=-2)).results() for s in (1, 2))
    assert short["rest_height_mm"] > 6
    assert short["settle_time_s"] == pytest.approx(long["settle_time_s"], abs=0.002)


@pytest.mark.parametrize("shape", ["biconvex", "smooth", "chinese"])
def test_the_gap_is_that_of_the_lowest_point_at_every_tilt(shape):
    kind, tilts = sized_stone(shape=shape), np.linspace(0, np.pi, 91)
    rows = np.zeros((len(tilts), 14))
    rows[:, 3], rows[:, 4], rows[:, 7] = 20, np.sin(tilts / 2), np.cos(tilts / 2)
    rho, z = kind.shape.outline_mm(np.linspace(0, np.pi, 5001))
    lowest = (np.outer(np.cos(tilts), z) - np.outer(np.sin(tilts), rho)).min(axis=1)
    assert Trace(kind, rows).gap_mm == pytest.approx(20 + lowest, abs=1e-4)


@pytest.mark.parametrize("inputs", [{"gap_mm": 20, "tilt_deg": 30}, {"spin_rad_s": 60}, {"tilt_deg": 0.2}])
def test_measures_of_short_stretches_agree_with_their_definitions_over_the_whole_trace(inputs):
    trial = goishi.drop(**inputs, solver="exact")
    trace = trial.trace
    is_away = np.abs(trace.tilt_deg - trace.tilt_deg[-1]) > measures.SETTLED_WITHIN_DEG
    is_aloft = trace.lowest_mm[:, 2] > 0.005
    assert trial.settle_time_s == trace.time_s[is_away | is_aloft].max(initial=0)
    assert trial.rest_tilt_deg == pytest.approx(trace.tilt_deg[-1], abs=1e-9)
    assert trial.peak_tilt_deg == pytest.approx(
        trace.tilt_deg.max(), abs=0.5 * (trial.peak_tilt_deg == 90) + 1e-9
    )


@pytest.mark.parametrize("name", SHAPES)
def test_a_shapes_outline_at_one_angle_is_that_at_many(name):
    shape = SHAPES[name](22, 8)
    angles = np.linspace(0, np.pi, 91)
    points = [shape.outline_point_mm(angle) for angle in angles]
    assert np.transpose(points) == pytest.approx(np.array(shape.outline_mm(angles)), abs=1e-12)
    heights = [shape.standing_height_mm(angle) for angle in angles]
    assert heights == pytest.approx(shape.supports_mm(-np.cos(angles)), abs=1e-7)
