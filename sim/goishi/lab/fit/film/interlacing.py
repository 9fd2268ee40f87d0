"""Signs that a film is interlaced otherwise than its headers say, as editors often leave it."""

import numpy as np
from numpy.typing import NDArray

from goishi.lab.fit.film.outline import Outline
from goishi.lab.fit.film.picture import Picture

_LEAST_TOOTH = 10  # levels of 255
_LEAST_DIRECTNESS = 0.85


def is_combed(picture: Picture, outline: Outline) -> bool:
    """Return whether a moving stone's edges have a comb's teeth, as when alternate rows show two moments."""
    reach = outline.width_px * (0.55 + 0.35j)
    brightness = picture.stored_brightness(outline.centre + reach * np.array([-1, 1])).astype(np.int16)
    # Noise has as many teeth along the rows as across them.
    return _teeth(brightness) > 4 * _teeth(brightness.T) + outline.width_px / 4


def _teeth(brightness: NDArray[np.int16]) -> int:
    """Return the number of places at which five rows are light and dark by turns."""
    steps = np.diff(brightness, axis=0)
    rises = steps > _LEAST_TOOTH
    falls = steps < -_LEAST_TOOTH
    return int(np.count_nonzero(rises[:-3] & falls[1:-2] & rises[2:-1] & falls[3:]))


def fields_are_swapped(pictures: NDArray[np.int32], angles_rad: NDArray[np.float32]) -> bool:
    """Return whether the stone moves more directly if the second field of each frame is taken first.

    `pictures` numbers the fields in which the stone was seen, and `angles_rad` is its angle in each.
    """
    swapped_rad = angles_rad[np.argsort(pictures ^ 1)]
    return bool(np.abs(np.diff(swapped_rad)).sum() < _LEAST_DIRECTNESS * np.abs(np.diff(angles_rad)).sum())
