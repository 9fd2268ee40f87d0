"""Tables as people, spreadsheets and trackers save them, and cells as a spreadsheet must be given them."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise

from goishi.errors import InputError

_SEPARATORS = "\t;|, "  # the earlier wins a tie, since the later ones also stand inside cells
_MOST_TITLE_LINES = 1000
_COMMENT_SIGNS = "#%"

Cells = list[str]


class Sheet:
    """A table's text as headings and rows. The separator is guessed, and any title is passed over.

    `is_heading` knows the headings that the caller looks for. For a table of numbers, `is_number` knows a
    cell that holds one; such a table may have no headings, or a row of units under them.
    Raises InputError if the text is no such table.
    """

    def __init__(
        self, text: str, is_heading: Callable[[str], object], is_number: Callable[[str], bool] | None = None
    ) -> None:
        self._lines = unicodedata.normalize("NFKC", text).splitlines()
        self._is_heading = is_heading
        self._is_number = is_number
        self._spread = _spread(self._lines)
        self._separator = max(_SEPARATORS, key=self._merit)
        top = self._top(self._separator)
        self.sample: list[Cells] = []  # rows of numbers from all over the table, and then the first
        if is_number:
            if not self._merit(self._separator)[0]:
                raise InputError(
                    "it has no two columns of numbers, parted by tabs, semicolons, commas or spaces"
                )
            if len(top) == _MOST_TITLE_LINES:
                raise InputError(f"its first {_MOST_TITLE_LINES:,} lines have no row of numbers")
            self._first = len(top)
            body = self._lines[self._first :]
            lines = _spread(body) + body[:1]
            self.sample = list(filter(self._is_data, _split(lines, self._separator)))
            self.headings = self._headings_over_numbers(top, max(map(len, self.sample), default=0))
        else:
            known, index = self._best_heading(top, self._separator == " ")
            index = self._earliest_heading(top, index)
            self._first = index + 1
            self.headings = top[index] if known else []

    def rows(self) -> Iterator[tuple[int, Cells]]:
        """Yield each line under the headings as its number and its cells, with any spaces round them."""
        lines = islice(self._lines, self._first, None)
        separator = self._separator
        if self._is_number:
            # Each line stands alone, so that a stray quote hides no others. Most need no care, which is slow.
            for number, line in enumerate(lines, self._first + 1):
                if '"' in line:
                    yield number, _split([line], separator)[0]
                else:
                    cells = line.split(separator)
                    yield number, list(filter(None, cells)) if separator == " " else cells
            return
        reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
        for cells in _checked(reader):
            if list(map(str.strip, cells)) != self.headings:  # tables that were joined each bring theirs
                yield self._first + reader.line_num, cells

    def _numbers(self, cells: Cells) -> int:
        return sum(map(self._is_number, cells)) if self._is_number else 0

    def _is_data(self, cells: Cells) -> bool:
        return self._numbers(cells) > 1

    def _merit(self, separator: str) -> tuple[bool, int]:
        """Return whether a separator parts the rows into numbers, and how many known headings it gives."""
        if self._is_number:
            rows = _split(self._spread, separator)
            if 5 * sum(map(self._is_data, rows)) <= len(rows):
                return False, 0
        return True, self._best_heading(self._top(separator), separator == " ")[0]

    def _top(self, separator: str) -> list[Cells]:
        """Return the first lines as cells, as far as the first row of numbers."""
        top = []
        for line in self._lines[:_MOST_TITLE_LINES]:
            bare = line.lstrip(_COMMENT_SIGNS)
            (cells,) = _split([bare], separator)
            if bare == line and self._is_data(cells):
                break
            top.append(cells)
        return top

    def _best_heading(self, rows: list[Cells], wholly_known: bool = False) -> tuple[int, int]:
        """Return the most known headings in one row, and the index of the last row that has so many.

        Spaces part any sentence into cells, so a row that they part counts only if it is `wholly_known`.
        """
        known = [[bool(self._is_heading(cell)) for cell in cells] for cells in rows]
        counts = [sum(row) if all(row) or not wholly_known else 0 for row in known]
        return max(zip(counts, range(len(rows)), strict=True), default=(0, 0))

    def _earliest_heading(self, rows: list[Cells], best: int) -> int:
        """Return the index of the `best` row of headings, or of an earlier one with numbers under it."""
        for index, (cells, under) in enumerate(pairwise(rows[:best])):
            has_numbers = any(cell_number(cell) is not None for cell in under)
            if cells == rows[best] or (has_numbers and sum(bool(self._is_heading(c)) for c in cells) > 1):
                return index
        return best

    def _headings_over_numbers(self, above: list[Cells], width: int) -> Cells:
        """Return the names of the columns, each with the unit that may stand under it."""
        rows = [cells for cells in above if any(cells) and not self._numbers(cells[:1])]
        if self._separator == " ":  # which parts `t (s)` too
            rows = [
                re.findall(r"\S+(?: [(\[]\S*)?", " ".join(cells)) if len(cells) > width else cells
                for cells in rows
            ]
        rows = [
            cells for cells in rows if (any(cells[1:]) and not any(cells[width:])) or len(cells) > width > 2
        ]
        known, index = self._best_heading(rows)
        rows = rows[index : index + 2] if known else rows[-2:]
        return [
            " ".join(cells[place] for cells in rows if place < len(cells)).strip() for place in range(width)
        ]


def _spread(lines: list[str]) -> list[str]:
    """Return a few lines from all over a table, but for its top."""
    filled = [line for line in lines if line.strip(_SEPARATORS)]
    places = range(len(filled) // 8, len(filled), 3 + len(filled) // 15)
    return [line for place in places for line in filled[place : place + 3]]


def _split(lines: Iterable[str], separator: str) -> list[Cells]:
    readers = (csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True) for line in lines)
    return [[cell.strip() for cell in next(_checked(reader), [])] for reader in readers]


def _checked(reader: Iterator[Cells]) -> Iterator[Cells]:
    try:
        yield from reader
    except csv.Error as error:
        raise InputError(str(error)) from error


def cell_number(cell: str) -> float | None:
    """Return the number in a cell, with either decimal mark, or None if it holds anything else."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").removesuffix("°"))
    except ValueError:
        return None


def as_cell(value: object) -> str:
    """Return a value as the text of a cell, which a spreadsheet will never take for a formula."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int():
            return str(value)
        case float():
            return f"{value + 0.0:.9g}"
    text = " ".join(str(value).split())
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
