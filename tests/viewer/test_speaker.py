import numpy as np
import pyglet
import pytest

from goishi import sized_stone
from goishi.audio.mixer import sound_of
from goishi.clips.clip import Impact
from goishi.equipment.equipment import Equipment
from goishi.equipment.surfaces import Struck
from goishi.viewer.speaker import Speaker

TABLE = Equipment()
KNOCK = Impact(0.004, 0, Struck.BOARD, 500.0, True, (30, 40, 5), sized_stone())


@pytest.fixture
def players(monkeypatch):
    """Stand-ins for pyglet's players, from which a test reads as a driver would."""
    made = []

    class Player:
        def queue(self, source):
            self.source = source

        def play(self):
            made.append(self)

        def delete(self):
            made.remove(self)

        def read(self, count):
            """So many of the mixer's samples, in two requests that part one sample's copies."""
            data = b"".join(self.source.get_audio_data(size).data for size in (404, 8 * count - 404))
            return np.frombuffer(data, np.int16)[::4] / 32767

    monkeypatch.setattr(pyglet.options, "shadow_window", False)  # which would need a display
    monkeypatch.setattr("goishi.viewer.sound_stream.Player", Player)
    return made


def test_uneven_frames_read_in_lumps_make_one_unbroken_sound(players):
    speaker, now_s, impacts, read = Speaker(), 0.0, [], []
    for frame, elapsed_s in enumerate([0.016, 0.03, 0.01, 0.024] * 10):
        speaker.play([KNOCK], TABLE, 1.0, 0.5)
        speaker.end_frame(elapsed_s)
        impacts.append(KNOCK._replace(time_s=now_s + KNOCK.time_s))
        now_s += elapsed_s
        if frame % 4 == 3:
            read.append(players[0].read(3840))
    assert len(players) == 1
    assert np.concatenate(read) == pytest.approx(0.5 * sound_of(impacts, TABLE)[:38_400], abs=2e-4)


def test_a_frame_that_comes_late_is_heard_whole(players):
    speaker, sound = Speaker(), sound_of([KNOCK], TABLE)
    for _ in range(2):
        speaker.play([KNOCK], TABLE, 1.0, 1.0)
        speaker.end_frame(0.01)
        assert players[0].read(9600) == pytest.approx(sound[:9600], abs=2e-3)


def test_the_device_is_open_only_while_there_is_something_to_hear(players):
    speaker = Speaker()
    speaker.play([], TABLE, 1.0, 1.0)
    speaker.play([KNOCK], TABLE, 1.0, 0.0)
    assert not players
    speaker.play([KNOCK], TABLE, 1.0, 1.0)
    speaker.end_frame(1.0)
    assert players
    speaker.end_frame(5.0)
    assert not players
