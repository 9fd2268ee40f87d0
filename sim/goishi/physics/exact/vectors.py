"""Vectors, matrices and quaternions as tuples, which compiled code keeps in registers."""

import numpy as np

from goishi.core.pose import compose
from goishi.physics.exact.lanes import Real, Vector, minimum, multiply_add, sqrt
from goishi.physics.exact.marks import compiled, inlined
from goishi.physics.exact.records import Numbers

Matrix = tuple[Vector, Vector, Vector]  # by columns
Quaternion = tuple[Real, Real, Real, Real]

ZERO: Vector = (0.0, 0.0, 0.0)
TINY = 1e-30  # keeps a square from being 0, even in float32
_wide = np.float64  # in compiled code, `float` would leave a float32 as it is


@inlined
def plus(a: Vector, scale: Real, b: Vector) -> Vector:
    """Return a + scale·b."""
    return multiply_add(scale, b[0], a[0]), multiply_add(scale, b[1], a[1]), multiply_add(scale, b[2], a[2])


@inlined
def added(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def negated(a: Vector) -> Vector:
    return -a[0], -a[1], -a[2]


@inlined
def scaled(scale: Real, a: Vector) -> Vector:
    return scale * a[0], scale * a[1], scale * a[2]


@inlined
def dot(a: Vector, b: Vector) -> Real:
    return multiply_add(a[2], b[2], multiply_add(a[1], b[1], a[0] * b[0]))


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return (
        multiply_add(-a[2], b[1], a[1] * b[2]),
        multiply_add(-a[0], b[2], a[2] * b[0]),
        multiply_add(-a[1], b[0], a[0] * b[1]),
    )


@inlined
def plus_cross(start: Vector, a: Vector, b: Vector) -> Vector:
    """Return start + a × b."""
    return (
        multiply_add(-a[2], b[1], multiply_add(a[1], b[2], start[0])),
        multiply_add(-a[0], b[2], multiply_add(a[2], b[0], start[1])),
        multiply_add(-a[1], b[0], multiply_add(a[0], b[1], start[2])),
    )


@inlined
def length(a: Vector) -> Real:
    return sqrt(dot(a, a))


@inlined
def unit(a: Vector) -> Vector:
    return scaled(1 / sqrt(dot(a, a) + TINY), a)


@inlined
def normal_to(direction: Vector, a: Vector) -> Vector:
    """Return the part of a vector that is normal to a unit vector."""
    return plus(a, -dot(a, direction), direction)


@inlined
def within(a: Vector, most: Real) -> Vector:
    """Return a vector, shortened if need be to this length."""
    return scaled(minimum(most / sqrt(dot(a, a) + TINY), 1.0), a)


@compiled
def horizontal(a: Vector) -> Real:
    """Return the length of a vector's horizontal part."""
    return sqrt(multiply_add(a[0], a[0], a[1] * a[1]))


@compiled
def times(m: Matrix, a: Vector) -> Vector:
    return plus(plus(scaled(a[0], m[0]), a[1], m[1]), a[2], m[2])


@compiled
def axisymmetric(across: Real, along: Real, a: Vector) -> Matrix:
    """Return the tensor that is `along` in the direction of the unit vector a, and `across` normal to it."""
    x, y, z = scaled(along - across, a)
    xy, xz, yz = x * a[1], x * a[2], y * a[2]
    return (across + x * a[0], xy, xz), (xy, across + y * a[1], yz), (xz, yz, across + z * a[2])


@compiled
def plus_outer(m: Matrix, a: Vector, b: Vector) -> Matrix:
    """Return m + a·bᵀ."""
    return plus(m[0], b[0], a), plus(m[1], b[1], a), plus(m[2], b[2], a)


@inlined
def symmetric_inverse(m: Matrix) -> Matrix:
    (a, b, c), (_, d, e), (_, _, f) = m
    first = d * f - e * e, c * e - b * f, b * e - c * d
    scale = 1 / dot(m[0], first)
    xx, xy, xz = scaled(scale, first)
    yy, yz, zz = scaled(scale, (a * f - c * c, b * c - a * e, a * d - b * b))
    return (xx, xy, xz), (xy, yy, yz), (xz, yz, zz)


@inlined
def axis_of(q: Quaternion) -> Vector:
    """Return the direction to which a quaternion turns +z. It need not be quite of unit length."""
    x, y, z, w = q
    scale = 2 / (x * x + y * y + z * z + w * w)
    return scale * (x * z + w * y), scale * (y * z - w * x), 1 - scale * (x * x + y * y)


@inlined
def rotated(q: Quaternion, a: Vector) -> Vector:
    """Return a vector turned by a unit quaternion."""
    imaginary = q[0], q[1], q[2]
    twice = scaled(2.0, cross(imaginary, a))
    return added(plus(a, q[3], twice), cross(imaginary, twice))


@inlined
def inverse(q: Quaternion) -> Quaternion:
    return -q[0], -q[1], -q[2], q[3]


@inlined
def normalized(q: Quaternion) -> Quaternion:
    x, y, z, w = q
    scale = 1 / sqrt(x * x + y * y + z * z + w * w)
    return scale * x, scale * y, scale * z, scale * w


product = inlined(compose)


@inlined
def get(field: Numbers) -> Vector:
    """Return the vector in a record's field."""
    return _wide(field[0]), _wide(field[1]), _wide(field[2])


@inlined
def put(field: Numbers, a: Vector) -> None:
    field[0], field[1], field[2] = a


@inlined
def get_quaternion(field: Numbers) -> Quaternion:
    return _wide(field[0]), _wide(field[1]), _wide(field[2]), _wide(field[3])


@inlined
def put_quaternion(field: Numbers, q: Quaternion) -> None:
    field[0], field[1], field[2], field[3] = q
