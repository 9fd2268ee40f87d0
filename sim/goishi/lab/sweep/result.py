"""What a sweep returns."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from goishi.errors import InputError
from goishi.files import require_replaceable
from goishi.lab.sweep.plan import Plan, PourPlan
from goishi.lab.sweep.question import Question
from goishi.lab.sweep.rows import Row, opened_table, outcome
from goishi.lab.sweep.wording import as_text, html_list, html_table, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from goishi.lab.sweep.answer import Answer

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_SHOWN_ROWS = 20
_SHOWN_RESULTS = (
    "settled",
    "face",
    "settle_time_s",
    "stop_time_s",
    "wobble_hz",
    "bounces",
    "drift_mm",
    *PourPlan.measures[:-1],
)


@dataclass(frozen=True, repr=False)
class Sweep(Sequence[Row]):
    """A sweep's trials in order, each a dict with the columns of trials.csv. An empty cell is None.

    `sweep[0]` is a row, `sweep["wobble_hz"]` a column, and `pandas.DataFrame(sweep)` the whole table.
    `answer` has its statistics, `plot` draws them, and `ask` puts another question to the same trials.
    """

    rows: list[Row]
    plan: Plan
    table: Path | bytes  # trials.csv, or what it would hold
    files: dict[str, Path]  # its `trials_file` and `report` if it has a folder, and any `parquet` and `plot`

    @property
    def varied(self) -> list[str]:
        """The parameters that were given several values."""
        return self.plan.varied

    @property
    def outcomes(self) -> Counter[str]:
        """How many trials ended `settled`, `still moving` and `failed`."""
        return Counter(map(outcome, self.rows)) if self.rows else self.answer.summary.outcomes

    @cached_property
    def answer(self) -> "Answer":
        """What the trials say to the sweep's question: its `findings`, `boundary` and `conditions`."""
        from goishi.lab.sweep.answer import Answer
        from goishi.lab.sweep.summary import Summary

        with opened_table(self.table) as lines:
            return Answer(Summary(self.plan, lines))

    def ask(self, **question: Any) -> Self:
        """The same trials under another `success`, `level`, `along`, `measure`, `percentile` or `title`.

        Nothing is simulated or written. Raises InputError for an unknown keyword, or a value that cannot be.
        """
        return replace(self, plan=self.plan.asking(question))

    def plot(self, path: str | os.PathLike[str] | None = None) -> "Figure":
        """Draw the answer, and return matplotlib's figure. `path` names a PNG, SVG or PDF file for it.

        Raises InputError if the file cannot be written, or if no trial gave a figure to plot.
        """
        from goishi.lab import plots
        from goishi.lab.sweep.figures import answer_figure

        require_plot(path)
        if not (figure := answer_figure(self.answer)):
            raise InputError("no trial gave a figure to plot")
        if path:
            plots.save(figure, Path(path))
        return figure

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, key: int) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> list[Row]: ...
    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    def __getitem__(self, key: int | slice | str) -> Row | list[Any]:
        return [row[key] for row in self.rows] if isinstance(key, str) else self.rows[key]

    def describe(self) -> dict[str, object]:
        """The counts of trials, the files and the findings, as `goishi sweep --json` prints them."""
        counts = {name: self.outcomes[name] for name in ("settled", "failed")}
        files = {name: str(path) for name, path in self.files.items()}
        return {"trials": len(self.plan), **counts, **files, "findings": self.answer.findings}

    def __repr__(self) -> str:
        over = f" over {', '.join(self.varied)}" if self.varied else ""
        return f"<Sweep of {self.outcomes.total():,} trials{over}: {listed(self.outcomes)}>"

    def _repr_html_(self) -> str:
        shown = self.rows[:_SHOWN_ROWS]
        results = [name for name in _SHOWN_RESULTS if not shown or name in shown[0]]
        columns = ["trial", *self.varied, *results, *["reason"] * any(row["reason"] for row in shown)]
        cells = ([as_text(row.get(column)) for column in columns] for row in shown)
        more = f" The first {len(shown)} are shown." * (len(shown) < len(self))
        answer = ""
        if self.plan.question != Question() and (self.plan.question.success or self.answer.summary.measures):
            from goishi.lab.plots import as_svg

            answer = html_list(self.answer.findings) + as_svg(self.plot())
        # The classes keep MathJax from reading a name with dollars in it as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{answer}{html_table(columns, cells)}'
            f"<p>{self.outcomes.total():,} trials: {listed(self.outcomes)}.{more}</p></div>"
        )


def require_plot(path: str | os.PathLike[str] | None) -> None:
    """Raise InputError if a plot is named that could not be written."""
    if path and Path(path).suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(f"{path} must end in {', '.join(_PLOT_SUFFIXES)}")
    if path:
        require_replaceable(Path(path))
