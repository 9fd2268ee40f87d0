"""Wavefront OBJ, with its material library and textures.

trimesh's exporter gives each normal a position of its own, which tears a solid open along its sharp edges,
and it replaces the true normals in a scene. So only its formatting of arrays is used.
"""

import re

import numpy as np
from trimesh.util import array_to_string

from goishi_meshes.export.formats import Encoded, Request
from goishi_meshes.export.pictures import png
from goishi_meshes.model import Surface
from goishi_meshes.profile import Array


def to_obj(request: Request) -> Encoded:
    model, stem, frame, textures = request
    library = f"{as_word(stem)}.mtl"
    lines = [f"# Made by Goishi. Units: {frame.units}. Up: {frame.up}.", *[f"mtllib {library}"] * textures]
    places_before = vertices_before = 1
    for placed in model:
        welded, by_places = placed.body.welded
        mesh = frame.placed(welded, placed)
        lines += [
            f"o {as_word(placed.name)}",
            _rows("v", mesh.vertices, 8),
            _rows("vt", mesh.uvs, 6),
            _rows("vn", mesh.normals, 6),
        ]
        corners = np.dstack([by_places + places_before, *[mesh.faces + vertices_before] * 2])
        ends = np.cumsum([len(part.mesh.faces) for part in placed.body.parts])
        for part, faces in zip(placed.body.parts, np.split(corners, ends[:-1]), strict=True):
            lines += [f"usemtl {part.surface.name}"] * textures
            lines.append(
                "\n".join(["f {}/{}/{} {}/{}/{} {}/{}/{}"] * len(faces)).format(*faces.ravel().tolist())
            )
        places_before, vertices_before = places_before + len(mesh.vertices), vertices_before + len(mesh.uvs)
    companions = {}
    if textures:
        surfaces = dict.fromkeys(part.surface for placed in model for part in placed.body.parts)
        companions = {_picture_name(surface): png(surface) for surface in surfaces}
        companions[library] = "\n".join(map(_material, surfaces)).encode()
    return Encoded("\n".join([*lines, ""]).encode(errors="replace"), companions)


def as_word(name: str) -> str:
    """OBJ ends a name at a space or a #."""
    return re.sub(r"[^\w.+-]", "_", name)


def _rows(keyword: str, values: Array, digits: int) -> str:
    return f"{keyword} " + array_to_string(values, row_delim=f"\n{keyword} ", digits=digits)


def _picture_name(surface: Surface) -> str:
    return f"goishi-{surface.name}.png"


def _material(surface: Surface) -> str:
    # Blender reads the roughness as 1 − √(Ns / 1000).
    return (
        f"newmtl {surface.name}\nKd 1 1 1\nKs 0.5 0.5 0.5\nNs {1000 * (1 - surface.roughness) ** 2:.0f}\n"
        f"illum 2\nmap_Kd {_picture_name(surface)}\n"
    )
