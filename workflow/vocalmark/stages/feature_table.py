"""The batches of one feature set as one Parquet table, written a batch at a time."""

from pathlib import Path
from typing import Any

import pyarrow.parquet as parquet

from vocalmark.features.store import read_batch
from vocalmark.features.table import feature_table
from vocalmark.files import atomic


def run(spec: dict[str, Any], output: Path) -> None:
    batches = (read_batch(Path(folder)) for folder in spec["batches"])
    tables = (
        feature_table(index["examples"], arrays, index["columns"]).to_arrow()
        for index, arrays in batches
        if arrays
    )
    first = next(tables, None) or feature_table([], [], []).to_arrow()
    with (
        atomic(output) as partial,
        parquet.ParquetWriter(partial, first.schema, use_dictionary=False) as writer,
    ):
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)
