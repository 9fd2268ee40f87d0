"""What users stored with earlier releases opens whole."""

import html
import json
import shutil
from pathlib import Path

import pytest

from goishi import MATERIALS, Table, sweep
from goishi.equipment.contact import contact_law
from goishi.lab.sweep.rows import read_rows

RELEASED = Path(__file__).with_name("released")
HALF_FINISHED = "sweep --size 28,38 --tilt 6 --gap 0,2 --spin 0,60 --jobs 1 -o half-finished"

CROWDED = (
    "sweep --material smooth.toml,glass --surface kaya,glass,cloth --neighbours 3 --clearance 0.1 --tilt 6 "
    "--gap 2 --duration 0.3 --solver exact --jobs 1 -o crowded"
)
POURED = "sweep --count 4 --into bowl --color black,white --friction 0.1,0.5 --jobs 1 -o poured"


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


@pytest.mark.parametrize("name", ["game.sgf", "voronoi.json"])
def test_a_game_goes_on_with_the_figures_of_contact_that_it_was_saved_under(name):
    again = Path("again").with_suffix(Path(name).suffix)
    Table.from_record(name).save(again)
    for path in (name, again):
        equipment = Table.from_record(path).equipment
        assert equipment.black.material.restitution == 0.45
        assert equipment.white.material.restitution == 0.5
        law = contact_law(equipment.black.material, equipment.white.material)
        assert law[:3] == pytest.approx((0.25, 0.6, 0))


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
    assert result["restitution"] == 0.45
    assert result["stone_restitution"] == MATERIALS["slate"].stone_restitution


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
    assert {row["restitution"] for row in rows} == {"0.5"}
    assert [row["format"] for row in rows] == ["1"] * 5 + ["2"] * 3
    assert [row["stop_time_s"] for row in rows[:5]] == [""] * 5
    assert "" not in [row["stop_time_s"] for row in rows[5:]]
    record = json.loads(Path("half-finished/experiment.json").read_text())
    assert record["format"] == 4
    assert record["defaults"]["bevel"] == 1.5
    assert record["earlier_runs"][0]["until_trial"] == 5
    assert "The first 5 are of format 1" in Path("half-finished/report.html").read_text("utf-8")
    assert goishi(*HALF_FINISHED.split()).status == 0


@pytest.mark.parametrize("other", ["--solver auto", "--bevel 3"])
def test_an_old_sweep_is_not_carried_on_under_other_inputs(goishi, other):
    run = goishi(*HALF_FINISHED.split(), *other.split())
    assert run.status == 2
    assert "a different experiment" in run.err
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


def cut_short(folder, kept):
    """Leave a finished sweep as if it had been stopped after so many trials, and return all that it had."""
    table = Path(folder, "trials.csv")
    rows = list(read_rows(table))
    table.with_suffix(".csv.partial").write_bytes(b"".join(table.read_bytes().splitlines(True)[: 1 + kept]))
    table.unlink()
    return rows


@pytest.mark.parametrize("command", [CROWDED, POURED], ids=["drops", "pours"])
def test_an_unfinished_sweep_ends_with_the_figures_of_contact_that_it_began_with(goishi, command):
    folder = command.split()[-1]
    for kept in (1, 2):  # the second time, this release has rewritten the record
        old = cut_short(folder, kept)
        assert goishi(*command.split()).status == 0
        rows = list(read_rows(Path(folder, "trials.csv")))
        assert len(rows) == len(old)
        assert old[0].items() <= rows[0].items()
        for before, after in zip(old[1:], rows[1:], strict=True):
            for name in ("material", "friction", "restitution", "rolling_mm", "spinning_mm"):
                assert after[name] == before[name]
            assert float(after["stone_friction"]) == min(float(before["friction"]), 0.25)
            assert after["stone_restitution"] == "0.6"
            assert after["stone_tangential_restitution"] == "0"
            assert after["tangential_restitution"] == "0"
    assert "that release's figures of contact" in html.unescape(
        Path(folder, "report.html").read_text("utf-8")
    )


def test_an_earlier_sweeps_pours_meet_the_bowl_of_that_release():
    plan = sweep(count=4, into="bowl", color="black,white", friction="0.1,0.5", folder="poured").plan
    pour = plan.pour(0)
    (bowl,) = (solid for solid in pour.scene.solids if solid.name == "black bowl")
    assert contact_law(pour.kind.material, bowl.surface).restitution == pytest.approx(0.7 * 0.45)


@pytest.mark.parametrize("command", [CROWDED, POURED], ids=["drops", "pours"])
def test_a_finished_sweep_of_the_last_release_is_left_as_it_was(goishi, command):
    assert goishi(*command.split(), "--parquet").status == 0
    for name in ("trials.csv", "experiment.json"):
        path = Path(command.split()[-1], name)
        assert path.read_bytes() == (RELEASED / path).read_bytes()


@pytest.mark.parametrize("line", ["restitution = 0.6", "stone_restitution = 0.9"])
def test_an_earlier_sweep_is_not_carried_on_with_another_material(goishi, line):
    cut_short("crowded", 1)
    Path("smooth.toml").write_text(f"{Path('smooth.toml').read_text()}{line}\n")
    assert "a different experiment" in goishi(*CROWDED.split()).err


def test_an_earlier_sweep_is_not_carried_on_with_other_figures_between_stones(goishi):
    cut_short("poured", 1)
    assert "a different experiment" in goishi(*POURED.split(), "--stone-friction", 0.1).err


def test_a_new_sweep_records_every_input(goishi):
    assert goishi("sweep", "--tilt", 3, "-o", "new").status == 0
    record, (row,) = json.loads(Path("new/experiment.json").read_text()), read_rows(Path("new/trials.csv"))
    assert {"solver": "auto", "size": 33, "bevel": None, "gap": 0}.items() <= record["defaults"].items()
    assert record["constants"]["usual_materials"]["white"]["rolling_mm"] == 0.029
    assert record["constants"]["usual_materials"]["white"]["stone_restitution"] == 0.85
    assert row["restitution"] == "0.7"
    assert row["stone_restitution"] == "0.85"
    assert [row[key] for key in ("solver", "size", "bevel_mm", "format")] == ["pybullet", "33", "3.5", "2"]


def test_an_earlier_sweeps_rows_gain_the_conditions_that_were_asked_for():
    finished = sweep("experiment.toml", folder="finished")
    assert None not in finished["asked_tilt_deg"]
    assert len(set(finished["asked_tilt_deg"])) < len(set(finished["tilt_deg"]))

    keywords = {"size": [28, 38], "tilt_deg": 6, "gap_mm": 2, "repeat": 4, "seed": 5, "solver": "exact"}
    carried_on = sweep(**keywords, success="face == up", jobs=1, folder="paired")
    assert [row["asked_gap_mm"] for row in read_rows(Path("paired/trials.csv"))] == ["2"] * 8
    # Its first five rows have no face, which makes them no failures.
    assert [row["success_percent"] for row in carried_on.answer.conditions] == [None, 100]


def test_an_earlier_sweeps_pours_are_not_judged_on_what_they_never_measured():
    cut_short("poured", 1)
    keywords = {"count": 4, "into": "bowl", "color": "black,white", "friction": "0.1,0.5", "jobs": 1}
    answer = sweep(**keywords, success="not order > 0.5", folder="poured").answer
    assert [row["success_percent"] for row in answer.conditions] == [None, 100, 100, 100]


@pytest.mark.parametrize(
    "command",
    [
        "sweep --tilt 4,8 --repeat 2 --duration 0.05 --jobs 1 -o dropped-4",
        "sweep --count 1,2 --into box --solver pybullet --patience 1 --jobs 1 -o poured-4",
    ],
    ids=["drops", "pours"],
)
def test_a_sweep_from_before_tosses_and_taps_is_reported_and_carries_on(goishi, command):
    folder = command.split()[-1]
    assert goishi(*command.split()).status == 0
    assert Path(folder, "trials.csv").read_bytes() == (RELEASED / folder / "trials.csv").read_bytes()

    old = cut_short(folder, 1)
    assert goishi(*command.split()).status == 0
    rows = list(read_rows(Path(folder, "trials.csv")))
    assert old[0].items() < rows[0].items()
    assert len(rows) == len(old)
    assert not list(Path(folder).glob("trials-edited*"))
