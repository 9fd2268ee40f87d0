"""A table's configuration as the JSON that saved games of both kinds hold. docs/records.md has the fields."""

from dataclasses import asdict, replace
from typing import Any

import msgspec

from goishi.core.color import Color
from goishi.equipment.earlier_contacts import saved_material
from goishi.equipment.equipment import Equipment
from goishi.equipment.goban import Goban
from goishi.equipment.stones import StoneKind, shape_named
from goishi.errors import InputError
from goishi.hand.config import TableConfig
from goishi.hand.style import Style
from goishi.physics.solvers import PYBULLET
from goishi.records.tree import printable

Fields = dict[str, Any]


class _SavedTable(msgspec.Struct):
    seed: int
    board_style: str
    floor_board: bool
    black: Fields  # those of a _SavedShape and of a Material, side by side
    white: Fields
    solver: str = PYBULLET  # games that Goishi 0.1 saved do not say, and all used this


class _SavedShape(msgspec.Struct):
    shape: str
    width_mm: float
    height_mm: float
    bevel_mm: float


def config_fields(config: TableConfig) -> Fields:
    """Return a configuration's fields for saving. They leave out the board's size, which the record has."""
    goban = config.equipment.goban
    stones = {
        kind.color.value: {"shape": kind.shape.name, **asdict(kind.shape), **asdict(kind.material)}
        for kind in (config.equipment.black, config.equipment.white)
    }
    board = {"board_style": goban.style, "floor_board": bool(goban.legs_mm)}
    return {"seed": config.seed, "solver": config.solver, **asdict(config.style), **board, **stones}


def parse_config(stored: Fields | str, goban: Goban) -> TableConfig:
    """Return the configuration in saved fields or their JSON text. Raises InputError if they are damaged."""
    try:
        fields = msgspec.json.decode(stored) if isinstance(stored, str) else stored
        saved = msgspec.convert(fields, _SavedTable)
        goban = goban.in_style(saved.board_style)
        black = _stone_kind(saved.black, Color.BLACK)
        white = _stone_kind(saved.white, Color.WHITE)
        equipment = Equipment(goban.on_legs() if saved.floor_board else goban, black, white)
        return TableConfig(equipment, msgspec.convert(fields, Style), saved.seed, saved.solver)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"its stored equipment is damaged ({error})") from error


def _stone_kind(fields: Fields, color: Color) -> StoneKind:
    """Return the kind of stone that one colour's saved fields describe."""
    saved = msgspec.convert(fields, _SavedShape)
    material = saved_material(fields)
    shape = shape_named(saved.shape)(saved.width_mm, saved.height_mm, saved.bevel_mm)
    return StoneKind(shape, replace(material, name=printable(material.name.encode())), color)
