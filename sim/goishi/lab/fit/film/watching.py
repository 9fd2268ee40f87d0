"""Following the stone through a film, to one record and one stamp for each moment that the camera caught."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.errors import InputError
from goishi.lab.fit.film.clock import idle_frames, rising_stamps_s, with_second_fields_s
from goishi.lab.fit.film.interlacing import fields_are_swapped
from goishi.lab.fit.film.opening import LEAST_FRAMES
from goishi.lab.fit.film.picture import Picture
from goishi.lab.fit.film.reel import PROGRESSIVE, TOP_FIRST, Reel
from goishi.lab.fit.film.repeats import find_repeats, largest_steps_deg
from goishi.lab.fit.film.tracking import Records, Tracking, track
from goishi.lab.trace import Array
from goishi_meshes import Shape

_LEAST_WIDTH_PX = 80
_LEAST_COMBED_PICTURES = 4


class Moments(NamedTuple):
    """The different moments that a film shows, and the stone in them."""

    stamps_s: Array  # of every moment, rising
    tick_s: float  # to which the stamps were rounded
    records: Records  # of those in which the stone was seen
    seen: NDArray[np.intp]  # the index of each record's moment
    pictures_stamps_s: Array  # of every picture, as the file has them

    def stamp_to_seek_s(self, picture: int) -> float:
        """Return a picture's stamp in the file, or NaN if another frame has it too."""
        stamp_s = float(self.pictures_stamps_s[picture])
        sharing = np.flatnonzero(self.pictures_stamps_s == stamp_s)
        return stamp_s if (np.abs(sharing - picture) <= 1).all() else math.nan


def watch(reel: Reel, form: type[Shape], progress: Callable[[int, int], object]) -> Moments:
    """Follow a stone of this form through a film, and return the Moments. The reel's `scan` is put right.

    Raises InputError if the film is too short, or shows no stone that is large enough to measure.
    """
    tracking = track(_counted(reel, progress), form)
    if reel.scan == PROGRESSIVE and tracking.combed_pictures >= _LEAST_COMBED_PICTURES:
        reel.scan = TOP_FIRST
        tracking = track(_counted(reel, progress), form)
    if reel.scan != PROGRESSIVE and fields_are_swapped(
        tracking.records["picture"], tracking.records["angle_rad"]
    ):
        reel.scan = reel.scan[::-1]
        tracking = track(_counted(reel, progress), form)
    _require_stone(tracking)

    stamps_s = rising_stamps_s(tracking.stamps_s[:: len(reel.scan)], reel.nominal_fps)
    if reel.scan != PROGRESSIVE:
        stamps_s = with_second_fields_s(stamps_s)
    pictures = tracking.records["picture"]
    angles_deg = np.full(len(stamps_s), np.nan)
    angles_deg[pictures] = np.degrees(tracking.records["angle_rad"])
    is_idle = idle_frames(stamps_s, largest_steps_deg(angles_deg))
    is_repeat, stamps_s = find_repeats(stamps_s, angles_deg)
    is_kept = ~(is_repeat | is_idle)
    records = tracking.records if is_kept.all() else tracking.records[is_kept[pictures]]
    seen = np.cumsum(is_kept)[records["picture"]] - 1
    return Moments(stamps_s[is_kept], reel.tick_s, records, seen, tracking.stamps_s)


def _counted(reel: Reel, progress: Callable[[int, int], object]) -> Iterator[Picture]:
    total = reel.frames * len(reel.scan)
    for done, picture in enumerate(reel.pictures(), 1):
        yield picture
        progress(done, max(total, done))


def _require_stone(tracking: Tracking) -> None:
    count = len(tracking.stamps_s)
    if count < LEAST_FRAMES:
        raise InputError(f"only {count} of its frames can be decoded, and a wobble needs {LEAST_FRAMES}")
    if len(tracking.records) < LEAST_FRAMES:
        raise InputError(
            "no stone was found in it; film the whole stone from the side, close and in focus, against a "
            "plain background of another colour, and give `shape` if it is flat on one side"
        )
    width_px = np.median(tracking.records["width_px"])
    if width_px < _LEAST_WIDTH_PX:
        raise InputError(
            f"the stone is only {width_px:.0f} pixels wide; come closer or zoom in, until it is about 200"
        )
