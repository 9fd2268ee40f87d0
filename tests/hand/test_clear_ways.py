"""No stone passes through another, in any frame of any clip."""

import numpy as np
import pytest

from goishi import Color, Table, sized_stone
from goishi.clips.clip import FRAME_S, Clip, Track
from goishi.clips.playback import Playback
from goishi.core.pose import Pose, orientation
from goishi.equipment.stones import Stone
from goishi.hand.config import TableConfig
from goishi.hand.layout import Layout
from goishi.hand.transition import simulate_transition
from tests.support.games import play_at_random
from tests.support.overlaps import (
    captures,
    deepest_overlap,
    frames_of,
    gestures,
    overlaps_in,
    slams,
    table_for,
    voronoi,
)

# Stones that strike or bear on each other sink in this far. pybullet's are faceted.
CONTACT_MM = {"exact": 0.05, "pybullet": 0.2}
CARRIED_MM = 0.02


def assert_clear(before, clip, allowed_mm=CARRIED_MM):
    assert deepest_overlap(*frames_of(before, clip)).depth_mm <= allowed_mm


def test_the_measure_finds_a_single_frame_of_overlap():
    kind = sized_stone()
    lying = Stone(0, kind, kind.lying_at(0, 0))
    frames = np.array([(x, 0, 4.6 + 9.0, 0, 0, 0, 1) for x in (-40, -20, 0, 20, 40)], float)
    found = deepest_overlap(*frames_of([lying], Clip(4 * FRAME_S, (Track(1, kind, 0.0, frames),))))
    assert (found.depth_mm, found.time_s) == pytest.approx((0.2, 2 * FRAME_S), abs=1e-3)


@pytest.mark.parametrize(
    ("solver", "scene", "seeds"),
    [
        ("exact", gestures, range(6)),
        ("exact", slams, range(12)),
        ("exact", voronoi, range(6)),
        ("exact", captures, (2, 4)),
        ("pybullet", gestures, (2,)),
        ("pybullet", slams, (0,)),
        ("pybullet", voronoi, (3,)),
        ("pybullet", captures, (0,)),
    ],
)
def test_no_stone_passes_through_another(solver, scene, seeds):
    for seed in seeds:
        for name, _, overlap in overlaps_in(scene(seed, solver)):
            assert overlap.depth_mm <= (CARRIED_MM if name == "set-up" else CONTACT_MM[solver]), (seed, name)


def test_handicap_stones_come_and_go_as_briskly_as_their_bowl_allows():
    table = Table(handicap=9)
    before = table.layout.stones
    undo = table.undo()
    redo = table.redo()
    assert_clear(before, undo)
    assert_clear([], redo)
    for times_s in ([track.end_s for track in undo.tracks], [track.start_s for track in redo.tracks]):
        assert np.diff(sorted(times_s)) == pytest.approx([0.4] * 8)


def transition(config, now, goal):
    clip = simulate_transition(config, now, goal, Layout().lids, ())
    kinds, poses = frames_of(now, clip)
    ends = dict(zip(kinds, poses[-1, :, :3], strict=True))
    assert all(np.linalg.norm(ends[stone.id] - stone.pose.position_mm) < 0.01 for stone in goal)
    return clip


@pytest.mark.parametrize("seed", range(3))
def test_stones_can_change_places(seed):
    config, random = TableConfig.usual(Table(9).equipment.goban), np.random.default_rng(seed)
    kind, places = config.equipment.black, [(22.3 * x, 22.3 * y) for x in range(4) for y in range(3)]
    now, goal = (
        [Stone(i, kind, kind.lying_at(*places[at])) for i, at in enumerate(random.permutation(12).tolist())]
        for _ in range(2)
    )
    assert_clear(now, transition(config, now, goal))


def test_a_stone_that_stays_is_lifted_off_one_that_goes():
    config = TableConfig.usual(Table(9).equipment.goban)
    kind = config.equipment.white
    ring = [
        Stone(i, kind, kind.lying_at(22 * np.cos(i * np.pi / 3), 22 * np.sin(i * np.pi / 3)))
        for i in range(6)
    ]
    under, over = Stone(6, kind, kind.lying_at(0, 0)), Stone(7, kind, Pose((0, 0, 13.8), orientation(0, 0)))
    clip = transition(config, [*ring, under, over], [*ring, over])
    assert {track.stone_id for track in clip.tracks} == {6, 7}
    assert_clear([*ring, under, over], clip)


@pytest.mark.parametrize("seed", range(3))
def test_one_pile_in_a_lid_becomes_another(seed):
    """As when a saved game has other poses than this machine finds."""
    layouts = []
    for other in (seed, seed + 60):  # the same equipment
        turns = captures(other, "exact")
        for _ in range(2):
            _, table, act = next(turns)
            act()
        layouts.append(table.layout.stones)
    assert len(table.lid(Color.BLACK).shown) == 13
    config = TableConfig(table.equipment, TableConfig.usual(table.equipment.goban).style, 0, "exact")
    assert_clear(layouts[0], transition(config, *layouts), CONTACT_MM["exact"])


@pytest.mark.parametrize(("seed", "pause_s"), [(0, 0.0), (1, 0.05), (2, 0.15), (3, 0.4)])
def test_clips_that_follow_each_other_quickly_keep_clear_too(seed, pause_s):
    table, random, playback = table_for(seed, "exact", 5), np.random.default_rng(seed), Playback()
    shown = []

    def watch(frames):
        for _ in range(frames):
            playback.advance(0.01)
            shown.append(playback.stones)

    for _ in range(30):
        playback.add(play_at_random(table, random, random.choice(["set", "drop", "slide", "slam"]))[1])
        if random.random() < 0.15:
            playback.add(table.undo())
        watch(round(pause_s / 0.01))
    while playback.busy:
        watch(1)
    # After an undo, an id can come back in the other colour.
    kinds = {(stone.id, stone.kind.color): stone.kind for stones in shown for stone in stones}
    columns, poses = {key: at for at, key in enumerate(kinds)}, np.full((len(shown), len(kinds), 7), np.nan)
    for frame, stones in enumerate(shown):
        for stone_id, kind, (position_mm, quaternion) in stones:
            poses[frame, columns[stone_id, kind.color]] = *position_mm, *quaternion
    assert deepest_overlap(kinds, poses).depth_mm <= CONTACT_MM["exact"]
