"""A pour in front of the camera."""

import math
from collections.abc import Iterator
from contextlib import closing

from goishi.appearance.props import Prop, glass_walls, lifted_box
from goishi.core.progress import progress
from goishi.graphics.snapshot import Snapshot
from goishi.lab.pour.pile import Pile
from goishi.lab.pour.running import Pouring
from goishi.video.cameras import pile_camera
from goishi.video.filming import Moment, on_no_points
from goishi.video.scripts import LAST_LOOK_S
from goishi.video.shutter import expose
from goishi.video.spec import Framing, Output


def pile_moments(pile: Pile, framing: Framing, output: Output) -> Iterator[Moment]:
    """Yield the pile as it ended or, for a film, the frames of its pour, which is simulated again."""
    camera = pile_camera(pile, framing, output)
    walls = _walls(pile)
    if output.is_still:
        snapshot = Snapshot(pile.stones, coordinates=framing.coordinates, props=walls)
        yield Moment(snapshot, camera, [], points=on_no_points(pile.stones))
        return
    frames = math.ceil(pile.simulated_s / output.frame_s + LAST_LOOK_S * output.frame_rate)
    sides_mm = pile.pour.sides_mm
    with closing(Pouring(pile.pour)) as pouring:

        def look() -> Snapshot:
            return Snapshot(
                pouring.all_stones,
                coordinates=framing.coordinates,
                lifted_bowls=pouring.lifted_bowls,
                props=lifted_box(walls, sides_mm, pouring.tap_lift_mm) if sides_mm else (),
            )

        for _ in progress("Filming", "frame", range(min(frames, output.most_frames or frames))):
            yield expose(look, pouring.advance, camera, output)


def _walls(pile: Pile) -> tuple[Prop, ...]:
    """Return the glass round a pile, if it is in a box. It rises a little above the highest stone."""
    if not pile.pour.sides_mm:
        return ()
    highest_mm = max(stone.pose.position_mm[2] for stone in pile.stones)
    return glass_walls(pile.pour.sides_mm, highest_mm + pile.pour.kind.shape.width_mm)
