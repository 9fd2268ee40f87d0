import json
import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.interpolate import LinearNDInterpolator

from goishi import export, sized_stone
from goishi.errors import InputError
from tests.exporting.test_batches import manifest
from tests.support.gltf import Glb

COARSE = ("--tolerance", 0.1)


def face(path):
    """The blue of the texture at places on a stone's top, found through its triangles' UVs."""
    solid = trimesh.load_mesh(path)
    top = solid.vertices[:, 2] > 0
    places = np.mgrid[-6:6:0.1, -6:6:0.1].reshape(2, -1).T
    uvs = LinearNDInterpolator(solid.vertices[top, :2], solid.visual.uv[top])(places) % 1
    blue = np.asarray(solid.visual.material.image)[::-1, :, 2].astype(float)
    return blue[(uvs[:, 1] * len(blue)).astype(int), (uvs[:, 0] * blue.shape[1]).astype(int)]


def test_each_stone_has_its_own_grain_and_the_measures_that_its_row_states(goishi):
    goishi("mesh", "--count", 6, *COARSE, "-o", "out")
    rows = manifest()
    assert len({(row["width_mm"], row["height_mm"]) for row in rows}) == 6
    assert len([*Path("out").glob("*.png")]) == 1
    for row in rows:
        width, height = float(row["width_mm"]), float(row["height_mm"])
        assert trimesh.load_mesh(f"out/{row['file']}").extents == pytest.approx([width, width, height])
        assert (width, height) == (pytest.approx(21.9, abs=0.1), pytest.approx(9.2, abs=0.15))
    faces = [face(f"out/{row['file']}") for row in rows]
    assert all(abs(np.corrcoef(one, other)[0, 1]) < 0.5 for one, other in combinations(faces, 2))


def test_a_seed_gives_the_same_stones_however_many_and_wherever_they_are_asked_for(goishi):
    goishi("mesh", "--count", 3, "--seed", 5, *COARSE, "--format", "stl", "-o", "out")
    few, other = (
        export(sized_stone(), f"seed{seed}", count=2, seed=seed, tolerance_mm=0.1, format="stl").files
        for seed in (5, 6)
    )
    assert all(file.read_bytes() == Path("out", file.name).read_bytes() for file in few)
    assert all(file.read_bytes() != Path("out", file.name).read_bytes() for file in other)


@pytest.mark.parametrize("stone", ["--size 30", "--width 23 --height 7 --shape chinese", "--lods 2"])
def test_a_sets_manifest_makes_the_same_stones_again(goishi, stone):
    goishi("mesh", "--count", 2, *stone.split(), *COARSE, "-o", "out")
    levels = stone.split() if "lods" in stone else []
    assert goishi("mesh", "out/manifest.csv", *levels, *COARSE, "-o", "again").err == ""
    assert all(file.read_bytes() == Path("again", file.name).read_bytes() for file in Path("out").iterdir())


def test_a_released_manifest_is_read_and_added_to(goishi):
    shutil.copytree(Path(__file__).parent / "released" / "batch", "out")
    before = manifest()
    goishi("mesh", "--count", 2, *COARSE, "--format", "stl", "-o", "out")
    *kept, _, last = manifest()
    assert kept == [row | {"name": "", "grain": "", "version": "2"} for row in before]
    assert last["name"] == "white-size33-bevel3.5-002"


@pytest.mark.parametrize("suffix", ["obj", "glb", "stl"])
def test_a_set_in_one_file_lies_apart_on_the_ground(goishi, suffix):
    options = "--count 3 --color black,white --units mm --up z --json"
    rows = json.loads(goishi("mesh", *options.split(), *COARSE, "-o", f"set.{suffix}").out)
    whole = trimesh.load_scene(f"set.{suffix}").to_mesh()
    stones = trimesh.Trimesh(whole.vertices, whole.faces).split()
    assert [stone.bounds[0, 2] for stone in stones] == pytest.approx([0] * 6, abs=1e-5)
    assert sorted(stone.extents[2] for stone in stones) == pytest.approx(sorted(r["height_mm"] for r in rows))
    assert min(np.linalg.norm(a.centroid - b.centroid) for a, b in combinations(stones, 2)) > 24


def test_a_kind_at_the_limit_of_the_possible_still_has_individuals(goishi):
    assert goishi("mesh", "--width", 5, "--height", 0.5, "--count", 8, *COARSE, "-o", "a.stl").status == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--count 400 --size all -o out", "the limit is 10,000"),
        ("--count 9 --tolerance 0.00005 -o out.obj", "the limit for one file"),
        ("--count 2 -o out.urdf", "one whole stone"),
        ("--count 2 --item bowl -o out", "it is for stones"),
    ],
)
def test_an_impossible_set_is_refused_before_any_file(goishi, options, cause):
    run = goishi("mesh", *options.split())
    assert run.status == 2, run.err
    assert cause in run.err, run.err
    assert [*Path().iterdir()] == [], run.err


@pytest.mark.parametrize("keywords", [{"count": 0}, {"count": 2.5}, {"seed": -1}, {"seed": "7"}])
def test_the_library_wants_whole_numbers(goishi, keywords):
    with pytest.raises(InputError, match="must be"):
        export(sized_stone(), "out", **keywords)


@pytest.mark.parametrize(("options", "colors"), [("", ["black", "white"]), ("--color black", ["black"])])
def test_everything_has_both_colours_unless_one_is_named(goishi, options, colors):
    goishi("mesh", "--item", "all", "--board", 5, *options.split(), *COARSE, "--format", "stl", "-o", "out")
    assert [row["color"] for row in manifest()] == [*colors, "", "", ""]


def test_shell_is_polished_and_translucent_in_a_glb_and_no_reader_has_to_know_how(goishi):
    goishi("mesh", "--count", 1, "--color", "black,white", *COARSE, "-o", "set.glb")
    tree = Glb(Path("set.glb")).tree
    slate, shell = (material["extensions"] for material in tree["materials"])
    assert tree["extensionsUsed"] == sorted({*slate, *shell})
    assert "extensionsRequired" not in tree
    assert "KHR_materials_transmission" not in slate
    assert 0 < shell["KHR_materials_transmission"]["transmissionFactor"] < 0.5
    assert 0.002 < shell["KHR_materials_volume"]["thicknessFactor"] < 0.0092, "it is not in metres"
    assert shell["KHR_materials_clearcoat"]["clearcoatRoughnessFactor"] < 0.25
