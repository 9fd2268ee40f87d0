"""From a file to a record."""

import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from goishi.errors import InputError
from goishi.files import read_limited
from goishi.records.decoding import decode_sgf
from goishi.records.record import Record
from goishi.records.sgf import parse_sgf

MAX_BYTES = 10_000_000


def read_record(path: str | Path, encoding: str | None = None) -> Record:
    """The path `-` is standard input. An error's message names the file."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as stream:
            data = read_limited(stream, MAX_BYTES)
        text, warnings = decode_sgf(data, encoding)
        record = parse_sgf(text)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return replace(record, warnings=(*warnings, *record.warnings))
