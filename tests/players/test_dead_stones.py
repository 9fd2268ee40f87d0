"""Who says which stones are dead."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from goishi import Color, Goban, Table, read_record
from goishi.game.players import ready_players
from goishi.players.bots import RandomBot
from goishi.players.dead_stones import proposed_dead
from goishi.players.life import estimate_dead
from goishi.players.player import Situation
from goishi.rules.go.config import GameConfig
from tests.rules.boards import marked_position
from tests.support.games import GNU_GO

# Two walls, and behind Black's a white stone that decides the game: B+6.5 if it is dead, and else W+14.5.
BLACK = "D1 D2 D3 D4 D5 D6 D7 A2"
WHITE = "E1 E2 E3 E4 E5 E6 E7 A1"


def passing(moves="", dead=""):
    return "gtp:" + shlex.join(
        [sys.executable, str(Path(__file__).with_name("passing_engine.py")), moves, dead]
    )


@pytest.mark.parametrize(
    ("named_by_white", "result"),
    # G7 is empty. Goishi would never call A2 dead, so that result can only be White's opinion.
    [("", "B+6.5"), ("G7", "B+6.5"), ("A2", "W+15.5")],
)
def test_an_empty_list_gives_way_to_another_engine_and_then_to_the_estimate(goishi, named_by_white, result):
    players = "--black", passing(BLACK), "--white", passing(WHITE, named_by_white)
    run = goishi(
        "match", *players, "--board", 7, "--komi", 0.5, "--gesture", "snap", "-o", "game.sgf", "--json"
    )
    assert json.loads(run.out)["result"] == result


@pytest.mark.skipif(not GNU_GO, reason="GNU Go is not installed")
def test_the_empty_list_of_an_engine_that_sees_dead_stones_stands(monkeypatch):
    monkeypatch.setattr("goishi.players.dead_stones.estimate_dead", lambda _: {"estimated"})
    game, _ = marked_position(["...xo..."] * 8)
    for name, dead in [
        (f"gtp:{GNU_GO} --mode gtp", set()),
        (passing(), {"estimated"}),
        ("random", {"estimated"}),
    ]:
        with ready_players({Color.BLACK: name}, GameConfig(Goban(8, 8))) as seats:
            assert proposed_dead(seats.values(), Situation.of(game)) == dead


@pytest.mark.parametrize(
    "rows",
    [
        "...xo... .w.xo... ...xo.b. ...xo... ...xo...",  # strays
        ".x.wx.... wwwwx.... xxxxx.... ......... .........",  # one eye
        ".o.ox.... oooox.... xxxxx.... ......... .........",  # two eyes
        "....ox... ooooox... xxxxxx... ......... .........",  # four in a row
        "..wx..... ..wx..... wwwx..... xxxx..... .........",  # a square of four
        ".x.o.ox.. xxxooox.. oooxxxx.. ..ox..... o.ox..... .oox.....",  # seki
        "......... ..x...o.. ......... ..o...x.. .........",  # nothing is settled
    ],
)
def test_the_estimate_finds_the_dead_stones_and_no_others(rows):
    game, dead = marked_position(rows.split())
    assert estimate_dead(game) == dead


@pytest.mark.parametrize("name", ["seki_false_eyes", "seki_double_ko"])
def test_the_estimate_leaves_a_seki_alive(name):
    assert estimate_dead(read_record(Path(__file__).parents[1] / f"rules/{name}.sgf").replay()) == set()


def test_a_bot_does_not_pass_on_a_lead_that_needs_its_dead_stones_to_live():
    game, _ = marked_position(["..xo....", "..xo....", "..xo....", "..xo....", "..xo...b"])
    game.play(None, Color.WHITE)
    assert RandomBot().choose(Situation.of(game, Color.BLACK)) is not None


def test_a_table_estimates_the_dead_stones_unless_it_is_told_them():
    table = Table(7, komi=0.5)
    for moves in zip([*BLACK.split(), "pass"], [*WHITE.split(), "pass"], strict=True):
        for move in moves:
            table.play(move, "snap")
    assert (table.count(), table.count(dead=[])) == ("B+6.5", "W+14.5")
