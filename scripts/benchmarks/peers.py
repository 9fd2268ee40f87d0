"""The pile of `piles.py` in other engines, on one core and with nothing asleep.

Each function sets the scene up, and returns one that runs it for a time and gives the stones. Friction and
restitution are those between Goishi's stones. Lengths are centimetres, which suit the engines' tolerances.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from goishi import Pose, Stone
from goishi.core.pose import GRAVITY_MM_S2
from goishi_meshes import Shape, tessellate, tolerance_for

# Between the stones of the benchmark's piles.
FRICTION = 0.25
RESTITUTION = 0.6

Run = Callable[[float], list[Stone]]

_GRAVITY = (0, 0, -GRAVITY_MM_S2 / 10)


def _walls(side_mm: float) -> list[tuple[NDArray[np.float64], NDArray[np.float64]]]:
    """The normal and a point of the floor and of each wall."""
    normals = np.array([(0, 0, 1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)], float)
    return [(normal, -normal * side_mm / 20 * (not normal[2])) for normal in normals]


def _core(shape: Shape) -> NDArray[np.float64]:
    """78 points of the sharp lens that gives the stone when it is grown by its bevel's radius."""
    radius, rings = shape.cap_radius_mm - shape.bevel_radius_mm, []
    for share, count in ((0, 1), (1 / 3, 8), (2 / 3, 16), (1, 28)):
        polar, around = share * shape.bevel_tilt_rad, np.arange(count) * 2 * math.pi / count
        rho, z = radius * math.sin(polar), radius * math.cos(polar) - shape.cap_offset_mm
        for side in (1, -1) if share < 1 else (1,):
            rings.append(
                np.column_stack([rho * np.cos(around), rho * np.sin(around), np.full(count, side * z)])
            )
    return np.concatenate(rings) / 10


def _at(stone: Stone, position_cm: Sequence[float], quaternion: Sequence[float]) -> Stone:
    return stone._replace(pose=Pose(tuple(10 * along for along in position_cm), tuple(quaternion)))


def in_pybullet(stones: list[Stone], side_mm: float) -> Run:
    """Rigid bodies of 78 points with a margin, at 500 Hz."""
    from goishi.physics.bullet.quiet_import import pybullet

    kind, at = stones[0].kind, {"physicsClientId": pybullet.connect(pybullet.DIRECT)}
    surface = {"lateralFriction": math.sqrt(FRICTION), "restitution": math.sqrt(RESTITUTION), **at}
    pybullet.setGravity(*_GRAVITY, **at)
    pybullet.setTimeStep(1 / 500, **at)
    for normal, point in _walls(side_mm):
        plane = pybullet.createCollisionShape(pybullet.GEOM_PLANE, planeNormal=normal, **at)
        wall = pybullet.createMultiBody(0, plane, basePosition=point, useMaximalCoordinates=True, **at)
        pybullet.changeDynamics(wall, -1, **surface)
    hull = pybullet.createCollisionShape(pybullet.GEOM_MESH, vertices=_core(kind.shape).tolist(), **at)
    holder = pybullet.createMultiBody(1, hull, **at)  # only a multibody can set a shape's margin
    pybullet.changeDynamics(holder, -1, collisionMargin=kind.shape.bevel_radius_mm / 10, **at)
    pybullet.removeBody(holder, **at)
    bodies = []
    for _, _, (position, quaternion) in stones:
        place = {"basePosition": np.divide(position, 10), "baseOrientation": quaternion}
        bodies.append(pybullet.createMultiBody(kind.mass_g, hull, useMaximalCoordinates=True, **place, **at))
        inertia = np.divide(kind.inertia_g_mm2, 100)
        pybullet.changeDynamics(bodies[-1], -1, mass=kind.mass_g, localInertiaDiagonal=inertia, **surface)

    def run(duration_s: float) -> list[Stone]:
        for _ in range(round(500 * duration_s)):
            pybullet.stepSimulation(**at)
        poses = (pybullet.getBasePositionAndOrientation(body, **at) for body in bodies)
        return [_at(stone, *pose) for stone, pose in zip(stones, poses, strict=True)]

    return run


def in_mujoco(stones: list[Stone], side_mm: float) -> Run:
    """Hulls of about 300 points, at 1 kHz, by conjugate gradients and with the stiffest stable contact."""
    import mujoco

    def text(values: Sequence[float]) -> str:
        return " ".join(map(str, np.ravel(values)))

    shape = stones[0].kind.shape
    points = text(tessellate(shape, tolerance_for(shape, 604)).vertices / 10)
    planes = "".join(
        f'<geom type="plane" size="0 0 1" zaxis="{text(normal)}" pos="{text(point)}"/>'
        for normal, point in _walls(side_mm)
    )
    bodies = "".join(
        f'<body pos="{text(np.divide(position, 10))}" quat="{text(np.roll(quaternion, 1))}">'
        '<freejoint/><geom type="mesh" mesh="stone"/></body>'
        for _, _, (position, quaternion) in stones
    )
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco>
          <option timestep="0.001" gravity="{text(_GRAVITY)}" solver="CG"/>
          <size memory="200M"/>
          <default><geom friction="{FRICTION}" solref="0.002 1"/></default>
          <asset><mesh name="stone" vertex="{points}"/></asset>
          <worldbody>{planes}{bodies}</worldbody>
        </mujoco>""")
    data = mujoco.MjData(model)

    def run(duration_s: float) -> list[Stone]:
        mujoco.mj_step(model, data, round(1000 * duration_s))
        poses = data.qpos.reshape(-1, 7)
        return [
            _at(stone, pose[:3], np.roll(pose[3:], -1)) for stone, pose in zip(stones, poses, strict=True)
        ]

    return run


def in_rapier(stones: list[Stone], side_mm: float) -> Run:
    """Round hulls of 78 points, at 500 Hz with four substeps."""
    import rapier3d as rapier

    shape, world = stones[0].kind.shape, rapier.PhysicsWorld(gravity=_GRAVITY)
    world.set_num_threads(1)
    parameters = world.integration_parameters
    parameters.dt, parameters.num_solver_iterations, parameters.length_unit = 1 / 500, 4, 1.0
    parameters.normalized_max_corrective_velocity = 100
    parameters.contact_softness = parameters.static_contact_softness = rapier.SpringCoefficients(120, 5)
    parameters.normalized_max_linear_velocity, parameters.normalized_prediction_distance = 1000, 0.1
    for normal, point in _walls(side_mm):
        wall = rapier.Collider.halfspace(tuple(normal)).translation(tuple(point))
        world.add_collider(wall.friction(FRICTION).restitution(RESTITUTION))
    hull = rapier.Collider.round_convex_hull(_core(shape).astype(np.float32), shape.bevel_radius_mm / 10)
    handles = []
    for _, _, (position, quaternion) in stones:
        body = rapier.RigidBody.dynamic().translation(tuple(np.divide(position, 10))).can_sleep(False)
        body = body.rotation(tuple(Rotation.from_quat(quaternion).as_rotvec()))
        handles.append(world.add_body(body, colliders=[hull.friction(FRICTION).restitution(RESTITUTION)]))

    def run(duration_s: float) -> list[Stone]:
        for _ in range(round(500 * duration_s)):
            world.step()
        bodies = (world.rigid_bodies[handle] for handle in handles)
        return [
            _at(
                stone,
                tuple(body.translation),
                Rotation.from_rotvec(tuple(body.rotation.scaled_axis)).as_quat(),
            )
            for stone, body in zip(stones, bodies, strict=True)
        ]

    return run
