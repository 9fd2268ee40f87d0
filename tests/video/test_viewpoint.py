import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from goishi import Equipment, Goban, InputError, Table, pour, render, sized_stone
from goishi.graphics.camera import VIEWS, Aim, Camera, Viewpoint, table_view
from goishi.video.cameras import camera_options


@pytest.fixture
def filmed(monkeypatch):
    """Lists the camera and the size of every frame that would be drawn."""
    frames = []

    def write_output(output, _equipment, moments, *_, **__):
        for moment in moments:
            frames.append((moment.camera, output.resolution))
            if output.is_still:
                break

    monkeypatch.setattr("goishi.library.rendering.write_output", write_output)
    return frames


@pytest.mark.parametrize(
    ("viewpoint", "eye_mm"),
    [
        ((0, 0, 900), (0, -900, 0)),  # Black sits towards −y
        ((90, 30, 800), (400 * math.sqrt(3), 0, 400)),
        ((-90, 60, 800), (-400, 0, 400 * math.sqrt(3))),
        ((180, 90, 700), (0, 0, 700)),
    ],
)
def test_the_camera_stands_where_it_is_asked_to(viewpoint, eye_mm):
    assert table_view(Viewpoint(*viewpoint), Equipment(), (640, 360)).eye_mm == pytest.approx(
        eye_mm, abs=1e-9
    )


@pytest.mark.parametrize("size", [(640, 360), (200, 500)])
@pytest.mark.parametrize("angles_deg", [(0, 90), (45, 40), (200, 10)])
def test_with_no_distance_the_board_fills_the_picture(size, angles_deg):
    half_x, half_y = Goban().half_outline_mm
    corners = [(x, y, z) for x in (-half_x, half_x) for y in (-half_y, half_y) for z in (0, -45)]
    pixels = table_view(Viewpoint(*angles_deg), Equipment(), size).project(corners, size)
    assert 0.8 < np.abs(2 * pixels / size - 1).max() < 1


def test_the_picture_turns_with_the_azimuth(tmp_path):
    table = Table(3, style="exact")
    table.play("C2")  # on Black's right

    def side_of_the_stone(azimuth):
        path = render(table, tmp_path / "a.png", camera=(azimuth, 90), resolution=(96, 96), draft=True)
        grey = np.asarray(Image.open(path).convert("L"))
        places = {"right": (48, 66), "left": (48, 30), "bottom": (66, 48), "top": (30, 48)}
        return min(places, key=lambda side: grey[tuple(slice(at - 3, at + 3) for at in places[side])].mean())

    assert side_of_the_stone(0) == "right"
    assert side_of_the_stone(90) == "bottom"


@pytest.mark.parametrize("camera", [(1, 2, 3), np.array([0, 0]), "-30, 45"])
def test_a_camera_at_the_edge_of_what_is_possible_gives_a_picture(tmp_path, camera):
    path = render(sized_stone(), tmp_path / "a.png", camera=camera, resolution=(32, 32))
    assert Image.open(path).size == (32, 32)


@pytest.mark.parametrize(
    "camera",
    [(1,), (1, 2, 3, 4), (0, 91), (0, -1), (0, 45, 0), ("0", "45"), (True, 45), (0, None), 45, "0;45"],
)
def test_any_other_camera_is_refused(tmp_path, camera):
    with pytest.raises(InputError, match="`camera`"):
        render(sized_stone(), tmp_path / "a.png", camera=camera)


@pytest.mark.parametrize("view", [*VIEWS, Viewpoint(20, 40), Viewpoint(20, 40, 500)])
def test_any_camera_has_what_it_looks_at_in_the_middle_and_the_field_that_was_asked_for(view):
    camera = table_view(view, Equipment(), (640, 360), Aim((30.0, -70.0, 5.0), 50.0))
    assert camera.project((30, -70, 5), (640, 360)) == pytest.approx((320, 180))
    top, bottom = (camera.ray((320, row), (640, 360)).direction for row in (360, 0))
    assert math.degrees(math.acos(top @ bottom)) == pytest.approx(50)


@pytest.mark.parametrize("view", ["seat", "overhead", Viewpoint(70, 30)])
@pytest.mark.parametrize("field_deg", [2, 60, 120])
def test_with_no_distance_the_board_fills_the_picture_through_any_lens(view, field_deg):
    half_x, half_y = Goban().half_outline_mm
    corners = [(x, y, 0) for x in (-half_x, half_x) for y in (-half_y, half_y)]
    pixels = table_view(view, Equipment(), (400, 400), Aim(field_deg=field_deg)).project(corners, (400, 400))
    assert 0.7 < np.abs(pixels / 200 - 1).max() < 1


@pytest.mark.parametrize("angles_deg", [(0, 90), (130, 15)])
def test_with_no_distance_a_stone_or_a_pile_fills_the_picture(filmed, angles_deg):
    kind = sized_stone()
    render(kind, "a.png", camera=angles_deg, resolution=(200, 200))
    camera, _ = filmed[0]
    assert 170 < kind.shape.width_mm / camera.distance_mm / camera.tangent * 100 < 200

    pile = pour(count=6, into="box", box_mm=(60, 60), solver="pybullet", patience_s=1)
    render(pile, "a.png", camera=angles_deg, resolution=(200, 200))
    centres_px = filmed[1][0].project([stone.pose.position_mm for stone in pile.stones], (200, 200))
    assert 0.45 < np.abs(centres_px / 100 - 1).max() < 0.9


@pytest.mark.parametrize(
    "line", ["render a.sgf -o a.gif", "wobble -o a.gif --duration 0.1", "pour --count 2 --into box -o a.png"]
)
def test_the_options_that_are_copied_from_a_view_repeat_it_in_every_frame(goishi, filmed, line):
    Path("a.sgf").write_text("(;SZ[3];B[aa])")
    seen = Camera((0.0, 0.0, 0.0), 1234.5678, 52.0, field_deg=16.0)
    seen = seen.orbited(-133.337, -20.111).panned(71, -33, (900, 600)).zoomed(0.41)
    run = goishi(*line.split(), *camera_options(seen, (900, 600)).split())
    assert run.status == 0
    assert filmed
    points_mm = np.random.default_rng(0).uniform(-60, 60, (20, 3)) + seen.target_mm
    for camera, size in filmed:
        assert camera.project(points_mm, size) == pytest.approx(seen.project(points_mm, (900, 600)), abs=0.2)


def test_a_copied_view_has_a_size_that_a_film_can_have():
    camera = Camera((0.0, -0.001, 0.0), 900.0, 45.0, -30.0)
    options = camera_options(camera, (801, 533))
    assert options == "--camera 330,45,900 --look-at 0,0,0 --fov 26 --resolution 800x532"
    assert camera_options(camera, (5120, 2880)).endswith(" 4096x2304")


@pytest.mark.parametrize(("z_mm", "solid"), [(-500, "floor"), (-20, "board")])
def test_a_camera_that_would_be_inside_a_solid_is_refused(tmp_path, z_mm, solid):
    with pytest.raises(InputError, match=f"`look_at_mm` would put the camera inside the {solid}"):
        render(Table(9), tmp_path / "a.png", camera=(0, 5, 50), look_at_mm=(0, 0, z_mm))
    assert not any(tmp_path.iterdir())
