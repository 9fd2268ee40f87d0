"""The options that describe stones."""

import math
from itertools import product

from goishi.cli.bundles import Decorator, parameter_options
from goishi.core.color import Color
from goishi.core.quantities import fields_for
from goishi.equipment.stones import CATALOGUE_MM, STONE_PARAMETERS, StoneKind, StoneSpec, shape_named
from goishi.errors import InputError
from goishi.typed_values import MAX_VALUES, read_levels

_SLOWEST = ("shape", "color", "bevel")  # to change, in a list of every combination


class StoneChoice:
    """The stones that the options ask for. Each option but the material may list several values."""

    def __init__(self, **typed: str | None) -> None:
        levels = {
            name: read_levels(STONE_PARAMETERS[name], [text] if name == "material" else text)
            for name, text in typed.items()
            if text is not None
        }
        self.material_text = typed.get("material")  # a name, or a file's path
        self.names_a_color = "color" in levels
        self._levels = fields_for(StoneSpec, levels)
        self._count = math.prod(map(len, levels.values()))
        StoneSpec(**{field: values[0] for field, values in self._levels.items()}).require_one_measure()
        if self._count > MAX_VALUES:
            raise InputError(f"that is {self._count:,} stones; the limit is {MAX_VALUES:,}")

    @property
    def whole_catalogue(self) -> bool:
        return self._levels.get("size") == [*CATALOGUE_MM]

    def all(self, colors: list[Color] | None = None) -> list[StoneSpec]:
        """Return every combination, in the colours that were asked for, or else these, or else white."""
        levels = {field: [StoneSpec._field_defaults[field]] for field in _SLOWEST}
        levels |= ({"color": colors} if colors else {}) | self._levels
        return [StoneSpec(**dict(zip(levels, values, strict=True))) for values in product(*levels.values())]

    def one(self, color: Color | None = None) -> StoneSpec:
        """Return the only stone that was asked for. Raises InputError if there are several."""
        if self._count > 1:
            raise InputError("give one stone here, not a list or a range (decimals take a point)")
        return self.all([color] if color else None)[0]

    def altering(self, kind: StoneKind) -> StoneKind:
        """Return a kind of stone, changed as the options ask. A new size or base brings its usual bevel."""
        asked = self.one(kind.color)
        shape = kind.shape
        if "shape" not in self._levels:
            asked = asked._replace(shape=shape.name)
        same_base = shape_named(asked.shape).has_flat_base == shape.has_flat_base
        if same_base and asked.size is None and asked.width is None:
            bevel = shape.bevel_mm if asked.bevel is None else asked.bevel
            asked = asked._replace(width=shape.width_mm, height=shape.height_mm, bevel=bevel)
        return asked._replace(material=asked.material or kind.material).kind()


def stone_options(color: bool = True) -> Decorator:
    """Give a command the stone's options, as a StoneChoice named `stones`."""
    parameters = {name: parameter for name, parameter in STONE_PARAMETERS.items() if color or name != "color"}
    return parameter_options("stones", parameters, StoneChoice)
