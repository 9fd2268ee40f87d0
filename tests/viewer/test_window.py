"""The real window, under Xvfb, with real clicks and keys."""

import re
from pathlib import Path

import numpy as np

from tests.support.desktop import wait_until
from tests.support.window import needs_desktop
from tests.support.window import small_window as window

pytestmark = needs_desktop

GAME = "(;SZ[5]PB[Kuro]PW[Shiro];B[be];W[ae];B[ad]C[A capture.];W[cc];B[dd];W[bb])"


def test_two_people_play_with_a_preview_a_capture_a_refusal_a_pass_undo_and_modifiers(tmp_path):
    with window(tmp_path, "play", "--board", "5", "--style", "exact", "--speed", "4") as game:
        game.do("mousemove", *game.pixel("B1"))
        game.shows("B1", "faint")
        for point in ("B1", "A1", "A2"):
            game.click(point)
        game.says("Move 3: Black A2")
        game.do("mousemove", 5, 300)
        game.shows("A2", "black")
        game.shows("A1", "wood")
        game.click("A1")
        game.do("key", "p")
        game.says("Move 4: White passes")
        game.do("mousemove", 5, 300, "key", "u", "key", "Left")
        game.says("Move 2: White A1")
        game.shows("A1", "white")
        game.shows("A2", "wood")

        # A key with a modifier is another key, but a lock is no modifier.
        game.do("key", "ctrl+p", "alt+p", "super+p", "shift+p", "ctrl+r", "ctrl+r")
        game.click("C3")
        game.says("Move 3: Black C3")
        game.do("key", "Caps_Lock", "Num_Lock", "p", "Caps_Lock", "Num_Lock")
        game.says("Move 4: White passes")


def test_a_replay_steps_jumps_scrubs_repeats_and_is_taken_over(tmp_path):
    (tmp_path / "game.sgf").write_text(GAME)
    with window(tmp_path, "replay", "game.sgf", "--move", "1", "--pace", "0.3", "--speed", "4") as game:
        game.says("Kuro vs Shiro - Move 1")
        game.do("key", "Right")
        game.says("Move 2")
        game.do("key", "End")
        game.says("Move 6")
        game.shows("B4", "white")
        game.do("key", "Home")
        game.says("Move 0")
        game.press("Timeline", share=0.98)
        game.says("Move 6")
        game.press("Back")
        game.says("Move 5")
        left, top, _, _ = game.box("Back")
        game.do("mousemove", int(left) + 5, int(top) + 5, "mousedown", 1)
        game.says("Move 0")
        game.do("mouseup", 1, "keydown", "Home", "keydown", "Right", "keyup", "Home")
        game.says("Move 6")
        game.do("keyup", "Right", "key", "Home")
        game.says("Move 0")
        game.do("key", "space")
        game.says("Move 6")
        game.click("E5")
        game.says("Move 7: Black E5")


def test_the_camera_the_help_the_switches_and_a_screenshot(tmp_path):
    with window(tmp_path, "play", "--board", "5") as game:
        game.do("mousemove", 5, 300)
        for act, share in [
            (lambda: game.do("key", "c"), 0.001),
            (lambda: game.do("click", "--delay", 0, 3, "key", "h"), 0.2),  # both within one frame
            (lambda: game.do("key", "Escape"), 0.2),
            (lambda: game.drag((100, 300), (180, 330)), 0.1),
            (lambda: game.drag((100, 300), (180, 330), button=3), 0.1),
            (lambda: game.do("click", "--repeat", 3, 5), 0.1),
            (lambda: game.do("key", "v"), 0.1),
            (lambda: game.do("search", "--name", "^Goishi", "windowsize", 520, 340), 0.1),
        ]:
            before = game.still_picture()
            act()
            game.changes(before, share)
        wait_until(lambda: game.map["height"] == 340, "the window to take its new size")
        for height in (400, 340):  # the screen's, and then the one that the user gave the window
            game.do("key", "F11")
            wait_until(lambda height=height: game.map["height"] == height, "the other size")
        game.do("mousemove", 5, 300)  # pyglet has put the pointer aside, and here the keys go where that is
        game.says("Move 0")
        game.do("key", "F12")
        wait_until((tmp_path / "goishi.png").exists, "the screenshot")


def test_the_wobble_is_seen_close_up_and_can_be_paused_stepped_and_repeated(tmp_path):
    with window(tmp_path, "wobble") as wobble:
        wobble.says("Drop 1: at rest")
        rest = wobble.still_picture()
        assert (rest[..., 2] > 180).mean() > 0.02, "the stone is too small to watch"
        wobble.do("key", "s", "key", "Return", "key", "space")
        wobble.says("Drop 2: paused")
        wobble.changes(rest, 0.01)
        wobble.press("Timeline", share=0.3)
        paused = wobble.still_picture()
        wobble.do("key", "--repeat", 8, "Right")
        wobble.changes(paused, 0.002)
        wobble.do("key", "s", "key", "space")
        wobble.says("Drop 2: at rest")


def test_the_sandbox_drops_and_drags(tmp_path):
    with window(tmp_path, "sandbox", "--board", "5") as box:
        box.do("key", "x")
        box.click("B3")
        box.says("1 stone, at rest")
        left, top = np.subtract(box.pixel("B3"), 20)
        rows, columns = np.nonzero(box.still_picture()[top : top + 40, left : left + 40].max(axis=2) < 60)
        box.drag((left + int(np.median(columns)), top + int(np.median(rows))), box.pixel("D2"))
        box.shows("D2", "black")
        box.do("key", "q")
        box.writes("will be lost")
        box.press("Cancel")
        box.hides("Cancel")
        box.do("key", "Delete")
        box.says("0 stones")


def test_the_bundled_game_plays_and_pauses_a_dropped_file_opens_and_an_idle_window_draws_nothing(tmp_path):
    """Xvfb has no file manager to drag from, so pyglet's own event stands in for the drop."""

    def rasteriser_ticks():
        threads = [
            task
            for task in Path(f"/proc/{game.process.pid}/task").iterdir()
            if "llvmpipe" in (task / "comm").read_text()
        ]
        return sum(int((task / "stat").read_text().split()[13]) for task in threads)

    code = """if True:
        import os, pyglet
        def drop(_):
            if os.path.exists("game.sgf"):
                pyglet.clock.unschedule(drop)
                for path in ("missing.sgf", "game.sgf"):
                    next(iter(pyglet.app.windows)).dispatch_event("on_file_drop", 0, 0, [path])
        pyglet.clock.schedule_interval(drop, 0.1)
"""
    with window(tmp_path, "demo", "--pace", "1", "--speed", "4", "--style", "exact", prelude=code) as game:
        game.says("Move ")
        wait_until(lambda: int(re.search(r"Move (\d+)", game.desktop.title)[1]) >= 3, "the third move")
        game.do("key", "space")
        game.box("Play")
        game.passes(2)
        title = game.desktop.title
        game.passes(30)
        assert game.desktop.title == title

        (tmp_path / "game.part").write_text(GAME)
        (tmp_path / "game.part").rename(tmp_path / "game.sgf")
        game.says("game.sgf (saved) - Kuro vs Shiro - Move 0")
        game.do("key", "End")
        game.shows("B1", "black")
        game.shows("B4", "white")
        game.writes("Left and Right step")  # until then the true poses are being simulated
        game.box("Play")
        game.still_picture()
        ticks = rasteriser_ticks()
        game.passes(30)
        assert rasteriser_ticks() == ticks > 0
