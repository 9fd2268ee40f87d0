"""The hand carries every stone to where another layout has it. This is how undo looks."""

from collections.abc import Collection, Iterable, Mapping

from goishi.clips.clip import Clip
from goishi.core.color import Color
from goishi.equipment.stones import Stone
from goishi.hand.config import TableConfig
from goishi.hand.layout import Layout, Prisoners
from goishi.hand.rearranging import rearrange
from goishi.hand.table_hand import hand_at_table


def simulate_transition(
    config: TableConfig,
    now: Iterable[Stone],
    goal: Iterable[Stone],
    lids: Mapping[Color, Prisoners],
    captured: Collection[int],
) -> Clip:
    """Return the clip in which the hand takes the stones that lie `now` to their poses in `goal`.

    A stone with no goal goes back to its bowl. One that is only in `goal` comes from a full lid if its id
    is among the `captured`, and otherwise from its bowl.
    """
    lying = {stone.id: stone for stone in now}
    wanted = {stone.id: stone for stone in goal}
    # Everything is carried, so nothing needs to be in the world until the hand takes it.
    with hand_at_table(config, Layout(lids=lids)) as hand:
        unseen = {
            stone.id: stone._replace(pose=hand.place_in_lid(stone))
            for stone in wanted.values()
            if stone.id in captured and stone.id not in lying
        }
        return hand.recorder.run(rearrange(hand, lying, wanted, let_go=hand.world.remove, unseen=unseen))
