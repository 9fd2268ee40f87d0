"""The dialogs that ask how to make a picture or a film, in any of the window's views."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from imgui_bundle import imgui

from goishi.equipment.equipment import Equipment
from goishi.graphics.camera import Size
from goishi.graphics.plot import FAINT
from goishi.graphics.snapshot import Snapshot
from goishi.video.filming import Moment, write_output
from goishi.video.spec import Output
from goishi.viewer import widgets
from goishi.viewer.long_work import save_in_job
from goishi.viewer.shell import Dialog, Shell
from goishi.viewer.shown_view import ShownView

Keywords = dict[str, Any]

_SIZES = {
    f"{width} × {height}": (width, height)
    for width, height in [(320, 180), (640, 360), (1280, 720), (1920, 1080), (3840, 2160)]
}
_SPEEDS = {
    "20 times slower": 0.05,
    "10 times slower": 0.1,
    "4 times slower": 0.25,
    "Half speed": 0.5,
    "Real time": 1.0,
    "Twice as fast": 2.0,
    "4 times as fast": 4.0,
}
_FORMATS = {  # the suffix, and the frames a second
    "MP4 with sound, 30 frames a second": (".mp4", 30),
    "MP4 with sound, 60 frames a second": (".mp4", 60),
    "GIF, 25 frames a second": (".gif", 25),
}
_SHORTEST_S = 0.1


class PictureDialog(Dialog):
    """Asks for a picture's size and its file, and then has `write(path, resolution=...)` run as a job.

    `stem` is the name to suggest. `more_rows` lays out rows of the caller's own, and returns further keywords
    for `write`.
    """

    title = "Save a picture"

    def __init__(
        self, shell: Shell, stem: str, write: Callable[..., object], more_rows: Callable[[], Keywords] = dict
    ) -> None:
        self._shell = shell
        self._stem = stem
        self._write = write
        self._more_rows = more_rows
        self._size = "1920 × 1080"
        self._suffix = ".png"

    def draw(self) -> bool:
        keywords = self._more_rows() | self._draw_rows()
        if imgui.button("Save...") or widgets.entered():
            save_in_job(self._shell, self.title, [self._suffix], self._stem, partial(self._write, **keywords))
            return True
        imgui.same_line()
        return imgui.button("Cancel")

    def _draw_rows(self) -> Keywords:
        widgets.field("Size")
        self._size = widgets.choice("##Size", self._size, [*_SIZES])
        return {"resolution": _SIZES[self._size]}


def ask_for_picture(shell: Shell, stem: str) -> None:
    """Open the dialog for a picture of what the window now shows, with its marks and from its camera."""
    snapshot = replace(shell.mode.snapshot(), preview=None, coordinates=shell.settings.coordinates)
    shell.dialog = PictureDialog(
        shell, stem, partial(_photograph, shell.mode.equipment, snapshot, shell.view)
    )


def _photograph(
    equipment: Equipment, snapshot: Snapshot, view: ShownView, path: Path, resolution: Size
) -> None:
    write_output(Output(path, resolution), equipment, [Moment(snapshot, view.camera_for(resolution), [])])


class FilmDialog(PictureDialog):
    """Asks for a film's size, speed, format and length. `write` gets them as the keywords of `video.Output`.

    `length_s` is how long the action lasts, and `suggested_s` how much of it to offer, by default all. With
    no `length_s` the dialog does not ask for a length, and `write` gets no `duration_s`.
    """

    title = "Save a film"

    def __init__(
        self,
        shell: Shell,
        stem: str,
        write: Callable[..., object],
        more_rows: Callable[[], Keywords] = dict,
        length_s: float | None = None,
        suggested_s: float = math.inf,
    ) -> None:
        super().__init__(shell, stem, write, more_rows)
        self._size = "1280 × 720"
        self._speed = "Real time"
        self._format = next(iter(_FORMATS))
        self._whole_s = length_s and max(length_s, _SHORTEST_S)
        self._length_s = min(self._whole_s or math.inf, suggested_s)

    def _draw_rows(self) -> Keywords:
        keywords = super()._draw_rows()
        widgets.field("Format")
        self._format = widgets.choice("##Format", self._format, [*_FORMATS])
        self._suffix, fps = _FORMATS[self._format]
        widgets.field("Speed")
        self._speed = widgets.choice("##Speed", self._speed, [*_SPEEDS])
        speed = _SPEEDS[self._speed]
        keywords |= {"fps": fps, "speed": speed}
        if self._whole_s:
            widgets.field("Length")
            shown = "all" if self._length_s == self._whole_s else f"{self._length_s:.1f} s"
            most_s = self._whole_s + 0.05  # so that the last step is all of it
            length_s = widgets.slider("##Length", self._length_s, _SHORTEST_S, most_s, 0.1, shown)
            self._length_s = min(max(length_s, _SHORTEST_S), self._whole_s)
            keywords["duration_s"] = self._length_s
            film_s = self._length_s / speed
            widgets.text(f"The film lasts {film_s:.1f} s, and has {math.ceil(film_s * fps):,} frames.", FAINT)
        widgets.text("You can go on while it is made.", FAINT)
        return keywords
