"""What is measured in each 40 ms frame of a vocalization."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocalmark import intervals
from vocalmark.audio.wav import RATE
from vocalmark.features.prosody import praat
from vocalmark.recording import Recording
from vocalmark.vocalizations import ENERGY_FLOOR, HOP, HOPS_PER_FRAME

FRAME = HOP * HOPS_PER_FRAME  # samples
SLOPE_BANDS = {"slope_low": (20, 500), "slope_high": (500, 1500)}  # Hz
LONGEST_EXCERPT = 3000  # frames analysed at once, which bounds memory

Tracks = dict[str, np.ndarray]
TRACKS = ("pitch", "voicing", "f1", "f2", "bandwidth1", "bandwidth2", "energy", "zcr", *SLOPE_BANDS)


def tracks_of(recording: Recording, vocalizations: intervals.Spans) -> Iterator[Tracks]:
    """For each of these sorted, disjoint spans, the values of the frames whose centres lie in it."""
    bounds = praat.pitch_grid(recording).frame_at(vocalizations)
    # Neighbours share one analysis where their contexts would meet.
    apart = bounds[1:, 0] - bounds[:-1, 1] > praat.PATH_CONTEXT
    full = np.diff(bounds[:, 0] // LONGEST_EXCERPT) > 0
    for group in np.split(bounds, np.flatnonzero(apart | full) + 1) if len(bounds) else []:
        first, stop = int(group[0, 0]), int(group[-1, 1])
        parts = [
            _analyse(recording, at, min(at + LONGEST_EXCERPT, stop))
            for at in range(first, stop, LONGEST_EXCERPT)
        ]
        table = np.concatenate([np.empty((0, len(TRACKS))), *parts])
        for low, high in group - first:
            yield dict(zip(TRACKS, table[low:high].T, strict=True))


def _analyse(recording: Recording, first: int, stop: int) -> np.ndarray:
    """One row per frame, one column per name in TRACKS."""
    pitch, voicing = praat.pitch(recording, first, stop)
    formants = np.full((stop - first, 4), np.nan)
    formants[pitch > 0] = praat.formants(recording, first + np.flatnonzero(pitch > 0))

    begin = praat.pitch_grid(recording).middles(np.array([first]))[0] - FRAME // 2
    samples = praat.padded_samples(recording, begin, begin + (stop - first - 1) * HOP + FRAME)
    frames = sliding_window_view(samples, FRAME)[::HOP]
    power = np.einsum("ij,ij->i", frames, frames) / FRAME
    energy = 10 * np.log10(np.maximum(power, ENERGY_FLOOR) / max(recording.background, ENERGY_FLOOR))
    crossings = sliding_window_view(np.diff(samples < 0), FRAME - 1)[::HOP].sum(axis=1) / FRAME
    spectral = np.column_stack([energy, crossings, *_slopes(frames)])
    spectral[power == 0] = np.nan
    return np.column_stack([pitch, voicing, formants, spectral])


def _slopes(frames: np.ndarray) -> Iterator[np.ndarray]:
    """The least-squares slope of log10 power against frequency in Hz, in each band."""
    spectra = np.fft.rfft(frames * np.hamming(FRAME))
    frequencies = np.fft.rfftfreq(FRAME, 1 / RATE)
    for low, high in SLOPE_BANDS.values():
        band = (frequencies >= low) & (frequencies <= high)
        centred = frequencies[band] - frequencies[band].mean()
        yield np.log10(np.abs(spectra[:, band]) ** 2 + ENERGY_FLOOR) @ centred / (centred @ centred)
