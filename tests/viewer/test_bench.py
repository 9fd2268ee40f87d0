"""The wobble bench: its state with no window, and then the real window."""

import csv
import json
import math
import shlex
import subprocess
import sys
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import goishi
from goishi.cli.main import main
from goishi.equipment.surfaces import SURFACES
from goishi.errors import InputError
from goishi.graphics.camera import Camera
from goishi.video.lineup import POISED_S, Lineup
from goishi.video.spec import Output
from goishi.viewer.application import Application
from goishi.viewer.bench import bench as bench_module
from goishi.viewer.bench import results, saving
from goishi.viewer.bench.mode import GREETING_DROPS, WobbleMode
from goishi.viewer.bench.readings import Readings, thinned
from goishi.viewer.bench.tab import GREETING
from goishi.viewer.bench.throw import Throw, bevels_mm
from goishi.viewer.settings import Settings
from goishi.viewer.shell import Shell
from goishi.viewer.shown_view import ShownView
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


def test_why_a_drop_could_not_be_simulated_is_shown_until_the_next_change(shell):
    mode = WobbleMode(shell, [Throw({"spin_rad_s": 40})])
    mode.advance(0.0)
    future, _, _ = shell.workers.waiting.pop()
    future.set_exception(InputError("the solver is missing"))
    mode.advance(0.0)
    shell.say("")
    assert mode.waiting_for == "The solver is missing"
    mode.bench.change(spin_rad_s=0)
    assert mode.waiting_for == ""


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


def test_the_frequency_is_that_of_the_moment_shown(shell):
    mode = WobbleMode(shell, [Throw({"tilt_deg": 75, "gap_mm": 1})])
    trial = simulated(mode, shell)
    bench = mode.bench
    assert results.frequency(bench, 0) == ("Wobbles at", "no swing")
    # The axis passes the upright twice in a swing.
    lean = trial.trace.axis[:, 1]
    crossings_s = trial.trace.time_s[1:][lean[1:] * lean[:-1] < 0]
    start_s, end_s = crossings_s[-35], crossings_s[-25]
    bench.seek(POISED_S + (start_s + end_s) / 2)
    title, words = results.frequency(bench, 0)
    assert title == "Wobbles at"
    assert float(words.removesuffix(" Hz")) == pytest.approx(5 / (end_s - start_s), rel=0.01)
    assert 5 / (end_s - start_s) > 1.5 * trial.wobble_hz
    bench.seek(60)
    assert results.frequency(bench, 0)[0] == "Last swing"


def test_a_stone_that_turns_end_over_end_is_given_no_frequency():
    rolling = {"velocity_mm_s": (0, 180, 0), "angular_velocity_rad_s": (-16, 0, 0)}
    readings = Readings(Lineup([goishi.drop(tilt_deg=85, gap_mm=0, duration_s=0.8, **rolling)]))
    assert np.count_nonzero(np.diff(readings.lineup.traces[0].axis_z > 0)) > 3
    assert np.isnan(readings.curves("Frequency").values[0]).all()


def test_a_stone_that_runs_down_a_slope_is_said_to_and_is_not_left_frozen(shell):
    mode = WobbleMode(shell, [Throw({"slope_deg": 30})])
    simulated(mode, shell)
    count = len(mode.snapshot().stones)
    camera = mode.view("close", SIZE)
    mode.advance(60)
    assert mode.title == "Drop 1: ran away"
    assert results.figure(mode.bench, 0, "settle_time_s") == "runs away"
    assert len(mode.snapshot().stones) == count - 1
    assert mode.view("close", SIZE) == camera


def test_compared_stones_stay_in_view_and_apart(shell):
    mode = WobbleMode(shell, [Throw(GREETING)])
    mode.bench.pin()
    mode.bench.change(spin_rad_s=79)
    simulated(mode, shell)
    assert mode.waiting_for == ""
    while not mode.bench.is_over:
        mode.advance(0.02)
        centres_mm = [stone.pose.position_mm for stone in mode.bench.stones]
        pixels = mode.view("close", SIZE).project(centres_mm, SIZE)
        assert pixels.min() > 0
        assert (pixels / SIZE).max() < 1
        assert math.dist(*centres_mm) > 0.95 * mode.bench.throw.drop.kind.shape.width_mm


def test_stones_that_cannot_be_stood_apart_are_said_to_pass_through_each_other(shell):
    throws = [Throw({"velocity_mm_s": (0, speed, 0), "duration_s": 0.5}) for speed in (1500, -1500)]
    mode = WobbleMode(shell, throws)
    simulated(mode, shell)
    assert "pass through each other" in mode.waiting_for


def test_slate_is_black_unless_the_user_chose_white():
    slate = Throw({}).changed(material="slate")
    assert slate.drop.kind.color == "black"
    assert slate.changed(material="glass").drop.kind.color == "black"
    assert slate.changed(material="clamshell").drop.kind.color == "white"
    assert slate.changed(color="white").changed(material="slate").drop.kind.color == "white"
    assert Throw({"color": "white"}).changed(material="slate").drop.kind.color == "white"


def test_contact_values_and_tosses_are_repeated_by_the_command_and_give_way(shell, capsys):
    mode = WobbleMode(shell, [Throw({"duration_s": 0.3})])
    bench = mode.bench
    bench.change(tangential_restitution=0.3, stone_friction=0.5)
    bench.toss()
    first = bench.throw.drop.release
    bench.toss()
    bench.change(shape="chinese")
    assert bench.throw.drop.release.tilt_deg != first.tilt_deg
    printed = output_of(bench.throw.command("drop"), capsys)
    assert printed["tangential_restitution"] == 0.3
    assert printed["tilt_deg"] == bench.throw.drop.release.tilt_deg
    assert printed["drift_mm"] == simulated(mode, shell).drift_mm
    bench.change(spin_rad_s=5)
    assert bench.throw.drop.release.tilt_deg == 170
    bench.change(surface="glass")
    assert bench.throw.drop.kind.material.tangential_restitution == SURFACES["glass"].tangential_restitution


def test_a_thinned_curve_keeps_every_peak():
    time_s = np.arange(60_000) / 1000
    values = np.zeros_like(time_s)
    values[[17, 30_001, 59_998]] = 5, -3, 2
    kept_s, kept = thinned(time_s, values, 700)
    assert len(kept) < 1600
    assert kept_s[kept != 0].tolist() == [0.017, 30.001, 59.998]


def test_the_graph_is_saved_as_numbers_whose_labels_stay_text_and_as_a_picture(tmp_path):
    trials = [goishi.drop(size=size, duration_s=0.3) for size in (25, 40)]
    readings = Readings(Lineup(trials, ["=1+1", "$b$, c"]))
    saving.write_table(readings, tmp_path / "graph.csv")
    rows = list(csv.DictReader((tmp_path / "graph.csv").read_text().splitlines()))
    assert {row["label"] for row in rows} == {"'=1+1", "$b$, c"}
    tilts_deg = [float(row["tilt_deg"]) for row in rows if row["stone"] == "2"]
    assert tilts_deg == pytest.approx(trials[1].trace.tilt_deg)
    saving.write_graph(readings.curves("Spin"), (0.1, 0.2), tmp_path / "graph.svg")
    assert "$b$, c" in (tmp_path / "graph.svg").read_text()
    with pytest.raises(InputError, match="must end in"):
        saving.write_graph(readings.curves("Spin"), (0.1, 0.2), tmp_path / "graph.txt")


def test_a_film_has_the_windows_camera_guides_names_and_graph():
    readings = Readings(Lineup([goishi.drop(size=size, duration_s=0.3) for size in (25, 40)]))
    camera = Camera((5.0, 0.0, 3.0), 200.0, 40.0, -60.0)
    view = ShownView(None, camera, (800, 300))
    film = saving.BenchFilm(readings.lineup, view, ["axis"], readings.curves("Height"), False)
    moment = next(film.moments(Output(Path("film.mp4"), (640, 360))))
    assert moment.inset.curves.title == "Height"
    # The film is narrower than the window, and so has the same width of the table.
    corner_mm = camera.ray((800, 150), view.size).place_at(0.0)
    assert moment.camera.project((*corner_mm, 0), (640, 360)) == pytest.approx((640, 180))
    image = Image.new("RGB", (640, 360), "white")
    moment.draw_over(image)
    for stone in readings.lineup.poised:
        x, y = moment.camera.project(stone.pose.position_mm, image.size).astype(int)
        red, _, blue = np.asarray(image, int)[359 - y, x - 1 : x + 2].min(axis=0)
        assert blue > red + 50, "no axis"
        assert np.asarray(image)[359 - y : 359 - y + 90, x].max(axis=1).min() < 100, "no name"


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
        slider = bench.box("Slope")
        bench.press("Pin to compare")
        bench.box("#stone 1")
        assert bench.box("Slope") == slider
        bench.says("at rest")
        bench.do("mousemove", 200, 600, "click", 1)  # in the graph
        bench.says("paused")
        bench.writes("Click to go to")
        bench.press("Save mesh...", "Save")
        wait_until((tmp_path / "black-size50.obj").exists, "the mesh")
