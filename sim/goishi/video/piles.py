"""A pour in front of the camera."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from goishi.core.progress import progress
from goishi.graphics.camera import Camera, Size, View, Viewpoint, named_view
from goishi.graphics.snapshot import Snapshot
from goishi.lab.pour.pile import Pile
from goishi.lab.pour.running import Pouring
from goishi.lab.pour.spec import BOWL
from goishi.video.filming import Moment
from goishi.video.scripts import LAST_LOOK_S
from goishi.video.shutter import expose
from goishi.video.spec import Framing, Output


def pile_moments(pile: Pile, framing: Framing, output: Output) -> Iterator[Moment]:
    """Yield the pile as it ended or, for a film, the frames of its pour, which is simulated again."""
    camera = _camera(pile, framing.camera, output.resolution)
    if output.is_still:
        yield Moment(Snapshot(pile.stones, coordinates=framing.coordinates), camera, [])
        return
    frames = math.ceil(pile.simulated_s / output.frame_s + LAST_LOOK_S * output.frame_rate)
    with closing(Pouring(pile.pour)) as pouring:

        def look() -> Snapshot:
            return Snapshot(
                pouring.all_stones, coordinates=framing.coordinates, lifted_bowls=pouring.lifted_bowls
            )

        for _ in progress("Filming", "frame", range(min(frames, output.most_frames or frames))):
            yield expose(look, pouring.advance, camera, output)


def _camera(pile: Pile, view: View | None, size: Size) -> Camera:
    """Return the camera for a view of a pile. The close one sees its whole height, and all but its strays."""
    view = view or ("seat" if pile.pour.tips_a_bowl else "close")
    if isinstance(view, str) and view != "close":
        return named_view(view, pile.pour.equipment, size)
    centres = np.array([stone.pose.position_mm for stone in pile.stones])
    x, y, _ = np.median(centres, axis=0).tolist()
    low_mm, high_mm = centres[:, 2].min(), centres[:, 2].max()
    middle_mm = x, y, float(low_mm + high_mm) / 2
    radius_mm = math.hypot(pile.spread_mm, (high_mm - low_mm) / 2) + 2 * pile.pour.kind.shape.width_mm
    if pile.pour.into == BOWL:
        radius_mm = max(radius_mm, 1.3 * pile.pour.bowl.radius_mm)
    if isinstance(view, str):
        view = Viewpoint(0.0, 55.0 if pile.pour.into == BOWL else 30.0)  # high enough to see into a bowl
    camera = Camera(middle_mm, 1.0, view.elevation_deg, view.azimuth_deg)
    if view.distance_mm:
        return replace(camera, distance_mm=view.distance_mm)
    return camera.zoomed(radius_mm / camera.tangent / min(size[0] / size[1], 1))
