"""Mixes the sounds of impacts into one stream of samples."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from goishi.audio.force_pulses import force_pulses_of
from goishi.audio.hertz import Array
from goishi.audio.room import recorded
from goishi.audio.synthesis import SAMPLE_RATE_HZ, pressure_pa
from goishi.clips.clip import Impact
from goishi.equipment.equipment import Equipment
from goishi.equipment.surfaces import Struck

CEILING = 0.9
_RELEASE_S = 0.08  # in which the limiter gives back a factor of e
# From a snap down to a rocking stone is more than a loudspeaker in a room can show. So an impact's amplitude
# goes as the root of its impulse, and the gain is 1 at this one.
_USUAL_G_MM_S = 6000.0
_FULL_SCALE_PA = 0.4
_GRAIN_GAIN = 6.0  # even so, a wobble would be lost under a computer's fan


def sound_of(impacts: Iterable[Impact], equipment: Equipment, speed: float = 1.0) -> Array:
    """Return the samples of impacts on this equipment, from their time 0. Slow motion keeps their pitch."""
    heard = (impact for impact in impacts if impact.impulse_g_mm_s > 0)
    forces = [force for impact in heard for force in force_pulses_of(impact, equipment)]
    if not forces:
        return np.zeros(0)
    times_s, impulses = np.array([(force.impact.time_s, force.impact.impulse_g_mm_s) for force in forces]).T
    starts = np.rint(np.maximum(times_s, 0) / speed * SAMPLE_RATE_HZ).astype(np.intp)
    gains = np.sqrt(_USUAL_G_MM_S / impulses) / _FULL_SCALE_PA
    gains[[force.struck is Struck.GRAIN for force in forces]] *= _GRAIN_GAIN
    return recorded(pressure_pa(forces, starts, gains))


class Mixer:
    """Sounds that have begun and are not yet played out."""

    def __init__(self) -> None:
        self._pending: Array = np.zeros(0)
        self._excess = 0.0  # the logarithm of the factor by which the limiter is holding the sound down

    def __len__(self) -> int:
        return len(self._pending)

    def add(self, sound: Array, start: int = 0) -> None:
        """Start a sound so many samples after the next."""
        self._extend(start + len(sound))
        self._pending[start : start + len(sound)] += sound

    def take(self, count: int) -> NDArray[np.float32]:
        """Return the next samples. Any that would pass `CEILING` turn the volume down for a moment."""
        self._extend(count)
        taken = self._pending[:count]
        self._pending = self._pending[count:]
        released = np.arange(count + 1) / (_RELEASE_S * SAMPLE_RATE_HZ)
        needed = np.append(self._excess, np.log(np.maximum(np.abs(taken) / CEILING, 1.0)))
        excess = np.maximum.accumulate(needed + released) - released
        self._excess = excess[-1]
        limited: NDArray[np.float32] = (taken * np.exp(-excess[1:])).astype(np.float32)
        return limited

    def _extend(self, length: int) -> None:
        if length > len(self._pending):
            self._pending = np.pad(self._pending, (0, length - len(self._pending)))
