"""A stream of stones, which enter layer by layer above whatever is there, turned at random."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from goishi.clips.clip import FRAME_S
from goishi.core.pose import Motion, Place, Pose, orientation
from goishi.equipment.stones import Stone, StoneKind
from goishi.lab.pour.spec import BOWL, Pour
from goishi.physics.world import World
from goishi_meshes import mass_properties

_PITCH_IN_WIDTHS = 1.1
_FALL_MM = 40.0
# A box takes a torrent. From a board or a bowl that would bounce away.
_GENTLE_MM_S, _TORRENT_MM_S = 300.0, 800.0
_LAYERS_TO_WIDEN = 40  # an open stream swells as it goes on, so that thousands of stones do not take minutes
_LOOSE_FRACTION = 0.55  # only to guess how high a box is filled


def room_mm3(kind: StoneKind) -> float:
    """About the room that a stone takes in a loose pile."""
    return mass_properties(kind.shape).volume_mm3 / _LOOSE_FRACTION


@dataclass(frozen=True)
class Stream:
    """So many stones that fall on one place, or all over a box."""

    kind: StoneKind
    count: int
    place_mm: Place
    ground_mm: float  # the height of what they fall on
    box_sides_mm: tuple[float, float] | None = None

    @classmethod
    def of(cls, pour: Pour) -> "Stream":
        if pour.into == BOWL:
            return cls(pour.kind, pour.count, pour.bowl.base_mm[:2], pour.bowl.lip_z_mm - _FALL_MM / 2)
        return cls(pour.kind, pour.count, (0.0, 0.0), 0.0, pour.sides_mm)

    def frames(self, world: World, ids: Iterator[int], random: np.random.Generator) -> Iterator[None]:
        """Let the stones into a world, with these ids. The caller advances it by FRAME_S at each yield."""
        width_mm = self.kind.shape.width_mm
        pitch_mm = _PITCH_IN_WIDTHS * width_mm
        centre = np.array(self.place_mm)
        speed_mm_s = _TORRENT_MM_S if self.box_sides_mm else _GENTLE_MM_S

        entered = 0
        while entered < self.count:
            # A layer is a grid of cells, with one stone somewhere in each.
            lanes = max(math.isqrt(entered // _LAYERS_TO_WIDEN), 2)
            sides = np.array(self.box_sides_mm or ((lanes + 0.5) * pitch_mm,) * 2)
            columns, rows = (sides / pitch_mm + 1e-9).astype(int).tolist()
            cell = sides / (columns, rows)
            cells = centre - sides / 2 + cell * (np.indices((columns, rows)).reshape(2, -1).T + 0.5)

            centres = world.positions_mm()
            below = (np.abs(centres[:, :2] - centre) < sides / 2 + width_mm).all(axis=1)
            filled_mm = entered * room_mm3(self.kind) / sides.prod() if self.box_sides_mm else 0.0
            z_mm = self.ground_mm + max(_FALL_MM, width_mm) + filled_mm
            z_mm = max(z_mm, float(centres[below, 2].max(initial=-math.inf)) + pitch_mm)

            for middle in random.permutation(cells)[: self.count - entered]:
                x, y = (middle + (cell - 1.05 * width_mm) * random.uniform(-0.5, 0.5, 2)).tolist()
                tilt_rad = math.acos(random.uniform(-1, 1))
                turn = orientation(tilt_rad, *random.uniform(0, 2 * math.pi, 2).tolist())
                stone = Stone(next(ids), self.kind, Pose((x, y, z_mm), turn))
                world.add(stone, Motion((0.0, 0.0, -speed_mm_s)))
            entered += len(cells)
            yield from (None for _ in range(math.ceil(pitch_mm / speed_mm_s / FRAME_S)))
