"""A fit, drawn over its measurement."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from goishi.lab import plots
from goishi.lab.fit.fitting import Fit
from goishi.lab.fit.laws import Stretch
from goishi.lab.trace import Array

_MOST_POINTS = 5_000  # in one release
_POINTS_A_HALF_SWING = 24
_VERDICTS = {
    "constant": "A constant resistance is enough",
    "proportional": "A resistance proportional to speed is enough",
    "both": "The data need both a constant term and one proportional to speed",
    "undecided": "Taken as constant, but one proportional to speed fits as well",
}


def fit_figure(fit: Fit) -> Figure:
    """Return a figure with a row for each release's swings, and one that compares the laws."""
    figure = Figure((10, 3.6 + 2.6 * fit.releases), layout="constrained")
    grid = figure.add_gridspec(fit.releases + 1, 2)
    verdict = _VERDICTS[fit.law] if fit.fits else "The model does not explain this wobble"
    figure.suptitle(f"Rolling resistance {fit.resistance_text}\n{verdict}")
    for index in range(fit.releases):
        _draw_swings(figure.add_subplot(grid[index, :]), fit, index)
    widest = max(range(fit.releases), key=lambda index: fit.laws.chosen.amplitudes_deg[index][0])
    _draw_laws(figure.add_subplot(grid[-1, 0]), figure.add_subplot(grid[-1, 1]), fit, widest)
    return figure


def _draw_swings(axes: Axes, fit: Fit, index: int) -> None:
    """Draw one release from the hold to rest, with the model's swing through the frames that it fitted."""
    stretch = fit.stretches[index]
    amplitude_deg = fit.laws.chosen.amplitudes_deg[index]
    wobble = stretch.wobble
    fitted_s = stretch.frames.time_s
    first_s, last_s = wobble.frames.time_s[[0, -1]]
    # The swings below a tenth of the first, which are not fitted, may last as long again.
    until_s = min([2 * last_s - first_s, *(later.wobble.start_s for later in fit.stretches[index + 1 :])])
    frames = fit.measurement.between(first_s - 0.2 * (last_s - first_s), until_s)
    frames = frames.part(slice(None, None, 1 + len(frames.time_s) // _MOST_POINTS))
    swing_deg = frames.tilt_deg - wobble.level_deg(frames.time_s)
    axes.plot(frames.time_s, swing_deg, ".", color="0.25", markersize=3, label="measured", zorder=3)
    time_s = np.linspace(fitted_s[0], fitted_s[-1], int(_POINTS_A_HALF_SWING * stretch.halves[-1]))
    model_deg = np.interp(time_s, fitted_s, amplitude_deg) * stretch.carrier_at(time_s)
    model_deg += np.mean(stretch.swing_deg - amplitude_deg * stretch.carrier)  # each law has its own level
    axes.plot(time_s, model_deg, "C1", linewidth=1, label="fitted")
    reach_deg = 1.25 * wobble.start_tilt_deg + 2 * wobble.noise_deg  # a stray frame must not set the scale
    limits = (-1 if wobble.signed else -0.05) * reach_deg, reach_deg
    axes.set(xlabel="Time (s)", ylabel=plots.label("tilt_deg"), ylim=limits, xmargin=0.01)
    if fit.releases > 1:
        axes.set_title(f"Release {index + 1}", loc="left", fontsize=10)
    axes.legend(loc="upper right", ncols=2)


def _draw_laws(fall: Axes, misses: Axes, fit: Fit, index: int) -> None:
    """Draw the amplitude of each swing in one release, beside the best fit of each law."""
    stretch = fit.stretches[index]
    laws = fit.laws
    swing_s, _ = _by_swing(stretch, stretch.carrier * stretch.frames.time_s)
    measured_deg, errors_deg = _by_swing(stretch, stretch.swing_deg)
    fall.errorbar(swing_s, measured_deg, errors_deg, fmt=".", color="0.25", label="measured", zorder=3)
    drawn = [("constant", laws.constant, "C0"), ("proportional to speed", laws.proportional, "C2")]
    for name, estimate, color in drawn + [("both", laws.both, "C3")] * (laws.chosen is laws.both):
        gaps_deg, _ = _by_swing(stretch, stretch.misses_deg(estimate.amplitudes_deg[index]))
        fall.plot(swing_s, measured_deg - gaps_deg, color, linewidth=1.2, label=name)
        misses.errorbar(swing_s, gaps_deg, errors_deg, fmt=".-", color=color, linewidth=0.8)
    title = "The best fit of each law" + (f", in release {index + 1}" if fit.releases > 1 else "")
    fall.set(xlabel="Time (s)", ylabel="Amplitude (°)", ylim=(0, None))
    fall.set_title(title, fontsize=10)
    fall.legend()
    misses.axhline(0, color="black", linewidth=0.8)
    misses.set(xlabel="Time (s)", ylabel="Measured less fitted (°)")
    misses.set_title("What each law leaves, ± one standard error", fontsize=10)


def _by_swing(stretch: Stretch, tilts_deg: Array) -> tuple[Array, Array]:
    """Return the amplitude that the frames' tilts have in each whole swing, and that amplitude's error."""
    swing = (stretch.halves // 2).astype(int)
    weights = np.bincount(swing, stretch.carrier**2)
    kept = weights > np.median(weights) / 2
    amplitude_deg = np.bincount(swing, stretch.carrier * tilts_deg)[kept] / weights[kept]
    return amplitude_deg, stretch.wobble.tuned_noise_deg / np.sqrt(weights[kept])
