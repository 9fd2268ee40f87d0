"""pybullet, in Goishi's units and terms."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, repeat
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import GRAVITY_MM_S2, UPRIGHT, ZERO, Motion, Pose, Vector
from goishi.equipment.contact import BOUNCE_THRESHOLD_MM_S, ContactLaw, contact_law, rolling_arm_mm
from goishi.equipment.geometry import Plane
from goishi.equipment.materials import Material
from goishi.equipment.stones import StoneKind
from goishi.physics.bullet import coefficients
from goishi.physics.bullet.colliders import (
    BOARD,
    Block,
    ColliderSet,
    Fixture,
    Hull,
    LevelBase,
    core_points,
)
from goishi.physics.bullet.quiet_import import pybullet
from goishi.physics.laws import GRIP_FORCE_IN_WEIGHTS, GRIP_LAG_S
from goishi_meshes.profile import Arc

# Bullet's fixed tolerances suit objects about one unit across, so it works in centimetres and grams.
UNIT_MM = 10.0

# Bullet acts on contacts that are still open, and would bounce a stone early and weakly off them.
# These are the gaps at which a contact starts to count.
_GROUND_REACH_MM = 1e-6
_BASE_REACH_MM = 1e-4  # a flat base must still bear on one edge as the other strikes
_HULL_REACH_MM = 5e-3
_HULL_REACH_MM_S = 7.5  # a blow loses the gap over the step from its speed, so short steps need less reach
# Bullet frees a removed body's memory only when the world is reset.
_BODIES_PER_RESET = 1000
_BASE_BALLS = 8
_FAR_ABOVE = (0.0, 0.0, 1000.0)

# Collision groups. The rest go to each ground, and to the fixtures that stones of each material meet.
_HULL, _FOOTING, _FIRST_FREE_GROUP = 1, 2, 4
_BASE, _HULL_LINK = -1, 0
_STATE_UNITS = np.repeat([UNIT_MM, 1, UNIT_MM, 1], [3, 4, 3, 3])

_MASSLESS_LINK = {
    "linkMasses": [0],
    "linkVisualShapeIndices": [-1],
    "linkPositions": [ZERO],
    "linkOrientations": [UPRIGHT],
    "linkInertialFramePositions": [ZERO],
    "linkInertialFrameOrientations": [UPRIGHT],
    "linkParentIndices": [0],
    "linkJointTypes": [pybullet.JOINT_FIXED],
    "linkJointAxis": [(0, 0, 1)],
}

# Rows of position, quaternion, velocity and angular velocity.
States = NDArray[np.float64]
_Collider = Arc | LevelBase | Hull | Block | Plane


class Step(NamedTuple):
    """What one call of `advance` does."""

    span_s: float
    steps: int
    recovery_s: float  # how long a penetration takes to close


class Engine:
    """A pybullet world. Borrow one and give it back: each new connection leaks memory."""

    _idle: ClassVar["list[Engine]"] = []

    @classmethod
    def borrow(cls) -> "Engine":
        try:
            return cls._idle.pop()
        except IndexError:
            return cls()

    def __init__(self) -> None:
        self._client: int = pybullet.connect(pybullet.DIRECT)
        self._bodies: set[int] = set()
        self._groups: dict[float | Material, int] = {}  # by a ground's height, or a material
        self._board = self._bodies_made = 0
        self._hull_reach_mm = _HULL_REACH_MM
        self._reset()

    def give_back(self) -> None:
        for body in self._bodies - {self._board}:
            self.remove(body)
        self._groups = {BOARD.z_mm: _FIRST_FREE_GROUP}
        self._hull_reach_mm = _HULL_REACH_MM
        self.accelerate_frame(ZERO)
        if self._bodies_made >= _BODIES_PER_RESET:
            self._reset()
        self._idle.append(self)

    def _reset(self) -> None:
        self._shapes: dict[_Collider, int] = {}
        self._bodies, self._groups, self._bodies_made = set(), {}, 0
        self._step: Step | None = None
        pybullet.resetSimulation(pybullet.RESET_USE_DISCRETE_DYNAMICS_WORLD, self._client)
        self.accelerate_frame(ZERO)
        pybullet.setPhysicsEngineParameter(
            collisionFilterMode=0,  # both bodies must accept each other
            contactSlop=0,
            numSolverIterations=25,
            solverResidualThreshold=1e-9,
            # Sorted pairs, solved as one batch, keep results free of what this world held before.
            deterministicOverlappingPairs=1,
            minimumSolverIslandSize=1_000_000,
            physicsClientId=self._client,
        )
        self._ground_group(BOARD.z_mm)  # nearly every world needs it, so it stays
        (self._board,) = self._bodies

    def accelerate_frame(self, acceleration_mm_s2: Vector) -> None:
        """Stones on furniture that accelerates feel it as gravity the other way."""
        x, y, z = acceleration_mm_s2
        pybullet.setGravity(*_to_engine((-x, -y, -z - GRAVITY_MM_S2)), self._client)

    def limit_step(self, longest_s: float) -> bool:
        """Suit new hulls to steps of at most this length, and say whether the present ones are unsuited."""
        before_mm, self._hull_reach_mm = (
            self._hull_reach_mm,
            min(_HULL_REACH_MM, _HULL_REACH_MM_S * longest_s),
        )
        return self._hull_reach_mm != before_mm

    def add_stone(self, kind: StoneKind, pose: Pose, motion: Motion, colliders: ColliderSet) -> int:
        material, client = kind.material, self._client
        ground = colliders.ground or BOARD
        ground_group = self._ground_group(ground.z_mm) if colliders.ground else 0
        link = (
            {"linkCollisionShapeIndices": [self._shape(colliders.hull)], **_MASSLESS_LINK}
            if colliders.hull
            else {}
        )
        body = self._create(kind.mass_g, colliders.footing, pose, **link)
        on_edge = (
            kind.shape.has_flat_base
            and isinstance(colliders.footing, Arc)
            and colliders.footing.centre_rho_mm
        )
        self._configure(
            (body, _BASE),
            (_FOOTING, ground_group),
            mass=kind.mass_g,  # without it Bullet ignores the inertia
            localInertiaDiagonal=[moment / UNIT_MM**2 for moment in kind.inertia_g_mm2],
            linearDamping=0,
            angularDamping=0,
            maxJointVelocity=1e9,
            **_surface(coefficients.of_ground_collider(contact_law(material, ground.surface))),
            contactProcessingThreshold=(_BASE_REACH_MM if on_edge else _GROUND_REACH_MM) / UNIT_MM,
        )
        if colliders.hull:
            self._configure(
                (body, _HULL_LINK),
                (_HULL, _HULL | self._fixture_group(material)),
                **_surface(coefficients.of_hull(material)),
                contactProcessingThreshold=self._hull_reach_mm / UNIT_MM,
            )
        pybullet.resetBaseVelocity(
            body, _to_engine(motion.velocity_mm_s), motion.angular_velocity_rad_s, client
        )
        return body

    def add_fixture(self, fixture: Fixture, met_by: Material) -> int:
        """Add a fixture that only the hulls of stones of one material meet, and return its body."""
        body = self._create(0, fixture.collider, fixture.pose, useMaximalCoordinates=True)
        surface = _surface(coefficients.of_fixture(met_by, fixture.made_of))
        self._configure((body, _BASE), (self._fixture_group(met_by), _HULL), **surface)
        return body

    def _fixture_group(self, met_by: Material) -> int:
        return self._groups.setdefault(met_by, _FIRST_FREE_GROUP << len(self._groups))

    def _ground_group(self, z_mm: float) -> int:
        """Return the collision group of the ground at this height, which is added if it is new."""
        if z_mm not in self._groups:
            self._groups[z_mm] = _FIRST_FREE_GROUP << len(self._groups)
            plane = self._create(0, Plane(), Pose((0, 0, z_mm)), useMaximalCoordinates=True)
            self._configure((plane, _BASE), (self._groups[z_mm], _FOOTING), **_surface(coefficients.GROUND))
        return self._groups[z_mm]

    def _create(self, mass_g: float, collider: _Collider, pose: Pose, **options: object) -> int:
        body: int = pybullet.createMultiBody(
            mass_g,
            self._shape(collider),
            basePosition=_to_engine(pose.position_mm),
            baseOrientation=pose.quaternion,
            physicsClientId=self._client,
            **options,
        )
        self._bodies.add(body)
        self._bodies_made += 1
        return body

    def _configure(self, part: tuple[int, int], group_and_mask: tuple[int, int], **dynamics: object) -> None:
        pybullet.changeDynamics(*part, physicsClientId=self._client, **dynamics)
        pybullet.setCollisionFilterGroupMask(*part, *group_and_mask, self._client)

    def _shape(self, collider: _Collider) -> int:
        if collider not in self._shapes:
            geometry, rounding_mm = _geometry(collider)
            several = isinstance(collider, LevelBase)
            create = pybullet.createCollisionShapeArray if several else pybullet.createCollisionShape
            self._shapes[collider] = create(physicsClientId=self._client, **geometry)
            if rounding_mm:
                # The margin belongs to the shape, but pybullet can set it only through a body's base.
                holder = self._create(1, collider, Pose(ZERO))
                self._configure((holder, _BASE), (0, 0), collisionMargin=rounding_mm / UNIT_MM)
                self.remove(holder)
        return self._shapes[collider]

    def remove(self, body: int) -> None:
        """Take a body out of the engine, with any grip on it."""
        self._bodies.remove(body)
        pybullet.removeBody(body, self._client)

    def read(self, body: int) -> tuple[Pose, Motion]:
        (x, y, z), quaternion = pybullet.getBasePositionAndOrientation(body, self._client)
        (vx, vy, vz), spin = pybullet.getBaseVelocity(body, self._client)
        return (
            Pose((x * UNIT_MM, y * UNIT_MM, z * UNIT_MM), quaternion),
            Motion((vx * UNIT_MM, vy * UNIT_MM, vz * UNIT_MM), spin),
        )

    def grip(self, body: int) -> int:
        grip: int = pybullet.createConstraint(
            body, _BASE, -1, -1, pybullet.JOINT_FIXED, ZERO, ZERO, ZERO, physicsClientId=self._client
        )
        return grip

    def pull(self, grip: int, target: States, kind: StoneKind) -> None:
        """Call this after `prepare`: pybullet turns the force into an impulse with the current step."""
        pose = (target / _STATE_UNITS[:7]).tolist()
        pybullet.changeConstraint(grip, pose[:3], pose[3:], _grip_force(kind), physicsClientId=self._client)

    def let_go(self, grip: int) -> None:
        pybullet.removeConstraint(grip, self._client)

    def prepare(self, step: Step) -> None:
        if step == self._step:
            return
        # Bullet counts its substeps out of a running total of time, where rounding can drop one.
        # With a step that has few digits, all its sums are exact.
        digits, exponent = math.frexp(step.span_s / step.steps)
        self._step, dt_s = step, math.ldexp(round(digits * 2**32), exponent - 32)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=dt_s * step.steps,
            numSubSteps=step.steps,
            contactERP=min(dt_s / step.recovery_s, 0.5),
            erp=dt_s / GRIP_LAG_S,
            # Bullet adds a step's gravity before it measures the speed of an impact.
            restitutionVelocityThreshold=(BOUNCE_THRESHOLD_MM_S + GRAVITY_MM_S2 * dt_s) / UNIT_MM,
            physicsClientId=self._client,
        )

    def advance(self) -> None:
        pybullet.stepSimulation(self._client)

    def restart(self, body: int, state: States) -> None:
        """Give a body a new state, and make it forget its contacts by lifting it clear for a moment."""
        values, client = (state / _STATE_UNITS).tolist(), self._client
        pybullet.resetBasePositionAndOrientation(body, _FAR_ABOVE, UPRIGHT, client)
        pybullet.performCollisionDetection(client)
        pybullet.resetBasePositionAndOrientation(body, values[:3], values[3:7], client)
        pybullet.resetBaseVelocity(body, values[7:10], values[10:], client)

    def follow_rolling(self, body: int, law: ContactLaw) -> None:
        """Give a body the rolling resistance of its present speed. Bullet's own is constant."""
        wx, wy, _ = pybullet.getBaseVelocity(body, self._client)[1]
        arm = rolling_arm_mm(law, math.hypot(wx, wy)) / UNIT_MM
        pybullet.changeDynamics(body, _BASE, rollingFriction=arm, physicsClientId=self._client)

    def sample(self, body: int, count: int, law: ContactLaw) -> States:
        """(count, 13): a body's state after each of so many advances, given its law with the ground."""
        resistances = map(self.follow_rolling, repeat(body, count), repeat(law))
        return self._sample(body, resistances if law.rolling_mm_per_rad_s else range(count))

    def sample_pulled(self, body: int, grip: int, targets: States, kind: StoneKind) -> States:
        """The body's state after an advance towards each of these poses."""
        poses, force, client = targets / _STATE_UNITS[:7], _grip_force(kind), self._client
        pull = pybullet.changeConstraint
        pulls = (
            pull(grip, position, quaternion, force, physicsClientId=client)
            for position, quaternion in zip(poses[:, :3].tolist(), poses[:, 3:].tolist(), strict=True)
        )
        return self._sample(body, pulls)

    def _sample(self, body: int, turns: Iterable[object]) -> States:
        client, step = self._client, pybullet.stepSimulation
        read_pose, read_motion = pybullet.getBasePositionAndOrientation, pybullet.getBaseVelocity
        parts: list[tuple[float, ...]] = []
        for _ in turns:
            step(client)
            parts += read_pose(body, client)
            parts += read_motion(body, client)
        states = np.fromiter(chain.from_iterable(parts), np.float64, 13 * len(parts) // 4).reshape(-1, 13)
        states *= _STATE_UNITS
        return states


def split_state(state: States) -> tuple[Pose, Motion]:
    x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz = state.tolist()
    return Pose((x, y, z), (qx, qy, qz, qw)), Motion((vx, vy, vz), (wx, wy, wz))


def _surface(own: coefficients.Coefficients) -> dict[str, float]:
    """Return a body's coefficients as pybullet's keywords."""
    return {
        "lateralFriction": own.friction,
        "restitution": own.restitution,
        "rollingFriction": own.rolling_mm / UNIT_MM,
        "spinningFriction": own.spinning_mm / UNIT_MM,
    }


def _grip_force(kind: StoneKind) -> float:
    return GRIP_FORCE_IN_WEIGHTS * kind.mass_g * GRAVITY_MM_S2 / UNIT_MM


@lru_cache(maxsize=256)  # pybullet never frees the vertices that it is given, so it gets the same ones again
def _geometry(collider: _Collider) -> tuple[dict[str, object], float]:
    """pybullet's description of a collider, and the radius in millimetres to which its edges are rounded."""
    match collider:
        case Block(points_mm, rounding_mm):
            vertices = [_to_engine(point) for point in points_mm]
            return {"shapeType": pybullet.GEOM_MESH, "vertices": vertices}, rounding_mm
        case Hull():
            core_mm, grown_mm = core_points(collider)
            return {"shapeType": pybullet.GEOM_MESH, "vertices": (core_mm / UNIT_MM).tolist()}, grown_mm
        case LevelBase(Arc(rho_mm, z_mm, radius_mm)):
            # Opposite balls come in pairs, so that the solver's sweep over them stays balanced.
            angles = [math.pi * (ball % 2 + ball // 2 * 2 / _BASE_BALLS) for ball in range(_BASE_BALLS)]
            return {
                "shapeTypes": [pybullet.GEOM_SPHERE] * _BASE_BALLS,
                "radii": [max(radius_mm, 1e-6) / UNIT_MM] * _BASE_BALLS,
                "collisionFramePositions": [
                    _to_engine((rho_mm * math.cos(angle), rho_mm * math.sin(angle), z_mm)) for angle in angles
                ],
            }, 0
        case Arc(rho_mm, z_mm, radius_mm):
            placed = {
                "radius": (rho_mm + radius_mm) / UNIT_MM,
                "collisionFramePosition": _to_engine((0, 0, z_mm)),
            }
            if not rho_mm:
                return {"shapeType": pybullet.GEOM_SPHERE, **placed}, 0
            radius_mm = max(radius_mm, 1e-6)
            return {
                "shapeType": pybullet.GEOM_CYLINDER,
                "height": 2 * radius_mm / UNIT_MM,
                **placed,
            }, radius_mm
    return {"shapeType": pybullet.GEOM_PLANE}, 0


def _to_engine(vector_mm: Vector) -> Vector:
    x, y, z = vector_mm
    return x / UNIT_MM, y / UNIT_MM, z / UNIT_MM
