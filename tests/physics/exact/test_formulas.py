"""The solver's formulas, run as plain Python, against other ways to the answer."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation

from goishi import sized_stone
from goishi.core.pose import ZERO, Pose
from goishi.equipment.contact import ContactLaw
from goishi.equipment.equipment import Equipment
from goishi.equipment.geometry import RoundedBox
from goishi.equipment.goban import Goban
from goishi.equipment.scene import Solid
from goishi.equipment.surfaces import BOARD_WOOD
from goishi.physics.exact import impulses
from goishi.physics.exact.geometry import support
from goishi.physics.exact.impulses import Impulse, Side
from goishi.physics.exact.lone_model import lone_model_of
from goishi.physics.exact.motion import turned_freely
from goishi.physics.exact.solid_gaps import Piece, against_piece, distance_to, rim_against_piece
from goishi.physics.exact.stone_gaps import Oriented, between_stones
from goishi.physics.exact.storage import describe_pieces

KINDS = [sized_stone(33, shape=shape) for shape in ("biconvex", "smooth", "chinese")]
UP = (0.0, 0.0, 1.0)
BOWL = Equipment().bowls["black"].solid("bowl")._replace(pose=Pose(ZERO))
LEG = Goban().on_legs().solids[1]._replace(pose=Pose(ZERO))
BOX = Solid("box", RoundedBox((30.0, 20.0, 10.0), 2.0), Pose(ZERO, (0.5, 0.1, -0.5, 0.7)), BOARD_WOOD)


def direction(random):
    return tuple(Rotation.random(rng=random).apply(UP))


def oriented(kind, axis):
    return Oriented(lone_model_of(kind).profile, axis)


def reach_mm(kind, axis, way):
    return float(kind.shape.supports_mm(np.array(np.dot(axis, way))))


def pieces_of(solid):
    return [
        Piece(
            np.float64(shape.form),
            float(shape.rounding_mm),
            tuple(shape.dimensions.astype(float)),
            tuple(shape.arc_ends.astype(float)),
            solid.pose.axis,
            solid.pose.quaternion,
        )
        for shape, _ in describe_pieces(solid.geometry, solid.surface.struck)
    ]


def surface_points_mm(kind, axis):
    rho, z = kind.shape.outline_mm(np.linspace(0, math.pi, 150))
    around = np.linspace(0, 2 * math.pi, 150)[:, None]
    points = np.stack(np.broadcast_arrays(rho * np.cos(around), rho * np.sin(around), z), axis=-1)
    return Rotation.align_vectors([axis], [UP])[0].apply(points.reshape(-1, 3))


@pytest.mark.parametrize("kind", KINDS, ids=repr)
def test_the_support_point_reaches_as_far_as_the_shape_and_moves_by_its_curvature(kind):
    random = np.random.default_rng(0)
    for _ in range(40):
        axis, n = direction(random), direction(random)
        point, around, excess = support(oriented(kind, axis).profile, axis, n)
        assert np.dot(point, n) == pytest.approx(reach_mm(kind, axis, n), abs=1e-9)
        turn = 1e-7 * np.cross(n, direction(random))
        moved = np.subtract(support(oriented(kind, axis).profile, axis, tuple(n + turn))[0], point)
        across = axis - np.dot(axis, n) * np.array(n)
        assert moved == pytest.approx(around * turn + excess * np.dot(turn, axis) * across, abs=1e-10)


@pytest.mark.parametrize("seed", range(18))
def test_the_gap_between_two_stones_is_the_widest_slab_that_parts_them(seed):
    random = np.random.default_rng(seed)
    kinds, axes = (KINDS[seed % 3], KINDS[seed // 3 % 3]), (direction(random), direction(random))
    way = direction(random)

    def slab_mm(n, offset):
        n = n / np.linalg.norm(n)
        return n @ offset - reach_mm(kinds[0], axes[0], n) - reach_mm(kinds[1], axes[1], -n)

    def widest(offset):
        options = {"xatol": 1e-7, "fatol": 1e-9}
        return minimize(lambda n: -slab_mm(n, offset), way, method="Nelder-Mead", options=options)

    found = widest(offset := 25 * np.array(way))
    offset = offset + (found.fun + 0.05) * found.x / np.linalg.norm(found.x)  # now they are 0.05 mm apart
    normal = way
    for _ in range(3):  # each step starts from the last one's normal
        normal, gap, _ = between_stones(*map(oriented, kinds, axes), tuple(offset), normal, 1e-6)
    assert gap == pytest.approx(0.05, abs=2e-4)
    assert slab_mm(np.array(normal), offset) == pytest.approx(0.05, abs=2e-4)


def test_each_lane_gets_what_a_single_pair_does():
    random = np.random.default_rng(0)
    singles = [
        (
            oriented(KINDS[lane % 3], direction(random)),
            oriented(KINDS[lane // 2], direction(random)),
            way,
            way,
        )
        for lane in range(4)
        for way in [direction(random)]
    ]
    singles = [(first, second, tuple(22 * np.array(way)), guess) for first, second, way, guess in singles]

    def in_lanes(*values):
        if not isinstance(values[0], tuple):
            return np.array(values)
        parts = [in_lanes(*part) for part in zip(*values, strict=True)]
        return type(values[0])(*parts) if hasattr(values[0], "_fields") else tuple(parts)

    normals, gaps, points = between_stones(*in_lanes(*singles), 1e-6)
    for lane, single in enumerate(singles):
        together = [*(part[lane] for part in normals), gaps[lane], *(part[lane] for part in points)]
        assert together == pytest.approx(np.hstack(between_stones(*single, 1e-6)), abs=1e-12)


@pytest.mark.parametrize("solid", [BOX, BOWL, LEG], ids=lambda solid: solid.name)
def test_the_distance_to_a_solid_is_the_scenes_own_and_the_normal_is_its_gradient(solid):
    def nearest(point):
        return min((distance_to(piece, tuple(point)) for piece in pieces_of(solid)), key=lambda each: each[0])

    points = np.random.default_rng(0).uniform((-70, -70, 0), (70, 70, 90), (150, 3))
    for point, expected_mm in zip(points, solid.distances_mm(points), strict=True):
        if 0 < expected_mm < 12:
            distance_mm, normal, *_ = nearest(point)
            assert distance_mm == pytest.approx(expected_mm, abs=0.015)
            assert nearest(point + 0.001 * np.array(normal))[0] - distance_mm == pytest.approx(
                0.001, rel=0.01
            )


@pytest.mark.parametrize("kind", KINDS, ids=repr)
@pytest.mark.parametrize("seed", range(4))
def test_a_stones_gap_to_a_box_is_that_of_its_nearest_point(kind, seed):
    random = np.random.default_rng(seed)
    axis, centre = direction(random), 60 * np.array(direction(random))
    (piece,) = pieces_of(BOX)
    normal, gap = distance_to(piece, tuple(centre))[1], math.inf
    for _ in range(8):  # bring it to 0.05 mm
        centre -= (gap - 0.05 if gap < math.inf else 0) * np.array(normal)
        normal, gap, _ = against_piece(piece, oriented(kind, axis), tuple(centre), normal, 1e-6)
    assert gap == pytest.approx(BOX.distances_mm(centre + surface_points_mm(kind, axis)).min(), abs=0.02)


def test_a_flat_base_in_a_bowl_is_borne_at_the_deepest_points_of_its_edge():
    wall, kind, axis = pieces_of(BOWL)[0], KINDS[2], (-1.0, 0.0, 0.0)
    stone, centre = oriented(kind, axis), (62.5, 0.0, 43.0)
    angles = np.linspace(0, 2 * math.pi, 360)
    rim = np.column_stack([0 * angles, np.cos(angles), np.sin(angles)]) * kind.shape.rim_radius_mm
    balls = np.add(centre, np.multiply(axis, kind.shape.equator_z_mm)) + rim
    least_mm = min(distance_to(wall, tuple(ball))[0] for ball in balls) - kind.shape.bevel_radius_mm
    quarters = 0.7 + np.arange(4) * math.pi / 2  # none of which is at the deepest point
    gaps = [rim_against_piece(wall, stone, centre, (0.0, math.cos(a), math.sin(a)))[1] for a in quarters]
    assert min(gaps) == pytest.approx(least_mm, abs=0.005)


def solved_impact(first, second, law):
    """The impulse and the bodies after an impact along z, with the rebound cut as the solver does it."""
    contact = impulses.contact_between(first, second, UP, law)
    before, spin_before = (
        impulses.relative_velocity(first, second),
        tuple(np.subtract(second.spin, first.spin)),
    )
    impulse, rebound = Impulse(0.0, ZERO, ZERO), -law.restitution * before[2]
    for iteration in range(300):
        if iteration > 100:
            harmless = impulses.harmless_rebound(UP, before, spin_before, first, second, impulse)
            rebound = min(rebound, max(harmless, 0.0))
        goal = impulses.velocity_after_impact(UP, before, rebound, law.tangential_restitution)
        error = tuple(np.subtract(impulses.relative_velocity(first, second), goal))
        impulse, first, second = impulses.iterate(contact, error, impulse, first, second)
    return impulse, first, second


@pytest.mark.parametrize(("friction", "kept"), [(1.0, 1 - 2 * 1.4 / 7), (0.05, 1 - 0.05 * 1.9)])
def test_a_ball_grips_or_slides_as_waltons_law_says(friction, kept):
    ground = Side(ZERO, ZERO, ZERO, 0.0, 0.0, UP, 0.0)
    ball = Side((100.0, 0.0, -100.0), ZERO, (0.0, 0.0, -5.0), 1.0, 1 / (0.4 * 25), UP, 0.0)
    _, _, after = solved_impact(ground, ball, ContactLaw(friction, 0.9, 0.4, 0.0, 0.0, 5.0, 0.0, 10.0))
    assert after.velocity == pytest.approx((100 * kept, 0, 90))


@pytest.mark.parametrize("seed", range(25))
def test_an_impact_keeps_momentum_stays_in_its_cone_and_adds_no_energy(seed):
    random = np.random.default_rng(seed)

    def stone(rising):
        velocity = tuple(random.normal((0, 0, rising), 300))
        lever = tuple(random.uniform(4, 11) * np.array(direction(random)))
        return Side(velocity, tuple(random.normal(0, 20, 3)), lever, 1.0, 1 / 26, direction(random), -0.0157)

    def energy(side):
        about_axis = np.dot(side.spin, side.axis) ** 2 * (1 / (1 / 26 + side.axial_excess) - 26)
        return np.dot(side.velocity, side.velocity) + 26 * np.dot(side.spin, side.spin) + about_axis

    before = stone(900), stone(-900)
    law = ContactLaw(
        random.uniform(0, 2), 1.0, random.uniform(0, 1), random.uniform(0, 3), 0.0, 5.0, 0.5, 10.0
    )
    impulse, *after = solved_impact(*before, law)
    assert impulse.normal > 0
    assert np.linalg.norm(impulse.friction) <= law.friction * impulse.normal * (1 + 1e-9)
    assert np.add(after[0].velocity, after[1].velocity) == pytest.approx(
        np.add(*(s.velocity for s in before))
    )
    assert sum(map(energy, after)) <= sum(map(energy, before)) * (1 + 1e-6)


def test_a_free_stone_tumbles_as_eulers_equations_say():
    moments, start = np.array([26.0, 26.0, 44.0]), (30.0, -10.0, 50.0)

    def rates(_, state):
        turn, spin = state[:9].reshape(3, 3), state[9:]  # the spin is in the stone's own frame
        return [*(turn @ np.cross(np.eye(3), spin)).ravel(), *(np.cross(moments * spin, spin) / moments)]

    end = solve_ivp(rates, (0, 0.1), [*np.eye(3).ravel(), *start], rtol=1e-10, atol=1e-10).y[:, -1]
    quaternion, axis, spin = (0.0, 0.0, 0.0, 1.0), UP, start
    for _ in range(100):
        quaternion, axis, spin = turned_freely(quaternion, axis, spin, 44 / 26 - 1, 0.001, ZERO)
    assert Rotation.from_quat(quaternion).as_matrix().ravel() == pytest.approx(end[:9], abs=1e-5)
    assert spin == pytest.approx(end[:9].reshape(3, 3) @ end[9:], abs=1e-3)
