"""The `World` on pybullet. Only the stones that move, or may be touched, are in the engine."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from goishi.clips.clip import FRAME_S, Clip, Impact, Track
from goishi.core.pose import GRAVITY_MM_S2, STILL, ZERO, Motion, Vector
from goishi.equipment.materials import Material
from goishi.equipment.scene import Scene
from goishi.equipment.stones import Stone
from goishi.errors import InputError
from goishi.physics.bullet.alone import Carried, Grip
from goishi.physics.bullet.body import Body
from goishi.physics.bullet.colliders import Fixture
from goishi.physics.bullet.engine import Engine, Step, split_state
from goishi.physics.bullet.pacing import crowd_rate_hz, steps_for
from goishi.physics.bullet.proximity import TOUCH_MM, Proximity
from goishi.physics.bullet.rocking import RunAhead
from goishi.physics.bullet.surroundings import Survey
from goishi.physics.world import HandPath, StoneState, World

# A stone keeps its hull until its nearest neighbour is this far off, or will be after this long at its
# speed. So it is not rebuilt at every step, and yet one that only rocks in a full row is soon free again.
_APART_MM, _APART_S = 0.05, 0.01
_HULLED_SLACK_MM = 4.0
# Stones near each other are stepped for this long, or this far, between looks at their gaps.
_NEAR_SPAN_S = 0.001
_NEAR_TRAVEL_MM = 0.15
# After a run ahead has met something, the stones are watched step by step for this long.
_WARY_S = 0.1
_FEWEST_AHEAD = 4  # fewer samples are quicker one by one
_BESIDE_OTHERS_SAMPLES = 50  # a run is cut short when another stone comes to rest


class BulletWorld(World):
    """Stones in a scene, stepped by pybullet."""

    def __init__(self, resting: Iterable[Stone], scene: Scene, refinement: int = 1) -> None:
        self._refinement = refinement
        self._survey_of_scene = Survey(scene)
        self._stones = {stone.id: stone for stone in resting}  # as at the end of the last advance
        self._rest_since_s = dict.fromkeys(self._stones, 0.0)
        self._bodies: dict[int, Body] = {}  # the awake stones that others can meet
        self._carried: dict[int, Carried] = {}
        self._engine = Engine.borrow()
        self._proximity = Proximity(self._stones.values())
        self._fixtures: dict[tuple[Fixture, Material], int] = {}  # with the material that meets each
        self._scene_changed = self._accelerating = False
        self._slacks_mm: dict[int, float] = {}  # how near others may yet come to a body that has no hull
        self._wary_until_s = 0.0
        self._start_s, self._sample = 0.0, 0  # of the present advance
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
        stone, body = self._stones[stone_id], self._bodies.get(stone_id)
        if carried := self._carried.get(stone_id):
            return StoneState(stone, split_state(carried.state)[1], True, None)
        motion, held = (body.motion, bool(body.grip)) if body else (STILL, False)
        return StoneState(stone, motion, held, self._rest_since_s.get(stone_id))

    def add(self, stone: Stone, motion: Motion = STILL) -> None:
        self._stones[stone.id] = stone
        self._proximity.add(stone)
        self._wake(stone.id, motion)

    def remove(self, stone_id: int) -> None:
        if not self._carried.pop(stone_id, None):
            self._withdraw(stone_id)
        del self._stones[stone_id]

    def fix(self, stone_id: int) -> None:
        self._survey_of_scene.fix(self._stones[stone_id])
        self._scene_changed = True
        self.remove(stone_id)

    def set_motion(self, stone_id: int, motion: Motion) -> None:
        self._disturb(stone_id).set_motion(motion)

    def hold(self, stone_id: int, path: HandPath, collides: bool = False) -> None:
        grip = Grip(path, self.time_s)
        if collides:
            self.release(stone_id)
            self._disturb(stone_id).grip = grip
        elif carried := self._carried.get(stone_id):
            carried.grip = grip
        else:
            stone, motion, _, _ = self.state(stone_id)
            self._withdraw(stone_id)
            self._carried[stone_id] = Carried(
                stone_id, stone.kind, np.concatenate([*stone.pose, *motion]), grip
            )

    def release(self, stone_id: int) -> None:
        if carried := self._carried.pop(stone_id, None):
            self.add(self._stones[stone_id], split_state(carried.state)[1])
        elif self.state(stone_id).held:
            self._bodies[stone_id].grip = None

    def move_solid(self, name: str, path: HandPath) -> None:
        raise InputError("only the exact solver can move a solid, such as a bowl")

    def accelerate(self, acceleration_mm_s2: Vector) -> None:
        self._engine.accelerate_frame(acceleration_mm_s2)
        self._accelerating = acceleration_mm_s2 != ZERO
        for stone_id in list(self._proximity.ids):
            self._disturb(stone_id)

    def advance(
        self, duration_s: float, sample_s: float = FRAME_S, until_rest: bool = False, tracks: bool = True
    ) -> Clip:
        start_s, samples = self.time_s, round(duration_s / sample_s)
        spells: list[Track] = []
        self._start_s, self._impacts = start_s, []
        if self._engine.limit_step(sample_s):
            for body in self._bodies.values():
                body.leave_engine()
        while self._bodies and self._sample < samples:
            if not self._run_ahead(sample_s, samples - self._sample):
                self._step(sample_s)
            if asleep := self._fall_asleep():
                spells += [body.take_track(sample_s) for body in asleep]
                samples = self._sample if until_rest else samples
        if samples:
            self._track_places()
            for body in self._bodies.values():
                self._stones[body.id] = body.stone
                spells.append(body.take_track(sample_s))
            for carried in self._carried.values():
                states = carried.advance(start_s, sample_s, samples)
                self._stones[carried.id] = carried.stone
                spells.append(Track.of_states(carried.id, carried.kind, 0.0, states, sample_s))
        self.time_s, self._sample = start_s + samples * sample_s, 0
        return Clip(
            samples * sample_s,
            tuple(sorted(spells, key=lambda track: track.start_s)) if tracks else (),
            tuple(self._impacts),
        )

    def _wake(self, stone_id: int, motion: Motion = STILL) -> Body:
        if stone_id not in self._bodies:
            self._bodies[stone_id] = Body(
                self._engine, self._stones[stone_id], motion, self._sample, self._refinement
            )
            self._slacks_mm.clear()
        return self._bodies[stone_id]

    def _disturb(self, stone_id: int) -> Body:
        """Wake a stone whose rest can no longer be taken for granted."""
        body = self._wake(stone_id)
        body.calm_s = 0.0
        self._rest_since_s.pop(stone_id, None)
        return body

    def _withdraw(self, stone_id: int) -> None:
        """Stop a stone from meeting others, and wake any that may have leant on it."""
        for _, other in self._proximity.within([stone_id], TOUCH_MM):
            self._disturb(other)
        self._proximity.discard(stone_id)
        self._rest_since_s.pop(stone_id, None)
        if body := self._bodies.pop(stone_id, None):
            body.leave_engine()

    def _fall_asleep(self) -> list[Body]:
        """Note which stones are at rest, and take out of the engine those that no moving one touches."""
        idle = set()
        for body in self._bodies.values():
            if body.at_rest:
                idle.add(body.id)
                self._rest_since_s.setdefault(body.id, self.time_s - body.calm_s)
            elif body.has_stirred:
                self._rest_since_s.pop(body.id, None)
        if not idle:
            return []
        self._track_places()
        lively = self._bodies.keys() - idle
        pairs = self._proximity.within(sorted(idle), TOUCH_MM) if lively else []
        while disturbed := {stone for stone, other in pairs if stone in idle and other in lively}:
            idle -= disturbed
            lively |= disturbed
        asleep = [self._bodies.pop(stone_id) for stone_id in sorted(idle)]
        for body in asleep:
            body.leave_engine()
            self._stones[body.id] = body.stone
            self._slacks_mm.clear()
        return asleep

    def _run_ahead(self, sample_s: float, most: int) -> bool:
        """Advance by many samples, if every stone on the board just rocks, and say whether it did."""
        if most < _FEWEST_AHEAD or self._accelerating or self.time_s < self._wary_until_s:
            return False
        bodies = self._bodies
        aside = {body.id: body for body in bodies.values() if body.is_far_from_board}
        rocking = {stone_id: body for stone_id, body in bodies.items() if stone_id not in aside}
        if not rocking or not all(body.rocks_freely for body in rocking.values()):
            return False
        self._track_places()
        for body in rocking.values():
            body.look_around(self._survey_of_scene, sample_s)
        if not all(body.rocks_freely for body in rocking.values()):
            return False
        most = min(most, _BESIDE_OTHERS_SAMPLES) if aside else most
        run, first = RunAhead(rocking.values(), self._proximity, sample_s, most), self._sample
        if not run.samples:
            self._wary_until_s = self.time_s + _WARY_S
            return False
        if aside:
            # Stones on the floor or in the dishes cannot reach the others, and go on step by step meanwhile.
            self._bodies = aside
            for body in rocking.values():
                body.leave_engine()
            while self._sample < first + run.samples:
                self._step(sample_s)
                if any(body.at_rest or not body.is_far_from_board for body in aside.values()):
                    break
            self._bodies = bodies | aside
        else:
            self._count(run.samples, sample_s)
        run.keep(self._sample - first)
        self._slacks_mm.clear()
        return True

    def _count(self, samples: int, sample_s: float) -> None:
        self._sample += samples
        self.time_s = self._start_s + self._sample * sample_s

    def _step(self, sample_s: float) -> None:
        """Advance by one sample, in as many spans as the stones need."""
        left_s = sample_s
        while left_s > 1e-12:
            span_s = self._choose_span(left_s)
            self._furnish(span_s)
            bodies, now_s = self._bodies.values(), self.time_s + sample_s - left_s
            rate_hz = max([body.rate_hz(span_s) for body in bodies])
            if len(bodies) > 1:
                fastest_mm_s = max([body.speed_mm_s for body in bodies])
                in_dish_mm_s = max([body.speed_mm_s * body.is_in_dish for body in bodies])
                rate_hz = min(rate_hz, crowd_rate_hz(len(bodies), fastest_mm_s, in_dish_mm_s))
            recovery_s = min([body.pacing.recovery_s for body in bodies])
            self._engine.prepare(Step(span_s, self._refinement * steps_for(span_s, rate_hz), recovery_s))
            for body in bodies:
                body.before_step(now_s)
            self._engine.advance()
            for body in bodies:
                if impact := body.after_step(now_s, span_s):
                    self._impacts.append(impact._replace(time_s=now_s - self._start_s))
            left_s -= span_s
        for body in self._bodies.values():
            body.record()
        self._count(1, sample_s)

    def _choose_span(self, limit_s: float) -> float:
        """For how long the engine can run before something needs another look."""
        bodies = self._bodies.values()
        span_s, slacks = limit_s, self._slacks_mm
        for body in bodies:
            if body.gap_mm < body.kind.shape.width_mm or body.speed_mm_s * limit_s > body.gap_mm / 2:
                span_s = min(span_s, body.footing_lasts_s)
            if len(bodies) == 1:
                span_s = min(span_s, body.flight_lasts_s)
        # Two stones may close on each other, so each may use half of a gap. They gather speed as they go.
        speeds = {body.id: body.speed_mm_s + body.sway_mm_s for body in bodies}
        closing = {
            key: min(len(bodies), 2) * (speed + GRAVITY_MM_S2 * span_s / 2) for key, speed in speeds.items()
        }
        if any(speed * span_s > slacks.get(key, 0.0) for key, speed in closing.items()):
            near_span_s = min(_NEAR_SPAN_S, _NEAR_TRAVEL_MM / (max(speeds.values()) + 1e-9))
            self._survey(near_span_s)
            span_s = min(span_s, max(near_span_s, min(slacks[key] / speed for key, speed in closing.items())))
        for key, speed in closing.items():
            slacks[key] -= speed * span_s
        return span_s

    def _track_places(self) -> None:
        for body in self._bodies.values():
            self._proximity.move(body.stone)

    def _survey(self, span_s: float) -> None:
        """Wake every stone that another can reach in this time, and give hulls to those that may touch."""
        self._track_places()
        while True:
            bodies = list(self._bodies.values())
            gaps = self._proximity.gaps_mm(list(self._bodies))
            reach_mm = TOUCH_MM + 1.5 * span_s * np.array(
                [body.speed_mm_s + body.sway_mm_s for body in bodies]
            )
            columns = np.flatnonzero((gaps < reach_mm[:, None]).any(axis=0)).tolist()
            touched = {self._proximity.ids[column] for column in columns}
            if not (asleep := sorted(touched - self._bodies.keys())):
                break
            for stone_id in asleep:
                self._wake(stone_id)
        for body, reach, nearest in zip(bodies, reach_mm.tolist(), gaps.min(axis=1).tolist(), strict=True):
            kept_mm = _APART_MM + _APART_S * body.speed_mm_s if body.near_stones else 0.0
            body.near_stones = body.id in touched or nearest < reach + kept_mm
        if hulled := [index for index, body in enumerate(bodies) if body.near_stones]:
            # The engine looks after these pairs. The next survey still comes soon, to free them.
            columns = [self._proximity.rows[bodies[index].id] for index in hulled]
            gaps[np.ix_(hulled, columns)] = _HULLED_SLACK_MM
        self._slacks_mm.update(zip(self._bodies, (gaps.min(axis=1) - TOUCH_MM).tolist(), strict=True))

    def _furnish(self, span_s: float) -> None:
        """Keep in the engine just the fixtures that some stone is near."""
        afresh, self._scene_changed = self._scene_changed, False
        if not sum(body.look_around(self._survey_of_scene, span_s, afresh) for body in self._bodies.values()):
            return
        wanted = dict.fromkeys(
            (fixture, body.kind.material)
            for body in self._bodies.values()
            for fixture in body.surroundings.fixtures
        )
        for key in wanted:
            if key not in self._fixtures:
                self._fixtures[key] = self._engine.add_fixture(*key)
        # An idle fixture costs little and a new one a lot, so they go only once they are many.
        if len(self._fixtures) > 2 * len(wanted) + 40 * bool(wanted):
            for key in [key for key in self._fixtures if key not in wanted]:
                self._engine.remove(self._fixtures.pop(key))
