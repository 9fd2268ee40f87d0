"""Annotations come from geometry on the processor. Here they are held against what OpenGL draws."""

import io
import json
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from goishi import Color, Equipment, Goban, InputError, Sandbox, Table, drop, render, sized_stone
from goishi.core.pose import Pose
from goishi.equipment.stones import Stone
from goishi.graphics.annotations import annotate
from goishi.graphics.camera import Camera
from goishi.graphics.context import headless_context
from goishi.graphics.renderer import Renderer, Shot
from goishi.graphics.snapshot import Snapshot
from goishi.serve.json_lines import serve
from goishi_meshes import tessellate

SHAPES = ["biconvex", "smooth", "chinese"]
SIZE = (600, 300)
EQUIPMENT = Equipment(Goban(5, 5))
LID = EQUIPMENT.lids[Color.BLACK]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def annotated(thing, **options):
    """A picture's pixels, and its annotations."""
    path = render(thing, "a.png", annotations="a.json", **{"draft": True, "resolution": SIZE} | options)
    return np.asarray(Image.open(path)).astype(int), json.loads(Path("a.json").read_text())


def scattered(shape, places_mm, most_tilt_rad=0.0):
    """Stones of both colours, each standing on a level surface at its place."""
    random = np.random.default_rng(3)
    stones = []
    for number, (x, y, z) in enumerate(places_mm):
        kind = sized_stone(shape=shape, color=list(Color)[number % 2])
        tilt_rad = random.uniform(0, most_tilt_rad)
        turn = Rotation.from_euler("xz", [tilt_rad, random.uniform(0, 6)])
        position_mm = x, y, z + kind.shape.standing_height_mm(tilt_rad)
        stones.append(Stone(number, kind, Pose(position_mm, tuple(turn.as_quat().tolist()))))
    return stones


def outline_px(stone, camera):
    """The hull of a fine mesh of the stone, through the matrix that OpenGL is given."""
    vertices = tessellate(stone.kind.shape, 0.002).vertices
    in_world = Rotation.from_quat(stone.pose.quaternion).apply(vertices) + stone.pose.position_mm
    x, y, _, w = camera.matrix(SIZE) @ np.column_stack([in_world, np.ones(len(in_world))]).T
    return ConvexHull(np.column_stack([1 + x / w, 1 - y / w]) * SIZE / 2)


@pytest.fixture(scope="module")
def cover_of():
    """Gives how much of each pixel one stone covers, as the renderer draws it among everything else."""
    context = headless_context()
    renderer = Renderer(context, EQUIPMENT)

    def cover(snapshot, stone, camera):
        shot = Shot(camera, SIZE, samples=1, neighbours=False)
        with context:
            renderer.draw(replace(snapshot, streaking=frozenset([stone.id])), shot)
            layer, _ = renderer.draw_streaking(shot, [(0, 0, *SIZE)])
            pixels = np.frombuffer(layer.picture.read(), np.uint8).reshape(SIZE[1], SIZE[0], 4)
        return pixels[::-1, :, 3] / 255

    yield cover
    with context:
        renderer.release()
    context.release()


def in_the_lid():
    x, y, _ = LID.base_mm
    return [
        (x + across, y + along, LID.bed_z_mm) for across, along in [(-24, -8), (0, -24), (4, 6), (27, 14)]
    ]


ON_THE_BOARD = [(-24, 0, 0), (-11, 22, 0), (2, 0, 0), (15, 24, 0), (9, -24, 0), (37, -2, 0)]
MIDDLE_OF_LID = (*LID.base_mm[:2], LID.bed_z_mm + 8)
# What hides the stones: where they lie, how far they may lean, and the camera.
SCENES = {
    "other stones": (ON_THE_BOARD, 0.0, Camera((5.0, 0.0, 5.0), 600.0, 7.0, 10.0, 5.0)),
    "leaning stones": (ON_THE_BOARD, 3.1, Camera((5.0, 0.0, 9.0), 600.0, 14.0, 200.0, 5.0)),
    "the picture's edge": (ON_THE_BOARD, 0.0, Camera((16.0, 9.0, 5.0), 600.0, 80.0, 30.0, 3.0)),
    "the lid's wall": (in_the_lid(), 0.3, Camera(MIDDLE_OF_LID, 600.0, 16.0, 100.0, 5.0)),
    "the board": (in_the_lid(), 0.3, Camera(MIDDLE_OF_LID, 700.0, 15.5, -62.0, 5.0)),
    "a bowl": (in_the_lid(), 0.3, Camera(MIDDLE_OF_LID, 700.0, 26.0, 2.0, 5.0)),
}


@pytest.mark.parametrize(
    ("shape", "hidden_by"),
    [
        *product(SHAPES, ["other stones", "the lid's wall"]),
        ("chinese", "leaning stones"),
        ("smooth", "the picture's edge"),
        ("biconvex", "the board"),
        ("biconvex", "a bowl"),
    ],
)
def test_the_visible_share_is_that_of_the_drawn_pixels(cover_of, shape, hidden_by):
    places_mm, most_tilt_rad, camera = SCENES[hidden_by]
    stones = scattered(shape, places_mm, most_tilt_rad)
    snapshot = Snapshot(stones)
    said = annotate(EQUIPMENT, snapshot, camera, SIZE, dict.fromkeys(range(len(stones))))["stones"]
    drawn = [cover_of(snapshot, stone, camera).sum() / outline_px(stone, camera).volume for stone in stones]
    assert any(0.1 < share < 0.9 for share in drawn), "no stone is partly hidden"
    # The renderer lets the whole of a pixel on the soft edge of a nearer stone hide what is behind it.
    assert [each["visible"] for each in said] == pytest.approx(drawn, abs=0.025)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_box_holds_just_the_drawn_pixels(cover_of, shape):
    camera = Camera((0.0, 0.0, 5.0), 500.0, 20.0, 40.0, 8.0)
    for stone in scattered(shape, ON_THE_BOARD[:4], 3.1):
        snapshot = Snapshot([stone])
        (said,) = annotate(EQUIPMENT, snapshot, camera, SIZE, {stone.id: None})["stones"]
        rows, columns = np.nonzero(cover_of(snapshot, stone, camera) > 0.5)
        assert said["box_px"] == pytest.approx(
            [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], abs=0.7
        )
        assert said["visible"] == 1


@pytest.mark.parametrize("shape", SHAPES)
def test_a_box_is_true_from_very_near_through_a_wide_lens(shape):
    camera = Camera((0.0, 0.0, 5.0), 45.0, 25.0, 70.0, 110.0)
    stones = scattered(shape, ON_THE_BOARD[:4], 3.1)
    said = annotate(EQUIPMENT, Snapshot(stones), camera, SIZE, dict.fromkeys(range(4)))["stones"]
    for stone, each in zip(stones, said, strict=True):
        outline = outline_px(stone, camera)
        assert each["box_px"] == pytest.approx([*outline.min_bound, *outline.max_bound], abs=0.05)


@pytest.fixture(scope="module")
def table():
    """A game with a white stone in Black's lid."""
    table = Table(5, style="casual", seed=2)
    for move in ("B1", "A1", "A2", "D4", "E5", "C3"):
        table.play(move)
    return table


@pytest.mark.parametrize(("camera", "draft"), [((130, 50), True), ((-20, 65), False)])
def test_the_white_stones_of_a_written_picture_are_where_its_annotations_say(table, camera, draft):
    pixels, truth = annotated(table, camera=camera, draft=draft, resolution=(240, 240), bowls=False)
    is_shell = (pixels[..., 2] > 0.72 * pixels[..., 0]) & (pixels[..., 0] > 110)
    blobs, _ = ndimage.label(is_shell)
    whites = [stone for stone in truth["stones"] if stone["color"] == "white"]
    assert {stone["point"] for stone in whites} == {"D4", "C3"}
    for stone in whites:
        x, y = map(int, stone["centre_px"])
        rows, columns = np.nonzero(blobs == blobs[y, x])
        box_px = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
        assert stone["box_px"] == pytest.approx(box_px, abs=1)
        assert stone["centre_px"] == pytest.approx([columns.mean() + 0.5, rows.mean() + 0.5], abs=1)


@pytest.mark.parametrize("camera", ["overhead", (35, 55), (200, 40)])
def test_the_corners_are_where_the_drawn_lines_meet(camera):
    pixels, truth = annotated(Table("2x3"), camera=camera, resolution=(320, 320))
    corners_px = np.array(truth["corners_px"])
    across_px = np.linspace(-7, 7, 57)
    for start, end in zip(corners_px, np.roll(corners_px, -1, axis=0), strict=True):
        normal = (end - start)[::-1] * (1, -1) / np.linalg.norm(end - start)
        for share in (0.2, 0.8):
            x, y = (start + share * (end - start) + across_px[:, None] * normal).T
            red = ndimage.map_coordinates(pixels[..., 0].astype(float), [y - 0.5, x - 0.5], order=1)
            ink = np.maximum(np.median(red) - red - 25, 0)
            assert np.average(across_px, weights=ink) == pytest.approx(0, abs=0.35)


def test_the_fields_of_a_game(table):
    _, truth = annotated(table, camera="seat")
    assert truth["version"] == 1
    assert truth["resolution"] == list(SIZE)
    listed = sorted((stone["point"] or "", stone["color"]) for stone in truth["stones"])
    assert listed == [
        ("", "white"), ("A2", "black"), ("B1", "black"), ("C3", "white"), ("D4", "white"), ("E5", "black"),
    ]  # fmt: skip
    (a1_x, a1_y), (e1_x, _), (_, e5_y), _ = truth["corners_px"]
    assert a1_x < e1_x
    assert e5_y < a1_y
    assert truth["corners_visible"] == [True, True, False, True]  # a stone lies on E5

    x, y, w = np.array(truth["camera"]["projection"]) @ (*table.stones["C3"].pose.position_mm, 1)
    c3 = next(stone for stone in truth["stones"] if stone["point"] == "C3")
    assert c3["centre_px"] == pytest.approx([x / w, y / w], abs=0.01)


def test_the_camera_in_the_annotations_repeats_the_picture(table):
    small = {"resolution": (64, 48)}
    pixels, truth = annotated(table, camera="seat", **small)
    camera = truth["camera"]
    view = camera["azimuth_deg"], camera["elevation_deg"], camera["distance_mm"]
    again, _ = annotated(
        table, camera=view, look_at_mm=camera["look_at_mm"], fov_deg=camera["fov_deg"], **small
    )
    assert np.array_equal(again, pixels)


def test_what_is_behind_the_camera_has_no_place():
    camera = Camera((0.0, 60.0, 5.0), 50.0, 5.0, 0.0, 60.0)
    stones = scattered("biconvex", [(0, -30, 0), (0, 45, 0)])
    truth = annotate(EQUIPMENT, Snapshot(stones), camera, SIZE, {0: None, 1: None})
    behind, ahead = truth["stones"]
    assert behind == {"color": "black", "point": None, "centre_px": None, "box_px": None, "visible": 0}
    assert ahead["visible"] == 1
    assert truth["corners_px"][:2] == [None, None]


def test_a_lifted_bowl_hides_what_is_under_it_and_an_absent_one_hides_nothing():
    stones = scattered("biconvex", [(0, 0, 0)])
    overhead = Camera((0.0, 0.0, 0.0), 900.0, 90.0)
    lifted = Snapshot(stones, lifted_bowls={Color.BLACK: Pose((0.0, 0.0, 80.0))})
    assert annotate(EQUIPMENT, lifted, overhead, SIZE, {0: None})["stones"][0]["visible"] == 0
    absent = replace(lifted, dishes=False)
    assert annotate(EQUIPMENT, absent, overhead, SIZE, {0: None})["stones"][0]["visible"] == 1


def test_anything_that_can_be_pictured_can_be_annotated():
    small = {"resolution": (240, 100)}
    assert annotated(Table(3), **small)[1]["stones"] == []
    assert annotated(Table(3), bowls=False, **small)[1]["stones"] == []
    with Sandbox(Equipment(Goban(3, 3))) as box:
        box.place(sized_stone(), (0, 0, 20))
        assert [stone["point"] for stone in annotated(box, **small)[1]["stones"]] == [None]
    trial = drop(duration_s=0.05)
    assert annotated(trial, plot=False, **small)[1]["stones"][0]["visible"] == 1
    assert annotated(trial, **small)[1]["stones"][0]["visible"] < 0.5  # the plot covers it
    assert len(annotated([sized_stone(30), sized_stone(36)], **small)[1]["stones"]) == 2


def test_annotations_replace_only_their_own_kind_and_are_for_stills(goishi):
    Path("game.sgf").write_text("(;SZ[3];B[aa])")
    Path("mine.json").write_text('{\n"my": "notes on this game"\n}')
    line = ["render", "game.sgf", "--draft", "--resolution", "32x32", "--annotations"]
    for name, words in (("mine.json", "would be lost"), ("game.sgf", "would be lost"), ("a.png", "both be")):
        run = goishi(*line, name, "-o", "a.png")
        assert run.status == 2
        assert words in run.err
    assert "it is for a still picture" in goishi(*line, "a.json", "-o", "a.gif").err
    with pytest.raises(InputError, match="would be lost"):
        render(Table(3), "a.png", annotations="mine.json")
    assert sorted(path.name for path in Path().iterdir()) == ["game.sgf", "mine.json"]
    assert goishi(*line, "a.json", "-o", "a.png").status == 0
    assert goishi(*line, "a.json", "-o", "a.png").status == 0


def test_serve_takes_a_path_for_them():
    picture = {"path": "a.png", "annotations": "a.json", "resolution": [32, 24], "draft": True}
    requests = [{"id": 1, "cmd": "new", "board": 3}, {"id": 2, "cmd": "render", "game": 1, **picture}]
    serve(io.BytesIO("\n".join(map(json.dumps, requests)).encode()), io.BytesIO())
    assert json.loads(Path("a.json").read_text())["resolution"] == [32, 24]
