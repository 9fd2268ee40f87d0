"""The rows of a sweep's table, as lines of CSV and as typed values."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from goishi.errors import InputError
from goishi.files.reading import decoded
from goishi.files.tables import as_cell, cell_number
from goishi.lab.sweep.columns import COLUMNS, ROW_FORMAT
from goishi.lab.sweep.plan import Plan
from goishi.lab.sweep.versions import code_identity as code_identity  # for the workers of cluster.py

Row = dict[str, Any]

# Most of a row's cells are those of the row before, so writing and reading each remember the latest ones.
_REMEMBERED_CELLS = 512
_cached_cell = lru_cache(_REMEMBERED_CELLS, typed=True)(as_cell)


def run_trials(plan: Plan, trials: range) -> bytes:
    """Simulate these trials of a plan, and return a line of CSV for each."""
    lines = io.StringIO()
    writer = csv.writer(lines, lineterminator="\n")
    for trial in trials:
        writer.writerow(map(_cached_cell, map(_row(plan, trial).get, plan.columns)))
    return lines.getvalue().encode()


def _row(plan: Plan, trial: int) -> Row:
    """Simulate one trial, and return its row. A trial that fails has a `reason` in place of results."""
    row: Row = {"trial": trial, "condition": trial // plan.repeat, "format": ROW_FORMAT}
    try:
        for cells in plan.cells(trial):
            row |= cells
    except (ValueError, ArithmeticError) as error:
        row |= {"settled": False, "reason": f"failed: {error}"}
    return row


@contextmanager
def opened_table(table: Path | bytes) -> Iterator[TextIO]:
    """Yield the lines of a trials.csv, or of its bytes. A spreadsheet may have changed its encoding."""
    with table.open("rb") if isinstance(table, Path) else io.BytesIO(table) as stream:
        yield decoded(stream)


@contextmanager
def blaming_changes() -> Iterator[None]:
    """Raise the block's failure to make sense of a table as an InputError."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, FloatingPointError, csv.Error) as error:
        raise InputError(
            f"trials.csv has been changed since the sweep wrote it: {error}; "
            "undo that, or move the file away to run the trials again"
        ) from error


def split_table(lines: Iterable[str]) -> tuple[list[str], Iterator[list[str]]]:
    """Return a table's columns and its rows of cells, as a sweep wrote them or a spreadsheet saved them."""
    lines = iter(lines)
    first = next(lines, "")
    reader = csv.reader(chain([first], lines), delimiter=max(",;\t", key=first.count), skipinitialspace=True)
    header = ["_".join(name.lower().split()) for name in next(reader, [])]

    def rows() -> Iterator[list[str]]:
        for cells in reader:
            if any(map(str.strip, cells)):
                if len(cells) != len(header):
                    raise ValueError(f"line {reader.line_num} has {len(cells)} cells, and not {len(header)}")
                yield cells

    return header, rows()


def read_rows(table: Path | bytes) -> Iterator[dict[str, str]]:
    """Yield the cells of each row of a trials.csv, by column."""
    with opened_table(table) as lines:
        header, rows = split_table(lines)
        yield from (dict(zip(header, cells, strict=True)) for cells in rows)


def typed_rows(rows: Iterable[dict[str, str]], types: Mapping[str, type] = COLUMNS) -> Iterator[Row]:
    """Yield rows of cells as values, in today's columns. An empty or missing cell is None."""
    readers: dict[type, Any] = {bool: as_truth, str: _as_named, float: as_number, int: _as_count}
    readers = {kind: lru_cache(_REMEMBERED_CELLS)(read) for kind, read in readers.items()}
    columns = [(name, readers[kind]) for name, kind in types.items()]
    for cells in rows:
        row = {name: read(cell) if (cell := cells.get(name)) else None for name, read in columns}
        row["format"] = row["format"] or 1
        yield row


def as_truth(cell: str) -> bool:
    """Return whether a cell says true, in any letter case. Raises ValueError unless it is true or false."""
    word = cell.strip().lower()
    if word not in ("true", "false"):
        raise ValueError(f"{cell[:20]!r} is neither true nor false")
    return word == "true"


def as_number(cell: str) -> float:
    """Return a cell's number, with either decimal mark. Raises ValueError for any other text."""
    number = cell_number(cell)
    if number is None:
        raise ValueError(f"{cell[:20]!r} is not a number")
    return number


def _as_count(cell: str) -> int:
    number = as_number(cell)
    if not (abs(number) < 2**63 and number.is_integer()):
        raise ValueError(f"{cell[:20]!r} is not a count")
    return int(cell if cell.isdecimal() else number)  # a seed is too long for a float


def _as_named(cell: str) -> str:
    """Return a name without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return cell[1:] if as_cell(cell[1:]) == cell else cell


def outcome(row: Row) -> str:
    """Return how a trial ended: `settled`, `still moving` or `failed`."""
    return "settled" if row["settled"] else "failed" if is_failure(row["reason"]) else "still moving"


def is_failure(reason: str | None) -> bool:
    """Return whether a row's reason says that its trial could not be run."""
    return (reason or "").startswith("failed")
