"""What a file holds: solids, their surfaces, where they stand and how they move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi_meshes.mesh import Mesh, joined
from goishi_meshes.profile import Array


class Relief(NamedTuple):
    """The fine form of a surface under each texel of a picture, from the bottom row."""

    heights_mm: NDArray[np.floating]  # (rows, columns)
    roughness: NDArray[np.floating]  # (rows, columns)
    texel_mm: tuple[float, float]  # its width and its height


class Surface(NamedTuple):
    """A part's material: its colour, its gloss, and the painting of its picture."""

    name: str  # one name always stands for one picture
    colour: tuple[int, int, int]  # sRGB, for where there is no picture
    roughness: float
    paint: Callable[[], NDArray[np.uint8]]  # (rows, columns, 3), from the bottom row
    reflectance: float | None = None  # head on; None is the usual 4%
    translucency: float = 0.0  # from opaque, at 0, to clamshell, at 1
    relief: Callable[[], Relief] | None = None  # None for a surface that is smooth, or is never seen


class Part(NamedTuple):
    mesh: Mesh
    surface: Surface


class Inertia(NamedTuple):
    mass_g: float
    moments_g_mm2: tuple[float, float, float]  # about the origin, which is the centre of mass


@dataclass(frozen=True, eq=False)
class Body:
    """A closed solid. However often it is placed, a format that can share it stores it once."""

    name: str
    parts: Sequence[Part]
    inertia: Inertia | None = None
    collider: Mesh | None = None  # convex

    @cached_property
    def mesh(self) -> Mesh:
        return joined([part.mesh for part in self.parts])

    @cached_property
    def welded(self) -> tuple[Mesh, NDArray[np.int64]]:
        """The mesh with each place once for its vertices, and the faces by those places.

        The mesh's own faces still index its normals and UVs.
        """
        places, place_of = self.mesh.welded()
        return self.mesh._replace(vertices=places), place_of[self.mesh.faces]


class Movement(NamedTuple):
    """The poses that a placed body passes through."""

    times_s: Array  # (n,), rising
    poses: Array  # (n, 7): position and quaternion
    shown: Sequence[tuple[float, bool]] = ()  # the moments from which it is in sight, or not


class Placed(NamedTuple):
    """A body at one place in a model."""

    name: str
    body: Body
    position_mm: Sequence[float] = (0.0, 0.0, 0.0)
    quaternion: Sequence[float] = (0.0, 0.0, 0.0, 1.0)
    movement: Movement | None = None

    @property
    def collider_name(self) -> str:
        """The name of its collider.

        Godot makes a convex shape of what ends in `-convcolonly`. Unity has no rule of its own, but the
        import script in its reference looks for `collider`.
        """
        return f"{self.name}-collider-convcolonly"


Model = Sequence[Placed]
