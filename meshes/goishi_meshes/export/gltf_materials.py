"""Surfaces as glTF's materials. Only ratified extensions are used, and a reader may ignore any of them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from trimesh.visual.color import srgb_to_linear

from goishi_meshes.export.frame import UNITS, Frame
from goishi_meshes.model import Surface

# No ratified extension scatters light inside a solid. A little transmission, blurred by a satin face under a
# polished coat, stands in for that. More would turn shell grey, and with no coat the face is still glossy.
_UNDER_COAT_ROUGHNESS = 0.2
_MOST_TRANSMISSION = 0.1
_PATH_MM = 6.0  # about the mean thickness of a stone
_TINT_AFTER_PATH = (0.97, 0.91, 0.78)
# A program that knows nothing of colliders then shows none.
INVISIBLE = {
    "name": "collider",
    "alphaMode": "MASK",
    "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]},
}


def gltf_material(surface: Surface, textures: Mapping[str, int], frame: Frame) -> dict[str, Any]:
    """Return a surface's material. `textures` has the indices of any `colour`, `normal` and `roughness`."""
    base: dict[str, Any] = {"metallicFactor": 0.0, "roughnessFactor": surface.roughness}
    material: dict[str, Any] = {"name": surface.name, "pbrMetallicRoughness": base}
    if "colour" in textures:
        base["baseColorTexture"] = {"index": textures["colour"]}
    else:
        base["baseColorFactor"] = [*srgb_to_linear(np.divide(surface.colour, 255)).tolist(), 1.0]
    extensions: dict[str, Any] = {}
    if surface.reflectance is not None:
        root = math.sqrt(surface.reflectance)
        extensions["KHR_materials_ior"] = {"ior": round((1 + root) / (1 - root), 3)}
    if surface.translucency:
        path = _PATH_MM / UNITS[frame.units][0]
        base["roughnessFactor"] = max(surface.roughness, _UNDER_COAT_ROUGHNESS)
        extensions |= {
            "KHR_materials_clearcoat": {
                "clearcoatFactor": 1.0,
                "clearcoatRoughnessFactor": surface.roughness,
            },
            "KHR_materials_transmission": {"transmissionFactor": _MOST_TRANSMISSION * surface.translucency},
            "KHR_materials_volume": {
                "thicknessFactor": path,
                "attenuationDistance": path,
                "attenuationColor": list(_TINT_AFTER_PATH),
            },
        }
    if "normal" in textures:
        material["normalTexture"] = {"index": textures["normal"]}
    if "roughness" in textures:  # the picture is grey, and with no metal only its green counts
        base |= {"metallicRoughnessTexture": {"index": textures["roughness"]}, "roughnessFactor": 1.0}
    return material | {"extensions": extensions} if extensions else material
