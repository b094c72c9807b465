"""New conversations out of one recording's labelled turns, with other voices, rooms and noises."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import soxr

from vocalmark.audio.wav import RATE
from vocalmark.intervals import Spans, as_spans, merge, overlap
from vocalmark.recording import Recording
from vocalmark.segments import Segment, spans_of

SCENE = 10 * RATE  # samples that share a room, a microphone and a pair of voices
LONGEST_TURN = 5.0  # s; longer stretches are cut
FADE = RATE // 100  # samples at each end of a turn
# Playing faster raises pitch and formants alike, as a smaller body does.
SPEEDS = {"child": (0.94, 1.25), "adult": (0.88, 1.06)}
MIXED_SPEEDS, PAUSE_SPEEDS = (0.95, 1.06), (0.8, 1.25)
LONGEST_OVERLAP = 1.2  # s
INTERRUPTIONS = 0.35  # share of turns that start before the last has ended
WAILS = 0.4  # share of scenes with a made-up cry, since a short annotation often holds no real one
EMPTY = 0.06  # share of scenes that are made of pauses alone
TURN_GAIN = 5.0  # dB, either way
SCENE_GAIN = 8.0  # dB, either way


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
        elif rng.random() < WAILS:
            wail, at = _wail(rng) * _decibels(rng.uniform(-34, -14)), int(rng.integers(SCENE * 3 // 4))
            samples[at : at + len(wail)] += wail
            segments.append(Segment(at / RATE, (at + len(wail)) / RATE, "child", "nonverbal"))
        yield _degrade(samples, rng), segments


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
        sound = sound * ramp * ramp[::-1] * _decibels(rng.uniform(-TURN_GAIN, TURN_GAIN))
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


def _decibels(gain: float | np.ndarray) -> np.ndarray:
    return 10 ** (np.asarray(gain) / 20)


def _colour(hertz: np.ndarray, spread: float, rng: np.random.Generator) -> np.ndarray:
    """A smooth random frequency response, with about `spread` dB between its bands."""
    return _decibels(
        np.interp(np.log(hertz + 1), np.log(np.geomspace(60, 8000, 8)), rng.normal(0, spread, 8))
    )


def _degrade(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same sound in another room, among other noises, through another microphone."""
    from scipy import fft

    size = SCENE + RATE * 2  # room for the echo
    hertz = fft.rfftfreq(size, 1 / RATE)
    level = np.percentile(np.abs(samples[::16]), 95)
    if level > 0:
        for _ in range(rng.poisson(1.0)):
            knock = _knock(rng) * level * _decibels(rng.uniform(-15, 6))
            at = rng.integers(SCENE - len(knock))
            samples[at : at + len(knock)] += knock
    spectrum = fft.rfft(samples, size)
    if rng.random() < 0.4:
        echo = rng.standard_normal(RATE) * _decibels(-60 * np.arange(RATE) / RATE / rng.uniform(0.15, 0.7))
        echo *= _decibels(rng.uniform(-12, 3)) / np.linalg.norm(echo)
        echo[0] = 1
        spectrum *= fft.rfft((echo / np.linalg.norm(echo)).astype(np.float32), size)
    if rng.random() < 0.5:
        noise = rng.standard_normal(2 * len(hertz), np.float32).view(np.complex64)
        noise *= _colour(hertz, 5, rng) * (hertz + 50) ** -rng.uniform(0, 1)
        spectrum += noise * (size / 2**0.5 / np.linalg.norm(noise) * level * _decibels(-rng.uniform(15, 40)))
    spectrum *= _colour(hertz, 3, rng) * _decibels(rng.uniform(-SCENE_GAIN, SCENE_GAIN))
    if rng.random() < 0.25:
        spectrum /= 1 + (hertz / rng.uniform(3200, 7000)) ** 24
    if rng.random() < 0.2:
        spectrum /= 1 + (rng.uniform(100, 350) / (hertz + 1)) ** 4
    return fft.irfft(spectrum, size)[:SCENE]


def _knock(rng: np.random.Generator) -> np.ndarray:
    """A struck or rustled object: noise and a few unrelated resonances that die away."""
    times = np.arange(round(rng.uniform(0.1, 1.5) * RATE)) / RATE
    ringing = np.sin(2 * np.pi * np.exp(rng.uniform(5, 8.8, (4, 1))) * times).mean(axis=0)
    hiss = np.convolve(rng.standard_normal(len(times)), np.hanning(rng.integers(3, 30)), "same")
    share = rng.random()
    return (share * 2 * ringing + (1 - share) * hiss / hiss.std()) * np.exp(-5 * times / times[-1])


def _wail(rng: np.random.Generator) -> np.ndarray:
    """A long, high, arching and unsteady tone with harmonics, as in an infant's cry. Its RMS is 1."""
    phase = np.linspace(0, 1, round(rng.uniform(0.4, 2.0) * RATE))

    def drift(points: int | np.integer, spread: float) -> np.ndarray:
        return np.exp(np.interp(phase, np.linspace(0, 1, points), rng.normal(0, spread, points)))

    arch = np.sin(np.pi * phase).clip(0) ** rng.uniform(0.15, 0.6)
    pitch = rng.uniform(350, 600) * (0.8 + 0.2 * arch) * drift(rng.integers(3, 12), 0.08)
    pitch *= drift(200, rng.uniform(0, 0.05))
    angle, tone = np.cumsum(2 * np.pi * pitch / RATE).astype(np.float32), np.zeros(len(phase))
    formants = np.array([1100, 2900, 4600]) * rng.uniform(0.75, 1.35, 3)  # Hz
    heights, tilt = _decibels(rng.uniform(0, 22, 3)), rng.uniform(0.3, 1.8)
    for number in range(1, int(RATE / 2 / pitch.max()) + 1):
        resonance = 1 + heights @ (1 / (1 + ((number * pitch.mean() - formants) / 300) ** 2))
        tone += resonance * number**-tilt * drift(5, 0.5) * np.sin(number * angle)
    breath = np.convolve(
        rng.normal(0, rng.uniform(0, 0.2), len(tone)), np.hanning(rng.integers(3, 9)), "same"
    )
    sound = (tone / tone.std() + breath) * arch * drift(rng.integers(4, 20), 0.5)
    return sound / sound.std()
