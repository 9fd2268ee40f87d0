"""The outline of a stone that is seen from the side, as points in a picture."""

import cmath
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from goishi.lab.fit.film.picture import Places
from goishi.lab.trace import Array
from goishi_meshes import Shape

POINTS = 144
_WIDTH_MM = 20.0  # any would do
_STEP = 0.01  # between the proportions that are tabulated
_TURNING_SHARE = 0.3  # of the points go by the normal's turning, and the rest by length


def within_bounds(form: type[Shape], height: float, bevel: float) -> tuple[float, float]:
    """Return the nearest height over width, and bevel over height, that a stone of this form may have."""
    return min(max(height, 0.15), 0.48 if form.has_flat_base else 0.7), min(max(bevel, 0.02), 0.9)


def proportioned(form: type[Shape], height: float, bevel: float, width_mm: float = _WIDTH_MM) -> Shape:
    """Return the shape that has this height over its width, and this bevel over its height."""
    return form(width_mm, height * width_mm, bevel * height * width_mm)


def reaches(shape: Shape, cosines: Array) -> Array:
    """Return how far a rocking stone reaches, in widths, at each angle from its upward axis.

    A stone with a flat base rocks on its dome, and so is upside down.
    """
    return shape.supports_mm(-cosines if shape.has_flat_base else cosines) / shape.width_mm


class _Table(NamedTuple):
    places: Places
    normals: Places
    growth: Array  # of each point along its normal, with the height and with the bevel


@lru_cache(256)
def _table(form: type[Shape], height: float, bevel: float) -> _Table:
    """Return the outline of a level stone of width 1, clockwise from its lowest point."""
    shape = proportioned(form, height, bevel)
    angles = np.linspace(-math.pi, math.pi, 720)
    rho, z = shape.outline_mm(math.pi - np.abs(angles) if form.has_flat_base else np.abs(angles))
    places = (np.sign(angles) * rho + 1j * (z if form.has_flat_base else -z)) / _WIDTH_MM
    lengths = np.cumsum(np.abs(np.diff(places, prepend=places[0])))
    way = (1 - _TURNING_SHARE) * lengths / lengths[-1] + _TURNING_SHARE * (angles / math.tau + 0.5)
    even = (np.arange(POINTS) + 0.5) / POINTS
    angles = np.interp(even, way, angles)
    others = proportioned(form, height + 1e-4, bevel), proportioned(form, height, bevel + 1e-4)
    growth = [(reaches(other, np.cos(angles)) - reaches(shape, np.cos(angles))) / 1e-4 for other in others]
    return _Table(
        np.interp(even, way, places).astype(complex), -1j * np.exp(1j * angles), np.column_stack(growth)
    )


class Outline(NamedTuple):
    """Where a stone lies in a picture, and its proportions as they look from there."""

    form: type[Shape]
    centre: complex  # x + iy in pixels, with y downwards
    angle_rad: float  # clockwise
    width_px: float
    height: float  # over the width
    bevel: float  # over the height

    def traced(self) -> tuple[Places, Places, Array]:
        """Return the outline's points, their normals, and their slopes.

        A slope is how far a point moves along its normal, for a unit of each term that `moved` takes.
        """
        height, bevel = (_STEP * round(share / _STEP) for share in (self.height, self.bevel))
        places, normals, growth = _table(self.form, height, bevel)
        places = places + normals * (growth @ (self.height - height, self.bevel - bevel))
        turn = cmath.exp(1j * self.angle_rad)
        lever = places * normals.conj()
        normals = normals * turn
        slopes = np.column_stack(
            [normals.real, normals.imag, -self.width_px * lever.imag, lever.real, self.width_px * growth]
        )
        return self.centre + self.width_px * turn * places, normals, slopes

    def moved(self, terms: Array) -> "Outline":
        """Return the outline after a change of x, y, angle, width, height and bevel."""
        x, y, angle, width, height, bevel = terms.tolist()
        shares = within_bounds(self.form, self.height + height, self.bevel + bevel)
        return Outline(
            self.form, self.centre + complex(x, y), self.angle_rad + angle, self.width_px + width, *shares
        )

    def rolled(self, angle_rad: float) -> "Outline":
        """Return the outline after the stone has rolled on by an angle."""
        along = self.width_px * self.height / 2 * angle_rad
        return self._replace(centre=self.centre + along, angle_rad=self.angle_rad + angle_rad)
