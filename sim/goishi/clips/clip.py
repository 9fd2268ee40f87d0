"""A simulated stretch of time, ready to be shown at any pace."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import Pose, Vector, blend
from goishi.equipment.stones import Stone, StoneKind
from goishi.equipment.surfaces import KAYA, Struck

FRAME_S = 0.004  # about 30 frames to a wobble


class Impact(NamedTuple):
    """One stone's impact on a solid or on another stone."""

    time_s: float
    stone_id: int
    struck: Struck
    impulse_g_mm_s: float
    rebounds: bool
    place_mm: Vector  # of the stone's centre
    kind: StoneKind
    surface: str = KAYA.name  # what covers the board

    def delayed(self, wait_s: float) -> "Impact":
        return self._replace(time_s=self.time_s + wait_s)


@dataclass(frozen=True, eq=False, repr=False)
class Track:
    """One stone's poses over an interval of movement. A stone that was not in the scene enters with it."""

    stone_id: int
    kind: StoneKind
    start_s: float
    frames: NDArray[np.float64]  # (n, 7): position and quaternion
    leaves: bool = False  # the stone is not in the scene after this
    frame_s: float = FRAME_S
    motions: NDArray[np.float64] | None = None  # (n, 6): velocity and angular velocity, if they were kept
    surface: str = KAYA.name  # what covers the board

    @classmethod
    def of_states(
        cls, stone_id: int, kind: StoneKind, start_s: float, states: NDArray[np.float64], frame_s: float
    ) -> "Track":
        """Return a track made of (n, 13) rows, each a pose and then a motion."""
        return cls(stone_id, kind, start_s, states[:, :7], frame_s=frame_s, motions=states[:, 7:])

    @classmethod
    def lying(cls, stone: Stone, time_s: float = 0.0, leaves: bool = False) -> "Track":
        """Return a track of one frame, with which a stone enters or leaves the scene where it lies."""
        return cls(stone.id, stone.kind, time_s, np.array([np.concatenate(stone.pose)]), leaves)

    def __repr__(self) -> str:
        return f"<Track of stone {self.stone_id}, from {self.start_s:g} to {self.end_s:g} s>"

    @property
    def end_s(self) -> float:
        return self.start_s + (len(self.frames) - 1) * self.frame_s

    def delayed(self, wait_s: float) -> "Track":
        return replace(self, start_s=self.start_s + wait_s)

    def write_states(self, states: NDArray[np.float64]) -> None:
        """Write the stone's pose and motion into (n, 13) rows, one for each frame of the clip.

        The rows before the track are left as they are. In those after it, the stone is at rest.
        """
        first = round(self.start_s / self.frame_s)
        end = round(self.end_s / self.frame_s) + 1
        states[first:end, :7] = self.frames
        states[first:end, 7:] = self.motions
        states[end:, :7] = self.frames[-1]
        states[end:, 7:] = 0.0

    def pose_at(self, time_s: float) -> Pose:
        """Return the stone's pose at a time of the clip. Outside the track it is that of the nearer end."""
        if time_s >= self.end_s:
            return self._pose(-1)
        index, share = divmod(max(time_s - self.start_s, 0.0) / self.frame_s, 1)
        return blend(self._pose(int(index)), self._pose(min(int(index) + 1, len(self.frames) - 1)), share)

    def _pose(self, index: int) -> Pose:
        x, y, z, qx, qy, qz, qw = self.frames[index].tolist()
        return Pose((x, y, z), (qx, qy, qz, qw))


@dataclass(frozen=True, eq=False, repr=False)
class Clip:
    """A stretch of simulated time. Stones that have no track stay where they were."""

    duration_s: float = 0.0
    tracks: tuple[Track, ...] = ()  # in order of their starts
    impacts: tuple[Impact, ...] = ()

    def __repr__(self) -> str:
        return f"<Clip of {self.duration_s:g} s; tracks: {len(self.tracks)}, impacts: {len(self.impacts)}>"

    def followed_by(self, other: "Clip") -> "Clip":
        """Return one clip in which this is followed by the other."""
        wait_s = self.duration_s
        tracks = (track.delayed(wait_s) for track in other.tracks)
        impacts = (impact.delayed(wait_s) for impact in other.impacts)
        return Clip(wait_s + other.duration_s, (*self.tracks, *tracks), (*self.impacts, *impacts))
