"""A film's frame holds the light of its whole exposure."""

from pathlib import Path

import numpy as np
import pytest

from goishi import Equipment, Goban, Table
from goishi.clips.clip import FRAME_S, Clip, Track
from goishi.clips.playback import Playback
from goishi.core.pose import Pose, orientation
from goishi.equipment.stones import Stone
from goishi.graphics.camera import Camera
from goishi.graphics.snapshot import Snapshot
from goishi.graphics.studio import Studio
from goishi.video.scripts import game_moments
from goishi.video.shutter import expose
from goishi.video.spec import Framing, Output

EQUIPMENT = Equipment(Goban(9, 9))
SIZE = (320, 180)


@pytest.fixture(scope="module")
def studio():
    with Studio(EQUIPMENT) as studio:
        yield studio


def linear(image):
    shown = np.asarray(image) / 255
    return np.where(shown > 0.04045, ((shown + 0.055) / 1.055) ** 2.4, shown / 12.92)


@pytest.mark.parametrize("fps", [25, 30])
def test_a_streak_is_as_long_as_the_stone_goes_in_half_a_frames_time(studio, fps):
    kind, speed_mm_s = EQUIPMENT.white, 2500
    camera = Camera((0.0, 0.0, kind.shape.rest_height_mm), 400, 90)
    frames = np.array([np.concatenate(kind.lying_at(speed_mm_s * FRAME_S * n - 25, 11)) for n in range(20)])
    playback = Playback([Stone(0, kind, kind.lying_at(-25, 11))])
    playback.add(Clip(19 * FRAME_S, (Track(0, kind, 0.0, frames),)))
    moment = expose(
        lambda: Snapshot(playback.stones), playback.advance, camera, Output(Path("a.gif"), SIZE, fps)
    )
    assert playback.stones[0].pose.position_mm[0] == pytest.approx(speed_mm_s / fps - 25)

    # The wood has little blue, and so the stone stands out in it. Its cover is half at the ends of its way.
    px_per_mm = SIZE[1] / (2 * 400 * np.tan(np.radians(13)))
    row = round(SIZE[1] / 2 - 11 * px_per_mm)
    blue = linear(studio.blurred(moment.exposure, camera, SIZE))[row, :, 2]
    extra = blue - linear(studio.frame(Snapshot(), camera, SIZE))[row, :, 2]
    lit = np.flatnonzero(extra > extra.max() / 2)
    assert np.ptp(lit) / px_per_mm == pytest.approx(speed_mm_s / fps / 2, abs=3)


@pytest.mark.parametrize("distance_mm", [70, 200])
def test_a_blurred_wobble_is_the_mean_of_many_sharp_pictures(studio, distance_mm):
    kind, camera = EQUIPMENT.black, Camera((0.0, 0.0, 5.0), distance_mm, 20)
    neighbour = Stone(1, EQUIPMENT.white, EQUIPMENT.white.lying_at(14, -22))
    exposure = [
        Snapshot([Stone(0, kind, Pose((10 * tilt, 0, 5.2), orientation(tilt, np.pi / 2))), neighbour])
        for tilt in np.linspace(-0.25, 0.25, 9)
    ]
    sharp = [linear(studio.frame(snapshot, camera, SIZE)) for snapshot in exposure]
    truth = np.average(sharp, axis=0, weights=[0.5, *[1] * 7, 0.5])
    blurred = linear(studio.blurred(exposure, camera, SIZE))
    assert np.square(blurred - truth).mean() < np.square(sharp[4] - truth).mean() / 3
    assert np.array_equal(linear(studio.blurred([exposure[4]] * 9, camera, SIZE)), sharp[4]), (
        "no trace is left"
    )


def test_the_last_stone_is_ringed_once_it_lands():
    table = Table(9)
    table.play("C3", "drop")
    table.jump(0)
    heights_mm = {True: [], False: []}
    for moment in game_moments(table, 1, Framing(mark_last=True, pace_s=1.0), Output(Path("a.mp4"), SIZE)):
        for stone in moment.snapshot.stones:
            if stone.id == 0 and stone.pose.position_mm[2] > 0 and abs(stone.pose.position_mm[0]) < 60:
                heights_mm[moment.snapshot.marked == 0].append(
                    stone.pose.position_mm[2] - stone.reach_mm(False)
                )
    assert max(heights_mm[True]) < 1.1
    assert min(heights_mm[False]) > 0.5
