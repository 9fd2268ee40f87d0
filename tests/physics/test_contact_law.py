"""Friction, restitution and resistance, measured from motion on every kind of solid and on both solvers.

A stone is put with the pole of its cap on a surface, and gravity is turned to press it there. The changes of
its momentum and angular momentum give the force and the couple at the contact.
"""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from goishi import MATERIALS, Color, Equipment, Goban, StoneKind
from goishi.core.pose import STILL, Motion, Pose
from goishi.equipment.contact import contact_law, rolling_arm_mm
from goishi.equipment.scene import ENDLESS_BOARD, Scene, box_scene
from goishi.equipment.stones import Stone
from goishi.physics.solvers import SOLVERS, new_world
from goishi_meshes import Biconvex
from tests.support.mechanics import GRAVITY

SHAPE = Biconvex(16.0, 10.0)  # round enough to touch a lid's wall at one point
POLE_MM = SHAPE.height_mm / 2
SLATE, GLASS = MATERIALS["slate"], MATERIALS["glass"]
RUBBER = replace(SLATE, name="rubber", friction=1.1, restitution=0.85, rolling_mm=0.3, spinning_mm=0.5)
RUBBER = replace(RUBBER, tangential_restitution=0.6, stone_friction=0.6, stone_tangential_restitution=0.8)
ICE = replace(GLASS, name="ice", friction=0.1, restitution=0.2, rolling_mm=0.005, spinning_mm=0.008)
ICE = replace(ICE, tangential_restitution=0.2, stone_friction=0.1, stone_restitution=0.3)
TABLE = Equipment(Goban().on_legs())
UP = np.array([0.0, 0.0, 1.0])
PRESS_S = 0.002


class Site(NamedTuple):
    """A point of a surface, and the surface's outward normal there."""

    scene: Scene
    made_of: object  # a solid's surface, or a stone's material
    point_mm: np.ndarray
    normal: np.ndarray
    loose: tuple = ()


def on_solid(scene, name, offset_mm, normal=UP):
    solid = scene.solid(name)
    return Site(scene, solid.surface, np.add(solid.pose.position_mm, offset_mm), np.array(normal, float))


def on_dish(name, angle_rad=None):
    """The middle of a dish's bed, or the point of its inner wall at an angle of its ellipse."""
    scene = TABLE.scene(open_bowls=True)
    hollow = scene.solid(name).geometry
    if angle_rad is None:
        return on_solid(scene, name, (0, 0, hollow.inner_mm[0, 1]))
    (rho, z), (a, b) = hollow.inner.centre_mm, hollow.inner.axes_mm
    sine, cosine = np.sin(angle_rad), np.cos(angle_rad)
    normal = np.array([-b * sine, 0, a * cosine])
    return on_solid(scene, name, (rho + a * sine, 0, z - b * cosine), normal / np.linalg.norm(normal))


def on_stone(fixed):
    under = Stone(1, StoneKind(SHAPE, GLASS, Color.WHITE), Pose((0.0, 0.0, POLE_MM)))
    scene = replace(ENDLESS_BOARD, fixed_stones=(under,) if fixed else ())
    return Site(scene, GLASS, 2 * POLE_MM * UP, UP, () if fixed else (under,))


def on_leg():
    outline_mm = TABLE.scene().solid("leg 1").geometry.outer_mm
    radius_mm, z_mm = outline_mm[outline_mm[:, 0].argmax()]
    return on_solid(TABLE.scene(), "leg 1", (radius_mm, 0, z_mm), (1, 0, 0))


SITES = {
    "board's top": on_solid(TABLE.scene(), "board", (0, 0, TABLE.goban.thickness_mm / 2)),
    "board's side": on_solid(TABLE.scene(), "board", (TABLE.goban.half_outline_mm[0], 0, 0), (1, 0, 0)),
    "floor": on_solid(TABLE.scene(), "floor", (0, 600, 0)),
    "box's wall": on_solid(box_scene((100, 100)), "left wall", (0, 0, 50), (1, 0, 0)),
    "leg": on_leg(),
    "bowl's bed": on_dish("black bowl"),
    "bowl's wall": on_dish("black bowl", 1.65),
    "lid's bed": on_dish("black lid"),
    "lid's wall": on_dish("black lid", 1.1),
    "fixed stone": on_stone(fixed=True),
    "loose stone": on_stone(fixed=False),
}


def run(solver, site, material, centre_mm, motion, gravity_mm_s2, duration_s, refinement=1):
    """Return the state of a stone whose axis starts along the normal, and the motion of a loose stone."""
    turn, _ = Rotation.align_vectors(site.normal, UP)
    stone = Stone(0, StoneKind(SHAPE, material, Color.BLACK), Pose(tuple(centre_mm), tuple(turn.as_quat())))
    with new_world(solver, site.loose, site.scene, refinement) as world:
        world.add(stone, Motion(*map(tuple, motion)))
        world.accelerate(tuple(gravity_mm_s2 * site.normal - GRAVITY * UP))
        world.advance(duration_s, 0.001)
        return world.state(0), world.state(1).motion if site.loose else STILL


@cache
def felt(solver, name):
    """Return a site as a solver has it. pybullet's curved surfaces are made of facets."""
    site = SITES[name]
    if "stone" not in name:  # the impulse on a stone with no friction is along the normal
        slippery = replace(SLATE, friction=0.0, restitution=0.0)
        start_mm, velocity = site.point_mm + (POLE_MM + 4) * site.normal, -100 * site.normal
        struck, _ = run(solver, site, slippery, start_mm, (velocity, 0 * UP), 0, 0.046)
        impulse = struck.motion.velocity_mm_s - velocity
        site = site._replace(normal=impulse / np.linalg.norm(impulse))
    sticky = replace(SLATE, friction=2.0, restitution=0.0, rolling_mm=1.0)
    start_mm = site.point_mm + (POLE_MM + (0.05 if "stone" in name else 4)) * site.normal
    lying, _ = run(solver, site, sticky, start_mm, (0 * UP, 0 * UP), GRAVITY, 0.05)
    height_mm = (lying.stone.pose.position_mm - site.point_mm) @ site.normal
    return site._replace(point_mm=site.point_mm + (height_mm - POLE_MM) * site.normal)


def pressed(solver, site, material, slip_mm_s=0 * UP, spin_rad_s=0 * UP):
    """Return the mean force and couple at the contact, each over the normal force."""
    lever_mm = POLE_MM * site.normal
    velocity = slip_mm_s + np.cross(spin_rad_s, lever_mm)
    end, _ = run(solver, site, material, site.point_mm + lever_mm, (velocity, spin_rad_s), GRAVITY, PRESS_S)
    impulse = end.motion.velocity_mm_s - velocity + GRAVITY * PRESS_S * site.normal
    diametral, _, axial = np.divide(end.stone.kind.inertia_g_mm2, end.stone.kind.mass_g)
    change = end.motion.angular_velocity_rad_s - spin_rad_s
    turning = diametral * change + (axial - diametral) * (change @ site.normal) * site.normal
    return np.array([impulse, turning + np.cross(lever_mm, impulse)]) / (impulse @ site.normal)


def tangent_of(site):
    """A direction along the surface, which is neither of a solver's own axes."""
    across = np.cross(site.normal, (0, 1, 0))
    return 0.8 * across + 0.6 * np.cross(site.normal, across)


def resistance_mm(solver, site, material, spin_rad_s):
    """Return the couple against a spin over the normal force. Both senses are tried, so a bias cancels."""
    forwards, backwards = (pressed(solver, site, material, spin_rad_s=s * spin_rad_s)[1] for s in (1, -1))
    return (backwards - forwards) @ spin_rad_s / np.linalg.norm(spin_rad_s) / 2


@pytest.fixture(params=SOLVERS)
def solver(request):
    return request.param


@pytest.fixture(params=SITES)
def site(request, solver):
    return felt(solver, request.param)


@pytest.fixture(params=[SLATE, RUBBER, ICE], ids=str)
def material(request):
    return request.param


def test_restitution(solver, site, material):
    raised = tuple(stone._replace(pose=stone.pose.raised(1)) for stone in site.loose)  # clear of the board
    start_mm = site.point_mm + (POLE_MM + 0.3 + len(raised)) * site.normal
    motion = -300 * site.normal, 0 * UP
    end, other = run(solver, site._replace(loose=raised), material, start_mm, motion, 0, 0.003)
    restitution = np.subtract(end.motion.velocity_mm_s, other.velocity_mm_s) @ site.normal / 300
    assert restitution == pytest.approx(contact_law(material, site.made_of).restitution, rel=0.01)


def slip_after_impact(solver, site, material, slip_mm_s, refinement=1):
    """Return the slip that an impact at 300 mm/s leaves, and the impulse's ratio of tangential to normal."""
    raised = tuple(stone._replace(pose=stone.pose.raised(1)) for stone in site.loose)
    tangent = tangent_of(site)
    lever_mm = -POLE_MM * site.normal
    velocity = slip_mm_s * tangent - 300 * site.normal
    start_mm = site.point_mm + (POLE_MM + len(raised)) * site.normal - 0.001 * velocity
    end, other = run(
        solver, site._replace(loose=raised), material, start_mm, (velocity, 0 * UP), 0, 0.002, refinement
    )
    slip = end.motion.velocity_mm_s + np.cross(end.motion.angular_velocity_rad_s, lever_mm)
    slip -= other.velocity_mm_s + np.cross(other.angular_velocity_rad_s, -lever_mm)
    impulse = end.motion.velocity_mm_s - velocity
    return slip @ tangent, -(impulse @ tangent) / (impulse @ site.normal)


def test_an_impact_that_grips_reverses_a_share_of_the_slip(solver, site, material):
    # Both senses are tried, so that a small error in the normal cancels.
    forwards, backwards = (slip_after_impact(solver, site, material, slip)[0] for slip in (30, -30))
    expected = contact_law(material, site.made_of).tangential_restitution
    assert (backwards - forwards) / 60 == pytest.approx(expected, abs=0.02)


def test_an_impact_that_cannot_grip_slides(solver, site):
    # An impact comes up to a step early. On a wall that nearly fits the cap, that turns its normal by 3°.
    refinement = 32 if solver == "exact" and site is felt(solver, "lid's wall") else 1
    slip_mm_s, friction = slip_after_impact(solver, site, ICE, 200, refinement)
    assert slip_mm_s > 0
    assert friction == pytest.approx(contact_law(ICE, site.made_of).friction, abs=0.01)


def test_friction(solver, site, material):
    force, _ = pressed(solver, site, material, slip_mm_s=60 * tangent_of(site))
    # On a curved surface the normal turns by a few thousandths of a radian as the stone slides.
    expected = pytest.approx(contact_law(material, site.made_of).friction, abs=0.01)
    assert -force @ tangent_of(site) == expected


def excess_resistance(solver, site, material):
    """pybullet cannot split the resistance between two stones whose friction differs. This is its factor."""
    if solver != "pybullet" or not site.loose:
        return 1
    ratio = np.sqrt(material.stone_friction / site.made_of.stone_friction)
    return (ratio + 1 / ratio) / 2


def test_rolling_resistance(solver, site, material):
    arm_mm = contact_law(material, site.made_of).rolling_mm
    speed_rad_s = 1.5 * arm_mm  # it outlasts the measurement, but hardly tilts the stone
    measured_mm = resistance_mm(solver, site, material, speed_rad_s * tangent_of(site))
    assert measured_mm == pytest.approx(arm_mm * excess_resistance(solver, site, material), rel=0.04)


def test_spinning_resistance(solver, site, material):
    arm_mm = contact_law(material, site.made_of).spinning_mm
    measured_mm = resistance_mm(solver, site, material, 5 * site.normal)
    assert measured_mm == pytest.approx(arm_mm * excess_resistance(solver, site, material), rel=0.04)


@pytest.mark.parametrize("name", [name for name in SITES if "stone" not in name])
def test_rolling_resistance_on_a_solid_grows_with_speed(solver, name):
    site = felt(solver, name)
    material = replace(SLATE, rolling_mm=0.2, rolling_mm_per_rad_s=0.1)
    law = contact_law(material, site.made_of)
    is_level = site.normal[2] > 0.999
    # pybullet gives the growth only on level ground.
    expected_mm = rolling_arm_mm(law, 2.0) if is_level or solver != "pybullet" else law.rolling_mm
    measured_mm = resistance_mm(solver, site, material, 2.0 * tangent_of(site))
    assert measured_mm == pytest.approx(expected_mm, rel=0.06)
