"""A real stone's tilt against time, as a video tracker or a spreadsheet saves it."""

import csv
import math
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.errors import InputError
from goishi.files import read_text
from goishi.spreadsheet import SEPARATORS, cell_number, split_cells

MAX_BYTES = 50_000_000
_LEAST_ROWS = 30
_TIME = re.compile(r"(t|time\w*|zeit|temps|sec\w*|s|ms)(\b|_)", re.IGNORECASE)
_TILT = re.compile(r"tilt|angle|theta|θ|winkel|lean", re.IGNORECASE)


class Measurement(NamedTuple):
    time_s: NDArray[np.float64]
    tilt_deg: NDArray[np.float64]


def read_measurement(
    path: Path, time_column: str | None = None, tilt_column: str | None = None
) -> Measurement:
    """The columns are given by name or by number, and otherwise found by their headings."""
    lines = unicodedata.normalize("NFKC", read_text(path, MAX_BYTES)).splitlines()
    try:
        rows = _rows(lines)
        first = next((index for index, (_, cells) in enumerate(rows) if _is_data(cells)), len(rows))
        if len(rows) - first < _LEAST_ROWS:
            raise InputError(f"it has fewer than {_LEAST_ROWS} rows of numbers")
        width = len(rows[first][1])
        above = [cells for _, cells in rows[:first] if sum(map(bool, cells)) > 1][-2:]
        # A row of units may stand under the names.
        headings = [
            " ".join(cells[index] for cells in above if index < len(cells)).strip() for index in range(width)
        ]
        columns = [
            _column(headings, rows[first][1], *choice)
            for choice in ((time_column, _TIME, "time"), (tilt_column, _TILT, "tilt"))
        ]
        return _measurement(rows[first:], columns, [headings[column].lower() for column in columns])
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error


def _rows(lines: list[str]) -> list[tuple[int, list[str]]]:
    """With their line numbers. The separator is the first that parts the middle of the file into numbers."""
    middle = [line for line in lines if line.strip()]
    middle = middle[len(middle) // 2 :][:20]
    for separator in SEPARATORS:
        if 3 * sum(_is_data(cells) for cells in split_cells(middle, separator)) > len(middle):
            return [
                (number, cells) for number, cells in enumerate(split_cells(lines, separator), 1) if any(cells)
            ]
    raise InputError("it has no two columns of numbers, parted by tabs, semicolons, commas or spaces")


def _is_data(cells: list[str]) -> bool:
    return sum(cell_number(cell) is not None for cell in cells) > 1


def _column(
    headings: list[str], cells: list[str], asked: str | None, pattern: re.Pattern[str], role: str
) -> int:
    numeric = [index for index, cell in enumerate(cells) if cell_number(cell) is not None]
    if asked:
        found = [
            index
            for index, heading in enumerate(headings)
            if asked.lower() in (heading.lower(), str(index + 1))
        ]
    else:
        found = [
            index
            for index, heading in enumerate(headings)
            if (pattern.match if role == "time" else pattern.search)(heading)
        ]
        if (
            not found
            and len(numeric) == 2
            and not (_TILT.search(headings[numeric[0]]) or _TIME.match(headings[numeric[1]]))
        ):
            found = [numeric[role == "tilt"]]
    if len(found) != 1:
        raise InputError(
            f"cannot tell which of its {len(headings)} columns is the {role}; give --{role}-column"
        )
    return found[0]


def _measurement(rows: list[tuple[int, list[str]]], columns: list[int], headings: list[str]) -> Measurement:
    pairs: list[tuple[float, float]] = []
    for number, cells in rows:
        texts = [cells[column] if column < len(cells) else "" for column in columns]
        if not all(texts) or any(text.lower() in ("nan", "na", "n/a", "#n/a") for text in texts):
            continue  # a frame in which the tracker lost the stone
        time, tilt = map(cell_number, texts)
        if time is None or tilt is None or not math.isfinite(time + tilt):
            raise InputError(
                f"line {number} has {' and '.join(repr(text[:20]) for text in texts)} for a time and a tilt"
            )
        pairs.append((time, tilt))
    times, tilts = np.reshape(sorted(pairs), (-1, 2)).T
    if len(np.unique(times)) < max(_LEAST_ROWS, len(times) / 2):
        raise InputError("it has too few different times; were they rounded, or parted at a decimal comma?")
    in_ms, in_rad = re.search(r"(\b|_)(ms|millis)", headings[0]), re.search(r"(\b|_)rad", headings[1])
    return Measurement(times / 1000 if in_ms else times, np.degrees(tilts) if in_rad else tilts)
