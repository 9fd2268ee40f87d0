"""Every measurement here is simulated, by pybullet, with noise added. The fit uses the other solver."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from goishi import Drop, InputError, Release, run_drop, sized_stone
from goishi.lab.measurement import read_measurement


def filmed(rolling_mm, fps, signed, noise_deg=0.2, size=33):
    """Held for a while, let go at 12°, and filmed until after it stops."""
    kind = sized_stone(size)
    trace = run_drop(
        Drop(replace(kind, material=replace(kind.material, rolling_mm=rolling_mm)), Release(12), 4)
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
    run = goishi("fit", "stone.csv", "-o", "mine.toml", "--plot", "fit.svg", "--json")
    figures = json.loads(run.out)
    assert figures["rolling_mm"] == pytest.approx(rolling_mm, rel=0.04)
    assert figures["measured_hz"] == pytest.approx(figures["predicted_hz"], rel=0.005)
    assert figures["residual_deg"] == pytest.approx(0.2, rel=0.25)
    assert "predicted" in Path("fit.svg").read_text()
    used = json.loads(goishi("drop", "--material", "mine.toml", "--json").out)
    assert (used["material"], used["rolling_mm"], run.err) == ("mine", figures["rolling_mm"], "")


def test_the_wrong_size_shows_as_a_difference_of_frequency(goishi):
    save(*filmed(0.03, 240, True, size=36))
    run = goishi("fit", "stone.csv", "--size", 33, "--json")
    assert json.loads(run.out)["measured_hz"] < 0.93 * json.loads(run.out)["predicted_hz"]
    assert "check them" in run.err


def test_noise_alone_is_refused(goishi):
    save(np.arange(500) / 240, np.random.default_rng(0).normal(0, 3, 500))
    run = goishi("fit", "stone.csv", "-o", "mine.toml")
    assert (run.status, "no decaying wobble" in run.err, Path("mine.toml").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("head", "row", "encoding"),
    [
        ("", "{t:.3f} {a:.2f}\n", "ascii"),
        ("mass A\nt\tx\tθ\n", "{t:.3E}\t1.5\t{a:.2f}\n\n", "utf-16"),
        ("My stone;;\r\nWinkel (°);Zeit (s);\r\n", "{a:.2f};{t:.3f};\r\n", "cp1252"),
        ('"Frame","Time (ms)","Angle"\n', '"7","{ms:.0f}","{a:.2f}"\n', "utf-8-sig"),
        ("time,tilt\ns,rad\n", "{t:.3f},{rad:.8f}\n0.0001,\n", "utf-8"),
        ("t,tilt\n", "{t:.3f}\N{FULLWIDTH COMMA}{a:.2f}\n", "utf-8"),
    ],
)
def test_files_as_trackers_and_spreadsheets_save_them(tmp_path, head, row, encoding):
    times, tilts = np.arange(40) / 100, np.arange(40) / 4 - 3
    text = "".join(
        row.format(t=t, a=a, ms=1000 * t, rad=np.radians(a)) for t, a in zip(times, tilts, strict=True)
    )
    (path := tmp_path / "m.csv").write_bytes(
        (head + (text.replace(".", ",") if ";" in row else text)).encode(encoding)
    )
    assert np.array(read_measurement(path)) == pytest.approx(np.array([times, tilts]), abs=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3\n" * 40, "give --time-column"),
        ("1,2\n" * 40 + "3,oops\n", "line 41"),
        ("1,2\n" * 5, "fewer than 30"),
        ("1,2\n" * 40, "too few different times"),
    ],
    ids=["columns", "cell", "short", "times"],
)
def test_an_ambiguous_file_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "m.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_measurement(path)
