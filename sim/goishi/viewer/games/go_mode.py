"""What a game on a grid adds to the window: variations, markup, comments, collections and the count."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from goishi.clips.clip import Impact
from goishi.core.color import Color
from goishi.core.pose import Place
from goishi.equipment.goban import Point
from goishi.game.table import Table
from goishi.hand.change import Spot
from goishi.players.player import Situation
from goishi.records.nodes import TERRITORY, Markup
from goishi.records.record import Record
from goishi.rules.go.notation import point_name
from goishi.rules.go.scoring import Score, loose_group
from goishi.viewer.controls import Control
from goishi.viewer.games.annotations import describe_result
from goishi.viewer.games.board_marks import record_markup, territory_markup
from goishi.viewer.games.game_mode import GameContext, GameMode, OpenOptions
from goishi.viewer.games.record_mode import GAME
from goishi.viewer.games.variations import Variations
from goishi.viewer.latest import Latest


class _Count(NamedTuple):
    """A count that has not been accepted yet."""

    situation: object  # the table's, when it was counted
    score: Score


class GoMode(GameMode):
    """A game of Go on a grid, in which a click plays a point or marks a group dead."""

    pointer_help = (("Click", "play a stone, try a variation, or mark a dead group"),)

    def __init__(self, context: GameContext, table: Table, options: OpenOptions, record: Record) -> None:
        super().__init__(context, table, options)
        self._record, self._games = record, record.collection
        self._count: _Count | None = None
        self._final_count = Latest(self._find_final_count)
        self._number = self._games.index(record.root) + 1 if self._games else 1  # of the game, in its file
        self._variations = Variations(self._shell, table, self._background, self._stop, self._note_edit)

    def advance(self, duration_s: float) -> list[Impact]:
        impacts = super().advance(duration_s)
        if self._count and (self._count.situation != self._table.situation() or self._table.result):
            self._count = None
        return impacts

    @property
    def count(self) -> Score | None:
        return self._count.score if self._count else self._final_count(self._table.node, self._table.result)

    def markup(self) -> list[Markup]:
        if self._count:
            return territory_markup(self._count.score.territory)
        return record_markup(self._table, self._background.line)

    def dead_points(self) -> Iterable[str]:
        return map(point_name, self._count.score.dead) if self._count else super().dead_points()

    def draw_buttons(self) -> None:
        super().draw_buttons()
        self._variations.draw_tree(self._edits)

    def draw_notes(self) -> None:
        super().draw_notes()
        self._variations.draw_standing()

    def controls(self) -> list[Control]:
        controls = [*super().controls(), *self._variations.controls()]
        if len(self._games) > 1:
            controls.append(
                Control(
                    GAME,
                    "Next game of the file",
                    lambda: self._switch_game(1),
                    ("PAGEDOWN",),
                    starts_group=True,
                )
            )
            controls.append(Control(GAME, "Previous game", lambda: self._switch_game(-1), ("PAGEUP",)))
        return controls

    def click(self) -> None:
        point, situation = self._pointed(), self._table.situation()
        if point and self._count and isinstance(situation, Situation):
            if point in (game := situation.game()).stones:
                group, dead = loose_group(game, point), self._count.score.dead
                self._mark_dead(dead - group if point in dead else dead | group)
        elif point:
            self._play_for_person(point_name(point))

    def preview_mm(self) -> Place | None:
        point = self._pointed()
        if not point or self._count or self._background.lifted:
            return None
        spot = Spot(point_name(point), *self.equipment.goban.position_mm(point))
        return None if spot in self._background.destination.board else spot[1:]

    def notes(self) -> list[str]:
        notes = []
        if len(self._games) > 1:
            notes.append(f"Game {self._number} of {len(self._games)} (Page Up, Page Down)")
        return notes + super().notes()

    def prompt(self) -> str:
        if self._count:
            return "Click a group to mark it dead or alive, then accept the count"
        if self._goes_on_here and self._table.state.passes == 2:
            return "Waiting for a proposal of the dead stones"
        return super().prompt()

    def describe_state(self) -> str:
        if self._count:
            return f"Counting: {describe_result(self._count.score.result)}"
        if self._in_play and self._context.opponents.thinking and self._table.state.passes == 2:
            return "Looking for dead stones"
        if self._in_play and (stones := self._record.game_config.handicap_to_place(self._table.state.moves)):
            return f"Black to place {stones} handicap stones"
        return super().describe_state()

    def pass_control(self) -> Control:
        return super().pass_control()._replace(enabled=not self._count)

    def panel_buttons(self) -> list[Control]:
        is_due = bool(self._count)
        accept = Control(GAME, "Accept the count", self._accept, ("ENTER",), "Accept count", is_due, is_due)
        return [accept, *super().panel_buttons()]

    def ask_opponent(self) -> None:
        if self._table.state.passes < 2:
            super().ask_opponent()
        elif not self._count:
            self._context.opponents.ask_dead(self._table.situation(), self._propose)

    def _propose(self, dead: set[Point]) -> None:
        self._mark_dead(frozenset(dead))
        if len(self._seats) == len(Color):
            self._accept()

    def _mark_dead(self, dead: frozenset[Point]) -> None:
        self._count = _Count(self._table.situation(), self._table.score(map(point_name, dead)))

    def _accept(self) -> None:
        if self._count:
            self._table.count(map(point_name, self._count.score.dead))
            self._count = None
            self._note_edit()
            self._step(True)  # which lifts the dead stones

    def _find_final_count(self) -> Score | None:
        """The count behind the result, unless the record does not say enough to arrive at that result."""
        table = self._table
        margin = re.fullmatch(r"0|([BW])\+([0-9]+\.?[0-9]*)", table.result or "")
        if not margin or (
            table.state.passes < 2 and table.node.properties.keys().isdisjoint(TERRITORY.values())
        ):
            return None
        score = table.score([spot.name for spot in self._background.dead])
        return score if score.lead == float(margin[2] or 0) * (-1 if margin[1] == "W" else 1) else None

    def _stop(self) -> None:
        self._replaying = self.paused = False

    def _switch_game(self, offset: int) -> None:
        index = (self._number - 1 + offset) % len(self._games)
        self._context.show_record(Record.from_collection(self._games, index, []), OpenOptions(start=0))

    def _pointed(self) -> Point | None:
        return self.equipment.goban.point_at(*self.pointer) if self.pointer else None
