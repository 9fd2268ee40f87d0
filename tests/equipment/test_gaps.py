"""The gap queries, against geometry by hand and against brute force on the stones' meshes."""

import math

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.transform import Rotation

from goishi import Color, Equipment, Goban, sized_stone
from goishi.core.pose import ZERO, Pose, orientation
from goishi.equipment.gaps import clear_height, clear_heights_in_vessel_mm, gaps, highest_solid_mm, top_mm
from goishi.equipment.geometry import RoundedBox, Segment, Stroke, Turned
from goishi.equipment.scene import ENDLESS_BOARD, Scene, Solid, box_scene
from goishi.equipment.stones import Stone
from goishi.equipment.surfaces import BOARD_WOOD
from goishi_meshes import tessellate

WHITE = sized_stone(33)  # 21.9 × 9.2 mm
KINDS = [WHITE, sized_stone(40, "black", "smooth"), sized_stone(33, shape="chinese")]
NOTHING = Scene(())
BALL = Solid("ball", Turned((Stroke(Segment((0, 0), (0, 0)), 15.0),)), Pose((5.0, -3.0, 20.0)), BOARD_WOOD)
BLOCK = Solid("block", RoundedBox((20.0, 10.0, 8.0), 1.0), Pose(ZERO, orientation(0.5, 1.0, 0.3)), BOARD_WOOD)


def level(x, y, z, kind=WHITE):
    return Stone(0, kind, Pose((x, y, z)))


def turned_at_random(kind, position_mm, random):
    return Stone(0, kind, Pose(tuple(position_mm), tuple(Rotation.random(rng=random).as_quat())))


def vertices(stone, tolerance_mm=0.02):
    own = np.array(tessellate(stone.kind.shape, tolerance_mm).vertices)
    return Rotation.from_quat(stone.pose.quaternion).apply(own) + stone.pose.position_mm


def test_gaps_between_level_stones_follow_from_their_measures():
    found = gaps([level(0, 0, 0)], [level(25, 0, 0), level(0, 0, -10), level(0, -21, 0), level(0, 0, 9)])
    assert found.distances_mm[0] == pytest.approx([25 - 21.9, 10 - 9.2, 21 - 21.9, 9 - 9.2], abs=1e-3)
    assert found.normals[0] == pytest.approx(
        np.array([(-1, 0, 0), (0, 0, 1), (0, 1, 0), (0, 0, -1)]), abs=0.01
    )


def test_gaps_between_any_shapes_agree_with_their_meshes():
    random = np.random.default_rng(0)
    stones = [turned_at_random(kind, random.uniform(-3, 3, 3), random) for kind in KINDS]
    others = [turned_at_random(kind, random.uniform(17, 22, 3), random) for kind in KINDS[::-1]]
    found = gaps(stones, others)
    for row, column in np.ndindex(3, 3):
        own = vertices(stones[row])
        theirs = vertices(others[column])
        gap_mm = found.distances_mm[row, column]
        normal = found.normals[row, column]
        # No two points are nearer than the gap, and the slab along its normal is empty. So it is the widest.
        assert gap_mm - 0.01 < KDTree(own).query(theirs)[0].min() < gap_mm + 0.3
        assert (own @ normal).min() - (theirs @ normal).max() == pytest.approx(gap_mm, abs=0.045)


def test_a_wide_gap_may_be_left_rough_but_is_never_overestimated():
    others = [level(0, 0, 12), level(0, 0, 60), level(0, 0, 9)]
    rough = gaps([level(0, 0, 0)], others, enough_mm=1.0).distances_mm[0]
    assert 1.0 <= rough[0] <= 12 - 9.2
    assert 1.0 <= rough[1] <= 60 - 9.2
    assert rough[2] == pytest.approx(9 - 9.2, abs=1e-3)


def test_gaps_to_the_tables_solids_follow_from_their_measures():
    equipment = Equipment()
    scene = equipment.scene(open_bowls=True)
    names = [solid.name for solid in scene.solids]
    half_x, _ = equipment.goban.half_outline_mm
    bowl = equipment.bowls[Color.BLACK]
    for stone, name, gap_mm, normal in [
        (level(0, 0, 10), "board", 10 - 4.6, (0, 0, 1)),
        (level(0, 0, 10), "floor", 55 - 4.6, (0, 0, 1)),
        (level(0, 0, 4), "board", 4 - 4.6, (0, 0, 1)),
        (level(half_x + 15, 0, -20), "board", 15 - 10.95, (1, 0, 0)),
        (level(*bowl.base_mm[:2], bowl.bed_z_mm + 6), "black bowl", 6 - 4.6, (0, 0, 1)),
        # The bowl's inside is widest, 67 mm from its axis, at 43 mm above its foot.
        (level(bowl.base_mm[0] + 55, bowl.base_mm[1], -2), "black bowl", 67 - 55 - 10.95, (-1, 0, 0)),
    ]:
        found = gaps([stone], scene)
        assert found.distances_mm[0, names.index(name)] == pytest.approx(gap_mm, abs=0.03), name
        assert found.normals[0, names.index(name)] == pytest.approx(normal, abs=0.05), name


@pytest.mark.parametrize("kind", KINDS)
def test_the_gap_to_a_ball_is_that_from_its_centre_less_its_radius(kind):
    random = np.random.default_rng(1)
    for _ in range(5):
        stone = turned_at_random(kind, np.add(BALL.pose.position_mm, random.uniform(15, 20, 3)), random)
        expected_mm = np.linalg.norm(vertices(stone, 0.005) - BALL.pose.position_mm, axis=1).min() - 15
        gap_mm = gaps([stone], Scene((BALL,))).distances_mm[0, 0]
        assert expected_mm - 0.1 < gap_mm < expected_mm + 0.04


def test_clear_heights_follow_from_the_measures():
    equipment = Equipment()
    stone = level(0, 0, 0)
    scene = equipment.scene(open_bowls=True)
    lid = equipment.lids[Color.WHITE]
    assert clear_height(stone, (0, 0), [], scene) == pytest.approx(4.6, abs=1e-3)
    assert clear_height(stone, (0, 900), [], scene) == pytest.approx(-45 + 4.6, abs=1e-3)
    assert clear_height(stone, lid.base_mm[:2], [], scene) == pytest.approx(lid.bed_z_mm + 4.6, abs=0.01)
    assert clear_height(stone, (0, 0), [level(0, 0, 4.6)], scene) == pytest.approx(4.6 + 9.2)
    assert clear_height(stone, (0, 0), [], Scene((), (level(0, 0, 7),))) == pytest.approx(7 + 9.2)
    assert clear_height(stone, (22, 0), [level(0, 0, 4.6)], ENDLESS_BOARD) == pytest.approx(4.6, abs=1e-3)
    assert clear_height(stone, (19, 0), [], box_scene((60, 60))) == pytest.approx(4.6, abs=1e-3)
    assert clear_height(stone, (5, -3), [], Scene((BALL,))) == pytest.approx(20 + 15 + 4.6, abs=0.01)
    assert clear_height(stone, (0, 0), [], NOTHING) == -math.inf


def test_tangent_planes_and_falling_points_agree_on_where_a_stone_meets_a_lid():
    lid = Equipment().lids[Color.BLACK]
    solid = lid.solid("lid")
    stone = Stone(0, WHITE, Pose(ZERO, orientation(0.1, 2.0)))
    for from_axis_mm in (0, 35, 44):
        place_mm = lid.base_mm[0] + from_axis_mm, lid.base_mm[1]
        axes = np.array([stone.pose.axis])
        (height_mm,) = clear_heights_in_vessel_mm(WHITE.shape, np.array([place_mm]), axes, solid)
        assert height_mm == pytest.approx(clear_height(stone, place_mm, [], Scene((solid,))), abs=0.6)


def highest_touching_mm(points, corners):
    """How far a cloud of points can be raised and still share a point with the hull of the corners."""
    own = ConvexHull(points).equations
    theirs = ConvexHull(corners).equations
    rows = np.vstack([np.column_stack([own[:, :3], -own[:, 2]]), np.pad(theirs[:, :3], ((0, 0), (0, 1)))])
    return linprog((0, 0, 0, -1), rows, -np.concatenate([own[:, 3], theirs[:, 3]]), bounds=(None, None)).x[3]


@pytest.mark.parametrize("kind", KINDS)
def test_a_stone_is_lowered_until_its_mesh_touches_a_stone_or_a_tilted_block(kind):
    random = np.random.default_rng(2)
    corners = (2 * np.array(list(np.ndindex(2, 2, 2))) - 1) * (19, 9, 7)
    rounding = random.normal(size=(600, 3))
    block = (corners[:, None] + rounding / np.linalg.norm(rounding, axis=1, keepdims=True)).reshape(-1, 3)
    block = Rotation.from_quat(BLOCK.pose.quaternion).apply(block)
    for _ in range(2):
        place_mm = tuple(random.uniform(-6, 6, 2))
        stone = turned_at_random(kind, (*place_mm, 0), random)
        other = turned_at_random(WHITE, ZERO, random)
        on_block_mm = highest_touching_mm(vertices(stone), block)
        assert clear_height(stone, place_mm, [], Scene((BLOCK,))) == pytest.approx(on_block_mm, abs=0.12)
        on_stone_mm = highest_touching_mm(vertices(stone), vertices(other))
        assert on_stone_mm <= clear_height(stone, place_mm, [other], NOTHING) < on_stone_mm + 0.5


def test_the_highest_solid_is_found_by_place_and_an_endless_wall_is_left_out():
    scene = Scene((*Equipment(Goban(9, 9)).solids[:2], BALL))
    assert top_mm(BALL) == pytest.approx(35)
    assert highest_solid_mm(scene, [(-80, 0), (80, 0)], 1) == pytest.approx(35)
    assert highest_solid_mm(scene, [(-80, 20), (80, 20)], 1) == pytest.approx(0)
    assert highest_solid_mm(scene, [(900, 0)], 1) == pytest.approx(-45)
    assert highest_solid_mm(box_scene((60, 60)), [(0, 0)], 100) == pytest.approx(0)
