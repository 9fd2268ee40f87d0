import csv
import json
import os
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from goishi.equipment.stones import StoneSpec
from goishi.exporting.stone_list import read_stone_list

CLEAN = """name,size,width,height,bevel,color,shape
thin,25,,,,black,
wide,,23.5,9.25,0,white,chinese
,33,,,2.5,,smooth
"""
SAVED = {
    "windows": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "german": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "stated separator": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "title and gaps": ("Größe, by size and weight,,\n\n" + CLEAN.replace("\n", "\n,,,,,,\n\n")).encode(
        "cp1252"
    ),
    "typed": CLEAN.replace(",", ", ").replace("black", "BLACK").replace("chinese", "Chinese").encode(),
    "other headings": CLEAN.replace(
        "name,size,width,height,bevel,color",
        "Name,Size no.,Stone diameter (mm),Thickness [mm],bevel_mm,Colour",
    ).encode(),
    "centimetres": CLEAN.replace("width", "Width in cm").replace("23.5", "2.35").encode(),
    "quoted decimal commas": CLEAN.replace("23.5", '"23,5"').encode(),
}


def manifest(folder="out"):
    with Path(folder, "manifest.csv").open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize("form", SAVED)
def test_a_list_as_people_save_it_gives_the_same_stones(goishi, form):
    Path("list.csv").write_bytes(SAVED[form])
    run = goishi("mesh", "list.csv", "--format", "stl", "--tolerance", 0.1, "-o", "out")
    assert (run.status, run.err) == (0, "")
    assert [
        [row[key] for key in ("file", "shape", "color", "width_mm", "height_mm", "bevel_mm")]
        for row in manifest()
    ] == [
        ["thin.stl", "biconvex", "black", "22.2", "7.6", "2.3"],
        ["wide.stl", "chinese", "white", "23.5", "9.25", "0"],
        ["white-smooth-size33-bevel2.5.stl", "smooth", "white", "21.9", "9.2", "2.5"],
    ]


@pytest.mark.parametrize(
    ("text", "name", "encodings"),
    [
        (b"name;size\r\nGr\xf6\xdfe;33\r\n", "Größe", ["cp1252", "latin1"]),
        (b"name,size\r\n\xb9\xd9\xb5\xcf\xb5\xb9,33\r\n", "바둑돌", ["cp949", "euc-kr"]),
    ],
)
def test_a_name_in_a_legacy_encoding_is_read_as_told_and_never_guessed(goishi, text, name, encodings):
    Path("list.csv").write_bytes(text)
    command = ["mesh", "list.csv", "--format", "stl", "--tolerance", 0.1, "-o", "out"]
    for encoding in encodings:
        assert goishi(*command, "--encoding", encoding) == (0, f"out{os.sep}{name}.stl\n", "")
    run = goishi(*command)
    assert run.status == 2
    assert "line 2: the file is not in UTF-8" in run.err
    assert "--encoding" in run.err
    for encoding, cause in [("utf-8", "line 2 is not valid utf-8"), ("klingon", "unknown encoding")]:
        run = goishi(*command, "--encoding", encoding)
        assert run.status == 2
        assert cause in run.err


def test_measures_under_unknown_headings_do_not_give_usual_stones(goishi):
    Path("list.csv").write_text("Name;Breite;Dicke\nflach;22;6,5\n")
    run = goishi("mesh", "list.csv", "-o", "out")
    assert run.status == 2
    assert run.err.count("\n") == 1
    assert "'Breite' is unknown" in run.err


def test_a_name_in_utf_8_needs_no_warning(goishi):
    Path("list.csv").write_text("name;size\nGröße;33\n", "utf-8-sig")
    for told in ([], ["--encoding", "utf-8"]):
        assert goishi("mesh", "list.csv", "--format", "stl", "-o", "out", *told) == (
            0,
            f"out{os.sep}Größe.stl\n",
            "",
        )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("size,bevel\n33,1\n33,12\n", "line 3: the bevel (12 mm)"),
        ("width,height\n22,9\n22,nine\n", "line 3: the height 'nine' is not a number"),
        ("width,height\n22,9\n22,\n", "line 3: width_mm and height_mm go together"),
        ("width,height\n22,9,5\n", "decimal comma"),
        ("size,height\n33,12\n", "size 33 is 21.9 x 9.2 mm"),
        ("size,bevl\n33,1\n", "is it 'bevel'?"),
        ("width (feet),height\n1,9\n", "not in mm"),
        ("height,thickness\n9,9\n", "two columns"),
        ("name,size\nA,30\na,33\n", "both be named"),
        ("name,size\nA,30\nPrices are in yen\n", "line 3: it has only the name"),
        ("size,rim bevel\n33,1\n", "is it 'bevel'?"),
        ("name,width,height\nA,22,9\nB,21,8\nTotal,43,17\n", "line 4: it looks like a row of totals"),
        ("name,size\nA,30\nwidth,height\n22,9\n", "line 3: the size 'height' is not a number"),
        ("PK\3\4xl/workbook.xml", "save its content as CSV"),
        ("22,9\n", "no header"),
        ("", "no header"),
        ("size\n", "no stone"),
        pytest.param("size\n" + "33\n" * 10_001, "limit of 10,000", id="too many"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(goishi, text, cause):
    Path("list.csv").write_text(text, "utf-8", newline="")
    run = goishi("mesh", "list.csv", "-o", "out")
    assert run.status == 2, run.err
    assert cause in run.err, run.err
    assert not Path("out").exists(), run.err


@pytest.mark.parametrize("header", ["size", "Size,Colour", "size,CENTRE_HEIGHT_MM"])
def test_lists_that_were_joined_with_their_headers_keep_every_stone(tmp_path, header):
    (path := tmp_path / "list.csv").write_text(f"{header}\n30\n{header}\n33\n\n{header}\n36\n")
    assert [each.stone.size for each in read_stone_list(path, StoneSpec(), print)] == [30, 33, 36]


def test_a_name_stays_in_the_folder_and_stays_text(goishi):
    Path("odd.toml").write_text('version = 1\nname = "=cmd()"')
    Path("list.csv").write_text("name,material,notes\n../../=up,odd.toml,gift\n")
    run = goishi("mesh", "list.csv", "-o", "out")
    assert run.out == f"out{os.sep}up.obj\n"
    assert "'notes' is not used" in run.err
    assert manifest()[0]["material"] == "'=cmd()"


def test_the_manifest_agrees_with_the_files_and_makes_them_again(goishi):
    goishi("mesh", "--size", "25,40", "--shape", "biconvex,chinese", "--format", "ply", "-o", "out")
    for row in manifest():
        solid = trimesh.load_mesh(f"out/{row['file']}")
        solid.density = 2.94e-3
        stated = [float(row[key]) for key in ("volume_mm3", "mass_g", "ixx_g_mm2", "iyy_g_mm2", "izz_g_mm2")]
        assert [solid.volume, solid.mass, *solid.moment_inertia.diagonal()] == pytest.approx(
            stated, rel=0.006
        )
        assert (len(solid.faces), -solid.bounds[0, 2]) == pytest.approx(
            (int(row["triangles"]), float(row["centre_height_mm"]))
        )
        assert 0.008 < float(row["error_mm"]) <= 0.01
    assert goishi("mesh", "out/manifest.csv", "--format", "ply", "-o", "again").err == ""
    assert manifest("again") == manifest()


def test_a_second_batch_adds_to_the_manifest_and_never_replaces_a_strangers(goishi):
    goishi("mesh", "--size", "30,31", "-o", "out")
    Path("out/white-size31-bevel2.9.obj").unlink()
    goishi("mesh", "--size", "32", "-o", "out")
    assert [row["size"] for row in manifest()] == ["30", "32"]
    Path("out/manifest.csv").write_text("size\n40\n")
    goishi("mesh", "out/manifest.csv", "-o", "out")
    assert Path("out/manifest.csv").read_text() == "size\n40\n"
    goishi("mesh", "--size", "25", "-o", "out")
    assert [line[:12] for line in Path("out/manifest-2.csv").read_text().splitlines()[1:]] == [
        "white-size40",
        "white-size25",
    ]


def test_a_manifest_that_is_the_list_keeps_the_rows_of_files_that_are_gone(goishi):
    goishi("mesh", "--size", "30", "--format", "ply", "-o", "out")
    next(Path("out").glob("*.ply")).unlink()
    assert goishi("mesh", "out/manifest.csv", "--format", "stl", "-o", "out").status == 0
    assert [Path(row["file"]).suffix for row in manifest()] == [".ply", ".stl"]


def test_levels_of_detail_fall_by_thirds_from_the_budget(goishi):
    rows = json.loads(goishi("mesh", "--triangles", 2700, "--lods", 4, "-o", "stone.glb", "--json").out)
    assert [row["file"] for row in rows] == [f"stone_LOD{level}.glb" for level in range(4)]
    counts = [len(trimesh.load_mesh(row["file"]).faces) for row in rows]
    assert counts[0] <= 2700
    assert counts == pytest.approx([2700, 900, 300, 100], rel=0.2)


def test_a_contact_sheet_shows_each_stone_in_its_colour_and_to_scale(goishi):
    goishi("mesh", "--size", "22,40", "--color", "black,white", "-o", "out", "--contact-sheet", "sheet.png")
    cells = np.split(np.asarray(Image.open("sheet.png"))[:220, :, 2], 4, axis=1)
    thin, thick, *white = [(cell < 90).sum() for cell in cells]
    assert thick > 1.15 * thin > 5000
    assert white == [0, 0]
    assert all((cell > 225).sum() > 3000 for cell in cells[2:])
