"""What the network reads: the power of 96 bands every 20 ms, fine enough to show a high voice's harmonics."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from vocalmark.corpus.audio.wav import RATE
from vocalmark.corpus.recording import Recording
from vocalmark.segmenter.grid import FRAME_RATE

BANDS = 96
ABOVE_RUMBLE = slice(6, None)  # the bands that give the level
STEP = RATE // FRAME_RATE  # samples of a frame, which is the mean of two spectra
WINDOW = 512  # samples
QUIETEST = 1e-9  # a band's power, under that of 16-bit rounding
AT_ONCE = 20 * FRAME_RATE  # frames
TAPER = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def _bank() -> np.ndarray:
    edges, hertz = np.geomspace(960, 8500, BANDS + 2) - 900, fft.rfftfreq(WINDOW, 1 / RATE)
    triangles = np.column_stack(
        [np.interp(hertz, own + np.array([-8, 0, 8]), [0, 1, 0]) for own in sliding_window_view(edges, 3)]
    )
    return (triangles / triangles.sum(axis=0) / 2).astype(np.float32)


BANK = _bank()


def spectra(samples: np.ndarray) -> np.ndarray:
    """Log powers [frame, band]. A last partial frame counts."""
    margin = (WINDOW - STEP // 2) // 2
    padded = np.pad(samples.astype(np.float32), (margin, margin + -len(samples) % STEP), "symmetric")
    powers = np.square(np.abs(fft.rfft(sliding_window_view(padded, WINDOW)[:: STEP // 2] * TAPER)))
    return np.log((powers[::2] + powers[1::2]) @ BANK + QUIETEST)


def read_spectra(recording: Recording, first: int, stop: int) -> np.ndarray:
    """Those of a recording's frames from `first` up to `stop`."""
    found = np.empty((stop - first, BANDS), np.float16)
    for start in range(first, stop, AT_ONCE):
        count, before = min(AT_ONCE, stop - start), min(start, 1)
        samples = recording.samples((start - before) / FRAME_RATE, (start + count + 1) / FRAME_RATE)
        samples = np.pad(samples, (0, max((before + count) * STEP - len(samples), 0)))
        found[start - first :][:count] = spectra(samples)[before : before + count]
    return found
