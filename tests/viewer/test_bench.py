"""The wobble bench: its state with no window, and then the real window."""

import json
import math
import shlex
import subprocess
import sys
from concurrent.futures import Future

import numpy as np
import pytest

import goishi
from goishi.cli.main import main
from goishi.errors import InputError
from goishi.video.lineup import POISED_S
from goishi.viewer.application import Application
from goishi.viewer.bench import bench as bench_module
from goishi.viewer.bench.mode import GREETING_DROPS, WobbleMode
from goishi.viewer.bench.tab import GREETING
from goishi.viewer.bench.throw import Throw, bevels_mm
from goishi.viewer.settings import Settings
from goishi.viewer.shell import Shell
from tests.support.desktop import wait_until
from tests.support.window import needs_desktop, window

SIZE = (800, 500)


class Workers:
    """Runs nothing until it is told to."""

    def __init__(self):
        self.waiting = []

    def submit(self, task, *arguments):
        self.waiting.append((future := Future(), task, arguments))
        return future

    def finish(self):
        future, task, arguments = self.waiting.pop(0)
        future.set_result(task(*arguments))


@pytest.fixture
def shell(monkeypatch):
    monkeypatch.setattr(bench_module, "_STEADY_S", 0.0)
    return Shell(Workers(), Settings())


def simulated(mode, shell):
    mode.advance(0.0)
    while not mode.bench.lineup:
        shell.workers.finish()
        mode.advance(0.0)
    return mode.bench.lineup.trials[mode.bench.chosen]


def drag(mode, point_mm, pixels):
    camera = mode.view("close", SIZE)
    start = camera.project(point_mm, SIZE)
    mode.ray = camera.ray(start, SIZE)
    if grabbed := mode.grab():
        for share in (0.2, 1):
            mode.ray = camera.ray(start + np.multiply(pixels, share), SIZE)
            mode.drag()
        mode.let_go()
    return grabbed


def output_of(command, capsys):
    main([*shlex.split(command)[1:], "--json"])
    return json.loads(capsys.readouterr().out)


def as_json(trial):
    return json.loads(json.dumps(trial.describe()))


def test_the_greeting_is_heard_needs_no_worker_and_repeats_until_the_user_acts(shell):
    def greeting():
        return WobbleMode(shell, [Throw(GREETING)], greets=True)

    mode = greeting()
    heard = [second for second in range(300) if any(impact.rebounds for impact in mode.advance(0.1))]
    assert heard[0] < 10 and (np.diff(heard) > 20).sum() == GREETING_DROPS - 1
    assert mode.title == f"Drop {GREETING_DROPS}: at rest" and not shell.workers.waiting
    (mode := greeting()).click()
    for _ in range(200):
        mode.advance(0.1)
    assert mode.title == "Drop 2: at rest"


def test_a_change_shows_at_once_on_the_same_table_and_only_the_last_is_simulated(shell):
    mode = WobbleMode(shell, [Throw({})])
    bench, equipment = mode.bench, mode.bench.row.equipment
    for spin in (20, 30, 40):
        bench.change(spin_rad_s=spin, shape="chinese")
        mode.advance(1.0)
        assert mode.snapshot().stones[0].kind.shape.has_flat_base and len(shell.workers.waiting) == 1
    assert not bench.lineup
    trial = simulated(mode, shell)
    assert (trial.spin_rad_s, trial.tilt_deg, bench.lineup.equipment) == (40, 170, equipment)


def test_no_slider_or_list_leads_to_a_stone_that_cannot_exist():
    random, throw = np.random.default_rng(0), Throw({})
    ends = {"size": (20, 50), "width_mm": (16, 40), "height_mm": (1, 40), "color": ("black", "white")}
    ends["shape"] = "smooth", "chinese", "biconvex"
    for _ in range(150):
        name = random.choice([*ends, "bevel_mm"]).item()
        value = random.choice(ends.get(name) or bevels_mm(throw.drop.kind.shape)).item()
        throw = throw.changed(**{name: value})
        assert name == "height_mm" or throw.drop.describe()[name] == value


def test_pinned_stones_keep_their_throws_unless_all_go_alike_and_a_full_board_refuses(shell):
    bench = WobbleMode(shell, [Throw({})]).bench
    bench.pin()
    bench.change(size=40, tilt_deg=15, slope_deg=2)
    assert [(d.size, d.release.tilt_deg, d.slope_deg) for d in bench.row.drops] == [(33, 10, 2), (40, 15, 2)]
    bench.alike = True
    bench.change(shape="chinese")
    assert [drop.release.tilt_deg for drop in bench.row.drops] == [15, 165]
    bench.remove(0)
    assert bench.throw.drop.size == 40
    with pytest.raises(InputError, match="do not fit"):
        for _ in range(30):
            bench.pin()
    assert len(bench.stones) == len(bench.throws) == bench.chosen + 1


@pytest.mark.parametrize("inputs", [{}, {"shape": "chinese", "tilt_deg": 170}])
def test_the_side_that_is_dragged_down_goes_down_and_the_command_repeats_it(shell, capsys, inputs):
    mode = WobbleMode(shell, [Throw(inputs)])
    assert not drag(mode, (0, 25, 0), (0, -50))
    assert drag(mode, (0, -8, 5), (3, -60))
    trial = simulated(mode, shell)
    assert trial.trace.tilt_deg[0] > 15 and trial.trace.lowest_mm[0, 1] < -1 and mode.bench.time_s == POISED_S
    assert output_of(mode.bench.throw.command("drop"), capsys) == as_json(trial)
    assert drag(mode, (0, 0, 6), (120, 5))
    trial = simulated(mode, shell)
    assert trial.spin_rad_s > 10  # the near side moves to the right
    assert output_of(mode.bench.throw.command("drop"), capsys) == as_json(trial)


@pytest.mark.parametrize(
    "options",
    [
        "--shape chinese --size 25,40 --color black --material Glass --surface cloth --bevel 1",
        "--width 20 --height 7.125 --lossless --duration 0.2 --solver pybullet --angular-velocity 1,-2,3",
        "--neighbours 2 --clearance 1 --duration 0.05 --direction -30 --rolling-mm 0.03",
    ],
)
def test_the_wobble_command_opens_the_bench_with_the_drops_that_it_would_film(monkeypatch, options):
    filmed, shown = [], []
    monkeypatch.setattr(goishi, "render", lambda drops, *_, **__: filmed.extend(drops))
    monkeypatch.setattr(Application, "run", lambda app, *_: shown.append(app.shell.mode.bench) or [])
    main(["wobble", *options.split(), "-o", "never-written.png"])
    main(["wobble", *options.split()])
    main(shlex.split(shown[0].throw.command("wobble"))[1:])
    assert shown[0].row.drops == filmed and shown[1].row.drops == filmed[-1:]


@pytest.mark.parametrize(
    ("options", "tab"),
    [("", "Wobble"), ("--volume 0 --speed 2", "Wobble"), ("--pace 1", "Game"), ("demo", "Game")],
)
def test_a_start_with_no_command_is_the_bench_unless_it_asks_for_a_game(monkeypatch, options, tab):
    shown = []
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.setattr(Application, "run", lambda app, *_: shown.append(app.shell.tab.name) or [])
    main(options.split())
    assert shown == [tab]


def test_a_shell_runs_the_command_as_it_is_whatever_a_file_is_called(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    is_windows = sys.platform == "win32"
    name = "it's a & 碁.toml" if is_windows else "it's $HOME; 碁 *.toml"
    (tmp_path / name).write_text("version = 1\nfriction = 0.5\n")
    values = {"surface": name, "tilt_deg": 10 / 3, "spin_rad_s": -1e-5, "velocity_mm_s": (0.0, 0.0, 0.0)}
    command = Throw(values).command("drop")
    line = f'"{sys.executable}" -m {command} --json'
    printed = subprocess.run(line, shell=True, cwd=tmp_path.parent, capture_output=True, check=True).stdout
    assert json.loads(printed) == as_json(goishi.drop(**values))


def test_the_contact_of_a_rocking_stone_lies_under_the_centre_of_its_cap():
    trace = goishi.drop(tilt_deg=15, direction_deg=40, duration_s=0.3).trace
    shape = trace.kind.shape
    expected = trace.position_mm + shape.cap_offset_mm * trace.axis - (0, 0, shape.cap_radius_mm)
    assert trace.lowest_mm == pytest.approx(expected, abs=1e-5)
    assert math.hypot(*np.ptp(trace.lowest_mm[:, :2], axis=0)) > 5


@needs_desktop
def test_a_bare_start_is_the_bench_whose_stone_is_changed_tipped_pinned_and_saved(tmp_path):
    with window(tmp_path, size=(800, 720)) as bench:
        bench.says("Drop 1")
        bench.press("Size", share=0.99)
        bench.press("Colour", "black")
        wait_until(lambda: all(each["kind"] != "selectable" for each in bench.map["widgets"]), "a choice")
        x, y = bench.pixel_at((0, 4, 8))
        bench.drag((x, y), (x, y + 40))
        bench.do("key", "t", "key", "g", "key", "a")
        bench.press("Copy command")
        bench.writes("goishi drop --size 50 --color black --tilt ")
        bench.writes(" --direction ")
        bench.press("Pin to compare")
        bench.writes("Wobbles at")
        bench.press("Save mesh...", "Save")
        wait_until((tmp_path / "black-size50.obj").exists, "the mesh")
