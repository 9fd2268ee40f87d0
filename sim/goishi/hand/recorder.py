"""Runs a script against a world, and records the clip."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from goishi.clips.clip import FRAME_S, Clip, Impact, Track
from goishi.hand.hand import Script
from goishi.physics.world import World


class Recorder:
    """Joins the clips of a world's advances into one, with a track for each interval that a stone moves."""

    def __init__(self, world: World) -> None:
        self._world = world
        # For each stone, its intervals of unbroken movement. Each is a list of the pieces that advances gave.
        self._intervals: dict[int, list[list[Track]]] = defaultdict(list)
        self._vanished: set[int] = set()

    @property
    def moved(self) -> Collection[int]:
        """The ids of the stones that have moved so far."""
        return self._intervals.keys()

    def vanish(self, stone_id: int) -> None:
        """Take a stone out of the world. In the clip it goes out of sight at the end of its last track."""
        self._world.remove(stone_id)
        self._vanished.add(stone_id)

    def run(self, script: Script) -> Clip:
        """Let time pass as a script asks, and return the clip from the world's start to the script's end."""
        world = self._world
        impacts: list[Impact] = []
        for until_s in script:
            start_s = world.time_s
            clip = world.advance(until_s - start_s, until_rest=True)
            impacts += [impact.delayed(start_s) for impact in clip.impacts]
            for track in clip.tracks:
                self._add(track.delayed(start_s))
        tracks = [
            _joined(pieces, leaves=stone_id in self._vanished and pieces is intervals[-1])
            for stone_id, intervals in self._intervals.items()
            for pieces in intervals
        ]
        tracks.sort(key=lambda track: track.start_s)
        return Clip(world.time_s, tuple(tracks), tuple(impacts))

    def _add(self, piece: Track) -> None:
        """Continue a stone's last interval with a piece of track, or start a new one if it slept between."""
        intervals = self._intervals[piece.stone_id]
        if not intervals or piece.start_s > intervals[-1][-1].end_s + FRAME_S / 2:
            intervals.append([])
        intervals[-1].append(piece)


def _joined(pieces: list[Track], leaves: bool) -> Track:
    """Return one track made of pieces, each of which starts with the last frame of the one before."""
    first, *later = pieces
    frames = np.concatenate([first.frames, *(piece.frames[1:] for piece in later)])
    return Track(first.stone_id, first.kind, first.start_s, frames, leaves)
