"""The graph under the bench's picture, which can be enlarged, zoomed, read and clicked."""

import math

import numpy as np
from imgui_bundle import imgui, implot

from goishi.graphics.plot import FAINT, INK, curve_colour
from goishi.lab.trace import Array
from goishi.viewer import widgets
from goishi.viewer.bench.readings import MEASURES, TILT, Readings, thinned
from goishi.viewer.controls import Control
from goishi.viewer.latest import Latest
from goishi.viewer.theme import Colour, vector
from goishi.viewer.widgets import em

Span = tuple[float, float]

_SMALL_EMS = 12.0
_SMALL_SHARE = 0.3  # the most of the room that the small graph takes
_LARGE_SHARE = 0.66
_SHORTEST_SPAN_S = 0.02
_CROWDED_PEAKS_PER_EM = 1.0  # beyond this, curves that overlap cannot be told apart
_X, _Y = implot.ImAxis_.x1, implot.ImAxis_.y1


class Graph:
    """One quantity against the time since the release, for every stone on the bench."""

    def __init__(self) -> None:
        self.measure = TILT
        self.is_large = False
        self._readings: Readings | None = None  # the last are kept while the next are simulated
        self._zoomed: Span | None = None
        self._drawn_span: Span | None = None
        self._now_s = 0.0
        self._columns = 1
        self._is_clicking = False  # the button went down in the graph, and has not been dragged
        self._lines = Latest(self._find_lines)

    @property
    def span_s(self) -> Span:
        """The first and the last time that are shown."""
        end_s = max(self._readings.end_s, _SHORTEST_SPAN_S) if self._readings else 1.0
        if not self._zoomed:
            return 0.0, end_s
        start_s, stop_s = self._zoomed
        overrun_s = max(stop_s - end_s, 0.0)  # a new drop may end sooner
        return max(start_s - overrun_s, 0.0), stop_s - overrun_s

    def height(self, room: float) -> float:
        """Return how many pixels the graph takes, of those that it shares with the picture."""
        return _LARGE_SHARE * room if self.is_large else min(em(_SMALL_EMS), _SMALL_SHARE * room)

    def switch_size(self) -> None:
        self.is_large = not self.is_large

    def zoom(self, factor: float) -> None:
        """Show so many times as long a span, about the moment that is shown."""
        start_s, stop_s = self.span_s
        length_s = max(factor * (stop_s - start_s), _SHORTEST_SPAN_S)
        start_s = max(self._now_s - length_s / 2, 0.0)
        self._set_span((start_s, start_s + length_s))

    def show_all(self) -> None:
        self._zoomed = None

    def draw(self, readings: Readings | None, now_s: float, buttons: list[Control]) -> Control | float | None:
        """Lay out the graph under a line of buttons. Returns the button or the time that was clicked."""
        self._readings = readings or self._readings
        self._follow(now_s)
        pressed = self._draw_heading(readings, buttons)
        if not implot.get_current_context():
            implot.create_context()
        implot.push_style_var(implot.StyleVar_.plot_padding, imgui.ImVec2(em(0.6), em(0.3)))
        implot.push_style_var(implot.StyleVar_.plot_min_size, imgui.ImVec2(1, 1))
        flags = implot.Flags_.no_legend | implot.Flags_.no_menus | implot.Flags_.no_mouse_text
        clicked_s = None
        self._columns = max(round(imgui.get_content_region_avail().x), 1)
        if implot.begin_plot("##Graph", (-1, -1), flags | implot.Flags_.no_frame):
            self._draw_curves(is_stale=not readings)
            if readings and _is_under_pointer():
                clicked_s = self._answer_pointer(readings)
            implot.end_plot()
        implot.pop_style_var(2)
        if imgui.is_mouse_dragging(0) or not imgui.is_mouse_down(0):
            self._is_clicking = False
        return pressed or clicked_s

    def _set_span(self, span_s: Span) -> None:
        is_whole = self._readings and span_s[1] - span_s[0] >= self._readings.end_s - 1e-9
        self._zoomed = None if is_whole else span_s

    def _follow(self, now_s: float) -> None:
        """Turn the page when the moment that is shown moves out of a zoomed span."""
        start_s, stop_s = self.span_s
        if self._zoomed and now_s != self._now_s and not start_s <= now_s <= stop_s:
            length_s = stop_s - start_s
            start_s = max(now_s - length_s * (0.1 if now_s > stop_s else 0.9), 0.0)
            self._zoomed = start_s, start_s + length_s
        self._now_s = now_s

    def _draw_heading(self, readings: Readings | None, buttons: list[Control]) -> Control | None:
        """The choice of a quantity, its values at the moment that is shown, and the buttons that fit."""
        style = imgui.get_style()
        right = imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x
        imgui.set_next_item_width(em(7.5))
        self.measure = widgets.choice("##Quantity", self.measure, [*MEASURES])
        imgui.set_item_tooltip(MEASURES[self.measure].explanation)
        imgui.same_line()
        words_left = imgui.get_cursor_pos_x()

        pressed = None
        width = em(6.4)
        count = min(len(buttons), int((right - words_left) / (width + style.item_spacing.x)))
        buttons_left = right + style.item_spacing.x - count * (width + style.item_spacing.x)
        if readings:
            for words, colour in self._values(readings, self._now_s):
                if imgui.get_cursor_pos_x() + imgui.calc_text_size(words).x + em(0.5) > buttons_left:
                    break
                widgets.text_line(words, colour)
                imgui.same_line(spacing=em(0.8))
        for place, control in enumerate(buttons[:count]):
            imgui.same_line(buttons_left + place * (width + style.item_spacing.x))
            if widgets.control_button(f"{control.button}###graph {place}", control, width):
                pressed = control
        if count <= 0:
            imgui.new_line()
        return pressed

    def _values(self, readings: Readings, time_s: float) -> list[tuple[str, Colour]]:
        """Return a time in words, and then each stone's value at that time, each with its colour."""
        count = len(readings.lineup.traces)
        values = [
            (readings.in_words(self.measure, index, time_s), curve_colour(index, count))
            for index in range(count)
        ]
        return [(f"{time_s:.3f} s", INK), *values]

    def _draw_curves(self, is_stale: bool) -> None:
        span_s = self.span_s
        implot.setup_axis_format(_X, "%g s")
        implot.setup_axis_format(_Y, f"%g {MEASURES[self.measure].unit}".replace(" °", "°"))
        if span_s != self._drawn_span or not self._readings:  # this also locks the axis, for one pass
            implot.setup_axis_limits(_X, *span_s, implot.Cond_.always)
        if not self._readings:
            return
        implot.setup_axis_limits_constraints(_X, 0.0, max(self._readings.end_s, _SHORTEST_SPAN_S))
        implot.setup_axis_zoom_constraints(_X, _SHORTEST_SPAN_S, math.inf)
        lines = self._lines(self._readings, self.measure, span_s, self._columns)
        implot.setup_axis_limits(_Y, *_range_of([values for _, values in lines]), implot.Cond_.always)

        peaks = [_peaks(values) for _, values in lines]
        is_crowded = len(lines) > 1 and max(map(len, peaks)) > _CROWDED_PEAKS_PER_EM * self._columns / em()
        for index, (time_s, values) in enumerate(lines):
            colour = FAINT if is_stale else curve_colour(index, len(lines))
            outlined = is_crowded and "tilt" in self.measure.lower() and len(peaks[index]) > 2
            style = implot.Spec(line_color=vector(colour, 0.3 if outlined else 1.0), line_weight=em(0.09))
            implot.plot_line(f"##curve {index}", time_s, values, style)
            if outlined:
                style = implot.Spec(line_color=vector(colour), line_weight=em(0.14))
                implot.plot_line(f"##peaks {index}", time_s[peaks[index]], values[peaks[index]], style)
        implot.plot_inf_lines("##now", np.array([self._now_s]), implot.Spec(line_color=vector(INK)))

        shown = implot.get_plot_limits().x
        if (shown.min, shown.max) != span_s:  # the mouse has moved it
            self._set_span((shown.min, shown.max))
        self._drawn_span = shown.min, shown.max

    def _find_lines(self) -> list[tuple[Array, Array]]:
        """Return each stone's times and values within the span, with no more points than can be seen."""
        assert self._readings
        curves = self._readings.curves(self.measure)
        lines = []
        for time_s, values in zip(curves.time_s, curves.values, strict=True):
            first, last = np.searchsorted(time_s, self.span_s)
            shown = slice(max(first - 1, 0), last + 1)
            lines.append(thinned(time_s[shown], values[shown], self._columns))
        return lines

    def _answer_pointer(self, readings: Readings) -> float | None:
        """Show the values under the pointer, and return its time if it was clicked."""
        time_s = min(max(round(implot.get_plot_mouse_pos().x, 3), 0.0), readings.end_s)
        implot.plot_inf_lines("##pointer", np.array([time_s]), implot.Spec(line_color=vector(FAINT, 0.6)))
        if imgui.begin_tooltip():
            names = ["Click to go to", *readings.lineup.labels]
            for name, (words, colour) in zip(names, self._values(readings, time_s), strict=True):
                widgets.text_line(f"{name}  {words}", colour)
            imgui.end_tooltip()
        if imgui.is_mouse_double_clicked(0):
            self.show_all()
        if imgui.is_mouse_clicked(0):
            self._is_clicking = True
        return time_s if self._is_clicking and imgui.is_mouse_released(0) else None


def _is_under_pointer() -> bool:
    """Return whether the pointer is in the plot. ImPlot's own answer comes too late for a tap on a screen."""
    corner = implot.get_plot_pos()
    is_within = imgui.is_mouse_hovering_rect(corner, corner + implot.get_plot_size())
    return is_within and imgui.is_window_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item)


def _range_of(curves: list[Array]) -> Span:
    """Return the limits of an axis that has room for all these values."""
    values = np.concatenate(curves)
    values = values[np.isfinite(values)]
    if not len(values):
        return 0.0, 1.0
    margin = max(0.06 * float(np.ptp(values)), 0.01)
    return float(values.min()) - margin, float(values.max()) + margin


def _peaks(values: Array) -> np.ndarray:
    """Return the indices of the values that are greater than those beside them."""
    return np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:])) + 1
