"""A game in the window, to play under any rules: by clicking, and against bots and engines."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from imgui_bundle import imgui

from goishi.clips.clip import Impact
from goishi.core.pose import Place
from goishi.equipment.stones import Stone
from goishi.errors import IllegalMoveError, InputError
from goishi.game.physical_game import AnyMove
from goishi.game.table import Table
from goishi.graphics.snapshot import Snapshot
from goishi.hand.style import Gesture
from goishi.players.player import RESIGN, PlayersByColor
from goishi.records.kinds import AnyRecord
from goishi.viewer import widgets
from goishi.viewer.controls import Control
from goishi.viewer.games.autosave import Autosave
from goishi.viewer.games.opponents import Opponents
from goishi.viewer.games.record_mode import GAME, RecordMode
from goishi.viewer.shell import Shell

# A bot waits this long to answer a person, so that the first stone can be seen to land.
_REPLY_PAUSE_S = 0.9


class OpenOptions(NamedTuple):
    """How a game is opened."""

    start: int | None = None  # the turn to wait at; with none, the record plays from its beginning
    live: bool = False  # opponents move only in a live game


class GameContext(NamedTuple):
    """What a game needs from the window that shows it."""

    shell: Shell
    pace_s: float
    opponents: Opponents
    show_record: Callable[[AnyRecord, OpenOptions], None]
    on_autosave: Callable[[Path], object]  # hears of each new file
    player_controls: Callable[[], list[Control]]  # those that choose who plays


class GameMode(RecordMode):
    """Adds moves, opponents and saving to a replay. GoMode and VoronoiMode say what a click means."""

    def __init__(self, context: GameContext, table: Table, options: OpenOptions) -> None:
        if options.live:
            table.resume()
        super().__init__(context.shell, table, context.pace_s, replaying=options.start is None)
        self._background.jump(options.start or 0)
        self._context, self._live = context, options.live
        self._gesture = table.gesture
        self._autosave = Autosave(table, context.on_autosave)
        self._played = False  # a game that is only looked at is not saved
        self._resigning = False
        self._playing_at: object = None  # the `_position` from which play goes on, even with turns ahead
        self._warned_revision: int | None = None

    @property
    def title(self) -> str:
        return super().title + (" (not saved)" if self._autosave.failure else "")

    def carry_on(self) -> None:
        """Let the opponents play from the current turn: the game itself at its end, and else a variation."""
        if self._table.turn == self._table.turns:
            self._table.resume()
        self._live, self._playing_at = True, self._position
        self._replaying = self.paused = False

    def finish_moves(self) -> None:
        """Put the moves that wait for the physics into the game at once, so that a save has them."""
        self._background.finish()

    def require_kept(self, saved_revision: int | None) -> None:
        """Save all that was played. Raises InputError, once, if that fails and the user has not saved it."""
        self.finish_moves()
        excused = saved_revision, self._warned_revision
        if self._played and self._table.revision not in excused and not self._autosave.keep():
            self._warned_revision = self._table.revision
            raise InputError("this game is not saved: use Save as, or ask again to give the game up")

    def advance(self, duration_s: float) -> list[Impact]:
        impacts, opponents = super().advance(duration_s), self._context.opponents
        if not self._background.waiting:
            opponents.collect(self._table.situation, self._shell.say)
        idle = not (opponents.thinking or self._background.waiting or self._replaying or self.paused)
        # Nobody is asked while the user looks back through the game.
        is_chosen = self._playing_at == self._position and (self._in_play or self._table.state.passes < 2)
        if idle and (is_chosen or (self._in_play and self._table.turn == self._table.turns)):
            self.ask_opponent()
        if self._played:
            self._autosave.save_changes()
        return impacts

    def snapshot(self) -> Snapshot:
        color = self._table.state.to_play
        place_mm = None if self._live and color in self._seats else self.preview_mm()
        kind = self.equipment.kind(color)
        return replace(
            super().snapshot(), preview=Stone(0, kind, kind.lying_at(*place_mm)) if place_mm else None
        )

    def controls(self) -> list[Control]:
        controls = [*super().controls(), self.ending_control()]
        if self._in_play:
            label = "Resign?" if self._resigning else "Resign"
            controls.append(Control(GAME, "Resign (twice)", self._resign, ("R",), label))
        controls.append(
            Control(GAME, f"Next way to play a stone (now {self._gesture})", self._next_gesture, ("G",))
        )
        return controls + self._context.player_controls()

    def draw_options(self) -> None:
        super().draw_options()
        imgui.set_next_item_width(widgets.em(6))
        self._gesture = widgets.choice("Gesture", self._gesture, list(Gesture))
        imgui.set_item_tooltip("How the hand plays each new stone, G")

    def close(self) -> str | None:
        self.finish_moves()
        if not self._played:
            return None
        path = self._autosave.keep()
        self._autosave.close()
        saved = f"the game is saved in {path}" if path else None
        return "; ".join(filter(None, [self._autosave.failure, saved]))

    @abstractmethod
    def preview_mm(self) -> Place | None:
        """Where a click would put a stone."""

    @property
    def _in_play(self) -> bool:
        """Whether the game is being played, and not just looked at."""
        return self._live and not self._table.result

    @property
    def _position(self) -> object:
        return self._table.turn, self._table.node

    @property
    def _seats(self) -> PlayersByColor:
        return self._context.opponents.seats

    def notes(self) -> list[str]:
        opponents = self._context.opponents
        notes = [f"NOT SAVED: {self._autosave.failure}"] if self._autosave.failure else []
        notes += [f"Starting {name}" for name in opponents.starting]
        notes += [
            f"{player.name} plays {color.title()}"
            for color, player in self._seats.items()
            if player.name != self._table.player(color) and not opponents.starting
        ]
        return notes + ([opponents.failure] if opponents.failure else [])

    def describe_state(self) -> str:
        if self._context.opponents.thinking and self._table.state.passes < 2:
            return f"{self._table.state.to_play.title()} is thinking"
        return super().describe_state()

    def ending_control(self) -> Control:
        """The control that leads to the end of the game: at first, Pass."""
        return Control(GAME, "Pass", lambda: self._play_for_person("pass"), ("P",), "Pass", starts_group=True)

    def ask_opponent(self) -> None:
        """Ask a bot or an engine for whatever the idle game needs from it next."""
        if self._table.state.to_play in self._seats and self._until_next_s <= 0:
            self._context.opponents.ask_move(self._table.situation(), self._play_for_opponent)

    def _play_for_opponent(self, choice: Place | Literal["resign"] | None) -> None:
        if choice == RESIGN:
            self._table.resign(self._table.state.to_play)
            self._played, self._playing_at = True, None
        else:
            self._until_next_s = self._pace_s
            self._play(self._table.move_for(choice), or_pass=True)

    def _play_for_person(self, move: AnyMove) -> None:
        seats = self._seats
        if self._live and seats and (self._table.state.to_play in seats or self._background.waiting):
            raise IllegalMoveError("it is not your turn")
        self._until_next_s = _REPLY_PAUSE_S
        self._play(move)

    def _play(self, move: AnyMove, or_pass: bool = False) -> None:
        def on_outcome(stood: bool) -> None:
            self._playing_at = self._position if stood else self._playing_at
            if stood and not self._background.is_recorded:  # to follow the record is only to look at it
                self._live = self._played = True
            elif or_pass and not stood:
                self._play("pass")

        self._replaying = self.paused = self._resigning = False
        self._background.play(move, self._gesture, on_outcome)

    def step_back(self) -> None:
        """Undo one turn or, against one opponent, go back to the person's own turn."""
        seats, state = self._seats, self._table.state
        twice = self._live and len(seats) == 1 and state.to_play not in seats and state.moves > 1
        for _ in range(1 + twice):
            self._step(False)

    def _resign(self) -> None:
        to_play = self._table.state.to_play
        if self._resigning:
            if self._background.waiting:  # a stone that is still falling must not play on
                self._background.jump(self._table.turn)
            self._table.resign(to_play.opponent if to_play in self._seats else to_play)
            self._played, self._playing_at = True, None
        self._shell.say("" if self._resigning else "once more to resign")
        self._resigning = not self._resigning

    def _next_gesture(self) -> None:
        gestures = list(Gesture)
        self._gesture = gestures[(gestures.index(self._gesture) + 1) % len(gestures)]
