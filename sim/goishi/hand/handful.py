"""How captured stones go to a lid: they rise together, draw into a handful, and come down as one.

A single stone is a handful too.
"""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import ZERO, Pose, axes_of, compose, orientation
from goishi.equipment.dishes import Dish
from goishi.equipment.gaps import Array, Poses, clear_heights_in_vessel_mm, clear_heights_mm, poses_of
from goishi.equipment.stones import Stone, StoneKind
from goishi.hand import paths
from goishi.physics.world import HandPath
from goishi_meshes import Shape

_PLACES_IN_HAND = 96  # how many are tried for each stone, in each layer of the handful
_PLACES_IN_LID = 48  # how many are tried for a single stone. A larger handful has less room to choose.
_FEWEST_PLACES_IN_LID = 12
_GAP_MM = 1.0  # between the stones of a handful, and above the pile when the hand opens
_MOST_LEAN_RAD = 0.1
_TOP_STONES = 10  # the last so many stones of a pile give its level
_FILL = 0.5  # the share of its circle that a layer of stones covers


def handful_paths(
    stones: Sequence[Stone], lid: Dish, pile: Sequence[Stone], above_mm: float, random: np.random.Generator
) -> list[HandPath]:
    """Return a path for each of some stones of one kind, to just above the pile in a lid.

    The paths are equally long, and pass over everything that is up to `above_mm` high.
    """
    ends, lifts_mm = _over_pile(stones, lid, pile, random)
    return paths.handful_arch(poses_of(stones), ends, lifts_mm, above_mm)


def place_in_lid(kind: StoneKind, lid: Dish, pile: Sequence[Stone], random: np.random.Generator) -> Pose:
    """Return a low pose in which one more stone just touches a lid or its pile. Nothing is simulated."""
    stone = Stone(0, kind, Pose(ZERO, orientation(0, 0, random.uniform(0, 2 * math.pi))))
    ends, _ = _over_pile([stone], lid, pile, random)
    x, y, z, qx, qy, qz, qw = ends[0].tolist()
    return Pose((x, y, z - _GAP_MM), (qx, qy, qz, qw))


def _over_pile(
    stones: Sequence[Stone], lid: Dish, pile: Sequence[Stone], random: np.random.Generator
) -> tuple[Poses, Array]:
    """Return the poses of a handful that is just above a lid's pile, and each stone's lift in the hand.

    The handful goes where its lowest layer can be lowest.
    """
    shape = stones[0].kind.shape
    under = poses_of(pile)
    # The stones' centres keep within this radius of the lid's axis. The lid widens as the pile rises.
    level_mm = under[-_TOP_STONES:, 2].mean() if len(under) else lid.bed_z_mm
    room_mm = max(lid.inner_radius_mm(level_mm + 0.3 * shape.height_mm) - 0.6 * shape.width_mm, 0.0)
    handful_mm = min(shape.width_mm / 2 * (math.sqrt(len(stones) / _FILL) - 1), room_mm)  # its radius
    offsets_mm, layers = _packed(poses_of(stones)[:, :2], shape.width_mm, handful_mm, random)
    leans = random.uniform((_MOST_LEAN_RAD / 2, 0), (_MOST_LEAN_RAD, 2 * math.pi), (len(stones), 2))
    turns = [
        compose(orientation(tilt_rad, direction_rad), stone.pose.level_quaternion)
        for (tilt_rad, direction_rad), stone in zip(leans.tolist(), stones, strict=True)
    ]
    axes = axes_of(np.array(turns))

    tries = max(_PLACES_IN_LID // len(stones), _FEWEST_PLACES_IN_LID)
    furthest_mm = np.hypot(*offsets_mm.T).max()
    middles_mm = lid.base_mm[:2] + _in_circle(room_mm - furthest_mm, tries, random)
    places_mm = (middles_mm[:, None] + offsets_mm[layers == 0]).reshape(-1, 2)
    heights_mm = _touching_heights_mm(shape, places_mm, np.tile(axes[layers == 0], (tries, 1)), lid, under)
    middle_mm = middles_mm[heights_mm.reshape(tries, -1).mean(axis=1).argmin()]

    # The hand lowers each stone to just above the one beneath it, so that none falls far.
    ends = np.column_stack([middle_mm + offsets_mm, np.zeros(len(stones)), turns])
    for layer in range(layers.max() + 1):
        in_layer = layers == layer
        touching_mm = _touching_heights_mm(shape, ends[in_layer, :2], axes[in_layer], lid, under)
        ends[in_layer, 2] = touching_mm + _GAP_MM
        under = np.vstack([under, ends[in_layer]])
    layer_mm = shape.height_mm + shape.width_mm * math.sin(_MOST_LEAN_RAD) + _GAP_MM
    return ends, layer_mm * layers.astype(np.float64)


def _touching_heights_mm(shape: Shape, places_mm: Array, axes: Array, lid: Dish, under: Poses) -> Array:
    """Return the heights at which stones at these places touch a lid, or the stones `under` them."""
    on_lid_mm = clear_heights_in_vessel_mm(shape, places_mm, axes, lid.solid("lid"))
    return np.maximum(on_lid_mm, clear_heights_mm(shape, places_mm, axes, under))


def _packed(
    starts_mm: Array, width_mm: float, radius_mm: float, random: np.random.Generator
) -> tuple[Array, NDArray[np.intp]]:
    """Return each stone's offset from the middle of a handful of this radius, and its layer, from 0.

    The outermost stones choose first. Each takes the lowest layer in which it can move straight to a place
    without meeting another stone, and there the place that best keeps the shape of the captured group.
    """
    starts_mm = starts_mm - starts_mm.mean(axis=0)
    from_middle_mm = np.hypot(*starts_mm.T)
    wanted_mm = starts_mm * radius_mm / max(from_middle_mm.max(), radius_mm, 1e-9)
    offsets_mm = np.zeros_like(starts_mm)
    layers = np.full(len(starts_mm), -1)
    for index in np.argsort(-from_middle_mm, kind="stable"):
        for layer in count():
            tries_mm = _in_circle(radius_mm, _PLACES_IN_HAND, random)
            others = layers == layer
            before_mm = starts_mm[index] - starts_mm[others]
            after_mm = tries_mm[:, None] - offsets_mm[others]
            free_mm = tries_mm[_keeps_clear(before_mm, after_mm, width_mm)]
            if len(free_mm):
                offsets_mm[index] = free_mm[np.hypot(*(free_mm - wanted_mm[index]).T).argmin()]
                layers[index] = layer
                break
    return offsets_mm, layers


def _keeps_clear(before_mm: Array, after_mm: Array, width_mm: float) -> NDArray[np.bool_]:
    """Return, for each of some moves, whether a stone keeps clear of all the others as they move too.

    Its offsets from them change evenly from `before_mm`, (others, 2), to `after_mm`, (moves, others, 2).
    """
    change_mm = after_mm - before_mm
    nearest_share = -(before_mm * change_mm).sum(axis=2) / ((change_mm**2).sum(axis=2) + 1e-9)
    nearest_mm = np.linalg.norm(before_mm + np.clip(nearest_share, 0, 1)[..., None] * change_mm, axis=2)
    # Neighbours on the board may start closer than they are otherwise allowed to come.
    allowed_mm = np.clip(np.hypot(*before_mm.T) - 1e-9, width_mm, width_mm + _GAP_MM)
    ends_clear = np.linalg.norm(after_mm, axis=2) >= width_mm + _GAP_MM
    return np.asarray(((nearest_mm >= allowed_mm) & ends_clear).all(axis=1))


def _in_circle(radius_mm: float, number: int, random: np.random.Generator) -> Array:
    """Return (number, 2) places that are drawn evenly from a circle round the origin."""
    from_centre_mm = radius_mm * np.sqrt(random.random(number))
    around_rad = random.uniform(0, 2 * math.pi, number)
    return np.column_stack([from_centre_mm * np.cos(around_rad), from_centre_mm * np.sin(around_rad)])
