"""The close-up at the top of the panel, in which the last stone's wobble shows from any camera."""

import math

from goishi.equipment.equipment import Equipment
from goishi.graphics.camera import Camera, Size
from goishi.graphics.follower import Follower, Watched
from goishi.graphics.rig import Rig
from goishi.graphics.snapshot import Snapshot

INSET_SPAN = 2.3  # widths of the stone
_ARRIVING_MM = 70.0


class Inset:
    """The inset's camera. It stays with one stone until the next is about to land, and then cuts to that."""

    def __init__(self, equipment: Equipment) -> None:
        self._follower, self._watched = Follower(equipment), Watched()
        self._rig = Rig(self._follower.camera(self._watched, (1, 1)))
        self._subject: tuple[int | None, Size] | None = None

    def camera(self, watched: Watched, snapshot: Snapshot, size: Size, elapsed_s: float) -> Camera:
        """Let time pass, and return the camera for an inset of this size."""
        if watched is not self._watched and _is_arriving(watched, snapshot):
            self._watched = watched
        self._rig.goal = self._follower.camera(self._watched, size, INSET_SPAN)
        if (subject := (self._watched.stone.id if self._watched.stone else None, size)) != self._subject:
            self._subject = subject
            self._rig.cut(self._rig.goal)
        self._rig.advance(elapsed_s)
        return self._rig.camera


def _is_arriving(watched: Watched, snapshot: Snapshot) -> bool:
    return (goal := watched.stone) is not None and any(
        stone.id == goal.id and math.dist(stone.pose.position_mm, goal.pose.position_mm) < _ARRIVING_MM
        for stone in snapshot.stones
    )
