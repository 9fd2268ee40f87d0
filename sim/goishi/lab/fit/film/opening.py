"""Opening a file with FFmpeg, which tells from its content whether it is a film, and in what format."""

import io
import os
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer

from goishi.errors import InputError
from goishi.files.reading import is_text_or_document

LEAST_FRAMES = 30
MOST_FRAMES = 100_000
MOST_PIXELS = 40_000_000  # of a frame; 8K has 35 million
DECODING = {"max_pixels": str(MOST_PIXELS)}  # a damaged header could otherwise claim gigabytes
_OPENING_BYTES = 4096


class _NamelessFile(io.FileIO):
    """A file whose name FFmpeg cannot see. By their suffix, it would take some texts for ANSI art."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.name = ""

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Seek, or return -1 if a damaged file points to no place. PyAV would print an exception."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


@contextmanager
def opened_container(path: Path) -> Iterator[InputContainer]:
    """Open a file in whichever format FFmpeg finds. Raises InputError if it cannot be read or decoded."""
    # FFmpeg may use no protocol of its own, so a playlist cannot make it open other files, or addresses.
    no_protocols = {"protocol_whitelist": "none"}
    try:
        with (
            _NamelessFile(path) as file,
            av.open(file, "r", None, DECODING, no_protocols, metadata_errors="replace") as container,
        ):
            yield container
    except av.FFmpegError as error:
        raise InputError("it is not a film that can be decoded; was it copied whole?") from error
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}") from error


def is_film(path: Path) -> bool:
    """Return whether a file is to be read as a film, even a damaged one, and not as a table.

    Raises InputError if it cannot be read.
    """
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # a look would take a pipe's first bytes from its reader
            return False
        with path.open("rb") as file:
            opening = file.read(_OPENING_BYTES)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if not opening:
        raise InputError(f"{path} is empty")
    if not is_text_or_document(opening):
        return True
    # Uncompressed pixels can look like text, and a text can begin as a still picture does. But no text moves.
    with suppress(InputError), opened_container(path) as container:
        for stream in _decodable(container):
            stream.codec_context.options = dict(DECODING)
            return len(list(islice(container.decode(stream), 2))) == 2
    return False


def find_video(path: Path) -> tuple[int, int]:
    """Return the index of the stream that is a film's video, and its number of frames.

    The frames are counted, since a header's rate may be only nominal, and since FFmpeg's own choice of stream
    may be a cover picture or a small preview. Raises InputError if there is no video, or it is too long.
    """
    with opened_container(path) as container:
        streams = _decodable(container)
        if not streams:
            raise InputError("it has no pictures that can be decoded")
        frames: Counter[int] = Counter()
        for packet in container.demux(*streams):
            frames[packet.stream_index] += packet.size > 0
            if frames[packet.stream_index] > MOST_FRAMES:
                raise InputError(f"it has more than {MOST_FRAMES:,} frames; trim it to the wobble")
        ffmpegs_choice = container.streams.best("video")

        def merit(stream: av.VideoStream) -> tuple[bool, int, bool]:
            count = frames[stream.index]
            return count >= LEAST_FRAMES, count * stream.width * stream.height, stream is ffmpegs_choice

        index = max(streams, key=merit).index
        return index, frames[index]


def _decodable(container: InputContainer) -> list[av.VideoStream]:
    return [stream for stream in container.streams.video if stream.codec_context is not None]
