"""Whether new rows look like those that a model was trained on."""

from typing import Any

import numpy as np

from vocalmark.models.base import Rows
from vocalmark.models.scaling import Scaler

MOST_ROWS = 2000
MARGIN = 1.5  # over the training rows' own distances, which flatter them
BANDS = 32
SEGMENT = 512  # samples


def describe_training(rows: Rows) -> dict[str, Any] | None:
    """Each feature's mean and spread, and the distance from them beyond which a row is unusual."""
    if not rows.inputs:
        return None
    vectors = _vectors(rows.take(np.arange(0, len(rows), -(-len(rows) // MOST_ROWS))))
    scaler = Scaler.fit(vectors)
    limit = MARGIN * np.quantile((scaler(vectors) ** 2).mean(axis=1), 0.97)
    return {
        "mean": scaler.mean.tolist(),
        "spread": np.nan_to_num(scaler.spread, posinf=0).tolist(),
        "limit": float(limit),
    }


def strangeness(rows: Rows, training: dict[str, Any] | None) -> np.ndarray:
    """Per row; above 1 is unlike the training data."""
    if not training or not training["limit"]:
        return np.zeros(len(rows))
    spread = np.array(training["spread"])
    scaler = Scaler(np.array(training["mean"]), np.where(spread > 0, spread, np.inf))
    return (scaler(_vectors(rows)) ** 2).mean(axis=1) / training["limit"]


def _vectors(rows: Rows) -> np.ndarray:
    inputs = (rows.inputs[name] for name in sorted(rows.inputs))
    return np.hstack(
        [
            np.array([_summary(row) for row in values]) if values.dtype == object else values
            for values in inputs
        ]
    )


def _summary(sequence: np.ndarray) -> np.ndarray:
    if sequence.ndim > 1:
        return (
            np.ma.masked_invalid(sequence.reshape(-1, sequence.shape[-1]).astype(np.float32))
            .mean(axis=0)
            .filled(np.nan)
        )
    # A waveform: the shape of its spectrum.
    segments = np.pad(sequence.astype(float), (0, SEGMENT - len(sequence) % SEGMENT)).reshape(-1, SEGMENT)
    power = (np.abs(np.fft.rfft(segments * np.hanning(SEGMENT))[:, 1:]) ** 2).mean(axis=0)
    levels = np.log(power.reshape(BANDS, -1).mean(axis=1) + 1e-12)
    return levels - levels.mean()
