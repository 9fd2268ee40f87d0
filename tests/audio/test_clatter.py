"""A stone that is dropped in a lid, beside two recordings of one: they have 10 and 11 clicks."""

import math
from dataclasses import replace

import numpy as np
import pytest

from goishi import Color, Equipment
from goishi.core.pose import Pose, orientation
from goishi.equipment.stones import Stone
from goishi.physics.solvers import EXACT, PYBULLET, new_world

TABLE = Equipment()
LID = TABLE.lids[Color.BLACK]
ONE_CLICK_S = 0.003  # impacts that are closer than this are heard as one


def click_times_s(impacts):
    """The times of the clicks within 20 dB of the loudest. A click's pressure follows its impulse."""
    times_s = np.array([impact.time_s for impact in impacts])
    starts = np.flatnonzero(np.diff(times_s, prepend=-1) > ONE_CLICK_S)
    impulses = np.maximum.reduceat([impact.impulse_g_mm_s for impact in impacts], starts)
    return times_s[starts][impulses >= impulses.max() / 10]


def dropped_in_the_lid(kind, solver, count):
    """Yield the times of the clicks of stones that fall 3 to 15 mm, at tilts of up to 35°."""
    random = np.random.default_rng(0)
    for _ in range(count):
        turn = orientation(math.radians(random.uniform(0, 35)), random.uniform(0, math.tau), 0)
        reach_mm = Stone(0, kind, Pose(LID.base_mm, turn)).reach_mm(upwards=False)
        z_mm = LID.bed_z_mm + reach_mm + random.uniform(3, 15)
        with new_world(solver, scene=TABLE.scene()) as world:
            world.add(Stone(0, kind, Pose((*LID.base_mm[:2], z_mm), turn)))
            impacts = world.advance(0.8, tracks=False).impacts
        yield click_times_s(impacts)


@pytest.mark.parametrize("solver", [EXACT, PYBULLET])
def test_a_stone_clatters_in_a_lid_with_the_recordings_rhythm_and_seven_clicks(solver):
    clatters = list(dropped_in_the_lid(TABLE.white, solver, 20))
    # Each of a ball's bounces has 0.7 of the last one's impulse, so seven are within a tenth of the first.
    assert np.median([*map(len, clatters)]) == pytest.approx(7, abs=1)
    # From the first click to the last, over the longest gap: the recordings have 3.0 and 4.1.
    assert 2.7 < np.median([np.ptp(times_s) / np.diff(times_s).max() for times_s in clatters]) < 4.1


def test_the_recordings_count_of_clicks_is_within_the_uncertainty_of_the_restitution():
    lively = replace(TABLE.white, material=replace(TABLE.white.material, restitution=0.8))
    assert 10 <= np.median([*map(len, dropped_in_the_lid(lively, EXACT, 40))]) <= 11
