"""Stones: the Japanese catalogue, a kind of stone, and one stone somewhere."""

import os
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.core.argument_types import checked, require_field_types
from goishi.core.color import Color
from goishi.core.notebook import ShownInNotebooks
from goishi.core.pose import Pose, Vector
from goishi.core.quantities import Quantity, quantities_of
from goishi.equipment.material_file import find_material
from goishi.equipment.materials import DEFAULT_MATERIALS, MATERIALS, Material
from goishi.errors import InputError
from goishi_meshes import SHAPES, Biconvex, Shape, mass_properties

# The white stone's thickness by size number: the maker Kuroki's table.
CATALOGUE_MM = {
    22: 6.3, 25: 7.0, 28: 7.5, 30: 8.0, 31: 8.4, 32: 8.8, 33: 9.2,
    34: 9.5, 35: 9.8, 36: 10.1, 37: 10.4, 38: 10.7, 39: 11.0, 40: 11.3,
}  # fmt: skip
# The ends are from tengudo.jp. A size that is not listed is interpolated.
_THICKNESS_MM = {20: 6.0, **CATALOGUE_MM, 50: 14.3}
# Black is made larger so that it looks the same size (Nihon Ki-in).
_WIDTH_MM = {Color.WHITE: 21.9, Color.BLACK: 22.2}
_EXTRA_THICKNESS_MM = {Color.WHITE: 0.0, Color.BLACK: 0.6}
# Chinese stones have no such table. They are roughly 22.5 to 23.5 mm across; their height is an estimate.
_CHINESE_EXTRA_WIDTH_MM = 1.0
_CHINESE_HEIGHT_SHARE = 0.8

DEFAULT_SIZE = 33
DEFAULT_SHAPE = Biconvex.name


@dataclass(frozen=True, repr=False)
class StoneKind(ShownInNotebooks):
    """A kind of stone: the shape, material and colour that all the stones in one bowl share."""

    shape: Shape
    material: Material
    color: Color

    def __post_init__(self) -> None:
        object.__setattr__(self, "color", Color.named(self.color))  # users write "black"
        require_field_types(self)

    def __repr__(self) -> str:
        shape = self.shape
        return (
            f"<StoneKind: {self.color} {self.material}, {shape.name}, "
            f"{shape.width_mm:g} × {shape.height_mm:g} mm, bevel {shape.bevel_mm:g} mm, {self.mass_g:.2f} g>"
        )

    @property
    def mass_g(self) -> float:
        return mass_properties(self.shape).volume_mm3 * self.material.density_g_cm3 / 1000

    @property
    def inertia_g_mm2(self) -> Vector:
        """The moments of inertia about x, y and the stone's axis, through the centre of mass."""
        _, diametral, axial = mass_properties(self.shape)
        return self.mass_g * diametral, self.mass_g * diametral, self.mass_g * axial

    def lying_at(self, x_mm: float, y_mm: float) -> Pose:
        """Return the pose of such a stone at rest on the board at this place."""
        return Pose((x_mm, y_mm, self.shape.rest_height_mm))

    def describe(self) -> dict[str, object]:
        """Return the colour, shape, measures and material by name, as the commands' JSON gives them."""
        return {
            "color": self.color.value,
            "shape": self.shape.name,
            "width_mm": self.shape.width_mm,
            "height_mm": self.shape.height_mm,
            "bevel_mm": self.shape.bevel_mm,
            "material": self.material.name,
        }


class Stone(NamedTuple):
    """One stone. It keeps its id wherever it goes."""

    id: int
    kind: StoneKind
    pose: Pose

    @property
    def equator_centre_mm(self) -> Vector:
        """The middle of the stone's equator. A sphere of its width about this point holds the stone."""
        offset_mm = self.kind.shape.equator_z_mm  # from the centre of mass; only a flat base gives one
        if not offset_mm:
            return self.pose.position_mm
        x, y, z = self.pose.position_mm
        ax, ay, az = self.pose.axis
        return x + offset_mm * ax, y + offset_mm * ay, z + offset_mm * az

    def reach_mm(self, upwards: bool) -> float:
        """Return the height from the stone's centre of mass to its highest point, or down to its lowest."""
        return float(self.kind.shape.supports_mm(np.array(self.pose.axis[2] * (1 if upwards else -1))))

    def extents_mm(self, directions: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return how far from the origin the stone reaches along each of (..., 3) unit vectors."""
        centre_mm: NDArray[np.float64] = directions @ self.pose.position_mm
        return centre_mm + self.kind.shape.supports_mm(directions @ self.pose.axis)


def shape_named(name: str) -> type[Shape]:
    """Return the class of shape that has this name, in any letter case. Raises InputError if none has."""
    if name.strip().lower() not in SHAPES:
        raise InputError(f"the shape must be one of {', '.join(SHAPES)}, not {name!r}")
    return SHAPES[name.strip().lower()]


def sized_shape(
    size: float, color: Color, bevel_mm: float | None = None, shape: str = DEFAULT_SHAPE
) -> Shape:
    """Return the shape of a stone of this size number and colour. Raises InputError for a wrong size."""
    STONE_PARAMETERS["size"].require(size)
    form = shape_named(shape)
    width = _WIDTH_MM[color]
    white_height = float(np.interp(size, list(_THICKNESS_MM), list(_THICKNESS_MM.values())))
    height = white_height + _EXTRA_THICKNESS_MM[color]
    if form.has_flat_base:
        width += _CHINESE_EXTRA_WIDTH_MM
        height *= _CHINESE_HEIGHT_SHARE
    return form(round(width, 6), round(height, 6), bevel_mm)


@checked
def sized_stone(
    size: float = DEFAULT_SIZE,
    color: str = Color.WHITE,
    shape: str = DEFAULT_SHAPE,
    bevel_mm: float | None = None,
    material: str | os.PathLike[str] | Material | None = None,
) -> StoneKind:
    """Return the kind of stone that has a Japanese size number, 20 to 50.

    `shape` is "biconvex", "smooth" or "chinese". `bevel_mm` is the height of the rounded rim, by default that
    of a real stone. `material` is a name, a TOML file or a Material, by default the colour's usual one.
    Raises InputError for an unknown size or name or a bad file, and ShapeError for an impossible bevel.
    """
    if isinstance(material, str | os.PathLike):
        material = find_material(os.fspath(material))
    return StoneSpec(size, bevel=bevel_mm, color=Color.named(color), material=material, shape=shape).kind()


class StoneSpec(NamedTuple):
    """A stone as users name it: by a size, or by a width and a height."""

    size: Annotated[
        float | None,
        Quantity(
            "The Japanese size number.", (min(_THICKNESS_MM), max(_THICKNESS_MM)), usual=str(DEFAULT_SIZE)
        ),
    ] = None
    width: Annotated[
        float | None, Quantity("The finished stone's width; goes with `height_mm`.", unit="mm")
    ] = None
    height: Annotated[
        float | None, Quantity("The finished stone's height.", unit="mm", title="Thickness")
    ] = None
    bevel: Annotated[
        float | None,
        Quantity(
            "The height of the rounded rim; 0 is sharp.",
            unit="mm",
            usual="0.9 × height² / width; Chinese 1.5",
        ),
    ] = None
    color: Annotated[Color, Quantity("White or black.")] = Color.WHITE
    material: Annotated[
        Material | None,
        Quantity(
            f"One of {', '.join(MATERIALS)}, or a TOML file.", usual="slate for black, clamshell for white"
        ),
    ] = None
    shape: Annotated[
        str,
        Quantity(
            "A smooth stone's rim has no crease, and a Chinese one is flat underneath.", choices=(*SHAPES,)
        ),
    ] = DEFAULT_SHAPE

    @classmethod
    def of(cls, kind: StoneKind) -> "StoneSpec":
        """Return the name of a kind of stone: its size number if it has a whole one, else its measures."""
        shape = kind.shape
        spec = cls(bevel=shape.bevel_mm, color=kind.color, material=kind.material, shape=shape.name)
        for size in range(min(_THICKNESS_MM), max(_THICKNESS_MM) + 1):
            sized = sized_shape(size, kind.color, 0, shape.name)
            if (sized.width_mm, sized.height_mm) == (shape.width_mm, shape.height_mm):
                return spec._replace(size=size)
        return spec._replace(width=shape.width_mm, height=shape.height_mm)

    @property
    def size_number(self) -> float | None:
        """The size that is meant, which is None for a stone that is named by its measures."""
        if self.width is not None:
            return None
        return DEFAULT_SIZE if self.size is None else self.size

    def require_one_measure(self) -> None:
        """Raise InputError if it has both a size and measures, or only one of the two measures."""
        if self.size is not None and (self.width, self.height) != (None, None):
            raise InputError("give `size`, or `width_mm` and `height_mm`, not both")
        if (self.width is None) != (self.height is None):
            raise InputError("`width_mm` and `height_mm` go together: they are the stone's width and height")

    def kind(self) -> StoneKind:
        """Return the kind of stone that is meant. Raises InputError or ShapeError if there can be none."""
        self.require_one_measure()
        if self.width is None or self.height is None:
            shape = sized_shape(self.size_number or 0, self.color, self.bevel, self.shape)
        else:
            shape = shape_named(self.shape)(self.width, self.height, self.bevel)
        return StoneKind(shape, self.material or DEFAULT_MATERIALS[self.color], self.color)


STONE_PARAMETERS = quantities_of(StoneSpec)
