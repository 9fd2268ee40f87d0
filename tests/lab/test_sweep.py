import csv
import json
import shutil
import subprocess
import sys
from importlib import metadata
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from scipy import stats

from goishi import InputError, sweep
from goishi.lab.sweep.experiment import read_experiment
from goishi.lab.sweep.plan import make_plan
from goishi.lab.sweep.rows import read_rows
from tests.support.desktop import wait_until

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.toml"))
OPTIONS = "--size", "25,40", "--tilt", "4..8:2", "--gap", "0,1", "--repeat", "8", "--seed", "3"


def rows(folder):
    return list(read_rows(Path(folder) / "trials.csv"))


def lines_so_far(folder):
    partial = Path(folder) / "trials.csv.partial"
    return partial.read_bytes().count(b"\n") if partial.exists() else 0


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    subprocess.run(
        [sys.executable, "-m", "goishi", "sweep", *OPTIONS, "--jobs", "1", "-o", folder], check=True
    )
    return folder


def test_a_grid_has_a_row_for_each_trial_that_drop_repeats(goishi, reference):
    table = rows(reference)
    assert [int(row["trial"]) for row in table] == list(range(96))
    assert [row["size"] for row in table] == ["25"] * 48 + ["40"] * 48
    assert 0.5 < np.std([float(row["tilt_deg"]) for row in table[:16]]) < 1.6
    row = table[61]
    options = [
        part
        for name, unit in (("tilt", "deg"), ("direction", "deg"), ("gap", "mm"), ("spin", "rad_s"))
        for part in (f"--{name}", row[f"{name}_{unit}"])
    ]
    alone = json.loads(goishi("drop", "--size", 40, *options, "--json").out)
    assert (alone["settle_time_s"], alone["drift_mm"]) == pytest.approx(
        (float(row["settle_time_s"]), float(row["drift_mm"]))
    )


def test_two_jobs_that_are_killed_and_carried_on_give_the_same_bytes(goishi, reference):
    with subprocess.Popen(
        [sys.executable, "-m", "goishi", "sweep", *OPTIONS, "--jobs", "2", "-o", "out"]
    ) as process:
        wait_until(lambda: lines_so_far("out") > 10, "some trials")
        assert "another sweep is running" in goishi("sweep", *OPTIONS, "-o", "out").err
        process.kill()
    with Path("out/trials.csv.partial").open("ab") as partial:
        partial.write(b"99,12,pybul")  # as if it had died in the middle of a line
    assert not Path("out/trials.csv").exists()
    assert goishi("sweep", *OPTIONS, "--jobs", 2, "-o", "out").status == 0
    assert Path("out/trials.csv").read_bytes() == (reference / "trials.csv").read_bytes()


@pytest.mark.parametrize(
    ("name", "limit"), [("gap_mm", 2000), ("spin_rad_s", 500), ("spin_rad_s", -500), ("direction_deg", 3600)]
)
def test_the_hands_scatter_passes_a_limit_as_often_as_not_and_every_trial_runs(name, limit):
    trials = sweep(**{name: limit}, repeat=200, duration_s=0.01, solver="exact", jobs=1)
    assert trials.outcomes["failed"] == 0
    beyond = sum(abs(value) > abs(limit) for value in trials[name])
    assert stats.binomtest(beyond, 200).pvalue > 0.01
    with pytest.raises(InputError, match="must be"):
        make_plan({name: 1.001 * limit, "repeat": 200})


def test_the_last_repeat_of_a_pour_with_the_greatest_seed_is_within_the_limits():
    plan = make_plan({"count": 2, "seed": 10**18, "repeat": 10**6})
    _, inputs = islice(plan.cells(10**6 - 1), 2)
    assert inputs["seed"] == 10**18 + 10**6 - 1


@pytest.mark.parametrize("options", ["--tilt 4,8 --solver exact", "--count 2"])
def test_a_sweep_on_the_exact_solver_needs_no_pybullet(goishi, without_pybullet, options):
    assert goishi("sweep", *options.split(), "--jobs", 1, "-o", "out").status == 0
    assert {row["settled"] for row in rows("out")} == {"true"}
    assert "pybullet" not in json.loads(Path("out/experiment.json").read_text())["versions"]
    assert "Is it mechanics?" not in Path("out/report.html").read_text("utf-8")


def test_a_sweep_that_may_need_a_missing_pybullet_does_not_start(goishi, without_pybullet):
    run = goishi("sweep", "--tilt", "80,4", "--jobs", 1, "-o", "out")
    assert "this needs pybullet" in run.err
    assert not Path("out/experiment.json").exists()


@pytest.fixture
def without_pybullet(monkeypatch):
    def version(name):
        return metadata.version("no such package" if name == "pybullet" else name)

    monkeypatch.setitem(sys.modules, "pybullet", None)
    monkeypatch.setattr("goishi.lab.sweep.versions.version", version)


def test_a_folder_that_holds_something_else_is_refused_and_left_alone(goishi, reference):
    shutil.copytree(reference, "old")
    Path("mine").mkdir()
    Path("mine/trials.csv").write_text("my own")
    for folder, cause in (("old", "a different experiment"), ("mine", "not from a sweep")):
        before = Path(folder, "trials.csv").read_bytes()
        run = goishi("sweep", *OPTIONS, "--seed", 4, "-o", folder)
        assert run.status == 2
        assert cause in run.err
        assert Path(folder, "trials.csv").read_bytes() == before


def test_a_finished_folder_gives_its_report_and_parquet_again_without_a_trial(goishi, reference, monkeypatch):
    from pyarrow import parquet

    shutil.copytree(reference, "out")
    Path("out/report.html").unlink()
    monkeypatch.setattr("goishi.lab.sweep.running.run_trials", None)
    assert goishi("sweep", *OPTIONS, "--parquet", "-o", "out").status == 0
    assert Path("out/report.html").read_text("utf-8") == (reference / "report.html").read_text("utf-8")
    table = parquet.read_table("out/trials.parquet")
    assert table["drift_mm"].to_pylist() == [float(row["drift_mm"]) for row in rows("out")]


def test_failed_and_restless_trials_are_rows_and_a_name_stays_text(goishi):
    name = "=cmd|<script>$x^$"
    Path("odd.toml").write_text(f'version = 1\nname = "{name}"\nrolling_mm = 0')
    run = goishi(
        "sweep",
        "--material",
        "slate,odd.toml",
        "--size",
        "22,40",
        "--bevel",
        "1,7",
        "--solver",
        "exact",
        "--jobs",
        1,
        "--json",
        "-o",
        "out",
    )
    assert [json.loads(run.out)[key] for key in ("trials", "settled", "failed")] == [8, 3, 2]
    table = rows("out")
    assert [row["reason"][:14] for row in table] == [
        "",
        "failed: the be",
        "",
        "",
        "still moving a",
        "failed: the be",
        "still moving a",
        "still moving a",
    ]
    assert table[5]["material"] == f"'{name}"
    page = Path("out/report.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;$x^$" in page


def test_the_report_needs_nothing_else_and_labels_its_plots(reference):
    page = (reference / "report.html").read_text("utf-8")
    drawings = [
        ElementTree.fromstring(f"<svg{part.split('</svg>')[0]}</svg>") for part in page.split("<svg")[1:]
    ]
    words = {text for drawing in drawings for text in drawing.itertext()}
    assert {"Settle time (s),", "Drift (mm),", "Thickness (mm)", "Time (s)", "x (mm)"} <= words
    assert "Is it mechanics?" in page
    assert " src=" not in page
    assert page.count('href="') == page.count('href="#') + page.count('href="data:')


def test_a_random_sample_is_continuous_and_follows_its_seed():
    options = {"sample": "200", "tilt_deg": "5..6", "size": "22..28", "gap_mm": "0,3"}
    first, again, other = (
        [make_plan(options | {"seed": seed}).condition(trial) for trial in range(200)] for seed in "112"
    )
    assert first == again != other
    assert ({c["size"] for c in first}, {c["gap_mm"] for c in first}) == ({22, 25, 28}, {0, 3})
    assert stats.kstest([c["tilt_deg"] - 5 for c in first], "uniform").pvalue > 0.01


def test_a_crowd_with_room_is_untouched_and_one_without_is_shifted_or_tilted(goishi):
    goishi(
        "sweep",
        "--neighbours",
        2,
        "--clearance",
        "-1,2",
        "--tilt",
        8,
        "--direction",
        90,
        "--jobs",
        1,
        "-o",
        "out",
    )
    tight, roomy = (
        [float(row[name]) for name in ("neighbour_shift_mm", "neighbour_tilt_deg")] for row in rows("out")
    )
    assert roomy == [0, 0]
    assert tight[0] > 0.5 or tight[1] > 1


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_examples_are_sound_plans(path):
    plan = read_experiment(path, {})
    assert 50 < len(plan) < 20_000
    assert plan.drop(len(plan) - 1).stones


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--tilt 0..90:0.01 --direction 0..360:0.1", "32,412,601 trials"),
        ("--tilt 5,200", "tilt must be 0 to 180"),
        ("--bevel 20", "must be less than the height"),
        ("--repeat 0", "--repeat must be 1 to"),
        ("--width 22", "--width and --height go together"),
        ("--lossless", "needs --gap 0"),
        ("missing.toml", "cannot read"),
    ],
)
def test_a_bad_plan_is_refused_before_anything_is_written(goishi, options, cause):
    run = goishi("sweep", *options.split(), "-o", "out")
    assert run.status == 2
    assert cause in run.err
    assert list(Path().iterdir()) == []


def test_drop_draws_one_trial(goishi):
    assert goishi("drop", "--plot", "trial.png", "--trace", "t.csv").status == 0
    assert len(np.unique(np.asarray(Image.open("trial.png").convert("L")))) > 50
    assert len(list(csv.reader(Path("t.csv").read_text("utf-8").splitlines()))) > 2000
