"""Where a model goes, and in what form."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from goishi.core.progress import report_last_stage
from goishi.core.quantities import Quantity
from goishi.errors import InputError
from goishi.files import require_replaceable, written_whole
from goishi_meshes.export.formats import (
    FORMATS,
    Request,
    library_name,
    texture_name,
    urdf_collider_name,
    urdf_mesh_stem,
)
from goishi_meshes.export.frame import UNITS, UP_AXES, Frame
from goishi_meshes.model import Model, Surface

_OTHER_SUFFIXES = ("gltf", "fbx", "dae", "usd", "usdz", "blend", "step", "off")

# What an option can need of the format.
TEXTURED = "the formats that hold textures: glb, obj and urdf"
WITH_COLLIDERS = "the formats that hold colliders: glb, obj and urdf"


@dataclass(frozen=True)
class FileForm:
    """A model's format, units and up axis. Whatever is None follows the format's own convention."""

    format: Annotated[
        str | None,
        Quantity("The format.", choices=(*FORMATS,), usual="the file's suffix, or obj in a folder"),
    ] = None
    units: Annotated[
        str | None, Quantity("The unit of length.", choices=(*UNITS,), usual="m for glb and urdf, else mm")
    ] = None
    up: Annotated[
        str | None, Quantity("The axis that points up.", choices=(*UP_AXES,), usual="y for glb, else z")
    ] = None
    textures: Annotated[
        bool, Quantity("Bake the textures. Without them an OBJ is one file.", needs=(TEXTURED,))
    ] = True

    @property
    def suffix(self) -> str:
        return self.format or "obj"

    @property
    def frame(self) -> Frame:
        usual = FORMATS[self.suffix].frame
        return Frame(self.units or usual.units, self.up or usual.up)

    @property
    def needs_met(self) -> list[str]:
        """Those of the options' needs that the format meets."""
        held = FORMATS[self.suffix]
        return [TEXTURED] * held.textures + [WITH_COLLIDERS] * held.colliders

    def of_file(self, path: Path) -> Self:
        """Return this form in the format of a file's suffix. Raises InputError if the two disagree."""
        suffix = path.suffix.lower()[1:]
        if suffix not in FORMATS:
            raise InputError(f"cannot write {path.name}; the formats are {', '.join(FORMATS)}")
        if self.format not in (None, suffix):
            raise InputError(f"{path.name} is not named like a file in the format {self.format}")
        return type(self)(suffix, self.units, self.up, self.textures)

    def companions(self, path: Path, surfaces: Iterable[Surface], collider: bool = False) -> Iterator[Path]:
        """Yield the files that go beside a model with these surfaces, and perhaps a collider."""
        stem = path.stem
        if self.suffix == "urdf":
            if collider:
                yield path.with_name(urdf_collider_name(stem))
            stem = urdf_mesh_stem(stem)
            yield path.with_name(f"{stem}.obj")
        if self.suffix in ("obj", "urdf") and self.textures:
            yield path.with_name(library_name(stem))
            yield from (path.with_name(texture_name(surface)) for surface in surfaces)

    def write(
        self, path: Path, model: Model, named: bool = True, written: Collection[Path] = ()
    ) -> set[Path]:
        """Write a model and those of its companions that are not yet `written`, and return their paths.

        `named` says that the user chose this very path. The file comes last, so that what it refers to is
        there by then.
        """
        from goishi_meshes.export.encoding import encode

        data, companions = encode(self.suffix, Request(model, path.stem, self.frame, self.textures))
        files = {path.with_name(name): content for name, content in companions.items()} | {path: data}
        files = {target: content for target, content in files.items() if target not in written}
        for target in files:
            require_replaceable(target, named=named and target == path)
        with ExitStack() as drafts:  # all are written before any is put in place, in the reverse order
            for target, content in reversed(files.items()):
                stream = drafts.enter_context(written_whole(target, named=named and target == path))
                stream.write(content)
                stream.flush()
            report_last_stage(len(files))
        return set(files)


def level_paths(path: Path, levels: int) -> list[Path]:
    """Return the file for each level of detail. A lone level has the path itself."""
    return [path] if levels == 1 else [path.with_stem(f"{path.stem}_LOD{level}") for level in range(levels)]


def names_a_model(path: Path) -> bool:
    """Whether a path has the suffix of a 3D format, even of one that Goishi does not write."""
    return path.suffix.lower()[1:] in (*FORMATS, *_OTHER_SUFFIXES) and not path.is_dir()
