"""Classes as columns for a linear model to regress on, and its scores back as probabilities.

Arrays are [row, labelling, output], so that one call serves every shuffle of a permutation test.
"""

import numpy as np

from vocalmark.models.base import Target

LEAST_SLOPE = 1e-3  # a model that failed on held-out children still ranks; it is never turned round


def encode(labels: np.ndarray, target: Target) -> np.ndarray:
    if not target.classes:
        return labels[..., None].astype(float)
    indicators = (labels[..., None] == np.arange(len(target.classes))).astype(float)
    return indicators[..., 1:] if len(target.classes) == 2 else indicators


def calibrate(held_out: np.ndarray, encoded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gain and offset that turn centred scores into log odds for equally likely classes.

    This is linear discriminant analysis on the scores of held-out training children.
    """
    share = encoded.mean(axis=0)
    centred = encoded - share
    slope = (held_out * centred).sum(axis=(0, 2)) / np.maximum((centred**2).sum(axis=(0, 2)), 1e-12)
    slope = np.maximum(slope, LEAST_SLOPE)[:, None]
    noise = ((held_out - slope * centred) ** 2).mean(axis=(0, 2))[:, None]
    gain = slope / np.maximum(noise, 1e-3)
    return gain, gain * slope * (share - 0.5)


def probabilities(log_odds: np.ndarray) -> np.ndarray:
    if log_odds.shape[-1] == 1:
        log_odds = np.concatenate([np.zeros_like(log_odds), log_odds], axis=-1)
    odds = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
