"""Copies are found and strangers are not; the background of a clip is heard."""

import numpy as np
import pytest
import soundfile
import soxr
from scipy import signal
from scipy.io import savemat

from vocalmark.acoustics import BANDS, LOUD, survey
from vocalmark.evaluation.duplicates import find_common, find_duplicates
from vocalmark.recording import Recording
from vocalmark.stages.baselines import MOST_LEVELS, indicators
from vocalmark.stages.survey import _of_matrices

RATE = 16000


def babble(seconds, seed):
    """Syllables of 0.2 s, each with its own pitch glide, timbre and level."""
    rng, syllables = np.random.default_rng(seed), []
    for _ in range(round(seconds * 5)):
        phase = np.cumsum(np.linspace(*rng.uniform(180, 400, 2), RATE // 5)) / RATE
        shaped = signal.lfilter(rng.normal(size=24), 1, phase % 1 - 0.5)
        syllables.append(shaped * np.hanning(len(shaped)) * rng.uniform(0.01, 0.05))
    sound = np.concatenate(syllables)
    return sound + rng.normal(size=len(sound)) * 3e-4


@pytest.fixture
def surveyed(tmp_path):
    def of(samples):
        soundfile.write(tmp_path / "sound.wav", samples, RATE)
        return survey(Recording("sound", tmp_path / "sound.wav", len(samples) / RATE))

    return of


@pytest.fixture
def pairs(surveyed):
    return lambda *sounds: find_duplicates([surveyed(s).sound_print for s in sounds], np.arange(len(sounds)))


def test_a_copy_with_pieces_cut_out_is_found(pairs):
    whole = babble(60, 0)
    cut = whole[np.arange(len(whole)) % (10 * RATE) < 9.05 * RATE]
    ((first, second, share),) = pairs(whole, babble(60, 1), cut)
    assert (first, second) == (0, 2)
    assert share > 0.8


def test_half_is_shared_even_if_it_is_the_quieter_half(pairs):
    common = np.tile(np.repeat([1, 0.05, 0.05], RATE), 4) * babble(12, 0)
    others = [np.tile(np.repeat([1, 1, 0.05], RATE), 4) * babble(12, seed) for seed in (1, 2)]
    ((_, _, share),) = pairs(np.r_[common, others[0]], np.r_[others[1], common])
    assert share == pytest.approx(0.5, abs=0.08)


def test_a_clip_encoded_again_is_found_among_others(pairs, tmp_path):
    clips = [babble(3, seed) for seed in range(20)]
    soundfile.write(tmp_path / "copy.ogg", soxr.resample(clips[7][333:], RATE, 8000) / 3, 8000)
    copy = soxr.resample(soundfile.read(tmp_path / "copy.ogg")[0], 8000, RATE)
    assert [pair[:2] for pair in pairs(*clips, copy)] == [(7, 20)]


def test_padding_and_silence_make_no_pair(pairs):
    padded = [np.pad(babble(0.4, seed), (0, 2 * RATE)) for seed in range(150)]
    assert [pair[:2] for pair in pairs(*padded, np.zeros(RATE), np.zeros(RATE), padded[3])] == [(3, 152)]


def test_the_same_hum_makes_no_pair(pairs):
    hum = 0.02 * signal.sawtooth(2 * np.pi * 50 * np.arange(20 * RATE) / RATE)
    assert pairs(*(hum + babble(20, seed) for seed in range(3))) == []


def test_a_short_excerpt_is_found_in_ten_hours_of_spoiled_prints():
    rng = np.random.default_rng(0)
    long = rng.integers(2**32, size=2_250_000, dtype=np.uint32)
    errors = (rng.random((1250, 31)) < 0.12) @ (1 << np.arange(31))
    excerpt = long[1_000_000:1_001_250] ^ errors.astype(np.uint32)
    stranger = rng.integers(2**32, size=1250, dtype=np.uint32) | LOUD
    assert find_duplicates([long, stranger, excerpt], np.arange(3)) == [(0, 2, 1.0)]


def test_real_strangers_make_no_pair(pairs, shared_data):
    """These two conversations have the same looped room tone, and little speech."""
    sounds = [soundfile.read(shared_data / "dyads" / "audio" / f"{name}.opus") for name in ("d25", "d34")]
    assert pairs(*(soxr.resample(samples, rate, RATE) for samples, rate in sounds)) == []


def test_one_matrix_in_common_is_a_copy_but_empty_ones_are_not(tmp_path):
    own, other = np.random.default_rng(0).normal(size=(2, 10, 100, 49))
    silent = np.full((10, 100, 49), np.nan)
    silent[..., -1] = 0
    hashes = []
    for matrices in (own, other, silent, silent, own[1:].astype(np.float32), other[::-1]):
        savemat(tmp_path / "own.mat", {"features": matrices})
        hashes.append(_of_matrices(tmp_path / "own.mat").matrix_hashes)
    assert find_common(hashes, np.array([0, 1, 2, 3, 4, 1])) == [(0, 4, 1.0)]


def test_the_background_of_a_clip_follows_the_room_and_not_the_voice_or_padding(surveyed):
    voice, rng = np.pad(babble(2, 0), RATE // 2), np.random.default_rng(0)
    room = rng.normal(size=len(voice)) * 1e-3
    usual, louder_voice, padded, louder_room = (
        surveyed(sound).background[:BANDS].mean()
        for sound in (voice + room, 3 * voice + room, np.pad(voice + room, (0, RATE)), voice + 10 * room)
    )
    assert louder_voice == pytest.approx(usual, abs=1)
    assert padded == pytest.approx(usual, abs=4)
    assert louder_room == pytest.approx(usual + 20, abs=1)


def test_a_column_with_many_levels_keeps_its_commonest():
    known = ["Zoe"] * 9 + [f"examiner {number}" for number in range(2 * MOST_LEVELS)]
    found = indicators(["zoe", "Zoe", None], known)
    assert found.shape == (3, MOST_LEVELS)
    assert found.sum(axis=1).tolist() == [1, 1, 0]
