"""A stone's true shape, by its support function."""

from typing import NamedTuple

from goishi.physics.exact.lanes import Mask, Real, Vector, all_lanes, any_lane, copysign, maximum, sqrt, where
from goishi.physics.exact.marks import inlined
from goishi.physics.exact.vectors import cross, dot, length, plus, scaled


class Profile(NamedTuple):
    """A stone's surface, in mm from its centre of mass. `goishi_meshes.Shape` defines the terms."""

    cap_radius: Real
    cap_offset: Real
    cap_cosine: Real  # of the tilt at which the cap ends
    flat_base: Real  # 1 if it has one in place of the lower cap, and otherwise 0
    rim_radius: Real
    rim_level: Real
    bevel_radius: Real
    tip_radius: Real  # of the conic that rounds the core's rim, or 0
    eccentricity: Real


@inlined
def _is_on_cap(profile: Profile, cosine: Real) -> Mask:
    """Return whether a cap reaches furthest in the direction that has this cosine with the axis."""
    return (cosine >= profile.cap_cosine) | (cosine * (profile.flat_base - 1) >= profile.cap_cosine)


@inlined
def support(profile: Profile, axis: Vector, n: Vector) -> tuple[Vector, Real, Real]:
    """Return the point at which a stone reaches furthest along the unit vector n, and its curvature there.

    The point is seen from the centre of mass. The other results are `around` and `excess`: when n turns by a
    small t, the point moves by `around`·t + `excess`·(t·axis)·m, with m the part of the axis normal to n.
    """
    cosine = dot(axis, n)
    on_cap = _is_on_cap(profile, cosine)
    cap_point = plus(scaled(profile.cap_radius, n), -copysign(profile.cap_offset, cosine), axis)
    cap = cap_point, profile.cap_radius, 0 * cosine
    if all_lanes(on_cap):
        return cap

    outward = plus(n, -cosine, axis)
    if any_lane(profile.flat_base > 0):  # n may lie along the axis, where that difference is all rounding
        outward = where(profile.flat_base > 0, cross(axis, cross(n, axis)), outward)
    sine = length(outward)
    rho = profile.rim_radius
    z = profile.rim_level
    meridian = profile.tip_radius
    if any_lane(profile.tip_radius > 0):  # a conic, as goishi_meshes.profile has it
        q = sqrt(maximum(1 - profile.eccentricity * profile.eccentricity * cosine * cosine, 1e-6))
        rise = profile.tip_radius * cosine / q
        rho = rho - rise * cosine / (q + sine)
        z = z + rise
        meridian = meridian / (q * q * q)
    per_sine = 1 / maximum(sine, 1e-9)
    around = rho * per_sine
    rim_point = plus(plus(scaled(profile.bevel_radius, n), around, outward), z, axis)
    rim = rim_point, profile.bevel_radius + around, (meridian - around) * per_sine * per_sine
    return where(on_cap, cap, rim)


@inlined
def lowest(profile: Profile, axis: Vector, spin: Vector) -> tuple[Vector, Vector]:
    """Return a stone's lowest point r, and its rate of change as the stone turns with this spin."""
    if _is_on_cap(profile, -axis[2]):  # the cap's centre turns with the stone, and r stays straight below it
        centre = scaled(copysign(profile.cap_offset, axis[2]), axis)
        return (centre[0], centre[1], centre[2] - profile.cap_radius), cross(spin, centre)
    r, around, excess = support(profile, axis, (0.0, 0.0, -1.0))
    turn = spin[1], -spin[0], 0.0  # of the downward direction, as the stone sees it
    return r, plus(plus(cross(spin, r), around, turn), excess * dot(turn, axis), (axis[0], axis[1], 0.0))
