"""Materials and surfaces that users keep in TOML files."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import tomlkit

from goishi.equipment.materials import MATERIALS, Material
from goishi.equipment.surfaces import SURFACES, BoardSurface
from goishi.errors import InputError, in_file
from goishi.files import read_text, write_whole
from goishi.files.reading import parse_toml, plain_key, read_text_and_encoding
from goishi.files.replacing import holds_something

FORMAT_VERSION = 2  # version 1 is read alike; it had no tangential restitution, and no figures between stones
MAX_BYTES = 100_000
# Every field of a Material is a key of its file, but for the finish, which comes with the `base`.
_FIGURES = {field.name: field.type for field in fields(Material) if field.name not in ("name", "finish")}
_Keys = msgspec.defstruct(
    "_Keys",
    [("name", Any), ("base", str, "clamshell"), *((*figure, msgspec.UNSET) for figure in _FIGURES.items())],
    forbid_unknown_fields=True,
)
_Found = TypeVar("_Found")
_Maker = Callable[[dict[str, Any]], _Found]  # from a file's values, by their keys


def find_material(name_or_path: str | Path, folder: Path = Path()) -> Material:
    """Return the built-in material of this name, or the one in this file. Raises InputError for neither."""
    return _find("material", name_or_path, folder, MATERIALS, _material)


def find_surface(name_or_path: str | Path, folder: Path = Path()) -> BoardSurface:
    """Return the built-in surface of this name, or the one in this file. Raises InputError for neither."""
    return _find("surface", name_or_path, folder, SURFACES, _surface)


def _find(
    noun: str, name_or_path: str | Path, folder: Path, built_in: Mapping[str, _Found], make: _Maker[_Found]
) -> _Found:
    found = built_in.get(str(name_or_path).strip().lower())
    if found:
        return found
    path = folder / name_or_path
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a long name)
        raise InputError(
            f"the {noun} {str(name_or_path)!r} is neither one of {', '.join(built_in)} nor a file"
        )
    return _parse(path, read_text(path, MAX_BYTES), make)


def stored_material(path: Path) -> Material | None:
    """Return the material in a file that is about to be written, or None if it is missing or empty.

    Raises InputError if the file holds anything but a material.
    """
    if not holds_something(path):
        return None
    try:
        return _parse(path, read_text(path, MAX_BYTES), _material)
    except InputError as error:
        raise InputError(f"{error}; it is not a material file, so it is not replaced") from error


def file_values(material: Material) -> dict[str, object]:
    """Return a material's base and figures, by their keys in a file."""
    return {"base": material.finish.value} | {name: getattr(material, name) for name in _FIGURES}


def write_material(path: Path, material: Material, changed: Collection[str] | None = None) -> None:
    """Write a material file. One that is already there keeps its name, comments, layout and encoding.

    If `changed` names some of the figures, a file that is already there keeps all the others too.
    Raises InputError if the file cannot be written, or holds anything but a material.
    """
    values = file_values(material)
    stored = stored_material(path)
    if stored is None:
        name = material.name.encode(errors="replace").decode()
        given = {key: value for key, value in values.items() if value is not None}
        write_whole(path, tomlkit.dumps({"version": FORMAT_VERSION, "name": name, **given}).encode())
        return
    if changed is not None:
        values = {key: values[key] for key in changed}
    # Another base changes every figure that the file leaves out, so then all are written.
    if values.get("base", stored.finish) == stored.finish:
        values = {key: value for key, value in values.items() if value != file_values(stored)[key]}
    _set_values(path, values)


def _set_values(path: Path, values: Mapping[str, object]) -> None:
    """Change these values in a TOML file, add those that it lacks, and leave the rest as it is."""
    text, encoding = read_text_and_encoding(path, MAX_BYTES)
    document = tomlkit.parse(text)
    spellings = {plain_key(key): key for key in document}
    document.update({spellings.get(key, key): value for key, value in values.items()})
    edited = document.as_string()
    if text.count("\n") == text.count("\r\n") > 0:  # tomlkit ends the lines that it adds with a bare \n
        edited = re.sub(r"\r?\n", "\r\n", edited)
    # Even where the encoding was guessed wrongly, it gives the comments their own bytes back.
    write_whole(path, edited.encode(encoding))


def _parse(path: Path, text: str, make: _Maker[_Found]) -> _Found:
    try:
        values = {"name": path.stem} | parse_toml(text)
        if values.pop("version", None) not in (1, FORMAT_VERSION):
            raise InputError(
                f"this Goishi reads such files if they say `version = 1` or {FORMAT_VERSION}, unquoted"
            )
        given = msgspec.to_builtins(msgspec.convert(values, _Keys))
        return make(given | {"name": str(given["name"])})
    except (ValueError, msgspec.ValidationError) as error:
        raise in_file(path, error) from error


def _material(given: dict[str, Any]) -> Material:
    base = given.pop("base").strip()
    if base.lower() not in MATERIALS:
        raise InputError(f"the base must be one of {', '.join(MATERIALS)}, not {base!r}")
    return replace(MATERIALS[base.lower()], **given)


def _surface(given: dict[str, Any]) -> BoardSurface:
    """Return the surface with a file's figures of contact. So a material fitted on one describes it."""
    return BoardSurface(
        **{field.name: given[field.name] for field in fields(BoardSurface) if field.name in given}
    )
