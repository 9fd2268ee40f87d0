"""A film's pictures, one at a time."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer

from goishi.errors import InputError
from goishi.lab.fit.film.opening import DECODING, find_video, opened_container
from goishi.lab.fit.film.picture import Display, Picture

# The fields of a frame, in the order in which they were shot. A progressive frame is one picture.
Scan = tuple[int | None, ...]
PROGRESSIVE: Scan = (None,)
TOP_FIRST: Scan = (0, 1)
BOTTOM_FIRST: Scan = (1, 0)
# By FFmpeg's AVFieldOrder, in which 0 is unknown and 1 progressive.
_SCANS_BY_FIELD_ORDER = {2: TOP_FIRST, 3: BOTTOM_FIRST, 4: TOP_FIRST, 5: BOTTOM_FIRST}
_USUAL_FPS = 25  # which FFmpeg takes for a bare stream that names no rate


class Reel:
    """A film, with what its headers say of it. Raises InputError if the file is no film."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._index, self.frames = find_video(path)
        with opened_container(path) as container:
            stream = self._video(container)
            self.tick_s = float(stream.time_base or 0)
            self.nominal_fps = float(stream.guessed_rate or _USUAL_FPS)
            self.noted_fps = _noted_fps(container.metadata)
            field_order = stream.codec_context.field_order
            first = next(_frames(container, stream), None)
            if first is None:
                raise InputError("it is not a film that can be decoded; was it copied whole?")
            self._display = Display.of(stream, first)
            self.scan = _SCANS_BY_FIELD_ORDER.get(
                field_order, TOP_FIRST if first.interlaced_frame else PROGRESSIVE
            )

    def pictures(self, from_s: float | None = None) -> Generator[Picture, None, None]:
        """Yield the pictures, from the start or from a key frame before a stamp, but for damaged ones."""
        with opened_container(self.path) as container:
            stream = self._video(container)
            stream.thread_type = "AUTO"
            if from_s is not None:
                container.seek(round(from_s / self.tick_s), stream=stream)
            for frame in _frames(container, stream):
                yield from (Picture(frame, self._display, field) for field in self.scan)

    def picture(self, index: int, stamp_s: float) -> Picture:
        """Return the picture with this index. Its stamp, unless NaN, is a short cut to it.

        Raises InputError if the picture is no longer there.
        """
        if not math.isnan(stamp_s):
            # Not every format can be sought in truly.
            with suppress(InputError), closing(self.pictures(stamp_s)) as pictures:
                later = (picture for picture in pictures if picture.stamp_s >= stamp_s)
                found = next(islice(later, index % len(self.scan), None), None)
                if found and found.stamp_s == stamp_s:
                    return found
        with closing(self.pictures()) as pictures:
            for found in islice(pictures, index, None):
                return found
        raise InputError("it changed while it was being read")

    def _video(self, container: InputContainer) -> av.VideoStream:
        stream = container.streams[self._index]
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.options = dict(DECODING)
        return stream


def _frames(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    for packet in container.demux(stream):
        with suppress(av.InvalidDataError):
            yield from stream.decode(packet)


def _noted_fps(metadata: dict[str, str]) -> float | None:
    """Return the rate at which the frames were shot, which Android notes in its films, or None."""
    with suppress(KeyError, ValueError):
        fps = float(metadata["com.android.capture.fps"])
        if 1 <= fps <= 1e6:
            return fps
    return None
