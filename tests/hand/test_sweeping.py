"""The side of the hand in a sandbox, against exact mechanics, and among solids that it must not enter."""

import math

import numpy as np
import pytest

from goishi import Equipment, Goban, InputError, Sandbox, sized_stone
from goishi.equipment.gaps import gaps
from goishi.equipment.scene import Scene, own_axes
from goishi.equipment.side_of_hand import HALF_THICKNESS_MM, hand_solids
from goishi.equipment.surfaces import Struck
from tests.support.mechanics import GRAVITY, deepest_overlap_mm

TABLE = Equipment(Goban(3, 3, spacing_mm=(198, 213.3)))  # of full size, with small heaps
KIND = sized_stone()
REST_MM = KIND.shape.rest_height_mm


@pytest.fixture
def box():
    with Sandbox(TABLE) as opened:
        yield opened


def lay(box, places_mm, level_mm=0.0):
    ids = [box.place(KIND, (x, y, level_mm + REST_MM)) for x, y in places_mm]
    assert box.settle()
    return ids


def centres(box):
    return np.array([stone.pose.position_mm for stone in box.stones.values()])


def test_sleeping_stones_go_at_the_hands_speed_and_push_back_with_their_friction(box):
    ids = lay(box, [(-100, y) for y in (-23, 0, 23)])
    box.sweep((-170, 0), (150, 0), speed_mm_s=200)
    assert Struck.HAND in {impact.struck for impact in box.advance(1.1)}
    speeds = [box.motion(each).velocity_mm_s[0] for each in ids]
    assert speeds == pytest.approx([200] * 3, rel=0.03)

    forces_n = np.zeros((2, 3))
    for _ in range(20):
        box.advance(0.004)
        for contact in box.contacts():
            if isinstance(contact.other, str):
                forces_n[int(contact.other == "board")] += np.divide(contact.force_n, 20)
    from_hand, from_board = forces_n
    assert from_hand[0] == pytest.approx(KIND.material.friction * from_board[2], rel=0.05)
    assert from_hand[2] + from_board[2] == pytest.approx(3 * KIND.mass_g * GRAVITY / 1e6, rel=0.03)


def test_a_stone_that_is_swept_off_the_board_falls_on_a_parabola(box):
    (stone,) = lay(box, [(0, 100)])
    box.sweep((0, 0), (0, 500))
    trace = box.trace(1.2, stones=stone)[stone]
    falling = (trace.position_mm[:, 2] < -20) & (np.cumsum(trace.position_mm[:, 2] < -33) == 0)
    time_s = trace.time_s[falling]
    assert 2 * np.polyfit(time_s, trace.position_mm[falling, 2], 2)[0] == pytest.approx(-GRAVITY, rel=0.01)
    assert box.settle()
    assert centres(box)[0, 2] == pytest.approx(TABLE.floor_z_mm + REST_MM, abs=0.02)
    assert box.hand is None


def test_a_jerked_goal_moves_the_hand_no_faster_than_its_limit_and_no_stone_passes_through_it(box):
    lay(box, [(x, y) for x in (-60, -35) for y in (-12, 12)])
    box.sweep((-150, 0), (-140, 0), speed_mm_s=1000, hold=True)
    assert box.settle(), "a hand that is held still is at rest"
    for goal_mm in ((1900, 0), (-1900, 0)):
        box.move_hand(*goal_mm)
        for _ in range(50):
            before = box.hand
            box.advance(0.004)
            assert math.dist(before.position_mm, box.hand.position_mm) <= 4.001
        assert centres(box)[:, 0].min() > box.hand.position_mm[0] > -100
    assert gaps([*box.stones.values()], Scene(hand_solids(box.hand))).distances_mm.min() > -0.05


def test_the_hand_comes_down_behind_stones_that_lie_at_its_start(box):
    lay(box, [(x, 0) for x in (-46, -23, 0, 23)])
    before = centres(box)
    box.sweep((0, 0), (100, 0))
    box.advance(0.1)
    assert box.hand.position_mm[0] < -46 - KIND.shape.width_mm / 2 - HALF_THICKNESS_MM
    assert (centres(box) == before).all()
    assert box.settle()
    assert centres(box)[:, 0].min() > 100


@pytest.mark.parametrize(
    ("places_mm", "start_mm", "end_mm"),
    [
        ([(x, -240 - 23 * row) for row in range(4) for x in (-23, 0, 23)], (0, -480), (0, 0)),
        ([(317 + x, -175 - 23 * row) for row in range(4) for x in (-23, 0, 23)], (317, -400), (317, 0)),
    ],
    ids=["against the board's side", "against a bowl"],
)
def test_squeezed_stones_neither_fly_nor_sink_and_the_hand_gives_up(box, places_mm, start_mm, end_mm):
    lay(box, places_mm, TABLE.floor_z_mm)
    box.sweep(start_mm, end_mm, speed_mm_s=1000, hold=True)
    traces = box.trace(1.6, rate_hz=250)
    assert max(np.linalg.norm(trace.velocity_mm_s, axis=1).max() for trace in traces.values()) < 1300
    stones = [*box.stones.values()]
    assert gaps(stones, Scene(TABLE.solids + hand_solids(box.hand)), 0).distances_mm.min() > -0.1
    assert deepest_overlap_mm(stones) < 0.1
    box.lift_hand()
    box.advance(5)
    assert box.hand is None


def test_the_hand_enters_no_solid_wherever_it_is_sent(box):
    random = np.random.default_rng(0)
    box.sweep((300, -300), (310, -290), speed_mm_s=1000, hold=True)
    nearest_mm = math.inf
    for goal_mm in random.uniform(-400, 400, (8, 2)):
        box.move_hand(*goal_mm)
        for _ in range(8):
            box.advance(0.1)
            for part in hand_solids(box.hand):
                along_mm = np.linspace(-1, 1, 9) * part.geometry.core_mm[0]
                middle_mm = part.pose.position_mm + np.outer(along_mm, own_axes(part.pose)[0])
                for solid in TABLE.solids[1:]:
                    gap_mm = solid.distances_mm(middle_mm).min() - part.geometry.half_sides_mm[1]
                    nearest_mm = min(nearest_mm, gap_mm)
    assert 0 < nearest_mm < 10


def test_a_whole_sweep_is_one_action_and_its_end_does_not_depend_on_how_time_is_divided(box):
    lay(box, [(0, -12), (0, 12)])
    before = box.stones
    ends = []
    for step_s in (0.5, 0.5, 0.0125):
        box.sweep((-100, 0), (-50, 0), hold=True)
        box.move_hand(80, 30)
        box.lift_hand()
        for _ in range(round(1 / step_s)):
            box.advance(step_s)
        assert box.settle()
        ends.append(box.stones)
        assert box.last_action == "sweep"
        box.undo()
        assert box.stones == before
    assert ends[1] == ends[2] != before


def test_undoing_what_came_during_a_sweep_lets_the_sweep_finish(box):
    lay(box, [(0, 0)])
    box.sweep((-100, 0), (100, 0), hold=True)
    box.advance(0.4)
    box.bump()
    box.undo()
    assert box.settle()
    assert box.hand is None
    assert centres(box)[0, 0] > 100


def test_bad_values_and_calls_that_do_not_suit_the_hands_state_are_refused(box):
    for bad in ([(0, math.nan), (1, 1)], [(0, 0), (1, 1, 1)], [(0, 0), (9000, 0)], [(0, 0), (1, 1), 0]):
        with pytest.raises(InputError):
            box.sweep(*bad)
    assert box.last_action is None
    with pytest.raises(InputError, match="not on the table"):
        box.move_hand(0, 0)
    box.sweep((0, 0), (10, 0), hold=True)
    for call in (lambda: box.sweep((0, 0), (1, 1)), lambda: box.lift_bowl("black"), lambda: box.pour(0, 0)):
        with pytest.raises(InputError, match="lift the sweeping hand"):
            call()
    assert box.settle()
    with pytest.raises(InputError, match="inside the palm"):
        box.place(KIND, (28, -40, 30))
    with Sandbox(TABLE, solver="pybullet") as other, pytest.raises(InputError, match="exact solver"):
        other.sweep((0, 0), (10, 0))


def test_in_newtons_cradle_the_last_stone_leaves_with_most_of_the_speed(box):
    striker, *row = box.place_row(0, 0)
    box.flick(striker, 1400, 0)
    traces = box.trace(0.04, rate_hz=20_000)
    first, *_, last = (traces[each].velocity_mm_s[:, 0].max() for each in row)
    handed_on = (1 + KIND.material.stone_restitution) / 2  # by each central impact between equal masses
    assert last == pytest.approx(first * handed_on**4, rel=0.02)
    assert last > 700
    box.undo()
    box.undo()
    assert not box.stones
    with pytest.raises(InputError, match="not be on the board"):
        box.place_row(200, 0)
