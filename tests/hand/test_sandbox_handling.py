"""Lifting, stacking, removing and undoing in the sandbox."""

import pickle
import tracemalloc

import numpy as np
import pytest

import goishi
from goishi import Equipment, Goban, InputError, Sandbox, sized_stone
from tests.support.mechanics import deepest_overlap_mm

WIDE = Equipment(Goban(3, 3, spacing_mm=(198, 213.3)))  # a board of full size, with small heaps
both_solvers = pytest.mark.parametrize("solver", ["exact", "pybullet"])


def lay(box, x, y, kind=WIDE.white):
    return box.place(kind, (x, y, kind.shape.rest_height_mm))


def centre(box, stone):
    return box.stones[stone].pose.position_mm


def everything(box):
    return sorted(box.all_stones, key=lambda stone: stone.id)


@pytest.mark.parametrize(("shape", "count"), [("biconvex", 6), ("smooth", 3), ("chinese", 3)])
def test_dropped_stones_are_stacked_and_then_stand_by_themselves(shape, count):
    kinds = [sized_stone(33, color, shape) for color in ("black", "white")]
    with Sandbox(WIDE) as box:
        stones = [
            box.place(kinds[n % 2], (40 * n - 100, 7 * n, 12), (0.05, 0.02 * n, 0, 1)) for n in range(count)
        ]
        assert box.settle()
        for stone in stones[1:]:
            box.set_on(stone, stones[0])
        assert box.settle()
        under_mm = 0
        for stone in stones:
            own = box.stones[stone].kind.shape
            assert centre(box, stone)[2] == pytest.approx(under_mm + own.rest_height_mm, abs=0.03)
            under_mm += own.height_mm
        box.bump()
        box.advance(1)
        assert centre(box, stones[-1])[2] < under_mm - 8, "nothing holds the stack"


@both_solvers
def test_a_lifted_stone_passes_over_another_and_is_set_down_gently(solver):
    with Sandbox(WIDE, solver=solver) as box:
        carried, passed = lay(box, 0, 0), lay(box, 23, 0)
        box.lift(carried)
        box.drag(carried, 80, 0)
        box.set_down(carried)
        trace = box.trace(stones=carried)[carried]
        assert centre(box, carried) == pytest.approx((80, 0, 4.6), abs=0.25)
        assert centre(box, passed) == pytest.approx((23, 0, 4.6), abs=0.01)
        assert np.linalg.norm(np.diff(trace.position_mm, axis=0), axis=1).max() < 1.5, "it never jumps"
        box.set_on(carried, passed)
        assert box.settle()
        assert centre(box, carried) == pytest.approx((23, 0, 13.8), abs=0.1)


def test_a_stone_set_down_off_centre_slides_off_the_one_below():
    with Sandbox(WIDE) as box:
        upper, _ = lay(box, 0, 0), lay(box, 50, 0, WIDE.black)
        box.lift(upper)
        box.drag(upper, 56, 0)
        box.set_down(upper)
        for _ in range(60):
            box.advance(0.02)
            assert deepest_overlap_mm(box.stones.values()) < 0.02
        assert box.settle()
        assert centre(box, upper)[2] < 9


@both_solvers
def test_removing_a_stone_lets_the_one_on_it_fall_even_after_an_undo(solver):
    with Sandbox(WIDE, solver=solver) as box:
        lower, upper = lay(box, 0, 0), box.place(WIDE.white, (0, 0, 13.8))
        assert box.settle()
        for _ in range(2):
            box.remove(lower)
            assert box.settle()
            assert (list(box.stones), centre(box, upper)[2]) == ([upper], pytest.approx(4.6, abs=0.02))
            box.undo()


@both_solvers
def test_each_action_is_undone_exactly(solver):
    with Sandbox(Equipment(Goban(3, 3)), solver=solver) as box:
        actions = [
            lambda: box.drop(-15, 0),
            lambda: lay(box, 15, 15),
            lambda: (box.lift(0), box.drag(0, 0, 0), box.advance(0.3), box.set_on(0, 1)),
            lambda: (box.drag(1, 0, 0), box.advance(0.1), box.flick(1, 300, 0)),
            lambda: box.remove(0),
            box.bump,
            lambda: box.pour(0, 0, "black", 2),
            box.clear,
        ]
        before = []
        for action in actions:
            before.append(everything(box))
            action()
            assert box.settle()
            assert everything(box) != before[-1]
        assert (box.stones, box.last_action) == ({}, "clear")
        with pytest.raises(InputError, match="no stone"):
            box.remove(0)
        while before:
            box.undo()
            assert everything(box) == before.pop()
            assert not box.busy
        with pytest.raises(InputError, match="nothing to undo"):
            box.undo()


@both_solvers
@pytest.mark.parametrize("after_s", [0, 0.3, 1.6])
def test_an_undo_keeps_the_drops_and_pours_that_were_under_way(solver, after_s):
    with Sandbox(Equipment(Goban(3, 3)), solver=solver) as box:
        box.drop(-15, 15)
        box.drop(15, 15)
        box.pour(0, -10, "black", count=3)
        box.advance(after_s)
        box.drop(0, 0)
        box.advance(0.2)
        box.undo()
        assert box.settle()
        assert sorted(stone.kind.color for stone in box.stones.values()) == ["black"] * 3 + ["white"] * 2
        assert len(box.all_stones) == 9


def test_an_undo_keeps_the_motion_of_other_stones():
    with Sandbox(WIDE) as box:
        stone = lay(box, 0, 0)
        box.flick(stone, 500, 0)
        box.bump()
        box.advance(0.1)
        box.undo()
        assert box.motion(stone).velocity_mm_s == (500, 0, 0)


def test_the_history_stops_growing():
    with Sandbox(WIDE) as box:
        stone, used = lay(box, 0, 0), []
        tracemalloc.start()
        for _ in range(3):
            for _ in range(120):
                box.spin(stone)
            used.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
        assert used[2] - used[1] < used[0] / 5


def test_a_still_is_exported_as_the_sandbox_was(tmp_path):
    with Sandbox(Equipment(Goban(3, 3))) as box:
        lay(box, 0, 0)
        still = pickle.dumps(box.still())
        goishi.export(box, tmp_path / "then.stl", tolerance_mm=0.5)
        box.clear()
    goishi.export(pickle.loads(still), tmp_path / "later.stl", tolerance_mm=0.5)
    assert (tmp_path / "then.stl").read_bytes() == (tmp_path / "later.stl").read_bytes()
