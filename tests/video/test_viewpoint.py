import math

import numpy as np
import pytest
from PIL import Image

from goishi import Equipment, Goban, InputError, Table, render, sized_stone
from goishi.graphics.camera import Viewpoint, table_view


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
