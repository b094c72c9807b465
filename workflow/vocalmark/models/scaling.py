"""Standardising features with what the training rows alone say."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from vocalmark.models.base import Arrays

LIMIT = 5.0  # standard deviations; one wild value must not decide a prediction


@dataclass(frozen=True)
class Scaler:
    """Z-scores along the last axis. A missing value becomes the mean."""

    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        flat = values.reshape(-1, values.shape[-1]).astype(np.float64)
        flat[~np.isfinite(flat)] = np.nan
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # columns of NaN alone
            mean, spread = np.nan_to_num(np.nanmean(flat, axis=0)), np.nanstd(flat, axis=0)
        # A column that never varied in training says nothing, whatever it holds later.
        return cls(mean, np.where(spread > 1e-7 * np.abs(mean), spread, np.inf))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return np.clip(np.nan_to_num((values - self.mean) / self.spread), -LIMIT, LIMIT)

    def state(self) -> Arrays:
        return {"mean": self.mean, "spread": self.spread}
