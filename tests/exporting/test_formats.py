import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh
from PIL import Image

from goishi.physics.bullet.quiet_import import pybullet


def load(path):
    scene = trimesh.load_scene(path)
    whole = scene.to_mesh()
    return trimesh.Trimesh(whole.vertices * 1000, whole.faces).apply_scale(1e-3)


@pytest.mark.parametrize("stone", ["--bevel 1.5", "--bevel 0", "--shape smooth", "--shape chinese"])
@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb", "3mf"])
def test_each_format_reads_back_closed_in_its_own_convention(goishi, suffix, stone):
    assert goishi("mesh", "--width", 22, "--height", 9, *stone.split(), "-o", f"a.{suffix}").status == 0
    solid = load(f"a.{suffix}")
    assert solid.is_volume
    assert solid.extents == pytest.approx([0.022, 0.009, 0.022] if suffix == "glb" else [22, 22, 9], rel=1e-6)


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb", "3mf"])
def test_units_and_the_up_axis_can_be_overridden(goishi, suffix):
    up = "z" if suffix == "glb" else "y"
    goishi(
        "mesh",
        "--width",
        25.4,
        "--height",
        10.16,
        "--shape",
        "chinese",
        "--units",
        "in",
        "--up",
        up,
        "-o",
        f"a.{suffix}",
    )
    solid, axis = load(f"a.{suffix}"), "xyz".index(up)
    assert solid.is_volume
    assert solid.extents == pytest.approx(1 - 0.6 * np.eye(3)[axis], rel=1e-6)
    assert solid.bounds[1, axis] > -solid.bounds[0, axis], "the dome is not on top"


@pytest.mark.parametrize(("options", "unit"), [((), "millimeter"), (("--units", "cm"), "centimeter")])
def test_a_3mf_states_its_unit(goishi, options, unit):
    goishi("mesh", *options, "-o", "a.3mf")
    with zipfile.ZipFile("a.3mf") as package:
        assert ElementTree.fromstring(package.read("3D/3dmodel.model")).get("unit") == unit


def test_an_obj_finds_its_texture_whatever_it_is_named(goishi):
    goishi("mesh", "-o", "out/my stone #1.obj")
    goishi("mesh", "--color", "black", "-o", "out/black.obj")
    white, black = (
        np.asarray(trimesh.load_mesh(f"out/{name}.obj").visual.material.image)[..., 2]
        for name in ("my stone #1", "black")
    )
    assert black.max() < 60 < 180 < white.min()
    assert white.std(axis=1).mean() > 1.5, "it shows no growth lines"


def test_without_textures_an_obj_is_one_file_and_a_sharp_rim_is_still_welded(goishi):
    goishi("mesh", "--bevel", 0, "--no-textures", "-o", "a.obj")
    assert [path.name for path in Path().iterdir()] == ["a.obj"]
    rows = [line.split() for line in Path("a.obj").read_text().splitlines()[1:]]
    assert {row[0] for row in rows} == {"o", "g", "v", "vt", "vn", "s", "f"}
    vertices = np.array([row[1:] for row in rows if row[0] == "v"], float)
    faces = np.array([[corner.split("/")[0] for corner in row[1:]] for row in rows if row[0] == "f"], int) - 1
    assert trimesh.Trimesh(vertices, faces, process=False).is_volume


def test_pybullet_reads_the_true_mass_and_inertia_from_a_urdf(goishi):
    goishi("mesh", "--shape", "chinese", "-o", "stone.urdf")
    goishi("mesh", "--shape", "chinese", "--tolerance", 0.001, "--units", "m", "-o", "stone.stl")
    fine, client = load("stone.stl"), pybullet.connect(pybullet.DIRECT)
    fine.density = 2940
    body = pybullet.loadURDF(
        str(Path("stone.urdf").resolve()), flags=pybullet.URDF_USE_INERTIA_FROM_FILE, physicsClientId=client
    )
    mass, _, moments, *_ = pybullet.getDynamicsInfo(body, -1, client)
    pybullet.disconnect(client)
    assert (mass, *moments) == pytest.approx((fine.mass, *fine.moment_inertia.diagonal()), rel=1e-3)
    assert load("stone-urdf.obj").bounds == pytest.approx(fine.bounds, abs=1e-8)


@pytest.mark.parametrize(
    ("options", "extents"),
    [
        ("--item board", (424.2, 454.5, 6)),
        ("--item board --shape chinese --grooves 0 --thickness 40", (460, 490, 40)),
        ("--item board --board 9x13 --floor-board", (204.2, 312.3, 272.5)),
        ("--item bowl", (146, 146, 76)),
        ("--item lid", (126, 126, 24)),
    ],
)
def test_the_furniture_is_closed_and_of_its_true_size(goishi, options, extents):
    goishi("mesh", *options.split(), "-o", "a.stl")
    assert load("a.stl").is_volume
    assert load("a.stl").extents == pytest.approx(extents, rel=1e-6 if "board" in options else 0.03)


def test_the_boards_texture_has_its_lines_where_the_points_are(goishi):
    goishi("mesh", "--item", "board", "--board", "9x13", "-o", "board.obj")
    dark = np.asarray(Image.open("goishi-board-japanese-9x13-top-basecolor.png"))[..., 0] < 100
    for axis, (lines, spacing, outline) in enumerate([(9, 22, 204.2), (13, 23.7, 312.3)]):
        edges = np.flatnonzero(np.diff(dark.mean(axis=axis) > 0.5)).reshape(-1, 2) + 1
        middles = (edges.mean(axis=1) / len(dark) - 0.5) * outline
        assert middles == pytest.approx((np.arange(lines) - lines // 2) * spacing, abs=0.15)


def test_halves_lie_side_by_side_on_the_printers_bed(goishi):
    goishi("mesh", "--halves", "--pin", 0, "--bevel", 1.5, "-o", "a.stl")
    halves = load("a.stl").split()
    assert [half.bounds[:, 2].tolist() for half in halves] == [pytest.approx([0, 4.6])] * 2
    assert sum(half.volume for half in halves) == pytest.approx(1972.78, rel=0.005)
