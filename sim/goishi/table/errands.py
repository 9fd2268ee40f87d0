"""The hand's trips to the bowls and the lids."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from goishi.model.color import Color
from goishi.model.equipment import Equipment
from goishi.model.heap import bowl_top, lowest_perch
from goishi.model.pose import Pose
from goishi.model.stones import Stone, StoneKind
from goishi.physics.scenery import Furniture
from goishi.table.hand import Hand
from goishi.table.layout import LID_CAPACITY, Prisoners
from goishi.table.stage import Script, Stage, together

STAGGER_S = 0.06  # between stones that travel in a stream
_LID_STAGGER_S = 0.2
_LID_DROP_MM = 10.0
_LID_PATIENCE_S = 2.5
_LID_TRIES = 3
# A stone in a pile is left once it is this slow: facets and cached contacts can keep it trembling.
_PILED_MM_S = 1.0
_PILED_FRAMES = 15


class Errands:
    def __init__(
        self,
        stage: Stage,
        equipment: Equipment,
        furniture: Furniture,
        lids: Mapping[Color, Prisoners],
        random: np.random.Generator,
    ) -> None:
        self.hand = Hand(stage.world)
        self.lids = dict(lids)
        self._stage, self._equipment, self._furniture, self._random = stage, equipment, furniture, random
        self._expected: dict[int, Stone] = {}  # stones on their way to a lid, where they should land

    def draw(self, stone_id: int, kind: StoneKind) -> Stone:
        stone = Stone(stone_id, kind, bowl_top(self._equipment, kind.color, self._random))
        self._stage.bring_in(stone)
        return stone

    def put_away(self, stone: Stone) -> Script:
        """Back into its bowl."""
        top = bowl_top(self._equipment, stone.kind.color, self._random)
        yield from self.hand.fly(stone.id, top, self._equipment.skyline_mm)
        self._stage.take_out(stone.id, vanishes=True)

    def lid_perch(self, stone: Stone) -> Pose:
        """The lowest place that is free for a captured stone."""
        captor = stone.kind.color.opponent
        pile = [*self.lids[captor].shown, *self._expected_in(captor)]
        return lowest_perch(self._equipment.lids[captor], stone.kind.shape, pile, self._random)

    def imprison(self, stones: Iterable[Stone]) -> Script:
        """Lift them off the board, and drop them in their captor's lid, the nearest first."""
        lids = self._equipment.lids
        stones = sorted(stones, key=lambda s: lids[s.kind.color.opponent].from_axis_mm(s.pose.position_mm))
        room = LID_CAPACITY - len(self.lids[stones[0].kind.color.opponent].shown) if stones else 0
        piled, counted = stones[:room], stones[room:]
        yield from together(self.hand.lift(stone.id, 2.5 * stone.kind.shape.height_mm) for stone in piled)
        yield from together(map(self._drop_in_lid, piled), _LID_STAGGER_S)
        yield from together(map(self._count_in_lid, counted), STAGGER_S)

    def _expected_in(self, captor: Color) -> list[Stone]:
        return [stone for stone in self._expected.values() if stone.kind.color is not captor]

    def _drop_in_lid(self, stone: Stone) -> Script:
        world, captor = self._stage.world, stone.kind.color.opponent
        lid = self._equipment.lids[captor]
        for _ in range(_LID_TRIES):
            perch = self.lid_perch(stone)
            self._expected[stone.id] = stone._replace(pose=perch)
            yield from self.hand.fly(stone.id, perch.raised(_LID_DROP_MM), self._equipment.skyline_mm)
            world.release(stone.id)
            yield from self._until_piled(stone.id)
            del self._expected[stone.id]
            landed = world.stone(stone.id)
            if lid.holds(landed.pose.position_mm):
                self._furniture.fix(self._stage.take_out(stone.id, vanishes=False))
                self.lids[captor] = self.lids[captor]._replace(shown=(*self.lids[captor].shown, landed))
                return
        yield from self._count_in_lid(stone)

    def _until_piled(self, stone_id: int) -> Script:
        world, slow_frames = self._stage.world, 0
        deadline_s = world.time_s + _LID_PATIENCE_S
        while slow_frames < _PILED_FRAMES and world.time_s < deadline_s and stone_id in world.moving:
            body = world.moving[stone_id]
            fastest_mm_s = body.speed_mm_s + body.spin_rad_s * body.kind.shape.width_mm / 2
            slow_frames = slow_frames + 1 if fastest_mm_s < _PILED_MM_S else 0
            if math.dist(body.pose.position_mm, self._expected[stone_id].pose.position_mm) < 60:
                self._expected[stone_id] = body.stone
            yield

    def _count_in_lid(self, stone: Stone) -> Script:
        """The lid is full, so the stone is laid on the pile and only counted."""
        captor = stone.kind.color.opponent
        yield from self.hand.fly(stone.id, self.lid_perch(stone), self._equipment.skyline_mm)
        self._stage.take_out(stone.id, vanishes=True)
        self.lids[captor] = self.lids[captor]._replace(hidden=self.lids[captor].hidden + 1)
