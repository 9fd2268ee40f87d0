"""The plots that answer a sweep's question. Each point is one condition, and no scale magnifies noise."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray

from goishi.lab.plots import label
from goishi.lab.sweep import intervals
from goishi.lab.sweep.answer import Answer
from goishi.lab.sweep.columns import QUANTITIES
from goishi.lab.sweep.grid import Axis, Grid, Setting, spread, spread_settings
from goishi.lab.sweep.intervals import Estimate
from goishi.lab.sweep.summary import SUCCESS

MOST_PANELS, MOST_LINES = 9, 8
_MOST_POINTS = 150
_MOST_MARKED = 30  # points on a line that have markers and bars, and not a band
_LEAST_SPANS = {"s": 0.1, "mm": 1.0, "deg": 2.0, "hz": 1.0}
# These vary within a narrow band, so their scales need not start at 0. Each spans at least this much.
_BANDS = {"packing_fraction": 0.1, "contacts_per_stone": 2.0}
_RATE = "Trials that succeed (%)"
_Mask = NDArray[np.bool_]
_Line = Callable[[Setting], Estimate]


def answer_figure(answer: Answer) -> Figure | None:
    """The one plot that answers the question best, or None if no trial gave a figure."""
    figure: Figure | None
    if answer.question.success:
        figure = success_figure(answer)
    elif answer.summary.measures:
        measure, percents = answer.summary.measures[0], answer.question.percentile
        figure = change_figure(answer, measure) if answer.question.measure and not percents else None
        figure = figure or measure_figure(answer, measure, percents[-1] if percents else None)
    else:
        return None
    if answer.question.title:
        figure.suptitle(textwrap.fill(answer.question.title, 80))
    return figure


def success_figure(answer: Answer) -> Figure:
    """The rate of success: a map with its boundary if two numbers vary enough, and otherwise lines."""
    grid, level = answer.grid, answer.question.level
    name = f"{_RATE}\n{textwrap.fill(answer.question.success or '', 36)}"
    if _suits_a_map(grid, 5):
        return _maps(grid, lambda setting: answer.estimate(SUCCESS, setting), name, [level], "%", (0, 100))
    figure, panels = _lines(grid.axes, lambda setting: answer.estimate(SUCCESS, setting), name)
    for panel, axes in panels.items():
        axes.set_ylim(-3, 103)
        _mark_level(axes, level, f"{level:g}%")
        for setting, color in _series(grid.axes, panel).items() if answer.has_boundary else ():
            if (found := answer.crossing(setting)) and found.at is not None:
                axes.plot([found.at] * 2, [-3, level], ":", color=color, linewidth=1.2)
    return figure


def boundary_figure(answer: Answer) -> Figure | None:
    """The boundary against the other parameters, if any varies and the rate ever crosses its level."""
    grid = answer.grid
    if not (answer.has_boundary and grid.settings and _suits_a_map(grid, 5)):
        return None
    drawn = spread(grid.settings[-1], _MOST_POINTS)

    def line(setting: Setting) -> Estimate:
        ends = np.full((3, grid.settings[-1]), np.nan)
        for index in drawn:
            if found := answer.crossing((*setting, index)):
                ends[:, index] = np.array([found.at, found.low, found.high], float)
        return Estimate(ends[0], ends[1], ends[2], np.ones(ends.shape[1], int))

    name = f"{label(grid.along.name)} at which success\nfirst crosses {answer.question.level:g}%"
    figure, panels = _lines(grid.axes[:-1], line, name)
    next(iter(panels.values())).set_ylim(grid.along.levels[0], grid.along.levels[-1])
    return figure


def measure_figure(answer: Answer, measure: str, percent: float | None = None) -> Figure:
    """A measure's mean or percentile in each condition, with any limit that success sets on it."""
    grid, quantity, criterion = answer.grid, QUANTITIES[measure], answer.summary.criterion
    limits = criterion.limits.get(measure, []) if criterion else []
    name = label(measure) + f",\n{statistic(percent)}" * (grid.trials.shape[-1] > 1)
    least_span = _least_span(measure)

    def line(setting: Setting) -> Estimate:
        return answer.estimate(measure, setting, percent)

    if _suits_a_map(grid, 5 if criterion else MOST_LINES + 1):
        least = (0.0, least_span)
        if measure in _BANDS:
            middle = float(np.nanmedian(grid.values[measure]))
            least = (middle - _BANDS[measure] / 2, middle + _BANDS[measure] / 2)
        return _maps(grid, line, name, limits, quantity.amount(""), least)
    figure, panels = _lines(grid.axes, line, name, lambda setting: _is_partial(grid, measure, setting))
    shown = np.concatenate([line(s).value for panel in panels for s in _series(grid.axes, panel)])
    shown = shown[np.isfinite(shown)] if np.isfinite(shown).any() else np.zeros(1)
    for axes in panels.values():
        for limit in limits:
            _mark_level(axes, limit, quantity.amount(f"{limit:g}"))
    low, high = axes.get_ylim()
    if measure in _BANDS:
        margin = max(_BANDS[measure] - (high - low), 0) / 2
        axes.set_ylim(max(low - margin, 0), high + margin)
        return figure
    usual = max(np.quantile(abs(shown), 0.25), least_span)
    if shown.max() > 50 * usual:  # a few stones that roll away would flatten all the rest
        axes.set_yscale("symlog", linthresh=10 ** math.floor(math.log10(usual)), linscale=0.5)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        figure.supylabel(f"{name}, on a log scale", fontsize="medium")
        high *= 1.5
    axes.set_ylim(min(low, -least_span) if shown.min() < 0 else 0, max(1.05 * high, least_span))
    return figure


def change_figure(answer: Answer, measure: str) -> Figure | None:
    """A measure's change from the first level, release by release. None unless the releases are shared.

    Each setting has its own scale, so that a small trend shows beside a large one.
    """
    grid, along = answer.grid, answer.grid.along
    if not grid.paired or len(along.levels) < 2:
        return None
    settings = spread_settings(grid.settings, MOST_PANELS)
    name = f"{label(measure)}: change from {along.text(0)}"
    figure, panels = new_panels([*map(grid.words, settings)], label(along.name), name, same_scale=False)
    for axes, setting in zip(panels, settings, strict=True):
        values = grid.values[measure][setting]
        axes.axhline(0, color="black", linewidth=0.8)
        change = intervals.change(values[:1], values, paired=True)
        _draw(axes, along, change, "C0", partial=_is_partial(grid, measure, setting))
        size = np.fmax(abs(intervals.mean(values[0]).value), _least_span(measure))
        reach = max(*map(abs, axes.get_ylim()) if np.nansum(abs(change.value)) else [0], size / 20)
        axes.set_ylim(-float(reach), float(reach))
    return figure


def _least_span(measure: str) -> float:
    return _LEAST_SPANS.get(QUANTITIES[measure].unit, 1.0)


def statistic(percent: float | None) -> str:
    """The name of a percentile, or of the mean."""
    if percent is None or percent == 50:
        return "median" if percent else "mean"
    endings: dict[float, str] = {} if percent // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}
    return f"{percent:g}{endings.get(percent % 10, 'th')} percentile"


def shades(count: int) -> list[str]:
    """Colours for so many levels in order, from dark to light."""
    return [matplotlib.colors.to_hex(c) for c in matplotlib.colormaps["viridis"](np.linspace(0, 0.85, count))]


def new_panels(
    titles: Sequence[str], x_name: str, y_name: str, same_scale: bool = True
) -> tuple[Figure, list[Axes]]:
    """A figure with a panel for each title."""
    columns = 2 if len(titles) == 4 else min(len(titles), 3)
    rows = math.ceil(len(titles) / columns)
    figure = Figure((9, 4.0 if columns == 1 else 0.8 + 2.7 * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, sharex=True, sharey=same_scale).flat)
    for spare in panels[len(titles) :]:
        spare.remove()
    for index, (axes, title) in enumerate(zip(panels, titles, strict=False)):
        axes.set_title(textwrap.fill(title, 96 // columns), fontsize="medium")
        if index + columns >= len(titles):
            axes.set_xlabel(x_name)
            axes.tick_params(labelbottom=True)
    figure.supylabel(y_name, fontsize="medium")
    return figure, panels[: len(titles)]


def _panels(axes: Sequence[Axis], y_name: str) -> tuple[Figure, dict[Setting, Axes]]:
    settings = spread_settings([len(axis.levels) for axis in axes[:-2]], MOST_PANELS)
    titles = [", ".join(map(Axis.text, axes, setting)) for setting in settings]
    figure, panels = new_panels(titles, label(axes[-1].name), y_name)
    return figure, dict(zip(settings, panels, strict=True))


def _series(axes: Sequence[Axis], panel: Setting) -> Mapping[Setting, str]:
    """The setting and the colour of each line in a panel."""
    if len(axes) == 1:
        return {(): "C0"}
    picks = spread(len(axes[-2].levels), MOST_LINES)
    colors = [f"C{index}" for index in range(len(picks))] if axes[-2].is_named else shades(len(picks))
    return {(*panel, pick): color for pick, color in zip(picks, colors, strict=True)}


def _lines(
    axes: Sequence[Axis], line: _Line, name: str, is_partial: Callable[[Setting], _Mask] | None = None
) -> tuple[Figure, dict[Setting, Axes]]:
    figure, panels = _panels(axes, name)
    for panel, plot in panels.items():
        series = _series(axes, panel)
        for number, (setting, color) in enumerate(series.items()):
            words = axes[-2].span(setting[-1], setting[-1]) if setting else None
            aside = 0.06 * (number - (len(series) - 1) / 2)
            _draw(
                plot,
                axes[-1],
                line(setting),
                color,
                words,
                aside,
                is_partial(setting) if is_partial else None,
            )
    if len(axes) > 1:
        figure.legend(
            *plot.get_legend_handles_labels(),
            title=QUANTITIES[axes[-2].name].title,
            loc="outside right center",
        )
    return figure, panels


def _draw(
    axes: Axes,
    along: Axis,
    estimate: Estimate,
    color: str,
    words: str | None = None,
    aside: float = 0.0,
    partial: _Mask | None = None,
) -> None:
    """One line with its intervals. Names have points, set `aside` from their ticks, and no line."""
    drawn = spread(len(along.levels), _MOST_POINTS)
    x = np.add(drawn, aside) if along.is_named else np.take(along.levels, drawn)
    value, low, high = (each[drawn] for each in estimate[:3])
    is_marked = along.is_named or len(drawn) <= _MOST_MARKED
    style = "o" if along.is_named else "o-" if is_marked else "-"
    axes.plot(x, value, style, color=color, markersize=4, linewidth=1.4, label=words)
    if is_marked:
        axes.vlines(x, np.fmin(low, value), np.fmax(high, value), color, linewidth=1.2, alpha=0.7)
    else:
        axes.fill_between(x, np.fmin(low, value), np.fmax(high, value), color=color, alpha=0.2, linewidth=0)
    if partial is not None and (hollow := partial[drawn]).any():
        axes.plot(x[hollow], value[hollow], "o", color=color, markerfacecolor="white", markersize=5)
    if along.is_named:
        axes.set_xticks(drawn, [along.span(index, index) for index in drawn])
        axes.set_xlim(-0.5, drawn[-1] + 0.5)
    elif all(isinstance(level, int) for level in along.levels):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def _is_partial(grid: Grid, measure: str, setting: Setting) -> _Mask:
    """Whether some of each condition's trials lack the measure."""
    lacking: _Mask = (~np.isfinite(grid.values[measure][setting]) & (grid.trials[setting] >= 0)).any(axis=-1)
    return lacking


def _mark_level(axes: Axes, level: float, words: str) -> None:
    axes.axhline(level, color="crimson", linewidth=1, linestyle="--")
    place = {"xycoords": axes.get_yaxis_transform(), "xytext": (0, 2), "textcoords": "offset points"}
    axes.annotate(words, (1, level), ha="right", va="bottom", color="crimson", **place)  # type: ignore[arg-type]


def _suits_a_map(grid: Grid, least_levels: int) -> bool:
    last = grid.axes[-2:]
    return len(last) == 2 and all(not axis.is_named and len(axis.levels) >= least_levels for axis in last)


def _maps(
    grid: Grid, line: _Line, name: str, limits: Sequence[float], unit: str, least: tuple[float, float]
) -> Figure:
    """A colour for each condition of the last two axes, and a line where it passes each limit."""
    figure, panels = _panels(grid.axes, label(grid.axes[-2].name))
    rows, columns = (spread(len(axis.levels), _MOST_POINTS) for axis in grid.axes[-2:])
    y, x = np.take(grid.axes[-2].levels, rows), np.take(grid.along.levels, columns)
    maps = np.array([[line((*panel, row)).value[columns] for row in rows] for panel in panels])
    scale = Normalize(np.nanmin(maps, initial=least[0]), np.nanmax(maps, initial=least[1]))
    for axes, values in zip(panels.values(), maps, strict=True):
        mesh = axes.pcolormesh(x, y, values, norm=scale, cmap="YlGnBu", shading="nearest", rasterized=True)
        axes.grid(False)
        axes.set_facecolor("0.8")
        for limit in limits:
            if (values < limit).any() and (values >= limit).any():
                axes.contour(x, y, values, [limit - 1e-6], colors="crimson", linewidths=1.5)
    bar = figure.colorbar(mesh, ax=list(panels.values()), label=name)
    for limit in limits:
        bar.ax.axhline(limit, color="crimson", linewidth=1.5)
        axes.plot([], [], color="crimson", label=f"boundary at {limit:g}{unit}")
    if limits:
        figure.legend(loc="outside lower center")
    return figure
