"""A file's units and axes."""

from typing import NamedTuple

import numpy as np

from goishi_meshes.mesh import Mesh
from goishi_meshes.model import Placed
from goishi_meshes.profile import Array

UNITS = {"mm": (1.0, "millimeter"), "cm": (10.0, "centimeter"), "m": (1000.0, "meter"), "in": (25.4, "inch")}
# With y up, the player at −y looks along −z, as glTF's viewers do.
UP_AXES = {"z": np.eye(3), "y": np.array([(1.0, 0, 0), (0, 0, 1), (0, -1, 0)])}


class Frame(NamedTuple):
    units: str = "mm"
    up: str = "z"

    @property
    def unit_name(self) -> str:
        return UNITS[self.units][1]

    def mesh(self, mesh: Mesh) -> Mesh:
        return mesh.moved(UP_AXES[self.up], scale=1 / UNITS[self.units][0])

    def poses(self, poses: Array) -> Array:
        """(..., 7) positions and quaternions, for meshes that are themselves in this frame."""
        turn = UP_AXES[self.up].T
        return np.concatenate(
            [poses[..., :3] @ turn / UNITS[self.units][0], poses[..., 3:6] @ turn, poses[..., 6:]], axis=-1
        )

    def matrix(self, placed: Placed) -> Array:
        *position, x, y, z, w = self.poses(np.array([*placed.position_mm, *placed.quaternion]))
        cross, matrix = np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)]), np.eye(4)
        matrix[:3, :3] += 2 * (w * cross + cross @ cross)
        matrix[:3, 3] = position
        return matrix

    def placed(self, mesh: Mesh, placed: Placed) -> Mesh:
        matrix = self.matrix(placed)
        return self.mesh(mesh).moved(matrix[:3, :3], matrix[:3, 3].tolist())
