"""The ground truth of a still picture: where the grid's corners and the stones are, and how much is seen.

It follows from the scene's geometry alone, and needs no OpenGL. docs/pictures.md describes the fields.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goishi.equipment.equipment import Equipment, bowl_name
from goishi.equipment.scene import Scene, Solid
from goishi.graphics.camera import Array, Camera, Size
from goishi.graphics.occlusion import solid_hides
from goishi.graphics.silhouettes import Silhouettes
from goishi.graphics.snapshot import Snapshot

FORMAT_VERSION = 1
_STONES_AT_ONCE = 500  # which bounds the memory that their samples take

Box = tuple[float, float, float, float]  # left, top, right and bottom, in pixels


def annotate(
    equipment: Equipment,
    snapshot: Snapshot,
    camera: Camera,
    size: Size,
    points: Mapping[int, str | None],
    inset_px: Box | None = None,
) -> dict[str, Any]:
    """Return a picture's annotations, ready for JSON.

    `points` has the id of each stone to list, with its point if it has one. Other stones only hide things,
    as does whatever is laid over the picture at `inset_px`.
    """
    sight = _Sight(_solids_shown(equipment, snapshot), snapshot, camera, size, inset_px)
    half_x, half_y = equipment.goban.half_grid_mm
    corners_mm = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * (half_x, half_y, 0)
    listed = np.flatnonzero([stone.id in points for stone in snapshot.stones])
    silhouettes = sight.silhouettes
    stones = [
        {
            "color": snapshot.stones[index].kind.color.value,
            "point": points[snapshot.stones[index].id],
            "centre_px": centre_px,
            "box_px": _rounded(silhouettes.boxes_px[index]) if silhouettes.is_in_front[index] else None,
            "visible": round(share, 3) if silhouettes.is_in_front[index] else 0.0,
        }
        for index, centre_px, share in zip(
            listed.tolist(),
            _places_px(silhouettes.centres_mm[listed], camera, size),
            sight.shares(listed),
            strict=True,
        )
    ]
    return {
        "format": "goishi-annotations",
        "version": FORMAT_VERSION,
        "resolution": list(size),
        "camera": _described(camera, size),
        "corners_px": _places_px(corners_mm, camera, size),
        "corners_visible": sight.sees(corners_mm[:, None], np.full(4, -1))[:, 0].tolist(),
        "stones": stones,
    }


class _Sight:
    """What a camera can see of a table."""

    def __init__(
        self, solids: Sequence[Solid], snapshot: Snapshot, camera: Camera, size: Size, inset_px: Box | None
    ) -> None:
        self._solids = solids
        self._camera = camera
        self._size = size
        self._inset_px = inset_px
        self.silhouettes = Silhouettes(snapshot.stones, camera, size)

    def shares(self, stones: NDArray[np.intp]) -> list[float]:
        """Return the share that is seen of each of the stones that have these indices."""
        shares = []
        for first in range(0, len(stones), _STONES_AT_ONCE):
            some = stones[first : first + _STONES_AT_ONCE]
            points_mm, weights = self.silhouettes.samples(some, self._camera)
            shares += np.sum(weights * self.sees(points_mm, some), axis=1).tolist()
        return shares

    def sees(self, points_mm: Array, owners: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Return whether each of (n, m, 3) points is seen. The stone that owns a row does not hide it."""
        camera = self._camera
        pixels = camera.pixels_from_top(points_mm, self._size)
        is_seen = _are_within(pixels, (0, 0, *self._size)) & (camera.depths_mm(points_mm) > camera.near_mm)
        if self._inset_px:
            is_seen &= ~_are_within(pixels, self._inset_px)

        lefts, tops = pixels.min(axis=1).T
        rights, bottoms = pixels.max(axis=1).T
        for index in np.flatnonzero(camera.depths_mm(self.silhouettes.centres_mm) > camera.near_mm):
            left, top, right, bottom = box_px = self.silhouettes.boxes_px[index]
            overlaps = (lefts < right) & (rights > left) & (tops < bottom) & (bottoms > top)
            rows = np.flatnonzero(overlaps & (owners != index))
            if not len(rows):
                continue
            among_rows, columns = np.nonzero(is_seen[rows] & _are_within(pixels[rows], box_px))
            if len(columns):
                covered = rows[among_rows], columns
                is_seen[covered] = ~self.silhouettes.hides(int(index), points_mm[covered])

        for solid in self._solids:
            is_seen[is_seen] = ~solid_hides(solid, camera.eye_mm, points_mm[is_seen])
        return is_seen


def _solids_shown(equipment: Equipment, snapshot: Snapshot) -> Sequence[Solid]:
    lifted = {bowl_name(color): pose for color, pose in snapshot.lifted_bowls.items()}
    absent = [] if snapshot.dishes else equipment.dishes
    shown = (solid for solid in equipment.solids if all(solid != dish.solid(solid.name) for dish in absent))
    return Scene(tuple(shown)).with_poses(lifted).solids


def _are_within(pixels: Array, box_px: Box) -> NDArray[np.bool_]:
    left, top, right, bottom = box_px
    x, y = pixels[..., 0], pixels[..., 1]
    return (x >= left) & (x <= right) & (y >= top) & (y <= bottom)


def _places_px(points_mm: Array, camera: Camera, size: Size) -> list[list[float] | None]:
    """Return where each of (n, 3) points is in the picture's plane, or None if it is behind the camera."""
    places = zip(camera.pixels_from_top(points_mm, size), camera.depths_mm(points_mm), strict=True)
    return [_rounded(place_px) if depth_mm > 0 else None for place_px, depth_mm in places]


def _described(camera: Camera, size: Size) -> dict[str, Any]:
    """Return a camera in the words of the options, with the matrix that takes millimetres to pixels."""
    width, height = size
    from_clip_space = [(width / 2, 0, 0, width / 2), (0, -height / 2, 0, height / 2), (0, 0, 0, 1)]
    return {
        "azimuth_deg": camera.yaw_deg % 360,
        "elevation_deg": camera.pitch_deg,
        "distance_mm": camera.distance_mm,
        "look_at_mm": list(camera.target_mm),
        "fov_deg": camera.field_deg,
        "position_mm": camera.eye_mm.tolist(),
        "projection": (np.array(from_clip_space) @ camera.matrix(size)).tolist(),
    }


def _rounded(pixels: Array) -> list[float]:
    return [round(each, 2) for each in pixels.tolist()]
