"""Draws a run of moments into a picture's or a film's file."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import msgspec
from PIL import Image

from goishi.clips.clip import Impact
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import Stone
from goishi.files import write_whole, written_whole
from goishi.graphics.camera import Camera
from goishi.graphics.plot import Plot
from goishi.graphics.snapshot import Snapshot
from goishi.video.spec import Output

if TYPE_CHECKING:
    from goishi.graphics.studio import Studio

_FRAMES_AHEAD = 4  # of the encoder
_MOST_KEPT_PIXELS = 1920 * 1080  # the studio for a larger picture holds too much memory to keep


class Moment(NamedTuple):
    """One frame: what is seen, from where, and what is heard before the next."""

    snapshot: Snapshot
    camera: Camera
    impacts: list[Impact]
    inset: Plot | None = None
    exposure: Sequence[Snapshot] = ()  # the snapshot at even times while a film's shutter is open
    draw_over: Callable[[Image.Image], object] | None = None  # adds guides to the image, under the inset
    points: Mapping[int, str | None] = {}  # for a still's annotations: each listed stone's point, by its id


def on_no_points(stones: Iterable[Stone]) -> dict[int, str | None]:
    """Return a moment's `points` for stones that no rules have put on a point."""
    return {stone.id: None for stone in stones}


def write_output(output: Output, equipment: Equipment, moments: Iterable[Moment]) -> None:
    """Write a film of the moments, or a picture of the first. OpenGL starts before any is asked for.

    Raises InputError if a file may not be replaced, and GraphicsError if there is no OpenGL.
    """
    from goishi.graphics.kept_studio import borrowed_studio  # OpenGL is loaded only if it is used

    output.require_writable()
    if not output.bowls:
        moments = (_without_dishes(moment, equipment) for moment in moments)
    keep = output.is_still and math.prod(output.resolution) <= _MOST_KEPT_PIXELS
    with borrowed_studio(equipment, output.look, keep) as studio, written_whole(output.path) as stream:
        if output.is_still:
            _write_picture(stream, studio, output, equipment, next(iter(moments)))
        else:
            _write_film(stream, studio, output, equipment, moments)


def _write_picture(
    stream: BinaryIO, studio: "Studio", output: Output, equipment: Equipment, moment: Moment
) -> None:
    take = studio.frame if output.draft else studio.photograph
    image = take(moment.snapshot, moment.camera, output.resolution)
    inset_px = _lay_overlays(image, moment)
    # Wood's grain hardly compresses: zlib's usual level takes three times as long, to save a tenth.
    image.save(stream, "PNG", compress_level=1 if output.draft else 6)
    if output.annotations:
        from goishi.graphics.annotations import annotate

        truth = annotate(equipment, moment.snapshot, moment.camera, image.size, moment.points, inset_px)
        write_whole(output.annotations, msgspec.json.encode(truth) + b"\n")


def _write_film(
    stream: BinaryIO, studio: "Studio", output: Output, equipment: Equipment, moments: Iterable[Moment]
) -> None:
    from goishi.video.encoders import Gif, Mp4  # PyAV is slow to load

    size, fps = output.resolution, output.frame_rate

    def image_of(moment: Moment) -> Image.Image:
        if output.draft:
            return studio.frame(moment.snapshot, moment.camera, size)
        return studio.blurred(moment.exposure or [moment.snapshot], moment.camera, size)

    def encode(image: Image.Image, moment: Moment) -> None:
        _lay_overlays(image, moment)
        film.write(image, moment.impacts, output.speed)

    film = Gif(stream, size, fps) if output.kind == "gif" else Mp4(stream, size, fps, equipment)
    # Frames are encoded while the next are drawn.
    with closing(film), ThreadPoolExecutor(1) as encoder:
        encodings: deque[Future[None]] = deque()
        for moment in islice(moments, output.most_frames):
            encodings.append(encoder.submit(encode, image_of(moment), moment))
            if len(encodings) > _FRAMES_AHEAD:
                encodings.popleft().result()
        for encoding in encodings:
            encoding.result()


def _without_dishes(moment: Moment, equipment: Equipment) -> Moment:
    """Return a frame without the bowls and the lids, or the stones in them."""

    def cleared(snapshot: Snapshot) -> Snapshot:
        stones = equipment.outside_dishes(snapshot.stones, snapshot.lifted_bowls)
        return replace(snapshot, stones=stones, lifted_bowls={}, dishes=False)

    return moment._replace(snapshot=cleared(moment.snapshot), exposure=[*map(cleared, moment.exposure)])


def _lay_overlays(image: Image.Image, moment: Moment) -> tuple[int, int, int, int] | None:
    """Lay any guides and plot over the image, and return the left, top, right and bottom of the plot."""
    if moment.draw_over:
        moment.draw_over(image)
    if not moment.inset:
        return None
    scale = max(min(image.width / 1280, image.height / 720), 0.6)
    inset = moment.inset.image(scale)
    top = round(12 * scale)
    right = image.width - top
    image.paste(inset, (right - inset.width, top), inset)
    return right - inset.width, top, right, top + inset.height
