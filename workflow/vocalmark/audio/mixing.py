"""How channels become one, and at what level."""

import numpy as np

FULL_SCALE = 32_767 / 32_768
DEAD = 1e-5  # share of the strongest channel's power (-50 dB) under which a channel holds nothing
OPPOSED = -0.1  # correlation with the mix under which a channel is turned over
QUIET = 2.0**-10  # RMS (-60 dB) under which 16 bits would lose detail
RAISED = 2.0**-5  # RMS (-30 dB) that a quiet file is raised towards


class Levels:
    """Running sums over the blocks of a file."""

    def __init__(self, channels: int) -> None:
        self.frames = 0
        self.sums = np.zeros(channels)
        self.products = np.zeros((channels, channels))

    def add(self, block: np.ndarray) -> None:
        channels = np.ascontiguousarray(block.T, dtype=np.float64)
        self.frames += len(block)
        self.sums += channels.sum(axis=1)
        self.products += channels @ channels.T

    def covariance(self) -> np.ndarray:
        means = self.sums / self.frames
        return self.products / self.frames - np.outer(means, means)

    def weights(self) -> np.ndarray:
        """The mean of the live channels, each with the sign under which it adds to the stronger ones."""
        covariance = self.covariance()
        power = np.maximum(np.diag(covariance), 0)
        signs = np.zeros(len(power))
        for channel in np.argsort(-power, kind="stable"):
            if power[channel] >= DEAD * power.max():
                scale = np.sqrt(power[channel] * max(signs @ covariance @ signs, 0))
                signs[channel] = -1 if covariance[channel] @ signs < OPPOSED * scale else 1
        # The first live channel keeps its sign, whichever is strongest.
        return signs * signs[np.flatnonzero(signs)[0]] / np.count_nonzero(signs)


def gain(peak: float, rms: float) -> float:
    """1, unless 16 bits would clip the sound or round it away."""
    if peak > 1:
        return FULL_SCALE / peak
    if 0 < rms < QUIET:
        return float(2 ** max(np.floor(np.log2(min(RAISED / rms, FULL_SCALE / peak))), 0))
    return 1.0
