"""Moves on a full 19 × 19 board."""

import statistics
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from goishi import Color, Equipment, Style, Table
from goishi.core.pose import STILL
from goishi.equipment.goban import Point
from goishi.hand.change import Change, Spot, Turn
from goishi.hand.config import TableConfig
from goishi.hand.layout import Layout
from goishi.hand.move import simulate_move
from goishi.hand.style import Gesture
from goishi.physics.bullet.arcs import outline_arcs
from goishi.physics.bullet.colliders import BOARD, ColliderSet, Hull
from goishi.physics.bullet.engine import Engine, Step
from goishi.rules.go.steps import Setup
from scripts.benchmarks.figures import Figure, scaled, timed

_SETTING = TableConfig(Equipment(), Style(), seed=0)


@cache
def full_board() -> Layout:
    """Colours at random, but for two rows of 19 black stones."""
    random, table = np.random.default_rng(0), Table()
    points = [Point(column, row) for column in range(19) for row in range(19)]
    table.play(
        Setup({p: Color.BLACK if p.row in (3, 9) or random.random() < 0.5 else Color.WHITE for p in points})
    )
    return table.layout


def _without(layout: Layout, keep: set[Spot]) -> Layout:
    return replace(layout, board={spot: stone for spot, stone in layout.board.items() if spot in keep})


def _all_in_engine_cost(layout: Layout, steps: int) -> float:
    """Real seconds for each simulated one, with every stone in pybullet at 2 kHz."""
    engine = Engine.borrow()
    for _, kind, pose in layout.board.values():
        engine.add_stone(kind, pose, STILL, ColliderSet(outline_arcs(kind.shape)[0], BOARD, Hull(kind.shape)))
    span_s = steps / 2000
    engine.prepare(Step(span_s, steps, 0.004))
    seconds, _ = timed(engine.advance)
    engine.give_back()
    return seconds / span_s


def measure(scale: float = 1.0) -> Iterator[Figure]:
    full, random = full_board(), np.random.default_rng(1)
    spots = sorted(full.board)
    gestures = [gesture for gesture in Gesture if gesture is not Gesture.SLAM]
    costs: dict[Gesture, list[float]] = {gesture: [] for gesture in gestures}
    local_ratios, tries = [], range(scaled(3, scale))
    for number, index in enumerate(random.permutation(len(spots))[: scaled(200, scale, 8)]):
        spot, gesture = (
            spots[index],
            Gesture.SET if number < 140 * scale else gestures[number % len(gestures)],
        )
        turn = Turn(number, Change(placed=((spot, full.board[spot].kind.color),)), gesture)
        before = _without(full, set(spots) - {spot})
        seconds, (clip, _) = timed(partial(simulate_move, _SETTING, before, turn))
        costs[gesture].append(seconds / clip.duration_s)

        near = {s for s in before.board if abs(s.x_mm - spot.x_mm) < 50 and abs(s.y_mm - spot.y_mm) < 50}
        outside = {stone.id for at, stone in before.board.items() if at not in near}
        if gesture is Gesture.SET and not outside & {track.stone_id for track in clip.tracks}:
            whole, part = (
                min(timed(partial(simulate_move, _SETTING, layout, turn))[0] for _ in tries)
                for layout in (before, _without(before, near))
            )
            local_ratios.append(whole / part)

    all_in_engine = _all_in_engine_cost(full, scaled(200, scale))
    median = statistics.median(costs[Gesture.SET])
    yield Figure("full board, all 361 stones in pybullet: times real time", 1 / all_in_engine)
    yield Figure("full board, the median move: times real time", 1 / median)
    yield Figure(
        "full board, the median move: times as fast as with all in pybullet",
        all_in_engine / median,
        at_least=50,
    )
    yield Figure(
        "full board, the worst move but for slams: times real time",
        1 / max(cost for each in costs.values() for cost in each),
        at_least=1,
    )
    name = f"full board over its 5 x 5 alone, the worst of {len(local_ratios)} moves that stay inside it"
    yield Figure(name, max(local_ratios), at_most=1.5)

    spot = next(spot for spot in spots if spot.name == "K10")
    victims = tuple(sorted(set(spots) - {spot}, key=lambda s: np.hypot(s.x_mm, s.y_mm)))
    victims = tuple(s for s in victims if full.board[s].kind.color is Color.WHITE)[: scaled(60, scale, 2)]
    turn = Turn(0, Change(placed=((spot, Color.BLACK),), captured=victims), Gesture.SET)
    seconds, (clip, _) = timed(partial(simulate_move, _SETTING, _without(full, set(spots) - {spot}), turn))
    yield Figure(
        f"full board, a capture of {len(victims)} stones: times real time",
        clip.duration_s / seconds,
        at_least=1,
    )
