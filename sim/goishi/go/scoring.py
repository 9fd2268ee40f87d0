"""Counting a finished game."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from goishi.go.game import Game, neighbour_table
from goishi.model.color import Color
from goishi.model.goban import Goban, Point

# One eye of more points than this could be made into two.
_LARGEST_SINGLE_EYE = 6

Stones = Mapping[Point, Color]


class Score(NamedTuple):
    points: Mapping[Color, float]
    territory: Mapping[Point, Color]  # the points under dead stones included

    @property
    def lead(self) -> float:
        """Black's."""
        return self.points[Color.BLACK] - self.points[Color.WHITE]

    @property
    def result(self) -> str:
        """As SGF and GTP write it."""
        return f"{'B' if self.lead > 0 else 'W'}+{abs(self.lead):g}" if self.lead else "0"


def score(game: Game, dead: Collection[Point] = ()) -> Score:
    terms, goban = game.terms, game.goban
    living = {point: color for point, color in game.stones.items() if point not in dead}
    territory: dict[Point, Color] = {}
    for region in _regions(goban, lambda point: point not in living):
        if len(owners := {living[point] for point in _border(goban, region)}) == 1:
            territory |= dict.fromkeys(region, owners.pop())
    points: dict[Color, float]
    if terms.ruleset.counts_area:
        points = {color: [*living.values(), *territory.values()].count(color) for color in Color}
    else:
        for eye in _seki_eyes(goban, living, territory):
            del territory[eye]
        prisoners = [game.stones[point].opponent for point in dead]
        points = {
            color: [*territory.values(), *prisoners].count(color) + game.captures[color] for color in Color
        }
    points[Color.WHITE] += terms.komi + terms.ruleset.compensation(terms.handicap)
    return Score(points, territory)


def loose_group(game: Game, start: Point) -> set[Point]:
    """The stones that live or die with this one: those of its colour that it reaches over empty points."""
    color = game.stones[start]
    region = _flood(game.goban, start, lambda point: game.stones.get(point) is not color.opponent)
    return {point for point in region if point in game.stones}


def _seki_eyes(goban: Goban, living: Stones, territory: Stones) -> list[Point]:
    """Under Japanese rules a group in seki has no territory.

    The neutral points are filled wherever a side can do so without putting itself in atari. A group that
    still touches one, and has no more than a single eye, lives in seki.
    """
    filled = dict(living)
    neutral = [point for point in neighbour_table(goban) if point not in living and point not in territory]
    while any([_fill_safely(goban, filled, point) for point in neutral if point not in filled]):  # noqa: C419
        pass
    shared = {point for point in neutral if point not in filled}
    eyes: list[Point] = []
    for color in Color:
        held = {point for point, owner in {**living, **territory}.items() if owner is color}
        for group in _regions(goban, held.__contains__):
            inside = group & territory.keys()
            single = (
                len(list(_regions(goban, inside.__contains__))) == 1 and len(inside) <= _LARGEST_SINGLE_EYE
            )
            if single and _border(goban, group) & shared:
                eyes += inside
    return eyes


def _fill_safely(goban: Goban, stones: dict[Point, Color], point: Point) -> bool:
    for color in Color:
        stones[point] = color
        chain = _flood(goban, point, lambda other: stones.get(other) is stones[point])
        if len(_border(goban, chain) - stones.keys()) > 1:
            return True
    del stones[point]
    return False


def _flood(goban: Goban, start: Point, inside: Callable[[Point], bool]) -> set[Point]:
    neighbours, region, frontier = neighbour_table(goban), {start}, [start]
    while frontier:
        fresh = [point for point in neighbours[frontier.pop()] if point not in region and inside(point)]
        region.update(fresh)
        frontier += fresh
    return region


def _regions(goban: Goban, inside: Callable[[Point], bool]) -> Iterator[set[Point]]:
    seen: set[Point] = set()
    for point in neighbour_table(goban):
        if point not in seen and inside(point):
            yield (region := _flood(goban, point, inside))
            seen |= region


def _border(goban: Goban, region: set[Point]) -> set[Point]:
    neighbours = neighbour_table(goban)
    return {near for point in region for near in neighbours[point]} - region
