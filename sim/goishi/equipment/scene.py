"""The scene: everything that a stone can meet, apart from other loose stones.

Both solvers, the hand, the sandbox, sound, pictures and exports read it. `Equipment.solids` lists the
solids of a table, and a solid that is added there is simulated, drawn, exported and heard.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from goishi.core.pose import UPRIGHT, ZERO, Pose, Vector, orientation
from goishi.equipment.geometry import Array, Geometry, Hollow, Plane, Turned, disc
from goishi.equipment.stones import Stone
from goishi.equipment.surfaces import BOARD_WOOD, Surface


class Solid(NamedTuple):
    """One rigid thing that stones cannot move, such as the board or a bowl."""

    name: str  # unique within a scene
    geometry: Geometry
    pose: Pose  # of the geometry's own frame
    surface: Surface

    def distances_mm(self, points_mm: Array) -> Array:
        """Return the distance from the solid to each of (n, 3) points. It is negative inside."""
        return self.geometry.distances_mm((points_mm - self.pose.position_mm) @ own_axes(self.pose).T)

    def least_distance_mm(self, point_mm: Vector) -> float:
        """Return a quick lower bound of the distance from the solid to one point."""
        return self.geometry.least_distance_mm(self.in_own_frame(point_mm))

    def in_own_frame(self, point_mm: Vector) -> Vector:
        """Return a point of the world as the solid's geometry sees it."""
        (x, y, z), quaternion = self.pose
        offset = point_mm[0] - x, point_mm[1] - y, point_mm[2] - z
        if quaternion == UPRIGHT:
            return offset
        qx, qy, qz, qw = quaternion
        return Pose(ZERO, (-qx, -qy, -qz, qw)).carrying(Pose(offset)).position_mm


@dataclass(frozen=True)
class Scene:
    """The solids that stones can meet, and any stones that lie among them and never move."""

    solids: tuple[Solid, ...]
    fixed_stones: tuple[Stone, ...] = ()

    def solid(self, name: str) -> Solid:
        """Return the solid of this name. Raises KeyError if there is none."""
        return {solid.name: solid for solid in self.solids}[name]

    def nearest(self, point_mm: Vector) -> Solid:
        """Return the solid that is roughly nearest to a point. A vessel is nearest to all that it holds."""
        return min(self.solids, key=lambda solid: solid.least_distance_mm(point_mm))

    def with_poses(self, poses: dict[str, Pose]) -> "Scene":
        """Return this scene with some solids, given by name, moved to other poses."""
        moved = (solid._replace(pose=poses.get(solid.name, solid.pose)) for solid in self.solids)
        return replace(self, solids=tuple(moved))


ENDLESS_BOARD = Scene((Solid("board", Plane(), Pose(ZERO), BOARD_WOOD),))


def own_axes(pose: Pose) -> Array:
    """Return (3, 3): the directions in the world of a pose's own x, y and z."""
    turn = Pose(ZERO, pose.quaternion)
    axes = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
    return np.array([turn.carrying(Pose(axis)).position_mm for axis in axes])


def box_scene(sides_mm: tuple[float, float]) -> Scene:
    """Return a box of the board's wood round the origin. Its walls rise without end."""
    half_x, half_y = sides_mm[0] / 2, sides_mm[1] / 2
    middles_mm = {
        "near": (0.0, -half_y),
        "left": (-half_x, 0.0),
        "far": (0.0, half_y),
        "right": (half_x, 0.0),
    }
    solids = [Solid("floor", Plane(), Pose(ZERO), BOARD_WOOD)]
    for quarter, (side, (x, y)) in enumerate(middles_mm.items()):
        facing_inwards = orientation(math.pi / 2, quarter * math.pi / 2)
        solids.append(Solid(f"{side} wall", Plane(), Pose((x, y, 0.0), facing_inwards), BOARD_WOOD))
    return Scene(tuple(solids))


def cover_of(vessel: Solid) -> Solid:
    """Return a disc that closes a vessel at its lip. It stands for a heap that is not being simulated."""
    hollow = vessel.geometry
    assert isinstance(hollow, Hollow)
    half_mm = hollow.half_wall_mm
    cover = disc(hollow.inner_mm[-1, 0] + half_mm, hollow.heights_mm[1], half_mm)
    return vessel._replace(name=f"{vessel.name}'s heap", geometry=Turned((cover,)))
