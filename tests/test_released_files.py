"""What users stored with earlier releases opens whole."""

import json
import shutil
from pathlib import Path

import pytest

from goishi import Table
from goishi.lab.sweep.rows import read_rows

RELEASED = Path(__file__).with_name("released")
HALF_FINISHED = "sweep --size 28,38 --tilt 6 --gap 0,2 --spin 0,60 --jobs 1 -o half-finished"


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


# A game on a grid stores its poses. One of Voronoi Go stores its throws, which are simulated again.
@pytest.mark.parametrize(("name", "within"), [("game.sgf", 0), ("voronoi.json", 0.01)])
def test_a_game_opens_with_its_own_stones_and_poses(name, within):
    table = Table.from_record(name)
    table.jump(table.turns)
    poses = json.loads(Path("poses.json").read_text())[name]
    assert table.stones.keys() == poses.keys()
    for point, stone in table.stones.items():
        assert stone.kind.shape.bevel_mm == 1.5
        assert [*stone.pose.position_mm, *stone.pose.quaternion] == pytest.approx(
            poses[point], abs=within, rel=0
        )


def test_an_option_changes_only_what_it_names_of_a_saved_games_stones(goishi):
    def stone(*options):
        first = json.loads(goishi("settle", "game.sgf", "--move", 1, "--json", *options).out)["stones"][0]
        return first["material"], first["height_mm"], first["bevel_mm"]

    assert stone() == ("slate", 9.8, 1.5)
    assert stone("--material", "glass") == ("glass", 9.8, 1.5)
    assert stone("--size", 40) == ("slate", 11.9, 5.7)


def test_a_material_keeps_its_figures(goishi):
    result = json.loads(goishi("drop", "--material", "material.toml", "--json").out)
    assert [result[key] for key in ("material", "friction", "rolling_mm")] == ["my slate", 0.5, 0.041]


def test_an_experiment_gives_its_old_results_with_the_upgrade_step(goishi):
    assert goishi("sweep", "experiment.toml", "--bevel", 1.5, "--jobs", 1, "-o", "again").status == 0
    for old, new in zip(*(read_rows(Path(f, "trials.csv")) for f in ("finished", "again")), strict=True):
        assert [new[key] for key in ("tilt_deg", "spin_rad_s")] == [old["tilt_deg"], old["spin_rad_s"]]
        assert float(new["drift_mm"]) == pytest.approx(float(old["drift_mm"]), abs=0.01)


@pytest.mark.parametrize("more", [(), ("--bevel", 1.5, "--solver", "pybullet")])
def test_a_finished_sweep_is_reported_and_left_as_it_was(goishi, more):
    from pyarrow import parquet

    assert goishi("sweep", "experiment.toml", *more, "--parquet", "-o", "finished").status == 0
    for name in ("finished/trials.csv", "finished/experiment.json"):
        assert Path(name).read_bytes() == (RELEASED / name).read_bytes()
    assert "The first 8 are of format 1" in Path("finished/report.html").read_text("utf-8")
    assert parquet.read_table("finished/trials.parquet")["bevel_mm"].to_pylist() == [1.5] * 8


def test_a_half_finished_sweep_carries_on_with_its_bevel_and_solver_and_marks_its_rows(goishi):
    old = list(read_rows(Path("half-finished/trials.csv.partial")))
    assert goishi(*HALF_FINISHED.split()).status == 0
    rows = list(read_rows(Path("half-finished/trials.csv")))
    assert all(before.items() <= after.items() for before, after in zip(old, rows, strict=False))
    assert {(row["bevel_mm"], row["solver"]) for row in rows} == {("1.5", "pybullet")}
    assert [(row["format"], bool(row["stop_time_s"])) for row in rows] == [("1", False)] * 5 + [
        ("2", True)
    ] * 3
    record = json.loads(Path("half-finished/experiment.json").read_text())
    assert record["format"] == 3
    assert record["defaults"]["bevel"] == 1.5
    assert record["earlier_runs"][0]["until_trial"] == 5
    assert "The first 5 are of format 1" in Path("half-finished/report.html").read_text("utf-8")
    assert goishi(*HALF_FINISHED.split()).status == 0


@pytest.mark.parametrize("other", ["--solver auto", "--bevel 3"])
def test_an_old_sweep_is_not_carried_on_under_other_inputs(goishi, other):
    run = goishi(*HALF_FINISHED.split(), *other.split())
    assert (run.status, "a different experiment" in run.err) == (2, True)
    for path in Path("half-finished").glob("[a-z]*"):
        assert path.read_bytes() == (RELEASED / path).read_bytes()


def test_a_sweep_that_two_releases_worked_on_carries_on(goishi):
    old = list(read_rows(Path("carried-on/trials.csv.partial")))
    assert goishi(*HALF_FINISHED.replace("half-finished", "carried-on").split()).status == 0
    rows = list(read_rows(Path("carried-on/trials.csv")))
    assert all(before.items() <= after.items() for before, after in zip(old, rows, strict=False))
    assert [row["bevel_mm"] for row in rows] == ["1.5"] * 8


def test_a_paired_sweep_carries_on_with_the_releases_that_it_began_with(goishi):
    command = "sweep --size 28,38 --tilt 6 --gap 2 --repeat 4 --seed 5 --solver exact --jobs 1 -o paired"
    assert "a different experiment" in goishi(*command.split(), "--releases", "fresh").err
    assert goishi(*command.split()).status == 0
    rows = list(read_rows(Path("paired/trials.csv")))
    for column in ("tilt_deg", "direction_deg", "gap_mm", "spin_rad_s"):
        stored = [row[column] for row in rows[:4]]
        assert len(set(stored)) == 4
        assert [row[column] for row in rows[4:]] == stored


def test_a_new_sweep_records_every_input(goishi):
    assert goishi("sweep", "--tilt", 3, "-o", "new").status == 0
    record, (row,) = json.loads(Path("new/experiment.json").read_text()), read_rows(Path("new/trials.csv"))
    assert {"solver": "auto", "size": 33, "bevel": None, "gap": 0}.items() <= record["defaults"].items()
    assert record["constants"]["usual_materials"]["white"]["rolling_mm"] == 0.029
    assert [row[key] for key in ("solver", "size", "bevel_mm", "format")] == ["pybullet", "33", "3.5", "2"]
