"""Finds the lowest direction from which nothing hides a stone, since a wobble shows best from the side."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from goishi.equipment.equipment import Equipment
from goishi.equipment.gaps import Slabs, gaps, poses_of, scene_distances_mm
from goishi.equipment.scene import Scene
from goishi.equipment.stones import Stone
from goishi.graphics.camera import CLOSE_PITCH_DEG, Array, Camera

# Pitches and yaws, best first. A turn away from the seat disorients, so it must buy a lower view.
ANGLES_DEG = sorted(
    product(
        (CLOSE_PITCH_DEG, 23.0, 29.0, 35.0, 41.0, 47.0, 55.0, 65.0, 77.0, 89.0),
        (0.0, -25.0, 25.0, -45.0, 45.0, -90.0, 90.0, -135.0, 135.0, 180.0),
    ),
    key=lambda angles: angles[0] + 0.25 * abs(angles[1]),
)
_BASES = np.array([Camera((0.0, 0.0, 0.0), 1.0, *angles).basis for angles in ANGLES_DEG])
_BACKS = _BASES[:, 2]  # from the stone towards the camera
_TURNS = np.linspace(0, 2 * np.pi, 24, endpoint=False)
# (angles, turns, 3): directions in the plane of the picture
_ACROSS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]) @ _BASES[:, :2]
_GRAZE = 0.02  # of the stone's width: so much of its outline may be covered
_MOST_NEIGHBOURS = 40
_STEP_MM = 5.0
_ALONG_MM = np.arange(_STEP_MM, 400.0, _STEP_MM)  # where a line of sight is checked against the solids


def clear_angle(equipment: Equipment, stone: Stone, others: Sequence[Stone], kept: int | None = None) -> int:
    """Return the index in ANGLES_DEG of the best clear view of a stone, or the least hidden if it is buried.

    Of others that share an id the last counts, since a stone that is played may push its neighbours aside.
    The index `kept` is returned again for as long as its view is as clear as any.
    """
    hidden_mm = _behind_stones_mm(stone, others) + _behind_solids_mm(stone, equipment.scene())
    allowed_mm = _GRAZE * stone.kind.shape.width_mm
    if hidden_mm.min() > allowed_mm:
        allowed_mm += hidden_mm.min()
    is_clear = hidden_mm <= allowed_mm
    return kept if kept is not None and is_clear[kept] else int(is_clear.argmax())


def _behind_stones_mm(stone: Stone, others: Sequence[Stone]) -> Array:
    """Return, for each angle, how deeply the outline of any stone in front cuts into this one's.

    Two outlines are apart if a slab fits between them in some direction across the picture. The normal of
    the gap between the two stones in space tells which is in front.
    """
    others = list({other.id: other for other in others if other.id != stone.id}.values())
    offsets_mm = poses_of(others)[:, :3] - stone.pose.position_mm
    distances_mm = np.linalg.norm(offsets_mm, axis=1)
    width_mm = stone.kind.shape.width_mm
    # The lowest line of sight passes over whatever is farther than this.
    reach_mm = 2 * width_mm + (offsets_mm[:, 2] + width_mm) / np.tan(np.radians(CLOSE_PITCH_DEG))
    nearest_first = np.argsort(distances_mm)
    near = [others[index] for index in nearest_first if distances_mm[index] < reach_mm[index]]
    near = near[:_MOST_NEIGHBOURS]

    overlaps_mm = -Slabs(near, _ACROSS).widths_mm(stone).max(axis=2)  # (stones, angles)
    is_in_front = gaps([stone], near, enough_mm=0.0).normals[0] @ _BACKS.T < 0
    hidden_mm: Array = (overlaps_mm * is_in_front).max(axis=0, initial=0.0)
    return hidden_mm


def _behind_solids_mm(stone: Stone, scene: Scene) -> Array:
    """Return, for each angle, how far the line of sight runs within a stone's radius of a solid.

    A solid that is nearer than that to the stone, such as the one that it lies on, counts only where the
    line comes nearer still.
    """
    radius_mm = stone.kind.shape.width_mm / 2
    centre_mm = np.array([stone.pose.position_mm])
    lines_mm = centre_mm + _ALONG_MM[:, None, None] * _BACKS
    needed_mm = scene_distances_mm(centre_mm, scene, radius_mm)
    is_blocked = (scene_distances_mm(lines_mm.reshape(-1, 3), scene, radius_mm) < needed_mm).any(axis=0)
    hidden_mm: Array = _STEP_MM * is_blocked.reshape(len(_ALONG_MM), -1).sum(axis=0)
    return hidden_mm
