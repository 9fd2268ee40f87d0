"""What every solver's `World` must do."""

import math
from dataclasses import replace

import numpy as np
import pytest

from goishi import Color, Equipment, Release, sized_stone
from goishi.clips.clip import FRAME_S
from goishi.core.pose import STILL, Motion, Pose
from goishi.equipment.scene import ENDLESS_BOARD, box_scene
from goishi.equipment.stones import Stone
from goishi.equipment.surfaces import Struck
from goishi.hand import paths
from goishi.physics.bullet.world import BulletWorld
from goishi.physics.exact.world import ExactWorld
from tests.support.mechanics import GRAVITY, deepest_overlap_mm, exact_period_s, first_period_s

KIND, TABLE = sized_stone(), Equipment()


@pytest.fixture(params=[BulletWorld, ExactWorld])
def new_world(request):
    worlds = []

    def make(*resting, scene=ENDLESS_BOARD):
        worlds.append(request.param(resting, scene))
        return worlds[-1]

    yield make
    for world in worlds:
        world.close()


def lying(stone_id, x, y=0.0, z=4.6):
    return Stone(stone_id, KIND, Pose((x, y, z)))


def tilted(stone_id, x=0.0, direction_deg=0, gap_mm=0):
    return Stone(stone_id, KIND, Release(10, direction_deg, gap_mm).pose(KIND.shape, x))


def settle(world):
    impacts = []
    while world.awake:
        assert world.time_s < 20
        impacts += world.advance(20, until_rest=True).impacts
    return impacts


def place(world, stone_id):
    return world.stones[stone_id].pose.position_mm


def test_time_passes_over_stones_that_sleep(new_world):
    world = new_world(stone := lying(0, 0.0))
    clip = world.advance(1)
    assert (world.time_s, clip.duration_s, clip.tracks, list(world.awake)) == (1, 1, (), [])
    state = world.state(0)
    assert state.stone == stone
    assert state.motion == STILL
    assert not state.held
    assert state.rest_since_s == 0
    with pytest.raises(KeyError):
        world.state(1)


def test_a_track_runs_from_the_call_to_the_stones_present_state(new_world):
    world = new_world()
    world.add(stone := tilted(7))
    (first,), (second,) = (world.advance(0.3, 0.001).tracks for _ in range(2))
    assert (first.stone_id, first.start_s, second.start_s, first.frames.shape) == (7, 0, 0, (301, 7))
    assert (tuple(first.frames[0]), tuple(second.frames[0])) == (sum(stone.pose, ()), tuple(first.frames[-1]))
    assert second.pose_at(1) == world.stones[7].pose
    assert first_period_s(first.frames[:, 3]) == pytest.approx(exact_period_s(KIND.shape, 10), rel=0.005)
    assert first.motions[1:-1, :3] == pytest.approx(
        (first.frames[2:] - first.frames[:-2])[:, :3] / 0.002, abs=0.5
    )


def test_a_stone_is_at_rest_once_it_has_been_calm_for_a_fifth_of_a_second(new_world):
    world = new_world()
    world.add(tilted(0))
    clip = world.advance(10, until_rest=True)
    speeds = np.linalg.norm(clip.tracks[0].motions.reshape(-1, 2, 3), axis=2)
    last_moved_s = FRAME_S * np.flatnonzero((speeds >= (0.1, 0.05)).any(axis=1))[-1]
    assert 2 < clip.duration_s < 3
    assert list(world.awake) == []
    assert world.state(0).rest_since_s == pytest.approx(last_moved_s, abs=1.01 * FRAME_S)
    assert world.time_s == pytest.approx(world.state(0).rest_since_s + 0.2)


def test_one_long_advance_and_many_short_ones_end_alike(new_world):
    whole, pieces = new_world(), new_world()
    for world, count in ((whole, 1), (pieces, 125)):
        world.add(tilted(0, gap_mm=1))
        for _ in range(count):
            world.advance(0.5 / count)
    assert place(pieces, 0) == pytest.approx(place(whole, 0), abs=0.03)


def test_twin_worlds_agree_to_the_last_digit_whatever_runs_between(new_world):
    twins = [new_world(lying(1, 22.3), lying(2, -22.3), scene=TABLE.scene()) for _ in range(2)]
    for world in twins:
        world.add(tilted(0, direction_deg=80, gap_mm=2))
    for _ in range(20):
        twins[0].advance(0.06)
        (other := new_world()).add(tilted(0, 5.0))
        other.advance(0.02)
        twins[1].advance(0.06)
        assert twins[0].stones == twins[1].stones
    assert twins[0].stones[2] != lying(2, -22.3)


def test_impacts_are_timed_from_the_call(new_world):
    world = new_world()
    world.add(lying(0, 0.0, z=4.6 + 50))
    world.advance(0.06)
    first = world.advance(0.06).impacts[0]
    assert first.time_s == pytest.approx(math.sqrt(2 * 50 / GRAVITY) - 0.06, abs=0.0005)
    assert first.stone_id == 0
    assert first.struck == Struck.BOARD
    assert first.rebounds


def test_a_head_on_collision_keeps_momentum_and_has_the_stones_restitution(new_world):
    world = new_world(lying(1, 23.0))
    world.add(lying(0, 0.0), Motion((1000.0, 0.0, 0.0)))
    world.advance(0.002, 0.002)
    slow, fast = (world.state(stone_id).motion.velocity_mm_s[0] for stone_id in (0, 1))
    assert slow + fast == pytest.approx(1000, rel=0.03)
    assert (fast - slow) / 1000 == pytest.approx(KIND.material.stone_restitution, abs=0.01)


def test_only_stones_that_are_reached_wake(new_world):
    world = new_world(lying(1, 22.5), lying(2, 45.0), far := lying(3, 0.0, 60.0))
    world.add(lying(0, -10.0), Motion((500.0, 0.0, 0.0)))
    assert Struck.STONE in {impact.struck for impact in settle(world)}
    assert world.stones[3] is far
    assert world.state(3).rest_since_s == 0
    assert place(world, 2)[0] > 45.1
    assert world.state(2).rest_since_s > 0
    assert deepest_overlap_mm(world.stones.values()) < 0.02


def test_a_rocking_stone_that_reaches_its_neighbour_pushes_it(new_world):
    world = new_world(lying(1, -22.7))
    world.add(tilted(0, direction_deg=90))
    settle(world)
    assert place(world, 1)[0] < -22.75


def test_a_held_stone_follows_its_path_through_others_and_stays_at_the_end(new_world):
    world = new_world(lying(0, 0.0), other := lying(1, 40.0))
    world.hold(0, path := paths.straight(lying(0, 0.0).pose, Pose((80.0, 0.0, 5.0)), 0.3))
    (track,) = world.advance(0.3).tracks
    assert np.abs(track.frames[1:] - path).max() < 0.008 * 500  # it trails by its speed times the lag
    world.advance(0.2)
    assert place(world, 0) == pytest.approx((80, 0, 5), abs=1e-3)
    assert world.state(0).held
    assert not world.state(0).at_rest
    assert world.stones[1] is other
    world.release(0)
    settle(world)
    assert place(world, 0)[2] == pytest.approx(4.6, abs=0.001)
    assert not world.state(0).held


def test_a_held_stone_that_collides_pushes_others(new_world):
    world = new_world(lying(0, 0.0), lying(1, 30.0))
    world.hold(0, paths.straight(lying(0, 0.0).pose, lying(0, 30.0).pose, 0.4), collides=True)
    world.advance(0.5)
    assert place(world, 0)[0] == pytest.approx(30, abs=0.1)
    assert place(world, 1)[0] > 48


def test_the_hand_pulls_with_five_times_the_weight_at_most_and_a_released_stone_flies_on(new_world):
    world = new_world(lying(0, 0.0))
    world.hold(0, paths.still(Pose((5000.0, 0.0, 5000.0))))
    world.advance(0.02)
    world.release(0)
    assert np.divide(world.state(0).motion.velocity_mm_s, 0.02 * GRAVITY) == pytest.approx(
        (5, 0, 4), abs=0.01
    )


def test_a_stone_that_is_set_moving_slides_as_far_as_friction_allows(new_world):
    world = new_world(lying(0, 0.0))
    world.set_motion(0, Motion((2000.0, 0.0, 0.0)))
    assert not world.state(0).at_rest
    settle(world)
    assert place(world, 0)[0] == pytest.approx(2000**2 / (2 * 0.4 * GRAVITY), rel=0.02)


def test_a_scene_that_accelerates_leaves_stones_behind(new_world):
    world = new_world(lying(0, 0.0))
    world.accelerate((0.0, 0.0, -2 * GRAVITY))
    world.advance(0.04)
    assert place(world, 0)[2] - 4.6 == pytest.approx(GRAVITY * 0.04**2 / 2, rel=0.03)


def test_a_stone_falls_when_its_support_is_taken(new_world):
    world = new_world(lying(0, 0.0), lying(1, 0.0, z=13.8))
    world.remove(0)
    settle(world)
    assert (list(world.stones), place(world, 1)[2]) == ([1], pytest.approx(4.6, abs=0.01))


def test_a_fixed_stone_leaves_the_list_and_still_bears_others(new_world):
    lid = TABLE.lids[Color.BLACK]
    x, y, _ = lid.base_mm
    world = new_world(lying(0, x, y, lid.bed_z_mm + 4.6), scene=TABLE.scene())
    world.fix(0)
    world.add(lying(1, x, y, lid.bed_z_mm + 15))
    world.advance(0.06)
    assert list(world.stones) == [1]
    assert place(world, 1)[2] - lid.bed_z_mm > 13.7


@pytest.mark.parametrize(("speed", "falls"), [(300, False), (700, True)])
def test_the_board_has_an_edge_to_fall_from(new_world, speed, falls):
    world = new_world(scene=TABLE.scene())
    world.add(lying(0, 0.0, 205.0), Motion((0.0, speed, 0.0)))
    settle(world)
    assert place(world, 0)[2] == pytest.approx(4.6 + falls * TABLE.floor_z_mm, abs=0.02)


def test_a_box_keeps_stones_in(new_world):
    world = new_world(scene=box_scene((60, 100)))
    world.add(lying(0, 0.0), Motion((1500.0, 1500.0, 0.0)))
    (track,) = world.advance(0.3).tracks
    assert np.abs(track.frames[:, :2]).max(axis=0) == pytest.approx((30 - 10.95, 50 - 10.95), abs=6)


@pytest.mark.parametrize("open_bowls", [False, True])
def test_a_stone_lands_on_a_covered_bowl_and_falls_into_an_open_one(new_world, open_bowls):
    bowl = TABLE.bowls[Color.WHITE]
    world = new_world(scene=TABLE.scene(open_bowls=open_bowls))
    world.add(lying(0, *bowl.base_mm[:2], bowl.lip_z_mm + 10))
    settle(world)
    assert place(world, 0)[2] - 4.6 == pytest.approx(bowl.bed_z_mm if open_bowls else bowl.lip_z_mm, abs=0.01)


def test_a_stone_on_the_floor_cannot_pass_through_the_board(new_world):
    world = new_world(scene=TABLE.scene())
    world.add(lying(0, 0.0, 260.0, TABLE.floor_z_mm + 4.6), Motion((0.0, -1500.0, 0.0)))
    settle(world)
    assert place(world, 0)[1] > 227.25 + 10.9


def test_every_stone_may_have_a_material_of_its_own(new_world):
    world = new_world(scene=box_scene((24, 1000)))
    for number in range(36):
        kind = replace(KIND, material=replace(KIND.material, friction=0.3 + number / 100))
        world.add(Stone(number, kind, kind.lying_at(0.0, 25.0 * number - 450)), Motion((300.0, 0.0, 0.0)))
    world.advance(0.02)
    assert max(place(world, number)[0] for number in range(36)) < 1.3
