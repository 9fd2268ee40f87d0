"""The model: shapes, masses, solids and laws. A step never changes it.

Stones and the pieces of the scene's solids are all bodies, and have one number in every table. Body 0 is
nothing, and fills the lanes that no contact uses. The solids' pieces come next, and then the stones.
"""

from typing import Annotated, NamedTuple

from goishi.equipment.contact import ContactLaw
from goishi.physics.exact.geometry import Profile
from goishi.physics.exact.lanes import gather
from goishi.physics.exact.marks import inlined
from goishi.physics.exact.records import Float32, Float64, Index, Numbers, Quaternion32, Table

NOTHING = 0


class Shape:
    """A body's geometry, in the float32 that lanes take."""

    # A stone's `Profile`, in rows of four.
    cap_radius: Float32
    cap_offset: Float32
    cap_cosine: Float32
    flat_base: Float32
    rim_radius: Float32
    rim_level: Float32
    bevel_radius: Float32
    tip_radius: Float32
    eccentricity: Float32
    # A turn moves the body's surface towards others by at most this times the angle.
    lever_mm: Float32
    # A solid's `Piece`. A stone has that of a disc, which stands for its flat base.
    form: Float32
    rounding_mm: Float32
    dimensions: Quaternion32
    arc_ends: Quaternion32


class Constants:
    """What else never changes about a body."""

    radius_mm: Float64  # of a sphere about its origin that holds it
    mass_g: Float64
    # Its moments of inertia per unit mass, in mm².
    diametral: Float64
    axial: Float64
    top_mm: Float64  # the height of a solid's level top, over its origin
    substance: Index  # the number of its material or surface, by which laws are found
    struck: Index  # the number of its `Struck`
    # For a stone that moves alone: the frequency of a small rocking, and its `Profile` in float64.
    wobble_rad_s: Float64
    profile: Annotated[Numbers, f"{len(Profile._fields)}f8"]


class Law:
    """A `ContactLaw`, in rows of four."""

    friction: Float64
    restitution: Float64
    tangential_restitution: Float64
    bounce_threshold_mm_s: Float64
    rolling_mm: Float64
    rolling_mm_per_rad_s: Float64
    most_rolling_mm: Float64
    spinning_mm: Float64


class Model(NamedTuple):
    shapes: Table[Shape]
    constants: Table[Constants]
    laws: Table[Law]  # for each pair of substances, at `law_number`
    first_stone: int


@inlined
def law_number(substance: int, other: int) -> int:
    """Return where the law between two substances is kept. A new substance moves no earlier pair's."""
    higher = max(substance, other)
    return higher * (higher + 1) // 2 + min(substance, other)


@inlined
def gather_profiles(shapes: Table[Shape], bodies: Numbers) -> Profile:
    """Return the profile of a stone in each lane."""
    (cap_radius, cap_offset, cap_cosine), flat_base = gather(shapes, bodies, "cap_radius")
    (rim_radius, rim_level, bevel_radius), tip_radius = gather(shapes, bodies, "rim_radius")
    (eccentricity, _, _), _ = gather(shapes, bodies, "eccentricity")
    return Profile(
        cap_radius,
        cap_offset,
        cap_cosine,
        flat_base,
        rim_radius,
        rim_level,
        bevel_radius,
        tip_radius,
        eccentricity,
    )


@inlined
def gather_laws(laws: Table[Law], numbers: Numbers) -> ContactLaw:
    """Return a law in each lane."""
    (friction, restitution, tangential), threshold = gather(laws, numbers, "friction")
    (rolling, growth, most_rolling), spinning = gather(laws, numbers, "rolling_mm")
    return ContactLaw(friction, restitution, tangential, rolling, growth, most_rolling, spinning, threshold)


@inlined
def law_of(law: Law) -> ContactLaw:
    """Return one law in float64."""
    return ContactLaw(
        law.friction,
        law.restitution,
        law.tangential_restitution,
        law.rolling_mm,
        law.rolling_mm_per_rad_s,
        law.most_rolling_mm,
        law.spinning_mm,
        law.bounce_threshold_mm_s,
    )
