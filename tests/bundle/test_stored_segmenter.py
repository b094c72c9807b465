"""A `frames` bundle that 0.2.0 wrote, and the segments that 0.2.0 found with it. Never regenerate them."""

import numpy as np
import polars as pl
import pytest
import soundfile
from scipy.signal import lfilter

import vocalmark

from projects import ROOT

BUNDLE = ROOT / "tests" / "bundle" / "stored" / "frames-format-1"
RATE = 16_000
VOWELS = [(730, 1090, 2440), (270, 2290, 3010), (570, 840, 2410), (530, 1840, 2480)]  # a man's formants
VOICES = [(115, 1.0), (290, 1.4)]  # pitch, and the factor of the formants


def write_conversation(path):
    """A low and a high voice, which take turns of six vowels."""
    parts = [np.zeros(RATE)]
    for turn in range(8):
        pitch, factor = VOICES[turn % 2]
        for syllable in range(turn, turn + 6):
            glide = pitch * (1 + 0.12 * np.sin(syllable + np.linspace(0, 2, RATE // 4)))
            sound = lfilter([1], [1, -0.9], np.diff(np.cumsum(glide) // RATE, prepend=0) - glide / RATE)
            for formant in VOWELS[syllable % 4]:
                sound = lfilter([1], [1, -1.96 * np.cos(2 * np.pi * formant * factor / RATE), 0.98**2], sound)
            parts.append(0.1 * sound / sound.std() * np.hanning(len(sound)) ** 0.5)
        parts.append(np.zeros(RATE))
    sound = np.concatenate(parts)
    soundfile.write(path, sound + np.random.RandomState(0).normal(0, 0.002, len(sound)), RATE)
    return path


def test_it_gives_the_segments_that_it_gave(tmp_path, whisper_tiny):
    found = vocalmark.segment(write_conversation(tmp_path / "talk.wav"), BUNDLE)
    gave = pl.read_csv(BUNDLE.with_suffix(".csv"))
    assert vocalmark.load_bundle(BUNDLE).manifest["format"] == 1
    assert set(gave["speaker"]) == {"child", "adult"}
    assert found.drop("start", "end").rows() == gave.drop("start", "end").rows()
    for edge in ("start", "end"):  # the encoder's precision depends on the processor
        assert found[edge].to_list() == pytest.approx(gave[edge].to_list(), abs=0.021)
