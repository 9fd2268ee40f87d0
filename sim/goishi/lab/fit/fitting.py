"""The rolling resistance of a real stone, from its wobble, and whether the model explains that wobble."""

import math
from dataclasses import dataclass, replace

import numpy as np

from goishi.equipment.materials import Material
from goishi.equipment.stones import StoneKind
from goishi.errors import InputError
from goishi.lab.fit.laws import Laws, Stretch, Support, fit_laws
from goishi.lab.fit.measurement import Measurement, frame_step
from goishi.lab.fit.rolling import RollingDecay
from goishi.lab.fit.swings import LEAST_SWINGS, find_wobbles
from goishi.lab.fit.wobble import Wobble
from goishi.lab.trace import Array

FITTED_FIGURES = ("rolling_mm", "rolling_mm_per_rad_s")  # of the stone's Material
_MOST_PACE_ERROR = 0.05
_SAME_STONE_PACES = 0.6, 1.6  # beyond these, it is the clock that is wrong
_LEAST_FRAMES_A_SWING = 2.3


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A stone's measured wobble beside the model's.

    The start tilt and the `measured_` figures come from the data alone, at the start of the widest release.
    The `predicted_` ones are the model's at that tilt, and None if it is beyond the cap.

    The resistance's lever arm is `rolling_mm` + `rolling_mm_per_rad_s` × the speed of rolling, and `law` says
    which of those terms the data support. One that they do not is 0. The `joint_` figures are of the fit in
    which both are free, even to be negative, with standard errors from the noise alone. The `rolling_error_`
    figures add to those how far the choice of a law moved each term.
    """

    material: Material  # the stone's own, with the fitted resistance
    law: Support
    rolling_error_mm: float
    rolling_error_mm_per_rad_s: float
    joint_mm: float
    joint_error_mm: float
    joint_mm_per_rad_s: float
    joint_error_mm_per_rad_s: float
    joint_correlation: float
    start_tilt_deg: float
    measured_hz: float
    predicted_hz: float | None
    measured_decay_deg_s: float
    predicted_decay_deg_s: float | None
    residual_deg: float
    misfit: str | None  # why the model does not explain the data
    stretches: list[Stretch]
    laws: Laws
    measurement: Measurement

    @property
    def rolling_mm(self) -> float:
        """The constant term of the rolling resistance, as a lever arm."""
        return self.material.rolling_mm

    @property
    def rolling_mm_per_rad_s(self) -> float:
        """The term of the rolling resistance that is proportional to the speed of rolling."""
        return self.material.rolling_mm_per_rad_s

    @property
    def resistance_text(self) -> str:
        """The supported terms with their errors, in words."""
        terms = (
            (self.rolling_mm, self.rolling_error_mm, "mm"),
            (self.rolling_mm_per_rad_s, self.rolling_error_mm_per_rad_s, "mm per rad/s"),
        )
        return " and ".join(f"{_with_error(value, error)} {unit}" for value, error, unit in terms if value)

    @property
    def fits(self) -> bool:
        """Whether the model explains the measurement. If it does not, `misfit` says why."""
        return self.misfit is None

    @property
    def releases(self) -> int:
        """How many releases of the stone were fitted together."""
        return len(self.stretches)

    def describe(self) -> dict[str, object]:
        """Return the fit as `goishi fit --json` prints it."""
        names = (
            "law", "rolling_mm", "rolling_error_mm", "rolling_mm_per_rad_s", "rolling_error_mm_per_rad_s",
            "joint_mm", "joint_error_mm", "joint_mm_per_rad_s", "joint_error_mm_per_rad_s",
            "joint_correlation", "start_tilt_deg", "measured_hz", "predicted_hz",
            "measured_decay_deg_s", "predicted_decay_deg_s", "residual_deg", "releases", "fits",
        )  # fmt: skip
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        verdict = "the model fits" if self.fits else "the model does not explain the wobble"
        return f"<Fit: rolling resistance {self.resistance_text}, {self.measured_hz:.2f} Hz; {verdict}>"


def fit_rolling(measurement: Measurement, kind: StoneKind) -> Fit:
    """Fit one law of rolling resistance to every release in a measurement, from whatever source.

    The tilt may be unsigned, or signed about any level. A wobble that the model does not explain gives a
    result whose `fits` is false. Raises InputError if there is no decaying wobble of this stone.
    """
    model = RollingDecay(kind.shape)
    wobbles = _wobbles_in_true_time(measurement, model)
    widest = max(wobbles, key=lambda wobble: wobble.start_tilt_deg)
    stretches = _stretches(wobbles, model, kind.material.friction)
    laws = fit_laws(stretches)
    chosen = laws.chosen
    joint = laws.both
    mm, mm_per_rad_s = (float(f"{term:.4g}") for term in chosen.resistance)
    misses_deg = np.concatenate(list(map(Stretch.misses_deg, stretches, chosen.amplitudes_deg)))
    start_deg = widest.start_tilt_deg
    misfits = filter(None, (_decay_misfit(laws, len(stretches)), _pace_misfit(stretches, model)))
    on_cap = start_deg < model.cap_deg
    return Fit(
        material=replace(kind.material, rolling_mm=mm, rolling_mm_per_rad_s=mm_per_rad_s),
        law=laws.support,
        rolling_error_mm=laws.errors.mm,
        rolling_error_mm_per_rad_s=laws.errors.mm_per_rad_s,
        joint_mm=joint.resistance.mm,
        joint_error_mm=joint.errors.mm,
        joint_mm_per_rad_s=joint.resistance.mm_per_rad_s,
        joint_error_mm_per_rad_s=joint.errors.mm_per_rad_s,
        joint_correlation=joint.correlation,
        start_tilt_deg=start_deg,
        measured_hz=widest.start_hz,
        predicted_hz=float(model.hz(start_deg)) if on_cap else None,
        measured_decay_deg_s=widest.start_decay_deg_s,
        predicted_decay_deg_s=model.decay_deg_s(start_deg, chosen.resistance) if on_cap else None,
        residual_deg=math.sqrt(misses_deg @ misses_deg / max(sum(part.freedom for part in stretches), 1)),
        misfit="; and ".join(misfits) or None,
        stretches=stretches,
        laws=laws,
        measurement=measurement,
    )


def _with_error(value: float, error: float) -> str:
    """Return a figure and its error, to the error's second digit but to no more than four of its own."""
    places = max(0, min(1 - math.floor(math.log10(error)), 3 - math.floor(math.log10(value))))
    return f"{value:.{places}f} ± {max(error, 10**-places):.{places}f}"


def paces_of(wobble: Wobble, time_s: Array, model: RollingDecay) -> Array:
    """Return the measured frequency at each time, over the model's at the measured amplitude."""
    return np.asarray(wobble.phase.deriv()(time_s) / math.tau / model.hz(wobble.amplitude_deg(time_s)))


def _wobbles_in_true_time(measurement: Measurement, model: RollingDecay) -> list[Wobble]:
    """Return the releases, unless the frames are too few for this stone or their clock cannot be right."""
    fps = 1 / frame_step(measurement.time_s)
    stone_hz = float(model.hz(0))
    has_too_few = fps < _LEAST_FRAMES_A_SWING * stone_hz
    too_few = InputError(
        f"{fps:.3g} frames a second are too few for a stone that rocks at {stone_hz:.1f} Hz; "
        "film it faster or, if this is slow motion, give `fps`"
    )
    try:
        wobbles = find_wobbles(measurement)
    except InputError:
        if has_too_few:
            raise too_few from None
        raise
    longest = max(wobbles, key=lambda wobble: wobble.swings)
    time_s = longest.frames.time_s
    pace = float(np.median(paces_of(longest, time_s, model)))
    hz = longest.swings / np.ptp(time_s)
    # Too few frames show a slower wobble, but so does a slow clock, which leaves many frames to a swing.
    if has_too_few and 1 < fps < 8 * hz:
        raise too_few
    if _SAME_STONE_PACES[0] < pace < _SAME_STONE_PACES[1]:
        return wobbles
    if 0.7 < 1000 * pace < 1.4:
        advice = "if the times are in milliseconds, put (ms) in their heading"
    elif pace < 1:
        advice = f"if it is slow motion, give `fps`, the rate at which it was shot (about {fps / pace:.0f})"
    else:
        advice = "check the stone's size, and `fps` or the unit of the times"
    raise InputError(f"it rocks at {hz:.3g} Hz, and this stone would at {hz / pace:.1f} Hz; {advice}")


def _stretches(wobbles: list[Wobble], model: RollingDecay, friction: float) -> list[Stretch]:
    """Return the part of each release in which the stone grips the board with its cap."""
    widest_deg = model.gripping_deg(friction)
    stretches = []
    for wobble in wobbles:
        frames = wobble.frames.part(wobble.amplitude_deg(wobble.frames.time_s) <= widest_deg)
        if len(frames.time_s) and np.ptp(wobble.phase(frames.time_s)) > math.tau * (LEAST_SWINGS - 1):
            stretches.append(Stretch(wobble, frames, model))
    if not stretches:
        raise InputError(
            f"it has too few swings below {widest_deg:.0f}°, above which this stone slips or leaves its cap; "
            "check the tilt's unit, and film it until the stone rests"
        )
    return stretches


def _decay_misfit(laws: Laws, releases: int) -> str | None:
    if laws.support != "neither":
        return None
    subject = "the wobble does not" if releases == 1 else f"the {releases} releases do not"
    return (
        f"{subject} die down as one rolling resistance would have it, whether constant or growing with speed "
        f"(the amplitude departs from the best by {laws.departure:.1%} of its fall)"
    )


def _pace_misfit(stretches: list[Stretch], model: RollingDecay) -> str | None:
    paces = np.concatenate([paces_of(part.wobble, part.frames.time_s, model) for part in stretches])
    amplitudes_deg = np.concatenate([part.wobble.amplitude_deg(part.frames.time_s) for part in stretches])
    pace = float(np.average(paces, weights=amplitudes_deg**2))
    if abs(pace - 1) <= _MOST_PACE_ERROR:
        return None
    return f"it rocks at {pace:.0%} of the frequency that its size and bevel give (check them, and `fps`)"
