"""A game in progress, with simple ko and no suicide."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from goishi.errors import IllegalMoveError
from goishi.go.notation import point_name
from goishi.go.steps import Move, Outcome, Setup, Step
from goishi.model.color import Color
from goishi.model.goban import Goban, Point


class _Undo(NamedTuple):
    step: Step
    outcome: Outcome
    to_play: Color
    ko: Move | None


class Game:
    def __init__(self, goban: Goban) -> None:
        self.goban = goban
        self.stones: dict[Point, Color] = {}
        self.to_play = Color.BLACK
        self.moves = 0  # passes included
        self.captures = {Color.BLACK: 0, Color.WHITE: 0}  # by the colour that took them
        self._ko: Move | None = None  # the retake that is barred for one turn
        self._history: list[_Undo] = []
        self._neighbours = _neighbour_table(goban)

    @property
    def last_step(self) -> Step | None:
        return self._history[-1].step if self._history else None

    def play(self, point: Point | None) -> Outcome:
        """Play for the side to move, or pass with None. An illegal move changes nothing."""
        if point is not None and point not in self.goban:
            raise IllegalMoveError(f"{point_name(point)} is off the board")
        outcome = self.replay(Move(self.to_play, point))
        if outcome.breach:
            self.undo()
            raise IllegalMoveError(outcome.breach)
        return outcome

    def replay(self, step: Step) -> Outcome:
        """Apply a step as a record has it, legal or not."""
        to_play, ko = self.to_play, self._ko
        self._ko = None
        outcome = self._move(step, ko) if isinstance(step, Move) else self._set_up(step)
        self._history.append(_Undo(step, outcome, to_play, ko))
        return outcome

    def undo(self) -> None:
        if not self._history:
            raise IllegalMoveError("there is no move to undo")
        step, outcome, self.to_play, self._ko = self._history.pop()
        self.moves -= isinstance(step, Move)
        for color in outcome.captured.values():
            self.captures[color.opponent] -= 1
        self.stones.update(outcome.captured)
        self._lift(outcome.placed)
        self.stones.update(outcome.cleared)

    def _set_up(self, setup: Setup) -> Outcome:
        changes = {point: color for point, color in setup.points.items() if self.stones.get(point) != color}
        cleared = self._lift(point for point in changes if point in self.stones)
        placed = {point: color for point, color in changes.items() if color}
        self.stones.update(placed)
        self.to_play = setup.to_play or self.to_play
        return Outcome(cleared, placed, {})

    def _move(self, move: Move, ko: Move | None) -> Outcome:
        color, point = move
        self.to_play = opponent = color.opponent
        self.moves += 1
        if point is None:
            return Outcome({}, {}, {})

        breach = None
        cleared = self._lift([point] if point in self.stones else [])
        if cleared:
            breach = f"{point_name(point)} is occupied"
        elif move == ko:
            breach = f"{point_name(point)} retakes the ko: play elsewhere first"
        self.stones[point] = color

        neighbours = self._neighbours[point]
        captured: dict[Point, Color] = {}
        for neighbour in neighbours:
            if self.stones.get(neighbour) is opponent:
                captured |= self._lift(self._dead_group(neighbour))
        if not captured and (captured := self._lift(self._dead_group(point))):
            breach = breach or f"{point_name(point)} is suicide"
        elif len(captured) == 1 and all(n in captured or self.stones.get(n) is opponent for n in neighbours):
            self._ko = Move(opponent, next(iter(captured)))
        for victim in captured.values():
            self.captures[victim.opponent] += 1
        return Outcome(cleared, {point: color}, captured, breach)

    def _dead_group(self, start: Point) -> list[Point]:
        """The group at this point if it has no liberty, and otherwise nothing."""
        color, group, seen = self.stones[start], [start], {start}
        for point in group:
            for neighbour in self._neighbours[point]:
                found = self.stones.get(neighbour)
                if found is None:
                    return []
                if found is color and neighbour not in seen:
                    seen.add(neighbour)
                    group.append(neighbour)
        return group

    def _lift(self, points: Iterable[Point]) -> dict[Point, Color]:
        return {point: self.stones.pop(point) for point in points}


@cache
def _neighbour_table(goban: Goban) -> dict[Point, list[Point]]:
    return {
        Point(column, row): [
            near
            for across, up in ((1, 0), (-1, 0), (0, 1), (0, -1))
            if (near := Point(column + across, row + up)) in goban
        ]
        for column in range(goban.columns)
        for row in range(goban.rows)
    }
