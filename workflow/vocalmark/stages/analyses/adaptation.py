"""What adapting gains: the adapted model against the plain one, on the same test rows in each run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import stats

from vocalmark.evaluation.predictions import Predictions
from vocalmark.evaluation.statistics import Row, differences, number
from vocalmark.files import read_json
from vocalmark.stages.fitted import Fitted
from vocalmark.tables.export import write_parquet

SCHEMA = {
    **dict.fromkeys(("task", "corpus", "model", "against", "statistic"), pl.String()),
    **dict.fromkeys(("mean", "sd", "mean_against", "sd_against"), pl.Float64()),
    "test": pl.String(),
    **dict.fromkeys(("test_statistic", "shapiro_p", "p", "p_bonferroni", "low", "high"), pl.Float64()),
    "n_runs": pl.Int64(),
}
ADAPTED, PLAIN = "siamese_adapted", "siamese"
METRICS = ("balanced_accuracy", "f1", "mcc", "sensitivity", "specificity", "precision", "auc")
NORMAL = 0.05  # a Shapiro-Wilk p from which the differences count as normal
FEWEST_RUNS = 3  # for Shapiro-Wilk


def run(spec: dict[str, Any], output: Path) -> None:
    rows: list[Row] = []
    for task, fits in spec["fits"].items():
        if ADAPTED in fits and PLAIN in fits:
            design = read_json(Path(spec["designs"][task]))
            adapted, plain = (Fitted.read(design, fits[model]) for model in (ADAPTED, PLAIN))
            for name, corpora in adapted.test_sets().items():
                place = {"task": task, "corpus": name, "model": ADAPTED, "against": PLAIN}
                found = compare(adapted.predictions(corpora), plain.predictions(corpora), design["seed"])
                rows += [row | place for row in found]
    corrected = (pl.col("p") * pl.col("p").count().over("task")).clip(upper_bound=1)
    write_parquet(pl.DataFrame(rows, schema=SCHEMA).with_columns(p_bonferroni=corrected), output)


def compare(adapted: Predictions, plain: Predictions, seed: int) -> Iterator[Row]:
    """`low` and `high` bound the adapted model's mean minus the plain one's."""
    intervals = {row["statistic"]: row for row in differences(adapted, plain, seed)}
    values = adapted.per_run(), plain.per_run()
    for name in (name for name in METRICS if name in intervals):
        pairs = np.vstack([side[name] for side in values])
        first, second = pairs[:, np.isfinite(pairs).all(axis=0)]
        if len(first):
            yield paired_test(first - second) | {
                "statistic": name,
                "mean": float(first.mean()),
                "sd": _sd(first),
                "mean_against": float(second.mean()),
                "sd_against": _sd(second),
                "low": intervals[name]["low"],
                "high": intervals[name]["high"],
                "n_runs": len(first),
            }


def paired_test(gains: np.ndarray) -> Row:
    """Two-sided. There is no test of too few runs, or of gains that are all the same."""
    if len(gains) < FEWEST_RUNS or np.ptp(gains) < 1e-12:
        return {}
    shapiro_p = float(stats.shapiro(gains).pvalue)
    name, result = (
        ("paired_t", stats.ttest_1samp(gains, 0))
        if shapiro_p >= NORMAL
        else ("wilcoxon", stats.wilcoxon(gains))
    )
    found = {"test_statistic": number(result.statistic), "p": number(result.pvalue)}
    return found | {"test": name, "shapiro_p": shapiro_p}


def _sd(values: np.ndarray) -> float | None:
    return float(values.std(ddof=1)) if len(values) > 1 else None
