"""How loud a frame is beside the speech around it. The network takes faint rustles for voices."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, uniform_filter1d
from scipy.special import expit

from vocalmark.segmenter.grid import FRAME_RATE
from vocalmark.segmenter.shipped.spectra import ABOVE_RUMBLE

AROUND = 20 * FRAME_RATE + 1  # frames
FAINT, PER_DECIBEL = -8.0, 0.15  # dB under that speech from which a voice is doubted; log-odds that it loses
SMOOTHING = 1.5  # frames


def voiced(odds: np.ndarray, spectra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's chance of a voice, given the network's log-odds, and its dB from the speech around it."""
    level, sure = (
        10 * np.log10(np.exp(spectra[:, ABOVE_RUMBLE], dtype=np.float32).mean(axis=1)),
        expit(odds, dtype=float) ** 8 + 1e-6,
    )
    relative = maximum_filter1d(level, 5) - uniform_filter1d(sure * level, AROUND) / uniform_filter1d(
        sure, AROUND
    )
    return expit(gaussian_filter1d(odds + PER_DECIBEL * np.minimum(relative - FAINT, 0), SMOOTHING)), relative
