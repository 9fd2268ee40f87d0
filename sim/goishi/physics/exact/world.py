"""The `World` on the exact solver. Importing this loads numba, and the first run compiles for a while."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from goishi.clips.clip import FRAME_S, Clip, Impact, Track
from goishi.core.pose import GRAVITY_MM_S2, STILL, ZERO, Motion, Pose, Vector, axes_of
from goishi.equipment.gaps import poses_of
from goishi.equipment.scene import Scene
from goishi.equipment.stones import Stone, StoneKind
from goishi.physics.exact.scenery import STRUCK, scenery_parts
from goishi.physics.exact.stepping import run
from goishi.physics.exact.storage import make_tables, stone_record
from goishi.physics.exact.tables import BODY, TOTALS, Mode, Row, Table, Tables
from goishi.physics.world import HandPath, StoneState, World

_SPARE = 16  # places for stones that are yet to come


class _Stones(Mapping[int, Stone]):
    """A world's stones, whose poses are read from its table only when somebody asks."""

    def __init__(self) -> None:
        self.known: dict[int, Stone] = {}
        self.places: dict[int, int] = {}  # in the table of bodies
        self.stale: set[int] = set()
        self.bodies: Table = None

    def __getitem__(self, stone_id: int) -> Stone:
        if self.stale:
            ids = list(self.stale)
            rows = self.bodies[[self.places[each] for each in ids]]
            for each, at, turn in zip(
                ids, rows["position"].tolist(), rows["quaternion"].tolist(), strict=True
            ):
                self.known[each] = Stone(each, self.known[each].kind, Pose(tuple(at), tuple(turn)))
            self.stale.clear()
        return self.known[stone_id]

    def __iter__(self) -> Iterator[int]:
        return iter(self.known)

    def __len__(self) -> int:
        return len(self.known)


class ExactWorld(World):
    _tables: Tables

    def __init__(self, resting: Iterable[Stone], scene: Scene, refinement: int = 1) -> None:
        parts, self._dishes = scenery_parts(scene.solids)
        resting = list(resting)
        stones = [*scene.fixed_stones, *resting]
        self._stones, self._ids = _Stones(), [-1] * len(parts) + [stone.id for stone in stones]
        self._stones.known = {stone.id: stone for stone in resting}
        self._stones.places = {
            stone.id: at for at, stone in enumerate(resting, len(parts) + len(scene.fixed_stones))
        }
        self._free: list[int] = []
        self._paths: dict[int, HandPath] = {}  # by place
        self._paths_changed = False

        kinds = {id(stone.kind): stone.kind for stone in stones}  # hashing a kind is slow
        self._kinds: set[StoneKind] = set(kinds.values())
        numbers = {key: number for number, key in enumerate(kinds)}
        bodies = np.array([*map(stone_record, kinds.values())], BODY)[[numbers[id(s.kind)] for s in stones]]
        poses = poses_of(stones)
        bodies["position"], bodies["quaternion"], bodies["mode"] = poses[:, :3], poses[:, 3:], Mode.ASLEEP
        bodies["axis"] = axes_of(poses[:, 3:])
        _make_fixed(bodies[: len(scene.fixed_stones)])

        self._totals = totals = np.zeros(1, TOTALS)
        totals["parts"], totals["bodies"], totals["refinement"] = len(parts), len(self._ids), refinement
        totals["gravity"] = 0, 0, -GRAVITY_MM_S2
        self._allocate(np.concatenate([parts, bodies]), len(self._ids) + _SPARE)
        self._run(0, FRAME_S, False, False)

    def close(self) -> None:
        pass

    @property
    def stones(self) -> Mapping[int, Stone]:
        return self._stones

    @property
    def awake(self) -> Collection[int]:
        modes = self._tables.bodies["mode"]
        return [
            self._ids[at] for at in np.flatnonzero((modes == Mode.AWAKE) | (modes == Mode.CARRIED)).tolist()
        ]

    def state(self, stone_id: int) -> StoneState:
        body = self._body(stone_id)
        motion = Motion(tuple(body["velocity"].tolist()), tuple(body["spin"].tolist()))
        since_s, held = float(body["rest_since_s"]), self._stones.places[stone_id] in self._paths
        return StoneState(self._stones[stone_id], motion, held, None if math.isnan(since_s) else since_s)

    def add(self, stone: Stone, motion: Motion = STILL) -> None:
        bodies = self._tables.bodies
        if stone.kind not in self._kinds or not (self._free or len(self._ids) < len(bodies)):
            self._kinds.add(stone.kind)
            self._allocate(bodies, max(len(bodies), 2 * len(self._ids)))
        if not self._free:
            self._free.append(len(self._ids))
            self._ids.append(stone.id)
            self._totals["bodies"] = len(self._ids)
        at = self._stones.places[stone.id] = self._free.pop()
        self._ids[at], self._stones.known[stone.id] = stone.id, stone
        self._tables.bodies[at], self._tables.reach[at] = stone_record(stone.kind), 0.0
        body = self._body(stone.id)
        body["position"], body["quaternion"], body["axis"] = *stone.pose, stone.pose.axis
        self.set_motion(stone.id, motion)

    def remove(self, stone_id: int) -> None:
        self._body(stone_id)["mode"] = Mode.ABSENT
        self._free.append(self._forget(stone_id))
        self._run(0, FRAME_S, False, False)

    def fix(self, stone_id: int) -> None:
        at = self._forget(stone_id)
        _make_fixed(self._tables.bodies[at : at + 1])

    def set_motion(self, stone_id: int, motion: Motion) -> None:
        body = self._disturb(stone_id, Mode.AWAKE)
        body["velocity"], body["spin"] = motion

    def hold(self, stone_id: int, path: HandPath, collides: bool = False) -> None:
        body = self._disturb(stone_id, Mode.AWAKE if collides else Mode.CARRIED)
        self._give_path(self._stones.places[stone_id], path)
        if body["listed"] and not collides:
            self._run(0, FRAME_S, False, False)

    def release(self, stone_id: int) -> None:
        if self._paths.pop(self._stones.places[stone_id], None) is not None:
            self._disturb(stone_id, Mode.AWAKE)["path_length"] = 0

    def move_solid(self, name: str, path: HandPath) -> None:
        for at in range(self._dishes[name].start, self._dishes[name].stop):
            self._give_path(at, path)

    def accelerate(self, acceleration_mm_s2: Vector) -> None:
        self._totals["gravity"] = np.subtract((0, 0, -GRAVITY_MM_S2), acceleration_mm_s2)
        bodies = self._tables.bodies
        bodies["mode"][bodies["mode"] == Mode.ASLEEP] = Mode.AWAKE
        bodies["calm_s"], bodies["rest_since_s"] = 0.0, math.nan

    def advance(
        self, duration_s: float, sample_s: float = FRAME_S, until_rest: bool = False, tracks: bool = True
    ) -> Clip:
        samples, start_s, totals = round(duration_s / sample_s), self.time_s, self._totals[0]
        if not samples:
            return Clip()
        rows, impacts, rested = [], [], False
        was_awake = self._tables.bodies["odometer"].copy(), self.awake
        while totals["sample"] < samples and not rested:
            rested = self._run(samples, sample_s, until_rest, tracks)
            rows.append(self._tables.rows[: totals["rows"]].copy())
            impacts += self._tables.impacts[: totals["impacts"]].tolist()
        moved = np.flatnonzero(self._tables.bodies["odometer"] != was_awake[0]).tolist()
        self._stones.stale |= {*was_awake[1], *(self._ids[at] for at in moved)} & self._stones.known.keys()
        duration_s, totals["sample"] = int(totals["sample"]) * sample_s, 0
        self.time_s = start_s + duration_s
        return Clip(
            duration_s,
            self._tracks(np.concatenate(rows), sample_s),
            tuple(
                Impact(time_s - start_s, each, STRUCK[int(struck)], impulse, bool(rebounds), (x, y, z), kind)
                for time_s, at, struck, impulse, rebounds, x, y, z in sorted(impacts)
                for each in [self._ids[int(at)]]
                for kind in [self._stones.known[each].kind]
            ),
        )

    def support_g_mm_s2(self) -> Vector:
        """The force with which the scenery pushed on the stones in their last step together."""
        totals, force = self._totals[0], np.array(ZERO)
        for at in range(totals["parts"], totals["bodies"]):
            for other, number in self._tables.links[at, : self._tables.bodies[at]["degree"]].tolist():
                pair = self._tables.pairs[number]
                for slot, forces in enumerate(self._tables.forces[:, number]):
                    if other < totals["parts"] and pair["loaded"] >> slot & 1:
                        force += forces[0] * pair["normal"] + forces[1:4]
        x, y, z = force.tolist()
        return x, y, z

    def _run(self, samples: int, sample_s: float, until_rest: bool, records: bool) -> bool:
        totals, bodies = self._totals[0], self._tables.bodies
        if self._paths_changed and samples:
            lengths = [len(path) for path in self._paths.values()]
            bodies["path_first"][list(self._paths)] = np.cumsum([0, *lengths])[:-1]
            self._tables = self._tables._replace(
                paths=np.concatenate([np.empty((0, 7)), *self._paths.values()])
            )
            self._paths_changed = False
        totals["time_s"] = self.time_s + totals["sample"] * sample_s
        totals["rows"], totals["impacts"], totals["records"] = 0, 0, records
        return run(self._tables, samples, float(sample_s), until_rest)

    def _tracks(self, rows: Table, sample_s: float) -> tuple[Track, ...]:
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        breaks = np.flatnonzero((np.diff(rows[:, 0]) != 0) | (np.diff(rows[:, 1]) != 1)) + 1
        tracks = []
        for first, end in pairwise([0, *breaks.tolist(), len(rows)] if len(rows) else []):
            stone, start_s = (
                self._stones.known[self._ids[int(rows[first, 0])]],
                float(rows[first, 1]) * sample_s,
            )
            tracks.append(Track.of_states(stone.id, stone.kind, start_s, rows[first:end, 2:], sample_s))
        return tuple(sorted(tracks, key=lambda track: track.start_s))

    def _allocate(self, bodies: Table, room: int) -> None:
        self._tables = make_tables(self._totals, bodies, room, self._kinds)
        self._stones.bodies, self._paths_changed = self._tables.bodies, True

    def _body(self, stone_id: int) -> Row:
        return self._tables.bodies[self._stones.places[stone_id]]

    def _disturb(self, stone_id: int, mode: Mode) -> Row:
        body = self._body(stone_id)
        body["mode"], body["calm_s"], body["rest_since_s"] = mode, 0.0, math.nan
        return body

    def _give_path(self, at: int, path: HandPath) -> None:
        body = self._tables.bodies[at]
        body["path_start_s"], body["path_length"] = self.time_s, len(path)
        self._paths[at], self._paths_changed = path, True

    def _forget(self, stone_id: int) -> int:
        """Drop a stone from the world's lists, and return its place."""
        at = self._stones.places.pop(stone_id)
        del self._stones.known[stone_id]
        self._stones.stale.discard(stone_id)
        self._paths.pop(at, None)
        return at


def _make_fixed(bodies: Table) -> None:
    bodies["mode"] = Mode.FIXED
    for name in ("inverse_mass", "across", "along", "velocity", "spin", "stride", "path_length"):
        bodies[name] = 0
