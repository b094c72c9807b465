"""The audit's verdicts on one model's predictions, each with a sentence that a reviewer can read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from vocalmark.evaluation.metrics import headline
from vocalmark.evaluation.predictions import Predictions
from vocalmark.evaluation.resampling import interval, varies_within
from vocalmark.evaluation.statistics import Method, Row, describe, number
from vocalmark.evaluation.subsets import Grouping

LEVEL = 0.05
FEWEST_TO_JUDGE = 10  # children in a subgroup
BASELINES = {
    "covariates": "the sheet alone",
    "background": "the recording conditions alone",
    "adult": "the adult's voice alone",
}


class Verdict(NamedTuple):
    status: str
    message: str
    value: float | None = None


def not_run(reason: str) -> Verdict:
    return Verdict("not_run", f"Not checked: {reason}.")


def result_of(predictions: Predictions, method: Method) -> Row:
    return next(
        row for row in describe(predictions, method) if row["statistic"] == headline(predictions.target)
    )


def _label(predictions: Predictions) -> str:
    return "UAR" if predictions.target.classes else "r"


def _range(row: Row) -> str:
    value = "undefined" if row["value"] is None else f"{row['value']:.2f}"
    return value if row["low"] is None else f"{value} (95% interval {row['low']:.2f} to {row['high']:.2f})"


def _chance_level(predictions: Predictions) -> float:
    return 1 / len(np.unique(predictions.truth)) if predictions.target.classes else 0.0


def _beats_chance(predictions: Predictions, result: Row) -> bool:
    if result["p"] is not None:
        return result["p"] < LEVEL
    return result["low"] is not None and result["low"] > _chance_level(predictions)


def _gain(first: Predictions, second: Predictions, seed: int, floor: float = -np.inf) -> Row:
    """First over second, or over `floor` where that is higher, on the recordings that both predicted."""
    first, second = (a.take(np.isin(a.recording, b.recording)) for a, b in ((first, second), (second, first)))
    name = headline(first.target)
    value, samples = (
        one[name] - np.maximum(other[name], floor)
        for one, other in ((first.values(), second.values()), (first.resampled(seed), second.resampled(seed)))
    )
    low, high = interval(samples, len(first.children))
    return {"value": number(value[0]), "low": low, "high": high}


def chance(predictions: Predictions, result: Row, models: int, seed: int) -> Verdict:
    name, tried = _label(predictions), f", corrected for the {models} models tried" if models > 1 else ""
    if result["value"] is None:
        return not_run(f"{name} is undefined, as the tested labels do not vary")
    if result["p"] is not None:
        p = min(result["p"] * models, 1.0)
        beats = p < LEVEL
        message = (
            f"{name} {result['value']:.2f} {'beats' if beats else 'does not beat'} labels shuffled between "
            f"children (p = {p:.3f}{tried})."
        )
        return Verdict("passed" if beats else "flagged", message, p)
    low, _ = interval(
        predictions.resampled(seed)[result["statistic"]], len(predictions.children), LEVEL / models
    )
    if low is None:
        return not_run("there are too few tested children for an interval, and no permutation test")
    beats = low > _chance_level(predictions)
    return Verdict(
        "passed" if beats else "flagged",
        f"This model has no permutation test. The interval of its {name}{tried}{',' if tried else ''} "
        f"starts at {low:.2f}, "
        f"{'above' if beats else 'not above'} the {_chance_level(predictions):.2f} of chance.",
    )


def against_baseline(
    check: str, detail: str, predictions: Predictions, baseline: Predictions, result: Row, seed: int
) -> tuple[Verdict, Row]:
    """`result` is the baseline's own, and `detail` says what it was given."""
    # A baseline that is worse than chance must not make the voice look better.
    gain = _gain(predictions, baseline, seed, _chance_level(predictions))
    row = {
        "check": check,
        "statistic": result["statistic"],
        "baseline": result["value"],
        "baseline_p": result["p"],
    }
    row |= {"gain": gain["value"], "low": gain["low"], "high": gain["high"]}
    return _baseline_verdict(f"{BASELINES[check]} ({detail})", baseline, result, gain), row


def _baseline_verdict(given: str, baseline: Predictions, result: Row, gain: Row) -> Verdict:
    if result["value"] is None or gain["low"] is None:
        return not_run("there are too few tested children, or their labels do not vary")
    if not varies_within(
        baseline.run if baseline.fit is None else baseline.fit, baseline.output.round(6)
    ) and _shared_fits(baseline):
        return not_run(f"a model on {given} has nothing to go by that differs between the tested recordings")
    found = f"model on {given} has {_label(baseline)} {result['value']:.2f}"
    found += "" if result["p"] is None else f" (p = {result['p']:.3f})"
    if not _beats_chance(baseline, result):
        if result["value"] >= (1 + _chance_level(baseline)) / 2:
            return not_run(f"a {found}, but too few children were tested to tell that from chance")
        return Verdict("passed", f"A {found}, and is not shown to beat chance.", result["value"])
    found = f"A {found}, and the gain of the child's voice over it is {_range(gain)}."
    if gain["low"] > 0:
        return Verdict("passed", found, result["value"])
    return Verdict("flagged", f"{found} The result may owe nothing to the child's voice.", result["value"])


def _shared_fits(predictions: Predictions) -> bool:
    """Whether any fit tested several children, so that its predictions could differ."""
    return predictions.fit is None or varies_within(predictions.fit, predictions.child)


def across_sites(predictions: Predictions, elsewhere: Predictions, method: Method) -> Verdict:
    """`elsewhere` predicts each site from the others. Both are judged by their intervals."""
    mixed, moved = (result_of(each, replace(method, permutations=0)) for each in (predictions, elsewhere))
    drop = _gain(predictions, elsewhere, method.seed)
    if mixed["value"] is None or moved["value"] is None or drop["low"] is None:
        return not_run("there are too few tested children, or their labels do not vary")
    found = (
        f"With each site left out in turn, {_label(predictions)} is {_range(moved)}, against "
        f"{mixed['value']:.2f} with sites mixed."
    )
    level = _chance_level(predictions)
    halved = not _beats_chance(elsewhere, moved) and moved["value"] - level < (mixed["value"] - level) / 2
    if _beats_chance(predictions, mixed) and (drop["low"] > 0 or halved):
        return Verdict("flagged", f"{found} The result is not shown to hold at a new site.", moved["value"])
    return Verdict("passed", found, moved["value"])


def subgroups(predictions: Predictions, unit: str, groups: Sequence[Grouping], seed: int) -> Verdict:
    """Flags a gap whose interval, corrected for the number of gaps, leaves out zero."""
    pairs, small, name = [], [], headline(predictions.target)
    for grouping in groups:
        parts = {
            level: predictions.take(members[predictions.recording])
            for level, members in grouping.members.items()
        }
        sizes = {level: len(np.unique(part.participant)) for level, part in parts.items()}
        small += [
            f"{grouping.name(level) if size > 1 else grouping.column} ({size})"
            for level, size in sizes.items()
            if 0 < size < FEWEST_TO_JUDGE
        ]
        large = {level: part.per(unit) for level, part in parts.items() if sizes[level] >= FEWEST_TO_JUDGE}
        scores = {
            level: value for level, part in large.items() if np.isfinite(value := part.values()[name][0])
        }
        if len(scores) > 1:
            worst, *_, best = sorted(scores, key=scores.__getitem__)
            comparisons = len(scores) * (len(scores) - 1) // 2
            pairs.append(
                (
                    scores[best] - scores[worst],
                    grouping.name(f"{best} over {worst}"),
                    large[best],
                    large[worst],
                    comparisons,
                )
            )
    shown = ", ".join(small[:8]) + (f" and {len(small) - 8} more" if len(small) > 8 else "")
    caveat = f" Too small to judge, with under {FEWEST_TO_JUDGE} children: {shown}." if small else ""
    if not pairs:
        reason = (
            "no two subgroups are large enough to compare"
            if groups
            else "the sheet has no sex, age or chosen subgroups"
        )
        return Verdict("not_run", not_run(reason).message + caveat)
    judged: list[dict[str, Any]] = []
    for gap, label, first, second, _ in pairs:
        children = np.union1d(first.children, second.children)
        gaps = first.resampled(seed, children)[name] - second.resampled(seed, children)[name]
        fewest = min(len(first.children), len(second.children))
        strict = interval(gaps, fewest, LEVEL / sum(pair[-1] for pair in pairs))[0]
        low, high = interval(gaps, fewest)
        judged.append(
            {
                "clear": strict is not None and strict > 0,
                "value": gap,
                "label": label,
                "low": low,
                "high": high,
            }
        )
    widest = max(judged, key=lambda row: (row["clear"], row["value"]))
    opening = (
        "The model does better in one subgroup"
        if widest["clear"]
        else "No gap between subgroups is beyond doubt. The widest"
    )
    message = f"{opening}: {widest['label']}, by {_label(predictions)} {_range(widest)}.{caveat}"
    return Verdict("flagged" if widest["clear"] else "passed", message, float(widest["value"]))
