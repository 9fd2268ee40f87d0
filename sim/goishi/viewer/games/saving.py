"""Save and Save as: the file that the user keeps a game in."""

import re
import time
from collections.abc import Callable
from pathlib import Path

from goishi.core.color import Color
from goishi.files.ledger import current_ledger
from goishi.game.table import Table
from goishi.records.tree import Node, printable
from goishi.records.writing import write_games
from goishi.viewer.file_choice import choose_file
from goishi.viewer.games.autosave import games_folder, suffix_for
from goishi.viewer.games.recent import RecentGames
from goishi.viewer.shell import Shell


def players_of(table: Table) -> str:
    """Who plays a table's game, such as `Black vs GNU Go 3.8`."""
    return " vs ".join((table.player(color) or color.title())[:30] for color in Color)


def file_stem(table: Table) -> str:
    """A name for a game's files, with no character that a system or its dialogs treat specially."""
    return re.sub(r"\W+", "-", players_of(table)).strip("-")


class GameFile:
    """The file that a game was opened from or last saved to, if it has one."""

    def __init__(
        self, shell: Shell, recent: RecentGames, path: Path | None = None, collection: tuple[Node, ...] = ()
    ) -> None:
        """`collection` is the roots of all the games in the file."""
        self._shell, self._recent = shell, recent
        self.path, self.collection = path, collection
        self.is_stale = False  # the user has changed the game since it was opened or saved
        self._autosave_path: Path | None = None
        self._changed_ns = self._last_change_ns()

    @property
    def users_name(self) -> str | None:
        """The file's name, unless there is no file or it is one that Goishi saved by itself."""
        if not self.path or self.path.absolute().parent == games_folder():
            return None
        return printable(self.path.name.encode(errors="replace"))

    def note_autosave(self, table: Table, path: Path) -> None:
        """Put an autosave at the top of the recent games, if it holds moves that the file does not."""
        if self.is_stale and path != self._autosave_path:
            self._autosave_path = path
            goban = table.equipment.goban
            game = f"{players_of(table)}, {goban.columns} × {goban.rows}"
            subject = f"Unsaved changes to {self.users_name}" if self.users_name else game
            replaced = None if self.users_name else self.path
            self._recent.note(path, f"{subject}, {time.strftime('%Y-%m-%d %H:%M')}", replaced)

    def save(self, table: Table, then: Callable[[], object] = lambda: None) -> None:
        """Write the game to its file, and call `then` once it is written.

        Ask for a name if the user has given it no file in its format, or that has changed.
        """
        if not (self.path and self.users_name and self.path.suffix.lower() == suffix_for(table)):
            self.save_as(table, then)
        elif self._last_change_ns() not in (self._changed_ns, None):
            self.save_as(table, then)
            self._shell.say(f"{self.path.name} has been changed by another program")
        else:
            current_ledger().note_output(self.path)
            self._write(table, self.path)
            then()

    def save_as(self, table: Table, then: Callable[[], object] = lambda: None) -> None:
        def write(path: Path) -> None:
            self._write(table, path)
            then()

        name = f"{self.path.stem if self.path and self.users_name else file_stem(table)}{suffix_for(table)}"
        choose_file(self._shell, "Save the game", [suffix_for(table)], write, name)

    def _write(self, table: Table, path: Path) -> None:
        if len(self.collection) > 1 and self.path and path.resolve() == self.path.resolve():
            write_games(path, [*self.collection])
        else:
            table.save(path)
            self.collection = ()
        self.path = path
        self.is_stale = False
        self._changed_ns = self._last_change_ns()
        self._recent.note(path, instead_of=self._autosave_path)
        self._autosave_path = None
        self._shell.say(f"saved {path}")

    def _last_change_ns(self) -> int | None:
        return self.path.stat().st_mtime_ns if self.path and self.path.exists() else None
