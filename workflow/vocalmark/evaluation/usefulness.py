"""Beyond a model's accuracy: its calibration, its error bars, and its reliability over visits."""

from collections.abc import Iterator

import numpy as np
from scipy.special import stdtrit

from vocalmark.evaluation.predictions import Predictions
from vocalmark.evaluation.resampling import FEWEST_CHILDREN, bootstrap_weights, interval
from vocalmark.evaluation.statistics import Method, Row, describe, number
from vocalmark.models.base import Target

COVERAGE = 0.9  # of a prediction interval
BINS = 8
FEWEST_PER_FIT = 4  # children with two visits
FEWEST_CONFORMAL = 9  # children; with fewer, even the largest error covers less than 90%


def _row(name: str, value: float, samples: np.ndarray, predictions: Predictions, note: str) -> Row:
    low, high = interval(samples, len(predictions.children))
    counts = {
        "n_participants": len(np.unique(predictions.participant)),
        "n_recordings": len(np.unique(predictions.recording)),
    }
    return {"statistic": name, "value": number(value), "low": low, "high": high, "note": note} | counts


def _mean_row(
    name: str, values: np.ndarray, weight: np.ndarray, predictions: Predictions, seed: int, note: str
) -> Row:
    child = np.searchsorted(predictions.children, predictions.child)
    totals, counts = np.bincount(child, values * weight), np.bincount(child, weight)
    weights = bootstrap_weights(len(counts), seed, predictions.cross_validated)
    return _row(name, totals.sum() / counts.sum(), weights @ totals / (weights @ counts), predictions, note)


def _balancing(predictions: Predictions) -> np.ndarray:
    """The models give probabilities for equally likely classes, so that is how they are judged."""
    truth = predictions.truth.astype(int)
    return 1 / np.bincount(truth)[truth]


def of_classes(predictions: Predictions, prevalence: float | None, seed: int) -> Iterator[Row]:
    errors = (
        (predictions.output - np.eye(predictions.target.outputs)[predictions.truth.astype(int)]) ** 2
    ).sum(axis=1) / 2
    yield _mean_row(
        "brier", errors, _balancing(predictions), predictions, seed, "With the classes weighted equally."
    )
    if predictions.target.outputs == 2:
        share = prevalence or float(predictions.truth.mean())
        note = f"At a prevalence of {100 * share:.3g}%{'' if prevalence else ', as among the tested'}."
        found = [_predictive(values, share) for values in (predictions.values(), predictions.resampled(seed))]
        yield from (_row(name, found[0][name][0], found[1][name], predictions, note) for name in found[0])


def _predictive(values: dict[str, np.ndarray], share: float) -> dict[str, np.ndarray]:
    found, cleared = values["sensitivity"] * share, values["specificity"] * (1 - share)
    with np.errstate(invalid="ignore", divide="ignore"):
        return {"ppv": found / (found + 1 - share - cleared), "npv": cleared / (cleared + share - found)}


def calibration(predictions: Predictions) -> Iterator[Row]:
    """Per class and bin: the mean probability given, and the share that did belong to the class."""
    weight, classes = _balancing(predictions), predictions.target.classes
    runs = len(np.unique(predictions.run))
    for label in range(1 if len(classes) == 2 else 0, len(classes)):
        chance = predictions.output[:, label]
        bins = np.minimum((chance * BINS).astype(int), BINS - 1)
        for rows in (bins == each for each in np.unique(bins)):
            given, observed = (
                float(np.average(values[rows], weights=weight[rows]))
                for values in (chance, predictions.truth == label)
            )
            yield {
                "class": classes[label],
                "predicted": given,
                "observed": observed,
                "n": max(round(rows.sum() / runs), 1),
            }


def of_scores(predictions: Predictions, seed: int) -> Iterator[Row]:
    """A conformal interval from the held-out errors. Each child's coverage uses the others' errors."""
    errors, children = np.abs(predictions.truth - predictions.output), predictions.children
    if len(children) < 3:
        return

    def reach(own: np.ndarray, count: int) -> float:
        if count < FEWEST_CONFORMAL:
            return float(stdtrit(count, (1 + COVERAGE) / 2) * np.sqrt((own**2).mean()))
        return float(np.quantile(own, min(COVERAGE * (1 + 1 / count), 1)))

    note = f"Half the width of a {COVERAGE:.0%} prediction interval."
    yield _row("prediction_interval", reach(errors, len(children)), np.empty(0), predictions, note)
    fold = np.searchsorted(children, predictions.child) % 50
    widths = np.array([reach(errors[fold != each], len(children) - 1) for each in range(fold.max() + 1)])
    note = f"The share of true scores inside {COVERAGE:.0%} intervals that were set without their child."
    yield _mean_row(
        "interval_coverage", errors <= widths[fold], np.ones(len(errors)), predictions, seed, note
    )


def over_visits(predictions: Predictions, method: Method) -> Iterator[Row]:
    """Between each child's first two visits."""
    rank = predictions.visit
    assert rank is not None
    order = np.lexsort([rank, predictions.participant, predictions.run])
    order = order[rank[order] >= 0]
    keys = np.column_stack([predictions.run, predictions.participant])[order]
    steps = np.flatnonzero((keys[1:] == keys[:-1]).all(axis=1) & (np.diff(rank[order]) > 0))
    steps = steps[np.unique(keys[steps], axis=0, return_index=True)[1]]
    before, after = predictions.take(order[steps]), predictions.take(order[steps + 1])
    if len(before.children) < FEWEST_CHILDREN:
        return
    reused = predictions.cross_validated
    first, second = (side.output[:, -1] if side.target.classes else side.output for side in (before, after))
    if before.fit is not None:
        # Both visits share their fit's offset, which would pass for the child's own level.
        fit = np.unique(before.fit, return_inverse=True)[1]
        if np.median(np.bincount(fit)) < FEWEST_PER_FIT:
            return
        offset = (np.bincount(fit, first + second) / (2 * np.bincount(fit)))[fit]
        first, second = first - offset, second - offset
    place = (before.run, before.child, before.participant, before.recording)
    # Entering each pair both ways round turns Pearson's r into the intraclass correlation.
    both = Predictions(Target(), *place, first, second, cross_validated=reused).join(
        Predictions(Target(), *place, second, first)
    )
    untested = Method(0, method.seed)
    note = "The intraclass correlation of the estimates at a child's first two visits."
    yield next(describe(both, untested)) | {"statistic": "retest_icc", "note": note}
    if not predictions.target.classes:
        change = Predictions(
            Target(), *place, after.truth - before.truth, second - first, cross_validated=reused
        )
        yield next(describe(change, untested)) | {
            "statistic": "change_r",
            "note": "Estimated against true change between them.",
        }
