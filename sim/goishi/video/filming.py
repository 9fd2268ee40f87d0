"""Draws a run of moments into a picture's or a film's file."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from PIL import Image

from goishi.clips.clip import Impact
from goishi.equipment.equipment import Equipment
from goishi.files import require_replaceable, written_whole
from goishi.graphics.camera import Camera
from goishi.graphics.plot import Plot
from goishi.graphics.snapshot import Snapshot
from goishi.video.spec import Output

_FRAMES_AHEAD = 4  # of the encoder


class Moment(NamedTuple):
    """One frame: what is seen, from where, and what is heard before the next."""

    snapshot: Snapshot
    camera: Camera
    impacts: list[Impact]
    inset: Plot | None = None
    exposure: Sequence[Snapshot] = ()  # the snapshot at even times while a film's shutter is open
    draw_over: Callable[[Image.Image], object] | None = None  # adds guides to the image, under the inset


def write_output(output: Output, equipment: Equipment, moments: Iterable[Moment]) -> None:
    """Write a film of the moments, or a picture of the first. OpenGL starts before any is asked for.

    Raises InputError if the file may not be replaced, and GraphicsError if there is no OpenGL.
    """
    from goishi.graphics.studio import Studio  # OpenGL is loaded only if it is used

    def image_of(moment: Moment) -> Image.Image:
        if output.draft:
            return studio.frame(moment.snapshot, moment.camera, output.resolution)
        if output.is_still:
            return studio.photograph(moment.snapshot, moment.camera, output.resolution)
        return studio.blurred(moment.exposure or [moment.snapshot], moment.camera, output.resolution)

    def encode(image: Image.Image, moment: Moment) -> None:
        film.write(_with_overlays(image, moment), moment.impacts, output.speed)

    require_replaceable(output.path)
    with closing(Studio(equipment, output.look)) as studio, written_whole(output.path) as stream:
        if output.is_still:
            moment = next(iter(moments))
            _with_overlays(image_of(moment), moment).save(stream, "PNG")
            return
        from goishi.video.encoders import Gif, Mp4  # PyAV is slow to load

        size, fps = output.resolution, output.frame_rate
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


def _with_overlays(image: Image.Image, moment: Moment) -> Image.Image:
    if moment.draw_over:
        moment.draw_over(image)
    if moment.inset:
        scale = max(min(image.width / 1280, image.height / 720), 0.6)
        inset = moment.inset.image(scale)
        margin = round(12 * scale)
        image.paste(inset, (image.width - margin - inset.width, margin), inset)
    return image
