"""Binary glTF 2.0. trimesh writes the meshes, and the materials and the movement are added to its tree."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
import trimesh
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from goishi_meshes.export.formats import Encoded, Request
from goishi_meshes.export.frame import UP_AXES, Frame
from goishi_meshes.export.gltf_materials import INVISIBLE, gltf_material
from goishi_meshes.export.pictures import jpeg, relief_jpegs
from goishi_meshes.export.seal import BLANK_SEAL, sealed
from goishi_meshes.mesh import Mesh
from goishi_meshes.model import Model, Part, Surface
from goishi_meshes.profile import Array

_Tree = dict[str, Any]
_Buffers = dict[object, bytes]
_FLOAT, _VERTEX_BUFFER, _INDEX_BUFFER = 5126, 34962, 34963
_TRILINEAR_REPEATING = {"magFilter": 9729, "minFilter": 9987}
# Core glTF hides a node only by shrinking it, and importers cannot invert a scale of 0.
_HIDDEN_SCALE = 1e-4


def to_glb(request: Request) -> Encoded:
    model = request.model
    frame = request.frame
    scene = trimesh.Scene()
    stand_in = PBRMaterial()  # trimesh writes UVs only for a mesh with a material
    parts: dict[str, Part] = {}  # in the file's frame, by the names of their meshes
    for body in dict.fromkeys(placed.body for placed in model):
        for index, part in enumerate(body.parts):
            mesh = frame.mesh(part.mesh)
            name = f"{body.name}/{index}"
            parts[name] = part._replace(mesh=mesh)
            visual = TextureVisuals(uv=mesh.uvs, material=stand_in)
            scene.add_geometry(_as_trimesh(mesh, visual), geom_name=name)
    for name, collider in _colliders(model).items():
        scene.add_geometry(_as_trimesh(frame.mesh(collider)), geom_name=f"{name}/0")

    def finish(buffers: _Buffers, tree: _Tree) -> None:
        tree["asset"]["extras"] = {"seal": BLANK_SEAL}
        _coat(tree, buffers, parts, request)
        _place(tree, model, frame)
        _animate(tree, buffers, model, frame)

    data = trimesh.exchange.gltf.export_glb(
        scene, include_normals=True, buffer_postprocessor=finish, tree_postprocessor=_state_targets
    )
    return Encoded(sealed(data), {})


def _as_trimesh(mesh: Mesh, visual: TextureVisuals | None = None) -> trimesh.Trimesh:
    return trimesh.Trimesh(
        mesh.vertices, mesh.faces, vertex_normals=mesh.normals, visual=visual, process=False
    )


def _colliders(model: Model) -> dict[str, Mesh]:
    """Return each distinct collider, under the name of the first that has it."""
    firsts = {id(placed.body.collider): placed for placed in reversed(model)}.values()
    return {placed.collider_name: placed.body.collider for placed in firsts if placed.body.collider}


def _coat(tree: _Tree, buffers: _Buffers, parts: dict[str, Part], request: Request) -> None:
    """Add a material for each surface to the tree, and its pictures to the buffers."""
    used = list(dict.fromkeys(part.surface for part in parts.values()))
    tree["materials"] = [
        gltf_material(
            surface, _add_textures(tree, buffers, surface) if request.textures else {}, request.frame
        )
        for surface in used
    ]
    if len(tree["meshes"]) > len(parts):
        tree["materials"].append(INVISIBLE)
    for mesh in tree["meshes"]:
        (primitive,) = mesh["primitives"]
        part = parts.get(mesh["name"])
        primitive["material"] = used.index(part.surface) if part else len(used)
        if part and part.surface.relief and request.textures:
            primitive["attributes"]["TANGENT"] = _add_accessor(tree, buffers, part.mesh.tangents())
    if extensions := {name for material in tree["materials"] for name in material.get("extensions", ())}:
        tree["extensionsUsed"] = sorted(extensions)


def _add_textures(tree: _Tree, buffers: _Buffers, surface: Surface) -> dict[str, int]:
    """Add a surface's pictures to the file, and return their indices by what they hold."""
    pictures = {"colour": jpeg(surface)}
    if surface.relief:
        pictures["normal"], pictures["roughness"] = relief_jpegs(surface)
    tree["samplers"] = [_TRILINEAR_REPEATING]
    images = tree.setdefault("images", [])
    indices = {}
    for role, data in pictures.items():
        name = surface.name if role == "colour" else f"{surface.name}-{role}"
        indices[role] = len(images)
        tree.setdefault("textures", []).append({"source": len(images), "sampler": 0})
        images.append({"name": name, "mimeType": "image/jpeg", "bufferView": len(buffers)})
        buffers[f"picture {len(images)}"] = data + bytes(-len(data) % 4)
    return indices


def _add_accessor(tree: _Tree, buffers: _Buffers, values: Array) -> int:
    """Add (n,) or (n, m) numbers to the file, and return the index of their accessor."""
    key = len(buffers)
    single = values.astype("<f4").reshape(len(values), -1)
    buffers[f"numbers {key}"] = single.tobytes()
    tree["accessors"][f"numbers {key}"] = {
        "bufferView": key,
        "componentType": _FLOAT,
        "count": len(single),
        "type": "SCALAR" if values.ndim == 1 else f"VEC{single.shape[1]}",
        "min": single.min(axis=0).tolist(),
        "max": single.max(axis=0).tolist(),
    }
    return len(tree["accessors"]) - 1


def _place(tree: _Tree, model: Model, frame: Frame) -> None:
    """Give the tree a mesh for each body, with a primitive for each part, and a node for each placing.

    A collider's node is a child of its body's, and comes after all of those.
    """
    primitives: dict[str, list[_Tree]] = defaultdict(list)
    for mesh in tree["meshes"]:
        primitives[mesh["name"].rpartition("/")[0]] += mesh["primitives"]
    tree["meshes"] = [{"name": name, "primitives": parts} for name, parts in primitives.items()]
    mesh_indices = {name: index for index, name in enumerate(primitives)}
    collider_indices = {id(collider): mesh_indices[name] for name, collider in _colliders(model).items()}
    nodes: list[_Tree] = []
    collider_nodes: list[_Tree] = []
    for placed in model:
        body = placed.body
        pose = frame.poses(np.array([*placed.position_mm, *placed.quaternion])).tolist()
        node: _Tree = {"name": placed.name, "mesh": mesh_indices[body.name]}
        node |= {"translation": pose[:3], "rotation": np.clip(pose[3:], -1, 1).tolist()}
        if body.inertia:
            moments_kg_m2 = np.abs(UP_AXES[frame.up]) @ body.inertia.moments_g_mm2 / 1e9
            node["extras"] = {"mass_kg": body.inertia.mass_g / 1e3, "inertia_kg_m2": moments_kg_m2.tolist()}
        if body.collider:
            node["children"] = [len(model) + len(collider_nodes)]
            collider_nodes.append({"name": placed.collider_name, "mesh": collider_indices[id(body.collider)]})
        nodes.append(node)
    tree["nodes"] = nodes + collider_nodes
    tree["scenes"] = [{"nodes": list(range(len(model)))}]


def _animate(tree: _Tree, buffers: _Buffers, model: Model, frame: Frame) -> None:
    samplers: list[_Tree] = []
    channels: list[_Tree] = []
    store = partial(_add_accessor, tree, buffers)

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
