"""A film of what has happened in a sandbox, from its recording."""

import bisect
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from goishi.appearance.props import hand_props
from goishi.core.progress import progress
from goishi.equipment.equipment import Equipment
from goishi.game.sandbox.recording import Replay
from goishi.graphics.camera import Camera
from goishi.graphics.rig import Rig
from goishi.graphics.snapshot import Snapshot
from goishi.video.filming import Moment, write_output
from goishi.video.shutter import expose
from goishi.video.spec import Output

TimedCamera = tuple[float, Camera]  # from this time of the recorder on


def film_replay(
    equipment: Equipment,
    replay: Replay,
    path: Path,
    cameras: Sequence[TimedCamera],
    coordinates: bool,
    **options: Any,
) -> None:
    """Write a film of a replay, through cameras that take over from each other. `options` are `Output`'s."""
    output = Output(path, **options)

    def camera() -> Camera:
        begun = bisect.bisect(cameras, replay.start_s + replay.time_s, key=lambda timed: timed[0])
        return cameras[max(begun - 1, 0)][1]

    def look() -> Snapshot:
        return Snapshot(
            replay.all_stones,
            coordinates=coordinates,
            lifted_bowls=replay.lifted_bowls,
            props=hand_props(replay.hand),
        )

    def moments() -> Iterator[Moment]:
        rig = Rig(camera())
        frames = output.most_frames or math.ceil(replay.duration_s / output.frame_s)
        for _ in progress("Filming", "frame", range(frames)):
            yield expose(look, replay.advance, rig.camera, output)
            rig.goal = camera()
            rig.advance(output.frame_s)

    write_output(output, equipment, moments())
