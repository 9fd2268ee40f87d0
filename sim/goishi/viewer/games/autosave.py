"""Keeps each game in play in a file of its own, and finds those that a crash cut short."""

import contextlib
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

import platformdirs

from goishi.errors import InputError
from goishi.files.locking import take_lock
from goishi.game.table import Table

_UNFINISHED, _LOCK = ".unfinished", ".lock"
_GRID, _VORONOI = ".sgf", ".json"


def games_folder() -> Path:
    return platformdirs.user_data_path("goishi", appauthor=False) / "games"


def suffix_for(table: Table) -> str:
    """The suffix of the file that a table's game is saved in."""
    return _GRID if table.on_grid else _VORONOI


class Autosave:
    """One table's file. Beside it lie a lock while the window runs, and a marker until it closes well."""

    def __init__(self, table: Table, on_save: Callable[[Path], object]) -> None:
        self._table, self._on_save, suffix = table, on_save, suffix_for(table)
        self.path = games_folder() / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{uuid.uuid4().hex[:6]}{suffix}"
        self.failure: str | None = None
        self._lock: contextlib.ExitStack | None = None
        self._revision = -1

    def save_changes(self) -> None:
        """Save the game if it has changed. A failure is noted, and the next change tries again."""
        if self._table.revision == self._revision:
            return
        self._revision, self.failure = self._table.revision, None
        try:
            self._table.save(self.path)
            if self._lock is None:
                self._lock = take_lock(self.path.with_suffix(_LOCK))
                self.path.with_suffix(_UNFINISHED).touch()
            self._on_save(self.path)
        except (InputError, OSError) as error:
            self.failure = str(error)

    def keep(self) -> Path | None:
        """Save the game for good and return where, or None if no folder takes it.

        If its own file cannot be written, it goes to the current folder, or else to the temporary one.
        """
        self._revision = -1
        self.save_changes()
        if not self.failure:
            return self.path
        for folder in (Path.cwd, tempfile.gettempdir):
            with contextlib.suppress(InputError, OSError):
                self._table.save(path := Path(folder(), f"goishi-{self.path.name}"))
                self._on_save(path)
                return path
        return None

    def close(self) -> None:
        forget_crash(self.path)
        if self._lock is not None:
            self._lock.close()
            self._lock = None


def crashed_game() -> Path | None:
    """The latest game whose window did not close in good order."""
    for marker in sorted(games_folder().glob(f"*{_UNFINISHED}"), reverse=True):
        with contextlib.suppress(OSError), take_lock(marker.with_suffix(_LOCK)):
            for game in map(marker.with_suffix, (_GRID, _VORONOI)):
                if game.exists():
                    return game
    return None


def forget_crash(path: Path) -> None:
    """Stop offering to resume a saved game. Its file stays."""
    for suffix in (_UNFINISHED, _LOCK):
        with contextlib.suppress(OSError):
            path.with_suffix(suffix).unlink()
