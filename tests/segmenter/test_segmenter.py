"""The `frames` model on the real whisper-tiny, with synthetic voices whose turns are known."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from scipy.signal import lfilter

from vocalmark.corpus.recording import Example, Recording
from vocalmark.corpus.segments import Segment, spans_of
from vocalmark.errors import UserError
from vocalmark.features.encoders.checkpoints import pin
from vocalmark.intervals import as_spans, contains
from vocalmark.models.base import Rows, Target, Training, ragged
from vocalmark.segmenter import MODELS
from vocalmark.segmenter import grid as framing
from vocalmark.segmenter.features import FEATURES
from vocalmark.segmenter.frames.model import Frames
from vocalmark.segmenter.frames.remix import raised_adult, scenes
from vocalmark.segmenter.rates import STATISTICS, components
from vocalmark.segmenter.segments import frame_labels, to_segments
from vocalmark.segmenter.shipped.model import shipped
from vocalmark.segmenter.streaming import Segmenter

RATE = 16_000
VOICES = {"child": (290, 1.35), "adult": (130, 1.0)}  # pitch in Hz, and a factor on the formants


def utterance(speaker, seconds, rng):
    pitch, size = VOICES[speaker]
    times = np.arange(round(seconds * RATE)) / RATE
    cycles = np.cumsum(pitch * (1 + 0.1 * np.sin(2 * np.pi * (times + rng.random())))) / RATE
    syllables = np.array_split(np.diff(np.floor(cycles), prepend=0), round(seconds * 5))
    for formant in (550, 1500, 2600):
        poles = 0.97 * np.exp(2j * np.pi * formant * size * rng.uniform(0.8, 1.2, len(syllables)) / RATE)
        syllables = [lfilter([1], np.poly([p, p.conj()]), s) for p, s in zip(poles, syllables, strict=True)]
    return np.concatenate([0.05 * syllable / syllable.std() for syllable in syllables])


def saved(path, samples, segments=(), annotated=()):
    soundfile.write(path, samples, RATE)
    return Recording(path.stem, path, len(samples) / RATE, list(segments), annotated=as_spans(annotated))


def conversation(folder, seed, seconds, noise=0.002):
    """Fully annotated, with no kinds, and with speech up to the last sample."""
    rng = np.random.default_rng(seed)
    samples, segments, end = rng.normal(0, noise, round(seconds * RATE)), [], seconds
    while end > 2:
        speaker = ("child", "adult")[len(segments) % 2]
        sound = utterance(speaker, rng.uniform(0.8, 2), rng)
        samples[round(end * RATE) - len(sound) : round(end * RATE)] += sound
        segments.insert(0, Segment(end - len(sound) / RATE, end, speaker))
        end = segments[0].start - rng.uniform(0.5, 1.2)
    return saved(folder / f"{seed}.wav", samples, segments, [0, seconds])


def applied(model):
    return Segmenter(shipped(), model, synthetic=True)


def labelled_until(recording, end):
    segments = [s._replace(end=min(s.end, end)) for s in recording.segments if s.start < end]
    return replace(recording, segments=segments, annotated=as_spans([0, end] if end else []))


def error(recording, segments, start=0):
    seconds = components(recording.segments, segments, as_spans([start, recording.duration]))
    return STATISTICS["identification_error"](seconds)


def rows(recordings, settings):
    examples = [Example(recording, 0, recording.duration) for recording in recordings]
    inputs = {
        name: ragged(list(FEATURES[wanted.features].extract(examples, **wanted.settings)))
        for name, wanted in MODELS["frames"].inputs(settings).items()
    }
    return Rows(inputs, np.arange(len(recordings)), ragged([frame_labels(r) for r in recordings]))


@pytest.fixture(scope="module")
def settings():
    try:
        encoder = pin("openai/whisper-tiny")
    except UserError as problem:
        pytest.skip(str(problem))
    return {**MODELS["frames"].paper, "encoder": encoder, "width": 32, "epochs": 25, "copies": 2}


@pytest.fixture(scope="module")
def model(settings, tmp_path_factory):
    """Trained on two short recordings, a clip under a second and a recording with no labels."""
    folder = tmp_path_factory.mktemp("training")
    sound = utterance("child", 0.7, np.random.default_rng(0))
    clip = saved(folder / "clip.wav", sound, [Segment(0, 0.7, "child")], [0, 0.7])
    recordings = [conversation(folder, 1, 25), conversation(folder, 2, 15), clip]
    data = rows([*recordings, labelled_until(conversation(folder, 3, 5), 0)], settings)
    model = Frames(Target(), settings)
    model.fit(Training(data.take(np.array([0, 2, 3])), data.take(np.array([1]))))
    return model


def test_a_reloaded_model_segments_as_it_was_evaluated(model, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(framing, "BLOCK", 1000)
    truth = conversation(tmp_path, 4, 31.31)
    new = labelled_until(truth, 0)
    model.save(tmp_path)
    segments = applied(Frames.load(tmp_path, Target(), settings)).segment(new).segments
    assert segments == to_segments(model.predict(rows([new], settings))[0], new.duration)
    assert error(truth, segments) < 0.15
    assert segments[-1].end == pytest.approx(31.31, abs=0.05)
    assert {(s.kind, s.source) for s in segments} == {("speech", "automatic")}


def test_the_level_of_a_recording_does_not_matter(model, tmp_path):
    truth = conversation(tmp_path, 5, 15)
    quiet = saved(tmp_path / "quiet.wav", truth.samples() / 20)
    assert error(truth, applied(model).segment(quiet).segments) < 0.15


@pytest.mark.parametrize("samples", [0, 1, 150, 8000, 100_000])
def test_digital_silence_of_any_length_has_no_segments(model, tmp_path, samples):
    result = applied(model).segment(saved(tmp_path / "silent.wav", np.zeros(samples)))
    assert (result.segments, len(result.verdict.uncertain)) == ([], 0)


def test_a_file_under_a_second(model, tmp_path):
    sound = utterance("adult", 0.6, np.random.default_rng(1))
    [segment] = applied(model).segment(saved(tmp_path / "short.wav", sound)).segments
    assert segment.speaker == "adult"
    assert 0.4 < segment.end - segment.start <= 0.6


def test_labels_correct_the_rest_of_their_recording(model, tmp_path):
    usual = conversation(tmp_path, 8, 60)
    swap = {"child": "adult", "adult": "child"}
    truth = replace(usual, segments=[s._replace(speaker=swap[s.speaker]) for s in usual.segments])
    begun = labelled_until(truth, 25)
    result = applied(model).segment(begun)
    assert [s for s in result.segments if s.start < 25] == begun.segments
    assert (np.array(result.verdict.uncertain) >= 25).all()
    assert error(truth, result.segments, start=25) < 0.25


def test_remixed_labels_follow_the_sound_and_come_from_annotated_time_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("vocalmark.segmenter.frames.remix.degrade", lambda samples, rng: samples)
    made = scenes(labelled_until(conversation(tmp_path, 9, 40, noise=0), 12), gain=1.0, seed=0)
    for _ in range(12):
        samples, segments = next(made)
        sounding = np.abs(samples).reshape(-1, 320).max(axis=1) > 0.002
        labelled = contains(spans_of(segments), (np.arange(len(sounding)) + 0.5) / 50)
        assert (sounding == labelled).mean() > 0.97


def test_a_raised_adult_has_a_higher_pitch_and_the_same_formant(tmp_path):
    pulses = np.diff(np.floor(np.arange(2 * RATE) * 125 / RATE), prepend=0)
    pole = 0.95 * np.exp(2j * np.pi * 1500 / RATE)
    vowel = 0.1 * lfilter([1], np.poly([pole, pole.conj()]), pulses)
    [(sound, [segment])] = raised_adult(
        saved(tmp_path / "a.wav", vowel, [Segment(0, 2, "adult")], [0, 2]), 1.0
    )
    factor = 2 / segment.end
    assert factor > 1.2
    assert len(sound) == pytest.approx(segment.end * RATE, abs=2)
    lags = np.arange(80, 140)
    assert RATE / lags[np.argmax([sound[lag:] @ sound[:-lag] for lag in lags])] == pytest.approx(
        125 * factor, rel=0.02
    )
    strongest = np.fft.rfftfreq(len(sound), 1 / RATE)[np.abs(np.fft.rfft(sound)).argmax()]
    assert strongest == pytest.approx(1500, abs=150)
