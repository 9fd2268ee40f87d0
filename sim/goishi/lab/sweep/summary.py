"""What an answer needs of a sweep's table, gathered in one pass: four bytes a trial for each measure."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from goishi.errors import InputError
from goishi.lab.sweep.columns import OUTCOMES, WORDS
from goishi.lab.sweep.criterion import Criterion
from goishi.lab.sweep.intervals import Values
from goishi.lab.sweep.plan import Plan
from goishi.lab.sweep.rows import (
    Row,
    as_number,
    as_truth,
    blaming_changes,
    is_failure,
    split_table,
    typed_rows,
)
from goishi.typed_values import Interval

SUCCESS = "success"
_SAMPLED_ROWS = 1000
_BLOCK_ROWS = 500
_TIMES_TO_REST = ("settle_time_s", "stop_time_s")
_SINCE_FORMAT_2 = {"stop_time_s", "peak_tilt_deg"}
# Later results, each with an input whose cell is empty in just the rows that were run before it was measured.
_ADDED_WITH = {"face": "toss", "contacts_per_stone": "taps", "order": "taps"}


class Summary:
    """A table's counts of outcomes, an even sample of its rows, and the figures that its plan asks about.

    `values` has an array for each measure, and one of ones and zeros for `SUCCESS`. A trial that has no
    such figure has NaN, and one that would not come to rest has an infinite time.
    Raises InputError if the lines are not those of the plan's whole table.
    """

    def __init__(self, plan: Plan, lines: Iterable[str]) -> None:
        self.plan, question = plan, plan.question
        self.criterion = Criterion(question.success, plan.columns) if question.success else None
        self._judged = list(self.criterion.limits) if self.criterion else []
        decisive = [name for name in self._judged if name in OUTCOMES and plan.columns[name] in (int, float)]
        measures = [*(question.measure or decisive or plan.measures)]
        self.outcomes: Counter[str] = Counter()
        self.first_format_rows = 0
        self.sample: list[Row] = []  # of the trials that ran
        names = [*[SUCCESS] * bool(self.criterion), *measures]
        self.values: dict[str, Values] = {name: np.full(len(plan), np.nan, np.float32) for name in names}
        with blaming_changes():
            self._header, rows = split_table(lines)
        self.drawn: dict[str, Values] = {  # how far up its range each draw lies, if no hand varied it
            name: np.empty(len(plan), np.float32)
            for name, levels in plan.axes.items()
            if isinstance(levels, Interval) and plan.repeat == 1 and name in self._header
        }
        asked = [*self._judged, *(question.measure or ())]
        if lacking := [name for name in asked if name not in self._header]:
            raise InputError(f"this sweep's table has no {lacking[0]}; run it again in another folder")
        with blaming_changes(), np.errstate(over="raise"):
            copies = np.zeros(len(plan), np.int32)  # of each trial, whose rows may have been sorted
            while block := list(islice(rows, _BLOCK_ROWS)):
                np.add.at(copies, self._take(block), 1)
            for trial in np.flatnonzero(copies != 1)[:1]:
                raise ValueError(f"it has {copies[trial]} rows for trial {trial}")
        self.sample.sort(key=itemgetter("trial"))
        self.outcomes = +self.outcomes
        self.measures = [name for name in measures if np.isfinite(self.values[name]).any()]

    def _take(self, block: list[list[str]]) -> NDArray[np.intp]:
        """Gather these rows, and return their trials' numbers."""
        numbers = self._numbers(block, "trial")
        if not ((numbers >= 0) & (numbers < len(self.plan)) & (numbers == numbers.round())).all():
            raise ValueError("it has a row that is none of the trials")
        trials = numbers.astype(np.intp)
        settled = self._numbers(block, "settled") == 1
        failed = np.array([is_failure(cell) for cell in self._cells(block, "reason")])
        moving, is_first = ~settled & ~failed, ~(self._numbers(block, "format") > 1)
        counts = {"settled": settled.sum(), "still moving": moving.sum(), "failed": failed.sum()}
        self.outcomes.update({name: int(count) for name, count in counts.items()})
        self.first_format_rows += int(is_first.sum())

        columns = {name: self._numbers(block, name) for name in {*self.values, *self._judged} - {SUCCESS}}
        if "duration_s" not in self.plan.fixed:
            for name in columns.keys() & _TIMES_TO_REST:
                columns[name][moving] = np.inf
        if self.criterion:
            unknown = failed | (is_first & bool(_SINCE_FORMAT_2.intersection(self._judged)))
            for name in _ADDED_WITH.keys() & self._judged:
                unknown |= np.isnan(self._numbers(block, _ADDED_WITH[name]))
            columns[SUCCESS] = np.where(unknown, np.nan, self.criterion.met(columns))
        for name, values in self.values.items():
            values[trials] = np.where(failed, np.nan, columns[name])
        for name, values in self.drawn.items():
            values[trials] = Interval(*self.plan.axes[name]).share(self._numbers(block, name))

        # The golden ratio spreads the sample over every axis, where a fixed stride could miss some.
        sampled = np.flatnonzero(~failed & (trials * 0.6180339887 % 1 < _SAMPLED_ROWS / len(self.plan)))
        named = (dict(zip(self._header, block[index], strict=True)) for index in sampled)
        self.sample += typed_rows(named, self.plan.columns)
        return trials

    def _cells(self, block: list[list[str]], name: str) -> Sequence[str]:
        if name not in self._header:
            return [""] * len(block)
        index = self._header.index(name)
        return [row[index] for row in block]

    def _numbers(self, block: list[list[str]], name: str) -> Values:
        cells = self._cells(block, name)
        if self.plan.columns[name] is bool:
            return np.array(
                [as_truth(cell) if cell or name == "settled" else np.nan for cell in cells], float
            )
        if name in WORDS:
            return np.array([_as_index(cell, WORDS[name]) if cell else np.nan for cell in cells])
        return np.array([as_number(cell) if cell else np.nan for cell in cells])


def _as_index(cell: str, words: Sequence[str]) -> int:
    """Return which of the words a cell holds, in any letter case. Raises ValueError for any other text."""
    word = cell.strip().lower()
    if word not in words:
        raise ValueError(f"{cell[:20]!r} is none of {', '.join(words)}")
    return words.index(word)
