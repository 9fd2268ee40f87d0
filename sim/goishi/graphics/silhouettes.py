"""The outlines of stones as a camera sees them, found from their true shapes.

A line of sight that grazes a stone lies in a tangent plane through the eye. With h(n) the stone's reach along
a normal n, and v the way from the stone to the eye, those planes have h(n) = n·v.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from goishi.core.pose import axes_of
from goishi.equipment.gaps import poses_of
from goishi.equipment.stones import Stone
from goishi.graphics.camera import Array, Camera, Size

_SECTORS = 48
_SAMPLES_IN_SECTOR = 8
_LEANING_STEPS = 5  # each multiplies the error by at most the stone's radius over its distance
_GOLDEN = (np.sqrt(5) - 1) / 2


class Silhouettes:
    """Each stone as a fan of triangles from its centre to its outline.

    A stone is convex, so its fan lies within it, and hides from the eye just what the stone hides.
    """

    def __init__(self, stones: Sequence[Stone], camera: Camera, size: Size) -> None:
        self._eye_mm = camera.eye_mm
        self._shapes = {stone.kind.shape for stone in stones}
        self._stones = stones
        poses = poses_of(stones)
        self._axes = axes_of(poses[:, 3:])
        self.centres_mm = poses[:, :3]
        self._to_eye_mm = camera.eye_mm - self.centres_mm

        towards_eye = _unit(self._to_eye_mm)
        # The nudge gives a stone that is seen along its axis a direction too.
        wide = _unit(np.cross(self._axes + 1e-6 * camera.basis[1], towards_eye))
        self._across = np.stack([wide, np.cross(towards_eye, wide)], axis=1)
        self.outlines_mm = self._grazed_mm(self._even_normals(towards_eye), towards_eye[:, None])

        # A side of a stone's box is a plane through the eye that holds the picture's right or its up.
        along_sides = camera.basis[[1, 1, 0, 0]] * np.array([1, -1, 1, -1])[:, None]
        outwards = _unit(np.cross(along_sides, towards_eye[:, None]))
        extremes_mm = self._grazed_mm(outwards, np.cross(outwards, along_sides))
        bounds_mm = np.concatenate([extremes_mm, self.outlines_mm], axis=1)
        bounds_px = camera.pixels_from_top(bounds_mm, size)
        self.boxes_px = np.hstack([bounds_px.min(axis=1), bounds_px.max(axis=1)])  # left, top, right, bottom
        self.is_in_front = camera.depths_mm(bounds_mm).min(axis=1) > 0

    def _even_normals(self, towards_eye: Array) -> Array:
        """Return (stones, sectors, 3): the normals of an ellipse like each outline, that cut it up evenly."""
        roundness = np.array([s.kind.shape.height_mm / s.kind.shape.width_mm for s in self._stones])
        facing = np.sum(self._axes * towards_eye, axis=1)
        aspects = np.sqrt(facing**2 + (1 - facing**2) * roundness**2)[:, None, None]
        turns_rad = np.linspace(0, 2 * np.pi, _SECTORS, endpoint=False)[:, None]
        wide, tall = self._across[:, :1], self._across[:, 1:]
        return _unit(aspects * np.cos(turns_rad) * wide + np.sin(turns_rad) * tall)

    def _grazed_mm(self, outwards: Array, towards_eye: Array) -> Array:
        """Return (stones, m, 3): where a plane through the eye touches each stone on each of m sides.

        Each plane's normal starts `outwards`, across the line of sight, and leans `towards_eye`.
        """
        towards_eye = np.broadcast_to(towards_eye, outwards.shape)
        points_mm = np.empty_like(outwards)
        for shape in self._shapes:
            chosen = np.array([stone.kind.shape == shape for stone in self._stones])
            axes, out, back = self._axes[chosen, None], outwards[chosen], towards_eye[chosen]
            distances_mm = np.abs(_dot(back, self._to_eye_mm[chosen, None])) + 1e-9
            out_along_axis, back_along_axis = _dot(out, axes), _dot(back, axes)
            sines = np.zeros_like(distances_mm)
            for _ in range(_LEANING_STEPS):
                reaches_mm = shape.supports_mm(
                    np.sqrt(1 - sines**2) * out_along_axis + sines * back_along_axis
                )
                sines = np.minimum(reaches_mm / distances_mm, 0.999)
            normals = np.sqrt(1 - sines**2) * out + sines * back
            cosines = np.clip(_dot(normals, axes), -1, 1)
            rho_mm, z_mm = shape.outline_mm(np.arccos(cosines))
            points_mm[chosen] = rho_mm * _unit(normals - cosines * axes) + z_mm * axes
        return points_mm + self.centres_mm[:, None]

    def samples(self, chosen: NDArray[np.intp], camera: Camera) -> tuple[Array, Array]:
        """Return (n, m, 3) points all over some stones' fans, and each one's share of its stone's area."""
        centres_mm = self.centres_mm[chosen, None]
        starts_mm = self.outlines_mm[chosen] - centres_mm
        ends_mm = np.roll(starts_mm, -1, axis=1)
        # Each sector's samples are spread evenly over its area, and lie at other radii than its neighbours'.
        sectors, rings = np.indices((_SECTORS, _SAMPLES_IN_SECTOR))[..., None]
        radii = np.sqrt((rings + (0.5 + sectors * _GOLDEN) % 1) / _SAMPLES_IN_SECTOR)
        onwards = (0.5 + rings * _GOLDEN) % 1
        offsets_mm = radii * (1 - onwards) * starts_mm[:, :, None] + radii * onwards * ends_mm[:, :, None]
        points_mm = centres_mm[:, None] + offsets_mm
        # A patch's area in the picture is the volume of its cone to the eye, over the cube of its depth.
        volumes_mm3 = np.abs(_dot(np.cross(starts_mm, ends_mm), self._to_eye_mm[chosen, None]))
        areas = volumes_mm3 / np.maximum(camera.depths_mm(points_mm), 1e-3) ** 3
        shares = areas / (areas.sum(axis=(1, 2), keepdims=True) + 1e-30)  # an eye at its centre sees none
        count = _SECTORS * _SAMPLES_IN_SECTOR
        return points_mm.reshape(-1, count, 3), shares.reshape(-1, count)

    def hides(self, index: int, points_mm: Array) -> NDArray[np.bool_]:
        """Return whether one of the stones lies between the eye and each of (n, 3) points."""
        centre_mm = -self._to_eye_mm[index]
        corners_mm = self.outlines_mm[index] - self._eye_mm
        sights_mm = points_mm - self._eye_mm

        def bearings_rad(vectors: Array) -> Array:
            x, y = self._across[index] @ vectors.T
            return np.asarray(np.arctan2(y, x))

        corner_bearings_rad = bearings_rad(corners_mm)
        order = np.argsort(corner_bearings_rad)
        sectors = np.searchsorted(corner_bearings_rad[order], bearings_rad(sights_mm))
        starts_mm, ends_mm = corners_mm[np.roll(order, 1)], corners_mm[order]
        # A sector hides what is on the centre's side of its outer edge, and beyond its own plane.
        outwards = np.cross(starts_mm, ends_mm)[sectors % _SECTORS]
        facing = np.cross(starts_mm - centre_mm, ends_mm - centre_mm)[sectors % _SECTORS]
        is_within = _dot(outwards, sights_mm)[:, 0] * (outwards @ centre_mm) > 0
        is_beyond = _dot(facing, sights_mm - centre_mm)[:, 0] * (facing @ centre_mm) > 0
        return np.asarray(is_within & is_beyond)


def _dot(first: Array, second: Array) -> Array:
    """Return the dot products of (..., 3) vectors, as (..., 1)."""
    return np.asarray(np.einsum("...i,...i", first, second)[..., None])


def _unit(vectors: Array) -> Array:
    """Return (..., 3) vectors at unit length. One of no length stays so."""
    return vectors / (np.sqrt(_dot(vectors, vectors)) + 1e-30)
