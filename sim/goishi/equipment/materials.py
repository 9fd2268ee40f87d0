"""What stones are made of.

The densities are generic values for each substance. No published measurement of a Go stone's friction,
restitution or decay was found, so every other figure here is an estimate.
"""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from goishi.core.argument_types import require_type
from goishi.core.color import Color
from goishi.errors import InputError, require_between

MAX_ARM_MM = 5.0  # an arm lies within the patch of contact, so it cannot grow without end


class Finish(StrEnum):
    """How a material looks and sounds."""

    SLATE = "slate"
    CLAMSHELL = "clamshell"
    GLASS = "glass"
    MELAMINE = "melamine"


@dataclass(frozen=True)
class Material:
    """A substance, and how it behaves against the board.

    The rolling and spinning resistances are lever arms: the torque is the arm times the normal force.
    The rolling arm grows by `rolling_mm_per_rad_s` with the speed at which the stone rolls.
    """

    name: str
    finish: Finish
    density_g_cm3: float
    friction: float
    restitution: float
    rolling_mm: float
    spinning_mm: float
    rolling_mm_per_rad_s: float = 0.0
    tangential_restitution: float = 0.0
    # Between two stones of this material:
    stone_friction: float = 0.2
    stone_restitution: float = 0.85
    stone_tangential_restitution: float = 0.35

    def __post_init__(self) -> None:
        require_type("name", self.name, str)
        if self.finish not in list(Finish):
            raise InputError(f"the finish must be one of {', '.join(Finish)}, not {self.finish!r}")
        require_between("density", self.density_g_cm3, 0.1, 25, "g/cm³")
        require_between("friction", self.friction, 0, 2)
        require_between("restitution", self.restitution, 0, 1)
        require_between("rolling resistance", self.rolling_mm, 0, MAX_ARM_MM, "mm")
        require_between("spinning resistance", self.spinning_mm, 0, MAX_ARM_MM, "mm")
        require_between("growth of rolling resistance", self.rolling_mm_per_rad_s, 0, 0.1, "mm per rad/s")

    def __repr__(self) -> str:
        growth = f" + {self.rolling_mm_per_rad_s:g} per rad/s" if self.rolling_mm_per_rad_s else ""
        return (
            f"<Material {self.name!r}: {self.density_g_cm3:g} g/cm³, friction {self.friction:g}, "
            f"restitution {self.restitution:g}, rolling {self.rolling_mm:g} mm{growth}, "
            f"spinning {self.spinning_mm:g} mm>"
        )

    def __str__(self) -> str:
        return self.name

    def lossless(self) -> Self:
        """Return this material with full grip and no losses, which is the case that has an exact answer."""
        return replace(
            self, friction=1.0, restitution=1.0, rolling_mm=0.0, spinning_mm=0.0, rolling_mm_per_rad_s=0.0
        )


MATERIALS = {
    material.name: material
    for material in (
        Material(
            "slate",
            Finish.SLATE,
            2.7,
            0.45,
            0.7,
            rolling_mm=0.029,
            spinning_mm=0.06,
            stone_friction=0.28,
            stone_restitution=0.83,
        ),
        Material("clamshell", Finish.CLAMSHELL, 2.94, 0.4, 0.7, rolling_mm=0.029, spinning_mm=0.05),
        Material(
            "glass",
            Finish.GLASS,
            2.5,
            0.35,
            0.7,
            rolling_mm=0.028,
            spinning_mm=0.045,
            stone_friction=0.15,
            stone_restitution=0.95,
        ),
        Material(
            "melamine",
            Finish.MELAMINE,
            1.5,
            0.35,
            0.7,
            rolling_mm=0.03,
            spinning_mm=0.05,
            stone_friction=0.25,
            stone_restitution=0.87,
            stone_tangential_restitution=0.43,
        ),
    )
}
DEFAULT_MATERIALS = {Color.BLACK: MATERIALS["slate"], Color.WHITE: MATERIALS["clamshell"]}
