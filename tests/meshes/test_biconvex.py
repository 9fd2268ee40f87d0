import math

import pytest
import trimesh

from goishi_meshes import Biconvex, ShapeError, mass_properties, tessellate

# Worked out separately, by solving for the sharp stone's width: r, d, r₁, r₂, θ_b, volume, k_x², k_z².
WORKED = {
    (21.9, 9.2, 1.5): (16.5163, 11.9163, 9.9720, 0.9780, 39.92, 1972.78, 25.7376, 44.0627),
    (22, 6.3, 2): (25.9591, 22.8091, 9.9097, 1.0903, 23.48, 1468.52, 25.4070, 47.2723),
    (22, 11.3, 2): (14.4283, 8.7783, 9.5245, 1.4755, 47.33, 2493.14, 28.1247, 44.8672),
}


@pytest.mark.parametrize("measures", WORKED)
def test_radii_and_mass_match_the_worked_figures(measures):
    shape, (*radii, tilt, volume, diametral, axial) = Biconvex(*measures), WORKED[measures]
    found = shape.cap_radius_mm, shape.cap_offset_mm, shape.rim_radius_mm, shape.bevel_radius_mm
    assert found == pytest.approx(radii, abs=6e-5)
    assert math.degrees(shape.bevel_tilt_rad) == pytest.approx(tilt, abs=0.006)
    assert mass_properties(shape) == pytest.approx((volume, diametral, axial), rel=4e-6)


def test_a_fine_mesh_has_the_exact_mass_properties_by_trimesh():
    shape = Biconvex(25, 12, 4)
    mesh = tessellate(shape, 0.0005)
    solid = trimesh.Trimesh(mesh.vertices, mesh.faces)
    diametral, _, axial = solid.moment_inertia.diagonal() / solid.volume
    assert (solid.volume, diametral, axial) == pytest.approx(mass_properties(shape), rel=3e-4)


def test_the_caps_meet_the_bevel_at_half_its_height():
    cap, bevel, _ = Biconvex(22, 9, 2.5).profile
    assert cap.points(cap.end_rad) == pytest.approx(bevel.points(bevel.start_rad))
    assert cap.points(cap.end_rad)[1] == pytest.approx(1.25)


@pytest.mark.parametrize(
    ("measures", "cause"),
    [
        ((22, 9, 9.5), "bevel"),
        ((22, 9, -0.1), "bevel"),
        ((9, 22, 1), "less than the width"),
        ((math.nan, 9, 1), "width"),
        ((22, math.inf, 1), "height"),
        ((-22, 9, 1), "positive"),
        ((1e9, 9, 1), "width"),
        ((22, 0.5, 0.1), "a tenth"),
    ],
)
def test_impossible_shapes_are_refused(measures, cause):
    with pytest.raises(ShapeError, match=cause):
        Biconvex(*measures)
