"""The many-body solver's step rates, iterations and tolerances. None of them describes the physical world."""

from typing import NamedTuple


class Accuracy(NamedTuple):
    """How finely an island is stepped."""

    longest_step_s: float
    longest_stride_mm: float  # the furthest that two surfaces may close in one step
    iterations: int  # over all contacts, in each step
    impact_passes: int  # how often in one step a blow may be handed on to the next stone
    impact_iterations: int  # over the contacts that strike, in each pass
    least_impact_mm_s: float  # a slower approach is left to the ordinary iterations, and does not bounce
    touch_mm: float  # bodies this near have a contact, even if neither moves
    gap_tolerance_mm: float
    wake_depth: int  # a fast stone wakes those that are up to so many contacts away
    sums_in_float64: bool  # whether velocities are summed apart in float64, which keeps momentum to rounding


# Somebody may follow each of a few stones.
FINE = Accuracy(
    longest_step_s=1 / 4000,
    longest_stride_mm=0.05,
    iterations=8,
    impact_passes=48,
    impact_iterations=24,
    least_impact_mm_s=0.0,
    touch_mm=0.008,
    gap_tolerance_mm=2e-5,
    wake_depth=24,
    sums_in_float64=True,
)
# A pile is chaotic, so only its statistics count.
COARSE = Accuracy(
    longest_step_s=1 / 1000,
    longest_stride_mm=1.5,
    iterations=5,
    impact_passes=2,
    impact_iterations=2,
    least_impact_mm_s=30.0,
    touch_mm=0.02,
    gap_tolerance_mm=3e-4,
    wake_depth=12,
    sums_in_float64=False,
)


class Settings(NamedTuple):
    """All that can be tuned in the many-body solver."""

    fine: Accuracy = FINE
    coarse: Accuracy = COARSE
    most_fine_stones: int = 20  # a larger island is stepped coarsely
    # A pile that is put in at rest has no forces yet, and would sag while long steps found them.
    finding_forces_s: float = 0.04
    refinement: int = 1  # divides every step

    # A stone is paired with all that it could touch before it, or the other, has strayed so far.
    margin_mm: float = 2.0

    # A contact that already bears a force bounces only above this, or the iterations' own error would.
    least_relayed_mm_s: float = 30.0
    least_audible_mm_s: float = 25.0  # a slower impact between two stones is not reported

    # An overlap beyond the allowed one is undone, by this share in each step and no faster than this.
    allowed_overlap_mm: float = 0.002
    recovery_share: float = 0.25
    recovery_mm_s: float = 30.0

    # A stone counts as fast for a while after it last had this speed.
    fast_mm_s: float = 5.0
    fast_for_s: float = 0.1
    # A stone that is so many contacts from the nearest fast one is buried, and sleeps until all are slow.
    buried_depth: int = 15
