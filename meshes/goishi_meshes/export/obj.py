"""Wavefront OBJ, with its material library and textures.

trimesh's exporter gives each normal a position of its own, which tears a solid open along its sharp edges,
and it replaces the true normals in a scene.
"""

import numpy as np
from numpy.typing import NDArray

from goishi_meshes.export.formats import Encoded, Request, as_word, library_name, texture_name
from goishi_meshes.export.pictures import png
from goishi_meshes.export.seal import BLANK_SEAL, sealed
from goishi_meshes.model import Body, Part, Placed, Surface

# A program that knows nothing of colliders then shows none.
_COLLIDER = Surface("collider", (255, 255, 255), 1.0, lambda: np.zeros((0, 0, 3), np.uint8))
_INVISIBLE = f"newmtl {_COLLIDER.name}\nKd 1 1 1\nd 0\n"
_USUAL_REFLECTANCE = 0.04


def to_obj(request: Request) -> Encoded:
    model, stem, frame, textures = request
    library = library_name(stem)
    lines = [f"# Made by Goishi. Units: {frame.units}. Up: {frame.up}. {BLANK_SEAL}"]
    lines += [f"mtllib {library}"] * textures
    colliders = [collider_of(placed) for placed in model if placed.body.collider]
    places_before = vertices_before = 1
    for placed in [*model, *colliders]:
        welded, by_places = placed.body.welded
        mesh = frame.placed(welded, placed)
        name = as_word(placed.name)
        lines += [
            f"o {name}",
            f"g {name}",
        ]  # Blender and Godot part objects at the first, and Unity at the second
        if placed.body.collider and placed.body.inertia:
            lines.append(f"# mass_kg {placed.body.inertia.mass_g / 1e3:.6g}")
        lines += [
            _rows("v %.8f %.8f %.8f", mesh.vertices),
            _rows("vt %.6f %.6f", mesh.uvs),
            _rows("vn %.6f %.6f %.6f", mesh.normals),
            "s 1",  # without it Blender shades each triangle flat
        ]
        corners = np.dstack([by_places + places_before, *[mesh.faces + vertices_before] * 2])
        ends = np.cumsum([len(part.mesh.faces) for part in placed.body.parts])
        for part, faces in zip(placed.body.parts, np.split(corners, ends[:-1]), strict=True):
            lines += [f"usemtl {part.surface.name}"] * textures
            lines.append(_rows("f %d/%d/%d %d/%d/%d %d/%d/%d", faces))
        places_before, vertices_before = places_before + len(mesh.vertices), vertices_before + len(mesh.uvs)
    companions = {}
    if textures:
        surfaces = dict.fromkeys(part.surface for placed in model for part in placed.body.parts)
        companions = {texture_name(surface): png(surface) for surface in surfaces}
        materials = [*map(_material, surfaces), *[_INVISIBLE] * bool(colliders)]
        companions[library] = sealed("\n".join([f"# {BLANK_SEAL}", *materials]).encode())
    return Encoded(sealed("\n".join([*lines, ""]).encode(errors="replace")), companions)


def collider_of(placed: Placed) -> Placed:
    """Return the collider of a body that has one, as a body of its own in the same place."""
    assert placed.body.collider
    name = placed.collider_name
    return placed._replace(name=name, body=Body(name, [Part(placed.body.collider, _COLLIDER)]))


def _rows(pattern: str, values: NDArray[np.number]) -> str:
    return "\n".join([pattern] * len(values)) % tuple(values.ravel().tolist())


def _material(surface: Surface) -> str:
    # Blender reads the roughness as 1 − √(Ns / 1000). Godot takes whichever of Ns and Ks comes last for how
    # metallic the surface is, so Ks must follow, and be as low as it truly is.
    specular = surface.reflectance or _USUAL_REFLECTANCE
    return (
        f"newmtl {surface.name}\nKd 1 1 1\nNs {1000 * (1 - surface.roughness) ** 2:.0f}\n"
        f"Ks {specular} {specular} {specular}\nillum 2\nmap_Kd {texture_name(surface)}\n"
    )
