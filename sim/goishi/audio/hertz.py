"""The force of an elastic impact, by Hertz's law F = (4/3)·E·√R·δ^(3/2).

R is the radius of curvature at the contact, δ the depth of the dent, and 1/E the sum of the two bodies'
inverse moduli of indentation.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# The force follows sin^1.6 over the contact to within 1% of its peak.
_PHASES = (np.arange(96) + 0.5) / 96 - 0.5
_FORCE = np.cos(np.pi * _PHASES) ** 1.6
_CYCLES = np.linspace(0, 16, 641)
_SPECTRUM = np.cos(2 * np.pi * np.outer(_CYCLES, _PHASES)) @ _FORCE / _FORCE.sum()


def contact_s(mass_kg: float, radius_m: float, modulus_pa: float, speed_m_s: float) -> float:
    """Return how long a contact lasts. The energy gives the deepest dent δ, and it takes 2.943·δ / speed."""
    depth_m: float = (15 * mass_kg * speed_m_s**2 / (16 * modulus_pa * radius_m**0.5)) ** 0.4
    return 2.9433 * depth_m / speed_m_s


def force_spectra(contacts_s: Array, frequencies_hz: Array) -> Array:
    """Return a row for each contact of unit impulse: its force's Fourier transform, about its middle."""
    spectra: Array = np.interp(np.outer(contacts_s, frequencies_hz), _CYCLES, _SPECTRUM, right=0.0)
    return spectra
