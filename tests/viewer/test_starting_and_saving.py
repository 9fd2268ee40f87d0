"""New games, saved games and their players: in the tab alone, and through the real window's dialogs."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import pytest

from goishi import Color, Goban, Table, read_record
from goishi.errors import EngineError, InputError
from goishi.files.ledger import command_ledger
from goishi.game.players import ready_players
from goishi.gtp import gnugo
from goishi.records.kinds import game_config_from
from goishi.records.reading import read_any_record
from goishi.rules.go.notation import parse_point
from goishi.viewer.games.autosave import games_folder
from goishi.viewer.games.dialogs import CarryOnDialog
from goishi.viewer.games.exports import TableCopy
from goishi.viewer.games.mirror_mode import MirrorMode
from goishi.viewer.games.tab import GamesTab
from goishi.viewer.settings import Settings
from goishi.viewer.shell import Shell
from goishi.viewer.unsaved import UnsavedDialog
from tests.players.test_players import scripted
from tests.support.desktop import wait_until
from tests.support.games import GNU_GO
from tests.support.window import needs_desktop, window

BLACK, WHITE = Color
PEOPLE = {BLACK: "human", WHITE: "human"}
needs_gnugo = pytest.mark.skipif(not GNU_GO, reason="GNU Go is not installed")


def config(rules="japanese", lines=9):
    return game_config_from(Goban(lines, lines), rules, None)


@contextmanager
def games_tab(settings=None):
    with ThreadPoolExecutor(1) as workers, command_ledger([]):
        tab = GamesTab(Shell(workers, settings or Settings()))
        tab.options = tab.options._replace(gesture="snap", think_s=0.01)
        try:
            yield tab
            tab.shell.finished = True
            tab.mode.close()
        finally:
            tab.close()


@pytest.fixture(autouse=True)
def empty_bowls(monkeypatch, tmp_path):
    monkeypatch.setattr("goishi.game.background.BackgroundPlay.fill_bowls", lambda _: None)
    monkeypatch.chdir(tmp_path)


def choose(tab, label):
    next(each for each in tab.controls() + tab.mode.controls() if each.label.startswith(label)).act()


def run_until(tab, condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        tab.mode.advance(1.0)
        time.sleep(0.005)


def play(tab, *moves):
    for move in moves:
        tab.mode._play_for_person(move)


def program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@needs_gnugo
@pytest.mark.parametrize(
    ("rules", "score", "suicide"), [("japanese", "B+1.5", "0"), ("new-zealand", "B+2.0", "1")]
)
def test_gnu_go_is_told_the_rules(rules, score, suicide):
    with ready_players({WHITE: "GnuGo"}, config(rules)) as seats:
        ask = seats[WHITE]._connection.ask
        for row in range(1, 10):
            ask(f"play black E{row}")
            ask(f"play white F{row}")
        ask("play black D5")  # it costs a point of territory, and none of area
        assert ask("final_score") == score
        for move in ("white J1", "black J2", "black H2", "black G1"):
            ask(f"play {move}")
        assert ask("is_legal white H1") == suicide


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
def test_gnu_go_is_found_where_it_was_unpacked_but_not_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(gnugo, "_FOLDERS", ())
    monkeypatch.setenv("PATH", ".")
    program(tmp_path / "gnugo", "")
    with pytest.raises(EngineError, match="not installed"):
        gnugo.gnugo_command(config())
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path))
    assert str(program(tmp_path / "gnugo-3.8" / "gnugo", "")) == gnugo.find_gnugo()


@pytest.mark.parametrize(("rules", "move"), [("japanese", "C3"), ("voronoi", (0.0, 0.0))])
def test_a_game_is_dated_and_carried_on_against_its_bot_after_a_quit(rules, move):
    with games_tab() as tab:
        tab.new_game(config(rules), None, PEOPLE | {WHITE: "random"})
        play(tab, move)  # still queued at the quit
    (saved,) = games_folder().iterdir()
    before = saved.read_bytes()
    assert date.today().isoformat().encode() in before
    with games_tab() as tab:
        tab.show()
        choose(tab, "Black vs Goishi random, 9 × 9")
        assert not tab._opponents.seats
        assert tab.mode.prompt().startswith("Goishi random is not playing")
        tab.carry_on(tab.shell.dialog._names())
        run_until(tab, lambda: tab.mode.table.turn == 2)
        choose(tab, "Rematch, changing")
        assert [*map(tab.mode.table.player, Color), tab.mode.table.turns] == ["Goishi random", None, 0]
    assert saved.read_bytes() == before
    assert sorted(read_any_record(path).moves for path in games_folder().iterdir()) == [1, 2]


def test_a_finished_record_is_carried_on_from_its_middle_and_keeps_its_line(tmp_path):
    (path := tmp_path / "old.sgf").write_text("(;SZ[9]PW[Shiro]RE[W+R];B[cc];W[gg];B[cg])")
    with games_tab() as tab:
        tab.open(path)
        tab.mode._jump(1)
        tab.carry_on(PEOPLE | {WHITE: "random"}, seed=1)
        run_until(tab, lambda: tab.mode.table.turn == 2)
        choose(tab, "Save")
    record = read_record(path)
    assert (record.moves, record.white_player, record.root.text("DT")) == (3, "Shiro", None)
    assert len(record.nodes[0].children) == 2


def test_a_file_starts_no_command_and_a_remembered_one_waits_for_the_user(tmp_path):
    command = scripted("repeats", tmp_path)
    (path := tmp_path / "game.sgf").write_text(f"(;SZ[9]PB[{command}]XGB[{command}]PW[Script];B[cc])")
    with games_tab() as tab:
        tab.open(path)
        tab.carry_on({})
        assert tab.shell.message.startswith("You play for gtp:")
    with games_tab(Settings(engines={"Script": command.removeprefix("gtp:")})) as tab:
        tab.open(path)
        tab.mode._jump(1)
        tab.carry_on({})
        assert isinstance(tab.shell.dialog, CarryOnDialog)
        assert not tab._opponents.seats
        tab.carry_on(tab.shell.dialog._names())
        run_until(tab, lambda: tab.mode.table.turn == 2)
        assert tab.mode.table.situation().steps[-1].point == parse_point("A1")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
def test_an_engine_that_is_silent_or_dies_at_its_start_costs_only_its_seat(tmp_path):
    silent, dying = program(tmp_path / "silent", "sleep 60"), program(tmp_path / "dying", "echo no net >&2")
    with games_tab() as tab:
        tab.new_game(config(), None, {BLACK: f"gtp:{silent}", WHITE: "human"})
        tab.mode.advance(1.0)
        assert tab.mode.prompt() == "Waiting for silent to start"
        tab.new_game(config(), None, {BLACK: f"gtp:{dying}", WHITE: "human"})
        run_until(tab, lambda: "saying: no net" in tab.shell.message)
        play(tab, "pass")
        game = tab.mode
        game.advance(0.0)
        with pytest.raises(EngineError, match="cannot start"):
            tab.new_game(config(), None, {BLACK: f"gtp:{tmp_path}/missing", WHITE: "human"})
        assert (tab.mode, game.table.turn) == (game, 1)


def test_save_keeps_the_other_games_of_a_file(tmp_path):
    (path := tmp_path / "two.sgf").write_text("(;SZ[9]PB[First];B[cc])(;SZ[9]PB[Second];B[dd])")
    with games_tab() as tab:
        tab.open(path)
        tab.mode._switch_game(1)
        tab.mode._jump(1)
        play(tab, "pass")
        choose(tab, "Save")
    assert [read_record(path, game=number).moves for number in (1, 2)] == [1, 2]


def test_a_game_that_cannot_be_saved_goes_elsewhere_or_is_not_given_up_unasked(tmp_path, monkeypatch):
    (blocked := Path(os.environ["XDG_DATA_HOME"], "goishi")).write_text("a file in the way")
    with games_tab() as tab:
        tab.new_game(config(), None, PEOPLE)
        play(tab, "C3", "pass", "D4")
        choose(tab, "Rematch")
        tab.shell.dialog._then()
        assert read_record(*tmp_path.glob("goishi-*.sgf")).moves == 3
        play(tab, "pass")
        monkeypatch.setattr(Path, "cwd", lambda: blocked)
        monkeypatch.setattr("tempfile.tempdir", str(blocked))
        choose(tab, "Rematch")
        assert isinstance(tab.shell.dialog, UnsavedDialog)
        assert tab.mode.table.turns == 1
        tab.shell.dialog._then()
        assert tab.mode.table.turns == 0


def test_a_controllers_game_cannot_be_replaced(tmp_path):
    situation = Table(9).situation()
    with games_tab() as tab:
        tab.show(MirrorMode(lambda: situation, Table.from_record, tab, situation))
        assert all(control.label.startswith(("Save", "Copy")) for control in tab.controls())
        with pytest.raises(InputError, match="controller"):
            tab.open(tmp_path / "game.sgf")


def test_a_copy_of_a_table_stands_in_the_same_variation_with_the_same_poses(tmp_path):
    (path := tmp_path / "game.sgf").write_text("(;SZ[9](;B[cc])(;B[dd];W[ee]))")
    table = Table.from_record(path, gesture="snap")
    table.jump(1)
    table.switch_variation()
    again = (copy := TableCopy.of(table)).table()
    again.jump(copy.turn)
    assert (again.stones, again.turns) == (table.stones, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["demo", "--komi", 3], "--komi is for a new game"),
        (["--move", 3], "--move needs a record"),
        (["missing.sgf"], "cannot read missing.sgf"),
    ],
)
def test_play_refuses_options_that_do_not_go_together(goishi, arguments, message):
    run = goishi("play", *arguments)
    assert run.status == 2
    assert message in run.err


@needs_desktop
def test_a_game_is_started_saved_and_carried_on_through_the_dialogs(tmp_path):
    own_chooser = "import goishi.viewer.file_choice as choice; choice._LINUX_CHOOSERS = ()"
    with window(tmp_path, "play", "--board", "5", size=(640, 400), prelude=own_chooser) as game:
        game.do("key", "ctrl+n")
        game.press("Black's name")
        game.do("sleep", 0.3, "type", " Ann]")
        game.press("White", "Random bot", "Board")
        game.do("sleep", 0.3, "type", "1")
        game.do("key", "Return")
        game.writes("2 to 25 lines")
        game.press("Board")
        game.do("sleep", 0.3, "type", "5")
        game.do("key", "Return")
        game.says("Ann] vs Goishi random - Move 0")
        game.click("C3")
        game.says("Move 2")
        game.do("key", "ctrl+s")
        game.box("Name")
        game.do("sleep", 0.5, "type", "my game")
        game.do("key", "Return")
        wait_until((tmp_path / "my game.sgf").exists, "the saved game")
    assert Settings.load().new_game.board == "5"
    with window(tmp_path, "play", "my game.sgf", size=(640, 400)) as game:
        game.says("Move 2")
        game.do("key", "p")
        game.says("Move 4")
    assert read_record(tmp_path / "my game.sgf").moves == 2
    assert read_record(tmp_path / "my game.sgf").black_player == "Ann]"
