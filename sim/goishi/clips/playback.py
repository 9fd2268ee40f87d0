"""Shows clips as time passes. Nothing that happens here changes where a stone comes to rest."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from goishi.clips.clip import Clip, Impact, Track
from goishi.clips.envelope import Envelope
from goishi.clips.grain import grain_impacts
from goishi.equipment.stones import Stone

_SAME_MM = 0.05  # frames of a track that differ by less than this take up the same room
# A stone has landed once it is this near to where it will lie, and this little above. It may still rock.
_LANDED_MM = 3.0
_LANDED_HEIGHT_MM = 1.0
_HURRY_S = 0.2  # how long a clip gets to finish, once a later one waits for it


class _SweptVolume:
    """All the room that a track takes up from some time on, whatever the pace."""

    def __init__(self, track: Track, from_s: float) -> None:
        first = min(max(int((from_s - track.start_s) / track.frame_s), 0), len(track.frames) - 1)
        self._shape = track.kind.shape
        self._frames = track.frames[first:]
        places = self._frames[:, :3]
        reach_mm = self._shape.width_mm
        self.box_mm = np.array([places.min(axis=0) - reach_mm, places.max(axis=0) + reach_mm])

    def meets(self, other: "_SweptVolume") -> bool:
        """Return whether the two stones could meet, in any frame of one and any frame of the other."""
        mine = self._frames_within(other.box_mm)
        theirs = other._frames_within(self.box_mm)
        return bool(self._envelope.at(mine[:, None]).meets(other._envelope.at(theirs)).any())

    @cached_property
    def _envelope(self) -> Envelope:
        """The track's envelope, with one frame for all that are nearly the same, as in a long wobble."""
        envelope = Envelope.of(self._shape, self._frames)
        cells = np.round(np.column_stack(envelope) / _SAME_MM)
        return envelope.at(np.unique(cells, axis=0, return_index=True)[1])

    def _frames_within(self, box_mm: NDArray[np.float64]) -> NDArray[np.intp]:
        centres = np.column_stack(self._envelope[:3])
        return np.flatnonzero(((box_mm[0] < centres) & (centres < box_mm[1])).all(axis=1))


class _Showing:
    """One clip in the queue, and how far it has been played."""

    def __init__(self, clip: Clip) -> None:
        self.clip = clip
        self.stone_ids = {track.stone_id for track in clip.tracks}
        self.unfinished = list(clip.tracks)
        self.time_s = 0.0
        self.speed = 1.0
        self.waits_for: list[_Showing] = []

    def is_in_the_way_of(self, later: "_Showing") -> bool:
        """Return whether what is left of this clip shares a stone with a later one, or any room."""
        if self.stone_ids & later.stone_ids:
            return True
        theirs = [_SweptVolume(track, 0.0) for track in later.unfinished]
        lows, highs = np.array([volume.box_mm for volume in theirs]).reshape(-1, 2, 3).transpose(1, 0, 2)
        for track in self.unfinished:
            mine = _SweptVolume(track, self.time_s)
            near = np.flatnonzero(((lows < mine.box_mm[1]) & (mine.box_mm[0] < highs)).all(axis=1))
            if any(mine.meets(theirs[index]) for index in near):
                return True
        return False


class Playback:
    """Clips that share no stone and no room play together. Otherwise the earlier is hurried to its end."""

    def __init__(self, stones: Iterable[Stone] = ()) -> None:
        self._stones = {stone.id: stone for stone in stones}
        self._queue: list[_Showing] = []

    @property
    def stones(self) -> list[Stone]:
        return list(self._stones.values())

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def has_landed(self, stone: Stone) -> bool:
        """Return whether a stone, given as it will lie, is shown down at its place."""
        if stone.id not in self._stones:
            return False
        now = self._stones[stone.id].pose.position_mm
        goal = stone.pose.position_mm
        return math.dist(now, goal) <= _LANDED_MM and now[2] - goal[2] <= _LANDED_HEIGHT_MM

    def add(self, clip: Clip) -> None:
        """Start a clip, as soon as any earlier ones that are in its way have been hurried to their ends."""
        showing = _Showing(clip)
        showing.waits_for = [earlier for earlier in self._queue if earlier.is_in_the_way_of(showing)]
        for earlier in showing.waits_for:
            earlier.speed = max(earlier.speed, (earlier.clip.duration_s - earlier.time_s) / _HURRY_S)
        self._queue.append(showing)

    def advance(self, duration_s: float) -> list[Impact]:
        """Let time pass, and return the impacts, timed from the call. A hurried clip is silent."""
        heard: list[Impact] = []
        for showing in self._queue:
            showing.waits_for = [earlier for earlier in showing.waits_for if earlier.unfinished]
            if not showing.waits_for:
                start_s = showing.time_s
                showing.time_s += duration_s * showing.speed
                self._move_stones(showing)
                if showing.speed == 1:
                    impacts = [hit for hit in showing.clip.impacts if start_s <= hit.time_s < showing.time_s]
                    for track in showing.clip.tracks:
                        impacts += grain_impacts(track, start_s, showing.time_s)
                    heard += [impact.delayed(-start_s) for impact in impacts]
        self._queue = [showing for showing in self._queue if showing.unfinished]
        return heard

    def _move_stones(self, showing: _Showing) -> None:
        """Put a clip's stones where they are at its present time, and drop the tracks that have ended."""
        for track in showing.unfinished:
            if track.leaves and showing.time_s >= track.end_s:
                self._stones.pop(track.stone_id, None)
            elif showing.time_s >= track.start_s:
                self._stones[track.stone_id] = Stone(
                    track.stone_id, track.kind, track.pose_at(showing.time_s)
                )
        showing.unfinished = [track for track in showing.unfinished if showing.time_s < track.end_s]
