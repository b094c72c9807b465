"""Each prosodic feature's correlation with each score, in the children who are not held out."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vocalmark.evaluation.correlation import correlate
from vocalmark.features.store import read_features
from vocalmark.labels import visit_ranks
from vocalmark.recording import Example
from vocalmark.sample import mean_row
from vocalmark.stages.analyses.cohort import Cohort
from vocalmark.tables.export import write_parquet

SCHEMA = {
    "task": pl.String,
    "feature": pl.String,
    "r": pl.Float64,
    "p": pl.Float64,
    "p_corrected": pl.Float64,
    "n_participants": pl.Int64,
}


def run(spec: dict[str, Any], output: Path) -> None:
    cohort = Cohort.read(spec)
    rows = [row for row in cohort.rows if not row.held_out]
    ranks = visit_ranks([row.values.get("visit") for row in rows])
    rows = [rows[number] for number in np.argsort(ranks, kind="stable")]  # shuffles pair visits in order
    arrays, columns = read_features(
        spec["features"], [Example(r, 0.0, r.duration) for r in cohort.recordings(rows)]
    )
    means = np.array([mean_row(array) for array in arrays])
    tables = [pl.DataFrame(schema=SCHEMA)]
    for task in (task for task, classes in cohort.classes.items() if len(classes) <= 2):
        own = [row for row in rows if task in row.labels]
        labels, child = (
            np.array([row.labels[task] for row in own], dtype=float),
            np.array([row.unit for row in own]),
        )
        found = correlate(
            means[[task in row.labels for row in rows]],
            labels,
            child,
            cohort.permutations,
            cohort.seed,
            visit_ranks([row.values.get("visit") for row in own]),
        )
        children = len({row.participant for row in own})
        tables.append(
            pl.DataFrame(
                {"task": task, "feature": columns, **found._asdict(), "n_participants": children},
                schema=SCHEMA,
            )
        )
    write_parquet(pl.concat(tables).fill_nan(None), output)
