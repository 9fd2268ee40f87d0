"""The gap between a stone and a piece of a solid, which is known by its signed distance."""

from typing import NamedTuple

from goishi.physics.exact.geometry import support
from goishi.physics.exact.lanes import (
    Mask,
    Real,
    Vector,
    all_lanes,
    any_lane,
    copysign,
    filled,
    maximum,
    minimum,
    where,
)
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.stone_gaps import UNKNOWN_MM, Oriented, allowed_error_mm
from goishi.physics.exact.vectors import (
    Quaternion,
    added,
    cross,
    dot,
    inverse,
    length,
    minus,
    negated,
    normal_to,
    plus,
    rotated,
    scaled,
    unit,
    within,
)

# The forms of a piece. The last two are lines that are turned about its axis.
PLANE = 0.0
BOX = 1.0
SEGMENT = 2.0
ARC = 3.0

_MOST_STEPS = 10
_ROUNDING_MM = 5e-5  # of a distance in float32, some hundreds of millimetres from the solid's origin
_MOST_FIT = 0.98  # a stone's radius of curvature over a hollow's, as far as Newton's step believes it
_LONGEST_TURN_RAD = 1.0
_LEAST_MM = 1e-9
_FLAT_MM = 1e9  # the radius of curvature of what is straight. A hollow's is negative
_ERROR_PER_SQUARE_RAD_MM = 100.0  # what the square of the normal's error counts for, beside a gap's


class Piece(NamedTuple):
    """A plane, a box or a stroke of a turned solid. All but a plane are grown by `rounding`."""

    form: Real
    rounding: Real
    # A box has its half sides in the first three. A segment has the distance from the axis and the height
    # of its start and of its end. An elliptical arc has those of its centre, and its two semi-axes.
    dimensions: tuple[Real, Real, Real, Real]
    arc_ends: tuple[Real, Real, Real, Real]  # the sine and the cosine of an arc's start, and of its end
    axis: Vector
    quaternion: Quaternion


# From a piece to a point: the signed distance, its gradient, `bend`, `extra` and u. When the point moves by
# t, the gradient turns by `bend`·t + `extra`·(t·u)·u. A hollow bends backwards.
Distance = tuple[Real, Vector, Real, Real, Vector]


@compiled
def distance_to(piece: Piece, point: Vector) -> Distance:
    """Return the distance from a piece to a point, which is seen from the piece's origin."""
    none = filled(0.0, point[0])
    distance = dot(point, piece.axis), piece.axis, none, none, piece.axis
    if any_lane(piece.form == BOX):
        distance = where(piece.form == BOX, _from_box(piece, point), distance)
    if any_lane(piece.form >= SEGMENT):
        distance = where(piece.form >= SEGMENT, _from_stroke(piece, point), distance)
    return distance


@inlined
def _from_box(box: Piece, point: Vector) -> Distance:
    own = rotated(inverse(box.quaternion), point)
    x = abs(own[0]) - box.dimensions[0]
    y = abs(own[1]) - box.dimensions[1]
    z = abs(own[2]) - box.dimensions[2]
    deepest = maximum(maximum(x, y), z)
    beyond = maximum(x, 0.0), maximum(y, 0.0), maximum(z, 0.0)
    nearest_face = where(x == deepest, 1.0, 0.0), where(y == deepest, 1.0, 0.0), where(z == deepest, 1.0, 0.0)
    way, distance = where(deepest > 0, (beyond, length(beyond)), (nearest_face, deepest))
    normal = unit((copysign(way[0], own[0]), copysign(way[1], own[1]), copysign(way[2], own[2])))
    edge = where(x <= 0, 1.0, 0.0), where(y <= 0, 1.0, 0.0), where(z <= 0, 1.0, 0.0)  # nothing at a corner
    bend = where(dot(edge, edge) > 1.5, 0.0, 1 / maximum(distance, _LEAST_MM))
    turned_normal = rotated(box.quaternion, normal)
    return distance - box.rounding, turned_normal, bend, -bend, rotated(box.quaternion, edge)


@inlined
def _from_stroke(stroke: Piece, point: Vector) -> Distance:
    z = dot(point, stroke.axis)
    outward = plus(point, -z, stroke.axis)
    rho = length(outward) + _LEAST_MM
    outward = scaled(1 / rho, outward)
    nearest = _on_segment(stroke, rho, z)
    if any_lane(stroke.form == ARC):
        nearest = where(stroke.form == ARC, _on_arc(stroke, rho, z), nearest)
    near_rho, near_z, radius = nearest
    distance = length((rho - near_rho, z - near_z, 0.0)) + _LEAST_MM
    across = (rho - near_rho) / distance
    normal = plus(scaled(across, outward), (z - near_z) / distance, stroke.axis)
    from_centre = where(radius < 0, minimum(distance + radius, -1.0), distance + radius)
    bend = where(radius < _FLAT_MM, 1 / from_centre, 0.0)
    extra = where(radius < 0, across, maximum(across, 0.0)) / rho - bend
    return distance - stroke.rounding, normal, bend, extra, cross(stroke.axis, outward)


@inlined
def _on_segment(stroke: Piece, rho: Real, z: Real) -> Vector:
    """Return the point of a segment that is nearest to (rho, z), and the radius of curvature there."""
    start_rho, start_z, end_rho, end_z = stroke.dimensions
    across = end_rho - start_rho
    up = end_z - start_z
    share = ((rho - start_rho) * across + (z - start_z) * up) / (across * across + up * up + _LEAST_MM)
    radius = where((share > 0) & (share < 1), _FLAT_MM, 0.0)
    share = minimum(maximum(share, 0.0), 1.0)
    # Over a level disc, the nearest point must be straight below, and not a rounding error aside.
    near_rho = where((up == 0) & (radius > 0), rho, start_rho + share * across)
    return near_rho, start_z + share * up, radius


@inlined
def _on_arc(stroke: Piece, rho: Real, z: Real) -> Vector:
    """Return what `_on_segment` does, for the arc (a·sin θ, −b·cos θ) with θ between two angles under π."""
    centre_rho, centre_z, a, b = stroke.dimensions
    x = rho - centre_rho
    y = centre_z - z
    per_a = 1 / a
    per_b = 1 / b
    stretched = x * per_a, y * per_b + _LEAST_MM, 0.0
    sine, cosine, _ = unit(stretched)
    radius = a
    for _ in range(2):
        # Seen from the centre of curvature, the nearest point lies in the same direction as (x, y).
        centre_x = (a * a - b * b) * per_a * sine * sine * sine
        centre_y = (b * b - a * a) * per_b * cosine * cosine * cosine
        radius = length((a * sine - centre_x, b * cosine - centre_y, 0.0))
        way = scaled(radius, unit((x - centre_x, y - centre_y, 0.0)))
        sine, cosine, _ = unit(((centre_x + way[0]) * per_a, (centre_y + way[1]) * per_b, 0.0))
    on_arc = sine, cosine, where(dot(stretched, stretched) > 1, radius, -radius)

    start_sine, start_cosine, end_sine, end_cosine = stroke.arc_ends
    to_start = x - a * start_sine, y - b * start_cosine, 0.0
    to_end = x - a * end_sine, y - b * end_cosine, 0.0
    is_nearer_start = dot(to_start, to_start) < dot(to_end, to_end)
    at_end = where(is_nearer_start, (start_sine, start_cosine, 0.0), (end_sine, end_cosine, 0.0))
    is_within = (sine >= 0) & (cosine > end_cosine) & (cosine < start_cosine)
    sine, cosine, radius = where(is_within, on_arc, at_end)
    return centre_rho + a * sine, centre_z - b * cosine, radius


@inlined
def against_piece(
    piece: Piece, stone: Oriented, centre: Vector, n: Vector, tolerance_mm: float
) -> tuple[Vector, Real, Vector]:
    """Return the piece's normal, the gap, and the stone's nearest point as seen from its centre.

    `centre` is seen from the piece's origin, and n is a guess at the normal.

    The stone's point x for the direction −n is the nearest one when the piece's normal m at x is n itself.
    Turning n by t moves x by −R·t, and so m by −K·R·t, with R the stone's radii of curvature and K the rate
    at which m turns. Newton's step is therefore t = (1 + K·R)⁻¹·(m − n).
    """
    gap = filled(UNKNOWN_MM, n[0])
    searching: Mask = gap > 0
    best = normal = point = turn = n
    for _ in range(_MOST_STEPS):
        r, around, excess = support(stone.profile, stone.axis, negated(n))
        distance, m, bend, extra, u = distance_to(piece, added(centre, r))
        is_better = searching & (distance < gap + _ROUNDING_MM)
        best, normal, gap, point = where(is_better, (n, m, distance, r), (best, normal, gap, point))
        # A hollow that nearly fits the stone magnifies errors. A tighter one has no one nearest point.
        tightest = -_MOST_FIT / (around + maximum(excess, 0.0) + _LEAST_MM)
        extra = maximum(bend + extra, tightest) - maximum(bend, tightest)
        bend = maximum(bend, tightest)
        looseness = 1 + around * minimum(minimum(bend, bend + extra), 0.0)
        error = minus(m, n)
        allowed_mm = looseness * looseness * allowed_error_mm(distance, tolerance_mm)
        is_aligned = _ERROR_PER_SQUARE_RAD_MM * dot(error, error) < allowed_mm
        searching = searching & ~(is_better & is_aligned)
        if all_lanes(~searching):
            break

        first = unit(normal_to(n, m))
        second = cross(n, first)
        a1, a2 = dot(stone.axis, first), dot(stone.axis, second)
        u1, u2 = dot(u, first), dot(u, second)
        r11, r12, r22 = around + excess * a1 * a1, excess * a1 * a2, around + excess * a2 * a2
        k11, k12, k22 = bend + extra * u1 * u1, extra * u1 * u2, bend + extra * u2 * u2
        m11, m12 = 1 + k11 * r11 + k12 * r12, k11 * r12 + k12 * r22
        m21, m22 = k12 * r11 + k22 * r12, 1 + k12 * r12 + k22 * r22
        scale = length(error) / maximum(m11 * m22 - m12 * m21, looseness * looseness)
        newton = where(
            (bend == 0) & (extra == 0), error, plus(scaled(scale * m22, first), -scale * m21, second)
        )
        turn = where(is_better, within(newton, _LONGEST_TURN_RAD), scaled(0.4, turn))
        n = unit(added(best, turn))
    return normal, gap, point


@inlined
def rim_against_piece(
    piece: Piece, stone: Oriented, centre: Vector, outward: Vector
) -> tuple[Vector, Real, Vector]:
    """Return what `against_piece` does, for the ball of the stone's rim that lies in the direction `outward`.

    A flat base, or a thin stone in a tight hollow, touches at several points. Where a base overhangs the
    piece, the ball moves in along the base to the edge. In a hollow, it moves along the base's edge to the
    deepest place in its own quarter.
    """
    profile = stone.profile
    middle = scaled(profile.rim_level, stone.axis)
    distance, normal, bend, _, _ = distance_to(
        piece, added(centre, plus(middle, profile.rim_radius, outward))
    )
    in_hollow = (profile.flat_base > 0) & (piece.form == ARC) & (bend < 0)
    if any_lane(in_hollow):
        outward = where(
            in_hollow, _deepest_way(piece, stone, added(centre, middle), outward, normal), outward
        )
        distance, normal, _, _, _ = distance_to(
            piece, added(centre, plus(middle, profile.rim_radius, outward))
        )
    ball = plus(middle, profile.rim_radius, outward)
    overhangs = (profile.flat_base > 0) & (bend > 0)
    for _ in range(4 if any_lane(overhangs) else 0):
        over_edge = normal_to(stone.axis, plus(ball, -distance - piece.rounding, normal))
        ball = where(overhangs, added(middle, within(over_edge, profile.rim_radius)), ball)
        distance, normal, _, _, _ = distance_to(piece, added(centre, ball))
    return normal, distance - profile.bevel_radius, plus(ball, -profile.bevel_radius, normal)


@inlined
def _deepest_way(piece: Piece, stone: Oriented, middle: Vector, outward: Vector, normal: Vector) -> Vector:
    """Return the direction, within 45° of `outward`, in which a stone's rim is nearest to a piece.

    The distance's slope along the rim is taken there and 45° downhill, and a secant finds its zero.
    """
    along = cross(stone.axis, outward)
    slope = dot(normal, along)
    downhill = scaled(-copysign(1.0, slope), along)
    probe = plus(middle, stone.profile.rim_radius, unit(added(outward, downhill)))
    far_slope = dot(distance_to(piece, probe)[1], unit(minus(downhill, outward)))
    share = abs(slope) / (abs(slope) + maximum(far_slope, 0.0) + _LEAST_MM)
    return unit(plus(outward, share * (0.785 + 0.215 * share * share), downhill))  # the tangent of share·45°
