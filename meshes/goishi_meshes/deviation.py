"""How far a mesh is from the stone that it stands for."""

import numpy as np

from goishi_meshes.mesh import Mesh
from goishi_meshes.shape import Shape

_BLENDS = np.array([(1, 1, 0), (0, 1, 1), (1, 0, 1), (1, 1, 1)])


def deviation_mm(shape: Shape, mesh: Mesh) -> float:
    """A close upper bound on the depth of any point of the mesh under the true surface.

    A point x lies no deeper than h(n) − n·x, for any direction n and the support h. That is linear in x, so
    over a triangle it is greatest at a corner. Each triangle takes the best of a few directions: its own
    normal, and the true normals at the middles of its edges and of itself.
    """
    corners, corner_normals = mesh.vertices[mesh.faces], mesh.normals[mesh.faces]
    own = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    depths = np.full(len(corners), np.inf)
    for direction in (own, *(blend @ corner_normals for blend in _BLENDS)):
        unit = direction / np.linalg.norm(direction, axis=1, keepdims=True)
        nearest = np.einsum("ijk,ik->ij", corners, unit).min(axis=1)
        depths = np.minimum(depths, shape.supports_mm(unit[:, 2]) - nearest)
    return float(depths.max())
