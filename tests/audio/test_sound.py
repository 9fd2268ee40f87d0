from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest

from goishi import Table, drop, sized_stone
from goishi.audio.mixer import CEILING, Mixer, sound_of
from goishi.audio.synthesis import SAMPLE_RATE_HZ
from goishi.clips.clip import Clip, Impact
from goishi.clips.playback import Playback
from goishi.equipment.equipment import Equipment
from goishi.equipment.materials import MATERIALS
from goishi.equipment.surfaces import Struck
from goishi.lab.real_board import on_real_board
from scripts.benchmarks.sound import click_figures

TABLE = Equipment()


def knock(speed_mm_s=400.0, struck=Struck.BOARD, material="clamshell", **changes):
    kind = replace(sized_stone(), material=MATERIALS[material])
    impulse = kind.mass_g * speed_mm_s * (0.8 if struck is Struck.STONE else 1 + kind.material.restitution)
    return Impact(0.0, 0, struck, impulse, True, (66, 95, 5), kind)._replace(**changes)


def centroid_khz(impact, equipment=TABLE):
    return click_figures(sound_of([impact], equipment))[0]


def unlikeness_db(one, other):
    """The greatest difference between two sounds of equal energy, in thirds of an octave from 1 to 16 kHz."""
    powers = (np.abs(np.fft.rfft(sound[:4800])) ** 2 for sound in (one, other))
    edges = np.rint(100 * 2 ** (np.arange(13) / 3)).astype(int)
    first, second = (np.add.reduceat(power, edges)[:-1] / power.sum() for power in powers)
    return np.abs(10 * np.log10(first / second)).max()


def test_simulated_snaps_are_as_bright_and_as_short_as_the_recordings():
    table = Table()
    for point in ("Q16", "D4", "K10", "C17"):
        impacts = table.play(point, "snap").impacts
        assert impacts[0].place_mm == pytest.approx(table.stones[point].pose.position_mm, abs=1)
        centroid, fall_ms = click_figures(sound_of(impacts, table.equipment))
        assert 3.5 < centroid < 5.5
        assert 25 < fall_ms < 60


def test_a_harder_blow_is_louder_and_brighter():
    for soft, hard in pairwise(map(knock, (50, 200, 800))):
        assert sound_of([hard], TABLE).std() > 2 * sound_of([soft], TABLE).std()
        assert centroid_khz(hard) > 1.1 * centroid_khz(soft)


def test_what_is_harder_sounds_brighter():
    lid = knock(struck=Struck.DISH, place_mm=(330, 95, -35))
    for wood in map(centroid_khz, (knock(), lid)):
        assert (
            min(centroid_khz(knock(struck=Struck.STONE)), centroid_khz(knock(surface="glass"))) > 1.5 * wood
        )
        assert max(centroid_khz(knock(struck=Struck.FLOOR)), centroid_khz(knock(surface="cloth"))) < wood / 2


def test_boards_places_and_materials_have_their_own_spectra():
    usual, floor_board = sound_of([knock()], TABLE), replace(TABLE, goban=TABLE.goban.on_legs())
    assert unlikeness_db(usual, sound_of([knock()], floor_board)) > 6
    assert unlikeness_db(usual, sound_of([knock(place_mm=(198, 213, 5))], TABLE)) > 3
    for pair in combinations(MATERIALS, 2):
        assert unlikeness_db(*(sound_of([knock(material=name)], TABLE) for name in pair)) > 1


def heard(trial):
    playback, track = Playback([]), trial.track()
    playback.add(Clip(track.end_s, (track,)))
    frames = range(round(track.end_s / 0.02) + 1)
    return [hit._replace(time_s=hit.time_s + 0.02 * at) for at in frames for hit in playback.advance(0.02)]


def test_a_rocking_stone_murmurs_as_it_swings_through_level_and_fades_with_its_motion():
    trial = drop(tilt_deg=15, gap_mm=0)
    sound = sound_of(heard(trial), TABLE)[96:]
    time_s, spin = trial.trace.time_s, np.linalg.norm(trial.trace.rows[:, 11:14], axis=1)
    steps = int(time_s[-1] * 100)
    loudness = np.pad(sound, (0, 480 * steps))[: 480 * steps].reshape(steps, 480).std(axis=1)
    assert np.corrcoef(loudness, np.interp((np.arange(steps) + 0.5) / 100, time_s, spin))[0, 1] > 0.8
    assert 0.002 < np.abs(sound).max() < 0.1 * np.abs(sound_of([knock(1000)], TABLE)).max()


def test_only_rolling_on_wood_meets_the_grain():
    assert not heard(drop(tilt_deg=0, gap_mm=10))
    assert not heard(drop(tilt_deg=15, gap_mm=0, surface="glass"))


def test_a_trial_on_a_real_board_is_heard_at_its_place_and_on_its_surface():
    trial, _ = on_real_board(drop(tilt_deg=0, gap_mm=10, surface="cloth"), TABLE, (40.0, -60.0))
    assert trial.impacts[0].place_mm[:2] == pytest.approx((40, -60))
    assert trial.impacts[0].surface == "cloth"


def test_a_sound_starts_at_its_time_in_slow_motion():
    sound = np.abs(sound_of([knock(time_s=0.05)], TABLE, speed=0.5))
    assert np.argmax(sound > 0.01 * sound.max()) / SAMPLE_RATE_HZ == pytest.approx(0.102, abs=0.001)


def test_the_limiter_turns_a_din_down_without_flattening_it_however_it_is_taken():
    din, whole, parts = 8 * np.sin(np.arange(4800) / 5), Mixer(), Mixer()
    for mixer in (whole, parts):
        mixer.add(din)
        mixer.add(din / 16, start=48_000)
    samples = whole.take(52_800)
    assert np.concatenate([parts.take(480) for _ in range(110)]) == pytest.approx(samples, abs=1e-6)
    assert np.abs(samples).max() == pytest.approx(CEILING)
    assert samples[100:4800] == pytest.approx(din[100:] * CEILING / 8, abs=0.01)
    assert samples[48_000:] == pytest.approx(din / 16, abs=1e-6)
    assert len(whole) == 0
