"""Asks the user for a file to open, or a name to save under."""

import os
import shutil
import sys
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from imgui_bundle import imgui, portable_file_dialogs

from goishi.files.ledger import current_ledger
from goishi.graphics.plot import FAINT
from goishi.viewer import widgets
from goishi.viewer.fonts import fonts
from goishi.viewer.shell import Dialog, Shell
from goishi.viewer.theme import WARNING

MODEL_SUFFIXES = (".glb", ".obj", ".stl", ".ply", ".3mf")  # those that can hold a whole table
_LINUX_CHOOSERS = ("zenity", "kdialog", "matedialog", "qarma")  # those that the toolkit can call


def choose_file(
    shell: Shell,
    title: str,
    suffixes: Sequence[str],
    then: Callable[[Path], object],
    save_as: str = "",
    folder: Path | None = None,
) -> None:
    """Ask for a file with one of these suffixes, and pass it to `then`, whose error is shown to the user.

    With a name in `save_as` the file is to be written: a name with no suffix gets the first, and the user is
    asked before a file is replaced. The choice starts in `folder`, or else where the last one was made.
    """
    request = _Request(shell, title, suffixes, then, bool(save_as), remembered=not folder)
    folder = Path(
        next(filter(os.path.isdir, [str(folder or ""), shell.settings.folder, os.curdir]))
    ).absolute()
    has_chooser = sys.platform != "linux" or any(map(shutil.which, _LINUX_CHOOSERS))
    shell.dialog = (_SystemChooser if has_chooser else _OwnChooser)(request, folder, save_as)


@dataclass(frozen=True)
class _Request:
    shell: Shell
    title: str
    suffixes: Sequence[str]
    then: Callable[[Path], object]
    saving: bool
    remembered: bool  # whether the next choice starts where this one ends

    def completed(self, path: Path) -> Path:
        """The path with a suffix. A dot in a name such as `size 33.5` does not start one."""
        has_suffix = path.suffix[1:2].isalpha() or path.suffix.lower() in self.suffixes
        return Path(f"{path}{self.suffixes[0]}") if self.saving and not has_suffix else path

    def answer(self, path: Path) -> None:
        if self.remembered and (folder := str(path.absolute().parent)).isprintable():
            self.shell.settings.folder = folder
        if self.saving:
            current_ledger().note_output(path)
        self.shell.attempt(lambda: self.then(path))


class _SystemChooser(Dialog):
    """Waits for the desktop's own dialog."""

    def __init__(self, request: _Request, folder: Path, name: str) -> None:
        self.title, self._request = request.title, request
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in request.suffixes)
        chooser = portable_file_dialogs.save_file if request.saving else portable_file_dialogs.open_file
        # Windows refuses a forward slash, and macOS takes a folder or a name but not both.
        start = name if name and sys.platform == "darwin" else str(folder / name)
        self._chooser = chooser(self.title, start, [" ".join(request.suffixes), patterns, "Any", "*"])
        # However this dialog ends. The toolkit would otherwise block until the user closed the other.
        weakref.finalize(self, _abandon, self._chooser)

    def draw(self) -> bool:
        widgets.text("Choose the file in the other window.")
        if not self._chooser.ready(0):
            return imgui.button("Cancel")
        result = self._chooser.result()
        if name := result if isinstance(result, str) else "".join(result[:1]):
            path = self._request.completed(Path(name))
            if path != Path(name) and path.exists():  # the desktop did not ask about this one
                self._request.shell.dialog = _OwnChooser(self._request, path.parent, path.name)
            else:
                self._request.answer(path)
        return True


def _abandon(chooser: portable_file_dialogs.open_file | portable_file_dialogs.save_file) -> None:
    if not chooser.ready(0):
        chooser.kill()


class _OwnChooser(Dialog):
    """For a desktop that has no dialog: a folder's list, and a field for a name or a path."""

    def __init__(self, request: _Request, folder: Path, name: str) -> None:
        self.title, self._request, self._name = request.title, request, name
        self._folder_name, self._entered = "", False
        self._enter(folder)

    def draw(self) -> bool:
        widgets.text(self._folder_name, FAINT)
        chosen = self._draw_list()
        if imgui.is_window_appearing() or self._entered:
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        flags = imgui.InputTextFlags_.auto_select_all
        _, self._name = imgui.input_text("##Name", fonts.cover(self._name), flags)
        self._entered = widgets.entered()
        typed = self._folder / Path(self._name.strip().replace("~/", f"{Path.home()}/", 1))
        path, is_folder, replaces = self._request.completed(typed), False, False
        with suppress(OSError):
            is_folder, replaces = typed.is_dir(), self._request.saving and path.is_file()
        verb = "Replace" if replaces else "Save" if self._request.saving and not is_folder else "Open"
        chosen |= imgui.button(verb) or (self._entered and not replaces)
        imgui.same_line()
        if imgui.button("Cancel"):
            return True
        if replaces:
            imgui.same_line()
            widgets.text("That file exists.", WARNING)
        if chosen and is_folder:
            self._enter(typed)
            self._name = ""
        elif chosen:
            self._request.answer(path)
        return chosen and not is_folder

    def _draw_list(self) -> bool:
        """Draw the folder's entries, and say whether a file was chosen to be opened."""
        chosen = False
        if imgui.begin_list_box("##Files", (-1, widgets.em(12))):
            for name in self._entries:
                if imgui.selectable(widgets.label(name), name == self._name)[0]:
                    if name.endswith("/"):
                        self._enter(self._folder / name)
                    else:
                        chosen, self._name = name == self._name and not self._request.saving, name
            imgui.end_list_box()
        return chosen

    def _enter(self, folder: Path) -> None:
        self._folder, self._entries = folder.resolve(), ["../"]
        self._folder_name = str(self._folder).encode(errors="replace").decode()
        with suppress(OSError):
            paths = sorted(
                path for path in self._folder.iterdir() if path.name.isprintable() and path.name[0] != "."
            )
            self._entries += [f"{path.name}/" for path in paths if path.is_dir()]
            self._entries += [path.name for path in paths if path.suffix.lower() in self._request.suffixes]
