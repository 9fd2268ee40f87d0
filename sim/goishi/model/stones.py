"""Stones: the Japanese catalogue, a kind of stone, and one stone somewhere."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from goishi.errors import require_between
from goishi.model.color import Color
from goishi.model.materials import DEFAULT_MATERIALS, Material
from goishi.model.pose import Pose
from goishi_meshes import Biconvex, mass_properties

# The white stone's thickness by size number: the maker Kuroki's table.
CATALOGUE_MM = {
    22: 6.3, 25: 7.0, 28: 7.5, 30: 8.0, 31: 8.4, 32: 8.8, 33: 9.2,
    34: 9.5, 35: 9.8, 36: 10.1, 37: 10.4, 38: 10.7, 39: 11.0, 40: 11.3,
}  # fmt: skip
# The ends are from tengudo.jp. A size that is not listed is interpolated.
_THICKNESS_MM = {20: 6.0, **CATALOGUE_MM, 50: 14.3}
# Black is made larger so that it looks the same size (Nihon Ki-in).
_WIDTH_MM = {Color.WHITE: 21.9, Color.BLACK: 22.2}
_EXTRA_THICKNESS_MM = {Color.WHITE: 0.0, Color.BLACK: 0.6}

DEFAULT_SIZE = 33
DEFAULT_BEVEL_MM = Biconvex.bevel_mm


@dataclass(frozen=True)
class StoneKind:
    """All that stones from one bowl share."""

    shape: Biconvex
    material: Material
    color: Color

    @property
    def mass_g(self) -> float:
        return mass_properties(self.shape).volume_mm3 * self.material.density_g_cm3 / 1000

    def describe(self) -> dict[str, object]:
        """As the commands report it."""
        return {"color": self.color.value, **asdict(self.shape), "material": self.material.name}


class Stone(NamedTuple):
    """One stone. It keeps its id wherever it goes."""

    id: int
    kind: StoneKind
    pose: Pose


def sized_shape(size: float, color: Color, bevel_mm: float = DEFAULT_BEVEL_MM) -> Biconvex:
    require_between("size", size, min(_THICKNESS_MM), max(_THICKNESS_MM))
    thickness = float(np.interp(size, list(_THICKNESS_MM), list(_THICKNESS_MM.values())))
    return Biconvex(_WIDTH_MM[color], round(thickness + _EXTRA_THICKNESS_MM[color], 6), bevel_mm)


def sized_stone(size: float = DEFAULT_SIZE, color: Color = Color.WHITE) -> StoneKind:
    """A stone by its size number, in the usual material for its colour."""
    return StoneKind(sized_shape(size, color), DEFAULT_MATERIALS[color], color)
