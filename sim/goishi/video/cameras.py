"""The camera that a picture's options ask for, for each kind of subject; and the options for a camera."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from goishi.equipment.equipment import Equipment
from goishi.equipment.scene import own_axes
from goishi.equipment.stones import Stone
from goishi.errors import InputError
from goishi.graphics.camera import Array, Camera, Size, Viewpoint, table_view
from goishi.graphics.follower import Follower, Watched
from goishi.lab.pour.pile import Pile
from goishi.lab.pour.spec import BOWL
from goishi.video.spec import MAX_SIDE_PX, Framing, Output

_TURNS_RAD = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURNS_RAD), np.sin(_TURNS_RAD), np.zeros_like(_TURNS_RAD)])
_UP = np.array([0.0, 0.0, 1.0])


def table_camera(framing: Framing, follower: Follower, watched: Watched, output: Output) -> Camera:
    """Return the camera for a table or a sandbox. The close one follows the watched stone, unless aimed."""
    if framing.camera == "close" and not framing.look_at_mm:
        return framing.aim.applied_to(follower.camera(watched, output.resolution))
    camera = table_view(
        framing.camera or "seat", follower.equipment, output.resolution, framing.aim, output.bowls
    )
    return _in_the_open(camera, framing, follower.equipment)


def stones_camera(
    framing: Framing, close: Camera, subject_mm: Array, equipment: Equipment, output: Output
) -> Camera:
    """Return the camera for some stones, given the close one, which is their default.

    `subject_mm` has the (n, 3) points that fill the picture from a viewpoint with no distance.
    """
    view = framing.camera
    if isinstance(view, Viewpoint):
        camera = view.camera(close.target_mm, subject_mm, output.resolution, framing.aim, close.slope_deg)
    elif view is None or view == "close":
        camera = framing.aim.applied_to(close)
    else:
        camera = table_view(view, equipment, output.resolution, framing.aim, output.bowls)
        camera = replace(camera, slope_deg=close.slope_deg)
    return _in_the_open(camera, framing, equipment)


def pile_camera(pile: Pile, framing: Framing, output: Output) -> Camera:
    """Return the camera for a pile. The close one sees its whole height, and all but its strays."""
    if framing.camera is None and pile.pour.tips_a_bowl:
        framing = framing._replace(camera="seat")
    centres_mm = np.array([stone.pose.position_mm for stone in pile.stones])
    x, y, _ = np.median(centres_mm, axis=0).tolist()
    low_mm, high_mm = centres_mm[:, 2].min(), centres_mm[:, 2].max()
    middle_mm = x, y, float(low_mm + high_mm) / 2
    radius_mm = math.hypot(pile.spread_mm, (high_mm - low_mm) / 2) + 2 * pile.pour.kind.shape.width_mm
    by_distance = sorted(pile.stones, key=lambda stone: math.dist(stone.pose.position_mm, middle_mm))
    near_count = int(np.sum(np.linalg.norm(centres_mm - middle_mm, axis=1) < radius_mm))
    subject_mm = points_on(by_distance[: max(near_count, 1)])
    pitch_deg = 30.0
    if pile.pour.into == BOWL:
        bowl = pile.pour.bowl
        radius_mm = max(radius_mm, 1.3 * bowl.radius_mm)
        subject_mm = np.vstack([subject_mm, _turned(bowl.outer_mm) + bowl.base_mm])
        pitch_deg = 55.0  # high enough to see into it
    close = Camera(middle_mm, 1.0, pitch_deg)
    width, height = output.resolution
    close = close.zoomed(radius_mm / close.tangent / min(width / height, 1))
    return stones_camera(framing, close, subject_mm, pile.pour.equipment, output)


def points_on(stones: Sequence[Stone]) -> Array:
    """Return (n, 3) points all over the surfaces of some stones."""
    angles_rad = np.linspace(0, np.pi, 9)
    in_own_frames = {
        shape: _turned(np.column_stack(shape.outline_mm(angles_rad)))
        for shape in {stone.kind.shape for stone in stones}
    }
    return np.vstack(
        [in_own_frames[stone.kind.shape] @ own_axes(stone.pose) + stone.pose.position_mm for stone in stones]
    )


def camera_options(camera: Camera, size: Size) -> str:
    """Return the options of a command line that repeat a camera's picture, at a size that a film can have."""
    shrinking = min(MAX_SIDE_PX / max(size), 1)
    width, height = (2 * round(side * shrinking / 2) for side in size)
    viewpoint = _listed(camera.yaw_deg % 360, camera.pitch_deg, camera.distance_mm)
    aim = f"--look-at {_listed(*camera.target_mm)} --fov {_listed(camera.field_deg)}"
    return f"--camera {viewpoint} {aim} --resolution {width}x{height}"


def _listed(*numbers: float) -> str:
    return ",".join(f"{round(number, 2) + 0:g}" for number in numbers)  # the sum turns −0 into 0


def _turned(profile_mm: Array) -> Array:
    """Return the (n, 3) points of a profile at many angles about z."""
    points_mm: Array = profile_mm[:, :1, None] * _CIRCLE + profile_mm[:, 1:, None] * _UP
    return points_mm.reshape(-1, 3)


def _in_the_open(camera: Camera, framing: Framing, equipment: Equipment) -> Camera:
    """Return the camera. Raises InputError if the point that it was aimed at has put it within a solid."""
    if framing.look_at_mm:
        for solid in equipment.solids:
            if solid.distances_mm(camera.eye_mm[None])[0] < 0:
                raise InputError(f"`look_at_mm` would put the camera inside the {solid.name}")
    return camera
