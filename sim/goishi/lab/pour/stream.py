"""A stream of stones, which enter layer by layer above whatever is there, turned at random."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import FRAME_S
from goishi.core.pose import Motion, Place, Pose, orientation
from goishi.equipment.stones import Stone, StoneKind
from goishi.lab.pour.flow import (
    LEAST_LANES,
    PITCH_IN_WIDTHS,
    USUAL_FALL_MM,
    Sides,
    lanes_across,
    open_sides_mm,
)
from goishi.lab.pour.spec import BOWL, Pour
from goishi.physics.world import World
from goishi_meshes import mass_properties

# A box takes a torrent. From a board or a bowl that would bounce away.
_GENTLE_MM_S, _TORRENT_MM_S = 300.0, 800.0
_LAYERS_TO_WIDEN = 40  # an open stream swells as it goes on, so that thousands of stones do not take minutes
_LOOSE_FRACTION = 0.55  # only to guess how high a box is filled


def room_mm3(kind: StoneKind) -> float:
    """About the room that a stone takes in a loose pile."""
    return mass_properties(kind.shape).volume_mm3 / _LOOSE_FRACTION


class Lanes:
    """A stream's cross-section, as a grid of cells through each of which stones fall one after another."""

    def __init__(self, kind: StoneKind, centre_mm: Place, sides_mm: Sides) -> None:
        self.sides_mm = sides_mm
        self._kind = kind
        self._centre_mm = np.array(centre_mm)
        counts = lanes_across(sides_mm, PITCH_IN_WIDTHS * kind.shape.width_mm)
        self._cell_mm = np.divide(sides_mm, counts)
        corner_mm = self._centre_mm - np.divide(sides_mm, 2)
        self.middles_mm = corner_mm + self._cell_mm * (np.indices(counts).reshape(2, -1).T + 0.5)

    def are_over(self, centres_mm: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Return whether the stream could fall on a stone at each of (n, 3) centres."""
        reach_mm = np.divide(self.sides_mm, 2) + self._kind.shape.width_mm
        return np.asarray((np.abs(centres_mm[:, :2] - self._centre_mm) < reach_mm).all(axis=1))

    def random_stone(
        self, stone_id: int, middle_mm: NDArray[np.float64], z_mm: float, random: np.random.Generator
    ) -> Stone:
        """Return a stone that is turned at random, somewhere in the cell that has this middle."""
        slack_mm = self._cell_mm - 1.05 * self._kind.shape.width_mm
        x, y = (middle_mm + slack_mm * random.uniform(-0.5, 0.5, 2)).tolist()
        tilt_rad = math.acos(random.uniform(-1, 1))
        turn = orientation(tilt_rad, *random.uniform(0, 2 * math.pi, 2).tolist())
        return Stone(stone_id, self._kind, Pose((x, y, z_mm), turn))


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
            return cls(pour.kind, pour.count, pour.bowl.base_mm[:2], pour.bowl.lip_z_mm - USUAL_FALL_MM / 2)
        return cls(pour.kind, pour.count, (0.0, 0.0), 0.0, pour.sides_mm)

    def frames(self, world: World, ids: Iterator[int], random: np.random.Generator) -> Iterator[None]:
        """Let the stones into a world, with these ids. The caller advances it by FRAME_S at each yield."""
        width_mm = self.kind.shape.width_mm
        pitch_mm = PITCH_IN_WIDTHS * width_mm
        speed_mm_s = _TORRENT_MM_S if self.box_sides_mm else _GENTLE_MM_S

        entered = 0
        while entered < self.count:
            # A layer has one stone in each lane.
            across = max(math.isqrt(entered // _LAYERS_TO_WIDEN), LEAST_LANES)
            lanes = Lanes(self.kind, self.place_mm, self.box_sides_mm or open_sides_mm(across, pitch_mm))

            centres = world.positions_mm()
            filled_mm = (
                entered * room_mm3(self.kind) / math.prod(lanes.sides_mm) if self.box_sides_mm else 0.0
            )
            z_mm = self.ground_mm + max(USUAL_FALL_MM, width_mm) + filled_mm
            z_mm = max(z_mm, float(centres[lanes.are_over(centres), 2].max(initial=-math.inf)) + pitch_mm)

            for middle in random.permutation(lanes.middles_mm)[: self.count - entered]:
                world.add(
                    lanes.random_stone(next(ids), middle, z_mm, random), Motion((0.0, 0.0, -speed_mm_s))
                )
            entered += len(lanes.middles_mm)
            yield from (None for _ in range(math.ceil(pitch_mm / speed_mm_s / FRAME_S)))
