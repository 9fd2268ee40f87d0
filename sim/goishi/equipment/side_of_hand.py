"""A cupped hand that stands on its side, as solids. Its dimensions are those of a typical adult's.

In its own frame it stands on z = 0, and its palm faces +y. The fingers meet the palm at the origin. Flesh
flattens where it bears on the table, so the rounded underside lies below z = 0, and no stone gets under it.
"""

import cmath

import numpy as np

from goishi.core.pose import Place, Pose, orientation
from goishi.equipment.equipment import Equipment
from goishi.equipment.geometry import RoundedBox
from goishi.equipment.scene import Solid
from goishi.equipment.surfaces import SKIN

SUNK_MM = 9.0  # how far the underside lies below z = 0
HALF_THICKNESS_MM = 13.0

_RUN_UP_MM = 100.0  # a stroke that reaches the board within this distance is at the height of its top
_KNUCKLES_MM = 0j
_HEEL_MM = 72 + 18j


def _part(name: str, start_mm: complex, end_mm: complex, z_mm: float, half_mm: tuple[float, float]) -> Solid:
    """Return a level slab with round edges about the line between two places, each given as x + iy.

    `z_mm` is the height of its middle, and `half_mm` has half its thickness and half its height.
    """
    half_thickness_mm, half_height_mm = half_mm
    length_mm, direction_rad = cmath.polar(end_mm - start_mm)
    middle = (start_mm + end_mm) / 2
    half_sides_mm = length_mm / 2 + half_thickness_mm, half_thickness_mm, half_height_mm
    slab = RoundedBox(half_sides_mm, half_thickness_mm - 0.1)
    return Solid(name, slab, Pose((middle.real, middle.imag, z_mm), orientation(0, 0, direction_rad)), SKIN)


# The little finger is the most curled, and lies on the table.
_LINES_MM = {
    "palm": (_KNUCKLES_MM, _HEEL_MM, 41.0 - SUNK_MM, (HALF_THICKNESS_MM, 41.0)),
    "wrist": (_HEEL_MM, _HEEL_MM + 42 - 6j, 42.0, (HALF_THICKNESS_MM, 27.0)),
    "little finger": (_KNUCKLES_MM, -48 + 38j, 4.0, (9.5, 9.5)),
    "ring finger": (_KNUCKLES_MM, -68 + 31j, 22.0, (9.5, 9.5)),
    "middle finger": (_KNUCKLES_MM, -80 + 16j, 40.5, (9.5, 9.5)),
    "index finger": (_KNUCKLES_MM, -76 - 1j, 59.0, (9.5, 9.5)),
    "thumb": (_HEEL_MM - 8, 14 + 42j, 63.0, (11.0, 11.0)),
}
PARTS = tuple(_part(name, *line) for name, line in _LINES_MM.items())
PART_NAMES = tuple(_LINES_MM)

# Seen from above, circles of HALF_THICKNESS_MM round these places cover the hand, to within 2 mm.
OUTLINE_MM = np.unique([np.linspace(start, end, 7) for start, end, _, _ in _LINES_MM.values()])

# A solver's solids cannot come and go, so a hand that is not in use waits far under the floor.
AWAY = Pose((0.0, 0.0, -10_000.0))


def hand_solids(pose: Pose) -> tuple[Solid, ...]:
    """Return the parts of a hand that has this pose."""
    return tuple(part._replace(pose=pose.carrying(part.pose)) for part in PARTS)


def heading(start_mm: Place, end_mm: Place) -> complex:
    """Return the direction from one place to another as x + iy. It is +x if they are the same."""
    return cmath.rect(1.0, cmath.phase(complex(*end_mm) - complex(*start_mm)))


def sweeping_level_mm(equipment: Equipment, start_mm: Place, end_mm: Place) -> float:
    """Return the height at which a stroke runs: that of the board's top, or else that of the floor."""
    run_up = complex(*start_mm) + heading(start_mm, end_mm) * np.linspace(0, _RUN_UP_MM, 21)
    on_board = any(equipment.goban.covers(place.real, place.imag) for place in run_up.tolist())
    return 0.0 if on_board else equipment.floor_z_mm
