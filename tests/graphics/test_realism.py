"""What once gave a picture away, each measured in its pixels."""

from itertools import product

import numpy as np
import pytest

from goishi import Color, Equipment, Goban
from goishi.core.pose import Pose
from goishi.equipment.stones import Stone
from goishi.graphics.burial import OPEN_WAYS, burial
from goishi.graphics.camera import Camera
from goishi.graphics.snapshot import Snapshot
from goishi.graphics.studio import Studio

EQUIPMENT = Equipment(Goban(9, 9).unlined(22.0))
SIZE = (320, 240)
HALF_HEIGHT_MM = EQUIPMENT.white.shape.height_mm / 2
# Six layers, each of which lies in the hollows of the last.
STACK_MM = [
    (22.0 * x + 11 * (layer % 2), 22.0 * y + 11 * (layer % 2), HALF_HEIGHT_MM + 6.5 * layer)
    for layer, x, y in product(range(6), range(-3, 3), range(-3, 3))
]


@pytest.fixture(scope="module")
def colour_picture():
    """Red, green and blue, in rows from the bottom."""
    with Studio(EQUIPMENT) as studio:
        yield lambda snapshot, camera: np.asarray(studio.frame(snapshot, camera, SIZE), float)[::-1]


@pytest.fixture(scope="module")
def picture(colour_picture):
    """The green channel, in rows from the bottom."""
    return lambda snapshot, camera: colour_picture(snapshot, camera)[..., 1]


def white_stones(*places_mm):
    return Snapshot([Stone(number, EQUIPMENT.white, Pose(place)) for number, place in enumerate(places_mm)])


def at(image, camera, point_mm):
    column, row = camera.project(point_mm, SIZE).astype(int)
    return image[row, column]


def test_the_wood_darkens_towards_the_point_on_which_a_stone_rests(picture):
    camera = Camera((0.0, 0.0, 2.0), 110, 10, field_deg=12)
    bare = picture(Snapshot(), camera)
    resting = picture(white_stones((0, 0, HALF_HEIGHT_MM)), camera) / bare
    raised = picture(white_stones((0, 0, HALF_HEIGHT_MM + 3)), camera) / bare
    contact, under_rim = (at(resting, camera, (x, -3.5, 0)) for x in (0, 9))
    assert contact < 0.3
    assert contact < 0.7 * under_rim
    assert at(raised, camera, (0, -3.5, 0)) > 1.5 * contact


def test_the_wood_glows_amber_under_shell_but_not_under_slate(colour_picture):
    camera = Camera((0.0, 0.0, 2.0), 110, 10, field_deg=12)
    bare, shell, slate = (
        at(colour_picture(Snapshot(stones), camera), camera, (0, -8, 0))
        for stones in (
            [],
            [Stone(0, EQUIPMENT.white, Pose((0, 0, HALF_HEIGHT_MM)))],
            [Stone(0, EQUIPMENT.black, Pose((0, 0, EQUIPMENT.black.shape.height_mm / 2)))],
        )
    )
    assert shell[0] > 0.4 * bare[0]
    assert shell[2] / shell[0] < 0.7 * bare[2] / bare[0]
    assert slate[0] < 0.2 * bare[0]


def test_a_stone_in_flight_has_a_plain_shadow_from_overhead(picture):
    camera = Camera((40.0, -25.0, 0.0), 900, 90, field_deg=10)
    shares = picture(white_stones((0, 0, 70)), camera) / picture(Snapshot(), camera)
    assert (shares < 0.8).sum() > 300  # the stone itself, which is paler than the wood, covers 1,000


def test_a_heap_on_the_board_has_dark_crevices_and_a_bright_top(picture):
    image = picture(white_stones(*STACK_MM), Camera((0.0, 0.0, 37.0), 160, 90))
    assert np.percentile(image, 2) < 110
    assert np.percentile(image, 80) > 200


def test_a_stone_is_buried_by_the_least_depth_of_heap_round_it():
    stones = np.array([(*place, 11.0, HALF_HEIGHT_MM) for place in STACK_MM], "f4")
    depths_mm, ways_out, key_depths_mm = burial(stones, OPEN_WAYS, (0.0, 0.0, 1.0))
    top, middle, side = (
        np.linalg.norm(stones[:, :3] - place, axis=1).argmin()
        for place in [(11, 11, 40), (0, 0, 0), (-70, 0, 0)]
    )
    assert depths_mm[top] < 3
    assert depths_mm[middle] > 20
    assert depths_mm[side] < 8
    assert ways_out[side, 0] < -0.7
    assert key_depths_mm[top] == 0
    assert key_depths_mm[side] > 15


def test_shells_in_the_same_place_differ_in_their_highlights(picture):
    camera = Camera((0.0, 0.0, 5.0), 90, 45, 40)
    glints = []
    for number in range(6):
        image = picture(Snapshot([Stone(number, EQUIPMENT.white, Pose((0, 0, HALF_HEIGHT_MM)))]), camera)
        glints.append(np.abs(np.diff(image[100:150, 120:200], axis=1)).max())
    assert max(glints) > 2 * min(glints)


def test_a_bowls_inside_does_not_change_as_it_is_set_down(picture):
    bowl = EQUIPMENT.bowls[Color.WHITE]
    x, y, z = bowl.base_mm
    stones = white_stones((x, y, bowl.bed_z_mm + HALF_HEIGHT_MM)).stones
    camera = Camera((x, y, z + 20), 300, 88)
    resting = picture(Snapshot(stones), camera)
    lifted = picture(Snapshot(stones, lifted_bowls={Color.WHITE: Pose((x, y, z + 0.01))}), camera)
    assert np.abs(lifted - resting)[70:170, 110:210].max() < 8


@pytest.mark.parametrize(("yaw_deg", "distance_mm"), [(0, 600), (135, 600), (250, 9000)])
def test_a_low_camera_sees_a_room_and_no_void(picture, yaw_deg, distance_mm):
    image = picture(Snapshot(), Camera((0.0, 0.0, 0.0), distance_mm, 2, yaw_deg, field_deg=50))
    assert image[140:].min() > 15
    assert image[140:].mean() > 60
