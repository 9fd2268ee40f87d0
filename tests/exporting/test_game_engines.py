"""What a game engine needs of a model: a budget, colliders, masses, and materials that it reads rightly."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh

from goishi import Sandbox, export, sized_stone
from goishi_meshes import SHAPES
from goishi_meshes.colliders import stone_collider
from tests.support.gltf import Glb, from_gltf

GAME = "(;SZ[5];B[ba];W[aa];B[ab];W[cc])"  # the third move captures


@pytest.fixture(autouse=True)
def record(goishi):
    Path("game.sgf").write_text(GAME)


def random_shapes():
    random = np.random.default_rng(0)
    for name, shape in SHAPES.items():
        yield sized_stone(shape=name).shape
        yield shape(22, 9, 0)
        for _ in range(3):
            width_mm = random.uniform(5, 60)
            height_mm = random.uniform(0.1, 0.45) * width_mm
            yield shape(width_mm, height_mm, random.uniform(0, 0.6) * height_mm)


@pytest.mark.parametrize("shape", list(random_shapes()), ids=repr)
def test_a_stones_collider_is_small_convex_close_and_lies_level(shape):
    collider = stone_collider(shape)
    solid = trimesh.Trimesh(collider.vertices, collider.faces, process=False)
    assert len(solid.vertices) <= 255
    assert len(solid.faces) <= 255
    assert solid.is_volume
    assert solid.is_convex
    assert solid.extents == pytest.approx([shape.width_mm, shape.width_mm, shape.height_mm])
    directions = trimesh.creation.icosphere(3).vertices
    misses_mm = (directions @ solid.vertices.T).max(axis=1) - shape.supports_mm(directions[:, 2])
    assert np.abs(misses_mm).max() < 0.02 * shape.width_mm
    for up in (1, -1):
        assert solid.area_faces[solid.face_normals[:, 2] * up > 1 - 1e-9].sum() > (0.07 * shape.width_mm) ** 2


def test_each_stone_of_a_scene_has_its_mass_and_shares_a_collider_and_the_board_has_a_box(goishi):
    assert goishi("settle", "game.sgf", "--collider", "--no-textures", "-o", "a.glb").status == 0
    glb = Glb(Path("a.glb"))
    nodes = glb.tree["nodes"]
    colliders = {node["name"]: nodes[node["children"][0]] for node in nodes if "children" in node}
    stones = [node for node in nodes if "extras" in node]
    assert len(stones) == 25
    assert colliders.keys() == {"board", *(node["name"] for node in stones)}
    assert all(child["name"] == f"{name}-collider-convcolonly" for name, child in colliders.items())
    assert len({child["mesh"] for child in colliders.values()}) == 3

    (box,) = glb.tree["meshes"][colliders["board"]["mesh"]]["primitives"]
    corners_mm = from_gltf(glb.attribute(box, "POSITION"))
    assert len(corners_mm) == 8
    assert corners_mm.min(axis=0) == pytest.approx([-58.1, -61.35, -45], abs=1e-3)
    assert corners_mm.max(axis=0) == pytest.approx([58.1, 61.35, 0], abs=1e-3)
    assert glb.tree["materials"][box["material"]]["alphaMode"] == "MASK"

    (shown,) = glb.tree["meshes"][glb.nodes["white-C3"]["mesh"]]["primitives"]
    solid = trimesh.Trimesh(1000 * glb.attribute(shown, "POSITION"), glb.faces(shown)).apply_scale(1e-3)
    solid.density = 1000 * sized_stone().material.density_g_cm3
    extras = glb.nodes["white-C3"]["extras"]
    assert extras["mass_kg"] == pytest.approx(solid.mass, rel=0.01)
    assert extras["inertia_kg_m2"] == pytest.approx(solid.moment_inertia.diagonal(), rel=0.01, abs=0)


def test_an_obj_has_a_group_for_each_object_and_collider(goishi):
    goishi("mesh", "--count", 2, "--triangles", 100, "--collider", "--no-textures", "-o", "a.obj")
    text = Path("a.obj").read_text()
    names = re.findall(r"^o (.*)\ng \1$", text, re.MULTILINE)
    assert names[2:] == [f"{name}-collider-convcolonly" for name in names[:2]]
    assert len(names) == 4
    masses_kg = [float(mass) for mass in re.findall(r"^# mass_kg (.*)", text, re.MULTILINE)]
    assert masses_kg == pytest.approx([sized_stone().mass_g / 1000] * 2, rel=0.03)
    solids = trimesh.load_scene("a.obj", split_objects=True, group_material=False).geometry.values()
    centres_mm = sorted(solid.bounds.mean(axis=0).round(3).tolist() for solid in solids)
    assert centres_mm[::2] == centres_mm[1::2]


def test_a_urdf_collides_the_collider_and_shows_the_stone(goishi):
    goishi("mesh", "--collider", "--no-textures", "-o", "a.urdf")
    link = ElementTree.parse("a.urdf").find("link")
    shown, collided = (
        trimesh.load_mesh(link.find(f"{role}/geometry/mesh").get("filename"))
        for role in ("visual", "collision")
    )
    assert len(shown.faces) > 4000
    assert len(collided.faces) <= 255
    assert collided.bounds == pytest.approx(shown.bounds, abs=1e-8)


def test_godot_reads_no_stone_of_an_obj_as_metal(goishi):
    goishi("mesh", "--color", "black", "-o", "a.obj")
    rows = [line.split() for line in Path("a.mtl").read_text().splitlines()]
    key, *values = [row for row in rows if row[0] in ("Ks", "Ns")][-1]  # Godot keeps the last
    assert key == "Ks"
    assert max(map(float, values)) < 0.07


@pytest.mark.parametrize(
    "line",
    [
        "mesh -o a.stl --collider",
        "mesh -o a --format 3mf --collider",
        "mesh -o a.glb --halves --collider",
        "mesh -o a.glb --item bowl --collider",
        "mesh -o a.glb --tiles 200 --collider",
        "mesh -o a.stl --no-textures",
        "settle game.sgf -o a.ply --collider",
        "settle game.sgf -o a.3mf --no-textures",
        "settle game.sgf --no-bowls",
    ],
)
def test_an_option_that_the_model_has_no_use_for_is_refused(goishi, line):
    run = goishi(*line.split())
    assert run.status == 2
    assert run.err.startswith(f"goishi: {line.split()[-1]} does not apply here")
    assert [path.name for path in Path().iterdir()] == ["game.sgf"]


def test_a_scene_keeps_its_budget_at_each_level_and_its_furniture_follows(goishi):
    goishi("settle", "game.sgf", "--triangles", 400, "--lods", 3, "--no-textures", "-o", "a.glb")
    levels = [Glb(Path(f"a_LOD{level}.glb")) for level in range(3)]
    for glb, budget in zip(levels, (400, 133, 44), strict=True):
        stones = [glb.triangles(node) for node in glb.nodes.values() if "extras" in node]
        assert len(stones) == 25
        assert 0.6 * budget < min(stones) <= max(stones) <= budget
    bowls = [glb.triangles(glb.nodes["black-bowl"]) for glb in levels]
    assert bowls[0] > bowls[1] > bowls[2]


def test_a_scene_without_bowls_has_only_the_board_and_its_stones(goishi):
    run = goishi("settle", "game.sgf", "--no-bowls", "--no-textures", "--json", "-o", "a.glb")
    assert "bowls" not in json.loads(run.out)
    assert Glb(Path("a.glb")).nodes.keys() == {"board", "black-B5", "black-A4", "white-C3"}

    goishi("settle", "game.sgf", "--no-bowls", "--no-textures", "--moves", "3..", "-o", "run.glb")
    glb = Glb(Path("run.glb"))
    assert glb.nodes.keys() == {"board", "black-B5", "black-A4", "white-C3", "white-stone-2"}
    assert glb.channels("white-stone-2")["scale"][1][[0, -1], 0] == pytest.approx([1, 0], abs=1e-3)
    assert glb.channels("white-C3")["scale"][1][[0, -1], 0] == pytest.approx([0, 1], abs=1e-3)


def test_a_lifted_bowl_takes_its_stones_out_of_a_scene_without_bowls():
    with Sandbox() as sandbox:
        sandbox.drop(-150, 0)
        sandbox.lift_bowl("black")
        sandbox.carry_bowl(0, 0)
        sandbox.advance(1.5)
        export(sandbox, "a.glb", bowls=False, textures=False, triangles=50)
    assert len(Glb(Path("a.glb")).nodes.keys() - {"board"}) == 1


def only_material(name):
    glb = Glb(Path(name))
    primitive = glb.tree["meshes"][0]["primitives"][0]
    return glb, primitive, glb.tree["materials"][primitive["material"]]


def test_slate_has_relief_and_polished_shell_has_none(goishi):
    goishi("mesh", "--color", "white", "-o", "white.glb")
    _, primitive, material = only_material("white.glb")
    assert "normalTexture" not in material
    assert "TANGENT" not in primitive["attributes"]

    goishi("mesh", "--color", "black", "-o", "black.glb")
    glb, primitive, material = only_material("black.glb")
    base = material["pbrMetallicRoughness"]
    roughness = glb.texels(base["metallicRoughnessTexture"])[..., 1] * base["roughnessFactor"]
    goishi("mesh", "--color", "black", "--no-textures", "-o", "plain.glb")
    plain = only_material("plain.glb")[2]["pbrMetallicRoughness"]
    assert roughness.mean() == pytest.approx(plain["roughnessFactor"], abs=0.02)
    assert np.corrcoef(roughness.ravel(), glb.texels(base["baseColorTexture"])[..., 1].ravel())[0, 1] > 0.5
    assert 0.02 < (2 * glb.texels(material["normalTexture"])[..., :2] - 1).std() < 0.15

    # Seen from above, u runs along x and v along −z, on the underside too.
    normals, tangents = (glb.attribute(primitive, name) for name in ("NORMAL", "TANGENT"))
    assert np.linalg.norm(tangents[:, :3], axis=1) == pytest.approx(1, abs=1e-5)
    assert np.sum(normals * tangents[:, :3], axis=1) == pytest.approx(0, abs=1e-5)
    on_caps = np.abs(normals[:, 1]) > 0.9
    assert tangents[on_caps, 0].min() > 0.85
    assert (np.cross(normals, tangents[:, :3]) * tangents[:, 3:])[on_caps, 2].max() < -0.85


def test_the_lines_of_a_board_are_raised_and_glossy(goishi):
    goishi("mesh", "--board", 3, "-o", "board.glb")
    glb, _, material = only_material("board.glb")
    base = material["pbrMetallicRoughness"]
    is_ink = glb.texels(base["baseColorTexture"])[..., 0] < 0.4
    roughness = glb.texels(base["metallicRoughnessTexture"])[..., 1]
    assert roughness[is_ink].mean() < roughness[~is_ink].mean() - 0.1
    # glTF's normals have red to the picture's right and green to its top. A ridge's face away from it.
    red, green, _ = 2 * glb.texels(material["normalTexture"]).transpose(2, 0, 1) - 1
    assert red[is_ink & ~np.roll(is_ink, 1, axis=1)].mean() < -0.1  # at the left edge of a line
    assert green[is_ink & ~np.roll(is_ink, 1, axis=0)].mean() > 0.1  # at its top edge
