import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from goishi import typed_values as values

GAME = "(;SZ[5:7]KM[0.5]PB[Kuro]PW[Shiro];B[bg];W[ag];B[af];W[];B[cc])"


@pytest.fixture(autouse=True)
def game(tmp_path):
    (tmp_path / "game.sgf").write_text(GAME)


def in_a_process(*arguments, **environment):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"} | environment
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, check=False
    )


def test_the_catalogue_is_28_true_stones(goishi):
    rows = json.loads(goishi("mesh", "--size", "all", "-o", "stones", "--json").out)
    assert len(rows) == len(list(Path("stones").glob("*.obj"))) == 28
    for row in rows:
        solid = trimesh.load_mesh(row["file"])
        assert solid.is_volume
        assert solid.extents == pytest.approx([row["width_mm"], row["width_mm"], row["height_mm"]], abs=1e-6)
        assert solid.volume == pytest.approx(row["volume_mm3"], rel=0.005)
    assert len(goishi("mesh", "--size", "all", "--color", "Black", "-o", "black").out.split()) == 14


def test_one_mesh_from_a_width_and_a_height(goishi):
    assert goishi("mesh", "--width", 23, "--height", 10, "--bevel", 2, "-o", "my stone.OBJ") == (
        0,
        "my stone.OBJ\n",
        "",
    )
    assert trimesh.load_mesh("my stone.OBJ").extents == pytest.approx([23, 23, 10])


def test_lists_and_ranges():
    assert values.sizes("22..31,40") == [22, 25, 28, 30, 31, 40]
    assert values.numbers("5..20:5, 0.1..0.3:0.1") == [5, 10, 15, 20, 0.1, 0.2, 0.3]


def test_drop_reports_its_results_and_inputs_and_writes_a_trace(goishi):
    run = goishi(
        "drop", "--size", 30, "--tilt", 8, "--lossless", "--duration", 0.5, "--json", "--trace", "t.csv"
    )
    result = json.loads(run.out)
    assert result.keys() >= {
        "reason",
        "settle_time_s",
        "wobble_hz",
        "bounces",
        "drift_mm",
        "rest_tilt_deg",
        "rest_height_mm",
    }
    assert result["settled"] is False
    assert [result[key] for key in ("height_mm", "tilt_deg", "friction", "rolling_mm")] == [8, 8, 1, 0]
    rows = list(csv.DictReader(Path("t.csv").read_text().splitlines()))
    motion = "vx_mm_s vy_mm_s vz_mm_s wx_rad_s wy_rad_s wz_rad_s"
    assert " ".join(rows[0]) == f"t_s x_mm y_mm z_mm qx qy qz qw {motion} tilt_deg energy_j"
    assert (len(rows), float(rows[0]["tilt_deg"]), float(rows[-1]["t_s"])) == (501, 8, 0.5)


def test_more_rolling_resistance_settles_sooner(goishi):
    usual, damped = (
        json.loads(goishi("drop", "--json", *more).out) for more in ([], ["--rolling-mm", 0.058])
    )
    assert damped["settle_time_s"] == pytest.approx(usual["settle_time_s"] / 2, rel=0.05)


def test_show_reports_every_file_and_fails_if_one_is_bad(goishi):
    run = goishi("show", "--json", "missing.sgf", "game.sgf")
    bad, good = map(json.loads, run.out.splitlines())
    assert run.status == 2
    assert bad["file"] == "missing.sgf"
    assert "No such file" in bad["error"]
    assert good == {
        "file": "game.sgf", "size": [5, 7], "black": ["A2", "B1", "C5"], "white": [], "moves": 5,
        "captures": {"black": 1, "white": 0}, "komi": 0.5, "black_player": "Kuro", "white_player": "Shiro",
    }  # fmt: skip


def test_show_draws_standard_input(goishi, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"(;SZ[3];B[aa];W[cb])")))
    assert "   A B C\n 3 X . . 3\n 2 . . O 2\n 1 . . . 1\n" in goishi("show", "-").out


def test_settle_says_where_each_stone_lies(goishi):
    result = json.loads(
        goishi("settle", "game.sgf", "--move", 2, "--scatter", 0, "--reach-bias", 0, "--json").out
    )
    white, black = result["stones"]
    assert (result["size"], result["spacing_mm"], white["point"], black["color"]) == (
        [5, 7],
        [22, 23.7],
        "A1",
        "black",
    )
    assert white["position_mm"] == pytest.approx([-44.3, -71.1, 4.6], abs=0.15)
    assert (black["width_mm"], black["height_mm"], black["bevel_mm"], len(black["quaternion"])) == (
        22.2,
        9.8,
        3.9,
        4,
    )
    assert 4 < result["simulated_s"] < 8
    assert (
        goishi("settle", "game.sgf", "--seed", 4).out
        == goishi("settle", "game.sgf", "--seed", 4).out
        != goishi("settle", "game.sgf").out
    )


def test_render_shows_the_asked_move(goishi):
    def centre(move):
        assert (
            goishi(
                "render",
                "game.sgf",
                "--move",
                move,
                "--camera",
                "overhead",
                "--resolution",
                "160x160",
                "--style",
                "exact",
                "-o",
                "a.png",
            ).status
            == 0
        )
        return np.asarray(Image.open("a.png"))[61:67, 77:83].mean()

    assert centre(5) < 70 < 110 < centre(4)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("mesh -o a.obj --bevel 10", "bevel (10 mm) must be less than the height"),
        ("mesh -o a.obj --width 9 --height 22", "must be less than the width"),
        ("mesh -o a.obj --width nan --height 9", "'nan' is not a finite number"),
        ("mesh -o a.obj --width 22", "go together"),
        ("mesh -o a.obj --size 33 --width 22 --height 9", "not both"),
        ("mesh -o a.obj --size 30,33", "need a folder"),
        ("mesh -o a --size 33,99", "size must be 20 to 50"),
        ("mesh -o a --size 40..30", "empty"),
        ("mesh -o a --bevel 0..9:1e-9", "at most 10,000"),
        ("mesh -o a.obj --tolerance 0.000001", "triangles"),
        ("mesh -o game.sgf/a.obj", "cannot write"),
        ("mesh -o a.fbx", "the formats are obj"),
        ("mesh -o a.obj --format stl", "not named like"),
        ("mesh -o game.sgf", "not a folder"),
        ("mesh -o a --triangles 5", "can have 16 to"),
        ("mesh -o a --triangles 500 --tolerance 0.1", "not both"),
        ("mesh -o a --width 22 --height 9,14 --shape chinese", "overhang"),
        ("mesh -o a --item all --format urdf", "one whole stone"),
        ("mesh -o a.urdf --units mm", "in metres"),
        ("mesh -o a --contact-sheet a.jpg", "must end in .png"),
        ("mesh -o a --shape square", "shape must be one of"),
        ("settle game.sgf -o a.obj --moves 1..", "must end in .glb"),
        ("settle game.sgf -o a.glb --tolerance 0", "tolerance must be"),
        ("drop --tilt 200", "tilt must be 0 to 180"),
        ("drop --spin inf", "finite"),
        ("drop --gap -1", "gap must be"),
        ("drop --lossless", "needs --gap 0 and a --duration"),
        ("drop --duration 1e9", "duration must be"),
        ("drop --velocity 1,2", "three numbers"),
        ("drop --restitution 1.5", "restitution must be 0 to 1"),
        ("drop --material jade", "neither one of slate"),
        ("drop --width 22 --height 9,2", "decimals take a point"),
        ("drop --colour red", "No such option"),
        ("settle game.sgf --width 30 --height 9", "cannot fill a 5 × 7 board"),
        ("settle game.sgf --move 9", "no move 9"),
        ("settle missing.sgf", "cannot read missing.sgf"),
        ("settle game.sgf --scatter 3", "scatter must be"),
        ("show game.sgf --encoding klingon", "unknown encoding"),
        ("play --board 26", "2 to 25 lines"),
        ("render game.sgf -o a.jpg", "must end in"),
        ("render game.sgf -o a.png --resolution 9999x10", "16 to 4096"),
        ("render game.sgf -o a.mp4 --resolution 301x200", "even"),
        ("render game.sgf -o a.gif --moves 7..", "no move 7"),
        ("juggle", "No such command"),
        ("game.sgf", "goishi replay game.sgf"),
        ("mesh -o a --size 30-36", "30..36"),
        ("mesh -o a --size 30 33", "30,33"),
        ("drop --gap 5mm", "leave out the unit"),
        ("drop -o a.csv", "must end in .glb"),
        ("match --board 3 -o a.json", "saved as SGF"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(goishi, command, cause):
    run = goishi(*command.split())
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert cause in run.err
    assert [path.name for path in Path().iterdir()] == ["game.sgf"]


def test_no_opengl_or_display_gets_one_line(goishi):
    for arguments, environment, cause in [
        (
            ["render", "game.sgf", "-o", "a.png"],
            {"__EGL_VENDOR_LIBRARY_FILENAMES": "none"},
            "OpenGL 3.3 is not available",
        ),
        (["play"], {}, "no display"),
    ]:
        run = in_a_process("-m", "goishi", *arguments, **environment)
        assert (run.returncode, run.stderr.count("\n")) == (2, 1), run.stderr
        assert cause in run.stderr


def test_commands_that_draw_nothing_load_no_opengl_and_print_only_results(goishi):
    code = """if True:
        import sys, goishi
        assert "pybullet" not in sys.modules
        from goishi.cli.main import main
        for command in ("mesh -o a.obj", "show game.sgf", "drop", "settle game.sgf"):
            main([*command.split(), "--json"])
        assert not {"moderngl", "pyglet", "av", "numba", "matplotlib"} & sys.modules.keys()
    """
    run = in_a_process("-c", code)
    assert (run.returncode, run.stderr) == (0, "")
    assert len([json.loads(line) for line in run.stdout.splitlines()]) == 4


@pytest.mark.skipif(sys.platform != "linux", reason="Windows and macOS always have a display")
def test_with_no_display_the_bundled_game_is_rendered_beside_what_is_there(goishi, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    Path("goishi.png").write_text("mine")
    run = goishi("--resolution", "320x180", "--gesture", "snap")
    assert (run.status, Path(run.out.strip())) == (0, Path("goishi-2.png").resolve())
    assert (Path("goishi.png").read_text(), Image.open("goishi-2.png").size) == ("mine", (320, 180))


def test_demo_is_the_bundled_game_and_a_boards_options_ask_for_a_board(goishi):
    assert json.loads(goishi("show", "demo", "--json").out)["moves"] == 214
    assert (
        goishi("mesh", "--board", 9, "--format", "stl", "-o", "out").out
        == f"out{os.sep}board-japanese-9x9.stl\n"
    )


def test_the_help_offers_a_human_only_where_one_can_play(goishi):
    assert "human, random" in goishi("play", "--help").out
    assert "human" not in goishi("match", "--help").out
