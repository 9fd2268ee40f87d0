"""manifest.csv: a row for each model in a folder."""

import csv
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from goishi.files import unused_path, written_whole
from goishi.spreadsheet import as_cell

FORMAT_VERSION = 1
_INERTIA = ("ixx_g_mm2", "iyy_g_mm2", "izz_g_mm2")
COLUMNS = (
    "file", "shape", "color", "material", "size", "width_mm", "length_mm", "height_mm", "bevel_mm",
    "volume_mm3", "mass_g", *_INERTIA, "centre_height_mm", "triangles", "tolerance_mm", "error_mm", "units",
    "up", "version",
)  # fmt: skip


def write_manifest(folder: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Earlier batches' rows stay while their files do. A file in any other form is left alone."""
    path, lines = folder / "manifest.csv", {}
    if (earlier := _earlier_rows(path)) is None:
        path = unused_path(path)
    for row in earlier or ():
        if (folder / row[0]).exists():
            lines[row[0]] = row
    for described in rows:
        fields = dict(zip(_INERTIA, described.get("inertia_g_mm2", ()), strict=False))
        fields |= {**described, "file": Path(described["file"]).name, "version": FORMAT_VERSION}
        lines[fields["file"]] = [as_cell(fields.get(column)) for column in COLUMNS]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([COLUMNS, *lines.values()])
    with written_whole(path) as stream:
        stream.write(text.getvalue().encode())


def _earlier_rows(path: Path) -> list[list[str]] | None:
    """None if the file is not as this module writes it."""
    try:
        header, *rows = csv.reader(path.read_text("utf-8").splitlines())
    except FileNotFoundError:
        return []
    except (OSError, ValueError, csv.Error):
        return None
    ours = tuple(header) == COLUMNS and all(row and row[-1] == str(FORMAT_VERSION) for row in rows)
    return rows if ours else None
