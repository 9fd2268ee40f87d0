"""Binary glTF 2.0. trimesh writes the meshes, and the materials and the movement are added to its tree."""

from collections import defaultdict
from typing import Any

import numpy as np
import trimesh
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from goishi_meshes.export.formats import Encoded, Request
from goishi_meshes.export.frame import Frame
from goishi_meshes.export.gltf_materials import gltf_material
from goishi_meshes.export.pictures import jpeg
from goishi_meshes.export.seal import BLANK_SEAL, sealed
from goishi_meshes.model import Model, Surface
from goishi_meshes.profile import Array

_Tree = dict[str, Any]
_FLOAT, _VERTEX_BUFFER, _INDEX_BUFFER = 5126, 34962, 34963
_TRILINEAR_REPEATING = {"magFilter": 9729, "minFilter": 9987}
# Core glTF hides a node only by shrinking it, and importers cannot invert a scale of 0.
_HIDDEN_SCALE = 1e-4


def to_glb(request: Request) -> Encoded:
    model = request.model
    frame = request.frame
    scene = trimesh.Scene()
    stand_in = PBRMaterial()  # trimesh writes UVs only for a mesh with a material
    surfaces: dict[str, Surface] = {}  # by the names of the parts
    for body in dict.fromkeys(placed.body for placed in model):
        for index, (part, surface) in enumerate(body.parts):
            mesh = frame.mesh(part)
            visual = TextureVisuals(uv=mesh.uvs, material=stand_in)
            name = f"{body.name}/{index}"
            surfaces[name] = surface
            scene.add_geometry(
                trimesh.Trimesh(
                    mesh.vertices, mesh.faces, vertex_normals=mesh.normals, visual=visual, process=False
                ),
                geom_name=name,
            )

    def finish(buffers: dict[object, bytes], tree: _Tree) -> None:
        tree["asset"]["extras"] = {"seal": BLANK_SEAL}
        _coat(tree, buffers, surfaces, request)
        _place(tree, model, frame)
        _animate(tree, buffers, model, frame)

    data = trimesh.exchange.gltf.export_glb(
        scene, include_normals=True, buffer_postprocessor=finish, tree_postprocessor=_state_targets
    )
    return Encoded(sealed(data), {})


def _coat(tree: _Tree, buffers: dict[object, bytes], surfaces: dict[str, Surface], request: Request) -> None:
    """Add a material for each surface to the tree, and its picture to the buffers."""
    used = list(dict.fromkeys(surfaces.values()))
    for mesh in tree["meshes"]:
        mesh["primitives"][0]["material"] = used.index(surfaces[mesh["name"]])
    tree["materials"] = [
        gltf_material(surface, index if request.textures else None, request.frame)
        for index, surface in enumerate(used)
    ]
    if extensions := {name for material in tree["materials"] for name in material.get("extensions", ())}:
        tree["extensionsUsed"] = sorted(extensions)
    if not request.textures:
        return
    tree["images"], tree["samplers"] = [], [_TRILINEAR_REPEATING]
    tree["textures"] = [{"source": index, "sampler": 0} for index in range(len(used))]
    for surface in used:
        tree["images"].append({"name": surface.name, "mimeType": "image/jpeg", "bufferView": len(buffers)})
        data = jpeg(surface)
        buffers[f"picture {surface.name}"] = data + bytes(-len(data) % 4)


def _place(tree: _Tree, model: Model, frame: Frame) -> None:
    """Give the tree a mesh for each body, with a primitive for each part, and a node for each placing."""
    primitives: dict[str, list[_Tree]] = defaultdict(list)
    for mesh in tree["meshes"]:
        primitives[mesh["name"].rpartition("/")[0]] += mesh["primitives"]
    tree["meshes"] = [{"name": name, "primitives": parts} for name, parts in primitives.items()]
    tree["nodes"], tree["scenes"] = [], [{"nodes": list(range(len(model)))}]
    for placed in model:
        pose = frame.poses(np.array([*placed.position_mm, *placed.quaternion])).tolist()
        node = {"name": placed.name, "mesh": list(primitives).index(placed.body.name)}
        tree["nodes"].append(node | {"translation": pose[:3], "rotation": np.clip(pose[3:], -1, 1).tolist()})


def _animate(tree: _Tree, buffers: dict[object, bytes], model: Model, frame: Frame) -> None:
    samplers: list[_Tree] = []
    channels: list[_Tree] = []

    def store(values: Array) -> int:
        key = len(buffers)
        single = values.astype("<f4").reshape(len(values), -1)
        buffers[f"movement {key}"] = single.tobytes()
        tree["accessors"][f"movement {key}"] = {
            "bufferView": key,
            "componentType": _FLOAT,
            "count": len(single),
            "type": "SCALAR" if values.ndim == 1 else f"VEC{single.shape[1]}",
            "min": single.min(axis=0).tolist(),
            "max": single.max(axis=0).tolist(),
        }
        return len(tree["accessors"]) - 1

    def drive(node: int, path: str, times: int, values: Array, interpolation: str = "LINEAR") -> None:
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        samplers.append({"input": times, "output": store(values), "interpolation": interpolation})

    for node, placed in enumerate(model):
        movement = placed.movement
        if not movement:
            continue
        times_s, kept = np.unique(movement.times_s.astype("f4"), return_index=True)
        poses = frame.poses(movement.poses[kept])
        times = store(times_s.astype(float))
        # q and −q are one turn, and a reader that blends them naively must not go the long way round.
        flips = np.einsum("ij,ij->i", poses[1:, 3:], poses[:-1, 3:]) < 0
        poses[1:, 3:] *= np.cumprod(1 - 2 * flips)[:, None]
        drive(node, "translation", times, poses[:, :3])
        drive(node, "rotation", times, poses[:, 3:])
        if movement.shown:
            moments_s, is_shown = np.array(movement.shown, dtype=float).T
            sizes = np.where(is_shown, 1.0, _HIDDEN_SCALE)
            drive(node, "scale", store(moments_s), np.outer(sizes, np.ones(3)), "STEP")
    if channels:
        tree["animations"] = [{"name": "Goishi", "samplers": samplers, "channels": channels}]


def _state_targets(tree: _Tree) -> None:
    """Say what each of a mesh's buffers is for, as the specification recommends."""
    for primitive in (primitive for mesh in tree["meshes"] for primitive in mesh["primitives"]):
        targets = dict.fromkeys(primitive["attributes"].values(), _VERTEX_BUFFER)
        for accessor, target in (targets | {primitive["indices"]: _INDEX_BUFFER}).items():
            tree["bufferViews"][tree["accessors"][accessor]["bufferView"]]["target"] = target
