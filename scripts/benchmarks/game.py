"""A whole game with no window: the record that GOISHI_GAME names, or else the bundled one."""

import os
from collections.abc import Iterator

from goishi import Table
from goishi.records.bundled import bundled_game
from scripts.benchmarks.figures import Figure, scaled, timed


def measure(scale: float = 1.0) -> Iterator[Figure]:
    table = Table.from_record(os.environ.get("GOISHI_GAME") or bundled_game())
    turns = scaled(table.turns, scale)
    seconds, simulated_s = timed(lambda: sum(table.redo().duration_s for _ in range(turns)))
    yield Figure(f"a game of {turns} moves: seconds", seconds)
    yield Figure(f"a game of {turns} moves: times real time", simulated_s / seconds, at_least=20)
    seconds, _ = timed(lambda: (table.jump(0), table.jump(turns), table.stones))
    yield Figure("a jump to the game's start and back, once simulated: milliseconds", 1000 * seconds)
