"""Checks that there is room for a stone where a user puts it."""

from collections.abc import Sequence

from goishi.equipment.gaps import gaps, near_from_above, top_mm
from goishi.equipment.scene import Scene
from goishi.equipment.stones import Stone
from goishi.errors import InputError

# Rounded figures, and the poses of stones that have settled, overlap by less than this.
_MOST_OVERLAP_MM = 0.05


def require_clear(stone: Stone, others: Sequence[Stone], scene: Scene) -> None:
    """Raise InputError, naming what is in the way, if a stone is inside another stone or inside a solid."""
    x, y, z = stone.pose.position_mm
    subject = f"a stone at ({x:g}, {y:g}, {z:g}) mm"

    to_solids = gaps([stone], scene, enough_mm=-_MOST_OVERLAP_MM)
    for solid, gap_mm in zip(scene.solids, to_solids.distances_mm[0], strict=True):
        if gap_mm < -_MOST_OVERLAP_MM:
            name = solid.name if solid.name[-1].isdigit() else f"the {solid.name}"  # as in "leg 2"
            message = f"{subject} would be {-gap_mm:.2f} mm inside {name}"
            on_top_mm = top_mm(solid) + stone.reach_mm(upwards=False)
            if abs(z - gap_mm - on_top_mm) < _MOST_OVERLAP_MM:  # it is sunk into the solid's top
                message += f"; its centre must be at z = {on_top_mm:g} mm or higher"
            raise InputError(message)

    near = near_from_above(stone, (x, y), others)
    to_stones = gaps([stone], near, enough_mm=-_MOST_OVERLAP_MM)
    for other, gap_mm in zip(near, to_stones.distances_mm[0], strict=True):
        if gap_mm < -_MOST_OVERLAP_MM:
            name = f"stone {other.id}" if other.id >= 0 else f"a stone of the {other.kind.color} bowl"
            raise InputError(f"{subject} would be {-gap_mm:.2f} mm inside {name}")
