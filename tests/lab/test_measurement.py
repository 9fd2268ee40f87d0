import numpy as np
import pytest

from goishi import InputError
from goishi.lab.fit.measurement import read_measurement


@pytest.mark.parametrize(
    ("head", "row", "encoding"),
    [
        ("", "{t:.3f} {a:.2f}\n", "ascii"),
        ("mass A\nt\tx\tθ\n", "{t:.3E}\t1.5\t{a:.2f}\n\n", "utf-16"),
        ("My stone;;\r\nWinkel (°);Zeit (s);\r\n", "{a:.2f};{t:.3f};\r\n", "cp1252"),
        ("t;angle\r\n", "{t:.3f};{a:.2f}°\r\n", "cp1252"),
        ('"Frame","Time (ms)","Angle"\n', '"7","{ms:.0f}","{a:.2f}"\n', "utf-8-sig"),
        ("time,tilt\ns,rad\n", "{t:.3f},{rad:.8f}\n0.0001,\n", "utf-8"),
        ("t,tilt\n", "{t:.3f}\N{FULLWIDTH COMMA}{a:.2f}\n", "utf-8"),
        ("# 2 stones, 3 takes\n# t (ms) theta (rad)\n", "{ms:.0f} {rad:.8f}\n", "utf-8"),
        ("t,θ(t),angle error,angle rate (deg/s)\n", "{t:.3f},{a:.2f},0.2,7\n", "utf-8"),
        ("t angle\n", "{t:.3f} {a:.2f}\n", "utf-8"),
        ("t,angle,note\n", '{t:.3f},{a:.2f},"\n', "utf-8"),
        ("Time,Angle\n", "0:0{t:.3f},{a:.2f}°\nTime,Angle\n", "utf-8"),
        ("t,angle\n", "{ms:.0f} ms,{rad:.8f} rad\n", "utf-8"),
        ("time (µs),angle (mrad)\n", "{ms:.0f}000,{rad:.8f}e3\n", "utf-8"),
        ("timestamp_ns,angle\n", "{ms:.0f}000000,{a:.2f}\n", "utf-8"),
    ],
)
def test_files_as_trackers_and_spreadsheets_save_them(tmp_path, head, row, encoding):
    times, tilts = np.arange(40) / 100, np.arange(40) / 4 - 3
    text = "".join(
        row.format(t=t, a=a, ms=1000 * t, rad=np.radians(a)) for t, a in zip(times, tilts, strict=True)
    )
    (path := tmp_path / "m.csv").write_bytes(
        (head + (text.replace(".", ",") if ";" in row or head == "t angle\n" else text)).encode(encoding)
    )
    assert np.array(read_measurement(path)) == pytest.approx(np.array([times, tilts]), abs=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3\n" * 40, "give `time_column`"),
        ("1,2\n" * 40 + "3,oops\n", "line 41"),
        ("1,2\n" * 5, "fewer than 30"),
        ("1,2\n" * 40, "too few different times"),
        ("t,angle 1,angle 2\n" + "1,2,3\n" * 40, "which of 'angle 1' and 'angle 2' is the tilt"),
        ("scorer,me,me\nbodyparts,rim,rim\ncoords,x,y\n" + "1,2,3\n" * 40, "positions and no angle"),
        ("t,x,tilt\n" + "1,2,\n" * 40, "'tilt' holds no numbers"),
        (",angle\n" + "".join(f"{row},{row}\n" for row in range(40)), "frame numbers"),
        ("t,angle\n" + "".join(f"{row // 30},{row % 30},-4,25\n" for row in range(40)), "with semicolons"),
    ],
    ids=["columns", "cell", "short", "times", "two angles", "positions", "no tilts", "index", "commas"],
)
def test_an_ambiguous_file_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "m.csv").write_text(text, "utf-8", newline="")
    with pytest.raises(InputError, match=cause):
        read_measurement(path)


def read(tmp_path, head, *columns, **options):
    np.savetxt(tmp_path / "m.csv", np.column_stack(columns), "%.6f", ",", header=head, comments="")
    return read_measurement(tmp_path / "m.csv", **options)


TIMES = np.arange(240) / 240
TILTS = 10 * np.cos(48 * TIMES)


@pytest.mark.parametrize(("turn", "lowest"), [(360, -180), (360, 0), (180, -90), (180, 0)])
def test_wrapped_angles_are_joined(tmp_path, turn, lowest):
    tilt_deg = read(tmp_path, "t,angle", TIMES, TILTS % turn + lowest).tilt_deg
    assert tilt_deg - tilt_deg[0] == pytest.approx(TILTS - 10, abs=1e-5)


@pytest.mark.parametrize(("heading", "first", "fps"), [("t (ms)", 900, None), ("frame", 1200, 1000)])
def test_a_separator_of_thousands_is_no_decimal_mark(tmp_path, heading, first, fps):
    rows = "".join(f'"{first + row:,}",{tilt}\n' for row, tilt in enumerate(TILTS))
    (path := tmp_path / "m.csv").write_text(f"{heading},angle\n{rows}")
    assert read_measurement(path, fps=fps).time_s == pytest.approx((first + np.arange(240)) / 1000)


def test_wrapped_radians_without_a_unit_are_named(tmp_path):
    with pytest.raises(InputError, match="radians"):
        read(tmp_path, "t,angle", TIMES, np.radians(TILTS % 360 - 180))


@pytest.mark.parametrize("places", [2, 3])
def test_rounded_times_are_made_even(tmp_path, places):
    assert read(tmp_path, "t,angle", TIMES.round(places), TILTS).time_s == pytest.approx(TIMES, abs=3e-4)


def test_fps_keeps_the_place_of_missing_frames(tmp_path):
    kept = np.arange(240) % 7 != 3
    slow = read(tmp_path, "t,angle", (8 * TIMES[kept]).round(3), TILTS[kept], fps=240)
    assert slow.time_s == pytest.approx(TIMES[kept])
    every_other = read(tmp_path, "t,frame,angle", 8 * TIMES[::2], np.arange(0, 240, 2), TILTS[::2], fps=240)
    assert every_other.time_s == pytest.approx(TIMES[::2])


def test_time_codes_that_end_in_a_frame_are_counted(tmp_path):
    rows = (f"00:00:{row // 30:02}:{row % 30:02},{tilt}\n" for row, tilt in enumerate(TILTS))
    (path := tmp_path / "m.csv").write_text("Timecode,Angle\n" + "".join(rows))
    assert read_measurement(path, fps=240).time_s == pytest.approx(TIMES)


def test_takes_whose_clocks_restart_follow_one_another(tmp_path):
    measurement = read(tmp_path, "t,angle", np.tile(TIMES, 2), np.append(TILTS, TILTS / 2))
    assert measurement.tilt_deg == pytest.approx(np.append(TILTS, TILTS / 2), abs=1e-5)


def test_rows_in_any_order_are_sorted(tmp_path):
    for order in (np.argsort(TILTS), np.arange(240)[::-1]):
        assert read(tmp_path, "t,angle", TIMES[order], TILTS[order]).tilt_deg == pytest.approx(
            TILTS, abs=1e-5
        )


def test_a_column_is_named_without_its_unit(tmp_path):
    head = "t (s),left (deg),right (deg)"
    assert read(tmp_path, head, TIMES, -TILTS, TILTS, tilt_column="Right").tilt_deg[0] == 10
    with pytest.raises(InputError, match=r"no column 'up', only 't \(s\)'"):
        read(tmp_path, head, TIMES, -TILTS, TILTS, tilt_column="up")


@pytest.mark.parametrize("heading", ["x", "Y (px)", "x_mm", "position", "ω", "angular velocity (deg/s)"])
def test_a_lone_column_of_something_else_is_not_taken_for_the_tilt(tmp_path, heading):
    with pytest.raises(InputError, match="not headed as an angle"):
        read(tmp_path, f"t,{heading}", TIMES, TILTS)
    assert read(tmp_path, f"t,{heading}", TIMES, TILTS, tilt_column="2").tilt_deg[0] == 10


@pytest.mark.parametrize("heading", ["x (°)", "φ", "value"])
def test_a_lone_column_that_may_be_an_angle_is_the_tilt(tmp_path, heading):
    assert read(tmp_path, f"t,{heading}", TIMES, TILTS).tilt_deg[0] == 10
