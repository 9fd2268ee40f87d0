"""The files beside a model or in a batch, whose names the user never gave."""

from pathlib import Path

import pytest
import trimesh
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from goishi_meshes.export.formats import FORMATS
from tests.support.folders import assert_refused

TEXTURE = "goishi-white-clamshell-basecolor.png"


@pytest.mark.parametrize(
    "options",
    [
        *(f"--lods 2 -o stone.{suffix}" for suffix in FORMATS),
        "--lods 2 --halves -o halves.stl",
        "--item stone,board --board 5 --grooves 0 --format stl -o batch",
    ],
)
def test_the_files_of_an_earlier_run_are_replaced(goishi, options):
    contents = []
    for triangles in (200, 400):
        run = goishi("mesh", "--triangles", triangles, *options.split())
        assert run.status == 0
        contents.append({path: path.read_bytes() for path in Path().rglob("*.*")})
    assert contents[0].keys() == contents[1].keys()
    assert contents[0] != contents[1]


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb", "3mf"])
@pytest.mark.parametrize("solid", [trimesh.creation.box(), trimesh.creation.uv_sphere(count=(6, 6))])
def test_a_strangers_model_stops_a_batch_before_its_first_file(goishi, suffix, solid):
    Path("list.csv").write_text("name,size\na,30\nb,33\n")
    for name in (f"b.{suffix}", f"stone_LOD1.{suffix}"):
        solid.export(name)
    assert_refused(goishi, f"mesh list.csv --format {suffix} -o .", f"b.{suffix} would be lost")
    assert_refused(goishi, f"mesh --lods 2 -o stone.{suffix}", f"stone_LOD1.{suffix} would be lost")
    assert goishi("mesh", "--triangles", 60, "-o", f"b.{suffix}").status == 0


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("stone_LOD1.urdf", b'<mass value="', b'<mass value="1'),
        ("stone_LOD1-urdf.obj", b"\nv 0.0", b"\nv 0.1"),
        ("stone_LOD1-urdf.mtl", b"\nNs ", b"\nNs 1"),
    ],
)
def test_an_edited_file_is_the_users_own_but_other_line_endings_are_no_edit(goishi, name, old, new):
    command, path = "mesh --triangles 60 --lods 2 -o stone.urdf", Path(name)
    goishi(*command.split())
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert goishi(*command.split()).status == 0
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    assert_refused(goishi, command, f"{name} would be lost")


def test_a_painted_texture_is_kept_though_the_editor_kept_its_comment(goishi):
    goishi("mesh", "--triangles", 60, "-o", "a.obj")
    picture, notes = Image.open(TEXTURE), PngInfo()
    notes.add_text("Comment", picture.info["Comment"])
    picture.putpixel((5, 5), (255, 0, 0))
    picture.save(TEXTURE, pnginfo=notes)
    assert_refused(goishi, "mesh --color black,white -o .", f"{TEXTURE} would be lost")
    assert goishi("mesh", "--no-textures", "-o", "a.obj").status == 0


@pytest.mark.parametrize(
    "command", ["mesh -o stone.obj", "mesh list.csv -o .", "settle demo -o stone.obj --move 1"]
)
def test_the_users_own_material_library_is_kept(goishi, monkeypatch, command):
    monkeypatch.delattr("goishi.game.table.Table.redo")  # nothing is played before the refusal
    Path("list.csv").write_text("name,size\nfirst,30\nstone,33\n")
    Path("stone.mtl").write_text("newmtl jade\nKd 0 0.6 0.3\n")
    assert_refused(goishi, command, "stone.mtl would be lost")


def test_a_contact_sheet_cannot_take_a_textures_name(goishi):
    assert_refused(goishi, f"mesh -o a.obj --contact-sheet {TEXTURE}", "two of the outputs")
