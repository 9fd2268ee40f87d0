"""The traces of a live world's stones, at any rate."""

import math
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from goishi.clips.clip import FRAME_S, Impact
from goishi.equipment.stones import StoneKind
from goishi.errors import InputError, require_between
from goishi.lab.trace import COLUMNS, SAMPLE_S, Array, Trace, write_columns
from goishi.physics.live import LiveWorld
from goishi.physics.world import World

_PATIENCE_S = 60.0
_MAX_DURATION_S = 3600.0
_RATES_HZ = (0.1, 100_000.0)
_MAX_ROWS = 10_000_000  # which take a gigabyte
_STEPS_AT_ONCE = 200


class Traces(Mapping[int, Trace]):
    """The `Trace` of each of a sandbox's stones, by its id, and the `impacts` of the same time."""

    def __init__(self, traces: dict[int, Trace], impacts: list[Impact]) -> None:
        self._traces = traces
        self.impacts = impacts

    def __getitem__(self, stone_id: int) -> Trace:
        return self._traces[stone_id]

    def __iter__(self) -> Iterator[int]:
        return iter(self._traces)

    def __len__(self) -> int:
        return len(self._traces)

    def __repr__(self) -> str:
        end_s = max((trace.time_s[-1] for trace in self.values()), default=0)
        return f"<Traces of {len(self)} stones over {end_s:g} s>"

    @property
    def columns(self) -> dict[str, Array]:
        """One table for `pandas.DataFrame`: each trace's `columns` in turn, with the id under `stone`."""
        tables = [trace.columns for trace in self.values()]
        joined = {
            name: np.concatenate([[], *(table[name] for table in tables)]) for name in COLUMNS.split(",")
        }
        return joined | {"stone": np.repeat([*self], [len(trace.rows) for trace in self.values()])}

    def write_csv(self, path: str | os.PathLike[str]) -> None:
        """Write the `columns`. Raises InputError if the file cannot be written."""
        write_columns(Path(path), self.columns)


@dataclass(frozen=True)
class Sampling:
    """How long and how often stones are traced. Raises InputError for a value out of range."""

    duration_s: float | None  # None is until all is at rest
    rate_hz: float

    def __post_init__(self) -> None:
        require_between("duration", self.duration_s or 0, 0, _MAX_DURATION_S, "s")
        require_between("rate", self.rate_hz, *_RATES_HZ, "Hz")

    @property
    def most_samples(self) -> int:
        """How many samples there can be after the one at the start."""
        limit_s = _PATIENCE_S if self.duration_s is None else self.duration_s
        return math.ceil(limit_s * self.rate_hz - 1e-9)

    @property
    def steps_per_sample(self) -> int:
        """How many equal steps, each no longer than SAMPLE_S, lie between two samples."""
        return math.ceil(1 / (self.rate_hz * SAMPLE_S) - 1e-9)


def record_traces(world: World, live: LiveWorld, sampling: Sampling, ids: Collection[int] | None) -> Traces:
    """Run a world, and return the traces of these stones, or else of all that are out of the heaps.

    The world goes in equal steps that divide the time between samples, since a step that was cut short to
    meet a frame would jolt a pile. So scripts act at the first step that ends at each frame or after it.
    Raises InputError if the traces would take too much memory.
    """
    per_sample = sampling.steps_per_sample
    step_s = 1 / (sampling.rate_hz * per_sample)
    recording = _Recording(world, ids)
    if sampling.duration_s is not None:
        _require_memory(sampling.most_samples * len(recording.present()))
    recording.add({stone_id: _state(world, stone_id)[None] for stone_id in recording.present()}, np.zeros(1))

    impacts: list[Impact] = []
    step = 0
    last_step = sampling.most_samples * per_sample
    frames = 0  # for which the scripts have acted
    has_scripts = False
    while step < last_step:
        if step * step_s > frames * FRAME_S - 1e-9:
            has_scripts = live.resume_scripts()
            frames += 1
        if sampling.duration_s is None and not live.busy:
            last_step = math.ceil(step / per_sample) * per_sample  # it ends at the next sample
            if step == last_step:
                break
        steps = math.ceil(frames * FRAME_S / step_s - 1e-6) - step if has_scripts else _STEPS_AT_ONCE
        steps = min(max(steps, 1), last_step - step)
        sampled = np.arange(per_sample - step % per_sample, steps + 1, per_sample)  # counted from `step`
        states, new_impacts = _advance(world, recording.present() if len(sampled) else [], steps, step_s)
        times_s = (step + sampled) / per_sample / sampling.rate_hz
        recording.add({stone_id: rows[sampled] for stone_id, rows in states.items()}, times_s)
        impacts += [impact.delayed(step * step_s) for impact in new_impacts]
        step += steps
    return Traces(recording.take_traces(), impacts)


class _Recording:
    """The samples that have been taken so far, of these stones or else of all that are out of the heaps."""

    def __init__(self, world: World, ids: Collection[int] | None) -> None:
        self._world = world
        self._ids = ids
        self._kinds: dict[int, StoneKind] = {}
        self._blocks: dict[int, list[Array]] = defaultdict(list)
        self._row_count = 0

    def present(self) -> list[int]:
        """Return the ids of the stones to trace that are in the world now."""
        if self._ids is None:
            return [stone_id for stone_id in self._world.stones if stone_id >= 0]
        return [stone_id for stone_id in self._world.stones if stone_id in self._ids]

    def add(self, states: Mapping[int, Array], times_s: Array) -> None:
        """Keep each stone's states at these times. Raises InputError once there are too many."""
        for stone_id, rows in states.items():
            self._kinds[stone_id] = self._world.stones[stone_id].kind
            self._blocks[stone_id].append(np.column_stack([times_s, rows]))
        self._row_count += int(np.count_nonzero(times_s)) * len(states)
        _require_memory(self._row_count)

    def take_traces(self) -> dict[int, Trace]:
        """Return each stone's trace by its id, and free the samples as they are joined."""
        return {
            stone_id: Trace(kind, np.concatenate(self._blocks.pop(stone_id)))
            for stone_id, kind in sorted(self._kinds.items())
        }


def _advance(
    world: World, ids: list[int], steps: int, step_s: float
) -> tuple[dict[int, Array], tuple[Impact, ...]]:
    """Take so many steps. Return these stones' states before them and after each one, and the impacts."""
    states = {stone_id: np.tile(_state(world, stone_id), (steps + 1, 1)) for stone_id in ids}
    clip = world.advance(steps * step_s, step_s, tracks=bool(ids))
    for track in clip.tracks:
        if track.stone_id in states:
            track.write_states(states[track.stone_id])
    return states, clip.impacts


def _state(world: World, stone_id: int) -> Array:
    """Return a stone's position, quaternion, velocity and angular velocity as one row."""
    state = world.state(stone_id)
    return np.array([*chain(*state.stone.pose, *state.motion)])


def _require_memory(rows: int) -> None:
    if rows > _MAX_ROWS:
        raise InputError(
            f"traces hold at most {_MAX_ROWS:,} samples in all; lower the rate, or name fewer stones"
        )
