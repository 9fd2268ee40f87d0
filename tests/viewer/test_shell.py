"""What every view of the window shares: its layout, its letters, its camera and its settings."""

import json
import re
import shutil
import subprocess
from itertools import combinations, product

import numpy as np
import pytest
from imgui_bundle import imgui
from PIL import Image

from goishi import Color, Equipment, Goban, sized_stone
from goishi.graphics.camera import Camera
from goishi.graphics.follower import Watched
from goishi.graphics.snapshot import Snapshot
from goishi.viewer import widgets
from goishi.viewer.application import application
from goishi.viewer.controls import FILE, Control
from goishi.viewer.frame import Frame
from goishi.viewer.help import Help
from goishi.viewer.mode import Mode
from goishi.viewer.settings import Settings, settings_path
from goishi.viewer.shell import Shell, Tab
from tests.support.desktop import wait_until
from tests.support.widgets import widgets_without_window
from tests.support.window import needs_desktop, small_window


class Wordy(Mode):
    title, watched = "", Watched()

    def advance(self, duration_s):
        return []

    def snapshot(self):
        return Snapshot()

    def controls(self):
        return [Control(FILE, f"Do {n}", print, button=f"Button {n}") for n in range(12)]

    def draw_panel(self):
        widgets.text("word " * 2000)

    def click(self):
        pass


class WordyTab(Tab):
    name = "Wordy"

    def first_mode(self):
        return Wordy(Equipment())


@pytest.fixture
def lay_out():
    with widgets_without_window() as run:
        yield run


@pytest.mark.parametrize("scale", [1.0, 1.5, 2.0])
@pytest.mark.parametrize("size", [(640, 400), (640, 1400), (2560, 400), (1280, 720)])
def test_the_panes_tile_the_window_and_a_long_message_stays_inside_the_picture(lay_out, size, scale):
    shell = Shell(None, Settings())
    WordyTab(shell).show()
    shell.say("cannot read " + "folder/" * 1000)
    frame = Frame(shell, shell.mode.controls)
    lay_out(frame.draw, size, scale)
    width, height = np.multiply(size, scale)

    def pane(name):
        window = imgui.internal.find_window_by_name(name)
        return np.array([*window.pos, *(window.pos + window.size)])

    picture, inset = (
        np.array([left, height - bottom - tall, left + wide, height - bottom])
        for left, bottom, wide, tall in (frame.picture, frame.inset)
    )
    boxes = [picture, inset, *map(pane, ("##MainMenuBar", "Panel of Wordy", "Bar"))]
    for a, b in combinations(boxes, 2):
        assert (np.minimum(a[2:], b[2:]) <= np.maximum(a[:2], b[:2])).any()
    assert sum(np.prod(box[2:] - box[:2]) for box in boxes) == width * height
    assert (np.multiply(pane("Message") - picture, (1, 1, -1, -1)) > 0).all()
    for name in ("Bar", "Message"):
        assert tuple(imgui.internal.find_window_by_name(name).scroll_max) == (0, 0)


def test_a_short_help_fits_the_least_window_with_a_message_under_it(lay_out):
    shell = Shell(None, Settings())
    WordyTab(shell).show()
    frame, heights = Frame(shell, shell.mode.controls), []
    shell.dialog = Help((("Click", "play a stone, or try a variation"),), [])
    for message in ("", "cannot read that file"):
        shell.say(message)
        lay_out(frame.draw)
        heights.append(imgui.internal.find_window_by_name("###dialog").size.y)
    assert heights[0] < heights[1] < 300


@pytest.mark.parametrize("size", [(422, 338), (422, 1300), (2260, 338), (980, 658)])
@pytest.mark.parametrize("lines", [(2, 2), (9, 9), (19, 19), (25, 25), (2, 25), (25, 2)])
def test_the_board_and_the_dishes_just_fill_the_view_from_the_seat(lines, size):
    goban, thick = Goban(*lines), [sized_stone(50, color) for color in Color]
    for equipment in (
        Equipment(goban),
        Equipment(goban.in_style("chinese")),
        Equipment(goban.on_legs(), *thick),
    ):
        half_x, half_y = equipment.goban.half_outline_mm
        points = list(product((-half_x, half_x), (-half_y, half_y), (0, equipment.floor_z_mm)))
        for dish, turn in product(equipment.dishes, np.arange(0, 6.3, 0.1)):
            points += list(dish.outer_mm[:, [0, 0, 1]] * (np.cos(turn), np.sin(turn), 1) + dish.base_mm)
        shares = Wordy(equipment).view("seat", size).project(points, size) / size
        assert 0 < shares.min() < shares.max() < 1
        assert np.ptp(shares, axis=0).max() > 0.85


def glyphs(words):
    """Where each letter's picture lies in the font's texture. All boxes are one picture."""
    widgets.text(words)
    found = (imgui.get_font_baked().find_glyph(ord(letter)) for letter in words)
    return {(glyph.u0, glyph.v0) for glyph in found}


@pytest.mark.parametrize(
    ("language", "words"), [("zh-cn", "围棋"), ("ja", "くろ"), ("ko", "흑백"), ("fr", "éü")]
)
def test_other_scripts_get_their_own_letters_and_not_boxes(lay_out, language, words):
    if not (shutil.which("fc-list") and subprocess.check_output(["fc-list", f":lang={language}"])):
        pytest.skip("the system has no font for it")
    assert len(lay_out(lambda: glyphs(words + "\ufffd"))) == 3


@pytest.mark.parametrize("content", [None, b"", b"no font" * 999])
def test_a_missing_or_damaged_font_leaves_boxes_and_nothing_worse(lay_out, monkeypatch, tmp_path, content):
    if content is not None:
        (tmp_path / "odd.ttf").write_bytes(content)
    monkeypatch.setattr("goishi.viewer.fonts.system_font", lambda _: (str(tmp_path / "odd.ttf"), 0))
    assert len(lay_out(lambda: (widgets.text("caf\udce9.sgf"), glyphs("围棋ab"))[1])) == 3


@pytest.mark.parametrize(
    ("encoding", "folder"),
    [
        *((encoding, "/parties/été") for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        ("cp1252", "C:/Users/João"),
        ("cp1251", "C:/Users/Иван/Партии"),
        ("cp932", "C:/Users/山田/棋譜"),
    ],
)
def test_settings_are_read_back_however_an_editor_saved_them(encoding, folder):
    settings = Settings(resolution=(900, 500), volume=0.3, muted=True, inset=False, folder=folder)
    settings.save()
    text = json.dumps(json.loads(settings_path().read_text()), ensure_ascii=False, indent=1)
    settings_path().write_text(text, encoding, newline="\r\n")
    assert Settings.load() == settings


@pytest.mark.parametrize(
    "text", ["", "{", "[]", "7", "null", "[" * 99999, "\0\0", '{"volume": NaN}'], ids=len
)
def test_damaged_settings_give_the_defaults(text):
    Settings().save()
    settings_path().write_text(text)
    assert Settings.load() == Settings()


@pytest.mark.parametrize(
    ("text", "cause"), [('{\n"muted": true,\n}', "line [23] column"), ('{"volume": 7}', '"volume".*<= 1')]
)
def test_the_window_names_a_slip_in_its_settings(text, cause):
    with application() as app:
        assert app.shell.message == ""
    Settings().save()
    settings_path().write_text(text)
    with application() as app:
        assert re.search(cause, app.shell.message)


def test_settings_with_a_slip_are_kept_aside_and_not_written_over():
    Settings().save()
    settings_path().write_text(text := '{"engines": {"KataGo": "katago gtp"},}')
    for _ in range(2):
        Settings.load().save()
    assert [path.read_text() for path in settings_path().parent.glob("window-damaged*")] == [text]


def test_saving_changes_only_the_settings_that_were_changed_in_the_window():
    Settings().save()
    loaded = Settings.load()
    edited = {"note": "mine", "volume": 7, "muted": True, "engines": {"KataGo": "katago gtp", "slip": 1}}
    settings_path().write_text(json.dumps(edited))
    Settings(inset=False, engines={"Other": "other"}).save(loaded)
    edited["engines"]["Other"] = "other"
    assert json.loads(settings_path().read_text()).items() >= (edited | {"inset": False}).items()


def test_one_bad_setting_spoils_no_other_and_a_later_file_is_read_but_left_alone():
    Settings(folder="caf\udce9").save()
    text = '{"version": 99, "muted": true, "volume": 7, "resolution": [0, "x"], "new": 1}'
    settings_path().write_text(text)
    settings = Settings.load()
    assert settings == Settings(version=99, muted=True)
    settings.save()
    assert settings_path().read_text() == text


def test_a_command_with_the_windows_options_never_looks_at_the_settings_when_it_writes_a_file(
    goishi, monkeypatch
):
    monkeypatch.setattr("goishi.viewer.settings.settings_path", lambda: pytest.fail("it looked"))
    assert goishi("wobble", "-o", "a.png", "--resolution", "64x40").status == 0
    assert Image.open("a.png").size == (64, 40)


@needs_desktop
def test_on_a_dense_screen_the_inset_the_tabs_the_focus_and_the_settings_hold(tmp_path):
    Settings(resolution=(560, 360)).save()
    arguments = "play", "--board", "5", "--style", "exact", "--volume", "0.2"
    with small_window(tmp_path, *arguments, dpi=144, remembered=True) as game:
        assert game.map["height"] == 540
        assert np.diff(game.box("Game")[1::2]) > 30, "the widgets did not grow"
        game.click("B2")
        game.shows("B2", "black")
        left, bottom, wide, tall = game.map["inset"]
        inset = np.s_[540 - bottom - tall : 540 - bottom, left : left + wide]
        wait_until(lambda: (game.picture()[inset].max(axis=2) < 90).mean() > 0.1, "the stone, large")
        target_mm = Camera(**game.map["inset_camera"]).target_mm
        assert target_mm[:2] == pytest.approx((-22, -23.7), abs=2)

        game.do("key", "z", "key", "m", "key", "c", "click", 4)
        game.still_picture()
        camera = game.map["camera"]
        assert game.map["inset"] is None
        game.do("key", "ctrl+1")
        wait_until(lambda: game.map["camera"] != camera, "the other tab")
        game.press("Game")
        game.says("Move 1: Black B2")
        wait_until(lambda: game.map["camera"] == camera, "the game's own camera")  # the title comes first

        game.do("search", "--name", "^Goishi", "windowfocus", "keydown", "ctrl")
        wait_until(lambda: game.map["modifiers"], "Ctrl to be held")
        game.do(
            "mousemove", 950, 590, "search", "--maxdepth", 0, "--name", "", "windowfocus", "keyup", "ctrl"
        )
        wait_until(lambda: not game.map["modifiers"], "Ctrl to be let go")
        game.do("search", "--name", "^Goishi", "windowsize", 900, 570, "windowfocus")
        wait_until(lambda: game.map["height"] == 570, "the new size")
    kept = Settings.load()
    assert (kept.resolution, kept.volume) == ((600, 380), Settings().volume)
    assert kept.inset is False
    assert kept.muted is True
    assert kept.coordinates is True
