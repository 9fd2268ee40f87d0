"""Volume and inertia of a uniform stone."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from goishi_meshes.biconvex import Biconvex

# The integrands are sines and cosines of at most the sixth harmonic, over less than a quarter turn.
# Gauss-Legendre with this many nodes integrates them to rounding error.
_NODES = 20


class MassProperties(NamedTuple):
    """Multiply a squared radius of gyration by the mass for the moment of inertia."""

    volume_mm3: float
    diametral_gyration_mm2: float
    axial_gyration_mm2: float


@lru_cache(maxsize=256)
def mass_properties(shape: Biconvex) -> MassProperties:
    """Sum the stone's discs.

    A disc of radius ρ at height z has the volume dV = π·ρ²·dz. Per unit density it adds ρ²/2·dV to
    the inertia about the axis, and (ρ²/4 + z²)·dV to that about a diameter through the centre.
    On an arc of radius R whose normal is at φ from the axis, |dz| = R·sin φ·dφ.
    """
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    volume = diametral = axial = 0.0
    for arc in shape.upper_profile:
        half_span = (arc.end_rad - arc.start_rad) / 2
        angles = arc.start_rad + half_span * (nodes + 1)
        rho, z = arc.points(angles)
        discs = np.pi * rho**2 * arc.radius_mm * np.sin(angles) * half_span * weights
        volume += float(discs.sum())
        diametral += float(discs @ (rho**2 / 4 + z**2))
        axial += float(discs @ (rho**2 / 2))
    return MassProperties(2 * volume, diametral / volume, axial / volume)
