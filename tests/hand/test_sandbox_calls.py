"""Time passes by any amount in a sandbox, and every call either takes effect or is refused."""

import math

import numpy as np
import pytest

from goishi import Equipment, Goban, InputError, Sandbox

GRAVITY_MM_S2 = 9806.65
SMALL = Equipment(Goban(3, 3))
both_solvers = pytest.mark.parametrize("solver", ["exact", "pybullet"])


@both_solvers
def test_any_length_of_time_passes(solver):
    with Sandbox(SMALL, solver=solver) as box:
        stone = box.place("white", (0, 0, 100), velocity_mm_s=(1000, 0, 0))
        for time_s in (0.003, 0.006, 0.009, 0.012):
            box.advance(0.003)
            x, _, z = box.stones[stone].pose.position_mm
            assert x == pytest.approx(1000 * time_s)
            assert z == pytest.approx(100 - GRAVITY_MM_S2 * time_s**2 / 2, abs=0.02)
            assert box.motion(stone).velocity_mm_s[2] == pytest.approx(-GRAVITY_MM_S2 * time_s)


@both_solvers
def test_an_action_between_two_frames_happens_at_its_own_time(solver):
    with Sandbox(SMALL, solver=solver) as box:
        first = box.place("white", (0, 0, 100), velocity_mm_s=(1000, 0, 0))
        box.advance(0.003)
        second = box.place("white", (0, 50, 100), velocity_mm_s=(1000, 0, 0))
        box.advance(0.0075)
        assert box.stones[first].pose.position_mm[0] == pytest.approx(10.5)
        assert box.stones[second].pose.position_mm[0] == pytest.approx(7.5)
        box.undo()
        assert box.stones[first].pose.position_mm[0] == pytest.approx(3)


@both_solvers
def test_an_impact_within_a_frame_is_reported_once_and_on_time(solver):
    with Sandbox(SMALL, solver=solver) as box:
        box.place("white", (-22.9, 0, 4.6), velocity_mm_s=(500, 0, 0))  # 1 mm from the other
        struck = box.place("white", (0, 0, 4.6))
        assert box.advance(0.001) == []
        impact, *_ = box.advance(0.002)  # pybullet reports it for each of the two stones
        assert impact.time_s == pytest.approx(0.001, abs=0.0003)
        assert box.motion(struck).velocity_mm_s[0] > 300
        assert [each for each in box.advance(0.003) if each.struck == "stone"] == []


@both_solvers
def test_how_the_time_is_divided_does_not_change_where_stones_end(solver):
    ends = []
    for pieces_s in ([0.703], np.full(37, 0.019), [0.0005, 0.6995, 0.003]):
        with Sandbox(SMALL, solver=solver) as box:
            box.place("black", (3, 0, 4.9))
            box.drop(0, 0, height_mm=1)
            for action in (box.bump, box.settle):
                for piece_s in pieces_s:
                    box.advance(piece_s)
                    assert box.all_stones
                action()
            ends.append([stone.pose.position_mm for stone in box.stones.values()])
    assert np.abs(np.diff(ends, axis=0)).max() == 0


def test_a_carried_stone_and_a_lifted_bowl_move_evenly_between_frames():
    with Sandbox(SMALL) as box:
        stone = box.drop(0, 0)
        box.advance(0.2)
        carried_mm = [(box.advance(0.001), box.stones[stone].pose.position_mm)[1] for _ in range(10)]
        box.pour(0, 0, "black")
        box.advance(1.0)
        bowl_mm = [(box.advance(0.001), box.lifted_bowls["black"].position_mm)[1] for _ in range(10)]
    for positions_mm in (carried_mm, bowl_mm):
        steps_mm = np.linalg.norm(np.diff(positions_mm, axis=0), axis=1)
        assert steps_mm == pytest.approx(steps_mm.mean(), rel=0.35)  # the grip pulls harder as a frame begins
        assert steps_mm.mean() > 0.02


GOOD_CALLS = {
    "advance": {"duration_s": 0.1, "budget_s": 1},
    "settle": {"patience_s": 1},
    "trace": {"duration_s": 0.1, "rate_hz": 100, "stones": 0},
    "place": {
        "kind": "white",
        "position_mm": (0, 0, 60),
        "quaternion": (0, 0, 0, 1),
        "velocity_mm_s": (0, 0, 0),
        "angular_velocity_rad_s": (0, 0, 0),
    },
    "motion": {"stone_id": 0},
    "drop": {"x_mm": 0, "y_mm": 0, "color": "white", "height_mm": 5},
    "pour": {"x_mm": 0, "y_mm": 0, "color": "white", "count": 1},
    "stocking_task": {"color": "white"},
    "flick": {"stone_id": 0, "x_mm_s": 0, "y_mm_s": 10},
    "spin": {"stone_id": 0, "spin_rad_s": 10},
    "drag": {"stone_id": 0, "x_mm": 0, "y_mm": 0},
    "lift": {"stone_id": 0},
    "set_down": {"stone_id": 0},
    "set_on": {"stone_id": 0, "lower_id": 1},
    "let_go": {"stone_id": 0},
    "remove": {"stone_id": 0},
    "bump": {"direction_deg": 0},
    "place_row": {"x_mm": 0, "y_mm": 25, "color": "white", "count": 1},
    "lift_bowl": {"color": "white"},
}
BAD_VALUES = [math.nan, math.inf, -math.inf, "1", 1j, [[1]], True, 10**400, object(), np.ones(2)]


def test_every_argument_refuses_what_it_cannot_use_and_nothing_is_harmed():
    with Sandbox(SMALL) as box, Sandbox(SMALL) as untouched:
        for each in (box, untouched):
            each.place("white", (-12, 0, 20))
            each.place("white", (12, 0, 20))
            each.advance(0.003)
        for name, good in GOOD_CALLS.items():
            for keyword in good:
                for bad in BAD_VALUES:
                    if not (keyword == "budget_s" and bad is math.inf):
                        with pytest.raises(InputError):
                            getattr(box, name)(**good | {keyword: bad})
        for call in (box.advance, box.settle, box.trace, box.stock, lambda bad: box.advance(1, bad)):
            with pytest.raises(InputError):
                call(-1)
        assert box.last_action == "place"
        assert box.settle()
        assert untouched.settle()
        assert box.stones == untouched.stones
        for name, good in GOOD_CALLS.items():
            getattr(box, name)(**good)
            box.clear()
            box.place("white", (-12, 0, 20))
            box.place("white", (12, 0, 20))


@pytest.mark.parametrize("keywords", [{"equipment": 19}, {"seed": -1}, {"seed": 0.5}, {"solver": 3}])
def test_a_sandbox_is_not_made_of_wrong_values(keywords):
    with pytest.raises(InputError, match=next(iter(keywords))):
        Sandbox(**keywords)


def test_a_wrong_kind_is_refused_when_it_is_needed():
    with Sandbox(SMALL) as box:
        box.kinds["white"] = 33
        with pytest.raises(InputError, match="must be a stone"):
            box.drop(0, 0)


@both_solvers
def test_a_closed_sandbox_can_be_read_but_not_moved(solver):
    with Sandbox(SMALL, solver=solver) as box:
        stone = box.place("white", (0, 0, 20))
    box.close()
    assert box.stones[stone].pose.position_mm == (0, 0, 20)
    assert box.motion(stone).velocity_mm_s == (0, 0, 0)
    for call in (box.settle, box.trace, box.bump, box.undo, lambda: box.drop(0, 0)):
        with pytest.raises(InputError, match="closed"):
            call()


def test_on_pybullet_a_pour_is_a_stream_that_empties_the_bowl():
    with Sandbox(Equipment(Goban(5, 5)), solver="pybullet") as box:
        box.pour(10, -5, "black")
        box.advance(0.3)
        places_mm = np.array([stone.pose.position_mm[:2] for stone in box.stones.values()])
        assert len(places_mm) == 13
        assert places_mm.mean(axis=0) == pytest.approx((10, -5), abs=12)
        assert len(box.all_stones) == 25
        bowl = box.equipment.bowls["black"]
        with pytest.raises(InputError, match="inside the black bowl"):
            box.place("black", (*bowl.base_mm[:2], bowl.bed_z_mm + 30))
