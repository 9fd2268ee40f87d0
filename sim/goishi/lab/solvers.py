"""Runs a drop on the solver that suits it."""

import math
from dataclasses import replace

import numpy as np

from goishi.clips.clip import Clip, Impact
from goishi.core.argument_types import checked
from goishi.equipment.gaps import bounding_radius_mm, poses_of
from goishi.lab.drop import Drop, Trial
from goishi.lab.ordinary import is_ordinary
from goishi.lab.trace import SAMPLE_S, Trace
from goishi.physics.laws import REST_TIME_S, RUNAWAY_MM
from goishi.physics.solvers import ABILITIES, AUTO, EXACT, PYBULLET, new_world, solver_named
from goishi.physics.world import World

_WATCH_S = 0.1  # between looks at whether a stone on a slope has run away
_NEAR_MISS_MM = 0.1  # the solvers' drifts differ by less than this, so a wider miss is one on both


@checked
def run_drop(drop: Drop) -> Trial:
    """Simulate a drop on an endless board, and return its trial.

    `auto` takes pybullet for an ordinary drop of a stone that meets no other, and otherwise the exact
    solver. Each is loaded on first use.
    """
    suits_pybullet = _is_left_to_pybullet(drop) and not _meets_a_neighbour(drop)
    solver = solver_named(drop.solver, auto=PYBULLET if suits_pybullet else EXACT)
    if ABILITIES[solver].solves_lone_drops and not drop.neighbours:
        return _alone_on_exact(drop)
    return _in_world(drop, solver)


def is_quick(drop: Drop) -> bool:
    """Whether `run_drop` is sure to take only a moment, with nothing to compile."""
    return _is_left_to_pybullet(drop) and not (drop.neighbours or drop.duration_s)


def _is_left_to_pybullet(drop: Drop) -> bool:
    return drop.solver == AUTO and not drop.slope_deg and is_ordinary(drop.kind, drop.release)


def _meets_a_neighbour(drop: Drop) -> bool:
    """Return whether the stone, let go alone, would come near to where any of its neighbours lies."""
    if not drop.neighbours:
        return False
    way_mm = _in_world(replace(drop, neighbours=0), PYBULLET).trace.position_mm
    places_mm = poses_of(drop.stones[1:])[:, :3]
    nearest_mm = np.linalg.norm(way_mm[:, None] - places_mm, axis=2).min()
    return bool(nearest_mm < 2 * bounding_radius_mm(drop.kind.shape) + _NEAR_MISS_MM)


def _sampling(drop: Drop) -> tuple[int, float]:
    """The most samples after the first, and the time from one to the next."""
    samples = round(drop.limit_s / SAMPLE_S + 0.499)
    return samples, drop.limit_s / samples


def _alone_on_exact(drop: Drop) -> Trial:
    from goishi.physics.exact.trial import solve

    rows, impacts, calm_s = solve(
        drop.stones[0],
        drop.motion,
        *_sampling(drop),
        drop.duration_s is None,
        drop.refinement,
        drop.slope_deg,
    )
    stop_time_s = _stop_time_s(rows[-1, 0], calm_s)
    return Trial(drop, Trace(drop.kind, rows, drop.slope_deg), EXACT, tuple(impacts), stop_time_s)


def _in_world(drop: Drop, solver: str) -> Trial:
    (stone, *neighbours), (samples, interval_s) = drop.stones, _sampling(drop)
    with new_world(solver, neighbours, refinement=drop.refinement) as world:
        world.add(stone, drop.motion)
        traces, impacts = traced(world, samples, interval_s, drop.duration_s is None, drop.slope_deg)
        settled = all(world.state(stone_id).at_rest for stone_id in world.stones)
        stop_s = world.state(stone.id).rest_since_s if settled else None
    stop_time_s = None if stop_s is None else abs(round(stop_s, 9))
    return Trial(drop, traces[0], solver, impacts, stop_time_s, tuple(traces[1:]))


def traced(
    world: World, samples: int, interval_s: float, stops: bool, slope_deg: float = 0.0
) -> tuple[list[Trace], tuple[Impact, ...]]:
    """The traces of a new world's stones, whose ids count from 0, and the impacts, over so many samples.

    If it `stops`, it does so as soon as every stone is asleep. On a slope it ends if stone 0 runs away.
    """
    clip, stride, lowest_y_mm = Clip(), samples, -math.inf
    stones = sorted(world.stones.values())
    if slope_deg:
        world.lean(slope_deg)
        stride, lowest_y_mm = round(_WATCH_S / interval_s), -RUNAWAY_MM
    while (taken := round(world.time_s / interval_s)) < samples and (world.awake or not stops):
        if world.stones[0].pose.position_mm[1] < lowest_y_mm:
            break
        span_s = min(samples - taken, stride) * interval_s
        clip = clip.followed_by(world.advance(span_s, interval_s, until_rest=True))
    rows = np.zeros((len(stones), taken + 1, 14))
    rows[:, :, 0], rows[:, :, 1:8] = np.arange(taken + 1) * interval_s, poses_of(stones)[:, None]
    for track in clip.tracks:
        track.write_states(rows[track.stone_id, :, 1:])
    if len(beyond := np.flatnonzero(rows[0, :, 2] < lowest_y_mm)):
        rows = rows[:, : beyond[0] + 1]
    traces = [Trace(stone.kind, rows[stone.id], slope_deg) for stone in stones]
    return traces, tuple(impact for impact in clip.impacts if impact.time_s <= rows[0, -1, 0])


def _stop_time_s(end_s: float, calm_s: float) -> float | None:
    return abs(round(float(end_s - calm_s), 9)) if calm_s >= REST_TIME_S - 1e-9 else None
