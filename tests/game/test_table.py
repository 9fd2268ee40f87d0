import math
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from goishi import MATERIALS, Color, Equipment, Goban, IllegalMoveError, InputError, Table, sized_stone
from goishi.clips.clip import FRAME_S
from goishi.clips.playback import Playback
from goishi.equipment.goban import Point
from goishi.equipment.surfaces import Struck
from goishi.hand.style import STYLES, Gesture
from goishi.records.reading import parse_record
from goishi.rules.go.config import GameConfig
from goishi.rules.go.game import Game
from goishi.rules.go.notation import parse_point, point_name
from goishi.rules.go.steps import Move, Setup
from tests.support.games import assert_tidy, play_at_random
from tests.support.mechanics import GRAVITY, deepest_overlap_mm

CAPTURE = ["B1", "A1", "C1", "E5", "A2"]


def played(moves, **options):
    table = Table(5, **options)
    for move in moves:
        table.play(move)
    return table


def crowd(gesture, seed=0):
    table = Table(5, seed=seed)
    table.play(Setup({Point(x, y): Color.BLACK for x in range(5) for y in range(4) if (x, y) != (2, 2)}))
    return table, table.layout, table.play("C3", gesture)


def test_a_captured_stone_ends_in_the_captors_lid():
    table = played(CAPTURE)
    (prisoner,) = table.lid("black").shown
    assert sorted(table.stones) == ["A2", "B1", "C1", "E5"]
    assert prisoner.kind.color is Color.WHITE
    assert table.equipment.lids[Color.BLACK].holds(prisoner.pose.position_mm)
    assert table.lid("white").total == 0


def test_an_illegal_move_changes_nothing():
    table = played(CAPTURE)
    before = table.layout
    with pytest.raises(IllegalMoveError, match="A1 is suicide"):
        table.play("A1")
    assert (table.layout, table.turn) == (before, 5)


def test_undo_and_redo_and_jumps_restore_the_same_poses():
    table = Table(5)
    layouts = [table.layout]
    for move in [*CAPTURE, "pass", "B2"]:
        table.play(move)
        layouts.append(table.layout)
    for layout in layouts[-2::-1]:
        table.undo()
        assert table.layout == layout
    with pytest.raises(IllegalMoveError, match="no move to undo"):
        table.undo()
    for layout in layouts[1:]:
        table.redo()
        assert table.layout == layout
    jumped = Table.from_record(parse_record("(;SZ[5];B[be];W[ae];B[ce];W[ea];B[ad];W[];B[bd])"))
    for turn in (5, 2, 7):
        jumped.jump(turn)
        assert jumped.layout == layouts[turn]


def test_a_move_played_again_after_undo_lands_the_same():
    table = played(CAPTURE)
    first = table.layout
    table.undo()
    table.play("D4")
    table.undo()
    table.play(CAPTURE[-1])
    assert table.layout == first


def test_two_tables_are_independent_and_the_seed_decides():
    twin, other, alone = Table(5), Table(9, seed=1), played(CAPTURE)
    for move in CAPTURE:
        other.play(move, "slam")
        twin.play(move)
    assert twin.layout == alone.layout
    assert played(CAPTURE, seed=1).layout != alone.layout


def test_a_fresh_process_gives_the_same_poses_even_for_a_slam():
    code = """if True:
        import pickle, sys
        from tests.game.test_table import crowd
        pickle.dump(crowd("slam")[0].layout, sys.stdout.buffer)
    """
    played(CAPTURE)  # so that this process's engine has a past
    fresh = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert pickle.loads(fresh.stdout) == crowd("slam")[0].layout


def test_a_set_stone_wobbles_and_clicks():
    clip = Table().play("Q16")
    (track,) = clip.tracks
    tilts = np.array(
        [track.pose_at(time).tilt_deg for time in np.arange(clip.impacts[0].time_s, track.end_s, FRAME_S)]
    )
    peaks = (tilts[1:-1] > tilts[:-2]) & (tilts[1:-1] > tilts[2:]) & (tilts[1:-1] > 1)
    assert peaks.sum() > 15
    assert clip.impacts[0].struck is Struck.BOARD


def test_each_gesture_does_what_its_name_says():
    clips = {gesture: Table(style="exact").play("K10", gesture) for gesture in Gesture}
    loudest = {
        gesture: max((i.impulse_g_mm_s for i in clip.impacts), default=0) for gesture, clip in clips.items()
    }
    assert loudest["slide"] < loudest["set"] < loudest["drop"] < loudest["snap"] < loudest["slam"]
    frames = clips["slide"].tracks[0].frames
    assert np.hypot(*frames[frames[:, 2] < 5, :2].T).max() > 25
    frames = clips["spin"].tracks[0].frames
    assert np.ptp(np.unwrap(2 * np.arctan2(frames[:, 5], frames[:, 6]))) > 10 * math.pi


def test_a_slam_scatters_a_crowd_even_to_the_floor_and_the_hand_restores_it():
    knocked, fell = 0, False
    for seed in range(slams := 12):
        table, before, clip = crowd("slam", seed)
        homes = {stone.id: stone.pose.position_mm[:2] for stone in before.stones}
        far = {
            t.stone_id
            for t in clip.tracks
            if t.stone_id in homes and np.hypot(*(t.frames[:, :2] - homes[t.stone_id]).T).max() > 6
        }
        knocked += len(far)
        fell |= any(track.frames[:, 2].min() < -30 for track in clip.tracks)
        assert {spot: stone.id for spot, stone in before.board.items()}.items() < {
            spot: stone.id for spot, stone in table.layout.board.items()
        }.items()
        assert_tidy(table)
    assert knocked >= 2 * slams
    assert fell


def test_neighbours_are_slid_aside_without_passing_through_each_other():
    _, before, clip = crowd("set")
    playback = Playback(before.stones)
    playback.add(clip)
    assert len({track.stone_id for track in clip.tracks}) > 1
    while playback.busy:
        playback.advance(0.02)
        assert deepest_overlap_mm(playback.stones) < 0.02


def test_a_lid_shows_forty_and_counts_the_rest_and_undo_brings_all_back():
    table = Table(7)
    table.play(Setup({Point(x, y): Color.WHITE for x in range(7) for y in range(7) if (x, y) != (0, 0)}))
    before = table.layout
    table.play("A1")
    lid = table.lid("black")
    assert (len(lid.shown), lid.total, list(table.stones)) == (40, 48, ["A1"])
    assert all(table.equipment.lids[Color.BLACK].holds(stone.pose.position_mm) for stone in lid.shown)
    assert deepest_overlap_mm(lid.shown) < 0.15

    assert {track.stone_id for track in table.play("D4").tracks}.isdisjoint(stone.id for stone in lid.shown)
    table.undo()
    playback = Playback(table.layout.stones)
    follow(playback, table.undo(), before)


def test_a_record_may_replace_a_stone_or_commit_suicide():
    table = played(["B1", "E5", "A2"])
    table.play(Move(Color.WHITE, Point(0, 0)))
    table.play(Move(Color.WHITE, Point(1, 0)))
    assert {name: stone.kind.color for name, stone in table.stones.items()} == {
        "A2": "black",
        "B1": "white",
        "E5": "white",
    }
    assert table.lid("black").total == 1
    for _ in range(2):
        playback = Playback(table.layout.stones)
        follow(playback, table.undo(), table.layout)


def follow(playback, clip, after):
    """Every track starts where its stone lay and never jumps, and the clip ends on the layout."""
    last = {stone.id: stone.pose.position_mm for stone in playback.stones}
    for track in clip.tracks:
        assert math.dist(last.get(track.stone_id, track.frames[0, :3]), track.frames[0, :3]) < 0.01
        assert np.linalg.norm(np.diff(track.frames[:, :3], axis=0), axis=1).max() < 5000 * FRAME_S
        last[track.stone_id] = track.frames[-1, :3]
    playback.add(clip)
    playback.advance(clip.duration_s + 1)
    shown = {stone.id: stone.pose.position_mm for stone in playback.stones}
    assert shown.keys() == {stone.id for stone in after.stones}
    assert all(math.dist(shown[stone.id], stone.pose.position_mm) < 0.01 for stone in after.stones)


@pytest.mark.parametrize("seed", range(8))
def test_random_games_with_random_gestures_stay_true_to_the_position(seed):
    random = np.random.default_rng(seed)
    goban, size = Goban(*random.integers(3, 6, 2).tolist()), random.choice([22, 33, 40])
    material = list(MATERIALS.values())[seed % 4]
    kinds = (replace(sized_stone(size, color), material=material) for color in Color)
    equipment = Equipment(goban.on_legs() if seed % 3 == 2 else goban, *kinds)
    table, game, playback = (
        Table(equipment=equipment, seed=seed, style=list(STYLES)[seed % 4]),
        Game(GameConfig(goban)),
        Playback(),
    )
    for _ in range(26):
        move, clip = play_at_random(table, random, random.choice(list(Gesture)))
        game.play(None if move == "pass" else parse_point(move))
        follow(playback, clip, table.layout)
        if random.random() < 0.1:
            game.undo()
            follow(playback, table.undo(), table.layout)
        colors = {name: stone.kind.color for name, stone in table.stones.items()}
        assert colors == {point_name(point): color for point, color in game.stones.items()}
        assert {color: table.lid(color).total for color in Color} == game.captures
        assert table.layout.drawn == len(colors) + sum(game.captures.values())
        if colors:
            assert_tidy(table)


def test_the_carrying_hand_never_exceeds_its_force():
    frames = Table().play("A19").tracks[0].frames
    aloft = frames[: np.flatnonzero(frames[:, 2] > 6)[-1], :3]
    acceleration = np.diff(aloft, 2, axis=0) / FRAME_S**2 + (0, 0, GRAVITY)
    assert 1.5 < np.abs(acceleration).max() / GRAVITY <= 5


def test_a_table_says_how_it_stands_and_takes_dead_stones_as_they_are_typed():
    table = Table("3x2", komi=0.5)
    assert repr(table) == "<Table 3x2, turn 0 of 0, black to play>"
    for move in ("b1", " A1", "B2", "Pass"):
        table.play(move, "Snap")
    assert table.state == (4, "black", 1, {"black": 0, "white": 0})
    assert (table.score("a1").result, table.result) == ("B+4.5", None)
    table.resign("Black")
    assert repr(table) == "<Table 3x2, turn 4 of 4, W+R>"


def test_the_rules_apply_a_move_once_and_stones_that_lie_still_stay_the_same_objects(monkeypatch):
    table, steps, replay = played(["A1"]), [], Game.replay
    monkeypatch.setattr(Game, "replay", lambda game, step: steps.append(step) or replay(game, step))
    stone = table.stones["A1"]
    table.play("E5", "snap")
    assert steps == [Move(Color.WHITE, Point(4, 4))]
    assert table.stones["A1"] is stone


def test_a_record_opens_with_a_seed_a_style_and_a_solver_as_a_new_table_takes_them(tmp_path):
    def played(**keywords):
        table = Table(5, **keywords)
        table.play("C3")
        return table

    def opened(**keywords):
        table = Table.from_record(tmp_path / "game.sgf", **keywords)
        table.jump(table.turns)
        return table

    saved = played(seed=1, style="casual")
    saved.save(tmp_path / "game.sgf")
    position_mm = saved.stones["C3"].pose.position_mm
    assert opened(seed=1).stones["C3"].pose.position_mm == pytest.approx(position_mm, abs=0.01)
    assert opened(seed=2).stones == played(seed=2, style="casual").stones
    assert opened(style="neat").stones == played(seed=1, style="neat").stones
    assert opened(solver="exact").solver == "exact"
    with pytest.raises(InputError, match="must not be negative"):
        opened(seed=-1)
