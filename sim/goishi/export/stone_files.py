"""Stones as mesh files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from goishi.errors import InputError
from goishi.files import written_whole
from goishi.model.stones import StoneKind
from goishi_meshes import count_triangles, mass_properties, tessellate
from goishi_meshes.export import to_obj

FORMATS = ("obj",)
_MESH_SUFFIXES = (".obj", ".stl", ".ply", ".glb", ".gltf", ".3mf", ".fbx", ".dae")


class StoneFile(NamedTuple):
    path: Path
    kind: StoneKind
    size: float | None
    tolerance_mm: float

    def describe(self) -> dict[str, object]:
        shape, mass_g = self.kind.shape, self.kind.mass_g
        volume, diametral, axial = mass_properties(shape)
        return {
            "file": str(self.path),
            "size": self.size,
            **self.kind.describe(),
            "volume_mm3": volume,
            "mass_g": mass_g,
            "inertia_g_mm2": [mass_g * diametral, mass_g * diametral, mass_g * axial],
            "triangles": count_triangles(shape, self.tolerance_mm),
            "tolerance_mm": self.tolerance_mm,
        }

    def write(self) -> None:
        shape = self.kind.shape
        measures = f"{shape.width_mm:g} x {shape.height_mm:g}, bevel {shape.bevel_mm:g}"
        comment = f"A Go stone by Goishi: {measures}. Millimetres, z up."
        with written_whole(self.path) as stream:
            stream.write(to_obj(tessellate(shape, self.tolerance_mm), comment).encode())


def plan_files(
    stones: Sequence[tuple[float | None, StoneKind]], output: Path, tolerance_mm: float
) -> list[StoneFile]:
    """Check every stone, and name its file. The output is a folder unless it is named like a mesh."""
    for _, kind in stones:
        count_triangles(kind.shape, tolerance_mm)
    suffix = output.suffix.lower()
    if suffix not in _MESH_SUFFIXES or output.is_dir():
        files = [StoneFile(output / _name(size, kind), kind, size, tolerance_mm) for size, kind in stones]
        return list({file.path: file for file in files}.values())
    if suffix[1:] not in FORMATS:
        raise InputError(f"cannot write {suffix} files; the formats are {', '.join(FORMATS)}")
    if len(stones) > 1:
        raise InputError(f"{len(stones)} stones need a folder, not the one file {output}")
    return [StoneFile(output, kind, size, tolerance_mm) for size, kind in stones]


def _name(size: float | None, kind: StoneKind) -> str:
    shape = kind.shape
    measure = f"{shape.width_mm:.10g}x{shape.height_mm:.10g}" if size is None else f"size{size:.10g}"
    return f"{kind.color}-{measure}-bevel{shape.bevel_mm:.10g}.obj"
