"""Gives each item of a batch its file. Nothing is written until all of them are known to be possible."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from goishi.core.progress import progress
from goishi.errors import InputError
from goishi.exporting.destination import FileForm, level_paths, names_a_model
from goishi.exporting.items import FurnitureItem, Item, StoneItem
from goishi.exporting.manifest import manifest_path, write_manifest
from goishi.exporting.printing.plates import in_rows, plates_of
from goishi.files import require_distinct, require_replaceable
from goishi_meshes import count_triangles
from goishi_meshes.export.formats import FORMATS

MAX_TRIANGLES_IN_FILE = 5_000_000


class Batch(NamedTuple):
    """Models, by the files that they go to. Only stones share a file."""

    files: dict[Path, Sequence[Item]]
    form: FileForm
    folder: Path | None  # None for a file that was named
    bed_mm: float | None = None  # of the printer, if the files are its plates

    @property
    def is_named(self) -> bool:
        """Whether the user gave the very name of its file, and not a folder or the stem of several."""
        return not self.folder and len(self.files) == 1

    def write(self, sheet: Path | None = None) -> list[dict[str, Any]]:
        """Write the models, a folder's manifest and any contact sheet, and return the manifest's rows.

        Raises InputError, before anything is written, if one of the files may not be.
        """
        from goishi.exporting import contact_sheet  # it loads the fonts

        captioned = {
            path.name if len(items) == 1 else item.name: item
            for path, items in self.files.items()
            for item in items
        }
        if sheet:
            contact_sheet.require_room(sheet, len(captioned))
            require_replaceable(sheet)
        companions = dict.fromkeys(
            companion
            for path, items in self.files.items()
            for item in items
            for companion in self.form.companions(path, item.surfaces(), item.has_collider)
        )
        require_distinct([*self.files, *companions, *filter(None, [sheet])])
        for path in self.files:
            require_replaceable(path, named=self.is_named)
        for path in companions:
            require_replaceable(path, named=False)
        manifest = manifest_path(self.folder) if self.folder else None
        if manifest:
            require_replaceable(manifest)

        rows = []
        frame = self.form.frame
        written: set[Path] = set()
        with progress("Writing", "model", total=len(captioned)) as bar:
            for path, items in self.files.items():
                bodies = []
                for item in items:
                    body = item.body()
                    bodies.append(body)
                    rows.append(
                        {"file": str(path), **item.describe(body), "units": frame.units, "up": frame.up}
                    )
                    bar.update()
                model = in_rows(bodies, self.bed_mm, on_bed=self.form.suffix == "3mf")
                written |= self.form.write(path, model, self.is_named, written)
        if manifest:
            write_manifest(manifest, rows)
        if sheet:
            contact_sheet.write_contact_sheet(sheet, captioned)
        return rows


def plan_batch(
    items: Iterable[Item], output: Path, form: FileForm, levels: int = 1, bed_mm: float | None = None
) -> Batch:
    """Give each item its file. The output is a folder unless it is named like a model.

    With a printer's bed, the stones of a named file are shared among plates that fit it.
    Raises InputError if two items would share a name, or the output cannot hold them.
    """
    named: dict[str, Item] = {}
    for item in _fitting_one_file(items) if names_a_model(output) and bed_mm is None else items:
        # Some file systems ignore case.
        if named.setdefault(item.name.casefold(), item) != item:
            raise InputError(f"two different stones would both be named {item.name}")
    stones = [item for item in named.values() if isinstance(item, StoneItem)]
    is_set = all(stone.grain is not None for stone in stones)
    tiles = [item for item in named.values() if isinstance(item, FurnitureItem) and item.place]
    is_one_at_each_level = len(named) == levels
    wants_plates = bed_mm is not None and len(stones) == len(named)
    if wants_plates and (levels > 1 or not names_a_model(output)):
        raise InputError("plates of stones need a file's name, such as plate.3mf, and one level of detail")
    if not names_a_model(output):
        if output.exists() and not output.is_dir():
            raise InputError(f"{output} is not a folder, nor named like a model: {', '.join(FORMATS)}")
        batch = Batch(
            {output / f"{item.name}.{form.suffix}": [item] for item in named.values()}, form, output
        )
    elif bed_mm is not None and wants_plates:
        plates = [[*_fitting_one_file(plate)] for plate in plates_of(stones, bed_mm)]
        paths = [output.with_stem(f"{output.stem}-{n + 1}-of-{len(plates)}") for n in range(len(plates))]
        files: dict[Path, Sequence[Item]] = dict(zip(paths if plates[1:] else [output], plates, strict=True))
        batch = Batch(files, form.of_file(output), None, bed_mm)
    elif len(named) == 1:
        batch = Batch({output: [*named.values()]}, form.of_file(output), None)
    elif is_one_at_each_level or (len(stones) == len(named) and (is_set or output.suffix.lower() == ".3mf")):
        files = {
            path: [item for item in named.values() if (item.level or 0) == level]
            for level, path in enumerate(level_paths(output, levels))
        }
        batch = Batch(files, form.of_file(output), None)
    elif len(tiles) == len(named):
        files = {output.with_stem(f"{output.stem}-{tile.place}"): [tile] for tile in tiles}
        batch = Batch(files, form.of_file(output), None)
    else:
        raise InputError(f"{len(named)} models need a folder, not the one file {output}")
    if batch.form.suffix == "urdf" and (
        len(batch.files) < len(named) or len(stones) < len(named) or any(stone.halves for stone in stones)
    ):
        raise InputError("a URDF holds one whole stone")
    return batch


def _fitting_one_file(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items. Raises InputError as soon as their stones are too many for one file."""
    stones = triangles = 0
    for item in items:
        if isinstance(item, StoneItem) and not item.level:
            triangles += count_triangles(item.kind.shape, item.tolerance_mm)
            if triangles > MAX_TRIANGLES_IN_FILE:
                raise InputError(
                    f"the limit for one file is {MAX_TRIANGLES_IN_FILE:,} triangles, or {stones:,} of these "
                    "stones; name a folder, or ask for fewer `triangles`"
                )
            stones += 1
        yield item
