"""The modes in which a board and a dish ring, and how loudly each reaches the air."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from goishi.audio.hertz import Array
from goishi.audio.substances import AIR_KG_M3, DISH_WOOD, SOUND_M_S, Substance
from goishi.equipment.geometry import Hollow

HIGHEST_HZ = 14_000.0  # an impact on wood has next to no force above this
_SUPPORT_PER_S = 150.0  # the decay that the mat or the legs add; chosen to meet the recordings


@dataclass(frozen=True, eq=False)
class Modes:
    """A body's modes. `shapes` takes (n, 3) places in metres, and gives a row of displacements for each."""

    frequencies_hz: Array
    decays_per_s: Array
    gains: Array  # the pressure at 1 m from a unit impulse, at a place where the shape is 1
    shapes: Callable[[Array], Array]


@lru_cache(maxsize=8)
def slab_modes(width_m: float, length_m: float, thickness_m: float, substance: Substance) -> Modes:
    """Return the modes of a free slab whose centre is at the origin.

    Each shape is the product of two free bars', with so many nodal lines across x and y. Rayleigh's quotient
    gives the thin plate's ω², as in Warburton's formula. A thick plate also turns and shears, and those
    yield in series: 1/ω² = (1 + turning)/bending + 1/shearing. A slab that is over half a wave thick has
    further families, with that many half waves of compression through it.
    """
    density, (young_x, young_y), (shear_x, shear_y), twist, poisson, _ = substance
    through_hz = (min(young_x, young_y) / density) ** 0.5 / (2 * thickness_m)
    across, along, through = (grid.ravel() for grid in np.indices((64, 64, int(HIGHEST_HZ / through_hz) + 1)))
    kx, crossed_x, slope_x = _bar_integrals(across, width_m)
    ky, crossed_y, slope_y = _bar_integrals(along, length_m)
    coupling = 2 * poisson * (young_x * young_y) ** 0.5 * crossed_x * crossed_y
    stiffness = (young_x * kx**4 + young_y * ky**4 + coupling) / (1 - poisson**2)
    gyration_m2 = thickness_m**2 / 12
    bending = (stiffness + 4 * twist * slope_x * slope_y) * gyration_m2 / density
    turning = gyration_m2 * (slope_x + slope_y)
    waves_x, waves_y = np.pi * across / width_m, np.pi * along / length_m
    shearing = 5 / 6 * (shear_x * waves_x**2 + shear_y * waves_y**2) / density
    flexing = bending * shearing / np.maximum(bending + (1 + turning) * shearing, 1.0)
    frequencies_hz = np.hypot(np.sqrt(flexing) / (2 * np.pi), through * through_hz)
    kept = _audible(frequencies_hz)
    across, along = across[kept], along[kept]
    at_face = np.where(through[kept], 2**0.5, 1.0)  # how far the top moves

    def shapes(places_m: Array) -> Array:
        x, y = np.clip(places_m[:, :2] / (width_m, length_m) + 0.5, 0, 1).T
        displacements: Array = _bar_shapes(x, across) * _bar_shapes(y, along) * at_face
        return displacements

    wavenumbers = np.hypot(kx, ky)[kept]
    area_m2 = width_m * length_m
    return _radiating(frequencies_hz[kept], wavenumbers, area_m2, thickness_m, substance, shapes, at_face)


@lru_cache(maxsize=16)
def dish_modes(dish: Hollow) -> Modes:
    """Return the modes of a vessel, taken as an open cylinder with its radius, wall and length of profile.

    With n waves round it and m half waves up it, the wall bends as a ring and a strip do, and stretches
    as in Donnell's theory of shells.
    """
    radius_m = float(dish.outer_mm[:, 0].max() + dish.inner_mm[:, 0].max()) / 2000
    wall_m = float(np.linalg.norm(dish.outer_mm - dish.inner_mm, axis=1).mean()) / 1000
    length_m = (
        float(np.linalg.norm(np.diff(dish.inner_mm, axis=0), axis=1).sum() + dish.inner_mm[0, 0]) / 1000
    )
    waves, halves = (grid.ravel() for grid in np.indices((24, 12)))
    round_k2 = waves * np.abs(waves**2 - 1) / np.hypot(waves, 1) / radius_m**2
    up_k2 = (np.pi * halves / length_m) ** 2
    stretching = up_k2 / np.maximum(up_k2 + (waves / radius_m) ** 2, 1.0) / radius_m
    bar_m_s = (DISH_WOOD.young_pa[0] / DISH_WOOD.density_kg_m3) ** 0.5
    frequencies_hz = bar_m_s * np.hypot(wall_m / 12**0.5 * (round_k2 + up_k2), stretching) / (2 * np.pi)
    kept = _audible(frequencies_hz)
    waves, halves = waves[kept], halves[kept]

    def shapes(places_m: Array) -> Array:
        x, y, z = places_m.T
        up = np.clip(np.hypot(np.hypot(x, y), z) / length_m, 0, 1)
        round_it = np.cos(np.outer(np.arctan2(y, x), waves)) * np.where(waves, 2**0.5, 1.0)
        displacements: Array = round_it * np.cos(np.pi * np.outer(up, halves)) * np.where(halves, 2**0.5, 1.0)
        return displacements

    wavenumbers = np.sqrt(round_k2 + up_k2)[kept]
    area_m2 = 2 * np.pi * radius_m * length_m
    return _radiating(frequencies_hz[kept], wavenumbers, area_m2, wall_m, DISH_WOOD, shapes)


def _audible(frequencies_hz: Array) -> NDArray[np.intp]:
    """Return the indices of the modes that are neither rigid motions nor too high, from the lowest up."""
    order = np.argsort(frequencies_hz, kind="stable")
    return order[(frequencies_hz[order] > 0) & (frequencies_hz[order] < HIGHEST_HZ)]


def _bar_integrals(nodes: Array, length_m: float) -> tuple[Array, Array, Array]:
    """Return the wavenumber, the mean of −w·w'' and that of w'², for a free bar's shapes w."""
    root = np.where(nodes > 1, (nodes - 0.5) * np.pi, 0.0)
    slope = np.where(nodes == 1, 12.0, root * (root + 6))
    return root / length_m, root * (root - 2) / length_m**2, slope / length_m**2


def _bar_shapes(shares: Array, wanted_nodes: NDArray[np.intp]) -> Array:
    """Return a free bar's shapes with so many nodes, at these shares of its length. Each has unit RMS."""
    nodes = np.arange(wanted_nodes.max(initial=1) + 1)
    x = shares[:, None]
    root = (nodes - 0.5) * np.pi
    shapes: Array = 2**0.5 * np.cos(root * x + np.pi / 4) + np.exp(-root * x)
    shapes += (-1) ** nodes * np.exp(root * (x - 1))
    shapes[:, 0] = 1.0  # the bar's two rigid motions
    shapes[:, 1] = 3**0.5 * (1 - 2 * shares)
    return shapes[:, wanted_nodes]


def _radiating(
    frequencies_hz: Array,
    wavenumbers: Array,
    area_m2: float,
    thickness_m: float,
    substance: Substance,
    shapes: Callable[[Array], Array],
    at_face: Array | float = 1.0,
) -> Modes:
    """Return modes that spread the power ρ·c·σ·area·speed² over a hemisphere.

    The efficiency σ is a smooth estimate. It is 1 unless the body, or its wave, is shorter than the air's.
    """
    air_k = 2 * np.pi * frequencies_hz / SOUND_M_S
    efficiency = 1 / (1 + (wavenumbers / air_k) ** 4) / (1 + 2 * np.pi / (air_k**2 * area_m2))
    impedance = AIR_KG_M3 * SOUND_M_S
    kg_m2 = substance.density_kg_m3 * thickness_m
    gains = at_face * impedance * np.sqrt(efficiency * area_m2 / (2 * np.pi)) / (kg_m2 * area_m2)
    decays_per_s = np.pi * substance.loss * frequencies_hz + impedance * efficiency / kg_m2 + _SUPPORT_PER_S
    # Which way a mode first pushes the air at the ear depends on where that is. All alike would add a spike.
    signs = np.random.default_rng(0).choice((-1.0, 1.0), len(gains))
    return Modes(frequencies_hz, decays_per_s, signs * gains, shapes)
