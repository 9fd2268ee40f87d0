"""What stones are made of.

No published measurement of a Go stone was found. The densities are generic values, the figures between two
stones follow measurements of like substances, and the rest are estimates. docs/equipment.md has the sources.
"""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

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


# By finish: the friction, the restitution and the tangential restitution between two stones.
_BETWEEN_STONES = {
    Finish.SLATE: (0.28, 0.83, 0.35),
    Finish.CLAMSHELL: (0.2, 0.85, 0.35),
    Finish.GLASS: (0.15, 0.95, 0.35),
    Finish.MELAMINE: (0.25, 0.87, 0.43),
}
_OF_THE_FINISH: Any = None  # a default that a material replaces with its finish's figure as it is made


@dataclass(frozen=True)
class Material:
    """A substance, and how it behaves against the board and, in the `stone_` figures, against its like.

    The rolling and spinning resistances are lever arms: the torque is the arm times the normal force.
    The rolling arm grows by `rolling_mm_per_rad_s` with the speed at which the stone rolls.
    A tangential restitution is the share of the contact point's slip that an impact reverses, if it grips.
    A friction or a restitution between stones that is left out is that of the finish's built-in material.
    A figure that is out of its limits raises InputError.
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
    stone_friction: float = _OF_THE_FINISH
    stone_restitution: float = _OF_THE_FINISH
    stone_tangential_restitution: float = _OF_THE_FINISH
    stone_rolling_mm: float = 0.04
    stone_spinning_mm: float = 0.04

    def __post_init__(self) -> None:
        require_type("name", self.name, str)
        if self.finish not in list(Finish):
            raise InputError(f"the finish must be one of {', '.join(Finish)}, not {self.finish!r}")
        names = "stone_friction", "stone_restitution", "stone_tangential_restitution"
        for name, figure in zip(names, _BETWEEN_STONES[self.finish], strict=True):
            if getattr(self, name) is _OF_THE_FINISH:
                object.__setattr__(self, name, figure)
        require_between("density", self.density_g_cm3, 0.1, 25, "g/cm³")
        require_between("friction", self.friction, 0, 2)
        require_between("restitution", self.restitution, 0, 1)
        require_between("rolling resistance", self.rolling_mm, 0, MAX_ARM_MM, "mm")
        require_between("spinning resistance", self.spinning_mm, 0, MAX_ARM_MM, "mm")
        require_between("growth of rolling resistance", self.rolling_mm_per_rad_s, 0, 0.1, "mm per rad/s")
        require_between("tangential restitution", self.tangential_restitution, 0, 1)
        require_between("stone friction", self.stone_friction, 0, 2)
        require_between("stone restitution", self.stone_restitution, 0, 1)
        require_between("stone tangential restitution", self.stone_tangential_restitution, 0, 1)
        require_between("stone rolling resistance", self.stone_rolling_mm, 0, MAX_ARM_MM, "mm")
        require_between("stone spinning resistance", self.stone_spinning_mm, 0, MAX_ARM_MM, "mm")

    def __repr__(self) -> str:
        growth = f" + {self.rolling_mm_per_rad_s:g} per rad/s" if self.rolling_mm_per_rad_s else ""
        return (
            f"<Material {self.name!r}: {self.density_g_cm3:g} g/cm³, friction {self.friction:g}, "
            f"restitution {self.restitution:g}, rolling {self.rolling_mm:g} mm{growth}, "
            f"spinning {self.spinning_mm:g} mm; between stones, friction {self.stone_friction:g}, "
            f"restitution {self.stone_restitution:g}>"
        )

    def __str__(self) -> str:
        return self.name

    def lossless(self) -> Self:
        """Return this material with no losses, which is the case that has an exact answer.

        It has full grip on the board, and slides freely on other stones.
        """
        return replace(
            self,
            friction=1.0,
            restitution=1.0,
            tangential_restitution=1.0,
            rolling_mm=0.0,
            spinning_mm=0.0,
            rolling_mm_per_rad_s=0.0,
            stone_friction=0.0,
            stone_restitution=1.0,
            stone_tangential_restitution=1.0,
            stone_rolling_mm=0.0,
            stone_spinning_mm=0.0,
        )


MATERIALS = {
    material.name: material
    for material in (
        Material(
            "slate", Finish.SLATE, 2.7, friction=0.45, restitution=0.7, rolling_mm=0.029, spinning_mm=0.06
        ),
        Material(
            "clamshell",
            Finish.CLAMSHELL,
            2.94,
            friction=0.4,
            restitution=0.7,
            rolling_mm=0.029,
            spinning_mm=0.05,
        ),
        Material(
            "glass", Finish.GLASS, 2.5, friction=0.35, restitution=0.7, rolling_mm=0.028, spinning_mm=0.045
        ),
        Material(
            "melamine",
            Finish.MELAMINE,
            1.5,
            friction=0.35,
            restitution=0.7,
            rolling_mm=0.03,
            spinning_mm=0.05,
        ),
    )
}
DEFAULT_MATERIALS = {Color.BLACK: MATERIALS["slate"], Color.WHITE: MATERIALS["clamshell"]}
