"""The `World` on pybullet. Only the stones that move, or may be touched, are in the engine.

Time passes in samples, at each of which the stones' states are recorded. A sample is cut into spans, between
which Python looks at what each stone could meet next. pybullet cuts a span into steps.
"""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from goishi.clips.clip import FRAME_S, Clip, Impact, Track
from goishi.core.pose import GRAVITY_MM_S2, STILL, ZERO, Motion, Vector
from goishi.equipment.materials import Material
from goishi.equipment.scene import Scene
from goishi.equipment.stones import Stone
from goishi.errors import InputError
from goishi.physics.bullet.blows import relay_blow
from goishi.physics.bullet.body import Body
from goishi.physics.bullet.broad_phase import TOUCH_MM, BroadPhase
from goishi.physics.bullet.colliders import StaticBody
from goishi.physics.bullet.energy_limit import EnergyLimit
from goishi.physics.bullet.engine import Engine, Step, split_state
from goishi.physics.bullet.rocking import RunAhead
from goishi.physics.bullet.single_body import Carried, Grip
from goishi.physics.bullet.step_rates import FEW_STONES, affordable_rate_hz, steps_for
from goishi.physics.bullet.surroundings import SceneIndex
from goishi.physics.bullet.touches import Outlook, TouchWatch
from goishi.physics.contact_forces import Contacts
from goishi.physics.world import HandPath, StoneState, World

# A stone keeps its hull until its nearest neighbour is this far off, plus its travel in this time. So its
# body is not made anew at every step, and yet a stone that only rocks in a full row is soon free again.
_APART_MM = 0.05
_APART_S = 0.01
# Two stones that both have hulls need no watching, but they are looked at after this travel, to free them.
_HULLS_MARGIN_MM = 4.0
# Stones near each other are stepped for this long, or this far, between looks at their gaps.
_NEAR_SPAN_S = 0.001
_NEAR_TRAVEL_MM = 0.15

_RETRY_RUN_AHEAD_S = 0.1  # the wait after a run ahead has met something at once
_FEWEST_SAMPLES_AHEAD = 4  # fewer are quicker one by one
_MOST_SAMPLES_AHEAD_OF_OTHERS = 50  # a run is cut short, and the rest wasted, when another stone stops
_IDLE_STATIC_BODIES = 40  # so many may stay in the engine though no stone is near them


class BulletWorld(World):
    """Stones in a scene, stepped by pybullet."""

    def __init__(self, resting: Iterable[Stone], scene: Scene, refinement: int = 1) -> None:
        self._refinement = refinement
        self._stones = {stone.id: stone for stone in resting}  # as at the end of the last advance
        self._rest_since_s = dict.fromkeys(self._stones, 0.0)
        self._bodies: dict[int, Body] = {}  # the awake stones that others can meet
        self._carried: dict[int, Carried] = {}
        self._broad_phase = BroadPhase(self._stones.values())
        self._margins_mm: dict[int, float] = {}  # how much nearer to others each body may come unwatched

        self._scene = SceneIndex(scene)
        self._scene_changed = False
        self._accelerating = False
        self._engine = Engine.borrow()
        # The engine's handle for each static body, with the material of the stones that meet it.
        self._static_bodies: dict[tuple[StaticBody, Material], int] = {}
        self._touch_watch = TouchWatch(self._static_bodies)
        self._energy_limit = EnergyLimit()
        self._next_run_ahead_s = 0.0

        # These describe the advance that is under way.
        self._start_s = 0.0
        self._sample = 0
        self._impacts: list[Impact] = []

    def close(self) -> None:
        self._engine.give_back()

    @property
    def stones(self) -> Mapping[int, Stone]:
        return self._stones

    @property
    def awake(self) -> Collection[int]:
        return [*self._bodies, *self._carried]

    def state(self, stone_id: int) -> StoneState:
        stone = self._stones[stone_id]
        if stone_id in self._carried:
            _, motion = split_state(self._carried[stone_id].state)
            return StoneState(stone, motion, held=True, rest_since_s=None)
        rest_since_s = self._rest_since_s.get(stone_id)
        body = self._bodies.get(stone_id)
        if body:
            return StoneState(stone, body.motion, bool(body.grip), rest_since_s)
        return StoneState(stone, STILL, False, rest_since_s)

    def contacts(self, stone_ids: Iterable[int] | None = None, after_s: float = 0.0) -> Contacts:
        raise InputError("only the exact solver gives the forces of contacts")

    def add(self, stone: Stone, motion: Motion = STILL) -> None:
        self._stones[stone.id] = stone
        self._broad_phase.add(stone)
        self._wake(stone.id, motion)

    def remove(self, stone_id: int) -> None:
        if not self._carried.pop(stone_id, None):
            self._withdraw(stone_id)
        del self._stones[stone_id]

    def fix(self, stone_id: int) -> None:
        self._scene.fix(self._stones[stone_id])
        self._scene_changed = True
        self.remove(stone_id)

    def set_motion(self, stone_id: int, motion: Motion) -> None:
        self._disturb(stone_id).set_motion(motion)

    def hold(self, stone_id: int, path: HandPath, collides: bool = False) -> None:
        grip = Grip(path, self.time_s)
        if collides:
            self.release(stone_id)
            self._disturb(stone_id).grip = grip
        elif stone_id in self._carried:
            self._carried[stone_id].grip = grip
        else:
            stone, motion, _, _ = self.state(stone_id)
            self._withdraw(stone_id)
            state = np.concatenate([*stone.pose, *motion])
            self._carried[stone_id] = Carried(stone_id, stone.kind, state, grip)

    def release(self, stone_id: int) -> None:
        if stone_id in self._carried:
            _, motion = split_state(self._carried.pop(stone_id).state)
            self.add(self._stones[stone_id], motion)
        elif self.state(stone_id).held:
            self._bodies[stone_id].grip = None

    def move_solid(self, name: str, path: HandPath) -> None:
        raise InputError("only the exact solver can move a solid, such as a bowl")

    def accelerate(self, acceleration_mm_s2: Vector) -> None:
        self._engine.accelerate_frame(acceleration_mm_s2)
        self._accelerating = acceleration_mm_s2 != ZERO
        for stone_id in list(self._broad_phase.ids):
            self._disturb(stone_id)

    def advance(
        self,
        duration_s: float,
        sample_s: float = FRAME_S,
        until_rest: bool = False,
        tracks: bool = True,
        impacts: bool = True,
    ) -> Clip:
        samples = round(duration_s / sample_s)
        self._start_s = self.time_s
        self._impacts = []
        if self._engine.limit_step(sample_s):
            for body in self._bodies.values():
                body.leave_engine()

        recorded: list[Track] = []
        while self._bodies and self._sample < samples:
            if not self._run_ahead(sample_s, samples - self._sample):
                self._advance_one_sample(sample_s)
            asleep = self._fall_asleep()
            recorded += [body.take_track(sample_s) for body in asleep]
            if asleep and until_rest:
                samples = self._sample

        if samples:
            self._update_broad_phase()
            for body in self._bodies.values():
                self._stones[body.id] = body.stone
                recorded.append(body.take_track(sample_s))
            for carried in self._carried.values():
                states = carried.advance(self._start_s, sample_s, samples)
                self._stones[carried.id] = carried.stone
                recorded.append(Track.of_states(carried.id, carried.kind, 0.0, states, sample_s))
        self.time_s = self._start_s + samples * sample_s
        self._sample = 0
        recorded.sort(key=lambda track: track.start_s)
        return Clip(
            samples * sample_s, tuple(recorded) if tracks else (), tuple(self._impacts) if impacts else ()
        )

    def _wake(self, stone_id: int, motion: Motion = STILL) -> Body:
        """Return a stone's body, which is made with this motion if the stone was asleep."""
        if stone_id not in self._bodies:
            stone = self._stones[stone_id]
            self._bodies[stone_id] = Body(self._engine, stone, motion, self._sample, self._refinement)
            self._margins_mm.clear()
            self._energy_limit.forget()
        return self._bodies[stone_id]

    def _disturb(self, stone_id: int) -> Body:
        """Wake a stone that may no longer be at rest, and return its body."""
        body = self._wake(stone_id)
        body.still_s = 0.0
        self._rest_since_s.pop(stone_id, None)
        self._energy_limit.forget()
        return body

    def _withdraw(self, stone_id: int) -> None:
        """Stop a stone from meeting others, and wake any that may have leant on it."""
        for _, other in self._broad_phase.pairs_within([stone_id], TOUCH_MM):
            self._disturb(other)
        self._broad_phase.discard(stone_id)
        self._rest_since_s.pop(stone_id, None)
        if stone_id in self._bodies:
            self._bodies.pop(stone_id).leave_engine()

    def _fall_asleep(self) -> list[Body]:
        """Take out of the engine each island of touching stones that is all at rest. Return their bodies."""
        resting = set()
        for body in self._bodies.values():
            if body.at_rest:
                resting.add(body.id)
                self._rest_since_s.setdefault(body.id, self.time_s - body.still_s)
            elif body.has_moved:
                self._rest_since_s.pop(body.id, None)
        if not resting:
            return []

        self._update_broad_phase()
        staying_awake = self._bodies.keys() - resting
        pairs = self._broad_phase.pairs_within(sorted(resting), TOUCH_MM) if staying_awake else []
        while touched := {stone for stone, other in pairs if stone in resting and other in staying_awake}:
            resting -= touched
            staying_awake |= touched

        asleep = [self._bodies.pop(stone_id) for stone_id in sorted(resting)]
        for body in asleep:
            body.leave_engine()
            self._stones[body.id] = body.stone
            self._margins_mm.clear()
            self._touch_watch.forget()
        return asleep

    def _run_ahead(self, sample_s: float, most: int) -> bool:
        """Advance by up to `most` samples if every stone on the board just rocks. Return whether it did."""
        if most < _FEWEST_SAMPLES_AHEAD or self._accelerating or self.time_s < self._next_run_ahead_s:
            return False
        bodies = self._bodies
        far_off = {body.id: body for body in bodies.values() if body.is_far_from_board}
        rocking = [body for body in bodies.values() if body.id not in far_off]
        if not rocking or not all(body.rocks_freely for body in rocking):
            return False
        self._update_broad_phase()
        self._update_static_bodies(sample_s)
        if not all(body.rocks_freely for body in rocking):
            return False

        if far_off:
            most = min(most, _MOST_SAMPLES_AHEAD_OF_OTHERS)
        run = RunAhead(rocking, self._broad_phase, sample_s, most)
        if not run.samples:
            self._next_run_ahead_s = self.time_s + _RETRY_RUN_AHEAD_S
            return False
        first_sample = self._sample
        if far_off:
            # Stones on the floor or in the dishes cannot reach the others, and go on step by step meanwhile.
            self._bodies = far_off
            for body in rocking:
                body.leave_engine()
            while self._sample < first_sample + run.samples:
                self._advance_one_sample(sample_s)
                if any(body.at_rest or not body.is_far_from_board for body in far_off.values()):
                    break
            self._bodies = bodies | far_off
        else:
            self._count_samples(run.samples, sample_s)
        run.keep(self._sample - first_sample)
        self._touch_watch.forget()
        self._margins_mm.clear()
        self._energy_limit.forget()
        return True

    def _count_samples(self, samples: int, sample_s: float) -> None:
        self._sample += samples
        self.time_s = self._start_s + self._sample * sample_s

    def _advance_one_sample(self, sample_s: float) -> None:
        """Advance by one sample, in as many spans as the stones need."""
        left_s = sample_s
        while left_s > 1e-12:
            now_s = self.time_s + sample_s - left_s
            blow, span_s = self._look_ahead(left_s)
            if blow:
                self._impacts += relay_blow(blow, now_s - self._start_s)
                _, span_s = self._look_ahead(left_s)
            self._advance_one_span(now_s, span_s)
            left_s -= span_s
        for body in self._bodies.values():
            body.record()
        self._count_samples(1, sample_s)

    def _look_ahead(self, limit_s: float) -> Outlook:
        """Return any blow that is due now, and the length of the next span."""
        span_s = self._choose_span(limit_s)
        self._update_static_bodies(span_s)
        return self._touch_watch.look(self._bodies.values(), span_s)

    def _advance_one_span(self, now_s: float, span_s: float) -> None:
        bodies = self._bodies.values()
        rate_hz = max([body.rate_hz(span_s) for body in bodies])
        if len(bodies) > 1:
            fastest_mm_s = max([body.speed_mm_s for body in bodies])
            in_dish_mm_s = max([body.speed_mm_s * body.is_in_dish for body in bodies])
            rate_hz = min(rate_hz, affordable_rate_hz(len(bodies), fastest_mm_s, in_dish_mm_s))
        if len(bodies) <= FEW_STONES:
            rate_hz = max(rate_hz, *[body.landing_rate_hz(span_s) for body in bodies])
        recovery_s = min([body.wobble_rate.recovery_s for body in bodies])
        self._engine.prepare(Step(span_s, self._refinement * steps_for(span_s, rate_hz), recovery_s))

        for body in bodies:
            body.before_step(now_s)
        self._energy_limit.before_step(bodies, self._engine.gravity_mm_s2)
        self._engine.advance()
        for body in bodies:
            impact = body.after_step(now_s, span_s)
            if impact:
                self._impacts.append(impact._replace(time_s=now_s - self._start_s))
        self._energy_limit.after_step(bodies, self._engine.gravity_mm_s2, span_s)

    def _choose_span(self, limit_s: float) -> float:
        """Return for how long the engine can run before some stone may need other colliders."""
        bodies = self._bodies.values()
        span_s = limit_s
        for body in bodies:
            is_near_ground = body.gap_mm < max(body.kind.shape.width_mm, 2 * body.speed_mm_s * limit_s)
            if is_near_ground:
                span_s = min(span_s, body.arc_lasts_s)
            if len(bodies) == 1:
                span_s = min(span_s, body.flight_lasts_s)

        # Two stones may close on each other, so each may use half of a gap. They gather speed as they go.
        sharing = min(len(bodies), 2)
        gathered_mm_s = GRAVITY_MM_S2 * span_s / 2
        closing_mm_s = {body.id: sharing * (body.sphere_speed_mm_s + gathered_mm_s) for body in bodies}
        margins = self._margins_mm
        if any(speed * span_s > margins.get(key, 0.0) for key, speed in closing_mm_s.items()):
            fastest_mm_s = max(body.sphere_speed_mm_s for body in bodies)
            near_span_s = min(_NEAR_SPAN_S, _NEAR_TRAVEL_MM / (fastest_mm_s + 1e-9))
            self._find_neighbours(near_span_s)
            clear_for_s = min(margins[key] / speed for key, speed in closing_mm_s.items())
            span_s = min(span_s, max(near_span_s, clear_for_s))
        for key, speed in closing_mm_s.items():
            margins[key] -= speed * span_s
        return span_s

    def _update_broad_phase(self) -> None:
        for body in self._bodies.values():
            self._broad_phase.move(body.stone)

    def _find_neighbours(self, span_s: float) -> None:
        """Wake every stone that another can reach in this time, and give hulls to those that may touch."""
        self._update_broad_phase()
        while True:
            bodies = list(self._bodies.values())
            gaps = self._broad_phase.gaps_mm(list(self._bodies))
            reach_mm = TOUCH_MM + 1.5 * span_s * np.array([body.sphere_speed_mm_s for body in bodies])
            columns = np.flatnonzero((gaps < reach_mm[:, None]).any(axis=0)).tolist()
            touched = {self._broad_phase.ids[column] for column in columns}
            asleep = sorted(touched - self._bodies.keys())
            if not asleep:
                break
            for stone_id in asleep:
                self._wake(stone_id)

        for body, reach, nearest in zip(bodies, reach_mm.tolist(), gaps.min(axis=1).tolist(), strict=True):
            apart_mm = _APART_MM + _APART_S * body.speed_mm_s if body.near_stones else 0.0
            body.near_stones = body.id in touched or nearest < reach + apart_mm
        with_hulls = [index for index, body in enumerate(bodies) if body.near_stones]
        if with_hulls:
            columns = [self._broad_phase.rows[bodies[index].id] for index in with_hulls]
            gaps[np.ix_(with_hulls, columns)] = _HULLS_MARGIN_MM
        self._margins_mm.update(zip(self._bodies, (gaps.min(axis=1) - TOUCH_MM).tolist(), strict=True))

    def _update_static_bodies(self, span_s: float) -> None:
        """Keep in the engine the static bodies that some stone could meet in the coming span."""
        bodies = self._bodies.values()
        updated = [body.update_surroundings(self._scene, span_s, self._scene_changed) for body in bodies]
        self._scene_changed = False
        if not any(updated):
            return
        wanted = dict.fromkeys(
            (static, body.kind.material) for body in bodies for static in body.surroundings.static_bodies
        )
        for key in wanted:
            if key not in self._static_bodies:
                self._static_bodies[key] = self._engine.add_static_body(*key)
        # An idle one costs little and a new one a lot, so they go only once they are many.
        if len(self._static_bodies) > 2 * len(wanted) + _IDLE_STATIC_BODIES * bool(wanted):
            for key in [key for key in self._static_bodies if key not in wanted]:
                self._engine.remove(self._static_bodies.pop(key))
