"""splits.parquet: each recording's role in each run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vocalmark.files import read_json
from vocalmark.stages.dataset import Dataset, roles_of, run_columns
from vocalmark.tables.export import write_parquet

ROLES = np.array(["train", "validation", "test"])
ORDER = ["repeat", "split", "fold", "corpus", "recording", "participant", "role", "task", "start", "end"]


def run(spec: dict[str, Any], output: Path) -> None:
    tables = [
        table for task, path in spec["designs"].items() for table in _tables(task, read_json(Path(path)))
    ]
    write_parquet(pl.concat(tables, how="diagonal").unique().select(ORDER).sort(ORDER), output)


def _tables(task: str, design: dict[str, Any]) -> Iterator[pl.DataFrame]:
    nothing = {
        "task": pl.lit(None, pl.String),
        "start": pl.lit(None, pl.Float64),
        "end": pl.lit(None, pl.Float64),
    }
    for corpus in design["corpora"]:
        names, participants, units, _ = zip(*corpus["recordings"], strict=True)
        table = pl.DataFrame({"corpus": corpus["name"], "recording": names, "participant": participants})
        for run in design["runs"]:
            role: Any = pl.lit("pretrain" if corpus["use"] == "pretrain" else "test")
            if corpus["use"] == "own":
                role = pl.Series(ROLES[roles_of(run)[list(units)].astype(int)])
            yield table.with_columns(**run_columns(run), **nothing, role=role)
    if design["adapts"]:
        data = Dataset(design)
        for run in design["runs"]:
            for part, _, adapt in data.tested(run):
                yield (
                    part.table[adapt]
                    .with_columns(**run_columns(run), role=pl.lit("adapt"), task=pl.lit(task))
                    .drop("unit", "y")
                )
