"""What the window's views share: which is shown, its message, its dialog, its settings and its workers."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, Generic, TypeVar

from goishi.errors import GoishiError
from goishi.viewer.controls import Control
from goishi.viewer.mode import Mode
from goishi.viewer.saving_process import SavingProcess
from goishi.viewer.settings import Settings
from goishi.viewer.shown_view import ShownView
from goishi_meshes import ShapeError

_MESSAGE_S = 3.0
_Mode = TypeVar("_Mode", bound=Mode)


class Dialog(ABC):
    """A window in the middle of the screen, which takes all input until it is closed. Esc closes it."""

    title: str
    width_em: float = 32  # in heights of the font, if the window has room

    @abstractmethod
    def draw(self) -> bool:
        """Lay out the widgets, and return whether the dialog is finished."""


class Tab(ABC, Generic[_Mode]):
    """One of the window's views. It keeps its mode while another is shown."""

    name: str

    def __init__(self, shell: "Shell") -> None:
        self.shell = shell
        self.mode: _Mode | None = None
        shell.tabs.append(self)

    @abstractmethod
    def first_mode(self) -> _Mode:
        """What the tab shows if the user turns to it before anything was opened in it."""

    def controls(self) -> list[Control]:
        """The actions that this tab offers in every view."""
        return []

    def prepare(self) -> None:
        """Start any slow work that the tab will need. This is called after the window's first frame."""

    def open(self, path: Path) -> bool:
        """Open a file that was dropped on the window, if this tab takes files, and say whether it does."""
        return False

    def show(self, mode: _Mode | None = None) -> None:
        """Turn the window to this tab. A mode that is given ends the one before, and takes its place."""
        if mode and self.mode:
            self.shell.closing_messages.append(self.mode.close())
        self.mode = mode or self.mode or self.first_mode()
        self.shell.tab = self

    def close(self) -> None:
        """Free what the tab holds, however the window ended."""


class Shell:
    """The state of the application, apart from its window."""

    tab: Tab[Any]  # the one that is shown
    view: ShownView  # how the window sees its table, once there is a window

    def __init__(self, workers: Executor, settings: Settings) -> None:
        self.workers, self.settings = workers, settings
        self.tabs: list[Tab[Any]] = []
        self._dialog: Dialog | None = None
        self.is_opening = False  # true from when the window is made until it has drawn its first frame
        self.finished = False  # set to close the window
        self.closing_messages: list[str | None] = []  # to print once it has closed
        self.event_time_s: Callable[[], float] = time.monotonic  # when the mouse's present event happened
        self._message, self._message_until = "", 0.0
        self.jobs: list[SavingProcess] = []  # the files that are being saved

    @property
    def mode(self) -> Mode:
        assert self.tab.mode
        mode: Mode = self.tab.mode
        return mode

    @property
    def modes(self) -> list[Mode]:
        return [tab.mode for tab in self.tabs if tab.mode]

    @property
    def dialog(self) -> Dialog | None:
        return self._dialog

    @dialog.setter
    def dialog(self, dialog: Dialog | None) -> None:
        if dialog:
            self.say("")  # or a message about something else would show in it
        self._dialog = dialog

    @property
    def message(self) -> str:
        """The latest message while it is fresh."""
        return self._message if time.monotonic() < self._message_until else ""

    def say(self, message: str) -> None:
        """Show a message for long enough to read it."""
        self._message = re.sub(r"`(\w+)`", r"\1", message[:1].upper() + message[1:])
        self._message_until = time.monotonic() + _MESSAGE_S + len(message) / 20 if message else 0.0

    def attempt(self, act: Callable[[], object]) -> bool:
        """Do what the user asked for, and return whether that could be done. If not, say why."""
        try:
            act()
        except (GoishiError, ShapeError, OSError) as error:
            self.say(str(error))
            return False
        return True

    def collect_jobs(self) -> None:
        """Say how a job has ended, if one has. After a failure the window stays open, to show why."""
        job = next((job for job in self.jobs if job.has_ended), None)
        if not job:
            return
        self.jobs.remove(job)
        if job.failure:
            self.finished = False
        self.say(job.failure or (f"saved {job.path}" if job.is_saved else f"cancelled {job.path.name}"))
