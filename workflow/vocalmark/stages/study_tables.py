"""A study's tables, gathered from its tasks."""

from pathlib import Path
from typing import Any

import polars as pl

from vocalmark.tables.export import write_csv, write_parquet


def run(spec: dict[str, Any], *outputs: Path) -> None:
    for output in outputs:
        table = pl.concat(
            pl.read_parquet(Path(folder) / f"{output.stem}.parquet", glob=False) for folder in spec["scores"]
        )
        (write_csv if output.suffix == ".csv" else write_parquet)(table, output)
