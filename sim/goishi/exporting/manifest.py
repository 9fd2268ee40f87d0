"""manifest.csv: a row for each model in a folder."""

import csv
import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from goishi.files import write_whole
from goishi.files.ledger import current_ledger
from goishi.files.tables import as_cell
from goishi.files.writing import numbered_paths

FORMAT_VERSION = 2
_INERTIA = ("ixx_g_mm2", "iyy_g_mm2", "izz_g_mm2")
COLUMNS = (
    "file", "shape", "color", "material", "size", "width_mm", "length_mm", "height_mm", "bevel_mm",
    "volume_mm3", "mass_g", *_INERTIA, "centre_height_mm", "triangles", "tolerance_mm", "error_mm", "units",
    "up", "name", "grain", "version",
)  # fmt: skip
_HEADERS = {"1": tuple(name for name in COLUMNS if name not in ("name", "grain")), "2": COLUMNS}


def manifest_path(folder: Path) -> Path:
    """A folder's manifest.csv or, where a file in any other form has that name, a numbered one."""
    return next(path for path in numbered_paths(folder / "manifest.csv") if _earlier_rows(path) is not None)


def write_manifest(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Add a batch's rows to a manifest.

    An earlier row stays while its file does. All stay if the manifest was read as the list of stones.
    """
    earlier = _earlier_rows(path) or []
    is_input = bool(earlier) and current_ledger().as_read(path) is not None
    has_file = os.path.exists  # Path.exists raises for a long name
    lines = {row[0]: row for row in earlier if is_input or has_file(path.parent / row[0])}
    for described in rows:
        fields = dict(zip(_INERTIA, described.get("inertia_g_mm2", ()), strict=False))
        fields |= {**described, "file": Path(described["file"]).name, "version": FORMAT_VERSION}
        lines[fields["file"]] = [as_cell(fields.get(column)) for column in COLUMNS]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([COLUMNS, *lines.values()])
    write_whole(path, text.getvalue().encode(), named=False)


def _earlier_rows(path: Path) -> list[list[str]] | None:
    """The rows that a manifest already has, in today's columns, or None if Goishi did not write it so."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises in a folder that is closed to us)
        return []
    try:
        header, *rows = csv.reader(path.read_text("utf-8").splitlines())
    except (OSError, ValueError, csv.Error):
        return None
    if tuple(header) not in _HEADERS.values():
        return None
    ours = all(len(row) == len(header) and _HEADERS.get(row[-1]) == tuple(header) for row in rows)
    if not (ours and len({row[0] for row in rows}) == len(rows)):
        return None
    named = (dict(zip(header, row, strict=True)) | {"version": str(FORMAT_VERSION)} for row in rows)
    return [[fields.get(column, "") for column in COLUMNS] for fields in named]
