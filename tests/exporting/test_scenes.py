import json
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from tests.support.gltf import Glb, from_gltf

GAME = "(;SZ[5];B[ba];W[aa];B[ab];W[cc])"  # the third move captures


@pytest.fixture
def settle(goishi):
    Path("game.sgf").write_text(GAME)
    return lambda *options: json.loads(goishi("settle", "game.sgf", "--json", *options).out)


@pytest.mark.parametrize("suffix", ["glb", "3mf", "obj", "stl", "ply"])
def test_a_position_has_each_stone_where_it_settled(settle, suffix):
    untextured = ["--no-textures"] if suffix in ("glb", "obj") else []
    stones = settle("-o", f"scene.{suffix}", "--shape", "chinese", "--tolerance", 0.02, *untextured)["stones"]
    whole = trimesh.load_scene(f"scene.{suffix}").to_mesh()
    vertices = from_gltf(whole.vertices) if suffix == "glb" else whole.vertices
    on_board = (np.abs(vertices[whole.faces][..., :2]).max(axis=(1, 2)) < 62) & (
        vertices[whole.faces][..., 2].min(axis=1) > -0.01
    )
    solids = [solid for solid in trimesh.Trimesh(vertices, whole.faces[on_board]).split() if solid.is_volume]
    found, reported = (
        np.array(sorted(map(list, centres)))
        for centres in ([s.center_mass for s in solids], [s["position_mm"] for s in stones])
    )
    assert found == pytest.approx(reported, abs=0.01)


def test_a_glb_stores_each_kind_of_stone_once_and_neighbours_differ_in_their_grain(goishi):
    Path("game.sgf").write_text("(;SZ[9]AB[aa:cc]AW[dd:ff])")
    goishi("settle", "game.sgf", "-o", "scene.glb")
    tree = Glb(Path("scene.glb")).tree
    for color in ("black", "white"):
        stones = [
            (node["translation"], tree["meshes"][node["mesh"]]["primitives"][0])
            for node in tree["nodes"]
            if node["name"].startswith(color) and "stone" in tree["meshes"][node["mesh"]]["name"]
        ]
        assert len(stones) >= 40
        assert len({(p["attributes"]["POSITION"], p["indices"], p["material"]) for _, p in stones}) == 1
        neighbours = KDTree(from_gltf([place for place, _ in stones])).query_pairs(25)
        grains = [primitive["attributes"]["TEXCOORD_0"] for _, primitive in stones]
        assert len(neighbours) > 50
        assert all(grains[one] != grains[other] for one, other in neighbours)


def test_a_run_of_moves_ends_where_the_stones_settle(settle):
    stones = {stone["point"]: stone for stone in settle("-o", "run.glb", "--moves", "3..")["stones"]}
    glb = Glb(Path("run.glb"))
    first, second = (glb.channels(name) for name in ("black-A4", "white-C3"))
    for channels, point in ((first, "A4"), (second, "C3")):
        times, places = channels["translation"]
        assert (np.diff(times) > 0).all()
        assert from_gltf(places[-1]) == pytest.approx(stones[point]["position_mm"], abs=1e-3)
    (_, appears), sizes = second["scale"]
    assert appears > 2
    assert sizes[:, 0] == pytest.approx([0, 1], abs=1e-3)
    captured = from_gltf(glb.channels("white-stone-2")["translation"][1])
    assert captured[0, 0] < -30, "it does not go to Black's lid"
    assert captured[-1, 0] > 100, "it does not go to Black's lid"


def test_a_stone_leaves_the_top_of_its_heap_in_an_animation(settle):
    top = settle("--move", 2, "--bowls")["bowls"]["black"][-1]
    settle("-o", "run.glb", "--moves", "3..3")
    glb = Glb(Path("run.glb"))
    assert sum("in-bowl" in name for name in glb.nodes) == 25 - 2
    assert from_gltf(glb.channels("black-A4")["translation"][1][0]) == pytest.approx(
        top["position_mm"], abs=1e-3
    )
    assert glb.channels("black-in-bowl-23")["scale"][1][-1].max() < 1e-3


def test_no_transform_of_an_animation_is_singular(settle):
    settle("-o", "run.glb", "--moves", "1..", "--no-textures")
    glb = Glb(Path("run.glb"))
    scales = [glb.channels(name)["scale"][1] for name in glb.nodes if "scale" in glb.channels(name)]
    assert len(scales) > 5
    assert np.concatenate(scales).prod(axis=1).min() > 0  # in single precision, as importers work
    assert not any("scale" in node or "matrix" in node for node in glb.nodes.values())


def test_an_animated_drop_is_the_traced_one(goishi):
    goishi(
        "drop",
        "--tilt",
        30,
        "--direction",
        40,
        "--gap",
        5,
        "--spin",
        20,
        "--duration",
        0.5,
        "--trace",
        "t.csv",
        "-o",
        "d.glb",
    )
    trace, channels = (
        np.loadtxt("t.csv", delimiter=",", skiprows=1),
        Glb(Path("d.glb")).channels("white-stone-1"),
    )
    assert channels["rotation"][0] == pytest.approx(trace[:, 0], abs=1e-6)
    assert from_gltf(channels["translation"][1]) == pytest.approx(trace[:, 1:4], abs=1e-4)
    axes = from_gltf(Rotation.from_quat(channels["rotation"][1].astype(float)).apply((0, 1, 0))) / 1000
    assert axes == pytest.approx(Rotation.from_quat(trace[:, 4:8]).apply((0, 0, 1)), abs=1e-5)


def test_each_exported_dish_has_its_own_timber(settle):
    settle("--move", 0, "--no-textures", "-o", "scene.glb")
    glb = Glb(Path("scene.glb"))
    nodes = [glb.nodes[f"{color}-{dish}"] for color in ("black", "white") for dish in ("bowl", "lid")]
    assert len({glb.tree["meshes"][node["mesh"]]["primitives"][0]["material"] for node in nodes}) == 4
