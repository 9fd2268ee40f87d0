"""A camera that orbits a point."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goishi.core.pose import Vector, gravity_on_slope
from goishi.equipment.equipment import Equipment
from goishi.errors import require_between

Array = NDArray[np.float64]
Size = tuple[int, int]
Offset = tuple[float, float]

_PITCH_LIMITS_DEG = (3.0, 90.0)
_DISTANCE_LIMITS_MM = (45.0, 5000.0)
_PAN_LIMIT_MM = 1000.0
_FAR_MM = 100_000.0
_MOST_DISTANCE_MM = 10_000.0  # that a user may ask for
_FILLED = (0.97, 0.9)  # the shares of a picture's width and height that its subject may take
COORDINATE_BORDER_MM = 16.0
VIEWS = ("seat", "overhead", "close")
CLOSE_PITCH_DEG = 17.0
CLOSE_SPAN = 5.5  # widths of a stone, across the close view


class Ray(NamedTuple):
    """A line of sight from the camera, with a unit direction."""

    origin_mm: Array
    direction: Array

    def place_at(self, z_mm: float) -> tuple[float, float] | None:
        """The x and y at which the ray meets a level plane, or None if it points away."""
        if self.direction[2] * (z_mm - self.origin_mm[2]) <= 0:
            return None
        x, y, _ = (self.origin_mm + self.direction * (z_mm - self.origin_mm[2]) / self.direction[2]).tolist()
        return x, y

    def to_spheroids_mm(
        self, centres_mm: Array, axes: Array, radii_mm: Array, half_heights_mm: Array
    ) -> Array:
        """How far the ray goes before it meets each spheroid. For one that it misses, that is infinite."""
        # Stretched along its axis, each is a ball.
        origins, directions = (
            vectors + ((radii_mm / half_heights_mm - 1) * np.sum(vectors * axes, axis=1))[:, None] * axes
            for vectors in (self.origin_mm - centres_mm, self.direction)
        )
        squares, along = np.sum(directions**2, axis=1), np.sum(origins * directions, axis=1)
        inside = along**2 - squares * (np.sum(origins**2, axis=1) - radii_mm**2)
        return np.where((inside > 0) & (along < 0), (-along - np.sqrt(np.abs(inside))) / squares, np.inf)


@dataclass(frozen=True)
class Camera:
    """A view of the table, from a distance and a direction about its target."""

    target_mm: Vector
    distance_mm: float
    pitch_deg: float  # above the horizontal
    yaw_deg: float = 0.0  # anticlockwise from Black's seat
    field_deg: float = 26.0  # vertical
    slope_deg: float = 0.0  # the table's lean, downhill towards −y, against which the camera stays upright

    @cached_property
    def basis(self) -> Array:
        """The camera's directions in the world, as rows: right, up and back."""
        pitch, yaw = math.radians(self.pitch_deg), math.radians(self.yaw_deg)
        right = (math.cos(yaw), math.sin(yaw), 0.0)
        back = (math.sin(yaw) * math.cos(pitch), -math.cos(yaw) * math.cos(pitch), math.sin(pitch))
        if self.slope_deg:
            across = np.cross(back, gravity_on_slope(self.slope_deg))
            if np.linalg.norm(across) > 1e-6:  # no direction is upright when looking along gravity
                right = tuple((across / np.linalg.norm(across)).tolist())
        return np.array([right, np.cross(back, right), back])

    @cached_property
    def eye_mm(self) -> Array:
        eye: Array = self.target_mm + self.distance_mm * self.basis[2]
        return eye

    @property
    def tangent(self) -> float:
        """The tangent of half the vertical field of view."""
        return math.tan(math.radians(self.field_deg) / 2)

    @property
    def near_mm(self) -> float:
        """The least depth at which anything is drawn."""
        return self.distance_mm / 20

    def depths_mm(self, points_mm: Array) -> Array:
        """Return how far in front of the camera each of (..., 3) points lies."""
        depths_mm: Array = self.eye_mm @ self.basis[2] - points_mm @ self.basis[2]
        return depths_mm

    def matrix(self, size: Size, lens_mm: Offset = (0, 0), jitter_px: Offset = (0, 0)) -> Array:
        """The matrix from the world to clip space. An offset on the lens keeps the target in focus."""
        near = self.near_mm
        view = np.eye(4)
        view[:3, :3], view[:3, 3] = self.basis, -self.basis @ self.eye_mm
        view[:2, 3] -= lens_mm
        focal = np.array([size[1] / size[0], 1]) / self.tangent
        projection = np.zeros((4, 4))
        projection[[0, 1], [0, 1]] = focal
        projection[:2, 2] = 2 * np.divide(jitter_px, size) - focal * lens_mm / self.distance_mm
        projection[2, 2:] = np.array([_FAR_MM + near, 2 * _FAR_MM * near]) / (near - _FAR_MM)
        projection[3, 2] = -1
        return projection @ view

    def project(self, points_mm: ArrayLike, size: Size) -> Array:
        """Points as (..., 2) pixels from the lower left. One behind the camera lands far outside."""
        local = np.subtract(points_mm, self.eye_mm) @ self.basis.T
        depth = np.maximum(-local[..., 2:], 1e-3)
        pixels: Array = np.divide(size, 2) + local[..., :2] / depth * size[1] / (2 * self.tangent)
        return pixels

    def pixels_from_top(self, points_mm: ArrayLike, size: Size) -> Array:
        """Return `project`'s pixels as a picture's file counts them, from its top left corner."""
        pixels = self.project(points_mm, size)
        pixels[..., 1] = size[1] - pixels[..., 1]
        return pixels

    def ray(self, pixel: tuple[float, float], size: Size) -> Ray:
        right, up = (np.subtract(pixel, np.divide(size, 2)) * 2 * self.tangent / size[1]).tolist()
        direction = np.array([right, up, -1]) @ self.basis
        return Ray(self.eye_mm, direction / np.linalg.norm(direction))

    def orbited(self, yaw_deg: float, pitch_deg: float) -> Self:
        pitch_deg = float(np.clip(self.pitch_deg + pitch_deg, *_PITCH_LIMITS_DEG))
        return replace(self, yaw_deg=(self.yaw_deg + yaw_deg + 180) % 360 - 180, pitch_deg=pitch_deg)

    def zoomed(self, factor: float) -> Self:
        return replace(self, distance_mm=float(np.clip(self.distance_mm * factor, *_DISTANCE_LIMITS_MM)))

    def panned(self, right_px: float, up_px: float, size: Size) -> Self:
        """This camera slid over the table, so that the table follows a drag of so many pixels."""
        mm_per_px = 2 * self.tangent * self.distance_mm / size[1]
        right = self.basis[0]
        ahead = np.cross((0, 0, 1), right) / max(math.sin(math.radians(self.pitch_deg)), 0.3)
        target = self.target_mm - mm_per_px * (right_px * right + up_px * ahead)
        x, y, z = np.clip(target, -_PAN_LIMIT_MM, _PAN_LIMIT_MM).tolist()
        return replace(self, target_mm=(x, y, z))

    def towards(self, other: "Camera", share: float) -> "Camera":
        if share >= 1:
            return other
        x, y, z = (a + (b - a) * share for a, b in zip(self.target_mm, other.target_mm, strict=True))
        return Camera(
            (x, y, z),
            self.distance_mm * (other.distance_mm / self.distance_mm) ** share,
            self.pitch_deg + (other.pitch_deg - self.pitch_deg) * share,
            self.yaw_deg + ((other.yaw_deg - self.yaw_deg + 180) % 360 - 180) * share,
            self.field_deg + (other.field_deg - self.field_deg) * share,
            other.slope_deg,
        )


class Aim(NamedTuple):
    """What a user asks any camera to point at, and through what lens. None leaves it the camera's own."""

    target_mm: Vector | None = None
    field_deg: float | None = None  # vertical

    def applied_to(self, camera: Camera) -> Camera:
        """Return the camera so aimed. It keeps its direction, and shows its target as large as before."""
        aimed = replace(
            camera, target_mm=self.target_mm or camera.target_mm, field_deg=self.field_deg or camera.field_deg
        )
        return replace(aimed, distance_mm=camera.distance_mm * (camera.tangent / aimed.tangent))


_NO_AIM = Aim()


@dataclass(frozen=True)
class Viewpoint:
    """Where a user asks the camera to stand, as seen from the subject. Raises InputError if it cannot."""

    azimuth_deg: float  # anticlockwise from Black's seat, as seen from above
    elevation_deg: float  # 90 is overhead
    distance_mm: float | None = None  # None lets the subject fill the picture

    def __post_init__(self) -> None:
        require_between("azimuth", self.azimuth_deg, -3600, 3600, "degrees")
        require_between("elevation", self.elevation_deg, 0, 90, "degrees")
        if self.distance_mm is not None:
            require_between("distance", self.distance_mm, 1, _MOST_DISTANCE_MM, "mm")

    def camera(
        self, middle_mm: Vector, subject_mm: ArrayLike, size: Size, aim: Aim, slope_deg: float = 0.0
    ) -> Camera:
        """Return the camera that looks from here at the subject's middle, unless it is aimed elsewhere.

        `subject_mm` has the (n, 3) points to show.
        """
        camera = Camera(middle_mm, 1.0, self.elevation_deg, self.azimuth_deg, slope_deg=slope_deg)
        camera = aim.applied_to(camera)
        if self.distance_mm:
            return replace(camera, distance_mm=self.distance_mm)
        # A camera that is aimed beyond its subject would otherwise pass its own target.
        return replace(camera, distance_mm=max(_distance_to_fit_mm(camera, subject_mm, size), 1.0))


View = str | Viewpoint  # a name is one of VIEWS


def table_view(
    view: View, equipment: Equipment, size: Size, aim: Aim = _NO_AIM, dishes: bool = True
) -> Camera:
    """Return the camera for any view of a table. A viewpoint's usual target is the board's centre."""
    if isinstance(view, str):
        return aim.applied_to(named_view(view, equipment, size, aim.field_deg, dishes))
    corners_mm = _board_corners_mm(equipment, (0.0, equipment.floor_z_mm))
    return view.camera((0.0, 0.0, 0.0), corners_mm, size, aim)


@lru_cache(maxsize=8)
def named_view(
    name: str, equipment: Equipment, size: Size, field_deg: float | None = None, dishes: bool = True
) -> Camera:
    """Return the camera for one of VIEWS, with its own field of view unless another is given.

    The seat takes in any `dishes`. The close one looks at the board's centre; `Follower` follows a stone.
    """
    lens = Aim(field_deg=field_deg)
    if name == "close":
        span_mm = CLOSE_SPAN * equipment.black.shape.width_mm
        return lens.applied_to(close_up((0.0, 0.0, 0.0), span_mm, size, CLOSE_PITCH_DEG))
    if name == "overhead":
        overhead = Camera((0.0, 0.0, 0.0), 1.0, 90.0, field_deg=16.0)
        return _framing(lens.applied_to(overhead), _board_corners_mm(equipment, (0.0,)), size)
    if dishes and size[0] > 1.3 * size[1]:  # in a narrower picture, the dishes would leave the board small
        return whole_table_view(equipment, size, lens)
    corners_mm = _board_corners_mm(equipment, (0.0, equipment.floor_z_mm))
    return _framing(lens.applied_to(_seat(equipment)), corners_mm, size)


def _board_corners_mm(equipment: Equipment, heights_mm: tuple[float, ...]) -> list[Vector]:
    """Return the corners of the board and of the border for its coordinates, at each of these heights."""
    half_x, half_y = np.add(equipment.goban.half_outline_mm, COORDINATE_BORDER_MM)
    return list(product((-half_x, half_x), (-half_y, half_y), heights_mm))


@lru_cache(maxsize=8)
def whole_table_view(equipment: Equipment, size: Size, lens: Aim = _NO_AIM) -> Camera:
    """The camera at the seat, as near as it can be with the board, the bowls and the lids all in view."""
    half_x, half_y = equipment.goban.half_outline_mm
    points = list(product((-half_x, half_x), (-half_y, half_y), (equipment.floor_z_mm,)))
    points += _board_corners_mm(equipment, (0.0,))
    for dish, turn in product(equipment.dishes, np.linspace(0, 2 * np.pi, 24, endpoint=False)):
        x, y, z = dish.base_mm
        points += [(x + r * math.cos(turn), y + r * math.sin(turn), z + up) for r, up in dish.outer_mm[::3]]
    return _framing(lens.applied_to(_seat(equipment)), points, size, filled=(0.98, 0.96))


@lru_cache(maxsize=8)
def board_view(equipment: Equipment, size: Size) -> Camera:
    """The camera at the seat, as near as it can be with the board's top and its coordinates in view."""
    return _framing(_seat(equipment), _board_corners_mm(equipment, (0.0,)), size, filled=(0.98, 0.92))


def _seat(equipment: Equipment) -> Camera:
    return Camera((0.0, 0.0, 0.0), 1.0, 38.0 if equipment.goban.legs_mm else 52.0)


def close_up(focus_mm: Vector, span_mm: float, size: Size, pitch_deg: float) -> Camera:
    """A camera that looks at the focus, with `span_mm` of the table across its picture."""
    camera = Camera(focus_mm, 1.0, pitch_deg, field_deg=20.0)
    return replace(camera, distance_mm=span_mm / (2 * camera.tangent * min(size[0] / size[1], 1.8)))


def _framing(camera: Camera, points_mm: list[Vector], size: Size, filled: Offset = _FILLED) -> Camera:
    """Return the camera, backed away and slid along y until the points fill these shares of its picture."""
    for _ in range(6):
        camera = replace(camera, distance_mm=_distance_to_fit_mm(camera, points_mm, size, filled))
        heights = camera.project(points_mm, size)[:, 1]
        camera = camera.panned(0, (size[1] - heights.min() - heights.max()) / 2, size)
    return camera


def _distance_to_fit_mm(camera: Camera, points_mm: ArrayLike, size: Size, filled: Offset = _FILLED) -> float:
    """Return the least distance from its target at which a camera has all the points in its picture."""
    room = camera.tangent * np.multiply(filled, (size[0] / size[1], 1))
    local = np.subtract(points_mm, camera.target_mm) @ camera.basis.T
    return float((np.abs(local[:, :2]) / room + local[:, 2:]).max())
