"""One stone of the bench and how it is let go, kept as the options that would ask for it."""

import math
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from goishi.equipment.materials import DEFAULT_MATERIALS, MATERIALS
from goishi.equipment.stones import shape_named
from goishi.equipment.surfaces import SURFACES
from goishi.lab.spec import OTHER_STONES, PARAMETERS, Contact, make_drop
from goishi.lab.toss import DRAWN
from goishi.typed_values import read_values
from goishi_meshes.shape import MIN_HEIGHT_PER_WIDTH, Shape

BUILT_IN: dict[str, Mapping[str, object]] = {"material": MATERIALS, "surface": SURFACES}
FIGURES = [name for name in Contact._fields if name not in ("surface", "lossless")]  # of the contacts
_COLORS = {material.name: color for color, material in DEFAULT_MATERIALS.items()}  # slate is black
_MARGIN_MM = 0.1  # keeps a measure clear of a limit that it may not reach


class Throw:
    """A drop's inputs by keyword. Its `drop` is read from the very words of its `command`.

    A material or a surface is given by its name or its file's path. None stands for an input's default.
    Its colour follows its material unless `color_is_chosen`, which by default it is if it is given.
    Raises InputError if there can be no such drop.
    """

    def __init__(self, values: Mapping[str, Any], color_is_chosen: bool | None = None) -> None:
        self.values = {name: values[name] for name in PARAMETERS if values.get(name) is not None}
        self.color_is_chosen = "color" in self.values if color_is_chosen is None else color_is_chosen
        for name in BUILT_IN.keys() & self.values.keys():
            word = self.values[name].strip()
            is_built_in = word.lower() in BUILT_IN[name]
            self.values[name] = word.lower() if is_built_in else str(Path(word).absolute())
        self._words = {name: _typed(value) for name, value in self.values.items()}
        self.drop = make_drop(read_values(self._words, PARAMETERS))

    def command(self, name: str) -> str:
        """The line that repeats this drop with `goishi drop` or `goishi wobble`, quoted for a shell."""
        words = ["goishi", name]
        for key, value in self.values.items():
            parameter = PARAMETERS[key]
            if (key == "clearance_mm" or OTHER_STONES in parameter.needs) and not self.drop.neighbours:
                continue
            # The two commands differ in a Chinese stone's usual tilt.
            if value != parameter.default or key == "tilt_deg":
                words.append(f"--{parameter.option.replace('_', '-')}")
                words += [] if parameter.type is bool else [self._words[key]]
        if sys.platform == "win32":  # cmd knows only double quotes, and PowerShell splits a bare list
            return " ".join(word if re.fullmatch(r"[\w.-]+", word) else f'"{word}"' for word in words)
        return shlex.join(words)

    def changed(self, **changes: Any) -> "Throw":
        """This throw with other inputs. Those that can no longer hold beside them give way."""
        shape, values = self.drop.kind.shape, self.values | changes
        form = shape_named(values.get("shape", shape.name))
        color_is_chosen = self.color_is_chosen or "color" in changes
        if changes.get("material") in _COLORS and not color_is_chosen:
            changes["color"] = values["color"] = _COLORS[changes["material"]]
        values |= _figures_giving_way(changes)
        if "size" in changes:
            values |= {"width_mm": None, "height_mm": None}
        elif changes.keys() & {"width_mm", "height_mm"}:
            values |= {"size": None, "width_mm": shape.width_mm, "height_mm": shape.height_mm} | changes
        if form.has_flat_base != shape.has_flat_base:
            # On its flat base a stone would only fall flat, so it starts on its dome.
            lean_deg = min(self.drop.release.tilt_deg, 180 - self.drop.release.tilt_deg)
            values["tilt_deg"] = round(180 - lean_deg if form.has_flat_base else lean_deg, 9)
            values["bevel_mm"] = None
        if self.drop.toss and changes.keys() & DRAWN:
            on_dome = 180 - PARAMETERS["tilt_deg"].default if form.has_flat_base else None
            values |= {"toss": None, "seed": None, "tilt_deg": changes.get("tilt_deg", on_dome)}
        if values.get("toss"):
            values |= dict.fromkeys(DRAWN)
        if "spin_rad_s" in changes:
            values["angular_velocity_rad_s"] = None
        if values.get("width_mm") and changes.keys() & {"width_mm", "height_mm", "shape"}:
            low_mm, high_mm = heights_mm(values["width_mm"], form.has_flat_base)
            values["height_mm"] = min(max(values["height_mm"], low_mm), high_mm)
        if values.get("bevel_mm") is not None and changes.keys() & {"size", "width_mm", "height_mm", "color"}:
            low_mm, high_mm = bevels_mm(Throw(values | {"bevel_mm": None}).drop.kind.shape)
            values["bevel_mm"] = min(max(values["bevel_mm"], low_mm), high_mm)
        return Throw(values, color_is_chosen)


def _figures_giving_way(changes: Mapping[str, Any]) -> dict[str, None]:
    """Return the inputs to forget, since they would hide what a new material, surface or figure does."""
    if "material" in changes:
        return dict.fromkeys(FIGURES)
    if "surface" in changes:
        return dict.fromkeys(name for name in FIGURES if OTHER_STONES not in PARAMETERS[name].needs)
    return {"lossless": None} if changes.keys() & FIGURES else {}


def heights_mm(width_mm: float, has_flat_base: bool) -> tuple[float, float]:
    """The least and the greatest height that a stone of this width can have with any bevel."""
    most_mm = width_mm / 2 if has_flat_base else 0.9 * width_mm
    return round(MIN_HEIGHT_PER_WIDTH * width_mm + _MARGIN_MM, 1), round(most_mm - _MARGIN_MM, 1)


def bevels_mm(shape: Shape) -> tuple[float, float]:
    """The least and the greatest bevel for a stone of this kind, width and height."""
    overhang_mm = shape.height_mm - shape.width_mm / 2 if shape.has_flat_base else -math.inf
    return round(max(overhang_mm + _MARGIN_MM, 0.0), 1), round(shape.height_mm - _MARGIN_MM, 1)


def _typed(value: object) -> str:
    """A value as it is typed, with every digit that it has."""
    if isinstance(value, tuple):
        return ",".join(map(_typed, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
