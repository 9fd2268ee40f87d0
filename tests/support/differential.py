"""Seeded random drops, and how far two trials of one drop may differ."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.stats import ks_2samp

from goishi import MATERIALS, Color, Drop, Release, StoneKind, run_drop, sized_stone
from goishi.lab.crowd import MAX_NEIGHBOURS
from goishi.physics.theory import small_wobble_rad_s
from goishi_meshes import SHAPES

TIMES = ("settle_time_s", "stop_time_s")
ENSEMBLE_MEASURES = (*TIMES, "drift_mm", "bounces")


def random_drop(seed):
    """Each input is of an everyday size, or with some chance anything that a drop accepts."""
    random = np.random.default_rng(seed)
    wildness = (0.0, 0.1, 0.25, 0.6)[seed % 4]

    def either(everyday, wild):
        return wild if random.random() < wildness else everyday

    def spread(low, high):
        return float(low * (high / low) ** random.random())

    def vector(size):
        direction = random.normal(size=3)
        return tuple((size * direction / np.linalg.norm(direction)).tolist())

    form = SHAPES[random.choice(list(SHAPES), p=(0.5, 0.25, 0.25))]
    color, width = list(Color)[random.integers(2)], spread(5, 200)
    height = width * random.uniform(0.1, 0.499 if form.has_flat_base else 0.99)
    shape = sized_stone(random.uniform(20, 50), color, form.name).shape
    shape = either(shape, form(width, height, 0.3 * height if form.has_flat_base else None))
    least_bevel = max(shape.height_mm - 0.499 * shape.width_mm, 0) * form.has_flat_base
    bevel = max(shape.height_mm * random.uniform(-0.1, 0.95), least_bevel)
    shape = either(shape, replace(shape, bevel_mm=bevel))
    material = MATERIALS[random.choice(list(MATERIALS))]
    material = replace(
        material,
        friction=either(material.friction, max(random.uniform(-0.1, 2), 0)),
        restitution=either(material.restitution, min(random.uniform(0, 1.05), 1)),
        rolling_mm=either(material.rolling_mm, spread(0.003, 5) * (random.random() > 0.1)),
        spinning_mm=either(material.spinning_mm, spread(0.003, 5) * (random.random() > 0.1)),
    )
    tilt = either(random.uniform(0, 25), random.choice([0, 90, *random.uniform(0, 180, 6)]))
    upside_down = random.random() < (0.7 if form.has_flat_base else 0.2)
    turning = either(None, vector(spread(1, 499)))
    spin = either(random.choice([0, random.normal(0, 2)]), spread(1, 500) * random.choice([-1, 1]))
    release = Release(
        float(180 - tilt if upside_down else tilt),
        random.uniform(0, 360),
        float(either(random.choice([0, spread(0.1, 25)]), spread(0.01, 2000))),
        0.0 if turning else float(spin),
        either(None, vector(spread(1, 9999))),
        turning,
    )
    return Drop(StoneKind(shape, material, color), release)


def with_neighbours(drop, seed):
    """The drop in a ring of neighbours, from nearly touching to well out of its reach."""
    random = np.random.default_rng([seed, 1])
    neighbours = int(random.integers(1, MAX_NEIGHBOURS + 1))
    return replace(drop, neighbours=neighbours, clearance_mm=float(0.1 * 100 ** random.random()))


def surveyed_drop(seed):
    """A random drop, which for one seed in five has neighbours."""
    return random_drop(seed) if seed % 5 else with_neighbours(random_drop(seed), seed)


def nudged(drop, seed, size=1e-3):
    """The drop with its tilt, gap and velocities each changed by about this share."""
    random, release = np.random.default_rng(seed), drop.release

    def nudge(value):
        return (np.multiply(value, 1 - size * random.uniform(0.3, 1, np.shape(value)))).tolist()

    lean = math.copysign(90, release.tilt_deg - 90)
    level = 90 + lean  # 0 or 180
    changed = replace(
        release,
        tilt_deg=level + nudge(release.tilt_deg - level),
        gap_mm=nudge(release.gap_mm),
        spin_rad_s=nudge(release.spin_rad_s),
        velocity_mm_s=release.velocity_mm_s and tuple(nudge(release.velocity_mm_s)),
        angular_velocity_rad_s=release.angular_velocity_rad_s
        and tuple(nudge(release.angular_velocity_rad_s)),
    )
    return replace(drop, release=changed)


def exact_results(drop, refinement=1):
    return run_drop(replace(drop, solver="exact", refinement=refinement)).results()


def allowances(drop, reference):
    """How far each measure may be from the reference's."""
    half_period_s = 0.5 / (reference["wobble_hz"] or small_wobble_rad_s(drop.kind.shape) / (2 * math.pi))
    return {
        **{name: max(0.05 * (reference[name] or 0), half_period_s) for name in TIMES},
        "wobble_hz": 0.01 * (reference["wobble_hz"] or 1),
        "peak_tilt_deg": 2,
        "drift_mm": max(0.05 * reference["drift_mm"], 0.1),
        "bounces": 1,
    }


def excesses(drop, ours, reference):
    """Each measure's difference from the reference over what is allowed: above 1 is a disagreement."""
    allowed = allowances(drop, reference)

    def excess(name):
        if ours[name] is None or reference[name] is None:
            return 0.0 if ours[name] is reference[name] else math.inf
        return abs(ours[name] - reference[name]) / allowed[name]

    return {name: excess(name) for name in allowed}


def disagreements(drop, ours, reference):
    return [name for name, excess in excesses(drop, ours, reference).items() if excess > 1]


def is_stable(drop, reference):
    """Whether the exact solver's own result survives tiny changes of the start."""
    return not any(disagreements(drop, exact_results(nudged(drop, seed)), reference) for seed in range(8))


class Verdict(NamedTuple):
    solver: str  # that `auto` took
    outcome: str  # agrees, chaotic or DISAGREES
    excesses: dict


def judge(seed):
    """The default against the exact solver at half its step, which so checks that solver too."""
    drop = surveyed_drop(seed)
    ours, reference = run_drop(drop).results(), exact_results(drop, refinement=2)
    if not disagreements(drop, ours, reference):
        outcome = "agrees"
    else:
        outcome = "DISAGREES" if is_stable(drop, reference) else "chaotic"
    return Verdict(ours["solver"], outcome, excesses(drop, ours, reference))


def ensembles(drop, count):
    """The default's results and the reference's, for two sets of starts that are 1% apart at most."""
    return (
        [run_drop(nudged(drop, seed, 0.01)).results() for seed in range(count)],
        [exact_results(nudged(drop, count + seed, 0.01), refinement=2) for seed in range(count)],
    )


def least_p_value(ours, reference):
    """Of the Kolmogorov-Smirnov tests that each measure has one distribution in both."""
    return min(
        ks_2samp(*([row[name] or 0 for row in rows] for rows in (ours, reference)), method="asymp").pvalue
        for name in ENSEMBLE_MEASURES
    )


def excesses_of_means(drop, ours, reference):
    """As `excesses`, for the means of two ensembles. Chance is allowed three standard errors more."""

    def column(rows, name):
        """A trial that never settled counts with the time for which it ran."""
        unsettled_s = drop.limit_s if name in TIMES else 0
        return np.array([unsettled_s if row[name] is None else row[name] for row in rows])

    means = {name: column(reference, name).mean() for name in ENSEMBLE_MEASURES}
    allowed = allowances(drop, {**means, "wobble_hz": None})

    def excess(name):
        columns = [column(rows, name) for rows in (ours, reference)]
        standard_error = math.sqrt(sum(each.var(ddof=1) / len(each) for each in columns))
        return abs(columns[0].mean() - means[name]) / (allowed[name] + 3 * standard_error)

    return {name: excess(name) for name in ENSEMBLE_MEASURES}
