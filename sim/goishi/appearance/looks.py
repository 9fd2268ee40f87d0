"""How each finish looks, to the shaders and in exported materials."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.core.color import Color
from goishi.equipment.materials import Finish


class Look(NamedTuple):
    """The optical properties of one finish."""

    blur: float  # how much a reflection is blurred
    reflectance: float
    lines: float  # the strength of growth lines
    mottle: float  # the strength of slate's marks, and of its bloom
    translucency: float
    white: tuple[float, float, float]  # the colour of a white stone, in linear RGB
    black: tuple[float, float, float]

    def tints(self, color: Color) -> NDArray[np.float64]:
        """(3, 3): a stone's plain colour in linear RGB, and what a unit of each pattern adds to it.

        The patterns are those of `stone_patterns`. Growth lines take more blue than red, and so look warm.
        """
        albedo = self.white if color is Color.WHITE else self.black
        shares = [(1, 1, 1), np.multiply(-self.lines, (0.55, 0.8, 1.55)), [self.mottle] * 3]
        return np.array([np.multiply(share, albedo) for share in shares])

    def translucency_of(self, color: Color) -> float:
        """How much light a stone of this colour lets in. A black one lets in none."""
        return self.translucency if color is Color.WHITE else 0.0


LOOKS = {
    Finish.SLATE: Look(0.52, 0.022, 0.0, 0.7, 0.0, (0.62, 0.62, 0.6), (0.0058, 0.006, 0.0062)),
    Finish.CLAMSHELL: Look(0.02, 0.05, 0.24, 0.0, 1.0, (0.84, 0.85, 0.86), (0.02, 0.019, 0.019)),
    Finish.GLASS: Look(0.01, 0.045, 0.0, 0.0, 0.7, (0.74, 0.78, 0.77), (0.003, 0.004, 0.004)),
    Finish.MELAMINE: Look(0.22, 0.045, 0.0, 0.03, 0.25, (0.8, 0.79, 0.74), (0.008, 0.008, 0.008)),
}
