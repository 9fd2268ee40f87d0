"""Long steps, or strides, for a lone stone that rolls without slip. Most of a drop's time passes so.

The equations are those of `lone_stone.py`. Rolling fixes the height and the velocity, which leaves nine
unknowns: x, y, the quaternion and ω. A stride is a step of Dormand and Prince's fifth-order method (1980),
and the samples within it come from Shampine's interpolant (1986). It is kept only if its estimated error is
a tiny share of what the rolling resistance does meanwhile, so a lossless stone takes none. Reversals, slips
and passages between cap and bevel are left to the short steps.
"""

import math

import numpy as np
from numpy.typing import NDArray

from goishi.physics.exact.geometry import lowest
from goishi.physics.exact.lanes import Vector
from goishi.physics.exact.lone_model import STEP_RAD, LoneModel, LoneState
from goishi.physics.exact.lone_stone import (
    CONTACT_MM,
    SLIP_MM_S,
    TURN_RAD_S,
    Regime,
    fastest_rad_s,
    gripped,
    rates_of,
    shortened,
    until_stopped,
)
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.vectors import ZERO, axis_of, cross, dot, horizontal, plus
from goishi.physics.laws import REST_SPIN_RAD_S, RUNAWAY_MM

Array = NDArray[np.float64]
_Unknowns = tuple[float, float, float, float, float, float, float, float, float]

STAGES_SHAPE = (7, 9)  # of the room that `roll` needs for the unknowns' rates
_MOST_STEPS, _FEWEST_STEPS = 4.0, 1.2  # the short steps that one stride stands for
_ERROR_SHARE = 1e-3

# Row i weighs the earlier stages for the stage i + 1. The last is the end of the stride.
_WEIGHTS = np.array([
    [1 / 5, 0, 0, 0, 0, 0],
    [3 / 40, 9 / 40, 0, 0, 0, 0],
    [44 / 45, -56 / 15, 32 / 9, 0, 0, 0],
    [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729, 0, 0],
    [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656, 0],
    [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
])  # fmt: skip
_ERROR = np.array([71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40])
# The interpolant is the cubic through both ends and their rates, plus θ²(1 − θ)² times this sum.
_BULGE = np.array([
    -12715105075 / 11282082432, 0, 87487479700 / 32700410799, -10690763975 / 1880347072,
    701980252875 / 199316789632, -1453857185 / 822651844, 69997945 / 29380423,
])  # fmt: skip
_ZEROS: _Unknowns = (0.0,) * 9


@compiled
def roll(
    model: LoneModel, state: LoneState, rows: Array, row: int, interval_s: float, stages: Array
) -> tuple[LoneState, int, float]:
    """Take as many strides as suit a stone from the sample before `row`, and write the rows that they pass.

    Return its state, the next row, and the time until that row.
    """
    (x, y, z), (qx, qy, qz, qw), velocity, spin = state
    left_s, start = interval_s, (x, y, qx, qy, qz, qw, spin[0], spin[1], spin[2])
    if not model.law.rolling_mm or horizontal(spin) < REST_SPIN_RAD_S:
        return state, row, left_s
    r, _ = lowest(model.profile, axis_of(state[1]), spin)
    slip = plus(velocity, 1.0, cross(spin, r))
    if z + r[2] > CONTACT_MM or dot(slip, slip) > (SLIP_MM_S / 100) ** 2:
        return state, row, left_s
    regime = Regime(True, False, True, abs(spin[2]) > TURN_RAD_S, ZERO)
    if not _find_rates(model, regime, start, stages, 0):
        return state, row, left_s

    resistance = -model.law.rolling_mm * model.gravity[2] / model.inertia.diametral
    tolerance, longest_s = _ERROR_SHARE * resistance * (model.step_rad / STEP_RAD) ** 4, math.inf
    while row < len(rows) and not has_run_away(model, start[1]):
        short_s = model.step_rad / fastest_rad_s(model, math.sqrt(dot(_spin(start), _spin(start))))
        turning = _spin(_stage(stages, 0))
        h = _before_any_change(model, regime, start, turning, min(_MOST_STEPS * short_s, longest_s))
        if h < _FEWEST_STEPS * min(short_s, interval_s):
            break
        end, grips = start, True
        for stage in range(1, 7):
            end = start
            for earlier in range(stage):
                end = _plus(end, h * _WEIGHTS[stage - 1, earlier], _stage(stages, earlier))
            grips &= _find_rates(model, regime, end, stages, stage)
        error = _spin(_weighed(stages, _ERROR))
        if not (grips and dot(error, error) < tolerance**2 and _is_unchanged(model, regime, start, end)):
            longest_s = h / 2
            continue

        gain = _plus(end, -1.0, start)
        early = _plus(_plus(_ZEROS, h, _stage(stages, 0)), -1.0, gain)
        late, bulge = _plus(gain, -h, _stage(stages, 6)), _weighed(stages, _BULGE)
        while left_s <= h and row < len(rows):
            done = left_s / h
            both = done * (1 - done)
            cubic = _plus(_plus(_plus(start, done, gain), both * (1 - done), early), both * done, late)
            write_row(rows, row, interval_s, _state(model, _plus(cubic, both * both * h, bulge)))
            row, left_s = row + 1, left_s + interval_s
        state, left_s, longest_s = _state(model, end), left_s - h, 2 * h
        start = end
        for index in range(9):
            stages[0, index] = stages[6, index]
    return state, row, left_s


@inlined
def has_run_away(model: LoneModel, y_mm: float) -> bool:
    return model.gravity[1] < 0 and y_mm < -RUNAWAY_MM


@inlined
def write_row(rows: Array, row: int, interval_s: float, state: LoneState) -> None:
    rows[row, 0] = row * interval_s
    rows[row, 1], rows[row, 2], rows[row, 3] = state[0]
    rows[row, 4], rows[row, 5], rows[row, 6], rows[row, 7] = state[1]
    rows[row, 8], rows[row, 9], rows[row, 10] = state[2]
    rows[row, 11], rows[row, 12], rows[row, 13] = state[3]


@inlined
def _before_any_change(model: LoneModel, regime: Regime, now: _Unknowns, turning: Vector, h: float) -> float:
    """The stride h, or less if it would reach a reversal or the edge of the cap. 0 if none can be taken."""
    a, spin = _axis(now), _spin(now)
    if horizontal(spin) < REST_SPIN_RAD_S or (model.profile.flat_base and a[2] > 0):
        return 0.0
    if regime.spinning != (abs(spin[2]) > TURN_RAD_S):
        return 0.0
    h = until_stopped(h, spin, turning, TURN_RAD_S, 0.0)
    h = until_stopped(h, (spin[2], 0.0, 0.0), (turning[2], 0.0, 0.0), TURN_RAD_S, 0.0)
    within = abs(a[2]) - model.profile.cap_cosine
    return shortened(h, 0.9 * abs(within), -math.copysign(1.0, within * a[2]) * cross(spin, a)[2])


@inlined
def _is_unchanged(model: LoneModel, regime: Regime, start: _Unknowns, end: _Unknowns) -> bool:
    """Whether a stride ends on the same part of the stone as it began, and turning the same ways."""
    before, after, edge = _spin(start), _spin(end), model.profile.cap_cosine
    rolls_on = before[0] * after[0] + before[1] * after[1] > 0
    spins_on = before[2] * after[2] > 0 if regime.spinning else abs(after[2]) <= TURN_RAD_S
    return rolls_on and spins_on and (abs(_axis(start)[2]) < edge) == (abs(_axis(end)[2]) < edge)


@inlined
def _find_rates(model: LoneModel, regime: Regime, now: _Unknowns, stages: Array, stage: int) -> bool:
    """Keep the unknowns' rates of change as a stage, and say whether the stone grips."""
    a, spin = _axis(now), _spin(now)
    r, r_rate = lowest(model.profile, a, spin)
    _, turning, grips = gripped(model, regime, a, r, r_rate, spin)
    turn = rates_of((ZERO, (now[2], now[3], now[4], now[5]), ZERO, spin), ZERO, ZERO)[1]
    stages[stage, 0], stages[stage, 1], _ = cross(r, spin)
    stages[stage, 2], stages[stage, 3], stages[stage, 4], stages[stage, 5] = turn
    stages[stage, 6], stages[stage, 7], stages[stage, 8] = turning
    return grips


@inlined
def _state(model: LoneModel, now: _Unknowns) -> LoneState:
    x, y, qx, qy, qz, qw, _, _, _ = now
    scale = (3 - (qx * qx + qy * qy + qz * qz + qw * qw)) / 2  # 1 / |q|, as |q| is very nearly 1
    r, _ = lowest(model.profile, _axis(now), _spin(now))
    return (x, y, -r[2]), (scale * qx, scale * qy, scale * qz, scale * qw), cross(r, _spin(now)), _spin(now)


@inlined
def _axis(now: _Unknowns) -> Vector:
    return axis_of((now[2], now[3], now[4], now[5]))


@inlined
def _spin(now: _Unknowns) -> Vector:
    return now[6], now[7], now[8]


@inlined
def _stage(stages: Array, i: int) -> _Unknowns:
    k = stages[i]
    return k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7], k[8]


@inlined
def _weighed(stages: Array, weights: Array) -> _Unknowns:
    total = _ZEROS
    for stage in range(7):
        total = _plus(total, weights[stage], _stage(stages, stage))
    return total


@inlined
def _plus(a: _Unknowns, s: float, b: _Unknowns) -> _Unknowns:
    return (
        a[0] + s * b[0], a[1] + s * b[1], a[2] + s * b[2], a[3] + s * b[3], a[4] + s * b[4],
        a[5] + s * b[5], a[6] + s * b[6], a[7] + s * b[7], a[8] + s * b[8],
    )  # fmt: skip
