"""montecarlo, at a second a move, against random on 9 × 9. This takes about eight minutes on two cores."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

from goishi import Color, Goban
from goishi.go.game import Game
from goishi.go.rulesets import RULESETS
from goishi.go.scoring import score
from goishi.go.terms import Terms
from goishi.players.bots import MonteCarloBot, RandomBot
from goishi.players.player import Situation
from scripts.benchmarks.figures import Figure


def _montecarlo_wins(seed: int) -> bool:
    game, color = Game(Terms(Goban(9, 9), RULESETS["tromp-taylor"], 7.5)), list(Color)[seed % 2]
    seats = {color: MonteCarloBot(seed), color.opponent: RandomBot(seed)}
    while game.passes < 2:
        game.play(seats[game.to_play].choose(Situation.of(game)))
    return (score(game).lead > 0) == (color is Color.BLACK)


def measure() -> Iterator[Figure]:
    with ProcessPoolExecutor() as pool:
        wins = sum(pool.map(_montecarlo_wins, range(20)))
    yield Figure("montecarlo's wins in 20 games against random, half with each colour", wins, at_least=19)
