"""Plays impacts aloud. With no audio device, pyglet's silent driver takes them."""

import numpy as np
import pyglet
from pyglet.media.codecs.base import AudioFormat, StaticMemorySource

from goishi.audio.mixer import Mixer
from goishi.audio.synthesis import SAMPLE_RATE_HZ
from goishi.model.clip import Impact

_MOST_VOICES = 12
_FORMAT = AudioFormat(channels=1, sample_size=16, sample_rate=SAMPLE_RATE_HZ)


class Speaker:
    def __init__(self, volume: float) -> None:
        self.volume = volume
        self.muted = False
        self._voices: list[pyglet.media.Player] = []

    def play(self, impacts: list[Impact], speed: float) -> None:
        """One frame's impacts go out as one sound, so that a bounce keeps its rattle at any frame rate."""
        if not impacts or self.muted or not self.volume:
            return
        mixer = Mixer()
        mixer.add(impacts, speed)
        samples = (mixer.take(len(mixer)) * self.volume * np.iinfo(np.int16).max).astype(np.int16)
        voice = pyglet.media.Player()
        voice.queue(StaticMemorySource(samples.tobytes(), _FORMAT))
        voice.play()
        self._voices.append(voice)
        if len(self._voices) > _MOST_VOICES:
            self._voices.pop(0).delete()

    def close(self) -> None:
        while self._voices:
            self._voices.pop().delete()
