"""The gap between two stones. Both are convex, so they are nearest at one point.

With h a stone's support function and p its centre, the gap is the maximum over unit n of

    f(n) = n·(p_b − p_a) − h_a(n) − h_b(−n)

and any n gives a lower bound. Newton's method on the sphere finds it, from the last step's n. The gradient is
the part of the vector between the two support points that is normal to n. The Hessian is minus the sum of the
stones' radii of curvature and f.
"""

from typing import NamedTuple

from goishi.physics.exact.geometry import Profile, support
from goishi.physics.exact.lanes import Mask, Real, Vector, any_lane, filled, maximum, minimum, where
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.vectors import (
    added,
    cross,
    dot,
    minus,
    negated,
    normal_to,
    plus,
    scaled,
    unit,
    within,
)

UNKNOWN_MM = 1e9

_MOST_STEPS = 14
_LONGEST_TURN_RAD = 0.4
_LEAST_RADIUS_MM = 0.02  # two sharp rims have none
_ROUNDING_MM = 1e-5  # of a gap in float32
# The part of a gap beyond this width need only be known to this share.
_WIDE_MM = 0.1
_ROUGH_SHARE = 0.05


class Oriented(NamedTuple):
    """A stone's shape, and the direction of its axis."""

    profile: Profile
    axis: Vector


@inlined
def allowed_error_mm(gap: Real, tolerance_mm: float) -> Real:
    """Return how well a gap must be known. A wide one matters less."""
    return tolerance_mm + _ROUGH_SHARE * maximum(gap - _WIDE_MM, 0.0)


@inlined
def between_stones(
    first: Oriented, second: Oriented, offset: Vector, n: Vector, tolerance_mm: float
) -> tuple[Vector, Real, Vector]:
    """Return the direction from the first stone to the second, their gap, and the point midway between them.

    `offset` leads from the first centre to the second, and n is a guess at the direction. The point is seen
    from the second centre.
    """
    gap = filled(-UNKNOWN_MM, n[0])
    point = offset
    if any_lane(first.profile.flat_base + second.profile.flat_base > 0):
        n, gap, point = _against_either_base(first, second, offset, n)
    searching: Mask = gap < -UNKNOWN_MM / 2
    best = n
    turn = n
    for _ in range(_MOST_STEPS):
        if not any_lane(searching):
            break
        first_point, first_around, first_excess = support(first.profile, first.axis, n)
        second_point, second_around, second_excess = support(second.profile, second.axis, negated(n))
        between = minus(added(offset, second_point), first_point)
        f = dot(n, between)
        slope = plus(between, -f, n)

        # The Hessian is in the basis of the slope and its normal, which saves making both of unit length.
        side = cross(n, slope)
        steepness = dot(slope, slope) + 1e-12
        radius = (first_around + second_around + maximum(f, 0.0) + _LEAST_RADIUS_MM) * steepness
        ua, va = dot(first.axis, slope), dot(first.axis, side)
        ub, vb = dot(second.axis, slope), dot(second.axis, side)
        uu = radius + first_excess * ua * ua + second_excess * ub * ub
        uv = first_excess * ua * va + second_excess * ub * vb
        vv = radius + first_excess * va * va + second_excess * vb * vb
        scale = steepness / maximum(uu * vv - uv * uv, 1e-7 * radius * radius)
        newton = within(plus(scaled(scale * vv, slope), -scale * uv, side), _LONGEST_TURN_RAD)
        gain = abs(dot(slope, newton)) / 2

        # The curvature jumps where a cap meets the rim, so a step can overshoot. A shorter one is then tried.
        is_better = searching & (f > gap - _ROUNDING_MM)
        best, gap, point = where(is_better, (n, f, plus(second_point, -0.5, between)), (best, gap, point))
        turn = where(is_better, newton, scaled(0.3, turn))
        n = unit(added(best, turn))

        # Once little is left to gain, the quadratic's own maximum is good enough.
        is_found: Mask = is_better & (gain < allowed_error_mm(f, tolerance_mm))
        best, gap = where(is_found, (n, f + minimum(gain, tolerance_mm)), (best, gap))
        searching = searching & ~is_found
    return best, gap, point


@compiled
def _against_either_base(
    first: Oriented, second: Oriented, offset: Vector, n: Vector
) -> tuple[Vector, Real, Vector]:
    """Return what `between_stones` does, for stones of which one is nearest to the face of the other's base.

    For any others the gap is −UNKNOWN_MM, and the direction is a better guess.
    """
    on_first, n, gap, point = _against_base(first, second, offset, n)
    on_second, backwards, other_gap, other_point = _against_base(second, first, negated(offset), negated(n))
    otherwise = negated(backwards), where(on_second, other_gap, -UNKNOWN_MM), minus(other_point, offset)
    return where(on_first, (n, gap, point), otherwise)


@compiled
def _against_base(
    flat: Oriented, other: Oriented, offset: Vector, n: Vector
) -> tuple[Mask, Vector, Real, Vector]:
    """Return whether a stone is nearest to the face of a flat base, and if so as `between_stones`.

    The support function has a cusp there, which Newton's method cannot land on. If the stone is nearest to
    the base's edge instead, the direction is a guess that leans that way.
    """
    down = negated(flat.axis)
    nearest = support(other.profile, other.axis, flat.axis)[0]
    from_flat = added(offset, nearest)
    outward = normal_to(flat.axis, from_flat)
    is_below = (flat.profile.flat_base > 0) & (dot(n, down) > 0.9)
    on_face = is_below & (dot(outward, outward) <= flat.profile.rim_radius * flat.profile.rim_radius)
    gap = flat.profile.rim_level - flat.profile.bevel_radius - dot(from_flat, flat.axis)
    guess = where(is_below & (dot(n, down) > 0.9999), unit(plus(down, 0.02, unit(outward))), n)
    return on_face, where(on_face, down, guess), gap, plus(nearest, gap / 2, flat.axis)
