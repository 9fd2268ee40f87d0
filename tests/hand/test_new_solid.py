"""A solid that is added to the table's scene is respected by the hand, the sandbox and the camera."""

from functools import cached_property

import numpy as np
import pytest

from goishi import Equipment, Goban, InputError, Sandbox, Table
from goishi.core.pose import Pose
from goishi.equipment.geometry import RoundedBox
from goishi.equipment.scene import Solid
from goishi.equipment.stones import Stone
from goishi.equipment.surfaces import BOARD_WOOD
from goishi.graphics.sight import ANGLES_DEG, clear_angle

# It stands on the board, between the centre and Black's bowl: x 60 to 100, y −90 to 30, and 90 mm high.
BLOCK = Solid("block", RoundedBox((20.0, 60.0, 45.0), 1.0), Pose((80.0, -30.0, 45.0)), BOARD_WOOD)


class WithBlock(Equipment):
    @cached_property
    def solids(self):
        return (*Equipment(self.goban).solids, BLOCK)


TABLE = WithBlock(Goban(3, 3, spacing_mm=(198, 213.3)))


def heights_over_block_mm(positions_mm):
    x, y, z = positions_mm.T
    return z[(np.abs(x - 80) < 31) & (np.abs(y + 30) < 71)]


def test_a_played_stone_is_carried_over_it():
    (track,) = Table(equipment=TABLE, solver="exact").play("B2").tracks
    assert heights_over_block_mm(track.frames[:, :3]).min() > 90 + 5


def test_a_stone_cannot_be_placed_in_it():
    with Sandbox(TABLE) as box, pytest.raises(InputError, match=r"inside the block; .* at z = 94\.6 mm"):
        box.place("white", (80, 0, 93))


def test_a_dropped_stone_falls_on_it_from_the_height_that_was_asked_for():
    with Sandbox(TABLE) as box:
        stone = box.drop(80, 0, height_mm=5)
        landing = box.advance(10)[0]
        speed_mm_s = landing.impulse_g_mm_s / TABLE.white.mass_g
        assert box.stones[stone].pose.position_mm == pytest.approx((80, 0, 94.6), abs=3)
        assert 1 < speed_mm_s / np.sqrt(2 * 9807 * 5) < 2  # the impulse includes the bounce


def test_a_lifted_stone_passes_over_it_and_can_be_set_down_on_it():
    with Sandbox(TABLE) as box:
        stone = box.place("white", (0, 0, 4.6))
        for x_mm, z_mm in ((160, 4.6), (80, 94.6)):
            box.lift(stone)
            box.drag(stone, x_mm, 0)
            box.set_down(stone)
            trace = box.trace(rate_hz=250)[stone]
            assert heights_over_block_mm(trace.position_mm).min() > 94.5
            assert trace.position_mm[-1] == pytest.approx((x_mm, 0, z_mm), abs=0.25)


def test_the_close_camera_looks_round_it():
    stone = Stone(0, TABLE.white, TABLE.white.lying_at(80, 45))
    assert clear_angle(Equipment(), stone, []) == 0
    _, yaw_deg = ANGLES_DEG[clear_angle(TABLE, stone, [])]
    assert abs(yaw_deg) >= 90
