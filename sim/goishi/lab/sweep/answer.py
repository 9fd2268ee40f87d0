"""A sweep's answer to its question: in sentences, as tables and as a plot."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from goishi.lab.sweep import intervals
from goishi.lab.sweep.binning import bin_sample
from goishi.lab.sweep.boundary import Crossing, first_crossing
from goishi.lab.sweep.columns import QUANTITIES, WORDS
from goishi.lab.sweep.grid import Setting, lay_out, spread_settings
from goishi.lab.sweep.intervals import Estimate
from goishi.lab.sweep.rows import Row
from goishi.lab.sweep.summary import SUCCESS, Summary
from goishi.lab.sweep.trends import trends
from goishi.lab.sweep.wording import joined

_MOST_BOUNDARIES = 6  # that are put in words
_MOST_RATES = 9
_ENOUGH_FOR_PERCENTILES = 20


class Answer:
    """What a sweep's trials say, condition by condition.

    `findings` has it in sentences, `boundary` and `conditions` as rows for `pandas.DataFrame`, and `plot`
    draws it. Every interval is of 95%.
    """

    def __init__(self, summary: Summary) -> None:
        self.summary, self.question = summary, summary.plan.question
        plan, values = summary.plan, summary.values
        self.grid = (
            bin_sample(plan, values, summary.drawn) if plan.sample and plan.varied else lay_out(plan, values)
        )
        enough = (self.grid.trials >= 0).sum(axis=-1).mean() >= _ENOUGH_FOR_PERCENTILES
        self.percentiles = tuple(self.question.percentile or (50, 95) * bool(enough))

    @property
    def has_boundary(self) -> bool:
        """Whether success was defined, and a number varies for its rate to cross the level along."""
        return (
            bool(self.question.success) and not self.grid.along.is_named and len(self.grid.along.levels) > 1
        )

    def estimate(self, measure: str, setting: Setting, percent: float | None = None) -> Estimate:
        """A measure's mean or percentile, or the rate of `SUCCESS`, at each level along one setting."""
        values, alike = self.grid.values[measure][setting], self.grid.alike
        if measure == SUCCESS:
            return intervals.rate(values, alike)
        return intervals.percentile(values, percent, alike) if percent else intervals.mean(values, alike)

    def crossing(self, setting: Setting) -> Crossing | None:
        """Where the rate of success first crosses the question's level, along one setting."""
        return first_crossing(self.grid.along.levels, self.estimate(SUCCESS, setting), self.question.level)

    def deciding_percentile(self, measure: str) -> float | None:
        """The percentile of a measure that meets its limit at the boundary, given trials enough."""
        criterion, level = self.summary.criterion, self.question.level
        if not criterion or self.grid.trials.shape[-1] * min(level, 100 - level) < 100:
            return None
        wants_more = list(criterion.limits) == [measure] and criterion.met({measure: math.inf})
        return 100 - level if wants_more else level

    @cached_property
    def boundary(self) -> list[Row]:
        """A row for each setting of the other parameters, with the value at which the rate first crosses.

        That value is None if it never does. `low` and `high` are the nearest values tried at which the
        rate is clearly on each side, `rises` says whether it starts below the level, and `back_at`
        where it crosses back, if it clearly does.
        """
        rows = []
        for setting in np.ndindex(self.grid.settings) if self.has_boundary else ():
            if found := self.crossing(setting):
                cells = {name: getattr(found, name) for name in ("low", "high", "rises", "back_at")}
                rows.append(self.grid.levels(setting) | {self.grid.along.name: found.at} | cells)
        return rows

    @cached_property
    def conditions(self) -> list[Row]:
        """A row for each condition, with `success_percent`, `drift_mm_mean`, `drift_mm_p95` and so on.

        Each has a `_low` and a `_high` beside it, and is None if the trials cannot give it.
        """
        return [row for setting in np.ndindex(self.grid.settings) for row in self._rows(setting)]

    def statistics(self) -> dict[str, tuple[str, float | None]]:
        """The measure and any percentile behind each column of `conditions`."""
        columns: dict[str, tuple[str, float | None]] = {}
        if self.question.success:
            columns["success_percent"] = SUCCESS, None
        for measure in self.summary.measures:
            columns[f"{measure}_mean"] = measure, None
            columns |= {f"{measure}_p{percent:g}": (measure, percent) for percent in self.percentiles}
        return columns

    def _rows(self, setting: Setting) -> Iterator[Row]:
        columns: dict[str, Any] = {"trials": (self.grid.trials[setting] >= 0).sum(axis=-1).tolist()}
        for name, (measure, percent) in self.statistics().items():
            for end, cells in zip(
                ("", "_low", "_high"), self.estimate(measure, setting, percent), strict=False
            ):
                columns[name + end] = np.where(np.isnan(cells), np.array(None), cells).tolist()
        for index, row in enumerate(zip(*columns.values(), strict=True)):
            yield self.grid.levels((*setting, index)) | dict(zip(columns, row, strict=True))

    @cached_property
    def findings(self) -> list[str]:
        """The answer in sentences: where the rate of success crosses its level, or else each trend."""
        if self.question.success:
            sentences = self._success_in_words()
        else:
            sentences = [each for measure in self.summary.measures for each in trends(self.grid, measure)]
            unmeasured = [name for name in self.question.measure or () if name not in self.summary.measures]
            sentences += [f"No trial gave a value for {name}." for name in unmeasured]
        mixed = joined([QUANTITIES[name].title.lower() for name in self.grid.mixed])
        caution = f"This mixes every {mixed}, though that matters too: a larger sample would tell them apart."
        return sentences + [caution] * bool(mixed)

    def _success_in_words(self) -> list[str]:
        criterion = self.summary.criterion
        sentences = []
        # Of a face, it is how often that is asked, whether or not the rate crosses a level.
        if not self.has_boundary or (criterion and criterion.limits.keys() & WORDS):
            sentences += self._for_each(self.grid.trials.shape[:-1], self._rate_in_words, _MOST_RATES)
        if self.has_boundary:
            sentences += self._for_each(self.grid.settings, self._boundary_in_words, _MOST_BOUNDARIES)
        return sentences

    def _for_each(self, shape: tuple[int, ...], said: Callable[[Setting], str], most: int) -> list[str]:
        """Return a sentence for each setting in an array of this shape, or for at most so many of them."""
        sentences = []
        for setting in spread_settings(shape, most):
            where = f"With {self.grid.words(setting)}, " if setting else ""
            sentence = f"{where}{said(setting)}."
            sentences.append(sentence[0].upper() + sentence[1:])
        more = math.prod(shape) - len(sentences)
        return sentences + [f"There are {more:,} more settings."] * bool(more)

    def _rate_in_words(self, condition: Setting) -> str:
        value, low, high, count = self.estimate(SUCCESS, condition)
        if count < 2:
            return (
                "no trial could be judged" if not count else f"the trial {'succeeds' if value else 'fails'}"
            )
        return f"{value:.1f}% of {count:,} trials succeed ({low:.1f} to {high:.1f}%)"

    def _boundary_in_words(self, setting: Setting) -> str:
        along, level = self.grid.along, f"{self.question.level:g}%"
        if not (found := self.crossing(setting)):
            return "no trial could be judged"
        is_lone = self.grid.trials.shape[-1] == 1  # and so has no rate
        if found.at is None:
            span = f"{along.title} {along.span(*found.between)}"
            if is_lone:
                return f"every trial {'fails' if found.rises else 'succeeds'} for {span}"
            doubt = ", though not everywhere beyond doubt" * (not found.is_sure)
            return f"success stays {'below' if found.rises else 'at or above'} {level} for {span}{doubt}"
        verbs = ("ends", "begins") if is_lone else (f"first falls below {level}", f"first reaches {level}")
        again = "" if found.back_at is None else f", and crosses back at {self._rounded(found.back_at)}"
        return f"success {verbs[found.rises]} at {along.title} {self.place(found)}{again}"

    def place(self, crossing: Crossing) -> str:
        """A crossing's value and interval in words."""
        low, high = (None if end is None else f"{end:.5g}" for end in (crossing.low, crossing.high))
        bounds = (
            f"{low} to {high}" if low and high else f"over {low}" if low else f"under {high}" if high else ""
        )
        return f"{self._rounded(crossing.at or 0)} ({bounds or 'too few trials to bound it'})"

    def _rounded(self, value: float) -> str:
        """A value along the axis, to a tenth of its finest step or so."""
        step = np.diff(self.grid.along.levels).min()
        return self.grid.along.amount(round(value, max(1 - math.floor(math.log10(step or 1) + 1e-9), 0)))

    def __repr__(self) -> str:
        return "\n".join(self.findings) or "<Answer with no trend: nothing was varied, or nothing measured>"
