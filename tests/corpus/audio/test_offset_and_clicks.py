"""A segment's features depend neither on a constant offset nor on a click elsewhere in the file."""

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st

from vocalmark.bundle.predicting import extract
from vocalmark.corpus.audio import offset
from vocalmark.corpus.audio.wav import RATE
from vocalmark.corpus.conditions import survey
from vocalmark.corpus.ingest import with_vocalizations
from vocalmark.corpus.opening import open_recording
from vocalmark.corpus.recording import Example, Labels
from vocalmark.corpus.segments import Segment
from vocalmark.corpus.sources.voices import Voice, speech
from vocalmark.features.catalogue import FEATURES
from vocalmark.segmenter.frames.reader import usual_gain

STEP = 2.0**-15
SPANS = [(0.5, 1.5), (3.5, 4.5)]
CLICK = round(2.5 * RATE)


def talk(level=0.01, noise=1e-4):
    rng = np.random.default_rng(0)
    samples = rng.normal(0, noise, 6 * RATE)
    for start, end in SPANS:
        samples[round(start * RATE) :][:RATE] += level * speech(Voice(300, 3, 1.3), end - start, rng)
    return samples


def on_steps(samples):
    return np.rint(samples / STEP) * STEP


def opened(path, samples, subtype="PCM_16", rate=RATE):
    soundfile.write(path.with_suffix(".wav"), samples, rate, subtype)
    labels = Labels([Segment(*span, "child") for span in SPANS], covered=[[0, 6]], annotated=[[0, 6]])
    return with_vocalizations(open_recording("a", path.with_suffix(".wav"), path.with_suffix(".out"), labels))


def values(recording, name):
    return np.array(extract(name, FEATURES[name].settings, [Example(recording, *span) for span in SPANS])[0])


@pytest.mark.parametrize("shift", [0.02, -0.3, 3 * STEP])
@pytest.mark.parametrize("subtype", ["PCM_16", "FLOAT"])
@pytest.mark.parametrize("padded", ["never", "before the offset", "after the offset"])
def test_an_offset_is_gone_from_the_sound_that_every_feature_reads(tmp_path, shift, subtype, padded):
    clean = on_steps(talk())
    shifted = clean + shift
    if padded != "never":
        clean[5 * RATE :], shifted[5 * RATE :] = 0, shift * (padded == "before the offset")
    plain, moved = opened(tmp_path / "a", clean), opened(tmp_path / "b", shifted, subtype)
    assert np.array_equal(plain.samples(), clean) and np.array_equal(moved.samples(), clean)
    assert (moved.background, moved.peak) == (plain.background, plain.peak)


def test_a_still_stretch_of_faint_or_clipped_sound_is_no_silence(tmp_path):
    clean = on_steps(talk(noise=STEP))
    for number, level in enumerate([STEP, -2 * STEP, 600 * STEP]):
        clean[CLICK + 1000 * number :][:200] = level
    assert np.array_equal(opened(tmp_path / "a", clean + 0.0625).samples(), clean)


def test_each_channel_s_offset_is_gone_before_resampling(tmp_path):
    sound = np.outer(soxr.resample(talk(), RATE, 44_100), [1, -1])
    plain = opened(tmp_path / "a", sound, "PCM_24", 44_100)
    moved = opened(tmp_path / "b", sound + np.array([0.1, 0.02]), "PCM_24", 44_100)
    assert moved.samples() == pytest.approx(plain.samples(), abs=1.01 * STEP)


@given(st.lists(st.integers(1, 2 * RATE - 1), unique=True, max_size=6), st.integers(0, 300))
def test_blocks_leave_no_seam_in_digital_silence(cuts, length):
    sound = (np.random.default_rng(0).integers(1, 9, 2 * RATE) * np.tile([STEP, -STEP], RATE)).astype(
        np.float32
    )
    sound[RATE : RATE + length] = 0
    shifted = np.where(sound == 0, 0, sound + 0.25).astype(np.float32)
    blocks = np.split(shifted, sorted({*cuts, RATE + 40}))
    found = np.concatenate(list(offset.removed(iter(blocks), RATE)))
    assert np.array_equal(found, sound if length > 80 else shifted - 0.25)


@pytest.mark.parametrize("length", [1, 80, 800])
@pytest.mark.parametrize(
    ("subtype", "level", "height"), [("PCM_16", 0.01, 0.99), ("FLOAT", 0.01, 8), ("PCM_24", 0.0005, 0.99)]
)
def test_a_click_elsewhere_changes_nothing(tmp_path, length, subtype, level, height):
    clean = talk(level, level / 100)
    clicked = clean.copy()
    clicked[CLICK : CLICK + length] = height * np.random.default_rng(0).choice([-1, 1], length)
    plain, other = opened(tmp_path / "a", clean, subtype), opened(tmp_path / "b", clicked, subtype)
    assert np.array_equal(plain.samples(0, 2.4), other.samples(0, 2.4))
    assert other.peak == plain.peak and other.vocalizations == pytest.approx(plain.vocalizations, abs=0.011)
    np.testing.assert_allclose(values(other, "prosody"), values(plain, "prosody"), rtol=0.01, atol=1e-4)
    assert usual_gain(other) == pytest.approx(usual_gain(plain), rel=1e-6)
    assert survey(other).background == pytest.approx(survey(plain).background, abs=0.15)


def test_a_slammed_door_takes_no_pitch_from_a_quiet_child(tmp_path):
    clean = talk()
    slammed = clean.copy()
    slammed[CLICK:][:8000] += np.random.default_rng(0).uniform(-0.9, 0.9, 8000) * np.linspace(1, 0, 8000)
    plain, other = (values(opened(tmp_path / n, s), "prosody") for n, s in [("a", clean), ("b", slammed)])
    np.testing.assert_allclose(other[:, :12], plain[:, :12], rtol=0.01)
    assert other[:, 0] == pytest.approx(300, rel=0.2)


def test_a_click_does_not_widen_a_narrow_band(tmp_path):
    narrow = soxr.resample(soxr.resample(talk(0.03, 1e-3), RATE, 8_000), 8_000, RATE)
    narrow[CLICK] = 0.99
    assert survey(opened(tmp_path / "a", narrow)).bandwidth_hz < 4_100


@pytest.mark.parametrize("signs", [(1, 0), (1, -1)])
def test_a_click_does_not_decide_how_channels_are_mixed(tmp_path, signs):
    sound = np.outer(on_steps(talk()), signs)
    sound[CLICK : CLICK + 80] = 0.99
    assert np.array_equal(opened(tmp_path / "a", sound).samples(0, 2), on_steps(talk())[: 2 * RATE])
