"""A toss, the face on which a stone rests, and a sweep's questions about it."""

import json
import math

import numpy as np
import pandas
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation

from goishi import Drop, InputError, drop, sweep

QUICK = {"shape": "chinese", "surface": "cloth", "jobs": 1}


def test_a_toss_is_uniform_over_orientations_and_spins():
    drops = [Drop(toss=True, seed=seed) for seed in range(600)]
    turns = Rotation.from_quat([each.stones[0].pose.quaternion for each in drops])
    spins = np.array([each.motion.angular_velocity_rad_s for each in drops])
    speeds = np.linalg.norm(spins, axis=1)
    # Each component of a uniformly random direction is uniform, as Archimedes found.
    for component in (*turns.as_matrix().reshape(-1, 9).T, *(spins.T / speeds)):
        assert stats.kstest(component, stats.uniform(-1, 2).cdf).pvalue > 0.001
    assert stats.kstest(turns.magnitude(), lambda angle: (angle - np.sin(angle)) / math.pi).pvalue > 0.001
    assert stats.kstest(speeds, stats.uniform(0, 30).cdf).pvalue > 0.001
    assert speeds.max() <= 30


def test_the_command_tosses_from_its_gap_as_the_library_does(goishi):
    printed = json.loads(
        goishi(*["drop", "--toss", "--seed", "4", "--gap", "30", "--surface", "cloth", "--json"]).out
    )
    trial = drop(toss=True, seed=4, gap_mm=30, surface="cloth")
    assert printed == json.loads(json.dumps(trial.describe()))
    assert trial.trace.gap_mm[0] == pytest.approx(30)
    assert printed["face"] == ("up" if trial.trace.axis[-1, 2] > 0 else "down")
    assert drop(toss=True, seed=5, gap_mm=30, duration_s=0.01).tilt_deg != trial.tilt_deg


@pytest.mark.parametrize(
    ("keywords", "face"),
    [
        ({"shape": "chinese", "tilt_deg": 5}, "up"),
        ({"shape": "chinese", "tilt_deg": 175}, "down"),
        ({"tilt_deg": 175}, "down"),
        ({"tilt_deg": 90}, "rim"),
        ({"tilt_deg": 0, "neighbours": 1, "clearance_mm": -5}, "up"),
        ({"duration_s": 0.05}, None),
    ],
)
def test_the_face_is_the_way_that_the_stone_rests(keywords, face):
    assert drop(solver="exact", **keywords).face == face


@pytest.mark.parametrize(
    ("call", "keywords", "complaint"),
    [
        (drop, {"toss": True, "tilt_deg": 5}, "`toss` draws `tilt_deg`"),
        (drop, {"seed": 1}, "`seed` does not apply"),
        (sweep, {"toss": True, "spin_rad_s": [0, 5]}, "`toss` draws `spin_rad_s`"),
        (sweep, {"success": "face == 'side'"}, "one of up, down, rim"),
        (sweep, {"success": "face > up"}, "one of up, down, rim"),
        (sweep, {"success": "abs(face) == 1"}, "one of up, down, rim"),
        (sweep, {"count": 2, "success": "face == up"}, "cannot name 'face'"),
    ],
)
def test_what_cannot_be_asked_is_refused(call, keywords, complaint):
    with pytest.raises(InputError, match=complaint):
        call(**keywords)


@pytest.fixture(scope="module")
def tosses():
    return sweep(toss=True, gap_mm=[5, 40], repeat=8, seed=3, **QUICK)


def test_each_repeat_draws_its_own_toss_which_a_drop_repeats(tosses):
    assert len(set(tosses["tilt_deg"])) == 8
    assert set(tosses["face"]) == {"up", "down"}
    assert not set(tosses["seed"]) & set(sweep(toss=True, repeat=8, seed=4, duration_s=0.01, **QUICK)["seed"])
    row = tosses[11]
    again = drop(toss=True, seed=row["seed"], gap_mm=row["gap_mm"], shape="chinese", surface="cloth")
    assert again.face == row["face"]
    assert again.drift_mm == pytest.approx(row["drift_mm"])


@pytest.mark.parametrize(
    "success", ["face == 'up'", "FACE == Up", '"up" == face', "face != down and settled"]
)
def test_success_asks_about_the_face(tosses, success):
    table = pandas.DataFrame(tosses)
    shares = (table["face"] == "up").groupby(table["asked_gap_mm"]).mean()
    rates = {
        row["gap_mm"]: row["success_percent"] / 100 for row in tosses.ask(success=success).answer.conditions
    }
    assert rates == pytest.approx(shares.to_dict())


def test_pandas_groups_a_table_by_the_conditions_that_were_asked_for(tmp_path):
    keywords = {"tilt_deg": [2, 6], "gap_mm": [0, 1.5], "solver": "auto,pybullet", "duration_s": 0.01}
    sweep(**keywords, repeat=3, jobs=1, folder=tmp_path)
    table = pandas.read_csv(tmp_path / "trials.csv")
    groups = table.groupby(["asked_tilt_deg", "asked_gap_mm", "asked_solver"])
    assert groups.size().tolist() == [3] * 8
    assert groups["condition"].nunique().tolist() == [1] * 8
    assert groups["tilt_deg"].nunique().tolist() == [3] * 8
    assert set(table["asked_gap_mm"]) == {0, 1.5}
