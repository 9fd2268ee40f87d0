"""Meshes in file formats."""

import trimesh

from goishi_meshes.tessellate import Mesh


def to_obj(mesh: Mesh, comment: str) -> str:
    """Wavefront OBJ with normals and texture coordinates, which share the vertices' indices."""
    visual = trimesh.visual.TextureVisuals(uv=mesh.uvs)
    solid = trimesh.Trimesh(
        mesh.vertices, mesh.faces, vertex_normals=mesh.normals, visual=visual, process=False
    )
    text: str = trimesh.exchange.obj.export_obj(solid, include_normals=True, header=comment)
    # trimesh names a material library whenever there are texture coordinates, and we write none.
    return "".join(line for line in text.splitlines(True) if not line.startswith(("mtllib", "usemtl")))
