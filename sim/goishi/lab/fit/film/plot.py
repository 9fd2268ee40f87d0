"""The stone's outline on one of a film's frames, for the figure of its fit."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Rectangle

from goishi.errors import blaming
from goishi.lab.fit.film.fitting import FilmFit

_ROW_IN = 3.6
_OUTLINE_COLOR = "#00e5ff"  # on any stone and any wood


def add_frame(figure: Figure, fit: FilmFit) -> None:
    """Add a row to the fit's figure, with the outline on a frame: whole, and from near."""
    film = fit.film
    outline = film.still.outline
    figure.set_figheight(figure.get_figheight() + _ROW_IN)
    row = _ROW_IN / figure.get_figheight()
    figure.set_layout_engine(ConstrainedLayoutEngine(rect=(0, row, 1, 1 - row)))
    whole, near = (figure.add_axes((left, 0.04 * row, 0.46, 0.8 * row)) for left in (0.03, 0.52))
    with blaming(film.reel.path):
        rgb = film.reel.picture(film.still.picture, film.still.stamp_s).rgb()
    places = outline.traced()[0]
    reach = outline.width_px * (0.7 + 0.42j)
    corner = outline.centre - reach
    far = outline.centre + reach
    for axes in (whole, near):
        axes.imshow(rgb)
        axes.set_axis_off()
    whole.add_patch(
        Rectangle(
            (corner.real, corner.imag), 2 * reach.real, 2 * reach.imag, fill=False, color=_OUTLINE_COLOR
        )
    )
    places = np.append(places, places[0])
    near.plot(places.real, places.imag, color=_OUTLINE_COLOR, linewidth=1)
    near.set(xlim=(corner.real, far.real), ylim=(far.imag, corner.imag))
    rise_deg = math.degrees(math.atan(abs(film.view.rise)))
    whole_title = (
        f"The frame at {film.still.played_s:.2f} s of the film\n"
        f"{film.fps:g} frames a second, from about {rise_deg:.0f}° above"
    )
    near_title = (
        f"The fitted outline, {outline.width_px:.0f} pixels wide\n"
        f"{fit.width_mm:g} × {fit.height_mm:.1f} mm, bevel {fit.bevel_mm:.1f} mm"
    )
    whole.set_title(whole_title, fontsize=10)
    near.set_title(near_title, fontsize=10)
