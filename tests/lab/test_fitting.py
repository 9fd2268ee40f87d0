"""Every measurement here is simulated, with noise added. The fit itself runs no solver."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from goishi import Drop, InputError, Release, run_drop
from goishi.equipment.stones import StoneSpec
from goishi.lab.fit.fitting import fit_rolling
from goishi.lab.fit.measurement import Measurement
from goishi.library.experiments import drop, fit
from tests.lab.fit_survey import joint_scores, survey
from tests.support.tracked_wobbles import rocking, tracked

TRACKS = Path(__file__).parent / "tracks"


def stone(size=33, shape="biconvex"):
    return StoneSpec(size, bevel=1.5, shape=shape).kind()


def track(**options):
    return tracked(stone().shape, np.random.default_rng(1), **options)


def filmed(rolling_mm, fps, signed, noise_deg=0.2, size=33):
    """Held for a while, let go at 12°, and filmed until after it stops."""
    kind = stone(size)
    trace = run_drop(
        Drop(
            replace(kind, material=replace(kind.material, rolling_mm=rolling_mm)), Release(12), 4, "pybullet"
        )
    ).trace
    time_s = np.arange(0, 4.4, 1 / fps)
    tilt = np.interp(time_s - 0.37, trace.time_s, np.degrees(np.arcsin(trace.axis[:, 1])))
    return time_s, (tilt + 90 if signed else np.abs(tilt)) + np.random.default_rng(0).normal(
        0, noise_deg, len(tilt)
    )


def save(time_s, tilt):
    np.savetxt("stone.csv", np.column_stack([time_s, tilt]), "%.4f", ",", header="t,tilt", comments="")


@pytest.mark.parametrize(
    ("rolling_mm", "fps", "signed"),
    [(0.02, 240, True), (0.05, 120, False), (0.12, 240, True), (0.035, 30, True)],
)
def test_the_resistance_is_recovered_and_other_commands_accept_it(goishi, rolling_mm, fps, signed):
    save(*filmed(rolling_mm, fps, signed))
    run = goishi("fit", "stone.csv", "--bevel", 1.5, "-o", "mine.toml", "--plot", "fit.svg", "--json")
    figures = json.loads(run.out)
    assert figures["rolling_mm"] == pytest.approx(rolling_mm, rel=0.04)
    assert figures["rolling_mm_per_rad_s"] == 0
    assert figures["measured_hz"] == pytest.approx(figures["predicted_hz"], rel=0.005)
    assert figures["residual_deg"] == pytest.approx(0.2, rel=0.25)
    assert "fitted" in Path("fit.svg").read_text("utf-8")
    used = json.loads(goishi("drop", "--material", "mine.toml", "--json").out)
    assert (used["material"], used["rolling_mm"], run.err) == ("mine", figures["rolling_mm"], "")


def test_the_wrong_size_shows_as_a_difference_of_frequency(goishi):
    save(*filmed(0.03, 240, True, size=36))
    run = goishi("fit", "stone.csv", "--size", 33, "--bevel", 1.5, "--json")
    assert json.loads(run.out)["measured_hz"] < 0.93 * json.loads(run.out)["predicted_hz"]
    assert json.loads(run.out)["fits"] is False
    assert "check them" in run.err


def test_noise_alone_is_refused(goishi):
    save(np.arange(500) / 240, np.random.default_rng(0).normal(0, 3, 500))
    run = goishi("fit", "stone.csv", "-o", "mine.toml")
    assert run.status == 2
    assert "no decaying wobble" in run.err
    assert not Path("mine.toml").exists()


@pytest.mark.parametrize(
    ("name", "options", "rolling_mm", "releases"),
    [
        ("two_releases.csv", [], 0.029, 2),
        ("blank_first_rows.csv", [], 0.029, 1),
        ("timecodes.csv", [], 0.029, 1),
        ("frames.csv", ["--fps", 120], 0.035, 1),
        ("radians.txt", ["--tilt-unit", "rad"], 0.035, 1),
        ("wrap.txt", [], 0.035, 1),
        ("one_bad_frame.csv", [], 0.035, 1),
        ("hash_heading.txt", [], 0.035, 1),
        ("vernier.csv", [], 0.035, 1),
        ("phyphox.csv", [], 0.035, 1),
        ("uncertainty.txt", [], 0.035, 1),
    ],
)
def test_each_trackers_file_gives_its_resistance(goishi, name, options, rolling_mm, releases):
    run = goishi("fit", TRACKS / f"fit_{name}", "--size", 34, "--bevel", 1.5, "--json", *options)
    figures = json.loads(run.out)
    assert figures["rolling_mm"] == pytest.approx(rolling_mm, rel=0.012)
    assert figures["law"] == "constant"
    assert figures["fits"] is True
    assert figures["releases"] == releases
    assert run.err == ""


@pytest.mark.parametrize(("name", "option"), [("frames.csv", "--fps"), ("radians.txt", "--tilt-unit rad")])
def test_an_unknown_unit_is_asked_for(goishi, name, option):
    run = goishi("fit", TRACKS / f"fit_{name}")
    assert run.status == 2
    assert option in run.err


def test_an_exponential_decay_is_a_resistance_proportional_to_speed(goishi):
    figures = json.loads(goishi("fit", TRACKS / "fit_exponential.csv", "--bevel", 1.5, "--json").out)
    assert figures["law"] == "proportional"
    assert figures["fits"] is True
    assert figures["rolling_mm"] == 0
    for side in ("measured", "predicted"):
        assert figures[f"{side}_decay_deg_s"] == pytest.approx(12.5, rel=0.02)


@pytest.mark.parametrize("solver", ["pybullet", "exact"])
@pytest.mark.parametrize(("law", "mm", "mm_per_rad_s"), [("both", 0.015, 0.004), ("proportional", 0, 0.008)])
def test_a_drop_with_the_fitted_material_dies_down_as_measured(goishi, solver, law, mm, mm_per_rad_s):
    save(*track(rolling_mm=mm, by_speed=(mm_per_rad_s, 0), noise_deg=0.1))
    figures = json.loads(goishi("fit", "stone.csv", "--bevel", 1.5, "-o", "mine.toml", "--json").out)
    assert figures["law"] == law
    assert abs(figures["rolling_mm"] - mm) < 3 * figures["rolling_error_mm"] < 0.002
    assert figures["rolling_mm_per_rad_s"] == pytest.approx(mm_per_rad_s, rel=0.05)
    trace = drop(material="mine.toml", bevel_mm=1.5, tilt_deg=12, solver=solver, duration_s=2.5).trace
    true_deg = np.abs(rocking(stone().shape, 12, mm, (mm_per_rad_s, 0))[0](trace.time_s))
    for start_s in (0.5, 1, 1.5, 2):
        swing = (trace.time_s > start_s) & (trace.time_s < start_s + 0.12)
        assert trace.tilt_deg[swing].max() == pytest.approx(true_deg[swing].max(), abs=0.15)


def test_a_short_noisy_wobble_leaves_the_law_undecided():
    fit = fit_rolling(track(caught=0.3, noise_deg=0.5), stone())
    assert fit.law == "undecided"
    assert fit.fits
    assert fit.joint_correlation < -0.99
    assert abs(fit.rolling_mm - 0.035) < 2 * fit.rolling_error_mm


def test_an_undecided_law_is_taken_as_constant_though_the_other_fits_better():
    fit = fit_rolling(track(rolling_mm=0, by_speed=(0.005, 0), caught=0.15, noise_deg=0.3), stone())
    assert fit.laws.proportional.chi_square < fit.laws.constant.chi_square
    assert (fit.law, fit.rolling_mm_per_rad_s) == ("undecided", 0)


def test_a_term_too_small_to_be_seen_is_allowed_for_in_the_errors():
    fit = fit_rolling(track(by_speed=(0.0004, 0), noise_deg=0.3), stone())
    assert (fit.law, fit.rolling_mm_per_rad_s) == ("constant", 0)
    assert 3 * fit.laws.constant.errors.mm < fit.rolling_mm - 0.035 < 2 * fit.rolling_error_mm


def test_another_law_of_decay_gives_no_material(goishi):
    save(*track(rolling_mm=0, by_speed=(0, 0.002)))
    arguments = "fit", "stone.csv", "--bevel", 1.5, "--json"
    run = goishi(*arguments, "-o", "mine.toml", "--plot", "fit.svg")
    figures = json.loads(run.out)
    assert figures["law"] == "neither"
    assert figures["fits"] is False
    assert run.status == 1
    assert not Path("mine.toml").exists()
    assert "does not die down as" in run.err
    assert "does not explain" in Path("fit.svg").read_text("utf-8")
    assert goishi(*arguments)[:2] == (0, run.out)


def test_measured_figures_are_the_datas_whatever_the_stone():
    time_s = np.arange(480) / 240
    measurement = Measurement(time_s, (11 - 7 * time_s + time_s**2) * np.cos(2 * np.pi * 7.1 * time_s))
    for size in (28, 33, 40):
        fit = fit_rolling(measurement, stone(size))
        assert (fit.start_tilt_deg, fit.measured_hz, fit.measured_decay_deg_s) == pytest.approx(
            (11, 7.1, 7), 1e-3
        )


def test_the_law_is_named_and_the_errors_are_true_on_rough_tracks():
    results = []
    for law, name in {"constant": "constant", "mixed": "both", "proportional": "proportional"}.items():
        results += survey(law, range(5))
        assert [fit.law for _, fit in results[-5:]] == [name] * 5
    assert 0.6 < np.sqrt(np.mean(joint_scores(results) ** 2)) < 1.5
    assert [fit.law for _, fit in survey("quadratic", range(3))] == ["neither"] * 3


def test_releases_that_disagree_do_not_fit():
    tilt_deg = np.concatenate([track(rolling_mm=arm).tilt_deg for arm in (0.03, 0.045)])
    tilt_deg -= 90 * (tilt_deg > 45)
    fit = fit_rolling(Measurement(np.arange(len(tilt_deg)) / 120, tilt_deg), stone())
    assert "the 2 releases do not" in fit.misfit


@pytest.mark.parametrize(("shape", "tilt_deg"), [("biconvex", 35), ("chinese", 168)])
def test_a_start_that_slips_and_a_stone_on_its_dome(shape, tilt_deg):
    kind = stone(shape=shape)
    trace = run_drop(Drop(kind, Release(tilt_deg), 8, "pybullet")).trace
    fit = fit_rolling(Measurement(trace.time_s, np.degrees(np.arcsin(trace.axis[:, 1]))), kind)
    assert fit.rolling_mm == pytest.approx(kind.material.rolling_mm, rel=0.02)
    assert fit.fits


@pytest.mark.parametrize("size", [28, 36, 40])
def test_an_unsigned_tilt_whose_peaks_outrun_the_frames(size):
    fit = fit_rolling(tracked(stone(size).shape, np.random.default_rng(2), fps=30, signed=False), stone(size))
    assert fit.rolling_mm == pytest.approx(0.035, rel=0.04)
    assert fit.fits


def test_slow_motion_is_named_and_then_fitted_by_its_rate(goishi):
    time_s, tilt_deg = track(fps=240)
    save(8 * time_s, tilt_deg)
    with pytest.raises(InputError, match=r"slow motion, give `fps`.*about 240"):
        fit("stone.csv", bevel_mm=1.5)
    assert fit("stone.csv", bevel_mm=1.5, fps=240).rolling_mm == pytest.approx(0.035, rel=0.02)


def test_each_refusal_names_its_cause():
    time_s, tilt_deg = track()
    for cause, measurement in {
        "milliseconds": Measurement(1000 * time_s, tilt_deg),
        "12 frames a second are too few": track(fps=12),
        "does not die down": Measurement(time_s, 10 * np.cos(48 * time_s)),
        "no decaying wobble": Measurement(time_s, 3 * time_s),
    }.items():
        with pytest.raises(InputError, match=cause):
            fit_rolling(measurement, stone())


def test_a_material_file_is_refitted_in_place(goishi):
    text = '# From Kyoto\nversion = 1\nname = "Old shell"\nfriction = 0.50\nrolling_mm = {}  # a guess\n'
    Path("my.toml").write_text(text.format(0.01))
    options = "--size", 34, "--bevel", 1.5, "--material", "my.toml", "-o", "my.toml", "--json"
    run = goishi("fit", TRACKS / "fit_wrap.txt", *options)
    assert Path("my.toml").read_text("utf-8") == text.format(json.loads(run.out)["rolling_mm"])


SLATE = (
    '# Mine\nversion = 1\nbase = "slate"\ndensity_g_cm3 = 2.81\nfriction = 0.33\nrolling_mm = {}  # a guess\n'
)
WRAP = TRACKS / "fit_wrap.txt"


def test_a_fit_uses_the_figures_of_the_file_that_it_writes_and_changes_only_the_resistance(tmp_path):
    path = tmp_path / "my.toml"
    path.write_text(SLATE.format(0.01))
    fitted = fit(WRAP, size=34, bevel_mm=1.5, material_file=path)
    assert fitted.material.friction == 0.33
    assert fitted.material.density_g_cm3 == 2.81
    assert path.read_text() == SLATE.format(fitted.rolling_mm)


def test_a_material_that_disagrees_with_the_file_to_be_written_is_refused(goishi):
    Path("my.toml").write_text(SLATE.format(0.01))
    run = goishi("fit", WRAP, "--material", "glass", "-o", "my.toml")
    assert run.status == 2
    assert "leave out --material" in run.err
    assert Path("my.toml").read_text() == SLATE.format(0.01)
    for _ in range(2):
        assert (
            goishi("fit", WRAP, "--size", 34, "--bevel", 1.5, "--material", "glass", "-o", "new.toml").status
            == 0
        )


@pytest.mark.parametrize(
    "keyword",
    [
        {"fps": "fast"},
        {"fps": True},
        {"fps": float("nan")},
        {"tilt_column": 1.5},
        {"tilt_unit": 3},
        {"material_file": 7},
        {"progress": None},
    ],
    ids=str,
)
def test_a_keyword_of_the_wrong_type_is_refused(keyword):
    (name,) = keyword
    with pytest.raises(InputError, match=f"`{name}`"):
        fit(WRAP, **keyword)


@pytest.mark.parametrize("keyword", ["time_column", "tilt_column", "tilt_unit", "plot", "material_file"])
def test_an_empty_keyword_is_not_ignored(keyword):
    with pytest.raises(InputError, match=r"no column|must"):
        fit(WRAP, **{keyword: ""})
