"""Opponents, counting, variations and saving, in the real window."""

import os
from pathlib import Path

import pytest

from goishi import Goban, Table, read_record
from goishi.viewer.games.autosave import crashed_game, games_folder
from tests.players.test_players import scripted
from tests.support.desktop import wait_until
from tests.support.games import GNU_GO
from tests.support.window import needs_desktop
from tests.support.window import small_window as window

pytestmark = needs_desktop
BOARD = "--board", "5", "--style", "exact", "--gesture", "snap", "--speed", "4"


def saved_games():
    return sorted(games_folder().glob("*.sgf"))


def test_a_game_is_counted_with_dead_stones_marked_and_is_saved(tmp_path):
    with window(tmp_path, "play", *BOARD, "--komi", "0.5") as game:
        game.click("C3")
        game.click("B2")
        game.do("key", "p", "key", "p")
        game.says("Counting: White wins by 0.5")
        before = game.still_picture()
        game.click("B2")
        game.says("Counting: Black wins by 24.5")
        game.changes(before, 0.03, of_board=True)
        game.do("key", "Return")
        game.says("passes. Black wins by 24.5")
    record = read_record(*saved_games())
    assert (record.root.text("RE"), len(record.nodes[-1].properties["TB"]), crashed_game()) == (
        "B+24.5",
        24,
        None,
    )


def test_dead_stones_are_proposed_with_no_engine_and_a_variation_is_counted_apart(tmp_path):
    (tmp_path / "game.sgf").write_text("(;SZ[5]RE[W+T]AB[ca:ce][ba][bc][be]AW[ab];B[ee])")
    with window(tmp_path, "replay", "game.sgf", "--move", "0", "--style", "exact") as game:
        game.do("key", "p", "key", "p")
        game.says("Counting: Black wins by 18")
        game.do("key", "Return")
        game.says("passes. Black wins by 18")
    assert read_record(*saved_games()).root.text("RE") == "W+T"


def test_a_bot_answers_undo_and_redo_take_both_moves_and_one_may_resign(tmp_path):
    with window(tmp_path, "play", *BOARD, "--white", "montecarlo", "--think", "0.1") as game:
        game.click("C3")
        game.says("Move 2: White")
        game.do("key", "u")
        game.says("Move 0")
        game.do("key", "Right")
        game.says("Move 2: White")
        game.press("Resign")
        game.writes("Black gives up")
        game.do("key", "Return")
        game.says("White wins by resignation")
    assert read_record(*saved_games()).root.text("RE") == "W+R"


@pytest.mark.skipif(not GNU_GO, reason="GNU Go is not installed")
def test_an_engine_and_a_bot_play_to_the_end_by_themselves(tmp_path):
    with window(
        tmp_path,
        "play",
        *BOARD,
        "--black",
        "gtp:gnugo --mode gtp --seed 1",
        "--white",
        "random",
        "--pace",
        "0.05",
        "--speed",
        "16",
    ) as game:
        game.says("Black wins by")


def test_the_window_lives_while_an_engine_hangs_and_the_game_goes_on_after_it(tmp_path):
    with window(
        tmp_path, "play", *BOARD, "--white", scripted("hangs", tmp_path), "--engine-timeout", "6"
    ) as game:
        game.click("C3")
        game.shows("A1", "white")
        game.click("D4")
        game.says("Move 3: Black D4. White is thinking")
        before = game.picture()
        game.do("key", "h")
        game.changes(before, 0.2)
        game.do("key", "h")
        game.says("White to play")
        game.click("B4")
        game.says("Move 4: White B4")


def test_a_game_that_a_crash_cut_short_is_offered_again(tmp_path):
    with window(tmp_path, "play", *BOARD) as game:
        game.click("B2")
        game.click("D4")
        wait_until(lambda: saved_games() and saved_games()[0].read_text().count("XGP") == 2, "the save")
        assert crashed_game() is None, "it is still being played"
        game.process.kill()
        game.process.communicate(timeout=30)  # the workers must follow it
    table = Table.from_record(crashed_game())
    table.jump(2)
    assert sorted(table.stones) == ["B2", "D4"]
    with window(tmp_path, "play", "--board", "9") as game:
        game.do("key", "o")
        game.says("Move 2: White D4")
        game.shows("B2", "black")
    assert crashed_game() is None


def test_a_failed_save_is_shown_and_play_goes_on(tmp_path):
    (Path(os.environ["XDG_DATA_HOME"]) / "goishi").write_text("a file in the way")
    with window(tmp_path, "play", *BOARD) as game:
        game.click("B2")
        game.says("not saved")
        game.click("D4")
        game.says("Move 2")
        game.do("key", "q")
        game.writes("This game is not saved")
        game.press("Quit without saving")
        assert "cannot write" in game.process.communicate(timeout=30)[1]


def test_variations_markup_and_a_collection_are_browsed_and_the_file_is_left_alone(tmp_path):
    text = "(;SZ[5]RE[W+R];B[cc](;W[bb])(;W[dd]LB[aa:WW]TR[cc]))(;SZ[5]PB[Second];B[ee])"
    (path := tmp_path / "games.sgf").write_text(text)
    with window(tmp_path, "replay", "games.sgf", "--move", "2", "--game", "1", "--style", "exact") as game:
        game.do("key", "Down")
        game.says("Move 2: White D2")
        game.shows("D2", "white")
        game.shows("B4", "wood")
        game.click("A1")
        game.says("Move 3: Black A1")
        game.do("key", "Next")
        game.says("Second - Move 0")
    assert path.read_text() == text
    copy = read_record(*saved_games())
    assert sum(1 for _ in copy.root.walk()) == 5
    assert ([node.text("B") or node.text("W") for node in copy.nodes], copy.root.text("RE")) == (
        ["cc", "bb"],
        "W+R",
    )


def test_gtp_shows_the_controllers_game(tmp_path):
    with window(tmp_path, "gtp", "--window", "--player", "random", "--style", "exact") as game:
        print("boardsize 5\nplay b B2\nplay w D4\nundo\nplay w C4", file=game.process.stdin, flush=True)
        game.says("Move 2: White C4")
        game.shows("B2", "black")
        replies, complaints = game.process.communicate("quit\n", timeout=30)
        assert (replies, complaints, game.process.returncode) == ("= \n\n" * 6, "", 0)


def test_voronoi_go_is_played_against_a_bot_with_its_marks_and_is_saved(tmp_path):
    board = Goban(5, 5).unlined(21.96)
    with window(
        tmp_path,
        "play",
        "--rules",
        "voronoi",
        "--board",
        "5",
        "--white",
        "shapes",
        "--speed",
        "4",
        goban=board,
    ) as game:
        bare = game.still_picture()
        # Near enough to two edges for a link to each, and not so near that the stone hides them.
        game.do("mousemove", *game.pixel_at((-40, -40, 0)), "click", 1)
        game.says("Move 2: White. Black to play")
        game.shows("A1", "black")
        game.changes(bare, 0.4, of_board=True)  # the territory
        game.do("mousemove", 0, 0)
        unmarked = game.still_picture()
        game.do("key", "k")
        game.changes(unmarked, 0.0006, of_board=True)
        game.do("key", "u")
        game.says("Move 0. Black to play")
        game.click("C3")
        game.says("Move 2: White. Black to play")
        game.do("key", "r")
        game.writes("Black gives up")
        game.do("key", "Return")
        game.says("White wins by resignation")
    (saved,) = games_folder().glob("*.json")
    with window(tmp_path, "replay", str(saved), "--move", "2", goban=board) as game:
        game.says("White wins by resignation")
        game.shows("C3", "black")
