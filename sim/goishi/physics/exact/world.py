"""The `World` on the exact solver. The first run after installing compiles for a while."""

import copy
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, ValuesView
from itertools import chain, pairwise
from typing import cast

import numpy as np

from goishi.clips.clip import FRAME_S, Clip, Impact, Track
from goishi.core.pose import GRAVITY_MM_S2, STILL, Motion, Pose, Vector
from goishi.equipment.materials import Material
from goishi.equipment.scene import Scene
from goishi.equipment.stones import Stone, StoneKind
from goishi.equipment.surfaces import Surface
from goishi.physics.contact_forces import Contact, Contacts, solid_noun
from goishi.physics.exact import loads, storage
from goishi.physics.exact.arguments import Packed, pack
from goishi.physics.exact.model import NOTHING
from goishi.physics.exact.records import Numbers, Table
from goishi.physics.exact.settings import Settings
from goishi.physics.exact.simulation import Counters, Simulation
from goishi.physics.exact.sleep import AMONG_SLOW_STONES
from goishi.physics.exact.state import POINTS_PER_PAIR, Body, Mode, point_number
from goishi.physics.exact.stepping import Outcome, Run, run
from goishi.physics.world import HandPath, StoneState, World

_SPARE_BODIES = 16  # for stones that are yet to come
_MEASURING_S = 0.001  # the sample in which forces are measured, which is one step of a pile
_FINDING_FORCES_S = 0.2  # in which stones that were put in at rest take up their loads
_AWAKE_MODES = np.isin(range(len(Mode)), [Mode.AWAKE, Mode.CARRIED])


class _Stones(Mapping[int, Stone]):
    """A world's stones, whose poses are read from its table only when somebody asks."""

    bodies: Table[Body]

    def __init__(self) -> None:
        self.known: dict[int, Stone] = {}
        self.numbers: dict[int, int] = {}  # of their bodies
        self.stale: set[int] = set()

    def __getitem__(self, stone_id: int) -> Stone:
        return self._up_to_date()[stone_id]

    def values(self) -> ValuesView[Stone]:
        """Return the stones as they are now, far more quickly than by one id at a time."""
        return dict(self._up_to_date()).values()

    def __contains__(self, stone_id: object) -> bool:
        return stone_id in self.known

    def _up_to_date(self) -> dict[int, Stone]:
        if self.stale:
            ids = list(self.stale)
            numbers = [self.numbers[each] for each in ids]
            positions = self.bodies["position"][numbers].tolist()
            quaternions = self.bodies["quaternion"][numbers].tolist()
            for each, position, quaternion in zip(ids, positions, quaternions, strict=True):
                self.known[each] = Stone(
                    each, self.known[each].kind, Pose(tuple(position), tuple(quaternion))
                )
            self.stale.clear()
        return self.known

    def __iter__(self) -> Iterator[int]:
        return iter(self.known)

    def __len__(self) -> int:
        return len(self.known)


class ExactWorld(World):
    """Stones in a scene, stepped by `stepping.py`."""

    def __init__(self, resting: Iterable[Stone], scene: Scene, refinement: int = 1) -> None:
        resting = list(resting)
        solids = storage.describe_solids(scene.solids)
        first_stone = len(solids.poses)
        self._ids = [-1] * first_stone + [stone.id for stone in (*scene.fixed_stones, *resting)]  # by body
        self._free: list[int] = []  # the bodies of stones that are gone
        self._paths: dict[int, HandPath] = {}  # by body
        self._paths_changed = False
        self._substances: dict[Material | Surface, int] = {
            surface: number for number, surface in enumerate(solids.surfaces)
        }
        self._sim = storage.new_simulation(
            Settings(refinement=refinement), first_stone, len(self._ids) + _SPARE_BODIES
        )
        self._packed: Packed[Simulation] | None = None
        self._clock = self._sim.state.clock[0]
        self._clock.gravity[:] = 0.0, 0.0, -GRAVITY_MM_S2
        self._clock.body_count = len(self._ids)
        self._clock.has_changed = True

        self._pieces = solids.numbers
        self._sim.model.shapes[:first_stone] = solids.shapes
        self._sim.model.constants[:first_stone] = solids.constants
        self._put_in(NOTHING, solids.poses, Mode.FIXED)
        self._put_stones_in(first_stone, scene.fixed_stones, Mode.FIXED)
        self._put_stones_in(first_stone + len(scene.fixed_stones), resting, Mode.ASLEEP)

        self._stones = _Stones()
        self._stones.bodies = self._sim.state.bodies
        self._stones.known = {stone.id: stone for stone in resting}
        self._stones.numbers = dict(
            zip(self._stones.known, range(len(self._ids) - len(resting), len(self._ids)), strict=True)
        )

    def close(self) -> None:
        pass

    @property
    def stones(self) -> Mapping[int, Stone]:
        return self._stones

    @property
    def awake(self) -> Collection[int]:
        return [self._ids[body] for body in self._awake_bodies().tolist()]

    @property
    def counters(self) -> Counters:
        """The work that this world has done."""
        return self._sim.counters[0]

    @property
    def is_compiled(self) -> bool:
        return run.is_compiled(Run(self._sim, 0, FRAME_S, False))

    def positions_mm(self) -> Numbers:
        return self._sim.state.bodies["position"][list(self._stones.numbers.values())]

    def poses(self) -> Numbers:
        numbers = np.fromiter(self._stones.numbers.values(), np.intp)
        bodies = self._sim.state.bodies
        return np.hstack([bodies["position"][numbers], bodies["quaternion"][numbers]])

    def state(self, stone_id: int) -> StoneState:
        number = self._stones.numbers[stone_id]
        bodies = self._sim.state.bodies
        motion = Motion(tuple(bodies["velocity"][number].tolist()), tuple(bodies["spin"][number].tolist()))
        since_s = float(self._sim.state.activity["rest_since_s"][number])
        return StoneState(
            self._stones[stone_id], motion, number in self._paths, None if math.isnan(since_s) else since_s
        )

    def contacts(self, stone_ids: Iterable[int] | None = None, after_s: float = 0.0) -> Contacts:
        numbers = self._stones.numbers
        stones = np.array([numbers[each] for each in (numbers if stone_ids is None else stone_ids)], np.intp)
        lacks_forces = loads.lacks_forces(self._sim, stones)

        present = self._copy()
        if after_s:
            present.advance(after_s, after_s, tracks=False, impacts=False)
        found = present._measure_contacts(stones[~lacks_forces])
        if lacks_forces.any():
            at_rest = self._copy()
            loads.freeze_what_moves(at_rest._sim)
            loads.wake_among_others(at_rest._sim, stones[lacks_forces])
            at_rest.advance(_FINDING_FORCES_S, tracks=False, impacts=False)
            measured = {self._ids[body] for body in stones[~lacks_forces].tolist()}
            others = at_rest._measure_contacts(stones[lacks_forces])
            found += [contact for contact in others if contact.other not in measured]
        return Contacts(sorted(found, key=lambda contact: contact.stone))

    def add(self, stone: Stone, motion: Motion = STILL) -> None:
        if not self._free:
            if len(self._ids) == len(self._sim.state.bodies):
                self._sim = storage.with_room(self._sim, 2 * len(self._ids))
                self._stones.bodies = self._sim.state.bodies
            self._free.append(len(self._ids))
            self._ids.append(stone.id)
            self._clock.body_count = len(self._ids)
        number = self._free.pop()
        self._ids[number] = stone.id
        self._stones.numbers[stone.id] = number
        self._stones.known[stone.id] = stone
        self._describe(number, storage.describe_stone(stone.kind), stone.kind.material)
        self._sim.state.bodies[number] = (*stone.pose, *motion)
        self._sim.state.activity[number] = 0
        self._disturb(number, Mode.AWAKE)

    def remove(self, stone_id: int) -> None:
        self._take_up_changes()  # so that the stones which lean on it are known
        number = self._forget(stone_id)
        self._disturb(number, Mode.ABSENT)
        self._take_up_changes()
        self._free.append(number)

    def fix(self, stone_id: int) -> None:
        self.set_motion(stone_id, STILL)
        number = self._forget(stone_id)
        self._disturb(number, Mode.FIXED)

    def set_motion(self, stone_id: int, motion: Motion) -> None:
        number = self._stones.numbers[stone_id]
        self._sim.state.bodies["velocity"][number] = motion.velocity_mm_s
        self._sim.state.bodies["spin"][number] = motion.angular_velocity_rad_s
        self._disturb(number, Mode.AWAKE)

    def hold(self, stone_id: int, path: HandPath, collides: bool = False) -> None:
        number = self._stones.numbers[stone_id]
        if not collides and self._sim.state.activity["mode"][number] == Mode.ASLEEP:
            self._take_up_changes()  # so that the stones which lean on it are known
        self._disturb(number, Mode.AWAKE if collides else Mode.CARRIED)
        self._give_path(number, path)
        if not collides and self._sim.neighbours.nodes["is_in_grid"][number]:
            self._take_up_changes()

    def release(self, stone_id: int) -> None:
        number = self._stones.numbers[stone_id]
        if self._paths.pop(number, None) is not None:
            self._sim.state.activity["path_length"][number] = 0
            self._disturb(number, Mode.AWAKE)

    def move_solid(self, name: str, path: HandPath) -> None:
        for number in self._pieces[name]:
            self._give_path(number, path)

    def place_solid(self, name: str, pose: Pose) -> None:
        state = self._sim.state
        for number in self._pieces[name]:
            # Its gaps to the stones are measured again once it counts as having come this far.
            jump_mm = math.dist(state.bodies["position"][number], pose.position_mm)
            turn_mm = math.pi * self._sim.model.constants["radius_mm"][number]
            state.places["travelled_mm"][number] += jump_mm + turn_mm
            state.places["reach_mm"][number] = state.places["travelled_mm"][number]
            state.bodies[number] = (*pose, *STILL)
            state.activity["is_new"][number] = True
            state.activity["path_length"][number] = 0
            self._paths.pop(number, None)
        self._clock.has_changed = True

    def force_on_g_mm_s2(self, names: Collection[str]) -> Numbers:
        return loads.force_on(self._sim, [number for name in names for number in self._pieces[name]])

    def accelerate(self, acceleration_mm_s2: Vector) -> None:
        self._clock.gravity = np.subtract((0, 0, -GRAVITY_MM_S2), acceleration_mm_s2)
        self._clock.has_changed = True
        activity = self._sim.state.activity
        activity["mode"][activity["mode"] == Mode.ASLEEP] = Mode.AWAKE
        activity["slow_s"] = 0.0
        activity["rest_since_s"] = math.nan

    def advance(
        self,
        duration_s: float,
        sample_s: float = FRAME_S,
        until_rest: bool = False,
        tracks: bool = True,
        impacts: bool = True,
    ) -> Clip:
        samples = round(duration_s / sample_s)
        if not samples:
            return Clip()
        if self._paths_changed:
            self._hand_over_paths()
        self._clock.time_s = self.time_s
        self._sim.recording.tally[0] = tracks, impacts, 0, 0
        was_awake = self._awake_bodies()
        travelled_mm = self._sim.state.places["travelled_mm"].copy()

        rows: list[Numbers] = []
        noted: list[Impact] = []
        outcome = Outcome.FULL.value
        while outcome == Outcome.FULL:
            outcome = self._run(samples, sample_s, until_rest)
            self._empty_recording(rows, noted)
            if outcome == Outcome.FULL:
                self._sim = storage.with_full_buffers_grown(self._sim)

        has_moved = self._sim.state.places["travelled_mm"] != travelled_mm
        has_moved[was_awake] = True
        self._stones.stale |= {
            self._ids[body] for body in np.flatnonzero(has_moved).tolist()
        } & self._stones.known.keys()
        taken = self._sim.contacts.progress["sample"]
        duration_s = int(taken[0]) * sample_s
        taken[0] = 0
        self.time_s += duration_s
        noted.sort(key=lambda impact: impact[:2])
        return Clip(duration_s, self._tracks(np.concatenate(rows), sample_s) if rows else (), tuple(noted))

    def support_g_mm_s2(self) -> Vector:
        """Return the force with which the solids pushed on the stones in their last step together."""
        neighbours = self._sim.neighbours
        force = np.zeros(3)
        for stone in self._stones.numbers.values():
            for other, pair in neighbours.links[stone, : neighbours.nodes[stone].link_count].tolist():
                for slot in range(POINTS_PER_PAIR if other < self._sim.model.first_stone else 0):
                    if neighbours.pairs[pair].contacts >> slot & 1:
                        point = neighbours.points[point_number(neighbours, pair, slot)]
                        force += point.normal_force * point.normal + point.friction_force
        x, y, z = force.tolist()
        return x, y, z

    def _copy(self) -> "ExactWorld":
        """Return a world in the same state, which can be advanced without changing this one."""
        twin = copy.copy(self)
        twin._sim = loads.copied(self._sim)
        twin._clock = twin._sim.state.clock[0]
        twin._stones = _Stones()
        return twin

    def _measure_contacts(self, stones: Numbers) -> list[Contact]:
        """Step on for a moment, and return the contacts that bore a force on these bodies."""
        loads.wake_among_others(self._sim, stones)
        self.advance(_MEASURING_S, _MEASURING_S, tracks=False, impacts=False)
        names: list[int | str] = [*self._ids]
        for name, pieces in self._pieces.items():
            names[pieces.start : pieces.stop] = [solid_noun(name)] * len(pieces)
        return loads.as_contacts(loads.read_loads(self._sim, stones), stones, names)

    def _describe(self, bodies: int | Numbers, description: storage.Description, made_of: Material) -> None:
        """Put the records of one or more stones in the model."""
        if made_of not in self._substances:
            self._substances[made_of] = len(self._substances)
            self._sim = self._sim._replace(
                model=self._sim.model._replace(laws=storage.law_table(tuple(self._substances)))
            )
        model = self._sim.model
        model.shapes[bodies] = description.shape
        model.constants[bodies] = description.constants
        model.constants["substance"][bodies] = self._substances[made_of]
        grid = self._sim.neighbours.grid
        cell_mm = 2 * (description.constants.radius_mm + self._sim.settings.margin_mm)
        if cell_mm > grid["cell_mm"][0]:
            grid["cell_mm"] = cell_mm
            grid["is_stale"] = True
            self._sim.neighbours.buckets[:] = NOTHING

    def _put_stones_in(self, first: int, stones: Sequence[Stone], mode: Mode) -> None:
        bodies_by_kind: dict[int, tuple[StoneKind, list[int]]] = {}
        for number, stone in enumerate(stones, first):
            key = id(stone.kind)  # hashing a kind is slow
            if key not in bodies_by_kind:
                bodies_by_kind[key] = stone.kind, []
            bodies_by_kind[key][1].append(number)
        for kind, numbers in bodies_by_kind.values():
            self._describe(np.array(numbers), storage.describe_stone(kind), kind.material)
        self._put_in(first, [stone.pose for stone in stones], mode)

    def _put_in(self, first: int, poses: Sequence[Pose], mode: Mode) -> None:
        """Place bodies at rest, from this number on."""
        if not poses:
            return
        state = self._sim.state
        numbers = slice(first, first + len(poses))
        rows = np.fromiter(chain.from_iterable(chain.from_iterable(poses)), float).reshape(-1, 7)
        state.bodies["position"][numbers] = rows[:, :3]
        state.bodies["quaternion"][numbers] = rows[:, 3:]
        state.activity["mode"][numbers] = mode
        state.activity["is_new"][numbers] = True
        state.activity["finding_forces_s"][numbers] = self._sim.settings.finding_forces_s

    def _awake_bodies(self) -> Numbers:
        return _AWAKE_MODES.take(self._sim.state.activity["mode"]).nonzero()[0]

    def _disturb(self, number: int, mode: Mode) -> None:
        """Give a stone a new mode, and no longer count it as at rest."""
        clock, _, _, _, activity, _ = self._sim.state
        activity["mode"][number] = mode
        activity["depth"][number] = AMONG_SLOW_STONES
        activity["slow_s"][number] = 0.0
        activity["rest_since_s"][number] = math.nan
        activity["is_new"][number] = True
        clock["has_changed"] = True

    def _run(self, samples: int, sample_s: float, until_rest: bool) -> int:
        if self._packed is None or self._packed.value is not self._sim:
            self._packed = pack(self._sim)
        return run(Run(cast(Simulation, self._packed), samples, float(sample_s), bool(until_rest)))

    def _take_up_changes(self) -> None:
        while self._run(0, FRAME_S, until_rest=False) == Outcome.FULL:
            self._sim = storage.with_full_buffers_grown(self._sim)

    def _give_path(self, number: int, path: HandPath) -> None:
        activity = self._sim.state.activity
        activity["path_start_s"][number] = self.time_s
        activity["path_length"][number] = len(path)
        self._paths[number] = path
        self._paths_changed = True

    def _hand_over_paths(self) -> None:
        lengths = [len(path) for path in self._paths.values()]
        self._sim.state.activity["path_first"][list(self._paths)] = np.cumsum([0, *lengths])[:-1]
        paths = np.concatenate([np.empty((0, 7)), *self._paths.values()])
        if len(paths) > len(self._sim.state.paths):  # a new table must be packed again, which is slow
            self._sim = self._sim._replace(state=self._sim.state._replace(paths=paths))
        self._sim.state.paths[: len(paths)] = paths
        self._paths_changed = False

    def _forget(self, stone_id: int) -> int:
        """Drop a stone from the world's lists, and return its body's number."""
        number = self._stones.numbers.pop(stone_id)
        del self._stones.known[stone_id]
        self._stones.stale.discard(stone_id)
        self._paths.pop(number, None)
        self._sim.state.activity["path_length"][number] = 0
        return number

    def _empty_recording(self, rows: list[Numbers], impacts: list[Impact]) -> None:
        """Move what a run has recorded to these lists."""
        tally, recorded_rows, recorded_impacts = self._sim.recording
        wants_tracks, wants_impacts, row_count, impact_count = tally[0].item()  # type: ignore[attr-defined]
        tally[0] = wants_tracks, wants_impacts, 0, 0
        if row_count:
            rows.append(recorded_rows[:row_count].copy())
        if impact_count:
            fields = ("time_s", "stone", "struck", "impulse_g_mm_s", "rebounds", "place_mm")
            columns = (recorded_impacts[field][:impact_count].tolist() for field in fields)
            for time_s, body, struck, impulse, rebounds, (x, y, z) in zip(*columns, strict=True):
                stone = self._stones.known[self._ids[body]]
                impacts.append(
                    Impact(
                        time_s - self.time_s,
                        stone.id,
                        storage.STRUCK[struck],
                        impulse,
                        rebounds,
                        (x, y, z),
                        stone.kind,
                    )
                )

    def _tracks(self, rows: Numbers, sample_s: float) -> tuple[Track, ...]:
        """Return a track for each run of samples in which a stone was recorded."""
        rows = rows.take(rows[:, 0].argsort(kind="stable"), axis=0)
        bodies, samples = rows[:, 0], rows[:, 1]
        breaks = np.flatnonzero((bodies[1:] != bodies[:-1]) | (samples[1:] != samples[:-1] + 1)) + 1
        tracks = []
        for first, end in pairwise([0, *breaks.tolist(), len(rows)]):
            stone = self._stones.known[self._ids[int(rows[first, 0])]]
            start_s = float(rows[first, 1]) * sample_s
            tracks.append(Track.of_states(stone.id, stone.kind, start_s, rows[first:end, 2:], sample_s))
        return tuple(sorted(tracks, key=lambda track: track.start_s))
