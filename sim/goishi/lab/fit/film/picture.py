"""One moment of a film, as a player shows it: upright, in square pixels, and one field if interlaced."""

import math
from typing import NamedTuple, Self

import av
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates

from goishi.lab.trace import Array

_GAINS = 1, 2, 2  # colour spans fewer levels than brightness does, and has less noise
_MOST_PIXEL_ASPECT = 4  # a header that claims more is damaged

Places = NDArray[np.complex128]  # x + iy in a player's pixels, with y downwards


class Display(NamedTuple):
    """How a player shows a stored frame. It stretches and reverses it, and then may transpose it."""

    pixel_aspect: float  # a stored pixel's width over its height
    reverses_rows: bool
    reverses_columns: bool
    transposes: bool

    @classmethod
    def of(cls, stream: av.VideoStream, frame: av.VideoFrame) -> Self:
        """Return the display that a stream and its first frame ask for, to the nearest quarter turn."""
        aspect = float(stream.sample_aspect_ratio or 1)
        if not 1 / _MOST_PIXEL_ASPECT <= aspect <= _MOST_PIXEL_ASPECT:
            aspect = 1
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls(aspect, False, False, False)
        # FFmpeg shows the stored point (p, q) at (a·p + c·q, b·p + d·q).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return cls(aspect, c < 0, b < 0, True)
        return cls(aspect, d < 0, a < 0, False)

    def turned(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Return an array whose first axes are stored rows and columns, turned as it is shown."""
        pixels = pixels[:: -1 if self.reverses_rows else 1, :: -1 if self.reverses_columns else 1]
        return pixels.swapaxes(0, 1) if self.transposes else pixels


class Picture:
    """One frame, or one field of a frame: its even rows if `field` is 0, and its odd rows if that is 1."""

    def __init__(self, frame: av.VideoFrame, display: Display, field: int | None = None) -> None:
        self._frame = frame
        self._display = display
        self._field = field
        self.stamp_s = math.nan if frame.pts is None else float(frame.time)
        self._stretched_width = frame.width * display.pixel_aspect
        self.rows: float = self._stretched_width if display.transposes else frame.height
        self.columns: float = frame.height if display.transposes else self._stretched_width
        if frame.format.name not in ("yuv420p", "yuvj420p"):
            # Halving the rows of colour would blend the two fields.
            frame = frame.reformat(format="yuv420p" if field is None else "yuv444p")
        self._color_step = 1 if frame.format.name == "yuv444p" else 2
        self._planes = [
            np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[:, : plane.width]
            for plane in frame.planes
        ]

    def holds(self, places: Places) -> NDArray[np.bool_]:
        """Return whether each place is within the picture."""
        x, y = places.real, places.imag
        return np.asarray((x >= 0) & (x < self.columns) & (y >= 0) & (y < self.rows))

    def colors(self, places: Places) -> Array:
        """Return the brightness and the two colour differences at each place, along a new first axis."""
        for_brightness = self._stored(places)
        for_color = (for_brightness + 0.5) / self._color_step - 0.5
        planes = self._planes
        if self._field is not None:
            planes = [plane[self._field :: 2] for plane in planes]
            for coordinates in (for_brightness, for_color):
                coordinates[0] = (coordinates[0] - self._field) / 2
        parts = zip(planes, (for_brightness, for_color, for_color), _GAINS, strict=True)
        return np.stack(
            [
                gain * map_coordinates(plane, at, np.float64, order=1, mode="nearest")
                for plane, at, gain in parts
            ]
        )

    def stored_brightness(self, corners: Places) -> NDArray[np.uint8]:
        """Return the brightness between two opposite corners, in the frame's own rows and columns."""
        (top, bottom), (left, right) = np.sort(self._stored(corners)).clip(0).astype(int)
        return self._planes[0][top:bottom, left:right]

    def reduced(self, shrink: float) -> NDArray[np.float32]:
        """Return the whole frame's `colors`, so many times smaller."""
        small = self._resized(shrink, "yuv444p").transpose(1, 2, 0)
        gains = np.array(_GAINS, np.float32)[:, None, None]
        return np.asarray(self._display.turned(small).transpose(2, 0, 1) * gains)

    def rgb(self) -> NDArray[np.uint8]:
        """Return the picture as rows of red, green and blue."""
        pixels = self._resized(1, "rgb24")
        if self._field is not None:
            pixels = pixels[self._field :: 2].repeat(2, axis=0)
        return self._display.turned(pixels)

    def _resized(self, shrink: float, pixel_format: str) -> NDArray[np.uint8]:
        """Return the frame in square pixels, so many times smaller, and not yet turned."""
        width, height = (max(round(side / shrink), 1) for side in (self._stretched_width, self._frame.height))
        resized = self._frame.reformat(width, height, pixel_format, interpolation="AREA")
        return np.asarray(resized.to_ndarray(), np.uint8)

    def _stored(self, places: Places) -> Array:
        """Return the stored frame's row and column at each place, along a new first axis."""
        display = self._display
        row, column = (places.real, places.imag) if display.transposes else (places.imag, places.real)
        if display.pixel_aspect != 1:
            column = (column + 0.5) / display.pixel_aspect - 0.5
        if display.reverses_rows:
            row = self._frame.height - 1 - row
        if display.reverses_columns:
            column = self._frame.width - 1 - column
        return np.stack([row, column])
