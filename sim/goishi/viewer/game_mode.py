"""A game in the window: replayed from a record, played by clicking, or both."""

from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from goishi.go.notation import point_name
from goishi.go.steps import Move
from goishi.model.clip import Impact
from goishi.model.color import Color
from goishi.model.goban import Point
from goishi.model.pose import ZERO, Pose, Vector
from goishi.model.stones import Stone
from goishi.records.reading import read_record
from goishi.records.record import Record
from goishi.render.panels import Row
from goishi.render.scene import Scene
from goishi.table.go_rules import GoRules
from goishi.table.line import Line
from goishi.table.setting import Setting
from goishi.table.style import Gesture
from goishi.viewer.mode import Captions, Control, Mode
from goishi.viewer.session import Session


class GameMode(Mode):
    pointer_help = (Row("Click", "play a stone; in a replay, take over the game"),)

    def __init__(
        self,
        setting: Setting,
        record: Record,
        gesture: Gesture,
        pace_s: float,
        workers: Executor,
        start: int | None = None,
    ) -> None:
        """With no `start`, the record plays from its beginning. With one, it waits after that many steps."""
        super().__init__(setting.equipment)
        self._record, self._gesture, self._pace_s, self._workers = record, gesture, pace_s, workers
        self._comments = dict(record.comments)
        rules = GoRules(record.goban)
        self._game, self._line = rules.game, Line(setting, rules)
        self._line.load(record.steps, gesture)
        self._line.seek(start or 0)
        self._session = Session(self._line, workers, self.say)
        self._replaying = start is None and bool(record.steps)
        self._until_next_s = 0.3
        self._marking = True

    @property
    def title(self) -> str:
        players = [name for name in (self._record.black_player, self._record.white_player) if name]
        return " - ".join([*([" vs ".join(players)] if players else []), self._state()])

    @property
    def focus_mm(self) -> Vector:
        spot = self._line.last_spot
        return (spot.x_mm, spot.y_mm, 4.0) if spot else ZERO

    def advance(self, duration_s: float) -> list[Impact]:
        if self._replaying and not self._session.waiting:
            self._until_next_s -= duration_s
            if self._line.cursor == len(self._line):
                self._replaying = False
            elif self._until_next_s <= 0:
                self._until_next_s = self._pace_s
                self._session.step(forwards=True)
        return self._session.advance(duration_s)

    def scene(self) -> Scene:
        return Scene(self._session.playback.stones, self._preview(), self._marked())

    def captions(self) -> Captions:
        line, names = (
            self._line,
            {Color.BLACK: self._record.black_player, Color.WHITE: self._record.white_player},
        )
        players = (Row((names[c] or c.title())[:40], f"{self._game.captures[c]} captured", c) for c in Color)
        status = [*players, Row(self._state())]
        if self._session.provisional:
            status.append(Row(f"Settling the stones: {line.simulated} of {line.cursor}"))
        progress = (line.cursor / len(line), line.simulated / len(line)) if len(line) else None
        return Captions(tuple(status), self._comments.get(line.cursor, ""), progress)

    def controls(self) -> list[Control]:
        running = (self._replaying or self._session.playback.busy) and not self.paused
        return [
            Control(("LEFT", "U", "BACKSPACE"), "undo, or step back", lambda: self._step(False), "Back"),
            Control(
                ("SPACE",), "pause or go on", lambda: self._run(not running), "Pause" if running else "Play"
            ),
            Control(("RIGHT",), "redo, or step on", lambda: self._step(True), "Next"),
            Control(("HOME",), "jump to the start", lambda: self.scrub(0)),
            Control(("END",), "jump to the end", lambda: self.scrub(1)),
            Control(("P",), "pass", lambda: self._play("pass"), "Pass"),
            Control(("G",), "next way to play a stone", self._next_gesture, f"Hand: {self._gesture}"),
            Control(("L",), "mark the last move", self._switch_marking),
        ]

    def click(self) -> None:
        if point := self._pointed():
            self._play(point_name(point))

    def scrub(self, share: float) -> None:
        self._replaying = False
        if (cursor := round(share * len(self._line))) != self._line.cursor:
            self._session.jump(cursor)

    def open(self, path: Path) -> Mode:
        record = read_record(path)
        setting = replace(self._line.setting, equipment=self.equipment.with_grid(record.goban))
        mode = GameMode(setting, record, self._gesture, self._pace_s, self._workers)
        mode.say("; ".join(record.warnings))
        return mode

    def _state(self) -> str:
        game, last = self._game, self._game.last_step
        played = (
            f": {last.color.title()} {point_name(last.point) if last.point else 'passes'}"
            if isinstance(last, Move)
            else ""
        )
        return f"Move {game.moves}{played}. {game.to_play.title()} to play"

    def _play(self, move: str) -> None:
        self._replaying = self.paused = False
        self._session.play(move, self._gesture, self._forget_later_comments)

    def _forget_later_comments(self) -> None:
        self._comments = {at: text for at, text in self._comments.items() if at < self._line.cursor}

    def _step(self, forwards: bool) -> None:
        self._replaying = self.paused = False
        self._session.step(forwards)

    def _run(self, running: bool) -> None:
        self.paused = not running
        self._replaying = self._replaying or running

    def _next_gesture(self) -> None:
        gestures = list(Gesture)
        self._gesture = gestures[(gestures.index(self._gesture) + 1) % len(gestures)]

    def _switch_marking(self) -> None:
        self._marking = not self._marking

    def _pointed(self) -> Point | None:
        return self.equipment.goban.point_at(*self.pointer) if self.pointer else None

    def _preview(self) -> Stone | None:
        point = self._pointed()
        if not point or point in self._game.stones:
            return None
        kind = self.equipment.kind(self._game.to_play)
        return Stone(0, kind, Pose((*self.equipment.goban.position_mm(point), kind.shape.height_mm / 2)))

    def _marked(self) -> int | None:
        spot = self._line.last_spot
        stone = self._session.destination.board.get(spot) if spot and self._marking else None
        return stone.id if stone else None
