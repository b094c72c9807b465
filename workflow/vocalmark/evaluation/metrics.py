"""Metrics as functions of sums, so that thousands of resamples cost one matrix product."""

import numpy as np

from vocalmark.models.base import Target

LOWER_IS_BETTER = ("rmse", "nrmse", "mae", "detection_error", "identification_error")


def headline(target: Target) -> str:
    return "uar" if target.classes else "r"


def sums(target: Target, truth: np.ndarray, output: np.ndarray, cell: np.ndarray, cells: int) -> np.ndarray:
    """[cell, component]: what `statistics` needs of the rows in each cell. The arrays broadcast."""
    if target.classes:
        size = len(target.classes)
        index = (cell * size + truth.astype(int)) * size + output.argmax(axis=-1)
        return np.bincount(index.ravel(), minlength=cells * size**2).reshape(cells, -1).astype(float)
    cell, true, guess = (
        a.ravel() for a in np.broadcast_arrays(cell, truth.astype(float), output.astype(float))
    )
    parts = (np.ones(len(cell)), true, guess, true**2, guess**2, true * guess, np.abs(true - guess))
    return np.stack([np.bincount(cell, part, cells) for part in parts], axis=-1)


def statistics(target: Target, totals: np.ndarray, span: np.ndarray | float) -> dict[str, np.ndarray]:
    """Every metric from summed components; NaN where undefined. `span` is the range of the true scores."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if target.classes:
            size = len(target.classes)
            return _of_classes(totals.reshape(*totals.shape[:-1], size, size), target.classes)
        return _of_scores(totals, span)


def _of_scores(totals: np.ndarray, span: np.ndarray | float) -> dict[str, np.ndarray]:
    _, true, guess, true2, guess2, product, absolute = np.moveaxis(totals / totals[..., :1], -1, 0)
    true_var, guess_var, covariance = true2 - true**2, guess2 - guess**2, product - true * guess
    varies = true_var > 1e-12 * true2
    r = np.where(guess_var > 1e-12 * guess2, covariance / np.sqrt(true_var * guess_var), 0.0)
    rmse = np.sqrt(np.maximum(true2 - 2 * product + guess2, 0))
    return {
        "r": np.where(varies, r.clip(-1, 1), np.nan),
        "rmse": rmse,
        "nrmse": np.where(varies, rmse / span, np.nan),
        "ccc": np.where(varies, 2 * covariance / (true_var + guess_var + (true - guess) ** 2), np.nan),
        "mae": absolute,
    }


def _of_classes(confusion: np.ndarray, classes: tuple[str, ...]) -> dict[str, np.ndarray]:
    hits, true, said = np.diagonal(confusion, axis1=-2, axis2=-1), confusion.sum(-1), confusion.sum(-2)
    count, present = true.sum(-1), (true > 0).sum(-1)
    recall, f1 = hits / true, 2 * hits / (true + said)
    spread = np.sqrt((count**2 - (said**2).sum(-1)) * (count**2 - (true**2).sum(-1)))
    mcc = np.where(spread > 0, (hits.sum(-1) * count - (true * said).sum(-1)) / spread, 0.0)
    uar = np.where(present > 1, np.nansum(recall, -1) / present, np.nan)
    values = {
        "uar": uar,
        "balanced_accuracy": uar,
        "accuracy": hits.sum(-1) / count,
        "macro_f1": np.nansum(f1, -1) / (true + said > 0).sum(-1),
        "mcc": np.where(present > 1, mcc, np.nan),
    }
    if len(classes) == 2:
        values |= {"sensitivity": recall[..., 1], "specificity": recall[..., 0], "recall": recall[..., 1]}
        values |= {"precision": hits[..., 1] / said[..., 1], "f1": f1[..., 1]}
    return values | {f"recall_{name}": recall[..., number] for number, name in enumerate(classes)}


def weighted_auc(
    positive: np.ndarray, score: np.ndarray, child: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The area under the ROC curve for each row of `weights` [resample, child]."""
    _, level = np.unique(score, return_inverse=True)
    if len(weights) > 1:  # 256 levels place an interval as well as a million do
        level = level * min(256, level.max() + 1) // (level.max() + 1)
    present, child = np.unique(child, return_inverse=True)

    def mass(rows: np.ndarray) -> np.ndarray:
        if len(weights) == 1:
            return np.bincount(level[rows], weights[0, present][child[rows]], level.max() + 1)[None]
        counts = np.zeros((len(present), level.max() + 1))
        np.add.at(counts, (child[rows], level[rows]), 1)
        return weights[:, present] @ counts

    cases, controls = mass(positive), mass(~positive)
    with np.errstate(divide="ignore", invalid="ignore"):
        return (cases * (controls.cumsum(1) - controls / 2)).sum(1) / (cases.sum(1) * controls.sum(1))
