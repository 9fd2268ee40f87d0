import numpy as np
import pytest

from goishi import Color, Equipment, Goban, InputError, Sandbox, sized_stone
from tests.support.mechanics import deepest_overlap_mm


@pytest.fixture
def sandbox():
    """A board of full size with few points, and so with small heaps."""
    with Sandbox(Equipment(Goban(3, 3, spacing_mm=(198, 213.3)))) as opened:
        yield opened


def place(sandbox, x, y):
    stone = sandbox.drop(x, y, height_mm=0.5)
    assert sandbox.settle()
    return stone


def centre(sandbox, stone):
    return sandbox.stones[stone].pose.position_mm


def test_a_stone_of_another_size_drops_where_it_is_sent(sandbox):
    sandbox.kinds[Color.WHITE] = sized_stone(22)
    assert centre(sandbox, place(sandbox, 40, -30)) == pytest.approx((40, -30, 3.15), abs=2)
    assert centre(sandbox, 0)[2] == pytest.approx(3.15, abs=0.01)


def test_a_flicked_stone_falls_off_the_edge(sandbox):
    stone = place(sandbox, 0, 180)
    sandbox.flick(stone, 0, 900)
    assert sandbox.settle()
    fallen = sandbox.stones[stone]  # it tumbles straight ahead, and may end on its rim
    assert centre(sandbox, stone)[2] - fallen.reach_mm(upwards=False) == pytest.approx(-45, abs=0.02)


def test_a_dragged_stone_pushes_another_ahead_of_it(sandbox):
    dragged, pushed = place(sandbox, 0, 0), place(sandbox, 30, 0)
    sandbox.drag(dragged, 25, centre(sandbox, pushed)[1])
    sandbox.advance(0.6)
    sandbox.let_go(dragged)
    assert sandbox.settle()
    assert centre(sandbox, dragged)[0] == pytest.approx(25, abs=1)
    assert centre(sandbox, pushed)[0] > 40
    assert deepest_overlap_mm(sandbox.stones.values()) < 0.1


def test_a_fast_spin_rises_on_to_the_rim(sandbox):
    stone = place(sandbox, 0, 0)
    sandbox.spin(stone)
    tilts = []
    for _ in range(100):
        sandbox.advance(0.04)
        tilts.append(sandbox.stones[stone].pose.tilt_deg)
    assert max(tilts) > 80


def test_a_bump_shakes_a_stone_that_was_at_rest(sandbox):
    stone = place(sandbox, 0, 0)
    before = centre(sandbox, stone)
    sandbox.bump()
    assert sandbox.advance(0.3), "it never left the board"
    assert sandbox.settle()
    assert 0.1 < np.linalg.norm(np.subtract(centre(sandbox, stone), before)) < 20


def test_a_poured_bowl_piles_up_and_comes_to_rest():
    sandbox = Sandbox(Equipment(Goban(13, 13)))
    sandbox.pour(0, 0, "black", count=24)
    with pytest.raises(InputError, match="already"):
        sandbox.pour(0, 0, "black")
    sandbox.advance(1)
    assert list(sandbox.lifted_bowls) == [Color.BLACK]
    assert sandbox.settle()
    centres = np.array([stone.pose.position_mm for stone in sandbox.stones.values()])
    assert (len(centres), sandbox.lifted_bowls) == (24, {})
    assert np.median(np.hypot(*centres[:, :2].T)) < 90
    assert centres[:, 2].max() < 30
    assert deepest_overlap_mm(sandbox.stones.values()) < 0.02
    assert len(sandbox.all_stones) == 169, "the others are back in the bowl"


def in_bowl(box, color):
    return [stone for stone in box.all_stones if stone.id not in box.stones and stone.kind.color == color]


def test_a_whole_bowl_runs_out_and_is_filled_again_for_the_next_stone():
    with Sandbox(Equipment(Goban(7, 7))) as box:
        box.pour(0, 0, "black")
        assert box.settle()
        assert (sorted(box.stones), in_bowl(box, "black")) == (list(range(25)), [])
        assert box.drop(0, 0, "black") == 25
        assert box.settle()
        assert (len(box.stones), len(in_bowl(box, "black")), len(in_bowl(box, "white"))) == (26, 24, 24)


@pytest.mark.parametrize("solver", ["exact", "pybullet"])
def test_a_stone_comes_from_the_top_and_a_pour_may_take_more_than_a_bowlful(solver):
    with Sandbox(Equipment(Goban(3, 3)), solver=solver) as box:
        heap = in_bowl(box, "white")
        stone = box.drop(0, 0)
        assert box.stones[stone].pose in [each.pose for each in heap]
        assert len(in_bowl(box, "white")) == len(heap) - 1 == 3
        box.pour(0, 0, count=5)
        assert box.settle()
        assert (len(box.stones), len(in_bowl(box, "white"))) == (6, 2)


def test_no_stone_passes_through_another_while_hands_and_bowls_cross():
    with Sandbox(Equipment(Goban(3, 3)), seed=1) as box:
        for color in ("black", "white") * 3:
            box.drop(0, 0, color, height_mm=2)
        box.pour(0, 0, "black")
        deepest_mm = 0.0
        for _ in range(40):
            box.advance(0.04)
            deepest_mm = max(deepest_mm, deepest_overlap_mm(box.stones.values()))
        assert len(box.stones) >= 6
        assert deepest_mm < 0.1


def test_the_bowl_does_not_come_down_on_a_stone_that_lies_in_its_place():
    with Sandbox(Equipment(Goban(3, 3))) as box:
        bowl = box.equipment.bowls[Color.BLACK]
        stone = place(box, bowl.base_mm[0], bowl.base_mm[1] - 100)
        box.pour(0, 0, "black")
        box.advance(1.5)
        box.drag(stone, bowl.base_mm[0] + 40, bowl.base_mm[1])
        box.advance(0.8)
        box.let_go(stone)
        box.advance(0.6)
        assert bowl.from_axis_mm(centre(box, stone)) < bowl.radius_mm - 15
        assert box.settle()
        assert bowl.radius_mm - 15 < bowl.from_axis_mm(centre(box, stone)) < bowl.radius_mm + 40
        assert centre(box, stone)[2] == pytest.approx(-45 + 4.6, abs=0.02)


def test_a_spent_budget_slows_the_motion_and_changes_nothing_else():
    with Sandbox() as hurried, Sandbox() as leisurely:
        for box in (hurried, leisurely):
            box.drop(0, 0)
        for _ in range(10):
            hurried.advance(1.0, budget_s=0)
        leisurely.advance(0.04)
        assert hurried.stones == leisurely.stones


def test_limits_and_unknown_stones(sandbox):
    with pytest.raises(InputError, match="at most 1,000"):
        sandbox.pour(0, 0, count=1001)
    with pytest.raises(InputError, match="no stone 7"):
        sandbox.spin(7)
    with pytest.raises(InputError, match="finite number"):
        sandbox.drop(np.nan, 0)
