"""Materials that users keep in TOML files."""

import json
import tomllib
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from goishi.errors import InputError
from goishi.files import read_text, written_whole
from goishi.model.materials import MATERIALS, Material

FORMAT_VERSION = 1
MAX_BYTES = 100_000
_FIGURES = [field.name for field in fields(Material) if field.type is float]
_KEYS = ["version", "name", "base", *_FIGURES]


def find_material(name_or_path: str, folder: Path = Path()) -> Material:
    """A built-in material by its name, or else the one in that file."""
    if material := MATERIALS.get(name_or_path.lower()):
        return material
    if not (path := folder / name_or_path).exists():
        raise InputError(f"the material {name_or_path!r} is neither one of {', '.join(MATERIALS)} nor a file")
    text = read_text(path, MAX_BYTES)
    try:
        return _material(tomllib.loads(text), path.stem)
    except (ValueError, RecursionError, OverflowError) as error:
        raise InputError(f"{path}: {error}") from error


def write_material(path: Path, material: Material) -> None:
    values = {"version": FORMAT_VERSION, "name": material.name, "base": material.finish}
    values |= {name: getattr(material, name) for name in _FIGURES}
    # JSON's strings and numbers are TOML's too.
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())
    with written_whole(path) as stream:
        stream.write("".join(lines).encode(errors="replace"))


def _material(table: dict[str, Any], default_name: str) -> Material:
    values = {key.lower(): value for key, value in table.items()}
    if values.get("version") != FORMAT_VERSION:
        raise InputError(f"this Goishi reads material files that say `version = {FORMAT_VERSION}`")
    if unknown := sorted(values.keys() - _KEYS):
        raise InputError(f"unknown key {unknown[0]!r}; the keys are {', '.join(_KEYS)}")
    base = MATERIALS.get(str(values.get("base", "clamshell")).lower())
    if base is None:
        raise InputError(f"the base must be one of {', '.join(MATERIALS)}, not {values['base']!r}")
    figures = {key: values[key] for key in _FIGURES if key in values}
    for key, value in figures.items():
        if type(value) not in (int, float):
            raise InputError(f"{key} must be a number, not {value!r}")
    return replace(base, name=str(values.get("name", default_name)), **figures)
