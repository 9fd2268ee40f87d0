"""The results at the top of the bench's panel: one stone's figures, or a line for each of several."""

import numpy as np
from imgui_bundle import imgui

from goishi.graphics.plot import FAINT, curve_colour
from goishi.lab.results import RESULTS
from goishi.viewer import widgets
from goishi.viewer.bench.bench import Bench
from goishi.viewer.bench.readings import FREQUENCY
from goishi.viewer.theme import vector
from goishi.viewer.widgets import em

_FIGURES = {"settle_time_s": "Settles in", "drift_mm": "Drifts", "face": "Rests", "bounces": "Bounces"}
_MORE = {
    "wobble_hz": "First swing",
    "stop_time_s": "Stops in",
    "peak_tilt_deg": "Tilts up to",
    "solver": "Solver",
}
_AT_REST = ("settle_time_s", "stop_time_s", "drift_mm", "face")
_FACES = {"up": "face up", "down": "face down", "rim": "on its rim"}
_LINES = 1 + len(_FIGURES)
_COLUMN_EMS = 5.0


def draw_results(bench: Bench) -> None:
    """Lay out the results. They take the same room however many stones there are, so nothing below moves."""
    top = imgui.get_cursor_pos_y()
    height = _LINES * imgui.get_text_line_height_with_spacing()
    if len(bench.throws) == 1:
        _draw_figures(bench)
    else:
        imgui.begin_child("Stones", (0, height), imgui.ChildFlags_.nav_flattened)
        _draw_stones(bench)
        imgui.end_child()
    imgui.set_cursor_pos_y(top + height + imgui.get_style().item_spacing.y)


def frequency(bench: Bench, index: int) -> tuple[str, str]:
    """Return a title, and a stone's frequency at the moment that is shown or else in its last swing."""
    if not bench.readings:
        return "Wobbles at", "..."
    so_far_hz = bench.readings.until(FREQUENCY, index, bench.trial_time_s)
    (swinging,) = np.isfinite(so_far_hz).nonzero()
    if not len(swinging):
        return "Wobbles at", "no swing"
    title = "Wobbles at" if swinging[-1] == len(so_far_hz) - 1 else "Last swing"
    return title, f"{so_far_hz[swinging[-1]]:.2f} Hz"


def figure(bench: Bench, index: int, name: str) -> str:
    """Return one result of one stone, with its unit, or else why there is none."""
    lineup = bench.lineup
    if not lineup:
        return "..."
    # The trial's own results are those of an endless board.
    if name in _AT_REST and lineup.fall_off[index]:
        return "runs away" if lineup.ran_away[index] else "falls off"
    value = getattr(lineup.trials[index].measured, name)
    if value is None:
        return "no swing" if name == "wobble_hz" else "never"
    if name == "face":
        return _FACES[value]
    return RESULTS[name].amount(f"{value:.2f}" if isinstance(value, float) else str(value))


def _draw_figures(bench: Bench) -> None:
    imgui.begin_group()
    widgets.row(*frequency(bench, 0))
    for name, title in _FIGURES.items():
        widgets.row(title, figure(bench, 0, name))
    imgui.end_group()
    _tell_all(bench, 0)


def _draw_stones(bench: Bench) -> None:
    """A table with a line for each stone, by which to choose it."""
    column_width = min(em(_COLUMN_EMS), 0.3 * imgui.get_content_region_avail().x)
    if not imgui.begin_table("Results", 3, imgui.TableFlags_.no_pad_inner_x):
        return
    imgui.table_setup_column("", imgui.TableColumnFlags_.width_stretch)
    for _ in range(2):
        imgui.table_setup_column("", imgui.TableColumnFlags_.width_fixed, column_width)
    for heading in ("Stone", "Wobbles at", "Settles in"):
        imgui.table_next_column()
        widgets.text_line(heading, FAINT)
    for index, label in enumerate(bench.row.labels):
        colour = curve_colour(index, len(bench.throws))
        imgui.table_next_column()
        imgui.push_style_color(imgui.Col_.text, vector(colour))
        name = f"{widgets.label(label)}###stone {index}"
        if imgui.selectable(name, index == bench.chosen, imgui.SelectableFlags_.span_all_columns)[0]:
            bench.chosen = index
        imgui.pop_style_color()
        _tell_all(bench, index)
        for words in (frequency(bench, index)[1], figure(bench, index, "settle_time_s")):
            imgui.table_next_column()
            widgets.text_line(words, colour)
    imgui.end_table()


def _tell_all(bench: Bench, index: int) -> None:
    """Give the last widget a tooltip of one stone's results."""
    if bench.lineup and imgui.begin_item_tooltip():
        widgets.text_line(bench.row.labels[index], curve_colour(index, len(bench.throws)))
        for name, title in (_FIGURES | _MORE).items():
            imgui.text_unformatted(f"{title}: {figure(bench, index, name)}")
            imgui.same_line(em(11))
            imgui.text_disabled(RESULTS[name].help)
        imgui.end_tooltip()
