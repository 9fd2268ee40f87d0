import io

import numpy as np
import pytest
import trimesh

from goishi_meshes import Biconvex, ShapeError, count_triangles, tessellate
from goishi_meshes.export import to_obj
from tests.support.mechanics import distance_to_surface


@pytest.mark.parametrize("seed", range(40))
def test_any_stone_is_closed_outward_and_within_the_tolerance(seed):
    random = np.random.default_rng(seed)
    width = random.uniform(5, 60)
    height = width * random.uniform(0.1, 0.99)
    shape = Biconvex(width, height, max(0.05, height * random.uniform(0, 0.99) ** 2))
    tolerance = 10 ** random.uniform(-2.5, -0.5)
    mesh = tessellate(shape, tolerance)
    solid = trimesh.Trimesh(mesh.vertices, mesh.faces)

    assert len(solid.vertices) == len(mesh.vertices), "welding found twins"
    assert solid.is_volume
    assert len(mesh.faces) == count_triangles(shape, tolerance)
    assert solid.extents == pytest.approx([width, width, height], abs=1e-9)
    assert (np.einsum("ij,ij->i", solid.face_normals, solid.triangles_center) > 0).all()
    inside_faces = random.dirichlet([1, 1, 1], 40) @ mesh.vertices[mesh.faces]
    assert np.abs(distance_to_surface(shape, inside_faces)).max() <= tolerance


def test_normals_are_the_true_surfaces_and_uvs_look_from_above():
    shape = Biconvex(21.9, 9.2)
    mesh = tessellate(shape)
    assert distance_to_surface(shape, mesh.vertices + 0.5 * mesh.normals) == pytest.approx(0.5)
    assert np.linalg.norm(mesh.normals, axis=1) == pytest.approx(1)
    assert mesh.uvs[mesh.vertices[:, 0].argmax()] == pytest.approx([1, 0.5])
    assert mesh.uvs[mesh.vertices[:, 1].argmin()] == pytest.approx([0.5, 0])


def test_an_obj_holds_the_mesh_and_names_no_other_file():
    mesh = tessellate(Biconvex(21.9, 9.2))
    text = to_obj(mesh, "a stone")
    rows = [line.split() for line in text.splitlines() if line and not line.startswith("#")]
    assert {row[0] for row in rows} == {"v", "vn", "vt", "f"}
    for kind, expected in (("v", mesh.vertices), ("vn", mesh.normals), ("vt", mesh.uvs)):
        assert np.array([row[1:] for row in rows if row[0] == kind], float) == pytest.approx(
            expected, abs=1e-7
        )
    assert trimesh.load_mesh(io.StringIO(text), "obj").is_volume


@pytest.mark.parametrize(("tolerance", "cause"), [(0, "at least"), (np.nan, "at least"), (1e-6, "triangles")])
def test_absurd_tolerances_are_refused(tolerance, cause):
    with pytest.raises(ShapeError, match=cause):
        tessellate(Biconvex(22, 9), tolerance)
