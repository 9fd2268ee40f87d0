"""The path by which a stone is eased out of a pile, until it can be lifted straight up.

A stone may lie under other stones, or under a solid such as the shoulder of a bowl. It then takes short
steps upwards and away from what covers it. Each step is corrected by the least shift and turn that keep the
stone on its own side of a plane for everything that is near.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from goishi.core.pose import Pose, compose
from goishi.equipment.gaps import (
    FINE_NORMALS,
    Array,
    Slabs,
    bounding_radius_mm,
    clear_height,
    gaps,
    highest_solid_mm,
    near_from_above,
    wall_gaps_mm,
)
from goishi.equipment.geometry import Hollow
from goishi.equipment.scene import Scene, Solid
from goishi.equipment.stones import Stone
from goishi.hand.least_distance import least_distance

_STEP_MM = 1.0
_MOST_STEPS = 120
_SIDEWAYS = 0.6  # a step's share that goes away from what covers the stone
_UPWARDS = 0.8
# A stone backs away from what it touches, in three steps, to the first of these gaps for which it has room.
_MARGINS_MM = (0.5, 0.1, 0.0)
_TURNING_ARM_MM = 20.0  # a turn counts as much as the shift of a point this far from the centre
_RESTING_MM = 0.25  # a stone that is less than this below its clear height only rests on the solid


class PathOut(NamedTuple):
    """The poses through which a stone is eased, starting with its own. One that is free has only that."""

    poses: tuple[Pose, ...]
    gets_free: bool  # otherwise the stone jams at the last pose, and rising from there it meets something


def path_out(stone: Stone, others: Sequence[Stone], scene: Scene) -> PathOut:
    """Return the path that takes a stone to where it can rise straight up, past the others and the scene."""
    others = [*others, *scene.fixed_stones]
    vessel = _vessel_round(stone, scene)
    solids = Scene(tuple(solid for solid in scene.solids if solid is not vessel))
    if not (stones_above(stone, others) or _solids_above(stone, vessel, solids)):
        return PathOut((stone.pose,), gets_free=True)

    slabs = Slabs(_within_reach(stone, others))
    poses = [stone.pose]
    for _ in range(_MOST_STEPS):
        widths_mm = slabs.widths_mm(stone)
        escapes = [_direction_from(cover.pose, stone) for cover in slabs.above(widths_mm)]
        escapes += _solids_above(stone, vessel, solids)
        if not escapes:
            return PathOut(tuple(poses), gets_free=True)
        step_mm = _STEP_MM * np.array([*_SIDEWAYS * _unit(np.sum(escapes, axis=0)), _UPWARDS])
        pose = _corrected(stone, step_mm, *_planes(stone, widths_mm, vessel, solids))
        if pose is None:
            break
        poses.append(pose)
        stone = stone._replace(pose=pose)
    return PathOut(tuple(poses), gets_free=False)


def stones_above(stone: Stone, others: Sequence[Stone]) -> list[Stone]:
    """Return those of the others that a stone would run into if it rose straight up."""
    near = near_from_above(stone, stone.pose.position_mm[:2], others)
    if not near:
        return []
    slabs = Slabs(_within_reach(stone, near))
    return slabs.above(slabs.widths_mm(stone))


def _within_reach(stone: Stone, others: Sequence[Stone]) -> list[Stone]:
    """Return those of the others that a stone could meet on its path, which goes upwards and not far."""
    x, y, z = stone.pose.position_mm
    radius_mm = bounding_radius_mm(stone.kind.shape)
    return [
        other
        for other in others
        if other.pose.position_mm[2] + bounding_radius_mm(other.kind.shape) > z - radius_mm
        and math.dist(other.pose.position_mm[:2], (x, y)) < 5 * radius_mm
    ]


def _vessel_round(stone: Stone, scene: Scene) -> Solid | None:
    """Return the bowl, the lid or any other vessel that holds a stone, if there is one."""
    for solid in scene.solids:
        if isinstance(solid.geometry, Hollow) and solid.geometry.holds(
            solid.in_own_frame(stone.pose.position_mm)
        ):
            return solid
    return None


def _solids_above(stone: Stone, vessel: Solid | None, solids: Scene) -> list[Array]:
    """Return, for each solid that a stone would meet if it rose, the level direction that leads out."""
    x, y, z = stone.pose.position_mm
    radius_mm = bounding_radius_mm(stone.kind.shape)
    escapes = []
    if vessel and _is_under_shoulder(stone, vessel):
        escapes.append(-_direction_from(vessel.pose, stone))
    if highest_solid_mm(solids, [(x, y)], radius_mm) > z:
        escapes += [
            _direction_from(solid.pose, stone)
            for solid in solids.solids
            if clear_height(stone, (x, y), (), Scene((solid,))) > z + _RESTING_MM
        ]
    return escapes


def _is_under_shoulder(stone: Stone, vessel: Solid) -> bool:
    """Return whether a vessel narrows towards its mouth, and a stone in it is not wholly under the mouth."""
    assert isinstance(vessel.geometry, Hollow)
    radii_mm = vessel.geometry.inner_mm[:, 0]
    x, y, _ = vessel.in_own_frame(stone.pose.position_mm)
    reach_mm = math.hypot(x, y) + bounding_radius_mm(stone.kind.shape) + _MARGINS_MM[0]
    return bool(radii_mm[-1] < min(reach_mm, radii_mm.max()))


def _direction_from(pose: Pose, stone: Stone) -> Array:
    """Return the level unit vector, as x and y, from a pose's position to a stone."""
    return _unit(np.subtract(stone.pose.position_mm[:2], pose.position_mm[:2]))


def _unit(vector: Array) -> Array:
    length = math.hypot(*vector)
    return vector / length if length > 1e-9 else np.array([1.0, 0.0])


def _planes(stone: Stone, widths_mm: Array, vessel: Solid | None, solids: Scene) -> tuple[Array, Array]:
    """Return the normals of the planes that a stone must not cross in its next step, and its gap to each."""
    to_solids = gaps([stone], solids, enough_mm=2 * _STEP_MM)
    normals = [FINE_NORMALS[widths_mm.argmax(axis=1)], to_solids.normals[0]]
    gaps_mm = [widths_mm.max(axis=1), to_solids.distances_mm[0]]
    if vessel:
        normals.append(FINE_NORMALS)
        gaps_mm.append(wall_gaps_mm(stone, vessel))
    is_near = np.concatenate(gaps_mm) < 2 * _STEP_MM
    return np.concatenate(normals)[is_near], np.concatenate(gaps_mm)[is_near]


def _corrected(stone: Stone, step_mm: Array, normals: Array, gaps_mm: Array) -> Pose | None:
    """Return the pose nearest to the end of a step that crosses no plane, or None if the stone is jammed."""
    shape = stone.kind.shape
    pose = stone.pose
    # Turning by the small vector θ widens the gap along the normal n by s·θ·(axis × n), where s is the
    # slope of the support function against the cosine between −n and the axis.
    cosines = -normals @ pose.axis
    slopes_mm = (shape.supports_mm(cosines + 1e-3) - shape.supports_mm(cosines - 1e-3)) / 2e-3
    levers = slopes_mm[:, None] * np.cross(pose.axis, normals) / _TURNING_ARM_MM
    for margin_mm in _MARGINS_MM:
        needed_mm = np.minimum(margin_mm - gaps_mm, margin_mm / 3) - normals @ step_mm
        correction = least_distance(np.hstack([normals, levers]), needed_mm)
        # A correction as long as the step would only undo it.
        if correction is not None and np.linalg.norm(correction) < 0.99 * _STEP_MM:
            x, y, z = (pose.position_mm + step_mm + correction[:3]).tolist()
            turn = np.array([*correction[3:] / _TURNING_ARM_MM / 2, 1])
            qx, qy, qz, qw = (turn / np.linalg.norm(turn)).tolist()
            return Pose((x, y, z), compose((qx, qy, qz, qw), pose.quaternion))
    return None
