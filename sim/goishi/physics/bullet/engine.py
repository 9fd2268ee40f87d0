"""A thin layer over pybullet, which speaks in Goishi's units and types."""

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
    ColliderSet,
    ConvexPiece,
    Hull,
    LevelBase,
    StaticBody,
    core_points,
)
from goishi.physics.bullet.quiet_import import pybullet
from goishi.physics.exact.vectors import plus
from goishi.physics.laws import GRIP_FORCE_IN_WEIGHTS, GRIP_LAG_S
from goishi_meshes.profile import Arc

# Bullet's fixed tolerances suit objects about one unit across, so it works in centimetres and grams.
UNIT_MM = 10.0

# Bullet acts on contacts that are still open, and would bounce a stone early and weakly off them.
# A threshold is the gap at which a contact starts to count.
_GROUND_THRESHOLD_MM = 1e-6
_BASE_THRESHOLD_MM = 1e-4  # a flat base must still bear on one edge as the other strikes
_HULL_THRESHOLD_MM = 5e-3
# An impact loses the threshold over the step from its speed. Short steps get a lower one, to lose only this.
_HULL_THRESHOLD_MM_S = 7.5

# Bullet undoes an overlap with a speed that the stones keep, and along a row those speeds add up. So on the
# board two hulls take this long. That time is four times the damping over the stiffness, and both are rigid.
_HULL_RECOVERY_S = 0.04
_SLOW_RECOVERY = {"contactDamping": 1e12, "contactStiffness": 4e12 / _HULL_RECOVERY_S}

# Bullet's iterations end at a residual. Only a landing has steps so short, and it is solved more closely,
# since each bounce of a level base magnifies the tilt that the last one left.
_RESIDUAL = 1e-9
_LANDING_RESIDUAL = 1e-14
_LANDING_STEP_S = 1e-5

_BODIES_PER_RESET = 1000  # Bullet frees a removed body's memory only when the world is reset
_BASE_BALLS = 8
_FAR_ABOVE = (0.0, 0.0, 1000.0)

# Collision groups, one bit each. Each ground has one of the free bits, and so do the static bodies that the
# stones of each material meet. Those two may share a bit, since both bodies of a pair must accept each other.
_HULLS = 1
_GROUND_COLLIDERS = 2
_SECOND_HULLS = 4
_FREE_GROUPS = [1 << bit for bit in range(3, 31)]

# A stone's body has its ground collider as its base, and any hulls as massless links that are fixed to it.
_BASE = -1
_HULL_LINK = 0
_SECOND_HULL_LINK = 1
_MASSLESS_LINK = {
    "linkMasses": 0,
    "linkVisualShapeIndices": -1,
    "linkPositions": ZERO,
    "linkOrientations": UPRIGHT,
    "linkInertialFramePositions": ZERO,
    "linkInertialFrameOrientations": UPRIGHT,
    "linkParentIndices": 0,
    "linkJointTypes": pybullet.JOINT_FIXED,
    "linkJointAxis": (0, 0, 1),
}

# Rows of position, quaternion, velocity and angular velocity.
States = NDArray[np.float64]
_STATE_UNITS = np.repeat([UNIT_MM, 1, UNIT_MM, 1], [3, 4, 3, 3])
_Collider = Arc | LevelBase | Hull | ConvexPiece | Plane


class Step(NamedTuple):
    """What one call of `Engine.advance` does: it covers a span of time in so many equal steps."""

    span_s: float
    steps: int
    recovery_s: float  # how long a penetration takes to close


class Engine:
    """A pybullet world. Borrow one and give it back, since each new connection leaks memory.

    Bodies and grips are named by pybullet's own integer handles.
    """

    _idle: ClassVar["list[Engine]"] = []

    @classmethod
    def borrow(cls) -> "Engine":
        """Return an engine that holds no stones."""
        try:
            return cls._idle.pop()
        except IndexError:
            return cls()

    def __init__(self) -> None:
        self._client: int = pybullet.connect(pybullet.DIRECT)
        self._ground_groups: dict[float, int] = {}  # by height
        self._static_groups: dict[Material, int] = {}
        self._hull_threshold_mm = _HULL_THRESHOLD_MM
        self._reset()

    def give_back(self) -> None:
        """Empty the engine, and keep it for the next borrower."""
        for body in self._bodies - {self._board}:
            self.remove(body)
        self._ground_groups = {BOARD.z_mm: _FREE_GROUPS[0]}
        self._static_groups = {}
        self._hull_threshold_mm = _HULL_THRESHOLD_MM
        self.accelerate_frame(ZERO)
        if self._bodies_made >= _BODIES_PER_RESET:
            self._reset()
        self._idle.append(self)

    def _reset(self) -> None:
        self._shapes: dict[_Collider, int] = {}
        self._bodies: set[int] = set()
        self._bodies_made = 0
        self._ground_groups = {}
        self._step: Step | None = None
        pybullet.resetSimulation(pybullet.RESET_USE_DISCRETE_DYNAMICS_WORLD, self._client)
        self.accelerate_frame(ZERO)
        pybullet.setPhysicsEngineParameter(
            collisionFilterMode=0,  # both bodies must accept each other
            contactSlop=0,
            numSolverIterations=25,
            # Sorted pairs, solved as one batch, keep results free of what this world held before.
            deterministicOverlappingPairs=1,
            minimumSolverIslandSize=1_000_000,
            physicsClientId=self._client,
        )
        self._ground_group(BOARD.z_mm)  # nearly every world needs the board's top, so it stays
        (self._board,) = self._bodies

    def accelerate_frame(self, acceleration_mm_s2: Vector) -> None:
        """Accelerate the scene. Its stones feel that as more gravity the other way."""
        x, y, z = acceleration_mm_s2
        self.gravity_mm_s2 = (-x, -y, -z - GRAVITY_MM_S2)
        pybullet.setGravity(*_to_engine(self.gravity_mm_s2), self._client)

    def limit_step(self, longest_s: float) -> bool:
        """Suit new hulls to steps of at most this length. Return whether the present ones need remaking."""
        before_mm = self._hull_threshold_mm
        self._hull_threshold_mm = min(_HULL_THRESHOLD_MM, _HULL_THRESHOLD_MM_S * longest_s)
        return self._hull_threshold_mm != before_mm

    def add_stone(self, kind: StoneKind, pose: Pose, motion: Motion, colliders: ColliderSet) -> int:
        """Add a stone that has these colliders, and return its body."""
        ground_group = self._ground_group(colliders.ground.z_mm) if colliders.ground else 0
        links: dict[str, list[object]] = {}
        if colliders.hull:
            link = {"linkCollisionShapeIndices": self._shape(colliders.hull), **_MASSLESS_LINK}
            links = {key: [value] * (1 + colliders.has_second_hull) for key, value in link.items()}
        collider = colliders.ground_collider
        body = self._create(kind.mass_g, collider, pose, **links)

        is_on_edge = kind.shape.has_flat_base and isinstance(collider, Arc) and collider.centre_rho_mm
        law = contact_law(kind.material, (colliders.ground or BOARD).surface)
        self._configure(
            (body, _BASE),
            (_GROUND_COLLIDERS, ground_group),
            mass=kind.mass_g,  # without it Bullet ignores the inertia
            localInertiaDiagonal=[moment / UNIT_MM**2 for moment in kind.inertia_g_mm2],
            linearDamping=0,
            angularDamping=0,
            maxJointVelocity=1e9,
            **_keywords(coefficients.whole(law)),
            contactProcessingThreshold=(_BASE_THRESHOLD_MM if is_on_edge else _GROUND_THRESHOLD_MM) / UNIT_MM,
        )
        if colliders.hull:
            self._configure(
                (body, _HULL_LINK),
                (_HULLS, _HULLS | self._static_group(kind.material)),
                **_keywords(coefficients.of_hull(kind.material)),
                **({} if colliders.hull.in_dish else _SLOW_RECOVERY),
                contactProcessingThreshold=self._hull_threshold_mm / UNIT_MM,
            )
        if colliders.has_second_hull:
            self._configure(
                (body, _SECOND_HULL_LINK),
                (_SECOND_HULLS, self._static_group(kind.material)),
                **_keywords(coefficients.NEUTRAL),
                contactProcessingThreshold=self._hull_threshold_mm / UNIT_MM,
            )
        self.set_motion(body, motion)
        return body

    def add_static_body(self, static: StaticBody, met_by: Material) -> int:
        """Add a static body that only stones of one material meet, and return its body."""
        body = self._create(0, static.collider, static.pose, useMaximalCoordinates=True)
        hulls = _SECOND_HULLS if coefficients.needs_second_hull(met_by, static.made_of) else _HULLS
        own = coefficients.of_static_body(met_by, static.made_of)
        self._configure((body, _BASE), (self._static_group(met_by), hulls), **_keywords(own))
        return body

    def _static_group(self, met_by: Material) -> int:
        """Return the collision group of the static bodies that stones of this material meet.

        Once the bits run out, materials share them, and a stone may also meet a wall by another's law.
        """
        group = _FREE_GROUPS[len(self._static_groups) % len(_FREE_GROUPS)]
        return self._static_groups.setdefault(met_by, group)

    def _ground_group(self, z_mm: float) -> int:
        """Return the collision group of the ground at this height, which is added if it is new."""
        if z_mm not in self._ground_groups:
            group = self._ground_groups[z_mm] = _FREE_GROUPS[len(self._ground_groups)]
            plane = self._create(0, Plane(), Pose((0, 0, z_mm)), useMaximalCoordinates=True)
            self._configure((plane, _BASE), (group, _GROUND_COLLIDERS), **_keywords(coefficients.NEUTRAL))
        return self._ground_groups[z_mm]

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

    def _configure(self, link: tuple[int, int], group_and_mask: tuple[int, int], **dynamics: object) -> None:
        """Give a link, named by its body and its index, its collision filter and its dynamics."""
        pybullet.changeDynamics(*link, physicsClientId=self._client, **dynamics)
        pybullet.setCollisionFilterGroupMask(*link, *group_and_mask, self._client)

    def _shape(self, collider: _Collider) -> int:
        """Return pybullet's shape for a collider, which is made if it is new."""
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

    def nearest_point(self, stone: int, static: int, within_mm: float) -> tuple[Vector, Vector, float] | None:
        """Return a static body's nearest point to a stone's hull, its normal there, and their gap.

        Return None if they are not within this distance.
        """
        found = pybullet.getClosestPoints(
            stone, static, within_mm / UNIT_MM, linkIndexA=_HULL_LINK, physicsClientId=self._client
        )
        if not found:
            return None
        (x, y, z), normal, gap = min((point[6:9] for point in found), key=lambda nearest: nearest[2])
        return (x * UNIT_MM, y * UNIT_MM, z * UNIT_MM), normal, gap * UNIT_MM

    def set_motion(self, body: int, motion: Motion) -> None:
        velocity = _to_engine(motion.velocity_mm_s)
        pybullet.resetBaseVelocity(body, velocity, motion.angular_velocity_rad_s, self._client)

    def grip(self, body: int) -> int:
        """Take hold of a body, and return the constraint with which to `pull` it."""
        grip: int = pybullet.createConstraint(
            body, _BASE, -1, -1, pybullet.JOINT_FIXED, ZERO, ZERO, ZERO, physicsClientId=self._client
        )
        return grip

    def pull(self, grip: int, target: States, kind: StoneKind) -> None:
        """Pull a gripped stone towards a pose.

        Call this after `prepare`, since pybullet turns the force into an impulse with the current step.
        """
        pose = (target / _STATE_UNITS[:7]).tolist()
        pybullet.changeConstraint(grip, pose[:3], pose[3:], _grip_force(kind), physicsClientId=self._client)

    def let_go(self, grip: int) -> None:
        pybullet.removeConstraint(grip, self._client)

    def prepare(self, step: Step) -> None:
        """Set what the coming calls of `advance` do."""
        if step == self._step:
            return
        # Bullet counts its substeps out of a running total of time, where rounding can drop one.
        # With a step that has few digits, all its sums are exact.
        digits, exponent = math.frexp(step.span_s / step.steps)
        dt_s = math.ldexp(round(digits * 2**32), exponent - 32)
        self._step = step
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=dt_s * step.steps,
            numSubSteps=step.steps,
            contactERP=min(dt_s / step.recovery_s, 0.5),
            solverResidualThreshold=_LANDING_RESIDUAL if dt_s < _LANDING_STEP_S else _RESIDUAL,
            erp=dt_s / GRIP_LAG_S,
            # Bullet adds a step's gravity before it measures the speed of an impact.
            restitutionVelocityThreshold=(BOUNCE_THRESHOLD_MM_S + GRAVITY_MM_S2 * dt_s) / UNIT_MM,
            physicsClientId=self._client,
        )

    def advance(self) -> None:
        pybullet.stepSimulation(self._client)

    def mend_flight(self, body: int, pose: Pose, motion: Motion) -> Pose:
        """Put a body that flew freely throughout the last advance back on its parabola. Return its pose.

        A step moves it at the velocity of the step's end, so it falls too far, and each bounce is too weak.
        """
        assert self._step is not None
        too_far_s2 = self._step.span_s**2 / self._step.steps / 2
        position_mm = plus(pose.position_mm, -too_far_s2, self.gravity_mm_s2)
        pybullet.resetBasePositionAndOrientation(body, _to_engine(position_mm), pose.quaternion, self._client)
        self.set_motion(body, motion)  # a new pose stops a body
        return pose.moved_to(position_mm)

    def restart(self, body: int, state: States) -> None:
        """Give a body a new state, and make it forget its contacts by lifting it clear for a moment."""
        values = (state / _STATE_UNITS).tolist()
        client = self._client
        pybullet.resetBasePositionAndOrientation(body, _FAR_ABOVE, UPRIGHT, client)
        pybullet.performCollisionDetection(client)
        pybullet.resetBasePositionAndOrientation(body, values[:3], values[3:7], client)
        pybullet.resetBaseVelocity(body, values[7:10], values[10:], client)

    def update_rolling_resistance(self, body: int, law: ContactLaw) -> None:
        """Give a body the rolling resistance of its present speed. Bullet's own is constant."""
        wx, wy, _ = pybullet.getBaseVelocity(body, self._client)[1]
        arm = rolling_arm_mm(law, math.hypot(wx, wy)) / UNIT_MM
        pybullet.changeDynamics(body, _BASE, rollingFriction=arm, physicsClientId=self._client)

    def sample(self, body: int, count: int, law: ContactLaw) -> States:
        """Return a body's state after each of so many advances, given its law with the ground."""
        resistances = map(self.update_rolling_resistance, repeat(body, count), repeat(law))
        return self._sample(body, resistances if law.rolling_mm_per_rad_s else range(count))

    def sample_pulled(self, body: int, grip: int, targets: States, kind: StoneKind) -> States:
        """Return a gripped body's state after an advance towards each of these poses."""
        poses = targets / _STATE_UNITS[:7]
        force = _grip_force(kind)
        client = self._client
        pull = pybullet.changeConstraint
        pulls = (
            pull(grip, position, quaternion, force, physicsClientId=client)
            for position, quaternion in zip(poses[:, :3].tolist(), poses[:, 3:].tolist(), strict=True)
        )
        return self._sample(body, pulls)

    def _sample(self, body: int, preparations: Iterable[object]) -> States:
        """Advance once for each item of a lazy iterable, and return a body's state after each advance."""
        # This loop takes most of a game's time, so it looks nothing up.
        client = self._client
        step = pybullet.stepSimulation
        read_pose = pybullet.getBasePositionAndOrientation
        read_motion = pybullet.getBaseVelocity
        parts: list[tuple[float, ...]] = []
        for _ in preparations:
            step(client)
            parts += read_pose(body, client)
            parts += read_motion(body, client)
        states = np.fromiter(chain.from_iterable(parts), np.float64, 13 * len(parts) // 4).reshape(-1, 13)
        states *= _STATE_UNITS
        return states


def split_state(state: States) -> tuple[Pose, Motion]:
    """Return one row of 13 numbers as a pose and a motion."""
    x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz = state.tolist()
    return Pose((x, y, z), (qx, qy, qz, qw)), Motion((vx, vy, vz), (wx, wy, wz))


def _keywords(own: coefficients.Coefficients) -> dict[str, float]:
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
    """Return pybullet's description of a collider, and the radius in mm to which its edges are rounded."""
    match collider:
        case ConvexPiece(points_mm, rounding_mm):
            vertices = [_to_engine(point) for point in points_mm]
            return {"shapeType": pybullet.GEOM_MESH, "vertices": vertices}, rounding_mm
        case Hull():
            core_mm, grown_mm = core_points(collider)
            return {"shapeType": pybullet.GEOM_MESH, "vertices": (core_mm / UNIT_MM).tolist()}, grown_mm
        case LevelBase(Arc(rho_mm, z_mm, radius_mm)):
            # Opposite balls come in pairs, so that each of the solver's iterations stays balanced.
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
