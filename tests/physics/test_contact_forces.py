"""The forces of contacts, against statics that can be solved by hand."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

from goishi import Equipment, Goban, InputError, Motion, Pose, Sandbox, Stone, sized_stone
from goishi.core.pose import orientation
from goishi.equipment.geometry import Plane
from goishi.equipment.scene import Scene, Solid
from goishi.equipment.stones import StoneSpec
from goishi.equipment.surfaces import BOARD_WOOD
from goishi.physics.solvers import EXACT, new_world
from tests.support.statics import imbalances, read_contacts, weight_n

STONE = sized_stone()
CHINESE = sized_stone(shape="chinese")
SMALL = Equipment(Goban(5, 5))


@pytest.mark.parametrize("has_run", [False, True])
def test_each_stone_of_a_stack_bears_those_above_it(has_run):
    thin = sized_stone(22)
    stones = [Stone(n, thin, thin.lying_at(3, 4).raised(n * thin.shape.height_mm)) for n in range(2)]
    with new_world(EXACT, [] if has_run else stones) as world:
        for stone in stones if has_run else ():
            world.add(stone)
        world.advance(1)
        lower, upper = world.contacts()
    assert lower[:2] == (0, "board")
    assert lower.force_n == pytest.approx((0, 0, 2 * weight_n(thin)), abs=1e-5)
    assert lower.position_mm == pytest.approx((3, 4, 0), abs=0.01)
    assert upper[:2] == (1, 0)
    assert upper.normal == pytest.approx((0, 0, 1), abs=1e-3)
    assert upper.force_n == pytest.approx((0, 0, weight_n(thin)), abs=1e-5)


def test_a_smooth_ball_in_a_groove_presses_on_each_side_as_the_triangle_of_forces_says():
    ball = StoneSpec(width=20, height=19.99).kind()
    ball = replace(ball, material=replace(ball.material, friction=0.0, restitution=0.0))
    left, right = math.radians(20), math.radians(50)
    groove = (
        Solid("left ramp", Plane(), Pose((0, 0, 0), orientation(left, math.pi / 2)), BOARD_WOOD),
        Solid("right wall", Plane(), Pose((0, 0, 0), orientation(right, -math.pi / 2)), BOARD_WOOD),
    )
    with new_world(EXACT, scene=Scene(groove)) as world:
        world.add(Stone(7, ball, Pose((-3.3, 0, 12))))
        world.advance(1)
        weights = {each.other: math.hypot(*each.force_n) / weight_n(ball) for each in world.contacts()}
    expected = {
        "ramp": math.sin(right) / math.sin(left + right),
        "wall": math.sin(left) / math.sin(left + right),
    }
    assert weights == pytest.approx(expected, rel=0.002)


def test_a_flat_base_on_a_slope_is_one_contact_under_the_centre_of_mass():
    slope = math.radians(10)
    with new_world(EXACT, [Stone(0, CHINESE, CHINESE.lying_at(0, 0))]) as world:
        world.lean(10)
        world.advance(0.5)
        (contact,) = world.contacts()
    assert np.divide(contact.force_n, weight_n(CHINESE)) == pytest.approx(
        (0, math.sin(slope), math.cos(slope)), abs=1e-3
    )
    # The resistance to rolling moves the line of the force by up to its arm.
    downhill_mm = CHINESE.shape.rest_height_mm * math.tan(slope)
    assert contact.position_mm == pytest.approx((0, -downhill_mm, 0), abs=0.05)


def test_a_sliding_stone_has_all_its_friction_and_a_falling_one_has_no_contact():
    with new_world(EXACT) as world:
        world.add(Stone(0, CHINESE, CHINESE.lying_at(0, 0)), Motion((300.0, 0.0, 0.0)))
        world.add(Stone(1, STONE, Pose((0, 100, 50))))
        world.advance(0.02)
        (contact,) = world.contacts()
    assert contact.stone == 0
    assert np.divide(contact.force_n, weight_n(CHINESE)) == pytest.approx(
        (-CHINESE.material.friction, 0, 1), abs=0.01
    )


def test_a_sandbox_s_stones_balance_even_when_undo_has_put_them_back_asleep(tmp_path):
    with Sandbox(SMALL) as box:
        assert not box.contacts()
        box.pour(0, 0, count=12)
        assert box.settle()
        for is_undone in (False, True):
            if is_undone:
                box.place(STONE, (0, 0, 200))
                box.undo()
            box.contacts().write_csv(tmp_path / "contacts.csv")
            table = read_contacts(tmp_path / "contacts.csv")
            forces, moments = imbalances(table, box.stones.values())
            assert set(table["stone"]) <= box.stones.keys()
            assert len(forces) == 12
            assert forces.max() < 0.05
            assert moments.max() < 0.05
        assert pickle.loads(pickle.dumps(box.contacts())) == box.contacts()


def test_asking_for_contacts_changes_no_pose():
    def ended(asks):
        with Sandbox(SMALL) as box:
            for number in range(3):
                box.place(STONE, (4 * number, 0, 6 + 12 * number))
            for _ in range(20):
                box.advance(0.013)
                if asks:
                    box.contacts()
            return box.stones

    assert ended(asks=True) == ended(asks=False)


def test_pybullet_gives_no_forces():
    with Sandbox(SMALL, solver="pybullet") as box, pytest.raises(InputError, match="only the exact solver"):
        box.contacts()
