"""The plot against time, usually of the tilt, that lies over a film, drawn with Pillow."""

import colorsys
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from goishi.graphics.lettering import font_for

INK, FAINT, ACCENT = (240, 234, 220), (176, 170, 156), (236, 186, 102)
_GLASS = (20, 18, 14, 205)
_CURVE_COLOURS = [ACCENT, (122, 190, 235), (150, 214, 140), (235, 130, 130), (196, 156, 232), INK]


@dataclass(frozen=True, eq=False)
class Curves:
    """One quantity against time, for one stone or several. It is NaN wherever it does not exist."""

    labels: Sequence[str]
    time_s: Sequence[NDArray[np.float64]]
    values: Sequence[NDArray[np.float64]]
    title: str = "Tilt"
    unit: str = "°"


@dataclass(frozen=True)
class Plot:
    """The curves as far as now. A long run scrolls, until it is shown whole."""

    curves: Curves
    now_s: float
    whole: bool = False

    def image(self, scale: float) -> Image.Image:
        fine = 2 * scale  # drawn large and reduced, since Pillow's lines have hard edges
        image, draw = _pane(2 * round(400 * scale), 2 * round(140 * scale), fine)
        left, right, top, bottom = 38 * fine, image.width - 14 * fine, 28 * fine, image.height - 22 * fine
        span_s = min(max(math.ceil(times[-1]) for times in self.curves.time_s), math.inf if self.whole else 4)
        start_s = max(0.0, self.now_s - span_s)
        most = max(1, math.ceil(max(np.nanmax(np.abs(each), initial=0) for each in self.curves.values) - 0.2))
        least = -most if any((each < 0).any() for each in self.curves.values) else 0
        font = font_for("", round(11 * fine))

        def place(time_s: float, value: float) -> tuple[float, float]:
            across, up = (time_s - start_s) / span_s, (value - least) / (most - least)
            return left + across * (right - left), bottom - up * (bottom - top)

        for level in (least, (least + most) / 2, most):
            draw.line([place(start_s, level), place(start_s + span_s, level)], (70, 66, 58), round(fine))
            draw.text((left - 5 * fine, place(0, level)[1]), f"{level:g}", FAINT, font, "rm")
        for second in range(math.ceil(start_s), math.floor(start_s + span_s) + 1, math.ceil(span_s / 8)):
            draw.text((place(second, 0)[0], bottom + 5 * fine), f"{second} s", FAINT, font, "ma")
        title = f"{self.curves.title} ({self.curves.unit})"
        draw.text((10 * fine, 13 * fine), title, INK, font_for(title, round(11 * fine)), "lm")
        legend_x = 20 * fine + font.getlength(title)
        fits = sum(font.getlength(label) + 10 * fine for label in self.curves.labels) < right - legend_x
        for index, (label, times, values) in enumerate(
            zip(self.curves.labels, self.curves.time_s, self.curves.values, strict=True)
        ):
            colour = curve_colour(index, len(self.curves.labels))
            earliest, latest = np.searchsorted(times, [start_s, self.now_s])
            shown = slice(earliest, latest, 3)
            points = list(map(place, times[shown].tolist(), values[shown].tolist()))
            for first, end in runs(np.isfinite(values[shown])):
                draw.line(points[first:end], colour, round(1.2 * fine))
            if fits or index in (0, len(self.curves.labels) - 1):
                label = label if fits or not index else f"...  {label}"
                draw.text((legend_x, 13 * fine), label, colour, font, "lm")
                legend_x += font.getlength(label) + 10 * fine
        return image.reduce(2)


def runs(conditions: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return the first index and the end of each unbroken run of true conditions, as (n, 2)."""
    return np.flatnonzero(np.diff(np.r_[False, conditions, False])).reshape(-1, 2)


def curve_colour(index: int, count: int) -> tuple[int, int, int]:
    """The colour of one curve among so many. A large number get a run of hues, in their order."""
    if count <= len(_CURVE_COLOURS):
        return _CURVE_COLOURS[index]
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(0.75 * index / count, 0.55, 0.95))
    return red, green, blue


def _pane(width: int, height: int, scale: float) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", (width, height), (*_GLASS[:3], 0))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((0, 0, width - 1, height - 1), 5 * scale, _GLASS)
    return image, draw
