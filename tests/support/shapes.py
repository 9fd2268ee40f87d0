import numpy as np
import trimesh

from goishi_meshes import SHAPES


def random_shape(seed):
    """Any kind, across the valid measures, with sharp and nearly sharp rims well represented."""
    random = np.random.default_rng(seed)
    form, width = list(SHAPES.values())[seed % 3], 5 * 40 ** random.random()
    height = width * random.uniform(0.1, 0.499 if form.has_flat_base else 0.999)
    return form(width, height, height * random.choice([0, random.uniform(0, 0.999), random.random() ** 5]))


def solid_of(mesh):
    """Welded by trimesh."""
    return trimesh.Trimesh(mesh.vertices, mesh.faces)
