"""The geometry of Go stones: shapes, mass properties, tessellation and export. Lengths are millimetres."""

from goishi_meshes.biconvex import Biconvex
from goishi_meshes.chinese import Chinese
from goishi_meshes.deviation import deviation_mm
from goishi_meshes.errors import ShapeError
from goishi_meshes.mass import MassProperties, mass_properties
from goishi_meshes.mesh import Mesh
from goishi_meshes.shape import Shape
from goishi_meshes.smooth import SmoothBiconvex
from goishi_meshes.tessellate import count_triangles, tessellate, tolerance_for

SHAPES: dict[str, type[Shape]] = {shape.name: shape for shape in (Biconvex, SmoothBiconvex, Chinese)}

__all__ = [
    "SHAPES", "Biconvex", "Chinese", "MassProperties", "Mesh", "Shape", "ShapeError", "SmoothBiconvex",
    "count_triangles", "deviation_mm", "mass_properties", "tessellate", "tolerance_for",
]  # fmt: skip
