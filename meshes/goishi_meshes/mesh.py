"""Triangle meshes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi_meshes.profile import Array


class Mesh(NamedTuple):
    """Triangles with normals and UVs. A place on a sharp edge or a texture's seam has a vertex a side."""

    vertices: Array  # (n, 3)
    normals: Array  # (n, 3), of the true surface
    uvs: Array  # (n, 2), from the lower left
    faces: NDArray[np.int64]  # (m, 3), anticlockwise from outside

    def welded(self) -> tuple[Array, NDArray[np.int64]]:
        """The distinct places, in the order of their first vertices, and each vertex's index among them."""
        _, first, places = np.unique(self.vertices + 0.0, axis=0, return_index=True, return_inverse=True)
        return self.vertices[np.sort(first)], np.argsort(np.argsort(first))[places]

    def tangents(self) -> Array:
        """Return (n, 4): the direction along the surface in which u grows, and a sign.

        v grows along the normal crossed with that direction, times the sign.
        """
        edges = self.vertices[self.faces[:, 1:]] - self.vertices[self.faces[:, :1]]
        steps = self.uvs[self.faces[:, 1:]] - self.uvs[self.faces[:, :1]]
        turning = np.linalg.det(steps)  # negative where the picture is mirrored, as on a stone's underside
        along_u = (edges[:, 0] * steps[:, 1, 1:] - edges[:, 1] * steps[:, 0, 1:]) * np.sign(turning)[:, None]
        sums = np.zeros((len(self.vertices), 4))
        np.add.at(sums, self.faces, np.column_stack([along_u, turning])[:, None])
        across = np.cross(self.normals, sums[:, :3])
        # Where the picture is seen edge on, as at a stone's equator, any direction along the surface will do.
        is_edge_on = np.linalg.norm(across, axis=1) <= 1e-6 * np.linalg.norm(sums[:, :3], axis=1)
        least_axes = np.eye(3)[np.abs(self.normals[is_edge_on]).argmin(axis=1)]
        across[is_edge_on] = np.cross(self.normals[is_edge_on], least_axes)
        directions = np.cross(across, self.normals)
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        return np.column_stack([directions, np.where(sums[:, 3] < 0, -1.0, 1.0)])

    def moved(self, turn: Array, shift: Sequence[float] = (0.0, 0.0, 0.0), scale: float = 1.0) -> "Mesh":
        """This mesh turned by a rotation matrix, then shifted, and then scaled."""
        return self._replace(vertices=(self.vertices @ turn.T + shift) * scale, normals=self.normals @ turn.T)


def joined(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    shifted = [mesh._replace(faces=mesh.faces + start) for mesh, start in zip(meshes, starts, strict=False)]
    return Mesh(*map(np.concatenate, zip(*shifted, strict=True)))
