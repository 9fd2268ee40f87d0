"""A game in the window, to play under any rules: by clicking, and against bots and engines."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from imgui_bundle import imgui

from goishi.clips.clip import Impact
from goishi.core.color import Color
from goishi.core.pose import Place
from goishi.equipment.stones import Stone
from goishi.errors import IllegalMoveError
from goishi.game.physical_game import AnyMove
from goishi.game.players import HUMAN, player_called
from goishi.game.table import Table
from goishi.graphics.snapshot import Snapshot
from goishi.hand.style import Gesture
from goishi.players.player import RESIGN, PlayersByColor
from goishi.records.kinds import AnyRecord
from goishi.viewer import widgets
from goishi.viewer.controls import Control, group
from goishi.viewer.games.autosave import Autosave
from goishi.viewer.games.dialogs import Confirmation
from goishi.viewer.games.opponents import Opponents
from goishi.viewer.games.record_mode import GAME, RecordMode
from goishi.viewer.games.saving import GameFile
from goishi.viewer.mode import Unsaved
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
    file: GameFile
    ask_players: Callable[[], None]  # offers to carry the game on
    rematch: Callable[[bool], None]  # takes whether the players change colours


class GameMode(RecordMode):
    """Adds moves, opponents and saving to a replay. GoMode and VoronoiMode say what a click means."""

    def __init__(self, context: GameContext, table: Table, options: OpenOptions) -> None:
        if options.live:
            table.resume()
        super().__init__(context.shell, table, context.pace_s, replaying=options.start is None)
        self._background.jump(options.start or 0)
        self._context, self._live = context, options.live
        self._gesture = table.gesture
        self._autosave = Autosave(table, partial(context.file.note_autosave, table))
        self._edits = 0  # how often the game was changed; one that is only looked at is not saved
        self._clicked: Stone | None = None  # shown faintly until the hand sets out with it
        self._playing_at: object = None  # the `_position` from which play goes on, even with turns ahead

    @property
    def title(self) -> str:
        file = self._context.file
        if file.users_name:
            saving = f"{file.users_name} ({'unsaved' if file.is_stale else 'saved'})"
        elif self._edits:
            saving = f"No file ({'not saved' if self._autosave.failure else 'autosaved'})"
        else:
            return super().title
        return f"{saving} - {super().title}"

    @property
    def unsaved(self) -> Unsaved | None:
        """Changes that the user's file lacks, or that no file has, after one more try at the autosave."""
        self.finish_moves()
        if self._edits:
            self._autosave.save_changes()
        file, failure = self._context.file, self._autosave.failure
        if not (file.is_stale and (file.users_name or failure)):
            return None
        if failure:
            warning = f"This game is not saved: {failure}."
        else:
            warning = f"The game has changed since {file.users_name} was saved."
        return Unsaved(warning, self.save)

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        """Write the game to its file, perhaps after asking for a name, and call `then` once it is written."""
        self.finish_moves()
        self._context.file.save(self._table, then)

    @property
    def absent_players(self) -> dict[Color, str]:
        """The bots and engines that the record names as its last players, but that are not playing."""
        names = {color: self._table.seated(color) or "" for color in Color}
        engines = self._shell.settings.engines
        return {
            color: name[:40]
            for color, name in names.items()
            if color not in self._seats and (player_called(name) != HUMAN or name in engines)
        }

    def carry_on(self) -> None:
        """Let the opponents play from the current turn: the game itself at its end, and else a variation."""
        if self._table.turn == self._table.turns:
            self._table.resume()
        self._live, self._playing_at = True, self._position
        self._replaying = self.paused = False

    def finish_moves(self) -> None:
        """Put the moves that wait for the physics into the game at once, so that a save has them."""
        self._background.finish()

    def advance(self, duration_s: float) -> list[Impact]:
        impacts, opponents = super().advance(duration_s), self._context.opponents
        if not self._background.pending:
            self._clicked = None
            opponents.collect(self._table.situation, self._shell.say)
        idle = not (opponents.thinking or self._background.pending or self._replaying or self.paused)
        if idle and self._goes_on_here:
            self.ask_opponent()
        if self._edits:
            self._autosave.save_changes()
        return impacts

    def snapshot(self) -> Snapshot:
        return replace(super().snapshot(), preview=self._clicked or self._preview())

    def controls(self) -> list[Control]:
        rematch = self._context.rematch
        gestures = f"{GAME}/How stones are played"
        return [
            *super().controls(),
            *group(self.pass_control()),
            Control(GAME, "Resign...", self._ask_to_resign, ("R",), "Resign", enabled=self._in_play),
            *group(*(control._replace(button=None, checked=False) for control in self.panel_buttons())),
            Control(GAME, "Rematch, changing colours", partial(rematch, True)),
            *(
                Control(
                    gestures, each.title(), partial(self._choose_gesture, each), checked=each is self._gesture
                )
                for each in Gesture
            ),
            Control(gestures, "Next gesture", self._next_gesture, ("G",), starts_group=True),
        ]

    def pass_control(self) -> Control:
        return Control(GAME, "Pass", lambda: self._play_for_person("pass"), ("P",), "Pass")

    def panel_buttons(self) -> list[Control]:
        """The controls in the panel's row of buttons. One that the game is waiting for is `checked`."""
        context = self._context
        is_wanted = bool(self._awaited_absentee)
        return [
            Control(GAME, "Carry on from here...", context.ask_players, (), "Carry on", checked=is_wanted),
            Control(GAME, "Rematch", partial(context.rematch, False), (), "Rematch"),
        ]

    def draw_buttons(self) -> None:
        if pressed := widgets.button_row(self.panel_buttons()):
            self._shell.attempt(pressed.act)

    def draw_options(self) -> None:
        super().draw_options()
        imgui.same_line(spacing=widgets.em())
        imgui.set_next_item_width(-1)
        prefix = "Gesture: " if imgui.calc_item_width() > widgets.em(9) else ""
        labels = {prefix + gesture: gesture for gesture in Gesture}
        self._gesture = labels[widgets.choice("##Gesture", prefix + self._gesture, list(labels))]
        imgui.set_item_tooltip("How the hand plays each new stone, G")

    def close(self) -> str | None:
        self.finish_moves()
        if not self._edits:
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
    def _goes_on_here(self) -> bool:
        """Whether play goes on from the current turn. It does not while the user looks back."""
        is_chosen = self._playing_at == self._position and (self._in_play or self._table.state.passes < 2)
        return is_chosen or (self._in_play and self._table.turn == self._table.turns)

    @property
    def _awaited_absentee(self) -> str | None:
        """A bot or an engine of the record that is not playing, where its unfinished game stops."""
        if self._table.result or self._table.turn < self._table.turns:
            return None
        absent = self.absent_players
        return absent.get(self._table.state.to_play) or next(iter(absent.values()), None)

    @property
    def _position(self) -> object:
        return self._table.turn, self._table.node

    @property
    def _seats(self) -> PlayersByColor:
        return self._context.opponents.seats

    def notes(self) -> list[str]:
        opponents = self._context.opponents
        notes = [f"NOT SAVED: {self._autosave.failure}"] if self._autosave.failure else []
        notes += [
            f"{player.name} plays {color.title()}"
            for color, player in self._seats.items()
            if player.name != self._table.player(color) and not opponents.starting
        ]
        return notes + ([opponents.failure] if opponents.failure else [])

    def prompt(self) -> str:
        opponents = self._context.opponents
        to_play = self._table.state.to_play
        if opponents.starting:
            return f"Waiting for {' and '.join(opponents.starting)} to start"
        if self._replaying:
            return ""
        if absentee := self._awaited_absentee:
            return f"{absentee} is not playing: choose Carry on to go on with it"
        if self._table.result:
            return "The game is over"
        if not self._goes_on_here:
            if self._live and to_play in self._seats:
                return "You are looking back: End returns to the game, and Carry on plays from here"
            return "Left and Right step, Space plays, and a click tries a move"
        if to_play not in self._seats:
            return f"Waiting for you to play {to_play.title()}"
        return (
            "Paused: Space goes on"
            if self.paused
            else f"Waiting for {self._seats[to_play].name[:40]} to move"
        )

    def describe_state(self) -> str:
        if self._context.opponents.thinking and self._table.state.passes < 2:
            return f"{self._table.state.to_play.title()} is thinking"
        return super().describe_state()

    def ask_opponent(self) -> None:
        """Ask a bot or an engine for whatever the idle game needs from it next."""
        if self._table.state.to_play in self._seats and self._until_next_s <= 0:
            self._context.opponents.ask_move(self._table.situation(), self._play_for_opponent)

    def _play_for_opponent(self, choice: Place | Literal["resign"] | None) -> None:
        if choice == RESIGN:
            self._resign(self._table.state.to_play)
        else:
            self._until_next_s = self._pace_s
            self._play(self._table.move_for(choice), or_pass=True)

    def _play_for_person(self, move: AnyMove) -> None:
        if self._live and self._seats:
            self.finish_moves()  # or it is not known whose turn it is
            if self._table.state.to_play in self._seats:
                raise IllegalMoveError("it is not your turn")
        self._clicked = None if move == "pass" else self._preview()
        self._until_next_s = _REPLY_PAUSE_S
        self._play(move)

    def _play(self, move: AnyMove, or_pass: bool = False) -> None:
        def on_outcome(stood: bool) -> None:
            self._playing_at = self._position if stood else self._playing_at
            if stood and not self._background.is_recorded:  # to follow the record is only to look at it
                self._live = True
                self._note_edit()
            elif or_pass and not stood:
                self._play("pass")

        self._replaying = self.paused = False
        self._background.play(move, self._gesture, on_outcome)

    def turns_in_a_step(self, forwards: bool) -> int:
        """Against one opponent, go from one of the person's own turns to the next or the last."""
        table = self._table
        if not self._live or len(self._seats) != 1 or table.state.to_play in self._seats:
            return 1
        if forwards:
            return 2 if table.turns - table.turn > 1 else 1
        return 2 if table.state.moves > 1 and not self._background.lifted else 1

    def _preview(self) -> Stone | None:
        """Return the stone that a click would play."""
        color = self._table.state.to_play
        place_mm = None if self._live and color in self._seats else self.preview_mm()
        kind = self.equipment.kind(color)
        return Stone(0, kind, kind.lying_at(*place_mm)) if place_mm else None

    def _note_edit(self) -> None:
        self._edits += 1
        self._context.file.is_stale = True

    def _ask_to_resign(self) -> None:
        self.finish_moves()
        to_play = self._table.state.to_play
        color = to_play.opponent if to_play in self._seats else to_play
        question = f"{color.title()} gives up the game."
        self._shell.dialog = Confirmation("Resign", question, "Resign", partial(self._resign, color))

    def _resign(self, color: Color) -> None:
        if self._background.waiting:  # a stone that is still falling must not play on
            self._background.jump(self._table.turn)
        if not self._table.result:  # an opponent may have ended the game while the question stood
            self._table.resign(color)
            self._playing_at = None
            self._note_edit()

    def _choose_gesture(self, gesture: Gesture) -> None:
        self._gesture = gesture

    def _next_gesture(self) -> None:
        gestures = list(Gesture)
        self._gesture = gestures[(gestures.index(self._gesture) + 1) % len(gestures)]
