"""The batches of one feature set as one Parquet table with named columns."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.parquet as parquet

from vocalmark.features.store import read_batch
from vocalmark.files import atomic

PLACE = {
    "recording": pl.String,
    "start": pl.Float64,
    "end": pl.Float64,
    "speaker": pl.String,
    "kind": pl.String,
}
AXES = ("matrix", "row")  # of a sequence, counted from the features' axis backwards


def run(spec: dict[str, Any], output: Path) -> None:
    batches = (read_batch(Path(folder)) for folder in spec["batches"])
    tables = (_table(index, arrays).to_arrow() for index, arrays in batches if arrays)
    first = next(tables, None) or pl.DataFrame(schema=PLACE).to_arrow()
    with (
        atomic(output) as partial,
        parquet.ParquetWriter(partial, first.schema, use_dictionary=False) as writer,
    ):
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _table(index: dict[str, Any], arrays: list[np.ndarray]) -> pl.DataFrame:
    flat = [array.reshape(-1, array.shape[-1]) for array in arrays]
    owner = np.repeat(np.arange(len(flat)), [len(rows) for rows in flat])
    table = pl.DataFrame(index["examples"], schema=PLACE, orient="row")[owner]
    if depth := arrays[0].ndim - 1:
        positions = np.hstack([np.indices(array.shape[:-1]).reshape(depth, -1) for array in arrays])
        table = table.with_columns(**dict(zip(AXES[-depth:], map(pl.Series, positions), strict=True)))
    return table.hstack(pl.from_numpy(np.concatenate(flat), schema=index["columns"], orient="row"))
