"""The sandbox's hand and bowls in the real window, with real clicks and keys."""

from goishi import Equipment, Goban
from tests.support.desktop import wait_until
from tests.support.window import needs_desktop, window

pytestmark = needs_desktop

# How a pour scatters depends on the timing of the keys, and too few stones would stay on a smaller board.
GOBAN = Goban(9, 9)
BOWL_MM = Equipment(GOBAN).bowls["black"].base_mm


def black_share(box):
    """Return the share of the picture of the board's top that is black, which its lines hardly are."""
    half_x, half_y = GOBAN.half_outline_mm
    (left, top), (right, bottom) = box.pixel_at((-half_x, half_y, 0)), box.pixel_at((half_x, -half_y, 0))
    return (box.picture()[top:bottom, left + 8 : right - 8].max(axis=2) < 45).mean()


def test_a_bowl_is_tipped_and_its_stones_swept_away_with_the_mouse_and_the_keys_and_all_is_undone(tmp_path):
    with window(tmp_path, "sandbox", "--board", "9", "--speed", "4", size=(640, 400)) as box:

        def on_board():
            return box.map["on_board"]

        def in_the_hands_way():
            return sum(abs(x) < 25 and y < 70 for x, y in on_board())

        box.says(": 0 stones, at rest")
        box.passes(2)  # the panel gets its scrollbar in the second
        button_was_at = box.box("Black")
        bare = black_share(box)
        box.drag(box.pixel_at((*BOWL_MM[:2], 0)), box.pixel_at((20, 0, 0)))
        box.writes("You hold the black bowl")
        box.do("click", "--repeat", 9, 4, "key", "--repeat", 9, "Right")
        box.says("41 stones")
        box.do("key", "Home")
        box.says("41 stones, at rest")
        box.passes(2)
        assert box.box("Black") == button_was_at, "the panel has moved"
        poured = on_board()
        assert len(poured) >= 10
        wait_until(lambda: black_share(box) > bare + 0.04, "the pile to be drawn")

        box.press("Sweep")
        box.drag(box.pixel_at((0, 135, 0)), box.pixel_at((0, -200, 0)))
        wait_until(lambda: len(on_board()) < len(poured) and not in_the_hands_way(), "the board to be swept")
        box.do("key", "ctrl+z")
        wait_until(lambda: on_board() == poured, "the sweep to be undone")

        box.do("key", "--repeat", 5, "ctrl+Up", "key", "w")
        box.writes("Sweeping")
        box.do("key", "--delay", 100, "--repeat", 8, "ctrl+Down", "key", "w")
        wait_until(lambda: len(on_board()) < len(poured), "the keys to sweep stones off the board")
        box.do("key", "ctrl+z", "ctrl+z")
        box.says(": 0 stones, at rest")
        wait_until(lambda: not on_board(), "the tipping to be undone")
