"""The exact solver with many stones, and among the furniture. `goishi validate` has the conservation laws."""

import math
from itertools import product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from goishi import Color, Equipment, Goban, Table, run_drop, sized_stone
from goishi.core.pose import Motion, Pose, orientation
from goishi.equipment.scene import ENDLESS_BOARD, box_scene
from goishi.equipment.stones import Stone, StoneSpec
from goishi.hand import paths
from goishi.lab.spec import make_drop
from goishi.physics.solvers import new_world
from tests.support.games import assert_tidy
from tests.support.mechanics import deepest_overlap_mm, distance_to_surface

KIND, TABLE = sized_stone(), Equipment()
MIXED = [
    StoneSpec(*measures, shape=shape).kind()
    for shape in ("biconvex", "smooth", "chinese")
    for measures in ((22,), (40,), (None, 12, 4, 0))
]


def tumbled(kinds, centre=(0, 0, 0), seed=0):
    """Stones in layers of nine, turned at random."""
    places = product(range(100), (-24, 0, 24), (-24, 0, 24))
    turns = Rotation.random(len(kinds), seed).as_quat().tolist()
    return [
        Stone(number, kind, Pose(tuple(np.add(centre, (x, y, 13 + 24 * layer)).tolist()), tuple(turn)))
        for number, (kind, turn, (layer, x, y)) in enumerate(zip(kinds, turns, places, strict=False))
    ]


def settled(stones, scene, patience_s=20):
    world = new_world("exact", scene=scene)
    for stone in stones:
        world.add(stone)
    while world.awake:
        assert world.time_s < patience_s
        world.advance(0.5, tracks=False)
    return world


def depth_in_wood_mm(dish, stone):
    """Of the deepest point of the dish's drawn inner surface inside a stone."""
    around = np.linspace(0, 2 * np.pi, 400)[:, None]
    rho, z = dish.inner_mm.T
    wood = np.stack(np.broadcast_arrays(rho * np.cos(around), rho * np.sin(around), z), axis=-1).reshape(
        -1, 3
    )
    offsets = wood + dish.base_mm - stone.pose.position_mm
    near = (
        Rotation.from_quat(stone.pose.quaternion).inv().apply(offsets[np.linalg.norm(offsets, axis=1) < 13])
    )
    return -distance_to_surface(stone.kind.shape, near).min(initial=math.inf)


@pytest.mark.parametrize("seed", range(3))
def test_a_pile_of_all_shapes_and_sizes_rests_without_overlap_and_repeats_itself(seed):
    stones = tumbled(MIXED * 7, seed=seed)
    world, twin = (settled(stones, box_scene((75, 75))) for _ in range(2))
    assert deepest_overlap_mm(world.stones.values()) < 0.01
    assert min(s.pose.position_mm[2] - s.reach_mm(upwards=False) for s in world.stones.values()) > -0.01
    assert dict(world.stones) == dict(twin.stones)


@pytest.mark.parametrize("shape", ["biconvex", "chinese"])
@pytest.mark.parametrize(("dish", "count"), [(TABLE.bowls[Color.BLACK], 45), (TABLE.lids[Color.BLACK], 18)])
def test_stones_lie_against_the_true_surface_of_a_dish(dish, count, shape):
    stones = tumbled([sized_stone(25, shape=shape)] * count, (*dish.base_mm[:2], dish.bed_z_mm))
    world = settled(stones, TABLE.scene(open_bowls=True))
    depths = [depth_in_wood_mm(dish, stone) for stone in world.stones.values()]
    assert -0.3 < max(depths) < 0.05
    assert sum(dish.holds(stone.pose.position_mm) for stone in world.stones.values()) >= count - 2


def test_a_bowl_carries_its_stones_and_spills_them_when_it_is_turned_over():
    bowl = TABLE.bowls[Color.BLACK]
    world = settled(tumbled([KIND] * 18, (*bowl.base_mm[:2], bowl.bed_z_mm)), TABLE.scene(open_bowls=True))
    home, aloft = Pose(bowl.base_mm), Pose((0.0, 0.0, 150.0))
    before = np.array([stone.pose.position_mm for stone in world.stones.values()]) - bowl.base_mm
    for start, end in ((home, home.raised(195)), (home.raised(195), aloft)):
        world.move_solid("black bowl", paths.straight(start, end, 1.5))
        world.advance(1.5, tracks=False)
    carried = np.array([stone.pose.position_mm for stone in world.stones.values()]) - aloft.position_mm
    assert carried == pytest.approx(before, abs=1)
    world.move_solid("black bowl", paths.straight(aloft, aloft._replace(quaternion=orientation(3, 0)), 1))
    world.advance(2.5, tracks=False)
    assert max(stone.pose.position_mm[2] for stone in world.stones.values()) < 25


@pytest.mark.parametrize(("inside_mm", "falls"), [(1.5, False), (-0.5, True)])
def test_a_flat_base_hangs_over_the_edge_until_its_centre_does(inside_mm, falls):
    kind = sized_stone(shape="chinese")
    stone = Stone(0, kind, kind.lying_at(TABLE.goban.half_outline_mm[0] - inside_mm, 0))
    assert (settled([stone], TABLE.scene()).stones[0].pose.position_mm[2] < 0) == falls


def test_a_stone_slides_under_a_floor_board_unless_it_meets_a_leg():
    equipment = Equipment(Goban().on_legs())
    for x_mm, passes in ((0, True), (154, False)):
        world = new_world("exact", scene=equipment.scene())
        world.add(
            Stone(0, KIND, Pose((x_mm, -260.0, equipment.floor_z_mm + 4.6))), Motion((0.0, 1500.0, 0.0))
        )
        world.advance(2, tracks=False)
        assert (world.stones[0].pose.position_mm[1] > -100) == passes


@pytest.mark.parametrize("seed", range(12))
def test_nothing_tunnels_at_the_highest_speed(seed):
    random, kind = np.random.default_rng(seed), MIXED[seed % len(MIXED)]
    turn, spin = (
        tuple(Rotation.random(rng=random).as_quat().tolist()),
        tuple(random.normal(0, 200, 3).tolist()),
    )
    bowl, start_mm = TABLE.bowls[Color.BLACK], random.uniform(30, 70)

    def shoot(scene, start, direction, resting=()):
        world = new_world("exact", resting, scene)
        velocity = 10_000 * np.divide(direction, np.linalg.norm(direction))
        world.add(Stone(0, kind, Pose(start, turn)), Motion(tuple(velocity.tolist()), spin))
        clip = world.advance(0.012, 0.001)
        return clip, next(track.frames[:, :3] for track in clip.tracks if track.stone_id == 0)

    assert shoot(TABLE.scene(), (0.0, 0.0, start_mm), (0, 0, -1))[1][:, 2].min() > 0
    assert shoot(TABLE.scene(), (0.0, -230 - start_mm, -20.0), (0, 1, 0))[1][:, 1].max() < -227
    inside = (*bowl.base_mm[:2], bowl.base_mm[2] + 35)
    way = shoot(TABLE.scene(open_bowls=True), inside, (*random.normal(size=2), -0.3))[1]
    assert all(bowl.holds(place) or place[2] > bowl.lip_z_mm for place in way[:9].tolist())
    target = Stone(1, kind, kind.lying_at(0, 0))
    clip, way = shoot(ENDLESS_BOARD, (0.0, 0.0, start_mm), (0, 0, -1), [target])
    assert clip.impacts[0].struck == "stone"
    assert way[: way[:, 2].argmin() + 1, 2].min() > 0


def test_a_lone_stone_keeps_its_accuracy_among_neighbours_that_it_does_not_touch():
    def rows(**inputs):
        return run_drop(make_drop({"tilt_deg": 8, "solver": "exact", **inputs})).trace.rows

    beside = {"neighbours": 2, "clearance_mm": 0.1}
    assert rows(**beside) == pytest.approx(rows(neighbours=1, clearance_mm=100), abs=1e-6)
    # With no constant resistance a lone drop takes no strides, and so the very steps of a world.
    growing = {"rolling_mm": 0, "rolling_mm_per_rad_s": 0.01}
    assert rows(**beside, **growing) == pytest.approx(rows(**growing), abs=1e-6)


def test_only_the_island_that_is_touched_wakes():
    piles = [tumbled([KIND] * 9, (x, 0, 0)) for x in (0, 400)]
    world = settled(
        [stone._replace(id=number) for number, stone in enumerate(piles[0] + piles[1])], ENDLESS_BOARD
    )
    world.add(Stone(99, KIND, world.stones[4].pose.raised(30)))
    assert {4, 99} <= {track.stone_id for track in world.advance(0.2).tracks} <= {*range(9), 99}


def test_a_game_is_played_on_the_exact_solver_and_saved_with_it(tmp_path):
    table = Table(5, solver="Exact")
    for move, gesture in zip(
        ["B1", "A1", "A2", "C1", "C2", "B2"], ["set", "drop", "slide", "snap", "spin", "slam"], strict=True
    ):
        table.play(move, gesture)
    assert_tidy(table)
    assert table.lid("black").total == 1
    table.save(tmp_path / "game.sgf")
    again = Table.from_record(tmp_path / "game.sgf")
    again.jump(again.turns)
    for each in (table, again):
        each.play("D4")
    assert '"solver":"exact"' in (tmp_path / "game.sgf").read_text()
    assert again.stones == table.stones
