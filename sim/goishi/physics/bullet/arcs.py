"""The exact primitives with which a stone meets level ground.

A faceted hull cannot wobble: it sticks on a facet. So against the ground a stone is the circular arc of its
outline that holds its lowest point, turned about the axis: a sphere, or a disc with a rounded edge.
"""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from goishi_meshes import Shape
from goishi_meshes.profile import Arc, Conic

_ARCS_TO_A_CONIC = 19  # they keep a catalogue stone's height true to 0.0001 mm


@lru_cache(maxsize=256)
def outline_arcs(shape: Shape) -> tuple[Arc, ...]:
    """Return the circular arcs that approximate a stone's outline, ordered from its underside to its top."""
    arcs: list[Arc] = []
    for piece in shape.profile:
        if isinstance(piece, Arc):
            arcs.append(piece)
        else:
            arcs += [_fitted(piece, *ends) for ends in pairwise(piece.angles(_ARCS_TO_A_CONIC).tolist())]
    return tuple(reversed(arcs))


def lowest_arc(arcs: tuple[Arc, ...], down_rad: float) -> tuple[Arc, float]:
    """Return the arc that holds a stone's lowest point, and how far the stone can turn before another does.

    `down_rad` is the angle between straight down and the stone's own +z.
    """
    for arc in arcs:
        if down_rad >= arc.start_rad:
            break
    to_start_rad = down_rad - arc.start_rad if arc.start_rad else math.inf
    to_end_rad = arc.end_rad - down_rad if arc.end_rad < math.pi else math.inf
    return arc, min(to_start_rad, abs(to_end_rad))


def _fitted(conic: Conic, start_rad: float, end_rad: float) -> Arc:
    """Return the arc that holds the stone as high as the conic does, at both angles and midway."""
    angles = np.linspace(start_rad, end_rad, 3)
    cosines, sines = np.cos(angles), np.sin(angles)
    terms = np.column_stack([sines, cosines, np.ones(3)])
    rho, z, radius = np.linalg.lstsq(terms, conic.supports_mm(cosines, sines))[0].tolist()
    return Arc(max(rho, 0.0), z, radius, start_rad, end_rad)
