"""The sandbox in the window: the mouse's flick, stacking, undo, and what a hidden one costs."""

import ctypes
import json
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from goishi import Equipment, Goban, Sandbox
from goishi.core.pose import GRAVITY_MM_S2
from goishi.equipment.gaps import poses_of
from goishi.graphics.camera import Camera, Ray
from goishi.video import replays
from goishi.viewer.frame import Frame
from goishi.viewer.sandbox import live, saving
from goishi.viewer.sandbox.choices import Tool
from goishi.viewer.sandbox.mode import SandboxMode
from goishi.viewer.sandbox.pointer import Stroke
from goishi.viewer.sandbox.tab import SandboxTab
from goishi.viewer.settings import Settings
from goishi.viewer.shell import Shell
from tests.support.desktop import wait_until
from tests.support.widgets import tap, widgets_without_window
from tests.support.window import needs_desktop, window

EQUIPMENT = Equipment(Goban(3, 3, spacing_mm=(198, 213.3)))


@pytest.fixture
def mode():
    with ThreadPoolExecutor(1) as workers:
        opened = SandboxMode(Shell(workers, Settings()), EQUIPMENT, 0, "exact")
        settle(opened)
        yield opened


def settle(mode):
    """Let everything come to rest, and return the centres of the stones on the table."""
    wait_until(lambda: [mode.advance(1.0) for _ in range(5)] and "at rest" in mode.title, "rest")
    return [stone.pose.position_mm for stone in mode._live.seen.stones.values()]


def point(mode, x, y, z=4.6, time_s=0.0):
    direction = np.array([0, 0.6, -0.8])
    mode.ray, mode.pointer_time_s = Ray((x, y, z) - 500 * direction, direction), time_s


def click(mode, *place):
    point(mode, *place)
    mode.click()
    return settle(mode)


def drag(mode, start, end, duration_s, pause_s):
    """A whole drag within one frame."""
    point(mode, *start)
    assert mode.grab()
    for share in np.linspace(0.1, 1, 10):
        point(mode, *(start + share * np.subtract(end, start)), share * duration_s)
        mode.drag()
    mode.pointer_time_s += pause_s
    mode.let_go()
    return settle(mode)


def press(mode, key):
    next(control for control in mode.controls() if key in control.keys).act()
    return settle(mode)


def test_a_flick_slides_as_far_as_friction_allows_and_a_pause_sets_the_stone_down(mode):
    (start,) = click(mode, 0, 0)
    end = np.add(start, (80, 0, 0))
    assert drag(mode, start, end, 0.08, pause_s=0.2)[0] == pytest.approx(end, abs=0.3)
    assert press(mode, "CTRL+Z") == [start]
    ((x, _, _),) = drag(mode, start, end, 0.08, pause_s=0.005)
    assert x - start[0] == pytest.approx(1000**2 / (2 * 0.4 * GRAVITY_MM_S2), rel=0.1)


def test_a_stack_is_built_and_its_top_stone_is_the_one_that_a_click_removes(mode):
    base, *others = [click(mode, x, 0) for x in (0, 50, 100)][-1]
    press(mode, "L")
    for other in others:
        centres = drag(mode, other, np.add(base, (4, -2, 0)), 0.3, pause_s=0)
    assert [z for _, _, z in centres] == pytest.approx([4.6, 13.8, 23.0], abs=0.02)
    mode.choices.tool = Tool.REMOVE
    assert [z for _, _, z in click(mode, *centres[2])] == pytest.approx([4.6, 13.8], abs=0.02)
    assert press(mode, "DELETE") == []
    press(mode, "CTRL+Z")
    assert press(mode, "CTRL+Z") == centres


def test_a_hidden_sandbox_is_not_touched(mode, monkeypatch):
    press(mode, "T")
    point(mode, 0, 0)
    mode.click()
    wait_until(lambda: mode.advance(0.01) or mode.watched.others, "the stone")
    assert "moving" in mode.title
    with monkeypatch.context() as patch:
        patch.setattr(Sandbox, "__getattribute__", lambda *_: pytest.fail("touched"), raising=False)
        assert mode.advance(0) == []
    settle(mode)
    assert mode.watched.stone.kind.material.name == "glass"


@pytest.mark.parametrize("interval_s", [0.001, 0.008, 0.25])
def test_a_stroke_has_the_speed_of_its_end_at_any_rate_of_events(interval_s):
    stroke = Stroke(0.0, (0.0, 0.0))
    for time_s in np.arange(1, round(1 / interval_s) + 1) * interval_s:
        stroke.add(time_s, (800 * max(time_s - 0.5, 0), 100 * min(time_s, 0.5)))
    assert stroke.velocity_mm_s(1.01) == pytest.approx((800, 0), abs=1)
    assert stroke.velocity_mm_s(1.2) == (0, 0)


@contextmanager
def steady_mouse(display_name):
    """A function that sweeps the real pointer by the clock, which xdotool's sleeps are too loose for."""
    x11, xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(display_name.encode()))

    def sweep(start, pixels_s, duration_s):
        xtest.XTestFakeMotionEvent(display, 0, *map(int, start), 0)
        xtest.XTestFakeButtonEvent(display, 1, True, 0)
        started, time_s = time.monotonic(), 0.0
        while time_s < duration_s:
            x11.XFlush(display)
            time.sleep(0.008)
            time_s = time.monotonic() - started
            xtest.XTestFakeMotionEvent(
                display, 0, *np.rint(start + time_s * pixels_s).astype(int).tolist(), 0
            )
        xtest.XTestFakeButtonEvent(display, 1, False, 0)
        x11.XSync(display, False)

    try:
        yield sweep
    finally:
        x11.XCloseDisplay(display)


def flicked_speeds(folder, speeds_mm_s, frame_s):
    """How fast a stone leaves a real pointer at each speed, in a window whose every frame is held up."""
    prelude = f"""if True:
        import json, time
        from goishi import Sandbox
        from goishi.viewer.display import Display
        draw, flick = Display.draw, Sandbox.flick
        Display.draw = lambda *arguments: (time.sleep({frame_s}), draw(*arguments))
        def noted(box, stone, *velocity):
            flick(box, stone, *velocity)
            with open("flicks", "a") as log:
                print(json.dumps(box.motion(stone).velocity_mm_s), file=log)
        Sandbox.flick = noted
"""
    (log := folder / "flicks").write_text("")
    with (
        window(folder, "sandbox", "--board", "5", size=(640, 400), prelude=prelude) as box,
        steady_mouse(box.desktop.display) as sweep,
    ):
        box.click("A3")
        box.says("1 stone, at rest")
        start = np.array(box.pixel("A3", 4.6))
        pixels_per_mm = (box.pixel_at((156, 0, 4.6)) - start) / 200
        for done, speed_mm_s in enumerate(speeds_mm_s):
            sweep(start, speed_mm_s * pixels_per_mm, 0.1)
            wait_until(lambda done=done: log.read_text().count("\n") > done, "the flick")
            box.says("at rest")
            box.do("key", "ctrl+z")
            time.sleep(2 * frame_s + 0.3)
    return [json.loads(line)[0] for line in log.read_text().splitlines()]


@needs_desktop
def test_a_flick_within_one_slow_frame_has_the_pointers_speed(tmp_path):
    assert np.median(flicked_speeds(tmp_path, [700] * 3, frame_s=0.25)) == pytest.approx(700, rel=0.15)


def test_a_cradle_is_laid_out_and_struck_wherever_the_pointer_is_and_can_be_struck_again(mode):
    point(mode, 0, 0)
    laid = np.array(press(mode, "N"))
    for _ in range(2):
        moved_mm = (press(mode, "K") - laid)[1:, 0]
        assert moved_mm[:-1].max() < 2
        assert moved_mm[-1] > 50
        press(mode, "CTRL+Z")


def test_the_solver_is_compiled_once_and_the_wait_is_explained_with_the_bowls_in_sight(monkeypatch):
    compiling = Future()
    submitted = []
    shell = Shell(SimpleNamespace(submit=lambda task: submitted.append(task) or compiling), Settings())
    tab = SandboxTab(shell)
    monkeypatch.setattr(live, "is_compiled", lambda _: True)
    tab.prepare()
    assert submitted == []
    monkeypatch.setattr(live, "is_compiled", lambda _: False)
    tab.prepare()
    tab.show()
    assert submitted == [live.compile_solver]
    tab.mode.advance(0.1)
    assert tab.mode.waiting_for.startswith("Compiling the solver")
    assert len(tab.mode.snapshot().stones) == 361
    compiling.set_result(None)
    tab.mode.advance(0.1)
    assert tab.mode.waiting_for == ""
    assert "at rest" in tab.mode.title


def test_a_film_has_the_hand_the_stones_and_the_camera_that_the_window_had(mode, monkeypatch):
    click(mode, 0, 0)
    first, second = Camera((0, 0, 0), 900, 50), Camera((0, 0, 0), 500, 80)
    mode.draw_over_picture(first, (0, 0), (640, 400))
    point(mode, -100, 0, 0)
    assert mode.grab()
    point(mode, 100, 0, 0)
    mode.drag()
    mode.let_go()
    shown = []
    for _ in range(140):
        mode.advance(0.004)  # a single frame, which no load on the machine can cut short
        shown.append(mode.snapshot())
    mode.draw_over_picture(second, (0, 0), (640, 400))

    filmed = []
    monkeypatch.setattr(replays, "write_output", lambda _, __, moments: filmed.extend(moments))
    monkeypatch.setattr(saving, "FilmDialog", lambda _, __, write, *___: filmed.append(write))
    next(control for control in mode.controls() if "CTRL+F" in control.keys).act()
    filmed.pop()(Path("sweep.mp4"), cameras=list(mode._saving._cameras), fps=125, speed=0.5)
    assert {moment.camera for moment in filmed} == {first}
    for moment, snapshot in zip(filmed[::10], shown[::10], strict=True):
        palms = [each.props[0].solid.pose.position_mm for each in (moment.snapshot, snapshot)]
        assert palms[0] == pytest.approx(palms[1])
        assert poses_of(moment.snapshot.stones) == pytest.approx(poses_of(snapshot.stones), abs=1e-3)
    assert shown[-1].stones[-1].pose.position_mm[0] > 20


def test_with_a_bowl_in_the_hand_tab_reaches_the_slider_that_tips_it(mode):
    shell = mode._shell
    SandboxTab(shell).show(mode)
    press(mode, "G")
    frame = Frame(shell, mode.controls)
    with widgets_without_window() as lay_out:
        lay_out(frame.draw, (1280, 720))
        frame.focus.enter_next_pane()
        for keys in ["tab"] * 16 + ["right_arrow"]:
            lay_out(frame.draw, (1280, 720))
            tap(keys)
        lay_out(frame.draw, (1280, 720))
    settle(mode)
    assert mode.snapshot().lifted_bowls["white"].tilt_deg == pytest.approx(5)
