"""Correlations between a label and many measures, tested by shuffling children."""

from typing import NamedTuple

import numpy as np

from vocalmark.evaluation.resampling import shuffle_rows


class Correlations(NamedTuple):
    r: np.ndarray
    p: np.ndarray  # two-sided
    p_corrected: np.ndarray  # against each shuffle's largest correlation, which allows for testing them all


def correlate(
    measures: np.ndarray,
    labels: np.ndarray,
    child: np.ndarray,
    count: int,
    seed: int,
    visit: np.ndarray | None = None,
) -> Correlations:
    """Pearson's r of each column of `measures` [row, column], over the rows where it is known."""
    known = np.isfinite(measures)
    shuffled = np.column_stack(
        [labels, labels[shuffle_rows(labels, child, count, np.random.default_rng(seed), visit=visit)]]
    )
    shuffled = shuffled - labels.mean()
    with np.errstate(divide="ignore", invalid="ignore"):
        rows = known.sum(axis=0)
        centred = np.where(known, measures - np.where(known, measures, 0).sum(axis=0) / rows, 0)
        spread = known.T @ shuffled**2 - (known.T @ shuffled) ** 2 / rows[:, None]
        r = centred.T @ shuffled / np.sqrt((centred**2).sum(axis=0)[:, None] * spread)
    r[
        (rows < 3)
        | (
            np.ptp(np.where(known, measures, measures[known.argmax(axis=0), np.arange(len(rows))]), axis=0)
            == 0
        )
    ] = np.nan
    size = np.nan_to_num(np.abs(r))
    reached = (size >= size[:, :1] - 1e-9, size.max(axis=0) >= size[:, :1] - 1e-9)
    p, corrected = (
        np.where(np.isfinite(r[:, 0]) & (count > 0), hits.mean(axis=1), np.nan) for hits in reached
    )
    return Correlations(r[:, 0], p, corrected)
