import signal
import subprocess
import sys

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.support.desktop import wait_until

GAME = "(;SZ[5];B[cc];W[bc];B[dd])"


def test_an_mp4s_sound_comes_as_the_stone_lands(goishi):
    run = goishi(
        "wobble",
        "--gap",
        30,
        "--tilt",
        0,
        "--duration",
        0.2,
        "--speed",
        0.5,
        "--fps",
        50,
        "--resolution",
        "320x180",
        "--no-plot",
        "--color",
        "black",
        "-o",
        "drop.mp4",
    )
    assert (run.status, run.out) == (0, "drop.mp4\n")
    with av.open("drop.mp4") as film:
        frames = [(frame.time, frame.to_ndarray(format="gray")) for frame in film.decode(video=0)]
    with av.open("drop.mp4") as film:
        sound = list(film.decode(audio=0))
    samples = np.concatenate([frame.to_ndarray()[0] for frame in sound])
    heard_s = sound[0].time + np.argmax(np.abs(samples) > 0.1) / 48_000
    landing_s = (0.4 + (2 * 30 / 9806.65) ** 0.5) / 0.5
    assert heard_s == pytest.approx(landing_s, abs=0.005)
    # The stone is dark, so the middle of the dark pixels is lowest in the picture when it lands.
    near = [
        (np.nonzero(image[:, 130:190] < 55)[0].mean(), time)
        for time, image in frames
        if abs(time - landing_s) < 0.1
    ]
    assert max(near)[1] == pytest.approx(heard_s, abs=0.021)
    assert len(samples) / 48_000 == pytest.approx(len(frames) / 50, abs=0.05)


def test_a_gif_of_some_moves_shows_them_at_the_asked_pace(goishi, tmp_path):
    (tmp_path / "game.sgf").write_text(GAME)
    options = (
        "--camera",
        "overhead",
        "--resolution",
        "200x200",
        "--style",
        "exact",
        "--gesture",
        "snap",
        "--fps",
        10,
        "--pace",
        2,
    )
    assert goishi("render", "game.sgf", "--moves", "2..3", *options, "-o", "game.gif").status == 0
    with Image.open("game.gif") as gif:
        frames = [
            (frame.info["duration"], np.asarray(frame.convert("L")).astype(int))
            for frame in ImageSequence.Iterator(gif)
        ]
        assert gif.info["loop"] == 0
    assert 3200 <= sum(duration for duration, _ in frames) <= 4000
    first, last = frames[0][1], frames[-1][1]
    centre, left = (100, 100), (100, 75)
    assert first[centre] < 90, "move 1 is there from the start"
    assert last[left] > 205 > first[left]
    assert last[122:130, 120:128].max() < 100 < first[122:130, 120:128].max()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.usefixtures("opengl")
def test_an_interrupted_film_leaves_the_old_file_and_nothing_else(tmp_path):
    (film := tmp_path / "long.mp4").write_text(earlier := "\0\0\0 ftypisom, as an earlier film begins")
    command = [
        sys.executable,
        "-m",
        "goishi",
        "wobble",
        "--speed",
        "0.02",
        "--resolution",
        "320x180",
        "-o",
        film,
    ]
    # A suite that is started in the background would hand SIGINT on as ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        signal.signal(signal.SIGINT, inherited)
        wait_until(lambda: any(path.stat().st_size for path in tmp_path.glob(".*")), "the film to begin")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(film, earlier)]
