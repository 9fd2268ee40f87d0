"""How a hand varies a release from one repeat of a condition to the next."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from goishi.physics.release import Release

# Standard deviations. These are estimates.
HAND = {"tilt_deg": 1.0, "direction_deg": 10.0, "gap_share": 0.1, "spin_rad_s": 0.5}
_DECIMALS = 4  # so that a row's inputs are short enough to type again


class _ScatteredRelease(Release):
    """A release as the hand made it, which may lie beyond the limits on what a user may ask for."""

    def __post_init__(self) -> None:
        """Check nothing. To refuse or clip a value near a limit would bias the scatter."""


def scattered(release: Release, seed: int, draw: int) -> Release:
    """Return the release with a hand's random errors, which depend only on the seed and the draw's number."""
    tilt_error, direction_error, gap_error, spin_error = _standard_errors(seed, draw)
    tilt_deg = release.tilt_deg + HAND["tilt_deg"] * tilt_error
    tilt_deg = 180 - abs(180 - abs(tilt_deg))  # reflected at 0° and 180°
    spin_rad_s = release.spin_rad_s
    if release.angular_velocity_rad_s is None:
        spin_rad_s = round(spin_rad_s + HAND["spin_rad_s"] * spin_error, _DECIMALS)
    varied: dict[str, Any] = {
        "tilt_deg": round(tilt_deg, _DECIMALS),
        "direction_deg": round(release.direction_deg + HAND["direction_deg"] * direction_error, _DECIMALS),
        "gap_mm": round(release.gap_mm * math.exp(HAND["gap_share"] * gap_error), _DECIMALS),
        "spin_rad_s": spin_rad_s,
    }
    return _ScatteredRelease(**vars(release) | varied)


@lru_cache(maxsize=4096)  # seeding a generator is slow, and every condition usually has the same draws
def _standard_errors(seed: int, draw: int) -> tuple[float, ...]:
    """Return four independent standard normal numbers. Stored folders rely on their seeding and order."""
    return tuple(np.random.default_rng([seed, 1, draw]).standard_normal(4).tolist())
