"""What every shape promises, and what is particular to the smooth and the Chinese stone."""

import math

import numpy as np
import pytest

from goishi_meshes import Biconvex, Chinese, ShapeError, SmoothBiconvex, mass_properties, tessellate
from tests.support.mechanics import outline
from tests.support.shapes import random_shape, solid_of


@pytest.mark.parametrize("seed", range(60))
def test_any_shape_is_convex_and_has_its_measures(seed):
    shape = random_shape(seed)
    points = outline(shape, 200)
    assert (2 * points[:, 0].max(), np.ptp(points[:, 1])) == pytest.approx((shape.width_mm, shape.height_mm))
    for piece, following in zip(shape.profile, shape.profile[1:], strict=False):
        assert piece.points(np.array(piece.end_rad)) == pytest.approx(
            following.points(np.array(following.start_rad)), abs=1e-7
        )
    (a, b), (c, d) = np.diff(points[:-1], axis=0).T, np.diff(points[1:], axis=0).T
    assert (a * d - b * c).max() < 1e-12, "the outline turns the wrong way"
    angles = np.linspace(0, np.pi, 50)
    reach = (points @ [np.sin(angles), np.cos(angles)]).max(axis=0)
    assert shape.supports_mm(np.cos(angles)) == pytest.approx(reach, rel=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_any_shape_has_the_mass_properties_that_trimesh_finds_in_a_fine_mesh(seed):
    shape = random_shape(seed)
    solid = solid_of(tessellate(shape, 2e-5 * shape.width_mm))
    diametral, _, axial = solid.moment_inertia.diagonal() / solid.volume
    assert (solid.volume, diametral, axial) == pytest.approx(mass_properties(shape), rel=5e-4)
    assert solid.center_mass == pytest.approx([0, 0, 0], abs=2e-5 * shape.width_mm)


def test_sharp_stones_have_the_textbook_figures_of_spherical_caps():
    radius, height = 11, 7
    volume = math.pi * height * (3 * radius**2 + height**2) / 6
    sphere = (radius**2 + height**2) / (2 * height)
    assert mass_properties(Chinese(22, 7, 0)).volume_mm3 == pytest.approx(volume, rel=1e-12)
    assert Chinese(22, 7, 0).rest_height_mm == pytest.approx(
        height * (4 * sphere - height) / (12 * sphere - 4 * height)
    )
    for lens in (Biconvex(22, 14, 0), SmoothBiconvex(22, 14, 0)):
        assert mass_properties(lens).volume_mm3 == pytest.approx(2 * volume, rel=1e-12)


def curvature_round_the_join(shape):
    """Just above and just below it, from the circles through three points of the outline."""
    join = shape.bevel_tilt_rad
    curvatures = []
    for piece, side in zip(shape.profile, (-1, 1), strict=False):
        step = 1e-4 * shape.bevel_mm / shape.height_mm
        a, b, c = np.transpose(piece.points(join + side * step * np.arange(3)))
        (p, q), (r, s) = b - a, c - a
        curvatures.append(2 * abs(p * s - q * r) / (math.dist(a, b) * math.dist(b, c) * math.dist(a, c)))
    return curvatures


@pytest.mark.parametrize("seed", range(20))
def test_the_smooth_rim_meets_spherical_caps_with_their_curvature_and_the_torus_does_not(seed):
    random = np.random.default_rng(seed)
    height = 22 * random.uniform(0.1, 0.8)
    measures = 22, height, height * random.uniform(0.08, 0.9)
    cap, rim = curvature_round_the_join(smooth := SmoothBiconvex(*measures))
    assert rim == pytest.approx(cap, rel=0.02)
    cap, rim = curvature_round_the_join(Biconvex(*measures))
    assert rim > 1.2 * cap
    rho, z = outline(smooth).T
    on_cap = z >= smooth.bevel_mm / 2
    assert np.hypot(rho, z + smooth.cap_offset_mm)[on_cap] == pytest.approx(smooth.cap_radius_mm, rel=1e-12)


def test_a_chinese_stone_is_flat_underneath_with_a_low_centre_of_mass():
    shape = Chinese(23, 9, 2)
    vertices = tessellate(shape).vertices
    base = vertices[vertices[:, 2] < 1e-9 - shape.rest_height_mm]
    assert np.hypot(base[:, 0], base[:, 1]).max() > 9.5
    assert 0.33 < shape.rest_height_mm / shape.height_mm < 0.42
    assert shape.profile[0].points(np.array(shape.bevel_tilt_rad))[1] + shape.rest_height_mm == pytest.approx(
        2
    )


def test_a_dome_that_would_overhang_is_refused():
    with pytest.raises(ShapeError, match="overhang"):
        Chinese(22, 13, 1.5)
