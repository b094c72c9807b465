"""A new melody and pace for a voice, with its formants kept: pitch-synchronous overlap-add."""

from collections.abc import Callable

import numpy as np

from vocalmark.corpus.audio.wav import RATE

LONGEST_PERIOD = RATE // 60  # samples
GRAIN = 120  # samples, of sound with no pitch
# From the new times in seconds, and the old log pitch less its median, to the new log pitch.
Melody = Callable[[np.ndarray, np.ndarray], np.ndarray]


def repitched(
    samples: np.ndarray, pulses: np.ndarray, melody: Melody, stretch: float, rng: np.random.Generator
) -> np.ndarray:
    """`stretch` times as long. Praat does the same, but too slowly to make each training example anew."""
    edges = np.r_[0, pulses[(pulses > 0) & (pulses < len(samples) - 1)], len(samples) - 1]
    gaps = np.diff(edges)
    grains = np.where(gaps < LONGEST_PERIOD, 1, gaps // GRAIN)
    marks = edges[:-1].repeat(grains) + _counted(grains) * gaps.repeat(grains) // grains.repeat(grains)
    marks, voiced = np.r_[marks, edges[-1]], (gaps < LONGEST_PERIOD).repeat(grains)
    voiced[[0, -1]] = False
    if voiced.sum() < 4:
        return samples
    periods = np.diff(marks)
    old = np.log(RATE / periods)
    hertz = np.exp(melody(marks[:-1] * stretch / RATE, (old - np.median(old[voiced])) * voiced))
    # Noise that is repeated at even steps would buzz.
    wanted = np.where(voiced, RATE / hertz.clip(60, 1100), periods * rng.uniform(0.8, 1.2, len(periods)))
    phase = np.r_[0, np.cumsum(periods * stretch / wanted)]
    sources = np.interp(np.arange(int(phase[-1]) + 1), phase, marks)
    nearest = np.searchsorted((marks[1:] + marks[:-1]) / 2, sources).clip(max=len(periods) - 1)
    centres = np.where(voiced[nearest], marks[nearest], sources.astype(int))
    steps = np.maximum(np.diff((sources * stretch).round().astype(int)), 1)
    widths = np.where(voiced[nearest[:-1]], np.minimum(steps, periods[nearest[:-1]]), steps).repeat(steps)

    def half(centres: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        taper = np.cos(np.pi / 2 * np.minimum(np.abs(offsets) / widths, 1).astype(np.float32)) ** 2
        return samples.take(centres.repeat(steps) + offsets, mode="clip") * taper

    after = _counted(steps)
    return half(centres[:-1], after) + half(centres[1:], after - steps.repeat(steps))


def _counted(lengths: np.ndarray) -> np.ndarray:
    """From 0 up to each length in turn."""
    return np.arange(lengths.sum()) - (np.cumsum(lengths) - lengths).repeat(lengths)
