"""The geometry of Go stones: shapes, mass properties, tessellation and export. Lengths are millimetres."""

from goishi_meshes.biconvex import Biconvex
from goishi_meshes.errors import ShapeError
from goishi_meshes.mass import MassProperties, mass_properties
from goishi_meshes.tessellate import Mesh, count_triangles, tessellate

__all__ = [
    "Biconvex",
    "MassProperties",
    "Mesh",
    "ShapeError",
    "count_triangles",
    "mass_properties",
    "tessellate",
]
