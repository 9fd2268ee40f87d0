"""A table seen from above: the room that its solids leave for a hand or a bowl. A place is x + iy, in mm."""

import math
from collections.abc import Callable, Iterable
from itertools import count

import numpy as np
from numpy.typing import NDArray

from goishi.equipment.gaps import top_mm
from goishi.equipment.geometry import Array, Plane, RoundedBox
from goishi.equipment.scene import Solid, own_axes

Places = NDArray[np.complex128]

_GOLDEN_RAD = math.pi * (3 - math.sqrt(5))
_SEARCH_MM = 4.0  # the places that are tried are about twice this far apart
_TRIED_AT_ONCE = 128


class Footprints:
    """The outlines of the solids that rise above a level: rectangles, circles, or rectangles with round ends.

    Each holds the whole of its solid, so whatever keeps out of them touches none.
    """

    def __init__(self, solids: Iterable[Solid], level_mm: float) -> None:
        outlines = [
            _outline_mm(solid)
            for solid in solids
            if not isinstance(solid.geometry, Plane) and top_mm(solid) > level_mm + 1e-3
        ]
        x, y, self._half_x, self._half_y, self._radii = np.reshape(outlines, (-1, 5)).T
        self._centres = x + 1j * y

    def gaps_mm(self, places: Places) -> tuple[Array, Places]:
        """Return (..., solids): each place's distance from each outline, and the direction away from it."""
        offsets = places[..., None] - self._centres
        across = np.maximum(np.abs(offsets.real) - self._half_x, 0)
        along = np.maximum(np.abs(offsets.imag) - self._half_y, 0)
        beyond = np.copysign(across, offsets.real) + 1j * np.copysign(along, offsets.imag)
        distances = np.abs(beyond)
        return distances - self._radii, beyond / np.maximum(distances, 1e-9)

    def least_gaps_mm(self, places: Places) -> Array:
        """Return how far each place is outside the nearest outline."""
        least: Array = self.gaps_mm(places)[0].min(axis=-1, initial=math.inf)
        return least


def nearest_offset_mm(is_free: Callable[[Places], NDArray[np.bool_]]) -> complex:
    """Return the shortest offset that a test accepts, of those on an endless spiral which starts at 0."""
    numbers = np.arange(_TRIED_AT_ONCE)
    spirals = (numbers + first for first in count(0, _TRIED_AT_ONCE))
    offsets = (_SEARCH_MM * np.sqrt(each) * np.exp(1j * _GOLDEN_RAD * each) for each in spirals)
    return next(complex(free) for tried in offsets for free in tried[is_free(tried)])


def _outline_mm(solid: Solid) -> tuple[float, float, float, float, float]:
    """Return the centre and the half sides of a rectangle, and the radius by which it is grown."""
    geometry = solid.geometry
    assert not isinstance(geometry, Plane)
    if isinstance(geometry, RoundedBox):
        half_x, half_y, _ = (np.abs(own_axes(solid.pose).T) @ geometry.half_sides_mm).tolist()
        return *solid.pose.position_mm[:2], half_x, half_y, 0.0
    # A turned solid lies within its radius of its axis, which may lean.
    ends = solid.pose.position_mm[:2] + np.outer(geometry.heights_mm, solid.pose.axis[:2])
    x, y = ends.mean(axis=0).tolist()
    half_x, half_y = (np.ptp(ends, axis=0) / 2).tolist()
    return x, y, half_x, half_y, geometry.radius_mm
