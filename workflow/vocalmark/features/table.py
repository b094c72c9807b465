"""Extracted arrays as a table with named columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

PLACE = {
    "recording": pl.String,
    "start": pl.Float64,
    "end": pl.Float64,
    "speaker": pl.String,
    "kind": pl.String,
}
AXES = ("matrix", "row")  # of a sequence, counted from the features' axis backwards


def feature_table(
    places: Sequence[Sequence[Any]], arrays: Sequence[np.ndarray], columns: list[str]
) -> pl.DataFrame:
    """`places` holds each array's values for the columns of `PLACE`. A sequence takes several rows."""
    table = pl.DataFrame(places, schema=PLACE, orient="row")
    if not arrays:
        return table
    flat = [array.reshape(-1, array.shape[-1]) for array in arrays]
    table = table[np.repeat(np.arange(len(flat)), [len(rows) for rows in flat])]
    if depth := arrays[0].ndim - 1:
        positions = np.hstack([np.indices(array.shape[:-1]).reshape(depth, -1) for array in arrays])
        table = table.with_columns(**dict(zip(AXES[-depth:], map(pl.Series, positions), strict=True)))
    return table.hstack(pl.from_numpy(np.concatenate(flat), schema=columns, orient="row"))
