"""A user's own scenes: stones placed exactly, their traces, and the examples that are built on them."""

import csv
import math
import runpy
from pathlib import Path

import matplotlib
import numpy as np
import pytest

import goishi
from goishi import Color, Equipment, Goban, InputError, Sandbox, sized_stone
from goishi.core.pose import GRAVITY_MM_S2, orientation

EXAMPLES = Path(__file__).parents[2] / "examples"
STONE = sized_stone(33)
LYING_MM = 4.6
SMALL_HEAPS = Equipment(Goban(3, 3, spacing_mm=(198, 213.3)))


@pytest.fixture(params=["exact", "pybullet"])
def box(request):
    with Sandbox(SMALL_HEAPS, solver=request.param) as opened:
        yield opened


def rocking(box, x_mm=0):
    tilt_rad = math.radians(10)
    return box.place(STONE, (x_mm, 0, STONE.shape.standing_height_mm(tilt_rad)), orientation(tilt_rad, 0))


def test_a_stone_is_placed_exactly(box):
    stone = box.place(
        "black", np.array([1, 2, 30]), [0, 0, 3, 4], (5, 6, 7), angular_velocity_rad_s=(0, 0, 9)
    )
    assert box.stones == {stone: (stone, SMALL_HEAPS.black, ((1, 2, 30), (0, 0, 0.6, 0.8)))}
    assert box.motion(stone) == ((5, 6, 7), (0, 0, 9))
    box.advance(0.04)
    assert box.motion(stone).velocity_mm_s == pytest.approx((5, 6, 7 - 0.04 * GRAVITY_MM_S2))
    assert box.settle()
    assert box.motion(stone) == ((0, 0, 0), (0, 0, 0))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((STONE, (50, 0, 0)), r"4\.60 mm inside the board; its centre must be at z = 4\.6 mm"),
        ((STONE, (50, 0, 10), (1, 0, 0, 1)), r"0\.95 mm inside the board"),
        ((STONE, (220, 0, -20)), "inside the board"),
        ((STONE, (0, 600, -44)), r"3\.60 mm inside the floor"),
        ((STONE, (21, 0, LYING_MM)), r"0\.90 mm inside stone 0"),
        ((sized_stone(40), (0, 0, 14.5)), r"0\.35 mm inside stone 0"),
        ((STONE, (317, -90, -39)), "inside the black bowl"),
        ((STONE, (317, 90, -37)), r"1\.60 mm inside the black lid"),
        ((STONE, (50, 0)), r"`position_mm` must be 3 finite numbers"),
        ((STONE, (50, 0, math.nan)), r"`position_mm` must be 3 finite numbers"),
        ((STONE, (50, 0, 9), (0, 0, 0, 0)), "`quaternion` must not be all zeros"),
        ((STONE, (50, 0, 9), (0, 0, 0, 1), (1e9, 0, 0)), "the speed must be"),
        ((33, (50, 0, 9)), "`kind` must be a stone"),
    ],
)
def test_a_stone_that_cannot_be_there_is_refused(box, arguments, message):
    box.place(STONE, (0, 0, LYING_MM))
    with pytest.raises(InputError, match=message):
        box.place(*arguments)
    assert [*box.stones] == [0]


def test_stones_may_touch_each_other_and_the_furniture(box):
    for at in [
        (0, 0, LYING_MM),
        (21.9, 0, LYING_MM),
        (0, 0, 3 * LYING_MM),
        (0, 600, -40.4),
        (317, 90, -35.4),
    ]:
        box.place(STONE, at)
    flat = sized_stone(33, shape="chinese")
    box.place(flat, (0, 0, 4 * LYING_MM + flat.shape.rest_height_mm))
    before = box.stones
    box.advance(0.02)
    assert all(math.dist(box.stones[i].pose.position_mm, before[i].pose.position_mm) < 0.05 for i in before)


@pytest.mark.parametrize("rate_hz", [10_000, 100_000])
def test_a_fine_trace_does_not_weaken_a_blow(box, rate_hz):
    striker = box.place(STONE, (-22.013, 0, LYING_MM), velocity_mm_s=(200, 0, 0))
    struck = box.place(STONE, (0, 0, LYING_MM))
    box.trace(0.001, rate_hz)
    parting_mm_s = box.motion(struck).velocity_mm_s[0] - box.motion(striker).velocity_mm_s[0]
    assert parting_mm_s == pytest.approx(200 * STONE.material.stone_restitution, rel=0.02)


def test_a_settled_pile_can_be_placed_again():
    with Sandbox() as box:
        for stone in goishi.pour(count=25, into="box", box_mm=(50, 50)).stones:
            box.place(stone.kind, *stone.pose)
        assert len(box.stones) == 25


def test_a_leg_is_in_the_way_and_the_space_beside_it_is_not():
    with Sandbox(Equipment(SMALL_HEAPS.goban.on_legs()), solver="pybullet") as box:
        box.place(STONE, (0, 0, -200))
        with pytest.raises(InputError, match="inside leg 4"):
            box.place(STONE, (150, 165, -200))


@pytest.mark.parametrize("rate_hz", [29.97, 240, 20_000])
def test_a_trace_follows_a_fall_at_any_rate(box, rate_hz):
    stone = box.place(STONE, (0, 0, 200), velocity_mm_s=(100, 0, 0))
    trace = box.trace(0.1, rate_hz)[stone]
    time_s = np.arange(math.ceil(0.1 * rate_hz) + 1) / rate_hz
    assert trace.time_s == pytest.approx(time_s)
    assert trace.velocity_mm_s[:, 2] == pytest.approx(-GRAVITY_MM_S2 * time_s)
    assert trace.position_mm[:, 0] == pytest.approx(100 * time_s)
    assert trace.position_mm[:, 2] == pytest.approx(200 - GRAVITY_MM_S2 * time_s**2 / 2, abs=0.04)
    assert tuple(trace.position_mm[-1]) == box.stones[stone].pose.position_mm


def test_a_bounce_between_frames_is_sampled_and_not_smoothed(box):
    stone = box.place(STONE, (0, 0, LYING_MM + 1))
    traces = box.trace(0.02, 10_000)
    upwards = traces[stone].velocity_mm_s[:, 2]
    turn, landing_mm_s = np.diff(upwards).argmax(), math.sqrt(2 * GRAVITY_MM_S2)
    rebound_mm_s = STONE.material.restitution * landing_mm_s
    assert upwards[turn : turn + 2] == pytest.approx([-landing_mm_s, rebound_mm_s], rel=0.03)
    assert traces.impacts[0].time_s == pytest.approx(landing_mm_s / GRAVITY_MM_S2, abs=2e-4)


def test_a_trace_runs_until_rest_and_agrees_with_a_drop(box):
    stone, lying = rocking(box), box.place(STONE, (60, 0, LYING_MM))
    traces, trial = box.trace(rate_hz=100), goishi.drop(solver="exact")
    assert not box.busy
    assert traces[stone].time_s[-1] == pytest.approx(trial.simulated_s, abs=0.3)
    assert traces[stone].tilt_deg[:50] == pytest.approx(trial.trace.tilt_deg[:500:10], abs=0.3)
    assert np.abs(traces[lying].position_mm - (60, 0, LYING_MM)).max() < 0.01
    assert len(box.trace()[stone].rows) == 1
    assert len(box.trace(2, 10)[stone].rows) == 21


def test_a_stone_is_traced_in_the_hand_and_from_when_it_is_drawn(box):
    first, second = box.drop(0, 0), box.drop(80, 0)
    traces = box.trace(rate_hz=240, stones=[first, second])
    assert traces[first].time_s[0] == 0 < traces[second].time_s[0]
    assert np.diff(traces[second].time_s) == pytest.approx(1 / 240)
    assert traces[second].position_mm[-1] == pytest.approx((80, 0, LYING_MM), abs=8)
    assert SMALL_HEAPS.bowls[Color.WHITE].holds(traces[second].position_mm[0])


def test_traces_make_one_table_and_one_file(box, tmp_path):
    left, _, right = rocking(box), rocking(box, 40), rocking(box, 80)
    traces = box.trace(0.01, stones=(left, right))
    for _ in range(2):
        traces.write_csv(str(tmp_path / "scene.csv"))
    rows = list(csv.DictReader((tmp_path / "scene.csv").read_text().splitlines()))
    assert [row["stone"] for row in rows] == ["0"] * 11 + ["2"] * 11
    assert [float(row["x_mm"]) for row in rows] == pytest.approx(traces.columns["x_mm"])
    assert float(rows[11]["x_mm"]) == 80
    assert float(rows[11]["tilt_deg"]) == pytest.approx(10)


def test_a_trace_that_cannot_be_lets_no_time_pass(box):
    stone = box.place(STONE, (0, 0, 50))
    for arguments in [(-1,), (1, 0), (1, 1000, 7), (3000, 100_000)]:
        with pytest.raises(InputError):
            box.trace(*arguments)
    with pytest.raises(InputError, match="no stone 7"):
        box.motion(7)
    assert box.stones[stone].pose.position_mm == (0, 0, 50)


@pytest.fixture
def example(tmp_path, monkeypatch):
    """Runs an example, which must draw its plot, and gives its variables."""
    matplotlib.use("agg")
    import matplotlib.pyplot as plt

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", plt.close)

    def run(name):
        variables = runpy.run_path(EXAMPLES / f"{name}.py")
        assert Path(f"{name}.png").read_bytes().startswith(b"\x89PNG")
        return variables

    return run


def is_stable(shape, count):
    """Whether a stack of stones that roll on each other has its least energy when upright.

    With R a cap's radius and d its centre's offset, stone i tilted by θᵢ rises by d·θᵢ²/2. It lifts each
    stone above it by d·θᵢ², and lowers each by R·φ², where the line of centres leans by φ = (θᵢ + θᵢ₊₁)/2.
    """
    above = np.arange(count)[::-1]
    hessian = np.diag(shape.cap_offset_mm * (1 + 2 * above))
    for level in range(count - 1):
        hessian[level : level + 2, level : level + 2] -= above[level] * shape.cap_radius_mm / 2
    return np.linalg.eigvalsh(hessian).min() > 0


def test_the_stack_example_agrees_with_statics(example):
    found = example("stack")
    shapes = [sized_stone(size).shape for size in found["sizes"]]
    stable = [max(count for count in range(1, 10) if is_stable(shape, count)) for shape in shapes]
    assert found["tallest"][0.1] == stable
    assert all(1 <= count <= most for count, most in zip(found["tallest"][1], stable, strict=True))
    # A taller one stands while its centre of mass is within the lever arm of the board's rolling resistance.
    held = math.floor(1 + 2 * STONE.material.rolling_mm / 0.01)
    assert found["tallest"][0.01] == [held] * len(shapes)


def test_the_row_example_agrees_with_momentum(example):
    traces = example("row")["traces"]
    along = np.array([trace.velocity_mm_s[:, 0] for trace in traces.values()])
    # A blow between equal masses hands on (1 + e)/2 of the speed.
    peaks = along.max(axis=1)
    assert peaks[1:] / peaks[:-1] == pytest.approx((1 + STONE.material.stone_restitution) / 2, rel=0.015)
    # Only the board takes momentum from the row: μ·g a second for each stone that slides.
    sliding_s = (along[:, 1:] > 1).sum(axis=0).cumsum() * traces[0].time_s[1]
    expected = 500 - STONE.material.friction * GRAVITY_MM_S2 * sliding_s
    assert along[:, 1:].sum(axis=0) == pytest.approx(expected, abs=1)
