import numpy as np
import pytest

from goishi import Table, sized_stone
from goishi.clips.clip import Clip, Impact, Track
from goishi.clips.playback import Playback
from goishi.equipment.surfaces import Struck


def slide(stone_id, start, end):
    """Along x, over two seconds, with a knock half-way."""
    frames = np.array([(start, 0, 0, 0, 0, 0, 1), (end, 0, 0, 0, 0, 0, 1)], float)
    knock = Impact(1.0, stone_id, Struck.BOARD, 100, False, (0, 0, 0), sized_stone())
    return Clip(2.0, (Track(stone_id, sized_stone(), 0.0, frames, frame_s=2.0),), (knock,))


def places(playback):
    return {stone.id: stone.pose.position_mm[0] for stone in playback.stones}


def test_clips_that_share_no_stone_play_together():
    playback = Playback()
    playback.add(slide(0, 0, 10))
    playback.advance(0.5)
    playback.add(slide(1, 100, 110))
    assert [(impact.stone_id, impact.time_s) for impact in playback.advance(0.75)] == [(0, 0.5)]
    assert places(playback) == pytest.approx({0: 6.25, 1: 103.75})


def test_a_clip_that_shares_a_stone_hurries_the_earlier_one_in_silence():
    playback = Playback()
    playback.add(slide(0, 0, 10))
    playback.add(slide(0, 10, 30))
    seen, heard = [], []
    for _ in range(50):
        heard += playback.advance(0.01)
        seen.append(places(playback)[0])
    assert seen[20] == pytest.approx(10, abs=0.3)
    assert 0 < np.diff(seen).min() <= np.diff(seen).max() < 0.7
    assert not heard


@pytest.mark.parametrize(("frame_s", "frames_between"), [(1 / 60, 2), (1 / 7, 5), (1 / 144, 600)])
def test_the_pace_does_not_change_where_stones_end(frame_s, frames_between):
    table, playback = Table(5), Playback()
    for move in ("B1", "A1", "C1", "B2", "A2"):
        playback.add(table.play(move))
        for _ in range(frames_between):
            playback.advance(frame_s)
    while playback.busy:
        playback.advance(frame_s)
    assert sorted(playback.stones) == sorted(table.layout.stones)


def test_a_stone_that_is_still_to_be_picked_up_is_hurried_out_of_the_way():
    playback, later = Playback(), Clip(3.0).followed_by(slide(0, 50, 300))
    playback.add(later)
    playback.add(slide(1, -200, 50))
    playback.advance(0.25)
    assert places(playback)[0] == 300
