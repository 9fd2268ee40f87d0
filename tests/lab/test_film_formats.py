"""A film fits alike however a camera, a phone or an editor has saved it."""

import socket
from dataclasses import replace
from fractions import Fraction
from functools import cache

import av
import numpy as np
import pytest
from PIL import Image

import goishi
from goishi import InputError
from goishi.lab.fit.film.clock import rising_stamps_s
from goishi.lab.fit.film.opening import is_film
from goishi.lab.fit.film.reel import Reel
from goishi.lab.fit.film.repeats import find_repeats
from tests.lab.test_film import BLACK
from tests.support.filmed_wobbles import Filming

FPS = 50
FILMING = Filming(replace(BLACK, width_px=130, size=(192, 112)), 9, 0.05, FPS, length_s=1.28, finger=False)


@cache
def pictures():
    return list(FILMING.pictures())


def write(path, frames, fps=FPS, codec="libx264", stamps=None, cover=False, turn=None, **options):
    """Encode the frames, whose stamps count at the nominal rate, and return the path."""
    with av.open(path, "w") as film:
        tracks = [(frames[:1], [0])] * cover + [(frames, stamps or range(len(frames)))]
        streams = [film.add_stream(codec, fps, {"b": "1M", "threads": "1", **options}) for _ in tracks]
        for stream in streams:
            stream.height, stream.width = frames[0].shape[:2]
            if turn:
                stream.set_display_rotation(**turn)
        for stream, (arrays, numbers) in zip(streams, tracks, strict=True):
            for array, number in zip(arrays, numbers, strict=True):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(array), "rgb24")
                frame.pts = number
                frame.time_base = Fraction(1, fps)
                film.mux(stream.encode(frame))
            film.mux(stream.encode())
    return path


def woven(fields, first_row):
    is_first = (np.arange(len(fields[0])) % 2 == first_row)[:, None, None]
    return [np.where(is_first, *pair) for pair in zip(fields[::2], fields[1::2], strict=True)]


def repeated(fps):
    return [pictures()[index * FPS // fps] for index in range(len(pictures()) * fps // FPS)]


def narrowed():
    return [np.asarray(Image.fromarray(picture).resize((144, 112), Image.LANCZOS)) for picture in pictures()]


def idling(path):
    """A recorder's film with a nominal rate, and more frames of the stone at rest than of its wobble."""
    stamps = [*range(0, 1280, 20), *range(2000, 200_000, 2500)]
    return write(path, (pictures() + pictures()[-1:] * 99)[: len(stamps)], 1000, stamps=stamps)


INTERLACED = {"flags": "+ildct+ilme"}
SAVERS = {
    "interlaced.mts": lambda path: write(path, woven(pictures(), 0), 25, field_order="tt", **INTERLACED),
    "interlaced-and-unmarked.mp4": lambda path: write(path, woven(pictures(), 1), 25),
    "wide-pixels-turned.mp4": lambda path: write(
        path, [each[::-1, ::-1] for each in narrowed()], aspect="4/3", turn={"degrees": 180}
    ),
    "50-in-60.wmv": lambda path: write(path, repeated(60), 60, "wmv2"),
    "nominal-rate.mkv": idling,
    "cover-first.mp4": lambda path: write(path, pictures(), cover=True),
    "bare.h264": lambda path: write(path, pictures()),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return goishi.fit(write(tmp_path_factory.mktemp("film") / "clean.mp4", pictures()))


@pytest.mark.parametrize("name", SAVERS)
def test_a_film_fits_as_the_clean_one_does(tmp_path, clean, name):
    fit = goishi.fit(SAVERS[name](tmp_path / name).rename(tmp_path / "film.txt"))
    assert fit.fits
    assert fit.fps == pytest.approx(FPS, rel=0.005)
    assert fit.rolling_mm == pytest.approx(FILMING.rolling_mm, rel=0.1)
    assert fit.rolling_mm == pytest.approx(clean.rolling_mm, rel=0.05)
    assert fit.height_mm == pytest.approx(clean.height_mm, rel=0.03)
    assert fit.residual_deg < 0.2
    still = fit.film.still
    assert fit.film.reel.picture(still.picture, still.stamp_s).rgb().shape == pictures()[0].shape


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_picture_is_turned_and_mirrored_as_a_player_shows_it(tmp_path, degrees, mirrored):
    stored = np.zeros((32, 48, 3), np.uint8)
    stored[:16, :16] = 255
    shown = np.rot90(stored, degrees // 90)[:, :: -1 if mirrored else 1, 0] > 0
    path = write(tmp_path / "a.mp4", [stored], turn={"degrees": degrees, "hflip": mirrored})
    (picture,) = Reel(path).pictures()
    rows, columns = np.indices(shown.shape)
    assert np.array_equal(picture.colors(columns + 1j * rows)[0] > 128, shown)
    assert np.array_equal(picture.rgb()[..., 0] > 128, shown)
    assert np.array_equal(picture.reduced(2)[0] > 128, shown[::2, ::2])


@pytest.mark.parametrize(("shot", "saved"), [(60, 60), (240, 240), (30, 60), (24, 60), (25, 30), (30, 240)])
def test_repeats_are_found_and_the_other_pictures_get_their_true_times(shot, saved):
    indices = np.arange(2 * saved)
    true_s = np.floor(indices * shot / saved + 0.3) / shot
    noise_deg = np.random.default_rng(0).normal(0, 0.02, len(indices))
    angles_deg = (10 - 4 * true_s) * np.cos(33 * true_s + true_s**2) + noise_deg
    is_repeat, stamps_s = find_repeats(indices / saved, angles_deg)
    assert np.array_equal(is_repeat[1:], np.diff(true_s) == 0)
    assert np.ptp((stamps_s - true_s)[~is_repeat]) < 0.002


def test_stamps_that_are_missing_out_of_order_or_start_afresh_are_put_right():
    true_s = np.arange(100) / 50
    gappy_s = np.where(np.arange(100) % 3 == 1, np.nan, true_s)
    for stamps_s in (np.full(100, np.nan), gappy_s, true_s[np.arange(100) ^ 1], np.tile(true_s[:50], 2)):
        assert rising_stamps_s(stamps_s, 50) == pytest.approx(true_s)


@pytest.mark.parametrize("name", ["table.txt", "table.mp4", "table.nfo", "table.bin"])
@pytest.mark.parametrize("title", ["t,tilt", "P2", "0:00:01:start"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_table_is_never_taken_for_a_film(tmp_path, name, title, encoding):
    rows = (f"{frame + 1} {frame % 7 + 1}" for frame in range(2000))
    (tmp_path / name).write_text("\n".join([title, *rows]), encoding)
    assert not is_film(tmp_path / name)


def test_uncompressed_pixels_are_not_taken_for_text(tmp_path):
    header = b"YUV4MPEG2 W16 H16 F25:1\n"
    (tmp_path / "grey").write_bytes(header + 3 * (b"FRAME\n" + b"a" * 384))
    assert is_film(tmp_path / "grey")


def test_a_playlist_opens_no_other_file_and_no_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "film.ts", pictures()[:5])
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/film.ts"
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        for text in ("ffconcat version 1.0\nfile film.ts\n", hls.format("film.ts"), hls.format(address)):
            (tmp_path / "list.m3u8").write_text(text)
            assert not is_film(tmp_path / "list.m3u8")
            with pytest.raises(InputError, match="not a film that can be decoded"):
                Reel(tmp_path / "list.m3u8")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("keyword", ["size", "height_mm", "bevel_mm", "time_column", "tilt_column"])
def test_an_option_for_a_table_is_refused_with_a_film(tmp_path, keyword):
    with pytest.raises(InputError, match=f"`{keyword}` is for a table"):
        goishi.fit(write(tmp_path / "film.mp4", pictures()[:2]), **{keyword: 20})
