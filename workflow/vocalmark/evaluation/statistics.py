"""Rows of the statistics table: each metric with its interval and its permutation test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vocalmark.evaluation import permutation
from vocalmark.evaluation.metrics import LOWER_IS_BETTER
from vocalmark.evaluation.predictions import Predictions
from vocalmark.evaluation.resampling import FEWEST_CHILDREN, interval, mean_of_defined, p_value, varies_within
from vocalmark.evaluation.subsets import Grouping

Row = dict[str, Any]
UNITS = ("example", "recording", "participant")
TESTED = ("r", "rmse", "nrmse", "ccc", "mae", "uar", "balanced_accuracy", "accuracy", "macro_f1", "mcc")
# Shuffles that cross a subgroup's border change its spread and its class shares; these metrics ignore both.
TESTED_IN_SUBSETS = ("r", "uar", "balanced_accuracy", "mcc")
COMPARED = ("r", "nrmse", "rmse", "uar", "macro_f1", "sensitivity", "specificity")
NOT_IN_SUBSETS = "No p: refitted shuffles cross subgroups, which changes this statistic by itself."
NO_SHUFFLE = (
    "No p: each child has examples of several classes, so labels cannot be shuffled between children."
)


@dataclass(frozen=True)
class Method:
    permutations: int
    seed: int


def number(value: Any) -> float | None:
    return float(value) if np.isfinite(value) else None


def all_statistics(
    predictions: Predictions, groups: Sequence[Grouping], method: Method, unit: str
) -> Iterator[Row]:
    """Every subset at every unit, and the gaps between subgroups at `unit`."""
    subsets = {"all": predictions}
    for grouping in groups:
        for level, members in grouping.members.items():
            subsets[grouping.name(level)] = predictions.take(members[predictions.recording])
    for name, subset in subsets.items():
        unpooled: list[Row] = []  # where pooling changes nothing, neither do the statistics
        for each in UNITS if len(subset) else ():
            pooled = subset.per(each)
            if pooled is subset:
                rows = unpooled = unpooled or list(describe(subset, method, whole=name == "all"))
            else:
                rows = list(describe(pooled, method, whole=name == "all"))
            yield from ({"subset": name, "unit": each} | row for row in rows)
    for grouping in groups:
        for levels in grouping.pairs():
            first, second = (subsets[grouping.name(level)] for level in levels)
            if len(first) and len(second):
                place = {"subset": grouping.name(" vs ".join(levels)), "unit": unit}
                yield from (place | row for row in gaps(first.per(unit), second.per(unit), method))


def describe(predictions: Predictions, method: Method, whole: bool = True) -> Iterator[Row]:
    null, note = _null(predictions, method)
    tested = TESTED_IN_SUBSETS if predictions.cross_validated and not whole else TESTED
    resampled = predictions.resampled(method.seed)
    counts = {
        "n_participants": len(np.unique(predictions.participant)),
        "n_recordings": len(np.unique(predictions.recording)),
    }
    for name, (runs,) in predictions.per_run().items():
        value, defined = float(mean_of_defined(runs)), runs[np.isfinite(runs)]
        low, high = interval(resampled[name], len(predictions.children))
        low, high = _allow_for_unseen(predictions, name, value, low, high)
        sign = -1 if name in LOWER_IS_BETTER else 1
        yield counts | {
            "statistic": name,
            "value": number(value),
            "low": low,
            "high": high,
            "p": p_value(sign * value, sign * null[name]) if null and name in tested else None,
            "sd": float(defined.std(ddof=1)) if len(defined) > 1 else None,
            "n_runs": len(defined),
            "note": _note(
                predictions,
                name,
                value,
                note if name in tested else NOT_IN_SUBSETS if name in TESTED else None,
            ),
        }


def _note(predictions: Predictions, name: str, value: float, of_p: str | None) -> str | None:
    notes = [of_p]
    if len(predictions.children) < FEWEST_CHILDREN:
        notes.append(f"No interval: that takes at least {FEWEST_CHILDREN} tested children.")
    if name == "r" and value < 0 and predictions.cross_validated:
        notes.append(
            "With no effect, a cross-validated r tends to fall below zero: this shows no inverse effect."
        )
    return " ".join(filter(None, notes)) or None


def _allow_for_unseen(
    predictions: Predictions, name: str, value: float, low: float | None, high: float | None
) -> tuple[float | None, float | None]:
    """A bootstrap of children who were all classed right is sure of a perfect score, but so few prove less.

    The interval of a share reaches at least as far as the exact one for no failure in that many children.
    """
    classes = predictions.target.classes
    if (
        low is None
        or high is None
        or not classes
        or name == "mcc"
        or varies_within(predictions.recording, predictions.truth)
        or predictions.averaged_over is not None
    ):
        return low, high
    of_one_class = {"specificity": 0, "sensitivity": 1, "recall": 1} | {
        f"recall_{c}": n for n, c in enumerate(classes)
    }
    children = (
        predictions.child[predictions.truth == of_one_class[name]]
        if name in of_one_class
        else predictions.child
    )
    sure = 0.025 ** (1 / len(np.unique(children)))
    return min(low, value * sure), max(high, 1 - (1 - value) * sure)


def _null(predictions: Predictions, method: Method) -> tuple[dict[str, np.ndarray] | None, str | None]:
    if not method.permutations:
        return None, "No p: the study sets `permutations: 0`."
    if not permutation.can_shuffle(predictions):
        return None, NO_SHUFFLE
    if predictions.cross_validated and not predictions.null:
        return None, predictions.why_no_null
    null = permutation.null_of(predictions, method.permutations, method.seed)
    return null, None if null else "No p: too few children have labels that shuffling them would change."


def differences(first: Predictions, second: Predictions, seed: int) -> Iterator[Row]:
    """First minus second, with both resampled by the same children."""
    children = np.union1d(first.children, second.children)
    values, resampled = (
        (first.values(), second.values()),
        [side.resampled(seed, children) for side in (first, second)],
    )
    for name in values[0]:
        low, high = interval(
            resampled[0][name] - resampled[1][name], min(len(first.children), len(second.children))
        )
        yield {
            "statistic": name,
            "value": number(values[0][name][0] - values[1][name][0]),
            "low": low,
            "high": high,
            "n_participants": len(np.union1d(first.participant, second.participant)),
        }


def gaps(first: Predictions, second: Predictions, method: Method) -> Iterator[Row]:
    """Between two subgroups. The test is two-sided, and shuffles which children belong to which."""
    null = None
    if method.permutations and not np.intersect1d(first.children, second.children).size:
        both = first.join(second)
        member = np.tile(np.isin(both.children, first.children), (method.permutations, 1))
        member = np.random.default_rng(method.seed).permuted(member, axis=1).astype(float)
        null = both.values(member), both.values(1 - member)
    rows = {row["statistic"]: row for row in differences(first, second, method.seed)}
    rates = [rows[name] for name in ("sensitivity", "specificity") if name in rows]
    if rates and all(row["value"] is not None for row in rates):
        widest = max(abs(row["value"]) for row in rates)
        yield rates[0] | {
            "statistic": "equalised_odds_difference",
            "value": widest,
            "low": None,
            "high": None,
        }
    for row in rows.values():
        name = row["statistic"]
        if name in COMPARED and row["value"] is not None:
            p = null and p_value(abs(row["value"]), np.abs(null[0][name] - null[1][name]))
            yield row | {
                "statistic": f"{name}_difference",
                "p": p,
                "note": None
                if null or not method.permutations
                else "No p: the same children are on both sides.",
            }
