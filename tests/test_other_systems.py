"""What Windows, macOS and other drivers do differently, each with a stand-in that runs anywhere."""

import contextlib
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
from goishi.viewer import file_choice, system_window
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
        assert (ended, signal.getsignal(signal.SIGINT)) == ([True], signal.default_int_handler)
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
