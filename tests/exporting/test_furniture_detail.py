import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from goishi import Equipment, Goban, InputError, Table, export
from goishi.appearance import solids

EQUIPMENT = Equipment(Goban(9, 9))
PIECES = {
    "bowl": EQUIPMENT.bowls["black"],
    "lid": EQUIPMENT.lids["black"],
    "board": EQUIPMENT.goban,
    "floor board": EQUIPMENT.goban.on_legs(),
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def exported(piece, name="a.ply", **options):
    export(piece, name, **options)
    return trimesh.load_mesh(name)


def points_on(mesh):
    """Each triangle's corners, its centre and the middles of its edges."""
    blends = np.array([(1, 0, 0), (0.5, 0.5, 0), (0, 0.5, 0.5), (0.5, 0, 0.5), (1 / 3, 1 / 3, 1 / 3)])
    return (blends @ mesh.triangles).reshape(-1, 3)


@pytest.mark.parametrize("name", ["bowl", "lid"])
@pytest.mark.parametrize("tolerance_mm", [0.02, 0.3, 3])
def test_a_dish_is_within_its_tolerance_of_its_true_profile(name, tolerance_mm):
    dish = PIECES[name]
    outer, inner = dish.geometry.outer.points_mm(20_000), dish.geometry.inner.points_mm(20_000)
    outer = outer[outer[:, 1] >= 0]
    across = (outer[-1] - inner[-1]) / 2
    angles = np.linspace(0, np.pi, 4000)[:, None]
    lip = inner[-1] + across * (1 + np.cos(angles)) + 0.6 * np.sin(angles) * (-across[1], across[0])
    flats = [np.linspace((0, arc[0, 1]), arc[0], 20_000) for arc in (outer, inner)]
    x, y, z = points_on(exported(dish, tolerance_mm=tolerance_mm)).T
    errors_mm, _ = KDTree(np.vstack([outer, lip, inner, *flats])).query(np.column_stack([np.hypot(x, y), z]))
    assert tolerance_mm / 2 < errors_mm.max() <= tolerance_mm


@pytest.mark.parametrize("tolerance_mm", [0.002, 0.05, 0.4])
def test_a_board_is_within_its_tolerance_of_a_rounded_box(tolerance_mm):
    goban = PIECES["board"]
    half_mm = np.array([*goban.half_outline_mm, goban.thickness_mm / 2])
    points = points_on(exported(goban, tolerance_mm=tolerance_mm)) + np.array([0, 0, half_mm[2]])
    errors_mm = np.abs(np.linalg.norm(np.maximum(np.abs(points) - half_mm + 0.5, 0), axis=1) - 0.5)
    assert tolerance_mm / 4 < errors_mm.max() <= tolerance_mm


@pytest.mark.parametrize("tolerance_mm", [0.3, 2, 30])
def test_a_leg_is_within_its_tolerance_of_a_far_finer_one(tolerance_mm):
    def side(tolerance_mm):
        face = solids.leg_faces(PIECES["floor board"].solids[1], 0, tolerance_mm)["side"]
        vertices = face.sheet[..., :3].reshape(-1, 3)
        return trimesh.Trimesh(vertices, face.triangles.reshape(-1, 3), process=False)

    fine = side(tolerance_mm / 10)
    points = np.random.default_rng(0).permutation(points_on(side(tolerance_mm)))[:500]
    _, near = KDTree(fine.triangles_center).query(points, 100)
    points = np.repeat(points, 100, axis=0)
    gaps = trimesh.triangles.closest_point(fine.triangles[near.ravel()], points) - points
    assert np.linalg.norm(gaps, axis=1).reshape(-1, 100).min(axis=1).max() <= tolerance_mm


@pytest.mark.parametrize("name", PIECES)
@pytest.mark.parametrize("triangles", [1000, 5000])
def test_a_budget_gives_a_closed_solid_that_uses_much_of_it(name, triangles):
    solid = exported(PIECES[name], triangles=triangles)
    assert solid.is_volume
    assert 0.55 * triangles < len(solid.faces) <= triangles


def test_a_bowl_for_a_printer_keeps_its_budget_once_it_is_mended():
    solid = exported(PIECES["bowl"], "a.stl", triangles=500)
    assert solid.is_volume
    assert 250 < len(solid.faces) <= 500


def test_each_level_of_detail_has_a_third_of_the_triangles(goishi):
    rows = json.loads(goishi("mesh", "--item", "bowl", "--lods", 3, "-o", "bowl.ply", "--json").out)
    assert [Path(row["file"]).stem for row in rows] == ["bowl_LOD0", "bowl_LOD1", "bowl_LOD2"]
    counts = np.array([len(trimesh.load_mesh(row["file"]).faces) for row in rows])
    assert counts[0] / counts == pytest.approx([1, 3, 9], rel=0.15)


def test_grooves_are_kept_in_the_finest_level_and_never_dropped_for_a_budget():
    board = Goban(5, 5)
    finest, coarser = export(board, "board.stl", lods=2).manifest
    assert finest["volume_mm3"] < coarser["volume_mm3"]
    assert finest["height_mm"] == coarser["height_mm"]
    with pytest.raises(InputError, match=r"needs at least .* `grooves_mm` 0"):
        export(board, "small.stl", triangles=100)
    assert export(board, "fine.stl", tolerance_mm=0.002).manifest[0]["triangles"] > finest["triangles"]


def test_a_budget_for_stones_leaves_a_printed_board_its_grooves_and_says_so(goishi):
    options = "--item", "stone,board", "--board", 5, "--format", "stl", "-o", "out", "--json"
    usual, run = goishi("mesh", *options), goishi("mesh", *options, "--triangles", 200)
    stone, board = json.loads(run.out)
    assert stone["triangles"] <= 200
    assert board == json.loads(usual.out)[1]
    assert run.err.startswith("goishi: warning: this board needs at least")


def test_in_a_scene_the_budget_is_each_stone_s_and_the_tolerance_everything_s():
    def triangles(**options):
        export(Table(3), "a.glb", textures=False, **options)
        counts = Counter()
        for name, mesh in trimesh.load_scene("a.glb").geometry.items():
            counts[re.search("stone|bowl|lid|board", name)[0]] += len(mesh.faces)
        return counts

    usual, budgeted, coarse = triangles(), triangles(triangles=100), triangles(tolerance_mm=1)
    assert 2 * 80 < budgeted["stone"] <= 2 * 100  # one of each colour
    assert budgeted["bowl"] == usual["bowl"]
    for name in ("stone", "bowl", "lid", "board"):
        assert coarse[name] < usual[name] / 4
