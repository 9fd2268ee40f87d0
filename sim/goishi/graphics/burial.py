"""How deeply each stone of a heap is buried, and by which way light reaches it."""

from functools import lru_cache

import numpy as np
import scipy  # which loads its slow `spatial` only on use, so a lone stone is drawn sooner
from numpy.typing import NDArray

from goishi.core.pose import Vector

Floats = NDArray[np.float32]

# Light enters a loose heap from above and from all four sides.
OPEN_WAYS = ((0.0, 0.0, 1.0), (0.94, 0.0, 0.34), (-0.94, 0.0, 0.34), (0.0, 0.94, 0.34), (0.0, -0.94, 0.34))

_ROOM_IN_HEAP = 5.5  # the volume that a stone takes up in a heap, over its radius² × half its height
_USUAL_HALF_HEIGHT_MM = 5.0
_SPREAD_RADII = 0.9
_REACH_RADII = 4.4
_SIDE_HANDICAP_MM = 3.0  # a side gets less of the room's light than the top does
_CHOOSINESS_MM = 5.0  # a way in that is so much longer than another counts for 1/e as much


def burial(stones: Floats, ways: tuple[Vector, ...], to_key: Vector) -> tuple[Floats, Floats, Floats]:
    """Return for each stone its depth in mm, the way out, and the depth of heap towards the key light.

    `stones` has a row of x, y, z, radius and half height for each. `ways` are the directions from which the
    room's light can come, of which the first is the heap's top.
    """
    return _burial(stones.tobytes(), ways, to_key)


@lru_cache(maxsize=8)  # most heaps lie still
def _burial(heap: bytes, ways: tuple[Vector, ...], to_key: Vector) -> tuple[Floats, Floats, Floats]:
    depths_mm = _depths_mm(np.frombuffer(heap, np.float32).reshape(-1, 5), np.array([*ways, to_key], "f4"))
    by_way_mm, key_depths_mm = depths_mm[:-1], depths_mm[-1]
    by_way_mm[1:] += _SIDE_HANDICAP_MM
    shares = np.exp((by_way_mm.min(axis=0) - by_way_mm) / _CHOOSINESS_MM)
    shares /= shares.sum(axis=0)
    # All are rounded, so that one stone more leaves the far side of the heap as it was drawn.
    return (
        np.round(2 * (shares * by_way_mm).sum(axis=0)) / 2,
        np.round(16 * shares.T @ np.array(ways, "f4")) / 16,
        np.round(2 * key_depths_mm) / 2,
    )


def _depths_mm(stones: Floats, directions: Floats) -> Floats:
    """Return (directions, stones): the depth of heap that lies beyond each stone in each direction.

    Each stone's volume is spread across the direction as a Gaussian, and counts for those behind it.
    """
    centres, radii, half_heights = stones[:, :3], stones[:, 3], stones[:, 4]
    first, second = (
        scipy.spatial.KDTree(centres).query_pairs(_REACH_RADII * radii.max(), output_type="ndarray").T
    )
    offsets = centres[second] - centres[first]
    squares = np.einsum("ij,ij->i", offsets, offsets)
    variance = 2 * (_SPREAD_RADII * radii.max()) ** 2
    volumes = _ROOM_IN_HEAP * radii**2 * half_heights
    depths = []
    for along in directions @ offsets.T:
        ahead = np.where(along > 0, second, first)
        behind = first + second - ahead
        spread = np.exp((along**2 - squares) / variance) / (np.pi * variance)
        clear_of_it = np.clip(np.abs(along) / half_heights[ahead] - 0.5, 0, 1)
        depths.append(np.bincount(behind, spread * clear_of_it * volumes[ahead], len(stones)))
    # Thicker stones leave wider gaps, so light and sight go as many layers deep, and not as many mm.
    scale = min(_USUAL_HALF_HEIGHT_MM / float(half_heights.max()), 1.0)
    return np.array([scale * depth for depth in depths], "f4")
