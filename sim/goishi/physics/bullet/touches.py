"""Watches the places at which stones may strike, so that a span ends just before pybullet meets an impact.

Two loose stones are measured on their true shapes, since a hull's facets would turn a straight blow aside.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from goishi.core.pose import GRAVITY_MM_S2, Motion, Vector
from goishi.equipment.contact import BOUNCE_THRESHOLD_MM_S, ContactLaw, contact_law
from goishi.equipment.materials import Material
from goishi.equipment.stones import StoneKind
from goishi.equipment.surfaces import Struck
from goishi.physics.bullet.body import Body
from goishi.physics.bullet.broad_phase import TOUCH_MM
from goishi.physics.bullet.colliders import StaticBody
from goishi.physics.bullet.step_rates import FEW_STONES
from goishi.physics.exact.geometry import Profile
from goishi.physics.exact.impulses import Side, relative_velocity
from goishi.physics.exact.lone_model import lone_model_of
from goishi.physics.exact.settings import FINE
from goishi.physics.exact.stone_gaps import Oriented, between_stones
from goishi.physics.exact.vectors import ZERO, added, dot, minus, unit

# Bodies touch within these gaps. Each is more than the gap at which pybullet's colliders start to act.
_DISH_TOUCH_MM = 0.05
_GROUND_TOUCH_MM = 0.002
_AIM_SHARE = 0.5  # a span ends when a closing gap is this share of that of touching
_NEAR_SPAN_S = 0.001  # a gap closes at a steady speed for this long
_SHORTEST_SPAN_S = 1e-6

_UP = (0.0, 0.0, 1.0)
_IMMOVABLE = Side(ZERO, ZERO, ZERO, 0.0, 0.0, _UP, 0.0)

Velocities = dict[Body, Motion]  # of the stones that a blow has changed
StaticHandles = Mapping[tuple[StaticBody, Material], int]
_Pair = tuple[Body | StaticBody, Body]


class Touch(NamedTuple):
    """The point at which a stone is nearest to another, or to something that never moves."""

    first: Body | None
    second: Body
    point_mm: Vector
    normal: Vector  # towards the second
    gap_mm: float
    law: ContactLaw
    struck: Struck

    def sides(self, velocities: Velocities) -> tuple[Side, Side]:
        first = _side(self.first, self.point_mm, velocities) if self.first else _IMMOVABLE
        return first, _side(self.second, self.point_mm, velocities)

    def approach_mm_s(self, velocities: Velocities) -> float:
        return -dot(relative_velocity(*self.sides(velocities)), self.normal)

    def strikes(self, velocities: Velocities) -> bool:
        return self.approach_mm_s(velocities) > self.law.bounce_threshold_mm_s


class Outlook(NamedTuple):
    """Either a blow is due now, or none can come for a time."""

    blow: list[Touch]  # all through which it may run
    clear_s: float


class _Known(NamedTuple):
    """A pair's gap when it was last measured."""

    normal: Vector
    touching_at_mm: float  # the pair cannot touch before the sum of its stones' travels is this


class TouchWatch:
    """Looks ahead for the impacts that `blows.py` solves.

    Those are the impacts between stones, the landings of stones that are near others, and any impact with a
    tangential restitution. A large handful in a dish would cost too much, and is left to pybullet.
    """

    def __init__(self, static_handles: StaticHandles) -> None:
        self._static_handles = static_handles
        self._known: dict[_Pair, _Known] = {}

    def forget(self) -> None:
        """Drop what is known of the gaps. Call this when stones have left, or have moved unwatched."""
        self._known.clear()

    def look(self, bodies: Collection[Body], span_s: float) -> Outlook:
        """Return the blow that is due now, or else for how much of the coming span there will be none."""
        if sum(body.is_in_dish for body in bodies) > FEW_STONES:
            bodies = [body for body in bodies if not body.is_in_dish]
        pairs = list(_pairs(bodies))
        landers = {body for body in bodies if body.near_stones or body.ground_law.tangential_restitution}
        clear_s = span_s
        is_due = False
        for pair in pairs:
            stones = [body for body in pair if isinstance(body, Body)]
            fastest_mm_s = sum([body.surface_speed_mm_s for body in stones])
            if fastest_mm_s < BOUNCE_THRESHOLD_MM_S:
                continue
            touch = self._measure(pair, (fastest_mm_s + GRAVITY_MM_S2 * span_s) * span_s)
            if touch is None:
                continue
            landers.update(stones)
            touch_mm = _touch_mm(pair[1])
            if touch.gap_mm < touch_mm:
                is_due = is_due or touch.strikes({})
                clear_s = min(clear_s, _NEAR_SPAN_S)
            else:
                room_mm = touch.gap_mm - _AIM_SHARE * touch_mm
                at_this_speed_s = room_mm / max(touch.approach_mm_s({}), BOUNCE_THRESHOLD_MM_S)
                clear_s = min(clear_s, at_this_speed_s, max(room_mm / fastest_mm_s, _NEAR_SPAN_S))

        for body in landers:
            if body.base_is_level or body.landing_mm_s <= BOUNCE_THRESHOLD_MM_S:
                continue
            if body.gap_mm < _GROUND_TOUCH_MM and body.descent_mm_s > 0:
                is_due = is_due or _with_ground(body).strikes({})
            else:
                clear_s = min(clear_s, max(body.soonest_landing_s, _SHORTEST_SPAN_S))
        return Outlook(self._all_touching(bodies, pairs) if is_due else [], clear_s)

    def _all_touching(self, bodies: Collection[Body], pairs: list[_Pair]) -> list[Touch]:
        """Return every touch, in an order that does not depend on the stones' ids."""
        near = [self._measure(pair, 0.0) for pair in pairs]
        touches = [touch for touch in near if touch and touch.gap_mm < _touch_mm(touch.second)]
        # A level base is struck all round at once, which is left to pybullet.
        grounded = [body for body in bodies if body.gap_mm < _GROUND_TOUCH_MM and not body.base_is_level]
        return sorted([*touches, *map(_with_ground, grounded)], key=lambda touch: touch.point_mm)

    def _measure(self, pair: _Pair, within_mm: float) -> Touch | None:
        """Return where a pair is nearest, or None if its stones can travel so far and not touch."""
        first, second = pair
        touch_mm = _touch_mm(second)
        travelled_mm = second.travelled_mm + (first.travelled_mm if isinstance(first, Body) else 0.0)
        known = self._known.get(pair)
        if known and travelled_mm + within_mm < known.touching_at_mm:
            return None
        if isinstance(first, Body):
            offset_mm = minus(second.stone.equator_centre_mm, first.stone.equator_centre_mm)
            radii_mm = (first.kind.shape.width_mm + second.kind.shape.width_mm) / 2
            if math.hypot(*offset_mm) - radii_mm > within_mm + touch_mm:
                return None
            touch = _between(first, second, known.normal if known else unit(offset_mm))
        else:
            nearest = second.nearest_point(self._static_handles[first, second.kind.material])
            if nearest is None:
                return None
            struck = Struck.STONE if isinstance(first.made_of, Material) else first.made_of.struck
            touch = Touch(None, second, *nearest, contact_law(second.kind.material, first.made_of), struck)
        self._known[pair] = _Known(touch.normal, travelled_mm + touch.gap_mm - touch_mm)
        return touch if touch.gap_mm < within_mm + touch_mm else None


def _pairs(bodies: Collection[Body]) -> Iterator[_Pair]:
    """Yield the pairs of stones that are near others, and of a stone and a static body that reverses slip."""
    yield from combinations([body for body in bodies if body.near_stones], 2)
    for body in bodies:
        for static in body.reversing_static_bodies:
            yield static, body


def _touch_mm(body: Body) -> float:
    return _DISH_TOUCH_MM if body.is_in_dish else TOUCH_MM


def _between(first: Body, second: Body, guessed_normal: Vector) -> Touch:
    offset_mm = minus(second.pose.position_mm, first.pose.position_mm)
    shapes = [Oriented(_profile(body.kind), body.pose.axis) for body in (first, second)]
    normal, gap_mm, lever_mm = between_stones(
        shapes[0], shapes[1], offset_mm, guessed_normal, FINE.gap_tolerance_mm
    )
    point_mm = added(second.pose.position_mm, lever_mm)
    law = contact_law(first.kind.material, second.kind.material)
    return Touch(first, second, _floats(point_mm), _floats(normal), float(gap_mm), law, Struck.STONE)


def _with_ground(body: Body) -> Touch:
    struck = body.surroundings.ground.surface.struck
    return Touch(None, body, body.lowest_mm, _UP, body.gap_mm, body.ground_law, struck)


def _side(body: Body, point_mm: Vector, velocities: Velocities) -> Side:
    velocity, spin = velocities.get(body, body.motion)
    lever_mm = minus(point_mm, body.pose.position_mm)
    diametral, _, axial = body.inertia_g_mm2
    return Side(
        velocity, spin, lever_mm, 1 / body.mass_g, 1 / diametral, body.pose.axis, 1 / axial - 1 / diametral
    )


@lru_cache(maxsize=256)
def _profile(kind: StoneKind) -> Profile:
    return lone_model_of(kind).profile


def _floats(vector: Vector) -> Vector:
    """Return a vector in Python's own floats, whose arithmetic is quicker than that of NumPy's."""
    x, y, z = vector
    return float(x), float(y), float(z)
