"""A game of Voronoi Go, in which the place where a stone comes to rest chooses the move."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import msgspec

from goishi.appearance.marks import TerritoryOverlay
from goishi.clips.clip import Clip
from goishi.core.color import Color
from goishi.core.pose import Place
from goishi.errors import IllegalMoveError, InputError, blaming
from goishi.game.physical_game import AnyMove, PhysicalGame
from goishi.game.saved_config import config_fields
from goishi.game.voronoi_rules import VoronoiRules, voronoi_equipment
from goishi.hand.change import Spot
from goishi.hand.config import TableConfig
from goishi.hand.free_drop import Fall, simulate_fall, take_back
from goishi.hand.style import Gesture
from goishi.players.voronoi_bots import VoronoiSituation
from goishi.records.kinds import today
from goishi.records.tree import Node
from goishi.records.voronoi import MAX_MOVES, Played, VoronoiRecord
from goishi.rules.go.scoring import Score
from goishi.rules.voronoi.config import VoronoiMove


def _is_pass(move: AnyMove) -> bool:
    return isinstance(move, str) and move.strip().lower() == "pass"


class TakenBackError(IllegalMoveError):
    """A move that the rules refused only after its stone had fallen.

    `clip_task()` returns the clip in which the stone falls and the hand takes it back.
    """

    def __init__(self, reason: str, clip_task: Callable[[], Clip]) -> None:
        super().__init__(reason)
        self.clip_task = clip_task


class PhysicalVoronoiGame(PhysicalGame[VoronoiMove | None]):
    """A game of Voronoi Go with physical stones. In its timeline a pass is None.

    It has no variations: a new move replaces any that were undone. A game that departs from its record in
    that way is a new game, and is saved without the players' names.
    """

    def __init__(self, record: VoronoiRecord, config: TableConfig, gesture: Gesture | None = None) -> None:
        """Load a record's game, with the cursor at its start. Raises InputError if a move is illegal."""
        config = replace(config, equipment=voronoi_equipment(config.equipment))
        self._rules = VoronoiRules(record.game_config, config.equipment)
        super().__init__(config, self._rules, gesture or Gesture.DROP)
        self.game = self._rules.game
        self.node = Node()  # always empty, since the record is not SGF
        self._record = record
        for number, step in enumerate(record.steps, 1):
            with blaming(f"move {number} of the record is impossible", IllegalMoveError):
                if isinstance(step, Played):
                    self._add(VoronoiMove(step.aim, step.spot), gesture or Gesture.named(step.gesture))
                else:
                    self._add(None, self.gesture)
        self._final_result = record.result
        self._recorded_turns = len(self.timeline)  # how many were played by those whom the record names
        self.timeline.seek(0)

    @property
    def result(self) -> str | None:
        if self.game.passes == 2:
            return self.game.score().result
        return self._final_result if self.timeline.cursor == len(self.timeline) else None

    def fall_task(self, move: AnyMove, gesture: Gesture) -> Callable[[], Fall] | None:
        """Return the task that drops a move's stone, or None for a pass.

        Raises IllegalMoveError if the game is over, the place is off the board, or no stone fits anywhere.
        """
        if _is_pass(move):
            return None
        aim = self._aim(move)
        self.game.require_unfinished()
        if not self.game.snap(aim):
            raise IllegalMoveError("no stone fits anywhere: pass")
        # The aim goes through its saved form, so that a saved game drops the stone just as this does.
        aim_mm = self._rules.to_mm(aim)
        return partial(simulate_fall, self.config, self.layout(), self.game.to_play, aim_mm, gesture)

    def play(self, move: AnyMove, gesture: Gesture, fall: Fall | None = None) -> None:
        """Add a pass, or a move at the free spot nearest to where its `fall` ended.

        Raises TakenBackError if the rules refuse that spot.
        """
        number = self.timeline.cursor
        if number >= MAX_MOVES:
            raise IllegalMoveError(f"a game holds at most {MAX_MOVES:,} moves")
        if _is_pass(move):
            self._add(None, gesture)
        else:
            assert fall is not None
            spot = self.game.snap(self._rules.from_mm(fall.rest_mm))
            assert spot is not None
            try:
                self._add(VoronoiMove(self._aim(move), spot), gesture)
            except IllegalMoveError as error:
                clip_task = partial(take_back, self.config, self.layout(), fall)
                raise TakenBackError(f"{error}, so the stone is taken back", clip_task) from None
        self._leave_record_at(number)
        self.revision += 1

    def switch_variation(self, offset: int) -> None:
        raise IllegalMoveError("a game of Voronoi Go has no variations")

    def player(self, color: Color) -> str | None:
        return self._record.black_player if color is Color.BLACK else self._record.white_player

    def last_player(self, color: Color) -> str | None:
        return self._record.black_seat if color is Color.BLACK else self._record.white_seat

    def set_last_player(self, color: Color, name: str, as_player: bool) -> None:
        fields = {f"{color}_seat": name}
        if as_player and not self._record.result:
            fields[f"{color}_player"] = name
        self._record = msgspec.structs.replace(self._record, **fields)
        self.revision += 1

    def situation(self) -> VoronoiSituation:
        return VoronoiSituation(self.game.game_config, tuple(self.game.spots), self.game.to_play)

    def move_for(self, choice: Place | None) -> AnyMove:
        return self._rules.to_mm(choice) if choice else "pass"

    def snap(self, place_mm: Place) -> Spot | None:
        spot = self.game.snap(self._rules.from_mm(place_mm))
        return Spot(str(self.game.moves + 1), *self._rules.to_mm(spot)) if spot else None

    def overlay(self, connections: bool) -> TerritoryOverlay:
        return self._rules.overlay(connections)

    def score(self, dead: Collection[str] | None = None) -> Score:
        if dead:
            raise InputError("in Voronoi Go no stone is counted as dead: capture it")
        return self.game.score()

    def resume(self) -> None:
        if not self._record.result:
            self._recorded_turns = 0

    def forget_ahead(self) -> None:
        if self.timeline.cursor < len(self.timeline):
            self._leave_record_at(self.timeline.cursor)
        self.timeline.forget_ahead()

    def end(self, result: str, counted: Score | None = None) -> None:
        self.forget_ahead()
        if result != self._final_result:
            self._leave_record_at(self.timeline.cursor)
        self._final_result = result
        self.revision += 1

    def save(self, path: Path) -> None:
        timeline = self.timeline
        cursor = timeline.cursor
        timeline.seek(len(timeline))  # the result is known only at the end
        result = self.result
        timeline.seek(cursor)
        steps = tuple(
            Played(*entry.move, entry.turn.gesture.value) if entry.move else "pass" for entry in timeline
        )
        table = config_fields(self.config)
        msgspec.structs.replace(self._record, result=result, table=table, steps=steps).write(path)

    def _aim(self, move: AnyMove) -> Place:
        """Return the place over which a move lets its stone go, in the rules' units.

        Raises InputError if the move is not a place, and IllegalMoveError if it is off the board.
        """
        try:
            # Unlike `float`, addition refuses text.
            x_mm, y_mm = (coordinate + 0.0 for coordinate in cast(Place, move))
        except (TypeError, ValueError):
            raise InputError("a move of Voronoi Go is a place (x, y) in millimetres, or a pass") from None
        if not self.config.equipment.goban.covers(x_mm, y_mm):
            raise IllegalMoveError("that is off the board")
        return self._rules.from_mm((x_mm, y_mm))

    def _add(self, move: VoronoiMove | None, gesture: Gesture) -> None:
        self.timeline.add(move, self._rules.replay(move), gesture)

    def _leave_record_at(self, number: int) -> None:
        """Note that the game differs from its record from this turn on.

        It loses the record's result. If it replaces a recorded move or result, it loses the players' names
        and the date too.
        """
        self._final_result = None
        if number < self._recorded_turns or self._record.result:
            self._record = msgspec.structs.replace(
                self._record, black_player=None, white_player=None, date=None
            )
        self._record = msgspec.structs.replace(self._record, date=self._record.date or today())
