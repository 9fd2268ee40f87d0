"""The real window on a virtual desktop, as a user drives it."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from goishi import Goban
from goishi.graphics.camera import Camera
from goishi.rules.go.notation import parse_point
from tests.support.desktop import virtual_desktop, wait_until

needs_desktop = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)

SIZE = (800, 560)
_STILL_S = 0.3
_MOST_QUESTIONS = 3  # about unsaved work: one for each of the window's tabs
WATCHED = Path(__file__).with_name("watched_window.py")


class Window:
    def __init__(self, desktop, process, goban, map_path):
        self.desktop, self.process, self.goban, self._map_path = desktop, process, goban, map_path
        self.do = desktop.xdotool

    @property
    def map(self):
        """What watched_window.py last saw."""
        assert self.process.poll() is None, self.process.stderr.read()
        return json.loads(self._map_path.read_text())

    def pixel_at(self, point_mm):
        seen = self.map
        left, bottom, *size = seen["picture"]
        x, y = Camera(**seen["camera"]).project(point_mm, size).round().astype(int)
        return left + x, int(seen["height"]) - bottom - y

    def pixel(self, name, z=0.0):
        return self.pixel_at((*self.goban.position_mm(parse_point(name)), z))

    def box(self, label):
        """The left, top, right and bottom of the last widget with this label, or this side of its ##."""

        def find():
            widgets = [w for w in self.map["widgets"] if w["kind"] != "text_unformatted" and w["visible"]]
            return [w["box"] for w in widgets if label in (w["label"], *w["label"].split("##"))]

        return wait_until(find, f"the widget {label!r}")[-1]

    def press(self, *labels, share=0.5):
        """Click each of these widgets in turn, such as a menu and its item, at this share of its width."""
        for label in labels:
            self.box(label)
            self.passes(2)  # a menu or a dialog finds its size in its first frame
            left, top, right, bottom = self.box(label)
            self.do("mousemove", int(left + share * (right - left)), int(top + bottom) // 2, "click", 1)

    def quit(self):
        """Quit, and give up any unsaved work."""

        def has_gone():
            return self.process.poll() is not None

        def last_seen():
            return json.loads(self._map_path.read_text())

        def is_asking():
            return any(widget["label"] == "Quit without saving" for widget in last_seen()["widgets"])

        self.do("key", "ctrl+q")
        for _ in range(_MOST_QUESTIONS):
            wait_until(lambda: has_gone() or is_asking(), "the window to close")
            if has_gone():
                return
            # Each question gets one click, since another could play a stone on the board behind it.
            self.press("Quit without saving")
            goal = last_seen()["passes"] + 5
            wait_until(
                lambda goal=goal: has_gone() or last_seen()["passes"] >= goal, "the answer to be taken"
            )
        wait_until(has_gone, "the window to close")

    def passes(self, count):
        """Wait until the window has laid out its widgets, and drawn any change, so many more times."""
        goal = self.map["passes"] + count
        wait_until(lambda: self.map["passes"] >= goal, "the window to go on")

    def writes(self, words):
        wait_until(lambda: any(words in w["label"] for w in self.map["widgets"]), f"the words {words!r}")

    def hides(self, label):
        wait_until(lambda: all(w["label"] != label for w in self.map["widgets"]), f"{label!r} to go")

    def click(self, name):
        self.do("mousemove", *self.pixel(name), "click", 1)

    def drag(self, start, end, button=1):
        self.do("mousemove", *start, "mousedown", button)
        for share in (0.3, 0.6, 1):
            self.do("sleep", 0.1, "mousemove", *np.add(start, np.subtract(end, start) * share).astype(int))
        self.do("sleep", 0.6, "mouseup", button)

    def says(self, words):
        wait_until(lambda: words in self.desktop.title or not self.map, f"the title to say {words!r}")

    def picture(self):
        return np.asarray(self.desktop.screenshot()).astype(int)

    def shows(self, name, what):
        def seen():
            x, y = self.pixel(name, 4.0)
            at = (*self.goban.position_mm(parse_point(name)), 4.0)
            half = max(round(np.hypot(*np.subtract(self.pixel_at(np.add(at, (6, 0, 0))), (x, y)))), 2)
            red, _, blue = np.median(self.picture()[y - half : y + half, x - half : x + half], axis=(0, 1))
            return (
                "black"
                if red < 65
                else "white"
                if blue > 190
                else "wood"
                if red > 185 and red - blue > 70
                else "faint"
            )

        wait_until(lambda: seen() == what, f"{what} at {name}")

    def still_picture(self):
        def unchanged():
            frames, until = self.map["frames"], time.monotonic() + _STILL_S
            self.passes(3)
            wait_until(lambda: time.monotonic() > until or self.map["frames"] != frames, "time to pass")
            return (seen := self.map)["frames"] == frames and not seen["moving"]

        wait_until(unchanged, "the picture to be still")
        return self.picture()

    def changes(self, before, share, of_board=False):
        """Wait until such a share of the screen, or of the rectangle round the board, differs from before."""
        part = np.s_[:]
        if of_board:
            half_x, half_y = self.goban.half_outline_mm
            corners = [self.pixel_at((x, y, 0)) for x in (-half_x, half_x) for y in (-half_y, half_y)]
            (left, top), (right, bottom) = np.min(corners, axis=0), np.max(corners, axis=0)
            part = np.s_[top:bottom, left:right]
        wait_until(
            lambda: (np.abs(self.picture() - before)[part].max(axis=2) > 12).mean() > share,
            "the picture to change",
        )


@contextmanager
def window(folder, *arguments, goban=None, size=SIZE, dpi=96, prelude="", remembered=False):
    """Runs `goishi ARGUMENTS` on a desktop that it fills, after any Python in `prelude`.

    With `remembered` the window takes the size in its settings instead.
    """
    pipe, code = subprocess.PIPE, f"{prelude}\nimport runpy\nrunpy.run_path({str(WATCHED)!r})"
    arguments = [*arguments, *([] if remembered else ["--resolution", "{}x{}".format(*size)])]
    with (
        TemporaryDirectory() as scratch,
        virtual_desktop([side * dpi // 96 for side in size], dpi) as desktop,
        subprocess.Popen(
            [sys.executable, "-c", code, map_path := Path(scratch, "map.json"), *arguments],
            env=desktop.environment,
            cwd=folder,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            text=True,
        ) as process,
    ):
        try:
            wait_until(lambda: " - " in desktop.title or process.poll() is not None, "the window")
            yield (opened := Window(desktop, process, goban or Goban(5, 5), map_path))
            if process.poll() is not None:
                return
            opened.quit()
            # The pipe closes only when the workers have gone too.
            complaints = [
                line for line in process.communicate(timeout=30)[1].splitlines() if "is saved in" not in line
            ]
            assert (complaints, process.returncode) == ([], 0)
        finally:
            process.kill()


small_window = partial(window, size=(640, 400))
