import numpy as np
import pytest

from goishi import Equipment, Goban, sized_stone
from goishi.appearance.rooms import USUAL_ROOM, room_of
from goishi.core.pose import Pose
from goishi.equipment.stones import Stone
from goishi.graphics.camera import Camera
from goishi.graphics.snapshot import Snapshot
from goishi.graphics.studio import Studio

EQUIPMENT = Equipment(Goban(5, 5))
SIZE = (160, 160)
CAMERA = Camera((0.0, 0.0, 0.0), 450, 90)
WHITE_STONE = Snapshot([Stone(0, sized_stone(33, "white"), Pose((0, 0, 4.6)))])


@pytest.fixture(scope="module")
def picture():
    """(rows from the bottom, columns, 3)"""
    with Studio(EQUIPMENT, look=2) as studio:

        def take(look, snapshot=WHITE_STONE):
            studio.set_look(look)
            return np.asarray(studio.frame(snapshot, CAMERA, SIZE))[::-1].astype(int)

        yield take


def test_look_0_is_the_usual_room_and_no_two_looks_share_a_log_or_a_light():
    rooms = [room_of(look) for look in range(60)]
    assert rooms[0] == USUAL_ROOM
    assert len({room.log for room in rooms}) == 60
    assert len({room.light for room in rooms}) == 60
    assert {room.has_tatami for room in rooms} == {True, False}


def test_a_change_of_look_leaves_nothing_of_the_last(picture):
    first = picture(2)
    assert not np.array_equal(picture(1), first)
    assert not np.array_equal(picture(0), first)
    assert np.array_equal(picture(2), first)


def test_a_white_stone_is_warm_under_a_lamp_and_dim_in_a_club(picture):
    daylight, lamp, club = (picture(look)[76:84, 76:84].mean(axis=(0, 1)) for look in (3, 4, 5))
    assert lamp[0] / lamp[2] > 1.1 * daylight[0] / daylight[2]
    assert club[1] < 0.9 * daylight[1]


def test_a_white_stone_is_bright_in_daylight_and_bluer_under_the_sky_than_in_the_sun(picture):
    sun, sky = (picture(look)[76:84, 76:84].mean(axis=(0, 1)) for look in (6, 9))
    assert sun[1] > 200
    assert sky[1] > 200
    assert sky[2] / sky[0] > 1.05 * sun[2] / sun[0]


@pytest.mark.parametrize("look", [1, 4, 7])  # lamps, whose shadows are sharp
def test_a_raised_stones_shadow_lies_away_from_the_rooms_own_light(picture, look):
    raised = Snapshot([WHITE_STONE.stones[0]._replace(pose=Pose((0, 0, 30)))])
    shares = picture(look, raised)[..., 0] / picture(look, Snapshot())[..., 0]
    towards = np.array(room_of(look).light.towards)
    thrown_mm = 30 * towards / towards[2] * (1, 1, 0)
    (shade_x, shade_y), (lit_x, lit_y) = CAMERA.project([-1.2 * thrown_mm, 1.2 * thrown_mm], SIZE).astype(int)
    assert shares[shade_y, shade_x] < 0.9
    assert shares[lit_y, lit_x] > 0.95
