"""The rolling resistance that makes a simulated stone decay as a measured one does."""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.optimize import least_squares

from goishi.errors import InputError
from goishi.experiments.drop import Drop, run_drop
from goishi.lab import plots
from goishi.lab.measurement import Measurement
from goishi.model.stones import StoneKind
from goishi.physics.release import Release
from goishi.physics.theory import rocking_period_s

Array = NDArray[np.float64]

_MOST_POINTS = 4000
_PACES = np.geomspace(0.72, 1.38, 131)  # of the real stone over the simulated one, to search among
_LEAST_EXPLAINED = 0.7
_LAST_SHARE = 0.15  # of the first swing


@dataclass(frozen=True, eq=False)
class Fit:
    kind: StoneKind  # with the fitted resistance
    rolling_error_mm: float  # one standard error, from the noise alone
    measured: Measurement  # about its level, from where the fit starts
    fitted_deg: Array
    start_deg: float
    pace: float
    decay_deg_s: float  # as the stone is simulated

    def figures(self) -> dict[str, float]:
        predicted_hz = 1 / rocking_period_s(self.kind.shape, math.radians(self.start_deg))
        return {
            "rolling_mm": self.kind.material.rolling_mm,
            "rolling_error_mm": self.rolling_error_mm,
            "start_tilt_deg": self.start_deg,
            "measured_hz": predicted_hz * self.pace,
            "predicted_hz": predicted_hz,
            "measured_decay_deg_s": self.decay_deg_s * self.pace,
            "predicted_decay_deg_s": self.decay_deg_s,
            "residual_deg": float(np.std(self.measured.tilt_deg - self.fitted_deg)),
        }

    def figure(self) -> Figure:
        figure, (axes,) = plots.new_figure()
        figures = self.figures()
        for side, style in (("measured", "."), ("predicted", "-")):
            name = f"{side}: {figures[f'{side}_hz']:.2f} Hz, {figures[f'{side}_decay_deg_s']:.2f}°/s"
            tilts = self.measured.tilt_deg if side == "measured" else self.fitted_deg
            axes.plot(self.measured.time_s, tilts, style, markersize=3, linewidth=0.8, label=name)
        title = f"Rolling resistance {figures['rolling_mm']:.4f} mm, drawn at the measured frequency"
        axes.set(xlabel="Time (s)", ylabel=plots.label("tilt_deg"), title=title)
        axes.legend()
        return figure


def fit_rolling(measurement: Measurement, kind: StoneKind) -> Fit:
    """The tilt may be signed or not, and about any level. Both readings are tried."""
    fits = [fit for signed in (True, False) if (fit := _fit(measurement, kind, signed))]
    if not fits:
        hz = 1 / rocking_period_s(kind.shape, 0.1)
        raise InputError(
            f"no decaying wobble near {hz:.1f} Hz, which this stone would have, fits the measurement; "
            "check its size, and that the columns are in seconds and degrees"
        )
    return min(fits, key=lambda fit: fit.figures()["residual_deg"])


def _fit(measurement: Measurement, kind: StoneKind, signed: bool) -> Fit | None:
    time_s, tilt = measurement
    level = float(np.median(tilt)) if signed else 0.0
    swing = np.abs(tilt - level)
    # Start within the first swing, after any time for which the stone was held.
    high = int(np.argmax(swing >= 0.8 * swing.max()))
    start = high + int(np.argmax(swing[high:] < 0.5 * swing.max()))
    # End while it still swings. Where it finally sticks is a matter of chance, which would mislead the fit.
    lively = np.flatnonzero(swing > _LAST_SHARE * swing.max())
    end = int(lively[int(0.995 * (len(lively) - 1))]) + 1 if len(lively) else 0
    kept = slice(start, end, max(1, (end - start) // _MOST_POINTS))
    time_s, tilt, top_deg = time_s[kept] - time_s[start], tilt[kept], math.degrees(kind.shape.bevel_tilt_rad)
    if len(time_s) < 20 or not 0.5 < swing.max() < top_deg:
        return None
    period_s = rocking_period_s(kind.shape, math.radians(swing.max()))

    def predict(start_deg: float, rolling_mm: float, pace: float | Array, lead: float) -> Array:
        """The simulated swing, joined `lead` of a period after its release."""
        material = replace(kind.material, friction=1.0, rolling_mm=rolling_mm)
        duration_s = min(1.4 * time_s[-1] + 2 * period_s, 60)
        trace = run_drop(
            Drop(
                replace(kind, material=material),
                Release(180 - start_deg if kind.shape.has_flat_base else start_deg),
                duration_s,
                "exact",
            )
        ).trace
        lean: Array = np.interp(
            np.multiply.outer(pace, time_s) + lead * period_s,
            trace.time_s,
            np.degrees(np.arcsin(trace.axis[:, 1])),
        )
        return lean if signed else np.abs(lean)

    # The misfit has a valley for every whole swing gained or lost, so the pace is searched for first.
    guesses = []
    for rolling_mm, lead in product((0.01, 0.025, 0.06, 0.15), np.arange(0.15, 1, 1 / 12)):
        misfits = ((predict(swing.max(), rolling_mm, _PACES, lead) + level - tilt) ** 2).sum(axis=1)
        guesses.append((misfits.min(), (swing.max(), rolling_mm, _PACES[misfits.argmin()], lead, level)))
    bounds = (0.2, 1e-4, 0.6, 0, -np.inf), (top_deg, 2, 1.6, 1.5, np.inf)
    best = min(
        (
            least_squares(
                lambda p: predict(*p[:4]) + p[4] - tilt,
                guess,
                bounds=bounds,
                x_scale=(1, 0.003, 0.003, 0.02, 0.1),
                diff_step=1e-4,  # wide enough to step over the solver's own events
                max_nfev=40,
            )
            for _, guess in sorted(guesses)[:4]
        ),
        key=lambda solution: solution.cost,
    )
    if np.var(best.fun) > (1 - _LEAST_EXPLAINED) * np.var(tilt):
        return None
    start_deg, rolling_mm, pace, _, level = best.x.tolist()
    error_mm = math.sqrt(np.linalg.pinv(best.jac.T @ best.jac)[1, 1] * np.var(best.fun))
    # Each half swing loses 2·arm/d of tilt.
    decay_deg_s = math.degrees(4 * rolling_mm / kind.shape.cap_offset_mm) / rocking_period_s(
        kind.shape, math.radians(start_deg / 2)
    )
    fitted = replace(kind, material=replace(kind.material, rolling_mm=round(rolling_mm, 5)))
    return Fit(
        fitted,
        error_mm,
        Measurement(time_s, tilt - level),
        tilt + best.fun - level,
        start_deg,
        pace,
        decay_deg_s,
    )
