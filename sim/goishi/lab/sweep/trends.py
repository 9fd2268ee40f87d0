"""Which way each parameter moves a measure, with everything else held, in words."""

from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from goishi.lab.sweep import intervals
from goishi.lab.sweep.columns import QUANTITIES
from goishi.lab.sweep.grid import Axis, Grid
from goishi.lab.sweep.wording import joined

_LEAST_SHARE = 0.002  # of a measure: a smaller change is within the solvers' error
_LEAST_CHANGES = {"s": 0.002, "mm": 0.02, "deg": 0.2}
_COUNTED = ("taps", "neighbours")  # axes whose names are plurals
_MOST_NAMES = 6
_MOST_RUNS = 5
_VERBS = {1: "rises", -1: "falls", 0: "shows no clear change"}
_Signs = NDArray[np.int64]


def trends(grid: Grid, measure: str) -> Iterator[str]:
    """A sentence for each axis, on the change between its ends, or from its first name to each other."""
    for dimension, axis in reversed(list(enumerate(grid.axes))):
        known = np.isfinite(np.moveaxis(grid.values[measure], dimension, 0))
        first, *lasts = np.flatnonzero(known.any(axis=tuple(range(1, known.ndim)))).tolist()
        for last in lasts[:_MOST_NAMES] if axis.is_named else lasts[-1:]:
            if said := _trend(grid, measure, dimension, first, last):
                ends = f"{axis.text(first)} to {axis.span(last, last)}"
                yield f"From {f'the least {axis.title} to the most' if axis.bins else ends}, {said}."


def _trend(grid: Grid, measure: str, dimension: int, first: int, last: int) -> str:
    quantity, others = QUANTITIES[measure], [*grid.axes[:dimension], *grid.axes[dimension + 1 :]]
    before, after = np.moveaxis(grid.values[measure], dimension, 0)[[first, last]]
    change = intervals.change(before, after, grid.paired, grid.alike, claims=before[..., 0].size)
    if not (known := np.isfinite(change.value)).any():
        return ""
    least = np.fmax(_LEAST_SHARE * abs(intervals.mean(before).value), _LEAST_CHANGES.get(quantity.unit, 0))
    is_sure = (change.low * change.high > 0) | (before.shape[-1] == 1)
    signs = np.where(is_sure & (abs(change.value) > least), np.sign(change.value), 0).astype(int)
    found = set(np.unique(signs[known]).tolist())
    subject = f"the {'number of ' * (quantity.type is int)}{quantity.title.lower()}"

    every = joined([f"number of {axis.title}" if axis.name in _COUNTED else axis.title for axis in others])

    def by(sign: int) -> str:
        sizes = abs(np.asarray(change.value)[known & (signs == sign)])
        least, most = (f"{float(f'{size:.2g}'):g}" for size in (sizes.min(), sizes.max()))
        return _VERBS[sign] + f" by {quantity.amount(f'{least} to ' * (least != most) + most)}" * bool(sign)

    if len(found) == 1:
        sign = found.pop()
        where = f" at {'every' if sign else 'any'} {every}" + " that gave one" * (not known.all())
        if not (sign or others) and not is_sure:
            # The means tell whether more repeats might show a change that matters.
            means = " and ".join(f"{intervals.mean(each).value:.3g}" for each in (before, after))
            return f"{subject} {by(sign)}: the means are {quantity.amount(means)}, which chance could explain"
        return f"{subject} {by(sign)}{where * bool(others)}"
    if found >= {1, -1}:
        for index, axis in enumerate(others):
            if runs := _runs(axis, np.moveaxis(signs, index, 0).reshape(len(axis.levels), -1), by):
                return f"the answer reverses with the {axis.title}: {subject} {runs}"
    first_count, *counts = (
        f"{by(sign)} for {(known & (signs == sign)).sum():,}" for sign in _VERBS if sign in found
    )
    return joined([f"{subject} {first_count} of {known.sum():,} settings of {every}", *counts], ", and ")


def _runs(axis: Axis, signs: _Signs, by: Callable[[int], str]) -> str:
    """Where along an axis a change has each sign, if that axis alone decides it. Each level has a row."""
    rises, falls = (signs > 0).any(axis=1), (signs < 0).any(axis=1)
    senses = rises.astype(int) - falls
    if (rises & falls).any() or np.count_nonzero(np.diff(senses)) >= _MOST_RUNS:
        return ""
    spans: dict[int, list[str]] = {}
    for sense, run in groupby(range(len(senses)), senses.__getitem__):
        indices = list(run)
        spans.setdefault(int(sense), []).append(axis.span(indices[0], indices[-1]))
    return ", and ".join(f"{by(sense)} at {' and '.join(where)}" for sense, where in spans.items() if sense)
