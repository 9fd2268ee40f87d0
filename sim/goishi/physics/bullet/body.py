"""One awake stone in pybullet."""

import math
from array import array

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import FRAME_S, Impact, Track
from goishi.core.pose import GRAVITY_MM_S2, Motion, axes_of
from goishi.equipment.contact import BOUNCE_THRESHOLD_MM_S, contact_law
from goishi.equipment.gaps import bounding_radius_mm
from goishi.equipment.stones import Stone
from goishi.equipment.surfaces import Struck
from goishi.physics.bullet import pacing
from goishi.physics.bullet.alone import Grip
from goishi.physics.bullet.colliders import BOARD, ColliderSet, Hull, LevelBase
from goishi.physics.bullet.engine import Engine, States, Step, split_state
from goishi.physics.bullet.footings import footing_under, footings
from goishi.physics.bullet.surroundings import Surroundings, Survey
from goishi.physics.laws import REST_SPEED_MM_S, REST_SPIN_RAD_S, REST_TIME_S
from goishi_meshes import mass_properties

# How far a stone may roll past the edge of its footing before the next one takes over.
_FOOTING_OVERSHOOT_RAD = 0.004
_AIRBORNE_MM, _AIRBORNE_MM_S = 0.0005, 3.0
_LEVEL_MM = 0.002  # between the heights of a flat base's middle and its edge
_LEAST_REACH_MM = 2.0
_LEAST_KNOCK_MM_S = 25.0


class Body:
    """An awake stone that others can meet: its state, what it needs of the engine, and its track so far."""

    def __init__(self, engine: Engine, stone: Stone, motion: Motion, sample: int, refinement: int) -> None:
        self._engine, self.refinement = engine, refinement
        self.id, self.kind, self.pose = stone
        self.motion = motion
        self.pacing = pacing.Pacing(self.kind.shape)
        self.calm_s, self._calm_pose = 0.0, self.pose
        self.has_stirred = False  # since it woke
        self.grip: Grip | None = None
        self.near_stones = False
        self.surroundings = Surroundings(BOARD)
        self._looked_from = self.pose.position_mm
        self._handle: int | None = None
        self._constraint: int | None = None
        self._colliders: ColliderSet | None = None
        self._footings = footings(self.kind.shape)
        self._first_sample, self._recorded = sample, array("d")
        self.record()
        self._measure()

    @property
    def stone(self) -> Stone:
        return Stone(self.id, self.kind, self.pose)

    @property
    def state(self) -> States:
        return np.concatenate([*self.pose, *self.motion])

    def hubs_mm(self, states: States) -> States:
        """The middle of its equator in each of these states."""
        level_mm = self.kind.shape.equator_z_mm
        return states[:, :3] + level_mm * axes_of(states[:, 3:7]) if level_mm else states[:, :3]

    @property
    def at_rest(self) -> bool:
        return bool(self.calm_s >= REST_TIME_S - 1e-9)

    @property
    def needs_hull(self) -> bool:
        return self.near_stones or bool(self.surroundings.fixtures)

    @property
    def energy_mm2_s2(self) -> float:
        """Its energy per unit mass, above that of lying level on its ground, the same way up."""
        _, diametral, axial = mass_properties(self.kind.shape)
        (ax, ay, az), (wx, wy, wz) = self.pose.axis, self.motion.angular_velocity_rad_s
        turning = diametral * self.spin_rad_s**2 + (axial - diametral) * (wx * ax + wy * ay + wz * az) ** 2
        lift_mm = (
            self.pose.position_mm[2] - self.surroundings.ground.z_mm - self.kind.shape.level_height_mm(az > 0)
        )
        return (self.speed_mm_s**2 + turning) / 2 + GRAVITY_MM_S2 * lift_mm

    def _measure(self) -> None:
        ax, ay, cosine = self.pose.axis
        (vx, vy, vz), (wx, wy, wz) = self.motion
        sine = math.hypot(ax, ay)
        self._footing, room_rad = footing_under(self._footings, math.atan2(sine, -cosine))
        ring_mm, level_mm, radius_mm, _, _ = self._footing
        # The lowest point lies `stand` below the centre, and `lever` times (ax, ay) beside it.
        lever = level_mm + ring_mm * cosine / (sine + 1e-12)
        stand = radius_mm + ring_mm * sine - level_mm * cosine
        x, y, z = self.pose.position_mm
        self._lowest_mm = (x + lever * ax, y + lever * ay, z - stand)
        self._sinking_mm_s = -vz - lever * (wx * ay - wy * ax)
        self.footing_lasts_s = (room_rad + _FOOTING_OVERSHOOT_RAD) / (math.hypot(wx, wy) + 1e-9)
        self.speed_mm_s = math.hypot(vx, vy, vz)
        self.spin_rad_s = math.hypot(wx, wy, wz)
        # How much faster than the centre of mass the middle of its equator can move.
        self.sway_mm_s = -self.kind.shape.equator_z_mm * (math.hypot(wx, wy) + sine * abs(wz))

    @property
    def gap_mm(self) -> float:
        """The distance from its lowest point down to its ground."""
        return self._lowest_mm[2] - self.surroundings.ground.z_mm

    @property
    def _on_base_or_edge(self) -> bool:
        return self.kind.shape.has_flat_base and bool(self._footing.centre_rho_mm)

    @property
    def _base_is_level(self) -> bool:
        ax, ay, az = self.pose.axis
        shape = self.kind.shape
        return shape.has_flat_base and az > 0 and shape.rim_radius_mm * math.hypot(ax, ay) < _LEVEL_MM

    @property
    def _airborne(self) -> bool:
        return self.gap_mm > _AIRBORNE_MM or abs(self._sinking_mm_s) > _AIRBORNE_MM_S

    @property
    def _soonest_landing_s(self) -> float:
        """Its lowest point gathers speed by gravity, and by at most ω² times its distance from the centre."""
        shape, (wx, wy, wz) = self.kind.shape, self.motion.angular_velocity_rad_s
        lever_mm = max(shape.cap_offset_mm, shape.rim_radius_mm)
        level = math.hypot(wx, wy)
        fall_mm_s2 = GRAVITY_MM_S2 + lever_mm * level * (level + abs(wz))
        sinking = self._sinking_mm_s
        return (math.sqrt(sinking**2 + 2 * fall_mm_s2 * max(self.gap_mm, 0.0)) - sinking) / fall_mm_s2

    @property
    def flight_lasts_s(self) -> float:
        """For how long it can go unwatched, so that each landing falls in a short span of its own."""
        # Which edge of a flat base lands next cannot be foreseen from its lowest point.
        if self.needs_hull or self._on_base_or_edge or not self._airborne:
            return math.inf
        until_s = self._soonest_landing_s
        return until_s - pacing.LANDING_S / 2 if until_s > pacing.LANDING_S else pacing.LANDING_S

    def look_around(self, survey: Survey, span_s: float, afresh: bool = False) -> bool:
        """Renew the surroundings if it could leave them in the coming span. Say whether it did."""
        centre, travel_mm = self.pose.position_mm, self.speed_mm_s * span_s
        if not afresh and math.dist(centre, self._looked_from) + travel_mm < self.surroundings.valid_for_mm:
            return False
        reach_mm = max(_LEAST_REACH_MM, 2 * travel_mm)
        radius_mm = bounding_radius_mm(self.kind.shape)
        self.surroundings = survey.around(centre, self._lowest_mm, radius_mm, reach_mm)
        self._looked_from = centre
        return True

    def rate_hz(self, span_s: float) -> float:
        """The steps per second that it needs over the coming span."""
        if self.needs_hull and self.calm_s > pacing.CALM_AFTER_S and self.surroundings.ground != BOARD:
            return pacing.CALM_RATE_HZ
        if self.needs_hull:
            fastest_mm_s = self.speed_mm_s + self.spin_rad_s * self.kind.shape.width_mm / 2
            return max(pacing.COLLISION_RATE_HZ, fastest_mm_s / pacing.COLLISION_STRIDE_MM)
        rate_hz = self.pacing.steady_rate_hz(self.energy_mm2_s2, self.motion.angular_velocity_rad_s[2])
        if self._on_base_or_edge:
            rate_hz = max(rate_hz, pacing.FLAT_BASE_RATE_HZ)
        if not self._airborne:
            return rate_hz
        lands = self._soonest_landing_s < span_s
        return max(rate_hz, pacing.FLIGHT_RATE_HZ) * (pacing.LANDING_REFINEMENT if lands else 1)

    @property
    def is_in_dish(self) -> bool:
        return self.surroundings.ground.surface.struck is Struck.DISH

    @property
    def colliders(self) -> ColliderSet:
        footing = LevelBase(self._footing) if self._base_is_level else self._footing
        ground = self.surroundings.ground
        hull = Hull(self.kind.shape, self.is_in_dish) if self.needs_hull else None
        return ColliderSet(footing, ground, hull)

    def before_step(self, time_s: float) -> None:
        """Bring the engine's body up to date, building it anew when it needs other colliders."""
        if (colliders := self.colliders) != self._colliders or self._handle is None:
            self.leave_engine()
            self._handle = self._engine.add_stone(self.kind, self.pose, self.motion, colliders)
            self._colliders = colliders
        if self.kind.material.rolling_mm_per_rad_s:
            law = contact_law(self.kind.material, self.surroundings.ground.surface)
            self._engine.follow_rolling(self._handle, law)
        if self.grip:
            if self._constraint is None:
                self._constraint = self._engine.grip(self._handle)
            self._engine.pull(self._constraint, self.grip.targets(np.array(time_s)), self.kind)
        elif self._constraint is not None:
            self._engine.let_go(self._constraint)
            self._constraint = None

    def after_step(self, start_s: float, span_s: float) -> Impact | None:
        """Read the new state, and say whether the stone struck something on the way."""
        assert self._handle is not None
        (vx, vy, vz), sinking = self.motion.velocity_mm_s, self._sinking_mm_s
        if sinking > 0:  # at the ground, or at the end of the span
            gained = math.sqrt(sinking**2 + 2 * GRAVITY_MM_S2 * max(self.gap_mm, 0.0)) - sinking
            sinking += min(gained, GRAVITY_MM_S2 * span_s)
        self.pose, self.motion = self._engine.read(self._handle)
        self._measure()
        if self._is_calm():
            self.calm_s += span_s
        else:
            self.calm_s, self._calm_pose, self.has_stirred = 0.0, self.pose, True

        stopped = sinking > BOUNCE_THRESHOLD_MM_S and self._sinking_mm_s < sinking / 2
        if not (stopped or self.needs_hull):
            return None
        fall_mm_s = GRAVITY_MM_S2 * span_s
        kick_mm_s = math.dist(self.motion.velocity_mm_s, (vx, vy, vz - fall_mm_s))
        if stopped and self.gap_mm < sinking * span_s:
            struck = self.surroundings.ground.surface.struck
        elif self.needs_hull and not self.grip and kick_mm_s > 2 * fall_mm_s + _LEAST_KNOCK_MM_S:
            struck = Struck.STONE if self.near_stones else self.surroundings.ground.surface.struck
        else:
            return None
        impulse, rebounds = kick_mm_s * self.kind.mass_g, self._sinking_mm_s < -1
        return Impact(start_s, self.id, struck, impulse, rebounds, self.pose.position_mm, self.kind)

    def _is_calm(self) -> bool:
        if self.grip:
            return False
        if self.speed_mm_s < REST_SPEED_MM_S and self.spin_rad_s < REST_SPIN_RAD_S:
            return True
        # The solver's own error keeps a pile trembling, so there only the mean speeds count.
        return (
            self.needs_hull
            and math.dist(self.pose.position_mm, self._calm_pose.position_mm) < REST_SPEED_MM_S * REST_TIME_S
            and math.dist(self.pose.quaternion, self._calm_pose.quaternion)
            < REST_SPIN_RAD_S * REST_TIME_S / 2
        )

    @property
    def rocks_freely(self) -> bool:
        """Whether it rolls on its cap on the board, untouched, with too little energy to leave the cap."""
        if self.grip or self.needs_hull or self._footing.centre_rho_mm or self._airborne:
            return False
        on_board = self.surroundings.ground == BOARD
        return on_board and self._swing_rad < 0.95 * self.kind.shape.bevel_tilt_rad

    @property
    def rocking_rate_hz(self) -> float:
        return self.pacing.needed_rate_hz(self.energy_mm2_s2, self.motion.angular_velocity_rad_s[2])

    @property
    def is_far_from_board(self) -> bool:
        """Whether it is too far beyond the board's edge to meet a stone on it within a frame."""
        reach_mm = 2 * self.kind.shape.width_mm + self.speed_mm_s * FRAME_S
        return (
            self.surroundings.beyond_board_mm - math.dist(self.pose.position_mm, self._looked_from) > reach_mm
        )

    @property
    def _swing_rad(self) -> float:
        """The most that its energy could tilt it on its cap."""
        drop = self.energy_mm2_s2 / (GRAVITY_MM_S2 * self.kind.shape.cap_offset_mm)
        return math.acos(min(max(1 - drop, -1), 1))

    def stays_clear(self, states: States) -> NDArray[np.bool_]:
        """Return whether, in each state of rocking, it is clear of its ground's edge and of all solids."""
        contact_reach_mm = self.kind.shape.cap_offset_mm * math.sin(self._swing_rad)
        room_mm = min(self.surroundings.to_edge_mm - contact_reach_mm, self.surroundings.to_solids_mm)
        offsets = states[:, :3] - self._looked_from
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)) < room_mm)

    @property
    def rocks_for_s(self) -> float:
        """A little less than the time until it is at rest. Each half swing loses 2·arm/d of tilt."""
        shape = self.kind.shape
        half_swings = self._swing_rad * shape.cap_offset_mm / (2 * self.kind.material.rolling_mm + 1e-9)
        swinging_s = max(0.9 * half_swings - 1, 0) * math.pi / self.pacing.wobble_rad_s
        return max(REST_TIME_S - self.calm_s, 1e-6) + swinging_s

    def take_up(self, states: States, step: Step, calm_s: float) -> None:
        """Go through samples that were simulated in another engine."""
        self.leave_engine()
        self.pose, self.motion = split_state(states[-1])
        self._measure()
        self.has_stirred |= calm_s < self.calm_s + len(states) * step.span_s - 1e-9
        self.calm_s, self._calm_pose = calm_s, self.pose
        if len(states) > 1:
            # The engine's velocities belong to the middle of the step just taken. Move them on to its end.
            changes = np.diff(states[:, 7:], axis=0)
            states[:, 7:] += np.concatenate([changes, changes[-1:]]) / (2 * step.steps)
        self._recorded.frombytes(states.tobytes())

    def set_motion(self, motion: Motion) -> None:
        """Call this between advances: it also starts the track afresh."""
        self.leave_engine()
        self.motion, self._recorded = motion, array("d")
        self.record()
        self._measure()

    def record(self) -> None:
        self._recorded.extend((*self.pose[0], *self.pose[1], *self.motion[0], *self.motion[1]))

    def take_track(self, sample_s: float) -> Track:
        """All that was recorded. The next track starts from its end, at the first sample of an advance."""
        states = np.reshape(self._recorded, (-1, 13))
        track = Track.of_states(self.id, self.kind, self._first_sample * sample_s, states, sample_s)
        self._first_sample, self._recorded = 0, self._recorded[-13:]
        return track

    def leave_engine(self) -> None:
        if self._handle is not None:
            self._engine.remove(self._handle)
        self._handle = self._constraint = None
