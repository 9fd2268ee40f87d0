"""Finds which parts of the scene are near a stone, so that pybullet holds only those.

A stone stands on the highest level top that lies under it, which pybullet is given as a plane: its ground.
It meets every other solid as convex static bodies.
"""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from goishi.core.pose import Vector
from goishi.equipment.geometry import Hollow, Plane, RoundedBox, Segment, Turned
from goishi.equipment.materials import Material
from goishi.equipment.scene import Scene, Solid
from goishi.equipment.stones import Stone
from goishi.equipment.surfaces import Surface
from goishi.physics.bullet.colliders import BOARD, Ground, StaticBody
from goishi.physics.bullet.obstacles import Obstacle, fixed_stone_obstacle, obstacles_of

# A stone whose lowest point is nearer than this to the edge of a level top meets it with its hull.
_EDGE_MM = 1.5


class Surroundings(NamedTuple):
    """What a stone may meet, apart from loose stones. Distances are from where it was when this was found."""

    ground: Ground
    static_bodies: tuple[StaticBody, ...] = ()
    nearest_solid: Solid | None = None  # other than the ground; None if a fixed stone is nearer
    valid_for_mm: float = 0.0  # these must be found again once the stone has moved so far
    to_edge_mm: float = 0.0  # how far its lowest point can get from under its centre, and stay on the ground
    to_solids_mm: float = 0.0  # how far it can move and touch no other solid
    beyond_board_mm: float = 0.0  # how far its centre is outside the board's outline

    @property
    def made_of(self) -> set[Surface | Material]:
        """What the static bodies are made of."""
        return {body.made_of for body in self.static_bodies}


class _Obstacles:
    """Obstacles, with their spheres in arrays so that the near ones are found at once."""

    def __init__(self, obstacles: list[Obstacle]) -> None:
        self._bodies = [obstacle.body for obstacle in obstacles]
        self._centres_mm = np.reshape([obstacle.centre_mm for obstacle in obstacles], (-1, 3))
        self._radii_mm = np.array([obstacle.radius_mm for obstacle in obstacles])

    def near(self, point_mm: Vector, within_mm: float) -> tuple[list[StaticBody], float]:
        """Return the static bodies that may be so near a point, and the least distance to any."""
        offsets = self._centres_mm - point_mm
        distances_mm = np.sqrt(np.einsum("ij,ij->i", offsets, offsets)) - self._radii_mm
        near = [self._bodies[index] for index in np.flatnonzero(distances_mm < within_mm).tolist()]
        return near, float(distances_mm.min())


class _IndexedSolid:
    """A solid, with its convex pieces and, if it has a level top, that as a ground."""

    def __init__(self, solid: Solid) -> None:
        self.solid = solid
        self.ground: Ground | None = None
        self._top_radius_mm = 0.0
        top_mm = self._find_top_mm()
        if solid.pose.axis[2] == 1 and top_mm is not None:
            self.ground = Ground(solid.pose.position_mm[2] + top_mm, solid.surface)

    def _find_top_mm(self) -> float | None:
        """Return the height of the solid's flat top, or of a vessel's bed, in its own frame."""
        match self.solid.geometry:
            case Plane():
                return 0.0
            case RoundedBox() as box:
                return box.half_sides_mm[2]
            case Hollow() as hollow:
                return float(hollow.inner_mm[0, 1])
            case Turned() as turned:
                for line, radius_mm in turned.strokes:
                    is_level = isinstance(line, Segment) and line.start_mm[1] == line.end_mm[1]
                    if is_level and math.isclose(line[0][1] + radius_mm, turned.heights_mm[1]):
                        self._top_radius_mm = line[1][0]
                        return turned.heights_mm[1]
                return None

    @cached_property
    def obstacles(self) -> _Obstacles:
        return _Obstacles(obstacles_of(self.solid))

    def inside_top_mm(self, point_mm: Vector) -> float:
        """Return how far inside the outline of the level top a point lies. A vessel's wall is its outline."""
        geometry = self.solid.geometry
        if isinstance(geometry, Plane):
            return math.inf
        x, y, z = self.solid.in_own_frame(point_mm)
        if isinstance(geometry, RoundedBox):
            return min(geometry.half_sides_mm[0] - abs(x), geometry.half_sides_mm[1] - abs(y))
        if isinstance(geometry, Hollow):
            return math.inf if geometry.holds((x, y, z)) else -math.inf
        return self._top_radius_mm - math.hypot(x, y)

    def bears(self, centre_mm: Vector, lowest_mm: Vector) -> bool:
        """Return whether a stone with this centre and lowest point is over the level top."""
        if self.ground is None or centre_mm[2] < self.ground.z_mm:
            return False
        return self.inside_top_mm(centre_mm if self.is_vessel else lowest_mm) > _EDGE_MM

    @cached_property
    def is_vessel(self) -> bool:
        return isinstance(self.solid.geometry, Hollow)

    @cached_property
    def is_endless_ground(self) -> bool:
        return self.ground is not None and isinstance(self.solid.geometry, Plane)


@lru_cache(maxsize=8)
def _indexed(solids: tuple[Solid, ...]) -> list[_IndexedSolid]:
    """Return the solids with their grounds, the highest ground first."""
    return sorted(map(_IndexedSolid, solids), key=lambda each: -each.ground.z_mm if each.ground else math.inf)


class SceneIndex:
    """A scene, arranged so that a stone's surroundings are found quickly."""

    def __init__(self, scene: Scene) -> None:
        self._solids = _indexed(scene.solids)
        self._boards = [each for each in self._solids if each.ground == BOARD]
        self._lowest_ground = min(each.ground for each in self._solids if each.ground)
        self._fixed_stones = list(scene.fixed_stones)
        self._fixed_obstacles: _Obstacles | None = None

    def fix(self, stone: Stone) -> None:
        """Add a stone that never moves."""
        self._fixed_stones.append(stone)
        self._fixed_obstacles = None

    def around(
        self, centre_mm: Vector, lowest_mm: Vector, radius_mm: float, margin_mm: float
    ) -> Surroundings:
        """Return the surroundings of a stone with this centre, lowest point and bounding radius.

        They include all that it could touch after moving by twice the margin.
        """
        under = next((each for each in self._solids if each.bears(centre_mm, lowest_mm)), None)
        to_edge_mm = under.inside_top_mm(centre_mm) - _EDGE_MM if under else math.inf
        valid_for_mm = to_edge_mm - radius_mm
        within_mm = radius_mm + 2 * margin_mm
        bodies: list[StaticBody] = []
        nearest_solid = None
        nearest_mm = math.inf
        for each in self._solids:
            if each.is_endless_ground or (each is under and not each.is_vessel):
                continue
            distance_mm = each.solid.least_distance_mm(centre_mm)
            if distance_mm < nearest_mm:
                nearest_solid = each.solid
                nearest_mm = distance_mm
            if distance_mm < within_mm:
                bodies += each.obstacles.near(centre_mm, within_mm)[0]
                if each.ground and not each.is_vessel and each.inside_top_mm(centre_mm) > -radius_mm:
                    valid_for_mm = 0.0  # its top may become the stone's ground at any moment

        if self._fixed_stones:
            if self._fixed_obstacles is None:
                self._fixed_obstacles = _Obstacles(list(map(fixed_stone_obstacle, self._fixed_stones)))
            near, distance_mm = self._fixed_obstacles.near(centre_mm, within_mm)
            bodies += near
            if distance_mm < nearest_mm:
                nearest_solid = None
                nearest_mm = distance_mm

        to_solids_mm = nearest_mm - radius_mm
        return Surroundings(
            ground=under.ground if under and under.ground else self._lowest_ground,
            static_bodies=tuple(bodies),
            nearest_solid=nearest_solid,
            valid_for_mm=min(valid_for_mm, max(to_solids_mm - margin_mm, margin_mm)),
            to_edge_mm=to_edge_mm,
            to_solids_mm=to_solids_mm,
            beyond_board_mm=-max((board.inside_top_mm(centre_mm) for board in self._boards), default=0.0),
        )
