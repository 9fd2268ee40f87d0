"""The results of a trial. Their names, order, columns and labels all follow from this one declaration."""

from dataclasses import dataclass
from typing import Annotated

from goishi.core.quantities import Quantity, quantities_of

UP = "up"
DOWN = "down"
RIM = "rim"

_Figure = float | None


@dataclass(frozen=True, kw_only=True)
class Results:
    """What a trial measured. A figure that does not exist, such as a moving stone's resting tilt, is None."""

    settled: Annotated[bool, Quantity("Whether everything ended at rest.")]
    reason: Annotated[str | None, Quantity("Why it did not settle.")] = None
    settle_time_s: Annotated[_Figure, Quantity("The last moment aloft, or over 0.5° from the resting tilt.")]
    stop_time_s: Annotated[_Figure, Quantity("The moment from which it no longer rocks, slides or spins.")]
    face: Annotated[
        str | None,
        Quantity("Whether it rests as it is played, upside down or on edge.", choices=(UP, DOWN, RIM)),
    ]
    rest_tilt_deg: Annotated[_Figure, Quantity("The tilt of its axis at rest.")]
    rest_height_mm: Annotated[_Figure, Quantity("The height of its centre of mass at rest.")]
    rest_x_mm: Annotated[_Figure, Quantity("Where its centre of mass rests, along x.", title="x")]
    rest_y_mm: Annotated[_Figure, Quantity("Where its centre of mass rests, along y.", title="y")]
    wobble_hz: Annotated[
        _Figure,
        Quantity("From the first full swing after any bounces.", title="Frequency of the first swing"),
    ]
    bounces: Annotated[int, Quantity("The impacts from which its lowest point rebounded.")]
    drift_mm: Annotated[float, Quantity("How far across the board it ended from where it began.")]
    peak_tilt_deg: Annotated[float, Quantity("The largest tilt of the run.")]
    simulated_s: Annotated[float, Quantity("The length of the run.")]
    solver: Annotated[str, Quantity("The solver that ran.")]
    # A result that has a default is printed only where it applies.
    neighbour_shift_mm: Annotated[
        _Figure, Quantity("The furthest that a neighbour moved.", title="Largest shift of a neighbour")
    ] = None
    neighbour_tilt_deg: Annotated[
        _Figure, Quantity("The steepest that a neighbour ended.", title="Largest tilt of a neighbour")
    ] = None


RESULTS = quantities_of(Results)
