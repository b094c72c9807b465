"""New conversations out of one recording's labelled turns, with other voices, rooms and noises."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from vocalmark.corpus.audio.wav import RATE
from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import Segment, spans_of
from vocalmark.intervals import Spans, as_spans, intersect, merge, overlap
from vocalmark.segmenter.frames.sounds import cry, decibels, degrade

SCENE = 10 * RATE  # samples that share a room, a microphone and a pair of voices
LONGEST_TURN = 5.0  # s; longer stretches are cut
FADE = RATE // 100  # samples at each end of a turn
# Playing faster raises pitch and formants alike, as a smaller body does.
SPEEDS = {"child": (0.94, 1.25), "adult": (0.88, 1.06)}
MIXED_SPEEDS, PAUSE_SPEEDS = (0.95, 1.06), (0.8, 1.25)
LONGEST_OVERLAP = 1.2  # s
RAISED_PITCH = (1.1, 1.45)
TAPER = np.hanning(513)[:-1]
ENVELOPE_TERMS = 26  # of the cepstrum; too few to follow the harmonics of a pitch under 600 Hz
INTERRUPTIONS = 0.35  # share of turns that start before the last has ended
CRIES = 0.4  # share of scenes with a made-up cry, since a short annotation often holds no real one
EMPTY = 0.06  # share of scenes that are made of pauses alone
TURN_GAIN = 5.0  # dB, either way


def scenes(recording: Recording, gain: float, seed: int) -> Iterator[tuple[np.ndarray, list[Segment]]]:
    """Endless scenes of SCENE samples, each with its segments. `gain` brings speech to the usual level."""
    rng = np.random.default_rng(seed)
    turns = as_spans(_turns(recording))
    pauses = turns[overlap(turns, spans_of(recording.segments)) == 0]
    all_turns, all_pauses = _shuffled(turns, rng), _shuffled(pauses, rng)
    while True:
        source = all_pauses if len(pauses) and rng.random() < EMPTY else all_turns
        samples, segments = _conversation(recording, source, rng)
        samples *= gain
        if not segments and rng.random() < 0.5:
            # A recording in which nobody speaks is brought to the level of speech as well.
            samples *= min(0.1 / (samples.std() + 1e-9), 100)
        elif rng.random() < CRIES:
            wail, at = cry(rng) * decibels(rng.uniform(-34, -14)), int(rng.integers(SCENE * 3 // 4))
            samples[at : at + len(wail)] += wail
            segments.append(Segment(at / RATE, (at + len(wail)) / RATE, "child", "nonverbal"))
        yield degrade(samples, rng), segments


def raised_adult(recording: Recording, gain: float) -> Iterator[tuple[np.ndarray, list[Segment]]]:
    """Each of the adult's turns at a higher pitch, as in speech to small children, with the same formants."""
    rng, turns = np.random.default_rng(0), as_spans(_turns(recording))
    adult, others = spans_of(recording.segments, "adult"), spans_of(recording.segments, "child", "other")
    for start, end in rng.permutation(turns[(overlap(turns, adult) > 0) & (overlap(turns, others) == 0)]):
        factor = rng.uniform(*RAISED_PITCH)
        sound = lower_formants(soxr.resample(recording.samples(start, end), RATE * factor, RATE), factor)
        yield (
            sound * gain,
            [Segment(a, b, "adult") for a, b in (intersect(adult, [start, end]) - start) / factor],
        )


def _shuffled(turns: Spans, rng: np.random.Generator) -> Iterator[list[float]]:
    while True:
        yield from rng.permutation(turns).tolist()


def _conversation(
    recording: Recording, turns: Iterator[list[float]], rng: np.random.Generator
) -> tuple[np.ndarray, list[Segment]]:
    """Turns laid end to end, some as interruptions. Each speaker keeps one speed."""
    samples, segments = np.zeros(SCENE, np.float32), []
    speeds = {frozenset([who]): np.exp(rng.uniform(*np.log(limits))) for who, limits in SPEEDS.items()}
    filled, voice_end = 0, 0  # samples; where the last turn's sound ends, and its voice
    last: frozenset[str] = frozenset()
    while filled < SCENE:
        start, end = next(turns)
        inside = [s for s in recording.segments if s.start < end and s.end > start]
        voices = frozenset(s.speaker for s in inside)
        speed = speeds.get(voices) or rng.uniform(*(MIXED_SPEEDS if voices else PAUSE_SPEEDS))
        first = max(filled - FADE, 0)
        if voices and last and not voices & last and rng.random() < INTERRUPTIONS:
            early = max(inside[0].start - start, 0) / speed + rng.uniform(0, LONGEST_OVERLAP)
            first = max(voice_end - round(early * RATE), 0)
        sound = soxr.resample(recording.samples(start, end), RATE * speed, RATE, "LQ")
        ramp = np.minimum(np.arange(len(sound)) / FADE, 1) ** 0.5
        sound = sound * ramp * ramp[::-1] * decibels(rng.uniform(-TURN_GAIN, TURN_GAIN))
        samples[first : first + len(sound)] += sound[: SCENE - first]
        placed = [
            s._replace(
                start=first / RATE + (max(s.start, start) - start) / speed,
                end=first / RATE + (min(s.end, end) - start) / speed,
            )
            for s in inside
        ]
        segments += placed
        filled = max(filled + 1, first + len(sound))
        voice_end, last = round(max((s.end for s in placed), default=0) * RATE), voices
    return samples, segments


def lower_formants(sound: np.ndarray, factor: float) -> np.ndarray:
    """Undo what playing `factor` times as fast did to the spectrum's envelope, but not to the pitch."""
    spectra = np.fft.rfft(sliding_window_view(np.pad(sound, (384, 512)), 512)[::128] * TAPER)
    cepstra = np.fft.irfft(np.log(np.abs(spectra) + 1e-3 * np.abs(spectra).max(axis=1, keepdims=True) + 1e-9))
    cepstra[:, ENVELOPE_TERMS : 1 - ENVELOPE_TERMS] = 0
    envelope = np.fft.rfft(cepstra).real
    source = np.minimum((np.arange(257) * factor).round().astype(int), 256)
    quarters = (np.fft.irfft(spectra * np.exp(envelope[:, source] - envelope)) * TAPER).reshape(-1, 4, 128)
    added = sum(quarters[3 - shift : len(quarters) - shift, shift] for shift in range(4))
    return np.ravel(added)[: len(sound)] / 1.5


def _turns(recording: Recording) -> list[tuple[float, float]]:
    """The labelled time, cut in the pauses, so that an utterance keeps its onset and its echo."""
    voiced = merge(spans_of(recording.segments))
    pauses = np.column_stack([voiced[:-1, 1], voiced[1:, 0]])
    margin = np.minimum(np.diff(pauses).ravel() / 2, 0.5)
    cuts = np.unique(np.r_[pauses[:, 0] + margin, pauses[:, 1] - margin].round(3))
    turns: list[tuple[float, float]] = []
    for first, last in recording.annotated:
        for start, end in pairwise([first, *cuts[(cuts > first) & (cuts < last)], last]):
            turns += pairwise(np.linspace(start, end, int((end - start) // LONGEST_TURN) + 2))
    return turns
