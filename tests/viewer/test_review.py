"""Reviewing a game: its line, variations, marks and count, mostly with no window."""

import math
import pickle
from functools import partial
from pathlib import Path

import pytest
import trimesh

from goishi import Color, export
from goishi.appearance.marks import Symbol
from goishi.game.bowls import Bowls
from goishi.hand.layout import LID_CAPACITY
from goishi.records.reading import parse_record, read_record
from goishi.records.tree import Node
from goishi.rules.go.notation import parse_point
from goishi.video.spec import Output
from goishi.viewer.games.autosave import games_folder
from goishi.viewer.games.exports import TableCopy
from goishi.viewer.games.film import GameFilm
from goishi.viewer.games.game_mode import OpenOptions
from goishi.viewer.games.sections import read_facts
from goishi.viewer.games.tab import GamesTab
from goishi.viewer.settings import Settings
from goishi.viewer.shell import Shell
from goishi.viewer.shown_view import ShownView
from tests.game.test_background import SlowWorkers
from tests.support.window import needs_desktop, window

FORKED = "(;SZ[5]RE[W+R]EV[Cup];B[cc]C[Good.]LB[dd:A](;W[bb];B[aa])(;W[dd];B[ee]C[Bad.]))"
# Black has the two left columns, and White the right one. Each has a dead stone in the other's territory.
WALLS = "AB[ca:ce][ec]AW[da:de][ab]"


class Review:
    """A record in the games tab, worked by its controls."""

    def __init__(self, text, start=0, live=False):
        self.shell = Shell(SlowWorkers(), Settings())
        self.record = parse_record(text) if isinstance(text, str) else text
        GamesTab(self.shell).show_record(self.record, OpenOptions(start, live))
        self.mode = self.shell.mode
        self.table, self.background = self.mode._table, self.mode._background

    def settle(self):
        self.mode.advance(0)
        while self.background.waiting or self.background.moving or self.shell.workers.tasks:
            self.shell.workers.finish()
            self.mode.advance(0.5)
        return self

    def control(self, key):
        return next(control for control in self.mode.controls() if key in control.keys)

    def press(self, *keys):
        for key in keys:
            self.control(key).act()
            self.settle()

    def click(self, *names):
        for name in names:
            self.mode._pointed = lambda name=name: parse_point(name)
            self.mode.click()
            self.settle()

    def marks(self, *symbols):
        goban, marks = self.table.equipment.goban, self.mode.snapshot().marks
        return {goban.point_at(*mark.place_mm): mark.text for mark in marks if mark.symbol in symbols}

    def in_lid(self, captor):
        lid = self.table.equipment.lids[captor]
        return [
            stone.kind.color for stone in self.mode.snapshot().stones if lid.holds(stone.pose.position_mm)
        ]


def points(**texts):
    return {parse_point(name): text for name, text in texts.items()}


def moves_of(root):
    return [node.text("B") or node.text("W") for node in root.walk()][1:]


def test_a_records_variations_are_marked_followed_and_left_and_nothing_is_saved():
    review = Review(FORKED, 1).settle()
    assert (review.background.line.forks, review.background.line.comments) == ((1,), (1,))
    assert review.marks(Symbol.VARIATION) == points(B4="1", D2="")
    assert review.marks(Symbol.LABEL) == points(D2="A")
    review.click("D2")
    review.press("SHIFT+RIGHT", "N")
    assert review.marks(Symbol.LABEL, Symbol.LAST_NUMBER) == points(D2="1", E1="2")
    assert not review.control("DELETE").enabled
    assert not review.shell.attempt(review.background.delete_variation)
    review.press("B")
    assert (review.table.turn, review.background.line.branch_turn) == (1, None)
    review.press("END")
    assert review.marks(Symbol.LABEL, Symbol.LAST_NUMBER) == points(C3="1", B4="2", A5="3")
    review.press("DOWN")
    assert (review.mode.close(), list(games_folder().glob("*"))) == (None, [])


@pytest.mark.parametrize("keys", [["RIGHT"], ["END"], ["END", "DOWN"], ["END", "DOWN", "END"]])
def test_deleting_ones_own_variation_leaves_the_record_as_it_was(keys):
    review, recorded = Review(FORKED), moves_of(parse_record(FORKED).root)
    review.press(*keys)
    fork = review.table.turn
    review.click("A2")
    review.press("P")
    assert review.control("DELETE").enabled
    review.background.delete_variation()
    review.settle().mode.close()
    (saved,) = games_folder().glob("*.sgf")
    assert (review.table.turn, moves_of(read_record(saved).root)) == (fork, recorded)
    review.press("B", "END")
    assert review.table.result == "W+R"


def test_a_move_is_found_by_its_number_among_set_ups():
    line = Review("(;SZ[5]AB[aa];W[bb];AE[bb];AB[bb];B[cc])").background.line
    assert [line.turn_of_move(move) for move in range(3)] == [1, 4, 5]
    assert {spot.name: number for spot, number in line.numbers(5).items()} == {"C3": 2}


def test_an_arrow_runs_between_points_of_the_grid_and_is_seen_on_the_stone_at_its_tip():
    review = Review("(;SZ[5];B[cc]AR[ac:cc])", 1).settle()
    on_wood, on_stone = review.mode.snapshot().marks
    a3 = review.table.equipment.goban.position_mm(parse_point("A3"))
    assert on_wood == (Symbol.ARROW, a3, None, "", (0, 0))
    assert (on_stone.symbol, on_stone.on_stone) == (Symbol.ARROW, Color.BLACK)
    assert math.hypot(*on_stone.end_mm) < 1e-9 < -on_stone.place_mm[0] < 11


@pytest.mark.parametrize(
    ("rules", "terms"),
    [
        ("Japanese", {"Territory": (10, 5), "Captures": (0, 0), "Dead stones": (1, 1), "Komi": (0, 0.5)}),
        ("Chinese", {"Territory": (10, 5), "Living stones": (5, 5), "Handicap": (0, 3), "Komi": (0, 0.5)}),
        (
            "AGA-Button",
            {
                "Territory": (10, 5),
                "Living stones": (5, 5),
                "First pass": (0, 0.5),
                "Handicap": (0, 2),
                "Komi": (0, 0.5),
            },
        ),
        (
            "stone-scoring",
            {"Territory": (10, 5), "Living stones": (5, 5), "Group tax": (-2, -2), "Komi": (0, 0.5)},
        ),
    ],
)
def test_a_count_is_the_sum_of_its_terms(rules, terms):
    review = Review(f"(;SZ[5]RU[{rules}]HA[3]KM[0.5]{WALLS};W[];B[])", 3)
    score = review.table.score("A4 E3")
    assert {name: tuple(term.get(color, 0) for color in Color) for name, term in score.terms.items()} == terms
    assert list(score.points.values()) == [sum(side) for side in zip(*terms.values(), strict=True)]


def test_the_hand_lifts_the_dead_stones_after_the_count_and_a_step_back_restores_them():
    review = Review(f"(;SZ[5]KM[0.5]{WALLS};B[];W[])", 3, live=True).settle()
    standing = sorted(review.mode.snapshot().stones)
    review.mode._mark_dead(frozenset(points(A4=0, E3=0)))
    review.press("ENTER")
    assert [review.in_lid(captor) for captor in Color] == [[Color.WHITE], [Color.BLACK]]
    assert (len(review.background.destination.board), review.mode.count.result) == (10, "B+4.5")
    review.press("LEFT")
    assert (review.table.result, review.in_lid(Color.BLACK)) == ("B+4.5", [])
    for now, before in zip(sorted(review.mode.snapshot().stones), standing, strict=True):
        assert now.pose.position_mm == pytest.approx(before.pose.position_mm, abs=0.01)
    review.mode.close()

    again = Review(read_record(*games_folder().glob("*.sgf")), 3)
    assert (again.background.simulated, len(again.table.stones), again.mode.count.lead) == (3, 12, 4.5)
    again.press("RIGHT")
    assert again.in_lid(Color.BLACK) == [Color.WHITE]
    again.click("A1")
    assert (len(again.background.destination.board), again.in_lid(Color.BLACK)) == (13, [])


def test_a_saved_model_has_the_dead_stones_where_the_window_shows_them(monkeypatch, tmp_path):
    review = Review("(;SZ[9]RE[B+R]AB[ee]AW[af];B[];W[]TB[af])", 3).settle()
    path = tmp_path / "table.glb"
    monkeypatch.setattr("goishi.viewer.games.exports.save_in_job", lambda *job: job[-1](path))
    monkeypatch.setattr("goishi.library.exporting.export", partial(export, textures=False, tolerance_mm=0.5))

    def model_has_a4():
        next(c for c in review.shell.tab.controls() if c.label == "Save a model...").act()
        return any(name.endswith("A4") for name in trimesh.load_scene(path).graph.nodes)

    assert model_has_a4()
    review.press("RIGHT")
    assert not model_has_a4()


@pytest.mark.parametrize("last", [1, 2])
def test_a_film_ends_each_turn_with_the_windows_marks_numbers_and_camera(last):
    review = Review(FORKED, last).settle()
    review.press("N")
    shown = review.mode.snapshot()
    assert len(shown.marks) == (4 if last == 1 else 2)
    review.press("END")
    size = 640, 360
    view = ShownView("seat", review.mode.view("seat", size), size)
    film = pickle.loads(pickle.dumps(GameFilm(view, review.mode.marks_to_film, False, False)))
    output = Output(Path("film.gif"), size, speed=4)
    first, *_, end = film.moments(TableCopy.of(review.table).table(), (1, last), output)
    assert not any(mark.on_stone for mark in first.snapshot.marks), "a number came before its stone"
    assert [(mark.symbol, mark.text) for mark in end.snapshot.marks] == [
        (mark.symbol, mark.text) for mark in shown.marks
    ]
    assert end.snapshot.marked is shown.marked is None
    assert end.camera.eye_mm == pytest.approx(view.camera.eye_mm)


def test_the_lids_and_the_bowls_are_right_as_soon_as_one_jumps():
    review = Review("(;SZ[9]AW[aa:ie]AB[af:hf];B[if])", 2)
    assert review.background.provisional
    assert review.in_lid(Color.BLACK) == [Color.WHITE] * LID_CAPACITY
    layout, stones = review.background.destination, review.mode.snapshot().stones
    assert (layout.lids[Color.BLACK].total, len({stone.id for stone in stones})) == (45, len(stones))
    assert not Bowls.filled(review.table.equipment).heap(Color.WHITE, layout)


def test_a_frame_walks_none_of_a_large_tree(monkeypatch):
    review = Review("(;SZ[5]RE[B+R];B[cc]" + "(;W[bb]C[A comment.])" * 500 + ")", 1).settle()
    for turn in (1, 2):
        review.background.jump(turn)
        review.settle().mode.snapshot()
        with monkeypatch.context() as patch:
            for name in ("line", "walk"):
                patch.delattr(Node, name)
            assert review.mode.advance(0.1) == []
            assert review.mode.controls()
            assert len(review.mode.snapshot().marks) == 2 - turn
            assert f"Move {turn}" in review.mode.title


def test_the_games_information_is_put_in_words():
    info = parse_record("(;SZ[5]TM[5430]DT[1846-09-11]GC[Two\nlines])").info
    assert read_facts(info) == [("Date", "1846-09-11"), ("Time", "1 h 30 min 30 s"), ("About", "Two\nlines")]


@needs_desktop
def test_a_record_is_reviewed_with_the_panel_and_the_timeline(tmp_path):
    (tmp_path / "game.sgf").write_text(FORKED)
    with window(tmp_path, "replay", "game.sgf", "--move", "0", "--style", "exact") as game:
        game.press("Timeline", share=0.35)
        game.writes("Good.")
        game.writes("Next is 1: B4 (the game), 2: D2")
        left, top, right, bottom = game.box("Tree")  # which has four columns and two rows
        game.do(
            "mousemove", int(left + (right - left) * 5 / 8), int(top + (bottom - top) * 3 / 4), "click", 1
        )
        game.writes("In a variation from move 1 (2 of 2)")
        game.click("A1")
        game.writes("In your variation")
        game.press("Delete variation", "Delete it")
        game.says("Move 2: White D2")
        game.press("Back to the game")
        game.says("Move 1")
        game.press("Go to a move")
        game.do("sleep", 0.3, "key", "3", "Return")
        game.says("Move 3: Black A5")
        game.writes("Cup")
