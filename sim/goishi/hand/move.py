"""One move, simulated from one resting layout to the next."""

import math
from collections.abc import Collection, Mapping
from itertools import chain, zip_longest

from goishi.clips.clip import Clip
from goishi.core.color import Color
from goishi.core.pose import Place
from goishi.equipment.stones import Stone
from goishi.hand.aim import Scatter
from goishi.hand.change import Spot, Turn
from goishi.hand.config import TableConfig
from goishi.hand.free_drop import Fall, finish_fall, simulate_fall
from goishi.hand.gestures import Delivery
from goishi.hand.hand import PATIENCE_S, Script, lying_at
from goishi.hand.layout import Layout
from goishi.hand.spacing import Disc, disc_array, space_out
from goishi.hand.style import Gesture
from goishi.hand.table_hand import TableHand, hand_at_table
from goishi.hand.tidying import lies_flat, tidy

# A stone is tidied if it does not lie flat, if it lies further than this share of a cell from its spot,
_ASTRAY_CELLS = 0.245
# or if it was knocked this far from where the hand left it.
_KNOCKED_MM = 3.0
_LEAST_SLIDE_MM = 0.01
_PINNED_MM = 1.0  # two stones that overlap by this much, seen from above, lie on each other
_CAPTURE_PAUSE_S = 0.45
_SLAM_PAUSE_S = 1.2


def simulate_move(
    config: TableConfig, before: Layout, turn: Turn, fall: Fall | None = None
) -> tuple[Clip, Layout]:
    """Return the clip of a turn, and the layout at rest after it. Both depend only on the arguments.

    In Voronoi Go, `fall` is the fall that chose the move, if that has been simulated already.
    """
    change = turn.change
    if not (change.cleared or change.placed or change.captured):
        return Clip(), before
    if change.dropped_at_mm:
        ((_, color),) = change.placed
        fall = fall or simulate_fall(config, before, color, change.dropped_at_mm, turn.gesture)
        return finish_fall(config, before, change, fall)
    with hand_at_table(config, before) as hand:
        move = _GridMove(config, before, hand)
        clip = hand.recorder.run(move.script(turn))
        return clip, move.layout()


class _GridMove:
    """The hand's work for a turn on a grid, where stones lie near their points and make room for others."""

    def __init__(self, config: TableConfig, before: Layout, hand: TableHand) -> None:
        self._hand = hand
        self._stones = hand.world.stones
        self._before = before.board
        self._cell_mm = min(config.equipment.goban.spacing_mm)
        self._scatter = Scatter(config.equipment.goban, config.style, hand.random)
        self._drawn = before.drawn
        lying = sorted(before.board.items())
        self._ids = {spot: stone.id for spot, stone in lying}
        self._planned = {spot: Disc.of(stone) for spot, stone in lying}  # where the hand means each to lie

    def script(self, turn: Turn) -> Script:
        """Clear, place and capture the turn's stones, and tidy up."""
        change = turn.change
        hand = self._hand
        is_slam = turn.gesture is Gesture.SLAM
        patience_s = PATIENCE_S
        yield from hand.in_turn(map(hand.put_away, self._take_off_board(change.cleared)))
        if not change.played:
            yield from self._set_up(dict(change.placed))
        elif change.placed:
            ((spot, color),) = change.placed
            yield from self._play(spot, color, turn.gesture)
            if is_slam:
                patience_s = _SLAM_PAUSE_S
                yield from hand.settle(patience_s)
            elif change.captured:
                yield from hand.wait(_CAPTURE_PAUSE_S)
        # Captured stones are lifted straight up, so nothing may lie on them.
        if change.captured and (is_slam or any(map(self._is_pinned, change.captured))):
            yield from tidy(hand, self._places_for_strays, patience_s=0)
        yield from hand.move_to_lids(self._take_off_board(change.captured))
        yield from tidy(hand, self._places_for_strays, patience_s)

    def layout(self) -> Layout:
        """Return where the stones lie now."""
        board = {spot: self._stone_at(spot) for spot in self._ids}
        return Layout(board, self._hand.lids, self._drawn)

    def _play(self, spot: Spot, color: Color, gesture: Gesture) -> Script:
        """Play one stone, and meanwhile slide its neighbours aside. A slam makes no room."""
        hand = self._hand
        aims = self._planned | {spot: self._scatter.aim(spot, self._radius_mm(color))}
        if gesture is Gesture.SLAM:
            plan = {spot: aims[spot]}
        else:
            aims = self._scatter.jostle(spot, aims)
            moved = {each for each in aims if aims[each] is not self._planned.get(each)}
            plan = space_out(aims, moved, self._cell_mm, newcomer=spot)
        aim = plan.pop(spot)
        slides = self._slide_to(self._adopt(plan))
        others = disc_array(self._planned.values())
        stone = hand.take_from_bowl(self._new_id(spot), hand.equipment.kind(color))
        self._planned[spot] = aim
        yield from hand.together([slides, Delivery(hand, stone, aim, others).script(gesture)])
        hand.world.release(stone.id)

    def _set_up(self, colors: Mapping[Spot, Color]) -> Script:
        """Make room for several new stones, and then lay them down in a stream."""
        hand = self._hand

        def fetch(spot: Spot) -> Script:
            yield from hand.fetch(ids[spot], hand.equipment.kind(colors[spot]), self._planned[spot].place_mm)
            hand.world.release(ids[spot])

        radii_mm = {spot: self._radius_mm(color) for spot, color in colors.items()}
        yield from self._slide_to(self._make_room(radii_mm))
        ids = {spot: self._new_id(spot) for spot in colors}
        # A bowl gives up one stone at a time, so the hand takes from the two bowls by turns.
        by_color = ([spot for spot in colors if colors[spot] is color] for color in Color)
        by_turns = [spot for spot in chain.from_iterable(zip_longest(*by_color)) if spot]
        yield from hand.in_turn(map(fetch, by_turns))

    def _is_pinned(self, spot: Spot) -> bool:
        """Return whether a stone that is awake lies over or under the stone of this spot."""
        stone = self._stone_at(spot)
        awake = (self._stones[other_id] for other_id in self._hand.world.awake if other_id != stone.id)
        return any(Disc.of(stone).gap_mm(Disc.of(other)) < -_PINNED_MM for other in awake)

    def _take_off_board(self, spots: Collection[Spot]) -> list[Stone]:
        """Return the stones of these spots, and no longer count them as part of the board."""
        for spot in spots:
            del self._planned[spot]
        return [self._stones[self._ids.pop(spot)] for spot in spots]

    def _places_for_strays(self) -> dict[int, Place]:
        """Return new places, by id, for the stones that are astray and for any that must make room."""
        disturbed = {*self._hand.recorder.moved, *self._hand.world.awake}
        radii_mm = {
            spot: self._planned[spot].radius_mm
            for spot, stone_id in self._ids.items()
            if stone_id in disturbed and self._is_astray(spot)
        }
        if not radii_mm:
            return {}
        shifted = self._make_room(radii_mm)
        return shifted | {self._ids[spot]: self._planned[spot].place_mm for spot in radii_mm}

    def _is_astray(self, spot: Spot) -> bool:
        stone = self._stone_at(spot)
        if stone is self._before.get(spot):  # it never woke
            return False
        place_mm = stone.pose.position_mm[:2]
        return (
            not lies_flat(self._hand.world.state(stone.id))
            or math.dist(place_mm, spot.place_mm) > _ASTRAY_CELLS * self._cell_mm
            or math.dist(place_mm, self._planned[spot].place_mm) > _KNOCKED_MM
        )

    def _make_room(self, radii_mm: Mapping[Spot, float]) -> dict[int, Place]:
        """Plan places for stones of these radii, and return, by id, the places to which others must shift."""
        lying = {spot: Disc.of(self._stone_at(spot)) for spot in self._ids if spot not in radii_mm}
        aims = {spot: self._scatter.aim(spot, radius_mm) for spot, radius_mm in radii_mm.items()}
        plan = space_out(lying | aims, aims, self._cell_mm)
        self._planned = lying | {spot: plan.pop(spot) for spot in aims}
        return self._adopt(plan)

    def _adopt(self, plan: Mapping[Spot, Disc]) -> dict[int, Place]:
        """Accept those of a plan's places that are worth a slide, and return them by the stones' ids."""
        shifted = {
            spot: disc
            for spot, disc in plan.items()
            if math.dist(disc.place_mm, self._planned[spot].place_mm) > _LEAST_SLIDE_MM
        }
        self._planned |= shifted
        return {self._ids[spot]: disc.place_mm for spot, disc in shifted.items()}

    def _slide_to(self, places_mm: Mapping[int, Place]) -> Script:
        """Slide stones, all at once, to the places given by their ids."""

        def slide(stone_id: int) -> Script:
            yield from self._hand.slide(stone_id, lying_at(self._stones[stone_id], *places_mm[stone_id]))
            self._hand.world.release(stone_id)

        return self._hand.together(map(slide, places_mm))

    def _new_id(self, spot: Spot) -> int:
        """Give the next id to the new stone of a spot, and return it."""
        self._ids[spot] = self._drawn
        self._drawn += 1
        return self._ids[spot]

    def _stone_at(self, spot: Spot) -> Stone:
        return self._stones[self._ids[spot]]

    def _radius_mm(self, color: Color) -> float:
        return self._hand.equipment.kind(color).shape.width_mm / 2
