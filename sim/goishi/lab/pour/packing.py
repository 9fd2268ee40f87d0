"""How densely stones lie in the bulk of a pile, away from its walls, its floor and its surface."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import Place
from goishi.equipment.gaps import poses_of
from goishi.equipment.stones import Stone
from goishi.lab.pour.spec import BOARD, Pour
from goishi_meshes import Shape, mass_properties

# How wide, and roughly how deep, a pile must be to have a bulk.
LEAST_PILE_IN_WIDTHS = 3.0, 3.5
_TRIES = 4000
_STONES_AT_ONCE = 32


class Bulk(NamedTuple):
    """An upright box or, if it is `round`, a cylinder."""

    centre_mm: Place
    halves_mm: tuple[float, float]
    low_mm: float
    high_mm: float
    round: bool

    @property
    def volume_mm3(self) -> float:
        return (math.pi if self.round else 4) * math.prod(self.halves_mm) * (self.high_mm - self.low_mm)

    def holds(self, points_mm: NDArray[Any]) -> NDArray[np.bool_]:
        """Return whether each of (..., 3) points is inside."""
        x, y, z = np.moveaxis(points_mm, -1, 0)
        along_x = np.square((x - self.centre_mm[0]) / self.halves_mm[0])
        along_y = np.square((y - self.centre_mm[1]) / self.halves_mm[1])
        across = along_x + along_y if self.round else np.maximum(along_x, along_y)
        return np.asarray((across < 1) & (self.low_mm < z) & (z < self.high_mm))

    def stones_within(self, stones: Sequence[Stone]) -> list[Stone]:
        """Return those of the stones whose centres are inside."""
        return list(compress(stones, self.holds(poses_of(stones)[:, :3])))


def bulk_of(pour: Pour, stones: Sequence[Stone]) -> Bulk | None:
    """The part of a pile that is a stone's width from every boundary, unless it is under a width across."""
    width_mm, bowl = pour.kind.shape.width_mm, pour.bowl
    area_mm2 = math.prod(pour.sides_mm) if pour.sides_mm else math.pi * bowl.inner_mm[-1, 0] ** 2
    layer = math.ceil(area_mm2 / width_mm**2)
    if pour.into == BOARD or len(stones) <= layer:
        return None
    # The surface is rough, so the depth is taken from the centre of the top layer's lowest stone.
    high_mm = sorted(stone.pose.position_mm[2] for stone in stones)[-layer] - width_mm / 2
    if pour.sides_mm:
        x, y = (side / 2 - width_mm for side in pour.sides_mm)
        bulk = Bulk((0.0, 0.0), (x, y), width_mm, high_mm, round=False)
    else:
        low_mm, high_mm = bowl.bed_z_mm + width_mm, min(high_mm, bowl.lip_z_mm)
        radius_mm = min(map(bowl.inner_radius_mm, (low_mm, high_mm))) - width_mm
        bulk = Bulk(bowl.base_mm[:2], (radius_mm, radius_mm), low_mm, high_mm, round=True)
    return bulk if min(2 * min(bulk.halves_mm), bulk.high_mm - bulk.low_mm) >= width_mm else None


def packing_fraction(stones: Sequence[Stone], bulk: Bulk) -> float:
    """Return the share of the bulk that like stones fill. One that it cuts counts by the part within."""
    within = sum(np.count_nonzero(bulk.holds(points)) for points in _points_of(stones))
    return float(within * _point_volume_mm3(stones[0].kind.shape) / bulk.volume_mm3)


def density_by_height(stones: Sequence[Stone], column: Bulk, layers: int) -> NDArray[np.float64]:
    """Return the packing fraction of each of so many equal layers of a column, from the lowest."""
    counts = np.zeros(layers)
    for points in _points_of(stones):
        counts += np.histogram(points[column.holds(points), 2], layers, (column.low_mm, column.high_mm))[0]
    return counts * _point_volume_mm3(stones[0].kind.shape) / (column.volume_mm3 / layers)


def _points_of(stones: Sequence[Stone]) -> Iterator[NDArray[np.float32]]:
    """Yield (stones, points, 3): points spread evenly through stones of one shape, a few at a time."""
    poses = poses_of(stones)
    # Each quaternion turns the three unit vectors, which then carry the stone's own points.
    imaginary = poses[:, None, 3:6]
    twist = 2 * np.cross(imaginary, np.eye(3))
    own_axes = np.eye(3) + poses[:, None, 6:] * twist + np.cross(imaginary, twist)
    frames = np.concatenate([own_axes, poses[:, None, :3]], axis=1).transpose(2, 0, 1).astype(np.float32, "C")
    own_points = _points_in(stones[0].kind.shape)
    homogeneous = np.vstack([own_points.T, np.ones(len(own_points))]).astype(np.float32)
    for first in range(0, len(stones), _STONES_AT_ONCE):
        # Each coordinate is contiguous, which makes `holds` several times as quick.
        yield np.moveaxis(frames[:, first : first + _STONES_AT_ONCE] @ homogeneous, 0, -1)


def _point_volume_mm3(shape: Shape) -> float:
    return mass_properties(shape).volume_mm3 / len(_points_in(shape))


@lru_cache(maxsize=1)
def _points_in(shape: Shape) -> NDArray[np.float64]:
    """Points that are spread evenly through a stone."""
    rho, z = shape.outline_mm(np.linspace(0, math.pi, 2001))
    half = shape.width_mm / 2
    points = np.random.default_rng(0).uniform((-half, -half, z[-1]), (half, half, z[0]), (_TRIES, 3))
    inside: NDArray[np.float64] = points[np.hypot(*points[:, :2].T) < np.interp(-points[:, 2], -z, rho)]
    return inside
