"""A game in the window, to play: by clicking, against bots and engines, through to its count."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from goishi.errors import IllegalMoveError
from goishi.go.notation import point_name
from goishi.go.scoring import Score, loose_group, score
from goishi.model.clip import Impact
from goishi.model.color import Color
from goishi.model.goban import Point
from goishi.model.stones import Stone
from goishi.players.player import RESIGN, Choice, Situation
from goishi.records.reading import read_record
from goishi.records.record import Record
from goishi.render.panels import Row
from goishi.render.scene import Scene
from goishi.table.book import Book
from goishi.table.style import Gesture
from goishi.viewer.annotations import describe_result
from goishi.viewer.autosave import Autosave, forget_crash
from goishi.viewer.mode import Captions, Control
from goishi.viewer.opponents import Opponents
from goishi.viewer.record_mode import RecordMode

# Before a bot answers a person, so that the first stone can be seen to land.
_COURTESY_S = 0.9


class Room(NamedTuple):
    """What stays the same from one game in a window to the next."""

    workers: Executor
    pace_s: float
    opponents: Opponents
    open_book: Callable[[Record, Callable[[str], object]], Book]


class _Count(NamedTuple):
    situation: Situation
    dead: frozenset[Point]
    score: Score


class GameMode(RecordMode):
    pointer_help = (Row("Click", "play a stone, take over a replay, or mark a dead group"),)

    def __init__(
        self,
        room: Room,
        record: Record,
        start: int | None = None,
        live: bool = False,
        crashed: Path | None = None,
    ) -> None:
        """With no `start` the record plays from its beginning. Opponents move only in a live game."""
        warnings: list[str] = []
        book = room.open_book(record, warnings.append)
        book.seek(start or 0)
        super().__init__(book, room.workers, room.pace_s, replaying=start is None)
        self._room, self._record, self._live, self._crashed = room, record, live, crashed
        self._gesture = book.gesture or Gesture.SET
        self._autosave = Autosave()
        self._played = False  # a game that is only looked at is not saved
        self._count: _Count | None = None
        self._resigning = False
        self.say("; ".join(warnings))

    @property
    def title(self) -> str:
        return super().title + (" (not saved)" if self._autosave.failure else "")

    def advance(self, duration_s: float) -> list[Impact]:
        impacts, opponents = super().advance(duration_s), self._room.opponents
        if self._count and (self._count.situation != self._situation() or self._book.result):
            self._count = None
        if not self._session.waiting:
            opponents.collect(self._situation, self.say)
        if self._on and not (opponents.thinking or self._session.waiting or self._replaying or self.paused):
            self._go_on()
        if self._played:
            self._autosave.keep(self._book)
        return impacts

    def scene(self) -> Scene:
        return replace(super().scene(), preview=self._preview())

    def captions(self) -> Captions:
        captions, notes = super().captions(), []
        if self._count:
            notes.append("Click the dead stones, then Accept")
        if self._autosave.failure:
            notes.append(f"NOT SAVED: {self._autosave.failure}")
        if self._crashed:
            notes.append(f"A game was cut short: {self._crashed.stem[:17]}")
        if len(games := self._record.collection) > 1:
            notes.append(f"Game {games.index(self._record.root) + 1} of {len(games)} (Page Up, Page Down)")
        return captions._replace(status=captions.status + tuple(map(Row, notes)))

    def controls(self) -> list[Control]:
        controls = [*super().controls(), Control(("P",), "pass", self._pass, "Pass")]
        if self._count:
            controls[-1] = Control(("ENTER",), "accept the count", self._accept, "Accept")
        if self._on:
            controls.append(
                Control(("R",), "resign (twice)", self._resign, "Resign?" if self._resigning else "Resign")
            )
        controls.append(
            Control(("G",), "next way to play a stone", self._next_gesture, f"Hand: {self._gesture}")
        )
        if len(self._record.collection) > 1:
            controls.append(Control(("PAGEDOWN",), "next game of the file", lambda: self._turn_page(1)))
            controls.append(Control(("PAGEUP",), "previous game", lambda: self._turn_page(-1)))
        if self._crashed:
            controls.append(Control(("O",), "resume the game that was cut short", self._resume, "Resume"))
        return controls

    def click(self) -> None:
        point, game = self._pointed(), self._book.game
        if point and self._count:
            if point in game.stones:
                group, dead = loose_group(game, point), self._count.dead
                self._mark_dead(dead - group if point in dead else dead | group)
        elif point:
            self._play_for_person(point_name(point))

    def open(self, path: Path) -> None:
        record = read_record(path)
        self.successor = GameMode(self._room, record)
        self.successor.say("; ".join(record.warnings) or self.successor.message)

    def close(self) -> str | None:
        if self._crashed:
            forget_crash(self._crashed)
        if not self._played:
            return None
        self._autosave.keep(self._book)
        self._autosave.close()
        return self._autosave.failure or f"the game is saved in {self._autosave.path}"

    @property
    def _on(self) -> bool:
        """Whether the game is being played, and not just looked at."""
        return self._live and not self._book.result

    def _situation(self) -> Situation:
        return Situation.of(self._book.game)

    def _prospect(self) -> str:
        game = self._book.game
        if self._count:
            return f"Counting: {describe_result(self._count.score.result)}"
        if self._on and game.handicap_to_place:
            return f"Black to place {game.handicap_to_place} handicap stones"
        if self._room.opponents.thinking and game.passes < 2:
            return f"{game.to_play.title()} is thinking"
        return super()._prospect()

    def _territory(self) -> Mapping[Point, Color] | None:
        return self._count.score.territory if self._count else None

    def _go_on(self) -> None:
        """Ask whoever is next, unless the user is looking back through the game."""
        game, opponents = self._book.game, self._room.opponents
        if self._book.cursor < len(self._book) or self._count:
            return
        if game.passes == 2:
            opponents.ask_dead(self._situation(), self._propose)
        elif game.to_play in opponents.seats and self._until_next_s <= 0:
            opponents.ask_move(self._situation(), self._play_for_opponent)

    def _play_for_opponent(self, choice: Choice) -> None:
        if choice == RESIGN:
            self._book.resign(self._book.game.to_play)
            self._played = True
        else:
            self._until_next_s = self._pace_s
            self._play(point_name(choice) if choice else "pass")

    def _play_for_person(self, move: str) -> None:
        seats, game = self._room.opponents.seats, self._book.game
        if self._live and seats and (game.to_play in seats or self._session.waiting):
            raise IllegalMoveError("it is not your turn")
        self._until_next_s = _COURTESY_S
        self._play(move)

    def _play(self, move: str) -> None:
        def played() -> None:
            self._live = self._played = True

        self._replaying = self.paused = self._resigning = False
        self._session.play(move, self._gesture, played)

    def _pass(self) -> None:
        self._play_for_person("pass")

    def _step_back(self) -> None:
        """Against one opponent, back to the person's own turn."""
        seats, game = self._room.opponents.seats, self._book.game
        twice = self._live and len(seats) == 1 and game.to_play not in seats and game.moves > 1
        for _ in range(1 + twice):
            self._step(False)

    def _resign(self) -> None:
        seats, to_play = self._room.opponents.seats, self._book.game.to_play
        if self._resigning:
            self._book.resign(to_play.opponent if to_play in seats else to_play)
            self._played = True
        else:
            self.say("once more to resign")
        self._resigning = not self._resigning

    def _propose(self, dead: set[Point]) -> None:
        self._mark_dead(frozenset(dead))
        if len(self._room.opponents.seats) == len(Color):
            self._accept()

    def _mark_dead(self, dead: frozenset[Point]) -> None:
        self._count = _Count(self._situation(), dead, score(self._book.game, dead))

    def _accept(self) -> None:
        if self._count:
            self._book.count(self._count.dead)
            self._count, self._played = None, True

    def _next_gesture(self) -> None:
        gestures = list(Gesture)
        self._gesture = gestures[(gestures.index(self._gesture) + 1) % len(gestures)]

    def _turn_page(self, offset: int) -> None:
        games = self._record.collection
        record = Record.from_collection(games, (games.index(self._record.root) + offset) % len(games), [])
        self.successor = GameMode(self._room, record, start=0)
        self.successor.say("; ".join(record.warnings))

    def _resume(self) -> None:
        if self._crashed:
            record = read_record(self._crashed)
            self.successor = GameMode(self._room, record, start=len(record.steps), live=True)

    def _pointed(self) -> Point | None:
        return self.equipment.goban.point_at(*self.pointer) if self.pointer else None

    def _preview(self) -> Stone | None:
        point, game = self._pointed(), self._book.game
        if (
            not point
            or point in game.stones
            or self._count
            or (self._live and game.to_play in self._room.opponents.seats)
        ):
            return None
        kind = self.equipment.kind(game.to_play)
        return Stone(0, kind, kind.lying_at(*self.equipment.goban.position_mm(point)))
