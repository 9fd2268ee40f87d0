"""The pieces of the sound, against theory that the code does not use."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.signal import lsim

from goishi import sized_stone
from goishi.audio.force_pulses import ForcePulse
from goishi.audio.hertz import contact_s, force_spectra
from goishi.audio.modes import slab_modes
from goishi.audio.substances import KAYA, Substance
from goishi.audio.synthesis import SAMPLE_RATE_HZ, pressure_pa
from goishi.clips.clip import Impact
from goishi.equipment.surfaces import Struck


@pytest.mark.parametrize(("modulus_pa", "speed_m_s"), [(1e9, 0.4), (40e9, 2.0)])
def test_a_blow_lasts_and_sounds_as_an_integrated_hertz_impact_does(modulus_pa, speed_m_s):
    mass_kg, radius_m = 0.006, 0.016

    def force_n(depth_m):
        return 4 / 3 * modulus_pa * radius_m**0.5 * np.maximum(depth_m, 0) ** 1.5

    def leaves(_, state):
        return state[0]

    leaves.terminal, leaves.direction = True, -1
    blow = solve_ivp(
        lambda _, state: (state[1], -force_n(state[0]) / mass_kg),
        (0, 0.01), (0, speed_m_s), events=leaves, dense_output=True, rtol=1e-8, atol=1e-14,
    )  # fmt: skip
    lasts_s = blow.t[-1]
    assert contact_s(mass_kg, radius_m, modulus_pa, speed_m_s) == pytest.approx(lasts_s, rel=1e-3)
    time_s, frequencies_hz = np.linspace(0, lasts_s, 500), np.linspace(0, 5 / lasts_s, 40)
    force = force_n(blow.sol(time_s)[0])
    spectrum = np.cos(2 * np.pi * np.outer(frequencies_hz, time_s - lasts_s / 2)) @ force / force.sum()
    assert force_spectra(np.array([lasts_s]), frequencies_hz)[0] == pytest.approx(spectrum, abs=0.005)


def test_a_thin_square_plate_has_its_known_frequencies():
    """ω·a²·√(ρh/D) for free edges. The pair at 19.60 and 24.27 mixes two shapes that here stay apart."""
    side_m, thickness_m, steel = 0.5, 0.002, Substance.isotropic(7800, 200e9, 0.3, 0.0)
    unit = (200e9 * thickness_m**2 / (12 * 0.91 * 7800)) ** 0.5 / side_m**2
    found = 2 * np.pi * slab_modes(side_m, side_m, thickness_m, steel).frequencies_hz[:7] / unit
    assert found == pytest.approx([13.47, 21.93, 21.93, 34.80, 34.80, 61.09, 61.09], rel=0.07)


@pytest.mark.parametrize("thickness_m", [0.005, 0.045, 0.1515])
def test_a_wooden_bar_rings_as_timoshenkos_beam_does_by_finite_elements(thickness_m):
    length_m, count = 0.4545, 120
    step_m, young, shear, gyration = length_m / count, KAYA.young_pa[1], KAYA.shear_pa[1], thickness_m**2 / 12
    ahead, here = np.eye(count, count + 1, 1), np.eye(count, count + 1)
    slope, mean = (ahead - here) / step_m, (ahead + here) / 2
    strain, curvature = np.hstack([slope, -mean]), np.hstack([0 * slope, slope])
    stiffness = 5 / 6 * shear * strain.T @ strain + young * gyration * curvature.T @ curvature
    masses = KAYA.density_kg_m3 * np.kron([1, gyration], mean.sum(axis=0))
    expected = np.sqrt(np.linalg.eigvalsh(stiffness / np.sqrt(np.outer(masses, masses)))[2:5]) / (2 * np.pi)

    modes = slab_modes(0.01, length_m, thickness_m, KAYA)
    left, right = modes.shapes(np.array([(-0.005, length_m / 2, 0), (0.005, length_m / 2, 0)]))
    assert modes.frequencies_hz[left * right > 0][:3] == pytest.approx(expected, rel=0.1)


def test_the_lowest_mode_bends_the_board_across_its_grain_as_a_free_bar():
    places_m = np.array([(0.42 * (share - 0.5), 0.1, 0) for share in (0, 0.224, 0.5, 1)])
    shape = slab_modes(0.42, 0.45, 0.045, KAYA).shapes(places_m)[:, 0]
    assert shape == pytest.approx([2, 0, -1.216, 2], abs=0.02)


def blow(modes=None, place_mm=(0, 0, 5), lasts_s=3e-4):
    impact = Impact(0.0, 0, Struck.BOARD, 1000.0, True, place_mm, sized_stone())
    return ForcePulse(impact, Struck.BOARD, 1e-3, lasts_s, impact.kind.mass_g / 1000, modes, place_mm)


def test_a_stones_pulse_is_that_of_a_sphere_integrated_in_time():
    one, time_s = blow(), np.arange(2560) / (10 * SAMPLE_RATE_HZ)
    force = np.cos(np.pi * np.clip((time_s - 0.002) / one.contact_s, -0.5, 0.5)) ** 1.6
    acceleration = force * one.impulse_n_s / np.trapezoid(force, time_s) / one.mass_kg
    radius_m = (one.mass_kg / 2940 * 3 / (4 * np.pi)) ** (1 / 3)
    crossing_s = radius_m / 343
    expected = lsim(([crossing_s, 0], [crossing_s**2, 2 * crossing_s, 2]), acceleration, time_s)[1][::10]
    expected *= 1.2 * radius_m**2 / 3**0.5
    found = pressure_pa([one], np.array([0]), np.ones(1))[:256]
    assert found == pytest.approx(expected, abs=0.03 * expected.max())


def test_blows_ring_a_board_as_the_plain_sum_of_its_damped_sines():
    modes, starts, places = slab_modes(0.2, 0.2, 0.03, KAYA), np.array([0, 320]), [(30, 50, 5), (-70, 10, 5)]
    found = pressure_pa([blow(modes, place) for place in places], starts, np.ones(2))
    found -= pressure_pa([blow(), blow()], starts, np.ones(2))
    expected = np.zeros(2000)
    for start, shape in zip(starts, modes.shapes(np.divide(places, 1000)), strict=True):
        time_s = np.maximum(np.arange(2000) / SAMPLE_RATE_HZ - start / SAMPLE_RATE_HZ - 0.002, 0)[:, None]
        sines = np.sin(2 * np.pi * modes.frequencies_hz * time_s) * np.exp(-modes.decays_per_s * time_s)
        expected += sines @ (1e-3 * shape * modes.gains * force_spectra([3e-4], modes.frequencies_hz)[0])
    assert found[:2000] == pytest.approx(expected, abs=1e-4 * expected.max())
