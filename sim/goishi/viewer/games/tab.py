"""The window's view of games: it starts them, opens them, and seats their players."""

import random
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from goishi.core.color import Color
from goishi.errors import InputError
from goishi.game.players import ENGINE, HUMAN, Names, available_players, player_called, start_players
from goishi.game.sgf_poses import VERSION
from goishi.game.table import Table
from goishi.hand.config import TableConfig
from goishi.hand.style import PACE_S
from goishi.players.player import THINK_S, TIMEOUT_S, PlayersByColor
from goishi.records.bundled import bundled_game
from goishi.records.kinds import AnyGameConfig, AnyRecord, new_record
from goishi.records.reading import read_any_record
from goishi.records.record import Record
from goishi.viewer.controls import EDIT, FILE, Control
from goishi.viewer.file_choice import choose_file
from goishi.viewer.film_dialog import ask_for_picture
from goishi.viewer.games.autosave import crashed_game, forget_crash, games_folder
from goishi.viewer.games.clipboard import copy_game, pasted_game
from goishi.viewer.games.dialogs import CarryOnDialog, Equip, NewGameDialog, People
from goishi.viewer.games.exports import ask_for_film, save_model
from goishi.viewer.games.game_mode import GameContext, GameMode, OpenOptions
from goishi.viewer.games.go_mode import GoMode
from goishi.viewer.games.opponents import Opponents, dismiss
from goishi.viewer.games.recent import RecentGames
from goishi.viewer.games.record_mode import RecordMode
from goishi.viewer.games.saving import GameFile, file_stem
from goishi.viewer.games.voronoi_mode import VoronoiMode
from goishi.viewer.shell import Shell, Tab
from goishi.viewer.unsaved import ask_about_unsaved

_RECORD_SUFFIXES = (".sgf", ".json", ".gib", ".ngf", ".ugf", ".ugi", ".txt", ".npy")
_RECENT = f"{FILE}/Recent games"


class GameOptions(NamedTuple):
    """What the command line asks of every game in the window."""

    pace_s: float = PACE_S
    gesture: str | None = None
    configure: Callable[[TableConfig], TableConfig] = lambda config: config
    think_s: float = THINK_S
    timeout_s: float = TIMEOUT_S


class GamesTab(Tab[RecordMode]):
    """Holds what outlasts one game: the options, the opponents, the file and the recent games."""

    name = "Game"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.options = GameOptions()
        self._opponents, self._recent = Opponents(shell.workers), RecentGames()
        self._file = GameFile(shell, self._recent)
        self._names: Names = {}  # the players that the user chose for this game, if it has any
        self._people: People = {}
        self._crashed = crashed_game()

    def first_mode(self) -> RecordMode:
        return self._mode_for(bundled_game(), OpenOptions(), self._file)

    def controls(self) -> list[Control]:
        if self.mode and self._is_mirror:  # a controller's game cannot be replaced
            return self._file_controls(self.mode.table) if self.shell.tab is self else []
        is_shown = self.shell.tab is self
        controls = [
            Control(FILE, "New game...", self.ask_new_game, ("CTRL+N",), "New game" if is_shown else None),
            Control(FILE, "Open...", self._ask_file, ("CTRL+O",)),
            *(
                Control(_RECENT, game.label, partial(self.open, Path(game.path)))
                for game in self._recent.games
            ),
            Control(_RECENT, "All the games played here...", partial(self._ask_file, games_folder())),
            Control(EDIT, "Paste a game", self._paste, ("CTRL+V",)),
        ]
        if self._crashed:
            label = f"Resume the game of {self._crashed.stem[:10]}, which was cut short"
            resume = partial(self._after_asking, partial(self._resume, self._crashed))
            controls.append(Control(FILE, label, resume, ("O",) * is_shown, "Resume game"))
        return controls + (self._file_controls(self._game.table) if is_shown else [])

    def show(self, mode: RecordMode | None = None) -> None:
        if mode:
            self._names = {}
            self._people = {}
        if mode and not isinstance(mode, GameMode):  # a new game is never saved over the last one's file
            self._file = GameFile(self.shell, self._recent)
        super().show(mode)

    def open(self, path: Path) -> bool:
        """Show a file's game, once any unsaved changes to the present one have been asked about."""
        self._require_no_mirror()
        self._after_asking(partial(self._open, path))  # only then read, since it may be this very game's file
        return True

    def show_record(self, record: AnyRecord, options: OpenOptions, path: Path | None = None) -> None:
        """Show a record's game in place of the present one, and tell of any repairs to the record."""
        collection = record.collection if isinstance(record, Record) else ()
        is_same_file = collection and collection is self._file.collection
        file = self._file if is_same_file else GameFile(self.shell, self._recent, path, collection)
        self.show(self._mode_for(record, options, file))
        self._file = file
        self._opponents.clear()
        if path and self._crashed == path.absolute():
            forget_crash(self._crashed)
            self._crashed = None
        if path and file.users_name:
            self._recent.note(path)

    def new_game(
        self,
        game_config: AnyGameConfig,
        equip: Equip | None,
        names: Names,
        people: People | None = None,
        seed: int | None = None,
    ) -> None:
        """Start a game in place of the present one, which stays if that fails.

        `equip` takes the equipment that the options give, and returns that to use. `seed` is the bots'.
        """
        people = people or {}
        record = new_record(game_config, people.get(Color.BLACK), people.get(Color.WHITE))
        file = GameFile(self.shell, self._recent)
        seats = self._start(names, game_config, seed)
        try:
            self.show(self._mode_for(record, OpenOptions(live=True), file, equip))
        except BaseException:
            dismiss(seats.values())
            raise
        self._file = file
        self._people = people
        self._seat(seats, names)

    def rematch(self, swapped: bool = False) -> None:
        """Start a new game with the same board, rules, equipment and players."""
        table, names = self._game.table, self._names or self._saved_players()
        names = {color: names[color.opponent if swapped else color] for color in Color}
        people = {color.opponent if swapped else color: name for color, name in self._people.items()}
        game_config = table.situation().game_config
        self._after_asking(partial(self.new_game, game_config, lambda _: table.equipment, names, people))

    def carry_on(self, names: Names, seed: int | None = None) -> None:
        """Play on from the current move. A colour that `names` lacks keeps its player, where that is safe.

        An engine that was started by a command is not started again until the user has confirmed that.
        """
        game, saved = self._game, self._saved_players()
        if any(color not in names and self._command_of(color) for color in Color):
            self._ask_players(names)
            return
        absent = (game.table.seated(color) for color in Color if color not in names and saved[color] == HUMAN)
        taken_over = [name[:40] for name in absent if name and name != HUMAN]
        names = {color: names.get(color, saved[color]) for color in Color}
        self._seat(self._start(names, game.table.situation().game_config, seed), names)
        game.carry_on()
        if taken_over:
            self.shell.say(
                f"you play for {' and '.join(taken_over)}; the Game menu's Carry on seats an engine"
            )

    def close(self) -> None:
        self._opponents.clear()
        if self._crashed and self.shell.finished and not self._is_mirror:  # the offer was not taken
            forget_crash(self._crashed)

    @property
    def _is_mirror(self) -> bool:
        return bool(self.mode) and not isinstance(self.mode, GameMode)

    @property
    def _game(self) -> GameMode:
        assert isinstance(self.mode, GameMode)
        return self.mode

    def _require_no_mirror(self) -> None:
        if self._is_mirror:
            raise InputError("this window shows a controller's game, so it takes no other")

    def _after_asking(self, replace_game: Callable[[], object]) -> None:
        """Replace the present game, once the user has saved or given up any unsaved changes to it."""
        ask_about_unsaved(self.shell, [self.mode] if self.mode else [], "Go on", replace_game)

    def _open(self, path: Path) -> None:
        if not path.exists():
            self._recent.forget(path)
        self._show_waiting(read_any_record(path.absolute()), path)

    def _paste(self) -> None:
        self._after_asking(partial(self._show_waiting, pasted_game()))

    def _copy(self, table: Table) -> None:
        copy_game(table)
        self.shell.say("copied the game as SGF")

    def _show_waiting(self, record: AnyRecord, path: Path | None = None) -> None:
        """Show a record without playing it, and offer to carry on one that a bot or an engine was playing."""
        self.show_record(record, OpenOptions(_opening_turn(record)), path)
        game = self._game
        if _was_played_here(record) and not game.table.result and game.absent_players:
            repairs = self.shell.message
            self._ask_players()
            self.shell.say(repairs)

    def _file_controls(self, table: Table) -> list[Control]:
        save = partial(self._file.save, table) if self._is_mirror else self._game.save

        def lifted() -> bool:
            return isinstance(self.mode, GameMode) and self.mode.dead_are_lifted

        def ask_how_to_film() -> None:
            assert self.mode
            ask_for_film(self.shell, table, lifted(), self.mode.marks_to_film)

        return [
            Control(
                EDIT, "Copy the game as SGF", partial(self._copy, table), ("CTRL+C",), enabled=table.on_grid
            ),
            Control(FILE, "Save", save, ("CTRL+S",), starts_group=True),
            Control(FILE, "Save as...", partial(self._file.save_as, table), ("CTRL+SHIFT+S",)),
            Control(
                FILE,
                "Save a picture...",
                lambda: ask_for_picture(self.shell, file_stem(table)),
                starts_group=True,
            ),
            Control(FILE, "Save a film...", ask_how_to_film, enabled=table.turns > 0),
            Control(FILE, "Save a model...", lambda: save_model(self.shell, table, lifted())),
        ]

    def ask_new_game(self) -> None:
        self._require_no_mirror()

        def ask() -> None:
            self.shell.dialog = NewGameDialog(self.shell.settings, self._people, self.new_game)

        self._after_asking(ask)

    def _ask_file(self, folder: Path | None = None) -> None:
        choose_file(self.shell, "Open a game", _RECORD_SUFFIXES, self.open, folder=folder)

    def _ask_players(self, chosen: Names | None = None) -> None:
        saved, table = self._saved_players(), self._game.table
        names = {**{c: self._command_of(c) or saved[c] for c in Color}, **self._names, **(chosen or {})}
        if not self._names and set(names.values()) == {HUMAN}:
            names[table.state.to_play.opponent] = available_players(table.on_grid)[1]
        self._game.paused = True  # so that a replay does not move on behind the dialog
        self.shell.dialog = CarryOnDialog(names, table.on_grid, self.carry_on)

    def _saved_players(self) -> Names:
        """The bots and the GNU Go that the record names, if they can play. People play the other colours."""
        table = self._game.table
        names = {color: player_called(table.seated(color)) for color in Color}
        available = available_players(table.on_grid)
        return {color: name if name in available else HUMAN for color, name in names.items()}

    def _command_of(self, color: Color) -> str | None:
        """What the user last typed here for the engine that the record seats. The record holds no command."""
        table = self._game.table
        command = self.shell.settings.engines.get(name := table.seated(color) or "")
        return ENGINE + command if command and table.on_grid and player_called(name) == HUMAN else None

    def _resume(self, path: Path) -> None:
        record, names = read_any_record(path), {c: name for c, name in self._names.items() if name != HUMAN}
        same_kind = isinstance(record, Record) == bool(self.mode and self.mode.table.on_grid)
        self.show_record(record, OpenOptions(len(record.steps)), path)
        self.carry_on(names if same_kind else {})

    def _start(self, names: Names, game_config: AnyGameConfig, seed: int | None) -> PlayersByColor:
        seed = random.randrange(2**31) if seed is None else seed  # or a bot would repeat its last game
        return start_players(names, game_config, seed, self.options.think_s, self.options.timeout_s)

    def _seat(self, seats: PlayersByColor, names: Names) -> None:
        table, self._names = self._game.table, names

        def note_name(color: Color) -> None:
            table.seat(color, seats[color].name)
            if (command := names[color].partition(":")[2]) and command.isprintable():
                self.shell.settings.engines[seats[color].name] = command

        for color in Color:
            table.seat(color, seats[color].name if color in seats else None)
        self._opponents.seat(seats, table.situation().game_config, note_name)

    def _mode_for(
        self, record: AnyRecord, options: OpenOptions, file: GameFile, equip: Equip | None = None
    ) -> RecordMode:
        def configure(saved: TableConfig) -> TableConfig:
            config = self.options.configure(saved)
            return replace(config, equipment=equip(config.equipment)) if equip else config

        warnings: list[str] = []
        table = Table.from_record(
            record, gesture=self.options.gesture, configure=configure, warn=warnings.append
        )
        # As `goishi replay` takes them.
        self.shell.say(re.sub(r"`(encoding|game|board)`", r"--\1", "; ".join(warnings)))
        context = GameContext(
            self.shell,
            self.options.pace_s,
            self._opponents,
            self.show_record,
            file,
            self._ask_players,
            self.rematch,
        )
        if isinstance(record, Record):
            return GoMode(context, table, options, record)
        return VoronoiMode(context, table, options)


def _was_played_here(record: AnyRecord) -> bool:
    """Return whether Goishi saved the record."""
    return not isinstance(record, Record) or bool(record.root.text(VERSION))


def _opening_turn(record: AnyRecord) -> int:
    """Return the turn at which an opened record waits: the last if Goishi saved it, and else its start."""
    if isinstance(record, Record) and not _was_played_here(record):
        return int(record.root in record.nodes[:1])  # a root that sets up stones is a turn
    return len(record.steps)
