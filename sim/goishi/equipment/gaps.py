"""How far stones are from each other and from the solids of a scene, in NumPy and with no solver.

Stones are convex, so two are apart if a slab fits between them. A stone's support function h(n) is how far
it reaches from its centre along the unit vector n. For stones A and B with the centres a and b, the slab
whose normal n points from B to A is n·(a − b) − h_A(−n) − h_B(n) wide. The widest slab is their gap. If
they overlap, it is negative by the least distance that would part them.

Solids need not be convex, so a stone's gap to one is the least distance of the points on its surface.

The exact solver has a compiled version in `physics/exact/separation.py`. This one is for planning and for
checking, so that a game never has to wait for numba.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import Place, Pose, axes_of
from goishi.equipment.geometry import Hollow
from goishi.equipment.scene import Scene, Solid, own_axes
from goishi.equipment.stones import Stone
from goishi_meshes import Shape

Array = NDArray[np.float64]
Poses = Array  # (n, 7): position and quaternion

ENDLESS_MM = 1e5  # a solid that reaches this far, such as the floor, has no end in that direction

_GRAZE_MM = 0.01  # stones at rest overlap by less than this
_LEAST_FALL_MM = 0.2  # the shortest step by which a point is lowered towards a solid
_SAMPLE_EVERY = 17  # of the points on a stone's surface, these are measured first
_SKY_MM = 2000.0  # a stone is lowered from this height on to a solid that has no top


def spiral(heights: Array) -> Array:
    """Return (n, 3) unit vectors with these z, spread round the z axis in a Fibonacci spiral."""
    around_rad = np.arange(len(heights)) * math.pi * (3 - math.sqrt(5))
    across = np.sqrt(1 - heights**2)
    return np.column_stack([across * np.cos(around_rad), across * np.sin(around_rad), heights])


_UPWARD_NORMALS = spiral(1 - (np.arange(96) / 96) ** 1.5)
_LEVEL_NORMALS = spiral(np.zeros(144))
_COARSE_NORMALS = spiral(np.linspace(-1, 1, 200))
_NUDGES = np.vstack([np.zeros(3), spiral(np.linspace(-1, 1, 30))])
# These are about 4° apart, which hides up to 0.03 mm of a gap.
FINE_NORMALS = np.vstack([spiral(np.linspace(-1, 1, 3000)), _LEVEL_NORMALS])
_SOME_UPWARD = np.flatnonzero(FINE_NORMALS[:, 2] > 0.1)[::-5]  # from straight up, about 9° apart


class Gaps(NamedTuple):
    """The gaps between some stones, one to a row, and other stones or solids, one to a column."""

    distances_mm: Array  # (rows, columns); negative where they overlap
    normals: Array  # (rows, columns, 3): the direction in which the row's stone gets away most quickly


def gaps(stones: Sequence[Stone], others: Sequence[Stone] | Scene, enough_mm: float = math.inf) -> Gaps:
    """Return the gap from each stone to each of the other stones, or to each of a scene's solids.

    To save time, a gap that is wider than `enough_mm` may be given as any value between that and the truth,
    and its normal is then only roughly right.
    """
    if isinstance(others, Scene):
        return _gaps_to_solids(stones, others.solids, enough_mm)
    return _gaps_to_stones(stones, others, enough_mm)


def clear_height(stone: Stone, place_mm: Place, others: Iterable[Stone], scene: Scene) -> float:
    """Return the height of a stone's centre when it is lowered over a place until it touches something.

    The stone keeps its orientation. It may touch one of the `others`, or anything in the scene.
    With nothing under it, the height is minus infinity.
    """
    shape = stone.kind.shape
    place = np.array([place_mm])
    axis = np.array([stone.pose.axis])
    height_mm = -math.inf
    under = near_from_above(stone, place_mm, [*others, *scene.fixed_stones])
    for their_shape, indices in _by_shape(under).items():
        poses = poses_of(under[index] for index in indices)
        height_mm = max(height_mm, float(clear_heights_mm(shape, place, axis, poses, their_shape)[0]))

    depth_mm = stone.reach_mm(upwards=False)
    solids = _solids_under(scene, [place_mm], bounding_radius_mm(shape))
    for solid in sorted(solids, key=top_mm, reverse=True):
        start_mm = min(top_mm(solid), _SKY_MM) + depth_mm
        if start_mm > height_mm:
            points_mm = _surface_mm(shape, stone.pose.moved_to((*place_mm, start_mm)), underside_only=True)
            height_mm = max(height_mm, start_mm - _fall_mm(points_mm, solid, start_mm - height_mm))
    return height_mm


def clear_heights_mm(
    shape: Shape, places_mm: Array, axes: Array, others: Poses, their_shape: Shape | None = None
) -> Array:
    """Return the clear height over other stones for many stones at once, at (n, 2) places with (n, 3) axes.

    A slab with any upward normal gives a height above which two stones are apart, and the lowest of those
    is taken. It is never too low, and it is minus infinity for a place with no stone under it.
    """
    their_shape = their_shape or shape
    offsets_mm = places_mm[:, None] - others[:, :2]
    apart_mm = np.hypot(offsets_mm[..., 0], offsets_mm[..., 1])
    own, other = np.nonzero(apart_mm < (shape.width_mm + their_shape.width_mm) / 2)
    own_reach_mm = shape.supports_mm(-axes @ _UPWARD_NORMALS.T)
    their_reach_mm = their_shape.supports_mm(axes_of(others[:, 3:]) @ _UPWARD_NORMALS.T)
    needed_mm = own_reach_mm[own] + their_reach_mm[other] - offsets_mm[own, other] @ _UPWARD_NORMALS[:, :2].T
    heights_mm = np.full(len(places_mm), -math.inf)
    np.maximum.at(heights_mm, own, (needed_mm / _UPWARD_NORMALS[:, 2]).min(axis=1) + others[other, 2])
    return heights_mm


def clear_heights_in_vessel_mm(shape: Shape, places_mm: Array, axes: Array, vessel: Solid) -> Array:
    """Return the heights at which stones at (n, 2) places, with (n, 3) axes, touch a vessel's inside.

    Each must be above every tangent plane that faces upwards. On the wall, that is true to about 0.5 mm.
    """
    planes_mm = _wall_planes_mm(vessel)[_SOME_UPWARD]
    normals = FINE_NORMALS[_SOME_UPWARD]
    needed_mm = planes_mm + shape.supports_mm(-axes @ normals.T) - places_mm @ normals[:, :2].T
    heights_mm: Array = (needed_mm / normals[:, 2]).max(axis=1)
    return heights_mm


class Slabs:
    """Stones that keep still, seen along fixed normals, for comparing with one stone in many poses."""

    def __init__(self, stones: Sequence[Stone], normals: Array = FINE_NORMALS) -> None:
        """The normals have the shape (..., 3), and point from these stones towards the one stone."""
        self._stones = stones
        self._normals = normals
        extents_mm = [stone.extents_mm(normals) for stone in stones]
        self._extents_mm = np.reshape(extents_mm, (len(stones), *normals.shape[:-1]))

    def widths_mm(self, stone: Stone) -> Array:
        """Return (stones, ...): the width of the slab between each still stone and this, for each normal."""
        return -stone.extents_mm(-self._normals) - self._extents_mm

    def above(self, widths_mm: Array) -> list[Stone]:
        """Return the stones that a stone with these `widths_mm` would run into if it rose straight up.

        Rising widens every slab whose normal points upwards, so one such slab is enough to clear a stone.
        Stones that already overlap count as just touching.
        """
        rising_mm = widths_mm[:, self._normals[:, 2] >= 0].max(axis=1)
        allowed_mm = np.minimum(widths_mm.max(axis=1), 0) - _GRAZE_MM
        return [self._stones[index] for index in np.flatnonzero(rising_mm < allowed_mm).tolist()]


def wall_gaps_mm(stone: Stone, vessel: Solid) -> Array:
    """Return the gap from a stone inside a vessel to the wall that faces along each of FINE_NORMALS.

    The inside of a vessel is convex, so a stone that is clear of every such tangent plane is clear of the
    wood. The gap is infinite for the normals that only the open mouth has.
    """
    return -stone.extents_mm(-FINE_NORMALS) - _wall_planes_mm(vessel)


def scene_distances_mm(points_mm: Array, scene: Scene, enough_mm: float) -> Array:
    """Return (solids, n): the distance from each solid to each of (n, 3) points, but at most `enough_mm`."""
    points_mm = np.asfortranarray(points_mm)  # NumPy is then much quicker along each point's coordinates
    distances_mm = np.full((len(scene.solids), len(points_mm)), enough_mm)
    for row, solid in zip(distances_mm, scene.solids, strict=True):
        near = _outside_box_mm(points_mm, solid) < enough_mm
        if near.any():
            row[near] = np.minimum(solid.distances_mm(points_mm[near]), enough_mm)
    return distances_mm


def top_mm(solid: Solid) -> float:
    """Return the height of a solid's highest point. That of an endless wall is over ENDLESS_MM."""
    return float(_bounding_box_mm(solid)[1, 2])


def highest_solid_mm(scene: Scene, places_mm: Sequence[Place], margin_mm: float) -> float:
    """Return the top of the highest solid in the rectangle round some places, grown by a margin.

    Solids with no top are left out, since nothing can pass over them.
    """
    tops_mm = map(top_mm, _solids_under(scene, places_mm, margin_mm))
    return max((each for each in tops_mm if each < ENDLESS_MM), default=-math.inf)


def near_from_above(stone: Stone, place_mm: Place, others: Iterable[Stone]) -> list[Stone]:
    """Return those of the others that this stone might overlap, seen from above, if it were at a place."""
    width_mm = stone.kind.shape.width_mm
    return [
        other
        for other in others
        if math.dist(place_mm, other.pose.position_mm[:2])
        < (width_mm + other.kind.shape.width_mm) / 2 + _off_centre_mm(stone) + _off_centre_mm(other)
    ]


def overlapping(shape: Shape, poses: Poses, depth_mm: float) -> NDArray[np.intp]:
    """Return (pairs, 2): the indices of the stones of a heap that overlap by more than this depth."""
    pairs = _close_pairs(shape, poses[:, :3])
    distances_mm, _ = _pair_gaps(shape, poses[pairs[:, 1]], shape, poses[pairs[:, 0]], enough_mm=0.0)
    deep: NDArray[np.intp] = pairs[distances_mm < -depth_mm]
    return deep


def covering(shape: Shape, poses: Poses) -> NDArray[np.intp]:
    """Return (pairs, 2): the index of a stone of a heap, and that of one which it would meet if it rose."""
    pairs = _close_pairs(shape, poses[:, :2])
    level_mm = _slabs_mm(shape, poses[pairs[:, 1]], shape, poses[pairs[:, 0]], _LEVEL_NORMALS[None])
    pairs = pairs[level_mm.max(axis=1) < 0]  # only these overlap when seen from above
    _, normals = _pair_gaps(shape, poses[pairs[:, 1]], shape, poses[pairs[:, 0]], enough_mm=0.0)
    lower_first: NDArray[np.intp] = np.where(normals[:, 2:] > 0, pairs, pairs[:, ::-1])
    return lower_first


def bounding_radius_mm(shape: Shape) -> float:
    """Return the radius of a sphere about a stone's centre of mass that holds it, however it is turned."""
    return shape.width_mm / 2 + abs(shape.equator_z_mm)


def reach_from_equator_mm(shape: Shape) -> float:
    """Return how far a stone reaches from the plane of its equator, on the side where that is further."""
    below_mm = shape.rest_height_mm + shape.equator_z_mm
    return max(below_mm, shape.height_mm - below_mm)


def poses_of(stones: Iterable[Stone]) -> Poses:
    """Return the stones' poses as the rows of an (n, 7) array."""
    return np.array([stone.pose.position_mm + stone.pose.quaternion for stone in stones]).reshape(-1, 7)


def _off_centre_mm(stone: Stone) -> float:
    """Return how far the centre of a stone's equator is from its centre of mass, seen from above."""
    offset_mm = stone.kind.shape.equator_z_mm
    return abs(offset_mm) * math.hypot(*stone.pose.axis[:2]) if offset_mm else 0.0


def _by_shape(stones: Sequence[Stone]) -> dict[Shape, list[int]]:
    """Return the indices of the stones of each shape."""
    indices = defaultdict(list)
    for index, stone in enumerate(stones):
        indices[stone.kind.shape].append(index)
    return indices


def _close_pairs(shape: Shape, places_mm: Array) -> NDArray[np.intp]:
    """Return (pairs, 2): the indices of the places that are near enough for stones there to meet."""
    apart_mm = np.linalg.norm(places_mm[:, None] - places_mm, axis=2)
    return np.argwhere(np.triu(apart_mm < 2 * bounding_radius_mm(shape), 1))


def _gaps_to_stones(stones: Sequence[Stone], others: Sequence[Stone], enough_mm: float) -> Gaps:
    own_poses = poses_of(stones)
    their_poses = poses_of(others)
    # Start from the gaps between bounding spheres, which are enough for stones that are far apart.
    offsets_mm = own_poses[:, None, :3] - their_poses[:, :3]
    apart_mm = np.linalg.norm(offsets_mm, axis=2)
    normals = offsets_mm / np.maximum(apart_mm, 1e-12)[..., None]
    distances_mm = np.empty_like(apart_mm)
    for shape, own in _by_shape(stones).items():
        for their_shape, theirs in _by_shape(others).items():
            block = np.ix_(own, theirs)
            radii_mm = bounding_radius_mm(shape) + bounding_radius_mm(their_shape)
            distances_mm[block] = apart_mm[block] - radii_mm
            close_rows, close_columns = np.nonzero(distances_mm[block] < enough_mm)
            rows = np.take(own, close_rows)
            columns = np.take(theirs, close_columns)
            if len(rows):
                found = _pair_gaps(shape, own_poses[rows], their_shape, their_poses[columns], enough_mm)
                distances_mm[rows, columns], normals[rows, columns] = found
    return Gaps(distances_mm, normals)


def _pair_gaps(
    shape: Shape, poses: Poses, their_shape: Shape, their_poses: Poses, enough_mm: float
) -> tuple[Array, Array]:
    """Return the gap and its normal for each pair of poses, by searching ever closer round the best normal.

    Every slab is a lower bound, so a gap is never overestimated.
    """
    distances_mm = np.empty(len(poses))
    normals = np.empty((len(poses), 3))
    unsure = np.arange(len(poses))
    tries = np.tile(_COARSE_NORMALS, (len(poses), 1, 1))
    for nudge_rad in 0.25 * 0.87 ** np.arange(50):
        slabs_mm = _slabs_mm(shape, poses[unsure], their_shape, their_poses[unsure], tries)
        distances_mm[unsure] = slabs_mm.max(axis=1)
        normals[unsure] = tries[np.arange(len(tries)), slabs_mm.argmax(axis=1)]
        unsure = unsure[distances_mm[unsure] < enough_mm]
        if not len(unsure):
            break
        tries = normals[unsure, None] + nudge_rad * _NUDGES
        tries /= np.linalg.norm(tries, axis=2, keepdims=True)
    return distances_mm, normals


def _slabs_mm(shape: Shape, poses: Poses, their_shape: Shape, their_poses: Poses, normals: Array) -> Array:
    """Return (pairs, n): the widths of the slabs between pairs of stones, for (pairs, n, 3) normals."""

    def along_normals(vectors: Array) -> Array:
        return (normals @ vectors[:, :, None])[..., 0]

    own_reach_mm = shape.supports_mm(-along_normals(axes_of(poses[:, 3:])))
    their_reach_mm = their_shape.supports_mm(along_normals(axes_of(their_poses[:, 3:])))
    return along_normals(poses[:, :3] - their_poses[:, :3]) - (their_reach_mm + own_reach_mm)


def _gaps_to_solids(stones: Sequence[Stone], solids: Sequence[Solid], enough_mm: float) -> Gaps:
    distances_mm = np.empty((len(stones), len(solids)))
    normals = np.empty((len(stones), len(solids), 3))
    for row, stone in enumerate(stones):
        centre_mm = np.array([stone.pose.position_mm])
        radius_mm = bounding_radius_mm(stone.kind.shape)
        for column, solid in enumerate(solids):
            at_least_mm = float(_outside_box_mm(centre_mm, solid)[0]) - radius_mm
            if at_least_mm >= enough_mm:
                lowest_mm, highest_mm = _bounding_box_mm(solid)
                away_mm = centre_mm[0] - np.clip(centre_mm[0], lowest_mm, highest_mm)
                distances_mm[row, column] = at_least_mm
                normals[row, column] = away_mm / (np.linalg.norm(away_mm) or 1.0)
            else:
                distances_mm[row, column], normals[row, column] = _gap_to_solid(stone, solid)
    return Gaps(distances_mm, normals)


def _gap_to_solid(stone: Stone, solid: Solid) -> tuple[float, Array]:
    """Return the gap between a stone and a solid, and the direction in which it grows most quickly."""
    points_mm = _surface_mm(stone.kind.shape, stone.pose)
    # No point is nearer to the solid than its sample is, less its distance from that. So few need measuring.
    samples, from_sample_mm = _nearest_samples(stone.kind.shape)
    sampled_mm = solid.distances_mm(points_mm[::_SAMPLE_EVERY])
    points_mm = points_mm[sampled_mm[samples] - from_sample_mm <= sampled_mm.min()]
    distances_mm = solid.distances_mm(points_mm)
    nearest_mm = points_mm[distances_mm.argmin()]
    steps_mm = 1e-4 * np.eye(3)
    gradient = solid.distances_mm(nearest_mm + steps_mm) - solid.distances_mm(nearest_mm - steps_mm)
    return float(distances_mm.min()), gradient / (np.linalg.norm(gradient) or 1.0)


def _fall_mm(points_mm: Array, solid: Solid, most_mm: float) -> float:
    """Return how far some points can fall together before one meets a solid, or infinity if over `most_mm`.

    Each point falls in steps as long as its distance from the solid, which can never take it inside. So
    that one which grazes a wall gets on, there is a shortest step, and any overshoot is taken back.
    """
    most_mm = min(most_mm, points_mm[:, 2].max() - _bounding_box_mm(solid)[0, 2], ENDLESS_MM)
    least_mm = math.inf
    fallen_mm = np.zeros(len(points_mm))
    while len(points_mm):
        distances_mm = solid.distances_mm(points_mm - np.outer(fallen_mm, (0, 0, 1)))
        has_met = distances_mm < 1e-6
        least_mm = min(least_mm, (fallen_mm + distances_mm)[has_met].min(initial=math.inf))
        may_be_first = ~has_met & (fallen_mm + distances_mm < min(least_mm, most_mm))
        points_mm = points_mm[may_be_first]
        fallen_mm = (fallen_mm + np.maximum(distances_mm, _LEAST_FALL_MM))[may_be_first]
    return float(least_mm)


def _surface_mm(shape: Shape, pose: Pose, underside_only: bool = False) -> Array:
    """Return (n, 3) points all over a stone, or only on the half that faces downwards."""
    points_mm, normals = _surface_in_own_frame(shape)
    rotation = own_axes(pose)
    if underside_only:
        points_mm = points_mm[normals @ rotation[:, 2] < 0.05]
    in_world: Array = points_mm @ rotation + pose.position_mm
    return in_world


@lru_cache(maxsize=8)
def _surface_in_own_frame(shape: Shape) -> tuple[Array, Array]:
    """Return points on a stone that follow its surface to 0.02 mm, and the outward normal at each."""
    down_rad = np.linspace(0, math.pi, 61)
    rho_mm, z_mm = shape.outline_mm(down_rad)
    if shape.has_flat_base:  # the whole base has one normal, so the outline gives only its edge
        shares = np.linspace(0, 1, 8, endpoint=False)
        rho_mm = np.append(rho_mm, shares * rho_mm[-2])
        z_mm = np.append(z_mm, np.full(len(shares), z_mm[-1]))
        down_rad = np.append(down_rad, np.full(len(shares), math.pi))
    around_rad = np.linspace(0, 2 * math.pi, 72, endpoint=False)

    def revolved(across: Array, up: Array) -> Array:
        x = np.outer(across, np.cos(around_rad))
        y = np.outer(across, np.sin(around_rad))
        return np.column_stack([x.ravel(), y.ravel(), up.repeat(len(around_rad))])

    return revolved(rho_mm, z_mm), revolved(np.sin(down_rad), np.cos(down_rad))


@lru_cache(maxsize=8)
def _nearest_samples(shape: Shape) -> tuple[NDArray[np.intp], Array]:
    """Return, for each point of a stone's surface, the index of the nearest sample and its distance."""
    points_mm, _ = _surface_in_own_frame(shape)
    samples_mm = points_mm[::_SAMPLE_EVERY]
    nearest = ((samples_mm**2).sum(axis=1) - 2 * points_mm @ samples_mm.T).argmin(axis=1)
    return nearest, np.linalg.norm(points_mm - samples_mm[nearest], axis=1)


@lru_cache(maxsize=128)
def _bounding_box_mm(solid: Solid) -> Array:
    """Return (2, 3): the lowest and the highest corner of the box round a solid.

    From far enough off, a solid's distance tells how far it reaches in that direction, whatever its shape.
    """
    far_mm = 1e4 * ENDLESS_MM
    highest_mm = far_mm - solid.distances_mm(solid.pose.position_mm + far_mm * np.eye(3))
    lowest_mm = solid.distances_mm(solid.pose.position_mm - far_mm * np.eye(3)) - far_mm
    return np.add([lowest_mm, highest_mm], solid.pose.position_mm, dtype=np.float64).round(5)


def _outside_box_mm(points_mm: Array, solid: Solid) -> Array:
    """Return a quick lower bound of the distance from a solid to each of (n, 3) points outside it."""
    lowest_mm, highest_mm = _bounding_box_mm(solid)
    beyond_mm: Array = np.maximum(lowest_mm - points_mm, points_mm - highest_mm).max(axis=1)
    return beyond_mm


def _solids_under(scene: Scene, places_mm: Sequence[Place], margin_mm: float) -> list[Solid]:
    """Return the solids that may reach into the rectangle round some places, grown by a margin."""
    boxes_mm = np.reshape([_bounding_box_mm(solid)[:, :2] for solid in scene.solids], (-1, 2, 2))
    starts_within = boxes_mm[:, 0] < np.max(places_mm, axis=0) + margin_mm
    ends_within = boxes_mm[:, 1] > np.min(places_mm, axis=0) - margin_mm
    return [scene.solids[index] for index in np.flatnonzero((starts_within & ends_within).all(axis=1))]


@lru_cache(maxsize=8)
def _wall_planes_mm(vessel: Solid) -> Array:
    """Return where, along each of FINE_NORMALS, the tangent plane of a vessel's inside lies."""
    assert isinstance(vessel.geometry, Hollow)
    rho_mm, z_mm = vessel.geometry.inner_mm.T
    cosines = FINE_NORMALS @ vessel.pose.axis
    along_mm = np.outer(cosines, z_mm) - np.outer(np.sqrt(np.maximum(1 - cosines**2, 0)), rho_mm)
    at_lip = along_mm.argmin(axis=1) == len(z_mm) - 1
    return np.where(at_lip, -math.inf, FINE_NORMALS @ vessel.pose.position_mm + along_mm.min(axis=1))
