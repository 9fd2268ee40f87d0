from pathlib import Path

import av
import numpy as np
import pytest
import trimesh
from PIL import Image

from goishi import Equipment, Goban, InputError, Sandbox, Table, drop, export, render, sized_stone
from goishi.video.lineup import Lineup

SMALL = {"resolution": "96x96", "draft": True}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_table_is_shown_as_it_stands_and_is_left_as_it_was():
    table = Table(3, style="exact")
    for move in ("B2", "A1", "C3"):
        table.play(move)
    table.undo()
    table.save("before.sgf")
    stones = table.stones

    def centre(**options):
        picture = Image.open(render(table, "a.png", camera="Overhead", **SMALL, **options))
        return picture.convert("L").getpixel((52, 52))

    assert centre() < 90 < centre(turn=0)
    render(table, "a.gif", turns="3..", fps=5, duration_s=0.4, **SMALL)
    assert Image.open("a.gif").n_frames == 2

    def points(**options):
        export(table, "a.glb", tolerance_mm=0.5, textures=False, **options)
        nodes = trimesh.load_scene("a.glb").graph.nodes
        return sorted(node for node in nodes if node[-2:] in ("B2", "A1", "C3"))

    assert points() == ["black-B2", "white-A1"]
    assert points(turns=(3, 3)) == ["black-B2", "black-C3", "white-A1"]
    with pytest.raises(ZeroDivisionError):
        points(turn=3, on_turn=lambda clip: 1 / 0)
    table.save("after.sgf")
    assert (table.turn, table.turns, table.stones) == (2, 3, stones)
    assert Path("after.sgf").read_bytes() == Path("before.sgf").read_bytes()


def test_a_sandbox_is_filmed_to_rest_and_exported_where_it_lies():
    with Sandbox(Equipment(Goban(5, 5))) as box:
        stone = box.drop(20, -30, "black")
        held = box.stones
        render(box, "a.png", **SMALL)
        assert box.stones == held
        render(box, "a.mp4", fps=4, speed=2, camera="close", **SMALL)
        assert not box.busy
        export(box, "a.glb", units="mm", up="z", tolerance_mm=0.5, textures=False)
        placed, _ = trimesh.load_scene("a.glb").graph[f"black-stone-{stone + 1}"]
        assert placed[:3, 3] == pytest.approx(box.stones[stone].pose.position_mm, abs=1e-3)
    with av.open("a.mp4") as film:
        assert max(np.abs(frame.to_ndarray()).max() for frame in film.decode(audio=0)) > 0.05


def test_stones_are_named_and_written_as_the_command_does(goishi):
    stones = [sized_stone(30, "black"), sized_stone(36, "black")]
    files, manifest = export(stones, "library", format="STL", tolerance_mm=0.1)
    goishi("mesh", "--size", "30,36", "--color", "black", "--format", "stl", "--tolerance", 0.1, "-o", "cli")
    assert [row["size"] for row in manifest] == [30, 36]
    for name in ("manifest.csv", *(file.name for file in files)):
        assert Path("library", name).read_bytes() == Path("cli", name).read_bytes()
    assert len(export("library/manifest.csv", "again", format="stl", tolerance_mm=0.1).files) == 2
    assert export({"../mine": stones[0]}, "named", format="stl").files == [Path("named/mine.stl")]


def test_a_whole_set_is_a_batch():
    files, _ = export(Equipment(Goban(5, 5)), "set", format="stl", tolerance_mm=0.5)
    assert [file.stem.split("-")[0] for file in files] == ["black", "white", "board", "bowl", "lid"]


def test_a_trial_is_shown_with_its_neighbours():
    struck = {"neighbours": 1, "velocity_mm_s": (2000, 0, 0), "tilt_deg": 0, "duration_s": 0.5}
    trial = drop(**struck)
    lineup = Lineup([drop(duration_s=0.1), trial])
    assert [stone.id for stone in lineup.poised] == [0, 1, 2]
    assert trial.neighbour_stones[0].pose.position_mm[0] > 300
    assert lineup.clip.tracks[2].frames[-1, 2] < 0  # off the real board
    export(drop(neighbours=2, duration_s=0.1), "a.glb", textures=False, tolerance_mm=0.5)
    assert sum("stone" in node for node in trimesh.load_scene("a.glb").graph.nodes_geometry) == 3


def test_a_trial_is_pictured_as_the_command_pictures_it(goishi):
    trials = [drop(size=size, tilt_deg=2) for size in (30, 36)]
    goishi("wobble", "--size", "30,36", "--tilt", 2, "--resolution", "48x32", "-o", "cli.png")
    assert render(trials, Path("a.png"), resolution=(48, 32)).read_bytes() == Path("cli.png").read_bytes()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: render("game.sgf", "a.png"), "not 'game.sgf'"),
        (lambda: render([], "a.png"), "empty"),
        (lambda: render(sized_stone(), "a.obj"), "goishi.export"),
        (lambda: render(sized_stone(), "a.png", turn=0), "`turn` does not apply"),
        (lambda: render(sized_stone(), "a.png", resolution=(64.5, 64)), "whole"),
        (lambda: render([sized_stone()] * 2, "a.gif", labels=["one"]), "one for each"),
        (lambda: render(Table(5), "a.png", camera="side"), "one of seat"),
        (lambda: render(Table(5), "a.png", turn=1), "no turn 1"),
        (lambda: export(Table(5), "a.glb", count=2), "`count` does not apply"),
        (lambda: export(Table(5), "a.glb", tolerance_mm=0), "`tolerance_mm` must be"),
        (lambda: export(sized_stone(), "a.obj", units="feet"), "one of mm"),
        (lambda: export(sized_stone(), "a.obj", tolerance_mm=-1), "`tolerance_mm` must be"),
        (lambda: export(drop(tilt_deg=1), "a.obj"), "must end in .glb"),
        (lambda: export([drop(tilt_deg=1), sized_stone()], "a.glb"), "not both"),
    ],
)
def test_a_bad_argument_is_named_and_nothing_is_written(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
    assert not any(Path().iterdir())


def test_a_counted_game_can_be_shown_with_its_dead_stones_in_the_lid():
    table = Table(3, style="exact")
    for move in ("A1", "B2", "pass", "pass"):
        table.play(move)
    table.count(dead="B2 A1")

    def centre(path, **options):
        picture = Image.open(render(table, path, camera="overhead", **SMALL, **options))
        picture.seek(getattr(picture, "n_frames", 1) - 1)
        return picture.convert("RGB").getpixel((50, 46))[2]

    film = {"turns": "4..", "fps": 2}
    assert centre("a.png", lift_dead=True) < 150 < centre("a.png")
    assert centre("a.gif", lift_dead=True, **film) < 150 < centre("a.gif", **film)

    def stones_over_the_board(**options):
        export(table, "a.glb", tolerance_mm=0.5, textures=False, units="mm", up="z", **options)
        graph = trimesh.load_scene("a.glb").graph
        places = np.array([graph[node][0][:3, 3] for node in graph.nodes_geometry])
        return ((np.abs(places[:, :2]) < 30).all(axis=1) & (places[:, 2] > 1)).sum()

    assert (stones_over_the_board(), stones_over_the_board(lift_dead=True)) == (2, 0)
    assert sorted(table.stones) == ["A1", "B2"]
