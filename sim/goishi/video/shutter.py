"""The time that passes in one frame of a film, and what the camera sees while its shutter is open."""

from collections.abc import Callable

from goishi.clips.clip import FRAME_S, Impact
from goishi.graphics.camera import Camera
from goishi.graphics.snapshot import Snapshot
from goishi.video.filming import Moment
from goishi.video.spec import Output

OPEN_SHARE = 0.5  # of a frame's time: a cine camera's 180° shutter
_MOST_STEPS = 8


def expose(
    look: Callable[[], Snapshot], advance: Callable[[float], list[Impact]], camera: Camera, output: Output
) -> Moment:
    """Return one frame, for which time passes by `advance` while `look` samples the snapshot.

    For a still picture no time passes.
    """
    if output.is_still:
        return Moment(look(), camera, [])
    open_s = OPEN_SHARE * output.frame_s
    # A live world moves only every FRAME_S, so slow motion that is finer than that is left sharp.
    steps = min(round(open_s / FRAME_S), _MOST_STEPS)
    exposure = [look()]
    impacts = []
    gone_s = 0.0
    for step in range(1, steps + 2):
        until_s = open_s * step / steps if step <= steps else output.frame_s
        impacts += [impact.delayed(gone_s) for impact in advance(until_s - gone_s)]
        gone_s = until_s
        if step <= steps:
            exposure.append(look())
    return Moment(exposure[len(exposure) // 2], camera, impacts, exposure=exposure)
