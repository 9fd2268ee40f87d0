"""Materials that users keep in TOML files."""

import tomllib
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import chardet

from goishi.errors import InputError
from goishi.files import read_limited
from goishi.model.materials import MATERIALS, Material

FORMAT_VERSION = 1
MAX_BYTES = 100_000
_FIGURES = [field.name for field in fields(Material) if field.type is float]
_KEYS = ["version", "name", "base", *_FIGURES]


def find_material(name_or_path: str) -> Material:
    """A built-in material by its name, or else the one in that file."""
    if material := MATERIALS.get(name_or_path.lower()):
        return material
    path = Path(name_or_path)
    try:
        with path.open("rb") as stream:
            data = read_limited(stream, MAX_BYTES)
        table = tomllib.loads(data.decode(chardet.detect(data)["encoding"] or "utf-8"))
        return _material(table, path.stem)
    except OSError as error:
        raise InputError(
            f"the material {name_or_path!r} is neither one of {', '.join(MATERIALS)} "
            f"nor a readable file ({error.strerror})"
        ) from error
    except (ValueError, RecursionError, OverflowError) as error:
        raise InputError(f"{path}: {error}") from error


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
