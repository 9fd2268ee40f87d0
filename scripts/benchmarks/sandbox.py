"""A whole set in the sandbox's hand: both bowls are tipped out, and the pile is swept off the board.

Time passes as in the window, 16 ms at a time, with the recording on and the table read after each step.
"""

import time
from collections.abc import Iterator

from goishi import Equipment, Goban, Sandbox
from scripts.benchmarks.figures import Figure

_STEP_S = 0.016
_SPAN_STEPS = 31  # half a second
_SWEEP_MM_S = 600.0  # as in the window


def _run(box: Sandbox, duration_s: float) -> list[float]:
    """Let up to so much time pass, and return the processor time of each step."""
    costs_s: list[float] = []
    while box.busy and len(costs_s) * _STEP_S < duration_s:
        started = time.process_time()
        box.advance(_STEP_S)
        box.still()
        costs_s.append(time.process_time() - started)
    return costs_s


def _figures(doing: str, costs_s: list[float]) -> Iterator[Figure]:
    slowest_s = max(sum(costs_s[first : first + _SPAN_STEPS]) for first in range(len(costs_s)))
    yield Figure(f"{doing}: times real time", len(costs_s) * _STEP_S / sum(costs_s), at_least=1)
    yield Figure(
        f"{doing}: times real time in the slowest half second", _SPAN_STEPS * _STEP_S / slowest_s, at_least=1
    )


def measure(scale: float = 1.0) -> Iterator[Figure]:
    goban = Goban() if scale >= 1 else Goban(3, 3, spacing_mm=(198, 213.3))
    with Sandbox(Equipment(goban)) as box:
        box.record()
        box.bump()  # which loads the solver
        box.settle()
        count = len(box.all_stones)
        for color in ("black", "white"):  # the second is tipped on the first one's pile, and wakes it
            box.lift_bowl(color)
            box.carry_bowl(0, 0)
            box.tip_bowl(175)
            costs_s = _run(box, 4.0)
            box.carry_bowl(*box.equipment.bowls[color].base_mm[:2])
            box.set_bowl_down()
            box.settle()
        yield from _figures(f"tipping a bowl, with {count} stones", costs_s)

        box.sweep((0, 200), (0, -300), _SWEEP_MM_S)
        yield from _figures(f"sweeping {count} stones", _run(box, 2.0))
        box.undo()
        box.bump()  # which wakes every stone
        box.sweep((0, 200), (0, -300), _SWEEP_MM_S)
        costs_s = _run(box, 0.8)
        yield Figure("stones that move in a sweep after a bump", box.moving_count)
        yield from _figures("sweeping after a bump", costs_s + _run(box, 1.2))
