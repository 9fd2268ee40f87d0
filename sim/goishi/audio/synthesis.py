"""Pulses of force as pressure in the open air, 1 m away: each stone's own click, and what it sets ringing."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from goishi.audio.force_pulses import ForcePulse
from goishi.audio.hertz import Array, force_spectra
from goishi.audio.modes import Modes
from goishi.audio.substances import AIR_KG_M3, FLOOR_KG_M2, SOUND_M_S
from goishi.equipment.surfaces import Struck

SAMPLE_RATE_HZ = 48_000
_RING = 2560  # samples, in which the slowest mode falls by 70 dB
_PULSE = 256  # samples, with the middle of the contact at `_LEAD`
_LEAD = 96
_BLOCK = 32  # samples; modes are struck only between blocks, so many pulses cost little more than one
_NOTHING = 1e-14  # arithmetic on numbers that have all but underflowed is very slow
_PULSE_HZ = np.linspace(0, SAMPLE_RATE_HZ / 2, _PULSE // 2 + 1)
# An impact between stones reaches past the highest frequency, where a sudden cut would ring.
_PULSE_FILTER = np.exp(-2j * np.pi * _PULSE_HZ * _LEAD / SAMPLE_RATE_HZ - (_PULSE_HZ / 18_000) ** 8)

Indices = NDArray[np.intp]


def pressure_pa(forces: Sequence[ForcePulse], starts: Indices, gains: Array) -> Array:
    """Return the sound of pulses that start at these samples, each multiplied by its gain."""
    pressure = np.zeros(starts.max() + _PULSE + _RING)
    impulses_n_s = gains * [force.impulse_n_s for force in forces]
    contacts_s = np.array([force.contact_s for force in forces])
    per_force = [_pulse_per_force(f.mass_kg, f.impact.kind.material.density_g_cm3, f.struck) for f in forces]
    spectra = np.array(per_force) * impulses_n_s[:, None] * force_spectra(contacts_s, _PULSE_HZ)
    pulses = np.fft.irfft(spectra * _PULSE_FILTER) * SAMPLE_RATE_HZ
    for start, pulse in zip(starts.tolist(), pulses, strict=True):
        pressure[start : start + _PULSE] += pulse

    for modes in dict.fromkeys(force.modes for force in forces if force.modes):
        own = [at for at, force in enumerate(forces) if force.modes is modes]
        places_m = np.array([forces[at].place_mm for at in own]) / 1000
        kicks = force_spectra(contacts_s[own], modes.frequencies_hz) * modes.shapes(places_m)
        blocks = (starts[own] + _LEAD + _BLOCK // 2) // _BLOCK
        first = blocks.min()
        ringing = _ringing(modes, blocks - first, kicks * impulses_n_s[own, None])
        pressure[first * _BLOCK :][: len(ringing)] += ringing
    return pressure


@lru_cache(maxsize=64)
def _pulse_per_force(mass_kg: float, density_g_cm3: float, struck: Struck) -> NDArray[np.complex128]:
    """Return the pressure that comes straight from a unit force on a stone, at each frequency.

    A stone's own modes are ultrasonic, so it sounds only by being stopped. It is taken as a rigid sphere of
    its volume and radius a, whose acceleration F/m gives ρ·a³·(F/m)·ik·cos θ / (2 + 2ika − (ka)²).
    """
    radius_m = np.cbrt(3 * mass_kg / (4000 * np.pi * density_g_cm3))
    ika = 2j * np.pi * _PULSE_HZ / SOUND_M_S * radius_m
    cosine = 3**-0.5  # its root mean square over all directions
    pulse: NDArray[np.complex128] = AIR_KG_M3 * radius_m**2 / mass_kg * ika * cosine / (2 + 2 * ika + ika**2)
    if struck is Struck.STONE:  # which gives the opposite pulse, from a diameter away
        pulse *= 1 - np.exp(-2 * cosine * ika)
    elif struck is Struck.FLOOR:  # which yields as a limp sheet
        pulse -= AIR_KG_M3 / (2 * np.pi * FLOOR_KG_M2)
    return pulse


def _ringing(modes: Modes, blocks: Indices, kicks: Array) -> NDArray[np.float32]:
    """Return the sum of the modes' damped sines, with a row of kicks at the start of each given block."""
    steps, waves = _block_tables(modes)
    last = blocks.max()
    states = np.zeros((last + 1 + len(steps), len(waves) // 2), np.complex64)
    for block, kick in zip(blocks, kicks, strict=True):
        states[block] += kick
    for block in range(last):
        states[block + 1] += states[block] * steps[0]
        if not block % 32:
            states[block + 1, np.abs(states[block + 1]) < _NOTHING] = 0
    states[last + 1 :] = states[last] * steps
    samples: NDArray[np.float32] = (states.view(np.float32) @ waves).ravel()
    return samples


@lru_cache(maxsize=24)
def _block_tables(modes: Modes) -> tuple[NDArray[np.complex64], NDArray[np.float32]]:
    """Return two tables for the modes' complex states.

    The first multiplies a state by the passing of 1, 2, … blocks. The second turns its real and imaginary
    parts into one block's samples.
    """
    rates = (2j * np.pi * modes.frequencies_hz - modes.decays_per_s) / SAMPLE_RATE_HZ
    steps = np.exp(np.outer(np.arange(_BLOCK, _RING, _BLOCK), rates))
    steps[np.abs(steps) < _NOTHING] = 0
    waves = modes.gains[:, None] * np.exp(np.outer(rates, np.arange(_BLOCK)))
    parts = np.stack([waves.imag, waves.real], axis=1).reshape(-1, _BLOCK)
    return steps.astype(np.complex64), parts.astype(np.float32)
