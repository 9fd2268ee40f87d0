"""A sweep's folder, which can be left at any moment and carried on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from filelock import Timeout

from goishi.errors import InputError
from goishi.files import require_replaceable, unused_path, write_whole, written_whole
from goishi.files.locking import take_lock
from goishi.files.reading import as_text
from goishi.files.tables import as_cell
from goishi.lab.sweep.columns import ASKED
from goishi.lab.sweep.plan import Plan
from goishi.lab.sweep.record import SweepRecord
from goishi.lab.sweep.rows import (
    Row,
    as_number,
    blaming_changes,
    opened_table,
    read_rows,
    split_table,
    typed_rows,
)

_PARQUET_BATCH_ROWS = 5000


class SweepFolder:
    """The files of one plan's sweep. Its table is trials.csv.partial until every trial is in it."""

    def __init__(self, path: Path, plan: Plan) -> None:
        self.path = path
        self.plan = plan
        self.trials = path / "trials.csv"
        self.report = path / "report.html"
        self.record = path / "experiment.json"
        self._partial = path / "trials.csv.partial"

    @contextmanager
    def claimed(self) -> Iterator[int]:
        """Lock the folder, and yield the number of trials that are done.

        Raises InputError if it holds another experiment, is in use, or cannot be written.
        """
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with take_lock(self.path / ".lock"):
                self._check_record()
                yield self._count_finished() if self.trials.exists() else self._mend_partial()
        except Timeout as lock:
            raise InputError(f"another sweep is running in {self.path}, and holds {lock.lock_file}") from None
        except OSError as error:
            raise InputError(f"cannot write in {self.path}: {error.strerror}") from error

    def append(self, lines: bytes) -> None:
        with self._partial.open("ab") as stream:
            stream.write(lines)

    def finish(self) -> None:
        if not self.trials.exists():
            self._partial.replace(self.trials)

    def rows(self) -> Iterator[Row]:
        """Yield the rows of the finished table. Those of an earlier release gain their `asked_` cells."""
        with blaming_changes():
            yield from typed_rows(map(self._with_asked_cells, read_rows(self.trials)), self.plan.columns)

    def record_text(self) -> str:
        """Return the text of experiment.json."""
        return as_text(self.record.read_bytes())

    def require_parquet(self) -> None:
        """Raise InputError now if `write_parquet` would fail once the trials have run."""
        if not find_spec("pyarrow"):
            raise InputError('`parquet` needs pyarrow: pip install ".[parquet]" in the clone')
        require_replaceable(self.trials.with_suffix(".parquet"), named=False)

    def write_parquet(self) -> Path:
        """Write the finished table as trials.parquet, and return that file's path."""
        import pyarrow
        from pyarrow import parquet

        arrow = {float: pyarrow.float64(), int: pyarrow.int64(), str: pyarrow.string(), bool: pyarrow.bool_()}
        types = {column: arrow[kind] for column, kind in self.plan.columns.items()}
        schema = pyarrow.schema(types)
        rows = self.rows()
        path = self.trials.with_suffix(".parquet")
        with (
            written_whole(path) as stream,
            parquet.ParquetWriter(stream, schema) as writer,
        ):
            while batch := list(islice(rows, _PARQUET_BATCH_ROWS)):
                writer.write_batch(pyarrow.RecordBatch.from_pylist(batch, schema))
        return path

    def _with_asked_cells(self, cells: dict[str, str]) -> dict[str, str]:
        if ASKED["solver"] in cells:
            return cells
        return cells | self._asked_cells(int(as_number(cells["trial"])))

    def _asked_cells(self, trial: int) -> dict[str, str]:
        asked = self.plan.asked_cells(self.plan.condition(trial))
        return {column: as_cell(value) for column, value in asked.items()}

    def _check_record(self) -> None:
        """Write experiment.json, or take up the one that is there, with the defaults that it began with."""
        if not self.record.exists():
            if taken := [path.name for path in (self.trials, self.report, self._partial) if path.exists()]:
                raise InputError(
                    f"{self.path} holds a {taken[0]} that is not from a sweep; choose another folder"
                )
            SweepRecord.of(self.plan).write(self.record)
            return
        try:
            record = SweepRecord.read(self.record_text())
            self.plan = record.resuming(self.plan)
        except InputError as error:
            raise InputError(f"{self.path} {error}; choose another folder") from error
        require_replaceable(self.report, named=False)
        if not self.trials.exists():
            record.carried_on(self._mend_partial()).write(self.record)

    def _count_finished(self) -> int:
        """Return the number of trials. Raises InputError if the table has lost one of its oldest columns."""
        with blaming_changes(), opened_table(self.trials) as lines:
            header, _ = split_table(lines)
            columns = list(self.plan.columns)
            for name in columns[: columns.index("simulated_s") + 1]:
                if header.count(name) != 1:
                    raise ValueError(f"its first line has {header.count(name)} columns called {name}")
        return len(self.plan)

    def _mend_partial(self) -> int:
        """Keep the unfinished table's lines that are whole and in order, and return how many trials they are.

        A table from an earlier release gains today's columns.
        """
        count = -1  # of the trials so far; the header makes it 0
        length = 0  # in bytes, of the lines to keep
        header = b""
        today = (",".join(self.plan.columns) + "\n").encode()
        with self._partial.open("ab+") as stream:
            stream.seek(0)
            for line in stream:
                header = header or line
                # An earlier table lacks only the last columns.
                is_header = count < 0 and b",simulated_s" in line and today.startswith(line[:-1])
                known = is_header or line.startswith(b"%d," % count)
                if not (known and line.endswith(b"\n")) or b"\0" in line:
                    # A crash leaves a cut line, or zeros. A whole one was edited, so its table is kept aside.
                    if line.endswith(b"\n") and b"\0" not in line:
                        aside = unused_path(self.path / "trials-edited.csv")
                        write_whole(aside, self._partial.read_bytes())
                    break
                count += 1
                length += len(line)
        os.truncate(self._partial, length)
        if count < 0:
            self.append(today)
        elif header != today:
            lacking = list(self.plan.columns)[header.count(b",") + 1 :]
            with written_whole(self._partial) as stream, self._partial.open("rb") as lines:
                stream.write(today)
                for trial, line in enumerate(islice(lines, 1, None)):
                    cells = {"format": "1", **self._asked_cells(trial)}
                    ending = "".join(f",{cells.get(column, '')}" for column in lacking)
                    stream.write(line[:-1] + ending.encode() + b"\n")
        return max(count, 0)
