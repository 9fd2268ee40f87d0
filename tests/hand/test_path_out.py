"""A stone is eased out from under whatever covers it, and passes through nothing."""

import numpy as np
import pytest

from goishi import Color, Equipment, sized_stone
from goishi.core.pose import Pose
from goishi.equipment.scene import ENDLESS_BOARD
from goishi.equipment.stones import Stone
from goishi.hand.handful import place_in_lid
from goishi.hand.path_out import path_out
from tests.support.mechanics import gap_between

WHITE = sized_stone(33)
LYING = Stone(0, WHITE, WHITE.lying_at(0, 0))


def test_a_stone_among_level_neighbours_is_free_as_it_lies():
    neighbours = [Stone(1, WHITE, WHITE.lying_at(21.9, 0)), Stone(2, WHITE, WHITE.lying_at(0, -22))]
    path = path_out(LYING, neighbours, ENDLESS_BOARD)
    assert path.poses == (LYING.pose,)
    assert path.gets_free


def test_a_covered_stone_is_drawn_out_sideways_and_not_through_the_board():
    cover = Stone(1, WHITE, Pose((4, 0, 13.6)))
    poses, gets_free = path_out(LYING, [cover], ENDLESS_BOARD)
    assert gets_free
    for pose in [*poses[::3], *(poses[-1].raised(mm) for mm in range(0, 20, 3))]:
        stone = LYING._replace(pose=pose)
        assert gap_between(stone, cover) > -0.01
        assert pose.position_mm[2] - stone.reach_mm(upwards=False) > -0.02


def test_a_stone_that_is_walled_in_jams():
    turns_rad = np.arange(6) * np.pi / 3
    ring = [Stone(1, WHITE, WHITE.lying_at(22 * np.cos(turn), 22 * np.sin(turn))) for turn in turns_rad]
    assert not path_out(LYING, [*ring, Stone(7, WHITE, Pose((0, 0, 13.8)))], ENDLESS_BOARD).gets_free


def test_a_stone_on_the_floor_comes_out_from_under_a_bowls_belly():
    equipment = Equipment()
    bowl = equipment.bowls[Color.BLACK]
    x, y, floor_mm = bowl.base_mm
    poses, gets_free = path_out(Stone(0, WHITE, Pose((x + 72, y, floor_mm + 4.6))), [], equipment.scene())
    assert gets_free
    assert bowl.from_axis_mm(poses[-1].position_mm) > bowl.radius_mm + 4.6


@pytest.mark.parametrize("shape", ["biconvex", "chinese"])
def test_stones_that_are_laid_in_a_lid_one_by_one_make_a_low_pile(shape):
    kind = sized_stone(33, shape=shape)
    lid = Equipment(white=kind).lids[Color.BLACK]
    random = np.random.default_rng(0)
    pile = []
    for number in range(40):
        pile.append(Stone(number, kind, place_in_lid(kind, lid, pile, random)))
    assert all(lid.holds(stone.pose.position_mm) for stone in pile)
    assert max(stone.pose.position_mm[2] for stone in pile) < lid.bed_z_mm + 5 * kind.shape.height_mm
    assert -0.001 < min(gap_between(pile[-1], other) for other in pile[-25:-1]) < 0.5
