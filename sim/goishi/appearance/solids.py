"""The triangles and the textures of the furniture.

A `tolerance_mm` is the furthest that the triangles may lie from the true surface. Pictures give none.
The textures' sides are all powers of two: a software driver compiles a shader again for each other kind.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goishi.appearance.divisions import LOBES, DishDivisions, LegDivisions, edge_steps, slab_triangles
from goishi.appearance.patterns import (
    BINDING_MM,
    KAYA,
    MULBERRY,
    TATAMI_TILE_MM,
    Pixels,
    Timber,
    binding,
    rubbed,
    tatami,
)
from goishi.core.color import Color
from goishi.core.pose import Pose, Vector, orientation
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment
from goishi.equipment.geometry import Ellipse
from goishi.equipment.goban import EDGE_RADIUS_MM, Goban

Array = NDArray[np.float64]
_DishProfile = Callable[[Dish, DishDivisions], Array]

_FLOOR_MM = 12_000.0
_MAT_MM = 955.0  # the width of a Kyoto mat
_CREASE_SHARE = 0.15  # of a leg's radius, where its lobes are deepest
_AXIS_MM = 1e-7  # from the axis: near enough to close a surface, which has no normal on it


class Solid(NamedTuple):
    """One face of a piece of furniture: a grid of vertices, or several alike, and its texture."""

    sheet: Array  # (..., rows, columns, 8): position, normal and uv; anticlockwise seen from outside
    pixels: Pixels

    @property
    def triangles(self) -> NDArray[np.int32]:
        *grids, rows, columns, _ = self.sheet.shape
        corner = np.arange(self.sheet.size // 8, dtype=np.int32).reshape(*grids, rows, columns)
        corner = corner[..., :-1, :-1].reshape(-1, 1)
        return corner + np.array([0, 1, columns + 1, 0, columns + 1, columns], dtype=np.int32)


def mats(z_mm: float) -> list[Solid]:
    """The floor's rushes and its cloth. The mats lie along y, so that their bindings flank the table."""
    count, half_mm = round(_FLOOR_MM / _MAT_MM), _MAT_MM / 2 - BINDING_MM
    middles = _MAT_MM * np.arange(-count, count + 1)[:, None, None]
    y = np.array([[-_FLOOR_MM], [_FLOOR_MM]])

    def strips(x: Array, depth: ArrayLike, lean: ArrayLike, u: Array, v: Array) -> Array:
        parts = middles + x, y, np.subtract(z_mm, depth), lean, 0.0, 1.0, u, v
        return np.stack(np.broadcast_arrays(*parts), axis=-1)

    x = np.array([-half_mm, half_mm])
    rushes = strips(x, 0, 0, (x + half_mm) / TATAMI_TILE_MM, (y + 0.37 * middles) / TATAMI_TILE_MM)
    # Two bindings lie side by side. Each is folded under at the rushes, and turns down into the joint.
    x = np.array([-BINDING_MM, 2 - BINDING_MM, -2.5, 0, 2.5, BINDING_MM - 2, BINDING_MM])
    depth, lean = (0, 0, 0, 1.5, 0, 0, 0), (-0.9, -0.08, 0.12, 0, -0.12, 0.08, 0.9)
    cloth = strips(x + _MAT_MM / 2, depth, lean, x / BINDING_MM, y / BINDING_MM)
    return [Solid(rushes, tatami()), Solid(cloth, binding())]


def board_top(goban: Goban, tolerance_mm: float | None = None) -> Solid:
    # The grain runs along y, so the texture needs far fewer texels that way.
    return _board_face(goban, (1, 0, 0), (0, 1, 0), (4096, 512), tolerance_mm)


def board_sides(goban: Goban, tolerance_mm: float | None = None) -> list[Solid]:
    """Return the board's near end, right side, far end and left side."""
    rows = 512 if goban.legs_mm else 128
    return [
        _board_face(goban, right, (0, 0, 1), (2048 if right[0] else 512, rows), tolerance_mm)
        for right in ((1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0))
    ]


def board_underside(goban: Goban, tolerance_mm: float | None = None) -> Solid:
    return _board_face(goban, (1, 0, 0), (0, -1, 0), (1024, 256), tolerance_mm)


def board_triangles(goban: Goban, tolerance_mm: float | None) -> int:
    """Return how many triangles close the board and any legs, without making them."""
    legs = 4 * _leg_divisions(goban, tolerance_mm).triangles if goban.legs_mm else 0
    return slab_triangles(tolerance_mm) + legs


def _board_face(
    goban: Goban, right: Vector, up: Vector, texels: tuple[int, int], tolerance_mm: float | None
) -> Solid:
    """Return the face that has these directions as seen from outside, with its half of each rounded edge."""
    half = _half_sides_mm(goban)
    half_u, half_v = np.abs([right, up]) @ half
    steps = edge_steps(tolerance_mm)
    insets = EDGE_RADIUS_MM * (1 - np.tan(np.linspace(np.pi / 4, 0, steps + 1)))
    u, v = (np.append(insets - end, end - insets[::-1]) for end in (half_u, half_v))
    points = np.cross(right, up) * half + u[:, None] * right + v[:, None, None] * up
    normals = np.broadcast_to(np.cross(right, up), points.shape)
    if steps:  # draw the sharp box's points in, to the edge's radius from its core
        core = np.clip(points, EDGE_RADIUS_MM - half, half - EDGE_RADIUS_MM)
        normals = (points - core) / np.linalg.norm(points - core, axis=2, keepdims=True)
        points = core + EDGE_RADIUS_MM * normals
    uv = 0.5 + points @ np.transpose([right, up]) / (2 * half_u, 2 * half_v)
    sheet = np.dstack([points - (0, 0, half[2]), normals, uv])
    return Solid(sheet, _board_pixels(goban, right, up, texels))


@lru_cache(maxsize=6)
def _board_pixels(goban: Goban, right: Vector, up: Vector, texels: tuple[int, int]) -> Pixels:
    half = _half_sides_mm(goban)
    half_u, half_v = np.abs([right, up]) @ half
    u = np.linspace(-half_u, half_u, texels[0])
    v = np.linspace(-half_v, half_v, texels[1])[:, None]
    x, y, z = (
        across * u if across else upwards * v if upwards else level
        for across, upwards, level in zip(right, up, np.cross(right, up) * half, strict=True)
    )
    return rubbed(KAYA.pixels(x, y, z - half[2]), 2 * half_u, 2 * half_v, upright=bool(up[2]))


def _half_sides_mm(goban: Goban) -> Array:
    return np.array([*goban.half_outline_mm, goban.thickness_mm / 2])


def leg_places(goban: Goban) -> list[Vector]:
    """The middle of each leg's foot."""
    x, y, _ = leg_layout(goban)
    return list(product((-x, x), (-y, y), (-goban.thickness_mm - goban.legs_mm,)))


def leg_layout(goban: Goban) -> tuple[float, float, float]:
    """How far the legs stand from the centre in x and in y, and their radius: 0 if there are none."""
    half_x, half_y = goban.half_outline_mm
    radius = min(46.0, 0.4 * min(half_x, half_y)) if goban.legs_mm else 0.0
    return half_x - 1.25 * radius, half_y - 1.25 * radius, radius


def leg(goban: Goban, number: int, tolerance_mm: float | None = None) -> Solid:
    """Return the side of one of the four legs, each of which is carved from its own billet."""
    turning, rings_mm = _leg_divisions(goban, tolerance_mm)
    return Solid(_carved_sheet(rings_mm, turning), _leg_side_pixels(goban, number))


def leg_ends(goban: Goban, number: int, tolerance_mm: float | None = None) -> list[Solid]:
    """Return the foot and the top of one of the four legs."""
    turning, (foot, *_, top) = _leg_divisions(goban, tolerance_mm)
    ends = np.array([[(_AXIS_MM, foot[1], 0), foot], [top, (_AXIS_MM, top[1], 0)]])
    return [
        Solid(_carved_sheet(end, turning), _leg_pixels(goban, end[:, :2], number, (128, 32))) for end in ends
    ]


def _leg_divisions(goban: Goban, tolerance_mm: float | None) -> LegDivisions:
    profile = _leg_profile(goban)
    depths_mm = _CREASE_SHARE * profile[:, 0] * _lobed_share(goban, profile[:, 1])
    return LegDivisions.within(np.column_stack([profile, depths_mm]), tolerance_mm)


def _leg_profile(goban: Goban) -> Array:
    """A leg's outline, after the gardenia's fruit: a foot, a swelling body, a neck and a collar."""
    heights = [0, 0.03, 0.11, 0.14, 0.18, 0.24, 0.33, 0.44, 0.54, 0.63, 0.7, 0.75, 0.82, 0.88, 1]
    widths = [0.46, 0.54, 0.54, 0.42, 0.44, 0.66, 0.86, 0.98, 1.0, 0.93, 0.76, 0.52, 0.54, 0.8, 0.84]
    z = np.linspace(0, 1, 41)
    rho = np.convolve(np.pad(np.interp(z, heights, widths), 1, mode="edge"), [0.15, 0.7, 0.15], "valid")
    return np.column_stack([rho * leg_layout(goban)[2], z * goban.legs_mm])


def _lobed_share(goban: Goban, z_mm: Array) -> Array:
    """Return how fully a leg is cut into lobes at these heights: 1 on its body, and 0 at its ends."""
    return np.asarray(np.interp(z_mm / goban.legs_mm, (0.15, 0.26, 0.68, 0.76), (0, 1, 1, 0)))


def _crease_share(angles_rad: Array) -> Array:
    """Return 0 for an angle round a leg that is on a lobe's crest, rising to 1 between two lobes."""
    return np.asarray(1 - np.abs(np.cos(LOBES / 2 * angles_rad)))


def _carved_sheet(rings_mm: Array, turning: int) -> Array:
    """Return the vertices of a part of a leg, from its rings as `LegDivisions` holds them."""
    profile = rings_mm[:, :2]
    points = _revolved(profile, turning + 1)
    points[:2] *= 1 - rings_mm[:, 2:] / rings_mm[:, :1] * _crease_share(np.arctan2(points[1], points[0]))
    return _sheet(profile, points)


@lru_cache(maxsize=4)
def _leg_side_pixels(goban: Goban, number: int) -> Pixels:
    return _leg_pixels(goban, _leg_profile(goban), number, (512, 128))


def _leg_pixels(goban: Goban, profile: Array, number: int, texels: tuple[int, int]) -> Pixels:
    """Return the texture of a part of a leg, whose grain stands upright."""
    timber = replace(KAYA, pith_mm=(70.0 - 45 * number, -90.0), tree=number + 1)
    x, y, z = _revolved(_resampled(profile, texels[1]), texels[0])
    creases = _lobed_share(goban, z) * _crease_share(np.arctan2(y, x))
    return timber.pixels(x, z, y, 0.15 + 1.2 * creases**3)  # wax and dust gather in the creases


def dish_poses(equipment: Equipment) -> dict[tuple[Color, Dish], Pose]:
    """The pose of each bowl and then each lid, by its owner. No two have their grain the same way."""
    owned = [*equipment.bowls.items(), *equipment.lids.items()]
    return {
        (color, dish): Pose(dish.base_mm, orientation(0, 0, 0.6 + 1.9 * index))
        for index, (color, dish) in enumerate(owned)
    }


def dish_outside(dish: Dish, owner: Color, tolerance_mm: float | None = None) -> Solid:
    """Return a dish's outer face, from the foot up and over the rounded lip."""
    return _turned(_outside_profile, dish, owner, (1024, 256 if dish.deep else 64), tolerance_mm)


def dish_inside(dish: Dish, owner: Color, tolerance_mm: float | None = None) -> Solid:
    """Return a dish's inner face, from the lip down to the middle of its bed."""
    return _turned(_inside_profile, dish, owner, (1024, 256), tolerance_mm)


def dish_foot(dish: Dish, owner: Color, tolerance_mm: float | None = None) -> Solid:
    return _turned(_foot_profile, dish, owner, (512, 64), tolerance_mm)


def _outside_profile(dish: Dish, divisions: DishDivisions) -> Array:
    outer, inner = dish.outer_mm[-1], dish.inner_mm[-1]
    across = (outer - inner) / 2
    upwards = 0.6 * np.array([-across[1], across[0]])
    angles = np.linspace(0, np.pi, divisions.lip + 1)[1:, None]
    lip = (outer + inner) / 2 + across * np.cos(angles) + upwards * np.sin(angles)
    return np.vstack([_above_floor(dish.geometry.outer).points_mm(divisions.outside + 1), lip])


def _inside_profile(dish: Dish, divisions: DishDivisions) -> Array:
    wall = dish.geometry.inner.points_mm(divisions.inside + 1)
    return np.vstack([wall[::-1], (_AXIS_MM, wall[0, 1])])


def _foot_profile(dish: Dish, _: DishDivisions) -> Array:
    return np.array([(_AXIS_MM, 0.0), _above_floor(dish.geometry.outer).points_mm()[0]])


def _above_floor(arc: Ellipse) -> Ellipse:
    """Return a dish's outer arc from the angle at which it leaves the floor."""
    return arc._replace(start_rad=math.acos(arc.centre_mm[1] / arc.axes_mm[1]))


def _timber(dish: Dish, owner: Color) -> Timber:
    """A dish's wood. A bowl and its lid are cut from one tree, and Black's has aged a little darker."""
    if owner is Color.BLACK:
        pith_mm = (-95.0, 15.0) if dish.deep else (-5.0, -81.0)
        return replace(MULBERRY, early=(150, 93, 42), late=(72, 37, 17), pith_mm=pith_mm)
    return replace(MULBERRY, pith_mm=(30.0, -48.0) if dish.deep else (42.0, -55.0), tree=1)


def _turned(
    profile_of: _DishProfile, dish: Dish, owner: Color, texels: tuple[int, int], tolerance_mm: float | None
) -> Solid:
    divisions = DishDivisions.within(dish, tolerance_mm)
    profile = profile_of(dish, divisions)
    sheet = _sheet(profile, _revolved(profile, divisions.turning + 1))
    return Solid(sheet, _dish_pixels(profile_of, dish, owner, texels))


@lru_cache(maxsize=12)
def _dish_pixels(profile_of: _DishProfile, dish: Dish, owner: Color, texels: tuple[int, int]) -> Pixels:
    profile = _resampled(profile_of(dish, DishDivisions()), texels[1])
    return _timber(dish, owner).pixels(*_revolved(profile, texels[0]))


def _revolved(profile: Array, count: int) -> Array:
    """(3, rows, count): a profile's points at so many angles about z, of which the last is the first."""
    angles, rho = np.linspace(0, 2 * np.pi, count), profile[:, :1]
    return np.array(np.broadcast_arrays(rho * np.cos(angles), rho * np.sin(angles), profile[:, 1:]))


def _lengths(profile: Array) -> Array:
    return np.append(0, np.cumsum(np.hypot(*np.diff(profile, axis=0).T)))


def _resampled(profile: Array, count: int) -> Array:
    lengths = _lengths(profile)
    return np.column_stack(
        [np.interp(np.linspace(0, lengths[-1], count), lengths, along) for along in profile.T]
    )


def _sheet(profile: Array, revolved: Array) -> Array:
    """The vertices of a revolved profile, with their normals and uv."""
    lengths, points = _lengths(profile), revolved.transpose(1, 2, 0)
    around = np.roll(points[:, :-1], -1, axis=1) - np.roll(points[:, :-1], 1, axis=1)
    normals = np.cross(np.hstack([around, around[:, :1]]), np.gradient(points, lengths, axis=0))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    uv = np.meshgrid(np.linspace(0, 1, points.shape[1]), lengths / lengths[-1])
    return np.dstack([points, normals, *uv])
