"""How well each child's true score at one visit agrees with that at the next: one row per pair of scores."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vocalmark.evaluation.predictions import Predictions
from vocalmark.evaluation.statistics import Method, describe
from vocalmark.labels import as_text, visit_order
from vocalmark.models.base import Target
from vocalmark.stages.analyses.cohort import Cohort
from vocalmark.tables.export import write_parquet

SCHEMA = {
    **dict.fromkeys(("task", "first_visit", "second_visit"), pl.String()),
    **dict.fromkeys(("first", "second", "r", "low", "high", "p"), pl.Float64()),
    "n_participants": pl.Int64(),
}


def run(spec: dict[str, Any], output: Path) -> None:
    cohort, found = Cohort.read(spec), []
    for task in (task for task, classes in cohort.classes.items() if not classes):
        scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for row in cohort.rows:
            if task in row.labels and row.values.get("visit") is not None:
                scores[as_text(row.values["visit"])][row.participant].append(row.labels[task])
        for first, second in pairwise(sorted(scores, key=visit_order)):
            # Sorted by score, so that the order says nothing of who is who.
            pairs = np.array(
                sorted(
                    [np.mean(own), np.mean(scores[second][c])]
                    for c, own in scores[first].items()
                    if c in scores[second]
                )
            )
            if len(pairs) >= 3:
                each = np.arange(len(pairs))
                paired = Predictions(Target(), 0 * each, each, each, each, pairs[:, 0], pairs[:, 1])
                r = next(describe(paired, Method(cohort.permutations, cohort.seed)))
                summary = r | {"task": task, "first_visit": first, "second_visit": second, "r": r["value"]}
                found += [summary | {"first": one, "second": other} for one, other in pairs.tolist()]
    write_parquet(pl.DataFrame(found, schema=SCHEMA), output)
