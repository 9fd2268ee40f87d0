"""The options of a picture or a film, each declared once, as `core/quantities.py` describes.

`goishi.render`, `serve` and the commands that make pictures all take them from PICTURE_PARAMETERS.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

from goishi import typed_values
from goishi.core.pose import Vector
from goishi.core.quantities import Quantity, quantities_of, require_limits
from goishi.errors import InputError, require_between
from goishi.files import require_distinct, require_replaceable
from goishi.files.kinds import Kind
from goishi.graphics.camera import VIEWS, Aim, Size, View, Viewpoint
from goishi.hand.style import PACE_S

MAX_SIDE_PX = 4096
USUAL_RESOLUTION = 1280, 720
_GIF_MAX_FPS = 50  # its delays are hundredths of a second, and browsers slow down any under two

# What an option can need.
FILM = "a film"
STILL = "a still picture"
DISHES = "a table, a sandbox or a pile on the board"
GAME = "a table's game"
VORONOI = "a game of Voronoi Go"
LINES = "a table, a sandbox or a pile, on a board that has lines"
WOBBLE = "a trial, or the film of a stone"
PLOT = "a wobble's plot"


def _read_resolution(given: object) -> Size:
    if isinstance(given, str):
        return typed_values.resolution(given)
    match given:
        case [int(width), int(height)]:
            return width, height
    raise InputError(f"give a width and a height in whole pixels, as in (1280, 720), not {given!r:.40}")


def _read_camera(given: object) -> View:
    if isinstance(given, Viewpoint):
        return given
    if isinstance(given, str) and given.strip().lower() in VIEWS:
        return given.strip().lower()
    parts = given.split(",") if isinstance(given, str) else given
    if not (isinstance(parts, list) and len(parts) in (2, 3)):
        raise InputError(
            f"give one of {', '.join(VIEWS)}, or an azimuth, an elevation and perhaps a distance, "
            f"as in 30,45,900, not {given!r:.40}"
        )
    return Viewpoint(*(typed_values.number(part) if isinstance(given, str) else part for part in parts))


def _read_labels(given: object) -> list[str]:
    if isinstance(given, str) or not isinstance(given, Sequence):
        raise InputError("give a list, with one for each stone")
    return [str(label) for label in given]


@dataclass(frozen=True)
class Output:
    """A picture or a film to make, as its suffix says. Raises InputError if there can be no such file."""

    path: Path
    resolution: Annotated[
        Size,
        Quantity("The width and height in pixels.", usual="1280x720", metavar="WxH", read=_read_resolution),
    ] = USUAL_RESOLUTION
    fps: Annotated[
        int | None,
        Quantity("A film's frames a second.", (1, 240), usual="60, or 25 for a GIF", needs=(FILM,)),
    ] = None
    speed: Annotated[
        float, Quantity("How fast it plays; 0.25 is slow motion.", (0.01, 16), needs=(FILM,))
    ] = 1.0
    duration_s: Annotated[
        float | None,
        Quantity(
            "The most simulated time that a film shows.",
            (0.001, 86_400),
            usual="all of it, or 60 s for a sandbox",
            needs=(FILM,),
        ),
    ] = None
    draft: Annotated[
        bool, Quantity("Take each picture in one exposure: quick, but with no depth of field or motion blur.")
    ] = False
    look: Annotated[
        int,
        Quantity("Another log, light and mat, drawn from this number; 0 is the usual look.", (0, 2**32 - 1)),
    ] = 0
    bowls: Annotated[bool, Quantity("Show the bowls, the lids and the stones in them.", needs=(DISHES,))] = (
        True
    )
    annotations: Annotated[
        Path | None,
        Quantity(
            "A JSON file in which to say where the grid's corners and the stones are in the picture, and "
            "how much of each is seen.",
            metavar="FILE.json",
            needs=(STILL,),
        ),
    ] = None

    def __post_init__(self) -> None:
        if self.kind not in ("png", "gif", "mp4"):
            raise InputError(f"{self.path} must end in .png, .gif or .mp4")
        require_limits(self)
        for length in self.resolution:
            require_between("width and height of the picture", length, 16, MAX_SIDE_PX, "pixels")
        if self.kind == "mp4" and any(length % 2 for length in self.resolution):
            raise InputError("the width and height of an MP4 must be even")
        if self.kind == "gif":
            require_between("frame rate of a GIF", self.frame_rate, 1, _GIF_MAX_FPS)

    def require_writable(self) -> None:
        """Raise InputError if the picture's file, or that of its annotations, may not be replaced."""
        require_replaceable(self.path)
        if self.annotations:
            require_distinct([self.path, self.annotations])
            require_replaceable(self.annotations, Kind.ANNOTATIONS)

    @property
    def kind(self) -> str:
        return self.path.suffix.lower().lstrip(".")

    @property
    def is_still(self) -> bool:
        return self.kind == "png"

    @property
    def frame_rate(self) -> int:
        if self.fps is not None:
            return self.fps
        return 25 if self.kind == "gif" else 60

    @property
    def frame_s(self) -> float:
        """The simulated time from one frame to the next."""
        return self.speed / self.frame_rate

    @property
    def most_frames(self) -> int | None:
        return None if self.duration_s is None else math.ceil(round(self.duration_s / self.frame_s, 9))


class Framing(NamedTuple):
    """Where the camera stands, and what is drawn over the scene."""

    camera: Annotated[
        View | None,
        Quantity(
            f"One of {', '.join(VIEWS)}, or AZIMUTH,ELEVATION[,DISTANCE] in degrees and mm. Azimuth 0 is "
            "Black's seat, and grows anticlockwise from above; elevation 90 is overhead. With no distance "
            "the subject fills the picture.",
            usual="seat for a table or a tipped bowl, and otherwise close",
            metavar="VIEW",
            read=_read_camera,
        ),
    ] = None
    look_at_mm: Annotated[
        Vector | None,
        Quantity(
            "The point that the camera looks at, measured from the centre of the board's top.",
            (0, 2000),
            usual="the middle of the subject",
        ),
    ] = None
    fov_deg: Annotated[
        float | None,
        Quantity(
            "The camera's vertical field of view. With no distance, the camera moves to keep its subject.",
            (2, 150),
            usual="26, but 16 overhead and 20 close to a stone",
        ),
    ] = None
    coordinates: Annotated[bool, Quantity("Letter and number the lines.", needs=(LINES,))] = False
    mark_last: Annotated[bool, Quantity("Ring the last stone played.", needs=(GAME,))] = False
    connections: Annotated[
        bool, Quantity("In Voronoi Go, mark the connections that cannot be cut.", needs=(VORONOI,))
    ] = False
    pace_s: Annotated[
        float, Quantity("The time from one move to the next.", (0.05, 60), needs=(GAME, FILM))
    ] = PACE_S
    plot: Annotated[bool, Quantity("Show the tilt against time beside a wobble.", needs=(WOBBLE,))] = True
    labels: Annotated[
        Sequence[str] | None,
        Quantity(
            "The name of each wobble in that plot.",
            usual="whatever tells them apart",
            needs=(WOBBLE, PLOT),
            read=_read_labels,
        ),
    ] = None

    @property
    def aim(self) -> Aim:
        return Aim(self.look_at_mm, self.fov_deg)


PICTURE_PARAMETERS = quantities_of(Output) | quantities_of(Framing)
# The keywords that every command offers for its picture or film, whatever that shows.
OF_ANY_PICTURE = "camera", "look_at_mm", "fov_deg", "look", "draft", "annotations"
