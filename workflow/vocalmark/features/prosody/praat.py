"""Praat's pitch and formants on a stretch, with the values that it gives there on the whole recording.

Praat centres its frames in whatever sound it is given, judges silence against that sound's peak, and
picks pitch candidates along a best path. So each excerpt is cut to fall on the whole recording's frames,
carries the recording's peak, and reaches past the frames that are wanted.
"""

import math
from typing import NamedTuple

import numpy as np

from vocalmark.audio.wav import RATE
from vocalmark.recording import Recording

STEP = 0.01  # s
PITCH_FLOOR, PITCH_CEILING = 60.0, 1600.0  # Hz
PITCH_WINDOW = 3 / PITCH_FLOOR  # s: Praat takes three periods
PATH_CONTEXT = 25  # frames on each side, within which the best path has settled
FORMANT_RATE = 11_000  # Hz: Praat resamples to twice its highest formant
FORMANT_WINDOW = 0.04  # s; the Gaussian window is twice as long
RESAMPLING_CONTEXT = 8  # frames on each side: half a formant window, and room for the filter to ring out


class Grid(NamedTuple):
    """The frames that Praat lays over a whole sound: as many as fit, centred."""

    samples: int
    rate: int  # Hz
    window: float  # s

    @property
    def frames(self) -> int:
        # In Praat's order of operations, because its rounding decides whether the last frame fits.
        return max(math.floor((self.samples * (1 / self.rate) - self.window) / STEP) + 1, 0)

    @property
    def hop(self) -> int:
        return round(STEP * self.rate)

    def centre(self, frame: int) -> float:
        """In samples from the start."""
        return (self.samples + (2 * frame - self.frames + 1) * self.hop) / 2

    def frame_at(self, times: np.ndarray) -> np.ndarray:
        """The first frame whose centre is not before each time."""
        position = np.round((times * self.rate - self.centre(0)) / self.hop, 6)
        return np.ceil(position).astype(int).clip(0, self.frames)

    def excerpt(self, first: int, stop: int) -> tuple[int, int]:
        """The samples over which Praat lays just these frames. No frame reaches the outer few."""
        reach = round((self.window + STEP / 2) * self.rate / 2)
        return math.floor(self.centre(first) - reach), math.ceil(self.centre(stop - 1) + reach)


def pitch_grid(recording: Recording) -> Grid:
    return Grid(round(recording.duration * RATE), RATE, PITCH_WINDOW)


def padded_samples(recording: Recording, first: int, stop: int) -> np.ndarray:
    """Samples by index, with zeros outside the file."""
    samples = recording.samples(first / RATE, stop / RATE).astype(float)
    return _slice(samples, min(first, 0), stop - max(first, 0))


def pitch(recording: Recording, first: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
    """Frequency and voicing strength of these frames of the pitch grid; NaN where unvoiced."""
    import parselmouth

    grid = pitch_grid(recording)
    low, high = max(first - PATH_CONTEXT, 0), min(stop + PATH_CONTEXT, grid.frames)
    samples = padded_samples(recording, *grid.excerpt(low, high))
    samples[:2] = samples[2:].mean() + np.array([recording.peak, -recording.peak])
    track = parselmouth.Sound(samples, RATE).to_pitch(STEP, PITCH_FLOOR, PITCH_CEILING)
    chosen = track.selected_array[first - low : stop - low]
    voiced = np.where(chosen["frequency"] > 0, 1.0, np.nan)
    return chosen["frequency"] * voiced, chosen["strength"] * voiced


def formants(recording: Recording, first: int, stop: int) -> np.ndarray:
    """F1, F2 and their bandwidths, read at the times of these frames of the pitch grid: [frame, 4]."""
    import parselmouth

    source = pitch_grid(recording)
    grid = Grid(
        math.floor(source.samples * (1 / RATE) * FORMANT_RATE + 0.5), FORMANT_RATE, 2 * FORMANT_WINDOW
    )
    if not grid.frames:
        return np.full((stop - first, 4), np.nan)
    times = source.centre(first) / RATE + STEP * np.arange(stop - first)

    # Whole hops are left off each end, so that the new samples fall where the whole recording's do.
    hops_before = max(math.floor(times[0] / STEP) - RESAMPLING_CONTEXT, 0)
    hops_after = max(math.floor((source.samples / RATE - times[-1]) / STEP) - RESAMPLING_CONTEXT, 0)
    samples = padded_samples(recording, hops_before * source.hop, source.samples - hops_after * source.hop)
    resampled = parselmouth.Sound(samples, RATE).resample(FORMANT_RATE)

    low, high = grid.frame_at(times[[0, -1]] + [-1.5 * STEP, 1.5 * STEP])
    low = min(low, grid.frames - 1)
    begin, end = (edge - hops_before * grid.hop for edge in grid.excerpt(low, max(high, low + 1)))
    start_time = hops_before * STEP + resampled.x1 + (begin - 0.5) / FORMANT_RATE
    sound = parselmouth.Sound(_slice(resampled.values[0], begin, end), FORMANT_RATE, start_time)
    track = sound.to_formant_burg(STEP, window_length=FORMANT_WINDOW)
    readers = (track.get_value_at_time, track.get_bandwidth_at_time)
    return np.array(
        [[read(number, time) for read in readers for number in (1, 2)] for time in times.tolist()]
    )


def _slice(samples: np.ndarray, first: int, stop: int) -> np.ndarray:
    """samples[first:stop], with zeros before the start and past the end."""
    result = np.zeros(stop - first)
    inside = samples[max(first, 0) : max(stop, 0)]
    result[max(-first, 0) :][: len(inside)] = inside
    return result
