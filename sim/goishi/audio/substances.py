"""The elastic figures of what strikes and is struck. The whole of `audio` computes in SI units.

Kaya's density and its modulus along the grain are from jawic.or.jp. The rest are estimates: generic values
for each substance, and for wood the usual shares of that modulus.
"""

from typing import NamedTuple

from goishi.equipment.materials import Finish
from goishi.equipment.surfaces import Struck

AIR_KG_M3 = 1.2
SOUND_M_S = 343.0


class Substance(NamedTuple):
    """A substance that rings. Its pairs are along x and y, and a board's grain runs along y."""

    density_kg_m3: float
    young_pa: tuple[float, float]
    shear_pa: tuple[float, float]  # in the upright planes
    twist_pa: float  # the shear modulus in the level plane
    poisson: float  # the geometric mean of the two ratios in the level plane
    loss: float  # the loss factor

    @classmethod
    def isotropic(cls, density_kg_m3: float, young_pa: float, poisson: float, loss: float) -> "Substance":
        shear_pa = young_pa / (2 + 2 * poisson)
        return cls(density_kg_m3, (young_pa, young_pa), (shear_pa, shear_pa), shear_pa, poisson, loss)


KAYA = Substance(530.0, (0.6e9, 7.4e9), (0.06e9, 0.5e9), 0.55e9, 0.11, 0.015)
# The losses of these two include those to the board under the sheet, and to the stones in the dish.
SHEET_GLASS = Substance.isotropic(2500.0, 70e9, 0.22, 0.01)
DISH_WOOD = Substance.isotropic(650.0, 3e9, 0.3, 0.04)
SHEET_M = 0.005
FLOOR_KG_M2 = 15.0

# The moduli of indentation, E / (1 − ν²). Wood's is above its modulus across the grain, since the fibres
# spread the load. Those of the cloth and the mat stand for a soft layer on something hard.
# Slate is pressed across its cleavage, which is its softer way.
STONE_PA = {Finish.SLATE: 40e9, Finish.CLAMSHELL: 85e9, Finish.GLASS: 74e9, Finish.MELAMINE: 9e9}
SOLID_PA = {Struck.BOARD: 1.1e9, Struck.DISH: 1.8e9, Struck.FLOOR: 15e6}
COVER_PA = {"glass": 74e9, "cloth": 10e6}
