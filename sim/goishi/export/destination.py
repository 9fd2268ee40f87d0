"""Where a model goes, and in what form."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from goishi.errors import InputError
from goishi.files import written_whole
from goishi_meshes.export.formats import FORMATS, Request
from goishi_meshes.export.frame import Frame
from goishi_meshes.model import Model

_OTHER_SUFFIXES = ("gltf", "fbx", "dae", "usd", "usdz", "blend", "step", "off")


@dataclass(frozen=True)
class FileForm:
    """What is left out is the format's own convention."""

    format: str | None = None
    units: str | None = None
    up: str | None = None
    textures: bool = True

    @property
    def suffix(self) -> str:
        return self.format or "obj"

    @property
    def frame(self) -> Frame:
        usual = FORMATS[self.suffix].frame
        return Frame(self.units or usual.units, self.up or usual.up)

    def of_file(self, path: Path) -> Self:
        """With the format that the file's name says."""
        suffix = path.suffix.lower()[1:]
        if suffix not in FORMATS:
            raise InputError(f"cannot write {path.name}; the formats are {', '.join(FORMATS)}")
        if self.format not in (None, suffix):
            raise InputError(f"{path.name} is not named like a file in the format {self.format}")
        return type(self)(suffix, self.units, self.up, self.textures)

    def write(self, path: Path, model: Model) -> None:
        """The file comes last, so that what it refers to is there by then."""
        from goishi_meshes.export.encoding import ENCODERS

        data, companions = ENCODERS[self.suffix](Request(model, path.stem, self.frame, self.textures))
        for target, content in [*((path.with_name(name), c) for name, c in companions.items()), (path, data)]:
            with written_whole(target) as stream:
                stream.write(content)


def names_a_model(path: Path) -> bool:
    return path.suffix.lower()[1:] in (*FORMATS, *_OTHER_SUFFIXES) and not path.is_dir()
