"""Printed parts, as trimesh reads them back from their files."""

import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from matplotlib.path import Path as Outline
from scipy.spatial import KDTree

from goishi import export
from goishi.equipment.goban import Goban, Point
from goishi.equipment.stones import StoneSpec
from tests.support.folders import assert_refused


def read(path):
    solid = trimesh.load_mesh(path)
    assert solid.is_volume
    assert np.degrees(solid.face_angles.min()) > 9.9
    return solid


def heights(solid, places):
    """The highest level face above each place, or NaN where there is none."""
    corners = solid.triangles[solid.face_normals[:, 2] > 0.999]
    sides = np.roll(corners, -1, axis=1) - corners
    found = []
    for place in places:
        to = place - corners[..., :2]
        is_under = (sides[..., 0] * to[..., 1] - sides[..., 1] * to[..., 0] > -1e-9).all(axis=1)
        found.append(corners[is_under, 0, 2].max() if is_under.any() else np.nan)
    return np.array(found)


def outline(tile):
    """Points a twentieth of a millimetre apart round a tile, and the shape that they bound."""
    (loop,) = tile.section([0, 0, 1], tile.bounds[0] + 0.1).discrete
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(loop, axis=0), axis=1)))
    at = np.arange(0, along[-1], 0.05)
    return np.column_stack([np.interp(at, along, loop[:, axis]) for axis in (0, 1)]), Outline(loop[:, :2])


def overlap(one, other, shift=(0, 0)):
    return other[1].contains_points(one[0] + shift).any()


@pytest.mark.parametrize("suffix", ["stl", "3mf"])
def test_a_board_for_a_printer_is_thin_and_has_its_lines_and_stars(goishi, suffix):
    assert goishi("mesh", "--board", 9, "-o", f"board.{suffix}") == (0, f"board.{suffix}\n", "")
    board = read(f"board.{suffix}")
    assert board.extents == pytest.approx([204.2, 217.5, 6])
    grooved = [(0.45, 10), (10, -0.45), (88, 94.8), (1.2, 1.2), (45.2, 48.6), (-42.8, -46.2)]
    level = [(0.55, 10), (10, -0.55), (89, 94.8), (1.5, 1.5), (23.2, 1.2), (100, 0)]
    assert heights(board, np.array(grooved + level)) == pytest.approx([-0.6] * 6 + [0] * 6)


def test_a_board_for_an_artist_is_cut_only_on_request(goishi):
    for options, extent, depth in [("", 45, 0), ("--thickness 12", 12, 0), ("--grooves 1", 45, 1)]:
        assert goishi("mesh", "--board", 3, *options.split(), "--no-textures", "-o", "board.obj").status == 0
        mesh = trimesh.load_scene("board.obj").to_mesh()
        board = trimesh.Trimesh(mesh.vertices, mesh.faces)
        assert board.is_volume
        assert (board.extents[2], *heights(board, np.zeros((1, 2)))) == pytest.approx((extent, -depth))


def test_a_thickness_of_the_boards_own_is_kept(tmp_path):
    export(Goban(3, 3, thickness_mm=20), tmp_path / "board.stl")
    assert read(tmp_path / "board.stl").extents[2] == pytest.approx(20)


def test_a_board_that_few_printers_take_points_to_tiles(goishi):
    assert "--tiles" in goishi("mesh", "--board", "2x13", "--thickness", 3, "-o", "a.stl").err
    assert goishi("mesh", "--board", "2x13", "--tiles", 220, "-o", "a.stl") == (
        0,
        "a-A1-of-1x2.stl\na-A2-of-1x2.stl\n",
        "",
    )


@pytest.mark.parametrize("seed", range(5))
def test_tiles_fit_the_bed_lock_together_and_spare_every_intersection(tmp_path, seed):
    check_random_tiles(tmp_path, seed, most_lines=9)


def check_random_tiles(folder, seed, most_lines):
    random = np.random.default_rng(seed)
    columns, rows = random.integers(5, most_lines + 1, 2).tolist()
    goban = Goban(columns, rows if seed % 3 else columns).in_style(random.choice(["japanese", "chinese"]))
    bed = random.uniform(100, max(101, 1.8 * max(goban.half_outline_mm)))
    depth, thickness, gap = random.uniform([0.2, 3, 0.05], [2, 30, 0.5])
    files, _ = export(
        goban, folder, format="stl", tiles_mm=bed, grooves_mm=depth, thickness_mm=thickness, clearance_mm=gap
    )
    tiles = [read(file) for file in files]
    assert len(tiles) > 1
    assert all(tile.body_count == 1 and max(tile.extents[:2]) <= bed - 10 + 1e-4 for tile in tiles)
    whole = trimesh.util.concatenate(tiles)
    assert whole.extents == pytest.approx([*np.multiply(2, goban.half_outline_mm), thickness])

    points = np.array([goban.position_mm(Point(*at)) for at in np.ndindex(goban.columns, goban.rows)])
    assert heights(whole, points) == pytest.approx(-depth, abs=1e-5)
    outlines = [outline(tile) for tile in tiles]
    assert KDTree(np.vstack([edge for edge, _ in outlines])).query(points)[0].min() > 7.5

    places = [(ord(name[0]), int(name[1:])) for name in (file.stem.split("-")[-3] for file in files)]
    for (at, one), (other_at, other) in itertools.combinations(zip(places, outlines, strict=True), 2):
        assert not overlap(one, other)
        if np.abs(np.subtract(at, other_at)).sum() == 1:
            assert KDTree(one[0]).query(other[0], distance_upper_bound=1)[0].min() == pytest.approx(
                gap, abs=0.01
            )
            for turn in np.arange(8) * np.pi / 4:
                assert overlap(one, other, 2.2 * gap * np.array([np.cos(turn), np.sin(turn)])), (
                    "it slides out"
                )


@pytest.mark.parametrize("seed", range(12))
def test_halves_have_a_blind_hole_that_takes_a_piece_of_filament(tmp_path, seed):
    random = np.random.default_rng(seed)
    width, height, tolerance = random.uniform([18, 3.6, 0.01], [26, 13, 0.1])
    shape, bevel = random.choice(["biconvex", "smooth"]), height * random.uniform(0.05, 0.5)
    stone = StoneSpec(width=width, height=height, bevel=bevel, shape=str(shape))
    export(stone, tmp_path / "halves.stl", halves=True, tolerance_mm=tolerance)
    halves = read(tmp_path / "halves.stl").split()
    assert len(halves) == 2
    for half in halves:
        assert half.euler_number == 2
        assert half.bounds[:, 2] == pytest.approx([0, height / 2])
        middles = half.triangles_center - [*half.bounds.mean(axis=0)[:2], 0]
        inwards = -np.einsum("ij,ij->i", middles, half.face_normals)
        is_wall = (np.abs(half.face_normals[:, 2]) < 1e-4) & (inwards > 0)
        assert inwards[is_wall] == pytest.approx(1.0, abs=1e-4)
        assert min(0.25 * height, 3) <= half.triangles[is_wall, :, 2].max() + 0.4 <= height / 2 - 0.2


def test_a_stone_too_thin_for_a_hole_has_none_and_holes_keep_to_a_budget(goishi):
    goishi("mesh", "--width", 20, "--height", 2.2, "--halves", "--tolerance", 0.05, "-o", "thin.stl")
    assert all(half.volume > 0.995 * half.convex_hull.volume for half in read("thin.stl").split())
    (row,) = json.loads(goishi("mesh", "--halves", "--triangles", 2000, "--json", "-o", "a.stl").out)
    assert 1800 < len(read("a.stl").faces) == row["triangles"] <= 2000
    assert 0.5 * row["tolerance_mm"] < row["error_mm"] <= row["tolerance_mm"]


@pytest.mark.parametrize("item", ["bowl", "lid", "board --board 5 --floor-board"])
def test_turned_parts_have_no_slivers(goishi, item):
    goishi("mesh", "--item", *item.split(), "-o", "a.stl")
    assert read("a.stl").volume > 50_000


@pytest.mark.parametrize(
    ("options", "counts"),
    [
        ("--size 25,33,40", [3]),
        ("--size 30,31,32,33,34 --color black,white --tiles 100", [9, 1]),
        ("--count 11 --tiles 100", [9, 2]),
        ("--count 5 --halves --tiles 100", [3, 2]),
        ("--count 10 --halves --tiles 135 --shape chinese", [10]),
    ],
)
def test_a_plate_has_its_stones_apart_and_on_the_bed(goishi, options, counts):
    names = goishi("mesh", *options.split(), "--tolerance", 0.2, "-o", "plate.3mf").out.split()
    plates = [np.array([stone.bounds for stone in trimesh.load_scene(name).dump()]) for name in names]
    assert [len(plate) for plate in plates] == counts
    for plate in plates:
        assert plate[:, 0, 2] == pytest.approx(0, abs=1e-9)
        assert 5 <= plate[..., :2].min() < plate[..., :2].max() <= (130 if "135" in options else 95)
        for one, other in itertools.combinations(plate, 2):
            assert np.maximum(one[0] - other[1], other[0] - one[1]).max() > 2.99


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--grooves 3 --thickness 3", "at least 3.8 mm thick"),
        ("--grooves 0.1", "0.2 to 5 mm"),
        ("--thickness 0", "1 to 300 mm"),
        ("--tiles 60", "too small"),
        ("--tiles 220 --floor-board", "floor board"),
        ("--board 9 --clearance 0.3", "a board that --tiles cuts"),
        ("--item bowl --grooves 1", "--grooves does not apply"),
        ("--item bowl --tiles 200", "--tiles does not apply"),
        ("--pin 2", "stones that --halves cuts"),
        ("--halves --triangles 60", "need at least"),
        ("--halves --tiles 50", "too small"),
    ],
)
def test_impossible_parts_are_refused(goishi, options, cause):
    assert_refused(goishi, f"mesh {options} -o a.stl", cause)


def test_a_users_file_with_a_tiles_name_is_kept(goishi):
    Path("a-A2-of-1x2.stl").write_text("solid mine\nendsolid mine\n")
    assert_refused(goishi, "mesh --board 2x7 --tiles 130 -o a.stl", "a-A2-of-1x2.stl would be lost")


def test_whole_stones_need_no_library_for_solids():
    code = "import sys, goishi.exporting.batch; sys.exit('manifold3d' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
