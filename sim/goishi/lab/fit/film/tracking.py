"""Following a stone through a film, in one pass and in flat memory."""

import math
from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.lab.fit.film.edges import Sighting, followed
from goishi.lab.fit.film.interlacing import is_combed
from goishi.lab.fit.film.outline import POINTS, Outline
from goishi.lab.fit.film.picture import Picture
from goishi.lab.fit.film.search import find_stone
from goishi.lab.trace import Array
from goishi_meshes import Shape

_STIR_RAD = math.radians(0.7)
_FEWEST_BETWEEN_SEARCHES = 4  # pictures
_MOST_BETWEEN_SEARCHES = 48
_PATIENCE = 40  # pictures for which a stone may lie still before something better is looked for
_MOST_LOOKS_FOR_COMBS = 200
# All that is kept of a picture: under a kilobyte.
_RECORD = np.dtype(
    [
        ("picture", np.int32),  # its index in the film
        ("centre", np.complex64),
        *((name, np.float32) for name in ("angle_rad", "width_px", "height", "bevel")),
        ("brightness", np.uint8, 2),  # of the stone, and of what is behind it
        ("offsets", np.float16, (2, POINTS)),
        ("clearness", np.uint8, (2, POINTS)),  # in 255ths
    ]
)

Records = NDArray[np.void]


class Tracking(NamedTuple):
    """The stamp of every picture, and a record of each in which the stone was seen."""

    stamps_s: Array
    records: Records
    combed_pictures: int  # of the first in which the stone moved, those that look interlaced


def outline_of(record: np.void, form: type[Shape]) -> Outline:
    """Return the outline that a picture's record holds."""
    return Outline(form, *(record[name].item() for name in Outline._fields[1:]))


def track(pictures: Iterable[Picture], form: type[Shape]) -> Tracking:
    """Follow the stone in the pictures, and search for it afresh for as long as nothing is seen to rock."""
    stamps_s = array("d")
    records = bytearray()
    combs: list[bool] = []
    last: Sighting | None = None
    last_stir = last_search = -_FEWEST_BETWEEN_SEARCHES
    stirred_to_rad = math.inf
    for index, picture in enumerate(pictures):
        stamps_s.append(picture.stamp_s)
        sighting = followed(picture, last.outline) if last else None
        sighting = sighting if sighting and sighting.is_stone else None
        idle = index - last_stir
        if sighting:  # a thing that lies still may not be the stone, which may be yet to come
            next_search = max(last_search, last_stir) + max(idle // 2, _PATIENCE)
        else:
            next_search = last_search + min(max(idle // 6, _FEWEST_BETWEEN_SEARCHES), _MOST_BETWEEN_SEARCHES)
        if index >= next_search:
            last_search = index
            found = find_stone(picture, form)
            if found.merit > (sighting.merit + 0.05 if sighting else 0):
                sighting = found
        if not sighting:
            continue
        last = sighting
        records += _record(index, picture, sighting)
        if abs(sighting.outline.angle_rad - stirred_to_rad) > _STIR_RAD:
            last_stir = index
            stirred_to_rad = sighting.outline.angle_rad
            if len(combs) < _MOST_LOOKS_FOR_COMBS:
                combs.append(is_combed(picture, sighting.outline))
    return Tracking(np.array(stamps_s), np.frombuffer(records, _RECORD), sum(combs))


def _record(index: int, picture: Picture, sighting: Sighting) -> bytes:
    outline = sighting.outline
    upwards = -1j * outline.width_px * outline.height * np.array([0.25, 0.75])
    brightness = picture.colors(outline.centre + upwards)[0]
    fields = index, *outline[1:], brightness, sighting.offsets, 255 * sighting.clearness
    return np.array(fields, _RECORD).tobytes()
