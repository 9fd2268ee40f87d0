"""What makes a review quick: held keys, clicks that do not wait, the tree and the clipboard."""

import random
from itertools import count

import pytest
from imgui_bundle import imgui

from goishi import Color
from goishi.errors import InputError
from goishi.records import reading
from goishi.records.tree import Node
from goishi.rules.go.notation import parse_point
from goishi.viewer.frame import Frame
from goishi.viewer.games.tree_layout import TreeLayout
from tests.support.desktop import wait_until
from tests.support.widgets import widgets_without_window
from tests.viewer.test_review import FORKED, WALLS, Review, moves_of, points

LONG = "(;SZ[9];B[aa];W[bb];B[cc];W[dd];B[ee];W[ff])"


@pytest.fixture
def clipboard(monkeypatch):
    texts = [""]
    monkeypatch.setattr(imgui, "set_clipboard_text", texts.append)
    monkeypatch.setattr(imgui, "get_clipboard_text", lambda: texts[-1])
    return texts


def press_in_tab(review, key):
    next(control for control in review.shell.tab.controls() if key in control.keys).act()


def test_a_click_shows_at_once_in_a_position_that_has_not_been_simulated():
    review = Review(LONG, 5)
    review.mode._pointed = lambda: parse_point("H2")
    review.mode.click()
    assert review.background.simulated == 0
    place_mm = review.table.equipment.goban.position_mm(parse_point("H2"))
    assert place_mm in [stone.pose.position_mm[:2] for stone in review.mode.snapshot().stones]
    assert "0 of 6" in review.mode.waiting_for

    slow = Review(LONG, 5).settle()
    slow.click("H2")
    assert review.settle().background.destination == slow.background.destination


def test_steps_that_outrun_the_physics_leave_no_backlog():
    review = Review(LONG)
    for _ in range(4):
        review.control("RIGHT").act()
    assert len(review.background.destination.board) == 4
    assert not review.background.pending


def test_quick_steps_are_drawn_as_drafts_until_they_stop(monkeypatch):
    now_s = 0
    monkeypatch.setattr("goishi.viewer.games.record_mode.time.monotonic", lambda: now_s)
    review = Review(LONG)
    review.control("RIGHT").act()
    assert not review.mode.is_hectic
    review.control("RIGHT").act()
    assert review.mode.is_hectic
    now_s = 1
    assert not review.mode.is_hectic


def test_a_slow_step_is_played_by_the_hand(monkeypatch):
    monkeypatch.setattr("goishi.viewer.games.record_mode.time.monotonic", count().__next__)
    review = Review(LONG)
    review.press("RIGHT")
    review.control("RIGHT").act()
    assert len(review.background.destination.board) == 1
    assert review.background.pending


@pytest.mark.parametrize("seed", range(20))
def test_no_node_of_a_drawn_tree_lies_on_another_or_on_a_line(seed):
    chance = random.Random(seed)
    nodes = [Node()]
    for _ in range(60):
        nodes.append(Node(chance.choice([nodes[-1], chance.choice(nodes)]), B="aa"))
    layout = TreeLayout(nodes[0])
    places = {(cell.column, cell.row) for cell in layout.cells.values()}
    assert len(places) == len(nodes)
    assert [cell.node for column in layout.columns for cell in column if not cell.row] == nodes[0].line()
    for node in nodes[1:]:
        cell = layout.cells[node]
        parent = layout.cells[node.parent]
        assert cell.column == cell.move == parent.column + 1
        assert places.isdisjoint((parent.column, row) for row in range(parent.row + 1, cell.row))


def test_any_node_of_the_tree_is_reached_and_one_on_the_line_keeps_the_line():
    review = Review(FORKED)
    bad = review.record.root.children[0].children[1].children[0]
    review.background.go_to(bad)
    assert review.table.node is bad
    review.background.go_to(review.record.root)
    assert review.table.turn == 0
    review.press("END")
    assert review.table.node is bad


def test_dead_stones_fade_and_the_panel_counts_what_the_lids_hold():
    review = Review(f"(;SZ[5]KM[0.5]{WALLS};B[];W[])", 3, live=True).settle()
    review.mode._mark_dead(frozenset(points(A4=0, E3=0)))
    dead = {review.table.stones[name].id for name in ("A4", "E3")}
    assert review.mode.snapshot().faded == dead
    review.press("ENTER")
    assert not review.mode.snapshot().faded
    assert review.mode.describe_player(Color.BLACK) == "0 captured + 1 dead"
    review.press("LEFT")
    assert review.mode.snapshot().faded == dead
    assert review.mode.describe_player(Color.BLACK) == "0 captured"


def test_a_copied_game_is_plain_sgf_and_is_pasted_whole(clipboard):
    review = Review(FORKED.replace("EV[Cup]", "PB[秀策 \\] ##%s]"), 2).settle()
    press_in_tab(review, "CTRL+C")
    assert "XG" not in clipboard[-1]
    clipboard.append(clipboard[-1].replace("UTF-8", "Shift_JIS"))  # the clipboard has decoded it already
    press_in_tab(review, "CTRL+V")
    pasted = review.shell.mode.table
    assert pasted is not review.table
    assert moves_of(pasted.node) == moves_of(review.record.root)
    assert pasted.player("black") == "秀策 ] ##%s"


@pytest.mark.parametrize(
    ("text", "reason"), [("", "no game"), ("(;SZ[99];B[aa])", "lines"), (LONG + " " * 999, "limit")]
)
def test_a_paste_that_a_file_would_not_get_away_with_keeps_the_game(clipboard, monkeypatch, text, reason):
    monkeypatch.setattr(reading, "MAX_BYTES", 999)
    review = Review(FORKED)
    clipboard.append(text)
    with pytest.raises(InputError, match=reason):
        press_in_tab(review, "CTRL+V")
    assert review.shell.mode is review.mode


def test_no_control_moves_or_is_cut_off_from_a_fork_to_the_end_of_a_count(monkeypatch):
    boxes = []

    def noting(widget):
        def draw(*arguments):
            result = widget(*arguments)
            boxes.append((*imgui.get_item_rect_min(), *imgui.get_item_rect_max()))
            return result

        return draw

    for name in ("button", "checkbox"):
        monkeypatch.setattr(imgui, name, noting(getattr(imgui, name)))
    review = Review(FORKED.replace("EV[Cup]", f"PB[{'Wide ' * 20}]"))
    frame = Frame(review.shell, review.mode.controls)
    seen = set()
    with widgets_without_window() as lay_out:
        for key in ("RIGHT", "RIGHT", "DOWN", "P", "P", "ENTER"):
            if key == "ENTER":
                wait_until(lambda: review.settle().mode.count, "the count")
            review.press(key)
            lay_out(lambda: (boxes.clear(), frame.draw()), (1280, 720))
            seen.add(tuple(boxes))
            assert imgui.internal.find_window_by_name("Panel of Game").scroll_max.y == 0
    assert review.table.result
    assert len(seen) == 1
