"""The menus, the panel and the dialogs with no mouse, and the question about unsaved work."""

from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from imgui_bundle import imgui

from goishi import Equipment
from goishi.viewer import widgets
from goishi.viewer.controls import EDIT, FILE, Control
from goishi.viewer.frame import Frame
from goishi.viewer.mode import Unsaved
from goishi.viewer.quitting import ask_to_quit
from goishi.viewer.settings import Settings
from goishi.viewer.shell import Dialog, Shell
from goishi.viewer.unsaved import ask_about_unsaved
from tests.support.widgets import tap, widgets_without_window
from tests.viewer.test_shell import Wordy, WordyTab


class Form(Wordy):
    def __init__(self):
        super().__init__(Equipment())
        self.done = []
        self.tilt = 20.0
        self.colour = "white"

    def controls(self):
        places = {"New": FILE, "Open": FILE, "Undo": EDIT, "Deep": f"{EDIT}/More", "Look": "View"}
        return [
            Control(menu, name, partial(self.done.append, name), button=name) for name, menu in places.items()
        ]

    def draw_panel(self):
        self.tilt = widgets.slider("##Tilt", self.tilt, 0, 90, 0.5, f"{self.tilt:g}°")
        self.colour = widgets.choice("##Colour", self.colour, ["black", "white", "green"])


class Question(Dialog):
    title = "Question"
    answer = "no"
    was_entered = False

    def draw(self):
        self.answer = widgets.choice("##Answer", self.answer, ["no", "yes"])
        self.was_entered = widgets.entered()
        return self.was_entered


@pytest.fixture
def app():
    shell = Shell(None, Settings())
    WordyTab(shell).show(Form())
    frame = Frame(shell, shell.mode.controls)
    with widgets_without_window() as lay_out:

        def press(*keys):
            lay_out(frame.draw)
            for key in keys:
                tap(key)
                lay_out(frame.draw)

        press()
        yield SimpleNamespace(shell=shell, mode=shell.mode, focus=frame.focus, press=press)


@pytest.mark.parametrize(
    ("keys", "done"),
    [
        ("enter", ["New"]),
        ("down_arrow enter", ["Open"]),
        ("right_arrow enter", ["Undo"]),
        ("right_arrow down_arrow right_arrow enter", ["Deep"]),
        ("right_arrow left_arrow enter", ["New"]),
        ("right_arrow right_arrow enter", ["Look"]),
        ("right_arrow escape enter", []),
    ],
)
def test_every_menu_is_reached_by_keys_which_then_go_back_to_the_table(app, keys, done):
    app.focus.enter_menus()
    app.press(*keys.split())
    assert app.mode.done == done
    assert not app.focus.takes("SPACE")


def test_the_panel_and_the_bar_take_the_keys_only_when_asked(app):
    app.press("right_arrow", "space", "enter")
    assert app.mode.tilt == 20
    app.focus.enter_next_pane()
    tap("tab")
    app.press("tab", "tab", "right_arrow", "mod_shift+right_arrow")
    assert app.mode.tilt == 25.5
    app.press("tab", "enter", "down_arrow", "enter")
    assert app.mode.colour == "green"
    app.press("enter", "escape")
    assert app.focus.takes("SPACE")
    assert not app.focus.takes("V")
    app.focus.enter_next_pane()
    app.press("right_arrow", "space", "escape")
    assert app.mode.done == ["Open"]
    assert not app.focus.takes("SPACE")


def test_a_number_that_is_typed_into_a_slider_is_taken_as_it_is(app):
    app.focus.enter_next_pane()
    app.press("enter")
    imgui.get_io().add_input_characters_utf8("33.3")
    app.press("enter")
    assert app.mode.tilt == 33.3


def test_enter_and_esc_in_a_list_leave_its_dialog_open_and_no_old_message_shows(app):
    app.shell.say("saved something else")
    app.shell.dialog = question = Question()
    assert app.shell.message == ""
    app.press("tab", "enter", "escape", "enter", "down_arrow", "enter")
    assert question.answer == "yes"
    assert app.shell.dialog is question
    app.press("escape")
    assert app.shell.dialog is None


def test_each_modes_unsaved_work_is_asked_about_and_enter_gives_none_up(app):
    done = app.mode.done
    game = SimpleNamespace(unsaved=Unsaved("A game.", lambda then: (done.append("saved"), then())))
    sandbox = SimpleNamespace(unsaved=Unsaved("Stones."))
    ask = partial(
        ask_about_unsaved, app.shell, [game, app.mode, sandbox], "Quit", lambda: done.append("quit")
    )
    ask()
    app.press("enter", "enter")
    assert done == ["saved"]
    assert app.shell.dialog is None
    game.unsaved = None
    ask()
    app.press("tab", "right_arrow", "enter")
    assert done == ["saved", "quit"]


@pytest.mark.parametrize(
    ("ending", "quits"), [("saved", True), ("failed", False), ("escape", False), ("again", True)]
)
def test_quitting_waits_for_a_file_that_is_being_saved(app, ending, quits):
    shell = app.shell
    cancel = partial(app.mode.done.append, "cancelled")
    job = SimpleNamespace(path=Path("film.mp4"), stage=None, started_at=0, failure=None, cancel=cancel)
    shell.jobs.append(job)
    ask_to_quit(shell)
    app.press("enter")
    assert not shell.finished
    if ending == "again":
        ask_to_quit(shell)
    elif ending == "escape":
        app.press("escape")
    else:
        job.failure = "the disk is full" if ending == "failed" else None
        shell.jobs.clear()
    app.press()
    assert shell.finished == quits
    assert shell.dialog is None
    assert app.mode.done == ["cancelled"] * (ending == "again")


@pytest.mark.parametrize(("clicks_before", "quits"), [(0, True), (1, False)])
def test_a_double_click_that_began_before_the_quitting_dialog_cancels_no_saving(app, clicks_before, quits):
    def click():
        for down in (True, False):
            imgui.get_io().add_mouse_button_event(0, down)
        app.press()

    job = SimpleNamespace(path=Path("film.mp4"), stage=None, started_at=0, failure=None, cancel=lambda: None)
    app.shell.jobs.append(job)
    ask_to_quit(app.shell)
    app.press()
    dialog = imgui.internal.get_top_most_popup_modal()
    last_button = dialog.dc.cursor_pos_prev_line
    imgui.get_io().add_mouse_pos_event(last_button.x - 5, last_button.y + 5)
    app.press("escape")
    for _ in range(clicks_before):
        click()
    ask_to_quit(app.shell)
    app.press()
    click()
    assert app.shell.finished == quits
