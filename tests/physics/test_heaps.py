import math
from dataclasses import replace

import numpy as np
import pytest

from goishi import Equipment, Goban, sized_stone
from goishi.core.color import Color
from goishi.physics import heaps
from goishi.physics.heaps import is_stored, settled_heap
from goishi.physics.solvers import new_world
from goishi.physics.world import Motion
from tests.support.mechanics import deepest_overlap_mm


def set_of(equipment, color=Color.BLACK):
    return equipment.bowls[color], equipment.kind(color), equipment.set_count(color)


def require_real(equipment, color):
    bowl, _, count = set_of(equipment, color)
    heap = settled_heap(*set_of(equipment, color))
    assert len(heap) == count
    assert all(bowl.holds(stone.pose.position_mm) for stone in heap)
    assert max(stone.pose.position_mm[2] for stone in heap) < bowl.lip_z_mm
    assert deepest_overlap_mm(heap) < 0.01
    with new_world("exact", heap, equipment.scene(open_bowls=True)) as world:
        for stone in heap:
            world.set_motion(stone.id, Motion())
        world.advance(1.0, tracks=False)
        assert not world.awake
        assert max(math.dist(s.pose.position_mm, world.stones[s.id].pose.position_mm) for s in heap) < 0.1


@pytest.mark.parametrize("lines", [9, 13, 19])
@pytest.mark.parametrize("color", Color)
def test_the_shipped_heaps_are_at_rest_and_apart(lines, color):
    equipment = Equipment(Goban(lines, lines))
    assert (heaps.SHIPPED / heaps.heap_name(*set_of(equipment, color))).exists()
    require_real(equipment, color)


def test_a_heap_of_flat_based_stones_settles():
    require_real(Equipment(Goban(7, 7), black=sized_stone(40, shape="chinese")), Color.BLACK)


def test_each_stone_can_be_lifted_through_none_of_the_earlier():
    heap = settled_heap(*set_of(Equipment(Goban(9, 9))))
    for index, stone in enumerate(heap):
        for other in heap[:index]:
            if math.dist(stone.pose.position_mm[:2], other.pose.position_mm[:2]) < 22.2:
                for rise_mm in np.arange(1, other.pose.position_mm[2] - stone.pose.position_mm[2] + 8, 3):
                    assert deepest_overlap_mm([stone._replace(pose=stone.pose.raised(rise_mm)), other]) < 0.01


def test_the_two_bowls_share_no_id():
    ids = [stone.id for color in Color for stone in settled_heap(*set_of(Equipment(), color))]
    assert len(set(ids)) == 361
    assert max(ids) < 0


def test_a_bowl_grows_for_its_set_and_the_lids_stay():
    usual, large = Equipment(), Equipment(Goban(25, 25))
    assert usual.bowls[Color.BLACK].scale == large.lids[Color.BLACK].scale == 1
    assert large.bowls[Color.BLACK].scale ** 3 == pytest.approx(313 / 181, rel=0.02)


def test_the_cache_serves_any_place_and_its_loss_is_harmless(tmp_path, monkeypatch):
    monkeypatch.setattr(heaps, "user_cache_folder", lambda _: tmp_path / "heaps")
    bowl, kind, settle = Equipment().bowls[Color.BLACK], sized_stone(30, "black"), settled_heap.__wrapped__
    assert not is_stored(bowl, kind, 6)
    heap = settle(bowl, kind, 6)
    assert is_stored(replace(bowl, base_mm=(0, 0, 0)), kind, 6)
    assert not is_stored(bowl, replace(kind, material=replace(kind.material, friction=0.4501)), 6)
    (file,) = (tmp_path / "heaps").iterdir()
    file.write_bytes(file.read_bytes()[:-56])
    assert settle(bowl, kind, 6) == heap
    assert is_stored(bowl, kind, 6)
    monkeypatch.setattr(heaps, "user_cache_folder", lambda _: file / "not a folder")
    assert settle(bowl, kind, 6) == heap
