"""The questions that a sweep answers. Most are put to made-up tables, whose answers are known."""

import json
import math
import tracemalloc
from pathlib import Path

import lxml.html
import numpy as np
import pandas
import pytest
from scipy import stats

from goishi import InputError
from goishi.lab.sweep import intervals
from goishi.lab.sweep.answer import Answer
from goishi.lab.sweep.columns import COLUMNS
from goishi.lab.sweep.criterion import Criterion
from goishi.lab.sweep.experiment import read_experiment
from goishi.lab.sweep.figures import answer_figure, measure_figure
from goishi.lab.sweep.plan import make_plan
from goishi.lab.sweep.summary import Summary
from goishi.library.experiments import sweep

QUICK = {"solver": "exact", "jobs": 1}


def answered(drift, **keywords):
    """The answer of a plan whose trials drift by this function of their condition and their repeat."""
    plan = make_plan(keywords)
    lines = (f"{t},true,{drift(plan.condition(t), t % plan.repeat)}" for t in range(len(plan)))
    return Answer(Summary(plan, ["trial,settled,drift_mm", *lines]))


def test_the_intervals_are_students_welchs_and_wilsons():
    first, second = np.random.default_rng(1).normal(3, [[1], [2]], (2, 12))
    for ours, theirs in (
        (intervals.mean(np.append(first, np.nan)), stats.ttest_1samp(first, 0)),
        (intervals.change(first, second, paired=True), stats.ttest_rel(second, first)),
        (intervals.change(first, second, paired=False), stats.ttest_ind(second, first, equal_var=False)),
    ):
        assert ours[1:3] == pytest.approx(tuple(theirs.confidence_interval()))
    for successes in (0, 37, 40):
        wilson = stats.binomtest(successes, 40).proportion_ci(method="wilson")
        rate = intervals.rate((np.arange(40) < successes).astype(float))
        assert rate[:3] == pytest.approx((2.5 * successes, 100 * wilson.low, 100 * wilson.high), abs=1e-9)


@pytest.mark.parametrize(("count", "percent"), [(5, 50), (20, 50), (20, 95), (200, 95), (333, 10), (80, 1)])
def test_a_percentile_is_bounded_as_scipy_bounds_it(count, percent):
    values = np.random.default_rng(count).exponential(size=count)
    ours = intervals.percentile(np.append(values, np.nan), percent)
    assert ours.value == np.percentile(values, percent, method="inverted_cdf")
    theirs = stats.quantile_test(values, p=percent / 100).confidence_interval()
    assert ours[1:3] == pytest.approx(tuple(theirs), nan_ok=True)


@pytest.mark.parametrize(
    ("text", "met"),
    [
        ("drift_mm <= 5", [1, 1, 0, 0]),
        ("Drift ≤ 5", [1, 1, 0, 0]),
        ("2 < drift_mm < 1e3 AND settled", [0, 1, 0, 0]),
        ("not settled or abs(rest_y_mm) > 2.5", [1, 0, 1, 1]),
        ("rest_y_mm > -1 or drift_mm != 5", [1, 1, 1, 0]),
        ("settled == false", [0, 0, 1, 1]),
    ],
)
def test_a_criterion_means_what_it_says(text, met):
    columns = {
        "drift_mm": [1, 5, 9, math.nan],
        "rest_y_mm": [-3, 0, math.nan, math.nan],
        "settled": [1, 1, 0, 0],
    }
    assert Criterion(text, COLUMNS).met({k: np.array(v) for k, v in columns.items()}).tolist() == met


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--success", "open('made', 'w')"], "--success cannot be"),
        (["--success", "drift_mm < 5 mm"], "plain numbers"),
        (["--success", "drift_mm"], "compare columns"),
        (["--success", "1 < 2"], "names no column"),
        (["--success", "drfit_mm < 5"], "did you mean drift_mm?"),
        (["--success", "(" * 140 + "drift_mm" + "<" + ")" * 140], "cannot be"),
        (["--success", "drift_mm < 5", "--level", "0.95"], "--level must be 1 to 99.9"),
        (["--level", "95"], "--level needs --success"),
        (["--along", "gap"], "it can name tilt_deg"),
        (["--measure", "spilled"], "--measure cannot name"),
        (["--percentile", "100"], "--percentile must be"),
        (["--plot", "a.txt"], "must end in"),
    ],
)
def test_a_bad_question_is_refused_before_any_trial(goishi, options, cause):
    run = goishi("sweep", "--tilt", "2,3", *options, "-o", "out")
    assert run.status == 2
    assert cause in run.err
    assert list(Path().iterdir()) == []


def test_every_condition_has_the_same_releases_but_in_a_file_of_version_1(tmp_path):
    def hands(version):
        (path := tmp_path / "a.toml").write_text(f"version = {version}\ntilt = [10, 20]\nrepeat = 3")
        plan = read_experiment(path, {})
        return [round(plan.drop(t).release.tilt_deg - plan.condition(t)["tilt_deg"], 3) for t in range(6)]

    assert hands(2) == 2 * hands(1)[:3]
    assert len(set(hands(1))) == 6


def test_a_boundary_lies_where_the_rate_crosses_its_level():
    # The repeats drift evenly from 0 to gap × tilt, so 80% are within 4 mm until that product is 5.
    answer = answered(
        lambda c, repeat: c["gap_mm"] * c["tilt_deg"] * (repeat + 0.5) / 200,
        gap_mm=np.arange(8, -0.1, -0.25), tilt_deg=[2, 0.1, 1], repeat=200, success="drift_mm <= 4", level=80,
    )  # fmt: skip
    never, *crossed = answer.boundary
    assert never["tilt_deg"] == 0.1
    assert never["gap_mm"] is None
    assert never["rises"] is False
    for row in crossed:
        assert row["low"] < row["gap_mm"] == pytest.approx(5 / row["tilt_deg"], abs=0.02)
        assert row["gap_mm"] < row["high"] <= row["low"] + 1.5
    assert "stays at or above 80%" in answer.findings[0]


def test_a_rate_that_crosses_back_says_where():
    answer = answered(lambda c, _: abs(c["gap_mm"] - 4), gap_mm="0..9", success="drift_mm < 2")
    assert answer.findings == ["Success begins at gap 2.5 mm (2 to 3), and crosses back at 5.5 mm."]


def test_a_map_draws_its_boundary_where_it_is():
    answer = answered(
        lambda c, _: math.hypot(c["gap_mm"], c["tilt_deg"]),
        gap_mm="0..12",
        tilt_deg="0..11",
        success="drift > 8",
    )
    (line,) = answer_figure(answer).axes[0].collections[1].get_paths()
    assert np.hypot(*line.vertices.T) == pytest.approx(8, abs=0.6)


def test_a_small_trend_that_reverses_is_found_by_its_pairs_and_not_without_them():
    hand = np.random.default_rng(2).normal(0, 1, 10)

    def drift(condition, repeat):
        return 5 + hand[repeat] + 0.01 * condition["gap_mm"] * np.sign(condition["tilt_deg"] - 5)

    plan = {"gap_mm": "0..10:2", "tilt_deg": [2, 4, 6], "repeat": 10}
    assert answered(drift, **plan).findings[0] == (
        "From gap 0 mm to 10 mm, the answer reverses with the tilt: "
        "the drift falls by 0.1 mm at 2 to 4°, and rises by 0.1 mm at 6°."
    )
    assert "no clear change at any tilt" in answered(drift, **plan, releases="fresh").findings[0]


def test_a_sample_is_split_by_what_matters_even_if_it_only_reverses_another():
    noise = np.random.default_rng(3)
    answer = answered(
        lambda c, _: 9 + (c["gap_mm"] - 1) * (c["tilt_deg"] - 1) + noise.normal(0, 0.1),
        gap_mm="0..2", tilt_deg="0..2", direction_deg="0..360", sample=1500,
    )  # fmt: skip
    assert ({axis.name for axis in answer.grid.axes}, answer.grid.pooled) == (
        {"gap_mm", "tilt_deg"},
        ["direction_deg"],
    )
    assert all("reverses" in finding for finding in answer.findings)
    table = pandas.DataFrame(answer.conditions)
    assert table["trials"].sum() == 1500
    assert table["drift_mm_mean"].tolist() == pytest.approx(
        9 + (table["gap_mm"] - 1) * (table["tilt_deg"] - 1), abs=0.15
    )


def test_a_samples_bins_hold_the_trials_that_their_names_say():
    trials = sweep(sample=60, tilt_deg="1..7", measure="settle_time_s", **QUICK)
    table, rows = pandas.DataFrame(trials), trials.answer.conditions
    bins = pandas.cut(table["tilt_deg"], np.linspace(1, 7, len(rows) + 1))
    means = table.groupby(bins, observed=False)["settle_time_s"].mean()
    assert [row["settle_time_s_mean"] for row in rows] == pytest.approx(means.tolist())
    assert [row["tilt_deg"] for row in rows] == pytest.approx([each.mid for each in means.index])
    assert len(rows) > 2


def test_a_change_that_chance_could_explain_comes_with_its_means():
    answer = answered(lambda c, repeat: c["gap_mm"] + 10 * repeat, gap_mm=[0, 2], repeat=3, releases="fresh")
    assert "no clear change: the means are 10 and 12 mm" in answer.findings[0]


def test_a_measure_that_no_trial_has_is_reported():
    trials = sweep(count=[1, 2], into="box", measure="packing_fraction", jobs=1)
    assert trials.answer.findings == ["No trial gave a value for packing_fraction."]


def test_no_scale_magnifies_noise():
    answer = answered(lambda c, _: 1e-4 * c["gap_mm"], gap_mm="0..5")
    assert measure_figure(answer, "drift_mm").axes[0].get_ylim() == (0, 1)
    assert "no clear change" in answer.findings[0]


def test_a_stone_that_never_settles_took_longer_than_any_limit_and_a_failed_trial_does_not_count():
    lines = ["trial,settled,reason,settle_time_s", "0,true,,2", "1,false,still moving,", "2,false,failed: x,"]
    summary = Summary(
        make_plan({"repeat": 3, "success": "settle_time_s > 30", "percentile": [50, 90]}), lines
    )
    (row,) = Answer(summary).conditions
    assert (row["success_percent"], row["settle_time_s_p50"], row["settle_time_s_p90"]) == (50, 2, None)
    with pytest.raises(InputError, match="has been changed"):
        Summary(summary.plan, lines[:-1])


def test_the_table_is_read_in_a_few_bytes_a_trial():
    def peak(count):
        plan = make_plan({"gap_mm": "0..9", "repeat": count // 10, "success": "drift_mm < 5"})
        lines = (f"{t},true,{t % 7}" if t >= 0 else "trial,settled,drift_mm" for t in range(-1, count))
        tracemalloc.start()
        assert Answer(Summary(plan, lines)).findings
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(22_000) - peak(2000) < 20 * 20_000


def test_a_finished_folder_answers_another_question_from_its_table(goishi, monkeypatch):
    Path("a.toml").write_text(
        'version = 2\ntitle = "<b>Up?"\nsuccess = "peak_tilt_deg > 80"\n'
        'solver = "exact"\nspin = [0, 250]\nrepeat = 5'
    )
    first = goishi("sweep", "a.toml", "--jobs", 1, "-o", "out")
    assert "Success first reaches 50% at spin 125 rad/s (0 to 250)." in first.out
    assert lxml.html.parse("out/report.html").xpath("//h1/text()") == ["<b>Up?"]
    monkeypatch.setattr("goishi.lab.sweep.running.run_trials", None)
    again = goishi("sweep", "a.toml", "--success", "drift_mm < 3", "--plot", "a.svg", "--json", "-o", "out")
    assert "first falls below 50%" in json.loads(again.out)["findings"][0]
    assert "drift_mm &lt; 3" in Path("a.svg").read_text("utf-8")
    assert "Up?" not in Path("out/report.html").read_text("utf-8")


def test_the_library_answers_as_pandas_would():
    trials = sweep(gap_mm=[12, 0], material=["slate", "glass"], repeat=6, **QUICK)
    asked = trials.ask(success="drift_mm <= 4", percentile=50)
    ours = pandas.DataFrame(asked.answer.conditions).set_index(["material", "gap_mm"])
    drifts = pandas.DataFrame(trials).groupby("condition")["drift_mm"]
    order = [("slate", 12), ("slate", 0), ("glass", 12), ("glass", 0)]
    assert ours.loc[order, "drift_mm_mean"].tolist() == pytest.approx(drifts.mean().tolist())
    assert ours.loc[order, "success_percent"].tolist() == pytest.approx(
        drifts.agg(lambda d: 100 * (d <= 4).mean()).tolist()
    )
    assert "<svg" in asked._repr_html_()


def test_a_surfaces_file_is_found_beside_its_experiment(tmp_path):
    (tmp_path / "felt.toml").write_text('version = 1\nname = "felt"\nfriction = 0.7')
    (path := tmp_path / "a.toml").write_text('version = 2\nsurface = "felt.toml"')
    assert read_experiment(path, {}).drop(0).kind.material.friction == 0.7
