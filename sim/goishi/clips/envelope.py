"""Cheap bounds on the room that a moving stone takes up, for keeping it clear of others."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import axis_of
from goishi_meshes import Shape

# A margin, as a share of a frame's travel: it covers the path between frames, and a stone's lag in the hand.
_MARGIN_IN_FRAMES = 0.75
_TOUCH_MM = 0.01


class Envelope(NamedTuple):
    """For each frame, an upright cylinder round the centre of a stone's equator that holds the stone."""

    x_mm: NDArray[np.float64]
    y_mm: NDArray[np.float64]
    z_mm: NDArray[np.float64]
    radius_mm: NDArray[np.float64]
    half_height_mm: NDArray[np.float64]

    @classmethod
    def of(cls, shape: Shape, frames: NDArray[np.float64]) -> "Envelope":
        """Return the envelope of a stone of this shape in (n, 7) consecutive poses."""
        axes = np.array(axis_of(*frames[:, 3:].T))
        centres = frames[:, :3].T + shape.equator_z_mm * axes
        half_height_mm = np.maximum(
            shape.supports_mm(axes[2]) - shape.equator_z_mm * axes[2],
            shape.supports_mm(-axes[2]) + shape.equator_z_mm * axes[2],
        )
        steps = np.abs(np.diff(centres, prepend=centres[:, :1], append=centres[:, -1:]))
        x, y, z = _MARGIN_IN_FRAMES * np.maximum(steps[:, 1:], steps[:, :-1])
        radius_mm = shape.width_mm / 2 + np.hypot(x, y)
        return cls(centres[0], centres[1], centres[2], radius_mm, half_height_mm + z)

    def at(self, frames: NDArray[np.intp]) -> "Envelope":
        """Return the envelope at an array of frame numbers. After its last frame the stone keeps still."""
        return Envelope(*(column.take(frames, mode="clip") for column in self))

    def meets(self, other: "Envelope") -> NDArray[np.bool_]:
        """Return whether two envelopes overlap, frame by frame. Their arrays are broadcast."""
        apart_mm = np.hypot(self.x_mm - other.x_mm, self.y_mm - other.y_mm)
        same_height = np.abs(self.z_mm - other.z_mm) < self.half_height_mm + other.half_height_mm
        return same_height & (apart_mm < self.radius_mm + other.radius_mm - _TOUCH_MM)
