"""Puts stray stones back where they belong, on a grid or without one."""

from collections.abc import Callable, Mapping

from goishi.core.pose import Place
from goishi.hand.hand import PATIENCE_S, Script, lying_at
from goishi.hand.rearranging import is_flat, rearrange
from goishi.hand.table_hand import TableHand
from goishi.physics.world import StoneState

_ROUNDS = 4


def lies_flat(state: StoneState) -> bool:
    """Return whether a stone is at rest on the board, level, and the right way up."""
    return state.at_rest and is_flat(state.stone)


def tidy(hand: TableHand, plan: Callable[[], Mapping[int, Place]], patience_s: float = PATIENCE_S) -> Script:
    """Let the stones settle, and put the strays back until there are none.

    `plan` returns a place for each stone that must move, by its id. A stone is slid there if it lies flat
    and its path is clear, and is otherwise lifted.
    """
    world = hand.world
    yield from hand.settle(patience_s)
    for _ in range(_ROUNDS):
        yield from hand.steady()
        places_mm = plan()
        if not places_mm:
            return
        now = dict(world.stones)
        goal = dict(now)
        for stone_id, place_mm in places_mm.items():
            goal[stone_id] = now[stone_id]._replace(pose=lying_at(now[stone_id], *place_mm))
        yield from rearrange(hand, now, goal, let_go=world.release, unseen={})
        yield from hand.settle()
