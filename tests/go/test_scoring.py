import numpy as np
import pytest

from goishi import Color, Goban, IllegalMoveError, read_record
from goishi.go.game import Game
from goishi.go.notation import parse_point, point_name
from goishi.go.rulesets import RULESETS
from goishi.go.scoring import loose_group, score
from goishi.go.terms import Terms
from tests.support.games import GNU_GO, ask_gnu_go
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
    komi = record.komi + record.terms.handicap * (rules == "chinese")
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
        game = Game(Terms(Goban(3, 3), RULESETS[rules]))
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
