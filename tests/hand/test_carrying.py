"""A bowl that the user of a sandbox picks up, carries, tips and sets down; and the recording of a sandbox."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

from goishi import Color, Equipment, Goban, InputError, Sandbox, sized_stone
from goishi.appearance.faces import revolve
from goishi.equipment.gaps import gaps, poses_of
from goishi.equipment.scene import Scene, own_axes
from goishi.exporting.bodies import table_model
from goishi.game.sandbox import recording

TABLE = Equipment(Goban(3, 3, spacing_mm=(198, 213.3)))  # of full size, with small heaps
BOWL = TABLE.bowls[Color.BLACK]
KIND = sized_stone()


@pytest.fixture
def box():
    with Sandbox(TABLE) as opened:
        yield opened


def run_and_measure_gap_mm(box, duration_s, equipment=TABLE):
    """Let time pass, and return the least gap between the black bowl's wall and any other solid."""
    wall_mm = revolve(equipment.bowls[Color.BLACK].outer_mm[::3], 24).reshape(3, -1).T
    others = [solid for solid in equipment.solids if solid.name != "black bowl"]
    least_mm = math.inf
    for _ in range(round(duration_s / 0.06)):
        box.advance(0.06)
        if pose := box.lifted_bowls.get(Color.BLACK):
            points_mm = wall_mm @ own_axes(pose) + pose.position_mm
            near = [solid for solid in others if solid.least_distance_mm(pose.position_mm) < 120]
            least_mm = min([least_mm, *(solid.distances_mm(points_mm).min() for solid in near)])
    return least_mm


def test_a_bowl_keeps_its_stones_until_it_is_tipped_and_each_then_gets_an_id(box):
    before = box.all_stones
    box.lift_bowl("black")
    box.carry_bowl(0, 0)
    box.tip_bowl(30)
    assert box.settle(), "a bowl that is held still is at rest"
    assert box.lifted_bowls[Color.BLACK].tilt_deg == pytest.approx(30)
    assert box.stones == {}
    box.tip_bowl(175)
    box.advance(3)
    assert sorted(box.stones) == [0, 1, 2, 3, 4]
    box.carry_bowl(*BOWL.base_mm[:2])
    box.set_bowl_down()
    assert box.settle()
    assert box.lifted_bowls == {}
    assert box.last_action == "carry"
    box.undo()
    assert box.all_stones == before
    assert box.last_action is None


def test_a_flat_stone_starts_to_slide_in_a_tipped_bowl_at_the_angle_of_friction():
    flat = sized_stone(shape="chinese")
    with Sandbox(replace(TABLE, black=flat)) as box:
        for stone in [each for each in box.all_stones if each.kind.color is Color.BLACK]:
            box.remove(stone.id)
        bowl = box.equipment.bowls[Color.BLACK]
        stone = box.place(flat, (*bowl.base_mm[:2], bowl.bed_z_mm + flat.shape.rest_height_mm))
        box.lift_bowl("black")
        friction_deg = math.degrees(math.atan(flat.material.friction))
        slid_mm = []
        for share in (0.5, 0.8, 0.95, 1.05):
            box.tip_bowl(share * friction_deg)
            assert box.settle()
            foot = box.lifted_bowls[Color.BLACK]
            in_bowl_mm = own_axes(foot) @ np.subtract(box.stones[stone].pose.position_mm, foot.position_mm)
            slid_mm.append(math.hypot(*in_bowl_mm[:2]))
    assert slid_mm[2] < 0.1
    assert slid_mm[3] > 10


@pytest.mark.parametrize("legs_mm", [0, 120])
def test_a_bowl_enters_no_solid_however_it_is_jerked_about(legs_mm):
    equipment = Equipment(replace(TABLE.goban, legs_mm=legs_mm))
    random = np.random.default_rng(1)
    with Sandbox(equipment) as box:
        box.lift_bowl("black")
        for _ in range(8):
            box.carry_bowl(*random.uniform((-450, -250), (450, 250)))
            box.tip_bowl(random.uniform(0, 120), random.uniform(0, 360))
            assert run_and_measure_gap_mm(box, random.uniform(0.1, 1), equipment) > -1e-6
        box.carry_bowl(*equipment.lids[Color.WHITE].base_mm[:2])
        box.set_bowl_down()
        assert run_and_measure_gap_mm(box, 6, equipment) == pytest.approx(0, abs=0.2)
        assert box.lifted_bowls[Color.BLACK].position_mm[2] in (0, equipment.floor_z_mm)


def test_a_bowl_passes_over_a_stack_and_is_set_down_beside_it(box):
    stack = [box.place(KIND, (100, -90, KIND.shape.height_mm * (level + 0.5))) for level in range(8)]
    assert box.settle()
    before = box.stones
    box.lift_bowl("black")
    box.carry_bowl(-100, -90)
    box.tip_bowl(60)
    assert box.settle()
    box.carry_bowl(100, -90)
    box.set_bowl_down()
    assert box.settle()
    assert [box.stones[each] for each in stack] == [before[each] for each in stack]
    foot = box.lifted_bowls[Color.BLACK]
    assert foot.position_mm[2] == 0
    assert 0 < gaps([*before.values()], Scene((BOWL.solid("")._replace(pose=foot),))).distances_mm.min() < 15


def test_a_bowl_that_stands_elsewhere_is_drawn_from_poured_refilled_and_exported_there(box):
    box.lift_bowl("black")
    box.carry_bowl(100, 100)
    with pytest.raises(InputError, match="set the black bowl down"):
        box.drop(0, 0)
    box.set_bowl_down()
    box.pour(-100, -100, "black")
    assert box.settle()
    assert len(box.stones) == 5
    box.drop(-100, 150, "black")
    assert box.settle()
    in_bowl = [
        each for each in box.all_stones if each.id not in box.stones and each.kind.color is Color.BLACK
    ]
    assert len(in_bowl) == 4
    assert np.abs(poses_of(in_bowl)[:, :2] - 100).max() < BOWL.radius_mm
    placed = {each.name: each for each in table_model(TABLE, lifted_bowls=box.lifted_bowls)}
    assert placed["black-bowl"].position_mm == pytest.approx((100, 100, 0))
    box.clear()
    assert box.lifted_bowls == {}


def test_undoing_what_came_while_a_bowl_was_held_leaves_it_in_the_hand(box):
    box.lift_bowl("black")
    box.carry_bowl(0, 0)
    box.tip_bowl(20)
    box.advance(0.701)  # within a frame
    was_at = box.lifted_bowls[Color.BLACK]
    box.bump()
    box.set_bowl_down()
    assert box.settle()
    box.undo()
    box.undo()
    assert box.lifted_bowls[Color.BLACK].position_mm == pytest.approx(was_at.position_mm, abs=0.01)
    assert box.settle()
    assert box.carried_bowl is Color.BLACK
    assert box.lifted_bowls[Color.BLACK].tilt_deg == pytest.approx(20)
    assert box.stones == {}


def test_a_replay_shows_and_sounds_what_happened_since_the_last_action(box):
    recorder = box.record()
    box.place(KIND, (0, 0, 30))
    box.advance(0.2)
    box.lift_bowl("black")
    box.carry_bowl(0, 100)
    box.tip_bowl(170)
    box.advance(0.004)
    live = [(box.advance(0.1), box.still()) for _ in range(30)]
    replay = pickle.loads(pickle.dumps(recorder.replay(last_action_only=True)))
    assert len(box.stones) == 6
    for impacts, still in live:
        assert len(replay.advance(0.05) + replay.advance(0.05)) == len(impacts)
        assert [stone.id for stone in replay.all_stones] == [stone.id for stone in still.all_stones]
        assert poses_of(replay.all_stones) == pytest.approx(poses_of(still.all_stones), abs=1e-3)
        bowl = replay.lifted_bowls[Color.BLACK]
        assert bowl.position_mm == pytest.approx(still.lifted_bowls[Color.BLACK].position_mm)


def test_a_replay_fills_in_between_frames_and_old_ones_are_forgotten(box, monkeypatch):
    recorder = box.record()
    stone = box.place(KIND, (0, 0, 500))
    box.advance(0.2)
    replay = recorder.replay(last_action_only=False)
    replay.advance(0.098)
    assert replay.all_stones[-1].pose.position_mm[2] == pytest.approx(500 - 9806.65 * 0.102**2 / 2, abs=0.2)
    monkeypatch.setattr(recording, "KEPT_S", 1.5)
    box.lift(stone)
    box.advance(5)
    assert 1 <= recorder.replay(last_action_only=False).duration_s <= 2.5
