"""Games as they are saved and opened again."""

import json
import math
from pathlib import Path

import pytest
from sgfmill import sgf as sgfmill

from goishi import Color, Equipment, Goban, Table, read_record, sized_stone
from goishi.clips.playback import Playback
from goishi.records.reading import parse_record

VERSION_1 = Path(__file__).parent / "saved_version_1.sgf"


def table_of(text):
    return Table.from_record(parse_record(text), gesture="snap")  # the quickest to simulate


def main_line(table):
    return [node.text("B") or node.text("W") for node in table.node.line()[1:]]


def test_a_saved_game_opens_with_the_same_equipment_gestures_and_poses(tmp_path, monkeypatch):
    equipment = Equipment(Goban(7, 7).on_legs(), sized_stone(25, Color.BLACK), sized_stone(38))
    table = Table(equipment=equipment, seed=5, style="casual", rules="chinese", handicap=2)
    clips = [
        table.play(move, gesture)
        for move, gesture in [("A1", "set"), ("B1", "spin"), ("pass", "set"), ("A2", "slam")]
    ]
    table.save(tmp_path / "game.sgf")
    assert sgfmill.Sgf_game.from_bytes((tmp_path / "game.sgf").read_bytes()).get_handicap() == 2

    again = Table.from_record(tmp_path / "game.sgf")
    again.jump(again.turns - 1)
    assert again.redo().duration_s == clips[-1].duration_s
    monkeypatch.setattr("goishi.game.physical_game.simulate_move", None)  # nothing may need simulating
    again = Table.from_record(tmp_path / "game.sgf")
    again.jump(again.turns)
    assert (again.equipment, again.layout) == (equipment, table.layout)


def test_version_1_opens_whole_and_each_move_ends_on_its_stored_poses(recwarn):
    stored = {}
    for node in sgfmill.Sgf_game.from_bytes(VERSION_1.read_bytes()).get_main_sequence()[1:]:
        stored |= {
            int(value.split()[0]): tuple(map(float, value.split()[1:4]))
            for value in node.get_raw_property_map().get("XGP", [])
            if value
        }
    table, playback = Table.from_record(VERSION_1), Playback()
    for _ in range(table.turns):
        playback.add(table.redo())
        playback.advance(100)
    assert not recwarn
    assert (
        table.equipment.white.material.name,
        table.equipment.white.shape.height_mm,
        table.lid("black").total,
    ) == ("glass", 8.0, 1)
    assert {stone.id: stone.pose.position_mm for stone in table.layout.stones} == stored
    assert all(math.dist(stone.pose.position_mm, stored[stone.id]) < 0.01 for stone in playback.stones)


def test_poses_from_another_simulation_are_reached_by_hand(tmp_path):
    (path := tmp_path / "game.sgf").write_text(VERSION_1.read_text("utf-8").replace('"seed":3', '"seed":4'))
    table, playback, original = Table.from_record(path), Playback(), Table.from_record(VERSION_1)
    for _ in range(table.turns):
        playback.add(table.redo())
        playback.advance(100)
    original.jump(original.turns)
    assert table.layout == original.layout
    wanted = {stone.id: stone.pose.position_mm for stone in original.layout.stones}
    assert all(math.dist(stone.pose.position_mm, wanted[stone.id]) < 0.01 for stone in playback.stones)


@pytest.mark.parametrize(
    ("pose", "cause"),
    [
        ("1 0 0 4 0 0 0 1", "A1 is not on its point"),
        ("1 -44 -47.4 30 0 0 0 1", "does not lie on the board"),
        ("1 -39 -47.4 4 0 0 0 1", "overlaps"),
        ("1 -44 -47.4 nan 0 0 0 1", "not a pose"),
        ("1 -44 -47.4 4 0 0 0 0", "not a pose"),
        ("", "A1 is not on its point"),
    ],
)
def test_impossible_poses_are_simulated_again_with_a_warning(goishi, pose, cause):
    record = read_record(VERSION_1)
    record.nodes[1].set("XGP", pose)
    with pytest.warns(UserWarning, match=f"move 2 are impossible.*{cause}"):
        table = Table.from_record(record)
    table.jump(2)
    assert math.dist(table.stones["A1"].pose.position_mm, (-44, -47.4, 4)) < 5


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("XGV[1]", "XGV[3]"),
        ('"seed":3', '"seed":"x"'),
        ('"glass"', "7"),
        ('"shape":"biconvex",', ""),
        ("0.029", "-1"),
    ],
)
def test_a_table_that_cannot_be_read_is_replaced_with_a_warning(goishi, old, new):
    Path("game.sgf").write_text(VERSION_1.read_text("utf-8").replace(old, new))
    run = goishi("settle", "game.sgf", "--move", 1, "--json")
    assert run.status == 0
    assert "simulated again" in run.err
    assert json.loads(run.out)["stones"][0]["height_mm"] == 9.8


def test_options_override_what_was_saved(goishi):
    usual, thick = (
        json.loads(goishi("settle", VERSION_1, "--move", 1, "--json", *more).out)
        for more in ([], ["--size", 40])
    )
    assert [result["stones"][0]["position_mm"][2] for result in (usual, thick)] == pytest.approx(
        [4.3, 5.95], abs=0.01
    )


def saved(table, tmp_path):
    """The main line, the result and the number of moves in the whole tree, as sgfmill reads them."""
    table.save(tmp_path / "saved.sgf")
    game = sgfmill.Sgf_game.from_bytes((tmp_path / "saved.sgf").read_bytes())
    moves = [node.get_raw_move()[1] for node in game.get_main_sequence() if node.get_raw_move()[0]]
    result = game.root.get("RE") if game.root.has_property("RE") else None
    return (
        b" ".join(moves).decode(),
        result,
        sum(bool(n.properties.keys() & {"B", "W"}) for n in table.node.line()[0].walk()),
    )


@pytest.mark.parametrize("turn", [0, 1, 2, 3])
@pytest.mark.parametrize("ending", [lambda _: None, Table.count, lambda table: table.resign(Color.WHITE)])
def test_a_move_tried_in_a_record_is_a_variation_wherever_it_starts_and_however_it_ends(
    tmp_path, turn, ending
):
    table = table_of("(;SZ[5]PB[Kuro]RE[W+R];B[aa](;W[bb]C[main];B[cc])(;W[dd];B[ee]))")
    table.jump(turn)
    for move in ("A1", "B1"):
        table.play(move)
    ending(table)
    assert table.result != "W+R"
    assert saved(table, tmp_path) == ("aa bb cc", "W+R", 7)
    again = table_of((tmp_path / "saved.sgf").read_text("utf-8"))
    again.jump(again.turns)
    assert (again.result, again.state.moves) == ("W+R", 3)
    again.jump(turn)
    for move in ("A1", "B1"):
        again.play(move)
    assert again.result == table.result


def test_counting_a_record_leaves_its_result(tmp_path):
    table = table_of("(;SZ[5]RE[W+T];B[cc])")
    table.jump(1)
    assert (table.count(), table.result, saved(table, tmp_path)) == ("B+24", "B+24", ("cc", "W+T", 1))


def test_an_unfinished_record_is_played_on_from_its_end_or_when_it_is_resumed(tmp_path):
    table = table_of("(;SZ[5];B[aa];W[bb])")
    for turn, move, expected in [
        (1, "A1", "aa bb"),
        (1, "B4", "aa bb"),
        (2, "C3", "aa bb cc"),
        (2, "D2", "aa bb dd"),
    ]:
        table.jump(turn)
        table.play(move)
        assert saved(table, tmp_path)[0] == expected
    table.resume()
    table.jump(1)
    table.play("E1")
    table.resign(Color.BLACK)
    assert saved(table, tmp_path) == ("aa ee", "W+R", 6)
    table.jump(1)
    table.play("E2")
    assert saved(table, tmp_path) == ("aa ee", "W+R", 7)


def test_only_a_move_that_did_not_come_with_the_record_is_forgotten(tmp_path):
    table = table_of("(;SZ[5]RE[W+R];B[aa];W[bb])")
    table.jump(1)
    table.forget_ahead()
    table.play("A1")
    table.jump(1)
    table.forget_ahead()
    assert (table.turns, saved(table, tmp_path)) == (1, ("aa bb", "W+R", 2))


@pytest.mark.parametrize(("turn", "name"), [(0, None), (1, "Kuro")])
def test_a_voronoi_game_that_leaves_its_record_is_no_longer_the_players(tmp_path, turn, name):
    pytest.importorskip("voronoi_go")
    table = Table(5, rules="voronoi")
    table.play((0, 0))
    table.save(path := tmp_path / "game.json")
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | {"black_player": "Kuro"}))
    table = Table.from_record(path)
    table.jump(turn)
    table.play("pass")
    table.save(path := tmp_path / "copy.json")
    assert json.loads(path.read_text("utf-8")).get("black_player") == name


def test_variations_are_switched_at_the_nearest_fork():
    table = table_of("(;SZ[5];B[aa](;W[bb];B[cc])(;W[dd];B[ee];W[ab]))")
    table.jump(3)
    table.switch_variation(1)
    assert (table.turn, table.turns, sorted(table.stones)) == (2, 4, ["A5", "D2"])


def test_a_result_belongs_to_the_place_where_the_game_ended():
    table = Table("3x2", komi=0.5)
    for move in ("B1", "A1", "B2", "pass", "pass"):
        table.play(move, "snap")
    assert table.count(dead=["A1"]) == "B+4.5"
    table = table_of("(;SZ[5];B[aa];W[bb])")
    table.resume()
    table.jump(1)
    table.resign(Color.WHITE)
    assert (table.result, main_line(table)) == ("B+R", ["aa", None])
    table.jump(0)
    assert table.result is None


def test_games_that_share_a_tree_show_their_own_players_and_results():
    table = table_of("(;SZ[9];B[ee](;W[cc]PB[Ann]RE[B+R])(;W[gc]PB[Bo]RE[W+1]))")
    table.jump(2)
    assert (table.player(Color.BLACK), table.result) == ("Ann", "B+R")
    table.switch_variation(1)
    assert (table.player(Color.BLACK), table.result) == ("Bo", "W+1")
