"""What the islands, the growing buffers and the sleep of buried stones promise, in whole runs."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import goishi
from goishi import sized_stone
from goishi.core.pose import Motion, Pose
from goishi.equipment.scene import ENDLESS_BOARD, box_scene
from goishi.equipment.stones import Stone, StoneSpec
from goishi.lab.pour.running import Pouring
from goishi.lab.pour.spec import make_pour
from goishi.physics.exact import storage
from goishi.physics.exact.world import ExactWorld
from tests.support.differential import random_drop
from tests.support.mechanics import GRAVITY, deepest_overlap_mm

KIND = sized_stone()


def let_fall(world, first_id, count, x_mm=0.0, kinds=(KIND,)):
    places = product(range(100), (-24, 0, 24), (-24, 0, 24))
    turns = Rotation.random(count, 0).as_quat().tolist()
    for number, (turn, (layer, x, y)) in enumerate(zip(turns, places, strict=False)):
        pose = Pose((x_mm + x, float(y), 13.0 + 24 * layer), tuple(turn))
        world.add(Stone(first_id + number, kinds[number % len(kinds)], pose))


@pytest.mark.parametrize("count", [5, 45])
def test_a_pour_far_away_changes_no_digit_of_a_collision_or_of_another_pour(count):
    def ends(with_pour):
        world = ExactWorld(
            [Stone(n, KIND, KIND.lying_at(23.0 * n, 3.0 * n)) for n in (1, 2, 3)], ENDLESS_BOARD
        )
        world.add(Stone(0, KIND, KIND.lying_at(0, 0)), Motion((450.0, 0.0, 0.0)))
        let_fall(world, 4, count, x_mm=-3000)
        world.advance(0.02)
        let_fall(world, 100, 130 * with_pour, x_mm=3000, kinds=(sized_stone(40, shape="chinese"), KIND))
        world.advance(0.8, tracks=False)
        return [world.stones[number].pose for number in range(4 + count)]

    alone = ends(with_pour=False)
    assert alone[3].position_mm[0] > 70
    assert ends(with_pour=True) == alone


def test_buffers_that_start_tiny_grow_and_change_no_digit(monkeypatch):
    def run():
        world = ExactWorld((), box_scene((75, 75)))
        let_fall(world, 0, 45)
        return world, world.advance(0.5)

    usual, usual_clip = run()
    for name in ("_LINKS", "_PAIRS_PER_BODY", "_BATCHES"):
        monkeypatch.setattr(storage, name, 1)
    monkeypatch.setattr(storage, "_SPARE_ROWS", 0)
    tiny, tiny_clip = run()
    assert tiny.counters.buffers_grown > usual.counters.buffers_grown + 3
    assert dict(tiny.stones) == dict(usual.stones)
    assert tiny_clip.impacts == usual_clip.impacts
    assert np.array_equal(tiny_clip.tracks[7].frames, usual_clip.tracks[7].frames)


def test_a_great_stone_rests_on_more_small_ones_than_there_are_colours():
    small, great = StoneSpec(width=6, height=3).kind(), StoneSpec(width=90, height=20, shape="chinese").kind()
    places = [(x, y) for x, y in product(np.arange(-36, 37, 6.5), repeat=2) if np.hypot(x, y) < 38]
    world = ExactWorld(
        [Stone(n, small, small.lying_at(*at)) for n, at in enumerate(places, 1)], ENDLESS_BOARD
    )
    world.add(Stone(0, great, great.lying_at(0, 0).raised(3.001)))
    world.advance(0.1, tracks=False)
    weight = (great.mass_g + len(places) * small.mass_g) * GRAVITY
    assert len(places) > 100
    assert world.support_g_mm_s2()[2] == pytest.approx(weight, rel=0.01)


def test_the_buried_stones_of_a_deep_box_sleep_and_all_bear_their_weight_in_the_end():
    pouring = Pouring(make_pour({"into": "box", "box_mm": (50, 50), "count": 260}), is_heard=False)
    world, most_asleep = pouring.world, 0
    while pouring.busy:
        pouring.advance(0.1)
        if len(world.stones) < 260:
            most_asleep = max(most_asleep, len(world.stones) - len(world.awake))
    assert most_asleep > 50
    assert not world.awake
    assert world.support_g_mm_s2()[2] == pytest.approx(260 * KIND.mass_g * GRAVITY, rel=0.01)
    assert deepest_overlap_mm(world.stones.values()) < 0.003


def test_a_pile_that_is_kept_awake_does_not_creep():
    world = ExactWorld((), box_scene((75, 75)))
    let_fall(world, 0, 90)
    world.advance(6, tracks=False)
    rested = world.positions_mm()
    for _ in range(20):
        world.accelerate((0.0, 0.0, 0.0))  # which wakes every stone
        world.advance(0.1, tracks=False)
    assert np.abs(world.positions_mm() - rested).max() < 0.01


def wild_drop(seed):
    """Any shape and release, with friction, restitution and slope at their limits as often as not."""
    random, drop = np.random.default_rng(seed), random_drop(4 * seed + 3)
    material = replace(
        drop.kind.material,
        friction=float(random.choice([2, random.uniform(0, 2)])),
        restitution=float(random.choice([0, 1, random.uniform(0, 1)])),
        tangential_restitution=float(random.choice([0, 1, random.uniform(0, 1)])),
        stone_friction=float(random.choice([2, random.uniform(0, 2)])),
        stone_restitution=float(random.choice([0, 1, random.uniform(0, 1)])),
        stone_tangential_restitution=float(random.choice([0, 1, random.uniform(0, 1)])),
    )
    return replace(
        drop,
        kind=replace(drop.kind, material=material),
        slope_deg=float(random.choice([0, 80, random.uniform(0, 80)])),
        neighbours=int(random.integers(1, 7)) * (seed % 8 == 0),
        clearance_mm=0.3,
        duration_s=0.4,
        solver="auto",
    )


def require_no_gain_or_sinking(trial):
    traces = (trial.trace, *trial.neighbour_traces)
    energy_j = sum(trace.energy_j for trace in traces)
    # Undoing an allowed overlap lifts each stone by this.
    lift_j = 1e-9 * len(traces) * trial.drop.kind.mass_g * GRAVITY * 0.003
    assert (energy_j - np.minimum.accumulate(energy_j)).max() < 2e-3 * np.abs(energy_j).max() + lift_j
    assert min(trace.gap_mm.min() for trace in traces) > -0.05


@pytest.mark.parametrize("first_seed", range(0, 800, 100))
def test_no_accepted_drop_gains_energy_or_sinks(first_seed):
    for seed in range(first_seed, first_seed + 100):
        require_no_gain_or_sinking(goishi.run_drop(wild_drop(seed)))


@pytest.mark.parametrize(
    "inputs",
    [
        {"tilt_deg": 0, "gap_mm": 1, "velocity_mm_s": (8000, 0, 0)},
        {"tilt_deg": 45, "slope_deg": 80, "neighbours": 1},
    ],
    ids=str,
)
@pytest.mark.parametrize("friction", [1.2, 2])
def test_painleves_paradox_ends_in_an_impact(inputs, friction):
    require_no_gain_or_sinking(goishi.drop(**inputs, friction=friction))
