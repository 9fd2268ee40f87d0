"""The sandbox's hand and bowls in the real window, with real clicks and keys."""

from goishi import Equipment, Goban
from tests.support.desktop import wait_until
from tests.support.window import needs_desktop, window

pytestmark = needs_desktop

GOBAN = Goban(5, 5)
BOWL_MM = Equipment(GOBAN).bowls["black"].base_mm


def stones_on_board(box):
    """Return the share of the picture of the board's top that is black, which its lines hardly are."""
    half_x, half_y = GOBAN.half_outline_mm
    (left, top), (right, bottom) = box.pixel_at((-half_x, half_y, 0)), box.pixel_at((half_x, -half_y, 0))
    return (box.picture()[top:bottom, left + 8 : right - 8].max(axis=2) < 45).mean()


def test_a_bowl_is_tipped_and_its_stones_swept_away_with_the_mouse_and_the_keys_and_all_is_undone(tmp_path):
    with window(tmp_path, "sandbox", "--board", "5", "--speed", "4", size=(640, 400)) as box:
        box.says("0 stones, at rest")
        box.passes(2)  # the panel gets its scrollbar in the second
        button_was_at = box.box("Black")
        box.drag(box.pixel_at((*BOWL_MM[:2], 0)), box.pixel_at((20, 0, 0)))
        box.writes("You hold the black bowl")
        box.do("click", "--repeat", 9, 4, "key", "--repeat", 9, "Right")
        box.says("13 stones")
        box.do("key", "Home")
        box.says("13 stones, at rest")
        assert box.box("Black") == button_was_at, "the panel has moved"
        poured = wait_until(lambda: stones_on_board(box) > 0.1 and stones_on_board(box), "the pile")

        box.press("Sweep")
        box.drag(box.pixel_at((0, 85, 0)), box.pixel_at((0, -140, 0)))
        wait_until(lambda: stones_on_board(box) < poured / 4, "the board to be swept")
        box.do("key", "ctrl+z")
        wait_until(lambda: stones_on_board(box) > 0.8 * poured, "the sweep to be undone")

        box.do("key", "ctrl+Up", "ctrl+Up", "ctrl+Up", "w")
        box.writes("Sweeping")
        box.do("key", "--delay", 100, "--repeat", 4, "ctrl+Down", "key", "w")
        wait_until(lambda: stones_on_board(box) < 0.7 * poured, "the keys to sweep")
        box.do("key", "ctrl+z", "ctrl+z")
        box.says("0 stones, at rest")
        wait_until(lambda: stones_on_board(box) < poured / 4, "the tipping to be undone")
