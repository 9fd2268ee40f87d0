"""A move of Voronoi Go: the stone falls freely, and then the hand puts every stone exactly on its spot."""

import math
from typing import NamedTuple

from goishi.clips.clip import Clip
from goishi.core.color import Color
from goishi.core.pose import Place
from goishi.equipment.stones import Stone
from goishi.hand.change import Change
from goishi.hand.config import TableConfig
from goishi.hand.gestures import Delivery
from goishi.hand.hand import Script
from goishi.hand.layout import Layout
from goishi.hand.spacing import Disc, disc_array
from goishi.hand.style import Gesture
from goishi.hand.table_hand import hand_at_table
from goishi.hand.tidying import lies_flat, tidy
from goishi.hand.transition import simulate_transition
from goishi.physics.release import Release
from goishi.physics.world import StoneState

_ASTRAY_MM = 0.02  # a stone that is further than this from its spot is put back
# A stone that is aimed at other stones is let go this far above them, at this tilt.
_ABOVE_OTHERS_MM = 2.0
_TILT_OVER_OTHERS_DEG = 8.0


class Fall(NamedTuple):
    """A stone's free fall on to a layout."""

    clip: Clip
    rest_mm: Place  # where the new stone came to rest
    stones: tuple[Stone, ...]  # the new stone and all those that were on the board, as they ended
    still_moving: tuple[StoneState, ...]  # any stones that had not settled when the hand's patience ended


def simulate_fall(config: TableConfig, before: Layout, color: Color, aim_mm: Place, gesture: Gesture) -> Fall:
    """Bring a new stone over a place, even over other stones, let it go, and wait for all to settle."""
    with hand_at_table(config, before) as hand:
        world = hand.world
        stone = hand.take_from_bowl(before.drawn, config.equipment.kind(color))
        aim = Disc(*aim_mm, stone.kind.shape.width_mm / 2)
        others = [Disc.of(other) for _, other in sorted(before.board.items())]

        def script() -> Script:
            if any(aim.gap_mm(other) < 0 for other in others):
                gap_mm = config.equipment.thickest_mm + _ABOVE_OTHERS_MM
                release = Release(_TILT_OVER_OTHERS_DEG, hand.random.uniform(0, 360), gap_mm)
                yield from hand.carry_over(stone.id, release.pose(stone.kind.shape, *aim_mm))
            else:
                yield from Delivery(hand, stone, aim, disc_array(others)).script(gesture)
            world.release(stone.id)
            yield from hand.settle()

        return Fall(
            clip=hand.recorder.run(script()),
            rest_mm=world.stones[stone.id].pose.position_mm[:2],
            stones=tuple(world.stones.values()),
            still_moving=tuple(map(world.state, world.awake)),
        )


def take_back(config: TableConfig, before: Layout, fall: Fall) -> Clip:
    """Return the clip of a fall that the rules refuse, after which every stone goes back to where it was."""
    now = [*fall.stones, *before.in_lids]
    return fall.clip.followed_by(simulate_transition(config, now, before.stones, before.lids, captured=()))


def finish_fall(config: TableConfig, before: Layout, change: Change, fall: Fall) -> tuple[Clip, Layout]:
    """Return the clip of a fall and of the tidying and captures after it, and the layout that they leave."""
    ((new_spot, _),) = change.placed
    ids = {spot: stone.id for spot, stone in sorted(before.board.items())}
    ids[new_spot] = before.drawn
    with hand_at_table(config, before, fall.stones, stage=1) as hand:
        world = hand.world
        for state in fall.still_moving:
            world.set_motion(state.stone.id, state.motion)

        def strays() -> dict[int, Place]:
            return {
                stone_id: spot.place_mm
                for spot, stone_id in ids.items()
                if math.dist(world.stones[stone_id].pose.position_mm[:2], spot.place_mm) > _ASTRAY_MM
                or not lies_flat(world.state(stone_id))
            }

        def script() -> Script:
            yield from tidy(hand, strays, patience_s=0)
            yield from hand.move_to_lids([world.stones[ids.pop(spot)] for spot in change.captured])
            yield from tidy(hand, strays)

        clip = fall.clip.followed_by(hand.recorder.run(script()))
        board = {spot: world.stones[stone_id] for spot, stone_id in ids.items()}
        return clip, Layout(board, hand.lids, before.drawn + 1)
