"""A whole match of Voronoi Go on 19 × 19, between two `shapes` bots."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from goishi import Color, Table
from goishi.core.pose import Place
from goishi.game.match import play_match
from goishi.players.voronoi_bots import GreedyVoronoiBot, VoronoiSituation
from goishi.rules.voronoi.config import VoronoiConfig
from scripts.benchmarks.figures import Figure, scaled


@dataclass
class _TimedBot(GreedyVoronoiBot):
    thought_s: float = 0.0

    def choose(self, situation: VoronoiSituation) -> Place | None:
        started_s = time.process_time()
        choice = super().choose(situation)
        self.thought_s += time.process_time() - started_s
        return choice


def measure(scale: float = 1.0) -> Iterator[Figure]:
    table, bots = Table(scaled(19, scale, 3), rules="voronoi"), {color: _TimedBot() for color in Color}
    GreedyVoronoiBot().choose(VoronoiSituation(VoronoiConfig(2), (), Color.BLACK))  # this may compile
    started_s = time.process_time()
    play_match(table, bots, lambda: None)
    seconds = time.process_time() - started_s
    yield Figure(f"a Voronoi match of {table.turns} moves: seconds of processor time", seconds)
    yield Figure(
        "the share of a Voronoi match's time in which the bots think",
        sum(bot.thought_s for bot in bots.values()) / seconds,
        at_most=0.5,
    )
