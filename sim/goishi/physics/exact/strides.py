"""Long steps, or strides, for a lone stone that rolls or spins without slip. Most of a drop's time passes so.

The equations are those of `lone_forces.py`. Rolling fixes the height and the velocity, which leaves nine
unknowns: x, y, the quaternion and ω. A stride is a step of Tsitouras's fifth-order Runge-Kutta method (2011),
and the samples within it come from that method's fourth-order interpolant. It is kept only if its estimated
error is a tiny share of what the rolling resistance does in a short step, so a lossless stone takes none.
Reversals, slips and passages between cap and bevel are left to the short steps of `lone_stone.py`.
"""

import math

import numpy as np
from numpy.typing import NDArray

from goishi.physics.exact.geometry import lowest
from goishi.physics.exact.lanes import Vector, minimum
from goishi.physics.exact.lone_forces import Regime, gripped, quaternion_rate, renormalized
from goishi.physics.exact.lone_model import (
    CONTACT_MM,
    HOLD_PER_S,
    SLIP_MM_S,
    STEP_RAD,
    TURN_RAD_S,
    LoneModel,
    LoneState,
)
from goishi.physics.exact.lone_stone import fastest_rad_s, shortened, until_spin_stops, until_stopped
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.vectors import ZERO, Quaternion, axis_of, cross, dot, horizontal, plus_cross, scaled
from goishi.physics.laws import REST_SPIN_RAD_S, RUNAWAY_MM

Array = NDArray[np.float64]
_Unknowns = tuple[float, float, float, float, float, float, float, float, float]
_Interpolant = tuple[_Unknowns, _Unknowns, _Unknowns, _Unknowns, _Unknowns]

STAGES_SHAPE = (7, 9)  # of the room that `roll` needs for the unknowns' rates
# How many short steps one stride may stand for.
_MOST_STEPS = 6.0
_FEWEST_STEPS = 2.0
_ERROR_SHARE = 1e-2  # of the change of spin that the rolling resistance makes in a short step

# Row i weighs the earlier stages for the stage i + 1. The last is the end of the stride.
_WEIGHTS = np.array([
    [0.161, 0, 0, 0, 0, 0],
    [-0.008480655492356989, 0.335480655492357, 0, 0, 0, 0],
    [2.8971530571054935, -6.359448489975075, 4.3622954328695815, 0, 0, 0],
    [5.325864828439257, -11.748883564062828, 7.4955393428898365, -0.09249506636175525, 0, 0],
    [5.86145544294642, -12.92096931784711, 8.159367898576159, -0.071584973281401, -0.028269050394068383, 0],
    [0.09646076681806523, 0.01, 0.4798896504144996, 1.379008574103742, -3.290069515436081, 2.324710524099774],
])  # fmt: skip
_ERROR = np.array([
    -0.001780011052225777, -0.0008164344596567469, 0.007880878010261995, -0.1447110071732629,
    0.5823571654525552, -0.45808210592918697, 1 / 66,
])  # fmt: skip
# The interpolant is the cubic through both ends and their rates, plus θ²(1 − θ)² times this sum.
_BULGE = np.array([
    -1.0530884977290216, 0.1017, 2.490627285651253, -16.548102889244902,
    47.37952196281928, -34.87065786149661, 2.5,
])  # fmt: skip
_ZEROS: _Unknowns = (0.0,) * 9


@compiled
def roll(
    model: LoneModel, state: LoneState, rows: Array, row: int, interval_s: float, stages: Array
) -> tuple[LoneState, int, float]:
    """Take as many strides as suit a stone from the sample before `row`, and write the rows that they pass.

    Return its state, the next row, and the time until that row.
    """
    left_s = interval_s
    (x, y, _), (qx, qy, qz, qw), _, (wx, wy, wz) = state
    start = x, y, qx, qy, qz, qw, wx, wy, wz
    # A stopped spin must not die away much quicker than the longest stride, or strides would be unstable.
    hold_per_s = minimum(HOLD_PER_S, 2 * model.wobble_rad_s / (_MOST_STEPS * model.step_rad))
    rolling = horizontal(_spin(start)) > TURN_RAD_S
    regime = Regime(True, False, rolling, abs(wz) > TURN_RAD_S, ZERO, hold_per_s)
    if not (_may_stride(model, regime, state) and _find_rates(model, regime, start, stages, 0)):
        return state, row, left_s

    resistance = -model.law.rolling_mm * model.gravity[2] / model.inertia.diametral
    tolerance = _ERROR_SHARE * resistance * (model.step_rad / STEP_RAD) ** 4
    longest_s = math.inf
    has_moved = False
    while row < len(rows) and not has_run_away(model, start[1]):
        short_s = model.step_rad / fastest_rad_s(model, _spin(start))
        h = minimum(_MOST_STEPS * short_s, longest_s)
        h = _before_any_change(model, regime, start, _spin(_stage(stages, 0)), h)
        if h < _FEWEST_STEPS * minimum(short_s, interval_s):
            break
        end, grips = _stride(model, regime, start, h, stages)
        error = scaled(h, _spin(_weighed(stages, _ERROR)))
        is_accurate = dot(error, error) < (tolerance * short_s) ** 2
        if not (grips and is_accurate and _is_unchanged(model, regime, start, end)):
            longest_s = h / 2
            continue

        interpolant = _interpolant(start, end, h, stages)
        while left_s <= h and row < len(rows):
            write_row(rows, row, interval_s, _state(model, _interpolated(interpolant, left_s / h)))
            row += 1
            left_s += interval_s
        left_s -= h
        longest_s = 2 * h
        start = end
        has_moved = True
        for index in range(9):  # the rates at the end of one stride start the next
            stages[0, index] = stages[6, index]
    return _state(model, start) if has_moved else state, row, left_s


@inlined
def has_run_away(model: LoneModel, y_mm: float) -> bool:
    """Return whether a stone at this y has gone so far down a slope that its trial ends."""
    return model.gravity[1] < 0 and y_mm < -RUNAWAY_MM


@inlined
def write_row(rows: Array, row: int, interval_s: float, state: LoneState) -> None:
    """Write a sample's time and state in a row of a trace."""
    rows[row, 0] = row * interval_s
    rows[row, 1], rows[row, 2], rows[row, 3] = state[0]
    rows[row, 4], rows[row, 5], rows[row, 6], rows[row, 7] = state[1]
    rows[row, 8], rows[row, 9], rows[row, 10] = state[2]
    rows[row, 11], rows[row, 12], rows[row, 13] = state[3]


@inlined
def read_row(rows: Array, row: int) -> LoneState:
    """Return the state in a row of a trace."""
    return (
        (rows[row, 1], rows[row, 2], rows[row, 3]),
        (rows[row, 4], rows[row, 5], rows[row, 6], rows[row, 7]),
        (rows[row, 8], rows[row, 9], rows[row, 10]),
        (rows[row, 11], rows[row, 12], rows[row, 13]),
    )


@inlined
def _may_stride(model: LoneModel, regime: Regime, state: LoneState) -> bool:
    """Return whether a stone touches the board, and turns there without slip against a resistance."""
    position, quaternion, velocity, spin = state
    if not model.law.rolling_mm or _is_slow(regime, spin):
        return False
    r, _ = lowest(model.profile, axis_of(quaternion), spin)
    slip = plus_cross(velocity, spin, r)
    return position[2] + r[2] <= CONTACT_MM and dot(slip, slip) <= (SLIP_MM_S / 100) ** 2


@inlined
def _is_slow(regime: Regime, spin: Vector) -> bool:
    """Return whether a stone's rolling, or its spin if it is held from rolling, is too slow for strides."""
    return (horizontal(spin) if regime.rolling else abs(spin[2])) < REST_SPIN_RAD_S


@inlined
def _before_any_change(
    model: LoneModel, regime: Regime, now: _Unknowns, spin_rate: Vector, h: float
) -> float:
    """Return the stride h, less if it would reach a reversal or the cap's edge, or 0 if none can be taken."""
    axis = _axis(now)
    spin = _spin(now)
    if _is_slow(regime, spin) or (model.profile.flat_base and axis[2] > 0):
        return 0.0
    if regime.spinning != (abs(spin[2]) > TURN_RAD_S):
        return 0.0
    # A swing slows ever faster towards its peak, so it stops sooner than its rate says, by up to this factor.
    haste = 1 + (h * model.wobble_rad_s) ** 2 / 2
    h = until_stopped(h, spin, scaled(haste, spin_rate), TURN_RAD_S, 0.0)
    h = until_spin_stops(h, spin, spin_rate)
    within_cap = abs(axis[2]) - model.profile.cap_cosine
    nearing_edge = -math.copysign(1.0, within_cap * axis[2]) * cross(spin, axis)[2]
    return shortened(h, 0.9 * abs(within_cap), nearing_edge)


@inlined
def _stride(
    model: LoneModel, regime: Regime, start: _Unknowns, h: float, stages: Array
) -> tuple[_Unknowns, bool]:
    """Fill all stages but the first. Return the unknowns after h, and whether the stone grips throughout."""
    end = start
    for stage in range(1, 7):
        end = start
        for earlier in range(stage):
            end = _plus(end, h * _WEIGHTS[stage - 1, earlier], _stage(stages, earlier))
        if not _find_rates(model, regime, end, stages, stage):
            return end, False
    return end, True


@inlined
def _is_unchanged(model: LoneModel, regime: Regime, start: _Unknowns, end: _Unknowns) -> bool:
    """Return whether a stride ends on the same part of the stone as it began, and turning the same ways."""
    before = _spin(start)
    after = _spin(end)
    edge = model.profile.cap_cosine
    if regime.rolling:
        rolls_alike = before[0] * after[0] + before[1] * after[1] > 0
    else:
        rolls_alike = horizontal(after) <= TURN_RAD_S
    spins_alike = before[2] * after[2] > 0 if regime.spinning else abs(after[2]) <= TURN_RAD_S
    return rolls_alike and spins_alike and (abs(_axis(start)[2]) < edge) == (abs(_axis(end)[2]) < edge)


@inlined
def _find_rates(model: LoneModel, regime: Regime, now: _Unknowns, stages: Array, stage: int) -> bool:
    """Keep the unknowns' rates of change as a stage, and return whether the stone grips."""
    axis = _axis(now)
    spin = _spin(now)
    r, r_rate = lowest(model.profile, axis, spin)
    _, spin_rate, grips = gripped(model, regime, axis, r, r_rate, spin)
    rates = stages[stage]
    rates[0], rates[1], _ = cross(r, spin)
    rates[2], rates[3], rates[4], rates[5] = quaternion_rate(_quaternion(now), spin)
    rates[6], rates[7], rates[8] = spin_rate
    return grips


@inlined
def _interpolant(start: _Unknowns, end: _Unknowns, h: float, stages: Array) -> _Interpolant:
    """Return the terms from which `_interpolated` finds the unknowns within a stride."""
    gain = _plus(end, -1.0, start)
    early = _plus(_plus(_ZEROS, h, _stage(stages, 0)), -1.0, gain)
    late = _plus(gain, -h, _stage(stages, 6))
    return start, gain, early, late, _plus(_ZEROS, h, _weighed(stages, _BULGE))


@inlined
def _interpolated(interpolant: _Interpolant, done: float) -> _Unknowns:
    """Return the unknowns when this share of a stride is done."""
    start, gain, early, late, bulge = interpolant
    both = done * (1 - done)
    cubic = _plus(_plus(_plus(start, done, gain), both * (1 - done), early), both * done, late)
    return _plus(cubic, both * both, bulge)


@inlined
def _state(model: LoneModel, now: _Unknowns) -> LoneState:
    """Return the whole state of a rolling stone that has these unknowns."""
    spin = _spin(now)
    r, _ = lowest(model.profile, _axis(now), spin)
    return (now[0], now[1], -r[2]), renormalized(_quaternion(now)), cross(r, spin), spin


@inlined
def _quaternion(now: _Unknowns) -> Quaternion:
    return now[2], now[3], now[4], now[5]


@inlined
def _axis(now: _Unknowns) -> Vector:
    return axis_of(_quaternion(now))


@inlined
def _spin(now: _Unknowns) -> Vector:
    return now[6], now[7], now[8]


@inlined
def _stage(stages: Array, i: int) -> _Unknowns:
    k = stages[i]
    return k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7], k[8]


@inlined
def _weighed(stages: Array, weights: Array) -> _Unknowns:
    """Return the sum of the stages, each times its weight."""
    total = _ZEROS
    for stage in range(7):
        total = _plus(total, weights[stage], _stage(stages, stage))
    return total


@inlined
def _plus(a: _Unknowns, s: float, b: _Unknowns) -> _Unknowns:
    """Return a + s·b."""
    return (
        a[0] + s * b[0], a[1] + s * b[1], a[2] + s * b[2], a[3] + s * b[3], a[4] + s * b[4],
        a[5] + s * b[5], a[6] + s * b[6], a[7] + s * b[7], a[8] + s * b[8],
    )  # fmt: skip
