"""The library's drop, sweep and fit, and the one specification behind them."""

import inspect
import json
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import lxml.html
import numpy as np
import pandas
import pytest

from goishi import MATERIALS, InputError
from goishi.cli.main import goishi as commands
from goishi.lab.spec import PARAMETERS
from goishi.lab.sweep.experiment import read_experiment
from goishi.lab.sweep.plan import make_plan
from goishi.library.experiments import drop, fit, sweep
from goishi.serve.requests import COMMANDS

QUICK = {"solver": "exact", "jobs": 1}


def test_a_trial_has_every_field_of_the_commands_json(goishi):
    printed = json.loads(goishi("drop", "--size", 30, "--color", "black", "--neighbours", 1, "--json").out)
    trial = pickle.loads(pickle.dumps(drop(size=np.int64(30), color="Black", neighbours=1)))
    assert json.loads(json.dumps({name: getattr(trial, name) for name in printed})) == printed
    assert printed.keys() <= set(dir(trial))
    assert f"{printed['wobble_hz']:.1f} Hz" in repr(trial)
    assert not hasattr(trial, "wobble")


def test_every_interface_offers_every_parameter():
    for name, function in (("drop", drop), ("sweep", sweep)):
        assert PARAMETERS.keys() <= {option.name for option in commands.commands[name].params}
        assert PARAMETERS.keys() <= inspect.signature(function).parameters.keys()
        assert all(f"\n  {keyword}: " in function.__doc__ for keyword in PARAMETERS)
    assert PARAMETERS.keys() <= set(COMMANDS["drop"].__struct_fields__)


@pytest.mark.parametrize(
    ("call", "keywords", "cause"),
    [
        (drop, {"tilt": 5}, "did you mean `tilt_deg`"),
        (drop, {"colour": "black"}, "did you mean `color`"),
        (sweep, {"repeats": 3}, "did you mean `repeat`"),
        (drop, {"gap_mm": -1}, "`gap_mm` must be 0 to 2000 mm"),
        (drop, {"lossless": True}, "needs `gap_mm` 0 and a `duration_s`"),
        (drop, {"tilt_deg": [1, 2]}, "`tilt_deg` must be a finite number"),
        (drop, {"friction": np.nan}, "`friction`: nan is not finite"),
        (drop, {"neighbours": 1.5}, "`neighbours` must be a whole number"),
        (drop, {"bevel_mm": 20}, "less than the height"),
        (sweep, {"tilt_deg": []}, "`tilt_deg`: give 1 to"),
        (sweep, {"tilt_deg": range(10**12)}, "`tilt_deg`: give 1 to"),
        (sweep, {"parquet": True}, "need a `folder`"),
    ],
)
def test_the_library_speaks_of_its_keywords(call, keywords, cause):
    with pytest.raises(InputError, match=cause):
        call(**keywords)


def test_a_command_speaks_of_its_options_and_a_file_of_its_keys(goishi):
    assert goishi("drop", "--gap", -1).err == "goishi: --gap must be 0 to 2000 mm, not -1\n"
    Path("a.toml").write_text("version = 1\ngap = [1, -1]")
    assert goishi("sweep", "a.toml", "-o", "out").err == "goishi: a.toml: gap must be 0 to 2000 mm, not -1\n"
    assert goishi("sweep", "a.toml", "--gap", -2, "-o", "out").err.startswith("goishi: --gap must be")


def test_text_sequences_and_a_file_give_one_plan(tmp_path):
    typed = {"size": "22..28", "tilt_deg": "4..8:2", "material": "slate, glass", "velocity_mm_s": "0,9,0"}
    built = {
        "size": np.array([22, 25, 28]),
        "tilt_deg": range(4, 9, 2),
        "material": ["Slate", MATERIALS["glass"]],
        "velocity_mm_s": np.array([0, 9, 0]),
    }
    (path := tmp_path / "a.toml").write_text(
        'version = 2\nsize = [22, "25..28"]\ntilt_deg = [4, 6.0, 8]\nmaterial = ["slate", "glass"]\n'
        "velocity = [0, 9, 0]"
    )
    assert make_plan(typed) == make_plan(built) == read_experiment(path, {})
    assert len(make_plan(typed)) == 18


def test_a_sweep_is_the_same_table_with_a_folder_or_without(tmp_path):
    keywords = {"size": [22, 40], "bevel_mm": [1, 7], "tilt_deg": 3, **QUICK}
    alone, stored = sweep(**keywords), sweep(**keywords, folder=tmp_path)
    assert list(alone) == list(stored)
    frame, read = pandas.DataFrame(alone), pandas.read_csv(stored.files["trials_file"])
    assert list(frame.columns) == list(read.columns)
    pandas.testing.assert_frame_equal(
        *(t.dropna(axis=1, how="all") for t in (frame, read)), check_dtype=False
    )
    assert alone["settled"] == [True, False, True, True]
    assert repr(alone) == "<Sweep of 4 trials over size, bevel_mm: 3 settled, 1 failed>"


def test_a_sweep_shows_a_name_as_text():
    name = "=<b>$x$</b>"
    result = sweep(material=["slate", replace(MATERIALS["glass"], name=name)], tilt_deg=2, **QUICK)
    assert result["material"] == ["slate", name]
    assert name in lxml.html.fromstring(result._repr_html_()).xpath("//td/text()")


def test_a_script_with_no_guard_runs_once_on_two_jobs(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from goishi.library.experiments import sweep\n"
        "print('started')\n"
        "print(len(sweep(tilt_deg=range(1, 11), duration_s=0.01, jobs=2)))\n"
    )
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, cwd=tmp_path)
    assert (run.stdout, run.stderr) == ("started\n10\n", "")


def test_a_fit_gives_a_material_that_a_drop_takes(tmp_path):
    track = Path(__file__).with_name("tracks") / "fit_frames.csv"
    with pytest.raises(InputError, match="give `fps`"):
        fit(track, bevel_mm=1.5)
    fitted = fit(track, size=34, bevel_mm=1.5, fps=120, material_file=tmp_path / "mine.toml")
    assert f"{fitted.rolling_mm:g} ±" in repr(fitted)
    for material in (fitted.material, tmp_path / "mine.toml"):
        assert drop(material=material, duration_s=0.01).rolling_mm == pytest.approx(0.035, rel=0.012)
