"""Goishi: a physically accurate simulation of Go stones.

The names below are loaded on first use, so that importing the package loads neither pybullet nor OpenGL.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from goishi.errors import EngineError, GoishiError, IllegalMoveError, InputError
    from goishi.experiments.drop import Drop, run_drop
    from goishi.model.color import Color
    from goishi.model.equipment import Equipment
    from goishi.model.goban import Goban
    from goishi.model.materials import MATERIALS
    from goishi.model.stones import StoneKind, sized_stone
    from goishi.physics.release import Release
    from goishi.records.arrays import record_from_boards
    from goishi.records.reading import read_record
    from goishi.records.writing import write_record
    from goishi.table.sandbox import Sandbox
    from goishi.table.style import Style
    from goishi.table.table import Table

_MODULES = {
    "errors": ["EngineError", "GoishiError", "IllegalMoveError", "InputError"],
    "experiments.drop": ["Drop", "run_drop"],
    "model.color": ["Color"],
    "model.equipment": ["Equipment"],
    "model.goban": ["Goban"],
    "model.materials": ["MATERIALS"],
    "model.stones": ["StoneKind", "sized_stone"],
    "physics.release": ["Release"],
    "records.arrays": ["record_from_boards"],
    "records.reading": ["read_record"],
    "records.writing": ["write_record"],
    "table.sandbox": ["Sandbox"],
    "table.style": ["Style"],
    "table.table": ["Table"],
}

__all__ = [
    "MATERIALS", "Color", "Drop", "EngineError", "Equipment", "Goban", "GoishiError", "IllegalMoveError",
    "InputError", "Release", "Sandbox", "StoneKind", "Style", "Table", "read_record", "record_from_boards",
    "run_drop", "sized_stone", "write_record",
]  # fmt: skip


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"goishi.{module}"), name)
    raise AttributeError(f"module 'goishi' has no attribute {name!r}")
