"""What Windows, macOS and other drivers do differently, each with a stand-in that runs anywhere."""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
from pathlib import Path, PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import moderngl
import pytest

from goishi import workers
from goishi.cli import console
from goishi.errors import GraphicsError, InputError
from goishi.exporting.items import file_stem
from goishi.files import write_whole, writing
from goishi.graphics import context
from goishi.viewer import file_choice, screens, system_window
from goishi.viewer.bench import throw
from tests.support.desktop import wait_until
from tests.support.window import needs_desktop, small_window


def pretend(monkeypatch, module, platform, **more):
    monkeypatch.setattr(module, "sys", SimpleNamespace(**vars(sys) | {"platform": platform} | more))


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    (tmp_path / "a.sgf").write_text("(;CA[UTF-8]SZ[5]PB[秀策];B[aa])", "utf-8")
    run = subprocess.run(
        [sys.executable, "-m", "goishi", "show", "a.sgf", "碁.sgf"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        cwd=tmp_path,
        capture_output=True,
    )
    assert "X 秀策: 0 captured\nO" in run.stdout.decode()
    assert "碁.sgf" in run.stderr.decode()


def test_patterns_are_expanded_on_windows_and_nothing_else_is(goishi, monkeypatch):
    for name in ("a[1].sgf", "a1.sgf", "b.sgf"):
        Path(name).touch()
    typed = ["show", "*.sgf", "a[1].sgf", "a[1]?sgf", "*.gib", "100%%", "~/x", "~$list.csv"]
    pretend(monkeypatch, console, "win32", argv=["goishi", *typed])
    assert console.typed_arguments() == [
        "show", "a1.sgf", "a[1].sgf", "b.sgf", "a[1].sgf", "a[1].sgf", "*.gib", "100%%", f"{Path.home()}/x",
        "~$list.csv",
    ]  # fmt: skip
    pretend(monkeypatch, console, "darwin", argv=["goishi", *typed])
    assert console.typed_arguments() == typed


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    pretend(monkeypatch, workers, "win32")
    with workers.background_workers(128, "os") as pool:
        assert pool._max_workers == 61


def test_a_file_that_windows_holds_open_is_waited_for_and_then_named(tmp_path, monkeypatch):
    def replace(draft, target):
        if refusals:
            raise refusals.pop()
        os.replace(draft, target)  # noqa: PTH105

    pretend(monkeypatch, writing, "win32")
    monkeypatch.setattr(writing, "_WAITS_S", (0, 0, 0))
    monkeypatch.setattr(Path, "replace", replace)
    refusals = [PermissionError] * 2
    write_whole(path := tmp_path / "a.sgf", b"(;SZ[5])")
    refusals = [PermissionError] * 3
    with pytest.raises(InputError, match=r"a\.sgf: another program has it open"):
        write_whole(path, b"(;SZ[9])")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"(;SZ[5])"]


def test_no_stone_is_named_as_one_of_windows_devices():
    assert [*map(file_stem, ["Aux", "com1.b", "cone"])] == ["Aux_", "com1_.b", "cone"]


def test_the_benchs_command_is_quoted_for_windows(monkeypatch):
    pretend(monkeypatch, throw, "win32")
    command = throw.Throw({"tilt_deg": 5.0, "velocity_mm_s": (1.0, 2.0, 0.0)}).command("drop")
    assert command == 'goishi drop --tilt 5 --velocity "1,2,0"'


@pytest.mark.parametrize(
    ("platform", "folder", "name", "start"),
    [
        ("win32", PureWindowsPath("C:/Go"), "a.sgf", r"C:\Go\a.sgf"),
        ("darwin", PurePosixPath("/Go"), "a.sgf", "a.sgf"),
        ("darwin", PurePosixPath("/Go"), "", "/Go"),
    ],
)
def test_the_systems_chooser_starts_from_a_path_that_it_takes(monkeypatch, platform, folder, name, start):
    def chooser(_title, path, _filters):
        return SimpleNamespace(path=path, ready=lambda _: True)

    pretend(monkeypatch, file_choice, platform)
    monkeypatch.setattr(file_choice, "portable_file_dialogs", SimpleNamespace(save_file=chooser))
    request = SimpleNamespace(title="Save", suffixes=[".sgf"], saving=True)
    assert file_choice._SystemChooser(request, folder, name)._chooser.path == start


@pytest.mark.parametrize(("working", "display"), [(2, ""), ("glx", ":1"), ("glx", "")])
def test_each_device_is_tried_and_then_the_display(monkeypatch, working, display):
    def create_context(device_index="glx", **_):
        tried.append(device_index)
        if device_index == working:
            return "context"
        raise Exception("requested device index 3" if device_index == 3 else f"{device_index} failed")

    tried = []
    pretend(monkeypatch, context, "linux")
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.setattr(moderngl, "create_context", create_context)
    if working == 2 or display:
        assert context.headless_context() == "context"
        assert tried == ([0, 1, 2, 3, "glx"] if display else [0, 1, 2])
    else:
        with pytest.raises(GraphicsError, match="0 failed"):
            context.headless_context()


def test_a_signal_that_a_callback_swallows_still_ends_the_loop_and_unwinds():
    before, ended = signal.signal(signal.SIGINT, signal.default_int_handler), []
    try:
        with (
            pytest.raises(KeyboardInterrupt),
            system_window._raising_after_signals(lambda: ended.append(True)),
            contextlib.suppress(KeyboardInterrupt),
        ):
            signal.raise_signal(signal.SIGINT)
        assert ended == [True]
        assert signal.getsignal(signal.SIGINT) == signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)


def test_quit_on_macos_closes_the_window_and_keeps_the_process(monkeypatch):
    methods, events = {}, []
    application = SimpleNamespace(delegate=lambda: "delegate")
    runtime = SimpleNamespace(
        ObjCClass=lambda _: SimpleNamespace(sharedApplication=lambda: application),
        get_object_class=str.title,
        add_method=lambda owner, name, method, _: methods.update({(owner, name): method}),
    )
    monkeypatch.setitem(sys.modules, "pyglet.libs.darwin.cocoapy.runtime", runtime)
    with system_window._quit_closing(SimpleNamespace(dispatch_event=events.append)):
        assert (methods["Delegate", "applicationShouldTerminate:"](1, 2, 3), events) == (0, ["on_close"])


def test_a_window_on_windows_fits_above_the_taskbar_with_its_title_bar(monkeypatch):
    def work_area(_action, _parameter, area, _flags):
        area.contents.right = 1920
        area.contents.bottom = 1008

    pretend(monkeypatch, screens, "win32")
    user32 = SimpleNamespace(SystemParametersInfoW=work_area)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(user32=user32), raising=False)
    screen = SimpleNamespace(width=1920, height=1080, get_scale=lambda: 1.5)
    assert screens.fitted_size((800, 600), screen) == (800, 600)
    width, height = (side * 1.5 for side in screens.fitted_size((1280, 720), screen))
    places = []
    window = SimpleNamespace(screen=screen, get_framebuffer_size=lambda: (width, height))
    window.set_location = lambda *place: places.append(place)
    screens.place_in_view(window)
    ((left, top),) = places
    assert 0 < left < left + width < 1920
    assert 45 < top < top + height < 1008


def test_a_window_on_macos_fits_between_the_menu_bar_and_the_dock(monkeypatch):
    pretend(monkeypatch, screens, "darwin")
    frame = SimpleNamespace(size=SimpleNamespace(width=1280, height=700))
    screen = SimpleNamespace(get_nsscreen=lambda: SimpleNamespace(visibleFrame=lambda: frame))
    assert screens.fitted_size((1280, 720), screen) == (1280, 672)


@pytest.mark.parametrize("platform", ["win32", "darwin", "linux"])
def test_the_full_screen_is_the_windows_own_and_gives_its_size_back_in_points(monkeypatch, platform):
    pretend(monkeypatch, screens, platform)
    monitors = [
        SimpleNamespace(x=x, y=0, width=1920, height=1080, get_nsscreen=lambda x=x: x) for x in (0, 1920)
    ]
    calls = []
    window = SimpleNamespace(
        display=SimpleNamespace(get_screens=lambda: monitors),
        get_location=lambda: (1800, 100),
        get_framebuffer_size=lambda: (1600, 900),
        set_fullscreen=lambda is_on, **keywords: calls.append((is_on, keywords)),
        _nswindow=SimpleNamespace(screen=lambda: SimpleNamespace(isEqual_=lambda other: other == 1920)),
    )
    screens.enter_full_screen(window)
    screens.leave_full_screen(window, (800, 450))
    assert calls == [(True, {"screen": monitors[1]}), (False, {"width": 800, "height": 450})]
    assert (window._requested_width, window._requested_height) == (800, 450)


# It sends keys as pyglet does on macOS: one with no symbol, and no release of one that is pressed with Cmd.
_MACS_KEYS = """
import pathlib, pyglet

def press(_):
    from imgui_bundle import imgui
    from pyglet.window import key
    (window,) = pyglet.app.windows
    if not window.visible:
        return pyglet.clock.schedule_once(press, 0.1)
    window.dispatch_event("on_key_press", None, 0)
    window.dispatch_event("on_key_release", None, 0)
    for symbol in (key.C, key.RIGHT, key.RIGHT, key.ENTER):
        window.dispatch_event("on_key_press", symbol, key.MOD_COMMAND)
    pyglet.clock.schedule_once(look, 1.0, imgui)

def look(_, imgui):
    pathlib.Path("seen").write_text(str(imgui.is_key_down(imgui.Key.c)))

pyglet.clock.schedule_once(press, 0.1)
"""
_PASTE = "import pyglet; print(ascii(pyglet.window.Window(visible=False).get_clipboard_text()))"


@needs_desktop
def test_no_key_of_a_mac_sticks_or_raises_and_another_program_gets_all_that_is_copied(tmp_path):
    (tmp_path / "a.sgf").write_text("(;CA[UTF-8]SZ[5]PB[秀策];B[aa])", "utf-8")
    with small_window(tmp_path, "replay", "a.sgf", "--move", "0", prelude=_MACS_KEYS) as game:
        seen = tmp_path / "seen"
        assert wait_until(lambda: seen.exists() and seen.read_text(), "the keys") == "False"
        game.says("Move 1: Black D3")
        command = [sys.executable, "-c", _PASTE]
        pasted = subprocess.check_output(command, env=game.desktop.environment, text=True, timeout=60)
        assert pasted.endswith("PB[\\u79c0\\u7b56]\\n;B[aa]\\n)\\n'\n")


# It takes the signals as pyglet does on macOS, and runs the timer that Windows does while a window is moved.
_ELSEWHERE = """
import json, os, signal, pathlib, pyglet, moderngl

def create_context(make=moderngl.create_context, **settings):
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    pyglet.clock.schedule_once(move, 0.5)
    return make(**settings)

def move(_):
    (window,), flips, loop = pyglet.app.windows, [], pyglet.app.event_loop
    window.flip = lambda: flips.append(1)
    pyglet.app.platform_event_loop.set_timer = lambda *_: None
    clock, loop.clock = loop.clock, pyglet.clock.Clock()
    loop._blocking_timer()
    loop.clock = clock
    del window.flip
    is_null = os.path.samestat(os.fstat(0), os.stat(os.devnull))
    pathlib.Path("seen").write_text(json.dumps([len(flips), is_null]))

moderngl.create_context = create_context
"""


@needs_desktop
def test_an_engines_window_frees_standard_input_flips_nothing_undrawn_and_unwinds(tmp_path):
    with small_window(tmp_path, "gtp", "--window", "--board", "5", prelude=_ELSEWHERE) as game:
        seen = tmp_path / "seen"
        flips, input_is_null = json.loads(wait_until(lambda: seen.exists() and seen.read_text(), "the move"))
        assert flips == 0
        assert input_is_null
        print("protocol_version", file=game.process.stdin, flush=True)
        assert game.process.stdout.readline() == "= 2\n"
        game.process.terminate()
        assert game.process.wait(30) == 128 + signal.SIGTERM
