import json
import math
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from goishi import Equipment, Table
from goishi.clips.playback import Playback
from goishi.core.color import Color
from goishi.game.bowl_transfers import simulate_transfer
from goishi.game.bowls import Bowls
from goishi.hand.table_hand import above_bowl
from goishi.hand.traffic import BOWL_S
from goishi.records.reading import parse_record
from goishi.video.scripts import game_moments
from goishi.video.spec import Framing, Output
from goishi_meshes import tessellate
from tests.support.mechanics import deepest_overlap_mm


def shown(table, bowls):
    return [*table.layout.stones, *bowls.stones(table.layout)]


def watch(table, act, frame_s=0.012):
    """Play a turn's clip with the bowls, and check that no stone jumps, meets another, or comes or goes."""
    bowls, before = Bowls.filled(table.equipment), table.layout
    playback = Playback(shown(table, bowls))
    playback.add(bowls.extend(act(), before, table.solver))
    while playback.busy:
        earlier = playback.stones
        playback.advance(frame_s)
        assert len(playback.stones) == len(earlier)
        places = KDTree([stone.pose.position_mm for stone in earlier])
        for stone in set(playback.stones) - set(earlier):
            assert places.query(stone.pose.position_mm)[0] < 4000 * frame_s
            bowl = table.equipment.bowls[stone.kind.color]
            if bowl.holds(stone.pose.position_mm):
                for other in playback.stones:
                    if other is not stone and math.dist(other.pose.position_mm, stone.pose.position_mm) < 23:
                        assert deepest_overlap_mm([stone, other]) < 0.02
    ends = {stone.id: stone.pose.position_mm for stone in shown(table, bowls)}
    assert {stone.id for stone in playback.stones} == ends.keys()
    assert all(math.dist(stone.pose.position_mm, ends[stone.id]) < 0.01 for stone in playback.stones)


def test_a_stone_is_taken_from_the_top_and_undo_returns_it():
    table = Table(19)
    full = table.bowl("black")
    assert (len(full), len(table.bowl("white"))) == (181, 180)
    watch(table, lambda: table.play("Q16"))
    assert table.bowl("black") == full[:-1]
    watch(table, table.undo)
    assert table.bowl("black") == full


@pytest.mark.parametrize("color", Color)
def test_stones_from_under_a_full_bowls_shoulder_pass_through_no_other(color):
    equipment = Equipment()
    heap, bowl = Bowls.filled(equipment).heaps[color], equipment.bowls[color]
    above = above_bowl(equipment, equipment.kind(color), np.random.default_rng(0))
    outermost = sorted(range(130, 180), key=lambda at: bowl.from_axis_mm(heap[at].pose.position_mm))[-4:]
    for index in outermost:
        transfer = simulate_transfer(
            equipment, "pybullet", heap[index], heap[:index], above, outward=index % 2
        )
        for time_s in np.arange(0, transfer.end_s, 0.02):
            stone = heap[index]._replace(pose=transfer.pose_at(time_s))
            near = (s for s in heap[:index] if math.dist(s.pose.position_mm, stone.pose.position_mm) < 22.2)
            assert all(deepest_overlap_mm([stone, other]) < 0.01 for other in near)


@pytest.mark.parametrize("color", Color)
def test_no_stone_of_a_set_passes_through_its_bowls_wall(color):
    equipment = Equipment()
    heap, bowl = Bowls.filled(equipment).heaps[color], equipment.bowls[color]
    above = above_bowl(equipment, equipment.kind(color), np.random.default_rng(0))
    skin, (radii, heights) = tessellate(equipment.kind(color).shape, 0.2).vertices, bowl.inner_mm.T
    for index, stone in enumerate(heap):
        transfer = simulate_transfer(equipment, "pybullet", stone, heap[:index], above, outward=index % 2)
        assert transfer.end_s < BOWL_S
        frames = transfer.frames[::2]
        turned = Rotation.from_quat(frames[:, 3:]).as_matrix() @ skin.T
        x, y, z = (turned + (frames[:, :3] - bowl.base_mm)[..., None]).transpose(1, 0, 2)
        in_wood = np.hypot(x, y) - np.interp(z, heights, radii)
        assert in_wood[(z > 20) & (z < heights[-1])].max(initial=0) < 0.1, index


def test_prisoners_do_not_go_back_to_a_bowl():
    table = Table(9)
    for move in ("A2", "A1", "B1"):
        table.play(move)
    assert (len(table.bowl("black")), len(table.bowl("white")), table.lid("black").total) == (39, 39, 1)


def test_streams_of_stones_keep_apart_in_the_bowls():
    table = Table.from_record(parse_record("(;SZ[9]AB[aa:ea]AW[ai][bi];AE[aa:ca]AB[ee][ff])"))
    for act in (table.redo, table.redo, table.undo):
        watch(table, act)
    assert len(table.bowl("black")) == 36


def test_the_bowls_neither_pause_nor_slow_the_hands_clip():
    table = Table.from_record(parse_record("(;SZ[9]AB[aa:ea]AW[ai][bi];AE[aa:ca]AB[ee][ff])"))
    bowls = Bowls.filled(table.equipment)
    for act in (table.redo, table.redo, table.undo):
        before = table.layout
        clip = act()
        extended = bowls.extend(clip, before, table.solver)
        shown_with = {id(track.frames): track for track in extended.tracks}
        delays_s = [shown_with[id(track.frames)].start_s - track.start_s for track in clip.tracks]
        assert np.ptp(delays_s) < 1e-9
        assert 0 <= delays_s[0] < BOWL_S
        assert {track.frame_s for track in extended.tracks} == {0.004}


def test_a_film_does_not_hurry_a_handicap_for_the_next_move(tmp_path):
    table = Table(9, handicap=4)
    table.play("E5")
    table.jump(0)
    output = Output(tmp_path / "a.mp4", (64, 36))
    turns = [table.turn for _ in game_moments(table, 2, Framing("seat", pace_s=0.2), output)]
    assert turns.count(1) * output.frame_s > 4 * BOWL_S


def test_the_exact_solver_plays_and_pours_without_pybullet(tmp_path):
    script = """
import sys
sys.modules["pybullet"] = None  # which makes its import fail
import goishi
table = goishi.Table(9, handicap=2, solver="exact")
table.play("E5")
goishi.export(table, "game.glb", turns="..", tolerance_mm=0.5)
table.undo()
with goishi.Sandbox(table.equipment) as box:
    box.drop(0, 0)
    box.pour(0, 0, "black", count=2)
    box.advance(1.003)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "game.glb").stat().st_size > 10_000


def test_a_game_goes_on_beyond_the_set():
    table = Table.from_record(parse_record("(;SZ[2];B[aa];W[];B[ab];W[];B[ba])"))
    table.jump(4)
    bowls, before = Bowls.filled(table.equipment), table.layout
    clip = table.redo()
    assert bowls.extend(clip, before, table.solver) is clip
    assert (len(table.stones), len(table.bowl("black")), len(table.bowl("white"))) == (3, 0, 2)


def test_settle_lists_the_bowls_on_request(goishi, tmp_path):
    (tmp_path / "game.sgf").write_text("(;SZ[9];B[cc];W[gg];B[cg])")
    plain = json.loads(goishi("settle", "game.sgf", "--json").out)
    report = json.loads(goishi("settle", "game.sgf", "--json", "--bowls").out)
    bowls = report.pop("bowls")
    assert report == plain
    for color in Color:
        assert [stone["color"] for stone in bowls[color]] == [color] * 39
        assert bowls[color][0].keys() == plain["stones"][0].keys()
        bowl = Table(9).equipment.bowls[color]
        assert np.all([bowl.holds(stone["position_mm"]) for stone in bowls[color]])
    assert goishi("settle", "game.sgf", "--bowls").status == 2


@pytest.mark.parametrize(("lines", "options"), [(7, []), (19, ["--bowls"])])
def test_numba_is_not_loaded_where_no_bowl_is_shown_or_the_set_is_the_usual_one(tmp_path, lines, options):
    (record := tmp_path / "game.sgf").write_text(f"(;SZ[{lines}];B[cc])")
    script = "import sys; from goishi.cli.main import main\ntry: main(sys.argv[1:])\n"
    script += "finally: assert 'numba' not in sys.modules"
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    command = [sys.executable, "-c", script, "settle", record, "--json", *options]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    assert not (tmp_path / "cache/goishi").exists()
