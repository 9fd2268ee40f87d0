import json
from pathlib import Path

import numpy as np
import pytest

from goishi import Color, Goban, IllegalMoveError, read_record
from goishi.rules.go.config import GameConfig
from goishi.rules.go.game import Game
from goishi.rules.go.notation import parse_point, point_name
from goishi.rules.go.rulesets import RULESETS
from goishi.rules.go.scoring import loose_group, score
from goishi.rules.go.seki import seki_points
from tests.rules.boards import marked_position
from tests.support.games import GNU_GO, SHARED, ask_gnu_go
from tests.support.positions import position

needs_gnu_go = pytest.mark.skipif(not GNU_GO, reason="GNU Go is not installed")
WALLS = """
    . . X O .
    O . X O .
    . . X O .
    . X X O .
    . X . O .
"""


@pytest.mark.parametrize(
    ("rules", "handicap", "black", "white"),
    [
        ("japanese", 0, 9, 5.5),
        ("chinese", 0, 14, 10.5),
        ("chinese", 3, 14, 13.5),
        ("aga", 3, 14, 12.5),
        ("new-zealand", 3, 14, 10.5),
    ],
)
def test_counting_with_a_dead_stone_a_neutral_point_and_a_handicap(rules, handicap, black, white):
    counted = score(position(WALLS, rules, komi=0.5, handicap=handicap), {parse_point("A4")})
    assert counted.points == {Color.BLACK: black, Color.WHITE: white}
    assert counted.result == f"B+{black - white}"


@pytest.mark.parametrize(("rules", "counted"), [("japanese", False), ("chinese", True)])
def test_eyes_in_seki_are_territory_only_by_area(rules, counted):
    game = position(
        """
        . . X X O O . .
        X X X X O O O O
        O O O O X X X X
        . O O . X X X .
        """,
        rules,
    )
    territory = {point_name(point) for point in score(game).territory}
    assert territory == {"A4", "B4", "G4", "H4"} | ({"A1", "H1"} if counted else set())


@pytest.mark.parametrize(("name", "points"), [("seki_false_eyes", (24, 11)), ("seki_double_ko", (14, 12))])
def test_false_eyes_and_kos_in_seki_are_not_territory(name, points):
    counted = score(read_record(Path(__file__).with_name(f"{name}.sgf")).replay())
    assert (counted.points[Color.BLACK], counted.points[Color.WHITE]) == points


# Finished boards, with Black's and White's territory plus prisoners. `b` and `w` are dead stones.
_SEKI_BELOW = " oooxxxxxo ..ox..xoo ..ox..xo. ..ox..xo. ..ox..xo. ..ox..xo. ..ox..xo."
FINISHED_BOARDS = {
    "dead stones on both sides": (
        "...xo.... ..wxo.... ...xo.... ...xoo... ..xx.o... ..xooo... ..xxob... ..wxo.... ...xo....",
        (26, 34),
    ),
    "a seki with one eye each": (".x.o.oxoo xxxoooxxo" + _SEKI_BELOW, (12, 17)),
    # White would need both of the open points to connect its group in seki, and Black takes the second.
    "two open dame in a row beside a seki": (".x.o.o.oo xxxoooxx." + _SEKI_BELOW, (12, 17)),
    "a seki whose eyes hold dead stones": (
        ".w.x.o.b. xxxxxoooo oooooxxxx ....ox... ....ox... ....ox... ....ox... ....ox... ....ox...",
        (19, 25),
    ),
}


def assert_counted_however_turned(rows, points):
    """Count a board in its eight symmetries. Each reflection from top to bottom also swaps the colours."""
    for turn in range(8):
        counted = score(*marked_position(rows)).points
        assert (counted[Color.BLACK], counted[Color.WHITE]) == points, rows
        if turn % 2:
            rows = ["".join(column) for column in zip(*rows, strict=True)]
        else:
            rows = [row.translate(str.maketrans("xobw", "oxwb")) for row in rows[::-1]]
            points = points[::-1]


@pytest.mark.parametrize("name", FINISHED_BOARDS)
def test_finished_boards_count_the_same_however_they_are_turned(name):
    rows, points = FINISHED_BOARDS[name]
    assert_counted_however_turned(rows.split(), points)


@needs_gnu_go
@pytest.mark.parametrize("name", [name for name in FINISHED_BOARDS if "eyes hold" not in name])
def test_gnu_go_agrees_with_the_finished_boards_figures(name):
    rows, (black, white) = FINISHED_BOARDS[name]
    game, _ = marked_position(rows.split())
    commands = ["boardsize 9", "komi 0.5"]
    commands += [f"play {color} {point_name(point)}" for point, color in game.stones.items()]
    result = ask_gnu_go([*commands, "final_score"], "--japanese-rules")[-1]
    assert result == f"W+{white + 0.5 - black}"


@pytest.mark.skipif(not (SHARED / "faults/territory.json").exists(), reason="the boards are not here")
def test_finished_boards_count_as_goscorer_counts_them_however_they_are_turned():
    for board in json.loads((SHARED / "faults/territory.json").read_text()).values():
        assert_counted_however_turned(board["rows"], (board["black"], board["white"]))


@pytest.mark.parametrize(
    ("rows", "in_seki"),
    [
        # One eye each, and a liberty between them.
        (
            ".x.o.ox.. xxxooox.. oooxxxx.. ..ox..... ..ox..... ..ox..... ..ox.....",
            "A6 A7 B6 B7 C6 D6 D7 E6 E7 F6 F7",
        ),
        # Eyes of three points: each has room for two, until a stone stands in its middle.
        ("...x.o... xxxxxoooo oooooxxxx ....ox... ....ox...", ""),
        (
            ".w.x.o.b. xxxxxoooo oooooxxxx ....ox... ....ox...",
            "A4 A5 B4 B5 C4 C5 D4 D5 E4 F4 F5 G4 G5 H4 H5 J4 J5",
        ),
        # Two eyes each, with the dame left open.
        (".x.x.o.o. xxxx.oooo", ""),
        # White connects to safety with one move, or with one and then either of two.
        (".x.o.o.oo xxxoooxxo" + _SEKI_BELOW, ""),
        (".x.o.o.oo xxxooo.o. oooxxxxxo ..ox..xoo ..ox..xo. ..ox..xo. ..ox..xo. ..ox..xo. ..ox..xo.", ""),
    ],
)
def test_seki_is_between_groups_that_cannot_make_two_eyes(rows, in_seki):
    game, dead = marked_position(rows.split())
    assert sorted(map(point_name, seki_points(game.goban, game.stones, dead))) == in_seki.split()


def test_stones_that_share_their_space_are_marked_together():
    game = position("O . O X O \n . . X X . \n X X X O O")
    assert {point_name(point) for point in loose_group(game, parse_point("A3"))} == {"A3", "C3"}


@needs_gnu_go
@pytest.mark.parametrize("rules", ["japanese", "chinese"])
@pytest.mark.parametrize("seed", range(1, 7))
def test_gnu_gos_own_games_count_as_it_counts_them(goishi, rules, seed):
    engine = f"gtp:{GNU_GO} --mode gtp --level 1 --seed {seed} --never-resign --{rules}-rules"
    options = "--board", 9, "--rules", rules, "--handicap", 2 * (seed % 3 == 0), "--gesture", "snap"
    assert goishi("match", "--black", engine, "--white", engine, *options, "-o", "game.sgf").status == 0
    record = read_record("game.sgf")
    # GNU Go leaves out the point that the Chinese rules give White for each handicap stone.
    komi = record.komi + record.game_config.handicap * (rules == "chinese")
    theirs = ask_gnu_go(["loadsgf game.sgf", f"komi {komi}", "final_score"], f"--{rules}-rules")[2]
    assert record.root.text("RE") == theirs


@needs_gnu_go
@pytest.mark.parametrize(
    ("rules", "options"),
    [
        ("japanese", []),
        ("chinese", ["--positional-superko"]),
        ("aga", ["--situational-superko"]),
        ("tromp-taylor", ["--positional-superko", "--allow-suicide"]),
    ],
)
def test_legality_agrees_with_gnu_go_in_random_games(rules, options):
    random, commands, expected = np.random.default_rng(0), [], {}
    for _ in range(12):
        game = Game(GameConfig(Goban(3, 3), RULESETS[rules]))
        commands += ["boardsize 3", "clear_board"]
        for _ in range(120):
            point, color = list(game.neighbours)[random.integers(9)], game.to_play
            commands.append(f"is_legal {color} {point_name(point)}")
            try:
                game.play(point)
                expected[len(commands) - 1] = "1"
                commands.append(f"play {color} {point_name(point)}")
            except IllegalMoveError:
                expected[len(commands) - 1] = "0"
    answers = ask_gnu_go(commands, *options)
    assert {index: answers[index] for index in expected} == expected
