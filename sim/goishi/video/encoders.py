"""Film files, written a frame at a time through PyAV, which brings its own encoders."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, BinaryIO

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace
from PIL import Image

from goishi.audio.mixer import Mixer, sound_of
from goishi.audio.synthesis import SAMPLE_RATE_HZ
from goishi.clips.clip import Impact
from goishi.equipment.equipment import Equipment
from goishi.graphics.camera import Size

_BT709 = 1  # its number in each of H.264's three colour fields


class _Sink:
    """A stream for PyAV to write to, which keeps the first error for later and then discards all.

    PyAV prints a traceback if a second error comes before it has raised the first, as on a full disk.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.error: OSError | None = None
        self.seekable = stream.seekable
        self.tell = stream.tell

    def write(self, data: bytes) -> int:
        self._attempt(self._stream.write, data)
        return len(data)

    def seek(self, offset: int, whence: int) -> int:
        self._attempt(self._stream.seek, offset, whence)
        return offset  # FFmpeg's muxers seek only from the start

    def _attempt(self, action: Callable[..., int], *arguments: object) -> None:
        if self.error is None:
            try:
                action(*arguments)
            except OSError as error:
                self.error = error


class _Film:
    """A film's file, in one of FFmpeg's formats. Writing and closing it raise OSError if they fail."""

    def __init__(self, stream: _Sink, format_name: str, options: dict[str, str]) -> None:
        self._sink = stream
        self._file = av.open(stream, "w", format=format_name, options=options)

    def close(self) -> None:
        """Write the frames that the encoders still hold, and the film's index."""
        with self._raising_os_errors(), self._file:
            for video in self._file.streams.video:
                self._file.mux(video.encode())
            for audio in self._file.streams.audio:
                self._file.mux(audio.encode())

    @contextmanager
    def _raising_os_errors(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise self._sink.error or OSError(error.errno, error.strerror) from error
        if self._sink.error:
            raise self._sink.error


class Mp4(_Film):
    """An MP4 film: H.264 and AAC, in the forms that every player takes."""

    def __init__(self, stream: BinaryIO, size: Size, fps: int, equipment: Equipment) -> None:
        # An index for the whole film needs a seek back, so a pipe gets one with each fragment.
        super().__init__(
            _Sink(stream), "mp4", {} if stream.seekable() else {"movflags": "frag_keyframe+empty_moov"}
        )
        self._video = self._file.add_stream("libx264", fps, {"crf": "18", "preset": "veryfast"})
        self._video.width, self._video.height = size
        self._video.pix_fmt = "yuv420p"
        colour = self._video.codec_context
        colour.colorspace = colour.color_primaries = colour.color_trc = _BT709
        self._audio = self._file.add_stream("aac", SAMPLE_RATE_HZ, layout="mono")
        self._mixer = Mixer()
        self._equipment = equipment
        self._fps = fps
        self._frames = 0
        self._samples = 0

    def write(self, image: Image.Image, impacts: list[Impact], speed: float) -> None:
        """Add a frame, and the sound of the impacts between it and the next."""
        frame = av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")
        frame = frame.reformat(
            format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
        )
        frame.pts = self._frames
        frame.time_base = Fraction(1, self._fps)
        self._frames += 1

        self._mixer.add(sound_of(impacts, self._equipment, speed))
        samples = self._mixer.take(self._frames * SAMPLE_RATE_HZ // self._fps - self._samples)
        sound = av.AudioFrame.from_ndarray(0.8 * samples[None], "fltp", "mono")
        sound.sample_rate = SAMPLE_RATE_HZ
        sound.pts = self._samples
        sound.time_base = Fraction(1, SAMPLE_RATE_HZ)
        self._samples += len(samples)

        with self._raising_os_errors():
            self._file.mux(self._video.encode(frame) + self._audio.encode(sound))


class Gif(_Film):
    """A GIF film. One palette serves all of it, so that only the pixels that change are stored."""

    def __init__(self, stream: BinaryIO, size: Size, fps: int) -> None:
        super().__init__(_Sink(stream), "gif", {})
        self._video = self._file.add_stream("gif", fps)
        self._video.width, self._video.height = size
        self._video.pix_fmt = "pal8"
        self._palette: Image.Image | None = None

    def write(self, image: Image.Image, impacts: list[Impact], speed: float) -> None:
        """Add a frame. A GIF has no sound."""
        self._palette = self._palette or _palette(image)
        indexed = image.quantize(palette=self._palette, dither=Image.Dither.NONE)
        colours = np.zeros((256, 4), dtype=np.uint8)  # the last stays transparent, for unchanged pixels
        rgb = np.reshape(self._palette.getpalette() or [], (-1, 3))[:255]
        colours[: len(rgb)] = np.insert(rgb, 0, 255, axis=1)
        planes: Any = np.asarray(indexed), colours  # PyAV's types leave out this form
        with self._raising_os_errors():
            self._file.mux(self._video.encode(av.VideoFrame.from_ndarray(planes, "pal8")))


def _palette(first: Image.Image) -> Image.Image:
    """Return a palette of the first frame's colours, the same in shadow, and the greys of stones to come."""
    pixels = np.asarray(first)[::3, ::3].reshape(-1, 3)
    greys = np.linspace(0, 250, len(pixels) // 3)[:, None] * (1.0, 0.99, 0.96)
    swatch = np.concatenate([pixels, pixels[::6] * 0.7, pixels[::6] * 0.4, greys]).astype(np.uint8)
    return Image.fromarray(swatch[None]).quantize(255, Image.Quantize.MEDIANCUT, kmeans=2)
