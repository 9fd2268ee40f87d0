"""The geometries and the scene, against meshes and formulas that they do not use."""

import math

import numpy as np
import pytest
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.transform import Rotation

from goishi import Equipment, Goban
from goishi.core.pose import Pose
from goishi.equipment.geometry import Ellipse, Plane, RoundedBox, Segment, Stroke, Turned, disc
from goishi.equipment.scene import Solid, box_scene, cover_of
from goishi.equipment.surfaces import BOARD_WOOD

TABLE = Equipment(Goban(9, 9).on_legs())
TURN = Rotation.from_rotvec((0.4, -0.9, 1.3))
POSE = Pose((30.0, -20.0, 10.0), tuple(TURN.as_quat()))


def points_within(half_mm, count=300):
    return np.random.default_rng(0).uniform(-half_mm, half_mm, (count, 3))


def test_a_rounded_boxs_distance_is_that_of_its_furthest_tangent_plane():
    box = RoundedBox((30.0, 20.0, 10.0), 4.0)
    normals = np.random.default_rng(1).normal(size=(20_000, 3))
    normals = np.vstack(
        [normals, *(normals[:2000] * (1 - axis) for axis in np.eye(3)), np.eye(3), -np.eye(3)]
    )
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    points = points_within(35)
    expected = (points @ normals.T - np.abs(normals) @ (26, 16, 6) - 4).max(axis=1)
    assert expected.min() < -5
    assert box.distances_mm(points) == pytest.approx(expected, abs=0.02)


def test_a_stroke_along_the_axis_is_a_capsule():
    capsule = Turned((Stroke(Segment((0.0, 5.0), (0.0, 25.0)), 5.0),))
    points = points_within(30)
    on_spine = np.clip(points, (0, 0, 5), (0, 0, 25))
    assert capsule.distances_mm(points) == pytest.approx(np.linalg.norm(points - on_spine, axis=1) - 5)
    assert capsule.heights_mm == pytest.approx((0, 30))
    rho, z = capsule.outer_mm.T
    assert np.trapezoid(np.pi * rho**2, z) == pytest.approx(math.pi * 25 * (20 + 20 / 3), rel=0.002)


def test_a_discs_outline_has_the_area_of_a_rectangle_and_half_a_circle():
    outline = Turned((disc(12.0, top_mm=7.0, half_thickness_mm=3.0),)).outer_mm
    section = ConvexHull(np.vstack([outline, (0, 1), (0, 7)]))
    assert section.volume == pytest.approx(12 * 6 + math.pi * 9 / 2, rel=0.001)


def test_an_ellipses_points_meet_its_equation():
    arc = Ellipse((27.0, 43.0), (46.0, 45.0), 0.0, math.pi / 2).scaled(2).widened(1)
    rho, z = arc.points_mm().T
    assert ((rho - 54) / 93) ** 2 + ((z - 86) / 91) ** 2 == pytest.approx(1)
    assert arc.points_mm()[[0, -1]] == pytest.approx(np.array([(54, -5), (147, 86)]))


def test_a_legs_outline_lies_on_its_surface():
    leg = TABLE.goban.leg
    rho, z = leg.outer_mm.T
    assert leg.distances_mm(np.column_stack([0 * rho, rho, z])) == pytest.approx(0, abs=0.01)
    assert leg.heights_mm == pytest.approx((0, TABLE.goban.legs_mm))


@pytest.mark.parametrize("name", ["black bowl", "white lid"])
def test_inside_a_vessel_the_distance_is_that_to_its_inner_profile(name):
    hollow = TABLE.scene().solid(name).geometry
    wall = hollow.inner.points_mm(5000)
    profile = np.vstack([np.linspace((0, wall[0, 1]), wall[0], 3000), wall])
    points = points_within(75, 4000)
    points = points[[hollow.holds(point) and point[2] < wall[-1, 1] - 8 for point in points]]
    expected, _ = KDTree(profile).query(np.column_stack([np.hypot(*points.T[:2]), points[:, 2]]))
    is_near = expected < 12  # further off, the rounded lip may be nearer
    assert is_near.sum() > 50
    assert hollow.distances_mm(points[is_near]) == pytest.approx(expected[is_near], abs=0.2)


@pytest.mark.parametrize("solid", TABLE.scene().solids, ids=lambda solid: solid.name)
def test_the_quick_distance_is_a_lower_bound_outside_any_solid_at_any_pose(solid):
    solid = solid._replace(pose=POSE)
    points = points_within(200)
    distances = solid.distances_mm(points)
    bounds = np.array([solid.least_distance_mm(tuple(point)) for point in points])
    assert (bounds - distances)[distances > 0].max() < 1e-6


def test_a_solid_takes_its_geometry_to_its_pose():
    box = RoundedBox((30.0, 20.0, 10.0), 4.0)
    solid = Solid("box", box, POSE, BOARD_WOOD)
    own = points_within(40, 20)
    world = TURN.apply(own) + POSE.position_mm
    assert solid.distances_mm(world) == pytest.approx(box.distances_mm(own))
    assert np.array([solid.in_own_frame(tuple(point)) for point in world]) == pytest.approx(own)


def test_a_boxs_walls_face_inwards_at_their_sides():
    distances = {solid.name: solid.least_distance_mm((10, 5, 7)) for solid in box_scene((60, 100)).solids}
    expected = {"floor": 7, "near wall": 55, "left wall": 40, "far wall": 45, "right wall": 20}
    assert distances == pytest.approx(expected)


def test_a_cover_closes_a_bowl_at_its_lip():
    bowl = TABLE.bowls["black"]
    x, y, _ = bowl.base_mm
    points = np.array([(x + across, y, bowl.lip_z_mm + 2) for across in (0, bowl.inner_mm[-1, 0])])
    assert cover_of(bowl.solid("bowl")).distances_mm(points) == pytest.approx(2)


def test_a_scene_finds_and_moves_its_solids():
    scene = TABLE.scene(open_bowls=True)
    x, y, z = TABLE.lids["white"].base_mm
    assert scene.nearest((x, y, z + 12)).name == "white lid"
    assert scene.nearest((0, 0, 5)).name == "board"
    assert isinstance(scene.nearest((0, 900, z + 5)).geometry, Plane)
    moved = scene.with_poses({"black bowl": POSE})
    assert [solid.name for solid in moved.solids if solid not in scene.solids] == ["black bowl"]
    assert moved.solid("black bowl").pose == POSE
    with pytest.raises(KeyError):
        scene.solid("wall")
