"""One awake stone in pybullet."""

import math
from array import array

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import FRAME_S, Impact, Track
from goishi.core.pose import GRAVITY_MM_S2, Motion, Vector, axes_of
from goishi.equipment.contact import BOUNCE_THRESHOLD_MM_S, contact_law
from goishi.equipment.gaps import bounding_radius_mm
from goishi.equipment.stones import Stone
from goishi.equipment.surfaces import Struck
from goishi.physics.bullet import step_rates
from goishi.physics.bullet.arcs import lowest_arc, outline_arcs
from goishi.physics.bullet.coefficients import needs_second_hull
from goishi.physics.bullet.colliders import BOARD, ColliderSet, Hull, LevelBase, StaticBody
from goishi.physics.bullet.engine import Engine, States, Step, split_state
from goishi.physics.bullet.single_body import Grip
from goishi.physics.bullet.surroundings import SceneIndex, Surroundings
from goishi.physics.exact.vectors import plus
from goishi.physics.laws import REST_SPEED_MM_S, REST_SPIN_RAD_S, REST_TIME_S

# How far a stone may roll past the end of its lowest arc before the next one takes over.
_ARC_OVERSHOOT_RAD = 0.004
# A stone is airborne if its lowest point is higher than this, or rises or falls faster than this.
_AIRBORNE_MM = 0.0005
_AIRBORNE_MM_S = 3.0
_LEVEL_MM = 0.002  # a flat base is level if the heights of its middle and its edge differ by less
_LEAST_MARGIN_MM = 2.0  # by which a stone may move before its surroundings are found again
_UNTOUCHED_MM_S = 1e-4  # a stone whose velocity is so near to that of a free fall has met nothing
LEAST_IMPACT_MM_S = 25.0  # a smaller change of velocity from a contact of the hull is not reported


class Body:
    """An awake stone that others can meet: its state, what it needs of the engine, and its track so far."""

    def __init__(self, engine: Engine, stone: Stone, motion: Motion, sample: int, refinement: int) -> None:
        self.id, self.kind, self.pose = stone
        self.motion = motion
        self.mass_g = self.kind.mass_g
        self.inertia_g_mm2 = self.kind.inertia_g_mm2
        self.refinement = refinement
        self.wobble_rate = step_rates.WobbleRate(self.kind.shape)
        self.grip: Grip | None = None

        self.still_s = 0.0  # for how long it has been slower than the speeds of rest
        self._still_pose = self.pose  # where that time began
        self.has_moved = False  # since it woke
        self.travelled_mm = 0.0  # its surface has come no nearer than this to anything since then

        self.near_stones = False
        self.surroundings = Surroundings(BOARD)
        self.ground_law = contact_law(self.kind.material, BOARD.surface)
        self.reversing_static_bodies: list[StaticBody] = []  # those with a tangential restitution
        self._surroundings_from_mm = self.pose.position_mm
        self._needs_second_hull = False

        self._engine = engine
        self._handle: int | None = None  # of its body in the engine, while it has one
        self._constraint: int | None = None  # of the hand's grip
        self._colliders: ColliderSet | None = None  # with which that body was made
        self._arcs = outline_arcs(self.kind.shape)
        self._radius_mm = bounding_radius_mm(self.kind.shape)

        self._first_sample = sample
        self._recorded = array("d")  # 13 numbers for each sample
        self.record()
        self._measure()

    @property
    def stone(self) -> Stone:
        return Stone(self.id, self.kind, self.pose)

    @property
    def state(self) -> States:
        return np.concatenate([*self.pose, *self.motion])

    def equator_centres_mm(self, states: States) -> States:
        """Return the centre of the stone's equator in each of these states."""
        offset_mm = self.kind.shape.equator_z_mm
        return states[:, :3] + offset_mm * axes_of(states[:, 3:7]) if offset_mm else states[:, :3]

    @property
    def at_rest(self) -> bool:
        return bool(self.still_s >= REST_TIME_S - 1e-9)

    @property
    def needs_hull(self) -> bool:
        return self.near_stones or bool(self.surroundings.static_bodies)

    @property
    def kinetic_g_mm2_s2(self) -> float:
        diametral, _, axial = self.inertia_g_mm2
        ax, ay, az = self.pose.axis
        wx, wy, wz = self.motion.angular_velocity_rad_s
        turning = diametral * self.spin_rad_s**2 + (axial - diametral) * (wx * ax + wy * ay + wz * az) ** 2
        return (self.mass_g * self.speed_mm_s**2 + turning) / 2

    @property
    def energy_mm2_s2(self) -> float:
        """The stone's energy per unit mass, above that of lying level on its ground, the same way up."""
        height_mm = self.pose.position_mm[2] - self.surroundings.ground.z_mm
        lift_mm = height_mm - self.kind.shape.level_height_mm(upright=self.pose.axis[2] > 0)
        return self.kinetic_g_mm2_s2 / self.mass_g + GRAVITY_MM_S2 * lift_mm

    def _measure(self) -> None:
        """Find the stone's lowest point and its speeds. Call this whenever its pose or motion changes."""
        x, y, z = self.pose.position_mm
        ax, ay, cosine = self.pose.axis
        sine = math.hypot(ax, ay)
        (vx, vy, vz), (wx, wy, wz) = self.motion

        self._arc, room_rad = lowest_arc(self._arcs, math.atan2(sine, -cosine))
        self.arc_lasts_s = (room_rad + _ARC_OVERSHOOT_RAD) / (math.hypot(wx, wy) + 1e-9)
        # The lowest point lies `depth` below the centre of mass, and `lever` times (ax, ay) beside it.
        centre_rho_mm, centre_z_mm, radius_mm, _, _ = self._arc
        lever = centre_z_mm + centre_rho_mm * cosine / (sine + 1e-12)
        depth = radius_mm + centre_rho_mm * sine - centre_z_mm * cosine
        self.lowest_mm = (x + lever * ax, y + lever * ay, z - depth)
        self.descent_mm_s = -vz - lever * (wx * ay - wy * ax)  # of the lowest point

        self.speed_mm_s = math.hypot(vx, vy, vz)
        self.spin_rad_s = math.hypot(wx, wy, wz)
        # A flat base puts the centre of the bounding sphere off the centre of mass, so turning moves it too.
        sway_mm_s = -self.kind.shape.equator_z_mm * (math.hypot(wx, wy) + sine * abs(wz))
        self.sphere_speed_mm_s = self.speed_mm_s + sway_mm_s
        # Turning about its own axis brings no part of the surface nearer to anything.
        tumbling_rad_s = math.hypot(wy * cosine - wz * ay, wz * ax - wx * cosine, wx * ay - wy * ax)
        self.surface_speed_mm_s = self.speed_mm_s + tumbling_rad_s * self._radius_mm

    @property
    def gap_mm(self) -> float:
        """The distance from the stone's lowest point down to its ground."""
        return self.lowest_mm[2] - self.surroundings.ground.z_mm

    @property
    def _on_base_or_edge(self) -> bool:
        return self.kind.shape.has_flat_base and bool(self._arc.centre_rho_mm)

    @property
    def base_is_level(self) -> bool:
        ax, ay, az = self.pose.axis
        shape = self.kind.shape
        return shape.has_flat_base and az > 0 and shape.rim_radius_mm * math.hypot(ax, ay) < _LEVEL_MM

    @property
    def _airborne(self) -> bool:
        return self.gap_mm > _AIRBORNE_MM or abs(self.descent_mm_s) > _AIRBORNE_MM_S

    @property
    def landing_mm_s(self) -> float:
        """The speed at which the lowest point meets the ground in free fall. It may have sunk in already."""
        return math.sqrt(max(self.descent_mm_s**2 + 2 * GRAVITY_MM_S2 * self.gap_mm, 0.0))

    @property
    def soonest_landing_s(self) -> float:
        """A lower bound of the time until the stone meets its ground.

        Its lowest point gathers speed by gravity, and by at most ω² times its distance from the centre.
        """
        shape = self.kind.shape
        wx, wy, wz = self.motion.angular_velocity_rad_s
        lever_mm = max(shape.cap_offset_mm, shape.rim_radius_mm)
        tumbling_rad_s = math.hypot(wx, wy)
        fall_mm_s2 = GRAVITY_MM_S2 + lever_mm * tumbling_rad_s * (tumbling_rad_s + abs(wz))
        descent = self.descent_mm_s
        return (math.sqrt(descent**2 + 2 * fall_mm_s2 * max(self.gap_mm, 0.0)) - descent) / fall_mm_s2

    @property
    def flight_lasts_s(self) -> float:
        """The longest span that keeps the stone's next landing in a short span of its own."""
        # Which edge of a flat base lands next cannot be foreseen from its lowest point.
        if self.needs_hull or self._on_base_or_edge or not self._airborne:
            return math.inf
        until_s = self.soonest_landing_s
        return until_s - step_rates.LANDING_S / 2 if until_s > step_rates.LANDING_S else step_rates.LANDING_S

    def _flies_freely(self, span_s: float) -> bool:
        """Return whether nothing but gravity can act on the stone in the coming span."""
        if self.needs_hull or self.grip or self.gap_mm <= _AIRBORNE_MM:
            return False
        if self._on_base_or_edge:  # any part of its edge may land, and none is lower than the lowest point
            return self.gap_mm > (self.surface_speed_mm_s + GRAVITY_MM_S2 * span_s / 2) * span_s
        return self.soonest_landing_s > span_s

    def update_surroundings(self, scene: SceneIndex, span_s: float, afresh: bool = False) -> bool:
        """Find the surroundings again if the stone could leave them in this span. Return whether it could."""
        centre = self.pose.position_mm
        travel_mm = self.speed_mm_s * span_s
        moved_mm = math.dist(centre, self._surroundings_from_mm)
        if not afresh and moved_mm + travel_mm < self.surroundings.valid_for_mm:
            return False
        margin_mm = max(_LEAST_MARGIN_MM, 2 * travel_mm)
        self.surroundings = scene.around(centre, self.lowest_mm, self._radius_mm, margin_mm)
        self._surroundings_from_mm = centre
        material = self.kind.material
        made_of = self.surroundings.made_of
        self._needs_second_hull = any(needs_second_hull(material, each) for each in made_of)
        self.ground_law = contact_law(material, self.surroundings.ground.surface)
        reversing = [each for each in made_of if contact_law(material, each).tangential_restitution]
        self.reversing_static_bodies = [
            static for static in self.surroundings.static_bodies if static.made_of in reversing
        ]
        return True

    def rate_hz(self, span_s: float) -> float:
        """Return the steps per second that the stone needs over the coming span."""
        if self.needs_hull:
            if self.still_s > step_rates.STILL_AFTER_S and self.surroundings.ground != BOARD:
                return step_rates.STILL_RATE_HZ
            fastest_mm_s = self.speed_mm_s + self.spin_rad_s * self.kind.shape.width_mm / 2
            return max(step_rates.COLLISION_RATE_HZ, fastest_mm_s / step_rates.COLLISION_STRIDE_MM)
        rate_hz = self.wobble_rate.steady_hz(self.energy_mm2_s2, self.motion.angular_velocity_rad_s[2])
        if self._flies_freely(span_s):
            return min(rate_hz, self.spin_rad_s / step_rates.FLIGHT_TURN_RAD)
        if self._on_base_or_edge:
            rate_hz = max(rate_hz, step_rates.FLAT_BASE_RATE_HZ)
        if not self._airborne:
            return rate_hz
        may_land = self.soonest_landing_s < span_s
        return max(rate_hz, step_rates.FLIGHT_RATE_HZ) * (step_rates.LANDING_REFINEMENT if may_land else 1)

    def landing_rate_hz(self, span_s: float) -> float:
        """Return the rate that keeps a stone with a hull from sinking into the board, if it may land now."""
        if self.needs_hull and self.surroundings.ground == BOARD and self.soonest_landing_s < span_s:
            # A long step would add enough speed to a gentle landing to make it bounce.
            least_hz = step_rates.FLIGHT_RATE_HZ if self.gap_mm > _AIRBORNE_MM else 0.0
            return max(abs(self.descent_mm_s) / step_rates.LANDING_STRIDE_MM, least_hz)
        return 0.0

    @property
    def is_in_dish(self) -> bool:
        return self.surroundings.ground.surface.struck is Struck.DISH

    @property
    def colliders(self) -> ColliderSet:
        """The colliders that the stone needs as it lies now."""
        ground_collider = LevelBase(self._arc) if self.base_is_level else self._arc
        hull = Hull(self.kind.shape, self.is_in_dish) if self.needs_hull else None
        return ColliderSet(ground_collider, self.surroundings.ground, hull, self._needs_second_hull)

    def _enter_engine(self) -> int:
        """Return the stone's body in the engine, which is made anew if it needs other colliders."""
        colliders = self.colliders
        if colliders != self._colliders or self._handle is None:
            self.leave_engine()
            self._handle = self._engine.add_stone(self.kind, self.pose, self.motion, colliders)
            self._colliders = colliders
        return self._handle

    def nearest_point(self, static_handle: int) -> tuple[Vector, Vector, float] | None:
        """Return what `Engine.nearest_point` does, for this stone and a static body."""
        return self._engine.nearest_point(self._enter_engine(), static_handle, self._radius_mm)

    def before_step(self, time_s: float) -> None:
        """Bring the stone's body in the engine up to date."""
        handle = self._enter_engine()
        if self.kind.material.rolling_mm_per_rad_s:
            self._engine.update_rolling_resistance(handle, self.ground_law)
        if self.grip:
            if self._constraint is None:
                self._constraint = self._engine.grip(handle)
            self._engine.pull(self._constraint, self.grip.targets(np.array(time_s)), self.kind)
        elif self._constraint is not None:
            self._engine.let_go(self._constraint)
            self._constraint = None

    def after_step(self, start_s: float, span_s: float) -> Impact | None:
        """Read the stone's new state from the engine, and return its impact during the span, if any."""
        assert self._handle is not None
        vx, vy, vz = self.motion.velocity_mm_s
        fall_mm_s = GRAVITY_MM_S2 * span_s
        descent = self.descent_mm_s
        if descent > 0:  # find the speed at the ground, or else at the end of the span
            descent = min(self.landing_mm_s, descent + fall_mm_s)

        surface_speed_mm_s = self.surface_speed_mm_s
        fallen_mm_s = plus(self.motion.velocity_mm_s, span_s, self._engine.gravity_mm_s2)
        self.pose, self.motion = self._engine.read(self._handle)
        if math.dist(self.motion.velocity_mm_s, fallen_mm_s) < _UNTOUCHED_MM_S:
            self.pose = self._engine.mend_flight(self._handle, self.pose, self.motion)
        self._measure()
        self.travelled_mm += max(surface_speed_mm_s, self.surface_speed_mm_s) * span_s
        if self._is_still():
            self.still_s += span_s
        else:
            self.still_s = 0.0
            self._still_pose = self.pose
            self.has_moved = True

        was_stopped = descent > BOUNCE_THRESHOLD_MM_S and self.descent_mm_s < descent / 2
        if not (was_stopped or self.needs_hull):
            return None
        change_mm_s = math.dist(self.motion.velocity_mm_s, (vx, vy, vz - fall_mm_s))
        if was_stopped and self.gap_mm < descent * span_s:
            struck = self.surroundings.ground.surface.struck
        elif self.needs_hull and not self.grip and change_mm_s > 2 * fall_mm_s + LEAST_IMPACT_MM_S:
            struck = Struck.STONE if self.near_stones else self._nearest_static_body()
        else:
            return None
        impulse = change_mm_s * self.mass_g
        rebounds = self.descent_mm_s < -1
        return Impact(start_s, self.id, struck, impulse, rebounds, self.pose.position_mm, self.kind)

    def _nearest_static_body(self) -> Struck:
        """Return what the stone's hull has struck, when no loose stone is near."""
        solid = self.surroundings.nearest_solid
        return solid.surface.struck if solid else Struck.STONE

    def _is_still(self) -> bool:
        """Return whether the stone is slower than the speeds of rest, and not held."""
        if self.grip:
            return False
        if self.speed_mm_s < REST_SPEED_MM_S and self.spin_rad_s < REST_SPIN_RAD_S:
            return True
        # The solver's own error keeps a pile trembling, so there only the mean speeds count.
        if not self.needs_hull:
            return False
        moved_mm = math.dist(self.pose.position_mm, self._still_pose.position_mm)
        turned_rad = 2 * math.dist(self.pose.quaternion, self._still_pose.quaternion)
        return moved_mm < REST_SPEED_MM_S * REST_TIME_S and turned_rad < REST_SPIN_RAD_S * REST_TIME_S

    @property
    def rocks_freely(self) -> bool:
        """Whether the stone rolls on its cap on the board, untouched, with too little energy to leave it."""
        if self.grip or self.needs_hull or self._arc.centre_rho_mm or self._airborne:
            return False
        on_board = self.surroundings.ground == BOARD
        return on_board and self._swing_rad < 0.95 * self.kind.shape.bevel_tilt_rad

    @property
    def rocking_rate_hz(self) -> float:
        return self.wobble_rate.needed_hz(self.energy_mm2_s2, self.motion.angular_velocity_rad_s[2])

    @property
    def is_far_from_board(self) -> bool:
        """Whether the stone is too far beyond the board's edge to meet one on the board within a frame."""
        reach_mm = 2 * self.kind.shape.width_mm + self.speed_mm_s * FRAME_S
        moved_mm = math.dist(self.pose.position_mm, self._surroundings_from_mm)
        return self.surroundings.beyond_board_mm - moved_mm > reach_mm

    @property
    def _swing_rad(self) -> float:
        """The greatest tilt to which the stone's energy could lift it on its cap."""
        rise_share = self.energy_mm2_s2 / (GRAVITY_MM_S2 * self.kind.shape.cap_offset_mm)
        return math.acos(min(max(1 - rise_share, -1), 1))

    def stays_clear(self, states: States) -> NDArray[np.bool_]:
        """Return whether, in each state of rocking, the stone is clear of its ground's edge and of solids."""
        contact_reach_mm = self.kind.shape.cap_offset_mm * math.sin(self._swing_rad)
        room_mm = min(self.surroundings.to_edge_mm - contact_reach_mm, self.surroundings.to_solids_mm)
        offsets = states[:, :3] - self._surroundings_from_mm
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)) < room_mm)

    @property
    def rocks_for_s(self) -> float:
        """A little less than the time until the stone has rocked to rest.

        Each half swing loses 2·b/d of tilt, for the arm b of rolling resistance and the cap's offset d.
        """
        arm_mm = self.kind.material.rolling_mm
        half_swings = self._swing_rad * self.kind.shape.cap_offset_mm / (2 * arm_mm + 1e-9)
        swinging_s = max(0.9 * half_swings - 1, 0) * math.pi / self.wobble_rate.wobble_rad_s
        return max(REST_TIME_S - self.still_s, 1e-6) + swinging_s

    def follow(self, states: States, step: Step, still_s: float) -> None:
        """Take the stone through samples from another engine. It has been still for so long at the last."""
        self.leave_engine()
        self.pose, self.motion = split_state(states[-1])
        self._measure()
        self.has_moved |= still_s < self.still_s + len(states) * step.span_s - 1e-9
        self.still_s = still_s
        self._still_pose = self.pose
        if len(states) > 1:
            # The engine's velocities belong to the middle of the step just taken. Move them on to its end.
            changes = np.diff(states[:, 7:], axis=0)
            states[:, 7:] += np.concatenate([changes, changes[-1:]]) / (2 * step.steps)
        self._recorded.frombytes(states.tobytes())

    def set_motion(self, motion: Motion) -> None:
        """Give the stone new velocities, and start its track afresh. Call this only between advances."""
        self.leave_engine()
        self.motion = motion
        self._recorded = array("d")
        self.record()
        self._measure()

    def correct_motion(self, motion: Motion) -> None:
        """Replace the stone's velocities between two spans. It keeps its contacts and its track."""
        if self._handle is not None:
            self._engine.set_motion(self._handle, motion)
        self.motion = motion
        self._measure()

    def record(self) -> None:
        """Add the stone's present state to its track."""
        self._recorded.extend((*self.pose[0], *self.pose[1], *self.motion[0], *self.motion[1]))

    def take_track(self, sample_s: float) -> Track:
        """Return all that was recorded. The next track starts from its end, when the next advance does."""
        states = np.reshape(self._recorded, (-1, 13))
        track = Track.of_states(self.id, self.kind, self._first_sample * sample_s, states, sample_s)
        self._first_sample = 0
        self._recorded = self._recorded[-13:]
        return track

    def leave_engine(self) -> None:
        """Remove the stone's body from the engine. `before_step` makes a new one."""
        if self._handle is not None:
            self._engine.remove(self._handle)
        self._handle = None
        self._constraint = None
