"""How rolling resistance wears down the rocking of a stone on its cap.

The cap has the radius r, and its centre lies d above the centre of mass. Per unit mass, the stone has the
energy g·d·(1 − cos A) at a turning point A, and the inertia I = k² + r² + d² − 2·r·d·cos θ about its contact.
In a half swing it works against the torque N·(a + b·|θ̇|), so that with n counting half swings

    dA/dn = −(a·∫N·|θ̇| dt + b·∫N·θ̇² dt) / (g·d·sin A)

The integrals are taken over a half swing without loss, on which sin(θ/2) = sin(A/2)·cos u for u from 0 to π:

    |θ̇| = 2·sin(A/2)·sin u·√(g·d/I)      dt = √(I/(g·d))·du / cos(θ/2)
    θ̈ = −(g + r·θ̇²)·d·sin θ / I           N = g + d·(θ̇²·cos θ + θ̈·sin θ)

So a alone gives a nearly straight fall, and b alone a nearly exponential one.
"""

import math
from typing import NamedTuple

import numpy as np

from goishi.core.pose import GRAVITY_MM_S2
from goishi.lab.trace import Array
from goishi_meshes import Shape, mass_properties

_HARMONICS = np.arange(1, 10, 2)
_STEPS = 100


class Resistance(NamedTuple):
    """The two terms of the rolling resistance's lever arm."""

    mm: float
    mm_per_rad_s: float


class RollingDecay:
    """The model's amplitude, frequency and form of swing, for one shape. Tilts are in degrees."""

    def __init__(self, shape: Shape) -> None:
        r = shape.cap_radius_mm
        d = shape.cap_offset_mm
        k2 = mass_properties(shape).diametral_gyration_mm2
        g = GRAVITY_MM_S2

        def inertia(theta: Array) -> Array:
            return np.asarray(k2 + r * r + d * d - 2 * r * d * np.cos(theta))

        # A row for each amplitude, and a column for each step of u.
        tilts = np.linspace(1e-6, shape.bevel_tilt_rad, 160)
        du = math.pi / 96
        reach = np.sin(tilts / 2)[:, None]
        u = np.arange(du / 2, math.pi, du)
        theta = 2 * np.arcsin(reach * np.cos(u))
        pace = np.sqrt(g * d / inertia(theta))
        speed = 2 * reach * np.sin(u) * pace
        dt = du / pace / np.cos(theta / 2)
        quickening = -(g + r * speed**2) * d * np.sin(theta) / inertia(theta)
        load = g + d * (speed**2 * np.cos(theta) + quickening * np.sin(theta))
        works = np.array([(load * speed**power * dt).sum(axis=1) for power in (1, 2)])
        self._tilts_deg = np.degrees(tilts)
        self._losses_deg = np.degrees(works / (g * d * np.sin(tilts)))  # in a half swing, for each term
        self._hz = 0.5 / dt.sum(axis=1)
        turn = math.tau * self._hz[:, None] * dt
        waves = np.cos(np.multiply.outer(_HARMONICS, turn.cumsum(axis=1) - turn / 2))
        self._harmonic_shares = 2 / math.pi * (waves * theta * turn).sum(axis=2) / tilts
        # At a turning point, where the stone is likeliest to slip: the level force over N.
        turning = d * np.sin(tilts) / inertia(tilts)
        needed = (r - d * np.cos(tilts)) * turning / (1 - d * np.sin(tilts) * turning)
        self._needed_friction = np.maximum.accumulate(needed)
        self.cap_deg = math.degrees(shape.bevel_tilt_rad)

    def gripping_deg(self, friction: float) -> float:
        """Return the widest swing that neither slips nor leaves the cap."""
        return float(np.interp(friction, self._needed_friction, self._tilts_deg))

    def hz(self, tilt_deg: Array | float) -> Array:
        return np.asarray(np.interp(tilt_deg, self._tilts_deg, self._hz))

    def carrier(self, phase: Array, amplitude_deg: Array) -> Array:
        """Return the tilt as a share of the amplitude. It is a cosine of the phase only in a small swing."""
        shares = [np.interp(amplitude_deg, self._tilts_deg, share) for share in self._harmonic_shares]
        return np.asarray((shares * np.cos(np.outer(_HARMONICS, phase))).sum(axis=0))

    def decay_deg_s(self, tilt_deg: float, resistance: Resistance) -> float:
        loss_deg = np.interp(tilt_deg, self._tilts_deg, resistance @ self._losses_deg)
        return float(2 * loss_deg * self.hz(tilt_deg))

    def amplitudes_deg(self, resistance: Resistance, starts_deg: Array, halves: list[Array]) -> list[Array]:
        """Return, for each release, the amplitude after each of its rising numbers of half swings.

        The fall runs on beyond rest and the cap, and either term may be negative, so that a fit can return.
        The steps are fixed, so that the result is smooth in the terms.
        """
        losses_deg = resistance @ self._losses_deg
        step = np.array([counts[-1] for counts in halves]) / _STEPS
        path = [starts_deg]
        for _ in range(_STEPS):
            midway_deg = path[-1] - step / 2 * np.interp(path[-1], self._tilts_deg, losses_deg)
            path.append(path[-1] - step * np.interp(midway_deg, self._tilts_deg, losses_deg))
        return [
            np.interp(counts, np.linspace(0, counts[-1], _STEPS + 1), fall_deg)
            for counts, fall_deg in zip(halves, np.transpose(path), strict=True)
        ]
