"""The broad phase: which stones could touch, judged by the spheres that just hold them."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from goishi.equipment.stones import Stone

# Stones this close are treated as touching, even when neither moves.
TOUCH_MM = 0.02

Array = NDArray[np.float64]


class BroadPhase:
    """The bounding sphere of each stone that others can meet, where it was last seen."""

    def __init__(self, stones: Iterable[Stone]) -> None:
        stones = list(stones)
        self.ids = [stone.id for stone in stones]  # by row
        self.rows = {stone_id: row for row, stone_id in enumerate(self.ids)}
        self._centres = np.array([stone.equator_centre_mm for stone in stones]).reshape(-1, 3)
        self._radii = np.array([stone.kind.shape.width_mm for stone in stones]) / 2

    def add(self, stone: Stone) -> None:
        self.rows[stone.id] = len(self.ids)
        self.ids.append(stone.id)
        self._centres = np.concatenate([self._centres, [stone.equator_centre_mm]])
        self._radii = np.concatenate([self._radii, [stone.kind.shape.width_mm / 2]])

    def discard(self, stone_id: int) -> None:
        """Forget a stone. The last stone takes its row."""
        row = self.rows[stone_id]
        self.rows[self.ids[-1]] = row
        self.ids[row] = self.ids[-1]
        self._centres[row] = self._centres[-1]
        self._radii[row] = self._radii[-1]

        self._centres = self._centres[:-1]
        self._radii = self._radii[:-1]
        del self.ids[-1]
        del self.rows[stone_id]

    def move(self, stone: Stone) -> None:
        self._centres[self.rows[stone.id]] = stone.equator_centre_mm

    def gaps_mm(self, stone_ids: list[int]) -> Array:
        """Return the gaps between spheres, with a row for each of these stones and a column for each of all.

        The stones themselves are at least so far apart. A stone is infinitely far from itself.
        """
        rows = np.array([self.rows[stone_id] for stone_id in stone_ids], dtype=int)
        gaps = _lengths(self._centres - self._centres[rows, None])
        gaps -= self._radii + self._radii[rows, None]
        gaps[np.arange(len(rows)), rows] = np.inf
        return gaps

    def pairs_within(self, stone_ids: list[int], gap_mm: float) -> list[tuple[int, int]]:
        """Return the ids of each pair that may be this close. The first of a pair is one of these stones."""
        close = np.argwhere(self.gaps_mm(stone_ids) < gap_mm).tolist()
        return [(stone_ids[row], self.ids[column]) for row, column in close]

    def least_gaps_mm(self, centres_mm: Mapping[int, Array]) -> Array:
        """Return the narrowest gap at each of n moments, given (n, 3) centres for each moving stone's id.

        Pairs that cannot come to touch are left out, so a wide gap may be given as infinite.
        """
        ids = list(centres_mm)
        paths = np.array(list(centres_mm.values()))
        rows = [self.rows[stone_id] for stone_id in ids]
        travel_mm = _lengths(paths - self._centres[rows, None]).max()
        movers, others = np.nonzero(self.gaps_mm(ids) < 2 * travel_mm + TOUCH_MM)

        other_paths = np.repeat(self._centres[others, None], paths.shape[1], axis=1)
        for pair, other in enumerate(others.tolist()):
            if other in rows:
                other_paths[pair] = paths[rows.index(other)]
        touching_mm = self._radii[rows][movers] + self._radii[others]
        gaps = _lengths(paths[movers] - other_paths) - touching_mm[:, None]
        return np.asarray(gaps.min(axis=0, initial=np.inf))


def _lengths(vectors: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("ijk,ijk->ij", vectors, vectors))
    return lengths
