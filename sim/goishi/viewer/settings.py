"""What the window remembers from one start to the next. No headless command reads it."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import platformdirs

from goishi.errors import InputError
from goishi.files import read_text, unused_path, write_own

FORMAT_VERSION = 1
_MOST_BYTES = 1_000_000
_Side = Annotated[int, msgspec.Meta(ge=200, le=16384)]
_Typed = Annotated[str, msgspec.Meta(pattern=r"^[^\ud800-\udfff]*$")]  # Dear ImGui takes only valid Unicode


class NewGame(msgspec.Struct):
    """What the dialog for a new game last started. It checks these as it checks what is typed."""

    board: _Typed = "19"
    rules: str = "japanese"
    komi: _Typed = ""  # empty for the usual one
    handicap: int = 0
    free_handicap: bool = False
    material: str = ""  # empty for slate and shell
    shape: str = "biconvex"
    size: int = 33
    black: str = "human"
    white: str = ""  # empty for the strongest player that is installed


class Settings(msgspec.Struct):
    """Every field needs a default, and limits that keep a hand-edited file from breaking the window."""

    version: int = FORMAT_VERSION
    resolution: tuple[_Side, _Side] = (1280, 720)
    volume: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.8
    muted: bool = False
    coordinates: bool = False
    move_numbers: bool = False
    panel: bool = True
    inset: bool = True
    contact_track: bool = False  # these three are the bench's guides
    centre_of_mass: bool = False
    axis: bool = False
    folder: str = ""  # where a file was last chosen
    new_game: NewGame = msgspec.field(default_factory=NewGame)
    engines: dict[str, str] = {}  # the commands that the user has typed, by their engines' names

    @classmethod
    def load(cls, warn: Callable[[str], object] = lambda _: None) -> Self:
        """Return the saved settings, with defaults for the missing and damaged. `warn` is told of damage."""
        settings = cls()
        saved = _saved(warn) or {}
        for field in msgspec.structs.fields(cls):
            if field.name not in saved:
                continue
            try:
                setattr(settings, field.name, msgspec.convert(saved[field.name], field.type, strict=False))
            except (TypeError, UnicodeError, msgspec.ValidationError) as error:
                warn(f'the setting "{field.name}" in {settings_path()} was ignored: {error}')
        return settings

    def save(self, loaded: Self | None = None) -> None:
        """Store the settings that differ from those that were `loaded`, by default from the file's own.

        The rest of the file stays as a hand's edit or another window has left it, and so does all of a file
        that a later Goishi wrote. Raises OSError if it cannot be written.
        """
        stored = self.load()
        if stored.version > FORMAT_VERSION:
            return
        path = settings_path()
        saved = _saved()
        if saved is None and path.is_file():
            # One slip in a hand's edit must not cost the rest, such as the engines' commands.
            write_own(unused_path(path.with_stem("window-damaged")), path.read_bytes())
        before, after = msgspec.to_builtins([loaded or stored, self])
        # msgspec would refuse a folder whose name is not valid Unicode.
        text = json.dumps(_with_changes(saved or {}, before, after), indent=2)
        write_own(path, f"{text}\n".encode())


def _with_changes(saved: dict[str, Any], before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """Return the saved values, with those that they lack and those that changed from `before` to `after`."""
    merged = dict(saved)
    for key, value in after.items():
        if isinstance(value, dict) and isinstance(saved.get(key), dict):
            merged[key] = _with_changes(saved[key], before.get(key, {}), value)
        elif key not in saved or value != before.get(key):
            merged[key] = value
    return merged


def _saved(warn: Callable[[str], object] = lambda _: None) -> dict[str, Any] | None:
    """Return what the settings' file holds, or None if it is missing or cannot be read."""
    path = settings_path()
    try:
        saved = json.loads(read_text(path, _MOST_BYTES))
        if not isinstance(saved, dict):
            raise InputError("it is not a JSON object")
    except (InputError, ValueError, RecursionError) as error:
        if os.path.exists(path):  # noqa: PTH110 (Path.exists raises in a folder that cannot be read)
            warn(f"the settings in {path} were ignored: {error}")
        return None
    return saved


def settings_path() -> Path:
    return platformdirs.user_config_path("goishi", appauthor=False) / "window.json"
