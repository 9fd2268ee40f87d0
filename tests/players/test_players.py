import json
import shlex
import sys
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest

from goishi import Color, Goban, read_record
from goishi.errors import EngineError
from goishi.game.players import ready_players
from goishi.players.bots import MonteCarloBot, RandomBot, ShapesBot
from goishi.players.player import RESIGN, Situation
from goishi.rules.go.config import GameConfig
from goishi.rules.go.game import Game
from goishi.rules.go.notation import parse_point
from goishi.rules.go.rulesets import RULESETS
from goishi.rules.go.steps import Move, Setup
from tests.support.desktop import wait_until
from tests.support.games import GNU_GO
from tests.support.positions import play, position


def scripted(habit, folder):
    return "gtp:" + shlex.join(
        [sys.executable, str(Path(__file__).with_name("scripted_engine.py")), habit, str(folder)]
    )


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    "bot", [RandomBot(), ShapesBot(), MonteCarloBot(think_s=0)], ids=lambda bot: bot.name
)
@pytest.mark.parametrize(
    ("size", "rules"),
    [((2, 2), "japanese"), ((2, 25), "tromp-taylor"), ((3, 3), "new-zealand"), ((7, 5), "chinese")],
)
def test_each_bot_finishes_a_legal_game(bot, size, rules):
    game = Game(GameConfig(Goban(*size), RULESETS[rules], handicap=2, free_handicap=True))
    while game.passes < 2:
        game.play(bot.choose(Situation.of(game)))
    assert game.moves > size[0] * size[1] / 2


def test_shapes_keeps_off_the_edge_and_away_from_contact_and_near_both_sides():
    game = Game(GameConfig())
    play(game, "D4", "J4")
    for seed in range(10):
        column, row = ShapesBot(seed).choose(Situation.of(game))
        assert 5 <= column <= 6
        assert 2 <= row <= 4


def test_montecarlo_takes_the_group_that_decides_the_game():
    game = position(". X O O O \n X X O O O \n . X O . O \n X X O O O \n . X X X X", "chinese", komi=0.5)
    assert MonteCarloBot(think_s=0.2).choose(Situation.of(game)) == parse_point("D3")


def test_a_sloppy_engine_is_understood_and_told_every_move_in_order(tmp_path):
    game_config = GameConfig(Goban(9, 9), handicap=2)
    with ready_players({Color.WHITE: scripted("sloppy", tmp_path)}, game_config) as seats:
        engine = seats[Color.WHITE]
        game = Game.after(
            game_config, [Setup(dict.fromkeys(map(parse_point, ["C3", "G7"]), Color.BLACK), Color.WHITE)]
        )
        for expected, reply in [(parse_point("A1"), "pass"), (None, "E5")]:
            assert engine.choose(Situation.of(game)) == expected
            game.play(expected)
            play(game, reply)
        for _ in range(3):
            game.undo()
        game.replay(Move(Color.BLACK, parse_point("D4")))
        assert (engine.name, engine.choose(Situation.of(game))) == ("Script", RESIGN)
    setup = ["boardsize 9", "clear_board", "komi 6.5", "set_free_handicap C3 G7"]
    assert (tmp_path / "log").read_text().splitlines()[-15:] == [
        *setup, "genmove white", "play black pass", "genmove white",
        *setup, "play white A1", "play black D4", "genmove white", "quit",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("habit", "message"),
    [
        ("dies", "stopped at 'genmove white', saying: out of memory"),
        ("hangs", "did not answer 'genmove white' within 3 s"),
        ("babbles", "babbles"),
        ("repeats", "illegal move: A1 is occupied"),
        ("nonsense", "illegal move: 'Z99!' is not a point"),
        ("refuses", "refused 'genmove white': internal error"),
    ],
)
def test_a_bad_engine_gets_a_message_and_leaves_the_game_and_no_process(goishi, tmp_path, habit, message):
    run = goishi(
        "match", "--white", scripted(habit, tmp_path), "--board", 9, "--engine-timeout", 3, "-o", "game.sgf"
    )
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert message in run.err
    assert read_record("game.sgf").moves == 3
    pids = (tmp_path / "pids").read_text().split()
    # Windows finds an engine's children only through the engine, while that still runs.
    pids = pids[:1] if sys.platform == "win32" and habit != "hangs" else pids
    wait_until(lambda: not any(map(is_running, pids)), "its processes to end")


def test_an_engine_in_the_home_folder_that_tunes_itself_aloud_is_waited_for(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    with ready_players({Color.WHITE: scripted("tunes", "~")}, GameConfig(), timeout_s=1.5) as seats:
        assert seats[Color.WHITE].name == "Script"
    assert (tmp_path / "log").exists()


def test_an_engine_that_falls_silent_as_it_starts_is_quoted(tmp_path):
    with (
        pytest.raises(EngineError, match=r"saying: Tuning 0; --engine-timeout allows longer$"),
        ready_players({Color.WHITE: scripted("stalls", tmp_path)}, GameConfig(), timeout_s=1.5),
    ):
        pass


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--white", "gtp:no-such-engine; touch owned"], "cannot start the engine 'no-such-engine;'"),
        (["--white", "gtp:'open"], "cannot split"),
        (["--white", "human"], "not human"),
        (["--white", "katago"], "a player is human, random"),
        (["--handicap", 12], "no fixed places"),
        pytest.param(
            ["--white", "gtp:gnugo --mode gtp", "--board", 21],
            "refused 'boardsize 21'",
            marks=pytest.mark.skipif(not GNU_GO, reason="no GNU Go"),
        ),
        pytest.param(
            ["--white", "gtp:gnugo --mode gtp", "--board", "9x13"],
            "only square boards",
            marks=pytest.mark.skipif(not GNU_GO, reason="no GNU Go"),
        ),
    ],
)
def test_a_match_that_cannot_start_writes_nothing(goishi, options, message):
    run = goishi("match", *options, "-o", "game.sgf")
    assert run.status == 2
    assert message in run.err
    assert list(Path().iterdir()) == []


@pytest.mark.skipif(not GNU_GO, reason="GNU Go is not installed")
def test_gnu_go_beats_the_random_bot_that_goishi_serves_over_gtp(goishi):
    served = "gtp:" + shlex.join([sys.executable, "-m", "goishi", "gtp", "--player", "random"])
    options = "--board", 7, "--handicap", 2, "--free-handicap", "--gesture", "snap", "--json"
    result = json.loads(
        goishi(
            "match",
            "--black",
            "gtp:gnugo --mode gtp --level 1 --seed 1",
            "--white",
            served,
            *options,
            "-o",
            "game.sgf",
        ).out
    )
    record = read_record("game.sgf")
    assert result["result"].startswith("B+")
    assert (record.black_player, record.white_player, record.root.text("RE")) == (
        "GNU Go 3.8",
        f"Goishi {version('goishi')}",
        result["result"],
    )
    assert [step.color for step in record.steps[:3]] == ["black", "black", "white"]


def test_the_voronoi_bots_code_compiles_where_no_cache_can_be_written():
    from goishi.players.voronoi_gains import _compiled

    # numba finds no folder for a function that has no file, as for one whose folders are all read-only.
    double = eval(compile("lambda x: 2 * x", "no such file", "eval"))
    assert _compiled(double)(2) == 4
