"""One turn, simulated from a resting layout to the next."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from goishi.model.clip import Clip
from goishi.model.color import Color
from goishi.model.stones import Stone
from goishi.physics.scenery import Furniture
from goishi.physics.world import World
from goishi.table.errands import STAGGER_S, Errands
from goishi.table.gestures import Delivery
from goishi.table.hand import lying_at
from goishi.table.layout import Layout
from goishi.table.rules import Change, Spot
from goishi.table.scatter import Scatter
from goishi.table.setting import Setting
from goishi.table.spacing import Disc, space_out
from goishi.table.stage import Script, Stage, together, wait
from goishi.table.style import Gesture

# A stone is tidied if it lies further than this share of a cell from its spot, or leans more than this,
_ASTRAY_CELLS = 0.245
_ASTRAY_TILT_DEG = 1.0
# or if it was knocked this far from where the hand left it.
_KNOCKED_MM = 3.0
_LEAST_SLIDE_MM = 0.01
_CAPTURE_PAUSE_S = 0.45
_SLAM_PAUSE_S = 1.2
# The hand steadies a stone that still moves after this long.
_PATIENCE_S = 8.0
_TIDYING_ROUNDS = 4


class Turn(NamedTuple):
    number: int  # from 0
    change: Change
    gesture: Gesture


def perform(setting: Setting, before: Layout, turn: Turn) -> tuple[Clip, Layout]:
    furniture = Furniture(setting.equipment, before.in_lids)
    # The order in which stones enter the engine affects the last digits, so it must not depend on history.
    with World(sorted(before.board.values(), key=lambda stone: stone.id), furniture) as world:
        stage = Stage(world)
        random = np.random.default_rng([setting.seed, before.drawn])
        errands = Errands(stage, setting.equipment, furniture, before.lids, random)
        performance = _Performance(setting, before, world, errands, random)
        clip = stage.run(performance.script(turn))
        board = {spot: world.stone(stone_id) for spot, stone_id in performance.ids.items()}
        return clip, Layout(board, errands.lids, performance.drawn)


class _Performance:
    def __init__(
        self, setting: Setting, before: Layout, world: World, errands: Errands, random: np.random.Generator
    ) -> None:
        self.ids = {spot: stone.id for spot, stone in sorted(before.board.items())}
        self.drawn = before.drawn
        self._equipment, self._world, self._errands, self._random = setting.equipment, world, errands, random
        self._hand = errands.hand
        self._cell_mm = min(setting.equipment.goban.spacing_mm)
        self._scatter = Scatter(setting.equipment.goban, setting.style, random)
        self._left_at = {spot: _disc(stone) for spot, stone in sorted(before.board.items())}

    def script(self, turn: Turn) -> Script:
        change = turn.change
        yield from together(
            (self._errands.put_away(stone) for stone in self._claim(change.cleared)), STAGGER_S
        )
        patience_s = _PATIENCE_S
        if not change.played:
            yield from self._set_up(dict(change.placed))
        elif change.placed:
            yield from self._play(*change.placed[0], turn.gesture)
            if turn.gesture is Gesture.SLAM:
                yield from self._settle(_SLAM_PAUSE_S)
                patience_s = _SLAM_PAUSE_S
            elif change.captured:
                yield from wait(_CAPTURE_PAUSE_S)
        yield from self._errands.imprison(self._claim(change.captured))
        for _ in range(_TIDYING_ROUNDS):
            yield from self._settle(patience_s)
            if not (strays := [spot for spot in self.ids if self._is_astray(spot)]):
                break
            yield from self._tidy(strays)
            patience_s = _PATIENCE_S

    def _claim(self, spots: Collection[Spot]) -> list[Stone]:
        """The stones of these spots, which no longer belong on the board."""
        for spot in spots:
            del self._left_at[spot]
        return [self._world.stone(self.ids.pop(spot)) for spot in spots]

    def _play(self, spot: Spot, color: Color, gesture: Gesture) -> Script:
        kind = self._equipment.kind(color)
        lying = dict(self._left_at)
        aims = lying | {spot: self._scatter.aim(spot, kind.shape.width_mm / 2)}
        if gesture is Gesture.SLAM:
            plan = {spot: aims[spot]}
        else:
            aims = self._scatter.jostle(spot, aims)
            plan = space_out(aims, {at for at in aims if aims[at] is not lying.get(at)}, self._cell_mm, spot)
        aim = plan.pop(spot)
        slides = self._slides(plan)
        others = np.array(list(self._left_at.values())).reshape(-1, 3)
        stone = self._draw(spot, color)
        self._left_at[spot] = aim
        goban, above_mm = self._equipment.goban, self._equipment.skyline_mm
        delivery = Delivery(self._hand, stone, aim, others, goban, above_mm, self._random)
        yield from together([slides, delivery.script(gesture)])
        self._world.release(stone.id)

    def _draw(self, spot: Spot, color: Color) -> Stone:
        self.ids[spot] = self.drawn
        self.drawn += 1
        return self._errands.draw(self.ids[spot], self._equipment.kind(color))

    def _set_up(self, colors: Mapping[Spot, Color]) -> Script:
        def fetch(spot: Spot) -> Script:
            self._draw(spot, colors[spot])
            yield from self._put_down(spot, self._equipment.skyline_mm)

        yield from self._make_room(
            {spot: self._equipment.kind(colors[spot]).shape.width_mm / 2 for spot in colors}
        )
        yield from together(map(fetch, colors), STAGGER_S)

    def _tidy(self, strays: list[Spot]) -> Script:
        """Pick them all up, the highest held highest, so that none is in the way of another's return."""
        stones = {spot: self._world.stone(self.ids[spot]) for spot in strays}
        thickness_mm = max(self._equipment.kind(color).shape.height_mm for color in Color)
        yield from together(
            self._hand.lift(stone.id, max(stone.pose.position_mm[2], 0) + 2.5 * thickness_mm)
            for stone in stones.values()
        )
        yield from self._make_room({spot: stone.kind.shape.width_mm / 2 for spot, stone in stones.items()})
        yield from together((self._put_down(spot, 3 * thickness_mm) for spot in strays), STAGGER_S)

    def _make_room(self, radii_mm: Mapping[Spot, float]) -> Script:
        """Choose places for stones that are not on the board, and slide the others clear."""
        lying = {spot: _disc(self._world.stone(self.ids[spot])) for spot in self.ids if spot not in radii_mm}
        aims = {spot: self._scatter.aim(spot, radius_mm) for spot, radius_mm in radii_mm.items()}
        plan = space_out(lying | aims, aims, self._cell_mm)
        self._left_at = lying | {spot: plan.pop(spot) for spot in aims}
        return self._slides(plan)

    def _slides(self, plan: Mapping[Spot, Disc]) -> Script:
        def slide(spot: Spot) -> Script:
            stone = self._world.stone(self.ids[spot])
            yield from self._hand.glide(stone.id, lying_at(stone, *plan[spot][:2]))
            self._world.release(stone.id)

        shifted = [spot for spot in plan if math.dist(plan[spot], self._left_at[spot]) > _LEAST_SLIDE_MM]
        self._left_at.update({spot: plan[spot] for spot in shifted})
        return together(map(slide, shifted))

    def _put_down(self, spot: Spot, above_mm: float) -> Script:
        stone = self._world.stone(self.ids[spot])
        yield from self._hand.fly(stone.id, lying_at(stone, *self._left_at[spot][:2]), above_mm)
        self._world.release(stone.id)

    def _settle(self, patience_s: float) -> Script:
        deadline_s = self._world.time_s + patience_s
        while self._world.moving and self._world.time_s < deadline_s:
            yield

    def _is_astray(self, spot: Spot) -> bool:
        stone = self._world.stone(self.ids[spot])
        x, y, z = stone.pose.position_mm
        return (
            (stone.id in self._world.moving and not self._world.moving[stone.id].at_rest)
            or math.hypot(x - spot.x_mm, y - spot.y_mm) > _ASTRAY_CELLS * self._cell_mm
            or math.dist((x, y), self._left_at[spot][:2]) > _KNOCKED_MM
            or abs(z - stone.kind.shape.rest_height_mm) > 0.01
            or stone.pose.tilt_deg > _ASTRAY_TILT_DEG
        )


def _disc(stone: Stone) -> Disc:
    return Disc(*stone.pose.position_mm[:2], stone.kind.shape.width_mm / 2)
