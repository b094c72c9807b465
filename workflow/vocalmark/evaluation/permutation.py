"""What each metric would be if the labels had nothing to do with the children."""

import numpy as np

from vocalmark.evaluation import metrics
from vocalmark.evaluation.predictions import Null, Predictions
from vocalmark.evaluation.resampling import mean_of_defined, shuffle_rows, varies_within

MOST_CELLS = 2_000_000  # rows times shuffles in memory at once


def can_shuffle(predictions: Predictions) -> bool:
    """Whether labels belong to recordings, and so can move between children."""
    return predictions.averaged_over is None and not varies_within(predictions.recording, predictions.truth)


def null_of(predictions: Predictions, count: int, seed: int) -> dict[str, np.ndarray] | None:
    """Each metric in each shuffle; None if most shuffles leave every label where it was."""
    null = predictions.null if predictions.cross_validated else _fixed(predictions, count, seed)
    assert null is not None
    if (null.truth[null.row, :100] == predictions.truth[:, None]).all(axis=0).mean() > 0.5:
        return None
    values = _per_run(predictions, null.truth, null.row, null.output)
    return {name: runs.ravel() if null.per_run else mean_of_defined(runs) for name, runs in values.items()}


def _fixed(predictions: Predictions, count: int, seed: int) -> Null:
    """Shuffles against the predictions as they are: right where no tested label ever reached a fit."""
    _, first, row = np.unique(predictions.recording, return_index=True, return_inverse=True)
    own, rng = predictions.take(first), np.random.default_rng(seed)
    return Null(
        own.truth[
            shuffle_rows(own.truth, own.child, count, rng, participant=own.participant, visit=own.visit)
        ],
        None,
        row,
        False,
    )


def _per_run(
    predictions: Predictions, truth: np.ndarray, row: np.ndarray, output: np.ndarray | None
) -> dict[str, np.ndarray]:
    """Each metric as [shuffle, run]."""
    run = np.unique(predictions.run, return_inverse=True)[1]
    runs, step, totals = run.max() + 1, max(1, MOST_CELLS // len(run)), []
    for first in range(0, truth.shape[1], step):
        labels = truth[row, first : first + step]
        guesses = predictions.output[:, None] if output is None else output[row, first : first + step]
        cell = np.arange(labels.shape[1]) * runs + run[:, None]
        found = metrics.sums(predictions.target, labels, guesses, cell, labels.shape[1] * runs)
        totals.append(found.reshape(labels.shape[1], runs, -1))
    return metrics.statistics(predictions.target, np.concatenate(totals), float(np.ptp(predictions.truth)))
