"""A write that fails or is killed leaves nothing behind for long."""

import errno
import io
import os
import subprocess
import sys

import av
import numpy as np
import pytest
from PIL import Image

from goishi.equipment.equipment import Equipment
from goishi.files import drafts, write_own, write_whole, written_whole
from goishi.video.encoders import Gif, Mp4
from tests.test_other_systems import pretend

WRITER = """
import pathlib, sys
from goishi.files import written_whole
with written_whole(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""
ABANDONED = f".{'0' * 32}.part"


def test_the_next_write_removes_a_killed_writers_draft_but_not_a_live_ones(tmp_path):
    users_own = tmp_path / ".notes.part"
    users_own.touch()
    command = sys.executable, "-c", WRITER, tmp_path / "film.mp4"
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        (draft,) = set(tmp_path.iterdir()) - {users_own}
        os.utime(draft, (0, 0))
        write_whole(tmp_path / "a", b"a")
        assert draft.exists()
        writer.kill()
    write_own(tmp_path / "b", b"b")
    assert {path.name for path in tmp_path.iterdir()} == {"a", "b", users_own.name}


def test_a_write_spares_another_draft_of_the_same_process(tmp_path):
    with written_whole(tmp_path / "outer") as stream:
        write_whole(tmp_path / "inner", b"inner")
        stream.write(b"outer")
    assert (tmp_path / "outer").read_bytes() == b"outer"


def test_windows_spares_a_draft_that_has_only_just_been_closed(tmp_path, monkeypatch):
    pretend(monkeypatch, drafts, "win32")
    (tmp_path / ABANDONED).touch()
    write_whole(tmp_path / "a", b"a")
    assert (tmp_path / ABANDONED).exists()
    os.utime(tmp_path / ABANDONED, (0, 0))
    write_whole(tmp_path / "b", b"b")
    assert not (tmp_path / ABANDONED).exists()


class SmallDisk(io.BytesIO):
    def write(self, data):
        if self.tell() + len(data) > 3000:
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().write(data)


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def film_noise(film):
    try:
        for pixels in np.random.default_rng(0).integers(0, 256, (40, 64, 64, 3), np.uint8):
            film.write(Image.fromarray(pixels), [], 1)
    finally:
        film.close()


@pytest.mark.parametrize("encoder", [lambda *start: Mp4(*start, Equipment()), Gif])
def test_a_full_disk_raises_its_error_and_prints_nothing(capfd, encoder):
    with pytest.raises(OSError, match="No space left"):
        film_noise(encoder(SmallDisk(), (64, 64), 25))
    assert capfd.readouterr().err == ""


def test_an_mp4_can_be_written_to_a_pipe():
    pipe = Pipe()
    film_noise(Mp4(pipe, (64, 64), 25, Equipment()))
    with av.open(io.BytesIO(pipe.getvalue())) as film:
        assert len(list(film.decode(video=0))) == 40
