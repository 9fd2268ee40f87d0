import json
import tomllib
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image

import goishi as library
from goishi import InputError
from goishi.lab.fit.film.clock import at_one_pace, frame_times_s, slow_motion_fps
from goishi.lab.fit.film.reel import Reel
from goishi.lab.fit.measurement import Measurement
from goishi.video.shutter import OPEN_SHARE
from goishi_meshes import Biconvex, Chinese
from tests.lab.film_survey import errors
from tests.support.filmed_wobbles import CLOTH, DARK, PAPER, Filming, Scene

BLACK = Scene(Biconvex(22.2, 8.6, 2.4), black=True, wall=PAPER, rise_deg=11, skew_deg=6, size=(304, 176))
WHITE = Scene(table=CLOTH, wall=DARK, rise_deg=3, size=(304, 176))


def assert_accurate(filming, fit):
    tilt, _, frequency, rolling, height, bevel = map(abs, errors(filming, fit).values())
    assert tilt < 0.2
    assert frequency < 0.5
    assert rolling < 10
    assert height < 0.3
    assert bevel < 0.5
    assert fit.fits


def test_a_hand_held_portrait_film_of_a_black_stone(tmp_path):
    filming = Filming(BLACK, 8, 0.06, roll_deg=4, shake_px=5, empty_s=0.1, jitter=0.2, dropped=0.03, turns=1)
    counts = []
    fit = library.fit(filming.write(tmp_path / "IMG.MOV"), progress=lambda *count: counts.append(count))
    assert_accurate(filming, fit)
    assert (fit.color, fit.width_mm, fit.material.name) == ("black", 22.2, "slate")
    assert counts == [(done + 1, len(filming.times_s)) for done in range(len(filming.times_s))]


def test_ten_bit_slow_motion_of_a_white_stone_gives_a_material_and_a_plot(goishi, tmp_path):
    filming = Filming(WHITE, 8, 0.06, 100, played_fps=25, drift=0.15, codec="libx265", pixels="yuv420p10le")
    filming.write(tmp_path / "slow.mp4")
    run = goishi("fit", "slow.mp4", "--width", 22, "--json", "-o", "mine.toml", "--plot", "fit.png")
    found = json.loads(run.out)
    assert found["fps"] == 100
    assert found["color"] == "white"
    assert found["width_mm"] == 22
    assert found["fits"] is True
    assert (found["height_mm"], found["bevel_mm"]) == pytest.approx((9.24, 3.5), abs=0.4)
    assert found["measured_hz"] == pytest.approx(filming.hz_at(found["start_tilt_deg"]), rel=0.005)
    assert tomllib.loads((tmp_path / "mine.toml").read_text())["rolling_mm"] == pytest.approx(0.06, rel=0.1)
    pixels = np.asarray(Image.open(tmp_path / "fit.png").convert("RGB"), int)
    assert (np.abs(pixels[:, 660:] - (0, 229, 255)).sum(axis=2) < 90).sum() > 500  # the outline, from near


def test_a_chinese_stone_on_its_dome(tmp_path):
    scene = replace(BLACK, shape=Chinese(23.2, 7.5, 1.5), rise_deg=1, width_px=150, size=(224, 128))
    filming = Filming(scene, 8, 0.03, finger=False)
    assert_accurate(filming, library.fit(filming.write(tmp_path / "dome.mp4"), shape="chinese"))


def test_goishis_own_film_of_a_stone_on_the_lined_board(tmp_path):
    trial = library.drop(color="black", tilt_deg=10)
    path = library.render(
        trial, tmp_path / "own.mp4", resolution=(288, 162), fps=40, duration_s=1, plot=False
    )
    fit, trace = library.fit(path), trial.trace
    mid_exposure_s = OPEN_SHARE / 40 / 2
    true_deg = np.interp(fit.measurement.time_s - 0.4 + mid_exposure_s, trace.time_s, trace.tilt_deg)
    assert np.sqrt(np.mean((np.abs(fit.measurement.tilt_deg) - true_deg) ** 2)) < 0.2
    assert fit.height_mm == pytest.approx(9.8, abs=0.3)
    assert fit.measured_hz == pytest.approx(fit.predicted_hz, rel=0.02)


SMALL = replace(BLACK, width_px=100, size=(160, 96))


@pytest.mark.parametrize(
    ("filming", "reason"),
    [
        (Filming(SMALL, empty_s=9, length_s=0.55, finger=False), "no stone was found"),
        (Filming(SMALL, start_deg=0.1, length_s=0.55, finger=False), "makes no 3 even swings"),
        (
            Filming(replace(BLACK, skew_deg=55, size=(256, 160)), 9, length_s=1, finger=False),
            "° towards the camera",
        ),
        (Filming(SMALL, length_s=0.2), "only 12 of its frames"),
        (Filming(replace(SMALL, width_px=56), 3, length_s=0.55, finger=False), "only 5. pixels wide"),
    ],
)
def test_a_film_that_cannot_be_used_gets_its_reason(tmp_path, filming, reason):
    with pytest.raises(InputError, match=f"bad.mp4: .*{reason}"):
        library.fit(filming.write(tmp_path / "bad.mp4"))


def test_files_that_are_not_films(tmp_path):
    whole = Filming(SMALL, length_s=0.1).write(tmp_path / "whole.mp4", {"com.android.capture.fps": "240.000"})
    assert Reel(whole).noted_fps == 240
    for content, reason in ((b"", "is empty"), (whole.read_bytes()[:900], "not a film that can be decoded")):
        (tmp_path / "not.mp4").write_bytes(content)
        with pytest.raises(InputError, match=reason):
            library.fit(tmp_path / "not.mp4")
    with av.open(tmp_path / "sound.mp4", "w") as container:
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
        frame.sample_rate, stream = 48_000, container.add_stream("aac", 48_000)
        container.mux([*stream.encode(frame), *stream.encode()])
    (tmp_path / "IMG_0001").write_bytes(whole.read_bytes())
    for name, options, reason in [
        ("IMG_0001", {}, "only 6 of its frames"),
        ("sound.mp4", {}, "no pictures"),
        ("none.mov", {}, "cannot read"),
        ("whole.mp4", {"fps": 0}, "frame rate"),
        ("whole.mp4", {"tilt_unit": "rad"}, "for a table"),
    ]:
        with pytest.raises(InputError, match=reason):
            library.fit(tmp_path / name, **options)


def test_a_damaged_header_cannot_claim_a_huge_picture(tmp_path):
    Image.new("P", (8, 8)).save(path := tmp_path / "huge.gif")
    data = path.read_bytes()
    path.write_bytes(data[:6] + 2 * (9000).to_bytes(2, "little") + data[10:])
    with pytest.raises(InputError, match="not a film that can be decoded"):
        Reel(path)


def test_frames_get_their_true_times():
    frames = np.delete(np.arange(200), [50, 120, 121])
    assert frame_times_s(np.round(frames / 240, 3), 0.001, None) == pytest.approx(frames / 240, abs=3e-5)
    assert frame_times_s(5 + frames / 30, 1 / 600, 240) == pytest.approx(frames / 240)
    slow_middle_s = np.cumsum(np.repeat([1 / 240, 1 / 30, 1 / 240], [40, 200, 40]))
    assert frame_times_s(slow_middle_s, 1 / 2400, 240) == pytest.approx(np.arange(280) / 240)
    assert [slow_motion_fps(30, pace) for pace in (0.127, 0.24, 0.18, 1)] == [240, 120, None, None]


def test_the_full_speed_ends_of_slow_motion_are_left_out():
    filming = Filming(fps=240, played_fps=30, rolling_mm=0.03, quick_ends_s=0.5)
    tilt_deg = filming.tilt_deg(filming.times_s)
    kept_s = filming.times_s[at_one_pace(Measurement(np.arange(len(tilt_deg)) / 30, tilt_deg))]
    assert np.diff(kept_s) == pytest.approx(1 / 240)
    assert np.ptp(kept_s) > 1
    even_s = np.arange(0, 3, 1 / 240)
    assert at_one_pace(Measurement(even_s, filming.tilt_deg(even_s))).all()
